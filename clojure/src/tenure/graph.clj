(ns tenure.graph
  "Recording, compiling and differentiating array code. Require it `:as graph`.

  The functions that these take and give work on *trees*: arrays in maps, records,
  vectors and sequences, nested to any depth, beside any other values."
  (:refer-clojure :exclude [compile symbol])
  (:require
   [tenure.core :refer [using-named]]
   [tenure.impl.argument :as argument]
   [tenure.impl.callable :as callable]
   [tenure.impl.check :as check]
   [tenure.impl.compiled :as compiled]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.files :as files]
   [tenure.impl.gradient :as gradient]
   [tenure.impl.operator :as operator]
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure Body Generator)
   (dev.tenure.graph ArrayFunction Deferred OperationHook Plan$Kernel Symbol Symbol$Input Transforms)
   (dev.tenure.internal.lang TreeCompiler)
   (java.io InputStream OutputStream)
   (java.lang AutoCloseable)
   (java.nio.file Path)))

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

(defn recording?
  "Returns whether this thread's operations are being recorded, as they are in
  [[deferred]], in a trace and under [[grad]]."
  []
  (Deferred/isActive))

;;; Symbols

(defn- ->symbol ^Symbol [op x]
  (check/instance op Symbol "a Symbol" x))

(defn- by-keyword [arrays]
  (update-keys (into {} arrays) keyword))

(defn run
  "Runs a `Symbol` on a map of its inputs, and returns its outputs by keyword. Calling
  a symbol from [[symbol]] or [[load-symbol]] does the same.

  The random operators of an imported model draw from the option `:generator`, or from
  the default one."
  {:arglists '([sym inputs options?])}
  ([sym inputs]
   (by-keyword (.run (->symbol "run" sym) (files/by-name "run" inputs))))
  ([sym inputs options]
   (check/options "run" [:generator] options)
   (let [generator (check/instance "run" Generator "a Generator" (or (:generator options) (Generator/getDefault)))]
     (by-keyword (.run (->symbol "run" sym) (files/by-name "run" inputs) generator)))))

(defn symbol
  "Inside [[deferred]], returns the computation from `inputs` to `outputs`, which
  are maps of keywords or strings to arrays. Other arrays that it needs become its
  constants. The `Symbol` joins the current scope, and is a function as [[run]] is."
  ^Symbol [inputs outputs]
  (when-not (Deferred/isActive)
    (check/fail "symbol" "nothing is being recorded. Call it inside deferred."))
  (with-open [recording (Deferred/open)]
    (callable/symbol-of run (.symbol recording (files/by-name "symbol" inputs) (files/by-name "symbol" outputs)))))

(defn input-names
  "Returns the names of a symbol's inputs, as keywords."
  [sym]
  (mapv keyword (.inputNames (->symbol "input-names" sym))))

(defn output-names
  "Returns the names of a symbol's outputs, as keywords."
  [sym]
  (mapv keyword (.outputNames (->symbol "output-names" sym))))

(defn inputs
  "Returns the `:name`, the `:dtype` and the `:shape` that each input of a symbol must have.
  A size that is free is nil, and so is the shape of an input that may have any rank."
  [sym]
  (mapv (fn [^Symbol$Input input]
          {:name (keyword (.name input))
           :dtype (dtype/->keyword (.dtype input))
           :shape (some->> (.sizes input) (mapv #(when-not (neg? (long %)) %)))})
        (.inputs (->symbol "inputs" sym))))

(defn constants
  "Returns a symbol's constants by keyword, as arrays in the current scope. Nothing is copied."
  [sym]
  (by-keyword (.constants (->symbol "constants" sym))))

(defn with-inputs
  "Returns a symbol that takes the constants with these `names` as further inputs."
  ^Symbol [sym names]
  (callable/symbol-of run (.withInputs (->symbol "with-inputs" sym) (or (files/->names "with-inputs" names) []))))

(defn with-constants
  "Returns a symbol in which the inputs or constants that `arrays` names are those arrays."
  ^Symbol [sym arrays]
  (callable/symbol-of run (.withConstants (->symbol "with-constants" sym) (files/by-name "with-constants" arrays))))

(defn to
  "Returns a symbol whose constants are on `device`. It moves its inputs there."
  ^Symbol [sym device]
  (callable/symbol-of run (.to (->symbol "to" sym) (device/coerce "to" device))))

(defn ->dot
  "Returns a symbol as a diagram in Graphviz's language. `str` lists its operations."
  ^String [sym]
  (.toDot (->symbol "->dot" sym)))

(defn save-symbol
  "Writes a `Symbol` as safetensors, to a file or an OutputStream."
  [target sym]
  (let [sym (->symbol "save-symbol" sym)]
    (files/write-to "save-symbol" target #(.save sym ^Path %) #(.save sym ^OutputStream %))))

(defn load-symbol
  "Reads a `Symbol` from a file, a URL or an InputStream. It joins the current scope.

  The option `:operators` has those of `tenure.operator` that it calls."
  {:arglists '([source options?])}
  (^Symbol [source]
   (load-symbol source nil))
  (^Symbol [source options]
   (let [bound (operator/bound "load-symbol" options)]
     (callable/symbol-of run (files/read-from "load-symbol" source
                                              #(Symbol/load ^Path % bound)
                                              #(Symbol/load ^InputStream % bound))))))

;;; Transforms

(defn compile
  "Returns a function that gives what `f` does, by running an optimised plan in one
  native call. It is a resource, and joins the current scope.

  `f` takes and returns trees, and is called only to trace it, once for each
  signature: the structure of the arguments, the dtypes and shapes of their arrays,
  and their other values, the contents of primitive arrays included. So pass data
  that changes as an array, or as one scalar that you assign to. Assignments and
  random draws happen on every call, and other effects do not. If nearly every call
  traces, it logs one warning.

  It traces again once a var that `f` uses has been redefined. To follow the definition
  of `f` itself, compile its var. When it is returned from a scope, the arrays that `f`
  has captured survive with it.

  Options: `:shapeless` (default false), with which one trace serves all sizes but
  those that `f` reads, and `:keep-signatures` (default 32), the number of traces
  that it keeps. With `:relax-rounding`, its results may differ from those of `f` in
  their last bits, and it fuses more."
  {:arglists '([f options?])}
  ([f]
   (compile f nil))
  ([f options]
   (check/options "compile" [:shapeless :keep-signatures :relax-rounding] options)
   (let [{:keys [shapeless keep-signatures relax-rounding]} options
         kept (if (nil? keep-signatures) 32 (argument/->int "compile" keep-signatures))]
     (when-not (pos? kept)
       (check/expected "compile" "at least 1 for :keep-signatures" kept))
     (compiled/function (check/function "compile" f)
                        (and (some? shapeless) (argument/->flag "compile" shapeless))
                        (and (some? relax-rounding) (argument/->flag "compile" relax-rounding))
                        kept))))

(defn- compiled-state [op f]
  (or (compiled/state f) (check/expected op "a compiled function" f)))

(defn trace-count
  "Returns how many traces a function from [[compile]] has made."
  ^long [f]
  (.traceCount ^TreeCompiler (:compiler (compiled-state "trace-count" f))))

(defn- report [op f args profile?]
  (if-some [state (compiled/state f)]
    (let [plan (.plan ^TreeCompiler (:compiler state) (vec args) (compiled/version state) (boolean profile?))]
      {:kernels (mapv (fn [^Plan$Kernel kernel]
                        (cond-> {:description (.description kernel)}
                          profile? (assoc :nanos (.toNanos (.time kernel)))))
                      (.kernels plan))
       :activation-bytes (.activationBytes plan)
       :scratch-bytes (.scratchBytes plan)
       :scratch-slots (vec (.scratchSlots plan))
       :lower-bound? (.isLowerBound plan)})
    (with-open [^AutoCloseable once (compile (check/function op f))]
      (report op once args profile?))))

(defn plan
  "Describes what `f`, compiled, does for arguments like these. It assigns nothing.

  `:kernels` has a map with the `:description` of each pass over memory. A run takes
  `:activation-bytes` for its arrays, and `:scratch-bytes` in `:scratch-slots`. It takes
  more if `:lower-bound?` is true, as it is where a shape depends on elements."
  [f & args]
  (report "plan" f args false))

(defn profile
  "As [[plan]], but runs it ten times, and gives the least `:nanos` that each kernel took."
  [f & args]
  (report "profile" f args true))

(defn with-hook
  "Returns the compiled function `f` with a hook, for debugging. Each call first runs
  without fusion, and gives `hook` a map for each operation, in order: its name as
  `:operation`, its `:output` and its `:inputs`. Those arrays are freed afterwards."
  [f hook]
  (let [state (compiled-state "with-hook" f)
        hook (check/function "with-hook" hook)
        observer (reify OperationHook
                   (accept [_ operation output inputs]
                     (hook {:operation operation :output output :inputs (vec inputs)})))]
    (fn [& args]
      (compiled/call state args observer))))

(defn value-and-grad
  "Returns a function of the arguments of `f` that gives `[value gradient]`.

  The gradient is for the first argument, a tree, and has its structure, with nil
  for leaves that are not float arrays. `f` returns a float array of one element,
  or a vector that begins with one and goes on with any trees."
  [f]
  (check/function "value-and-grad" f)
  (fn [point & args]
    (gradient/value-and-grad "value-and-grad" f point args)))

(defn grad
  "As [[value-and-grad]], but the function gives only the gradient."
  [f]
  (check/function "grad" f)
  (fn [point & args]
    (using-named "grad" (second (gradient/value-and-grad "grad" f point args)))))

(defn vjp
  "Returns `[value gradient]` for `(f point)`, whose value may be any tree. The gradient
  is the product of `cotangent` with the Jacobian, and is as that of [[value-and-grad]].
  `cotangent` has an array in the place and the shape of each one in the value."
  [f point cotangent]
  (gradient/vjp (check/function "vjp" f) point cotangent))

(defn custom-gradient
  "Returns a function that gives what `f` does, but whose gradient is given by `rule`.

  `(rule args value cotangent)` gets the vector of the arguments, the value of `f`,
  and a tree like that value with its gradient. It gives a vector with the gradient of
  each argument, where nil stands for zero. An array that needs a gradient must be in
  the arguments, and not captured."
  [f rule]
  (run! #(check/function "custom-gradient" %) [f rule])
  (fn [& args]
    (gradient/call-with-rule f rule (vec args))))

(defn jvp
  "Returns `[value slope]` for `(f point)`, whose value may be any tree. The slope has its
  structure, and says how fast each array changes as `point` moves along `tangent`. That
  is a tree like `point`, in which nil stands for zero."
  [f point tangent]
  (check/function "jvp" f)
  (using-named "jvp" (gradient/jvp f point tangent)))

(defn jacobian
  "As [[grad]], for an `f` whose array has any shape. Each array of the result has the axes
  of that one, and then those of its own place in the first argument."
  [f]
  (check/function "jacobian" f)
  (fn [point & args]
    (gradient/derivatives "jacobian" false f point args)))

(defn hessian
  "As [[jacobian]], for second derivatives. In the place of each array of the first argument,
  the result has a whole tree like that argument. So for a map, `(get-in result [:a :b])`
  is the derivative by `:a` and by `:b`."
  [f]
  (check/function "hessian" f)
  (fn [point & args]
    (gradient/derivatives "hessian" true f point args)))

(defn- over-trees
  "Calls `f` on `args` under a `transform` of functions of lists of arrays."
  [transform f args]
  (let [result (volatile! nil)
        flat (reify ArrayFunction
               (apply [_ inputs]
                 (tree/arrays (vreset! result (tree/settled (apply f (tree/with-arrays args inputs)))))))
        outputs (.apply ^ArrayFunction (transform flat) (tree/arrays args))]
    (tree/with-arrays @result outputs)))

(defn vmap
  "Returns a function that applies `f` to each slice of its arguments' arrays along axis 0,
  and stacks each array of the results. It works on the whole batch at once.

  `axes` has an entry for each argument: the axis of all its arrays, or nil if every
  example gets the whole of it. `f` is called once, on arrays that have no values. Each
  example gets its own random draws."
  {:arglists '([f axes?])}
  ([f]
   (vmap f nil))
  ([f axes]
   (check/function "vmap" f)
   (when-not (or (nil? axes) (sequential? axes))
     (check/expected "vmap" "a vector of axes" axes))
   (fn [& args]
     (when (and axes (not= (count axes) (count args)))
       (check/fail "vmap" "it has " (count axes) " axes for " (count args) " arguments"))
     (let [args (tree/settled (vec args))
           along (fn [arg axis]
                   (repeat (count (tree/arrays arg))
                           (if (nil? axis) Transforms/NO_AXIS (argument/->int "vmap" axis))))
           each (int-array (mapcat along args (or axes (repeat 0))))]
       (over-trees #(Transforms/vmap % each) f args)))))

(defn recompute
  "Returns a function that gives what `f` does, and keeps none of its intermediate arrays
  for a gradient. In a recording, `f` is called on arrays that have no values."
  [f]
  (check/function "recompute" f)
  (fn [& args]
    (over-trees Transforms/recompute f (tree/settled (vec args)))))
