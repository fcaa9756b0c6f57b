(ns tenure.impl.files
  "Converts the paths, names and maps of arrays that loading and saving take and give."
  {:no-doc true}
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.dtype :as dtype])
  (:import
   (dev.tenure ArchiveMember TextFormat)
   (java.io File InputStream OutputStream)
   (java.net URL)
   (java.nio.charset Charset)
   (java.nio.file Path)
   (java.util Collection LinkedHashMap Map)))

(defn ->path ^Path [op file]
  (condp instance? file
    Path file
    File (.toPath ^File file)
    String (.toPath (File. ^String file))
    (check/expected op "a string, a File or a Path" file)))

(defn read-from
  "Calls `of-path` or `of-stream`. It closes only a stream that it has opened."
  [op source of-path of-stream]
  (cond
    (instance? InputStream source) (of-stream source)
    (instance? URL source) (with-open [in (.openStream ^URL source)] (of-stream in))
    (nil? source) (check/fail op "the source is nil, as io/resource gives when it finds no resource")
    :else (of-path (->path op source))))

(defn write-to [op target to-path to-stream]
  (if (instance? OutputStream target)
    (to-stream target)
    (to-path (->path op target))))

(defn by-name
  "Returns `arrays`, in order, with strings for keys."
  ^Map [op arrays]
  (when-not (instance? Map arrays)
    (check/expected op "a map of names to arrays" arrays))
  (let [named (LinkedHashMap.)]
    (doseq [[k x] arrays
            :let [text (check/->name op k)]]
      (when (.put named text (argument/->array op x))
        (check/fail op "two arrays have the name " (pr-str text))))
    named))

(defn ->names ^Collection [op names]
  (when-not (or (nil? names) (instance? Collection names))
    (check/expected op "a collection of names" names))
  (mapv #(check/->name op %) names))

(defn ->metadata ^Map [op metadata]
  (when-not (and (instance? Map metadata) (every? string? (vals metadata)))
    (check/expected op "a map of names to strings as the metadata" metadata))
  (into {} (map (fn [[k text]] [(check/->name op k) text])) metadata))

(defn- ->char [op x]
  (cond
    (char? x) x
    (and (string? x) (= 1 (count x))) (first x)
    :else (check/expected op "a character" x)))

(defn- ->charset ^Charset [op x]
  (if (instance? Charset x)
    x
    (try
      (Charset/forName (check/->name op x))
      (catch IllegalArgumentException _ (check/expected op "the name of a charset" x)))))

(defn ->text-format
  "The `options` may also have the keys `others`."
  ^TextFormat [op {:keys [separator decimal-mark header skipped-lines skipped-rows missing charset] start :comment :as options} & others]
  (check/options op (into [:separator :decimal-mark :header :skipped-lines :skipped-rows :comment :missing :charset] others) options)
  (cond-> (TextFormat/defaults)
    separator (.withSeparator (char (->char op separator)))
    decimal-mark (.withDecimalMark (char (->char op decimal-mark)))
    (some? header) (.withHeader (boolean (argument/->flag op header)))
    skipped-lines (.withSkippedLines (argument/->long op skipped-lines))
    skipped-rows (.withSkippedRows (int (argument/->int op skipped-rows)))
    start (.withComment (check/->name op start))
    missing (.withMissing ^String/1 (into-array String (->names op missing)))
    charset (.withCharset (->charset op charset))))

(defn member->map [^ArchiveMember member]
  (merge {:name (.name member)
          :stored-dtype (.storedDtype member)
          :shape (some-> (.shape member) .toArray vec)
          :readable? (.isReadable member)}
         (if (.isReadable member)
           {:dtype (dtype/->keyword (.dtype member))}
           {:problem (.problem member)})))
