;; Generated from the catalogue in rust/ops by ./dev codegen.

(in-ns 'tenure.array)

;;; Creation

(defn ^NDArray zeros
  "Makes an array of zeros, `float64` by default.

  Options: `:device`, `:dtype`."
  {:arglists '([shape options?])}
  ([shape]
   (zeros shape nil))
  ([shape options]
   (call/operation "zeros" ND/zeros :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [shape :sizes])))

(defn ^NDArray ones
  "Makes an array of ones, `float64` by default.

  Options: `:device`, `:dtype`."
  {:arglists '([shape options?])}
  ([shape]
   (ones shape nil))
  ([shape options]
   (call/operation "ones" ND/ones :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [shape :sizes])))

(defn ^NDArray full
  "Makes an array whose elements are all `value`: by default `float64` from a
  floating-point number, and `int64` from an integer.

  Options: `:device`, `:dtype`."
  {:arglists '([shape value options?])}
  ([shape value]
   (full shape value nil))
  ([shape value options]
   (call/operation "full" ND/full :array options
     [device :device :optional]
     [dtype :dtype :optional :of-numbers]
     [shape :sizes]
     [value :number])))

(defn ^NDArray zeros-like
  "Makes an array of zeros with the shape, dtype and device of `x`."
  [x]
  (call/operation "zeros-like" ND/zerosLike :array nil
    [x :array]))

(defn ^NDArray ones-like
  "Makes an array of ones with the shape, dtype and device of `x`."
  [x]
  (call/operation "ones-like" ND/onesLike :array nil
    [x :array]))

(defn ^NDArray full-like
  "Makes an array with the shape, dtype and device of `x`, whose elements are all
  `value`."
  [x value]
  (call/operation "full-like" ND/fullLike :array nil
    [x :array]
    [value :number]))

(defn ^NDArray arange
  "Counts from `start` up to, but not including, `stop`, in steps of `step`: by
  default as `float64` from floating-point numbers, and as `int64` from
  integers.

  Options: `:device`, `:dtype`, `:start` (default 0), `:step` (default 1)."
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
   (call/operation "arange" ND/arange :array options
     [device :device :optional]
     [dtype :dtype :optional :of-numbers]
     [start :number :optional 0]
     [stop :number]
     [step :number :optional 1])))

(defn ^NDArray linspace
  "Makes `count` evenly spaced numbers from `start` to `stop`, as a float dtype
  that is `float64` by default. The last is `stop` itself, unless `endpoint` is
  false.

  Options: `:device`, `:dtype`, `:endpoint`."
  {:arglists '([start stop count options?])}
  ([start stop count]
   (linspace start stop count nil))
  ([start stop count options]
   (call/operation "linspace" ND/linspace :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [start :double]
     [stop :double]
     [count :long]
     [endpoint :flag :optional])))

(defn ^NDArray logspace
  "Makes the powers of `base` whose exponents `linspace` would give, as a float
  dtype that is `float64` by default.

  Options: `:device`, `:dtype`, `:endpoint` (default true), `:base` (default
  10.0)."
  {:arglists '([start stop count options?] [start stop count base options?])}
  ([start stop count]
   (logspace start stop count nil nil))
  ([start stop count base]
   (if (core/map? base)
     (logspace start stop count nil base)
     (logspace start stop count base nil)))
  ([start stop count base options]
   (call/operation "logspace" ND/logspace :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [start :double]
     [stop :double]
     [count :long]
     [endpoint :flag :optional true]
     [base :double :optional 10.0])))

(defn ^NDArray eye
  "Makes a matrix with ones on a diagonal and zeros elsewhere, `float64` by
  default. It is square unless `columns` is given. The diagonal is the main one,
  or lies `k` above it.

  Options: `:device`, `:dtype`, `:columns`, `:k`."
  {:arglists '([rows options?] [rows columns options?] [rows columns k options?])}
  ([rows]
   (eye rows nil nil nil))
  ([rows columns]
   (if (core/map? columns)
     (eye rows nil nil columns)
     (eye rows columns nil nil)))
  ([rows columns k]
   (if (core/map? k)
     (eye rows columns nil k)
     (eye rows columns k nil)))
  ([rows columns k options]
   (call/operation "eye" ND/eye :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [rows :long]
     [columns :long :optional]
     [k :long :optional])))

;;; Random

(defn ^NDArray uniform
  "Draws numbers evenly from `low` up to `high`, as a float dtype that is
  `float64` by default.

  With the default bounds the result is never 1. With others, rounding can give
  `high`.

  Options: `:device`, `:dtype`, `:low` (default 0.0), `:high` (default 1.0)."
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
   (call/operation "uniform" .uniform :array options
     [generator :generator]
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [shape :sizes]
     [low :double :optional 0.0]
     [high :double :optional 1.0])))

(defn ^NDArray normal
  "Draws from a normal distribution, as a float dtype that is `float64` by
  default.

  Options: `:device`, `:dtype`, `:mean` (default 0.0), `:std` (default 1.0)."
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
   (call/operation "normal" .normal :array options
     [generator :generator]
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [shape :sizes]
     [mean :double :optional 0.0]
     [std :double :optional 1.0])))

(defn ^NDArray integers
  "Draws integers evenly from `low` up to, but not including, `high`, as `int64`
  by default.

  Options: `:device`, `:dtype`."
  {:arglists '([generator shape low high options?])}
  ([generator shape low high]
   (integers generator shape low high nil))
  ([generator shape low high options]
   (call/operation "integers" .integers :array options
     [generator :generator]
     [device :device :optional]
     [dtype :dtype :optional]
     [shape :sizes]
     [low :long]
     [high :long])))

(defn ^NDArray bernoulli
  "Draws booleans that are true with the given `probability`, which broadcasts to
  `shape`.

  Options: `:device`."
  {:arglists '([generator shape probability options?])}
  ([generator shape probability]
   (bernoulli generator shape probability nil))
  ([generator shape probability options]
   (call/operation "bernoulli" .bernoulli :array options
     [generator :generator]
     [device :device :optional]
     [shape :sizes]
     [probability :operand])))

(defn ^NDArray permutation
  "Gives the `int64` numbers from 0 up to `count` in a random order.

  Options: `:device`."
  {:arglists '([generator count options?])}
  ([generator count]
   (permutation generator count nil))
  ([generator count options]
   (call/operation "permutation" .permutation :array options
     [generator :generator]
     [device :device :optional]
     [count :long])))

(defn ^NDArray shuffled
  "Gives the parts of `x` along `axis` in a random order.

  Options: `:axis` (default 0)."
  {:arglists '([generator x options?] [generator x axis options?])}
  ([generator x]
   (shuffled generator x nil nil))
  ([generator x axis]
   (if (core/map? axis)
     (shuffled generator x nil axis)
     (shuffled generator x axis nil)))
  ([generator x axis options]
   (call/operation "shuffled" .shuffled :array options
     [generator :generator]
     [x :array]
     [axis :int :optional 0])))

(defn ^NDArray choice
  "Draws parts of `from` along its first axis, which `shape` replaces. A number
  stands for the `int64` numbers from 0 up to it. Without `replace`, no part is
  drawn twice.

  All parts are equally likely, unless there is a vector of `weights`. Those
  need not sum to 1.

  Options: `:replace` (default true), `:weights`."
  {:arglists '([generator from shape options?] [generator from shape weights options?])}
  ([generator from shape]
   (choice generator from shape nil nil))
  ([generator from shape weights]
   (if (core/map? weights)
     (choice generator from shape nil weights)
     (choice generator from shape weights nil)))
  ([generator from shape weights options]
   (call/operation "choice" .choice :array options
     [generator :generator]
     [from :operand]
     [shape :sizes]
     [replace :flag :optional true]
     [weights :array :optional])))

(defn ^NDArray categorical
  "Draws an `int64` position along the last axis of `logits`, with the
  probabilities that their softmax gives. That axis is dropped, or with a
  `count` is replaced by so many draws.

  Options: `:count`."
  {:arglists '([generator logits options?] [generator logits count options?])}
  ([generator logits]
   (categorical generator logits nil nil))
  ([generator logits count]
   (if (core/map? count)
     (categorical generator logits nil count)
     (categorical generator logits count nil)))
  ([generator logits count options]
   (call/operation "categorical" .categorical :array options
     [generator :generator]
     [logits :array]
     [count :long :optional])))

;;; Arithmetic

(defn ^NDArray add
  "Adds elementwise. Integers wrap, and for booleans it is logical or."
  [x other]
  (call/operation "add" .add :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray sub
  "Subtracts elementwise. Integers wrap, and two booleans are an error."
  [x other]
  (call/operation "sub" .sub :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray mul
  "Multiplies elementwise. Integers wrap, and for booleans it is logical and."
  [x other]
  (call/operation "mul" .mul :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray div
  "Divides elementwise. Integers and booleans give `float64`."
  [x other]
  (call/operation "div" .div :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray floor-divide
  "Divides elementwise and rounds down. An integer divided by zero gives zero."
  [x other]
  (call/operation "floor-divide" .floorDivide :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray remainder
  "Gives what is left after dividing and rounding down, which has the sign of the
  divisor."
  [x other]
  (call/operation "remainder" .remainder :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray pow
  "Raises to a power elementwise. A negative power of an integer is an error."
  [x exponent]
  (call/operation "pow" .pow :array nil
    [x :operand]
    [exponent :operand]))

(defn ^NDArray maximum
  "Gives the greater of each pair of elements, or NaN if either is NaN."
  [x other]
  (call/operation "maximum" .maximum :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray minimum
  "Gives the lesser of each pair of elements, or NaN if either is NaN."
  [x other]
  (call/operation "minimum" .minimum :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray negative
  "Negates each element. Integers wrap, and booleans are an error."
  [x]
  (call/operation "negative" .negative :array nil
    [x :array]))

(defn ^NDArray abs
  "Gives the absolute value of each element. The least signed integer stays as it
  is. A complex number gives its magnitude, which is real."
  [x]
  (call/operation "abs" .abs :array nil
    [x :array]))

(defn ^NDArray positive
  "Gives the same values. Booleans are an error."
  [x]
  (call/operation "positive" .positive :array nil
    [x :array]))

(defn ^NDArray sign
  "Gives -1, 0 or 1 for each element, or NaN for NaN. A complex number gives
  itself divided by its magnitude. Booleans are an error."
  [x]
  (call/operation "sign" .sign :array nil
    [x :array]))

(defn ^NDArray square
  "Multiplies each element by itself."
  [x]
  (call/operation "square" .square :array nil
    [x :array]))

(defn ^NDArray reciprocal
  "Divides 1 by each element. Integers and booleans give `float64`."
  [x]
  (call/operation "reciprocal" .reciprocal :array nil
    [x :array]))

(defn ^NDArray floor
  "Rounds each element down to a whole number."
  [x]
  (call/operation "floor" .floor :array nil
    [x :array]))

(defn ^NDArray ceil
  "Rounds each element up to a whole number."
  [x]
  (call/operation "ceil" .ceil :array nil
    [x :array]))

(defn ^NDArray trunc
  "Rounds each element toward zero to a whole number."
  [x]
  (call/operation "trunc" .trunc :array nil
    [x :array]))

(defn ^NDArray round
  "Rounds each element to so many `decimals`, with ties going to the even
  neighbour. Negative `decimals` round to tens, hundreds and so on.

  Options: `:decimals` (default 0)."
  {:arglists '([x options?] [x decimals options?])}
  ([x]
   (round x nil nil))
  ([x decimals]
   (if (core/map? decimals)
     (round x nil decimals)
     (round x decimals nil)))
  ([x decimals options]
   (call/operation "round" .round :array options
     [x :array]
     [decimals :int :optional 0])))

(defn ^NDArray clip
  "Limits each element to the range from `min` to `max`. NaN stays."
  [x min max]
  (call/operation "clip" .clip :array nil
    [x :array]
    [min :operand]
    [max :operand]))

(defn ^NDArray clip-min
  "Raises each element to `min` at least. It is `clip` with no upper bound."
  [x min]
  (call/operation "clip-min" .clipMin :array nil
    [x :array]
    [min :operand]))

(defn ^NDArray clip-max
  "Lowers each element to `max` at most. It is `clip` with no lower bound."
  [x max]
  (call/operation "clip-max" .clipMax :array nil
    [x :array]
    [max :operand]))

;;; Maths functions

(defn ^NDArray exp
  "Raises e to each element, within 1.5 ULP."
  [x]
  (call/operation "exp" .exp :array nil
    [x :array]))

(defn ^NDArray log
  "Gives the natural logarithm of each element, within 1.5 ULP."
  [x]
  (call/operation "log" .log :array nil
    [x :array]))

(defn ^NDArray sqrt
  "Gives the square root of each element, correctly rounded."
  [x]
  (call/operation "sqrt" .sqrt :array nil
    [x :array]))

(defn ^NDArray tanh
  "Gives the hyperbolic tangent of each element, within 3 ULP."
  [x]
  (call/operation "tanh" .tanh :array nil
    [x :array]))

(defn ^NDArray expm1
  "Gives `exp(x) - 1` for each element, accurately near zero, within 1.5 ULP."
  [x]
  (call/operation "expm1" .expm1 :array nil
    [x :array]))

(defn ^NDArray log1p
  "Gives `log(1 + x)` for each element, accurately near zero, within 1.5 ULP."
  [x]
  (call/operation "log1p" .log1p :array nil
    [x :array]))

(defn ^NDArray log2
  "Gives the base-2 logarithm of each element, within 1.5 ULP."
  [x]
  (call/operation "log2" .log2 :array nil
    [x :array]))

(defn ^NDArray log10
  "Gives the base-10 logarithm of each element, within 1.5 ULP."
  [x]
  (call/operation "log10" .log10 :array nil
    [x :array]))

(defn ^NDArray sin
  "Gives the sine of each element, in radians, within 1.5 ULP."
  [x]
  (call/operation "sin" .sin :array nil
    [x :array]))

(defn ^NDArray cos
  "Gives the cosine of each element, in radians, within 1.5 ULP."
  [x]
  (call/operation "cos" .cos :array nil
    [x :array]))

(defn ^NDArray tan
  "Gives the tangent of each element, in radians, within 1.5 ULP."
  [x]
  (call/operation "tan" .tan :array nil
    [x :array]))

(defn ^NDArray asin
  "Gives the inverse sine of each element, within 1.5 ULP."
  [x]
  (call/operation "asin" .asin :array nil
    [x :array]))

(defn ^NDArray acos
  "Gives the inverse cosine of each element, within 1.5 ULP."
  [x]
  (call/operation "acos" .acos :array nil
    [x :array]))

(defn ^NDArray atan
  "Gives the inverse tangent of each element, within 1.5 ULP."
  [x]
  (call/operation "atan" .atan :array nil
    [x :array]))

(defn ^NDArray sinh
  "Gives the hyperbolic sine of each element, within 2.5 ULP."
  [x]
  (call/operation "sinh" .sinh :array nil
    [x :array]))

(defn ^NDArray cosh
  "Gives the hyperbolic cosine of each element, within 2.5 ULP."
  [x]
  (call/operation "cosh" .cosh :array nil
    [x :array]))

(defn ^NDArray asinh
  "Gives the inverse hyperbolic sine of each element, within 2.5 ULP."
  [x]
  (call/operation "asinh" .asinh :array nil
    [x :array]))

(defn ^NDArray acosh
  "Gives the inverse hyperbolic cosine of each element, within 2.5 ULP."
  [x]
  (call/operation "acosh" .acosh :array nil
    [x :array]))

(defn ^NDArray atanh
  "Gives the inverse hyperbolic tangent of each element, within 2.5 ULP."
  [x]
  (call/operation "atanh" .atanh :array nil
    [x :array]))

(defn ^NDArray atan2
  "Gives the angle of the point whose ordinate is `x` and whose abscissa is
  `other`, from -π to π, within 1.5 ULP."
  [x other]
  (call/operation "atan2" .atan2 :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray hypot
  "Gives `sqrt(x² + other²)` elementwise with no needless overflow, within 1.5
  ULP."
  [x other]
  (call/operation "hypot" .hypot :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray logaddexp
  "Gives `log(exp(x) + exp(other))` elementwise, with no needless overflow."
  [x other]
  (call/operation "logaddexp" .logaddexp :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray copysign
  "Gives the magnitude of `x` with the sign of `other`, elementwise."
  [x other]
  (call/operation "copysign" .copysign :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray nextafter
  "Gives the float next to each element, in the direction of `other`."
  [x other]
  (call/operation "nextafter" .nextafter :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray spacing
  "Gives the distance from each element to the next float away from zero, with
  the element's sign."
  [x]
  (call/operation "spacing" .spacing :array nil
    [x :array]))

(defn ^NDArray deg2rad
  "Converts angles from degrees to radians."
  [x]
  (call/operation "deg2rad" .deg2rad :array nil
    [x :array]))

(defn ^NDArray rad2deg
  "Converts angles from radians to degrees."
  [x]
  (call/operation "rad2deg" .rad2deg :array nil
    [x :array]))

(defn ^NDArray nan-to-num
  "Replaces NaN by `nan`, and the infinities by `posinf` and `neginf`. By default
  those are the greatest and the least finite values of the dtype.

  Options: `:nan` (default 0.0), `:posinf`, `:neginf`."
  {:arglists '([x options?] [x nan options?] [x nan posinf options?] [x nan posinf neginf options?])}
  ([x]
   (nan-to-num x nil nil nil nil))
  ([x nan]
   (if (core/map? nan)
     (nan-to-num x nil nil nil nan)
     (nan-to-num x nan nil nil nil)))
  ([x nan posinf]
   (if (core/map? posinf)
     (nan-to-num x nan nil nil posinf)
     (nan-to-num x nan posinf nil nil)))
  ([x nan posinf neginf]
   (if (core/map? neginf)
     (nan-to-num x nan posinf nil neginf)
     (nan-to-num x nan posinf neginf nil)))
  ([x nan posinf neginf options]
   (call/operation "nan-to-num" .nanToNum :array options
     [x :array]
     [nan :double :optional 0.0]
     [posinf :double :optional]
     [neginf :double :optional])))

;;; Complex numbers

(defn ^NDArray complex
  "Makes complex numbers from their `real` and `imag` parts, which broadcast
  together. Parts that `float32` holds give `complex64`. Others, and two plain
  numbers, give `complex128`."
  [real imag]
  (call/operation "complex" ND/complex :array nil
    [real :operand]
    [imag :operand]))

(defn ^NDArray real
  "Gives the real part of each element. It shares storage."
  [x]
  (call/operation "real" .real :array nil
    [x :array]))

(defn ^NDArray imag
  "Gives the imaginary part of each element, which is zero for a real one. It
  shares storage."
  [x]
  (call/operation "imag" .imag :array nil
    [x :array]))

(defn ^NDArray conj
  "Gives the complex conjugate of each element. A real one stays as it is."
  [x]
  (call/operation "conj" .conj :array nil
    [x :array]))

(defn ^NDArray angle
  "Gives the angle of each element from the positive real axis, from -π to π,
  within 1.5 ULP."
  [x]
  (call/operation "angle" .angle :array nil
    [x :array]))

(defn ^NDArray view-as-real
  "Gives a complex array as a real one, with a new last axis for the real and the
  imaginary part of each element. It shares storage."
  [x]
  (call/operation "view-as-real" .viewAsReal :array nil
    [x :array]))

(defn ^NDArray view-as-complex
  "Undoes `viewAsReal`, for `float32` or `float64` with a last axis of size 2. It
  shares storage where the strides allow."
  [x]
  (call/operation "view-as-complex" .viewAsComplex :array nil
    [x :array]))

;;; Bits

(defn ^NDArray bitwise-and
  "Gives the bitwise and of integers or booleans."
  [x other]
  (call/operation "bitwise-and" .bitwiseAnd :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray bitwise-or
  "Gives the bitwise or of integers or booleans."
  [x other]
  (call/operation "bitwise-or" .bitwiseOr :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray bitwise-xor
  "Gives the bitwise exclusive or of integers or booleans."
  [x other]
  (call/operation "bitwise-xor" .bitwiseXor :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray bitwise-left-shift
  "Shifts integers left by `other` bits. A count past their width, or a negative
  one, gives 0."
  [x other]
  (call/operation "bitwise-left-shift" .bitwiseLeftShift :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray bitwise-right-shift
  "Shifts integers right by `other` bits, keeping their sign. A count past their
  width, or a negative one, gives 0 or -1."
  [x other]
  (call/operation "bitwise-right-shift" .bitwiseRightShift :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray bitwise-invert
  "Flips every bit of an integer, and negates a boolean."
  [x]
  (call/operation "bitwise-invert" .bitwiseInvert :array nil
    [x :array]))

;;; Comparisons and logic

(defn ^NDArray equal
  "Tests `==` elementwise. NaN equals nothing.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "equal" .equal :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray not-equal
  "Tests `!=` elementwise. NaN differs from everything.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "not-equal" .notEqual :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray less
  "Tests `<` elementwise.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "less" .less :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray less-equal
  "Tests `<=` elementwise.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "less-equal" .lessEqual :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray greater
  "Tests `>` elementwise.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "greater" .greater :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray greater-equal
  "Tests `>=` elementwise.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "greater-equal" .greaterEqual :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray logical-and
  "Tests elementwise whether both are nonzero.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "logical-and" .logicalAnd :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray logical-or
  "Tests elementwise whether either is nonzero.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "logical-or" .logicalOr :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray logical-xor
  "Tests elementwise whether exactly one is nonzero.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "logical-xor" .logicalXor :array nil
    [x :operand]
    [other :operand]))

(defn ^NDArray logical-not
  "Tests whether each element is zero.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "logical-not" .logicalNot :array nil
    [x :array]))

(defn ^NDArray where
  "Takes `a` where `condition` is nonzero, and `b` elsewhere. All three broadcast
  together."
  [condition a b]
  (call/operation "where" ND/where :array nil
    [condition :array]
    [a :operand]
    [b :operand]))

(defn ^NDArray isnan
  "Tests whether each element is NaN.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "isnan" .isnan :array nil
    [x :array]))

(defn ^NDArray isinf
  "Tests whether each element is infinite.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "isinf" .isinf :array nil
    [x :array]))

(defn ^NDArray isposinf
  "Tests whether each element is positive infinity.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "isposinf" .isposinf :array nil
    [x :array]))

(defn ^NDArray isneginf
  "Tests whether each element is negative infinity.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "isneginf" .isneginf :array nil
    [x :array]))

(defn ^NDArray isfinite
  "Tests whether each element is neither infinite nor NaN.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "isfinite" .isfinite :array nil
    [x :array]))

(defn ^NDArray signbit
  "Tests whether the sign bit of each element is set, as it is for -0.0.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x]
  (call/operation "signbit" .signbit :array nil
    [x :array]))

(defn ^NDArray isclose
  "Tests elementwise whether `abs(x - other) <= atol + rtol * abs(other)`. Equal
  infinities are close, and with `equal-nan` so are two NaNs.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].

  Options: `:rtol` (default 1e-5), `:atol` (default 1e-8), `:equal-nan` (default
  false)."
  {:arglists '([x other options?] [x other rtol options?] [x other rtol atol options?])}
  ([x other]
   (isclose x other nil nil nil))
  ([x other rtol]
   (if (core/map? rtol)
     (isclose x other nil nil rtol)
     (isclose x other rtol nil nil)))
  ([x other rtol atol]
   (if (core/map? atol)
     (isclose x other rtol nil atol)
     (isclose x other rtol atol nil)))
  ([x other rtol atol options]
   (call/operation "isclose" .isclose :array options
     [x :array]
     [other :operand]
     [rtol :double :optional 1e-5]
     [atol :double :optional 1e-8]
     [equal-nan :flag :optional false])))

(defn ^NDArray allclose
  "Tests whether `isclose` holds for every element, and gives a boolean array of
  rank 0.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].

  Options: `:rtol` (default 1e-5), `:atol` (default 1e-8), `:equal-nan` (default
  false)."
  {:arglists '([x other options?] [x other rtol options?] [x other rtol atol options?])}
  ([x other]
   (allclose x other nil nil nil))
  ([x other rtol]
   (if (core/map? rtol)
     (allclose x other nil nil rtol)
     (allclose x other rtol nil nil)))
  ([x other rtol atol]
   (if (core/map? atol)
     (allclose x other rtol nil atol)
     (allclose x other rtol atol nil)))
  ([x other rtol atol options]
   (call/operation "allclose" .allclose :array options
     [x :array]
     [other :operand]
     [rtol :double :optional 1e-5]
     [atol :double :optional 1e-8]
     [equal-nan :flag :optional false])))

(defn ^NDArray array-equal
  "Tests whether two arrays have the same shape and equal elements, and gives a
  boolean array of rank 0. With `equal-nan`, two NaNs are equal.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].

  Options: `:equal-nan` (default false)."
  {:arglists '([x other options?])}
  ([x other]
   (array-equal x other nil))
  ([x other options]
   (call/operation "array-equal" .arrayEqual :array options
     [x :array]
     [other :array]
     [equal-nan :flag :optional false])))

;;; Reductions

(defn ^NDArray sum
  "Sums over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Floats are summed pairwise, in `float32` at least. Booleans and signed
  integers give `int64`, and unsigned ones `uint64`. With a `dtype`, the
  elements are first converted to that, and so is the result.

  Options: `:axes`, `:keep-dims` (default false), `:dtype`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (sum x nil nil))
  ([x axes]
   (if (core/map? axes)
     (sum x nil axes)
     (sum x axes nil)))
  ([x axes options]
   (call/operation "sum" .sum :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [dtype :dtype :optional])))

(defn ^NDArray mean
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
   (call/operation "mean" .mean :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray max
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
   (call/operation "max" .max :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray min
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
   (call/operation "min" .min :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray argmax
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
   (call/operation "argmax" .argmax :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray argmin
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
   (call/operation "argmin" .argmin :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray prod
  "Multiplies the elements, in the dtype that `sum` gives. Floats are multiplied
  in `float64`, and the product is rounded once.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false), `:dtype`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (prod x nil nil))
  ([x axes]
   (if (core/map? axes)
     (prod x nil axes)
     (prod x axes nil)))
  ([x axes options]
   (call/operation "prod" .prod :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [dtype :dtype :optional])))

(defn ^NDArray ptp
  "Gives the greatest element less the least. Integers wrap.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (ptp x nil nil))
  ([x axes]
   (if (core/map? axes)
     (ptp x nil axes)
     (ptp x axes nil)))
  ([x axes options]
   (call/operation "ptp" .ptp :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray all
  "Tests whether every element is nonzero, as holds for none at all.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (all x nil nil))
  ([x axes]
   (if (core/map? axes)
     (all x nil axes)
     (all x axes nil)))
  ([x axes options]
   (call/operation "all" .all :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray any
  "Tests whether some element is nonzero.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (any x nil nil))
  ([x axes]
   (if (core/map? axes)
     (any x nil axes)
     (any x axes nil)))
  ([x axes options]
   (call/operation "any" .any :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray count-nonzero
  "Counts the nonzero elements, as `int64`.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (count-nonzero x nil nil))
  ([x axes]
   (if (core/map? axes)
     (count-nonzero x nil axes)
     (count-nonzero x axes nil)))
  ([x axes options]
   (call/operation "count-nonzero" .countNonzero :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

;;; Statistics

(defn ^NDArray variance
  "Gives the sum of squared distances from the mean, divided by their count less
  `correction`. A `correction` of 1 gives the sample variance. Integers and
  booleans give `float64`.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false), `:correction` (default 0.0)."
  {:arglists '([x options?] [x axes options?] [x axes correction options?])}
  ([x]
   (variance x nil nil nil))
  ([x axes]
   (if (core/map? axes)
     (variance x nil nil axes)
     (variance x axes nil nil)))
  ([x axes correction]
   (if (core/map? correction)
     (variance x axes nil correction)
     (variance x axes correction nil)))
  ([x axes correction options]
   (call/operation "variance" .variance :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [correction :double :optional 0.0])))

(defn ^NDArray std
  "Gives the standard deviation: the square root of `variance`.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false), `:correction` (default 0.0)."
  {:arglists '([x options?] [x axes options?] [x axes correction options?])}
  ([x]
   (std x nil nil nil))
  ([x axes]
   (if (core/map? axes)
     (std x nil nil axes)
     (std x axes nil nil)))
  ([x axes correction]
   (if (core/map? correction)
     (std x axes nil correction)
     (std x axes correction nil)))
  ([x axes correction options]
   (call/operation "std" .std :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [correction :double :optional 0.0])))

(defn ^NDArray average
  "Gives the mean in which each element counts as much as its weight. `weights`
  has the shape of `x`, or is a vector along the one axis that is averaged.
  Weights that sum to zero give NaN or an infinity.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x weights options?] [x weights axes options?])}
  ([x weights]
   (average x weights nil nil))
  ([x weights axes]
   (if (core/map? axes)
     (average x weights nil axes)
     (average x weights axes nil)))
  ([x weights axes options]
   (call/operation "average" .average :array options
     [x :array]
     [weights :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray logsumexp
  "Gives `log(sum(exp(x)))`, with no overflow for large elements.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (logsumexp x nil nil))
  ([x axes]
   (if (core/map? axes)
     (logsumexp x nil axes)
     (logsumexp x axes nil)))
  ([x axes options]
   (call/operation "logsumexp" .logsumexp :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray cumulative-sum
  "Gives the running sums along `axis`, or by default along the flattened array,
  in the dtype that `sum` gives. With `include-initial` the result starts with
  0, and is one longer.

  Floats are summed in `float64`, so a long sum does not drift.

  Options: `:axis`, `:include-initial` (default false), `:dtype`."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (cumulative-sum x nil nil))
  ([x axis]
   (if (core/map? axis)
     (cumulative-sum x nil axis)
     (cumulative-sum x axis nil)))
  ([x axis options]
   (call/operation "cumulative-sum" .cumulativeSum :array options
     [x :array]
     [axis :int :optional]
     [include-initial :flag :optional false]
     [dtype :dtype :optional])))

(defn ^NDArray cumulative-prod
  "Gives the running products along `axis`, or by default along the flattened
  array, in the dtype that `sum` gives. With `include-initial` the result starts
  with 1, and is one longer.

  Floats are multiplied in `float64`.

  Options: `:axis`, `:include-initial` (default false), `:dtype`."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (cumulative-prod x nil nil))
  ([x axis]
   (if (core/map? axis)
     (cumulative-prod x nil axis)
     (cumulative-prod x axis nil)))
  ([x axis options]
   (call/operation "cumulative-prod" .cumulativeProd :array options
     [x :array]
     [axis :int :optional]
     [include-initial :flag :optional false]
     [dtype :dtype :optional])))

(defn ^NDArray diff
  "Gives the differences between neighbours along `axis`, `n` times over. For
  booleans, it tests whether they differ.

  `prepend` and `append` are first joined to the array. One of rank 0 is
  broadcast.

  Options: `:n` (default 1), `:axis` (default -1), `:prepend`, `:append`."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis prepend options?] [x n axis prepend append options?])}
  ([x]
   (diff x nil nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (diff x nil nil nil nil n)
     (diff x n nil nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (diff x n nil nil nil axis)
     (diff x n axis nil nil nil)))
  ([x n axis prepend]
   (if (core/map? prepend)
     (diff x n axis nil nil prepend)
     (diff x n axis prepend nil nil)))
  ([x n axis prepend append]
   (if (core/map? append)
     (diff x n axis prepend nil append)
     (diff x n axis prepend append nil)))
  ([x n axis prepend append options]
   (call/operation "diff" .diff :array options
     [x :array]
     [n :int :optional 1]
     [axis :int :optional -1]
     [prepend :array :optional]
     [append :array :optional])))

;;; Quantiles

(defn ^NDArray median
  "Finds the middle element, or the mean of the middle two, over `axes`, by
  default all. With `keep-dims` they stay, with size 1.

  Integers and booleans give `float64`. The median is NaN if any element is, or
  there is none.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (median x nil nil))
  ([x axes]
   (if (core/map? axes)
     (median x nil axes)
     (median x axes nil)))
  ([x axes options]
   (call/operation "median" .median :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray quantile
  "Finds the value below which the fraction `q` of the elements lies, over
  `axes`, by default all, or NaN if there is one. With `keep-dims` the axes
  stay, with size 1. If `q` is an array, its axes come first in the result.

  Between two elements, `method` decides: `\"linear\"` interpolates and
  `\"midpoint\"` averages, which gives `float64` for integers; `\"lower\"`,
  `\"higher\"` and `\"nearest\"` pick one.

  A quantile that falls on an element is that element. One that falls between a
  number and an infinity is that infinity.

  Options: `:axes`, `:keep-dims` (default false), `:method` (default \"linear\")."
  {:arglists '([x q options?] [x q axes options?] [x q axes method options?])}
  ([x q]
   (quantile x q nil nil nil))
  ([x q axes]
   (if (core/map? axes)
     (quantile x q nil nil axes)
     (quantile x q axes nil nil)))
  ([x q axes method]
   (if (core/map? method)
     (quantile x q axes nil method)
     (quantile x q axes method nil)))
  ([x q axes method options]
   (call/operation "quantile" .quantile :array options
     [x :array]
     [q :operand]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [method :text :optional "linear"])))

;;; Missing values

(defn ^NDArray nansum
  "Sums the elements that are not NaN.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (nansum x nil nil))
  ([x axes]
   (if (core/map? axes)
     (nansum x nil axes)
     (nansum x axes nil)))
  ([x axes options]
   (call/operation "nansum" .nansum :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray nanmean
  "Averages the elements that are not NaN, and gives NaN if there are none.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (nanmean x nil nil))
  ([x axes]
   (if (core/map? axes)
     (nanmean x nil axes)
     (nanmean x axes nil)))
  ([x axes options]
   (call/operation "nanmean" .nanmean :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray nanmin
  "Finds the least element that is not NaN, and gives NaN if there is none.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (nanmin x nil nil))
  ([x axes]
   (if (core/map? axes)
     (nanmin x nil axes)
     (nanmin x axes nil)))
  ([x axes options]
   (call/operation "nanmin" .nanmin :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray nanmax
  "Finds the greatest element that is not NaN, and gives NaN if there is none.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (nanmax x nil nil))
  ([x axes]
   (if (core/map? axes)
     (nanmax x nil axes)
     (nanmax x axes nil)))
  ([x axes options]
   (call/operation "nanmax" .nanmax :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray nanvar
  "Gives the `variance` of the elements that are not NaN. It is NaN if their
  count is no more than `correction`.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false), `:correction` (default 0.0)."
  {:arglists '([x options?] [x axes options?] [x axes correction options?])}
  ([x]
   (nanvar x nil nil nil))
  ([x axes]
   (if (core/map? axes)
     (nanvar x nil nil axes)
     (nanvar x axes nil nil)))
  ([x axes correction]
   (if (core/map? correction)
     (nanvar x axes nil correction)
     (nanvar x axes correction nil)))
  ([x axes correction options]
   (call/operation "nanvar" .nanvar :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [correction :double :optional 0.0])))

(defn ^NDArray nanstd
  "Gives the square root of `nanvar`.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false), `:correction` (default 0.0)."
  {:arglists '([x options?] [x axes options?] [x axes correction options?])}
  ([x]
   (nanstd x nil nil nil))
  ([x axes]
   (if (core/map? axes)
     (nanstd x nil nil axes)
     (nanstd x axes nil nil)))
  ([x axes correction]
   (if (core/map? correction)
     (nanstd x axes nil correction)
     (nanstd x axes correction nil)))
  ([x axes correction options]
   (call/operation "nanstd" .nanstd :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [correction :double :optional 0.0])))

(defn ^NDArray nanmedian
  "Gives the `median` of the elements that are not NaN, and NaN if there are
  none.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (nanmedian x nil nil))
  ([x axes]
   (if (core/map? axes)
     (nanmedian x nil axes)
     (nanmedian x axes nil)))
  ([x axes options]
   (call/operation "nanmedian" .nanmedian :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray nanquantile
  "Gives the `quantile` of the elements that are not NaN, and NaN if there are
  none.

  It works over `axes`, by default all. With `keep-dims` they stay, with size 1.

  Options: `:axes`, `:keep-dims` (default false), `:method` (default \"linear\")."
  {:arglists '([x q options?] [x q axes options?] [x q axes method options?])}
  ([x q]
   (nanquantile x q nil nil nil))
  ([x q axes]
   (if (core/map? axes)
     (nanquantile x q nil nil axes)
     (nanquantile x q axes nil nil)))
  ([x q axes method]
   (if (core/map? method)
     (nanquantile x q axes nil method)
     (nanquantile x q axes method nil)))
  ([x q axes method options]
   (call/operation "nanquantile" .nanquantile :array options
     [x :array]
     [q :operand]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [method :text :optional "linear"])))

;;; Histograms and covariances

(defn ^NDArray cov
  "Gives the covariance of each pair of variables, as `float64`. Each row is a
  variable and each column an observation, or without `rowvar` the other way
  round. `other` has more variables.

  The sums are divided by the number of observations less `correction`. One
  variable gives rank 0.

  Options: `:other`, `:rowvar` (default true), `:correction` (default 1.0)."
  {:arglists '([x options?] [x other options?] [x other correction options?])}
  ([x]
   (cov x nil nil nil))
  ([x other]
   (if (core/map? other)
     (cov x nil nil other)
     (cov x other nil nil)))
  ([x other correction]
   (if (core/map? correction)
     (cov x other nil correction)
     (cov x other correction nil)))
  ([x other correction options]
   (call/operation "cov" .cov :array options
     [x :array]
     [other :array :optional]
     [rowvar :flag :optional true]
     [correction :double :optional 1.0])))

(defn ^NDArray corrcoef
  "Gives Pearson's correlation of each pair of variables, which are as in `cov`.

  Options: `:other`, `:rowvar` (default true)."
  {:arglists '([x options?] [x other options?])}
  ([x]
   (corrcoef x nil nil))
  ([x other]
   (if (core/map? other)
     (corrcoef x nil other)
     (corrcoef x other nil)))
  ([x other options]
   (call/operation "corrcoef" .corrcoef :array options
     [x :array]
     [other :array :optional]
     [rowvar :flag :optional true])))

(defn ^java.util.List histogram
  "Counts the elements in each of some `bins`, as `int64`, and gives the edges of
  those too. A bin includes its lower edge, and the last one also its upper
  edge.

  `bins` is an ascending vector of edges, or a count of equal bins from `low` to
  `high`. By default those are the least and the greatest element. NaN is in no
  bin.

  With `weights` of the same shape, it sums those in place of ones. With
  `density`, each count is divided by their total and by its bin's width. Either
  gives `float64`.

  Options: `:bins` (default 10), `:low`, `:high`, `:weights`, `:density`
  (default false)."
  {:arglists '([x options?] [x bins options?] [x bins low options?] [x bins low high options?] [x bins low high weights options?])}
  ([x]
   (histogram x nil nil nil nil nil))
  ([x bins]
   (if (core/map? bins)
     (histogram x nil nil nil nil bins)
     (histogram x bins nil nil nil nil)))
  ([x bins low]
   (if (core/map? low)
     (histogram x bins nil nil nil low)
     (histogram x bins low nil nil nil)))
  ([x bins low high]
   (if (core/map? high)
     (histogram x bins low nil nil high)
     (histogram x bins low high nil nil)))
  ([x bins low high weights]
   (if (core/map? weights)
     (histogram x bins low high nil weights)
     (histogram x bins low high weights nil)))
  ([x bins low high weights options]
   (call/operation "histogram" .histogram :list options
     [x :array]
     [bins :operand :optional 10]
     [low :double :optional]
     [high :double :optional]
     [weights :array :optional]
     [density :flag :optional false])))

;;; Sorting and searching

(defn ^NDArray sort
  "Sorts along `axis`. Equal elements, such as 0.0 and -0.0, keep their order,
  and NaN comes last, also if `descending`.

  Options: `:axis` (default -1), `:descending` (default false)."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (sort x nil nil))
  ([x axis]
   (if (core/map? axis)
     (sort x nil axis)
     (sort x axis nil)))
  ([x axis options]
   (call/operation "sort" .sort :array options
     [x :array]
     [axis :int :optional -1]
     [descending :flag :optional false])))

(defn ^NDArray argsort
  "Gives the `int64` positions along `axis` that sort it. Equal elements keep
  their order, and NaN comes last, also if `descending`.

  Options: `:axis` (default -1), `:descending` (default false)."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (argsort x nil nil))
  ([x axis]
   (if (core/map? axis)
     (argsort x nil axis)
     (argsort x axis nil)))
  ([x axis options]
   (call/operation "argsort" .argsort :array options
     [x :array]
     [axis :int :optional -1]
     [descending :flag :optional false])))

(defn ^NDArray argpartition
  "Gives `int64` positions along `axis`, of which the `k`th is the one that
  `argsort` gives for an element of that value. Those of the lesser elements
  come before it, and those of the greater after it. It is quicker than sorting.

  Options: `:axis` (default -1)."
  {:arglists '([x k options?] [x k axis options?])}
  ([x k]
   (argpartition x k nil nil))
  ([x k axis]
   (if (core/map? axis)
     (argpartition x k nil axis)
     (argpartition x k axis nil)))
  ([x k axis options]
   (call/operation "argpartition" .argpartition :array options
     [x :array]
     [k :long]
     [axis :int :optional -1])))

(defn ^NDArray lexsort
  "Gives the `int64` positions along the last axis that sort by the last of
  `keys`, then among equals by the one before it, and so on. The keys have equal
  shapes."
  [keys]
  (call/operation "lexsort" ND/lexsort :array nil
    [keys :arrays]))

(defn ^java.util.List topk
  "Picks the `k` greatest elements along `axis`, or the least unless `largest`.
  It gives two arrays: the elements, with the most extreme first, and their
  `int64` positions.

  The earlier of two equal elements wins. NaN counts as the greatest, as in
  PyTorch.

  Options: `:axis` (default -1), `:largest` (default true)."
  {:arglists '([x k options?] [x k axis options?])}
  ([x k]
   (topk x k nil nil))
  ([x k axis]
   (if (core/map? axis)
     (topk x k nil axis)
     (topk x k axis nil)))
  ([x k axis options]
   (call/operation "topk" .topk :list options
     [x :array]
     [k :long]
     [axis :int :optional -1]
     [largest :flag :optional true])))

(defn ^NDArray searchsorted
  "Finds the `int64` position at which each of `values` would keep a sorted
  vector in order: before any equal elements if `side` is `\"left\"`, and after
  them if it is `\"right\"`.

  For a vector that is not sorted, `sorter` has the positions that sort it, from
  `argsort`.

  Options: `:side` (default \"left\"), `:sorter`."
  {:arglists '([x values options?] [x values side options?] [x values side sorter options?])}
  ([x values]
   (searchsorted x values nil nil nil))
  ([x values side]
   (if (core/map? side)
     (searchsorted x values nil nil side)
     (searchsorted x values side nil nil)))
  ([x values side sorter]
   (if (core/map? sorter)
     (searchsorted x values side nil sorter)
     (searchsorted x values side sorter nil)))
  ([x values side sorter options]
   (call/operation "searchsorted" .searchsorted :array options
     [x :array]
     [values :operand]
     [side :text :optional "left"]
     [sorter :array :optional])))

;;; Sets and counts

(defn ^NDArray unique-values
  "Gives the distinct elements as a sorted vector. Every NaN is distinct, and the
  first of 0.0 and -0.0 stands for both. Complex numbers are sorted by their
  real parts first."
  [x]
  (call/operation "unique-values" .uniqueValues :array nil
    [x :array]))

(defn ^java.util.List unique-counts
  "Gives two vectors: the distinct elements, sorted, and the `int64` count of
  each. Every NaN is distinct."
  [x]
  (call/operation "unique-counts" .uniqueCounts :list nil
    [x :array]))

(defn ^java.util.List unique-inverse
  "Gives two arrays: the distinct elements, sorted, and the `int64` position
  among them of every element, in the original shape. Every NaN is distinct."
  [x]
  (call/operation "unique-inverse" .uniqueInverse :list nil
    [x :array]))

(defn ^java.util.List unique-all
  "Gives four arrays: the distinct elements, sorted; the row-major position at
  which each first occurs; the position among them of every element, in the
  original shape; and the count of each. The last three are `int64`. Every NaN
  is distinct."
  [x]
  (call/operation "unique-all" .uniqueAll :list nil
    [x :array]))

(defn ^NDArray isin
  "Tests whether each element equals any of `members`, which may have any shape.
  NaN equals nothing. With `invert`, it tests whether it equals none.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]].

  Options: `:invert`."
  {:arglists '([x members options?])}
  ([x members]
   (isin x members nil))
  ([x members options]
   (call/operation "isin" .isin :array options
     [x :array]
     [members :operand]
     [invert :flag :optional])))

(defn ^NDArray setdiff1d
  "Gives the distinct elements of `x` that are not in `other`, as a sorted
  vector."
  [x other]
  (call/operation "setdiff1d" .setdiff1d :array nil
    [x :array]
    [other :array]))

(defn ^NDArray intersect1d
  "Gives the distinct elements that are in both arrays, as a sorted vector."
  [x other]
  (call/operation "intersect1d" .intersect1d :array nil
    [x :array]
    [other :array]))

(defn ^NDArray union1d
  "Gives the distinct elements that are in either array, as a sorted vector."
  [x other]
  (call/operation "union1d" .union1d :array nil
    [x :array]
    [other :array]))

(defn ^NDArray bincount
  "Counts how often each integer from 0 to the greatest occurs in a vector, as
  `int64`. The result has at least `minlength` elements.

  With `weights` of the same shape, it sums those in place of ones, as
  `float64`.

  Options: `:weights`, `:minlength` (default 0)."
  {:arglists '([x options?] [x weights options?] [x weights minlength options?])}
  ([x]
   (bincount x nil nil nil))
  ([x weights]
   (if (core/map? weights)
     (bincount x nil nil weights)
     (bincount x weights nil nil)))
  ([x weights minlength]
   (if (core/map? minlength)
     (bincount x weights nil minlength)
     (bincount x weights minlength nil)))
  ([x weights minlength options]
   (call/operation "bincount" .bincount :array options
     [x :array]
     [weights :array :optional]
     [minlength :long :optional 0])))

;;; Shapes and copies

(defn ^NDArray reshape
  "Gives the same elements, in row-major order, another `shape`. One size may be
  -1, to be inferred. It shares storage where the strides allow."
  [x shape]
  (call/operation "reshape" .reshape :array nil
    [x :array]
    [shape :sizes]))

(defn ^NDArray transpose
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
   (call/operation "transpose" .transpose :array options
     [x :array]
     [axes :axes :optional])))

(defn ^NDArray broadcast-to
  "Repeats the elements to fill `shape`. It shares storage."
  [x shape]
  (call/operation "broadcast-to" .broadcastTo :array nil
    [x :array]
    [shape :sizes]))

(defn ^NDArray expand-dims
  "Inserts an axis of size 1, which is `axis` of the result, or one for each of
  several. It shares storage."
  [x axis]
  (call/operation "expand-dims" .expandDims :array nil
    [x :array]
    [axis :pair]))

(defn ^NDArray squeeze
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
   (call/operation "squeeze" .squeeze :array options
     [x :array]
     [axes :axes :optional])))

(defn ^NDArray shape-of
  "Gives the sizes of `x` as an `int64` vector on its device. Unlike reading its
  shape, this fixes no size in a trace or a symbol."
  [x]
  (call/operation "shape-of" ND/shapeOf :array nil
    [x :array]))

(defn ^NDArray dim-of
  "Gives the size of one `axis` of `x`, as an `int64` array of rank 0 on its
  device. Unlike reading that size, this does not fix it in a trace or a symbol."
  [x axis]
  (call/operation "dim-of" ND/dimOf :array nil
    [x :array]
    [axis :int]))

(defn ^NDArray astype
  "Converts the elements to `dtype`. Integers wrap, and floats lose their
  fraction. Complex numbers convert only to each other, and to `bool`."
  [x dtype]
  (call/operation "astype" .astype :array nil
    [x :array]
    [dtype :dtype]))

(defn ^NDArray to
  "Gives the same value on `device`. If `x` is there already, nothing is copied."
  [x device]
  (call/operation "to" .to :array nil
    [x :array]
    [device :device]))

(defn ^NDArray copy
  "Copies the elements into contiguous storage of their own. A small slice keeps
  all the storage of its source alive, and a copy of it does not."
  [x]
  (call/operation "copy" .copy :array nil
    [x :array]))

(defn ^NDArray concat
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
   (call/operation "concat" ND/concat :array options
     [arrays :arrays]
     [axis :int :optional 0])))

(defn ^NDArray stack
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
   (call/operation "stack" ND/stack :array options
     [arrays :arrays]
     [axis :int :optional 0])))

(defn ^NDArray flatten
  "Gives the elements in row-major order, along one axis. It shares storage where
  it can."
  [x]
  (call/operation "flatten" .flatten :array nil
    [x :array]))

(defn ^NDArray moveaxis
  "Moves the axis `source` to `destination`, and keeps the order of the rest.
  Each may be several axes. It shares storage."
  [x source destination]
  (call/operation "moveaxis" .moveaxis :array nil
    [x :array]
    [source :pair]
    [destination :pair]))

(defn ^NDArray swapaxes
  "Exchanges two axes. It shares storage."
  [x first second]
  (call/operation "swapaxes" .swapaxes :array nil
    [x :array]
    [first :int]
    [second :int]))

(defn ^NDArray flip
  "Reverses `axes`, by default all. It shares storage.

  Options: `:axes`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (flip x nil nil))
  ([x axes]
   (if (core/map? axes)
     (flip x nil axes)
     (flip x axes nil)))
  ([x axes options]
   (call/operation "flip" .flip :array options
     [x :array]
     [axes :axes :optional])))

(defn ^java.util.List broadcast-arrays
  "Gives a list of `arrays`, each broadcast to their common shape. They share
  storage."
  [arrays]
  (call/operation "broadcast-arrays" ND/broadcastArrays :list nil
    [arrays :arrays]))

(defn ^java.util.List split
  "Cuts `axis` into so many equal `sections`, and gives a list of them. They
  share storage.

  Options: `:axis` (default 0)."
  {:arglists '([x sections options?] [x sections axis options?])}
  ([x sections]
   (split x sections nil nil))
  ([x sections axis]
   (if (core/map? axis)
     (split x sections nil axis)
     (split x sections axis nil)))
  ([x sections axis options]
   (call/operation "split" .split :list options
     [x :array]
     [sections :int]
     [axis :int :optional 0])))

(defn ^java.util.List unstack
  "Gives a list of the parts at each position of `axis`, without that axis. They
  share storage.

  Options: `:axis` (default 0)."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (unstack x nil nil))
  ([x axis]
   (if (core/map? axis)
     (unstack x nil axis)
     (unstack x axis nil)))
  ([x axis options]
   (call/operation "unstack" .unstack :list options
     [x :array]
     [axis :int :optional 0])))

;;; Stacking and editing

(defn ^NDArray atleast-1d
  "Gives an array of rank 0 one axis, and leaves any other as it is. It shares
  storage."
  [x]
  (call/operation "atleast-1d" .atleast1d :array nil
    [x :array]))

(defn ^NDArray atleast-2d
  "Adds leading axes of size 1 until there are two. It shares storage."
  [x]
  (call/operation "atleast-2d" .atleast2d :array nil
    [x :array]))

(defn ^NDArray atleast-3d
  "As `atleast2d`, and then adds a last axis of size 1 if there are only two."
  [x]
  (call/operation "atleast-3d" .atleast3d :array nil
    [x :array]))

(defn ^NDArray vstack
  "Joins `arrays` one below another, along axis 0. A vector is a row."
  [arrays]
  (call/operation "vstack" ND/vstack :array nil
    [arrays :arrays]))

(defn ^NDArray hstack
  "Joins `arrays` side by side, along axis 1. Vectors are joined end to end."
  [arrays]
  (call/operation "hstack" ND/hstack :array nil
    [arrays :arrays]))

(defn ^NDArray column-stack
  "Joins `arrays` side by side, along axis 1. A vector is a column."
  [arrays]
  (call/operation "column-stack" ND/columnStack :array nil
    [arrays :arrays]))

(defn ^NDArray dstack
  "Joins `arrays` along axis 2, as the channels of an image. Each goes through
  `atleast3d`."
  [arrays]
  (call/operation "dstack" ND/dstack :array nil
    [arrays :arrays]))

(defn ^NDArray concat-flat
  "Flattens `arrays` and joins them into one vector. It is `concat` with no axis."
  [arrays]
  (call/operation "concat-flat" ND/concatFlat :array nil
    [arrays :arrays]))

(defn ^NDArray append
  "Gives a copy with `values` joined to the end of `axis`. Without an axis, both
  are flattened.

  Options: `:axis`."
  {:arglists '([x values options?] [x values axis options?])}
  ([x values]
   (append x values nil nil))
  ([x values axis]
   (if (core/map? axis)
     (append x values nil axis)
     (append x values axis nil)))
  ([x values axis options]
   (call/operation "append" .append :array options
     [x :array]
     [values :operand]
     [axis :int :optional])))

(defn ^NDArray delete
  "Gives a copy without some `positions` along `axis`, or by default along the
  flattened array. They are one position, an integer array, or a boolean mask.

  Options: `:axis`."
  {:arglists '([x positions options?] [x positions axis options?])}
  ([x positions]
   (delete x positions nil nil))
  ([x positions axis]
   (if (core/map? axis)
     (delete x positions nil axis)
     (delete x positions axis nil)))
  ([x positions axis options]
   (call/operation "delete" .delete :array options
     [x :array]
     [positions :operand]
     [axis :int :optional])))

(defn ^NDArray insert
  "Gives a copy with `values` put before some `positions` along `axis`, or by
  default along the flattened array. The values are broadcast, and converted to
  the array's dtype.

  One position takes any number of parts. An integer vector takes one part for
  each.

  Options: `:axis`."
  {:arglists '([x positions values options?] [x positions values axis options?])}
  ([x positions values]
   (insert x positions values nil nil))
  ([x positions values axis]
   (if (core/map? axis)
     (insert x positions values nil axis)
     (insert x positions values axis nil)))
  ([x positions values axis options]
   (call/operation "insert" .insert :array options
     [x :array]
     [positions :operand]
     [values :operand]
     [axis :int :optional])))

(defn ^java.util.List array-split
  "As `split`, but the size need not divide. The first sections are then one
  longer than the rest.

  Options: `:axis` (default 0)."
  {:arglists '([x sections options?] [x sections axis options?])}
  ([x sections]
   (array-split x sections nil nil))
  ([x sections axis]
   (if (core/map? axis)
     (array-split x sections nil axis)
     (array-split x sections axis nil)))
  ([x sections axis options]
   (call/operation "array-split" .arraySplit :list options
     [x :array]
     [sections :int]
     [axis :int :optional 0])))

;;; Patterns

(defn ^NDArray tile
  "Lays copies of the array side by side, as many along each of the last axes as
  `counts` says."
  [x counts]
  (call/operation "tile" .tile :array nil
    [x :array]
    [counts :sizes]))

(defn ^NDArray repeat
  "Repeats each position along `axis`, or by default along the flattened array.
  `repeats` is one count for all positions, or an integer array with a count for
  each.

  Options: `:axis`."
  {:arglists '([x repeats options?] [x repeats axis options?])}
  ([x repeats]
   (repeat x repeats nil nil))
  ([x repeats axis]
   (if (core/map? axis)
     (repeat x repeats nil axis)
     (repeat x repeats axis nil)))
  ([x repeats axis options]
   (call/operation "repeat" .repeat :array options
     [x :array]
     [repeats :operand]
     [axis :int :optional])))

(defn ^NDArray roll
  "Shifts the elements by `shift` along `axis`, or by default along the flattened
  array. Those that pass one end come in at the other.

  Options: `:axis`."
  {:arglists '([x shift options?] [x shift axis options?])}
  ([x shift]
   (roll x shift nil nil))
  ([x shift axis]
   (if (core/map? axis)
     (roll x shift nil axis)
     (roll x shift axis nil)))
  ([x shift axis options]
   (call/operation "roll" .roll :array options
     [x :array]
     [shift :long]
     [axis :int :optional])))

(defn ^NDArray roll-axes
  "Shifts the elements as `roll` does, along each of `axes` by its fellow in
  `shifts`."
  [x shifts axes]
  (call/operation "roll-axes" .rollAxes :array nil
    [x :array]
    [shifts :axes]
    [axes :axes]))

(defn ^NDArray sliding-window-view
  "Gives every window of `size` neighbours along `axis`. That axis then counts
  the windows, and a new last axis has the elements of each. It shares storage.

  Several sizes and as many axes give windows of several dimensions. By default
  the axes are the last ones.

  Options: `:axis`."
  {:arglists '([x size options?] [x size axis options?])}
  ([x size]
   (sliding-window-view x size nil nil))
  ([x size axis]
   (if (core/map? axis)
     (sliding-window-view x size nil axis)
     (sliding-window-view x size axis nil)))
  ([x size axis options]
   (call/operation "sliding-window-view" .slidingWindowView :array options
     [x :array]
     [size :pair]
     [axis :pair :optional])))

(defn ^NDArray pad
  "Extends the array at both ends of its axes. `widths` has the amounts before
  and after each axis in turn; or one such pair, or one number, for all axes.

  The `mode` is `constant`, which fills with `value`, or `edge`, `reflect`,
  `symmetric` or `wrap`.

  Options: `:mode` (default \"constant\"), `:value` (default 0)."
  {:arglists '([x widths options?] [x widths mode options?] [x widths mode value options?])}
  ([x widths]
   (pad x widths nil nil nil))
  ([x widths mode]
   (if (core/map? mode)
     (pad x widths nil nil mode)
     (pad x widths mode nil nil)))
  ([x widths mode value]
   (if (core/map? value)
     (pad x widths mode nil value)
     (pad x widths mode value nil)))
  ([x widths mode value options]
   (call/operation "pad" .pad :array options
     [x :array]
     [widths :axes]
     [mode :text :optional "constant"]
     [value :number :optional 0])))

(defn ^NDArray tril
  "Zeroes what lies above the `k`th diagonal of the last two axes. A positive `k`
  is above the main one.

  Options: `:k` (default 0)."
  {:arglists '([x options?] [x k options?])}
  ([x]
   (tril x nil nil))
  ([x k]
   (if (core/map? k)
     (tril x nil k)
     (tril x k nil)))
  ([x k options]
   (call/operation "tril" .tril :array options
     [x :array]
     [k :long :optional 0])))

(defn ^NDArray triu
  "Zeroes what lies below the `k`th diagonal of the last two axes. A positive `k`
  is above the main one.

  Options: `:k` (default 0)."
  {:arglists '([x options?] [x k options?])}
  ([x]
   (triu x nil nil))
  ([x k]
   (if (core/map? k)
     (triu x nil k)
     (triu x k nil)))
  ([x k options]
   (call/operation "triu" .triu :array options
     [x :array]
     [k :long :optional 0])))

(defn ^java.util.List meshgrid
  "Gives a list of coordinate grids, one for each of `arrays`. With the
  `indexing` `ij`, each varies along the axis of its number; with `xy`, the
  first two axes are exchanged.

  Options: `:indexing` (default \"xy\")."
  {:arglists '([arrays options?] [arrays indexing options?])}
  ([arrays]
   (meshgrid arrays nil nil))
  ([arrays indexing]
   (if (core/map? indexing)
     (meshgrid arrays nil indexing)
     (meshgrid arrays indexing nil)))
  ([arrays indexing options]
   (call/operation "meshgrid" ND/meshgrid :list options
     [arrays :arrays]
     [indexing :text :optional "xy"])))

;;; Indexing

(defn ^NDArray get
  "Selects a part as NumPy's brackets do. Positions, slices with any step, new
  axes and an ellipsis, as in `\"1:, ::-1, None\"`, share storage. Integer arrays,
  boolean masks and a single element are copied."
  [x index]
  (call/operation "get" .get :array nil
    [x :array]
    [index :indices]))

(defn ^NDArray take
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
   (call/operation "take" .take :array options
     [x :array]
     [indices :array]
     [axis :int :optional])))

(defn ^NDArray take-along-axis
  "Picks, for each element of the integer array `indices`, the element at that
  position along `axis`. The two have the same rank, and their other axes
  broadcast. It undoes `argsort`.

  Options: `:axis` (default -1)."
  {:arglists '([x indices options?] [x indices axis options?])}
  ([x indices]
   (take-along-axis x indices nil nil))
  ([x indices axis]
   (if (core/map? axis)
     (take-along-axis x indices nil axis)
     (take-along-axis x indices axis nil)))
  ([x indices axis options]
   (call/operation "take-along-axis" .takeAlongAxis :array options
     [x :array]
     [indices :array]
     [axis :int :optional -1])))

(defn ^NDArray add-at
  "Gives a copy with `values` added to the part that `index` selects. Unlike
  `set`, it adds once for each time that a position is repeated, as NumPy's
  `add.at` does."
  [x index values]
  (call/operation "add-at" .addAt :array nil
    [x :array]
    [index :indices]
    [values :operand]))

(defn ^NDArray set-at
  "Gives a copy in which the part that `index` selects is `values`, broadcast and
  cast. It is `set` without the change to the array itself. Of repeated
  positions, the last wins."
  [x index values]
  (call/operation "set-at" .setAt :array nil
    [x :array]
    [index :indices]
    [values :operand]))

(defn ^NDArray scatter-add
  "Gives a copy with each of `values` added where `takeAlongAxis` would read for
  `indices`. The sums are made in a fixed order.

  Options: `:axis` (default -1)."
  {:arglists '([x indices values options?] [x indices values axis options?])}
  ([x indices values]
   (scatter-add x indices values nil nil))
  ([x indices values axis]
   (if (core/map? axis)
     (scatter-add x indices values nil axis)
     (scatter-add x indices values axis nil)))
  ([x indices values axis options]
   (call/operation "scatter-add" .scatterAdd :array options
     [x :array]
     [indices :array]
     [values :operand]
     [axis :int :optional -1])))

(defn ^NDArray put-along-axis
  "Gives a copy with `values` written where `takeAlongAxis` would read for
  `indices`. Of repeated positions, the last wins.

  Options: `:axis` (default -1)."
  {:arglists '([x indices values options?] [x indices values axis options?])}
  ([x indices values]
   (put-along-axis x indices values nil nil))
  ([x indices values axis]
   (if (core/map? axis)
     (put-along-axis x indices values nil axis)
     (put-along-axis x indices values axis nil)))
  ([x indices values axis options]
   (call/operation "put-along-axis" .putAlongAxis :array options
     [x :array]
     [indices :array]
     [values :operand]
     [axis :int :optional -1])))

(defn ^NDArray scatter-max
  "As `scatterAdd`, but each element becomes the greatest of itself and its
  `values`, or NaN if one is. It gives the maximum of each group, as NumPy's
  `maximum.at` does.

  Options: `:axis` (default -1)."
  {:arglists '([x indices values options?] [x indices values axis options?])}
  ([x indices values]
   (scatter-max x indices values nil nil))
  ([x indices values axis]
   (if (core/map? axis)
     (scatter-max x indices values nil axis)
     (scatter-max x indices values axis nil)))
  ([x indices values axis options]
   (call/operation "scatter-max" .scatterMax :array options
     [x :array]
     [indices :array]
     [values :operand]
     [axis :int :optional -1])))

(defn ^NDArray scatter-min
  "As `scatterMax`, with the least.

  Options: `:axis` (default -1)."
  {:arglists '([x indices values options?] [x indices values axis options?])}
  ([x indices values]
   (scatter-min x indices values nil nil))
  ([x indices values axis]
   (if (core/map? axis)
     (scatter-min x indices values nil axis)
     (scatter-min x indices values axis nil)))
  ([x indices values axis options]
   (call/operation "scatter-min" .scatterMin :array options
     [x :array]
     [indices :array]
     [values :operand]
     [axis :int :optional -1])))

(defn ^java.util.List nonzero
  "Gives a list with an `int64` array for each axis: the coordinates of the
  nonzero elements, in row-major order."
  [x]
  (call/operation "nonzero" .nonzero :list nil
    [x :array]))

;;; Making indices

(defn ^NDArray flatnonzero
  "Gives the `int64` row-major positions of the nonzero elements."
  [x]
  (call/operation "flatnonzero" .flatnonzero :array nil
    [x :array]))

(defn ^NDArray argwhere
  "Gives an `int64` matrix with a row for each nonzero element, which holds its
  coordinates."
  [x]
  (call/operation "argwhere" .argwhere :array nil
    [x :array]))

(defn ^java.util.List unravel-index
  "Turns row-major positions in an array of this `shape` into coordinates: an
  `int64` array for each axis. Negative positions count from the end."
  [indices shape]
  (call/operation "unravel-index" .unravelIndex :list nil
    [indices :array]
    [shape :sizes]))

(defn ^NDArray ravel-multi-index
  "Undoes `unravelIndex`. The `coordinates` broadcast together, and negative ones
  count from the end of their axis."
  [coordinates shape]
  (call/operation "ravel-multi-index" ND/ravelMultiIndex :array nil
    [coordinates :arrays]
    [shape :sizes]))

(defn ^java.util.List ix
  "Gives each of `vectors` an axis of its own, so that together they index every
  combination of their positions. A boolean vector stands for the positions
  where it is true."
  [vectors]
  (call/operation "ix" ND/ix :list nil
    [vectors :arrays]))

(defn ^NDArray indices
  "Makes the `int64` coordinates of every element of an array of this `shape`. A
  new first axis has those for each axis.

  Options: `:device`."
  {:arglists '([shape options?])}
  ([shape]
   (indices shape nil))
  ([shape options]
   (call/operation "indices" ND/indices :array options
     [device :device :optional]
     [shape :sizes])))

(defn ^java.util.List diag-indices
  "Makes the `int64` coordinates of the main diagonal of an array with `rank`
  axes of size `n`: a vector for each axis.

  Options: `:device`, `:rank` (default 2)."
  {:arglists '([n options?] [n rank options?])}
  ([n]
   (diag-indices n nil nil))
  ([n rank]
   (if (core/map? rank)
     (diag-indices n nil rank)
     (diag-indices n rank nil)))
  ([n rank options]
   (call/operation "diag-indices" ND/diagIndices :list options
     [device :device :optional]
     [n :long]
     [rank :int :optional 2])))

(defn ^java.util.List triu-indices
  "Makes two `int64` vectors: the rows and the columns of what `triu` keeps of a
  matrix. That is square unless `columns` is given.

  Options: `:device`, `:k` (default 0), `:columns`."
  {:arglists '([rows options?] [rows k options?] [rows k columns options?])}
  ([rows]
   (triu-indices rows nil nil nil))
  ([rows k]
   (if (core/map? k)
     (triu-indices rows nil nil k)
     (triu-indices rows k nil nil)))
  ([rows k columns]
   (if (core/map? columns)
     (triu-indices rows k nil columns)
     (triu-indices rows k columns nil)))
  ([rows k columns options]
   (call/operation "triu-indices" ND/triuIndices :list options
     [device :device :optional]
     [rows :long]
     [k :long :optional 0]
     [columns :long :optional])))

(defn ^java.util.List tril-indices
  "As `triuIndices`, for what `tril` keeps.

  Options: `:device`, `:k` (default 0), `:columns`."
  {:arglists '([rows options?] [rows k options?] [rows k columns options?])}
  ([rows]
   (tril-indices rows nil nil nil))
  ([rows k]
   (if (core/map? k)
     (tril-indices rows nil nil k)
     (tril-indices rows k nil nil)))
  ([rows k columns]
   (if (core/map? columns)
     (tril-indices rows k nil columns)
     (tril-indices rows k columns nil)))
  ([rows k columns options]
   (call/operation "tril-indices" ND/trilIndices :list options
     [device :device :optional]
     [rows :long]
     [k :long :optional 0]
     [columns :long :optional])))

;;; Linear algebra

(defn ^NDArray matmul
  "Multiplies matrices, which are the last two axes; the other axes broadcast. A
  vector is taken as a row on the left and as a column on the right.

  The 16-bit floats are accumulated in `float32`."
  [x other]
  (call/operation "matmul" .matmul :array nil
    [x :array]
    [other :array]))

(defn ^NDArray einsum
  "Sums a product of `operands` in Einstein's notation: `\"ij, jk -> ik\"`
  multiplies matrices, and `\"ii -> i\"` takes a diagonal. Each letter names an
  axis, `...` stands for the others, and a size of 1 broadcasts. Without `->`,
  the result has the axes of `...` and then the letters that occur once, in
  alphabetical order with capitals first.

  Operands are multiplied two at a time, in a greedy order that keeps the
  intermediate results small. The 16-bit floats are accumulated in `float32`."
  [subscripts operands]
  (call/operation "einsum" ND/einsum :array nil
    [subscripts :text]
    [operands :arrays]))

(defn ^NDArray tensordot
  "Sums products over so many last `axes` of `x`, and as many first ones of
  `other`. The result has the remaining axes of `x` and then those of `other`.

  Options: `:axes` (default 2)."
  {:arglists '([x other options?] [x other axes options?])}
  ([x other]
   (tensordot x other nil nil))
  ([x other axes]
   (if (core/map? axes)
     (tensordot x other nil axes)
     (tensordot x other axes nil)))
  ([x other axes options]
   (call/operation "tensordot" .tensordot :array options
     [x :array]
     [other :array]
     [axes :int :optional 2])))

(defn ^NDArray tensordot-axes
  "Sums products as `tensordot` does, over the listed `axes` of `x`, each paired
  with its fellow in `other-axes`."
  [x other axes other-axes]
  (call/operation "tensordot-axes" .tensordotAxes :array nil
    [x :array]
    [other :array]
    [axes :axes]
    [other-axes :axes]))

(defn ^NDArray vecdot
  "Gives the dot products of the vectors along `axis` of each array. The other
  axes broadcast. Complex elements of `x` are conjugated.

  Options: `:axis` (default -1)."
  {:arglists '([x other options?] [x other axis options?])}
  ([x other]
   (vecdot x other nil nil))
  ([x other axis]
   (if (core/map? axis)
     (vecdot x other nil axis)
     (vecdot x other axis nil)))
  ([x other axis options]
   (call/operation "vecdot" .vecdot :array options
     [x :array]
     [other :array]
     [axis :int :optional -1])))

(defn ^NDArray outer
  "Multiplies each element of `x`, down the rows, by each element of `other`,
  across the columns. Both are flattened."
  [x other]
  (call/operation "outer" .outer :array nil
    [x :array]
    [other :array]))

(defn ^NDArray matrix-transpose
  "Swaps the last two axes. It shares storage."
  [x]
  (call/operation "matrix-transpose" .matrixTranspose :array nil
    [x :array]))

(defn ^NDArray diagonal
  "Replaces `axis1` and `axis2` by a last axis along their diagonal, or along the
  one that lies `offset` above it. It shares storage.

  Options: `:offset` (default 0), `:axis1` (default 0), `:axis2` (default 1)."
  {:arglists '([x options?] [x offset options?] [x offset axis1 options?] [x offset axis1 axis2 options?])}
  ([x]
   (diagonal x nil nil nil nil))
  ([x offset]
   (if (core/map? offset)
     (diagonal x nil nil nil offset)
     (diagonal x offset nil nil nil)))
  ([x offset axis1]
   (if (core/map? axis1)
     (diagonal x offset nil nil axis1)
     (diagonal x offset axis1 nil nil)))
  ([x offset axis1 axis2]
   (if (core/map? axis2)
     (diagonal x offset axis1 nil axis2)
     (diagonal x offset axis1 axis2 nil)))
  ([x offset axis1 axis2 options]
   (call/operation "diagonal" .diagonal :array options
     [x :array]
     [offset :long :optional 0]
     [axis1 :int :optional 0]
     [axis2 :int :optional 1])))

(defn ^NDArray trace
  "Sums the elements that `diagonal` gives, in the dtype that `sum` does.

  Options: `:offset` (default 0), `:axis1` (default 0), `:axis2` (default 1),
  `:dtype`."
  {:arglists '([x options?] [x offset options?] [x offset axis1 options?] [x offset axis1 axis2 options?])}
  ([x]
   (trace x nil nil nil nil))
  ([x offset]
   (if (core/map? offset)
     (trace x nil nil nil offset)
     (trace x offset nil nil nil)))
  ([x offset axis1]
   (if (core/map? axis1)
     (trace x offset nil nil axis1)
     (trace x offset axis1 nil nil)))
  ([x offset axis1 axis2]
   (if (core/map? axis2)
     (trace x offset axis1 nil axis2)
     (trace x offset axis1 axis2 nil)))
  ([x offset axis1 axis2 options]
   (call/operation "trace" .trace :array options
     [x :array]
     [offset :long :optional 0]
     [axis1 :int :optional 0]
     [axis2 :int :optional 1]
     [dtype :dtype :optional])))

(defn ^NDArray norm
  "Gives the vector norm of order `ord` over `axes`, by default all. With
  `keep-dims` they stay, with size 1. For a matrix, order 2 is thus the
  Frobenius norm; `matrixNorm` has the others.

  Order 0 counts the elements that are not zero, and the infinities find the
  greatest and the least magnitude. Powers of the elements may be out of range,
  so long as the norm is not. Integers and booleans give `float64`.

  Options: `:axes`, `:keep-dims` (default false), `:ord` (default 2.0)."
  {:arglists '([x options?] [x axes options?] [x axes ord options?])}
  ([x]
   (norm x nil nil nil))
  ([x axes]
   (if (core/map? axes)
     (norm x nil nil axes)
     (norm x axes nil nil)))
  ([x axes ord]
   (if (core/map? ord)
     (norm x axes nil ord)
     (norm x axes ord nil)))
  ([x axes ord options]
   (call/operation "norm" .norm :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false]
     [ord :double :optional 2.0])))

;;; Matrices

(defn ^NDArray diag
  "Makes a square matrix that has a vector on its `k`th diagonal, and zeros
  elsewhere. Of a matrix, it gives that diagonal instead. A positive `k` is
  above the main one.

  Options: `:k` (default 0)."
  {:arglists '([x options?] [x k options?])}
  ([x]
   (diag x nil nil))
  ([x k]
   (if (core/map? k)
     (diag x nil k)
     (diag x k nil)))
  ([x k options]
   (call/operation "diag" .diag :array options
     [x :array]
     [k :long :optional 0])))

(defn ^NDArray fill-diagonal
  "Gives a copy in which the elements whose positions are all equal are `values`,
  broadcast and cast."
  [x values]
  (call/operation "fill-diagonal" .fillDiagonal :array nil
    [x :array]
    [values :operand]))

(defn ^NDArray kron
  "Gives the Kronecker product, in which each element of `x` becomes its product
  with all of `other`."
  [x other]
  (call/operation "kron" .kron :array nil
    [x :array]
    [other :array]))

(defn ^NDArray cross
  "Gives the cross products of the vectors of three along `axis`. The other axes
  broadcast.

  Options: `:axis` (default -1)."
  {:arglists '([x other options?] [x other axis options?])}
  ([x other]
   (cross x other nil nil))
  ([x other axis]
   (if (core/map? axis)
     (cross x other nil axis)
     (cross x other axis nil)))
  ([x other axis options]
   (call/operation "cross" .cross :array options
     [x :array]
     [other :array]
     [axis :int :optional -1])))

(defn ^NDArray matrix-power
  "Multiplies each square matrix in the last two axes by itself, to the power
  `n`. A negative power is one of the inverse."
  [x n]
  (call/operation "matrix-power" .matrixPower :array nil
    [x :array]
    [n :long]))

(defn ^NDArray matrix-rank
  "Counts, as `int64`, the singular values of each matrix in the last two axes
  that are above `rtol` times the greatest. By default that is the longer side
  times the gap after 1 in the dtype.

  Options: `:rtol`."
  {:arglists '([x options?] [x rtol options?])}
  ([x]
   (matrix-rank x nil nil))
  ([x rtol]
   (if (core/map? rtol)
     (matrix-rank x nil rtol)
     (matrix-rank x rtol nil)))
  ([x rtol options]
   (call/operation "matrix-rank" .matrixRank :array options
     [x :array]
     [rtol :double :optional])))

(defn ^NDArray matrix-norm
  "Gives the Frobenius norm of each matrix in the last two axes, or that of order
  `ord`. With `keep-dims` those axes stay, with size 1.

  Order 2 is the greatest singular value. Order 1 is the greatest sum of
  magnitudes in a column, and infinity that in a row. Their negatives take the
  least instead.

  Options: `:ord`, `:keep-dims` (default false)."
  {:arglists '([x options?] [x ord options?])}
  ([x]
   (matrix-norm x nil nil))
  ([x ord]
   (if (core/map? ord)
     (matrix-norm x nil ord)
     (matrix-norm x ord nil)))
  ([x ord options]
   (call/operation "matrix-norm" .matrixNorm :array options
     [x :array]
     [ord :double :optional]
     [keep-dims :flag :optional false])))

(defn ^NDArray nuclear-norm
  "Sums the singular values of each matrix in the last two axes. With `keep-dims`
  those axes stay, with size 1.

  Options: `:keep-dims` (default false)."
  {:arglists '([x options?])}
  ([x]
   (nuclear-norm x nil))
  ([x options]
   (call/operation "nuclear-norm" .nuclearNorm :array options
     [x :array]
     [keep-dims :flag :optional false])))

;;; Factorizations and solvers

(defn ^NDArray solve
  "Solves `x @ solution = b` for each square matrix in the last two axes. `b` is
  one vector if it has rank 1, and otherwise matrices whose leading axes
  broadcast.

  A singular matrix is an error. One that only rounding keeps from being so
  gives huge elements."
  [x b]
  (call/operation "solve" .solve :array nil
    [x :array]
    [b :array]))

(defn ^NDArray inv
  "Inverts each square matrix in the last two axes. A singular one is an error.

  To multiply by an inverse, `solve` is faster and more accurate."
  [x]
  (call/operation "inv" .inv :array nil
    [x :array]))

(defn ^NDArray det
  "Gives the determinant of each square matrix in the last two axes."
  [x]
  (call/operation "det" .det :array nil
    [x :array]))

(defn ^java.util.List slogdet
  "Gives the sign of each determinant and then the logarithm of its magnitude,
  which stays in range where `det` does not. A singular matrix gives 0 and minus
  infinity."
  [x]
  (call/operation "slogdet" .slogdet :list nil
    [x :array]))

(defn ^NDArray cholesky
  "Gives the lower triangular `L` with `L @ Lᵀ = x` for each matrix in the last
  two axes, or with `upper` its transpose. Only that triangle of `x` is read.
  For complex numbers, the transposes are conjugate ones.

  A matrix that is not positive definite, or not finite, is an error.

  Options: `:upper` (default false)."
  {:arglists '([x options?])}
  ([x]
   (cholesky x nil))
  ([x options]
   (call/operation "cholesky" .cholesky :array options
     [x :array]
     [upper :flag :optional false])))

(defn ^java.util.List qr
  "Factors each `m` by `n` matrix in the last two axes, and gives `Q`, whose
  columns are orthonormal, and then the upper triangular `R`. For a real matrix
  the signs are LAPACK's, and so NumPy's. For a complex one, the diagonal of `R`
  is real and not negative.

  `Q` has `min(m, n)` columns if `mode` is \"reduced\", and `m` if it is
  \"complete\". With \"r\", the list holds `R` alone.

  Options: `:mode` (default \"reduced\")."
  {:arglists '([x options?] [x mode options?])}
  ([x]
   (qr x nil nil))
  ([x mode]
   (if (core/map? mode)
     (qr x nil mode)
     (qr x mode nil)))
  ([x mode options]
   (call/operation "qr" .qr :list options
     [x :array]
     [mode :text :optional "reduced"])))

(defn ^java.util.List svd
  "Decomposes each `m` by `n` matrix in the last two axes, and gives `U`, the
  singular values in descending order, and `Vᵀ`. Without `full-matrices`, `U`
  and `Vᵀ` keep `min(m, n)` vectors and are not square.

  In each column of `U`, the first element of the greatest magnitude is
  positive. NaN or an infinity is an error.

  Options: `:full-matrices` (default true)."
  {:arglists '([x options?])}
  ([x]
   (svd x nil))
  ([x options]
   (call/operation "svd" .svd :list options
     [x :array]
     [full-matrices :flag :optional true])))

(defn ^NDArray svdvals
  "Gives the singular values of each matrix in the last two axes, in descending
  order. NaN or an infinity is an error."
  [x]
  (call/operation "svdvals" .svdvals :array nil
    [x :array]))

(defn ^java.util.List eigh
  "Gives the eigenvalues of each symmetric or Hermitian matrix in the last two
  axes, in ascending order, and then the eigenvectors as columns. Only one
  triangle is read: the lower if `uplo` is \"L\", and the upper if it is \"U\".

  In each eigenvector, the first element of the greatest magnitude is positive.
  NaN or an infinity is an error.

  Options: `:uplo` (default \"L\")."
  {:arglists '([x options?] [x uplo options?])}
  ([x]
   (eigh x nil nil))
  ([x uplo]
   (if (core/map? uplo)
     (eigh x nil uplo)
     (eigh x uplo nil)))
  ([x uplo options]
   (call/operation "eigh" .eigh :list options
     [x :array]
     [uplo :text :optional "L"])))

(defn ^NDArray eigvalsh
  "Gives the eigenvalues that `eigh` does, without the cost of the eigenvectors.

  Options: `:uplo` (default \"L\")."
  {:arglists '([x options?] [x uplo options?])}
  ([x]
   (eigvalsh x nil nil))
  ([x uplo]
   (if (core/map? uplo)
     (eigvalsh x nil uplo)
     (eigvalsh x uplo nil)))
  ([x uplo options]
   (call/operation "eigvalsh" .eigvalsh :array options
     [x :array]
     [uplo :text :optional "L"])))

(defn ^java.util.List eig
  "Gives the eigenvalues of each square matrix in the last two axes, and the
  eigenvectors as columns of length 1. Both are always complex. The values
  ascend by their real parts, and then by their imaginary parts.

  In each eigenvector, the first element of the greatest magnitude is positive.
  NaN or an infinity is an error. For a symmetric matrix, `eigh` is faster and
  more accurate."
  [x]
  (call/operation "eig" .eig :list nil
    [x :array]))

(defn ^NDArray eigvals
  "Gives the eigenvalues that `eig` does, without the cost of the eigenvectors."
  [x]
  (call/operation "eigvals" .eigvals :array nil
    [x :array]))

(defn ^java.util.List lstsq
  "Finds the shortest solution among those that bring `x @ solution` nearest to
  `b`, which is as in `solve`. It gives the solution, the sum of squared
  residuals for each column of `b`, the rank as `int32`, and the singular
  values.

  Singular values up to `rcond` times the greatest count as zero. By default
  that is 2⁻⁵² times the longer side, or what `pinv` uses if `x` has a
  narrower float dtype than `float64`. A negative one stands for half the gap
  after 1 in the dtype. NaN or an infinity in `x` is an error.

  Options: `:rcond`."
  {:arglists '([x b options?] [x b rcond options?])}
  ([x b]
   (lstsq x b nil nil))
  ([x b rcond]
   (if (core/map? rcond)
     (lstsq x b nil rcond)
     (lstsq x b rcond nil)))
  ([x b rcond options]
   (call/operation "lstsq" .lstsq :list options
     [x :array]
     [b :array]
     [rcond :double :optional])))

(defn ^NDArray pinv
  "Gives the Moore-Penrose pseudoinverse of each matrix in the last two axes.
  Singular values up to `rcond` times the greatest count as zero. NaN or an
  infinity is an error.

  By default `rcond` is just above what rounding the elements can cause. For
  `float32` it is 2⁻²³ times the square root of the shorter side. It is
  2⁻¹⁰ for `float16`, 2⁻⁷ for `bfloat16`, and 1e-15 for any other
  dtype.

  Options: `:rcond`."
  {:arglists '([x options?] [x rcond options?])}
  ([x]
   (pinv x nil nil))
  ([x rcond]
   (if (core/map? rcond)
     (pinv x nil rcond)
     (pinv x rcond nil)))
  ([x rcond options]
   (call/operation "pinv" .pinv :array options
     [x :array]
     [rcond :double :optional])))

;;; Samples and polynomials

(defn ^NDArray interp
  "Gives, as `float64`, the values at `x` of the broken line through the points
  `(xp, fp)`. `xp` must ascend. Beyond its ends the values are `left` and
  `right`, by default the nearest of `fp`.

  Options: `:left`, `:right`."
  {:arglists '([x xp fp options?] [x xp fp left options?] [x xp fp left right options?])}
  ([x xp fp]
   (interp x xp fp nil nil nil))
  ([x xp fp left]
   (if (core/map? left)
     (interp x xp fp nil nil left)
     (interp x xp fp left nil nil)))
  ([x xp fp left right]
   (if (core/map? right)
     (interp x xp fp left nil right)
     (interp x xp fp left right nil)))
  ([x xp fp left right options]
   (call/operation "interp" ND/interp :array options
     [x :array]
     [xp :array]
     [fp :array]
     [left :double :optional]
     [right :double :optional])))

(defn ^NDArray convolve
  "Convolves two vectors. If `mode` is `\"full\"`, the result has every position at
  which they overlap. `\"valid\"` keeps those where they overlap wholly, and
  `\"same\"` as many as the longer has.

  Options: `:mode` (default \"full\")."
  {:arglists '([x other options?] [x other mode options?])}
  ([x other]
   (convolve x other nil nil))
  ([x other mode]
   (if (core/map? mode)
     (convolve x other nil mode)
     (convolve x other mode nil)))
  ([x other mode options]
   (call/operation "convolve" .convolve :array options
     [x :array]
     [other :array]
     [mode :text :optional "full"])))

(defn ^NDArray correlate
  "Gives the sums of `x[n + k] * conj(other[n])` of two vectors, for each shift
  `k`. `mode` is as in `convolve`.

  Options: `:mode` (default \"valid\")."
  {:arglists '([x other options?] [x other mode options?])}
  ([x other]
   (correlate x other nil nil))
  ([x other mode]
   (if (core/map? mode)
     (correlate x other nil mode)
     (correlate x other mode nil)))
  ([x other mode options]
   (call/operation "correlate" .correlate :array options
     [x :array]
     [other :array]
     [mode :text :optional "valid"])))

(defn ^NDArray gradient
  "Estimates the slope along one `axis`, from central differences and from
  one-sided ones at both ends. `spacing` is the distance between samples, or a
  vector with the position of each.

  Options: `:spacing` (default 1.0), `:axis` (default -1)."
  {:arglists '([x options?] [x spacing options?] [x spacing axis options?])}
  ([x]
   (gradient x nil nil nil))
  ([x spacing]
   (if (core/map? spacing)
     (gradient x nil nil spacing)
     (gradient x spacing nil nil)))
  ([x spacing axis]
   (if (core/map? axis)
     (gradient x spacing nil axis)
     (gradient x spacing axis nil)))
  ([x spacing axis options]
   (call/operation "gradient" .gradient :array options
     [x :array]
     [spacing :operand :optional 1.0]
     [axis :int :optional -1])))

(defn ^NDArray trapezoid
  "Integrates along `axis` by the trapezoidal rule. `spacing` is the distance
  between samples, or a vector with the position of each.

  Options: `:spacing` (default 1.0), `:axis` (default -1)."
  {:arglists '([x options?] [x spacing options?] [x spacing axis options?])}
  ([x]
   (trapezoid x nil nil nil))
  ([x spacing]
   (if (core/map? spacing)
     (trapezoid x nil nil spacing)
     (trapezoid x spacing nil nil)))
  ([x spacing axis]
   (if (core/map? axis)
     (trapezoid x spacing nil axis)
     (trapezoid x spacing axis nil)))
  ([x spacing axis options]
   (call/operation "trapezoid" .trapezoid :array options
     [x :array]
     [spacing :operand :optional 1.0]
     [axis :int :optional -1])))

(defn ^NDArray polyval
  "Gives the values at `x` of the polynomial with a vector of `coefficients`, the
  highest power's first."
  [coefficients x]
  (call/operation "polyval" ND/polyval :array nil
    [coefficients :array]
    [x :operand]))

(defn ^NDArray polyfit
  "Gives the `float64` coefficients, the highest power's first, of the polynomial
  of this `degree` that is nearest to the points `(x, y)` in least squares. Each
  column of a matrix `y` gets one."
  [x y degree]
  (call/operation "polyfit" ND/polyfit :array nil
    [x :array]
    [y :array]
    [degree :int]))

;;; Fourier transforms

(defn ^NDArray fft
  "Gives the discrete Fourier transform along `axis`, of any length. With `n`,
  that axis is first cut, or padded with zeros, to so many elements.

  `norm` says which direction divides by the length: `\"backward\"` or
  `\"forward\"`. With `\"ortho\"`, each divides by its square root. `float32` and
  narrower floats give `complex64`, and integers give `complex128`.

  Options: `:n`, `:axis` (default -1), `:norm` (default \"backward\")."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis norm options?])}
  ([x]
   (fft x nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (fft x nil nil nil n)
     (fft x n nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (fft x n nil nil axis)
     (fft x n axis nil nil)))
  ([x n axis norm]
   (if (core/map? norm)
     (fft x n axis nil norm)
     (fft x n axis norm nil)))
  ([x n axis norm options]
   (call/operation "fft" FFT/fft :array options
     [x :array]
     [n :long :optional]
     [axis :int :optional -1]
     [norm :text :optional "backward"])))

(defn ^NDArray ifft
  "Undoes `fft`, whose parameters it has.

  Options: `:n`, `:axis` (default -1), `:norm` (default \"backward\")."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis norm options?])}
  ([x]
   (ifft x nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (ifft x nil nil nil n)
     (ifft x n nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (ifft x n nil nil axis)
     (ifft x n axis nil nil)))
  ([x n axis norm]
   (if (core/map? norm)
     (ifft x n axis nil norm)
     (ifft x n axis norm nil)))
  ([x n axis norm options]
   (call/operation "ifft" FFT/ifft :array options
     [x :array]
     [n :long :optional]
     [axis :int :optional -1]
     [norm :text :optional "backward"])))

(defn ^NDArray rfft
  "Gives the first `n / 2 + 1` elements of the `fft` of a real array, in about
  half the time. The others are their conjugates.

  Options: `:n`, `:axis` (default -1), `:norm` (default \"backward\")."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis norm options?])}
  ([x]
   (rfft x nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (rfft x nil nil nil n)
     (rfft x n nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (rfft x n nil nil axis)
     (rfft x n axis nil nil)))
  ([x n axis norm]
   (if (core/map? norm)
     (rfft x n axis nil norm)
     (rfft x n axis norm nil)))
  ([x n axis norm options]
   (call/operation "rfft" FFT/rfft :array options
     [x :array]
     [n :long :optional]
     [axis :int :optional -1]
     [norm :text :optional "backward"])))

(defn ^NDArray irfft
  "Undoes `rfft`, and gives `n` real elements along `axis`. By default that is `2
  * (m - 1)` for `m` complex ones, so a signal of odd length needs its `n`.

  Options: `:n`, `:axis` (default -1), `:norm` (default \"backward\")."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis norm options?])}
  ([x]
   (irfft x nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (irfft x nil nil nil n)
     (irfft x n nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (irfft x n nil nil axis)
     (irfft x n axis nil nil)))
  ([x n axis norm]
   (if (core/map? norm)
     (irfft x n axis nil norm)
     (irfft x n axis norm nil)))
  ([x n axis norm options]
   (call/operation "irfft" FFT/irfft :array options
     [x :array]
     [n :long :optional]
     [axis :int :optional -1]
     [norm :text :optional "backward"])))

(defn ^NDArray hfft
  "Gives the real spectrum, of `n` elements, of a signal with Hermitian symmetry
  whose first half is `x`. `n` is as in `irfft`.

  Options: `:n`, `:axis` (default -1), `:norm` (default \"backward\")."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis norm options?])}
  ([x]
   (hfft x nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (hfft x nil nil nil n)
     (hfft x n nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (hfft x n nil nil axis)
     (hfft x n axis nil nil)))
  ([x n axis norm]
   (if (core/map? norm)
     (hfft x n axis nil norm)
     (hfft x n axis norm nil)))
  ([x n axis norm options]
   (call/operation "hfft" FFT/hfft :array options
     [x :array]
     [n :long :optional]
     [axis :int :optional -1]
     [norm :text :optional "backward"])))

(defn ^NDArray ihfft
  "Undoes `hfft`.

  Options: `:n`, `:axis` (default -1), `:norm` (default \"backward\")."
  {:arglists '([x options?] [x n options?] [x n axis options?] [x n axis norm options?])}
  ([x]
   (ihfft x nil nil nil nil))
  ([x n]
   (if (core/map? n)
     (ihfft x nil nil nil n)
     (ihfft x n nil nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (ihfft x n nil nil axis)
     (ihfft x n axis nil nil)))
  ([x n axis norm]
   (if (core/map? norm)
     (ihfft x n axis nil norm)
     (ihfft x n axis norm nil)))
  ([x n axis norm options]
   (call/operation "ihfft" FFT/ihfft :array options
     [x :array]
     [n :long :optional]
     [axis :int :optional -1]
     [norm :text :optional "backward"])))

(defn ^NDArray fftn
  "Gives the `fft` along each of `axes`, by default all. With `sizes`, those axes
  are first cut or padded, and by default they are the last ones. A size of -1
  leaves its axis as it is.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (fftn x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (fftn x nil nil nil sizes)
     (fftn x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (fftn x sizes nil nil axes)
     (fftn x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (fftn x sizes axes nil norm)
     (fftn x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "fftn" FFT/fftn :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray ifftn
  "Undoes `fftn`, whose parameters it has.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (ifftn x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (ifftn x nil nil nil sizes)
     (ifftn x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (ifftn x sizes nil nil axes)
     (ifftn x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (ifftn x sizes axes nil norm)
     (ifftn x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "ifftn" FFT/ifftn :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray rfftn
  "As `fftn` for a real array, but halves the last of the `axes` as `rfft` does.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (rfftn x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (rfftn x nil nil nil sizes)
     (rfftn x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (rfftn x sizes nil nil axes)
     (rfftn x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (rfftn x sizes axes nil norm)
     (rfftn x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "rfftn" FFT/rfftn :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray irfftn
  "Undoes `rfftn`. `sizes` are those of the real result, and the last is needed
  if it is odd. If the last is -1, it is as by default in `irfft`.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (irfftn x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (irfftn x nil nil nil sizes)
     (irfftn x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (irfftn x sizes nil nil axes)
     (irfftn x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (irfftn x sizes axes nil norm)
     (irfftn x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "irfftn" FFT/irfftn :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray fft2
  "As `fftn`, by default along the last two axes.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (fft2 x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (fft2 x nil nil nil sizes)
     (fft2 x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (fft2 x sizes nil nil axes)
     (fft2 x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (fft2 x sizes axes nil norm)
     (fft2 x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "fft2" FFT/fft2 :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray ifft2
  "As `ifftn`, by default along the last two axes.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (ifft2 x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (ifft2 x nil nil nil sizes)
     (ifft2 x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (ifft2 x sizes nil nil axes)
     (ifft2 x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (ifft2 x sizes axes nil norm)
     (ifft2 x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "ifft2" FFT/ifft2 :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray rfft2
  "As `rfftn`, by default along the last two axes.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (rfft2 x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (rfft2 x nil nil nil sizes)
     (rfft2 x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (rfft2 x sizes nil nil axes)
     (rfft2 x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (rfft2 x sizes axes nil norm)
     (rfft2 x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "rfft2" FFT/rfft2 :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray irfft2
  "As `irfftn`, by default along the last two axes.

  Options: `:sizes`, `:axes`, `:norm` (default \"backward\")."
  {:arglists '([x options?] [x sizes options?] [x sizes axes options?] [x sizes axes norm options?])}
  ([x]
   (irfft2 x nil nil nil nil))
  ([x sizes]
   (if (core/map? sizes)
     (irfft2 x nil nil nil sizes)
     (irfft2 x sizes nil nil nil)))
  ([x sizes axes]
   (if (core/map? axes)
     (irfft2 x sizes nil nil axes)
     (irfft2 x sizes axes nil nil)))
  ([x sizes axes norm]
   (if (core/map? norm)
     (irfft2 x sizes axes nil norm)
     (irfft2 x sizes axes norm nil)))
  ([x sizes axes norm options]
   (call/operation "irfft2" FFT/irfft2 :array options
     [x :array]
     [sizes :sizes :optional]
     [axes :axes :optional]
     [norm :text :optional "backward"])))

(defn ^NDArray fftfreq
  "Gives the frequency of each element of an `fft` of `n` samples that are
  `spacing` apart, as `float64` by default. Zero comes first, then the positive
  ones, and then the negative ones.

  Options: `:device`, `:dtype`, `:spacing` (default 1.0)."
  {:arglists '([n options?] [n spacing options?])}
  ([n]
   (fftfreq n nil nil))
  ([n spacing]
   (if (core/map? spacing)
     (fftfreq n nil spacing)
     (fftfreq n spacing nil)))
  ([n spacing options]
   (call/operation "fftfreq" FFT/fftfreq :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [spacing :double :optional 1.0])))

(defn ^NDArray rfftfreq
  "As `fftfreq`, for the `n / 2 + 1` elements of an `rfft`. None is negative.

  Options: `:device`, `:dtype`, `:spacing` (default 1.0)."
  {:arglists '([n options?] [n spacing options?])}
  ([n]
   (rfftfreq n nil nil))
  ([n spacing]
   (if (core/map? spacing)
     (rfftfreq n nil spacing)
     (rfftfreq n spacing nil)))
  ([n spacing options]
   (call/operation "rfftfreq" FFT/rfftfreq :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [spacing :double :optional 1.0])))

(defn ^NDArray fftshift
  "Moves the frequency zero from the start to the middle of `axes`, by default
  all.

  Options: `:axes`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (fftshift x nil nil))
  ([x axes]
   (if (core/map? axes)
     (fftshift x nil axes)
     (fftshift x axes nil)))
  ([x axes options]
   (call/operation "fftshift" FFT/fftshift :array options
     [x :array]
     [axes :axes :optional])))

(defn ^NDArray ifftshift
  "Undoes `fftshift`, which differs from it on an axis of odd length.

  Options: `:axes`."
  {:arglists '([x options?] [x axes options?])}
  ([x]
   (ifftshift x nil nil))
  ([x axes]
   (if (core/map? axes)
     (ifftshift x nil axes)
     (ifftshift x axes nil)))
  ([x axes options]
   (call/operation "ifftshift" FFT/ifftshift :array options
     [x :array]
     [axes :axes :optional])))

;;; Windows and spectrograms

(defn ^NDArray hanning
  "Makes Hann's window of `n` points, as `float64` by default. It is symmetric,
  as NumPy's is. A `periodic` one is the first `n` points of `n + 1`, as
  PyTorch's is, and suits spectra best.

  Options: `:device`, `:dtype`, `:periodic` (default false)."
  {:arglists '([n options?])}
  ([n]
   (hanning n nil))
  ([n options]
   (call/operation "hanning" FFT/hanning :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [periodic :flag :optional false])))

(defn ^NDArray hamming
  "As `hanning`, for Hamming's window.

  Options: `:device`, `:dtype`, `:periodic` (default false)."
  {:arglists '([n options?])}
  ([n]
   (hamming n nil))
  ([n options]
   (call/operation "hamming" FFT/hamming :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [periodic :flag :optional false])))

(defn ^NDArray blackman
  "As `hanning`, for Blackman's window.

  Options: `:device`, `:dtype`, `:periodic` (default false)."
  {:arglists '([n options?])}
  ([n]
   (blackman n nil))
  ([n options]
   (call/operation "blackman" FFT/blackman :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [periodic :flag :optional false])))

(defn ^NDArray bartlett
  "As `hanning`, for the triangular window.

  Options: `:device`, `:dtype`, `:periodic` (default false)."
  {:arglists '([n options?])}
  ([n]
   (bartlett n nil))
  ([n options]
   (call/operation "bartlett" FFT/bartlett :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [periodic :flag :optional false])))

(defn ^NDArray kaiser
  "As `hanning`, for Kaiser's window. A greater `beta`, up to 700, makes it
  narrower.

  Options: `:device`, `:dtype`, `:periodic` (default false)."
  {:arglists '([n beta options?])}
  ([n beta]
   (kaiser n beta nil))
  ([n beta options]
   (call/operation "kaiser" FFT/kaiser :array options
     [device :device :optional]
     [dtype :dtype :optional]
     [n :long]
     [beta :double]
     [periodic :flag :optional false])))

(defn ^NDArray stft
  "Gives the spectrum of each frame of `n` samples along the last axis, as
  PyTorch's `stft` does. The result is shaped `(..., frequencies, frames)`. A
  real signal has the frequencies of `rfft`.

  Frames start `hop` samples apart, by default `n / 4`. Each is multiplied by
  any `window`, which is centred in it if it is shorter. With `center`, the
  signal is first extended by `n / 2` at both ends, in a `pad-mode` of `pad`.
  `normalized` divides by the square root of `n`. The window is converted to the
  signal's dtype.

  Options: `:hop`, `:window`, `:center` (default true), `:pad-mode` (default
  \"reflect\"), `:normalized` (default false)."
  {:arglists '([x n options?] [x n hop options?] [x n hop window options?] [x n hop window pad-mode options?])}
  ([x n]
   (stft x n nil nil nil nil))
  ([x n hop]
   (if (core/map? hop)
     (stft x n nil nil nil hop)
     (stft x n hop nil nil nil)))
  ([x n hop window]
   (if (core/map? window)
     (stft x n hop nil nil window)
     (stft x n hop window nil nil)))
  ([x n hop window pad-mode]
   (if (core/map? pad-mode)
     (stft x n hop window nil pad-mode)
     (stft x n hop window pad-mode nil)))
  ([x n hop window pad-mode options]
   (call/operation "stft" FFT/stft :array options
     [x :array]
     [n :long]
     [hop :long :optional]
     [window :array :optional]
     [center :flag :optional true]
     [pad-mode :text :optional "reflect"]
     [normalized :flag :optional false])))

(defn ^NDArray istft
  "Undoes the `stft` of a real signal, given the same `n`, `hop`, `window`,
  `center` and `normalized`. With a `length`, the signal is cut or padded to
  that.

  Options: `:hop`, `:window`, `:center` (default true), `:normalized` (default
  false), `:length`."
  {:arglists '([x n options?] [x n hop options?] [x n hop window options?] [x n hop window length options?])}
  ([x n]
   (istft x n nil nil nil nil))
  ([x n hop]
   (if (core/map? hop)
     (istft x n nil nil nil hop)
     (istft x n hop nil nil nil)))
  ([x n hop window]
   (if (core/map? window)
     (istft x n hop nil nil window)
     (istft x n hop window nil nil)))
  ([x n hop window length]
   (if (core/map? length)
     (istft x n hop window nil length)
     (istft x n hop window length nil)))
  ([x n hop window length options]
   (call/operation "istft" FFT/istft :array options
     [x :array]
     [n :long]
     [hop :long :optional]
     [window :array :optional]
     [center :flag :optional true]
     [normalized :flag :optional false]
     [length :long :optional])))

;;; Neural networks

(defn ^NDArray linear
  "Gives `x` times the transposed `weight`, plus any `bias`. As in PyTorch, the
  weight is shaped `(outputs, inputs)`, and the inputs are the last axis of `x`.

  Options: `:bias`."
  {:arglists '([x weight options?] [x weight bias options?])}
  ([x weight]
   (linear x weight nil nil))
  ([x weight bias]
   (if (core/map? bias)
     (linear x weight nil bias)
     (linear x weight bias nil)))
  ([x weight bias options]
   (call/operation "linear" .linear :array options
     [x :array]
     [weight :array]
     [bias :array :optional])))

(defn ^NDArray one-hot
  "Gives each of the integer `labels` a new last axis, which is 1 at the label
  and 0 elsewhere. By default that has one more of the `classes` than the
  greatest label, and is `int64`.

  Options: `:classes`, `:dtype`."
  {:arglists '([labels options?] [labels classes options?])}
  ([labels]
   (one-hot labels nil nil))
  ([labels classes]
   (if (core/map? classes)
     (one-hot labels nil classes)
     (one-hot labels classes nil)))
  ([labels classes options]
   (call/operation "one-hot" .oneHot :array options
     [labels :array]
     [classes :long :optional]
     [dtype :dtype :optional])))

(defn ^NDArray normalize
  "Divides each vector along `axis` by its norm of order `p`, or by `eps` if that
  is greater.

  Options: `:p` (default 2.0), `:axis` (default 1), `:eps` (default 1e-12)."
  {:arglists '([x options?] [x p options?] [x p axis options?] [x p axis eps options?])}
  ([x]
   (normalize x nil nil nil nil))
  ([x p]
   (if (core/map? p)
     (normalize x nil nil nil p)
     (normalize x p nil nil nil)))
  ([x p axis]
   (if (core/map? axis)
     (normalize x p nil nil axis)
     (normalize x p axis nil nil)))
  ([x p axis eps]
   (if (core/map? eps)
     (normalize x p axis nil eps)
     (normalize x p axis eps nil)))
  ([x p axis eps options]
   (call/operation "normalize" .normalize :array options
     [x :array]
     [p :double :optional 2.0]
     [axis :int :optional 1]
     [eps :double :optional 1e-12])))

(defn ^NDArray softmax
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
   (call/operation "softmax" .softmax :array options
     [x :array]
     [axis :int :optional -1])))

(defn ^NDArray log-softmax
  "Gives the logarithm of the softmax along `axis`. It stays finite where the
  softmax is too small to tell from zero.

  Options: `:axis` (default -1)."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (log-softmax x nil nil))
  ([x axis]
   (if (core/map? axis)
     (log-softmax x nil axis)
     (log-softmax x axis nil)))
  ([x axis options]
   (call/operation "log-softmax" .logSoftmax :array options
     [x :array]
     [axis :int :optional -1])))

(defn ^NDArray layer-norm
  "Gives `(x - mean) / sqrt(variance + eps) * weight + bias`, with the mean and
  the biased variance of the last axis. `weight` and `bias` are vectors as long
  as that axis.

  Options: `:weight`, `:bias`, `:eps` (default 1e-5)."
  {:arglists '([x options?] [x weight options?] [x weight bias options?] [x weight bias eps options?])}
  ([x]
   (layer-norm x nil nil nil nil))
  ([x weight]
   (if (core/map? weight)
     (layer-norm x nil nil nil weight)
     (layer-norm x weight nil nil nil)))
  ([x weight bias]
   (if (core/map? bias)
     (layer-norm x weight nil nil bias)
     (layer-norm x weight bias nil nil)))
  ([x weight bias eps]
   (if (core/map? eps)
     (layer-norm x weight bias nil eps)
     (layer-norm x weight bias eps nil)))
  ([x weight bias eps options]
   (call/operation "layer-norm" .layerNorm :array options
     [x :array]
     [weight :array :optional]
     [bias :array :optional]
     [eps :double :optional 1e-5])))

(defn ^NDArray rms-norm
  "Gives `x / sqrt(mean(x * x) + eps) * weight + bias`, with the mean of the last
  axis. `weight` and `bias` are vectors as long as that axis.

  By default `eps` is the gap after 1 in `float64` for a result of that dtype,
  and otherwise in `float32`.

  Options: `:weight`, `:bias`, `:eps`."
  {:arglists '([x options?] [x weight options?] [x weight bias options?] [x weight bias eps options?])}
  ([x]
   (rms-norm x nil nil nil nil))
  ([x weight]
   (if (core/map? weight)
     (rms-norm x nil nil nil weight)
     (rms-norm x weight nil nil nil)))
  ([x weight bias]
   (if (core/map? bias)
     (rms-norm x weight nil nil bias)
     (rms-norm x weight bias nil nil)))
  ([x weight bias eps]
   (if (core/map? eps)
     (rms-norm x weight bias nil eps)
     (rms-norm x weight bias eps nil)))
  ([x weight bias eps options]
   (call/operation "rms-norm" .rmsNorm :array options
     [x :array]
     [weight :array :optional]
     [bias :array :optional]
     [eps :double :optional])))

(defn ^NDArray scaled-dot-product-attention
  "Gives `softmax(scale * matmul(query, transposed key) + mask)` times `value`,
  for shapes `(..., queries, features)`, `(..., keys, features)` and `(...,
  keys, outputs)` whose leading axes broadcast. By default `scale` is `1 /
  sqrt(features)`.

  `mask` broadcasts to `(..., queries, keys)`. A float mask is added to the
  scores, and a boolean one is true where a query may see a key. With `causal`,
  query `i` also sees no key after key `i`. A query that sees no key gives
  zeros. For queries that follow cached keys, use `causalAttention`.

  The scores are computed a few queries at a time, so memory grows only in
  proportion to the number of keys.

  Options: `:mask`, `:causal` (default false), `:scale`."
  {:arglists '([query key value options?] [query key value mask options?] [query key value mask scale options?])}
  ([query key value]
   (scaled-dot-product-attention query key value nil nil nil))
  ([query key value mask]
   (if (core/map? mask)
     (scaled-dot-product-attention query key value nil nil mask)
     (scaled-dot-product-attention query key value mask nil nil)))
  ([query key value mask scale]
   (if (core/map? scale)
     (scaled-dot-product-attention query key value mask nil scale)
     (scaled-dot-product-attention query key value mask scale nil)))
  ([query key value mask scale options]
   (call/operation "scaled-dot-product-attention" ND/scaledDotProductAttention :array options
     [query :array]
     [key :array]
     [value :array]
     [mask :array :optional]
     [causal :flag :optional false]
     [scale :double :optional])))

(defn ^NDArray stop-gradient
  "Gives the same values, which any gradient takes as constants."
  [x]
  (call/operation "stop-gradient" .stopGradient :array nil
    [x :array]))

(defn ^NDArray dropout
  "Sets each element of `x` to zero with probability `p`, and divides the others
  by `1 - p`, which keeps the expected value.

  Options: `:p` (default 0.5)."
  {:arglists '([generator x options?] [generator x p options?])}
  ([generator x]
   (dropout generator x nil nil))
  ([generator x p]
   (if (core/map? p)
     (dropout generator x nil p)
     (dropout generator x p nil)))
  ([generator x p options]
   (call/operation "dropout" .dropout :array options
     [generator :generator]
     [x :array]
     [p :double :optional 0.5])))

;;; Decoding with a cache

(defn ^NDArray rotary
  "Gives the rotary embedding of `x`: each pair of features on its last axis is
  turned by its position times that pair's frequency. `positions` broadcasts to
  the other axes of `x`.

  Of `n` pairs, the frequency of pair `i` is `base` to the power `-i / n`, where
  `base` is 10000 by default. Or give `n` `frequencies` of your own. Any
  features after the first `2 * n` stay as they are. Pair `i` is features `i`
  and `i + n`, as in `transformers`. If `interleaved`, it is features `2 * i`
  and `2 * i + 1`, as in Meta's and GGUF's Llama.

  Options: `:frequencies`, `:interleaved` (default false), `:base`."
  {:arglists '([x positions options?] [x positions frequencies options?] [x positions frequencies base options?])}
  ([x positions]
   (rotary x positions nil nil nil))
  ([x positions frequencies]
   (if (core/map? frequencies)
     (rotary x positions nil nil frequencies)
     (rotary x positions frequencies nil nil)))
  ([x positions frequencies base]
   (if (core/map? base)
     (rotary x positions frequencies nil base)
     (rotary x positions frequencies base nil)))
  ([x positions frequencies base options]
   (call/operation "rotary" .rotary :array options
     [x :array]
     [positions :array]
     [frequencies :array :optional]
     [interleaved :flag :optional false]
     [base :double :optional])))

(defn ^NDArray causal-attention
  "Gives causal attention over a cache, for shapes `(..., heads, queries,
  features)`, `(..., groups, keys, features)` and `(..., groups, keys,
  outputs)`. The heads are divided evenly and in order among the groups. By
  default `scale` is `1 / sqrt(features)`.

  Query `i` stands at position `offset + i`, and sees the keys up to and
  including that one. The integer array `offset` broadcasts to the axes before
  the heads. By default the last query stands at the last key. With a `window`
  above 0, a query sees only that many keys, which end with its own. A query
  that sees no key gives zeros.

  A key that no query sees costs nothing and may hold anything, so a cache can
  have spare room. A cache of 16-bit floats is read as it is stored. Memory
  grows only in proportion to the length.

  Options: `:offset`, `:window` (default 0), `:scale`."
  {:arglists '([query key value options?] [query key value offset options?] [query key value offset window options?] [query key value offset window scale options?])}
  ([query key value]
   (causal-attention query key value nil nil nil nil))
  ([query key value offset]
   (if (core/map? offset)
     (causal-attention query key value nil nil nil offset)
     (causal-attention query key value offset nil nil nil)))
  ([query key value offset window]
   (if (core/map? window)
     (causal-attention query key value offset nil nil window)
     (causal-attention query key value offset window nil nil)))
  ([query key value offset window scale]
   (if (core/map? scale)
     (causal-attention query key value offset window nil scale)
     (causal-attention query key value offset window scale nil)))
  ([query key value offset window scale options]
   (call/operation "causal-attention" ND/causalAttention :array options
     [query :array]
     [key :array]
     [value :array]
     [offset :array :optional]
     [window :long :optional 0]
     [scale :double :optional])))

;;; Quantised weights

(defn ^NDArray quantize
  "Gives the `uint8` blocks that hold the last axis of `weight` in one of GGUF's
  formats: `Q8_0`, `Q4_0`, `Q4_1`, `Q5_0`, `Q5_1`, `Q4_K`, `Q5_K` or `Q6_K`.
  That axis must be a multiple of 32 long, or of 256 for the last three.
  `QuantizedMatrix` keeps blocks and their format together."
  [weight format]
  (call/operation "quantize" ND/quantize :array nil
    [weight :array]
    [format :text]))

(defn ^NDArray dequantize
  "Gives the `float32` weights that the `uint8` `blocks` hold along their last
  axis."
  [blocks format]
  (call/operation "dequantize" ND/dequantize :array nil
    [blocks :array]
    [format :text]))

(defn ^NDArray quantized-linear
  "As `linear`, with the matrix of weights that `blocks` holds. The blocks are
  read as they are.

  On the CPU, each 32 inputs are first rounded to 8 bits and a scale, as
  llama.cpp rounds them. That moves a result by about half a percent of its
  typical size. `float64` inputs are not rounded. A gradient reaches `x` and
  `bias`, and takes no account of the rounding.

  Options: `:bias`."
  {:arglists '([x blocks format options?] [x blocks format bias options?])}
  ([x blocks format]
   (quantized-linear x blocks format nil nil))
  ([x blocks format bias]
   (if (core/map? bias)
     (quantized-linear x blocks format nil bias)
     (quantized-linear x blocks format bias nil)))
  ([x blocks format bias options]
   (call/operation "quantized-linear" ND/quantizedLinear :array options
     [x :array]
     [blocks :array]
     [format :text]
     [bias :array :optional])))

;;; Integer products

(defn ^NDArray matmul-integer
  "Gives `matmul(x - zero_point, other - other_zero_point)` for arrays of `int8`
  or `uint8`, summed in `int32`. A zero point has the dtype of its array,
  broadcasts to it, and is zero by default.

  It is fastest where `other` is a matrix, `x` has one zero point, and `other`
  has one or has one for each column.

  Options: `:zero-point`, `:other-zero-point`."
  {:arglists '([x other options?] [x other zero-point options?] [x other zero-point other-zero-point options?])}
  ([x other]
   (matmul-integer x other nil nil nil))
  ([x other zero-point]
   (if (core/map? zero-point)
     (matmul-integer x other nil nil zero-point)
     (matmul-integer x other zero-point nil nil)))
  ([x other zero-point other-zero-point]
   (if (core/map? other-zero-point)
     (matmul-integer x other zero-point nil other-zero-point)
     (matmul-integer x other zero-point other-zero-point nil)))
  ([x other zero-point other-zero-point options]
   (call/operation "matmul-integer" ND/matmulInteger :array options
     [x :array]
     [other :array]
     [zero-point :array :optional]
     [other-zero-point :array :optional])))

(defn ^NDArray conv2d-integer
  "Gives `conv2d` of `x - zero_point` with `weight - weight_zero_point`, for
  arrays of `int8` or `uint8`, summed in `int32`. A zero point has the dtype of
  its array, and is zero by default. The images have one, and the weight has one
  or has one for each filter.

  Options: `:zero-point`, `:weight-zero-point`, `:stride` (default 1),
  `:padding` (default 0), `:dilation` (default 1), `:groups` (default 1)."
  {:arglists '([x weight options?] [x weight zero-point options?] [x weight zero-point weight-zero-point options?] [x weight zero-point weight-zero-point stride options?] [x weight zero-point weight-zero-point stride padding options?] [x weight zero-point weight-zero-point stride padding dilation options?] [x weight zero-point weight-zero-point stride padding dilation groups options?])}
  ([x weight]
   (conv2d-integer x weight nil nil nil nil nil nil nil))
  ([x weight zero-point]
   (if (core/map? zero-point)
     (conv2d-integer x weight nil nil nil nil nil nil zero-point)
     (conv2d-integer x weight zero-point nil nil nil nil nil nil)))
  ([x weight zero-point weight-zero-point]
   (if (core/map? weight-zero-point)
     (conv2d-integer x weight zero-point nil nil nil nil nil weight-zero-point)
     (conv2d-integer x weight zero-point weight-zero-point nil nil nil nil nil)))
  ([x weight zero-point weight-zero-point stride]
   (if (core/map? stride)
     (conv2d-integer x weight zero-point weight-zero-point nil nil nil nil stride)
     (conv2d-integer x weight zero-point weight-zero-point stride nil nil nil nil)))
  ([x weight zero-point weight-zero-point stride padding]
   (if (core/map? padding)
     (conv2d-integer x weight zero-point weight-zero-point stride nil nil nil padding)
     (conv2d-integer x weight zero-point weight-zero-point stride padding nil nil nil)))
  ([x weight zero-point weight-zero-point stride padding dilation]
   (if (core/map? dilation)
     (conv2d-integer x weight zero-point weight-zero-point stride padding nil nil dilation)
     (conv2d-integer x weight zero-point weight-zero-point stride padding dilation nil nil)))
  ([x weight zero-point weight-zero-point stride padding dilation groups]
   (if (core/map? groups)
     (conv2d-integer x weight zero-point weight-zero-point stride padding dilation nil groups)
     (conv2d-integer x weight zero-point weight-zero-point stride padding dilation groups nil)))
  ([x weight zero-point weight-zero-point stride padding dilation groups options]
   (call/operation "conv2d-integer" ND/conv2dInteger :array options
     [x :array]
     [weight :array]
     [zero-point :array :optional]
     [weight-zero-point :array :optional]
     [stride :pair :optional 1]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [groups :int :optional 1])))

(defn ^NDArray block-linear
  "As `linear`, with weights that are stored as in ONNX Runtime's `MatMulNBits`.
  A weight is a code of 2, 4 or 8 `bits`, less the zero point of its block,
  times the scale of its block.

  `codes` is `uint8`, shaped `(outputs, blocks, bytes)`, with a byte's first
  code in its lowest bits. Codes of 8 bits may also be `int8`. The last block
  may have more codes than `x` has inputs. `scales` and `zero-points` broadcast
  to `(outputs, blocks)`. By default, a zero point is the middle of the codes'
  range. The inputs are not rounded.

  Options: `:zero-points`, `:bits` (default 4)."
  {:arglists '([x codes scales options?] [x codes scales zero-points options?] [x codes scales zero-points bits options?])}
  ([x codes scales]
   (block-linear x codes scales nil nil nil))
  ([x codes scales zero-points]
   (if (core/map? zero-points)
     (block-linear x codes scales nil nil zero-points)
     (block-linear x codes scales zero-points nil nil)))
  ([x codes scales zero-points bits]
   (if (core/map? bits)
     (block-linear x codes scales zero-points nil bits)
     (block-linear x codes scales zero-points bits nil)))
  ([x codes scales zero-points bits options]
   (call/operation "block-linear" ND/blockLinear :array options
     [x :array]
     [codes :array]
     [scales :array]
     [zero-points :array :optional]
     [bits :int :optional 4])))

;;; Decision trees

(defn ^NDArray tree-ensemble
  "Sends each row of `x` down some decision trees, and joins the leaves that it
  reaches into so many `outputs`. `aggregate` is `\"sum\"`, `\"min\"` or `\"max\"`.

  A row of `nodes` has four integers. The first is a column of `x`. The others
  say where to go if that element is at most the node's threshold, if it is
  greater, and if it is NaN. Each is a later node, or `-1 - n` for row `n` of
  `leaves`.

  A row of `trees` has two integers: where the tree starts, and the output that
  takes the first value of its leaf. Any further values go to the outputs that
  follow.

  It computes in `float64` if any operand has that dtype, and otherwise in
  `float32`. It runs on the CPU, and has no gradient.

  Options: `:aggregate` (default \"sum\")."
  {:arglists '([x nodes thresholds leaves trees outputs options?] [x nodes thresholds leaves trees outputs aggregate options?])}
  ([x nodes thresholds leaves trees outputs]
   (tree-ensemble x nodes thresholds leaves trees outputs nil nil))
  ([x nodes thresholds leaves trees outputs aggregate]
   (if (core/map? aggregate)
     (tree-ensemble x nodes thresholds leaves trees outputs nil aggregate)
     (tree-ensemble x nodes thresholds leaves trees outputs aggregate nil)))
  ([x nodes thresholds leaves trees outputs aggregate options]
   (call/operation "tree-ensemble" ND/treeEnsemble :array options
     [x :array]
     [nodes :array]
     [thresholds :array]
     [leaves :array]
     [trees :array]
     [outputs :int]
     [aggregate :text :optional "sum"])))

;;; Activations

(defn ^NDArray sigmoid
  "Gives `1 / (1 + exp(-x))` for each element, within 3 ULP."
  [x]
  (call/operation "sigmoid" .sigmoid :array nil
    [x :array]))

(defn ^NDArray relu
  "Replaces negative elements with zero. NaN stays."
  [x]
  (call/operation "relu" .relu :array nil
    [x :array]))

(defn ^NDArray silu
  "Gives `x * sigmoid(x)` for each element, within 4 ULP."
  [x]
  (call/operation "silu" .silu :array nil
    [x :array]))

(defn ^NDArray gelu
  "Gives `x * (1 + erf(x / sqrt(2))) / 2` for each element, within 8 ULP, if
  `approximate` is `\"none\"`.

  If it is `\"tanh\"`, `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))` stands in for
  `erf`. That is faster and off by less than 0.0005.

  Options: `:approximate` (default \"none\")."
  {:arglists '([x options?] [x approximate options?])}
  ([x]
   (gelu x nil nil))
  ([x approximate]
   (if (core/map? approximate)
     (gelu x nil approximate)
     (gelu x approximate nil)))
  ([x approximate options]
   (call/operation "gelu" .gelu :array options
     [x :array]
     [approximate :text :optional "none"])))

(defn ^NDArray erf
  "Gives the error function of each element, within 2 ULP."
  [x]
  (call/operation "erf" .erf :array nil
    [x :array]))

(defn ^NDArray leaky-relu
  "Gives `x` where it is positive, and `x * negative_slope` elsewhere.

  Options: `:negative-slope` (default 0.01)."
  {:arglists '([x options?] [x negative-slope options?])}
  ([x]
   (leaky-relu x nil nil))
  ([x negative-slope]
   (if (core/map? negative-slope)
     (leaky-relu x nil negative-slope)
     (leaky-relu x negative-slope nil)))
  ([x negative-slope options]
   (call/operation "leaky-relu" .leakyRelu :array options
     [x :array]
     [negative-slope :double :optional 0.01])))

(defn ^NDArray elu
  "Gives `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere.

  Options: `:alpha` (default 1.0)."
  {:arglists '([x options?] [x alpha options?])}
  ([x]
   (elu x nil nil))
  ([x alpha]
   (if (core/map? alpha)
     (elu x nil alpha)
     (elu x alpha nil)))
  ([x alpha options]
   (call/operation "elu" .elu :array options
     [x :array]
     [alpha :double :optional 1.0])))

(defn ^NDArray softplus
  "Gives `log(1 + exp(beta * x)) / beta` for each element, or `x` itself where
  `beta * x` is above `threshold`.

  Options: `:beta` (default 1.0), `:threshold` (default 20.0)."
  {:arglists '([x options?] [x beta options?] [x beta threshold options?])}
  ([x]
   (softplus x nil nil nil))
  ([x beta]
   (if (core/map? beta)
     (softplus x nil nil beta)
     (softplus x beta nil nil)))
  ([x beta threshold]
   (if (core/map? threshold)
     (softplus x beta nil threshold)
     (softplus x beta threshold nil)))
  ([x beta threshold options]
   (call/operation "softplus" .softplus :array options
     [x :array]
     [beta :double :optional 1.0]
     [threshold :double :optional 20.0])))

(defn ^NDArray logsigmoid
  "Gives the logarithm of the sigmoid of each element, which stays finite for
  very negative ones."
  [x]
  (call/operation "logsigmoid" .logsigmoid :array nil
    [x :array]))

(defn ^NDArray hardsigmoid
  "Gives `(x + 3) / 6` for each element, limited to the range from 0 to 1."
  [x]
  (call/operation "hardsigmoid" .hardsigmoid :array nil
    [x :array]))

(defn ^NDArray hardswish
  "Gives `x * hardsigmoid(x)` for each element."
  [x]
  (call/operation "hardswish" .hardswish :array nil
    [x :array]))

(defn ^NDArray glu
  "Cuts `axis` in two, and gives the first half times the sigmoid of the second.

  Options: `:axis` (default -1)."
  {:arglists '([x options?] [x axis options?])}
  ([x]
   (glu x nil nil))
  ([x axis]
   (if (core/map? axis)
     (glu x nil axis)
     (glu x axis nil)))
  ([x axis options]
   (call/operation "glu" .glu :array options
     [x :array]
     [axis :int :optional -1])))

;;; Normalising channels

(defn ^NDArray batch-norm
  "Gives `(x - mean) / sqrt(variance + eps) * weight + bias`, for `x` shaped
  `(batch, channels, ...)`. The other four have an element for each channel.

  With no `running-mean` and `running-var`, it uses the batch's own mean and
  biased variance, as PyTorch does in training. It changes no array, so training
  must update those two itself.

  Options: `:running-mean`, `:running-var`, `:weight`, `:bias`, `:eps` (default
  1e-5)."
  {:arglists '([x options?] [x running-mean options?] [x running-mean running-var options?] [x running-mean running-var weight options?] [x running-mean running-var weight bias options?] [x running-mean running-var weight bias eps options?])}
  ([x]
   (batch-norm x nil nil nil nil nil nil))
  ([x running-mean]
   (if (core/map? running-mean)
     (batch-norm x nil nil nil nil nil running-mean)
     (batch-norm x running-mean nil nil nil nil nil)))
  ([x running-mean running-var]
   (if (core/map? running-var)
     (batch-norm x running-mean nil nil nil nil running-var)
     (batch-norm x running-mean running-var nil nil nil nil)))
  ([x running-mean running-var weight]
   (if (core/map? weight)
     (batch-norm x running-mean running-var nil nil nil weight)
     (batch-norm x running-mean running-var weight nil nil nil)))
  ([x running-mean running-var weight bias]
   (if (core/map? bias)
     (batch-norm x running-mean running-var weight nil nil bias)
     (batch-norm x running-mean running-var weight bias nil nil)))
  ([x running-mean running-var weight bias eps]
   (if (core/map? eps)
     (batch-norm x running-mean running-var weight bias nil eps)
     (batch-norm x running-mean running-var weight bias eps nil)))
  ([x running-mean running-var weight bias eps options]
   (call/operation "batch-norm" .batchNorm :array options
     [x :array]
     [running-mean :array :optional]
     [running-var :array :optional]
     [weight :array :optional]
     [bias :array :optional]
     [eps :double :optional 1e-5])))

(defn ^NDArray group-norm
  "Divides the channels of `x`, shaped `(batch, channels, ...)`, evenly into
  `groups`. It gives each group of each sample a mean of 0 and a variance of 1,
  as `layerNorm` does. `weight` and `bias` have an element for each channel.

  Options: `:weight`, `:bias`, `:eps` (default 1e-5)."
  {:arglists '([x groups options?] [x groups weight options?] [x groups weight bias options?] [x groups weight bias eps options?])}
  ([x groups]
   (group-norm x groups nil nil nil nil))
  ([x groups weight]
   (if (core/map? weight)
     (group-norm x groups nil nil nil weight)
     (group-norm x groups weight nil nil nil)))
  ([x groups weight bias]
   (if (core/map? bias)
     (group-norm x groups weight nil nil bias)
     (group-norm x groups weight bias nil nil)))
  ([x groups weight bias eps]
   (if (core/map? eps)
     (group-norm x groups weight bias nil eps)
     (group-norm x groups weight bias eps nil)))
  ([x groups weight bias eps options]
   (call/operation "group-norm" .groupNorm :array options
     [x :array]
     [groups :int]
     [weight :array :optional]
     [bias :array :optional]
     [eps :double :optional 1e-5])))

(defn ^NDArray instance-norm
  "As `groupNorm`, with each channel as a group of its own.

  Options: `:weight`, `:bias`, `:eps` (default 1e-5)."
  {:arglists '([x options?] [x weight options?] [x weight bias options?] [x weight bias eps options?])}
  ([x]
   (instance-norm x nil nil nil nil))
  ([x weight]
   (if (core/map? weight)
     (instance-norm x nil nil nil weight)
     (instance-norm x weight nil nil nil)))
  ([x weight bias]
   (if (core/map? bias)
     (instance-norm x weight nil nil bias)
     (instance-norm x weight bias nil nil)))
  ([x weight bias eps]
   (if (core/map? eps)
     (instance-norm x weight bias nil eps)
     (instance-norm x weight bias eps nil)))
  ([x weight bias eps options]
   (call/operation "instance-norm" .instanceNorm :array options
     [x :array]
     [weight :array :optional]
     [bias :array :optional]
     [eps :double :optional 1e-5])))

;;; Losses

(defn ^NDArray cross-entropy
  "Gives `-log(softmax(logits))` at each of the integer `labels`. The logits are
  shaped `(classes)` or `(samples, classes, ...)`, and the labels likewise
  without the classes. A label equal to `ignore-index` has no loss, and does not
  count towards the mean.

  `reduction` is `\"mean\"`, `\"sum\"`, or `\"none\"` for each label's own loss.
  `weight` has a factor for each class, and the mean is then divided by the
  labels' total weight. `label-smoothing` spreads that fraction of each label
  evenly over all the classes.

  Options: `:reduction` (default \"mean\"), `:ignore-index` (default -100),
  `:weight`, `:label-smoothing`."
  {:arglists '([logits labels options?] [logits labels reduction options?] [logits labels reduction ignore-index options?] [logits labels reduction ignore-index weight options?] [logits labels reduction ignore-index weight label-smoothing options?])}
  ([logits labels]
   (cross-entropy logits labels nil nil nil nil nil))
  ([logits labels reduction]
   (if (core/map? reduction)
     (cross-entropy logits labels nil nil nil nil reduction)
     (cross-entropy logits labels reduction nil nil nil nil)))
  ([logits labels reduction ignore-index]
   (if (core/map? ignore-index)
     (cross-entropy logits labels reduction nil nil nil ignore-index)
     (cross-entropy logits labels reduction ignore-index nil nil nil)))
  ([logits labels reduction ignore-index weight]
   (if (core/map? weight)
     (cross-entropy logits labels reduction ignore-index nil nil weight)
     (cross-entropy logits labels reduction ignore-index weight nil nil)))
  ([logits labels reduction ignore-index weight label-smoothing]
   (if (core/map? label-smoothing)
     (cross-entropy logits labels reduction ignore-index weight nil label-smoothing)
     (cross-entropy logits labels reduction ignore-index weight label-smoothing nil)))
  ([logits labels reduction ignore-index weight label-smoothing options]
   (call/operation "cross-entropy" .crossEntropy :array options
     [logits :array]
     [labels :array]
     [reduction :text :optional "mean"]
     [ignore-index :long :optional -100]
     [weight :array :optional]
     [label-smoothing :double :optional])))

(defn ^NDArray binary-cross-entropy-with-logits
  "Gives the cross-entropy between `sigmoid(logits)` and the probabilities in
  `target`, which has the same shape. Large logits do not overflow. `reduction`
  is as in `crossEntropy`.

  `weight` multiplies each loss, and `pos-weight` the part of it that is for a
  target of 1. Both are broadcast.

  Options: `:reduction` (default \"mean\"), `:weight`, `:pos-weight`."
  {:arglists '([logits target options?] [logits target reduction options?] [logits target reduction weight options?] [logits target reduction weight pos-weight options?])}
  ([logits target]
   (binary-cross-entropy-with-logits logits target nil nil nil nil))
  ([logits target reduction]
   (if (core/map? reduction)
     (binary-cross-entropy-with-logits logits target nil nil nil reduction)
     (binary-cross-entropy-with-logits logits target reduction nil nil nil)))
  ([logits target reduction weight]
   (if (core/map? weight)
     (binary-cross-entropy-with-logits logits target reduction nil nil weight)
     (binary-cross-entropy-with-logits logits target reduction weight nil nil)))
  ([logits target reduction weight pos-weight]
   (if (core/map? pos-weight)
     (binary-cross-entropy-with-logits logits target reduction weight nil pos-weight)
     (binary-cross-entropy-with-logits logits target reduction weight pos-weight nil)))
  ([logits target reduction weight pos-weight options]
   (call/operation "binary-cross-entropy-with-logits" .binaryCrossEntropyWithLogits :array options
     [logits :array]
     [target :array]
     [reduction :text :optional "mean"]
     [weight :array :optional]
     [pos-weight :array :optional])))

(defn ^NDArray mse-loss
  "Gives the squared differences from `target`, which has the same shape.
  `reduction` is as in `crossEntropy`.

  Options: `:reduction` (default \"mean\")."
  {:arglists '([x target options?] [x target reduction options?])}
  ([x target]
   (mse-loss x target nil nil))
  ([x target reduction]
   (if (core/map? reduction)
     (mse-loss x target nil reduction)
     (mse-loss x target reduction nil)))
  ([x target reduction options]
   (call/operation "mse-loss" .mseLoss :array options
     [x :array]
     [target :array]
     [reduction :text :optional "mean"])))

(defn ^NDArray l1-loss
  "As `mseLoss`, for the absolute differences.

  Options: `:reduction` (default \"mean\")."
  {:arglists '([x target options?] [x target reduction options?])}
  ([x target]
   (l1-loss x target nil nil))
  ([x target reduction]
   (if (core/map? reduction)
     (l1-loss x target nil reduction)
     (l1-loss x target reduction nil)))
  ([x target reduction options]
   (call/operation "l1-loss" .l1Loss :array options
     [x :array]
     [target :array]
     [reduction :text :optional "mean"])))

(defn ^NDArray smooth-l1-loss
  "As `l1Loss`, less `beta / 2`. A difference `d` below `beta` gives `d * d / (2
  * beta)` instead.

  Options: `:reduction` (default \"mean\"), `:beta` (default 1.0)."
  {:arglists '([x target options?] [x target reduction options?] [x target reduction beta options?])}
  ([x target]
   (smooth-l1-loss x target nil nil nil))
  ([x target reduction]
   (if (core/map? reduction)
     (smooth-l1-loss x target nil nil reduction)
     (smooth-l1-loss x target reduction nil nil)))
  ([x target reduction beta]
   (if (core/map? beta)
     (smooth-l1-loss x target reduction nil beta)
     (smooth-l1-loss x target reduction beta nil)))
  ([x target reduction beta options]
   (call/operation "smooth-l1-loss" .smoothL1Loss :array options
     [x :array]
     [target :array]
     [reduction :text :optional "mean"]
     [beta :double :optional 1.0])))

(defn ^NDArray kl-div
  "Gives the terms `target * (log(target) - x)` of the Kullback-Leibler
  divergence, where `x` holds the logarithms of probabilities. With
  `log-target`, so does `target`.

  `reduction` is as in `crossEntropy`, or is `\"batchmean\"`. That divides the sum
  by the size of the first axis, and so gives the mean divergence of the
  samples.

  Options: `:reduction` (default \"mean\"), `:log-target` (default false)."
  {:arglists '([x target options?] [x target reduction options?])}
  ([x target]
   (kl-div x target nil nil))
  ([x target reduction]
   (if (core/map? reduction)
     (kl-div x target nil reduction)
     (kl-div x target reduction nil)))
  ([x target reduction options]
   (call/operation "kl-div" .klDiv :array options
     [x :array]
     [target :array]
     [reduction :text :optional "mean"]
     [log-target :flag :optional false])))

;;; Convolution

(defn ^NDArray conv2d
  "Slides the filters in `weight`, shaped `(filters, channels / groups, height,
  width)`, over images shaped `(batch, channels, height, width)`, and adds each
  filter's `bias`. The batch axis may be absent. As in PyTorch, the filters are
  not flipped.

  `stride`, `padding` and `dilation` are each one number, or two for the height
  and the width. The padding is zeros on both sides. Channels and filters are
  divided evenly into `groups`, and a filter sees only the channels of its own.

  Options: `:bias`, `:stride` (default 1), `:padding` (default 0), `:dilation`
  (default 1), `:groups` (default 1)."
  {:arglists '([x weight options?] [x weight bias options?] [x weight bias stride options?] [x weight bias stride padding options?] [x weight bias stride padding dilation options?] [x weight bias stride padding dilation groups options?])}
  ([x weight]
   (conv2d x weight nil nil nil nil nil nil))
  ([x weight bias]
   (if (core/map? bias)
     (conv2d x weight nil nil nil nil nil bias)
     (conv2d x weight bias nil nil nil nil nil)))
  ([x weight bias stride]
   (if (core/map? stride)
     (conv2d x weight bias nil nil nil nil stride)
     (conv2d x weight bias stride nil nil nil nil)))
  ([x weight bias stride padding]
   (if (core/map? padding)
     (conv2d x weight bias stride nil nil nil padding)
     (conv2d x weight bias stride padding nil nil nil)))
  ([x weight bias stride padding dilation]
   (if (core/map? dilation)
     (conv2d x weight bias stride padding nil nil dilation)
     (conv2d x weight bias stride padding dilation nil nil)))
  ([x weight bias stride padding dilation groups]
   (if (core/map? groups)
     (conv2d x weight bias stride padding dilation nil groups)
     (conv2d x weight bias stride padding dilation groups nil)))
  ([x weight bias stride padding dilation groups options]
   (call/operation "conv2d" .conv2d :array options
     [x :array]
     [weight :array]
     [bias :array :optional]
     [stride :pair :optional 1]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [groups :int :optional 1])))

(defn ^NDArray conv1d
  "As `conv2d`, for signals shaped `(batch, channels, length)`. The weight is
  shaped `(filters, channels / groups, length)`.

  Options: `:bias`, `:stride` (default 1), `:padding` (default 0), `:dilation`
  (default 1), `:groups` (default 1)."
  {:arglists '([x weight options?] [x weight bias options?] [x weight bias stride options?] [x weight bias stride padding options?] [x weight bias stride padding dilation options?] [x weight bias stride padding dilation groups options?])}
  ([x weight]
   (conv1d x weight nil nil nil nil nil nil))
  ([x weight bias]
   (if (core/map? bias)
     (conv1d x weight nil nil nil nil nil bias)
     (conv1d x weight bias nil nil nil nil nil)))
  ([x weight bias stride]
   (if (core/map? stride)
     (conv1d x weight bias nil nil nil nil stride)
     (conv1d x weight bias stride nil nil nil nil)))
  ([x weight bias stride padding]
   (if (core/map? padding)
     (conv1d x weight bias stride nil nil nil padding)
     (conv1d x weight bias stride padding nil nil nil)))
  ([x weight bias stride padding dilation]
   (if (core/map? dilation)
     (conv1d x weight bias stride padding nil nil dilation)
     (conv1d x weight bias stride padding dilation nil nil)))
  ([x weight bias stride padding dilation groups]
   (if (core/map? groups)
     (conv1d x weight bias stride padding dilation nil groups)
     (conv1d x weight bias stride padding dilation groups nil)))
  ([x weight bias stride padding dilation groups options]
   (call/operation "conv1d" .conv1d :array options
     [x :array]
     [weight :array]
     [bias :array :optional]
     [stride :pair :optional 1]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [groups :int :optional 1])))

(defn ^NDArray conv3d
  "As `conv2d`, for volumes shaped `(batch, channels, depth, height, width)`. The
  weight has a depth too, and each setting is one number or three.

  Options: `:bias`, `:stride` (default 1), `:padding` (default 0), `:dilation`
  (default 1), `:groups` (default 1)."
  {:arglists '([x weight options?] [x weight bias options?] [x weight bias stride options?] [x weight bias stride padding options?] [x weight bias stride padding dilation options?] [x weight bias stride padding dilation groups options?])}
  ([x weight]
   (conv3d x weight nil nil nil nil nil nil))
  ([x weight bias]
   (if (core/map? bias)
     (conv3d x weight nil nil nil nil nil bias)
     (conv3d x weight bias nil nil nil nil nil)))
  ([x weight bias stride]
   (if (core/map? stride)
     (conv3d x weight bias nil nil nil nil stride)
     (conv3d x weight bias stride nil nil nil nil)))
  ([x weight bias stride padding]
   (if (core/map? padding)
     (conv3d x weight bias stride nil nil nil padding)
     (conv3d x weight bias stride padding nil nil nil)))
  ([x weight bias stride padding dilation]
   (if (core/map? dilation)
     (conv3d x weight bias stride padding nil nil dilation)
     (conv3d x weight bias stride padding dilation nil nil)))
  ([x weight bias stride padding dilation groups]
   (if (core/map? groups)
     (conv3d x weight bias stride padding dilation nil groups)
     (conv3d x weight bias stride padding dilation groups nil)))
  ([x weight bias stride padding dilation groups options]
   (call/operation "conv3d" .conv3d :array options
     [x :array]
     [weight :array]
     [bias :array :optional]
     [stride :pair :optional 1]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [groups :int :optional 1])))

(defn ^NDArray conv-transpose2d
  "Spreads each pixel over a window, which is what the gradient of `conv2d` does.
  It is the usual way to enlarge an image by learnt filters. The weight is
  shaped `(channels, filters / groups, height, width)`.

  The settings are those of that `conv2d`. Several sizes of image give it the
  same size of result, and `output-padding` says how much more than the least of
  those to make.

  Options: `:bias`, `:stride` (default 1), `:padding` (default 0),
  `:output-padding` (default 0), `:groups` (default 1), `:dilation` (default 1)."
  {:arglists '([x weight options?] [x weight bias options?] [x weight bias stride options?] [x weight bias stride padding options?] [x weight bias stride padding output-padding options?] [x weight bias stride padding output-padding groups options?] [x weight bias stride padding output-padding groups dilation options?])}
  ([x weight]
   (conv-transpose2d x weight nil nil nil nil nil nil nil))
  ([x weight bias]
   (if (core/map? bias)
     (conv-transpose2d x weight nil nil nil nil nil nil bias)
     (conv-transpose2d x weight bias nil nil nil nil nil nil)))
  ([x weight bias stride]
   (if (core/map? stride)
     (conv-transpose2d x weight bias nil nil nil nil nil stride)
     (conv-transpose2d x weight bias stride nil nil nil nil nil)))
  ([x weight bias stride padding]
   (if (core/map? padding)
     (conv-transpose2d x weight bias stride nil nil nil nil padding)
     (conv-transpose2d x weight bias stride padding nil nil nil nil)))
  ([x weight bias stride padding output-padding]
   (if (core/map? output-padding)
     (conv-transpose2d x weight bias stride padding nil nil nil output-padding)
     (conv-transpose2d x weight bias stride padding output-padding nil nil nil)))
  ([x weight bias stride padding output-padding groups]
   (if (core/map? groups)
     (conv-transpose2d x weight bias stride padding output-padding nil nil groups)
     (conv-transpose2d x weight bias stride padding output-padding groups nil nil)))
  ([x weight bias stride padding output-padding groups dilation]
   (if (core/map? dilation)
     (conv-transpose2d x weight bias stride padding output-padding groups nil dilation)
     (conv-transpose2d x weight bias stride padding output-padding groups dilation nil)))
  ([x weight bias stride padding output-padding groups dilation options]
   (call/operation "conv-transpose2d" .convTranspose2d :array options
     [x :array]
     [weight :array]
     [bias :array :optional]
     [stride :pair :optional 1]
     [padding :pair :optional 0]
     [output-padding :pair :optional 0]
     [groups :int :optional 1]
     [dilation :pair :optional 1])))

(defn ^NDArray conv-transpose1d
  "As `convTranspose2d`, for signals shaped `(batch, channels, length)`.

  Options: `:bias`, `:stride` (default 1), `:padding` (default 0),
  `:output-padding` (default 0), `:groups` (default 1), `:dilation` (default 1)."
  {:arglists '([x weight options?] [x weight bias options?] [x weight bias stride options?] [x weight bias stride padding options?] [x weight bias stride padding output-padding options?] [x weight bias stride padding output-padding groups options?] [x weight bias stride padding output-padding groups dilation options?])}
  ([x weight]
   (conv-transpose1d x weight nil nil nil nil nil nil nil))
  ([x weight bias]
   (if (core/map? bias)
     (conv-transpose1d x weight nil nil nil nil nil nil bias)
     (conv-transpose1d x weight bias nil nil nil nil nil nil)))
  ([x weight bias stride]
   (if (core/map? stride)
     (conv-transpose1d x weight bias nil nil nil nil nil stride)
     (conv-transpose1d x weight bias stride nil nil nil nil nil)))
  ([x weight bias stride padding]
   (if (core/map? padding)
     (conv-transpose1d x weight bias stride nil nil nil nil padding)
     (conv-transpose1d x weight bias stride padding nil nil nil nil)))
  ([x weight bias stride padding output-padding]
   (if (core/map? output-padding)
     (conv-transpose1d x weight bias stride padding nil nil nil output-padding)
     (conv-transpose1d x weight bias stride padding output-padding nil nil nil)))
  ([x weight bias stride padding output-padding groups]
   (if (core/map? groups)
     (conv-transpose1d x weight bias stride padding output-padding nil nil groups)
     (conv-transpose1d x weight bias stride padding output-padding groups nil nil)))
  ([x weight bias stride padding output-padding groups dilation]
   (if (core/map? dilation)
     (conv-transpose1d x weight bias stride padding output-padding groups nil dilation)
     (conv-transpose1d x weight bias stride padding output-padding groups dilation nil)))
  ([x weight bias stride padding output-padding groups dilation options]
   (call/operation "conv-transpose1d" .convTranspose1d :array options
     [x :array]
     [weight :array]
     [bias :array :optional]
     [stride :pair :optional 1]
     [padding :pair :optional 0]
     [output-padding :pair :optional 0]
     [groups :int :optional 1]
     [dilation :pair :optional 1])))

(defn ^NDArray unfold
  "Copies each window of images shaped `(batch, channels, height, width)` into a
  column. The result is shaped `(batch, channels * taps, windows)`. The batch
  axis may be absent, and the settings are as in `conv2d`.

  Options: `:dilation` (default 1), `:padding` (default 0), `:stride` (default
  1)."
  {:arglists '([x kernel-size options?] [x kernel-size dilation options?] [x kernel-size dilation padding options?] [x kernel-size dilation padding stride options?])}
  ([x kernel-size]
   (unfold x kernel-size nil nil nil nil))
  ([x kernel-size dilation]
   (if (core/map? dilation)
     (unfold x kernel-size nil nil nil dilation)
     (unfold x kernel-size dilation nil nil nil)))
  ([x kernel-size dilation padding]
   (if (core/map? padding)
     (unfold x kernel-size dilation nil nil padding)
     (unfold x kernel-size dilation padding nil nil)))
  ([x kernel-size dilation padding stride]
   (if (core/map? stride)
     (unfold x kernel-size dilation padding nil stride)
     (unfold x kernel-size dilation padding stride nil)))
  ([x kernel-size dilation padding stride options]
   (call/operation "unfold" .unfold :array options
     [x :array]
     [kernel-size :pair]
     [dilation :pair :optional 1]
     [padding :pair :optional 0]
     [stride :pair :optional 1])))

(defn ^NDArray fold
  "Adds the columns of `unfold` back into images of `output-size`. Where windows
  overlap, their elements are summed.

  Options: `:dilation` (default 1), `:padding` (default 0), `:stride` (default
  1)."
  {:arglists '([x output-size kernel-size options?] [x output-size kernel-size dilation options?] [x output-size kernel-size dilation padding options?] [x output-size kernel-size dilation padding stride options?])}
  ([x output-size kernel-size]
   (fold x output-size kernel-size nil nil nil nil))
  ([x output-size kernel-size dilation]
   (if (core/map? dilation)
     (fold x output-size kernel-size nil nil nil dilation)
     (fold x output-size kernel-size dilation nil nil nil)))
  ([x output-size kernel-size dilation padding]
   (if (core/map? padding)
     (fold x output-size kernel-size dilation nil nil padding)
     (fold x output-size kernel-size dilation padding nil nil)))
  ([x output-size kernel-size dilation padding stride]
   (if (core/map? stride)
     (fold x output-size kernel-size dilation padding nil stride)
     (fold x output-size kernel-size dilation padding stride nil)))
  ([x output-size kernel-size dilation padding stride options]
   (call/operation "fold" .fold :array options
     [x :array]
     [output-size :pair]
     [kernel-size :pair]
     [dilation :pair :optional 1]
     [padding :pair :optional 0]
     [stride :pair :optional 1])))

;;; Pooling

(defn ^NDArray max-pool2d
  "Gives the largest element of each window of images shaped `(batch, channels,
  height, width)`. The batch axis may be absent. NaN wins, and padding never
  does.

  `kernel-size`, `stride`, `padding` and `dilation` are each one number, or two
  for the height and the width. A stride of 0 stands for the kernel's size. With
  `ceil-mode`, a last window that hangs over the edge is kept.

  Options: `:stride` (default 0), `:padding` (default 0), `:dilation` (default
  1), `:ceil-mode` (default false)."
  {:arglists '([x kernel-size options?] [x kernel-size stride options?] [x kernel-size stride padding options?] [x kernel-size stride padding dilation options?])}
  ([x kernel-size]
   (max-pool2d x kernel-size nil nil nil nil))
  ([x kernel-size stride]
   (if (core/map? stride)
     (max-pool2d x kernel-size nil nil nil stride)
     (max-pool2d x kernel-size stride nil nil nil)))
  ([x kernel-size stride padding]
   (if (core/map? padding)
     (max-pool2d x kernel-size stride nil nil padding)
     (max-pool2d x kernel-size stride padding nil nil)))
  ([x kernel-size stride padding dilation]
   (if (core/map? dilation)
     (max-pool2d x kernel-size stride padding nil dilation)
     (max-pool2d x kernel-size stride padding dilation nil)))
  ([x kernel-size stride padding dilation options]
   (call/operation "max-pool2d" .maxPool2d :array options
     [x :array]
     [kernel-size :pair]
     [stride :pair :optional 0]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [ceil-mode :flag :optional false])))

(defn ^NDArray avg-pool2d
  "Gives the mean of each window of images shaped `(batch, channels, height,
  width)`. The batch axis may be absent. Padding counts as zeros with
  `count-include-pad`, and otherwise not at all.

  `kernel-size`, `stride` and `padding` are each one number, or two for the
  height and the width. A stride of 0 stands for the kernel's size. With
  `ceil-mode`, a last window that hangs over the edge is kept.

  Options: `:stride` (default 0), `:padding` (default 0), `:ceil-mode` (default
  false), `:count-include-pad` (default true)."
  {:arglists '([x kernel-size options?] [x kernel-size stride options?] [x kernel-size stride padding options?])}
  ([x kernel-size]
   (avg-pool2d x kernel-size nil nil nil))
  ([x kernel-size stride]
   (if (core/map? stride)
     (avg-pool2d x kernel-size nil nil stride)
     (avg-pool2d x kernel-size stride nil nil)))
  ([x kernel-size stride padding]
   (if (core/map? padding)
     (avg-pool2d x kernel-size stride nil padding)
     (avg-pool2d x kernel-size stride padding nil)))
  ([x kernel-size stride padding options]
   (call/operation "avg-pool2d" .avgPool2d :array options
     [x :array]
     [kernel-size :pair]
     [stride :pair :optional 0]
     [padding :pair :optional 0]
     [ceil-mode :flag :optional false]
     [count-include-pad :flag :optional true])))

(defn ^NDArray max-pool1d
  "As `maxPool2d`, for signals shaped `(batch, channels, length)`.

  Options: `:stride` (default 0), `:padding` (default 0), `:dilation` (default
  1), `:ceil-mode` (default false)."
  {:arglists '([x kernel-size options?] [x kernel-size stride options?] [x kernel-size stride padding options?] [x kernel-size stride padding dilation options?])}
  ([x kernel-size]
   (max-pool1d x kernel-size nil nil nil nil))
  ([x kernel-size stride]
   (if (core/map? stride)
     (max-pool1d x kernel-size nil nil nil stride)
     (max-pool1d x kernel-size stride nil nil nil)))
  ([x kernel-size stride padding]
   (if (core/map? padding)
     (max-pool1d x kernel-size stride nil nil padding)
     (max-pool1d x kernel-size stride padding nil nil)))
  ([x kernel-size stride padding dilation]
   (if (core/map? dilation)
     (max-pool1d x kernel-size stride padding nil dilation)
     (max-pool1d x kernel-size stride padding dilation nil)))
  ([x kernel-size stride padding dilation options]
   (call/operation "max-pool1d" .maxPool1d :array options
     [x :array]
     [kernel-size :pair]
     [stride :pair :optional 0]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [ceil-mode :flag :optional false])))

(defn ^NDArray avg-pool1d
  "As `avgPool2d`, for signals shaped `(batch, channels, length)`.

  Options: `:stride` (default 0), `:padding` (default 0), `:ceil-mode` (default
  false), `:count-include-pad` (default true)."
  {:arglists '([x kernel-size options?] [x kernel-size stride options?] [x kernel-size stride padding options?])}
  ([x kernel-size]
   (avg-pool1d x kernel-size nil nil nil))
  ([x kernel-size stride]
   (if (core/map? stride)
     (avg-pool1d x kernel-size nil nil stride)
     (avg-pool1d x kernel-size stride nil nil)))
  ([x kernel-size stride padding]
   (if (core/map? padding)
     (avg-pool1d x kernel-size stride nil padding)
     (avg-pool1d x kernel-size stride padding nil)))
  ([x kernel-size stride padding options]
   (call/operation "avg-pool1d" .avgPool1d :array options
     [x :array]
     [kernel-size :pair]
     [stride :pair :optional 0]
     [padding :pair :optional 0]
     [ceil-mode :flag :optional false]
     [count-include-pad :flag :optional true])))

(defn ^NDArray max-pool3d
  "As `maxPool2d`, for volumes shaped `(batch, channels, depth, height, width)`.

  Options: `:stride` (default 0), `:padding` (default 0), `:dilation` (default
  1), `:ceil-mode` (default false)."
  {:arglists '([x kernel-size options?] [x kernel-size stride options?] [x kernel-size stride padding options?] [x kernel-size stride padding dilation options?])}
  ([x kernel-size]
   (max-pool3d x kernel-size nil nil nil nil))
  ([x kernel-size stride]
   (if (core/map? stride)
     (max-pool3d x kernel-size nil nil nil stride)
     (max-pool3d x kernel-size stride nil nil nil)))
  ([x kernel-size stride padding]
   (if (core/map? padding)
     (max-pool3d x kernel-size stride nil nil padding)
     (max-pool3d x kernel-size stride padding nil nil)))
  ([x kernel-size stride padding dilation]
   (if (core/map? dilation)
     (max-pool3d x kernel-size stride padding nil dilation)
     (max-pool3d x kernel-size stride padding dilation nil)))
  ([x kernel-size stride padding dilation options]
   (call/operation "max-pool3d" .maxPool3d :array options
     [x :array]
     [kernel-size :pair]
     [stride :pair :optional 0]
     [padding :pair :optional 0]
     [dilation :pair :optional 1]
     [ceil-mode :flag :optional false])))

(defn ^NDArray avg-pool3d
  "As `avgPool2d`, for volumes shaped `(batch, channels, depth, height, width)`.

  Options: `:stride` (default 0), `:padding` (default 0), `:ceil-mode` (default
  false), `:count-include-pad` (default true)."
  {:arglists '([x kernel-size options?] [x kernel-size stride options?] [x kernel-size stride padding options?])}
  ([x kernel-size]
   (avg-pool3d x kernel-size nil nil nil))
  ([x kernel-size stride]
   (if (core/map? stride)
     (avg-pool3d x kernel-size nil nil stride)
     (avg-pool3d x kernel-size stride nil nil)))
  ([x kernel-size stride padding]
   (if (core/map? padding)
     (avg-pool3d x kernel-size stride nil padding)
     (avg-pool3d x kernel-size stride padding nil)))
  ([x kernel-size stride padding options]
   (call/operation "avg-pool3d" .avgPool3d :array options
     [x :array]
     [kernel-size :pair]
     [stride :pair :optional 0]
     [padding :pair :optional 0]
     [ceil-mode :flag :optional false]
     [count-include-pad :flag :optional true])))

(defn ^NDArray adaptive-avg-pool2d
  "Gives the means of windows that are spread evenly over images shaped `(batch,
  channels, height, width)`, so that the result has `output-size`. That is one
  number, or two for the height and the width. The batch axis may be absent."
  [x output-size]
  (call/operation "adaptive-avg-pool2d" .adaptiveAvgPool2d :array nil
    [x :array]
    [output-size :pair]))

(defn ^NDArray adaptive-avg-pool1d
  "As `adaptiveAvgPool2d`, for signals shaped `(batch, channels, length)`."
  [x output-size]
  (call/operation "adaptive-avg-pool1d" .adaptiveAvgPool1d :array nil
    [x :array]
    [output-size :pair]))

(defn ^NDArray adaptive-avg-pool3d
  "As `adaptiveAvgPool2d`, for volumes shaped `(batch, channels, depth, height,
  width)`."
  [x output-size]
  (call/operation "adaptive-avg-pool3d" .adaptiveAvgPool3d :array nil
    [x :array]
    [output-size :pair]))

(defn ^NDArray adaptive-max-pool2d
  "As `adaptiveAvgPool2d`, for the largest element of each window."
  [x output-size]
  (call/operation "adaptive-max-pool2d" .adaptiveMaxPool2d :array nil
    [x :array]
    [output-size :pair]))

(defn ^NDArray adaptive-max-pool1d
  "As `adaptiveMaxPool2d`, for signals shaped `(batch, channels, length)`."
  [x output-size]
  (call/operation "adaptive-max-pool1d" .adaptiveMaxPool1d :array nil
    [x :array]
    [output-size :pair]))

(defn ^NDArray adaptive-max-pool3d
  "As `adaptiveMaxPool2d`, for volumes shaped `(batch, channels, depth, height,
  width)`."
  [x output-size]
  (call/operation "adaptive-max-pool3d" .adaptiveMaxPool3d :array nil
    [x :array]
    [output-size :pair]))

;;; Resampling

(defn ^NDArray interpolate
  "Resizes the axes of `x` that follow its batch and its channels to `size`,
  which is one number for all or one for each.

  `mode` is `\"nearest\"`, `\"nearest-exact\"`, `\"area\"`, `\"linear\"` or `\"cubic\"`.
  The last two may have PyTorch's prefix, as in `\"bilinear\"`. With
  `align-corners`, they put the first and the last sample on the old ones. With
  `antialias`, they widen their filter as they shrink an axis, as Pillow does.

  `uint8` is rounded back to `uint8`. Other integers give floats, unless the
  nearest is picked.

  Options: `:mode` (default \"nearest\"), `:align-corners` (default false),
  `:antialias` (default false)."
  {:arglists '([x size options?] [x size mode options?])}
  ([x size]
   (interpolate x size nil nil))
  ([x size mode]
   (if (core/map? mode)
     (interpolate x size nil mode)
     (interpolate x size mode nil)))
  ([x size mode options]
   (call/operation "interpolate" .interpolate :array options
     [x :array]
     [size :pair]
     [mode :text :optional "nearest"]
     [align-corners :flag :optional false]
     [antialias :flag :optional false])))

(defn ^NDArray interpolate-by
  "As `interpolate`, to each size times `scale`, rounded down. It is PyTorch's
  `scale_factor`.

  Options: `:mode` (default \"nearest\"), `:align-corners` (default false),
  `:antialias` (default false)."
  {:arglists '([x scale options?] [x scale mode options?])}
  ([x scale]
   (interpolate-by x scale nil nil))
  ([x scale mode]
   (if (core/map? mode)
     (interpolate-by x scale nil mode)
     (interpolate-by x scale mode nil)))
  ([x scale mode options]
   (call/operation "interpolate-by" .interpolateBy :array options
     [x :array]
     [scale :double]
     [mode :text :optional "nearest"]
     [align-corners :flag :optional false]
     [antialias :flag :optional false])))

(defn ^NDArray grid-sample
  "Samples images shaped `(batch, channels, height, width)` at the points in
  `grid`, which is shaped `(batch, rows, columns, 2)`. A point is an x and then
  a y, each from -1 to 1 across the image. Volumes take a grid with one more
  axis, and a z.

  `mode` is `\"bilinear\"`, `\"bicubic\"` or `\"nearest\"`. Beyond the image,
  `padding-mode` gives `\"zeros\"`, its `\"border\"` or its `\"reflection\"`. With
  `align-corners`, -1 and 1 are the centres of the outer pixels, and otherwise
  their edges.

  Options: `:mode` (default \"bilinear\"), `:padding-mode` (default \"zeros\"),
  `:align-corners` (default false)."
  {:arglists '([x grid options?] [x grid mode options?] [x grid mode padding-mode options?])}
  ([x grid]
   (grid-sample x grid nil nil nil))
  ([x grid mode]
   (if (core/map? mode)
     (grid-sample x grid nil nil mode)
     (grid-sample x grid mode nil nil)))
  ([x grid mode padding-mode]
   (if (core/map? padding-mode)
     (grid-sample x grid mode nil padding-mode)
     (grid-sample x grid mode padding-mode nil)))
  ([x grid mode padding-mode options]
   (call/operation "grid-sample" .gridSample :array options
     [x :array]
     [grid :array]
     [mode :text :optional "bilinear"]
     [padding-mode :text :optional "zeros"]
     [align-corners :flag :optional false])))

(defn ^NDArray pixel-shuffle
  "Turns each `factor * factor` channels of images shaped `(..., channels,
  height, width)` into a square of so many pixels."
  [x factor]
  (call/operation "pixel-shuffle" .pixelShuffle :array nil
    [x :array]
    [factor :int]))

(defn ^NDArray pixel-unshuffle
  "Undoes `pixelShuffle`."
  [x factor]
  (call/operation "pixel-unshuffle" .pixelUnshuffle :array nil
    [x :array]
    [factor :int]))
