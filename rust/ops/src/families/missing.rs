//! Statistics that skip NaN, which stands for a missing value.

use tenure_ir::{BinaryOp, DType, Extremum, Number, ReduceOp, Result};
use tenure_memory::Array;

use super::maths::sqrt;
use super::promotion::inexact;
use super::quantiles::{Gaps, quantiles};
use super::reduction::{Reduction, any, mean, sum, total_dtype};
use crate::operation::operations;
use crate::{Axes, Context, Operand};

const ZERO: Operand = Operand::Number(Number::Bool(false));

operations!(
    /// Sums the elements that are not NaN.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn nansum(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let (dtype, over) = (total_dtype(x.dtype()), Reduction::new(x, axes, keep_dims)?);
        cx.cast(
            &over
                .of_steps(cx, (ReduceOp::Sum, dtype), x, |cx| cx.pick(&cx.equal(x, x)?, x, ZERO))?,
            dtype,
        )
    }

    /// Averages the elements that are not NaN, and gives NaN if there are none.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn nanmean(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let (over, present) = (Reduction::new(x, axes, keep_dims)?, cx.equal(x, x)?);
        let terms = |cx: Context| cx.pick(&present, x, ZERO);
        let total =
            over.of_steps(cx, (ReduceOp::Sum, x.dtype().promote(DType::Float64)), x, terms)?;
        let count = sum(cx, &present, axes, keep_dims, None)?;
        cx.cast(&cx.div(&total, &count)?, inexact(x.dtype()))
    }

    /// Finds the least element that is not NaN, and gives NaN if there is none.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn nanmin(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        extreme(cx, Extremum::Min, x, axes, keep_dims)
    }

    /// Finds the greatest element that is not NaN, and gives NaN if there is none.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn nanmax(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        extreme(cx, Extremum::Max, x, axes, keep_dims)
    }

    /// Gives the `variance` of the elements that are not NaN. It is NaN if their count is no more
    /// than `correction`.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn nanvar(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default(0.0)] correction: f64,
    ) -> Result<Array> {
        cx.cast(&wide_variance(cx, x, axes, keep_dims, correction)?, inexact(x.dtype()))
    }

    /// Gives the square root of `nanvar`.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn nanstd(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default(0.0)] correction: f64,
    ) -> Result<Array> {
        cx.cast(&sqrt(cx, &wide_variance(cx, x, axes, keep_dims, correction)?)?, inexact(x.dtype()))
    }

    /// Gives the `median` of the elements that are not NaN, and NaN if there are none.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn nanmedian(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        match Reduction::new(x, axes, keep_dims)?.count {
            0 => mean(cx, x, axes, keep_dims),
            _ => nanquantile(cx, x, 0.5.into(), axes, keep_dims, "linear"),
        }
    }

    /// Gives the `quantile` of the elements that are not NaN, and NaN if there are none.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn nanquantile(
        cx: Context,
        x: &Array,
        q: Operand,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default("linear")] method: &str,
    ) -> Result<Array> {
        quantiles(cx, x, q, &Reduction::of_some(x, axes, keep_dims)?, method, Gaps::Skipped)
    }
);

fn extreme(
    cx: Context,
    end: Extremum,
    x: &Array,
    axes: Option<Axes>,
    keep_dims: bool,
) -> Result<Array> {
    let (over, how) =
        (Reduction::of_some(x, axes, keep_dims)?, (ReduceOp::Extreme(end), x.dtype()));
    if !x.dtype().is_float() {
        return over.of_steps(cx, how, x, |_| Ok(x.clone()));
    }
    let loser = if end == Extremum::Max { f64::NEG_INFINITY } else { f64::INFINITY };
    let mut found = over.of_steps(cx, how, x, |cx| cx.pick(&cx.equal(x, x)?, x, loser))?;
    if !cx.sees_finite(&found)? {
        found = cx.pick(&any(cx, &cx.equal(x, x)?, axes, keep_dims)?, &found, f64::NAN)?;
    }
    cx.cast(&found, x.dtype())
}

/// In `float64`, and in two passes, so that a large mean cannot cancel.
fn wide_variance(
    cx: Context,
    x: &Array,
    axes: Option<Axes>,
    keep_dims: bool,
    correction: f64,
) -> Result<Array> {
    let (over, wide) = (Reduction::new(x, axes, true)?, (ReduceOp::Sum, DType::Float64));
    let present = cx.equal(x, x)?;
    let count = sum(cx, &present, axes, true, None)?;
    let mean = cx.div(&over.of_steps(cx, wide, x, |cx| cx.pick(&present, x, ZERO))?, &count)?;
    let squares = over.of_steps(cx, wide, x, |cx| {
        let distance = cx.binary(BinaryOp::Subtract, DType::Float64, x.into(), (&mean).into())?;
        cx.pick(&present, &cx.mul(&distance, &distance)?, ZERO)
    })?;
    let freedom = cx.sub(&count, correction)?;
    let variance = cx.pick(&cx.less(0, &freedom)?, &cx.div(&squares, &freedom)?, f64::NAN)?;
    cx.reshape(&variance, &Reduction::new(x, axes, keep_dims)?.shape)
}
