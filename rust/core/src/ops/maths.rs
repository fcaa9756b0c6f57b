//! Elementwise functions with floating-point results.

use tenure_ir::{Result, UnaryOp};
use tenure_memory::Array;

use crate::Context;
use crate::catalogue::operations;

operations!(
    /// Raises e to each element, within 1.5 ULP.
    #[java(method)]
    pub fn exp(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Exp, x.dtype().to_float(), x)
    }

    /// Gives the natural logarithm of each element, within 1.5 ULP.
    #[java(method)]
    pub fn log(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Log, x.dtype().to_float(), x)
    }

    /// Gives the square root of each element, correctly rounded.
    #[java(method)]
    pub fn sqrt(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sqrt, x.dtype().to_float(), x)
    }

    /// Gives the hyperbolic tangent of each element, within 3 ULP.
    #[java(method)]
    pub fn tanh(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Tanh, x.dtype().to_float(), x)
    }
);
