(ns tenure.impl.stored-tree
  "A tree as named arrays and the metadata of a safetensors file. docs/files.md has the format."
  {:no-doc true}
  (:require
   [clojure.edn :as edn]
   [clojure.string :as str]
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.export :as export]
   [tenure.impl.tree :as tree])
  (:import
   (clojure.lang IPersistentMap IRecord PersistentArrayMap RT Reflector Sorted)
   (dev.tenure FormatException Scalar)
   (java.util Date IdentityHashMap LinkedHashMap Map Set)))

(def ^:private structure-key "tenure.tree")
(def ^:private version-key "tenure.tree.version")
(def ^:private version "1")

;;; Writing

(defn- refuse [path what]
  (check/fail "save" "the file cannot hold " what ", at " (check/brief path)
              ". Take it out of the tree, or put a keyword in its place."))

(defn- reads-back? [x]
  (try
    (= x (edn/read-string (pr-str x)))
    (catch RuntimeException _ false)))

(defn- encode-value [path x]
  (cond
    (or (nil? x) (boolean? x) (string? x) (uuid? x) (= Date (class x))) x
    (float? x) (double x)
    (and (or (number? x) (char? x) (ident? x)) (reads-back? x)) x
    ;; A column of a table may give a keyword such as `:mean income`.
    (ident? x) (tagged-literal (if (keyword? x) 'tenure/keyword 'tenure/symbol) [(namespace x) (name x)])
    (instance? Scalar x) (tagged-literal 'tenure/scalar (export/scalar-value x))
    :else (refuse path (str "a " (.getName (class x))))))

(defn- encode-tree
  "`store` takes a path and an array, and gives what stands for that."
  [store path x]
  (let [child #(encode-tree store (conj path %1) %2)
        encode-key #(encode-tree (fn [_ _] (refuse path "an array as a key")) path %)
        plain (cond
                (tree/array? x) (store path x)
                (instance? Map x) (let [entries (mapv (fn [[k value]] [(encode-key k) (child k value)]) x)]
                                    ;; The reader keeps the order only of a small map.
                                    (if (and (instance? PersistentArrayMap x) (> (count x) 8))
                                      (tagged-literal 'tenure/ordered (into [] cat entries))
                                      (into {} entries)))
                (instance? Set x) (into #{} (map-indexed child) x)
                :else (case (tree/kind x)
                        :vector (into [] (map-indexed child) x)
                        :seq (apply list (map-indexed child x))
                        (encode-value path x)))]
    (cond
      (record? x) (tagged-literal 'tenure/record [(.getName (class x)) plain])
      (not (sorted? x)) plain
      (identical? RT/DEFAULT_COMPARATOR (.comparator ^Sorted x)) (tagged-literal 'tenure/sorted plain)
      :else (refuse path "a collection with a comparator of its own"))))

(defn- path-name [path]
  (if (empty? path)
    "array"
    (str/join "." (map #(if (ident? %) (symbol %) (print-str %)) path))))

(defn encode
  "Returns `{:arrays :metadata}`. An array that the tree has twice is stored once."
  [tree]
  (let [arrays (LinkedHashMap.)
        names (IdentityHashMap.)
        ;; Different paths can spell one name, and safetensors keeps one for itself.
        unused (fn [text]
                 (->> (cons text (map #(str text "~" %) (iterate inc 2)))
                      (remove #(or (= "__metadata__" %) (.containsKey arrays %)))
                      first))
        store (fn [path x]
                (when-not (.containsKey names x)
                  (let [text (unused (path-name path))]
                    (.put names x text)
                    (.put arrays text x)))
                (tagged-literal 'tenure/named (.get names x)))]
    (binding [*print-dup* false *print-length* nil *print-level* nil *print-meta* false
              *print-namespace-maps* false *print-readably* true]
      {:metadata {version-key version structure-key (pr-str (encode-tree store [] tree))}
       :arrays arrays})))

;;; Reading

(defn- damaged [& message]
  (throw (FormatException. (apply str "load: " message))))

(defn- read-record
  "Only a record's class is initialised, so that a file cannot have other code run."
  [[^String class-name ^IPersistentMap fields]]
  (let [^Class type (try
                      (RT/classForNameNonLoading class-name)
                      (catch ClassNotFoundException _ nil))]
    (when-not (and type (isa? type IRecord))
      (damaged "the tree has a record " class-name ", and there is no such class. Require its namespace first."))
    (Reflector/invokeStaticMethod type "create" (object-array [fields]))))

(defn- read-tree [text ^Map arrays]
  (let [unused (volatile! (set (keys arrays)))
        readers {'tenure/named #(do (vswap! unused disj %)
                                    (or (.get arrays %) (damaged "the tree's array " (pr-str %) " is missing")))
                 'tenure/keyword #(apply keyword %)
                 'tenure/symbol #(apply symbol %)
                 'tenure/scalar #(argument/->scalar "load" %)
                 'tenure/ordered #(apply array-map %)
                 'tenure/record read-record
                 'tenure/sorted #(into (if (map? %) (sorted-map) (sorted-set)) %)}
        tree (try
               (edn/read-string {:readers readers} text)
               (catch StackOverflowError _ (damaged "the tree nests too deeply"))
               (catch RuntimeException e
                 (if (instance? FormatException (ex-cause e))
                   (throw (ex-cause e))
                   (damaged "the tree's structure is damaged: " (ex-message e)))))]
    (when (seq @unused)
      (damaged "the arrays " (check/brief (sort @unused)) " have no place in the tree. Read them with load-all."))
    tree))

(defn decode [^Map metadata arrays]
  (let [text (.get metadata structure-key)
        written (.get metadata version-key)]
    (cond
      (nil? text) (into {} arrays)
      (= version written) (read-tree text arrays)
      :else (damaged "the tree is of version " (pr-str written) ", and this release reads " version))))
