(ns tenure.quantized
  "Matrices of weights that stay in GGUF's quantised blocks, and GGUF files.

  `tenure.array/linear` takes such a matrix as its weight. A scope owns one, as it
  does an array. A format is a key of [[formats]], such as `:q4-0`."
  (:refer-clojure :exclude [take])
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.files :as files]
   [tenure.impl.quantization :as quantization])
  (:import
   (dev.tenure Gguf NDArray Quantization QuantizedMatrix)
   (java.util List)))

(def formats
  "The `:block-size` in weights and the `:block-bytes` of each format."
  (into (sorted-map)
        (for [^Quantization format (Quantization/values)]
          [(quantization/->keyword format)
           {:block-size (long (.blockSize format)) :block-bytes (long (.blockBytes format))}])))

(defn- ->matrix ^QuantizedMatrix [op x]
  (check/instance op QuantizedMatrix "a quantised matrix" x))

(defn matrix
  "Quantises a `weight` of the shape `[outputs inputs]`."
  ^QuantizedMatrix [weight format]
  (QuantizedMatrix/of (argument/->array "matrix" weight) (quantization/coerce "matrix" format)))

(defn from-blocks
  "Makes a matrix of the `:uint8` array that [[blocks]] gives."
  ^QuantizedMatrix [blocks format]
  (QuantizedMatrix/fromBlocks (argument/->array "from-blocks" blocks) (quantization/coerce "from-blocks" format)))

(defn blocks
  "Returns the blocks of `matrix` as a `:uint8` array, which can be saved."
  ^NDArray [matrix]
  (.blocks (->matrix "blocks" matrix)))

(defn dequantize
  "Returns the weights of `matrix`, as `:float32`."
  ^NDArray [matrix]
  (.dequantize (->matrix "dequantize" matrix)))

(defn take
  "Returns the weights of some `rows`, which is the look-up of an embedding."
  ^NDArray [matrix rows]
  (.take (->matrix "take" matrix) (argument/->array "take" rows)))

(defn to
  "Returns a matrix with the same weights on `device`."
  ^QuantizedMatrix [matrix device]
  (.to (->matrix "to" matrix) (device/coerce "to" device)))

(defn describe
  "Returns the `:shape`, `:format`, `:bytes` and `:device` of `matrix`."
  [matrix]
  (let [matrix (->matrix "describe" matrix)]
    {:shape (vec (.toArray (.shape matrix)))
     :format (quantization/->keyword (.format matrix))
     :bytes (.bytes matrix)
     :device (device/->data (.device matrix))}))

(defn- ->data [value]
  (if (instance? List value) (mapv ->data value) value))

(defn- contents [^Gguf file]
  {:metadata (update-vals (into {} (.metadata file)) ->data)
   :tensors (-> {} (into (.arrays file)) (into (.matrices file)))})

(defn load-gguf
  "Reads a GGUF `file`, or all the parts of a split one. Returns its `:metadata` and its
  `:tensors`, as maps by strings. A tensor is an array or a quantised matrix."
  [file]
  (contents (Gguf/load (files/->path "load-gguf" file))))

(defn map-gguf
  "As [[load-gguf]], but the tensors stay in the file. It must stay as it is until they
  are closed: if it is truncated or rewritten in place, using them can crash the JVM."
  [file]
  (contents (Gguf/map (files/->path "map-gguf" file))))

(defn gguf-metadata
  "Reads only the metadata of a GGUF `file`."
  [file]
  (update-vals (into {} (Gguf/loadMetadata (files/->path "gguf-metadata" file))) ->data))
