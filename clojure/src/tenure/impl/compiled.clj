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
   (java.util ArrayList Collection LinkedHashMap Map)))

(def ^:private ^:const most-signatures
  "As many as Java's `compile` remembers."
  32)

(defn- branch-classes
  "Equality alone would confuse two kinds of record, or a vector with a sequence."
  [skeleton]
  (->> (tree-seq coll? #(if (map? %) (vals %) %) skeleton)
       (filter coll?)
       (mapv class)))

(defn- signature
  "A Java list compares its items with `equals`, which tells 0.0 from -0.0 and finds NaN again."
  [{:keys [skeleton leaves]}]
  (let [describe #(if (tree/array? %) [(.dtype ^NDArray %) (.shape ^NDArray %)] %)]
    (ArrayList. ^Collection (into [skeleton (branch-classes skeleton)] (map describe) leaves))))

(defn- specialise
  "Compiles `f` for arguments like `parts`. `:result` gets the form of its value when it is traced."
  [f parts]
  (let [arguments (tree/hollow parts)
        result (atom nil)
        flat (reify ArrayFunction
               (apply [_ inputs]
                 (let [value (tree/split (apply f (tree/fill arguments inputs)))
                       form (tree/hollow value)]
                   ;; A shape that depends on elements can give one signature several traces.
                   (when-not (or (compare-and-set! result nil form) (= form @result))
                     (throw (TraceException.
                              (str "compile: the function gave other structure or other constants"
                                   " for the same arguments. Return what varies as an array."))))
                   (tree/arrays value))))]
    {:function (unscoped (Transforms/compile flat)) :result result}))

(defn- release [entry]
  (.close ^NativeResource (:function entry)))

(defn- check-open [closed]
  (when @closed
    (throw (ClosedResourceException.
             "the compiled function is closed. Compile it in a scope that outlasts its calls."))))

(defn- entry-for [{:keys [f ^Map entries closed]} parts]
  (let [k (signature parts)]
    (locking entries
      (check-open closed)
      (or (.get entries k)
          (let [entry (specialise f parts)]
            (.put entries k entry)
            (when (> (.size entries) most-signatures)
              (release (.remove entries (first (.keySet entries)))))
            entry)))))

(defn- run-plan [cache parts]
  (let [{:keys [^CompiledFunction function result]} (entry-for cache parts)
        outputs (try
                  (.apply function (tree/arrays parts))
                  (catch ClosedResourceException e
                    (when-not (.isClosed function)
                      (throw e))))]
    ;; With no outputs, another thread evicted the entry, and the failed call had no effect.
    (if outputs
      (tree/fill @result outputs)
      (recur cache parts))))

(defn- record
  "Adds the code of `f` to the current recording, without reading the sizes of its arguments."
  [{:keys [f closed]} args]
  (check-open closed)
  (using (tree/map-leaves (fn [_ x] (if (tree/array? x) (.get ^NDArray x "...") x))
                          (apply f args))))

(defn function
  "Returns a function of any arguments that is also a resource, and joins the current scope."
  [f]
  (let [entries (LinkedHashMap. 16 (float 0.75) true)
        closed (volatile! false)
        cache {:f f :entries entries :closed closed}
        compiled (proxy [RestFn NativeResource] []
                   (getRequiredArity [] 0)
                   (doInvoke [args]
                     (if (Deferred/isActive)
                       (record cache args)
                       (run-plan cache (tree/split (vec args)))))
                   (isClosed [] @closed)
                   (close []
                     (locking entries
                       (vreset! closed true)
                       (run! release (.values entries))
                       (.clear entries))))]
    (when-let [scope (current-scope)]
      (.add scope ^NativeResource compiled))
    compiled))
