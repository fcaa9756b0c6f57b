//! Resizing, and sampling at the points of a grid.

use tenure_ir::{DType, Dims, Result, Tuple, ensure, shape};
use tenure_memory::Array;
use tenure_ops::views::{at, spread, with_axis};
use tenure_ops::{Context, arithmetic, cubic, indexing, linalg, manipulation, resampling};

use super::activations::along;
use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, one};

pub(super) const OPERATORS: &[Operator] = &[
    one(
        "Resize",
        "x???",
        "antialias axes coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|\
         asymmetric|tf_half_pixel_for_nn|tf_crop_and_resize cubic_coeff_a exclude_outside extrapolation_value \
         keep_aspect_ratio_policy=stretch|not_larger|not_smaller mode=nearest|linear|bilinear|cubic \
         nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil",
        resize,
    )
    .planned(),
    one("GridSample", "xx", "align_corners mode=linear|nearest|cubic padding_mode=zeros|border|reflection", |op| {
        let mode = op.text("mode", "linear").replace("linear", "bilinear").replace("cubic", "bicubic");
        op.widely(&|cx, x| resampling::grid_sample(cx, x, &op.x(1)?, &mode, &op.text("padding_mode", "zeros"), op.flag("align_corners")))
    }),
    one("AffineGrid", "xx", "align_corners", affine_grid),
];

/// How one axis is resized. Its coordinates are worked out in `float32`, as ONNX Runtime's are.
#[derive(Clone, Copy)]
struct Axis {
    number: usize,
    input: usize,
    output: usize,
    scale: f32,
    /// The part of it that is taken, from 0 to 1.
    region: [f32; 2],
}

impl Axis {
    /// Where the `n`th sample lies in the input.
    fn source(&self, mode: &str, n: usize) -> f32 {
        let (x, last, steps, [start, end]) =
            (n as f32, self.input as f32 - 1.0, self.output as f32 - 1.0, self.region);
        match mode {
            "asymmetric" => x / self.scale,
            "tf_half_pixel_for_nn" => (x + 0.5) / self.scale,
            "align_corners" | "pytorch_half_pixel" if self.output == 1 => 0.0,
            "align_corners" => x * last / steps,
            "tf_crop_and_resize" if self.output == 1 => 0.5 * (start + end) * last,
            "tf_crop_and_resize" => start * last + x * (end - start) * last / steps,
            "half_pixel_symmetric" => {
                let adjustment = self.output as f32 / (self.scale * self.input as f32);
                self.input as f32 / 2.0 * (1.0 - adjustment) + (x + 0.5) / self.scale - 0.5
            }
            _ => (x + 0.5) / self.scale - 0.5,
        }
    }
}

fn axes(op: &Op, x: &Array) -> Result<Vec<Axis>> {
    let given = |n: usize| op.peek(n).ok().filter(|x| x.size() > 0);
    let numbers = op
        .get("axes")
        .map_or(Ok((0..x.rank()).collect()), |axes| shape::axes(&axes.ints, x.rank()))?;
    let (count, inputs) =
        (numbers.len(), Dims::from_iter(numbers.iter().map(|&axis| x.shape()[axis])));
    let is_cropped = op.text("coordinate_transformation_mode", "") == "tf_crop_and_resize";
    let region = given(1).filter(|_| is_cropped).map(|region| op.floats_of(region)).transpose()?;
    let region = |n: usize| {
        region
            .as_ref()
            .filter(|all| all.len() == 2 * count)
            .map_or([0.0, 1.0], |all| [all[n] as f32, all[count + n] as f32])
    };
    let (outputs, scales): (Dims, Vec<f32>) = match given(3) {
        Some(_) => {
            let sizes = shape::from_sizes(&op.sizes(3)?)?;
            let scales = Vec::from_iter(
                sizes.iter().zip(&inputs).map(|(&size, &input)| size as f32 / input as f32),
            );
            let common = match &*op.text("keep_aspect_ratio_policy", "stretch") {
                "not_larger" => scales.iter().copied().reduce(f32::min),
                "not_smaller" => scales.iter().copied().reduce(f32::max),
                _ => None,
            };
            let evenly = |scale: f32| {
                inputs.iter().map(|&input| ((input as f32 * scale).round() as usize, scale)).unzip()
            };
            common.filter(|_| sizes.len() == count).map_or((sizes, scales), evenly)
        }
        None => {
            let scales =
                Vec::from_iter(op.floats_of(op.peek(2)?)?.into_iter().map(|scale| scale as f32));
            (
                inputs
                    .iter()
                    .zip(&scales)
                    .map(|(&input, scale)| (input as f32 * scale) as usize)
                    .collect(),
                scales,
            )
        }
    };
    ensure!(
        outputs.len() == count && scales.len() == count,
        Shape,
        "it needs a scale or a size for each of {count} axes"
    );
    let axis = |n: usize| Axis {
        number: numbers[n],
        input: inputs[n],
        output: outputs[n],
        scale: scales[n],
        region: region(n),
    };
    let axes = Vec::from_iter(
        (0..count)
            .map(axis)
            .filter(|x| x.scale != 1.0 || x.output != x.input || x.region != [0.0, 1.0]),
    );
    let is_possible = |axis: &Axis| {
        axis.output == 0 || (axis.input > 0 && axis.scale > 0.0 && axis.scale.is_finite())
    };
    ensure!(
        axes.iter().all(is_possible),
        Shape,
        "cannot resize {} by {}",
        Tuple(x.shape()),
        Tuple(&scales)
    );
    Ok(axes)
}

fn resize(op: &Op) -> Result<Array> {
    let (cx, x, transform) =
        (op.cx, op.x(0)?, op.text("coordinate_transformation_mode", "half_pixel"));
    let (axes, is_nearest) = (axes(op, &x)?, op.text("mode", "nearest") == "nearest");
    let mut y = if is_nearest { x.clone() } else { cx.cast(&x, x.dtype().to_float().widened())? };
    // The later axes are dearer to gather along, so they go first while the array is usually smaller.
    for axis in axes.iter().rev() {
        y = if is_nearest || axis.output == 0 {
            nearest(op, &y, axis, &transform)?
        } else {
            filtered(op, &y, axis, &transform)?
        };
    }
    for axis in axes.iter().filter(|_| transform == "tf_crop_and_resize") {
        let is_inside = (0..axis.output).map(|n| {
            u8::from((0.0..=axis.input as f32 - 1.0).contains(&axis.source(&transform, n)))
        });
        let is_inside =
            on_axis(&cx.table(DType::Bool, &[axis.output], is_inside)?, axis.number, y.rank())?;
        y = cx.pick(&is_inside, &y, op.float("extrapolation_value", 0.0))?;
    }
    if let Some(range) = x.dtype().integer_range().filter(|_| y.dtype().is_float()) {
        y = cx.minimum(
            &cx.maximum(&arithmetic::round(cx, &y, 0)?, *range.start() as f64)?,
            *range.end() as f64,
        )?;
    }
    cx.cast(&y, x.dtype())
}

/// `x`, with its first axis as this one of so many.
fn on_axis(x: &Array, axis: usize, rank: usize) -> Result<Array> {
    (axis + x.rank()..rank).try_fold(x.clone(), |x, _| with_axis(&x, -1))
}

fn nearest(op: &Op, x: &Array, axis: &Axis, transform: &str) -> Result<Array> {
    let round = match &*op.text("nearest_mode", "round_prefer_floor") {
        "floor" => f32::floor,
        "ceil" => f32::ceil,
        "round_prefer_ceil" => |x: f32| (x + 0.5).floor(),
        _ => |x: f32| (x - 0.5).ceil(),
    };
    let positions = (0..axis.output)
        .map(|n| (round(axis.source(transform, n)) as i64).min(axis.input as i64 - 1).max(0));
    indexing::take(
        op.cx,
        x,
        &op.cx.table(DType::Int64, &[axis.output], positions)?,
        Some(axis.number as i32),
    )
}

fn filtered(op: &Op, x: &Array, axis: &Axis, transform: &str) -> Result<Array> {
    let (cx, is_cubic, slope) =
        (op.cx, op.text("mode", "") == "cubic", op.float("cubic_coeff_a", -0.75));
    let shrink = if op.flag("antialias") { f64::from(axis.scale).min(1.0) } else { 1.0 };
    let reach = ((if is_cubic { 2.0 } else { 1.0 } / shrink).ceil() as usize).min(1 << 30);
    let (taps, last, excludes) = (2 * reach, axis.input as i64 - 1, op.flag("exclude_outside"));
    let place = |n: usize, tap: usize| {
        (axis.source(transform, n).floor() as i64).saturating_add(tap as i64 + 1 - reach as i64)
    };
    let weight = |n: usize, tap: usize| {
        let distance = (place(n, tap) as f64 - f64::from(axis.source(transform, n))) * shrink;
        let weight =
            if is_cubic { cubic(distance, slope) } else { (1.0 - distance.abs()).max(0.0) };
        if excludes && !(0..=last).contains(&place(n, tap)) { 0.0 } else { weight }
    };
    let (sizes, all) =
        ([axis.output, taps], (0..axis.output).flat_map(|n| (0..taps).map(move |tap| (n, tap))));
    let positions =
        cx.table(DType::Int64, &sizes, all.clone().map(|(n, tap)| place(n, tap).clamp(0, last)))?;
    let weights = cx.table(DType::Float64, &sizes, all.map(|(n, tap)| weight(n, tap)))?;
    let weights =
        cx.cast(&cx.div(&weights, &with_axis(&cx.sum_along(&weights, 1)?, 1)?)?, x.dtype())?;
    let weighted = |positions: &Array, weights: &Array| {
        let picked = indexing::take(cx, x, positions, Some(axis.number as i32))?;
        cx.mul(&picked, &on_axis(weights, axis.number, picked.rank())?)
    };
    if taps > 4 {
        return cx.sum_along(&weighted(&positions, &weights)?, axis.number as i64 + 1);
    }
    let term = |tap: usize| weighted(&at(&positions, 1, tap), &at(&weights, 1, tap));
    (1..taps).try_fold(term(0)?, |sum, tap| cx.add(&sum, &term(tap)?))
}

fn affine_grid(op: &Op) -> Result<Array> {
    let sizes = shape::from_sizes(&op.sizes(1)?)?;
    ensure!(matches!(sizes.len(), 4 | 5), Shape, "the size cannot be {}", Tuple(&sizes));
    let (plane, count) = (&sizes[2..], sizes.len() - 2);
    op.widely(&|cx: Context, matrices| {
        let coordinates = |axis: usize| {
            let (len, steps) = (
                plane[axis] as f64,
                cx.cast(&along(cx, plane[axis], axis, count)?, matrices.dtype())?,
            );
            let (step, first) = if op.flag("align_corners") {
                (2.0 / (len - 1.0).max(1.0), -1.0)
            } else {
                (2.0 / len, 1.0 / len - 1.0)
            };
            spread(&cx.add(&cx.mul(&steps, step)?, first)?, plane)
        };
        let ones = cx.fill(matrices.dtype(), plane, 1.into());
        let points = manipulation::stack(
            cx,
            &(0..count).rev().map(coordinates).chain([ones]).collect::<Result<Vec<_>>>()?,
            -1,
        )?;
        let moved = linalg::matmul(
            cx,
            &shaped(cx, &points, &[REST, count + 1])?,
            &linalg::matrix_transpose(cx, matrices)?,
        )?;
        shaped(cx, &moved, &[&sizes[..1], plane, &[count]].concat())
    })
}
