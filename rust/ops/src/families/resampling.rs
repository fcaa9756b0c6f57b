//! Resizing, warping and rearranging the pixels of images, under PyTorch's names.

use std::cell::Cell;

use tenure_ir::{DType, Dims, Result, Tuple, ensure, error};
use tenure_memory::Array;

use super::arithmetic::{abs, clip, floor, remainder, round};
use super::indexing::take;
use super::manipulation::stack;
use super::network::float_dtype_of;
use super::taps::{Taps, cubic, evenly};
use super::views::{at, permuted};
use crate::operation::operations;
use crate::{Context, Pair};

/// PyTorch's parameter of the cubic, and Pillow's, which PyTorch uses when it antialiases.
const SHARP: f64 = -0.75;
const SMOOTH: f64 = -0.5;

operations!(
    /// Resizes the axes of `x` that follow its batch and its channels to `size`, which is one number
    /// for all or one for each.
    ///
    /// `mode` is `"nearest"`, `"nearest-exact"`, `"area"`, `"linear"` or `"cubic"`. The last two may
    /// have PyTorch's prefix, as in `"bilinear"`. With `align_corners`, they put the first and the last
    /// sample on the old ones. With `antialias`, they widen their filter as they shrink an axis, as
    /// Pillow does.
    ///
    /// `uint8` is rounded back to `uint8`. Other integers give floats, unless the nearest is picked.
    #[java(method)]
    pub fn interpolate(
        cx: Context,
        x: &Array,
        size: Pair,
        #[default("nearest")] mode: &str,
        #[default(false)] align_corners: bool,
        #[default(false)] antialias: bool,
    ) -> Result<Array> {
        let (rank, given) = (spatial_rank(x)?, size.0);
        ensure!(
            [1, rank].contains(&given.len()) && given.iter().all(|&size| size > 0),
            Argument,
            "shape {} takes one positive size, or {rank}, not {}",
            Tuple(x.shape()),
            Tuple(given)
        );
        let sizes = Dims::from_iter((0..rank).map(|n| given[n % given.len()] as usize));
        resize(cx, x, (&sizes, None), Filter::new(x, mode, align_corners, antialias)?)
    }

    /// As `interpolate`, to each size times `scale`, rounded down. It is PyTorch's `scale_factor`.
    #[java(method)]
    pub fn interpolate_by(
        cx: Context,
        x: &Array,
        scale: f64,
        #[default("nearest")] mode: &str,
        #[default(false)] align_corners: bool,
        #[default(false)] antialias: bool,
    ) -> Result<Array> {
        spatial_rank(x)?;
        let sizes =
            Dims::from_iter(x.shape()[2..].iter().map(|&size| (size as f64 * scale) as usize));
        ensure!(
            !sizes.contains(&0),
            Argument,
            "a scale of {scale} leaves nothing of shape {}",
            Tuple(x.shape())
        );
        resize(cx, x, (&sizes, Some(scale)), Filter::new(x, mode, align_corners, antialias)?)
    }

    /// Samples images shaped `(batch, channels, height, width)` at the points in `grid`, which is
    /// shaped `(batch, rows, columns, 2)`. A point is an x and then a y, each from -1 to 1 across the
    /// image. Volumes take a grid with one more axis, and a z.
    ///
    /// `mode` is `"bilinear"`, `"bicubic"` or `"nearest"`. Beyond the image, `padding_mode` gives
    /// `"zeros"`, its `"border"` or its `"reflection"`. With `align_corners`, -1 and 1 are the centres
    /// of the outer pixels, and otherwise their edges.
    #[java(method)]
    pub fn grid_sample(
        cx: Context,
        x: &Array,
        grid: &Array,
        #[default("bilinear")] mode: &str,
        #[default("zeros")] padding_mode: &str,
        #[default(false)] align_corners: bool,
    ) -> Result<Array> {
        let (rank, of_x, of_grid) = (spatial_rank(x)?, Tuple(x.shape()), Tuple(grid.shape()));
        ensure!(
            matches!(rank, 2 | 3)
                && grid.rank() == x.rank()
                && [grid.shape()[0], grid.shape()[rank + 1]] == [x.shape()[0], rank],
            Shape,
            "grid {of_grid} does not fit {of_x}: images take (batch, rows, columns, 2), and volumes a last axis of 3"
        );
        ensure!(
            matches!(mode, "bilinear" | "bicubic" | "nearest"),
            Argument,
            "mode {mode:?} is not bilinear, bicubic or nearest"
        );
        ensure!(
            matches!(padding_mode, "zeros" | "border" | "reflection"),
            Argument,
            "padding mode {padding_mode:?} is not zeros, border or reflection"
        );
        let (dtype, result) =
            (float_dtype_of(x, [Some(grid)]), [&x.shape()[..2], &grid.shape()[1..=rank]].concat());
        if result.contains(&0) {
            return cx.fill(dtype, &result, 0.into());
        }
        let (batch, channels, points) =
            (x.shape()[0], x.shape()[1], grid.size() / (x.shape()[0] * rank));
        let grid = cx.reshape(&cx.cast(grid, dtype.widened())?, &[batch, points, rank])?;
        let along = |axis: usize| {
            let len = x.shape()[2 + axis];
            Warp { len, mode, padding_mode, align_corners }
                .taps(cx, &cx.dense(&at(&grid, 2, rank - 1 - axis), grid.dtype())?)
        };
        let taps = (1..rank).try_fold(along(0)?, |outer, axis| {
            let (inner, len) = (along(axis)?, x.shape()[2 + axis] as i64);
            let pairs = outer.iter().flat_map(|a| inner.iter().map(move |b| (a, b)));
            pairs
                .map(|(a, b)| {
                    Ok((
                        cx.fused(&a.0, |cx| cx.add(&cx.mul(&a.0, len)?, &b.0))?,
                        cx.mul(&a.1, &b.1)?,
                    ))
                })
                .collect::<Result<Vec<_>>>()
        })?;
        let (positions, weights): (Vec<_>, Vec<_>) = taps.into_iter().unzip();
        let images = cx.reshape(
            &cx.cast(x, grid.dtype())?,
            &[batch, channels, x.size() / (batch * channels), 1],
        )?;
        let samples = cx.resample(&images, &stack(cx, &positions, 2)?, &stack(cx, &weights, 2)?)?;
        cx.cast(&cx.reshape(&samples, &result)?, dtype)
    }

    /// Turns each `factor * factor` channels of images shaped `(..., channels, height, width)` into a
    /// square of so many pixels.
    #[java(method)]
    #[takes(complex)]
    pub fn pixel_shuffle(cx: Context, x: &Array, factor: i32) -> Result<Array> {
        let (batch, [channels, height, width], by) = blocks(x, factor)?;
        ensure!(
            channels.is_multiple_of(by * by),
            Shape,
            "{channels} channels do not divide by {factor} squared"
        );
        let (count, channels) = (batch.iter().product(), channels / (by * by));
        let parts = cx.reshape(x, &[count, channels, by, by, height, width])?;
        cx.reshape(
            &permuted(&parts, &[0, 1, 4, 2, 5, 3]),
            &[batch, &[channels, height * by, width * by]].concat(),
        )
    }

    /// Undoes `pixelShuffle`.
    #[java(method)]
    #[takes(complex)]
    pub fn pixel_unshuffle(cx: Context, x: &Array, factor: i32) -> Result<Array> {
        let (batch, [channels, height, width], by) = blocks(x, factor)?;
        ensure!(
            height.is_multiple_of(by) && width.is_multiple_of(by),
            Shape,
            "an image of ({height}, {width}) does not divide by {factor}"
        );
        let (count, height, width) = (batch.iter().product(), height / by, width / by);
        let parts = cx.reshape(x, &[count, channels, height, by, width, by])?;
        cx.reshape(
            &permuted(&parts, &[0, 1, 3, 5, 2, 4]),
            &[batch, &[channels * by * by, height, width]].concat(),
        )
    }
);

/// How many axes follow the batch and the channels.
fn spatial_rank(x: &Array) -> Result<usize> {
    ensure!(
        x.rank() > 2 && !x.shape()[2..].contains(&0),
        Shape,
        "it takes (batch, channels, ...) with samples on each further axis, not shape {}",
        Tuple(x.shape())
    );
    Ok(x.rank() - 2)
}

/// The leading axes, the last three, and the checked `factor`.
fn blocks(x: &Array, factor: i32) -> Result<(&[usize], [usize; 3], usize)> {
    ensure!(factor > 0, Argument, "the factor must be 1 or more, not {factor}");
    let unfit =
        || error!(Shape, "images must be (..., channels, height, width), not {}", Tuple(x.shape()));
    x.shape()
        .split_last_chunk()
        .map(|(batch, &image)| (batch, image, factor as usize))
        .ok_or_else(unfit)
}

#[derive(Clone, Copy)]
enum Filter {
    /// The sample under a point that lies so far into each new one.
    Nearest(f64),
    Area,
    Smooth {
        is_cubic: bool,
        align_corners: bool,
        antialias: bool,
    },
}

impl Filter {
    fn new(x: &Array, mode: &str, align_corners: bool, antialias: bool) -> Result<Self> {
        let needed =
            [("bi", 4), ("tri", 5)].into_iter().find(|(prefix, _)| mode.starts_with(prefix));
        if let Some((_, rank)) = needed.filter(|&(_, rank)| rank != x.rank()) {
            return Err(error!(
                Shape,
                "mode {mode:?} takes {rank} axes with the batch and the channels, not shape {}",
                Tuple(x.shape())
            ));
        }
        let plain = match mode {
            "linear" | "bilinear" | "trilinear" | "cubic" | "bicubic" => {
                return Ok(Self::Smooth {
                    is_cubic: mode.ends_with("cubic"),
                    align_corners,
                    antialias,
                });
            }
            "nearest" => Self::Nearest(0.0),
            "nearest-exact" => Self::Nearest(0.5),
            "area" => Self::Area,
            _ => {
                return Err(error!(
                    Argument,
                    "mode {mode:?} is not nearest, nearest-exact, area, linear, bilinear, trilinear, cubic or bicubic"
                ));
            }
        };
        ensure!(
            !align_corners && !antialias,
            Argument,
            "mode {mode:?} can neither align corners nor antialias"
        );
        Ok(plain)
    }

    /// `x` with `count` samples along `axis`, which by default are `step` of the old ones apart.
    fn apply(self, cx: Context, x: &Array, axis: usize, count: usize, step: f64) -> Result<Array> {
        let last = x.shape()[axis] - 1;
        let (is_cubic, align_corners, antialias) = match self {
            Self::Nearest(offset) => {
                // PyTorch rounds to `float32` here, which decides where a point lies on an edge.
                let point = |n: usize| match x.dtype() {
                    DType::Float64 => ((n as f64 + offset) * step) as f32,
                    _ => (n as f32 + offset as f32) * step as f32,
                };
                let positions =
                    cx.positions(count, (0..count).map(|n| (point(n) as usize).min(last)))?;
                return take(cx, x, &positions, Some(axis as i32));
            }
            Self::Area => return evenly(last + 1, count).mix(cx, x, axis),
            Self::Smooth { is_cubic, align_corners, antialias } => {
                (is_cubic, align_corners, antialias)
            }
        };
        let step = if align_corners {
            last as f64 / (count - 1).max(1) as f64 * f64::from(count > 1)
        } else {
            step
        };
        let (reach, slope) =
            (if is_cubic { 2.0 } else { 1.0 }, if antialias { SMOOTH } else { SHARP });
        let filter = |distance: f64| {
            if is_cubic { cubic(distance, slope) } else { (1.0 - distance.abs()).max(0.0) }
        };
        if !antialias {
            let tap = |n: usize, tap: usize| {
                let point =
                    if align_corners { step * n as f64 } else { step * (n as f64 + 0.5) - 0.5 };
                let position = point.floor() + tap as f64 + 1.0 - reach;
                ((position as usize).min(last), filter(position - point))
            };
            return Taps { count, taps: 2 * reach as usize, tap }.mix(cx, x, axis);
        }
        // The weights of what lies within the image sum to 1. Those of one sample are asked for in turn.
        let (stretch, total) = (step.max(1.0), Cell::new(0.0));
        let tap = |n: usize, tap: usize| {
            let centre = step * (n as f64 + 0.5);
            let [start, end] =
                [-reach, reach].map(|by| ((centre + by * stretch + 0.5) as usize).min(last + 1));
            let weight = |position: usize| filter((position as f64 + 0.5 - centre) / stretch);
            if tap == 0 {
                total.set((start..end).map(weight).sum());
            }
            let is_inside = start + tap < end && total.get() != 0.0;
            (
                (start + tap).min(last),
                if is_inside { weight(start + tap) / total.get() } else { 0.0 },
            )
        };
        Taps { count, taps: ((2.0 * reach * stretch).ceil() as usize).min(last + 1), tap }
            .mix(cx, x, axis)
    }
}

fn resize(
    cx: Context,
    x: &Array,
    (sizes, scale): (&[usize], Option<f64>),
    filter: Filter,
) -> Result<Array> {
    let picks = matches!(filter, Filter::Nearest(_));
    let wide = if picks { x.dtype() } else { x.dtype().to_float().widened() };
    let dtype =
        if picks || x.dtype().is_float() || x.dtype() == DType::UInt8 { x.dtype() } else { wide };
    if x.size() == 0 {
        return cx.fill(dtype, &[&x.shape()[..2], sizes].concat(), 0.into());
    }
    // Work along the last axis is the slowest, so it is done where there is least of it.
    let last = x.rank() - 1;
    let mut order = Dims::from_iter(2..x.rank());
    order.sort_by_key(|&axis| {
        if axis == last {
            1
        } else if sizes[axis - 2] < x.shape()[axis] {
            0
        } else {
            2
        }
    });
    let resized = order.into_iter().try_fold(cx.cast(x, wide)?, |y, axis| {
        let (len, count) = (x.shape()[axis], sizes[axis - 2]);
        let step = scale.map_or(len as f64 / count as f64, f64::recip);
        if len == count && step == 1.0 { Ok(y) } else { filter.apply(cx, &y, axis, count, step) }
    })?;
    if dtype != DType::UInt8 || picks {
        return cx.cast(&resized, dtype);
    }
    cx.fused(&resized, |cx| {
        cx.cast(&clip(cx, &cx.add(&resized, 0.5)?, 0.into(), 255.into())?, dtype)
    })
}

/// How `grid_sample` reads along one axis of `len` samples.
#[derive(Clone, Copy)]
struct Warp<'a> {
    len: usize,
    mode: &'a str,
    padding_mode: &'a str,
    align_corners: bool,
}

impl Warp<'_> {
    /// The `int64` positions and the weights of each tap, for points from -1 to 1.
    fn taps(self, cx: Context, points: &Array) -> Result<Vec<(Array, Array)>> {
        let last = self.len as f64 - 1.0;
        let points = cx.fused(points, |cx| {
            let half = if self.align_corners { last } else { last + 1.0 } / 2.0;
            let points = cx.add(&cx.mul(points, half)?, last / 2.0)?;
            if self.mode == "bicubic" { Ok(points) } else { self.padded(cx, points) }
        })?;
        let (first, offsets) = match self.mode {
            "nearest" => (round(cx, &points, 0)?, 0..1),
            "bilinear" => (floor(cx, &points)?, 0..2),
            _ => (floor(cx, &points)?, -1..3),
        };
        let tap = |offset: i64| {
            let place = |cx: Context| {
                let place = cx.add(&first, offset)?;
                let place = if self.mode == "bicubic" { self.padded(cx, place)? } else { place };
                Ok((cx.and(&cx.less_equal(0, &place)?, &cx.less_equal(&place, last)?)?, place))
            };
            let positions = cx.fused(&first, |cx| {
                place(cx).and_then(|(is_inside, place)| {
                    cx.cast(&cx.pick(&is_inside, &place, 0)?, DType::Int64)
                })
            })?;
            let weights = cx.fused(&first, |cx| {
                let past = cx.sub(&points, &first)?;
                let gap = if offset > 0 { cx.sub(offset, &past)? } else { cx.sub(&past, offset)? };
                let horner = |terms: [f64; 3], end: f64| {
                    let value = cx.add(
                        &cx.mul(&cx.add(&cx.mul(&gap, terms[0])?, terms[1])?, &gap)?,
                        terms[2],
                    )?;
                    cx.add(&cx.mul(&value, &gap)?, end)
                };
                let weight = match (self.mode, offset) {
                    ("nearest", _) => return cx.cast(&place(cx)?.0, points.dtype()),
                    ("bilinear", _) => cx.sub(1, &gap)?,
                    (_, 0 | 1) => horner([SHARP + 2.0, -SHARP - 3.0, 0.0], 1.0)?,
                    _ => horner([SHARP, -5.0 * SHARP, 8.0 * SHARP], -4.0 * SHARP)?,
                };
                cx.pick(&place(cx)?.0, &weight, 0)
            })?;
            Ok((positions, weights))
        };
        offsets.map(tap).collect()
    }

    /// Where the samples at `points` are found, if that is within the image.
    fn padded(self, cx: Context, mut points: Array) -> Result<Array> {
        let (last, margin) = (self.len as f64 - 1.0, if self.align_corners { 0.0 } else { 0.5 });
        let span = last + 2.0 * margin;
        if self.padding_mode == "reflection" && span > 0.0 {
            let phase = remainder(cx, (&cx.add(&points, margin)?).into(), (2.0 * span).into())?;
            points = cx.sub(span - margin, &abs(cx, &cx.sub(&phase, span)?)?)?;
        }
        if self.padding_mode == "zeros" {
            Ok(points)
        } else {
            clip(cx, &points, 0.into(), last.into())
        }
    }
}
