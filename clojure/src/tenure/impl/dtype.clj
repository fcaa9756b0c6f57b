(ns tenure.impl.dtype
  "Dtypes as keywords."
  {:no-doc true}
  (:require
   [clojure.set :as set]
   [clojure.string :as str]
   [tenure.impl.check :as check])
  (:import
   (dev.tenure DType)
   (java.util Locale)))

(def ->keyword
  (into {}
        (map (fn [^DType dtype] [dtype (keyword (.toLowerCase (.name dtype) Locale/ROOT))]))
        (DType/values)))

(def ^:private by-keyword (set/map-invert ->keyword))

(defn coerce ^DType [op dtype]
  (or (by-keyword dtype)
      (when (instance? DType dtype) dtype)
      (check/fail op (check/brief dtype) " is not a dtype. Use one of "
                  (str/join ", " (map ->keyword (DType/values))) ".")))

(defn describe [^DType dtype]
  (cond-> {:kind (cond
                   (.isFloat dtype) :float
                   (.isComplex dtype) :complex
                   (.isUnsigned dtype) :unsigned
                   (.isInteger dtype) :signed
                   :else :bool)
           :item-size (long (.itemSize dtype))}
    (not= DType/BOOL dtype) (assoc :min (.min dtype) :max (.max dtype))
    (or (.isFloat dtype) (.isComplex dtype))
    (assoc :epsilon (.epsilon dtype) :smallest-normal (.smallestNormal dtype))))

(def integer-bounds
  "The least and the greatest value of each integer dtype."
  {DType/INT8 [Byte/MIN_VALUE Byte/MAX_VALUE]
   DType/INT16 [Short/MIN_VALUE Short/MAX_VALUE]
   DType/INT32 [Integer/MIN_VALUE Integer/MAX_VALUE]
   DType/INT64 [Long/MIN_VALUE Long/MAX_VALUE]
   DType/UINT8 [0 0xFF]
   DType/UINT16 [0 0xFFFF]
   DType/UINT32 [0 0xFFFFFFFF]
   DType/UINT64 [0 0xFFFFFFFFFFFFFFFF]})
