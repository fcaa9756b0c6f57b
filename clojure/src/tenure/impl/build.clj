(ns tenure.impl.build
  "Builds arrays from Clojure data.

  A `path` is where a value lies in the caller's data, as `get-in` would take it."
  {:no-doc true}
  (:require
   [tenure.core :refer [using]]
   [tenure.impl.check :as check]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.export :as export])
  (:import
   (dev.tenure Complex DType DTypeException ND NDArray Scalar Shape ShapeException)
   (java.nio Buffer)
   (java.util ArrayList List)))

(defn- row? [x]
  (or (instance? List x) (sequential? x) (instance? Object/1 x)))

(defn- primitive-array? [x]
  (some-> (class x) .getComponentType .isPrimitive))

(defn- element? [x]
  (or (number? x) (boolean? x) (instance? Complex x)))

(defn- ragged [op path found first-path first-found]
  (throw (ShapeException.
           (str op ": the data is ragged: it has " first-found " at " first-path ", but "
                found " at " path ". Give the rows one length."))))

;;; Nested rows of numbers and booleans

(defn- first-sizes
  "The shape that `data` has unless it is ragged."
  [data]
  (if (row? data)
    (let [items (seq data)]
      (cons (count items) (first-sizes (first items))))
    ()))

(defn- row-or-element [size]
  (if size (str "a row of " size) "an element"))

(defn- flat-elements
  "Returns the elements of `data` in row-major order, once it proves to have these `sizes`."
  [op data sizes root]
  (let [elements (ArrayList.)
        first-beside #(into root (map (constantly 0)) (subvec % (count root)))]
    (letfn [(visit [x [size & inner] path]
              (let [found (when (row? x) (count (seq x)))]
                (cond
                  (not (or found (element? x)))
                  (check/expected op
                                  (if (seq path)
                                    (str "a number, a boolean or a row at " path)
                                    "an array, a number, a boolean or a sequence of them")
                                  x)

                  (not= found size)
                  (ragged op path (row-or-element found) (first-beside path) (row-or-element size))

                  (nil? size) (.add elements x)
                  ;; Most rows are innermost, and need no path for each element.
                  (and (nil? inner) (every? element? x)) (run! #(.add elements %) x)
                  :else (dorun (map-indexed #(visit %2 inner (conj path %1)) x)))))]
      (visit data sizes root))
    elements))

(defn- infer-dtype [elements]
  (cond
    (empty? elements) DType/FLOAT64
    (every? boolean? elements) DType/BOOL
    (every? #(or (integer? %) (boolean? %)) elements) DType/INT64
    (some #(instance? Complex %) elements) DType/COMPLEX128
    :else DType/FLOAT64))

(defn- as-number ^Number [element]
  (cond
    (number? element) element
    (instance? Complex element)
    (throw (DTypeException. (str element " has no value in a real dtype. Use :complex64 or :complex128.")))
    (.booleanValue ^Boolean element) 1
    :else 0))

(defn- without-fraction
  "Returns an integer, or nil for NaN and the infinities."
  ^Number [^Number n]
  (cond
    (integer? n) n
    (not (float? n)) (bigint n)
    ;; `bigint` alone would go through the decimal digits, which are rounded.
    (Double/isFinite (.doubleValue n)) (bigint (BigDecimal. (.doubleValue n)))))

(defn- integer-bits
  "Returns the low 64 bits of each element, all of which must fit `dtype`."
  ^longs [op dtype ^List elements]
  (let [[least greatest] (dtype/integer-bounds dtype)
        out (long-array (.size elements))]
    (dotimes [i (alength out)]
      (let [n (without-fraction (as-number (.get elements i)))]
        (when-not (and n (<= (compare least n) 0) (<= (compare n greatest) 0))
          (check/fail op (.get elements i) " is out of range for " (dtype/->keyword dtype)
                      ". Use a wider dtype."))
        (aset out i (.longValue n))))
    out))

(defn- double-values ^doubles [^List elements]
  (let [out (double-array (.size elements))]
    (dotimes [i (alength out)]
      (aset out i (.doubleValue (as-number (.get elements i)))))
    out))

(defn- complex-array ^NDArray [elements ^Shape shape]
  (let [numbers (mapv #(if (instance? Complex %) % (Complex. (.doubleValue (as-number %)) 0.0)) elements)]
    (with-open [flat (ND/array ^Object/1 (into-array Complex numbers))]
      (.reshape flat shape))))

(defn- cast-and-close [^NDArray x ^DType dtype]
  (if (or (nil? dtype) (= dtype (.dtype x)))
    x
    (with-open [x x]
      (.astype x dtype))))

(defn- from-rows [op data dtype path]
  (let [sizes (first-sizes data)
        shape (Shape/of (long-array sizes))
        elements (flat-elements op data sizes path)
        ^DType dtype (or dtype (infer-dtype elements))]
    (cast-and-close (cond
                      (.isInteger dtype) (ND/array (integer-bits op dtype elements) shape)
                      (.isComplex dtype) (complex-array elements shape)
                      :else (ND/array (double-values elements) shape))
                    dtype)))

;;; Blocks, which bring a dtype of their own

(defn- from-primitives [data]
  (let [one-axis (long-array 0)]
    (condp instance? data
      double/1 (ND/array ^doubles data one-axis)
      float/1 (ND/array ^floats data one-axis)
      long/1 (ND/array ^longs data one-axis)
      int/1 (ND/array ^ints data one-axis)
      short/1 (ND/array ^shorts data one-axis)
      char/1 (ND/array ^chars data one-axis)
      byte/1 (ND/array ^bytes data one-axis)
      boolean/1 (ND/array ^booleans data one-axis))))

(defn- from-buffer [^Buffer data]
  (ND/fromBuffer data (long-array 0)))

(defn- holds-block? [x]
  (cond
    (element? x) false
    (row? x) (some holds-block? x)
    :else (or (instance? NDArray x) (instance? Scalar x) (instance? Buffer x) (primitive-array? x))))

(defn- stack
  "Reads the shapes only to explain a failure, since reading them fixes them in a recording."
  [op blocks path]
  (try
    (ND/stack ^List blocks)
    (catch ShapeException failure
      (let [shapes (mapv #(vec (.toArray (.shape ^NDArray %))) blocks)]
        (doseq [[i shape] (map-indexed vector shapes)
                :when (not= shape (first shapes))]
          (ragged op (conj path i) (str "shape " shape) (conj path 0) (str "shape " (first shapes))))
        (throw failure)))))

(defn array
  "Returns a new array of `data`. With a nil `dtype`, the data decides."
  (^NDArray [op data dtype]
   (array op data dtype []))
  (^NDArray [op data dtype path]
   (cond
     (instance? NDArray data) (.astype ^NDArray data (or dtype (.dtype ^NDArray data)))
     (instance? Scalar data) (from-rows op (export/scalar-value data) dtype path)
     (primitive-array? data) (cast-and-close (from-primitives data) dtype)
     (instance? Buffer data) (cast-and-close (from-buffer data) dtype)
     (not (holds-block? data)) (from-rows op data dtype path)
     :else (using (stack op (into [] (map-indexed #(array op %2 dtype (conj path %1))) data) path)))))
