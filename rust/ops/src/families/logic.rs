//! Comparisons, boolean logic and selection.

use tenure_ir::CompareOp::{self, Equal, Less, LessEqual, NotEqual};
use tenure_ir::{BinaryOp, DType, Kind, Number, Result};
use tenure_memory::Array;

use super::arithmetic::{abs, add, mul, sub};
use super::maths::copysign;
use super::promotion::common_dtype;
use super::reduction::all;
use crate::operation::operations;
use crate::{ArrayOrFlag, Context, Operand};

const INFINITY: Operand = Operand::Number(Number::Float(f64::INFINITY));

operations!(
    /// Tests `==` elementwise. NaN equals nothing.
    #[java(method)]
    #[takes(complex)]
    pub fn equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, Equal, x, other)
    }

    /// Tests `!=` elementwise. NaN differs from everything.
    #[java(method)]
    #[takes(complex)]
    pub fn not_equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, NotEqual, x, other)
    }

    /// Tests `<` elementwise.
    #[java(method)]
    pub fn less(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, Less, x, other)
    }

    /// Tests `<=` elementwise.
    #[java(method)]
    pub fn less_equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, LessEqual, x, other)
    }

    /// Tests `>` elementwise.
    #[java(method)]
    pub fn greater(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, Less, other, x)
    }

    /// Tests `>=` elementwise.
    #[java(method)]
    pub fn greater_equal(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        compare(cx, LessEqual, other, x)
    }

    /// Tests elementwise whether both are nonzero.
    #[java(method)]
    #[takes(complex)]
    pub fn logical_and(cx: Context, x: ArrayOrFlag, other: ArrayOrFlag) -> Result<Array> {
        cx.binary(BinaryOp::Minimum, DType::Bool, x, other)
    }

    /// Tests elementwise whether either is nonzero.
    #[java(method)]
    #[takes(complex)]
    pub fn logical_or(cx: Context, x: ArrayOrFlag, other: ArrayOrFlag) -> Result<Array> {
        cx.binary(BinaryOp::Maximum, DType::Bool, x, other)
    }

    /// Tests elementwise whether exactly one is nonzero.
    #[java(method)]
    #[takes(complex)]
    pub fn logical_xor(cx: Context, x: ArrayOrFlag, other: ArrayOrFlag) -> Result<Array> {
        cx.compare(NotEqual, DType::Bool, x, other)
    }

    /// Tests whether each element is zero.
    #[java(method)]
    #[takes(complex)]
    pub fn logical_not(cx: Context, x: &Array) -> Result<Array> {
        cx.compare(Equal, DType::Bool, x.into(), Number::Bool(false).into())
    }

    /// Takes `a` where `condition` is nonzero, and `b` elsewhere. All three broadcast together.
    #[java(function)]
    #[takes(complex)]
    pub fn r#where(cx: Context, condition: &Array, a: Operand, b: Operand) -> Result<Array> {
        cx.select(common_dtype(a, b), condition, a, b)
    }

    /// Tests whether each element is NaN.
    #[java(method)]
    #[takes(complex)]
    pub fn isnan(cx: Context, x: &Array) -> Result<Array> {
        not_equal(cx, x.into(), x.into())
    }

    /// Tests whether each element is infinite.
    #[java(method)]
    #[takes(complex)]
    pub fn isinf(cx: Context, x: &Array) -> Result<Array> {
        if x.dtype().is_complex() {
            let [re, im] = cx.parts(x);
            return cx.or(&isinf(cx, &re)?, &isinf(cx, &im)?);
        }
        test(cx, x, |cx| equal(cx, (&abs(cx, x)?).into(), INFINITY))
    }

    /// Tests whether each element is positive infinity.
    #[java(method)]
    pub fn isposinf(cx: Context, x: &Array) -> Result<Array> {
        equal(cx, x.into(), INFINITY)
    }

    /// Tests whether each element is negative infinity.
    #[java(method)]
    pub fn isneginf(cx: Context, x: &Array) -> Result<Array> {
        cx.equal(x, f64::NEG_INFINITY)
    }

    /// Tests whether each element is neither infinite nor NaN.
    #[java(method)]
    #[takes(complex)]
    pub fn isfinite(cx: Context, x: &Array) -> Result<Array> {
        if x.dtype().is_complex() {
            let [re, im] = cx.parts(x);
            return cx.and(&isfinite(cx, &re)?, &isfinite(cx, &im)?);
        }
        test(cx, x, |cx| less(cx, (&abs(cx, x)?).into(), INFINITY))
    }

    /// Tests whether the sign bit of each element is set, as it is for -0.0.
    #[java(method)]
    pub fn signbit(cx: Context, x: &Array) -> Result<Array> {
        test(cx, x, |cx| {
            let signs = copysign(cx, Number::Bool(true).into(), x.into())?;
            less(cx, (&signs).into(), Number::Int(0).into())
        })
    }

    /// Tests elementwise whether `abs(x - other) <= atol + rtol * abs(other)`. Equal infinities are
    /// close, and with `equal_nan` so are two NaNs.
    #[java(method)]
    #[takes(complex)]
    pub fn isclose(
        cx: Context,
        x: &Array,
        other: Operand,
        #[default(1e-5)] rtol: f64,
        #[default(1e-8)] atol: f64,
        #[default(false)] equal_nan: bool,
    ) -> Result<Array> {
        let steps = |cx: Context| close(cx, x, other, [rtol, atol], equal_nan);
        if other.is_complex() { steps(cx) } else { cx.fused(x, steps) }
    }

    /// Tests whether `isclose` holds for every element, and gives a boolean array of rank 0.
    #[java(method)]
    #[takes(complex)]
    pub fn allclose(
        cx: Context,
        x: &Array,
        other: Operand,
        #[default(1e-5)] rtol: f64,
        #[default(1e-8)] atol: f64,
        #[default(false)] equal_nan: bool,
    ) -> Result<Array> {
        all(cx, &isclose(cx, x, other, rtol, atol, equal_nan)?, None, false)
    }

    /// Tests whether two arrays have the same shape and equal elements, and gives a boolean array of
    /// rank 0. With `equal_nan`, two NaNs are equal.
    #[java(method)]
    #[takes(complex)]
    pub fn array_equal(
        cx: Context,
        x: &Array,
        other: &Array,
        #[default(false)] equal_nan: bool,
    ) -> Result<Array> {
        if x.shape() != other.shape() {
            return cx.fill(DType::Bool, &[], 0.into());
        }
        let mut same = cx.equal(x, other)?;
        if equal_nan {
            same = cx.or(&same, &cx.and(&isnan(cx, x)?, &isnan(cx, other)?)?)?;
        }
        all(cx, &same, None, false)
    }
);

/// A cheap step and a comparison, which are worth fusing only if `x` is too large for the cache.
fn test(cx: Context, x: &Array, steps: impl FnOnce(Context) -> Result<Array>) -> Result<Array> {
    if x.size() < 1 << 18 { steps(cx) } else { cx.fused(x, steps) }
}

fn close(
    cx: Context,
    x: &Array,
    other: Operand,
    [rtol, atol]: [f64; 2],
    equal_nan: bool,
) -> Result<Array> {
    let dtype = common_dtype(x.into(), other).promote_weak(Number::Float(0.0));
    let (a, b) = (
        cx.cast(x, dtype.widened())?,
        match other {
            Operand::Array(other) => cx.cast(other, dtype)?,
            number => cx.fill(dtype, &[], number)?,
        },
    );
    let b = cx.cast(&b, dtype.widened())?;
    let distance = abs(cx, &sub(cx, (&a).into(), (&b).into())?)?;
    let relative = mul(cx, (&abs(cx, &b)?).into(), Number::Float(rtol).into())?;
    let allowed = add(cx, (&relative).into(), Number::Float(atol).into())?;
    let near = cx.and(&cx.less_equal(&distance, &allowed)?, &isfinite(cx, &b)?)?;
    let close = cx.or(&near, &cx.equal(&a, &b)?)?;
    if equal_nan { cx.or(&close, &cx.and(&isnan(cx, &a)?, &isnan(cx, &b)?)?) } else { Ok(close) }
}

/// Compares as NumPy 2 does: integers by their exact values, even where no dtype holds both.
fn compare(cx: Context, op: CompareOp, a: Operand, b: Operand) -> Result<Array> {
    let dtype = common_dtype(a, b);
    let is_out_of_range = |x| matches!(x, Operand::Number(number) if !number.fits(dtype));
    if is_out_of_range(a) || is_out_of_range(b) {
        // Such a number is on the same side of every element, so rounding cannot reorder them.
        return cx.compare(op, DType::Float64, a, b);
    }
    let kind = |x| if let Operand::Array(array) = x { Some(array.dtype().kind()) } else { None };
    let signed = match (dtype, kind(a), kind(b)) {
        (DType::Float64, Some(Kind::Signed), Some(Kind::Unsigned)) => a,
        (DType::Float64, Some(Kind::Unsigned), Some(Kind::Signed)) => b,
        _ => return cx.compare(op, dtype, a, b),
    };
    // Against `uint64`: rounding cannot reorder a negative value, and the others convert exactly.
    let negative = cx.compare(Less, DType::Int64, signed, Number::Int(0).into())?;
    let (rounded, exact) = (cx.compare(op, dtype, a, b)?, cx.compare(op, DType::UInt64, a, b)?);
    cx.select(DType::Bool, &negative, (&rounded).into(), (&exact).into())
}
