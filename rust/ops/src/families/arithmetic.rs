//! Elementwise arithmetic.

use tenure_ir::{BinaryOp, CompareOp, DType, Kind, Number, Result, UnaryOp, ensure, error};
use tenure_memory::Array;

use super::promotion::{common_dtype, inexact};
use super::reduction;
use crate::operation::operations;
use crate::{Context, Operand};
use tenure_ir::Rule;

operations!(
    /// Adds elementwise. Integers wrap, and for booleans it is logical or.
    #[java(method)]
    #[takes(complex)]
    pub fn add(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        cx.binary(
            if dtype == DType::Bool { BinaryOp::Maximum } else { BinaryOp::Add },
            dtype,
            x,
            other,
        )
    }

    /// Subtracts elementwise. Integers wrap, and two booleans are an error.
    #[java(method)]
    #[takes(complex)]
    pub fn sub(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        ensure!(dtype != DType::Bool, DType, "cannot subtract bool from bool. Use logicalXor.");
        cx.binary(BinaryOp::Subtract, dtype, x, other)
    }

    /// Multiplies elementwise. Integers wrap, and for booleans it is logical and.
    #[java(method)]
    #[takes(complex)]
    pub fn mul(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        cx.binary(
            if dtype == DType::Bool { BinaryOp::Minimum } else { BinaryOp::Multiply },
            dtype,
            x,
            other,
        )
    }

    /// Divides elementwise. Integers and booleans give `float64`.
    #[java(method)]
    #[takes(complex)]
    pub fn div(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        let dtype = common_dtype(x, other);
        cx.binary(BinaryOp::Divide, inexact(dtype), x, other)
    }

    /// Divides elementwise and rounds down. An integer divided by zero gives zero.
    #[java(method)]
    pub fn floor_divide(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::FloorDivide, numeric_dtype(x, other), x, other)
    }

    /// Gives what is left after dividing and rounding down, which has the sign of the divisor.
    #[java(method)]
    pub fn remainder(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Remainder, numeric_dtype(x, other), x, other)
    }

    /// Raises to a power elementwise. A negative power of an integer is an error.
    #[java(method)]
    #[takes(complex)]
    pub fn pow(cx: Context, x: Operand, exponent: Operand) -> Result<Array> {
        let dtype = numeric_dtype(x, exponent);
        // NumPy's shortcuts. The root shows in the answers, since that of -inf is NaN.
        let square = || cx.binary(BinaryOp::Multiply, dtype, x, x);
        let base = match x {
            Operand::Array(x) if dtype == dtype.widened() => Some(x),
            _ => None,
        };
        match (base, exponent) {
            (_, Operand::Number(Number::Int(2) | Number::Float(2.0))) => return square(),
            (Some(x), Operand::Number(Number::Float(0.5))) => {
                return cx.unary(UnaryOp::Sqrt, dtype, x);
            }
            _ => (),
        }
        let mut power = cx.binary(BinaryOp::Power, dtype, x, exponent)?;
        // A scalar's value is known only when the plan runs, so the plan chooses among them.
        if let Operand::Array(scalar) = exponent
            && scalar.is_weak()
            && dtype.is_inexact()
        {
            let mut prefer = |value: f64, shortcut: Array| -> Result<()> {
                let value = Number::Float(value).into();
                let applies = cx.compare(CompareOp::Equal, DType::Float64, exponent, value)?;
                power = cx.select(dtype, &applies, (&shortcut).into(), (&power).into())?;
                Ok(())
            };
            prefer(2.0, square()?)?;
            if let Some(x) = base.filter(|_| scalar.dtype().is_float()) {
                prefer(0.5, cx.unary(UnaryOp::Sqrt, dtype, x)?)?;
            }
        }
        if dtype.kind() == Kind::Signed && power.size() > 0 {
            match exponent {
                Operand::Number(number) => INTEGER_POWER.apply(number.to_f64())?,
                Operand::Array(all) => {
                    cx.check(&reduction::min(cx, all, None, false)?, &INTEGER_POWER)?
                }
            }
        }
        Ok(power)
    }

    /// Gives the greater of each pair of elements, or NaN if either is NaN.
    #[java(method)]
    pub fn maximum(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Maximum, common_dtype(x, other), x, other)
    }

    /// Gives the lesser of each pair of elements, or NaN if either is NaN.
    #[java(method)]
    pub fn minimum(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Minimum, common_dtype(x, other), x, other)
    }

    /// Negates each element. Integers wrap, and booleans are an error.
    #[java(method)]
    #[takes(complex)]
    pub fn negative(cx: Context, x: &Array) -> Result<Array> {
        ensure!(x.dtype() != DType::Bool, DType, "cannot negate bool. Use logicalNot.");
        cx.unary(UnaryOp::Negative, x.dtype(), x)
    }

    /// Gives the absolute value of each element. The least signed integer stays as it is. A
    /// complex number gives its magnitude, which is real.
    #[java(method)]
    #[takes(complex)]
    pub fn abs(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Abs, x.dtype(), x)
    }

    /// Gives the same values. Booleans are an error.
    #[java(method)]
    #[takes(complex)]
    pub fn positive(cx: Context, x: &Array) -> Result<Array> {
        ensure!(x.dtype() != DType::Bool, DType, "bool has no sign");
        cx.cast(x, x.dtype())
    }

    /// Gives -1, 0 or 1 for each element, or NaN for NaN. A complex number gives itself divided
    /// by its magnitude. Booleans are an error.
    #[java(method)]
    #[takes(complex)]
    pub fn sign(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sign, x.dtype(), &positive(cx, x)?)
    }

    /// Multiplies each element by itself.
    #[java(method)]
    #[takes(complex)]
    pub fn square(cx: Context, x: &Array) -> Result<Array> {
        cx.binary(BinaryOp::Multiply, numeric_dtype(x.into(), x.into()), x.into(), x.into())
    }

    /// Divides 1 by each element. Integers and booleans give `float64`.
    #[java(method)]
    #[takes(complex)]
    pub fn reciprocal(cx: Context, x: &Array) -> Result<Array> {
        div(cx, Number::Int(1).into(), x.into())
    }

    /// Rounds each element down to a whole number.
    #[java(method)]
    pub fn floor(cx: Context, x: &Array) -> Result<Array> {
        rounded(cx, UnaryOp::Floor, x)
    }

    /// Rounds each element up to a whole number.
    #[java(method)]
    pub fn ceil(cx: Context, x: &Array) -> Result<Array> {
        rounded(cx, UnaryOp::Ceil, x)
    }

    /// Rounds each element toward zero to a whole number.
    #[java(method)]
    pub fn trunc(cx: Context, x: &Array) -> Result<Array> {
        rounded(cx, UnaryOp::Trunc, x)
    }

    /// Rounds each element to so many `decimals`, with ties going to the even neighbour. Negative
    /// `decimals` round to tens, hundreds and so on.
    #[java(method)]
    #[takes(complex)]
    pub fn round(cx: Context, x: &Array, #[default(0)] decimals: i32) -> Result<Array> {
        if x.dtype().is_complex() {
            return cx.complex_of(round(cx, &x.pairs(), decimals)?);
        }
        if decimals == 0 || (decimals > 0 && !x.dtype().is_float()) {
            return rounded(cx, UnaryOp::Round, x);
        }
        let scale = 10f64.powf(decimals.unsigned_abs().into());
        let is_narrow = x.dtype().is_float() && scale <= f32::MAX.into();
        let dtype = if is_narrow { x.dtype().widened() } else { DType::Float64 };
        let (there, back) = if decimals > 0 {
            (BinaryOp::Multiply, BinaryOp::Divide)
        } else {
            (BinaryOp::Divide, BinaryOp::Multiply)
        };
        let by = |cx: Context, op, x: &Array, scale| {
            cx.binary(op, dtype, x.into(), Number::Float(scale).into())
        };
        let whole = |cx: Context| rounded(cx, UnaryOp::Round, &by(cx, there, x, scale)?);
        let mut result = cx.fused(x, |cx| by(cx, back, &whole(cx)?, scale.min(f64::MAX)))?;
        // An element that overflows when it is scaled has no such decimals to lose.
        if (decimals > 0 || scale.is_infinite()) && !cx.sees_finite(&result)? {
            let (size, most) =
                (cx.unary(UnaryOp::Abs, dtype, &whole(cx)?)?, Number::Float(f64::INFINITY));
            let fits = cx.compare(CompareOp::Less, dtype, (&size).into(), most.into())?;
            let same = cx.stop_gradient(x)?;
            result = cx.select(dtype, &fits, (&result).into(), (&same).into())?;
        }
        cx.cast(&result, x.dtype())
    }

    /// Limits each element to the range from `min` to `max`. NaN stays.
    #[java(method)]
    pub fn clip(cx: Context, x: &Array, min: Operand, max: Operand) -> Result<Array> {
        let limits = |bound, side| limits(x, bound, side);
        cx.fused(x, |cx| {
            let x = cx.cast(x, common_dtype(x.into(), min).promote(common_dtype(x.into(), max)))?;
            let raised = if limits(min, -1) { maximum(cx, (&x).into(), min)? } else { x };
            if limits(max, 1) { minimum(cx, (&raised).into(), max) } else { Ok(raised) }
        })
    }

    /// Raises each element to `min` at least. It is `clip` with no upper bound.
    #[java(method)]
    pub fn clip_min(cx: Context, x: &Array, min: Operand) -> Result<Array> {
        if limits(x, min, -1) { maximum(cx, x.into(), min) } else { Ok(x.clone()) }
    }

    /// Lowers each element to `max` at most. It is `clip` with no lower bound.
    #[java(method)]
    pub fn clip_max(cx: Context, x: &Array, max: Operand) -> Result<Array> {
        if limits(x, max, 1) { minimum(cx, x.into(), max) } else { Ok(x.clone()) }
    }
);

/// The common dtype, for an operation that NumPy does on booleans as `int8`.
pub(super) fn numeric_dtype(a: Operand, b: Operand) -> DType {
    match common_dtype(a, b) {
        DType::Bool => DType::Int8,
        dtype => dtype,
    }
}

/// A bound beyond the range of the dtype of `x`, on its own `side`, limits nothing.
fn limits(x: &Array, bound: Operand, side: i64) -> bool {
    let Operand::Number(number @ Number::Int(int)) = bound else { return true };
    number.fits(x.dtype()) || int.signum() != side
}

static INTEGER_POWER: Rule = Rule {
    allowed: 0.0..=f64::INFINITY,
    error: |_| {
        error!(
            Argument,
            "cannot raise an integer to a negative power. Convert to a float dtype first."
        )
    },
};

fn rounded(cx: Context, op: UnaryOp, x: &Array) -> Result<Array> {
    if x.dtype().is_float() { cx.unary(op, x.dtype(), x) } else { Ok(x.clone()) }
}
