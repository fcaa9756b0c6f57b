//! Normalising rows, channels and groups.

use tenure_ir::{Result, shape};
use tenure_memory::Array;
use tenure_ops::views::{moved, spread, with_copies};
use tenure_ops::{Axes, Context, arithmetic, channels, maths, network, reduction, statistics};

use super::windows::{Slide, windows};
use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, many, one};

pub(super) const OPERATORS: &[Operator] = &[
    many("BatchNormalization", "xxxxx>???", "epsilon momentum training_mode", batch),
    one("InstanceNormalization", "xxx", "epsilon", |op| {
        channels::instance_norm(op.cx, &op.x(0)?, Some(&op.x(1)?), Some(&op.x(2)?), epsilon(op))
    }),
    one("GroupNormalization", "xxx", "epsilon num_groups stash_type", group),
    many("LayerNormalization", "xx?>???", "axis epsilon stash_type", |op| {
        rows(op, &op.x(0)?, [Some(op.x(1)?), op.maybe(2)?], true, epsilon(op))
    }),
    many("RMSNormalization", "xx", "axis epsilon stash_type", |op| {
        rows(op, &op.x(0)?, [Some(op.x(1)?), None], false, epsilon(op))
    }),
    one("LpNormalization", "x", "axis p=1|2", |op| {
        op.widely(&|cx, x| by_norm(cx, x, op.axis(-1, x.rank())?, op.int("p", 2)))
    }),
    one("MeanVarianceNormalization", "x", "axes epsilon", |op| {
        let axes = op.get("axes").map_or(Some(Axes(&[0, 2, 3])), |axes| {
            Some(Axes(&axes.ints)).filter(|axes| !axes.0.is_empty())
        });
        op.widely(&|cx, x| {
            let spread =
                cx.add(&statistics::std(cx, x, axes, true, 0.0)?, op.float("epsilon", 1e-9))?;
            cx.div(&cx.sub(x, &reduction::mean(cx, x, axes, true)?)?, &spread)
        })
    }),
    one("LRN", "x", "alpha beta bias size", local_response),
];

fn epsilon(op: &Op) -> f64 {
    op.float("epsilon", 1e-5f32.into())
}

fn batch(op: &Op) -> Result<Vec<Array>> {
    let (cx, x) = (op.cx, op.x(0)?);
    let [scale, bias, mean, variance] = [op.x(1)?, op.x(2)?, op.x(3)?, op.x(4)?];
    let normalized = |mean: &Array, variance: &Array| {
        // Before opset 9, each element of an image could have statistics of its own.
        let rows = if scale.rank() > 1 || x.rank() < 2 {
            shaped(cx, &x, &[REST, scale.size()])?
        } else {
            x.clone()
        };
        let [scale, bias, mean, variance] =
            [&scale, &bias, mean, variance].map(|x| shaped(cx, x, &[REST]));
        let y = channels::batch_norm(
            cx,
            &rows,
            Some(&mean?),
            Some(&variance?),
            Some(&scale?),
            Some(&bias?),
            epsilon(op),
        )?;
        cx.cast(&cx.reshape(&y, x.shape())?, x.dtype())
    };
    if !op.flag("training_mode") {
        return Ok(vec![normalized(&mean, &variance)?]);
    }
    let (others, momentum) =
        (Vec::from_iter((0..x.rank() as i64).filter(|&axis| axis != 1)), op.float("momentum", 0.9));
    let own = [
        reduction::mean(cx, &x, Some(Axes(&others)), false)?,
        statistics::variance(cx, &x, Some(Axes(&others)), false, 0.0)?,
    ];
    let running =
        |old: &Array, new: &Array| cx.add(&cx.mul(old, momentum)?, &cx.mul(new, 1.0 - momentum)?);
    Ok(vec![normalized(&own[0], &own[1])?, running(&mean, &own[0])?, running(&variance, &own[1])?])
}

fn group(op: &Op) -> Result<Array> {
    let (cx, x, groups) = (op.cx, op.x(0)?, op.count("num_groups")?);
    let count = x.shape()[shape::axis(1, x.rank())?];
    // In opset 18, a group had one scale and one bias.
    let each = |n: usize| {
        let given = shaped(cx, &op.x(n)?, &[REST])?;
        shaped(cx, &with_copies(&given, 1, count / given.size().max(1))?, &[REST])
    };
    channels::group_norm(cx, &x, groups as i32, Some(&each(1)?), Some(&each(2)?), epsilon(op))
}

/// Layer norm, or without `center` root-mean-square norm. The mean and the inverse spread follow if wanted.
pub(super) fn rows(
    op: &Op,
    x: &Array,
    [weight, bias]: [Option<Array>; 2],
    center: bool,
    eps: f64,
) -> Result<Vec<Array>> {
    let (cx, axis) = (op.cx, op.axis(-1, x.rank())?);
    let (leading, row) = x.shape().split_at(axis);
    let len = row.iter().product();
    let flat = shaped(cx, x, &[leading, &[len]].concat())?;
    // A weight that differs between rows is applied afterwards.
    let is_plain = [&weight, &bias].into_iter().flatten().all(|x| x.rank() <= row.len());
    let vector = |x: &Option<Array>| {
        x.as_ref().filter(|_| is_plain).map(|x| shaped(cx, &spread(x, row)?, &[len])).transpose()
    };
    let (own_weight, own_bias) = (vector(&weight)?, vector(&bias)?);
    let y = match center {
        true => network::layer_norm(cx, &flat, own_weight.as_ref(), own_bias.as_ref(), eps)?,
        false => network::rms_norm(cx, &flat, own_weight.as_ref(), own_bias.as_ref(), Some(eps))?,
    };
    let mut y = cx.reshape(&y, x.shape())?;
    if !is_plain {
        y = weight.iter().try_fold(y, |y, weight| cx.mul(&y, weight))?;
        y = bias.iter().try_fold(y, |y, bias| cx.add(&y, bias))?;
    }
    if !(op.wants(1) || op.wants(2)) {
        return Ok(vec![y]);
    }
    let (wide, axes) =
        (cx.cast(x, x.dtype().widened())?, Vec::from_iter(axis as i64..x.rank() as i64));
    let variance = statistics::variance(cx, &wide, Some(Axes(&axes)), true, 0.0)?;
    Ok(vec![
        y,
        reduction::mean(cx, &wide, Some(Axes(&axes)), true)?,
        cx.div(1, &maths::sqrt(cx, &cx.add(&variance, eps)?)?)?,
    ])
}

/// `x` over its norm of order 1 or 2 along one axis, wherever that is not zero.
pub(super) fn by_norm(cx: Context, x: &Array, axis: usize, order: i64) -> Result<Array> {
    let total = |terms: Array| reduction::sum(cx, &terms, Some(Axes(&[axis as i64])), true, None);
    let norm = if order == 1 {
        total(arithmetic::abs(cx, x)?)?
    } else {
        maths::sqrt(cx, &total(cx.mul(x, x)?)?)?
    };
    cx.div(x, &cx.pick(&cx.equal(&norm, 0)?, 1, &norm)?)
}

fn local_response(op: &Op) -> Result<Array> {
    let taps = op.count("size")?;
    op.widely(&|cx, x| {
        let (channels, last) = (shape::axis(1, x.rank())?, x.rank() - 1);
        if x.size() == 0 {
            return Ok(x.clone());
        }
        let slide = Slide {
            taps,
            stride: 1,
            dilation: 1,
            pads: [(taps - 1) / 2, taps / 2],
            output: x.shape()[channels],
        };
        let sums = cx.sum_along(
            &windows(cx, &moved(&cx.mul(x, x)?, channels, last), &[slide], [0.into(); 2])?,
            -1,
        )?;
        let base = cx.add(
            &cx.mul(&moved(&sums, last, channels), op.float("alpha", 1e-4) / taps as f64)?,
            op.float("bias", 1.0),
        )?;
        cx.div(x, &arithmetic::pow(cx, (&base).into(), op.float("beta", 0.75).into())?)
    })
}
