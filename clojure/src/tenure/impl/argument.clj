(ns tenure.impl.argument
  "Converts Clojure values to what the Java API takes, with a function for each kind of parameter."
  {:no-doc true}
  (:require
   [tenure.impl.build :as build]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device])
  (:import
   (dev.tenure Generator Index NDArray Scalar Shape)
   (java.util ArrayList Arrays List)))

(defn ->long ^long [op x]
  (cond
    (int? x) (.longValue ^Number x)
    (not (integer? x)) (check/expected op "an integer" x)
    (< (.bitLength (biginteger x)) Long/SIZE) (.longValue ^Number x)
    :else (check/fail op x " is out of range for a long")))

(defn ->int
  "Returns a long that fits an int, since a function cannot return the latter."
  ^long [op x]
  (let [n (->long op x)]
    (when-not (== n (unchecked-int n))
      (check/fail op n " is out of range for an int"))
    n))

(defn ->double ^double [op x]
  (if (number? x)
    (.doubleValue ^Number x)
    (check/expected op "a number" x)))

(defn ->flag [op x]
  (if (boolean? x) x (check/expected op "true or false" x)))

(defn ->number
  "Returns a Long, a Double or a Scalar, which is what a boolean becomes."
  [op x]
  (cond
    (integer? x) (->long op x)
    (number? x) (.doubleValue ^Number x)
    (instance? Scalar x) x
    (boolean? x) (Scalar/of (.booleanValue ^Boolean x))
    :else (check/expected op "a number" x)))

(defn ->scalar ^Scalar [op x]
  (let [n (->number op x)]
    (condp instance? n
      Long (Scalar/of (long n))
      Double (Scalar/of (double n))
      n)))

(defn existing-array
  "Returns `x` where making an array of it would hide a mistake."
  ^NDArray [op x]
  (check/instance op NDArray "an array" x))

(defn ->array ^NDArray [op x]
  (if (instance? NDArray x) x (build/array op x nil)))

(defn array-beside
  "Returns `x`, or if it is plain data and one of `peers` is on a GPU, an array of it there."
  [op x peers]
  (if-let [gpu (when-not (instance? NDArray x) (device/gpu-of peers))]
    (device/move-and-close (build/array op x nil) gpu)
    x))

(defn ->arrays ^List [op xs]
  (if (or (sequential? xs) (instance? List xs))
    (mapv #(->array op (array-beside op % xs)) xs)
    (check/expected op "a sequence of arrays" xs)))

(defn ->generator ^Generator [op x]
  (check/instance op Generator "a generator" x))

(defn- one-or-many [x]
  (if (or (sequential? x) (some-> (class x) .isArray)) x [x]))

(defn ->axes ^ints [op axes]
  (if (int? axes)
    (doto (int-array 1) (aset 0 (int (->int op axes))))
    (int-array (mapv #(->int op %) (one-or-many axes)))))

(defn ->sizes ^longs [op sizes]
  (if (instance? Shape sizes)
    (.toArray ^Shape sizes)
    (let [items (vec (one-or-many sizes))
          out (long-array (count items))]
      (dotimes [i (alength out)]
        (aset out i (->long op (nth items i))))
      out)))

(defn broadcast [op shapes]
  (vec (.toArray ^Shape (reduce #(.broadcast ^Shape %1 (Shape/of (->sizes op %2)))
                                (Shape/of (long-array 0))
                                shapes))))

(defn ->integer
  "Returns a Long, or an array that stands for one."
  [op x]
  (if (instance? NDArray x) x (->long op x)))

(defn ->integers
  "Returns `(convert op x)`, unless arrays stand for `x` or for some of its items."
  [op x convert]
  (cond
    (instance? NDArray x) x
    (and (sequential? x) (reduce #(or %1 (instance? NDArray %2)) false x)) (mapv #(->integer op %) x)
    :else (convert op x)))

(defn ->slice ^Index [op {:keys [start stop step] :as slice}]
  (check/options op [:start :stop :step] slice)
  (let [bound #(some->> % (->integer op))]
    (Index/between (bound start) (bound stop) (bound step))))

(defn- index-item [op item peers]
  (cond
    (integer? item) (Index/at (->long op item))
    (instance? Index item) item
    (instance? NDArray item) (Index/of item)
    (map? item) (->slice op item)
    (sequential? item) (Index/of (->array op (array-beside op item peers)))
    :else (case item
            :all (Index/all)
            :new-axis (Index/newAxis)
            :ellipsis (Index/ellipsis)
            (check/expected op
                            (str "a position, an array, a slice, :all, :new-axis, :ellipsis or an"
                                 " index string such as \"1:, ::2\"")
                            item))))

(defn ->indices
  "Returns an array of Index. Plain data in it goes to any GPU that one of `peers` is on."
  [op index peers]
  (let [items (ArrayList.)]
    (run! #(if (string? %)
             (.addAll items (Arrays/asList (Index/parse %)))
             (.add items (index-item op % peers)))
          (one-or-many index))
    (.toArray items ^Index/1 (make-array Index 0))))
