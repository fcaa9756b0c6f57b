(ns tenure.examples.plot
  "Draws charts side by side in a PNG, with the JDK alone."
  (:require
   [clojure.java.io :as io]
   [clojure.math :as math])
  (:import
   (java.awt BasicStroke Color Font Graphics2D RenderingHints)
   (java.awt.geom Ellipse2D$Double Line2D$Double)
   (java.awt.image BufferedImage)
   (javax.imageio ImageIO)))

(def ^:private side 560)
(def ^:private margin 50)

(def ^:private palette
  (mapv #(Color. (int %))
        [0x1f77b4 0xff7f0e 0x2ca02c 0xd62728 0x9467bd 0x8c564b 0xe377c2 0x7f7f7f 0xbcbd22 0x17becf]))

(defn- axis
  "Returns round `:ticks` within `values`, and a `:scale` that maps their range to these pixels."
  [values from to]
  (let [low (apply min values)
        span (- (apply max values) low)
        unit (math/pow 10 (math/floor (math/log10 (/ span 4.0))))
        step (first (filter #(< (/ span %) 8) (map #(* unit %) [1 2 5 10])))]
    {:ticks (take-while #(<= % (+ low span)) (iterate #(+ % step) (* step (math/ceil (/ low step)))))
     :scale #(+ from (* (- to from) (/ (- % low) (double span))))}))

(defn- line [^Graphics2D g [x1 y1] [x2 y2]]
  (.draw g (Line2D$Double. x1 y1 x2 y2)))

(defn- text [^Graphics2D g ^String words x y]
  (.drawString g words (float (- x (/ (.stringWidth (.getFontMetrics g) words) 2))) (float y)))

(defn- tick-label [value]
  (.toPlainString (.stripTrailingZeros (bigdec (float (+ 0.0 value))))))

(defn- draw-chart [^Graphics2D g {:keys [title points groups]}]
  (let [far (- side margin)
        {x-ticks :ticks x-of :scale} (axis (map first points) margin far)
        {y-ticks :ticks y-of :scale} (axis (map second points) far margin)
        pixels (for [[x y] points] [(x-of x) (y-of y)])]
    (.setColor g (Color. 0xe4e4e4))
    (doseq [x (map x-of x-ticks)] (line g [x margin] [x far]))
    (doseq [y (map y-of y-ticks)] (line g [margin y] [far y]))
    (.setColor g Color/DARK_GRAY)
    (text g title (/ side 2) (/ margin 2))
    (doseq [x x-ticks] (text g (tick-label x) (x-of x) (+ far 22)))
    (doseq [y y-ticks] (text g (tick-label y) (- margin 22) (+ (y-of y) 5)))
    (if groups
      (doseq [[[x y] group] (map vector pixels groups)]
        (.setColor g (palette group))
        (.fill g (Ellipse2D$Double. (- x 2.5) (- y 2.5) 5 5)))
      (do (.setColor g (palette 0))
          (.setStroke g (BasicStroke. 2))
          (dorun (map #(line g %1 %2) pixels (rest pixels)))))))

(defn save
  "Writes `charts`, each a map of a `:title` and `:points`. With `:groups`, a number below ten
  for each point, a chart has coloured dots, and otherwise a line."
  [file charts]
  (let [image (BufferedImage. (* side (count charts)) side BufferedImage/TYPE_INT_RGB)
        g (doto (.createGraphics image)
            (.setRenderingHint RenderingHints/KEY_ANTIALIASING RenderingHints/VALUE_ANTIALIAS_ON)
            (.setFont (Font. Font/SANS_SERIF Font/PLAIN 14))
            (.setColor Color/WHITE)
            (.fillRect 0 0 (.getWidth image) side))]
    (doseq [[position chart] (map-indexed vector charts)]
      (draw-chart (.create g (* position side) 0 side side) chart))
    (with-open [out (io/output-stream file)]
      (ImageIO/write image "png" out))))
