(ns tenure.examples-test
  (:require
   [clojure.test :refer [deftest is use-fixtures]]
   [tenure.support :refer [in-scope temporary-file]])
  (:import
   (java.io File StringWriter)
   (javax.imageio ImageIO)))

(use-fixtures :each in-scope)

(deftest the-walk-through-learns-and-draws
  (let [^File file (temporary-file ".png")
        warnings (StringWriter.)
        value #(deref (ns-resolve 'tenure.examples.clusters %))]
    (binding [*out* (StringWriter.)
              *err* warnings
              *warn-on-reflection* true]
      (require 'tenure.examples.clusters)
      ((value '-main) (str file)))
    (is (= "" (str warnings)))
    ;; From NumPy's singular values of the centred pixels.
    (is (< 0.9590 (:explained (value 'projection)) 0.9591))
    (is (< 0.65 (value 'purity)))
    (is (< 0.96 (value 'accuracy)))
    (let [image (ImageIO/read file)
          shows? (fn [color left]
                   (some #{(unchecked-int color)} (.getRGB image left 0 560 560 nil 0 560)))]
      (is (shows? 0xff17becf 0) "the tenth cluster")
      (is (shows? 0xff1f77b4 560) "the loss curve"))))
