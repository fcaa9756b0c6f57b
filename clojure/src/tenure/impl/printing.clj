(ns tenure.impl.printing
  "Prints arrays and scalars as tagged Clojure data."
  {:no-doc true}
  (:require
   [clojure.pprint :as pprint]
   [tenure.core :refer [unscoped]]
   [tenure.graph :refer [paused]]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.export :as export])
  (:import
   (dev.tenure ClosedResourceException DType Index NDArray OutOfNativeMemoryException Scalar TraceException)
   (java.io Writer)))

(def ^:private ^:const most-in-full
  "A larger array shows three positions at each end of an axis, as in NumPy."
  1000)

(def ^:private ^:const most-shown
  "Eliding does not help an array of many short axes. Past this, no element is shown."
  10000)

(defn- volume
  "Counts empty rows too, since each of them is printed."
  ^long [sizes]
  (reduce * (remove zero? sizes)))

(defn- positions [elide? ^long size]
  (if (and elide? (> size 6))
    [0 1 2 '... -3 -2 -1]
    (range size)))

(defn- element [^NDArray x]
  ;; As a double, the float32 0.1 would print as 0.10000000149011612.
  (if (and (.isFloat (.dtype x)) (not= DType/FLOAT64 (.dtype x)))
    (first (.toFloatArray x))
    (export/nested-vectors x)))

(defn- excerpt [^NDArray x [along & inner]]
  (if along
    (mapv (fn [position]
            (if (symbol? position)
              position
              (with-open [part (.get x ^Index/1 (into-array [(Index/at position)]))]
                (excerpt part inner))))
          along)
    (element x)))

(defn- describe-elements [^NDArray x]
  (let [shape (export/unguarded-shape x)
        shown (map #(positions (> (volume shape) most-in-full) %) shape)]
    {:dtype (dtype/->keyword (.dtype x))
     :shape shape
     :data (if (> (volume (map count shown)) most-shown)
             '...
             (try
               ;; Only an unpaused read, even of nothing, sees that a trace has assigned to `x`.
               (.copyTo x 0 (double-array 0) 0 0)
               (paused (unscoped (excerpt x shown)))
               (catch TraceException _ :traced)
               (catch OutOfNativeMemoryException _ '...)))}))

(defn- describe-array [x]
  (let [gpu (device/gpu-of [x])]
    (cond-> (describe-elements x)
      gpu (assoc :device (device/->data gpu)))))

(doseq [[type tag describe] [[NDArray "#tenure/array " describe-array]
                             [Scalar "#tenure/scalar " export/scalar-value]]
        ;; Asking first would race with a close on another thread.
        :let [form #(try
                      (describe %)
                      (catch ClosedResourceException _ :closed)
                      (catch TraceException _ :traced))]]
  (defmethod print-method type [x ^Writer out]
    (.write out ^String tag)
    (print-method (form x) out))
  (defmethod pprint/simple-dispatch type [x]
    (.write ^Writer *out* ^String tag)
    (pprint/write-out (form x))))
