(ns tenure.impl.arithmetic
  "Extends binary operations to any number of operands."
  {:no-doc true}
  (:require
   [tenure.impl.argument :as argument])
  (:import
   (dev.tenure Index NDArray)))

(defn combine
  "Applies `on-arrays`, unless both are numbers. Those must stay plain numbers,
  since an array of rank 0 would widen the dtype of a later operand."
  [on-numbers on-arrays x y]
  (if (and (number? x) (number? y))
    (on-numbers x y)
    (on-arrays x y)))

(defn fold
  "Reduces with `f` from the left, and frees each partial result once it is used."
  [f x y more]
  (reduce (fn [partial-result operand]
            (try
              (f partial-result operand)
              (finally
                (when (instance? NDArray partial-result)
                  (.close ^NDArray partial-result)))))
          (f x y)
          more))

(defn same-value
  "Returns a number as it is, and otherwise a new array, which is safe to close."
  [op x]
  (if (number? x)
    x
    (.get (argument/->array op x) ^Index/1 (make-array Index 0))))
