//! Spread, weighted means, sums in logarithms, running totals and differences.

use tenure_ir::{BinaryOp, DType, Dims, Number, ReduceOp, Result, Tuple, cancel, ensure, shape};
use tenure_memory::Array;

use super::arithmetic::sub;
use super::logic::{isfinite, not_equal, r#where};
use super::manipulation::{along, concat, copy};
use super::maths::{exp, log, sqrt};
use super::promotion::inexact;
use super::reduction::{Reduction, in_dtype, max, sum, total_dtype};
use super::variance::wide_variance;
use super::views::{resized, spread};
use crate::operation::operations;
use crate::{Axes, Context, Operand};

const ZERO: Operand = Operand::Number(Number::Bool(false));

operations!(
    /// Gives the sum of squared distances from the mean, divided by their count less `correction`.
    /// A `correction` of 1 gives the sample variance. Integers and booleans give `float64`.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn variance(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default(0.0)] correction: f64,
    ) -> Result<Array> {
        let over = Reduction::new(x, axes, keep_dims)?;
        cx.cast(&wide_variance(cx, x, &over, correction)?, inexact(x.dtype()).to_real())
    }

    /// Gives the standard deviation: the square root of `variance`.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn std(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default(0.0)] correction: f64,
    ) -> Result<Array> {
        let over = Reduction::new(x, axes, keep_dims)?;
        cx.cast(&sqrt(cx, &wide_variance(cx, x, &over, correction)?)?, inexact(x.dtype()).to_real())
    }

    /// Gives the mean in which each element counts as much as its weight. `weights` has the shape of
    /// `x`, or is a vector along the one axis that is averaged. Weights that sum to zero give NaN or
    /// an infinity.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn average(
        cx: Context,
        x: &Array,
        weights: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let over = Reduction::new(x, axes, keep_dims)?;
        let mut sizes = Dims::from_slice(x.shape());
        if weights.shape() != x.shape() {
            ensure!(
                matches!(over.axes[..], [axis] if weights.shape() == [sizes[axis]]),
                Shape,
                "weights of shape {} must have shape {}, or be a vector along the one given axis",
                Tuple(weights.shape()),
                Tuple(x.shape())
            );
            (0..x.rank()).filter(|&axis| axis != over.axes[0]).for_each(|axis| sizes[axis] = 1);
        }
        let dtype = inexact(x.dtype()).promote(weights.dtype());
        let (wide, weights) =
            (dtype.widened(), cx.cast(&cx.reshape(weights, &sizes)?, dtype.widened())?);
        let x = &cx.cast(x, wide)?;
        let total = over.of_steps(cx, (ReduceOp::Sum, wide), x, |cx| cx.mul(x, &weights))?;
        cx.cast(&cx.div(&total, &sum(cx, &weights, axes, keep_dims, None)?)?, dtype)
    }

    /// Gives `log(sum(exp(x)))`, with no overflow for large elements.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn logsumexp(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let (dtype, over) = (x.dtype().to_float(), Reduction::new(x, axes, keep_dims)?);
        if over.count == 0 {
            return cx.fill(dtype, &over.shape, Number::Float(f64::NEG_INFINITY).into());
        }
        let x = cx.cast(x, dtype.widened())?;
        // Taking away an infinite maximum would turn an infinite result into NaN.
        let greatest = cx.stop_gradient(&max(cx, &x, axes, true)?)?;
        let shift = r#where(cx, &isfinite(cx, &greatest)?, (&greatest).into(), ZERO)?;
        let terms = |cx: Context| exp(cx, &sub(cx, (&x).into(), (&shift).into())?);
        let total = over.of_steps(cx, (ReduceOp::Sum, x.dtype()), &x, terms)?;
        let shift = shift.view(total.layout().clone());
        cx.cast(
            &cx.binary(BinaryOp::Add, x.dtype(), (&log(cx, &total)?).into(), (&shift).into())?,
            dtype,
        )
    }

    /// Gives the running sums along `axis`, or by default along the flattened array, in the dtype that
    /// `sum` gives. With `include_initial` the result starts with 0, and is one longer.
    ///
    /// Floats are summed in `float64`, so a long sum does not drift.
    #[java(method)]
    #[takes(complex)]
    pub fn cumulative_sum(
        cx: Context,
        x: &Array,
        axis: Option<i32>,
        #[default(false)] include_initial: bool,
        dtype: Option<DType>,
    ) -> Result<Array> {
        in_dtype(cx, x, dtype, |x| {
            cumulative(cx, ReduceOp::Sum, x, axis, include_initial.then_some(0))
        })
    }

    /// Gives the running products along `axis`, or by default along the flattened array, in the dtype that
    /// `sum` gives. With `include_initial` the result starts with 1, and is one longer.
    ///
    /// Floats are multiplied in `float64`.
    #[java(method)]
    #[takes(complex)]
    pub fn cumulative_prod(
        cx: Context,
        x: &Array,
        axis: Option<i32>,
        #[default(false)] include_initial: bool,
        dtype: Option<DType>,
    ) -> Result<Array> {
        in_dtype(cx, x, dtype, |x| {
            cumulative(cx, ReduceOp::Product, x, axis, include_initial.then_some(1))
        })
    }

    /// Gives the differences between neighbours along `axis`, `n` times over. For booleans, it tests
    /// whether they differ.
    ///
    /// `prepend` and `append` are first joined to the array. One of rank 0 is broadcast.
    #[java(method)]
    #[takes(complex)]
    pub fn diff(
        cx: Context,
        x: &Array,
        #[default(1)] n: i32,
        #[default(-1)] axis: i32,
        prepend: Option<&Array>,
        append: Option<&Array>,
    ) -> Result<Array> {
        ensure!(n >= 0, Argument, "the order cannot be negative, and this one is {n}");
        let axis = shape::axis(axis.into(), x.rank())?;
        if n > 0 && prepend.or(append).is_some() {
            let part = |end: &Array| {
                if end.rank() == 0 { spread(end, &resized(x, axis, 1)) } else { Ok(end.clone()) }
            };
            let parts = prepend
                .into_iter()
                .chain([x])
                .chain(append)
                .map(part)
                .collect::<Result<Vec<_>>>()?;
            return diff(cx, &concat(cx, &parts, axis as i32)?, n, axis as i32, None, None);
        }
        let left = x.shape()[axis].saturating_sub(n as usize);
        if left == 0 || x.size() == 0 {
            return copy(cx, &x.view(x.layout().narrow(axis, 0, left)));
        }
        let start = cx.cast(x, if n > 1 { x.dtype().widened() } else { x.dtype() })?;
        let last = (0..n).try_fold(start, |x, _| {
            cancel::poll(200 + x.size());
            let part = |start| x.view(x.layout().narrow(axis, start, x.shape()[axis] - 1));
            let difference = if x.dtype() == DType::Bool { not_equal } else { sub };
            difference(cx, (&part(1)).into(), (&part(0)).into())
        })?;
        cx.cast(&last, x.dtype())
    }
);

fn cumulative(
    cx: Context,
    op: ReduceOp,
    x: &Array,
    axis: Option<i32>,
    initial: Option<i64>,
) -> Result<Array> {
    let (dtype, (x, axis)) = (total_dtype(x.dtype()), along(cx, x, axis)?);
    let totals = cx.cast(&cx.scan(op, dtype, &x, axis)?, dtype)?;
    let Some(initial) = initial else { return Ok(totals) };
    let mut sizes = Dims::from_slice(x.shape());
    sizes[axis] = 1;
    let first = cx.fill(dtype, &sizes, Number::Int(initial).into())?;
    sizes[axis] += x.shape()[axis];
    cx.concat(dtype, &[first, totals], axis, &sizes)
}
