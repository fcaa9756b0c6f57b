;; Tables of numbers in text.

(in-ns 'tenure.array)

(core/import '(dev.tenure ND)
             '(java.io InputStream OutputStream)
             '(java.nio.file Path))

(defn ^NDArray load-text
  "Reads a table of numbers, such as a CSV file, as a `:float64` matrix. The `source` is
  as for [[load]]. It finds the separator and the decimal mark, and skips a title, a
  header and comments. A missing value is NaN.

  Options, for what cannot be found from the text: `:separator` and `:decimal-mark`,
  which are characters; `:header`, true or false; `:skipped-lines` at the start;
  `:skipped-rows` below the header; `:comment`, the start of a comment line; `:missing`,
  a collection of strings; and `:charset`, a name."
  {:arglists '([source options?])}
  ([source]
   (load-text source nil))
  ([source options]
   (let [format (files/->text-format "load-text" options)]
     (files/read-from "load-text" source
                      #(ND/loadText ^Path % format)
                      #(ND/loadText ^InputStream % format)))))

(defn load-columns
  "As [[load-text]], but returns a map of the header's names to vectors, in their order.
  A column of whole numbers is `:int64`. A column of words is left out, with a warning.

  It also takes the option `:names`, a collection of the only columns to read."
  {:arglists '([source options?])}
  ([source]
   (load-columns source nil))
  ([source options]
   (let [op "load-columns"
         format (files/->text-format op options :names)
         names (core/some->> (:names options) (files/->names op))
         columns (if names
                   (files/read-from op source
                                    #(ND/loadColumns ^Path % ^java.util.Collection names format)
                                    #(ND/loadColumns ^InputStream % ^java.util.Collection names format))
                   (files/read-from op source
                                    #(ND/loadColumns ^Path % format)
                                    #(ND/loadColumns ^InputStream % format)))]
     (clojure.lang.PersistentArrayMap. (core/to-array (core/mapcat (core/juxt core/key core/val) columns))))))

(defn save-text
  "Writes a matrix, or a vector as one column, to a `target` as for [[save]].
  [[load-text]] reads floats back to the bit.

  Options: `:separator` (default a comma) and `:decimal-mark`, which are characters."
  {:arglists '([target x options?])}
  ([target x]
   (save-text target x nil))
  ([target x options]
   (let [x (argument/->array "save-text" x)
         format (files/->text-format "save-text" options)]
     (files/write-to "save-text" target
                     #(ND/saveText ^Path % x format)
                     #(ND/saveText ^OutputStream % x format)))))
