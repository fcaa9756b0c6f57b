(ns tenure.array
  "N-dimensional arrays and their operations. Require it `:as nd`.

  An operation returns a new array, which joins the current scope: see
  `tenure.core/using`. Where it takes an array, it also takes the data that
  [[array]] does. Shapes and axes are an integer or a sequence of them, dtypes
  are keywords such as `:float32`, and a device is `:cpu` or like `[:cuda 0]`.
  An integer array may stand for any integer: `(nd/arange (nd/dim-of x 0))`.

  Required arguments come by position. Optional ones follow by position, or by
  name in a last map of options, where dtypes, devices and flags always go:

      (nd/sum x 0)
      (nd/sum x 0 {:keep-dims true})
      (nd/sum x {:axes [0 1]})"
  ;; An operation may take any of clojure.core's names, so this namespace refers to almost none.
  (:refer-clojure :only [defn let])
  (:require
   [clojure.core :as core]
   [tenure.impl.argument :as argument]
   [tenure.impl.arithmetic :as arithmetic]
   [tenure.impl.build :as build]
   [tenure.impl.call :as call]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.elements :as elements]
   [tenure.impl.export :as export]
   [tenure.impl.files :as files]
   [tenure.impl.integers :as integers]
   [tenure.impl.printing])
  (:import
   (dev.tenure Device Generator Index ND NDArray NativeResource Scalar)))

(core/load "array/operations")

;;; Making

(defn array
  "Makes an array of `data`: a number, a boolean, a primitive array, an array, or
  sequences of these nested to any depth, with rows of equal length.

  Booleans give `:bool`, and integers of every class `:int64`. Any other number,
  be it a double, a float, a ratio or a decimal, gives `:float64`, and so does no
  data at all. Primitive arrays and arrays keep their own type.

  Options: `:device`, `:dtype`. A number that is out of the dtype's range is an error."
  {:arglists '([data options?])}
  ([data]
   (build/array "array" data nil))
  ([data options]
   (check/options "array" [:device :dtype] options)
   (let [target (core/some->> (:device options) (device/coerce "array"))
         made (build/array "array" data (core/some->> (:dtype options) (dtype/coerce "array")))]
     (if target (device/move-and-close made target) made))))

(defn scalar
  "Makes a `Scalar`: a native number or boolean that [[assign!]] can change. As an
  operand it is weakly typed, like a plain number. For an array of rank 0, call
  [[array]]."
  [value]
  (argument/->scalar "scalar" (if (core/instance? Scalar value) (export/scalar-value value) value)))

(defn generator
  "Makes a source of random arrays, for [[uniform]], [[normal]] and their like. The
  same `seed` gives the same draws on every platform."
  [seed]
  (Generator/of (argument/->long "generator" seed)))

(defn default-generator
  "Returns the generator that the whole process shares. It joins no scope."
  []
  (Generator/getDefault))

(defn set-seed!
  "Starts `generator` again from `seed`, for all threads, and returns it."
  [generator seed]
  (.setSeed (argument/->generator "set-seed!" generator) (argument/->long "set-seed!" seed)))

;;; Reading

(defn array?
  "Returns whether `x` is an array, open or closed."
  [x]
  (core/instance? NDArray x))

(defn shape
  "Returns the size of each axis of `x`, in a vector."
  [x]
  (core/vec (.toArray (.shape (argument/existing-array "shape" x)))))

(defn dim
  "Returns the size of one axis of `x`. Negative axes count from the end. In a
  recording it fixes that size alone, where [[shape]] fixes them all."
  [x axis]
  (.dim (argument/existing-array "dim" x) (core/int (argument/->int "dim" axis))))

(defn size
  "Returns the number of elements of `x`."
  [x]
  (.size (argument/existing-array "size" x)))

(defn dtype
  "Returns the element type of an array or a scalar, as a keyword such as `:float32`."
  [x]
  (dtype/->keyword (if (core/instance? Scalar x)
                     (.dtype ^Scalar x)
                     (.dtype (argument/existing-array "dtype" x)))))

(defn device
  "Returns where `x` lies: `:cpu`, or like `[:cuda 0]`. [[to]] moves it."
  [x]
  (device/->data (.device (argument/existing-array "device" x))))

(defn devices
  "Returns the devices that can be used, `:cpu` first."
  []
  (core/mapv device/->data (Device/available)))

(defn ->clj
  "Copies an array into nested vectors of doubles, longs or booleans. An array of
  rank 0, or a scalar, gives the bare value. A `:uint64` beyond a long is a BigInt."
  [x]
  (if (core/instance? Scalar x)
    (export/scalar-value x)
    (export/nested-vectors (argument/existing-array "->clj" x))))

(defn slice
  "Returns the item `start:stop:step` of an index, for [[get]] and [[set!]]. Each
  may be nil, an integer, or an integer array of one element."
  ([start stop]
   (slice start stop nil))
  ([start stop step]
   (let [bound #(core/some->> % (integers/->one "slice"))]
     (Index/between (bound start) (bound stop) (bound step)))))

;;; Changing

(defn set!
  "Changes the part of `x` that `(get x index)` selects to `value`, broadcast and
  cast, and returns `x`. No other array changes, even one that shares its storage."
  [x index value]
  (let [x (argument/existing-array "set!" x)]
    (call/operation "set!" .set nil [x :array] [index :indices] [value :operand])))

(defn element
  "Returns the element of `x` at a position for each axis, as a double, a long or a
  boolean. It makes no array, so it suits a loop."
  [x & positions]
  (elements/read-one (argument/existing-array "element" x)
                     (argument/->sizes "element" (core/vec positions))))

(defn set-element!
  "Changes the element of `x` at `positions` to a number or a boolean, and returns
  `x`. The positions are a vector, or one integer for an array of rank 1."
  [x positions value]
  (elements/write-one (argument/existing-array "set-element!" x)
                      (argument/->sizes "set-element!" positions)
                      value))

(defn assign!
  "Changes the whole of an array or a scalar to `value`, broadcast and cast, and
  returns it. It keeps its owner, so an inner scope can update an outer scope's array."
  [x value]
  (core/cond
    (array? x) (let [index []]
                 (call/operation "assign!" .set nil [x :array] [index :indices] [value :operand]))
    (core/not (core/instance? Scalar x)) (check/expected "assign!" "an array or a scalar" x)
    (core/boolean? value) (.set ^Scalar x (core/boolean value))
    (core/integer? value) (.set ^Scalar x (argument/->long "assign!" value))
    :else (.set ^Scalar x (argument/->double "assign!" value))))

;;; Lifetimes

(defn closed?
  "Returns whether an array, a scalar, a generator or a workspace has been freed."
  [resource]
  (if (core/instance? NativeResource resource)
    (.isClosed ^NativeResource resource)
    (check/expected "closed?" "an array or another native resource" resource)))

(defn detach
  "Takes an array, a scalar or a generator out of its scope and any workspace, and
  returns it. It then lasts until it is closed or collected."
  [resource]
  (core/condp core/instance? resource
    NDArray (.detach ^NDArray resource)
    Scalar (.detach ^Scalar resource)
    Generator (.detach ^Generator resource)
    (check/expected "detach" "an array, a scalar or a generator" resource)))

(defn named
  "Gives an array, a scalar or a generator a name, a string or a keyword, for error
  messages and memory reports, and returns it."
  [resource name]
  (let [text (argument/->name "named" name)]
    (core/condp core/instance? resource
      NDArray (.named ^NDArray resource text)
      Scalar (.named ^Scalar resource text)
      Generator (.named ^Generator resource text)
      (check/expected "named" "an array, a scalar or a generator" resource))))

;;; Files

(defn load
  "Reads the array in a NumPy `.npy` file, given as a string, a File or a Path."
  [file]
  (ND/load (files/->path "load" file)))

(defn load-all
  "Reads an `.npz` or safetensors file, an index of shards or a checkpoint's folder
  into a map of strings to arrays. Given `names`, a collection of strings or
  keywords, it reads only those arrays, and the other members may be of any type."
  ([file]
   (core/into {} (ND/loadAll (files/->path "load-all" file))))
  ([file names]
   (core/into {} (ND/loadAll (files/->path "load-all" file) (files/->names "load-all" names)))))

(defn map-all
  "As [[load-all]], but the elements of a safetensors file stay on disk until they
  are used. The file must stay as it is until the arrays are closed: if it is
  truncated or rewritten in place, using them can crash the JVM."
  ([file]
   (core/into {} (ND/mapAll (files/->path "map-all" file))))
  ([file names]
   (core/into {} (ND/mapAll (files/->path "map-all" file) (files/->names "map-all" names)))))

(defn list-members
  "Describes the members of a file that [[load-all]] takes, and reads no elements.
  Returns a vector of maps with `:name`, `:stored-dtype` as the file spells it,
  `:shape` and `:readable?`. A member that can be loaded also has `:dtype`, and any
  other has `:problem`, which says why not."
  [file]
  (core/mapv files/member->map (ND/listMembers (files/->path "list-members" file))))

(defn save
  "Writes `x` as a NumPy `.npy` file, which replaces any other of its name atomically."
  [file x]
  (ND/save (files/->path "save" file) (argument/->array "save" x)))

(defn save-all
  "Writes a map of strings or keywords to arrays: as safetensors if the file's name
  ends in `.safetensors`, and otherwise as `.npz`."
  [file arrays]
  (ND/saveAll (files/->path "save-all" file) (files/by-name "save-all" arrays)))

;;; Variadic arithmetic

(defn +
  "Adds arrays and numbers elementwise. On numbers alone it is `clojure.core/+`."
  ([] 0)
  ([x] (arithmetic/same-value "+" x))
  ([x y] (arithmetic/combine core/+ add x y))
  ([x y & more] (arithmetic/fold + x y more)))

(defn -
  "Subtracts the rest from `x` elementwise, or negates a lone `x`. On numbers alone
  it is `clojure.core/-`."
  ([x] ((if (core/number? x) core/- negative) x))
  ([x y] (arithmetic/combine core/- sub x y))
  ([x y & more] (arithmetic/fold - x y more)))

(defn *
  "Multiplies arrays and numbers elementwise; [[matmul]] multiplies matrices. On
  numbers alone it is `clojure.core/*`."
  ([] 1)
  ([x] (arithmetic/same-value "*" x))
  ([x y] (arithmetic/combine core/* mul x y))
  ([x y & more] (arithmetic/fold * x y more)))

(defn /
  "Divides `x` by the rest elementwise, or gives the reciprocal of a lone `x`. On
  numbers alone it is `clojure.core//`."
  ([x] (/ 1 x))
  ([x y] (arithmetic/combine core// div x y))
  ([x y & more] (arithmetic/fold / x y more)))
