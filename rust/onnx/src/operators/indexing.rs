//! Gathering and scattering.

use tenure_ir::{DType, Index, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;
use tenure_ops::views::{at, moved, narrow, spread, with_axis};
use tenure_ops::{Context, Selector, arithmetic, indexing, manipulation};

use super::activations::along;
use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, one};

const REDUCTIONS: &str = "axis reduction=none|add|mul|max|min|mean";

pub(super) const OPERATORS: &[Operator] = &[
    one("Gather", "xx", "axis", gather),
    one("GatherElements", "xx", "axis", |op| {
        let x = op.x(0)?;
        indexing::get(op.cx, &x, &by_elements(op, &x, &op.x(1)?)?)
    }),
    one("GatherND", "xx", "batch_dims", |op| {
        let batch = usize::try_from(op.int("batch_dims", 0)).unwrap_or(usize::MAX);
        indexing::get(op.cx, &op.x(0)?, &by_rows(op.cx, &op.x(1)?, batch)?)
    }),
    one("ScatterElements", "xxx", REDUCTIONS, |op| {
        scatter(op, &by_elements(op, &op.x(0)?, &op.x(1)?)?)
    }),
    one("ScatterND", "xxx", REDUCTIONS, |op| scatter(op, &by_rows(op.cx, &op.x(1)?, 0)?)),
    one("TensorScatter", "xx?", "axis mode=linear|circular", write_cache),
    one("NonZero", "x", "", |op| {
        let x = op.x(0)?;
        let rows = manipulation::stack(
            op.cx,
            &indexing::nonzero(op.cx, &if x.rank() == 0 { with_axis(&x, 0)? } else { x.clone() })?,
            0,
        )?;
        Ok(narrow(&rows, 0, 0, x.rank()))
    }),
    one("Compress", "xx", "axis", |op| {
        let (x, kept) = (op.x(0)?, indexing::nonzero(op.cx, &shaped(op.cx, &op.x(1)?, &[REST])?)?);
        let axis = op.get("axis").map(|_| op.axis(0, x.rank())).transpose()?;
        indexing::take(op.cx, &x, &kept[0], axis.map(|axis| axis as i32))
    }),
    one("OneHot", "xxx", "axis", one_hot),
    one("ReverseSequence", "xx", "batch_axis time_axis", reverse),
];

fn gather(op: &Op) -> Result<Array> {
    let (x, positions) = (op.peek(0)?, op.peek(1)?);
    let axis = op.axis(0, x.rank())?;
    if positions.rank() == 0 && !positions.is_placeholder() {
        return Ok(at(
            x,
            axis,
            shape::position(op.machine.integer(positions)?, axis, x.shape()[axis])?,
        ));
    }
    indexing::take(op.cx, &op.x(0)?, &op.x(1)?, Some(axis as i32))
}

/// The index that takes `positions` along one axis, and each element's own place along the others.
fn by_elements(op: &Op, x: &Array, positions: &Array) -> Result<Vec<Selector>> {
    let (axis, rank) = (op.axis(0, x.rank())?, x.rank());
    ensure!(
        positions.rank() == rank,
        Shape,
        "indices {} need as many axes as {}",
        Tuple(positions.shape()),
        Tuple(x.shape())
    );
    let item = |n: usize| {
        if n == axis {
            whole_numbers(positions)
        } else {
            along(op.cx, positions.shape()[n], n, rank)
        }
    };
    (0..rank).map(|n| item(n).map(Selector::Array)).collect()
}

/// The index that takes the coordinates in the last axis of `positions`, within so many `batch` axes.
fn by_rows(cx: Context, positions: &Array, batch: usize) -> Result<Vec<Selector>> {
    let last = positions
        .rank()
        .checked_sub(1)
        .filter(|&last| batch <= last && positions.shape()[last] <= shape::MAX_RANK);
    let last = last
        .ok_or_else(|| error!(Shape, "indices cannot have shape {}", Tuple(positions.shape())))?;
    let own = (0..batch).map(|n| along(cx, positions.shape()[n], n, last));
    let given = (0..positions.shape()[last]).map(|n| whole_numbers(&at(positions, last, n)));
    own.chain(given).map(|item| item.map(Selector::Array)).collect()
}

/// Booleans would be taken as a mask.
fn whole_numbers(x: &Array) -> Result<Array> {
    ensure!(x.dtype().is_integer(), DType, "indices must be integers, not {}", x.dtype());
    Ok(x.clone())
}

fn scatter(op: &Op, index: &[Selector]) -> Result<Array> {
    let (cx, x, updates, reduction) = (op.cx, op.x(0)?, op.x(2)?, op.text("reduction", "none"));
    let extreme = match &*reduction {
        "none" => return indexing::set_at(cx, &x, index, (&updates).into()),
        "add" => return indexing::add_at(cx, &x, index, (&updates).into()),
        "mean" => return means(cx, &x, index, &updates),
        "max" => indexing::scatter_max,
        _ => indexing::scatter_min,
    };
    let places = shaped(
        cx,
        &indexing::get(cx, &cx.reshape(&cx.count_to(x.size())?, x.shape())?, index)?,
        &[REST],
    )?;
    let (flat, updates) = (shaped(cx, &x, &[REST])?, shaped(cx, &updates, &[REST])?);
    let joined = if reduction == "mul" {
        products(cx, flat, &places, &updates)?
    } else {
        extreme(cx, &flat, &places, (&updates).into(), 0)?
    };
    cx.reshape(&joined, x.shape())
}

/// The mean of each element and its updates, which for integers is rounded down.
fn means(cx: Context, x: &Array, index: &[Selector], updates: &Array) -> Result<Array> {
    let is_float = x.dtype().is_float();
    let dtype = if is_float { DType::Float64 } else { DType::Int64 };
    let sums =
        indexing::add_at(cx, &cx.cast(x, dtype)?, index, (&cx.cast(updates, dtype)?).into())?;
    let counts = indexing::add_at(cx, &cx.fill(dtype, x.shape(), 1.into())?, index, 1.into())?;
    let divide = if is_float { arithmetic::div } else { arithmetic::floor_divide };
    cx.cast(&divide(cx, (&sums).into(), (&counts).into())?, x.dtype())
}

/// Multiplies in rounds, each of which takes one factor for each place.
fn products(cx: Context, mut x: Array, places: &Array, factors: &Array) -> Result<Array> {
    let (mut places, mut factors) = (places.clone(), factors.clone());
    let pick = |x: &Array, at: &Array| indexing::take(cx, x, at, Some(0));
    while places.size() > 0 {
        let (order, index) = (cx.count_to(places.size())?, [Selector::Array(places.clone())]);
        let owners = indexing::scatter_max(
            cx,
            &cx.fill(DType::Int64, x.shape(), (-1).into())?,
            &places,
            (&order).into(),
            0,
        )?;
        let owners = pick(&owners, &places)?;
        x = indexing::set_at(
            cx,
            &x,
            &index,
            (&cx.mul(&pick(&x, &places)?, &pick(&factors, &owners)?)?).into(),
        )?;
        let left = indexing::nonzero(cx, &cx.not_equal(&owners, &order)?)?.remove(0);
        (places, factors) = (pick(&places, &left)?, pick(&factors, &left)?);
    }
    Ok(x)
}

fn write_cache(op: &Op) -> Result<Array> {
    let (cx, cache, update) = (op.cx, op.x(0)?, op.x(1)?);
    let axis = op.axis(-2, cache.rank())?;
    ensure!(
        axis > 0 && update.rank() == cache.rank(),
        Shape,
        "cannot write {} into {} on axis {axis}",
        Tuple(update.shape()),
        Tuple(cache.shape())
    );
    let starts = op.maybe(2)?.map_or_else(|| cx.fill(DType::Int64, &[1], 0.into()), Ok)?;
    let mut positions = cx.add(&with_axis(&starts, -1)?, &cx.count_to(update.shape()[axis])?)?;
    if op.text("mode", "linear") == "circular" {
        positions =
            arithmetic::remainder(cx, (&positions).into(), (cache.shape()[axis] as i64).into())?;
    }
    written_at(cx, &cache, axis, &positions, &update)
}

/// `cache` with the `update` of each batch at its `positions` along one axis.
pub(super) fn written_at(
    cx: Context,
    cache: &Array,
    axis: usize,
    positions: &Array,
    update: &Array,
) -> Result<Array> {
    let whole = Selector::Basic(Index::Slice { start: None, stop: None, step: 1 });
    let mut index = vec![whole; axis + 1];
    (index[0], index[axis]) = (
        Selector::Array(along(cx, cache.shape()[0], 0, 2)?),
        Selector::Array(whole_numbers(positions)?),
    );
    indexing::set_at(cx, cache, &index, (&moved(update, axis, 1)).into())
}

fn one_hot(op: &Op) -> Result<Array> {
    let (cx, labels, values) =
        (op.cx, op.cx.cast(&op.x(0)?, DType::Int64)?, shaped(op.cx, &op.x(2)?, &[2])?);
    let (depth, axis) = (op.integer(1)?.unwrap_or(0), op.axis(-1, labels.rank() + 1)?);
    let labels = with_axis(
        &cx.pick(&cx.less(&labels, 0)?, &cx.add(&labels, depth)?, &labels)?,
        axis as i32,
    )?;
    let classes = along(cx, shape::from_sizes(&[depth])?[0], axis, labels.rank())?;
    cx.pick(&cx.equal(&labels, &classes)?, &at(&values, 0, 1), &at(&values, 0, 0))
}

fn reverse(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let axes = shape::axes(&[op.int("batch_axis", 1), op.int("time_axis", 0)], x.rank())?;
    let (batch, time) = (axes[0], axes[1]);
    let lengths = (batch + 1..x.rank()).try_fold(op.x(1)?, |x, _| with_axis(&x, -1))?;
    let steps = along(cx, x.shape()[time], time, x.rank())?;
    let sources =
        cx.pick(&cx.less(&steps, &lengths)?, &cx.sub(&cx.sub(&lengths, 1)?, &steps)?, &steps)?;
    indexing::take_along_axis(cx, &x, &spread(&sources, x.shape())?, time as i32)
}
