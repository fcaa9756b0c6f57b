(ns tenure.core
  "Scopes, which own arrays and free them at a known point, and
  cancellations, which stop calls.

  These are Java's `ResourceScope`s and `Cancellation`s, so Clojure and Java
  code nest freely."
  (:import
   (dev.tenure ArgumentException Body Cancellation ResourceScope)
   (dev.tenure.memory Workspace WorkspaceManager)
   (java.time Duration)))

(defn- as-body [forms]
  `(reify Body (~'run [_#] ~@forms)))

(defmacro using
  "Evaluates `body` in a new scope and returns its value. Frees all that the
  body made, except the resources in that value, which pass to the enclosing
  scope, or to the garbage collector if there is none. If the body throws,
  everything is freed.

  Resources are found in collections, records and whatever implements
  `dev.tenure.ResourceHolder`, however nested. Lazy sequences are realised
  first, and more than 1,000,000 lazy elements are an error. Functions, delays,
  atoms, eductions and metadata are not searched."
  [& body]
  `(ResourceScope/using ~(as-body body)))

(defmacro with-let
  "`let` in a new scope: `(using (let bindings body...))`."
  [bindings & body]
  (when-not (and (vector? bindings) (even? (count bindings)))
    (throw (IllegalArgumentException.
             (str "with-let requires a vector of names and values in pairs, not "
                  (pr-str bindings)))))
  `(using (let ~bindings ~@body)))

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
  (let [scope (current-scope)]
    (fn [& args]
      (within scope (apply f args)))))

(defn workspace
  "Returns the calling thread's workspace of this name, a string or a keyword,
  and makes it on first use. Given a `Workspace`, returns it."
  ^Workspace [id]
  (cond
    (instance? Workspace id) id
    (string? id) (WorkspaceManager/forCurrentThread id)
    (keyword? id) (WorkspaceManager/forCurrentThread (str (symbol id)))
    :else (throw (ArgumentException.
                   (str "workspace: expected a Workspace, a string or a keyword, not "
                        (pr-str id))))))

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
     :else (throw (ArgumentException.
                    (str "cancellation: expected milliseconds, a Duration or a Cancellation, not "
                         (pr-str limit)))))))

(defn cancel!
  "Cancels `c` for good, from any thread, and returns nil. It does not wait for
  calls to stop."
  [^Cancellation c]
  (.cancel c))

(defn cancelled?
  "Returns whether `c` has been cancelled, or its limit has passed."
  [^Cancellation c]
  (.isCancelled c))

(defmacro with-cancellation
  "Evaluates `body` and returns its value. Once `c` is cancelled or this thread
  is interrupted, as by `future-cancel`, the body's calls into Tenure throw
  `dev.tenure.CancelledException`. `c` is whatever [[cancellation]] takes.

  It opens no scope, and realises no lazy sequence. Put a [[using]] inside it
  for both."
  [c & body]
  `(.within (cancellation ~c) ~(as-body body)))
