//! Drawing random arrays.

use tenure_ir::{DType, Distribution, Result, ensure, shape};
use tenure_memory::Array;

use super::creation::float_dtype;
use crate::catalogue::operations;
use crate::{Context, Generator, Sizes};

operations!(
    /// Draws numbers evenly from `low` up to `high`, as a float dtype that is `float32` by default.
    ///
    /// With the default bounds the result is never 1. With others, rounding can give `high`.
    #[java(method)]
    pub fn uniform(
        cx: Context,
        generator: &Generator,
        dtype: Option<DType>,
        shape: Sizes,
        #[default(0.0)] low: f64,
        #[default(1.0)] high: f64,
    ) -> Result<Array> {
        ensure!(
            (high - low).is_finite() && low <= high,
            Argument,
            "cannot draw from {low} up to {high}"
        );
        let (dtype, shape) = (float_dtype(dtype)?, shape::from_sizes(shape.0)?);
        generator
            .draw(|stream| cx.random(stream, Distribution::Uniform { low, high }, dtype, &shape))
    }

    /// Draws from a normal distribution, as a float dtype that is `float32` by default.
    #[java(method)]
    pub fn normal(
        cx: Context,
        generator: &Generator,
        dtype: Option<DType>,
        shape: Sizes,
        #[default(0.0)] mean: f64,
        #[default(1.0)] std: f64,
    ) -> Result<Array> {
        ensure!(std >= 0.0, Argument, "the standard deviation must be zero or more, not {std}");
        let (dtype, shape) = (float_dtype(dtype)?, shape::from_sizes(shape.0)?);
        generator
            .draw(|stream| cx.random(stream, Distribution::Normal { mean, std }, dtype, &shape))
    }
);
