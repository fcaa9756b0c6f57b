//! How values are distributed, alone and together.

use tenure_ir::{DType, Number, Primitive, Result, Rule, Tuple, ensure, error};
use tenure_memory::Array;

use super::arithmetic::{clip, floor};
use super::complex::real;
use super::linalg::{diagonal, matmul, matrix_transpose};
use super::manipulation::{flatten, squeeze};
use super::maths::sqrt;
use super::reduction::{max, mean, min};
use super::stacking::atleast_2d;
use super::statistics::diff;
use super::views::{narrow, with_axis};
use crate::operation::{Arrays, operations};
use crate::{ArrayOrLong, Axes, Context, Operand};

const WIDE: DType = DType::Float64;

static FINITE: Rule = Rule {
    allowed: 0.0..=f64::MAX,
    error: |_| {
        error!(
            Argument,
            "the range of the elements is not finite. Give low and high, which leave out NaN."
        )
    },
};

static WIDTH: Rule = Rule {
    allowed: 0.0..=f64::INFINITY,
    error: |_| error!(Argument, "the edges of the bins must ascend"),
};

operations!(
    /// Gives the covariance of each pair of variables, as `float64`. Each row is a variable and each
    /// column an observation, or without `rowvar` the other way round. `other` has more variables.
    ///
    /// The sums are divided by the number of observations less `correction`. One variable gives rank 0.
    #[java(method)]
    #[takes(complex)]
    pub fn cov(
        cx: Context,
        x: &Array,
        other: Option<&Array>,
        #[default(true)] rowvar: bool,
        #[default(1.0)] correction: f64,
    ) -> Result<Array> {
        squeeze(cx, &covariances(cx, x, other, rowvar, correction)?, None)
    }

    /// Gives Pearson's correlation of each pair of variables, which are as in `cov`.
    #[java(method)]
    #[takes(complex)]
    pub fn corrcoef(
        cx: Context,
        x: &Array,
        other: Option<&Array>,
        #[default(true)] rowvar: bool,
    ) -> Result<Array> {
        let moments = covariances(cx, x, other, rowvar, 1.0)?;
        let spreads = sqrt(cx, &real(cx, &diagonal(cx, &moments, 0, 0, 1)?)?)?;
        let ratios = cx.div(&cx.div(&moments, &with_axis(&spreads, 1)?)?, &spreads)?;
        // Rounding can carry one past its bounds, which must not cost it its gradient.
        let fixed = cx.stop_gradient(&ratios.pairs())?;
        let excess = cx.sub(&fixed, &clip(cx, &fixed, (-1).into(), 1.into())?)?;
        let excess = if ratios.dtype().is_complex() { cx.complex_of(excess)? } else { excess };
        squeeze(cx, &cx.sub(&ratios, &excess)?, None)
    }

    /// Counts the elements in each of some `bins`, as `int64`, and gives the edges of those too. A bin
    /// includes its lower edge, and the last one also its upper edge.
    ///
    /// `bins` is an ascending vector of edges, or a count of equal bins from `low` to `high`. By
    /// default those are the least and the greatest element. NaN is in no bin.
    ///
    /// With `weights` of the same shape, it sums those in place of ones. With `density`, each count is
    /// divided by their total and by its bin's width. Either gives `float64`.
    #[java(method)]
    #[record(Histogram)]
    pub fn histogram(
        cx: Context,
        x: &Array,
        #[default(10)] bins: ArrayOrLong,
        low: Option<f64>,
        high: Option<f64>,
        weights: Option<&Array>,
        #[default(false)] density: bool,
    ) -> Result<Arrays> {
        if let Some(own) = weights.map(|weights| Tuple(weights.shape())) {
            ensure!(
                own.0 == x.shape(),
                Shape,
                "weights must have shape {}, not {own}",
                Tuple(x.shape())
            );
        }
        let x = &flatten(cx, x)?;
        let (places, edges) = match bins {
            Operand::Number(Number::Int(count @ 1..=0x7fff_ffff)) => {
                equal_bins(cx, x, count, [low, high])?
            }
            Operand::Array(edges)
                if edges.rank() == 1 && edges.size() > 1 && low.or(high).is_none() =>
            {
                (given_bins(cx, x, edges)?, edges.clone())
            }
            _ => {
                return Err(error!(
                    Argument,
                    "bins must be a positive count, or else two edges or more with no low or high"
                ));
            }
        };
        let weights = weights.map(|weights| cx.dense(&flatten(cx, weights)?, WIDE)).transpose()?;
        let dtype = if weights.is_some() { WIDE } else { DType::Int64 };
        let inputs = Vec::from_iter([cx.dense(&places, DType::Int64)?].into_iter().chain(weights));
        let counts = cx.apply(Primitive::Bincount, &inputs, dtype, &[edges.size() + 1])?;
        let mut counts = narrow(&counts, 0, 1, edges.size() - 1);
        if density {
            let widths = diff(cx, &cx.cast(&edges, WIDE)?, 1, 0, None, None)?;
            counts = cx.div(&cx.div(&counts, &widths)?, &cx.sum_along(&counts, 0)?)?;
        }
        Ok(vec![counts, edges])
    }
);

fn covariances(
    cx: Context,
    x: &Array,
    other: Option<&Array>,
    rowvar: bool,
    correction: f64,
) -> Result<Array> {
    let variables = |x: &Array| {
        ensure!(
            x.rank() <= 2,
            Shape,
            "it takes vectors or matrices, not shape {}",
            Tuple(x.shape())
        );
        if rowvar || x.rank() < 2 { atleast_2d(cx, x) } else { matrix_transpose(cx, x) }
    };
    let rows = match other {
        Some(other) => cx.join(&[variables(x)?, variables(other)?], 0)?,
        None => variables(x)?,
    };
    if rows.shape()[0] == 0 {
        return cx.fill(rows.dtype().promote(WIDE), &[0, 0], 0.into());
    }
    let rows = cx.cast(&rows, rows.dtype().promote(WIDE))?;
    let centred = cx.sub(&rows, &mean(cx, &rows, Some(Axes(&[1])), true)?)?;
    let sums = matmul(cx, &centred, &matrix_transpose(cx, &cx.conjugate(&centred)?)?)?;
    cx.div(&sums, (rows.shape()[1] as f64 - correction).max(0.0))
}

/// The bin of each element, counted from 1, and the edges. What lies outside gets 0 or the next number.
fn equal_bins(
    cx: Context,
    x: &Array,
    count: i64,
    range: [Option<f64>; 2],
) -> Result<(Array, Array)> {
    let end = |n: usize| match (range[n], x.size()) {
        (None, 1..) => cx.cast(&[min, max][n](cx, x, None, false)?, WIDE),
        (given, _) => cx.fill(WIDE, &[], given.unwrap_or(n as f64).into()),
    };
    if let [Some(low), Some(high)] = range {
        ensure!(
            low <= high && (high - low).is_finite(),
            Argument,
            "there are no bins from {low} to {high}"
        );
    }
    let (low, high) = (end(0)?, end(1)?);
    cx.check(&cx.sub(&high, &low)?, &FINITE)?;
    let margin = cx.mul(&cx.equal(&low, &high)?, 0.5)?;
    let (low, high) = (cx.sub(&low, &margin)?, cx.add(&high, &margin)?);
    let step = cx.div(&cx.sub(&high, &low)?, count)?;
    let dtype = if x.dtype() == DType::Float32 { x.dtype() } else { WIDE };
    let edge = |cx: Context, n: &Array| cx.cast(&cx.add(&cx.mul(n, &step)?, &low)?, dtype);
    let last = cx.cast(&high, dtype)?;
    let edges = cx.join(&[edge(cx, &cx.count_to(count as usize)?)?, with_axis(&last, 0)?], 0)?;
    let first = cx.cast(&low, dtype)?;
    let places = cx.fused(x, |cx| {
        let guess = floor(cx, &cx.div(&cx.sub(&cx.cast(x, WIDE)?, &low)?, &step)?)?;
        // Rounding may have put an element that is near an edge on the wrong side of it.
        let next = cx.add(&guess, 1)?;
        let n = cx.add(
            &cx.sub(&next, &cx.less(x, &edge(cx, &guess)?)?)?,
            &cx.less_equal(&edge(cx, &next)?, x)?,
        )?;
        let is_inside = cx.and(&cx.less_equal(&first, x)?, &cx.less_equal(x, &last)?)?;
        let n = cx.pick(&cx.less(&n, count)?, &cx.maximum(&n, 1)?, count)?;
        cx.cast(&cx.pick(&is_inside, &n, 0)?, DType::Int64)
    })?;
    Ok((places, edges))
}

/// The bins of [`equal_bins`], for any `edges`.
fn given_bins(cx: Context, x: &Array, edges: &Array) -> Result<Array> {
    cx.check(&diff(cx, &cx.cast(edges, WIDE)?, 1, 0, None, None)?, &WIDTH)?;
    let (last, places) =
        (edges.size() - 1, cx.search_sorted(x.dtype().promote(edges.dtype()), edges, x, true)?);
    cx.pick(&cx.equal(x, &narrow(edges, 0, last, 1))?, last as i64, &places)
}
