(ns tenure.impl.definitions
  "Finds the vars that a function uses, and notices when one has been defined again."
  {:no-doc true}
  (:import
   (clojure.lang DynamicClassLoader MultiFn Var)
   (dev.tenure.internal.scope Closure)
   (java.lang.ref Reference)
   (java.lang.reflect Field Modifier)
   (java.util ArrayDeque Collections IdentityHashMap Map WeakHashMap)))

(defn- static-value [^Field field]
  (.get (doto field (.setAccessible true)) nil))

(defn- inner-classes
  "Returns the classes of the functions that are written inside that of `type`, if it was
  compiled from source in this process. Only such code can be defined again."
  [^Class type]
  (let [prefix (str (.getName type) "$")
        loader (.getClassLoader type)]
    (when (instance? DynamicClassLoader loader)
      (for [^Field field (.getDeclaredFields DynamicClassLoader)
            :when (= "classCache" (.getName field))
            [^String class-name ^Reference reference] (static-value field)
            :when (.startsWith class-name prefix)
            :let [^Class inner (.get reference)]
            :when (and inner (identical? loader (.getClassLoader inner)))]
        inner))))

(defn- library? [class-or-namespace-name]
  (re-find #"^(clojure|tenure\.(array|control|core|graph|impl|memory|train|tree))([.$]|$)"
           class-or-namespace-name))

(defonce ^:private ^Map vars-by-class (Collections/synchronizedMap (WeakHashMap.)))

(defn- named-vars
  "The compiler keeps each var that some code names in a static field of its class."
  [^Class type]
  (or (.get vars-by-class type)
      (doto (vec (for [^Class each (when-not (library? (.getName type)) (cons type (inner-classes type)))
                       ^Field field (.getDeclaredFields each)
                       :when (and (= Var (.getType field)) (Modifier/isStatic (.getModifiers field)))
                       :let [v (static-value field)]
                       :when (and v (not (library? (str (.-ns ^Var v)))))]
                   v))
        (->> (.put vars-by-class type)))))

(defn- parts-of [source-of x]
  (cond
    (var? x) [@x]
    (instance? MultiFn x) (vals (methods x))
    (fn? x) (if-some [source (source-of x)]
              [source]
              (concat (Closure/capturedBy x) (named-vars (class x))))
    ;; A larger one is data, and no place for code.
    (and (coll? x) (counted? x) (<= (count x) 64)) (if (map? x) (vals x) x)))

(defn of
  "Returns the present definitions of all that `f` uses. `source-of` gives the function
  that a compiled one was made from."
  [source-of f]
  (let [revision Var/rev
        seen (Collections/newSetFromMap (IdentityHashMap.))
        unread (doto (ArrayDeque.) (.add f))]
    (while (not (.isEmpty unread))
      (let [x (.poll unread)]
        (when (.add seen x)
          (run! #(when (or (ifn? %) (coll? %)) (.add unread %)) (parts-of source-of x)))))
    (let [vars (filter var? seen)]
      {:token (Object.)
       :checked (volatile! revision)
       :roots (mapv (juxt identity #(.getRawRoot ^Var %)) vars)
       :dynamic (filterv #(.isDynamic ^Var %) vars)
       :methods (mapv (juxt identity methods) (filter #(instance? MultiFn %) seen))})))

(defn current?
  "Clojure counts all changes to vars, so most calls need look at none."
  [{:keys [checked roots] :as definitions}]
  (let [revision Var/rev]
    (and (every? (fn [[multi table]] (identical? table (methods multi))) (:methods definitions))
         (or (== revision (long @checked))
             (when (every? (fn [[^Var v root]] (identical? root (.getRawRoot v))) roots)
               (vreset! checked revision))))))

(defn version
  "Returns a value that stands for the definitions, and for this thread's bindings of them."
  [{:keys [token dynamic]}]
  (if (empty? dynamic)
    token
    ;; A sequence may be endless, and so have no hash.
    (into [token] (map #(let [value @%] (if (seq? value) (System/identityHashCode value) value))) dynamic)))
