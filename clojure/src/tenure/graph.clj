(ns tenure.graph
  "Recording, compiling and differentiating array code. Require it `:as graph`.

  The functions that these take and give work on *trees*: arrays in maps, records,
  vectors and sequences, nested to any depth, beside any other values."
  (:refer-clojure :exclude [compile symbol])
  (:require
   [tenure.core :refer [using]]
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.compiled :as compiled]
   [tenure.impl.files :as files]
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure Body)
   (dev.tenure.graph ArrayFunction Deferred Symbol Transforms)))

;;; Recording

(defmacro deferred
  "Evaluates `body` with this thread's operations recorded and not run. Shapes,
  dtypes and their errors come at once. Elements are computed, fused, when they are
  first needed, be that after the body has returned."
  [& body]
  `(with-open [_# (Deferred/open)]
     ~@body))

(defmacro paused
  "Evaluates `body` with its operations run at once, even inside a recording."
  [& body]
  `(Deferred/paused (reify Body (~'run [_#] ~@body))))

(defn symbol
  "Inside [[deferred]], returns the computation from `inputs` to `outputs`, which
  are maps of keywords or strings to arrays. Other arrays that it needs become its
  constants. The `Symbol` joins the current scope."
  ^Symbol [inputs outputs]
  (when-not (Deferred/isActive)
    (check/fail "symbol" "nothing is being recorded. Call it inside deferred."))
  (with-open [recording (Deferred/open)]
    (.symbol recording (files/by-name "symbol" inputs) (files/by-name "symbol" outputs))))

(defn- ->symbol ^Symbol [op x]
  (if (instance? Symbol x) x (check/expected op "a Symbol" x)))

(defn run
  "Runs a `Symbol` on a map of its inputs, and returns its outputs by keyword."
  [sym inputs]
  (update-keys (into {} (.run (->symbol "run" sym) (files/by-name "run" inputs))) keyword))

(defn save-symbol
  "Writes a `Symbol` to one safetensors file, given as a string, a File or a Path."
  [file sym]
  (.save (->symbol "save-symbol" sym) (files/->path "save-symbol" file)))

(defn load-symbol
  "Reads a `Symbol`, which joins the current scope."
  ^Symbol [file]
  (Symbol/load (files/->path "load-symbol" file)))

;;; Transforms

(defn compile
  "Returns a function that gives what `f` does, by running an optimised plan in one
  native call. It is a resource, and joins the current scope.

  `f` takes and returns trees, and is called only to trace it, once for each
  signature: the structure of the arguments, the dtypes and shapes of their arrays,
  and their other values. So pass a number that changes as an array or a scalar.
  Assignments and random draws happen on every call, and other effects do not. If
  nearly every call traces, it logs one warning.

  Options: `:shapeless` (default false), with which one trace serves all sizes but
  those that `f` reads, and `:keep-signatures` (default 32), the number of traces
  that it keeps."
  {:arglists '([f options?])}
  ([f]
   (compile f nil))
  ([f options]
   (check/options "compile" [:shapeless :keep-signatures] options)
   (let [{:keys [shapeless keep-signatures]} options
         kept (if (nil? keep-signatures) 32 (argument/->int "compile" keep-signatures))]
     (when-not (pos? kept)
       (check/expected "compile" "at least 1 for :keep-signatures" kept))
     (compiled/function (check/function "compile" f)
                        (and (some? shapeless) (argument/->flag "compile" shapeless))
                        kept))))

(defn trace-count
  "Returns how many traces a function from [[compile]] has made."
  [f]
  (or (compiled/trace-count f) (check/expected "trace-count" "a compiled function" f)))

(defn- objective [op value]
  (let [loss (if (sequential? value) (first value) value)]
    (if (tree/array? loss)
      loss
      (check/expected op "the function to give an array, or a vector that begins with one" value))))

(defn- differentiate [op f point args]
  (let [parts (tree/split point)
        arrays (tree/arrays parts)
        form (tree/hollow parts)
        result (volatile! nil)
        flat (reify ArrayFunction
               (apply [_ inputs]
                 (let [value (apply f (tree/fill form inputs) args)
                       value-parts (tree/split value)]
                   (objective op value)
                   (vreset! result (tree/hollow value-parts))
                   (tree/arrays value-parts))))]
    (when (empty? arrays)
      (check/expected op "arrays in the first argument" point))
    (let [[loss & more] (.apply (Transforms/valueAndGrad flat) arrays)
          [gradients extras] (split-at (count arrays) more)
          only-arrays (update parts :leaves (partial mapv #(when (tree/array? %) %)))]
      [(tree/fill @result (cons loss extras))
       (tree/fill (tree/hollow only-arrays) gradients)])))

(defn value-and-grad
  "Returns a function of the arguments of `f` that gives `[value gradient]`.

  The gradient is for the first argument, a tree of float arrays, and has its
  structure, with nil for leaves that are not arrays. `f` returns a float array of
  one element, or a vector that begins with one and goes on with any trees."
  [f]
  (check/function "value-and-grad" f)
  (fn [point & args]
    (differentiate "value-and-grad" f point args)))

(defn grad
  "As [[value-and-grad]], but the function gives only the gradient."
  [f]
  (check/function "grad" f)
  (fn [point & args]
    (using (second (differentiate "grad" f point args)))))
