;; Bulk copies between arrays and the JVM's primitive arrays and buffers.

(in-ns 'tenure.array)

(core/import '(java.nio ByteBuffer))

(defn ->doubles
  "Copies the elements of `x`, in row-major order and cast as by [[astype]], to a new
  primitive array."
  ^doubles [x]
  (.toDoubleArray (argument/existing-array "->doubles" x)))

(defn ->floats
  "As [[->doubles]], to floats."
  ^floats [x]
  (.toFloatArray (argument/existing-array "->floats" x)))

(defn ->longs
  "As [[->doubles]], to longs."
  ^longs [x]
  (.toLongArray (argument/existing-array "->longs" x)))

(defn ->ints
  "As [[->doubles]], to ints."
  ^ints [x]
  (.toIntArray (argument/existing-array "->ints" x)))

(defn ->shorts
  "As [[->doubles]], to shorts."
  ^shorts [x]
  (.toShortArray (argument/existing-array "->shorts" x)))

(defn ->bytes
  "As [[->doubles]], to bytes. [[->byte-buffer]] gives the bytes of any dtype."
  ^bytes [x]
  (.toByteArray (argument/existing-array "->bytes" x)))

(defn ->booleans
  "As [[->doubles]], to booleans."
  ^booleans [x]
  (.toBooleanArray (argument/existing-array "->booleans" x)))

(defn ->nested
  "Copies `x` to nested primitive arrays of the class `type`, such as `float/2` for a matrix."
  [x type]
  (.toNestedArray (argument/existing-array "->nested" x)
                  (check/instance "->nested" Class "a class of array" type)))

(defn ->byte-buffer
  "Returns the bytes of the elements of `x`, in row-major order, in a new little-endian buffer."
  ^ByteBuffer [x]
  (.toByteBuffer (argument/existing-array "->byte-buffer" x)))

(defn ^NDArray from-bytes
  "Makes an array of `dtype` and `shape` from the remaining bytes of a ByteBuffer, in
  that buffer's byte order."
  [buffer dtype shape]
  (let [op "from-bytes"]
    (ND/fromBytes ^ByteBuffer (check/instance op ByteBuffer "a ByteBuffer" buffer)
                  (dtype/coerce op dtype)
                  (dev.tenure.Shape/of (argument/->sizes op shape)))))

(defn copy-to!
  "Copies all of `x`, in row-major order and cast, to the start of `target`, and returns
  that. It is a primitive array or an NIO buffer, whose position does not move. A
  ByteBuffer gets the bytes of the elements.

  Given `start`, it fills `target` with the elements from that row-major position on."
  ([x target]
   (export/copy-to (argument/existing-array "copy-to!" x) nil target))
  ([x start target]
   (export/copy-to (argument/existing-array "copy-to!" x) (argument/->long "copy-to!" start) target)))

(defn ^NDArray copy-from!
  "Changes the elements of `x`, from the row-major position `start` on, to those of
  `source`, and returns `x`. The source is as the target of [[copy-to!]]."
  ([x source]
   (copy-from! x 0 source))
  ([x start source]
   (export/copy-from (argument/existing-array "copy-from!" x) (argument/->long "copy-from!" start) source)))
