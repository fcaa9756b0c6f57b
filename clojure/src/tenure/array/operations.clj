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
  "Makes `count` evenly spaced numbers from `start` to `stop`, both included, as
  a float dtype that is `float64` by default.

  Options: `:device`, `:dtype`."
  {:arglists '([start stop count options?])}
  ([start stop count]
   (linspace start stop count nil))
  ([start stop count options]
   (call/operation "linspace" ND/linspace :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [start :double]
     [stop :double]
     [count :long])))

(defn ^NDArray eye
  "Makes a matrix with ones on its diagonal and zeros elsewhere, `float64` by
  default. It is square unless `columns` is given.

  Options: `:device`, `:dtype`, `:columns`."
  {:arglists '([rows options?] [rows columns options?])}
  ([rows]
   (eye rows nil nil))
  ([rows columns]
   (if (core/map? columns)
     (eye rows nil columns)
     (eye rows columns nil)))
  ([rows columns options]
   (call/operation "eye" ND/eye :array options
     [device :device :optional]
     [dtype :dtype :optional :float64]
     [rows :long]
     [columns :long :optional])))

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
  is."
  [x]
  (call/operation "abs" .abs :array nil
    [x :array]))

(defn ^NDArray positive
  "Gives the same values. Booleans are an error."
  [x]
  (call/operation "positive" .positive :array nil
    [x :array]))

(defn ^NDArray sign
  "Gives -1, 0 or 1 for each element, or NaN for NaN. Booleans are an error."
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
    [x :array]
    [other :array]))

(defn ^NDArray logical-or
  "Tests elementwise whether either is nonzero.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "logical-or" .logicalOr :array nil
    [x :array]
    [other :array]))

(defn ^NDArray logical-xor
  "Tests elementwise whether exactly one is nonzero.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x other]
  (call/operation "logical-xor" .logicalXor :array nil
    [x :array]
    [other :array]))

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

;;; Reductions

(defn ^NDArray sum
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
   (call/operation "sum" .sum :array options
     [x :array]
     [axes :axes :optional]
     [keep-dims :flag :optional false])))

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

  Options: `:axes`, `:keep-dims` (default false)."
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

  Options: `:axis`, `:include-initial` (default false)."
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
     [include-initial :flag :optional false])))

(defn ^NDArray cumulative-prod
  "Gives the running products along `axis`, or by default along the flattened
  array, in the dtype that `sum` gives. With `include-initial` the result starts
  with 1, and is one longer.

  Floats are multiplied in `float64`.

  Options: `:axis`, `:include-initial` (default false)."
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
     [include-initial :flag :optional false])))

(defn ^NDArray diff
  "Gives the differences between neighbours along `axis`, `n` times over. For
  booleans, it tests whether they differ.

  Options: `:n` (default 1), `:axis` (default -1)."
  {:arglists '([x options?] [x n options?] [x n axis options?])}
  ([x]
   (diff x nil nil nil))
  ([x n]
   (if (core/map? n)
     (diff x nil nil n)
     (diff x n nil nil)))
  ([x n axis]
   (if (core/map? axis)
     (diff x n nil axis)
     (diff x n axis nil)))
  ([x n axis options]
   (call/operation "diff" .diff :array options
     [x :array]
     [n :int :optional 1]
     [axis :int :optional -1])))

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
  first of 0.0 and -0.0 stands for both."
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
  NaN equals nothing.

  The result is an array, which is truthy even if it holds false. For a
  condition, use [[all?]], [[any?]], [[equal?]] or [[close?]]."
  [x members]
  (call/operation "isin" .isin :array nil
    [x :array]
    [members :array]))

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
  "Inserts an axis of size 1, which is `axis` of the result. It shares storage."
  [x axis]
  (call/operation "expand-dims" .expandDims :array nil
    [x :array]
    [axis :int]))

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
  fraction."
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
  "Moves the axis `source` to `destination`, and keeps the order of the rest. It
  shares storage."
  [x source destination]
  (call/operation "moveaxis" .moveaxis :array nil
    [x :array]
    [source :int]
    [destination :int]))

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

(defn ^java.util.List nonzero
  "Gives a list with an `int64` array for each axis: the coordinates of the
  nonzero elements, in row-major order."
  [x]
  (call/operation "nonzero" .nonzero :list nil
    [x :array]))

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
  axes broadcast.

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

  Options: `:offset` (default 0), `:axis1` (default 0), `:axis2` (default 1)."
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
     [axis2 :int :optional 1])))

(defn ^NDArray norm
  "Gives the vector norm of order `ord` over `axes`, by default all. With
  `keep-dims` they stay, with size 1. For a matrix, order 2 is thus the
  Frobenius norm; the spectral norm is the first of `svdvals`.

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
  columns are orthonormal, and then the upper triangular `R`. The signs are
  LAPACK's, and so NumPy's.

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
  "Gives the eigenvalues of each symmetric matrix in the last two axes, in
  ascending order, and then the eigenvectors as columns. Only one triangle is
  read: the lower if `uplo` is \"L\", and the upper if it is \"U\".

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

;;; Neural networks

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
  zeros.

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

(defn ^NDArray cross-entropy
  "Gives `-log(softmax(logits))` at each of the integer `labels`. The logits are
  shaped `(classes)` or `(samples, classes, ...)`, and the labels likewise
  without the classes. A label equal to `ignore-index` has no loss, and does not
  count towards the mean.

  `reduction` is `\"mean\"`, `\"sum\"`, or `\"none\"` for each label's own loss.

  Options: `:reduction` (default \"mean\"), `:ignore-index` (default -100)."
  {:arglists '([logits labels options?] [logits labels reduction options?] [logits labels reduction ignore-index options?])}
  ([logits labels]
   (cross-entropy logits labels nil nil nil))
  ([logits labels reduction]
   (if (core/map? reduction)
     (cross-entropy logits labels nil nil reduction)
     (cross-entropy logits labels reduction nil nil)))
  ([logits labels reduction ignore-index]
   (if (core/map? ignore-index)
     (cross-entropy logits labels reduction nil ignore-index)
     (cross-entropy logits labels reduction ignore-index nil)))
  ([logits labels reduction ignore-index options]
   (call/operation "cross-entropy" .crossEntropy :array options
     [logits :array]
     [labels :array]
     [reduction :text :optional "mean"]
     [ignore-index :long :optional -100])))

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

;;; Convolution and pooling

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
