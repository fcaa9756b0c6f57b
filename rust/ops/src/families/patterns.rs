//! Arrays that repeat, shift, extend or mask the elements of others.

use std::iter::repeat_n;
use std::ops::Range;

use tenure_ir::{DType, Dims, Layout, Number, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::indexing::take;
use super::logic::{greater_equal, less_equal, r#where};
use super::manipulation::{along, broadcast_arrays, flatten};
use super::views::{sliding, with_copies};
use crate::operation::{Arrays, operations};
use crate::{Axes, Context, Operand, Pair, Sizes};

operations!(
    /// Lays copies of the array side by side, as many along each of the last axes as `counts` says.
    #[java(method)]
    #[takes(complex)]
    pub fn tile(cx: Context, x: &Array, counts: Sizes) -> Result<Array> {
        let counts = shape::from_sizes(counts.0)?;
        let mut sizes: Dims = repeat_n(1, counts.len().saturating_sub(x.rank()))
            .chain(x.shape().iter().copied())
            .collect();
        let first = sizes.len() - counts.len();
        let mut tiled = cx.reshape(x, &sizes)?;
        for (axis, &count) in
            (first..sizes.len()).zip(&counts).rev().filter(|&(_, &count)| count != 1)
        {
            sizes[axis] = sizes[axis].saturating_mul(count);
            tiled = cx.reshape(&with_copies(&tiled, axis, count)?, &sizes)?;
        }
        Ok(tiled)
    }

    /// Repeats each position along `axis`, or by default along the flattened array. `repeats` is one
    /// count for all positions, or an integer array with a count for each.
    #[java(method)]
    #[takes(complex)]
    pub fn repeat(cx: Context, x: &Array, repeats: Operand, axis: Option<i32>) -> Result<Array> {
        let (x, axis) = along(cx, x, axis)?;
        let dtype = repeats.dtype();
        ensure!(dtype.is_integer(), DType, "the counts must be integers, not {dtype}");
        let counts = match repeats {
            Operand::Number(count) => vec![count.identity().1.cast_signed()],
            Operand::Array(counts) => cx.read(counts)?,
        };
        ensure!(counts.iter().all(|&count| count >= 0), Argument, "a count is negative");
        let counts: &[usize] = bytemuck::cast_slice(&counts);
        let mut sizes = Dims::from_slice(x.shape());
        if let [count] = counts[..] {
            sizes[axis] = sizes[axis].saturating_mul(count);
            return cx.reshape(&with_copies(&x, axis + 1, count)?, &sizes);
        }
        ensure!(
            repeats.shape() == [sizes[axis]],
            Shape,
            "counts of shape {} do not match an axis of size {}",
            Tuple(repeats.shape()),
            sizes[axis]
        );
        sizes[axis] = counts.iter().fold(0usize, |total, &count| total.saturating_add(count));
        if sizes.contains(&0) {
            return cx.fill(x.dtype(), &sizes, Number::Bool(false).into());
        }
        let positions =
            counts.iter().enumerate().flat_map(|(position, &count)| repeat_n(position, count));
        cx.take(&x, axis, &cx.positions(sizes[axis], positions)?, &sizes)
    }

    /// Shifts the elements by `shift` along `axis`, or by default along the flattened array. Those
    /// that pass one end come in at the other.
    #[java(method)]
    #[takes(complex)]
    pub fn roll(cx: Context, x: &Array, shift: i64, axis: Option<i32>) -> Result<Array> {
        let (line, axis) = along(cx, x, axis)?;
        let dim = line.shape()[axis];
        let moved = shift.rem_euclid(dim.max(1) as i64) as usize;
        let parts = [(dim - moved, moved), (0, dim - moved)]
            .map(|(start, len)| line.view(line.layout().narrow(axis, start, len)));
        cx.reshape(&cx.concat(x.dtype(), &parts, axis, line.shape())?, x.shape())
    }

    /// Shifts the elements as `roll` does, along each of `axes` by its fellow in `shifts`.
    #[java(method)]
    #[takes(complex)]
    pub fn roll_axes(cx: Context, x: &Array, shifts: Axes, axes: Axes) -> Result<Array> {
        let (of_shifts, of_axes) = (Tuple(shifts.0), Tuple(axes.0));
        ensure!(
            shifts.0.len() == axes.0.len(),
            Shape,
            "shifts {of_shifts} do not match axes {of_axes}"
        );
        let mut pairs = shifts.0.iter().zip(axes.0);
        pairs.try_fold(x.clone(), |x, (&shift, &axis)| roll(cx, &x, shift, Some(axis as i32)))
    }

    /// Gives every window of `size` neighbours along `axis`. That axis then counts the windows, and a
    /// new last axis has the elements of each. It shares storage.
    ///
    /// Several sizes and as many axes give windows of several dimensions. By default the axes are
    /// the last ones.
    #[java(method)]
    #[takes(complex)]
    pub fn sliding_window_view(
        _: Context,
        x: &Array,
        size: Pair,
        axis: Option<Pair>,
    ) -> Result<Array> {
        let last = Vec::from_iter(-(size.0.len() as i64)..0);
        let axes = shape::axes(axis.map_or(&last, |axis| axis.0), x.rank())?;
        let fits = |(&size, &axis): (&i64, &usize)| (1..=x.shape()[axis] as i64).contains(&size);
        ensure!(
            axes.len() == size.0.len() && size.0.iter().zip(&axes).all(fits),
            Shape,
            "a window of {} does not fit axes {} of shape {}",
            Tuple(size.0),
            Tuple(&axes),
            Tuple(x.shape())
        );
        size.0
            .iter()
            .zip(axes)
            .try_fold(x.clone(), |x, (&size, axis)| sliding(&x, axis, [size as usize, 1, 1]))
    }

    /// Extends the array at both ends of its axes. `widths` has the amounts before and after each axis
    /// in turn; or one such pair, or one number, for all axes.
    ///
    /// The `mode` is `constant`, which fills with `value`, or `edge`, `reflect`, `symmetric` or `wrap`.
    #[java(method)]
    #[takes(complex)]
    pub fn pad(
        cx: Context,
        x: &Array,
        widths: Axes,
        #[default("constant")] mode: &str,
        #[default(0)] value: Number,
    ) -> Result<Array> {
        let fits = matches!(widths.0.len(), 1 | 2) || widths.0.len() == 2 * x.rank();
        ensure!(
            fits,
            Shape,
            "shape {} takes 1, 2 or {} widths, not {}",
            Tuple(x.shape()),
            2 * x.rank(),
            widths.0.len()
        );
        let widths =
            shape::from_sizes(widths.0).map_err(|_| error!(Argument, "a width is negative"))?;
        let before = |axis: usize| widths[2 * axis % widths.len()];
        let after = |axis: usize| widths[(2 * axis + 1) % widths.len()];
        let grown = |axis: usize| (x.shape()[axis] + before(axis)).saturating_add(after(axis));

        let by_margins = x.size() >= MARGINS_FROM && cx.can_peek();
        let sizes: Dims = (0..x.rank()).map(grown).collect();
        let source: fn(i64, i64) -> i64 = match mode {
            "constant" if by_margins => {
                value.check_fits(x.dtype())?;
                return pad_by_margins(cx, x, &sizes, before, |_, _, _| {
                    cx.fill(x.dtype(), &[], value.into())
                });
            }
            "constant" => {
                let padded = cx.fill(x.dtype(), &sizes, value.into())?;
                let inner = within(padded.layout(), x.shape(), before);
                return cx.update(padded, &inner, x.into());
            }
            "edge" => |i, dim| i.clamp(0, dim - 1),
            "wrap" => i64::rem_euclid,
            "symmetric" => |i, dim| i.rem_euclid(2 * dim).min((-1 - i).rem_euclid(2 * dim)),
            "reflect" => |i, dim| {
                i.rem_euclid((2 * dim - 2).max(1)).min((-i).rem_euclid((2 * dim - 2).max(1)))
            },
            _ => {
                return Err(error!(
                    Argument,
                    "there is no mode '{mode}'. Use constant, edge, reflect, symmetric or wrap."
                ));
            }
        };
        if by_margins {
            return pad_by_margins(cx, x, &sizes, before, |filled, axis, margin| {
                let (start, dim) = (before(axis) as i64, x.shape()[axis] as i64);
                let positions =
                    margin.clone().map(|i| (start + source(i as i64 - start, dim)) as usize);
                take(cx, filled, &cx.positions(margin.len(), positions)?, Some(axis as i32))
            });
        }
        (0..x.rank()).filter(|&axis| grown(axis) != x.shape()[axis]).try_fold(
            x.clone(),
            |padded, axis| {
                let mut sizes = Dims::from_slice(padded.shape());
                let dim = std::mem::replace(&mut sizes[axis], grown(axis)) as i64;
                ensure!(
                    dim > 0,
                    Argument,
                    "axis {axis} is empty, so only a constant can extend it"
                );
                if sizes.contains(&0) {
                    return cx.fill(x.dtype(), &sizes, Number::Bool(false).into());
                }
                let positions = (-(before(axis) as i64)..).map(|i| source(i, dim) as usize);
                cx.take(&padded, axis, &cx.positions(sizes[axis], positions)?, &sizes)
            },
        )
    }

    /// Zeroes what lies above the `k`th diagonal of the last two axes. A positive `k` is above the main one.
    #[java(method)]
    #[takes(complex)]
    pub fn tril(cx: Context, x: &Array, #[default(0)] k: i64) -> Result<Array> {
        triangle(cx, x, k, less_equal)
    }

    /// Zeroes what lies below the `k`th diagonal of the last two axes. A positive `k` is above the main one.
    #[java(method)]
    #[takes(complex)]
    pub fn triu(cx: Context, x: &Array, #[default(0)] k: i64) -> Result<Array> {
        triangle(cx, x, k, greater_equal)
    }

    /// Gives a list of coordinate grids, one for each of `arrays`. With the `indexing` `ij`, each
    /// varies along the axis of its number; with `xy`, the first two axes are exchanged.
    #[java(function)]
    #[takes(complex)]
    pub fn meshgrid(
        cx: Context,
        arrays: &[Array],
        #[default("xy")] indexing: &str,
    ) -> Result<Arrays> {
        ensure!(
            matches!(indexing, "xy" | "ij"),
            Argument,
            "the indexing must be xy or ij, not '{indexing}'"
        );
        let spread = |(n, x): (usize, &Array)| {
            let mut sizes = Dims::from_elem(1, arrays.len());
            sizes[if indexing == "xy" && n < 2 && arrays.len() > 1 { 1 - n } else { n }] = x.size();
            cx.reshape(&flatten(cx, x)?, &sizes)
        };
        broadcast_arrays(cx, &arrays.iter().enumerate().map(spread).collect::<Result<Vec<_>>>()?)
    }
);

/// The elements from which it pays to write a padded array's margins alone.
const MARGINS_FROM: usize = 1 << 13;

/// The part of `layout` that has these `sizes` on its first axes, from `before` each on.
fn within(layout: &Layout, sizes: &[usize], before: impl Fn(usize) -> usize) -> Layout {
    (0..sizes.len()).fold(layout.clone(), |part, axis| part.narrow(axis, before(axis), sizes[axis]))
}

/// Writes `x` into an array of these `sizes`, and then each margin, from the last axis to the first.
/// `margin` gets what is filled so far, an axis, and the positions that it is to give along that.
fn pad_by_margins(
    cx: Context,
    x: &Array,
    sizes: &[usize],
    before: impl Fn(usize) -> usize + Copy,
    margin: impl Fn(&Array, usize, Range<usize>) -> Result<Array>,
) -> Result<Array> {
    let whole = Layout::contiguous(sizes)?;
    let mut padded =
        cx.update(cx.blank(x.dtype(), sizes)?, &within(&whole, x.shape(), before), x.into())?;
    for axis in (0..x.rank()).rev() {
        let filled = within(&whole, &x.shape()[..axis], before);
        for range in [0..before(axis), before(axis) + x.shape()[axis]..sizes[axis]] {
            if !range.is_empty() {
                let part = filled.narrow(axis, range.start, range.len());
                let values = margin(&padded.view(filled.clone()), axis, range)?;
                padded = cx.update(padded, &part, (&values).into())?;
            }
        }
    }
    Ok(padded)
}

/// Keeps the elements for which `keep(column - row, k)` holds.
fn triangle(
    cx: Context,
    x: &Array,
    k: i64,
    keep: fn(Context, Operand, Operand) -> Result<Array>,
) -> Result<Array> {
    let &[.., rows, columns] = x.shape() else {
        return Err(error!(Shape, "shape {} does not have two axes", Tuple(x.shape())));
    };
    if x.size() == 0 {
        return Ok(x.clone());
    }
    // The mask is the same all along each diagonal, so its rows are windows on one vector.
    let diagonals =
        cx.ramp(DType::Int64, rows + columns - 1, Number::Int(1 - rows as i64), Number::Int(1))?;
    let kept = keep(cx, (&diagonals).into(), Number::Int(k).into())?;
    let mask = kept.view(Layout::strided([rows, columns][..].into(), [-1, 1][..].into(), rows - 1));
    r#where(cx, &mask, x.into(), Number::Bool(false).into())
}
