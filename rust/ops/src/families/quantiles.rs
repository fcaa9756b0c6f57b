//! Statistics that are read off the sorted elements.

use tenure_ir::{BinaryOp, DType, Dims, Number, ReduceOp, Result, ensure, error};
use tenure_memory::Array;

use super::arithmetic::{add, ceil, floor, mul, round, sub};
use super::indexing::{take, take_along_axis};
use super::logic::{isfinite, isnan, less, r#where};
use super::promotion::common_dtype;
use super::reduction::{Reduction, mean};
use crate::operation::operations;
use crate::{Axes, Context, Operand};
use tenure_ir::Rule;

static FRACTION: Rule =
    Rule { allowed: 0.0..=1.0, error: |q| error!(Argument, "q must be from 0 to 1, not {q:?}") };

const METHODS: [&str; 5] = ["linear", "lower", "higher", "nearest", "midpoint"];

operations!(
    /// Finds the middle element, or the mean of the middle two, over `axes`, by default all. With
    /// `keep_dims` they stay, with size 1.
    ///
    /// Integers and booleans give `float64`. The median is NaN if any element is, or there is none.
    #[java(method)]
    pub fn median(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        let over = Reduction::new(x, axes, keep_dims)?;
        if over.count == 0 {
            return mean(cx, x, axes, keep_dims);
        }
        let sorted = sorted_columns(cx, x, &over, Some(&[(over.count - 1) / 2]))?;
        let middle = sorted.layout().narrow(0, (over.count - 1) / 2, 2 - over.count % 2);
        let medians = mean(cx, &sorted.view(middle), Some(Axes(&[0])), false)?;
        cx.reshape(&spread_nan(cx, &sorted, medians)?, &over.shape)
    }

    /// Finds the value below which the fraction `q` of the elements lies, over `axes`, by default
    /// all, or NaN if there is one. With `keep_dims` the axes stay, with size 1. If `q` is an
    /// array, its axes come first in the result.
    ///
    /// Between two elements, `method` decides: `"linear"` interpolates and `"midpoint"` averages,
    /// which gives `float64` for integers; `"lower"`, `"higher"` and `"nearest"` pick one.
    ///
    /// A quantile that falls on an element is that element. One that falls between a number and an
    /// infinity is that infinity.
    #[java(method)]
    pub fn quantile(
        cx: Context,
        x: &Array,
        q: Operand,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default("linear")] method: &str,
    ) -> Result<Array> {
        quantiles(cx, x, q, &Reduction::of_some(x, axes, keep_dims)?, method, Gaps::Spread)
    }
);

/// What NaN does to a quantile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gaps {
    Spread,
    Skipped,
}

pub(super) fn quantiles(
    cx: Context,
    x: &Array,
    q: Operand,
    over: &Reduction,
    method: &str,
    gaps: Gaps,
) -> Result<Array> {
    ensure!(METHODS.contains(&method), Argument, "method {method:?} is not one of {METHODS:?}");
    let fractions = cx.cast(&cx.array_of(q.dtype(), q)?, DType::Float64)?;
    match q {
        Operand::Number(q) => FRACTION.apply(q.to_f64())?,
        Operand::Array(_) => cx.check(&fractions, &FRACTION)?,
    }
    let dtype = if x.dtype().is_float() { common_dtype(x.into(), q) } else { DType::Float64 };

    // NaN is sorted last, so each column's own elements come first.
    let last = if gaps == Gaps::Skipped {
        let present = cx.equal(x, x)?;
        let counts =
            cx.reduce(ReduceOp::Sum, DType::Int64, &present, &over.axes, &[x.size() / over.count])?;
        cx.maximum(&cx.sub(&counts, 1)?, 0)?
    } else {
        cx.fill(DType::Int64, &[], (over.count as i64 - 1).into())?
    };
    let places = cx.mul(&cx.reshape(&fractions, &[fractions.size(), 1])?, &last)?;
    let known = cx.peek::<f64>(&places).filter(|places| places.len() <= FEW);
    let known = known.map(|places| Dims::from_iter(places.iter().map(|&place| place as usize)));
    let sorted = sorted_columns(cx, x, over, known.as_deref())?;
    let columns = (&sorted, &last);
    let mut quantiles = match method {
        "lower" => rows_at(cx, columns, &places)?,
        "higher" => rows_at(cx, columns, &ceil(cx, &places)?)?,
        "nearest" => rows_at(cx, columns, &round(cx, &places, 0)?)?,
        "midpoint" => {
            let ends = cx.add(&floor(cx, &places)?, &ceil(cx, &places)?)?;
            interpolate(cx, dtype, columns, &cx.mul(&ends, HALF)?)?
        }
        _ => interpolate(cx, dtype, columns, &places)?,
    };
    if gaps == Gaps::Spread {
        quantiles = spread_nan(cx, &sorted, quantiles)?;
    }
    cx.reshape(&quantiles, &[q.shape(), &over.shape].concat())
}

/// Beyond so many quantiles, all the elements are surely sorted.
const FEW: usize = 16;

const HALF: Operand = Operand::Number(Number::Float(0.5));
const ONE: Operand = Operand::Number(Number::Int(1));

/// A matrix with a column for each result of a reduction, which holds its elements in order.
/// See [`Context::sort_at`] for the `places`.
fn sorted_columns(
    cx: Context,
    x: &Array,
    over: &Reduction,
    places: Option<&[usize]>,
) -> Result<Array> {
    let kept = (0..x.rank()).filter(|axis| !over.axes.contains(axis));
    let order: Dims = kept.chain(over.axes.iter().copied()).collect();
    let grouped = x.view(x.layout().permute(&order));
    let rows = cx.sort_at(&cx.reshape(&grouped, &[x.size() / over.count, over.count])?, places)?;
    Ok(rows.view(rows.layout().permute(&[1, 0])))
}

/// The elements of `sorted` at `places`, rounded down and kept up to `last`. Both have one column, or
/// one for each of its own.
fn rows_at(cx: Context, (sorted, last): (&Array, &Array), places: &Array) -> Result<Array> {
    let places = cx.minimum(&cx.cast(places, DType::Int64)?, last)?;
    match places.shape() {
        &[count, 1] => take(cx, sorted, &cx.reshape(&places, &[count])?, Some(0)),
        _ => take_along_axis(cx, sorted, &places, 0),
    }
}

/// The rows that `sorted` would have at fractional `places`, as `dtype`.
fn interpolate(
    cx: Context,
    dtype: DType,
    sorted: (&Array, &Array),
    places: &Array,
) -> Result<Array> {
    let widen = |x: Array| cx.cast(&x, dtype.widened());
    let whole = floor(cx, places)?;
    let below = widen(rows_at(cx, sorted, &whole)?)?;
    let above = widen(rows_at(cx, sorted, &add(cx, (&whole).into(), ONE)?)?)?;
    let part = cx.sub(places, &whole)?;

    // Stepping from the nearer end keeps rounding from carrying the result past the other.
    let early = less(cx, (&part).into(), HALF)?;
    let nearer = r#where(cx, &early, (&below).into(), (&above).into())?;
    let back = sub(cx, (&part).into(), ONE)?;
    let share = widen(r#where(cx, &early, (&part).into(), (&back).into())?)?;
    let gap = sub(cx, (&above).into(), (&below).into())?;
    let step = mul(cx, (&gap).into(), (&share).into())?;
    let mut between = add(cx, (&nearer).into(), (&step).into())?;
    if !cx.sees_finite(&gap)? {
        let weighed = widen(weigh(cx, [&below, &above], &part)?)?;
        between = r#where(cx, &isfinite(cx, &gap)?, (&between).into(), (&weighed).into())?;
    }
    cx.cast(&between, dtype)
}

/// The `float64` value that lies `part` of the way between two whose difference is not finite.
fn weigh(cx: Context, [below, above]: [&Array; 2], part: &Array) -> Result<Array> {
    let low = mul(cx, below.into(), (&sub(cx, ONE, part.into())?).into())?;
    // This product is zero if `part` is, even beside an infinity.
    let high = cx.binary(BinaryOp::Chain, DType::Float64, above.into(), part.into())?;
    add(cx, (&low).into(), (&high).into())
}

/// `results`, with NaN in each column where `sorted` has one. That element gets the gradient.
fn spread_nan(cx: Context, sorted: &Array, results: Array) -> Result<Array> {
    if !sorted.dtype().is_float() {
        return Ok(results);
    }
    let last = sorted.view(sorted.layout().narrow(0, sorted.shape()[0] - 1, 1));
    r#where(cx, &isnan(cx, &last)?, (&last).into(), (&results).into())
}
