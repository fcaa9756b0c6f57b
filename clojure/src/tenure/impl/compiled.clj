(ns tenure.impl.compiled
  "A compiled function of trees, which is also a resource.

  It defines no type, so one that was made before a reload works after it."
  {:no-doc true}
  (:require
   [tenure.core :refer [current-scope]]
   [tenure.impl.definitions :as definitions]
   [tenure.impl.tree :as tree])
  (:import
   (clojure.lang ILookup RestFn)
   (dev.tenure NativeResource ResourceHolder)
   (dev.tenure.internal.lang TreeCompiler TreeCompiler$Source TreeCompiler$Trees)
   (dev.tenure.internal.scope Closure)))

(defn state
  "Returns nil unless `f` is from [[function]]."
  [f]
  (when (fn? f) (::state f)))

(defn- definitions-of [f]
  (definitions/of (comp :f state) f))

(defn version
  "Returns what stands for the function's code. Plans for code that has gone are freed."
  [{:keys [f ^TreeCompiler compiler followed]}]
  (let [known @followed]
    (definitions/version (if (definitions/current? known)
                           known
                           (do (.clear compiler)
                               (vreset! followed (definitions-of f)))))))

(defn call [state args hook]
  (.call ^TreeCompiler (:compiler state) (vec args) (version state) hook))

(defn- advice [kept]
  (str "If its arrays' sizes vary, compile it with :shapeless, and take sizes from dim-of. Pass a"
       " number that changes as an array or a scalar that you assign to, and not as a new scalar."
       " Make an array of other data with nd/array, and pass no fresh function."
       " If more than " kept " signatures recur, raise :keep-signatures."))

(defn- face
  "A copy with other metadata holds the `original`, which is what a scope owns."
  [{:keys [f ^TreeCompiler compiler] :as state} metadata original]
  (proxy [RestFn NativeResource ResourceHolder ILookup] []
    (getRequiredArity [] 0)
    (doInvoke [args] (call state args nil))
    (meta [] metadata)
    (withMeta [m] (face state m (or original this)))
    (valAt
      ([k] (when (= ::state k) state))
      ([k not-found] (if (= ::state k) state not-found)))
    (resources [] [original (Closure. f)])
    (isClosed [] (.isClosed compiler))
    (close [] (.close compiler))
    (toString [] (if (.isClosed compiler) "compiled function <closed>" "compiled function"))))

(defn function
  "Returns a function of any arguments, which joins the current scope."
  [f shapeless? relaxed? kept]
  (let [trees (reify TreeCompiler$Trees
                (takeApart [_ tree parts] (tree/take-apart parts tree))
                (rebuild [_ model leaves] (tree/rebuild model leaves)))
        source (reify TreeCompiler$Source
                 (apply [_ args] (apply f args)))
        compiler (TreeCompiler. trees source (boolean shapeless?) (int kept) (advice kept))
        compiled (face {:f f :compiler compiler :followed (volatile! (definitions-of f))} nil nil)]
    (when relaxed?
      (.relaxRounding compiler))
    (when-let [scope (current-scope)]
      (.add scope ^NativeResource compiled))
    compiled))
