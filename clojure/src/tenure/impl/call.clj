(ns tenure.impl.call
  "Calls an overloaded Java operation without reflection, by branching on its arguments' types."
  {:no-doc true}
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.integers :as integers])
  (:import
   (dev.tenure DType ND NDArray Operations Scalar Shape)
   (java.lang.reflect Method)
   (java.util List)))

;;; What the expansions call

(defn option
  "Returns the argument that was given by position or under `k` in `options`, if any."
  [op options k by-position]
  (let [by-name (get options k)]
    (cond
      (nil? by-name) by-position
      (nil? by-position) by-name
      :else (check/fail op k " is given twice, by position and as an option"))))

(defn dtype-for
  "Returns the dtype for a factory that is given `numbers`, or nil where Java's default is right."
  [& numbers]
  (when (some #(if (instance? Scalar %)
                 (= DType/FLOAT64 (.dtype ^Scalar %))
                 (and (number? %) (not (integer? %))))
              numbers)
    DType/FLOAT64))

;;; The expansion

(def ^:private converters
  {:array `argument/->array
   :arrays `argument/->arrays
   :axes `argument/->axes
   :device `device/coerce
   :double `argument/->double
   :dtype `dtype/coerce
   :flag `argument/->flag
   :generator `argument/->generator
   :indices `argument/->indices
   :int `argument/->int
   :long `argument/->long
   :number `argument/->number
   :operand `argument/->operand
   :pair `argument/->axes
   :sizes `argument/->sizes
   :text `argument/->name})

(def ^:private alternatives
  "The classes that a converter may return, where there are several."
  {:indices ['dev.tenure.Index/1]
   :operand [`NDArray `Double `Long `Scalar]})

(defn- typed
  "Returns a form that gives a converted parameter the static type of its overload."
  [op {:keys [sym kind type]} last?]
  (cond
    (= type `Long) `(long ~sym)
    (= type `Double) `(double ~sym)
    (= kind :number) `(argument/->scalar ~op ~sym)
    (= kind :int) `(int ~sym)
    (= kind :flag) `(boolean ~sym)
    ;; Only the last parameter has a `long...` overload, which alone takes a size of -1.
    (and (= kind :sizes) (not last?)) `(Shape/of ~sym)
    type (vary-meta sym assoc :tag type)
    :else sym))

(defn- object? [{:keys [kind type]}]
  (or (#{:array :generator} kind) (= type `NDArray)))

(defn- java-call [op method params]
  (let [args (map #(typed op % (= % (peek params))) params)]
    (cond
      (namespace method) `(. ND ~(symbol (name method)) ~@args)
      (object? (first params)) `(~method ~@args)
      ;; A number has no methods, so `1 - x` is `ND.sub(1, x)`.
      (some object? params) `(. ND ~(symbol (subs (name method) 1)) ~@args)
      :else `(~method (argument/->array ~op ~(:sym (first params))) ~@(rest args)))))

(defn- branch-on-numbers
  "Java has overloads only where all the parameters of kind :number share a type."
  [op method params]
  (let [numbers (for [{:keys [sym kind]} params :when (= kind :number)] sym)
        all-are (fn [test] `(and ~@(for [sym numbers] (list test sym))))
        call-as (fn [type]
                  (->> params
                       (mapv #(cond-> % (= :number (:kind %)) (assoc :type type)))
                       (java-call op method)))]
    (if (seq numbers)
      `(cond
         ~(all-are `int?) ~(call-as `Long)
         ~(all-are `number?) ~(call-as `Double)
         :else ~(call-as `Scalar))
      (java-call op method params))))

(defn- branch
  "Converts each of the `pending` parameters in turn, and branches on its presence and its class."
  [op method settled [{:keys [sym kind presence] :as param} & later :as pending]]
  (if (empty? pending)
    (branch-on-numbers op method settled)
    (let [go-on #(branch op method (conj settled (assoc param :type %)) later)
          types (alternatives kind)
          given `(let [~sym (~(converters kind) ~op ~sym)]
                   ~(reduce (fn [otherwise type]
                              `(if (instance? ~type ~sym) ~(go-on type) ~otherwise))
                            (go-on (last types))
                            (reverse (butlast types))))]
      (case presence
        :optional `(if (nil? ~sym) ~(branch op method settled later) ~given)
        :nullable `(let [~sym (when (some? ~sym) (argument/->array ~op ~sym))]
                     ~(go-on `NDArray))
        given))))

(defn- placements
  "Returns bindings that put plain data on the GPU that the call's arrays are on."
  [op params]
  (let [arrays (filter (comp #{:array :operand} :kind) params)]
    (mapcat (fn [{:keys [sym kind]}]
              (when-let [peers (not-empty (into [] (comp (map :sym) (remove #{sym})) arrays))]
                (let [unless (fn [& tests]
                               [sym `(if (or (instance? NDArray ~sym) (nil? ~sym) ~@tests)
                                       ~sym
                                       (argument/array-beside ~op ~sym ~peers))])]
                  (case kind
                    :array (unless)
                    :operand (unless `(number? ~sym) `(boolean? ~sym) `(instance? Scalar ~sym))
                    :indices [sym `(argument/index-beside ~op ~sym ~peers)]
                    nil))))
            params)))

(def ^:private integer-converters
  "For the kinds of parameter whose integers may be arrays."
  {:axes `integers/->many
   :int `integers/->one
   :long `integers/->one
   :number `integers/->number
   :pair `integers/->many
   :sizes `integers/->many})

(def ^:private give-lists
  "The names of the Java methods that do."
  (into #{}
        (keep (fn [^Method method] (when (= List (.getReturnType method)) (.getName method))))
        (concat (.getMethods NDArray) (.getMethods ND))))

(defn- call-by-name [op method params]
  (let [java-name (cond-> (name method) (not (namespace method)) (subs 1))
        convert (fn [{:keys [sym kind presence]}]
                  (let [form `(~(or (integer-converters kind) (converters kind)) ~op ~sym)]
                    (if (#{:optional :nullable} presence) `(when (some? ~sym) ~form) form)))]
    `(. Operations
        ~(if (give-lists java-name) 'callForList 'call)
        ~java-name
        (object-array ~(mapv convert params)))))

(defn- branch-on-integers
  "The typed methods take no array in the place of an integer, but a call by name does."
  [op method params]
  (let [tests (for [{:keys [sym kind]} params :when (integer-converters kind)]
                `(integers/holds-array? ~sym))
        typed-call (branch op method [] params)]
    (if (seq tests)
      `(if (or ~@tests) ~(call-by-name op method params) ~typed-call)
      typed-call)))

(defmacro operation
  "Calls `method`, written `.name` or `ND/name`, for the function named `op`.

  Each parameter is `[sym kind]`, `[sym kind :default value]`, `[sym :array :nullable]`
  or `[sym kind :optional value?]`, in Java's order. The argument is the local `sym`.
  For all but the first form, that may be nil or unbound: then the argument comes
  from the map `options`, or else is `value`. An :optional one that is still nil
  is left out of the call."
  [op method options & parameters]
  (let [params (map #(zipmap [:sym :kind :presence :fallback] %) parameters)
        omissible (filter :presence params)]
    `(do
       ~(when (seq omissible)
          `(check/options ~op ~(mapv (comp keyword :sym) omissible) ~options))
       (let [~@(mapcat (fn [{:keys [sym]}]
                         (let [by-position (when (contains? &env sym) sym)]
                           [sym `(option ~op ~options ~(keyword sym) ~by-position)]))
                       omissible)
             ~@(mapcat (fn [{:keys [sym fallback]}]
                         [sym `(if (nil? ~sym) ~fallback ~sym)])
                       (filter (comp some? :fallback) omissible))
             ~@(placements op params)]
         ~(branch-on-integers op method params)))))
