//! Losses over classes, which lie on axis 1.

use tenure_ir::Result;
use tenure_memory::Array;
use tenure_ops::views::{at, with_axis};
use tenure_ops::{arithmetic, indexing, reduction};

use super::activations::log_softmax;
use crate::lower::op::Op;
use crate::lower::operator::{Operator, many, one};

const SETTINGS: &str = "ignore_index reduction=none|sum|mean";

pub(super) const OPERATORS: &[Operator] = &[
    one("NegativeLogLikelihoodLoss", "xx?", SETTINGS, |op| op.widely(&|_, x| loss(op, x))),
    many("SoftmaxCrossEntropyLoss", "xx?>??", SETTINGS, |op| {
        let (cx, x) = (op.cx, op.x(0)?);
        let logs = log_softmax(cx, &cx.cast(&x, x.dtype().widened())?, 1)?;
        Ok(vec![cx.cast(&loss(op, &logs)?, x.dtype())?, cx.cast(&logs, x.dtype())?])
    }),
];

fn loss(op: &Op, logs: &Array) -> Result<Array> {
    let (cx, labels) = (op.cx, op.x(1)?);
    let is_counted = match op.maybe_int("ignore_index") {
        Some(ignored) => cx.not_equal(&labels, ignored)?,
        None => cx.equal(&labels, &labels)?,
    };
    let labels = cx.pick(&is_counted, &labels, 0)?;
    let weights = match op.maybe(2)? {
        Some(weights) => cx.pick(
            &is_counted,
            &cx.cast(&indexing::take(cx, &weights, &labels, Some(0))?, logs.dtype())?,
            0,
        )?,
        None => cx.cast(&is_counted, logs.dtype())?,
    };
    let picked = at(&indexing::take_along_axis(cx, logs, &with_axis(&labels, 1)?, 1)?, 1, 0);
    let losses =
        cx.pick(&is_counted, &cx.mul(&arithmetic::negative(cx, &picked)?, &weights)?, 0)?;
    let total = |x: &Array| reduction::sum(cx, x, None, false, None);
    match &*op.text("reduction", "mean") {
        "none" => Ok(losses),
        "sum" => total(&losses),
        _ => cx.div(&total(&losses)?, &total(&weights)?),
    }
}
