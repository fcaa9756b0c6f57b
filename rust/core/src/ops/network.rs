//! Operations of neural networks, under PyTorch's names.

use tenure_ir::{BinaryOp, Dims, Number, Result, UnaryOp, shape};
use tenure_memory::Array;

use crate::Context;
use crate::catalogue::operations;

operations!(
    /// Gives `1 / (1 + exp(-x))` for each element, within 3 ULP.
    #[java(method)]
    pub fn sigmoid(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sigmoid, x.dtype().to_float(), x)
    }

    /// Replaces negative elements with zero. NaN stays.
    #[java(method)]
    pub fn relu(cx: Context, x: &Array) -> Result<Array> {
        // A tie goes to the second operand, so -0.0 stays too, as in PyTorch.
        cx.binary(BinaryOp::Maximum, x.dtype(), Number::Bool(false).into(), x.into())
    }

    /// Gives `exp(x) / sum(exp(x))` along `axis`. Large elements do not overflow.
    #[java(method)]
    pub fn softmax(cx: Context, x: &Array, #[default(-1)] axis: i32) -> Result<Array> {
        let (dtype, rank) = (x.dtype().to_float(), x.rank());
        // PyTorch treats rank 0 as one element along one axis.
        let axis = shape::axis(axis.into(), rank.max(1))?;
        if axis + 1 >= rank {
            return cx.cast(&cx.softmax(dtype, x)?, dtype);
        }
        let mut swapped: Dims = (0..rank).collect();
        swapped.swap(axis, rank - 1);
        let swap = |x: &Array| x.view(x.layout().permute(&swapped));
        cx.cast(&swap(&cx.softmax(dtype, &swap(x))?), dtype)
    }
);
