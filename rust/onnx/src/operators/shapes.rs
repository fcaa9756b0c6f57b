//! Operators that only move elements about.

use std::sync::Arc;

use tenure_ir::{DType, Dims, Index, Number, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;
use tenure_ops::views::{narrow, permuted, spread};
use tenure_ops::{Axes, Context, Operand, Pair, Sizes, manipulation, patterns};

use crate::lower::op::{Op, Term, dims, shaped};
use crate::lower::operator::{Operator, many, one, values};
use crate::lower::value::Value;

pub(super) const OPERATORS: &[Operator] = &[
    values("Identity", "x", "", |op| Ok(vec![op.value(0).clone()])),
    one("Shape", "x", "start end", shape_of),
    one("Size", "x", "", |op| {
        op.host().fill(DType::Int64, &[], (op.peek(0)?.size() as i64).into())
    }),
    one("Reshape", "xx", "allowzero", reshape),
    one("Flatten", "x", "axis", flatten),
    one("Squeeze", "x?", "", |op| {
        let axes = op.ints(1)?.filter(|axes| !axes.is_empty());
        manipulation::squeeze(op.cx, op.peek(0)?, axes.as_deref().map(Axes))
    }),
    one("Unsqueeze", "xx", "", |op| {
        manipulation::expand_dims(op.cx, op.peek(0)?, Pair(&op.sizes(1)?))
    }),
    values("Transpose", "x", "perm", transpose),
    one("Expand", "xx", "", |op| {
        let x = op.peek(0)?;
        spread(x, &shape::broadcast(x.shape(), &shape::from_sizes(&op.sizes(1)?)?)?)
    }),
    one("Tile", "xx", "", |op| patterns::tile(op.cx, &op.x(0)?, Sizes(&op.sizes(1)?))),
    one("Concat", "x*", "axis", |op| concat(op.cx, op.all()?, op.int("axis", 0))),
    many("Split", "x?>*", "axis num_outputs", split),
    one("Slice", "xxx??", "", slice),
    one("Pad", "xx??", "mode=constant|reflect|edge|wrap", pad),
    one("CenterCropPad", "xx", "axes", center),
    one("Trilu", "x?", "upper", |op| {
        let triangle = if op.int("upper", 1) != 0 { patterns::triu } else { patterns::tril };
        triangle(op.cx, &op.x(0)?, op.integer(1)?.unwrap_or(0))
    }),
    one("DepthToSpace", "x", "blocksize mode=DCR|CRD", depth_to_space),
    one("SpaceToDepth", "x", "blocksize mode=DCR|CRD", space_to_depth),
];

fn shape_of(op: &Op) -> Result<Array> {
    let sizes = op.peek(0)?.shape();
    let rank = sizes.len() as i64;
    let [start, end] = [("start", 0), ("end", rank)].map(|(name, default)| {
        let given = op.int(name, default);
        (if given < 0 { given + rank } else { given }).clamp(0, rank) as usize
    });
    let part = &sizes[start..end.max(start)];
    op.host().table(DType::Int64, &[part.len()], part.iter().map(|&size| size as i64))
}

fn reshape(op: &Op) -> Result<Array> {
    let (x, mut sizes) = (op.x(0)?, op.sizes(1)?);
    // A size that is passed on counts for neither side, so that -1 can be found beside a zero.
    let mut rest = Dims::from_slice(x.shape());
    for (axis, size) in
        sizes.iter_mut().enumerate().filter(|(_, size)| **size == 0 && !op.flag("allowzero"))
    {
        *size = *x
            .shape()
            .get(axis)
            .ok_or_else(|| error!(Shape, "shape {} has no axis {axis}", Tuple(x.shape())))?
            as i64;
        rest[axis] = 1;
    }
    if x.size() == 0
        && let Some(free) = sizes.iter().position(|&size| size == -1)
    {
        let is_given = |&(axis, &size): &(usize, &i64)| {
            size > 0 && (rest.get(axis) != Some(&1) || x.shape()[axis] == 1)
        };
        let given = sizes
            .iter()
            .enumerate()
            .filter(is_given)
            .fold(1i64, |product, (_, &size)| product.saturating_mul(size));
        sizes[free] = rest.iter().product::<usize>() as i64 / given;
    }
    manipulation::reshape(op.cx, &x, Sizes(&sizes))
}

fn flatten(op: &Op) -> Result<Array> {
    let x = op.x(0)?;
    let axis = if op.int("axis", 1) == x.rank() as i64 { x.rank() } else { op.axis(1, x.rank())? };
    let (before, after) = x.shape().split_at(axis);
    shaped(op.cx, &x, &[before.iter().product(), after.iter().product()])
}

fn transpose(op: &Op) -> Result<Vec<Value>> {
    let order = op.get("perm").map(|order| Axes(&order.ints));
    let source = match op.value(0) {
        Value::Tensor(x, Some(source))
            if x.rank() == 2 && order.is_none_or(|order| order.0 == [1, 0]) =>
        {
            Some(Arc::new(source.transposed()))
        }
        _ => None,
    };
    Ok(vec![Value::Tensor(manipulation::transpose(op.cx, op.peek(0)?, order)?, source)])
}

/// An empty part may have any shape, as it may in ONNX Runtime.
pub(super) fn concat(cx: Context, mut parts: Vec<Array>, axis: i64) -> Result<Array> {
    if parts.iter().any(|x| x.size() > 0) {
        parts.retain(|x| x.size() > 0);
    }
    let axis = shape::axis(axis, parts.first().map_or(0, Array::rank))?;
    if let [only] = &parts[..] { Ok(only.clone()) } else { cx.join(&parts, axis) }
}

fn split(op: &Op) -> Result<Vec<Array>> {
    let (x, count) = (op.peek(0)?, op.node.outputs.len());
    let axis = op.axis(0, x.rank())?;
    let (len, each) = (x.shape()[axis], x.shape()[axis].div_ceil(count.max(1)));
    let evenly = || (0..count).map(|n| len.saturating_sub(n * each).min(each) as i64).collect();
    cut(x, axis, &op.ints(1)?.filter(|sizes| !sizes.is_empty()).unwrap_or_else(evenly))
}

/// The parts of `x` that have these `sizes` along one axis.
pub(super) fn cut(x: &Array, axis: usize, sizes: &[i64]) -> Result<Vec<Array>> {
    let total = sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size.try_into().ok()?));
    ensure!(
        total == Some(x.shape()[axis]),
        Shape,
        "cannot cut axis {axis} of {} into {}",
        Tuple(x.shape()),
        Tuple(sizes)
    );
    let part = |start: &mut usize, &size: &i64| {
        Some(narrow(x, axis, std::mem::replace(start, *start + size as usize), size as usize))
    };
    Ok(sizes.iter().scan(0, part).collect())
}

/// The axes that an input names, or else the first `count`.
fn axes_of(given: Option<Vec<i64>>, count: usize, rank: usize) -> Result<Dims> {
    let axes = shape::axes(&given.unwrap_or_else(|| (0..count as i64).collect()), rank)?;
    ensure!(axes.len() == count, Shape, "it has {} axes for {count} settings", axes.len());
    Ok(axes)
}

fn slice(op: &Op) -> Result<Array> {
    let (x, starts, ends) = (op.peek(0)?, op.sizes(1)?, op.sizes(2)?);
    let steps = op.ints(4)?.unwrap_or_else(|| vec![1; starts.len()]);
    ensure!(
        ends.len() == starts.len() && steps.len() == starts.len(),
        Shape,
        "its starts, ends and steps differ in number"
    );
    let mut index = vec![Index::Slice { start: None, stop: None, step: 1 }; x.rank()];
    for (n, axis) in axes_of(op.ints(3)?, starts.len(), x.rank())?.into_iter().enumerate() {
        // Going backwards, a start before the axis is its first element.
        let start = starts[n].max(-(x.shape()[axis] as i64));
        index[axis] = Index::Slice { start: Some(start), stop: Some(ends[n]), step: steps[n] };
    }
    Ok(x.view(x.layout().index(&index)?))
}

fn pad(op: &Op) -> Result<Array> {
    let (x, pads) = (op.x(0)?, op.sizes(1)?);
    ensure!(pads.len() % 2 == 0, Shape, "it needs two widths for each axis, not {}", Tuple(&pads));
    let (mut widths, count) = (vec![[0; 2]; x.rank()], pads.len() / 2);
    let given = op.ints(3)?.or_else(|| Some((0..x.rank() as i64).collect()));
    axes_of(given, count, x.rank())?
        .into_iter()
        .enumerate()
        .for_each(|(n, axis)| widths[axis] = [pads[n], pads[count + n]]);
    let value = op
        .peek(2)
        .ok()
        .filter(|value| value.size() > 0)
        .map(|value| op.term_of(value, shape::MAX_RANK));
    let value = value.transpose()?.unwrap_or(Term::Number(Number::Int(0)));
    match &*op.text("mode", "constant") {
        "constant" => padded(op.cx, &x, &widths, (&value).into()),
        mode => {
            let x = cropped(&x, &widths)?;
            let widths = Vec::from_iter(widths.as_flattened().iter().map(|&width| width.max(0)));
            if x.rank() == 0 {
                Ok(x)
            } else {
                patterns::pad(op.cx, &x, Axes(&widths), mode, Number::Int(0))
            }
        }
    }
}

/// `x` without what the negative `widths` take from its ends.
fn cropped(x: &Array, widths: &[[i64; 2]]) -> Result<Array> {
    widths.iter().enumerate().try_fold(x.clone(), |x, (axis, widths)| {
        let [before, after] = widths.map(|width| width.min(0).unsigned_abs() as usize);
        let left = x.shape()[axis].checked_sub(before).and_then(|left| left.checked_sub(after));
        let left = left.ok_or_else(|| {
            error!(
                Shape,
                "cannot take {before} and {after} from axis {axis} of {}",
                Tuple(x.shape())
            )
        })?;
        Ok(narrow(&x, axis, before, left))
    })
}

/// `x` with so many of `value` before and after each axis. A negative width takes elements away.
pub(super) fn padded(cx: Context, x: &Array, widths: &[[i64; 2]], value: Operand) -> Result<Array> {
    // What is taken past the far end of an axis comes from the padding there.
    let within = |(&[before, after], &size): (&[i64; 2], &usize)| {
        let excess =
            |width: i64, other: i64| width.saturating_add(size as i64).clamp(-other.max(0), 0);
        let moved = excess(before, after) - excess(after, before);
        [before - moved, after + moved]
    };
    let widths = Vec::from_iter(widths.iter().zip(x.shape()).map(within));
    let x = cropped(x, &widths)?;
    if widths.as_flattened().iter().all(|&width| width <= 0) {
        return Ok(x);
    }
    let widths = Vec::from_iter(widths.iter().map(|pair| pair.map(|width| width.max(0) as usize)));
    let grown = |(&size, [before, after]): (&usize, &[usize; 2])| {
        size.saturating_add(*before).saturating_add(*after)
    };
    let whole =
        cx.fill(x.dtype(), &Dims::from_iter(x.shape().iter().zip(&widths).map(grown)), value)?;
    let inner = (0..x.rank()).fold(whole.layout().clone(), |part, axis| {
        part.narrow(axis, widths[axis][0], x.shape()[axis])
    });
    cx.update(whole, &inner, (&x).into())
}

fn center(op: &Op) -> Result<Array> {
    let (x, sizes) = (op.x(0)?, shape::from_sizes(&op.sizes(1)?)?);
    let mut widths = vec![[0; 2]; x.rank()];
    for (axis, size) in
        axes_of(op.get("axes").map(|axes| axes.ints.clone()), sizes.len(), x.rank())?
            .into_iter()
            .zip(sizes)
    {
        let change = size as i64 - x.shape()[axis] as i64;
        widths[axis] = [change / 2, change - change / 2];
    }
    padded(op.cx, &x, &widths, 0.into())
}

fn depth_to_space(op: &Op) -> Result<Array> {
    let (cx, x, block) = (op.cx, op.x(0)?, op.count("blocksize")?);
    let [count, channels, height, width] = dims(&x)?;
    let depth = channels / block / block;
    let blocks = match &*op.text("mode", "DCR") {
        "CRD" => permuted(
            &shaped(cx, &x, &[count, depth, block, block, height, width])?,
            &[0, 1, 4, 2, 5, 3],
        ),
        _ => permuted(
            &shaped(cx, &x, &[count, block, block, depth, height, width])?,
            &[0, 3, 4, 1, 5, 2],
        ),
    };
    shaped(cx, &blocks, &[count, depth, height * block, width * block])
}

fn space_to_depth(op: &Op) -> Result<Array> {
    let (cx, x, block) = (op.cx, op.x(0)?, op.count("blocksize")?);
    let [count, channels, height, width] = dims(&x)?;
    let blocks = shaped(cx, &x, &[count, channels, height / block, block, width / block, block])?;
    let order =
        if op.text("mode", "DCR") == "CRD" { [0, 1, 3, 5, 2, 4] } else { [0, 3, 5, 1, 2, 4] };
    shaped(
        cx,
        &permuted(&blocks, &order),
        &[count, channels * block * block, height / block, width / block],
    )
}
