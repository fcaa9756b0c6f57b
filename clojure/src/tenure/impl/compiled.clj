(ns tenure.impl.compiled
  "A compiled function of trees, which is also a resource.

  It defines no type, so one that was made before a reload works after it."
  {:no-doc true}
  (:require
   [tenure.core :refer [current-scope]]
   [tenure.impl.tree :as tree])
  (:import
   (clojure.lang ILookup RestFn)
   (dev.tenure NativeResource ResourceHolder)
   (dev.tenure.internal.lang TreeCompiler TreeCompiler$Source TreeCompiler$Trees)
   (dev.tenure.internal.scope Closure)
   (java.util Collections IdentityHashMap)))

(defn state
  "Returns nil unless `f` is from [[function]]."
  [f]
  (when (fn? f) (::state f)))

(defn- definitions
  "Returns `[var value]` for the vars that `f` is or has captured, as `(grad #'loss)` has."
  [f]
  (let [seen (Collections/newSetFromMap (IdentityHashMap.))]
    (letfn [(visit [found x]
              (cond
                (not (and (or (var? x) (fn? x)) (.add seen x))) found
                (var? x) (let [value @x] (visit (conj found [x value]) value))
                (state x) (visit found (:f (state x)))
                :else (reduce visit found (Closure/capturedBy x))))]
      (visit [] f))))

(defn- version-of [f]
  {:definitions (definitions f) :token (Object.)})

(defn version
  "Returns an object that stands for the present definitions of those vars."
  [{:keys [f ^TreeCompiler compiler followed]}]
  (let [known @followed]
    (:token (if (every? (fn [[v value]] (identical? @v value)) (:definitions known))
              known
              (do (.clear compiler)
                  (vreset! followed (version-of f)))))))

(defn call [state args hook]
  (.call ^TreeCompiler (:compiler state) (vec args) (version state) hook))

(defn- advice [kept]
  (str "If its arrays' sizes vary, compile it with :shapeless, and take sizes from dim-of. Pass a"
       " number that changes as an array or a scalar, make an array of other data with nd/array,"
       " and pass no fresh function. If more than " kept " signatures recur, raise :keep-signatures."))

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
  [f shapeless? kept]
  (let [trees (reify TreeCompiler$Trees
                (takeApart [_ tree parts] (tree/take-apart parts tree))
                (rebuild [_ model leaves] (tree/rebuild model leaves)))
        source (reify TreeCompiler$Source
                 (apply [_ args] (apply f args)))
        compiler (TreeCompiler. trees source (boolean shapeless?) (int kept) (advice kept))
        compiled (face {:f f :compiler compiler :followed (volatile! (version-of f))} nil nil)]
    (when-let [scope (current-scope)]
      (.add scope ^NativeResource compiled))
    compiled))
