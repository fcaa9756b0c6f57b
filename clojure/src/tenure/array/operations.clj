;; Generated from the catalogue in rust/core/src/ops by ./dev codegen.

(in-ns 'tenure.array)

;;; Creation

(defn zeros
  "Makes an array of zeros, `float64` by default.

  Options: `:dtype`."
  {:arglists '([shape options?])}
  ([shape]
   (zeros shape nil))
  ([shape options]
   (call/operation "zeros" ND/zeros options
     [dtype :dtype :default :float64]
     [shape :sizes])))

(defn ones
  "Makes an array of ones, `float64` by default.

  Options: `:dtype`."
  {:arglists '([shape options?])}
  ([shape]
   (ones shape nil))
  ([shape options]
   (call/operation "ones" ND/ones options
     [dtype :dtype :default :float64]
     [shape :sizes])))

(defn full
  "Makes an array whose elements are all `value`: by default `float64` from a
  floating-point number, and `int64` from an integer.

  Options: `:dtype`."
  {:arglists '([shape value options?])}
  ([shape value]
   (full shape value nil))
  ([shape value options]
   (call/operation "full" ND/full options
     [dtype :dtype :optional (call/dtype-for value)]
     [shape :sizes]
     [value :number])))

(defn zeros-like
  "Makes an array of zeros with the shape and dtype of `x`."
  [x]
  (call/operation "zeros-like" ND/zerosLike nil
    [x :array]))

(defn ones-like
  "Makes an array of ones with the shape and dtype of `x`."
  [x]
  (call/operation "ones-like" ND/onesLike nil
    [x :array]))

(defn full-like
  "Makes an array with the shape and dtype of `x`, whose elements are all
  `value`."
  [x value]
  (call/operation "full-like" ND/fullLike nil
    [x :array]
    [value :number]))

(defn arange
  "Counts from `start` up to, but not including, `stop`, in steps of `step`: by
  default as `float64` from floating-point numbers, and as `int64` from
  integers.

  Options: `:dtype`, `:start` (default 0), `:step` (default 1)."
  {:arglists '([stop options?] [start stop options?] [start stop step options?])}
  ([stop]
   (arange nil stop nil nil))
  ([start stop]
   (if (core/map? stop)
     (arange nil start nil stop)
     (arange start stop nil nil)))
  ([start stop step]
   (if (core/map? step)
     (arange start stop nil step)
     (arange start stop step nil)))
  ([start stop step options]
   (call/operation "arange" ND/arange options
     [dtype :dtype :optional (call/dtype-for start stop step)]
     [start :number :default 0]
     [stop :number]
     [step :number :default 1])))

(defn linspace
  "Makes `count` evenly spaced numbers from `start` to `stop`, both included, as
  a float dtype that is `float64` by default.

  Options: `:dtype`."
  {:arglists '([start stop count options?])}
  ([start stop count]
   (linspace start stop count nil))
  ([start stop count options]
   (call/operation "linspace" ND/linspace options
     [dtype :dtype :default :float64]
     [start :double]
     [stop :double]
     [count :long])))

(defn eye
  "Makes a matrix with ones on its diagonal and zeros elsewhere, `float64` by
  default. It is square unless `columns` is given.

  Options: `:dtype`, `:columns`."
  {:arglists '([rows options?] [rows columns options?])}
  ([rows]
   (eye rows nil nil))
  ([rows columns]
   (if (core/map? columns)
     (eye rows nil columns)
     (eye rows columns nil)))
  ([rows columns options]
   (call/operation "eye" ND/eye options
     [dtype :dtype :default :float64]
     [rows :long]
     [columns :long :optional])))

;;; Random

(defn uniform
  "Draws numbers evenly from `low` up to `high`, as a float dtype that is
  `float64` by default.

  With the default bounds the result is never 1. With others, rounding can give
  `high`.

  Options: `:dtype`, `:low` (default 0.0), `:high` (default 1.0)."
  {:arglists '([generator shape options?] [generator shape low options?] [generator shape low high options?])}
  ([generator shape]
   (uniform generator shape nil nil nil))
  ([generator shape low]
   (if (core/map? low)
     (uniform generator shape nil nil low)
     (uniform generator shape low nil nil)))
  ([generator shape low high]
   (if (core/map? high)
     (uniform generator shape low nil high)
     (uniform generator shape low high nil)))
  ([generator shape low high options]
   (call/operation "uniform" .uniform options
     [generator :generator]
     [dtype :dtype :default :float64]
     [shape :sizes]
     [low :double :default 0.0]
     [high :double :default 1.0])))

(defn normal
  "Draws from a normal distribution, as a float dtype that is `float64` by
  default.

  Options: `:dtype`, `:mean` (default 0.0), `:std` (default 1.0)."
  {:arglists '([generator shape options?] [generator shape mean options?] [generator shape mean std options?])}
  ([generator shape]
   (normal generator shape nil nil nil))
  ([generator shape mean]
   (if (core/map? mean)
     (normal generator shape nil nil mean)
     (normal generator shape mean nil nil)))
  ([generator shape mean std]
   (if (core/map? std)
     (normal generator shape mean nil std)
     (normal generator shape mean std nil)))
  ([generator shape mean std options]
   (call/operation "normal" .normal options
     [generator :generator]
     [dtype :dtype :default :float64]
     [shape :sizes]
     [mean :double :default 0.0]
     [std :double :default 1.0])))

;;; Arithmetic

(defn add
  "Adds elementwise. Integers wrap, and for booleans it is logical or."
  [x other]
  (call/operation "add" .add nil
    [x :operand]
    [other :operand]))

(defn sub
  "Subtracts elementwise. Integers wrap, and two booleans are an error."
  [x other]
  (call/operation "sub" .sub nil
    [x :operand]
    [other :operand]))

(defn mul
  "Multiplies elementwise. Integers wrap, and for booleans it is logical and."
  [x other]
  (call/operation "mul" .mul nil
    [x :operand]
    [other :operand]))

(defn div
  "Divides elementwise. Integers and booleans give `float64`."
  [x other]
  (call/operation "div" .div nil
    [x :operand]
    [other :operand]))

(defn floor-divide
  "Divides elementwise and rounds down. An integer divided by zero gives zero."
  [x other]
  (call/operation "floor-divide" .floorDivide nil
    [x :operand]
    [other :operand]))

(defn remainder
  "Gives what is left after dividing and rounding down, which has the sign of the
  divisor."
  [x other]
  (call/operation "remainder" .remainder nil
    [x :operand]
    [other :operand]))

(defn pow
  "Raises to a power elementwise. A negative power of an integer is an error."
  [x exponent]
  (call/operation "pow" .pow nil
    [x :operand]
    [exponent :operand]))

(defn maximum
  "Gives the greater of each pair of elements, or NaN if either is NaN."
  [x other]
  (call/operation "maximum" .maximum nil
    [x :operand]
    [other :operand]))

(defn minimum
  "Gives the lesser of each pair of elements, or NaN if either is NaN."
  [x other]
  (call/operation "minimum" .minimum nil
    [x :operand]
    [other :operand]))

(defn negative
  "Negates each element. Integers wrap, and booleans are an error."
  [x]
  (call/operation "negative" .negative nil
    [x :array]))

(defn abs
  "Gives the absolute value of each element. The least signed integer stays as it
  is."
  [x]
  (call/operation "abs" .abs nil
    [x :array]))

;;; Maths functions

(defn exp
  "Raises e to each element, within 1.5 ULP."
  [x]
  (call/operation "exp" .exp nil
    [x :array]))

(defn log
  "Gives the natural logarithm of each element, within 1.5 ULP."
  [x]
  (call/operation "log" .log nil
    [x :array]))

(defn sqrt
  "Gives the square root of each element, correctly rounded."
  [x]
  (call/operation "sqrt" .sqrt nil
    [x :array]))

(defn tanh
  "Gives the hyperbolic tangent of each element, within 3 ULP."
  [x]
  (call/operation "tanh" .tanh nil
    [x :array]))

;;; Comparisons and logic

(defn equal
  "Tests `==` elementwise. NaN equals nothing."
  [x other]
  (call/operation "equal" .equal nil
    [x :operand]
    [other :operand]))

(defn not-equal
  "Tests `!=` elementwise. NaN differs from everything."
  [x other]
  (call/operation "not-equal" .notEqual nil
    [x :operand]
    [other :operand]))

(defn less
  "Tests `<` elementwise."
  [x other]
  (call/operation "less" .less nil
    [x :operand]
    [other :operand]))

(defn less-equal
  "Tests `<=` elementwise."
  [x other]
  (call/operation "less-equal" .lessEqual nil
    [x :operand]
    [other :operand]))

(defn greater
  "Tests `>` elementwise."
  [x other]
  (call/operation "greater" .greater nil
    [x :operand]
    [other :operand]))

(defn greater-equal
  "Tests `>=` elementwise."
  [x other]
  (call/operation "greater-equal" .greaterEqual nil
    [x :operand]
    [other :operand]))

(defn logical-and
  "Tests elementwise whether both are nonzero."
  [x other]
  (call/operation "logical-and" .logicalAnd nil
    [x :array]
    [other :array]))

(defn logical-or
  "Tests elementwise whether either is nonzero."
  [x other]
  (call/operation "logical-or" .logicalOr nil
    [x :array]
    [other :array]))

(defn logical-xor
  "Tests elementwise whether exactly one is nonzero."
  [x other]
  (call/operation "logical-xor" .logicalXor nil
    [x :array]
    [other :array]))

(defn logical-not
  "Tests whether each element is zero."
  [x]
  (call/operation "logical-not" .logicalNot nil
    [x :array]))

(defn where
  "Takes `a` where `condition` is nonzero, and `b` elsewhere. All three broadcast
  together."
  [condition a b]
  (call/operation "where" ND/where nil
    [condition :array]
    [a :operand]
    [b :operand]))

;;; Reductions

(defn sum
  "Sums over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Floats are summed pairwise, in `float32` at least. Booleans and signed
  integers give `int64`, and unsigned ones `uint64`.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (sum x nil nil))
  ([x axes]
   (if (core/map? axes)
     (sum x nil axes)
     (sum x axes nil)))
  ([x axes options]
   (call/operation "sum" .sum options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :default false])))

(defn mean
  "Averages over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Integers and booleans give `float64`. The mean of no elements is NaN.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (mean x nil nil))
  ([x axes]
   (if (core/map? axes)
     (mean x nil axes)
     (mean x axes nil)))
  ([x axes options]
   (call/operation "mean" .mean options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :default false])))

(defn max
  "Finds the greatest element over `axes`, by default all, or NaN if there is
  one. With `keep-dims` the axes stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (max x nil nil))
  ([x axes]
   (if (core/map? axes)
     (max x nil axes)
     (max x axes nil)))
  ([x axes options]
   (call/operation "max" .max options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :default false])))

(defn min
  "Finds the least element over `axes`, by default all, or NaN if there is one.
  With `keep-dims` the axes stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (min x nil nil))
  ([x axes]
   (if (core/map? axes)
     (min x nil axes)
     (min x axes nil)))
  ([x axes options]
   (call/operation "min" .min options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :default false])))

(defn argmax
  "Finds the position of the first greatest element, or of the first NaN, as
  `int64`.

  Positions count in row-major order over `axes`, by default all. With
  `keep-dims` the axes stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (argmax x nil nil))
  ([x axes]
   (if (core/map? axes)
     (argmax x nil axes)
     (argmax x axes nil)))
  ([x axes options]
   (call/operation "argmax" .argmax options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :default false])))

(defn argmin
  "Finds the position of the first least element, or of the first NaN, as
  `int64`.

  Positions count in row-major order over `axes`, by default all. With
  `keep-dims` the axes stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (argmin x nil nil))
  ([x axes]
   (if (core/map? axes)
     (argmin x nil axes)
     (argmin x axes nil)))
  ([x axes options]
   (call/operation "argmin" .argmin options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :default false])))

;;; Shapes and copies

(defn reshape
  "Gives the same elements, in row-major order, another `shape`. One size may be
  -1, to be inferred. It shares storage where the strides allow."
  [x shape]
  (call/operation "reshape" .reshape nil
    [x :array]
    [shape :sizes]))

(defn transpose
  "Puts the axes in the order `axes`, by default reversed. It shares storage.

  Options: `:axes`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (transpose x nil nil))
  ([x axes]
   (if (core/map? axes)
     (transpose x nil axes)
     (transpose x axes nil)))
  ([x axes options]
   (call/operation "transpose" .transpose options
     [x :array]
     [axes :axes :optional])))

(defn broadcast-to
  "Repeats the elements to fill `shape`. It shares storage."
  [x shape]
  (call/operation "broadcast-to" .broadcastTo nil
    [x :array]
    [shape :sizes]))

(defn expand-dims
  "Inserts an axis of size 1, which is `axis` of the result. It shares storage."
  [x axis]
  (call/operation "expand-dims" .expandDims nil
    [x :array]
    [axis :int]))

(defn squeeze
  "Removes `axes`, which must have size 1; by default all that have. It shares
  storage.

  Options: `:axes`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (squeeze x nil nil))
  ([x axes]
   (if (core/map? axes)
     (squeeze x nil axes)
     (squeeze x axes nil)))
  ([x axes options]
   (call/operation "squeeze" .squeeze options
     [x :array]
     [axes :axes :optional])))

(defn astype
  "Converts the elements to `dtype`. Integers wrap, and floats lose their
  fraction."
  [x dtype]
  (call/operation "astype" .astype nil
    [x :array]
    [dtype :dtype]))

(defn copy
  "Copies the elements into contiguous storage of their own. A small slice keeps
  all the storage of its source alive, and a copy of it does not."
  [x]
  (call/operation "copy" .copy nil
    [x :array]))

(defn concat
  "Joins `arrays` along an existing `axis`. Their other sizes must be equal.

  Options: `:axis` (default 0)."
  {:arglists '([arrays options?] [arrays axis options?])}
  ([arrays]
   (concat arrays nil nil))
  ([arrays axis]
   (if (core/map? axis)
     (concat arrays nil axis)
     (concat arrays axis nil)))
  ([arrays axis options]
   (call/operation "concat" ND/concat options
     [arrays :arrays]
     [axis :int :default 0])))

(defn stack
  "Joins `arrays`, which must have equal shapes, along a new `axis`.

  Options: `:axis` (default 0)."
  {:arglists '([arrays options?] [arrays axis options?])}
  ([arrays]
   (stack arrays nil nil))
  ([arrays axis]
   (if (core/map? axis)
     (stack arrays nil axis)
     (stack arrays axis nil)))
  ([arrays axis options]
   (call/operation "stack" ND/stack options
     [arrays :arrays]
     [axis :int :default 0])))

;;; Indexing

(defn get
  "Selects a part by NumPy's basic indexing: positions, slices with any step, new
  axes and an ellipsis, as in `\"1:, ::-1, None\"`. It shares storage."
  [x index]
  (call/operation "get" .get nil
    [x :array]
    [index :indices]))

(defn take
  "Picks the positions in the integer array `indices` along `axis`, which the
  axes of `indices` replace. Without an axis, it picks from the flattened array.
  Negative positions count from the end.

  Options: `:axis`."
  {:arglists '([x indices options?] [x indices axis options?])}
  ([x indices]
   (take x indices nil nil))
  ([x indices axis]
   (if (core/map? axis)
     (take x indices nil axis)
     (take x indices axis nil)))
  ([x indices axis options]
   (call/operation "take" .take options
     [x :array]
     [indices :array]
     [axis :int :optional])))

;;; Linear algebra

(defn matmul
  "Multiplies matrices, which are the last two axes; the other axes broadcast. A
  vector is taken as a row on the left and as a column on the right.

  The 16-bit floats are accumulated in `float32`."
  [x other]
  (call/operation "matmul" .matmul nil
    [x :array]
    [other :array]))

;;; Neural networks

(defn sigmoid
  "Gives `1 / (1 + exp(-x))` for each element, within 3 ULP."
  [x]
  (call/operation "sigmoid" .sigmoid nil
    [x :array]))

(defn relu
  "Replaces negative elements with zero. NaN stays."
  [x]
  (call/operation "relu" .relu nil
    [x :array]))

(defn softmax
  "Gives `exp(x) / sum(exp(x))` along `axis`. Large elements do not overflow.

  Options: `:axis` (default -1)."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (softmax x nil nil))
  ([x axis]
   (if (core/map? axis)
     (softmax x nil axis)
     (softmax x axis nil)))
  ([x axis options]
   (call/operation "softmax" .softmax options
     [x :array]
     [axis :int :default -1])))
