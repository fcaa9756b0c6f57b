//! Variances whose mean is precise enough, and whose squares stay in range.

use tenure_ir::{BinaryOp, DType, Dims, Number, ReduceOp, Result};
use tenure_memory::Array;

use super::arithmetic::{div, square};
use super::reduction::Reduction;
use crate::Context;

/// Above this, the squares that underflowed in `float32` are too small to matter.
const LEAST: f32 = 1e-30;

/// The rounding of a `float32` mean shows in a variance below this fraction of the mean's square.
const LEAST_SHARE: f32 = 1e-6;

/// The variance in `float32` or `float64`. It takes two passes, so that a large mean cannot cancel.
///
/// Narrow floats go through `float64` only if the result in `float32` is in doubt. A plan cannot
/// look first, but it widens as it sums and so stores nothing wide.
pub(super) fn wide_variance(
    cx: Context,
    x: &Array,
    over: &Reduction,
    correction: f64,
) -> Result<Array> {
    if x.dtype().is_complex() {
        let [re, im] = cx.parts(x).map(|part| wide_variance(cx, &part, over, correction));
        return cx.add(&cx.cast(&re?, DType::Float64)?, &im?);
    }
    let mut kept = Dims::from_slice(x.shape());
    over.axes.iter().for_each(|&axis| kept[axis] = 1);
    let freedom = Number::Float((over.count as f64 - correction).max(0.0));
    let moments = |dtype| -> Result<[Array; 2]> {
        let mean = cx.reduce(ReduceOp::Mean, dtype, x, &over.axes, &kept)?;
        let total = over.of_steps(cx, (ReduceOp::Sum, dtype), x, |cx| {
            square(cx, &cx.binary(BinaryOp::Subtract, dtype, x.into(), (&mean).into())?)
        })?;
        Ok([mean, div(cx, (&total).into(), freedom.into())?])
    };
    if cx.can_peek() && x.dtype().widened() == DType::Float32 {
        let [mean, variance] = moments(DType::Float32)?;
        // A mean is not finite only if an element is not, and then no width gives anything but NaN.
        let is_sound = |(mean, variance): (&f32, &f32)| {
            !mean.is_finite()
                || (LEAST.max(LEAST_SHARE * mean * mean)..f32::INFINITY).contains(variance)
        };
        if let (Some(means), Some(variances)) = (cx.peek(&mean), cx.peek(&variance))
            && means.iter().zip(variances).all(is_sound)
        {
            return Ok(variance);
        }
    }
    moments(DType::Float64).map(|[_, variance]| variance)
}
