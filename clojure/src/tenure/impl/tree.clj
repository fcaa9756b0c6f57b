(ns tenure.impl.tree
  "Takes nested maps and sequences apart, and puts them together again. All else is a leaf."
  {:no-doc true}
  (:import
   (dev.tenure NDArray)
   (java.util List)))

(defn array? [x]
  (instance? NDArray x))

(defn map-leaves
  "Replaces each leaf with `(f path leaf)`, eagerly and in order. Maps and records keep their type."
  ([f tree]
   (map-leaves f [] tree))
  ([f path tree]
   (let [child (fn [k value] (map-leaves f (conj path k) value))]
     (cond
       (map? tree) (reduce-kv #(assoc %1 %2 (child %2 %3)) tree tree)
       (seq? tree) (doall (map-indexed child tree))
       (instance? List tree) (into [] (map-indexed child) tree)
       :else (f path tree)))))

(defn split
  "Returns `{:skeleton :leaves :paths}`. The skeleton is `tree` with each leaf's position in its place."
  [tree]
  (let [leaves (volatile! [])
        paths (volatile! [])
        skeleton (map-leaves (fn [path leaf]
                               (vswap! paths conj path)
                               (dec (count (vswap! leaves conj leaf))))
                             tree)]
    {:skeleton skeleton :leaves @leaves :paths @paths}))

(defn arrays [parts]
  (filterv array? (:leaves parts)))

(def ^:private hole
  "Stands for an array that was taken out."
  (Object.))

(defn hollow
  "Returns `parts` without its arrays, to be kept and filled."
  [{:keys [skeleton leaves]}]
  {:skeleton skeleton :leaves (mapv #(if (array? %) hole %) leaves)})

(defn fill
  "Returns the tree of what `hollow` gave, with `replacements` where its arrays were."
  [{:keys [skeleton leaves]} ^Iterable replacements]
  (let [remaining (.iterator replacements)
        filled (mapv #(if (identical? hole %) (.next remaining) %) leaves)]
    (map-leaves (fn [_ position] (filled position)) skeleton)))
