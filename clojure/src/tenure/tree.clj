(ns tenure.tree
  "Nested parameters. Require it `:as tree`.

  A *tree* is an array, or maps, records, vectors and sequences of trees. It may have
  other values too, such as settings, and they pass through these functions unchanged."
  (:refer-clojure :exclude [flatten load map])
  (:require
   [tenure.core :refer [using]]
   [tenure.impl.check :as check]
   [tenure.impl.files :as files]
   [tenure.impl.stored-tree :as stored]
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure ND NDArray ShapeException)
   (java.io BufferedInputStream InputStream OutputStream)
   (java.nio.file Path)
   (java.util Map)))

(defn leaves
  "Returns the arrays in `tree`, in a vector."
  [tree]
  (tree/arrays tree))

(defn- counterpart [others path]
  (let [leaf (get others path ::absent)]
    (cond
      (not= ::absent leaf) leaf
      (tree/nil-along? others path) nil
      :else (check/fail "map" "the first tree has an array at " (check/brief path)
                        ", and another has no leaf there"))))

(defn- check-no-others [tree others]
  (let [own (set (clojure.core/map first (tree/entries tree)))]
    (doseq [[path leaf] (apply concat others)
            :when (and (tree/array? leaf) (not (own path)))]
      (check/fail "map" "another tree has an array at " (check/brief path) ", and the first has no leaf there"))))

(defn map
  "Returns `tree` with `(f array)` in the place of each array, at once and not lazily.

      (tree/map #(nd/- %1 (nd/* 0.1 %2)) parameters gradient)

  With `more` trees, `f` also gets what each has at the same keys. Where one of them
  has nil, for that array or for a branch above it, the array stays as it is."
  [f tree & more]
  (check/function "map" f)
  (let [others (mapv #(into {} (tree/entries %)) more)]
    (when more
      (check-no-others tree others))
    (tree/map-leaves (fn [path leaf]
                       (if (tree/array? leaf)
                         (let [beside (mapv #(counterpart % path) others)]
                           (if (some nil? beside) leaf (apply f leaf beside)))
                         leaf))
                     tree)))

(defn flatten
  "Returns the arrays in `tree` by their names, which are their paths as in
  `\"layers.0.weight\"`. Optimisers and PyTorch name arrays in the same way."
  [tree]
  (tree/by-name "flatten" any? tree))

(defn- replacement [named text ^NDArray old]
  (let [^NDArray x (named text)]
    (when-not (tree/array? x)
      (check/fail "unflatten" "no array has the name " (pr-str text) ". The names are " (check/brief (sort (keys named)))))
    (when-not (or (.isClosed old) (= (.shape old) (.shape x)))
      (throw (ShapeException. (str "unflatten: " (pr-str text) " has shape " (.shape x) ", but the tree's has " (.shape old)))))
    x))

(defn unflatten
  "Returns `tree` with each array replaced by the one of its name in the map `named`,
  such as [[flatten]] or `tenure.array/load-all` gives. It must have the same shape.
  Other names are ignored."
  [tree named]
  (check/instance "unflatten" Map "a map of names to arrays" named)
  (let [by-text (into {} (for [[k x] named] [(check/->name "unflatten" k) x]))]
    (tree/map-leaves (fn [path leaf]
                       (if (tree/array? leaf)
                         (replacement by-text (tree/name-of "unflatten" path) leaf)
                         leaf))
                     tree)))

(defn save
  "Writes `tree` as safetensors, to a file or to an OutputStream, which is left open.
  The arrays have the names of [[flatten]], and the metadata has all the rest.

  Keys, and leaves that are not arrays, must be what EDN can hold."
  [target tree]
  (let [{:keys [^Map arrays ^Map metadata]} (stored/encode tree)]
    (files/write-to "save" target
                    #(ND/saveAll ^Path % arrays metadata)
                    #(ND/saveAll ^OutputStream % arrays metadata))))

(defn- read-stream
  "The metadata comes first in the stream, and loading the arrays reads it again."
  [in]
  (let [^InputStream buffered (doto (BufferedInputStream. in) (.mark Integer/MAX_VALUE))
        metadata (ND/loadMetadata buffered)]
    (doto buffered .reset (.mark 0))
    (stored/decode metadata (ND/loadAll buffered))))

(defn load
  "Reads the tree that [[save]] wrote, from a file, a URL as `io/resource` gives, or an
  InputStream, which is left open. The namespace of any record in it must be loaded.

  Any other file that `tenure.array/load-all` takes gives a map of names to arrays."
  [source]
  (using (files/read-from "load" source
                          #(stored/decode (ND/loadMetadata ^Path %) (ND/loadAll ^Path %))
                          read-stream)))
