(ns tenure.impl.printing
  "Shows arrays and scalars as tagged Clojure data."
  {:no-doc true}
  (:require
   [clojure.core.protocols :as protocols]
   [clojure.pprint :as pprint]
   [tenure.core :refer [unscoped]]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.export :as export])
  (:import
   (dev.tenure ClosedResourceException Complex DType Index NDArray OutOfNativeMemoryException Scalar TraceException)
   (java.io Writer)
   (java.math MathContext)))

(def ^:private ^:const most-shown
  "Eliding does not help an array of many short axes. Past this, no element is shown."
  10000)

(defn- volume
  "Counts empty rows too, since each of them is printed."
  ^double [sizes]
  (reduce * 1.0 (remove zero? sizes)))

(defn- shorten
  "Returns the float `x` as a double that prints briefly, and still reads back as a float32."
  [^double x]
  (let [brief (Double/parseDouble (Float/toString (unchecked-float x)))]
    (if (== x (unchecked-float brief)) brief x)))

(defn- rounded [^double x ^long digits]
  (let [brief (if (and (Double/isFinite x) (not (zero? x)))
                (.doubleValue (BigDecimal. x (MathContext. (int digits))))
                x)]
    (if (Double/isFinite brief) brief x)))

(defn- formatter
  "Returns the function that prepares an element for printing."
  [^DType dtype precision]
  (cond
    (.isComplex dtype) (let [f (formatter (if (= DType/COMPLEX64 dtype) DType/FLOAT32 DType/FLOAT64) precision)]
                         (fn [^Complex z] (Complex. (f (.real z)) (f (.imag z)))))
    (not (.isFloat dtype)) identity
    (pos-int? precision) #(rounded % precision)
    precision (check/expected "*print-precision*" "nil or a positive integer" precision)
    (= DType/FLOAT64 dtype) identity
    :else shorten))

(defn- deep-map [f data]
  (if (vector? data) (mapv #(deep-map f %) data) (f data)))

(defn- excerpt
  "As NumPy, it shows three positions at each end of an axis."
  [^NDArray x f [size & inner]]
  (if size
    (mapv (fn [position]
            (if (symbol? position)
              position
              (with-open [part (.get x ^Index/1 (into-array [(Index/at position)]))]
                (excerpt part f inner))))
          (if (> (long size) 6) [0 1 2 '... -3 -2 -1] (range size)))
    (f (export/nested-vectors x))))

(defn- elements [^NDArray x shape f limit]
  (when-not (or (nil? limit) (number? limit))
    (check/expected "*print-limit*" "nil or a number" limit))
  (let [in-full? (or (nil? limit) (<= (volume shape) (double limit)))]
    (if (and (not in-full?) (> (volume (map #(min 7 (long %)) shape)) most-shown))
      '...
      (try
        ;; Only an unpaused read, even of nothing, sees that a trace has assigned to `x`.
        (.copyTo x 0 (boolean-array 0) 0 0)
        (export/paused #(if in-full?
                          (deep-map f (export/nested-vectors x))
                          (unscoped (excerpt x f shape))))
        (catch TraceException _ :traced)
        (catch OutOfNativeMemoryException _ '...)))))

(defn- describe
  "Returns what an array or a scalar prints as, after its tag."
  [x f limit]
  ;; Asking whether it is closed would race with a close on another thread.
  (try
    (if (instance? Scalar x)
      ((f (.dtype ^Scalar x)) (export/scalar-value x))
      (let [shape (export/unguarded-shape x)
            dtype (.dtype ^NDArray x)
            gpu (device/gpu-of [x])]
        (cond-> {:dtype (dtype/->keyword dtype) :shape shape :data (elements x shape (f dtype) limit)}
          gpu (assoc :device (device/->data gpu)))))
    (catch ClosedResourceException _ :closed)
    (catch TraceException _ :traced)))

(defn- unbreakable-rows
  "A row stays on one line, however long it is, so that a matrix keeps its form."
  [data]
  (if (and (vector? data) (some vector? data))
    (mapv unbreakable-rows data)
    (symbol nil (pr-str data))))

(defn constant
  "Reads what `print-dup` wrote, which is how the compiler keeps a literal in code. It
  may first be evaluated in any scope or recording, and lasts as long as the code."
  [text]
  (export/paused #(unscoped (read-string text))))

(defmethod print-method Complex [^Complex z ^Writer out]
  (.write out (str "#tenure/complex [" (pr-str (.real z)) " " (pr-str (.imag z)) "]")))

(defmethod print-dup Complex [^Complex z ^Writer out]
  (.write out (str "#=(dev.tenure.Complex. " (pr-str (.real z)) " " (pr-str (.imag z)) ")")))

(defn install!
  "Defines how arrays and scalars print, by the vars `precision` and `limit`."
  [precision limit]
  (doseq [[type ^String tag] {NDArray "#tenure/array " Scalar "#tenure/scalar "}
          :let [form (fn [x] (describe x #(formatter % @precision) @limit))]]
    (defmethod print-method type [x ^Writer out]
      (.write out tag)
      (print-method (form x) out))
    (defmethod print-dup type [x ^Writer out]
      (binding [*print-dup* false *print-length* nil *print-level* nil *print-readably* true]
        (let [text (str tag (pr-str (describe x (constantly identity) nil)))]
          (.write out (str "#=" (pr-str (list `constant text)))))))
    (defmethod pprint/simple-dispatch type [x]
      (.write ^Writer *out* tag)
      (let [shown (form x)]
        (pprint/write-out (cond-> shown (map? shown) (update :data unbreakable-rows))))))
  (extend NDArray
    protocols/Datafiable
    {:datafy (fn [x]
               (let [form (describe x (constantly identity) @limit)]
                 (if (map? form)
                   (with-meta form {`protocols/nav #(if (= :data %2) (export/nested-vectors x) %3)})
                   form)))})
  (extend Scalar protocols/Datafiable {:datafy #(describe % (constantly identity) nil)}))

(defn data-of
  "Returns the elements in what an array printed as, if they are all there."
  [form]
  (let [op "#tenure/array"
        data (:data form)]
    (when-not (and (map? form) (some? data) (not (keyword? data)))
      (check/expected op "a map with :data, as an array prints while it has values" form))
    (check/options op [:dtype :shape :data :device] form)
    (when (some #{'...} (tree-seq sequential? seq data))
      (check/fail op "it was printed only in part. Bind *print-limit* to nil to print it all, or"
                  " write it with save."))
    data))
