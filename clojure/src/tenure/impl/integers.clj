(ns tenure.impl.integers
  "Converts integer arguments that may be arrays, for `Operations` and `Index/between`."
  {:no-doc true}
  (:require
   [tenure.impl.argument :as argument])
  (:import
   (dev.tenure NDArray)))

(defn holds-array?
  "Returns whether `x` is an array, or a sequence with one among its items."
  [x]
  (or (instance? NDArray x)
      (and (sequential? x)
           (reduce #(if (instance? NDArray %2) (reduced true) %1) false x))))

(defn ->one [op x]
  (if (instance? NDArray x) x (argument/->long op x)))

(defn ->number [op x]
  (if (instance? NDArray x) x (argument/->number op x)))

(defn ->many [op x]
  (cond
    (instance? NDArray x) x
    (sequential? x) (mapv #(->one op %) x)
    :else (argument/->sizes op x)))
