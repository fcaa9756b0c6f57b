(ns tenure.impl.export
  "Copies arrays and scalars out into Clojure data, and to and from primitive arrays."
  {:no-doc true}
  (:require
   [tenure.impl.check :as check])
  (:import
   (dev.tenure Body DType NDArray Scalar)
   (dev.tenure.graph Deferred)
   (java.lang.reflect Array)
   (java.nio Buffer)))

(defn paused
  "Calls `f` with its operations run at once, even inside a recording."
  [f]
  (Deferred/paused (reify Body (run [_] (f)))))

(defn unguarded-shape
  "Returns the sizes of `x` without telling a recording, which would make a guard of them."
  [^NDArray x]
  (paused #(vec (.toArray (.shape x)))))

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
      (.isComplex dtype) (.toComplexArray x)
      :else (.toLongArray x))))

(defn nested-vectors [^NDArray x]
  (let [remaining (.iterator ^Iterable (sequence (elements x)))]
    (letfn [(block [[size & inner]]
              (cond
                (nil? size) (.next remaining)
                inner (mapv (fn [_] (block inner)) (range size))
                :else (mapv (fn [_] (.next remaining)) (range size))))]
      (block (unguarded-shape x)))))

(defmacro ^:private with-primitives
  "Evaluates `form` with the local `data` hinted as whichever primitive array it is."
  [op data form]
  `(condp instance? ~data
     ~@(mapcat (fn [type]
                 [type `(let [~(with-meta data {:tag type}) ~data] ~form)])
               '[double/1 float/1 long/1 int/1 short/1 byte/1 boolean/1])
     (check/expected ~op "an NIO buffer, or a primitive array of numbers or booleans" ~data)))

(defn copy-to
  "With a nil `start` it copies all of `x`, and otherwise it fills `target`."
  [^NDArray x start target]
  (if (instance? Buffer target)
    (if start
      (.copyTo x (long start) ^Buffer target)
      (.copyTo x ^Buffer target))
    (with-primitives "copy-to!" target
      (if start
        (.copyTo x (long start) target 0 (Array/getLength target))
        (.copyTo x target))))
  target)

(defn copy-from [^NDArray x ^long start source]
  (if (instance? Buffer source)
    (.copyFrom x start ^Buffer source)
    (with-primitives "copy-from!" source
      (.copyFrom x start source 0 (Array/getLength source)))))
