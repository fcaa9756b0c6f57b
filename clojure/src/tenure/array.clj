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
      (nd/sum x {:axes [0 1]})

  An array is truthy whatever it holds. For a condition, use a function whose name
  ends in a question mark, such as [[equal?]], [[close?]], [[all?]] or [[any?]]."
  ;; An operation may take any of clojure.core's names, so this namespace refers to almost none.
  (:refer-clojure :only [defn defn- fn let])
  (:require
   [clojure.core :as core]
   [tenure.core :refer [using]]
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
   [tenure.impl.printing :as printing]
   [tenure.impl.rows :as rows])
  (:import
   (dev.tenure Complex Device Generator Index NDArray NativeResource Scalar TenureException)
   (dev.tenure.internal.scope Results)
   (java.lang AutoCloseable)))

(core/load "array/operations" "array/files" "array/tables" "array/transfers")

;;; Making

(defn ^NDArray array
  "Makes an array of `data`: a number, a boolean, a primitive array, an NIO buffer,
  an array, or sequences of these nested to any depth, with rows of equal length.

  Booleans give `:bool`, and integers of every class `:int64`. Any other number,
  be it a double, a float, a ratio or a decimal, gives `:float64`, and so does no
  data at all. A [[complex-number]] gives `:complex128`. Primitive arrays, buffers and
  arrays keep their own type, and take one bulk copy. A number that is out of the dtype's range is an error.

  Options: `:device`, `:dtype`, and `:shape`, which the elements fill in row-major order."
  {:arglists '([data options?])}
  ([data]
   (build/array "array" data nil))
  ([data options]
   (check/options "array" [:device :dtype :shape] options)
   (let [target (core/some->> (:device options) (device/coerce "array"))
         made (build/array "array" data (core/some->> (:dtype options) (dtype/coerce "array")))
         made (core/if-some [sizes (:shape options)]
                (core/with-open [flat made]
                  (reshape flat sizes))
                made)]
     (if target (device/move-and-close made target) made))))

(defn ^Scalar scalar
  "Makes a `Scalar`: a native number or boolean that [[assign!]] can change. As an
  operand it is weakly typed, like a plain number. For an array of rank 0, call
  [[array]]."
  [value]
  (argument/->scalar "scalar" (if (core/instance? Scalar value) (export/scalar-value value) value)))

(defn ^Complex complex-number
  "Makes a `Complex`, which is an element of a complex array, and prints as
  `#tenure/complex [real imag]`. As an operand it is weakly typed, like a plain number.
  Its methods `.real` and `.imag` give its parts. [[complex]] makes an array."
  [real imag]
  (Complex. (argument/->double "complex-number" real) (argument/->double "complex-number" imag)))

(defn ^Generator generator
  "Makes a source of random arrays, for [[uniform]], [[normal]] and their like. The
  same `seed` gives the same draws on every platform."
  [seed]
  (Generator/of (argument/->long "generator" seed)))

(defn ^Generator default-generator
  "Returns the generator that the whole process shares. It joins no scope."
  []
  (Generator/getDefault))

(defn ^Generator set-seed!
  "Starts `generator` again from `seed`, for all threads, and returns it."
  [generator seed]
  (.setSeed (argument/->generator "set-seed!" generator) (argument/->long "set-seed!" seed)))

(defn generator-state
  "Returns where `generator` is, as a map of `:seed` and `:draws`."
  [generator]
  (let [generator (argument/->generator "generator-state" generator)]
    {:seed (.seed generator) :draws (.draws generator)}))

(defn ^Generator set-generator-state!
  "Has `generator` go on from a [[generator-state]], and returns it."
  [generator {:keys [seed draws]}]
  (let [op "set-generator-state!"]
    (.setState (argument/->generator op generator) (argument/->long op seed) (argument/->long op draws))))

;;; Reading

(defn array?
  "Returns whether `x` is an array, open or closed."
  [x]
  (core/instance? NDArray x))

(defn shape
  "Returns the size of each axis of `x`, in a vector."
  [x]
  (core/vec (.toArray (.shape (argument/existing-array "shape" x)))))

(defn rank
  "Returns the number of axes of `x`."
  ^long [x]
  (.rank (argument/existing-array "rank" x)))

(defn dim
  "Returns the size of one axis of `x`. Negative axes count from the end. In a
  recording it fixes that size alone, where [[shape]] fixes them all."
  ^long [x axis]
  (.dim (argument/existing-array "dim" x) (core/int (argument/->int "dim" axis))))

(defn size
  "Returns the number of elements of `x`."
  ^long [x]
  (.size (argument/existing-array "size" x)))

(defn dtype
  "Returns the element type of an array or a scalar, as a keyword such as `:float32`."
  [x]
  (dtype/->keyword (if (core/instance? Scalar x)
                     (.dtype ^Scalar x)
                     (.dtype (argument/existing-array "dtype" x)))))

(defn dtype-info
  "Describes a dtype, as a map of `:kind` (`:bool`, `:signed`, `:unsigned` or `:float`)
  and `:item-size` in bytes. A number's also has `:min` and `:max`, and a float's
  `:epsilon` and `:smallest-normal`."
  [dtype]
  (dtype/describe (dtype/coerce "dtype-info" dtype)))

(defn promote
  "Returns the dtype of an operation between arrays of the dtypes `a` and `b`."
  [a b]
  (dtype/->keyword (.promote (dtype/coerce "promote" a) (dtype/coerce "promote" b))))

(defn can-cast?
  "Returns whether the dtype `from` casts safely to the dtype `to`, by NumPy's rule."
  [from to]
  (.canCast (dtype/coerce "can-cast?" from) (dtype/coerce "can-cast?" to)))

(defn broadcast-shapes
  "Returns the shape that arrays of these shapes broadcast to."
  [& shapes]
  (argument/broadcast "broadcast-shapes" shapes))

(defn device
  "Returns where `x` lies: `:cpu`, or like `[:cuda 0]`. [[to]] moves it."
  [x]
  (device/->data (.device (argument/existing-array "device" x))))

(defn devices
  "Returns the devices that can be used, `:cpu` first."
  []
  (core/mapv device/->data (Device/available)))

(defn synchronize!
  "Waits until `device` has finished its work, and returns nil."
  [device]
  (.synchronize (device/coerce "synchronize!" device)))

(defn ->clj
  "Copies an array into nested vectors of doubles, longs or booleans. An array of
  rank 0, or a scalar, gives the bare value. A `:uint64` beyond a long is a BigInt."
  [x]
  (if (core/instance? Scalar x)
    (export/scalar-value x)
    (export/nested-vectors (argument/existing-array "->clj" x))))

(defn rows
  "Returns the parts of `x` along its first axis, for `seq`, `count`, `nth` and
  destructuring. Each is a view that is made when it is asked for, and joins the
  scope that is current then. Those of a vector have rank 0.

  `reduce`, `into` and `transduce` go over the same rows, given `x` itself."
  [x]
  (rows/of "rows" x))

(defn slice
  "Returns the item `start:stop:step` of an index, for [[get]] and [[set!]], as a map
  of `:start`, `:stop` and `:step`. Each may be nil, an integer, or an integer array
  of one element. An index may also have `:all`, `:new-axis` and `:ellipsis`."
  ([start stop]
   (slice start stop nil))
  ([start stop step]
   (core/doto {:start start :stop stop :step step} (core/->> (argument/->slice "slice")))))

;;; Conditions

(defn all?
  "Returns whether every element of `x` is nonzero, as a Clojure boolean."
  [x]
  (using (.toBoolean (all x))))

(defn any?
  "Returns whether some element of `x` is nonzero, as a Clojure boolean."
  [x]
  (using (.toBoolean (any x))))

(defn- compares?
  "Broadcasting would hide a wrong shape, so only a single value stands for all elements."
  [op a b broadcast? comparison]
  (using
    (let [[x y] (core/map #(call/convert op :operand % [a b]) [a b])
          [x-shape y-shape] (core/map #(if (array? %) (shape %) []) [x y])]
      (core/and (core/or (core/= x-shape y-shape) (core/and broadcast? (core/= [] y-shape)))
                (all? (comparison x y))))))

(defn equal?
  "Returns whether `a` and `b` have one shape and equal elements, as a Clojure boolean.
  Their dtypes may differ, and NaN equals nothing."
  [a b]
  (compares? "equal?" a b false equal))

(defn close?
  "Returns whether `a` and `b` have one shape and [[isclose]] holds for every element,
  as a Clojure boolean. `b` may also be a single value, which all elements are
  compared with.

  Options: `:rtol` (default 1e-5), `:atol` (default 1e-8), `:equal-nan` (default false)."
  {:arglists '([a b options?])}
  ([a b]
   (close? a b nil))
  ([a b options]
   (check/options "close?" [:rtol :atol :equal-nan] options)
   (compares? "close?" a b true #(isclose %1 %2 nil nil options))))

;;; Changing

(defn- change [op ^NDArray x index value]
  (try
    (let [^Index/1 index (call/convert op :indices index [x])
          value (call/convert op :operand value [x])]
      (core/condp core/instance? value
        NDArray (.set x index ^NDArray value)
        Double (.set x index (core/double value))
        Long (.set x index (core/long value))
        Complex (core/with-open [one (array value {:device (.device x)})]
                  (.set x index one))
        (.set x index ^Scalar value)))
    (catch TenureException e
      (throw (call/detailed e op [x value])))))

(defn ^NDArray set!
  "Changes the part of `x` that `(get x index)` selects to `value`, broadcast and
  cast, and returns `x`. No other array changes, even one that shares its storage."
  [x index value]
  (change "set!" (argument/existing-array "set!" x) index value))

(defn element
  "Returns the element of `x` at a position for each axis, as a double, a long, a
  boolean or a [[complex-number]]. It makes no array, so it suits a loop."
  [x & positions]
  (elements/read-one (argument/existing-array "element" x)
                     (argument/->sizes "element" (core/vec positions))))

(defn ^NDArray set-element!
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
    (array? x) (change "assign!" x [] value)
    (core/not (core/instance? Scalar x)) (check/expected "assign!" "an array or a scalar" x)
    (core/boolean? value) (.set ^Scalar x (core/boolean value))
    (core/integer? value) (.set ^Scalar x (argument/->long "assign!" value))
    :else (.set ^Scalar x (argument/->double "assign!" value))))

;;; Lifetimes

(defn closed?
  "Returns whether an array or another resource has been freed."
  [resource]
  (if (core/instance? NativeResource resource)
    (.isClosed ^NativeResource resource)
    (check/expected "closed?" "an array or another native resource" resource)))

(defn close!
  "Frees an array or another resource now, and returns nil. Closing again does nothing."
  [resource]
  (.close ^AutoCloseable (check/instance "close!" AutoCloseable "an array or another resource" resource)))

(defn detach
  "Takes an array or another resource out of its scope and any workspace, and returns
  it. It then lasts until it is closed or collected. A compiled function or an
  optimiser takes along the arrays that it needs."
  [resource]
  (core/condp core/instance? resource
    NDArray (.detach ^NDArray resource)
    Scalar (.detach ^Scalar resource)
    Generator (.detach ^Generator resource)
    (core/doto (check/instance "detach" NativeResource "an array or another native resource" resource)
      Results/detach)))

(defn named
  "Gives an array, a scalar or a generator a name, a string or a keyword, for error
  messages and memory reports, and returns it."
  [resource name]
  (let [text (check/->name "named" name)]
    (core/condp core/instance? resource
      NDArray (.named ^NDArray resource text)
      Scalar (.named ^Scalar resource text)
      Generator (.named ^Generator resource text)
      (check/expected "named" "an array, a scalar or a generator" resource))))

;;; Printing

(def ^:dynamic *print-precision*
  "The significant digits that floats print with. With nil, they print so that they
  read back exactly."
  nil)

(def ^:dynamic *print-limit*
  "An array of more elements prints only three positions at each end of an axis. With
  nil, every array prints in full."
  1000)

(printing/install! #'*print-precision* #'*print-limit*)

(defn ^NDArray read-array
  "The reader of `#tenure/array`. The array joins the current scope."
  [form]
  (array (printing/data-of form) (core/select-keys form [:device :dtype :shape])))

(defn ^Scalar read-scalar
  "The reader of `#tenure/scalar`."
  [form]
  (argument/->scalar "#tenure/scalar" form))

(defn ^Complex read-complex
  "The reader of `#tenure/complex`, which takes a vector of the two parts."
  [form]
  (if (core/and (core/vector? form) (core/= 2 (core/count form)))
    (core/apply complex-number form)
    (check/expected "#tenure/complex" "a vector of two numbers" form)))

(def readers
  "The `:readers` with which `clojure.edn` reads what arrays and scalars print as."
  {'tenure/array read-array 'tenure/complex read-complex 'tenure/scalar read-scalar})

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
