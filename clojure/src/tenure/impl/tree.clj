(ns tenure.impl.tree
  "Takes nested maps and sequences apart, and puts them together again.

  A set, a queue, or a Java map or array is a branch only if there is an array in it. All else is a leaf."
  {:no-doc true}
  (:require
   [clojure.string :as str]
   [tenure.impl.check :as check])
  (:import
   (clojure.lang IPersistentMap IPersistentSet IPersistentVector PersistentQueue)
   (dev.tenure NDArray)
   (dev.tenure.internal.lang Parts)
   (dev.tenure.internal.scope LazySequences Search)
   (java.util ArrayList HashMap Iterator LinkedHashMap List Map Objects TreeMap)))

(defn array? [x]
  (instance? NDArray x))

(defn- finite [xs]
  (when-not (counted? xs)
    (let [limit (+ Search/MAX_LAZY (LazySequences/realised xs))]
      (when (> (long (bounded-count (inc limit) xs)) limit)
        (check/fail "tree" "a lazy sequence is endless, or longer than the limit of 1,000,000"
                    " elements. Take fewer, or pass it as an array.")))))

(defn kind
  "Returns the kind of branch that `x` is, or nil for a leaf."
  [x]
  (cond
    (array? x) nil
    (instance? IPersistentMap x) :map
    (instance? IPersistentVector x) :vector
    (seq? x) (do (finite x) :seq)
    ;; The second is what `rows` gives, of a class that a reload may have replaced.
    (or (instance? List x) (and (sequential? x) (= "tenure.impl.rows.Rows" (.getName (class x))))) :vector
    :else (when-some [other (condp instance? x
                              IPersistentSet :set
                              PersistentQueue :queue
                              HashMap :java-map
                              TreeMap :java-map
                              Object/1 :object-array
                              nil)]
            (when (Search/findsArray x) other))))

(defn- map-children
  "Replaces each child of the branch `x` with `(f key child)`, eagerly and in order."
  [kind f x]
  (let [indexed #(persistent! (reduce (fn [done child] (conj! done (f (count done) child))) (transient []) x))]
    (case kind
      :map (reduce-kv #(assoc %1 %2 (f %2 %3)) x x)
      :vector (if-some [m (meta x)] (with-meta (indexed) m) (indexed))
      :seq (doall (map-indexed f x))
      :java-map (reduce (fn [^Map done [k child]] (doto done (.put k (f k child))))
                        (if (instance? TreeMap x) (TreeMap. (.comparator ^TreeMap x)) (LinkedHashMap.))
                        x)
      :set (into (empty x) (map #(f % %)) x)
      :queue (into (empty x) (indexed))
      :object-array (let [children (indexed)
                          type (.getComponentType (class x))]
                      (into-array (if (every? #(instance? type %) children) type Object) children)))))

(defn map-leaves
  "Replaces each leaf with `(f path leaf)`. Maps and records keep their type."
  ([f tree]
   (map-leaves f [] tree))
  ([f path tree]
   (if-some [branch (kind tree)]
     (map-children branch #(map-leaves f (conj path %1) %2) tree)
     (f path tree))))

(defn settled
  "Returns `tree` in a form that makes no new arrays when it is read again."
  [tree]
  (map-leaves (fn [_ leaf] leaf) tree))

(defn rebuild
  "Returns `tree` with the next of `leaves` in the place of each of its own."
  [tree ^Iterator leaves]
  (if-some [branch (kind tree)]
    (map-children branch (fn [_ child] (rebuild child leaves)) tree)
    (.next leaves)))

(defn take-apart
  "Adds `tree` to `parts`, with its leaves in the order of [[rebuild]], and returns those."
  [^Parts parts tree]
  (if-some [branch (kind tree)]
    (let [entry (fn [^Parts parts k child]
                  (.describe parts k)
                  (take-apart parts child))]
      ;; Equality alone would confuse two kinds of record.
      (.describe parts (if (identical? :map branch) (class tree) branch))
      (.describe parts (count tree))
      (case branch
        :map (reduce-kv entry parts tree)
        :java-map (reduce #(entry %1 (key %2) (val %2)) parts tree)
        (reduce take-apart parts tree)))
    (do (.add parts tree)
        ;; A var stands for the function that it has now.
        (when (and (var? tree) (ifn? @tree))
          (.describe parts @tree))
        parts)))

(defn entries
  "Returns `[path leaf]` for each leaf, in order."
  [tree]
  (let [found (ArrayList.)]
    (map-leaves (fn [path leaf] (.add found [path leaf]) leaf) tree)
    (vec found)))

(defn nil-along?
  "Returns whether `leaves`, a map of [[entries]], has nil at `path` or for a branch above it."
  [leaves path]
  (some #(nil? (get leaves (subvec path 0 %) ::absent)) (range (inc (count path)))))

(defn arrays [tree]
  (vec (.arrays ^Parts (take-apart (Parts.) tree))))

(defn with-arrays
  "Returns `tree` with `replacements`, in order, in the places of its arrays."
  [tree replacements]
  (rebuild tree (.iterator (.leavesWith ^Parts (take-apart (Parts.) tree) (vec replacements)))))

(defn name-of
  "Returns the name of the array at `path`, as in `layers.0.weight`."
  [op path]
  (str/join "." (map #(cond
                        (integer? %) %
                        (or (array? %) (kind %)) (check/fail op "an array in a set, or under a key that is a"
                                                             " collection, has no name. Use a vector or a map.")
                        :else (check/->name op %))
                     path)))

(defn by-name
  "Returns the arrays in `tree` for which `pred` holds, by their names."
  ^Map [op pred tree]
  (reduce (fn [named [path x]]
            (let [text (name-of op path)]
              (when (contains? named text)
                (check/fail op "two arrays have the name " (pr-str text)))
              (assoc named text x)))
          {}
          (filter (fn [[_ leaf]] (and (array? leaf) (pred leaf))) (entries tree))))

(defn arrays-like
  "Returns the arrays of `value` in the order of those of `model`, since equal maps may
  list their keys differently. All its other leaves must be those of `model`."
  [op rule model value]
  (let [expected (entries model)
        leaves (into {} (entries value))
        refuse (fn [path wanted]
                 (check/fail op rule ". At " (check/brief path) " there is "
                             (cond
                               (not (contains? leaves path)) "nothing"
                               (array? (leaves path)) "an array"
                               :else (check/brief (leaves path)))
                             " in place of " wanted ". Whatever varies must be an array."))]
    (doseq [[path wanted] expected
            :let [leaf (get leaves path ::absent)]]
      (cond
        (array? wanted) (when-not (array? leaf) (refuse path "an array"))
        (not (or (= wanted leaf) (Objects/equals wanted leaf))) (refuse path (check/brief wanted))))
    (when-some [[path] (first (apply dissoc leaves (map first expected)))]
      (refuse path "nothing"))
    (into [] (keep (fn [[path wanted]] (when (array? wanted) (leaves path)))) expected)))
