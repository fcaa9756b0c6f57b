//! The elementwise functions between the layers of neural networks, under PyTorch's names.

use tenure_ir::{Result, Tuple, UnaryOp, ensure, error, shape};
use tenure_memory::Array;

use super::maths::{expm1, logaddexp};
use super::views::narrow;
use crate::Context;
use crate::operation::operations;

operations!(
    /// Gives `1 / (1 + exp(-x))` for each element, within 3 ULP.
    #[java(method)]
    pub fn sigmoid(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sigmoid, x.dtype().to_float(), x)
    }

    /// Replaces negative elements with zero. NaN stays.
    #[java(method)]
    pub fn relu(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Relu, x.dtype(), x)
    }

    /// Gives `x * sigmoid(x)` for each element, within 4 ULP.
    #[java(method)]
    pub fn silu(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Silu, x.dtype().to_float(), x)
    }

    /// Gives `x * (1 + erf(x / sqrt(2))) / 2` for each element, within 8 ULP, if `approximate` is
    /// `"none"`.
    ///
    /// If it is `"tanh"`, `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))` stands in for `erf`. That is
    /// faster and off by less than 0.0005.
    #[java(method)]
    pub fn gelu(cx: Context, x: &Array, #[default("none")] approximate: &str) -> Result<Array> {
        let op = match approximate {
            "none" => UnaryOp::Gelu,
            "tanh" => UnaryOp::GeluTanh,
            other => {
                return Err(error!(
                    Argument,
                    r#"approximate must be "none" or "tanh", not {other:?}"#
                ));
            }
        };
        cx.unary(op, x.dtype().to_float(), x)
    }

    /// Gives the error function of each element, within 2 ULP.
    #[java(method)]
    pub fn erf(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Erf, x.dtype().to_float(), x)
    }

    /// Gives `x` where it is positive, and `x * negative_slope` elsewhere.
    #[java(method)]
    pub fn leaky_relu(
        cx: Context,
        x: &Array,
        #[default(0.01)] negative_slope: f64,
    ) -> Result<Array> {
        widely(cx, x, |cx, x| cx.pick(&cx.less(0, x)?, x, &cx.mul(x, negative_slope)?))
    }

    /// Gives `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere.
    #[java(method)]
    pub fn elu(cx: Context, x: &Array, #[default(1.0)] alpha: f64) -> Result<Array> {
        widely(cx, x, |cx, x| {
            let is_positive = cx.less(0, x)?;
            cx.pick(&is_positive, x, &cx.mul(&expm1(cx, &cx.pick(&is_positive, 0, x)?)?, alpha)?)
        })
    }

    /// Gives `log(1 + exp(beta * x)) / beta` for each element, or `x` itself where `beta * x` is above
    /// `threshold`.
    #[java(method)]
    pub fn softplus(
        cx: Context,
        x: &Array,
        #[default(1.0)] beta: f64,
        #[default(20.0)] threshold: f64,
    ) -> Result<Array> {
        widely(cx, x, |cx, x| {
            let scaled = cx.mul(x, beta)?;
            let soft = cx.div(&logaddexp(cx, (&scaled).into(), 0.into())?, beta)?;
            cx.pick(&cx.less(threshold, &scaled)?, x, &soft)
        })
    }

    /// Gives the logarithm of the sigmoid of each element, which stays finite for very negative ones.
    #[java(method)]
    pub fn logsigmoid(cx: Context, x: &Array) -> Result<Array> {
        widely(cx, x, |cx, x| cx.mul(&logaddexp(cx, (&cx.mul(x, -1)?).into(), 0.into())?, -1))
    }

    /// Gives `(x + 3) / 6` for each element, limited to the range from 0 to 1.
    #[java(method)]
    pub fn hardsigmoid(cx: Context, x: &Array) -> Result<Array> {
        widely(cx, x, |cx, x| cx.div(&ramp(cx, x)?, 6))
    }

    /// Gives `x * hardsigmoid(x)` for each element.
    #[java(method)]
    pub fn hardswish(cx: Context, x: &Array) -> Result<Array> {
        widely(cx, x, |cx, x| cx.div(&cx.mul(x, &ramp(cx, x)?)?, 6))
    }

    /// Cuts `axis` in two, and gives the first half times the sigmoid of the second.
    #[java(method)]
    pub fn glu(cx: Context, x: &Array, #[default(-1)] axis: i32) -> Result<Array> {
        let (dtype, axis) = (x.dtype().to_float(), shape::axis(axis.into(), x.rank())?);
        let len = x.shape()[axis];
        ensure!(
            len.is_multiple_of(2),
            Shape,
            "axis {axis} of shape {} has an odd size",
            Tuple(x.shape())
        );
        let [values, gates] = [0, len / 2].map(|start| narrow(x, axis, start, len / 2));
        cx.fused(x, |cx| {
            cx.cast(&cx.mul(&values, &cx.unary(UnaryOp::Sigmoid, dtype.widened(), &gates)?)?, dtype)
        })
    }
);

/// What `steps` make of `x` as a float, in one pass. A 16-bit result is rounded once.
fn widely(
    cx: Context,
    x: &Array,
    steps: impl FnOnce(Context, &Array) -> Result<Array>,
) -> Result<Array> {
    let dtype = x.dtype().to_float();
    cx.fused(x, |cx| cx.cast(&steps(cx, &cx.cast(x, dtype.widened())?)?, dtype))
}

/// `x + 3`, from 0 to 6.
fn ramp(cx: Context, x: &Array) -> Result<Array> {
    cx.minimum(&cx.maximum(&cx.add(x, 3)?, 0)?, 6)
}
