//! The losses of neural networks, under PyTorch's names.

use tenure_ir::{BinaryOp, DType, Dims, ReduceOp, Result, Tuple, ensure, error};
use tenure_memory::Array;

use super::arithmetic::abs;
use super::indexing::take;
use super::maths::{exp, log, logaddexp};
use super::network::float_dtype_of;
use super::reduction::Reduction;
use super::views::spread;
use crate::Context;
use crate::operation::operations;

operations!(
    /// Gives `-log(softmax(logits))` at each of the integer `labels`. The logits are shaped
    /// `(classes)` or `(samples, classes, ...)`, and the labels likewise without the classes. A
    /// label equal to `ignore_index` has no loss, and does not count towards the mean.
    ///
    /// `reduction` is `"mean"`, `"sum"`, or `"none"` for each label's own loss. `weight` has a factor
    /// for each class, and the mean is then divided by the labels' total weight. `label_smoothing`
    /// spreads that fraction of each label evenly over all the classes.
    #[java(method)]
    pub fn cross_entropy(
        cx: Context,
        logits: &Array,
        labels: &Array,
        #[default("mean")] reduction: &str,
        #[default(-100)] ignore_index: i64,
        weight: Option<&Array>,
        label_smoothing: Option<f64>,
    ) -> Result<Array> {
        let (how, smoothing) = (reducing(reduction)?, label_smoothing.unwrap_or(0.0));
        ensure!(
            (0.0..=1.0).contains(&smoothing),
            Argument,
            "the smoothing {smoothing} is not from 0 to 1"
        );
        let (dtype, rows) = (logits.dtype().to_float(), classes_last(logits, labels)?);
        let (logarithms, classes) = (cx.log_softmax(dtype, &rows)?, rows.shape()[labels.rank()]);
        let mut losses = cx.label_losses(&logarithms, labels, ignore_index)?;
        let is_kept = || cx.not_equal(&cx.cast(labels, DType::Int64)?, ignore_index);
        let weight = weight.map(|weight| cx.cast(weight, losses.dtype())).transpose()?;
        let mut shares = None;
        if let Some(weight) = &weight {
            let own = Tuple(weight.shape());
            ensure!(
                weight.shape() == [classes],
                Shape,
                "{classes} classes need as many weights, not shape {own}"
            );
            let picked = take(cx, weight, &cx.pick(&is_kept()?, labels, 0)?, Some(0))?;
            losses = cx.mul(&losses, &*shares.insert(cx.pick(&is_kept()?, &picked, 0)?))?;
        }
        if smoothing > 0.0 {
            let terms =
                weight.map_or(Ok(logarithms.clone()), |weight| cx.mul(&logarithms, &weight))?;
            let even = cx.mul(&cx.sum_along(&terms, -1)?, -smoothing / classes as f64)?;
            losses =
                cx.add(&cx.mul(&losses, 1.0 - smoothing)?, &cx.pick(&is_kept()?, &even, 0)?)?;
        }
        let axes: Dims = (0..labels.rank()).collect();
        let total = |x: &Array, dtype| cx.reduce(ReduceOp::Sum, dtype, x, &axes, &[]);
        let loss = match (how, shares) {
            (None, _) => losses,
            (Some(ReduceOp::Sum), _) => total(&losses, losses.dtype())?,
            // The sum may be out of range for a dtype that holds the mean.
            (_, Some(shares)) => {
                cx.div(&total(&losses, DType::Float64)?, &total(&shares, DType::Float64)?)?
            }
            (_, None) => {
                cx.div(&total(&losses, DType::Float64)?, &total(&is_kept()?, DType::Int64)?)?
            }
        };
        cx.cast(&loss, dtype)
    }

    /// Gives the cross-entropy between `sigmoid(logits)` and the probabilities in `target`, which has
    /// the same shape. Large logits do not overflow. `reduction` is as in `crossEntropy`.
    ///
    /// `weight` multiplies each loss, and `pos_weight` the part of it that is for a target of 1. Both
    /// are broadcast.
    #[java(method)]
    pub fn binary_cross_entropy_with_logits(
        cx: Context,
        logits: &Array,
        target: &Array,
        #[default("mean")] reduction: &str,
        weight: Option<&Array>,
        pos_weight: Option<&Array>,
    ) -> Result<Array> {
        let fitted = |x: Option<&Array>| x.map(|x| spread(x, logits.shape())).transpose();
        let (weight, pos_weight) = (fitted(weight)?, fitted(pos_weight)?);
        pointwise(cx, [logits, target], reducing(reduction)?, |cx, x, y| {
            // This is the loss for a target of 1, and `x` more is that for a target of 0.
            let soft = logaddexp(cx, (&cx.mul(x, -1)?).into(), 0.into())?;
            let positive =
                pos_weight.map_or(Ok(y.clone()), |by| cx.mul(y, &cx.cast(&by, y.dtype())?))?;
            let loss =
                cx.add(&cx.mul(&cx.sub(1, y)?, &cx.add(x, &soft)?)?, &cx.mul(&positive, &soft)?)?;
            weight.map_or(Ok(loss.clone()), |by| cx.mul(&loss, &cx.cast(&by, y.dtype())?))
        })
    }

    /// Gives the squared differences from `target`, which has the same shape. `reduction` is as in
    /// `crossEntropy`.
    #[java(method)]
    pub fn mse_loss(
        cx: Context,
        x: &Array,
        target: &Array,
        #[default("mean")] reduction: &str,
    ) -> Result<Array> {
        pointwise(cx, [x, target], reducing(reduction)?, |cx, x, y| {
            cx.sub(x, y).and_then(|gap| cx.mul(&gap, &gap))
        })
    }

    /// As `mseLoss`, for the absolute differences.
    #[java(method)]
    pub fn l1_loss(
        cx: Context,
        x: &Array,
        target: &Array,
        #[default("mean")] reduction: &str,
    ) -> Result<Array> {
        pointwise(cx, [x, target], reducing(reduction)?, |cx, x, y| abs(cx, &cx.sub(x, y)?))
    }

    /// As `l1Loss`, less `beta / 2`. A difference `d` below `beta` gives `d * d / (2 * beta)` instead.
    #[java(method)]
    pub fn smooth_l1_loss(
        cx: Context,
        x: &Array,
        target: &Array,
        #[default("mean")] reduction: &str,
        #[default(1.0)] beta: f64,
    ) -> Result<Array> {
        ensure!(beta >= 0.0, Argument, "beta must be zero or more, not {beta}");
        pointwise(cx, [x, target], reducing(reduction)?, |cx, x, y| {
            let gap = cx.sub(x, y)?;
            let (size, bowl) = (abs(cx, &gap)?, cx.div(&cx.mul(&gap, &gap)?, 2.0 * beta)?);
            cx.pick(&cx.less(&size, beta)?, &bowl, &cx.sub(&size, beta / 2.0)?)
        })
    }

    /// Gives the terms `target * (log(target) - x)` of the Kullback-Leibler divergence, where `x` holds
    /// the logarithms of probabilities. With `log_target`, so does `target`.
    ///
    /// `reduction` is as in `crossEntropy`, or is `"batchmean"`. That divides the sum by the size of
    /// the first axis, and so gives the mean divergence of the samples.
    #[java(method)]
    pub fn kl_div(
        cx: Context,
        x: &Array,
        target: &Array,
        #[default("mean")] reduction: &str,
        #[default(false)] log_target: bool,
    ) -> Result<Array> {
        let (how, samples) = match reduction {
            "batchmean" => {
                (Some(ReduceOp::Sum), x.shape().first().map_or(1.0, |&size| size as f64))
            }
            _ => (reducing(reduction)?, 1.0),
        };
        pointwise(cx, [x, target], how, |cx, x, y| {
            let (share, logarithm) =
                if log_target { (exp(cx, y)?, y.clone()) } else { (y.clone(), log(cx, y)?) };
            // What has no probability adds nothing, though its logarithm is infinite.
            let gap = cx.div(&cx.sub(&logarithm, x)?, samples)?;
            cx.binary(BinaryOp::Chain, x.dtype(), (&share).into(), (&gap).into())
        })
    }
);

fn reducing(reduction: &str) -> Result<Option<ReduceOp>> {
    match reduction {
        "mean" => Ok(Some(ReduceOp::Mean)),
        "sum" => Ok(Some(ReduceOp::Sum)),
        "none" => Ok(None),
        _ => {
            Err(error!(Argument, r#"reduction must be "mean", "sum" or "none", not {reduction:?}"#))
        }
    }
}

/// Reduces the `loss` of each element against its target, in one pass.
fn pointwise(
    cx: Context,
    [x, target]: [&Array; 2],
    how: Option<ReduceOp>,
    loss: impl FnOnce(Context, &Array, &Array) -> Result<Array>,
) -> Result<Array> {
    // A column against a row would broadcast to all pairs, and give a plausible wrong loss.
    let (own, other) = (Tuple(x.shape()), Tuple(target.shape()));
    ensure!(
        own.0 == other.0,
        Shape,
        "the target must have shape {own}, not {other}. Use reshape or broadcastTo."
    );
    let dtype = if x.dtype().is_float() && !target.dtype().is_float() {
        x.dtype()
    } else {
        float_dtype_of(x, [Some(target)])
    };
    let steps =
        |cx: Context| loss(cx, &cx.cast(x, dtype.widened())?, &cx.cast(target, dtype.widened())?);
    let result = match how {
        Some(op) => Reduction::new(x, None, false)?.of_steps(cx, (op, dtype), x, steps)?,
        None => cx.fused(x, steps)?,
    };
    cx.cast(&result, dtype)
}

/// `logits` with its axis of classes moved to the end, once the others are known to fit `labels`.
fn classes_last(logits: &Array, labels: &Array) -> Result<Array> {
    ensure!(
        labels.dtype().is_integer(),
        DType,
        "labels must be integers, not {}. Use argmax on one-hot labels.",
        labels.dtype()
    );
    ensure!(logits.rank() > 0, Shape, "logits of rank 0 have no axis of classes");
    let classes = usize::from(logits.rank() > 1);
    let order: Dims = (0..logits.rank()).filter(|&axis| axis != classes).chain([classes]).collect();
    let moved = logits.layout().permute(&order);
    let samples = &moved.shape()[..logits.rank() - 1];
    ensure!(
        labels.shape() == samples || labels.shape() != &logits.shape()[..logits.rank() - 1],
        Shape,
        "logits {} seem to have their classes last, since the labels are {}. The classes must be \
         on axis 1: call moveaxis(-1, 1) on the logits first.",
        Tuple(logits.shape()),
        Tuple(labels.shape())
    );
    ensure!(
        labels.shape() == samples,
        Shape,
        "logits {} need labels of shape {}, not {}",
        Tuple(logits.shape()),
        Tuple(samples),
        Tuple(labels.shape())
    );
    Ok(logits.view(moved))
}
