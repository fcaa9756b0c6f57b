//! Elementwise functions with floating-point results.

use std::f64::consts::PI;

use tenure_ir::{BinaryOp, DType, Result, UnaryOp};
use tenure_memory::Array;

use super::promotion::common_dtype;
use crate::operation::operations;
use crate::{Context, Operand};

operations!(
    /// Raises e to each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn exp(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Exp, x.dtype().to_float(), x)
    }

    /// Gives the natural logarithm of each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn log(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Log, x.dtype().to_float(), x)
    }

    /// Gives the square root of each element, correctly rounded.
    #[java(method)]
    #[takes(complex)]
    pub fn sqrt(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sqrt, x.dtype().to_float(), x)
    }

    /// Gives the hyperbolic tangent of each element, within 3 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn tanh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Tanh, x.dtype().to_float(), x)
    }

    /// Gives `exp(x) - 1` for each element, accurately near zero, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn expm1(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Expm1, x.dtype().to_float(), x)
    }

    /// Gives `log(1 + x)` for each element, accurately near zero, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn log1p(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Log1p, x.dtype().to_float(), x)
    }

    /// Gives the base-2 logarithm of each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn log2(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Log2, x.dtype().to_float(), x)
    }

    /// Gives the base-10 logarithm of each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn log10(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Log10, x.dtype().to_float(), x)
    }

    /// Gives the sine of each element, in radians, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn sin(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sin, x.dtype().to_float(), x)
    }

    /// Gives the cosine of each element, in radians, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn cos(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Cos, x.dtype().to_float(), x)
    }

    /// Gives the tangent of each element, in radians, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn tan(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Tan, x.dtype().to_float(), x)
    }

    /// Gives the inverse sine of each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn asin(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Asin, x.dtype().to_float(), x)
    }

    /// Gives the inverse cosine of each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn acos(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Acos, x.dtype().to_float(), x)
    }

    /// Gives the inverse tangent of each element, within 1.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn atan(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Atan, x.dtype().to_float(), x)
    }

    /// Gives the hyperbolic sine of each element, within 2.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn sinh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sinh, x.dtype().to_float(), x)
    }

    /// Gives the hyperbolic cosine of each element, within 2.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn cosh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Cosh, x.dtype().to_float(), x)
    }

    /// Gives the inverse hyperbolic sine of each element, within 2.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn asinh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Asinh, x.dtype().to_float(), x)
    }

    /// Gives the inverse hyperbolic cosine of each element, within 2.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn acosh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Acosh, x.dtype().to_float(), x)
    }

    /// Gives the inverse hyperbolic tangent of each element, within 2.5 ULP.
    #[java(method)]
    #[takes(complex)]
    pub fn atanh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Atanh, x.dtype().to_float(), x)
    }

    /// Gives the angle of the point whose ordinate is `x` and whose abscissa is `other`, from -π to
    /// π, within 1.5 ULP.
    #[java(method)]
    pub fn atan2(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Atan2, float_dtype(x, other), x, other)
    }

    /// Gives `sqrt(x² + other²)` elementwise with no needless overflow, within 1.5 ULP.
    #[java(method)]
    pub fn hypot(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::Hypot, float_dtype(x, other), x, other)
    }

    /// Gives `log(exp(x) + exp(other))` elementwise, with no needless overflow.
    #[java(method)]
    pub fn logaddexp(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::LogAddExp, float_dtype(x, other), x, other)
    }

    /// Gives the magnitude of `x` with the sign of `other`, elementwise.
    #[java(method)]
    pub fn copysign(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::CopySign, float_dtype(x, other), x, other)
    }

    /// Gives the float next to each element, in the direction of `other`.
    #[java(method)]
    pub fn nextafter(cx: Context, x: Operand, other: Operand) -> Result<Array> {
        cx.binary(BinaryOp::NextAfter, float_dtype(x, other), x, other)
    }

    /// Gives the distance from each element to the next float away from zero, with the element's sign.
    #[java(method)]
    pub fn spacing(cx: Context, x: &Array) -> Result<Array> {
        cx.fused(x, |cx| {
            let x = cx.cast(x, x.dtype().to_float())?;
            let [down, up] = [f64::NEG_INFINITY, f64::INFINITY].map(Operand::from);
            let away = cx.select(x.dtype(), &cx.less(&x, 0)?, down, up)?;
            cx.sub(&nextafter(cx, (&x).into(), (&away).into())?, &x)
        })
    }

    /// Converts angles from degrees to radians.
    #[java(method)]
    pub fn deg2rad(cx: Context, x: &Array) -> Result<Array> {
        cx.binary(BinaryOp::Multiply, x.dtype().to_float(), x.into(), (PI / 180.0).into())
    }

    /// Converts angles from radians to degrees.
    #[java(method)]
    pub fn rad2deg(cx: Context, x: &Array) -> Result<Array> {
        cx.binary(BinaryOp::Multiply, x.dtype().to_float(), x.into(), (180.0 / PI).into())
    }

    /// Replaces NaN by `nan`, and the infinities by `posinf` and `neginf`. By default those are the
    /// greatest and the least finite values of the dtype.
    #[java(method)]
    #[takes(complex)]
    pub fn nan_to_num(
        cx: Context,
        x: &Array,
        #[default(0.0)] nan: f64,
        posinf: Option<f64>,
        neginf: Option<f64>,
    ) -> Result<Array> {
        if x.dtype().is_complex() {
            return cx.complex_of(nan_to_num(cx, &x.pairs(), nan, posinf, neginf)?);
        }
        let Some(format) = x.dtype().float_format() else { return Ok(x.clone()) };
        let most = format.decode(format.encode(f64::INFINITY) - 1);
        cx.fused(x, |cx| {
            if posinf.or(neginf).is_none() && !x.is_placeholder() {
                return cx.pick(&cx.equal(x, x)?, &cx.minimum(&cx.maximum(x, -most)?, most)?, nan);
            }
            let y = cx.pick(&cx.equal(x, x)?, x, nan)?;
            let y = cx.pick(&cx.equal(x, f64::INFINITY)?, posinf.unwrap_or(most), &y)?;
            cx.pick(&cx.equal(x, f64::NEG_INFINITY)?, neginf.unwrap_or(-most), &y)
        })
    }
);

/// The narrowest float that holds both operands.
fn float_dtype(a: Operand, b: Operand) -> DType {
    match (a, b, common_dtype(a, b)) {
        (Operand::Array(a), Operand::Array(b), dtype) if !dtype.is_float() => {
            a.dtype().to_float().promote(b.dtype().to_float())
        }
        (.., dtype) => dtype.to_float(),
    }
}
