//! Reductions, running totals and sorting.

use tenure_ir::{DType, Result, shape};
use tenure_memory::Array;
use tenure_ops::views::{moved, narrow, resized};
use tenure_ops::{
    Axes, Context, arithmetic, indexing, manipulation, maths, reduction, sets, sorting, statistics,
};

use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, many, one};

const OVER_AXES: &str = "keepdims noop_with_empty_axes";

pub(super) const OPERATORS: &[Operator] = &[
    one("ReduceSum", "x?", OVER_AXES, |op| reduce(op, &sum)),
    one("ReduceMean", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| reduction::mean(cx, x, Some(axes), keep))
    }),
    one("ReduceProd", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| reduction::prod(cx, x, Some(axes), keep, None))
    }),
    one("ReduceMax", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| extreme(cx, x, axes, keep, true))
    }),
    one("ReduceMin", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| extreme(cx, x, axes, keep, false))
    }),
    one("ReduceL1", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| sum(cx, &arithmetic::abs(cx, x)?, axes, keep))
    }),
    one("ReduceSumSquare", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| sum(cx, &cx.mul(x, x)?, axes, keep))
    }),
    one("ReduceL2", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| maths::sqrt(cx, &sum(cx, &cx.mul(x, x)?, axes, keep)?))
    }),
    one("ReduceLogSum", "x?", OVER_AXES, |op| {
        reduce(op, &|cx, x, axes, keep| maths::log(cx, &sum(cx, x, axes, keep)?))
    }),
    one("ReduceLogSumExp", "x?", OVER_AXES, |op| reduce(op, &logsumexp)),
    one("ArgMax", "x", "axis keepdims select_last_index", |op| position(op, reduction::argmax)),
    one("ArgMin", "x", "axis keepdims select_last_index", |op| position(op, reduction::argmin)),
    one("CumSum", "xx", "exclusive reverse", |op| running(op, statistics::cumulative_sum)),
    one("CumProd", "xx", "exclusive reverse", |op| running(op, statistics::cumulative_prod)),
    one("LogCumSumExp", "x", "axis", running_logsumexp),
    many("TopK", "xx>??", "axis largest sorted", |op| {
        let (x, count) = (op.x(0)?, op.integer(1)?.unwrap_or(0));
        sorting::topk(op.cx, &x, count, op.axis(-1, x.rank())? as i32, op.int("largest", 1) != 0)
    }),
    many("Unique", "x>????", "axis sorted", unique),
];

fn sum(cx: Context, x: &Array, axes: Axes, keep: bool) -> Result<Array> {
    reduction::sum(cx, x, Some(axes), keep, None)
}

/// The greatest elements, by which a softmax shifts. Its result does not depend on them.
pub(super) fn peak(cx: Context, x: &Array, axes: Axes) -> Result<Array> {
    tenure_ops::network::stop_gradient(cx, &reduction::max(cx, x, Some(axes), true)?)
}

/// `log(sum(exp(x)))`, where the greatest element is 0. It is precise even if the rest are far less.
pub(super) fn log_of_powers(cx: Context, x: &Array, axes: Axes) -> Result<Array> {
    let is_top = cx.cast(&cx.equal(x, 0)?, x.dtype())?;
    let rest = sum(cx, &cx.sub(&maths::exp(cx, x)?, &is_top)?, axes, true)?;
    maths::log1p(cx, &cx.add(&rest, &cx.sub(&sum(cx, &is_top, axes, true)?, 1)?)?)
}

fn logsumexp(cx: Context, x: &Array, axes: Axes, keep: bool) -> Result<Array> {
    if x.size() == 0 {
        return statistics::logsumexp(cx, x, Some(axes), keep);
    }
    let x = cx.cast(x, x.dtype().to_float())?;
    let top = peak(cx, &x, axes)?;
    let is_finite = cx.less(&arithmetic::abs(cx, &top)?, f64::INFINITY)?;
    let logs = cx.add(&top, &log_of_powers(cx, &cx.sub(&x, &top)?, axes)?)?;
    sum(cx, &cx.pick(&is_finite, &logs, &top)?, axes, keep)
}

fn reduce(
    op: &Op,
    function: &dyn Fn(Context, &Array, Axes, bool) -> Result<Array>,
) -> Result<Array> {
    let mut axes = op.ints(1)?.unwrap_or_default();
    if axes.is_empty() && !op.flag("noop_with_empty_axes") {
        axes.extend(0..op.peek(0)?.rank() as i64);
    }
    op.widely(&|cx, x| function(cx, x, Axes(&axes), op.int("keepdims", 1) != 0))
}

/// The greatest of no elements is the least that the dtype has.
fn extreme(cx: Context, x: &Array, axes: Axes, keep: bool, is_max: bool) -> Result<Array> {
    if x.size() > 0 {
        return if is_max { reduction::max } else { reduction::min }(cx, x, Some(axes), keep);
    }
    let shape = sum(cx, x, axes, keep)?;
    let least = cx.fill(x.dtype(), shape.shape(), lowest(x.dtype()))?;
    match (is_max, x.dtype().is_float()) {
        (true, _) => Ok(least),
        (false, true) => arithmetic::negative(cx, &least),
        (false, false) => tenure_ops::bitwise::bitwise_invert(cx, &least),
    }
}

pub(super) fn lowest(dtype: DType) -> tenure_ops::Operand<'static> {
    match dtype.integer_range() {
        _ if dtype.is_float() => f64::NEG_INFINITY.into(),
        range => range.map_or(0, |range| *range.start() as i64).into(),
    }
}

fn flipped(cx: Context, x: &Array, axis: usize, is_flipped: bool) -> Result<Array> {
    if is_flipped { manipulation::flip(cx, x, Some(Axes(&[axis as i64]))) } else { Ok(x.clone()) }
}

fn position(
    op: &Op,
    find: fn(Context, &Array, Option<Axes>, bool) -> Result<Array>,
) -> Result<Array> {
    let (cx, x, is_last) = (op.cx, op.x(0)?, op.flag("select_last_index"));
    let axis = op.axis(0, x.rank())?;
    let found = find(
        cx,
        &flipped(cx, &x, axis, is_last)?,
        Some(Axes(&[axis as i64])),
        op.int("keepdims", 1) != 0,
    )?;
    if is_last { cx.sub(x.shape()[axis] as i64 - 1, &found) } else { Ok(found) }
}

type Running = fn(Context, &Array, Option<i32>, bool, Option<DType>) -> Result<Array>;

fn running(op: &Op, function: Running) -> Result<Array> {
    let (axis, is_reversed) =
        (shape::axis(op.integer(1)?.unwrap_or(0), op.peek(0)?.rank())?, op.flag("reverse"));
    op.widely(&|cx, x| {
        let totals = function(
            cx,
            &flipped(cx, x, axis, is_reversed)?,
            Some(axis as i32),
            op.flag("exclusive"),
            None,
        )?;
        flipped(cx, &narrow(&totals, axis, 0, x.shape()[axis]), axis, is_reversed)
    })
}

/// Each round doubles the number of elements that a total has.
fn running_logsumexp(op: &Op) -> Result<Array> {
    let axis = op.axis(0, op.peek(0)?.rank())?;
    op.widely(&|cx, x| {
        let len = x.shape()[axis];
        (0..len.next_power_of_two().ilog2()).try_fold(x.clone(), |totals, round| {
            let reach = 1 << round;
            let [earlier, later] =
                [0, reach].map(|start| narrow(&totals, axis, start, len - reach));
            let joined = maths::logaddexp(cx, (&earlier).into(), (&later).into())?;
            cx.join(&[narrow(&totals, axis, 0, reach), joined], axis)
        })
    })
}

fn unique(op: &Op) -> Result<Vec<Array>> {
    let (cx, x) = (op.cx, op.x(0)?);
    let (x, axis) = match op.get("axis") {
        Some(_) => (x.clone(), op.axis(0, x.rank())?),
        None => (manipulation::flatten(cx, &x)?, 0),
    };
    // Each slice gets a number that sorts as the slice does.
    let (len, width) = (x.shape()[axis], resized(&x, axis, 1).iter().product());
    let keys = if width == 1 || len == 0 {
        if len == 0 { cx.count_to(0)? } else { shaped(cx, &x, &[REST])? }
    } else {
        op.machine.count(width)?;
        let columns =
            manipulation::unstack(cx, &shaped(cx, &moved(&x, axis, 0), &[len, width])?, 1)?;
        let order = if width == 0 {
            cx.count_to(len)?
        } else {
            sorting::lexsort(cx, &Vec::from_iter(columns.into_iter().rev()))?
        };
        let rows =
            indexing::take(cx, &shaped(cx, &moved(&x, axis, 0), &[len, width])?, &order, Some(0))?;
        let differs = cx.not_equal(&narrow(&rows, 0, 0, len - 1), &narrow(&rows, 0, 1, len - 1))?;
        let is_new = reduction::any(cx, &differs, Some(Axes(&[1])), false)?;
        let ranks = statistics::cumulative_sum(cx, &is_new, Some(0), true, None)?;
        indexing::take(cx, &ranks, &sorting::argsort(cx, &order, 0, false)?, Some(0))?
    };
    let [_, mut firsts, mut inverse, mut counts] =
        <[Array; 4]>::try_from(sets::unique_all(cx, &keys)?).expect("it gives four");
    if op.int("sorted", 1) == 0 {
        let (order, pick) = (sorting::argsort(cx, &firsts, 0, false)?, |x: &Array, at: &Array| {
            indexing::take(cx, x, at, Some(0))
        });
        (firsts, counts) = (pick(&firsts, &order)?, pick(&counts, &order)?);
        inverse = pick(&sorting::argsort(cx, &order, 0, false)?, &inverse)?;
    }
    Ok(vec![indexing::take(cx, &x, &firsts, Some(axis as i32))?, firsts, inverse, counts])
}
