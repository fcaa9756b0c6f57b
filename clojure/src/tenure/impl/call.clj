(ns tenure.impl.call
  "Converts the arguments of an operation, and calls it by name.

  The generated functions mostly pass on a table of their parameters, since code for
  each of Java's overloads would take seconds to compile."
  {:no-doc true}
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype])
  (:import
   (clojure.lang Indexed)
   (dev.tenure Complex DType NDArray Operations QuantizedMatrix Scalar TenureException)
   (dev.tenure.internal.bridge Batch)
   (java.util List)))

(defn convert
  "Returns what Java takes for a parameter of this `kind`. Plain data goes to any GPU
  that one of `peers` is on."
  [op kind x peers]
  (case kind
    :array (if (or (instance? NDArray x) (instance? QuantizedMatrix x))
             x
             (argument/->array op (argument/array-beside op x peers)))
    :operand (cond
               (or (number? x) (boolean? x) (instance? Scalar x)) (argument/->number op x)
               (instance? Complex x) x
               :else (recur op :array x peers))
    :number (if (instance? NDArray x) x (argument/->number op x))
    :int (if (instance? NDArray x) x (argument/->int op x))
    :long (argument/->integer op x)
    (:axes :pair) (argument/->integers op x argument/->axes)
    :sizes (argument/->integers op x argument/->sizes)
    :arrays (argument/->arrays op x)
    :device (device/coerce op x)
    :double (argument/->double op x)
    :dtype (dtype/coerce op x)
    :flag (argument/->flag op x)
    :generator (argument/->generator op x)
    :indices (argument/->indices op x peers)
    :text (check/->name op x)))

(defn- take-options
  "Puts the options among the arguments that were given by position."
  [op parameters ^objects arguments options]
  (loop [i 0
         taken 0]
    (if (< i (alength arguments))
      (let [k (nth (nth parameters i) 1 nil)
            by-name (when (and k (map? options)) (get options k))]
        (when (some? by-name)
          (when (some? (aget arguments i))
            (check/fail op k " is given twice, by position and as an option"))
          (aset arguments i by-name))
        (recur (inc i) (if (some? by-name) (inc taken) taken)))
      (when-not (and (map? options) (== taken (count options)))
        (check/options op (keep #(nth % 1 nil) parameters) options)))))

(defn- fraction? [x]
  (if (instance? Scalar x)
    (= DType/FLOAT64 (.dtype ^Scalar x))
    (and (number? x) (not (integer? x)))))

(defn- dtype-of-numbers
  "Returns the dtype for a factory's numbers, or nil where Java's default is right."
  [parameters arguments]
  (when (some true? (map #(and (= :number (first %1)) (fraction? %2)) parameters arguments))
    :float64))

(defn- describe [^NDArray x]
  (when-not (.isClosed x)
    ;; Reading the shape in the usual way would fix it in a recording.
    (let [description (.description (Batch/handleOf x))]
      [(vec (.toArray (.shape description))) (dtype/->keyword (.dtype description))])))

(defn detailed
  "Returns the exception `e`, with the details of the call that it came from."
  [e op arguments]
  (let [arrays (->> (mapcat #(if (vector? %) % [%]) arguments)
                    (filter #(instance? NDArray %))
                    (mapv describe))]
    (check/detailed e {:operation op :shapes (mapv first arrays) :dtypes (mapv second arrays)})))

(defn run
  "Runs the operation that [[operation]] has made a `table` of:
  `[name java-name parameters takes-number-first? gives-list?]`."
  [^Indexed table options ^List given]
  (let [op (.nth table 0)
        ^Indexed parameters (.nth table 2)
        arguments (.toArray given)]
    (when (some? options)
      (take-options op parameters arguments options))
    (try
      (dotimes [i (alength arguments)]
        (let [^Indexed parameter (.nth parameters i)
              fallback (.nth parameter 2 nil)
              x (aget arguments i)
              x (cond
                  (some? x) x
                  (identical? :of-numbers fallback) (dtype-of-numbers parameters arguments)
                  :else fallback)]
          (when (or (some? x) (nil? (.nth parameter 1 nil)))
            (aset arguments i (convert op (.nth parameter 0) x arguments)))))
      ;; Numbers are weakly typed only beside an array.
      (when (and (.nth table 3)
                 (not (instance? NDArray (aget arguments 0)))
                 (not-any? #(instance? NDArray %) arguments))
        (aset arguments 0 (argument/->array op (aget arguments 0))))
      (if (.nth table 4)
        (Operations/callForList (.nth table 1) arguments)
        (Operations/call (.nth table 1) arguments))
      (catch TenureException e
        (throw (detailed e op arguments))))))

(defn- shortcuts
  "Returns `cond` clauses that call Java directly, for an operation of just arrays or
  operands. Those are most of a program's calls, and the quickest."
  [method parameters]
  (let [[x & others] (map #(with-meta (first %) {:tag `NDArray}) parameters)
        array? (fn [sym] `(instance? NDArray ~sym))
        kinds (map rest parameters)]
    (when (and (nil? (namespace method)) (every? #{[:array] [:operand]} kinds))
      (concat [`(and ~@(map array? (cons x others))) `(~method ~x ~@others)]
              (when (and (= [[:operand] [:operand]] kinds)
                         ;; Of plain values, these methods take only a boolean.
                         (not (.startsWith (name method) ".logical")))
                (let [y (first (second parameters))]
                  [`(and ~(array? x) (instance? Double ~y)) `(~method ~x (double ~y))
                   `(and ~(array? x) (instance? Long ~y)) `(~method ~x (long ~y))]))))))

(defmacro operation
  "Calls `method`, written `.name`, `ND/name` or `FFT/name`, for the function named `op`. It gives
  an `:array` or a `:list`.

  Each parameter is `[sym kind]`, or `[sym kind :optional default?]`, in Java's order.
  The argument is the local `sym`. An optional one may be nil or unbound: then it
  comes from the map `options`, or else is the default."
  [op method gives options & parameters]
  (let [table [op
               (if (namespace method) (name method) (subs (name method) 1))
               (mapv (fn [[sym kind optional default]]
                       (cond-> [kind] optional (conj (keyword sym) default)))
                     parameters)
               (and (nil? (namespace method)) (= :operand (second (first parameters))))
               (= :list gives)]
        arguments (mapv (fn [[sym]] (when (contains? &env sym) sym)) parameters)
        by-name `(run '~table ~options ~arguments)]
    (if-some [clauses (shortcuts method parameters)]
      `(try
         (cond ~@clauses :else ~by-name)
         (catch TenureException e#
           (throw (detailed e# ~op ~arguments))))
      by-name)))
