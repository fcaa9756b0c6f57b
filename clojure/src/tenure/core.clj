(ns tenure.core
  "Scopes, which own arrays and free them at a known point; cancellations, which
  stop calls; errors as data; and the settings of the process.

  These are Java's `ResourceScope`s and `Cancellation`s, so Clojure and Java
  code nest freely."
  (:require
   [clojure.core.protocols :as protocols]
   [tenure.impl.check :as check])
  (:import
   (dev.tenure Body Cancellation FormatException ResourceScope Tenure TenureException)
   (dev.tenure.internal.scope Results Turns)
   (dev.tenure.memory Workspace WorkspaceManager)
   (java.lang AutoCloseable)
   (java.time Duration)
   (java.util.concurrent Executor)))

;; Each `ns` form adds to this set. A namespace outlives the scope that happened to load it.
(add-watch @#'clojure.core/*loaded-libs*
           ::spare-vars
           (fn [_ _ before after]
             (when-some [loaded (when (.isPresent (ResourceScope/current))
                                  (seq (remove before after)))]
               (Results/spare #(into []
                                     (comp (keep find-ns) (mapcat ns-interns) (map val) (map deref))
                                     loaded)))))

(defn- as-body [forms]
  `(reify Body (~'run [_#] ~@forms)))

(defmacro using
  "Evaluates `body` in a new scope and returns its value. Frees all that the
  body made, except the resources in that value, which pass to the enclosing
  scope, or to the garbage collector if there is none. If the body throws,
  everything is freed.

  Resources are found in collections, records, `reduced` and whatever implements
  `dev.tenure.ResourceHolder`, however nested. A compiled function or an
  optimiser keeps the arrays that it needs. Lazy sequences are realised first,
  and realising more than 1,000,000 elements is an error. Other functions, delays,
  atoms, eductions and metadata are not searched.

  The vars of a namespace that the body is the first to load keep their arrays."
  [& body]
  `(ResourceScope/using ~(as-body body)))

(defmacro using-named
  "As [[using]], with a string or a keyword that names the scope in error messages
  and memory reports."
  [id & body]
  `(ResourceScope/using ^String (check/->name "using-named" ~id) ~(as-body body)))

(defn- check-bindings [op bindings]
  (when-not (and (vector? bindings) (even? (count bindings)))
    (throw (IllegalArgumentException.
             (str op " requires a vector of names and values in pairs, not " (pr-str bindings))))))

(defmacro with-let
  "`let` in a new scope: `(using (let bindings body...))`."
  [bindings & body]
  (check-bindings "with-let" bindings)
  `(using (let ~bindings ~@body)))

(defmacro using-loop
  "`loop` in a new scope. Each `recur` frees all that the loop has made, except
  what the values that it passes on need. The last value survives as with [[using]].

      (using-loop [x (nd/ones 3) turn 0]
        (if (< turn 1000)
          (recur (nd/cos x) (inc turn))
          x))

  Those values may be lazy, even endless, and `recur` does not realise them. If
  they hold thousands of objects, arrays may last for some more turns. Each turn has
  a scope of its own, so what [[bind-scope]] gives does not outlast it."
  [bindings & body]
  (check-bindings "using-loop" bindings)
  (let [pairs (map (fn [[target init]] [(if (symbol? target) target (gensym "state")) target init])
                   (partition 2 bindings))
        names (map first pairs)
        bare (mapv #(with-meta % nil) names)
        destructure (fn [[sym target]] (when-not (symbol? target) [target sym]))
        turns (with-meta (gensym "turns") {:tag `Turns})]
    ;; Its locals are cleared as it runs, so that it holds the head of no sequence.
    `(Turns/run "using-loop"
                (^:once fn* [~turns]
                  (let [~@(mapcat (fn [[sym _ init :as pair]] (list* sym init (destructure pair))) pairs)]
                    (loop [~@(interleave names bare)]
                      (.next ~turns ~bare)
                      (let [~@(mapcat destructure pairs)]
                        ~@body)))))))

(defmacro with-do
  "`do` in a new scope: `(using (do body...))`."
  [& body]
  `(using (do ~@body)))

(defmacro unscoped
  "Evaluates `body` with no scope or workspace, so that what it makes lasts
  until it is closed or collected. Make what you cache this way."
  [& body]
  `(ResourceScope/unscoped ~(as-body body)))

(defn current-scope
  "Returns the `ResourceScope` that a new array would join on this thread, or
  nil if there is none."
  ^ResourceScope []
  (.orElse (ResourceScope/current) nil))

(defn open-scope
  "Opens a scope, with a name if `id` is given, and makes it current until it is
  closed. It is for `with-open`, where [[using]] does not fit."
  (^ResourceScope [] (ResourceScope/open))
  (^ResourceScope [id] (ResourceScope/open (check/->name "open-scope" id))))

(defn- ->scope ^ResourceScope [op x]
  (check/instance op ResourceScope "a scope" x))

(defn- ->resource ^AutoCloseable [op x]
  (check/instance op AutoCloseable "an array or another AutoCloseable" x))

(defn adopt!
  "Makes `scope` the one owner of any `AutoCloseable`, and returns that."
  [scope resource]
  (.add (->scope "adopt!" scope) (->resource "adopt!" resource)))

(defn disown!
  "Has `scope` give up `resource` without closing it, and returns whether it owned it."
  [scope resource]
  (.remove (->scope "disown!" scope) (->resource "disown!" resource)))

(defn owns?
  "Returns whether `scope` owns `resource`."
  [scope resource]
  (.contains (->scope "owns?" scope) (->resource "owns?" resource)))

(defn move-to-outer!
  "Hands the resources in `value` that `scope` owns to the enclosing scope, as
  [[using]] does with its result, and returns `value`."
  [scope value]
  (.moveToOuter (->scope "move-to-outer!" scope) value))

(defn scope-executor
  "Returns an `Executor` that hands tasks to `executor`, and runs them within `scope`."
  ^Executor [scope executor]
  (.executor (->scope "scope-executor" scope)
             ^Executor (check/instance "scope-executor" Executor "an Executor" executor)))

(defmacro within
  "Evaluates `body` with `scope` current, on any thread, and leaves the scope
  open. A nil scope is as `unscoped`. Throws if the scope is closed."
  [scope & body]
  (let [target (with-meta (gensym "scope") {:tag `ResourceScope})]
    `(let [~target ~scope
           body# ~(as-body body)]
       (if ~target
         (.within ~target body#)
         (ResourceScope/unscoped body#)))))

(defn bind-scope
  "Returns a function that calls `f` within the scope that is current now, on
  whichever thread calls it. It does for scopes what `bound-fn*` does for vars:
  pass it to `pmap`, `future-call` or an executor."
  [f]
  (check/function "bind-scope" f)
  (let [scope (current-scope)]
    (fn [& args]
      (within scope (apply f args)))))

(defn workspace
  "Returns the calling thread's workspace of this name, a string or a keyword,
  and makes it on first use. Given a `Workspace`, returns it. `tenure.memory` has
  their settings."
  ^Workspace [id]
  (cond
    (instance? Workspace id) id
    (or (string? id) (keyword? id)) (WorkspaceManager/forCurrentThread (check/->name "workspace" id))
    :else (check/expected "workspace" "a Workspace, a string or a keyword" id)))

(defmacro with-workspace
  "As `using`, but the scope is one cycle of a workspace, whose memory the next
  cycle reuses. `id` is whatever [[workspace]] takes."
  [id & body]
  `(.using (workspace ~id) ~(as-body body)))

(defn cancellation
  "Returns a `Cancellation`, for [[with-cancellation]]. It cancels itself once
  `limit` has passed, which is a number of milliseconds or a
  `java.time.Duration`. With no limit, or nil, only [[cancel!]] cancels it.
  Given a `Cancellation`, returns it."
  (^Cancellation [] (Cancellation/create))
  (^Cancellation [limit]
   (cond
     (nil? limit) (Cancellation/create)
     (instance? Cancellation limit) limit
     (instance? Duration limit) (Cancellation/after limit)
     ;; The conversion saturates, so that ##Inf is no limit.
     (and (number? limit) (not (NaN? limit)))
     (Cancellation/after (Duration/ofNanos (Math/round (* 1e6 (double limit)))))
     :else (check/expected "cancellation" "milliseconds, a Duration or a Cancellation" limit))))

(defn cancel!
  "Cancels `c` for good, from any thread, and returns nil. It does not wait for
  calls to stop."
  [c]
  (.cancel ^Cancellation (check/instance "cancel!" Cancellation "a cancellation" c)))

(defn cancelled?
  "Returns whether `c` has been cancelled, or its limit has passed."
  [c]
  (.isCancelled ^Cancellation (check/instance "cancelled?" Cancellation "a cancellation" c)))

(defmacro with-cancellation
  "Evaluates `body` and returns its value. Once `c` is cancelled or this thread
  is interrupted, as by `future-cancel`, the body's calls into Tenure throw
  `dev.tenure.CancelledException`. `c` is whatever [[cancellation]] takes.

  It opens no scope, and realises no lazy sequence. Put a [[using]] inside it
  for both."
  [c & body]
  `(.within (cancellation ~c) ~(as-body body)))

;;; Errors

(def ^:private error-types
  {dev.tenure.ArgumentException :argument
   dev.tenure.CancelledException :cancelled
   dev.tenure.ClosedResourceException :closed
   dev.tenure.DTypeException :dtype
   dev.tenure.DeviceException :device
   dev.tenure.IndexException :index
   dev.tenure.OutOfNativeMemoryException :out-of-memory
   dev.tenure.ShapeException :shape
   dev.tenure.TraceException :trace
   FormatException :format
   TenureException :internal})

(defn error-data
  "Returns the details of one of Tenure's exceptions, and nil for any other. They are
  Java's exceptions, so `ex-data` has none. `datafy` gives the same map as `:data`.

  `:type` is `:argument`, `:cancelled`, `:closed`, `:device`, `:dtype`, `:format`,
  `:index`, `:out-of-memory`, `:shape`, `:trace` or `:internal`, and `:message` says
  what to do. An error of an operation has its name as `:operation`, and the `:shapes`
  and `:dtypes` of its arrays, with nil for one that is closed."
  [e]
  (when-some [type (error-types (class e))]
    (merge {:type type :message (ex-message e)} (.get check/details e))))

(doseq [type [TenureException FormatException]]
  (extend type protocols/Datafiable {:datafy #(assoc (Throwable->map %) :data (error-data %))}))

;;; The process

(defn threads
  "Returns the most threads that work on one operation."
  ^long []
  (Tenure/threads))

(defn set-threads!
  "Sets the most threads that work on one operation, and returns nil. No result
  depends on it."
  [n]
  (when-not (and (int? n) (<= 1 (long n) Integer/MAX_VALUE))
    (check/expected "set-threads!" "a positive integer" n))
  (Tenure/setThreads (int n)))

(defn info
  "Describes the version, platform, kernels, threads and GPUs, or why they cannot be used."
  ^String []
  (Tenure/info))
