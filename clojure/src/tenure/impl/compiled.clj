(ns tenure.impl.compiled
  "Compiles a function of nested data, as one `CompiledFunction` for each signature."
  {:no-doc true}
  (:require
   [tenure.core :refer [current-scope unscoped using]]
   [tenure.impl.tree :as tree])
  (:import
   (clojure.lang RestFn)
   (dev.tenure ClosedResourceException NDArray NativeResource TraceException)
   (dev.tenure.graph ArrayFunction CompiledFunction Deferred Transforms)
   (java.lang System$Logger$Level)
   (java.util ArrayList Collection LinkedHashMap Map)
   (java.util.concurrent.atomic AtomicInteger)))

(definterface Traced
  (^long traceCount []))

(defn- branch-classes
  "Equality alone would confuse two kinds of record, or a vector with a sequence."
  [skeleton]
  (->> (tree-seq coll? #(if (map? %) (vals %) %) skeleton)
       (filter coll?)
       (mapv class)))

(defn- signature
  "A Java list compares its items with `equals`, which tells 0.0 from -0.0 and finds NaN again."
  [{:keys [skeleton leaves]} shapeless?]
  (let [describe #(if (tree/array? %)
                    [(.dtype ^NDArray %) (if shapeless? (.rank ^NDArray %) (.shape ^NDArray %))]
                    %)]
    (ArrayList. ^Collection (into [skeleton (branch-classes skeleton)] (map describe) leaves))))

(defn- specialise
  "Compiles `f` for arguments like `parts`. `:result` gets the form of its value when it is traced,
  and `:varies` becomes true if a later trace gives another."
  [{:keys [f kept traces]} parts shapeless?]
  (let [arguments (tree/hollow parts)
        result (atom nil)
        varies (atom false)
        flat (reify ArrayFunction
               (apply [_ inputs]
                 (let [value (tree/split (apply f (tree/fill arguments inputs)))
                       form (tree/hollow value)]
                   ;; A size that is read can give one signature several traces.
                   (when-not (or (compare-and-set! result nil form) (= form @result))
                     (reset! varies true)
                     (throw (TraceException.
                              (str "compile: the function gave other structure or other constants"
                                   " for the same arguments. Return what varies as an array."))))
                   (swap! traces inc)
                   (tree/arrays value))))
        ^CompiledFunction function (unscoped (if shapeless?
                                               (Transforms/compileShapeless flat)
                                               (Transforms/compile flat)))]
    {:function (.keepSignatures function (int kept))
     :result result
     :varies varies
     ;; The cache and each call hold it, so that evicting it wastes no trace that is in progress.
     :holders (AtomicInteger. 1)}))

(defn- release [{:keys [^NativeResource function ^AtomicInteger holders]}]
  (when (zero? (.decrementAndGet holders))
    (.close function)))

(defn- check-open [closed]
  (when @closed
    (throw (ClosedResourceException.
             "the compiled function is closed. Compile it in a scope that outlasts its calls."))))

(defn- note-call
  "Warns by the rule that Java has: each call that finds its signature makes up for two that do not.
  `excess` is nil once it has warned."
  [{:keys [excess ^long kept]} found?]
  (when-some [before @excess]
    (let [now (if found? (max 0 (- (long before) 2)) (inc (long before)))]
      (when-not (vreset! excess (when (<= now (max kept 16)) now))
        (.log (System/getLogger "dev.tenure")
              System$Logger$Level/WARNING
              (str "compile: nearly every call of a function traces it again, which is slower than"
                   " not compiling it. If its arrays' sizes vary, compile it with :shapeless, and"
                   " take sizes from dim-of. Pass a number that changes as an array or a scalar,"
                   " and pass no fresh function. If more than " kept " signatures recur, raise"
                   " :keep-signatures."))))))

(defn- hold-entry
  "Returns the entry for arguments like `parts`, which the caller must release."
  [{:keys [^Map entries closed ^long kept] :as cache} parts shapeless?]
  (let [k (signature parts shapeless?)]
    (locking entries
      (check-open closed)
      (let [found (.get entries k)
            entry (or found (specialise cache parts shapeless?))]
        ;; One that varies is only a step on the way to another.
        (when-not @(:varies entry)
          (note-call cache found))
        (when-not found
          (.put entries k entry)
          (when (> (.size entries) kept)
            (release (.remove entries (first (.keySet entries))))))
        (.incrementAndGet ^AtomicInteger (:holders entry))
        entry))))

(defn- run-plan
  "A shapeless function whose value's form follows the sizes gets an entry for each set of shapes."
  [cache parts shapeless?]
  (let [{:keys [^CompiledFunction function result varies] :as entry} (hold-entry cache parts shapeless?)
        outputs (try
                  (when-not (and shapeless? @varies)
                    (.apply function (tree/arrays parts)))
                  (catch TraceException e
                    (when-not (and shapeless? @varies)
                      (throw e)))
                  (finally
                    (release entry)))]
    (if outputs
      (tree/fill @result outputs)
      (recur cache parts false))))

(defn- record
  "Adds the code of `f` to the current recording, without reading the sizes of its arguments."
  [{:keys [f closed]} args]
  (check-open closed)
  (using (tree/map-leaves (fn [_ x] (if (tree/array? x) (.get ^NDArray x "...") x))
                          (apply f args))))

(defn function
  "Returns a function of any arguments that is also a resource, and joins the current scope."
  [f shapeless? kept]
  (let [entries (LinkedHashMap. 16 (float 0.75) true)
        closed (volatile! false)
        traces (atom 0)
        cache {:f f :entries entries :closed closed :kept kept :traces traces :excess (volatile! 0)}
        compiled (proxy [RestFn NativeResource tenure.impl.compiled.Traced] []
                   (traceCount [] @traces)
                   (getRequiredArity [] 0)
                   (doInvoke [args]
                     (if (Deferred/isActive)
                       (record cache args)
                       (run-plan cache (tree/split (vec args)) shapeless?)))
                   (isClosed [] @closed)
                   (close []
                     (locking entries
                       (vreset! closed true)
                       (run! release (.values entries))
                       (.clear entries))))]
    (when-let [scope (current-scope)]
      (.add scope ^NativeResource compiled))
    compiled))

(defn trace-count
  "Returns nil unless `f` is from `function`."
  [f]
  (when (instance? Traced f)
    (.traceCount ^Traced f)))
