//! Reductions over any set of axes.

use tenure_ir::{DType, Dims, Extremum, Kind, Number, ReduceOp, Result, Tuple, ensure, shape};
use tenure_memory::Array;

use super::promotion::inexact;
use crate::operation::operations;
use crate::{Axes, Context};

operations!(
    /// Sums over `axes`, by default all. With `keep_dims` they stay, with size 1.
    ///
    /// Floats are summed pairwise, in `float32` at least. Booleans and signed integers give
    /// `int64`, and unsigned ones `uint64`. With a `dtype`, the elements are first converted to that,
    /// and so is the result.
    #[java(method)]
    #[takes(complex)]
    pub fn sum(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        dtype: Option<DType>,
    ) -> Result<Array> {
        in_dtype(cx, x, dtype, |x| total(cx, ReduceOp::Sum, x, axes, keep_dims))
    }

    /// Averages over `axes`, by default all. With `keep_dims` they stay, with size 1.
    ///
    /// Integers and booleans give `float64`. The mean of no elements is NaN.
    #[java(method)]
    #[takes(complex)]
    pub fn mean(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let dtype = inexact(x.dtype());
        let over = Reduction::new(x, axes, keep_dims)?;
        cx.cast(&cx.reduce(ReduceOp::Mean, dtype, x, &over.axes, &over.shape)?, dtype)
    }

    /// Finds the greatest element over `axes`, by default all, or NaN if there is one. With
    /// `keep_dims` the axes stay, with size 1.
    #[java(method)]
    pub fn max(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        extreme(cx, Extremum::Max, x, Reduction::of_some(x, axes, keep_dims)?)
    }

    /// Finds the least element over `axes`, by default all, or NaN if there is one. With
    /// `keep_dims` the axes stay, with size 1.
    #[java(method)]
    pub fn min(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        extreme(cx, Extremum::Min, x, Reduction::of_some(x, axes, keep_dims)?)
    }

    /// Finds the position of the first greatest element, or of the first NaN, as `int64`.
    ///
    /// Positions count in row-major order over `axes`, by default all. With `keep_dims` the axes
    /// stay, with size 1.
    #[java(method)]
    pub fn argmax(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let over = Reduction::of_some(x, axes, keep_dims)?;
        cx.arg_reduce(Extremum::Max, x, &over.axes, &over.shape)
    }

    /// Finds the position of the first least element, or of the first NaN, as `int64`.
    ///
    /// Positions count in row-major order over `axes`, by default all. With `keep_dims` the axes
    /// stay, with size 1.
    #[java(method)]
    pub fn argmin(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let over = Reduction::of_some(x, axes, keep_dims)?;
        cx.arg_reduce(Extremum::Min, x, &over.axes, &over.shape)
    }

    /// Multiplies the elements, in the dtype that `sum` gives. Floats are multiplied in `float64`,
    /// and the product is rounded once.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn prod(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        dtype: Option<DType>,
    ) -> Result<Array> {
        in_dtype(cx, x, dtype, |x| total(cx, ReduceOp::Product, x, axes, keep_dims))
    }

    /// Gives the greatest element less the least. Integers wrap.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    pub fn ptp(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        cx.sub(&max(cx, x, axes, keep_dims)?, &min(cx, x, axes, keep_dims)?)
    }

    /// Tests whether every element is nonzero, as holds for none at all.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn all(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        truth(cx, Extremum::Min, x, Reduction::new(x, axes, keep_dims)?)
    }

    /// Tests whether some element is nonzero.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn any(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        truth(cx, Extremum::Max, x, Reduction::new(x, axes, keep_dims)?)
    }

    /// Counts the nonzero elements, as `int64`.
    ///
    /// It works over `axes`, by default all. With `keep_dims` they stay, with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn count_nonzero(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        sum(cx, &cx.cast(x, DType::Bool)?, axes, keep_dims, None)
    }
);

/// The dtype of a sum or a product of `dtype`.
pub(super) fn total_dtype(dtype: DType) -> DType {
    match dtype.kind() {
        Kind::Bool | Kind::Signed => DType::Int64,
        Kind::Unsigned => DType::UInt64,
        Kind::Float | Kind::Complex => dtype,
    }
}

/// What `total` makes of `x`. With a `dtype`, both its operand and its result are converted to that.
#[inline(always)]
pub(super) fn in_dtype(
    cx: Context,
    x: &Array,
    dtype: Option<DType>,
    total: impl FnOnce(&Array) -> Result<Array>,
) -> Result<Array> {
    let Some(dtype) = dtype else { return total(x) };
    cx.cast(&total(&cx.cast(x, dtype)?)?, dtype)
}

fn total(
    cx: Context,
    op: ReduceOp,
    x: &Array,
    axes: Option<Axes>,
    keep_dims: bool,
) -> Result<Array> {
    let dtype = total_dtype(x.dtype());
    let over = Reduction::new(x, axes, keep_dims)?;
    // The rounding of a product grows with the count of its factors, even if they go pairwise.
    let is_long = op == ReduceOp::Product && dtype.is_inexact();
    let wide = if is_long { dtype.promote(DType::Float64) } else { dtype };
    let total = cx.reduce(op, wide, x, &over.axes, &over.shape)?;
    if total.dtype() == dtype { Ok(total) } else { cx.cast(&total, dtype) }
}

fn truth(cx: Context, end: Extremum, x: &Array, over: Reduction) -> Result<Array> {
    match over.count {
        0 => cx.fill(DType::Bool, &over.shape, Number::Bool(end == Extremum::Min).into()),
        _ => cx.reduce(ReduceOp::Extreme(end), DType::Bool, x, &over.axes, &over.shape),
    }
}

fn extreme(cx: Context, end: Extremum, x: &Array, over: Reduction) -> Result<Array> {
    cx.cast(&cx.reduce(ReduceOp::Extreme(end), x.dtype(), x, &over.axes, &over.shape)?, x.dtype())
}

/// The checked arguments of a reduction.
pub(super) struct Reduction {
    /// In ascending order.
    pub(super) axes: Dims,
    /// The shape of the result.
    pub(super) shape: Dims,
    /// How many elements go into each of the result's.
    pub(super) count: usize,
}

impl Reduction {
    #[inline(always)]
    pub(super) fn new(x: &Array, axes: Option<Axes>, keep_dims: bool) -> Result<Self> {
        // The commonest case, which is spared the loop.
        if let (None, false, &[count]) = (axes, keep_dims, x.shape()) {
            return Ok(Self { axes: Dims::from_buf_and_len([0; 4], 1), shape: Dims::new(), count });
        }
        let chosen = axes.map(|axes| shape::axes(axes.0, x.rank())).transpose()?;
        let mut over = Self { axes: Dims::new(), shape: Dims::new(), count: 1 };
        for (axis, &dim) in x.shape().iter().enumerate() {
            if chosen.as_ref().is_none_or(|chosen| chosen.contains(&axis)) {
                over.axes.push(axis);
                over.count *= dim;
                over.shape.extend(keep_dims.then_some(1));
            } else {
                over.shape.push(dim);
            }
        }
        Ok(over)
    }

    /// Reduces what elementwise `steps` make of `x`, in the widened form of `dtype`.
    pub(super) fn of_steps(
        &self,
        cx: Context,
        (op, dtype): (ReduceOp, DType),
        x: &Array,
        steps: impl FnOnce(Context) -> Result<Array>,
    ) -> Result<Array> {
        cx.reduce_fused((op, dtype), x, (&self.axes, &self.shape), steps)
    }

    /// For a reduction that has no answer for no elements.
    #[inline(always)]
    pub(super) fn of_some(x: &Array, axes: Option<Axes>, keep_dims: bool) -> Result<Self> {
        let over = Self::new(x, axes, keep_dims)?;
        ensure!(
            over.count > 0,
            Shape,
            "axes {} of shape {} have no elements to choose from",
            Tuple(&over.axes),
            Tuple(x.shape())
        );
        Ok(over)
    }
}
