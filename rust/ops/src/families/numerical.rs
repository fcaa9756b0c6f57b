//! Functions that are known by their samples or their coefficients.

use tenure_ir::{BinaryOp, DType, ReduceOp, Result, Tuple, Window, ensure, error, shape};
use tenure_memory::Array;

use super::factorization::{epsilon, lstsq};
use super::indexing::take;
use super::linalg::{matmul, norm};
use super::manipulation::{flip, stack};
use super::promotion::{common_dtype, inexact};
use super::statistics::diff;
use super::views::{at, moved, narrow, sliding, spread};
use crate::operation::operations;
use crate::{Axes, Context, Operand};

const WIDE: DType = DType::Float64;

/// A sum of more products than this drifts in `float32`.
const LONG_KERNEL: usize = 1 << 12;

operations!(
    /// Gives, as `float64`, the values at `x` of the broken line through the points `(xp, fp)`. `xp`
    /// must ascend. Beyond its ends the values are `left` and `right`, by default the nearest of `fp`.
    #[java(function)]
    pub fn interp(
        cx: Context,
        x: &Array,
        xp: &Array,
        fp: &Array,
        left: Option<f64>,
        right: Option<f64>,
    ) -> Result<Array> {
        let (of_xp, of_fp) = (Tuple(xp.shape()), Tuple(fp.shape()));
        ensure!(
            matches!(xp.shape(), [len] if *len > 0) && xp.shape() == fp.shape(),
            Shape,
            "xp and fp must be vectors of one length that is not 0, not shapes {of_xp} and {of_fp}"
        );
        let (xp, fp, last) = (cx.cast(xp, WIDE)?, cx.cast(fp, WIDE)?, xp.size() - 1);
        // There is a piece before the first point, one after each, and one just for the last.
        let end = |given: Option<f64>, n| {
            given.map_or(Ok(narrow(&fp, 0, n, 1)), |y| cx.fill(WIDE, &[1], y.into()))
        };
        let slopes =
            cx.div(&diff(cx, &fp, 1, 0, None, None)?, &diff(cx, &xp, 1, 0, None, None)?)?;
        let xs = cx.join(&[narrow(&xp, 0, 0, 1), xp.clone(), narrow(&xp, 0, last, 1)], 0)?;
        let ys = cx.join(&[end(left, 0)?, fp.clone(), end(right, last)?], 0)?;
        let pieces =
            cx.add(&cx.search_sorted(WIDE, &xp, x, true)?, &cx.less(&at(&xp, 0, last), x)?)?;
        let [xs, ys, slopes] =
            [xs, ys, cx.zero_padded(&slopes, 0, [1, 2])?].map(|of| take(cx, &of, &pieces, Some(0)));
        let (xs, ys, slopes) = (xs?, ys?, slopes?);
        cx.fused(&ys, |cx| {
            // On a point or a level piece there is no rise, even beside an infinity.
            let rise =
                cx.binary(BinaryOp::Chain, WIDE, (&slopes).into(), (&cx.sub(x, &xs)?).into())?;
            cx.pick(&cx.equal(x, x)?, &cx.add(&rise, &ys)?, x)
        })
    }

    /// Convolves two vectors. If `mode` is `"full"`, the result has every position at which they
    /// overlap. `"valid"` keeps those where they overlap wholly, and `"same"` as many as the longer has.
    #[java(method)]
    #[takes(complex)]
    pub fn convolve(
        cx: Context,
        x: &Array,
        other: &Array,
        #[default("full")] mode: &str,
    ) -> Result<Array> {
        let (long, short) = if x.size() < other.size() { (other, x) } else { (x, other) };
        slide(cx, long, &flip(cx, short, None)?, mode)
    }

    /// Gives the sums of `x[n + k] * conj(other[n])` of two vectors, for each shift `k`. `mode` is as
    /// in `convolve`.
    #[java(method)]
    #[takes(complex)]
    pub fn correlate(
        cx: Context,
        x: &Array,
        other: &Array,
        #[default("valid")] mode: &str,
    ) -> Result<Array> {
        let other = &cx.conjugate(other)?;
        if x.size() < other.size() {
            flip(cx, &slide(cx, other, x, mode)?, None)
        } else {
            slide(cx, x, other, mode)
        }
    }

    /// Estimates the slope along one `axis`, from central differences and from one-sided ones at both
    /// ends. `spacing` is the distance between samples, or a vector with the position of each.
    #[java(method)]
    #[takes(complex)]
    pub fn gradient(
        cx: Context,
        x: &Array,
        #[default(1.0)] spacing: Operand,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        let (dtype, axis) = (inexact(x.dtype()), shape::axis(axis.into(), x.rank())?);
        let (len, y) = (x.shape()[axis], moved(&cx.cast(x, dtype.widened())?, axis, x.rank() - 1));
        ensure!(
            len >= 2,
            Shape,
            "axis {axis} of shape {} has too few samples for a slope",
            Tuple(x.shape())
        );
        let part = |x: &Array, start, len| narrow(x, x.rank() - 1, start, len);
        let rise = |start, len, run| cx.sub(&part(&y, start + run, len), &part(&y, start, len));
        let steps = steps(cx, spacing, len, y.dtype())?;
        let parts = if steps.rank() == 0 {
            let [first, last] = [0, len - 2].map(|start| cx.div(&rise(start, 1, 1)?, &steps));
            [first?, cx.div(&rise(0, len - 2, 2)?, &cx.mul(&steps, 2)?)?, last?]
        } else {
            // Each of the two slopes beside a sample counts as much as the other one's step.
            let slopes = cx.div(&rise(0, len - 1, 1)?, &steps)?;
            let [before, after] = [0, 1].map(|start| part(&steps, start, len - 2));
            let sum = cx.add(
                &cx.mul(&part(&slopes, 0, len - 2), &after)?,
                &cx.mul(&part(&slopes, 1, len - 2), &before)?,
            )?;
            [
                part(&slopes, 0, 1),
                cx.div(&sum, &cx.add(&before, &after)?)?,
                part(&slopes, len - 2, 1),
            ]
        };
        cx.cast(&cx.join(&parts.map(|part| moved(&part, x.rank() - 1, axis)), axis)?, dtype)
    }

    /// Integrates along `axis` by the trapezoidal rule. `spacing` is the distance between samples, or
    /// a vector with the position of each.
    #[java(method)]
    #[takes(complex)]
    pub fn trapezoid(
        cx: Context,
        x: &Array,
        #[default(1.0)] spacing: Operand,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        let (dtype, last) = (inexact(common_dtype(x.into(), spacing)), x.rank().saturating_sub(1));
        let y = moved(&cx.cast(x, dtype.widened())?, shape::axis(axis.into(), x.rank())?, last);
        let (len, count) = (y.shape()[last], y.shape()[last].saturating_sub(1));
        let [left, right] = [0, len - count].map(|start| narrow(&y, last, start, count));
        let halves = cx.mul(&steps(cx, spacing, len, y.dtype())?, 0.5)?;
        let area = match halves.rank() {
            0 => {
                let (sum, over) = ((ReduceOp::Sum, y.dtype()), (&[last][..], &y.shape()[..last]));
                cx.mul(&cx.reduce_fused(sum, &left, over, |cx| cx.add(&left, &right))?, &halves)?
            }
            _ => {
                cx.sum_along(&cx.fused(&left, |cx| cx.mul(&cx.add(&left, &right)?, &halves))?, -1)?
            }
        };
        cx.cast(&area, dtype)
    }

    /// Gives the values at `x` of the polynomial with a vector of `coefficients`, the highest power's
    /// first.
    #[java(function)]
    #[takes(complex)]
    pub fn polyval(cx: Context, coefficients: &Array, x: Operand) -> Result<Array> {
        let shape = Tuple(coefficients.shape());
        ensure!(
            coefficients.rank() == 1,
            Shape,
            "the coefficients must be a vector, not shape {shape}"
        );
        let dtype = common_dtype(coefficients.into(), x);
        let x = cx.cast(&cx.array_of(dtype.widened(), x)?, dtype.widened())?;
        if coefficients.size() == 0 || x.size() == 0 {
            return cx.fill(dtype, x.shape(), 0.into());
        }
        let terms = cx.cast(coefficients, x.dtype())?;
        let first = spread(&at(&terms, 0, 0), x.shape())?;
        let value = (1..terms.size()).step_by(16).try_fold(first, |value, start| {
            cx.fused(&x, |cx| {
                let mut next = (start..terms.size().min(start + 16)).map(|n| at(&terms, 0, n));
                next.try_fold(value, |value, term| cx.add(&cx.mul(&value, &x)?, &term))
            })
        })?;
        cx.cast(&value, dtype)
    }

    /// Gives the `float64` coefficients, the highest power's first, of the polynomial of this `degree`
    /// that is nearest to the points `(x, y)` in least squares. Each column of a matrix `y` gets one.
    #[java(function)]
    pub fn polyfit(cx: Context, x: &Array, y: &Array, degree: i32) -> Result<Array> {
        let (of_x, of_y) = (Tuple(x.shape()), Tuple(y.shape()));
        ensure!(
            (0..=1000).contains(&degree),
            Argument,
            "the degree must be from 0 to 1000, not {degree}"
        );
        ensure!(
            matches!(x.shape(), [len] if *len > 0)
                && y.rank() <= 2
                && y.shape().starts_with(x.shape()),
            Shape,
            "x must be a vector that is not empty, and y must have a row for each of it, not {of_x} and {of_y}"
        );
        let mut powers = vec![cx.fill(WIDE, x.shape(), 1.into())?];
        for n in 0..degree as usize {
            powers.push(cx.mul(&powers[n], x)?);
        }
        powers.reverse();
        // Columns of equal length keep the higher powers from drowning the lower ones.
        let powers = stack(cx, &powers, 0)?;
        let lengths = norm(cx, &powers, Some(Axes(&[1])), true, 2.0)?;
        let lengths = cx.pick(&lengths, &lengths, 1)?;
        let (columns, cutoff) =
            (moved(&cx.div(&powers, &lengths)?, 0, 1), x.size() as f64 * epsilon(&powers));
        let scaled = lstsq(cx, &columns, y, Some(cutoff))?.remove(0);
        cx.div(&scaled, &if y.rank() == 1 { at(&lengths, 1, 0) } else { lengths })
    }
);

/// The distances between `len` samples, with the precision of `dtype`: one for all, or a vector.
fn steps(cx: Context, spacing: Operand, len: usize, dtype: DType) -> Result<Array> {
    let given = cx.array_of(dtype.to_real(), spacing)?;
    if given.rank() == 0 {
        return cx.cast(&given, dtype.to_real());
    }
    ensure!(
        given.shape() == [len],
        Shape,
        "{len} samples need as many positions, not shape {}",
        Tuple(given.shape())
    );
    cx.cast(&diff(cx, &cx.cast(&given, WIDE)?, 1, 0, None, None)?, dtype.to_real())
}

/// The sums of products of `short` with windows of `long`.
fn slide(cx: Context, long: &Array, short: &Array, mode: &str) -> Result<Array> {
    let (&[_], &[taps @ (1..)]) = (long.shape(), short.shape()) else {
        let (a, b) = (Tuple(long.shape()), Tuple(short.shape()));
        return Err(error!(
            Shape,
            "it takes two vectors that are not empty, not shapes {a} and {b}"
        ));
    };
    let [before, after] = match mode {
        "full" => [taps - 1; 2],
        "same" => [taps / 2, (taps - 1) / 2],
        "valid" => [0; 2],
        _ => {
            return Err(error!(
                Argument,
                r#"mode must be "full", "same" or "valid", not {mode:?}"#
            ));
        }
    };
    let (dtype, count) =
        (long.dtype().promote(short.dtype()), long.size() + before + after - taps + 1);
    if dtype.is_complex() {
        let ([a, b], [c, d]) =
            (cx.parts(&cx.cast(long, dtype)?), cx.parts(&cx.cast(short, dtype)?));
        let of = |x, y| slide(cx, x, y, mode);
        let (re, im) = (cx.sub(&of(&a, &c)?, &of(&b, &d)?)?, cx.add(&of(&a, &d)?, &of(&b, &c)?)?);
        return cx.joined(dtype, [(&re).into(), (&im).into()], &[count]);
    }
    if !dtype.is_float() {
        return matmul(
            cx,
            &sliding(&cx.zero_padded(long, 0, [before, after])?, 0, [taps, 1, 1])?,
            short,
        );
    }
    let down = Window::UNIT;
    let across = Window {
        input: long.size(),
        taps,
        padding: before,
        output: count + before - after,
        ..down
    };
    let [image, filter] = [long, short].map(|x| cx.reshape(x, &[1, 1, 1, x.size()]));
    let wide = if taps > LONG_KERNEL { WIDE } else { dtype };
    let sums =
        cx.convolve(wide, [&image?, &filter?], None, [down, across], 1, &[1, 1, 1, across.output])?;
    cx.cast(&narrow(&cx.reshape(&sums, &[across.output])?, 0, 0, count), dtype)
}
