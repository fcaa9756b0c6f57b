;; Loading and saving.

(in-ns 'tenure.array)

(core/import '(dev.tenure ArchiveFormat ND)
             '(java.io InputStream OutputStream)
             '(java.nio.file Path))

(defn ^NDArray load
  "Reads an array in NumPy's `.npy` format. The `source` is a file, given as a string,
  a File or a Path; a URL, as `io/resource` gives; or an InputStream, which is left open."
  [source]
  (files/read-from "load" source ^[Path] ND/load ^[InputStream] ND/load))

(defn load-all
  "Reads an `.npz` or safetensors file, an index of shards or a checkpoint's folder
  into a map of strings to arrays. The `source` is as for [[load]]. Given `names`, a
  collection of strings or keywords, it reads only those arrays, and the other members
  may be of any type."
  ([source]
   (core/into {} (files/read-from "load-all" source ^[Path] ND/loadAll ^[InputStream] ND/loadAll)))
  ([source names]
   (let [names (files/->names "load-all" names)]
     (core/into {} (files/read-from "load-all" source
                                    #(ND/loadAll ^Path % names)
                                    #(ND/loadAll ^InputStream % names))))))

(defn load-metadata
  "Reads the metadata of a safetensors file, as a map of strings, and none of its arrays."
  [source]
  (core/into {} (files/read-from "load-metadata" source
                                 ^[Path] ND/loadMetadata
                                 ^[InputStream] ND/loadMetadata)))

(defn ^NDArray map-file
  "As [[load]], but the elements of the file stay on disk until they are used. The
  file must stay as it is until the array is closed: if it is truncated or rewritten
  in place, using the array can crash the JVM."
  [file]
  (ND/map (files/->path "map-file" file)))

(defn map-all
  "As [[load-all]], but the elements of a safetensors file stay on disk until they
  are used. The file must stay as it is until the arrays are closed: if it is
  truncated or rewritten in place, using them can crash the JVM."
  ([file]
   (core/into {} (ND/mapAll (files/->path "map-all" file))))
  ([file names]
   (core/into {} (ND/mapAll (files/->path "map-all" file) (files/->names "map-all" names)))))

(defn list-members
  "Describes the members of what [[load-all]] takes, and reads no elements. Returns a
  vector of maps with `:name`, `:stored-dtype` as the file spells it, `:shape` and
  `:readable?`. A member that can be loaded also has `:dtype`, and any other has
  `:problem`, which says why not."
  [source]
  (core/mapv files/member->map
             (files/read-from "list-members" source
                              ^[Path] ND/listMembers
                              ^[InputStream] ND/listMembers)))

(defn save
  "Writes `x` in NumPy's `.npy` format. The `target` is a file, which replaces any
  other of its name atomically, or an OutputStream, which is left open."
  [target x]
  (let [x (argument/->array "save" x)]
    (files/write-to "save" target #(ND/save ^Path % x) #(ND/save ^OutputStream % x))))

(defn save-all
  "Writes a map of strings or keywords to arrays, to a `target` as for [[save]]. A file
  is safetensors if its name ends in `.safetensors` or there is metadata, and otherwise
  `.npz`. `tenure.tree/save` writes nested data.

  Options: `:metadata`, a map of strings; `:format` of a stream, which is `:npz` or
  `:safetensors` (the default); and `:shard-bytes`, for a file whose name ends in
  `.safetensors.index.json`."
  {:arglists '([target arrays options?])}
  ([target arrays]
   (save-all target arrays nil))
  ([target arrays {:keys [format metadata shard-bytes] :as options}]
   (let [op "save-all"
         stream? (core/instance? OutputStream target)
         _ (check/options op [:metadata (if stream? :format :shard-bytes)] options)
         named (files/by-name op arrays)
         texts (files/->metadata op (core/or metadata {}))]
     (core/cond
       (core/and (core/= :npz format) (core/nil? metadata))
       (ND/saveAll ^OutputStream target named ArchiveFormat/NPZ)

       (core/not (core/contains? #{nil :safetensors} format))
       (check/expected op ":safetensors, or :npz with no metadata, as the format" format)

       stream? (ND/saveAll ^OutputStream target named texts)
       shard-bytes (ND/saveSharded (files/->path op target) named texts (argument/->long op shard-bytes))
       metadata (ND/saveAll (files/->path op target) named texts)
       :else (ND/saveAll (files/->path op target) named)))))
