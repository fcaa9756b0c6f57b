//! Choosing among boxes, and pooling what is in them.

use std::sync::Arc;

use tenure_ir::{DType, Index, Result, ensure};
use tenure_memory::Array;
use tenure_ops::views::{at, permuted, spread, with_axis};
use tenure_ops::{
    Axes, Context, Selector, arithmetic, indexing, logic, manipulation, reduction, sorting,
};
use tenure_plan::{Builder, while_loop};

use super::activations::along;
use crate::lower::op::{Op, dims, shaped};
use crate::lower::operator::{Operator, one};

pub(super) const OPERATORS: &[Operator] = &[
    one("NonMaxSuppression", "xx???", "center_point_box", suppress).planned(),
    one(
        "RoiAlign",
        "xxx",
        "coordinate_transformation_mode=half_pixel|output_half_pixel mode=avg|max output_height output_width \
         sampling_ratio spatial_scale",
        |op| op.widely(&|_, x| align(op, x)),
    ),
];

/// Each turn of a loop picks the best box that is left in every class, and drops those that overlap it.
fn suppress(op: &Op) -> Result<Array> {
    let (cx, boxes, scores) = (op.cx, op.x(0)?, op.x(1)?);
    let [batch, classes, count] = dims(&scores)?;
    let boxes = shaped(cx, &boxes, &[batch, 1, count, 4])?;
    if scores.size() == 0 {
        return cx.fill(DType::Int64, &[0, 3], 0.into());
    }
    let setting = |n: usize, dtype| {
        op.maybe(n)?.map_or_else(|| cx.fill(dtype, &[], 0.into()), |x| shaped(cx, &x, &[]))
    };
    let is_candidate = if op.has(4) {
        cx.less(&setting(4, DType::Float32)?, &scores)?
    } else {
        cx.equal(&scores, &scores)?
    };

    // Only the candidates are kept, best first, so that a turn is short and takes the first that is left.
    let most = reduction::max(cx, &cx.sum_along(&is_candidate, 2)?, None, false)?;
    let kept = (op.machine.integer(&most)?.max(1) as usize).next_power_of_two().min(count);
    let order =
        sorting::argsort(cx, &cx.pick(&is_candidate, &scores, f64::NEG_INFINITY)?, 2, true)?;
    let order = tenure_ops::views::narrow(&order, 2, 0, kept);
    let sorted = |x: &Array| indexing::take_along_axis(cx, &spread(x, scores.shape())?, &order, 2);
    let mut inputs = vec![
        cx.fill(DType::Int64, &[], 0.into())?,
        sorted(&is_candidate)?,
        cx.fill(DType::Bool, &[batch, classes, kept], 0.into())?,
        setting(2, DType::Int64)?,
        setting(3, DType::Float32)?,
    ];
    for axis in 0..2 {
        let (a, b) = (sorted(&at(&boxes, 3, axis))?, sorted(&at(&boxes, 3, axis + 2))?);
        let half = cx.div(&b, 2)?;
        inputs.extend(match op.flag("center_point_box") {
            true => [cx.sub(&a, &half)?, cx.add(&a, &half)?],
            false => [cx.minimum(&a, &b)?, cx.maximum(&a, &b)?],
        });
    }
    let test = |builder: &Builder, x: Vec<Array>| {
        let cx = Context::planning(builder).on(x[0].device())?;
        let goes_on = cx.and(&cx.less(&x[0], &x[3])?, &reduction::any(cx, &x[1], None, false)?)?;
        Ok([&[goes_on], &x[..3]].concat())
    };
    let picked = while_loop(op.machine.builder, [Arc::new(test), Arc::new(pick_best)], 3, &inputs)?
        .remove(2);
    let mut places = indexing::nonzero(cx, &picked)?;
    places[2] =
        indexing::get(cx, &order, &Vec::from_iter(places.iter().cloned().map(Selector::Array)))?;
    manipulation::stack(cx, &places, 1)
}

fn pick_best(builder: &Builder, x: Vec<Array>) -> Result<Vec<Array>> {
    let [turns, is_left, is_picked, _, threshold, edges @ ..] = &x[..] else {
        unreachable!("it has its inputs")
    };
    let cx = Context::planning(builder).on(turns.device())?;
    let best = reduction::argmax(cx, is_left, Some(Axes(&[2])), true)?;
    let own = edges
        .iter()
        .map(|x| indexing::take_along_axis(cx, x, &best, 2))
        .collect::<Result<Vec<_>>>()?;
    let area = |x: &[Array]| cx.mul(&cx.sub(&x[1], &x[0])?, &cx.sub(&x[3], &x[2])?);
    let side = |n: usize| {
        cx.maximum(
            &cx.sub(&cx.minimum(&edges[n + 1], &own[n + 1])?, &cx.maximum(&edges[n], &own[n])?)?,
            0,
        )
    };
    let common = cx.mul(&side(0)?, &side(2)?)?;
    let overlap = cx.div(&common, &cx.sub(&cx.add(&area(edges)?, &area(&own)?)?, &common)?)?;
    let is_best = cx.equal(&best, &cx.count_to(is_left.shape()[2])?)?;
    let is_dropped = cx.or(&is_best, &cx.less(threshold, &overlap)?)?;
    let is_picked = cx.or(is_picked, &cx.and(&is_best, is_left)?)?;
    Ok(vec![cx.add(turns, 1)?, cx.and(is_left, &logic::logical_not(cx, &is_dropped)?)?, is_picked])
}

/// The samples along one axis of each bin of each box, shaped `(boxes, bins, samples)`.
struct Samples {
    /// The position before each and the one after, with their weights.
    taps: [(Array, Array); 2],
    /// Whether a box has this sample, and how many it has.
    is_used: Array,
    count: Array,
}

fn samples(op: &Op, [start, end]: [Array; 2], len: usize, bins: usize) -> Result<Samples> {
    let (cx, is_centered) =
        (op.cx, op.text("coordinate_transformation_mode", "half_pixel") == "half_pixel");
    let scaled =
        |x: &Array| shaped(cx, &cx.mul(x, op.float("spatial_scale", 1.0))?, &[x.size(), 1, 1]);
    let (start, size) = (scaled(&start)?, cx.sub(&scaled(&end)?, &scaled(&start)?)?);
    let (start, size) =
        if is_centered { (cx.sub(&start, 0.5)?, size) } else { (start, cx.maximum(&size, 1)?) };
    let bin = cx.div(&size, bins as f64)?;
    let (count, most) = match op.int("sampling_ratio", 0) {
        given @ 1.. => (cx.fill(bin.dtype(), bin.shape(), given.into())?, given),
        _ => {
            let count = arithmetic::ceil(cx, &bin)?;
            (count.clone(), op.machine.integer(&reduction::max(cx, &count, None, false)?)?.max(1))
        }
    };
    let floats = |x: Array| cx.cast(&x, bin.dtype());
    let steps = floats(cx.count_to(most as usize)?)?;
    let within = cx.div(&cx.mul(&cx.add(&steps, 0.5)?, &bin)?, &cx.maximum(&count, 1)?)?;
    let place =
        cx.add(&cx.add(&start, &cx.mul(&floats(along(cx, bins, 0, 2)?)?, &bin)?)?, &within)?;
    let is_inside = cx.and(&cx.less_equal(-1, &place)?, &cx.less_equal(&place, len as f64)?)?;
    let place = cx.pick(&is_inside, &cx.minimum(&cx.maximum(&place, 0)?, len as f64 - 1.0)?, 0)?;
    let before = arithmetic::floor(cx, &place)?;
    let (after, share) =
        (cx.minimum(&cx.add(&before, 1)?, len as f64 - 1.0)?, cx.sub(&place, &before)?);
    let tap = |place: &Array, weight: &Array| {
        Ok((cx.cast(place, DType::Int64)?, cx.pick(&is_inside, weight, 0)?))
    };
    Ok(Samples {
        taps: [tap(&before, &cx.sub(1, &share)?)?, tap(&after, &share)?],
        is_used: cx.less(&steps, &count)?,
        count,
    })
}

fn align(op: &Op, x: &Array) -> Result<Array> {
    let (cx, boxes, images) = (op.cx, op.cx.cast(&op.x(1)?, x.dtype())?, op.x(2)?);
    let ([_, channels, height, width], [count, edges]) = (dims(x)?, dims(&boxes)?);
    ensure!(edges == 4, Shape, "a box has four numbers, not {edges}");
    let [rows, columns] = ["output_height", "output_width"]
        .map(|name| op.get(name).map_or(Ok(1), |_| op.count(name)));
    let (rows, columns, is_max) = (rows?, columns?, op.text("mode", "avg") == "max");
    if count == 0 {
        return cx.fill(x.dtype(), &[0, channels, rows, columns], 0.into());
    }
    let down = samples(op, [at(&boxes, 1, 1), at(&boxes, 1, 3)], height, rows)?;
    let across = samples(op, [at(&boxes, 1, 0), at(&boxes, 1, 2)], width, columns)?;
    // The samples are gathered as `(boxes, rows, samples, columns, samples, channels)`.
    let pair = |a: &Array, b: &Array| {
        Ok([with_axis(&with_axis(a, -1)?, -1)?, with_axis(&with_axis(b, 1)?, 1)?])
    };
    let product = |a: &Array, b: &Array| {
        pair(a, b).and_then(|[a, b]: [Array; 2]| with_axis(&cx.mul(&a, &b)?, -1))
    };
    let (pixels, images) = (
        cx.dense(&permuted(x, &[0, 2, 3, 1]), x.dtype())?,
        shaped(cx, &images, &[count, 1, 1, 1, 1])?,
    );
    let mut joined: Option<Array> = None;
    for ((y, y_weight), (x, x_weight)) in
        down.taps.iter().flat_map(|y| across.taps.iter().map(move |x| (y, x)))
    {
        let index = [images.clone()]
            .into_iter()
            .chain(pair(y, x)?)
            .map(Selector::Array)
            .chain([Selector::Basic(Index::Ellipsis)]);
        let term = cx.mul(
            &indexing::get(cx, &pixels, &Vec::from_iter(index))?,
            &product(y_weight, x_weight)?,
        )?;
        joined = Some(joined.iter().try_fold(term, |term, other| {
            if is_max { cx.maximum(other, &term) } else { cx.add(other, &term) }
        })?);
    }
    let (joined, is_used, axes) = (
        joined.expect("there are four"),
        product(&down.is_used, &across.is_used)?,
        Some(Axes(&[2, 4])),
    );
    let total = shaped(
        cx,
        &cx.mul(&cx.maximum(&down.count, 0)?, &cx.maximum(&across.count, 0)?)?,
        &[count, 1, 1, 1],
    )?;
    let y = match is_max {
        true => cx.pick(
            &cx.less(0, &total)?,
            &reduction::max(cx, &cx.pick(&is_used, &joined, f64::NEG_INFINITY)?, axes, false)?,
            0,
        )?,
        false => cx.div(
            &reduction::sum(cx, &cx.pick(&is_used, &joined, 0)?, axes, false, None)?,
            &cx.maximum(&total, 1)?,
        )?,
    };
    Ok(permuted(&y, &[0, 3, 1, 2]))
}
