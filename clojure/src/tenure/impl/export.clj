(ns tenure.impl.export
  "Copies arrays and scalars out into Clojure data."
  {:no-doc true}
  (:import
   (dev.tenure Body DType NDArray Scalar)
   (dev.tenure.graph Deferred)))

(defn unguarded-shape
  "Returns the sizes of `x` without telling a recording, which would make a guard of them."
  [^NDArray x]
  (Deferred/paused (reify Body (run [_] (vec (.toArray (.shape x)))))))

(defn scalar-value [^Scalar x]
  (condp = (.dtype x)
    DType/BOOL (.toBoolean x)
    DType/INT64 (.toLong x)
    (.toDouble x)))

(defn- unsigned [^long bits]
  (if (neg? bits)
    (bigint (Long/toUnsignedString bits))
    bits))

(defn- elements [^NDArray x]
  (let [dtype (.dtype x)]
    (cond
      (= dtype DType/BOOL) (.toBooleanArray x)
      (= dtype DType/UINT64) (map unsigned (.toLongArray x))
      (.isFloat dtype) (.toDoubleArray x)
      :else (.toLongArray x))))

(defn nested-vectors [^NDArray x]
  (let [remaining (.iterator ^Iterable (sequence (elements x)))]
    (letfn [(block [[size & inner]]
              (cond
                (nil? size) (.next remaining)
                inner (mapv (fn [_] (block inner)) (range size))
                :else (mapv (fn [_] (.next remaining)) (range size))))]
      (block (unguarded-shape x)))))
