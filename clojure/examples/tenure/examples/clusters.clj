(ns tenure.examples.clusters
  "A walk through the handwritten digits: principal components, k-means, and a fitted model.

  Evaluate it form by form in `./dev repl`, or all at once with `./dev example clusters [PNG]`.
  What is defined here joins no scope, and `using` frees the temporaries of each form."
  (:require
   [clojure.java.io :as io]
   [tenure.array :as nd]
   [tenure.core :refer [using with-let]]
   [tenure.examples.plot :as plot]
   [tenure.graph :as graph]
   [tenure.train :as train]))

;;; 1,797 digits, each a row of 64 pixels from 0 to 1

(def digits
  (with-let [{:strs [images labels]} (nd/load-all (io/resource "dev/tenure/examples/digits.npz"))]
    {:pixels (nd// (nd/reshape images [-1 64]) 16.0)
     :labels labels}))

;;; Principal components are the eigenvectors of the covariance, largest first

(defn pca [x components]
  (with-let [centred (nd/- x (nd/mean x 0))
             [variances axes] (nd/eigh (nd/matmul (nd/transpose centred) centred))
             largest (nd/slice nil (- (inc components)) -1)]
    {:points (nd/matmul centred (nd/get axes [:all largest]))
     :explained (nd/->clj (nd// (nd/sum (nd/get variances largest)) (nd/sum variances)))}))

(def projection (pca (:pixels digits) 30))

(def points (:points projection))

(printf "30 components explain %.3f of the variance%n" (:explained projection))

;;; k-means moves each centre to the mean of the points that are nearest to it

(defn nearest [x centres]
  (-> (nd/- (nd/expand-dims x 1) centres) nd/square (nd/sum -1) (nd/argmin 1)))

(defn one-hot [labels]
  (nd/take (nd/eye 10) labels 0))

(defn k-means
  "Returns the cluster, of ten, of each row of `x`."
  [x random]
  (with-let [centres (nd/get (nd/shuffled random x) ":10")
             ;; Compiled, the differences between all points and all centres are never stored.
             improve! (graph/compile
                        (fn []
                          (let [members (nd/transpose (one-hot (nearest x centres)))
                                sizes (nd/sum members 1 {:keep-dims true})]
                            (nd/assign! centres (nd// (nd/matmul members x) (nd/maximum sizes 1)))
                            nil)))]
    (dotimes [_ 30]
      (improve!))
    (nearest x centres)))

(def clusters (using (k-means points (nd/generator 1))))

;; The clusters have not seen the labels. How many digits are of their cluster's commonest kind?
(def purity
  (with-let [counts (nd/matmul (nd/transpose (one-hot clusters)) (one-hot (:labels digits)))]
    (nd/->clj (nd// (nd/sum (nd/max counts 1)) (nd/sum counts)))))

(printf "k-means has a purity of %.3f%n" purity)

;;; A model is a map of arrays

(def model
  (with-let [random (nd/generator 2)]
    {:hidden {:w (nd/normal random [30 48] 0 0.25) :b (nd/zeros 48)}
     :output {:w (nd/normal random [48 10] 0 0.2) :b (nd/zeros 10)}}))

(defn dense [x {:keys [w b]}]
  (nd/+ (nd/matmul x w) b))

(defn scores [{:keys [hidden output]} x]
  (-> x (dense hidden) nd/relu (dense output)))

(defn loss [model {:keys [x y]}]
  (nd/cross-entropy (scores model x) y))

(defn examples
  "Returns every fifth digit for `nd/equal`, and all the others for `nd/not-equal`."
  [compare]
  (with-let [rows (compare (nd/remainder (nd/arange (nd/dim points 0)) 5) 0)]
    {:x (nd/get points rows) :y (nd/get (:labels digits) rows)}))

(def losses
  (with-let [training (examples nd/not-equal)
             optimizer (train/adamw model 0.02)
             step! (graph/compile
                     (fn [batch]
                       (train/minimize! optimizer loss model batch)))]
    (vec (repeatedly 150 #(using (nd/->clj (step! training)))))))

(def accuracy
  (with-let [{:keys [x y]} (examples nd/equal)]
    (nd/->clj (nd/mean (nd/equal (nd/argmax (scores model x) 1) y)))))

(printf "the loss fell from %.3f to %.4f%n" (first losses) (peek losses))
(printf "accuracy %.3f on held-out digits%n" accuracy)

;;; The picture

(defn -main [& [file]]
  (let [target (io/file (or file "clusters.png"))]
    (plot/save target
               [{:title "k-means clusters, on the first two principal components"
                 :points (using (nd/->clj (nd/get points ":, :2")))
                 :groups (nd/->clj clusters)}
                {:title "Training loss, by step"
                 :points (map-indexed vector losses)}])
    (println "wrote" (.getAbsolutePath target))))
