//! Distinct elements, how often they occur, and membership.

use tenure_ir::{BinaryOp, DType, Number, Result, Tuple, ensure, error};
use tenure_memory::Array;

use super::arithmetic::{minimum, sub};
use super::indexing::{get, take};
use super::logic::{equal, logical_not};
use super::manipulation::flatten;
use super::reduction::{max, min};
use super::sorting::lexsort;
use super::views::narrow;
use crate::operation::{Arrays, operations};
use crate::{Context, Operand, Selector, update};
use tenure_ir::Rule;

static COUNTABLE: Rule = Rule {
    allowed: 0.0..=(i64::MAX as f64).next_down(),
    error: |huge| error!(Shape, "counting up to {huge:e} takes too many elements"),
};

operations!(
    /// Gives the distinct elements as a sorted vector. Every NaN is distinct, and the first of 0.0
    /// and -0.0 stands for both. Complex numbers are sorted by their real parts first.
    #[java(method)]
    #[takes(complex)]
    pub fn unique_values(cx: Context, x: &Array) -> Result<Array> {
        Runs::of(cx, x)?.values(cx)
    }

    /// Gives two vectors: the distinct elements, sorted, and the `int64` count of each. Every NaN
    /// is distinct.
    #[java(method)]
    #[takes(complex)]
    pub fn unique_counts(cx: Context, x: &Array) -> Result<Arrays> {
        let runs = Runs::of(cx, x)?;
        Ok(vec![runs.values(cx)?, runs.counts(cx)?])
    }

    /// Gives two arrays: the distinct elements, sorted, and the `int64` position among them of
    /// every element, in the original shape. Every NaN is distinct.
    #[java(method)]
    #[takes(complex)]
    pub fn unique_inverse(cx: Context, x: &Array) -> Result<Arrays> {
        let (runs, positions) = Runs::with_positions(cx, x)?;
        Ok(vec![runs.values(cx)?, cx.run_numbers(&positions, &runs.bounds, x.shape())?])
    }

    /// Gives four arrays: the distinct elements, sorted; the row-major position at which each first
    /// occurs; the position among them of every element, in the original shape; and the count of
    /// each. The last three are `int64`. Every NaN is distinct.
    #[java(method)]
    #[takes(complex)]
    pub fn unique_all(cx: Context, x: &Array) -> Result<Arrays> {
        let (runs, positions) = Runs::with_positions(cx, x)?;
        let firsts = take(cx, &positions, &runs.starts(), Some(0))?;
        let inverse = cx.run_numbers(&positions, &runs.bounds, x.shape())?;
        Ok(vec![runs.values(cx)?, firsts, inverse, runs.counts(cx)?])
    }

    /// Tests whether each element equals any of `members`, which may have any shape. NaN equals
    /// nothing. With `invert`, it tests whether it equals none.
    #[java(method)]
    pub fn isin(cx: Context, x: &Array, members: Operand, invert: Option<bool>) -> Result<Array> {
        if invert == Some(true) {
            return logical_not(cx, &isin(cx, x, members, None)?);
        }
        let members = match members {
            Operand::Array(members) if !members.is_weak() => members,
            number => return equal(cx, x.into(), number),
        };
        if members.size() == 0 {
            return cx.fill(DType::Bool, x.shape(), Number::Bool(false).into());
        }
        if let Some(found) = look_up(cx, x, members)? {
            return Ok(found);
        }
        // Signed integers and `uint64` meet in `float64`, which would round them. Wrapping keeps
        // them apart, and the last comparison is of the true values.
        let integers = x.dtype().is_integer() && members.dtype().is_integer();
        let (dtype, exact) = match x.dtype().promote(members.dtype()) {
            DType::Float64 if integers => (DType::Int64, members.dtype()),
            common => (common, common),
        };
        let sorted = cx.sort(&cx.cast(&flatten(cx, members)?, dtype)?, false)?;
        let places = cx.search_sorted(dtype, &sorted, x, false)?;
        let places = minimum(cx, (&places).into(), Number::Int(sorted.size() as i64 - 1).into())?;
        let nearest = take(cx, &cx.cast(&sorted, exact)?, &places, Some(0))?;
        equal(cx, x.into(), (&nearest).into())
    }

    /// Gives the distinct elements of `x` that are not in `other`, as a sorted vector.
    #[java(method)]
    pub fn setdiff1d(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        distinct_among(cx, x, other, true)
    }

    /// Gives the distinct elements that are in both arrays, as a sorted vector.
    #[java(method)]
    pub fn intersect1d(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        cx.cast(&distinct_among(cx, x, other, false)?, x.dtype().promote(other.dtype()))
    }

    /// Gives the distinct elements that are in either array, as a sorted vector.
    #[java(method)]
    pub fn union1d(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        unique_values(cx, &cx.join(&[flatten(cx, x)?, flatten(cx, other)?], 0)?)
    }

    /// Counts how often each integer from 0 to the greatest occurs in a vector, as `int64`. The
    /// result has at least `minlength` elements.
    ///
    /// With `weights` of the same shape, it sums those in place of ones, as `float64`.
    #[java(method)]
    pub fn bincount(
        cx: Context,
        x: &Array,
        weights: Option<&Array>,
        #[default(0)] minlength: i64,
    ) -> Result<Array> {
        let (dtype, shape) = (x.dtype(), Tuple(x.shape()));
        ensure!(!dtype.is_float(), DType, "can only count integers, not {dtype}. Use astype.");
        ensure!(x.rank() == 1, Shape, "can only count a vector, not shape {shape}. Use flatten.");
        if let Some(own) = weights.map(|weights| Tuple(weights.shape())) {
            ensure!(own.0 == shape.0, Shape, "weights must have shape {shape}, not {own}");
        }
        let least = usize::try_from(minlength)
            .map_err(|_| error!(Argument, "minlength must be 0 or more, not {minlength}"))?;
        if dtype == DType::UInt64 {
            cx.check(x, &COUNTABLE)?;
        }
        cx.bincount(x, weights, least)
    }
);

fn distinct_among(cx: Context, x: &Array, other: &Array, invert: bool) -> Result<Array> {
    let distinct = unique_values(cx, x)?;
    get(cx, &distinct, &[Selector::Array(isin(cx, &distinct, other.into(), Some(invert))?)])
}

/// `isin` through a table of flags, if the members are integers and that is no longer than `x`.
fn look_up(cx: Context, x: &Array, members: &Array) -> Result<Option<Array>> {
    let is_exact = |x: &Array| x.dtype().is_integer() && x.dtype() != DType::UInt64;
    if !(cx.can_peek() && is_exact(x) && is_exact(members)) || x.size() < 256 {
        return Ok(None);
    }
    let end = |found: Array| Ok(cx.read(&found)?[0]);
    let (least, most) =
        (end(min(cx, members, None, false)?)?, end(max(cx, members, None, false)?)?);
    if most.abs_diff(least) > 8 * x.size().min(1 << 24) as u64 {
        return Ok(None);
    }
    // Whatever lies outside the members' range wraps to a large distance, and so to the last flag.
    let beyond = most.abs_diff(least) as i64 + 1;
    let distance = |x: &Array| {
        cx.binary(BinaryOp::Subtract, DType::Int64, x.into(), Number::Int(least).into())
    };
    let table = cx.fill(DType::Bool, &[beyond as usize + 1], Number::Bool(false).into())?;
    let table = update::scattered(
        cx,
        table,
        &[Selector::Array(distance(members)?)],
        Number::Bool(true).into(),
        false,
    )?;
    let places = cx.binary(
        BinaryOp::Minimum,
        DType::UInt64,
        (&distance(x)?).into(),
        Number::Int(beyond).into(),
    )?;
    take(cx, &table, &places, Some(0)).map(Some)
}

/// A sorted vector, divided into runs of equal elements.
struct Runs {
    sorted: Array,
    /// Where each run starts, and then where the last one ends.
    bounds: Array,
}

impl Runs {
    fn new(cx: Context, sorted: Array) -> Result<Self> {
        if !sorted.dtype().is_complex() {
            return Ok(Self { bounds: cx.run_bounds(&sorted)?, sorted });
        }
        let (end, inner) = (cx.fill(DType::Bool, &[1], 1.into())?, sorted.size().saturating_sub(1));
        let [before, after] =
            [0, sorted.size() - inner].map(|start| narrow(&sorted, 0, start, inner));
        let is_bound = cx.join(&[end.clone(), cx.not_equal(&before, &after)?, end], 0)?;
        let bounds = cx.nonzero(&narrow(&is_bound, 0, 0, sorted.size() + 1))?.remove(0);
        Ok(Self { bounds, sorted })
    }

    fn of(cx: Context, x: &Array) -> Result<Self> {
        match x.dtype().is_complex() {
            true => Ok(Self::with_positions(cx, x)?.0),
            false => Self::new(cx, cx.sort(&flatten(cx, x)?, false)?),
        }
    }

    /// The runs of `x` once sorted, and the row-major position that each element came from.
    fn with_positions(cx: Context, x: &Array) -> Result<(Self, Array)> {
        let flat = flatten(cx, x)?;
        let positions = if flat.dtype().is_complex() {
            let [re, im] = cx.parts(&flat);
            lexsort(cx, &[im, re])?
        } else {
            cx.argsort(&flat, false)?
        };
        Ok((Self::new(cx, take(cx, &flat, &positions, Some(0))?)?, positions))
    }

    fn starts(&self) -> Array {
        self.bounds.view(self.bounds.layout().narrow(0, 0, self.bounds.size() - 1))
    }

    fn values(&self, cx: Context) -> Result<Array> {
        take(cx, &self.sorted, &self.starts(), Some(0))
    }

    fn counts(&self, cx: Context) -> Result<Array> {
        let ends = self.bounds.view(self.bounds.layout().narrow(0, 1, self.bounds.size() - 1));
        sub(cx, (&ends).into(), (&self.starts()).into())
    }
}
