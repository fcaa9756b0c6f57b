(ns tenure.impl.elements
  "Single elements, as the Clojure values that suit their dtype."
  {:no-doc true}
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.export :as export])
  (:import
   (dev.tenure Complex DType Index ND NDArray)))

(defn- ->index ^Index/1 [positions]
  (into-array Index (map #(Index/at (long %)) positions)))

(defn read-one [^NDArray x ^longs positions]
  (let [dtype (.dtype x)]
    (cond
      (.isFloat dtype) (.getDouble x positions)
      (.isComplex dtype) (.getComplex x positions)
      (identical? dtype DType/BOOL) (.getBoolean x positions)
      ;; It may be beyond a long. Reading it as a double first checks the positions.
      (and (identical? dtype DType/UINT64) (>= (.getDouble x positions) 9.0e18))
      (with-open [one (.get x (->index positions))]
        (export/nested-vectors one))
      :else (.getLong x positions))))

(defn write-one [^NDArray x ^longs positions value]
  (cond
    (boolean? value) (.setBoolean x positions (boolean value))
    (integer? value) (.setLong x positions (argument/->long "set-element!" value))
    (instance? Complex value) (with-open [made (ND/scalar ^Complex value)
                                          one (.to made (.device x))]
                                ;; This refuses too few positions, which `set` would take for a part.
                                (.getComplex x positions)
                                (.set x (->index positions) one))
    :else (.setDouble x positions (argument/->double "set-element!" value))))
