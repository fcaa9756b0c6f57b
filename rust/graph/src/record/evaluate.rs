//! Computing pending results.

use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard};

use tenure_backend::with_stack;
use tenure_ir::{Index, Number, Result, cancel, ensure};
use tenure_memory::{Allocator, Array, Pool};
use tenure_ops::Context;
use tenure_plan::{Builder, run_once};

use super::flatten::{Flat, Visited, flatten};
use super::node::{Mode, Origin, Tensor, this_thread};
use crate::flat::graph::{Call, Step};

/// Planning and running a graph take more stack than the JVM guarantees on Windows.
const STACK: usize = 64 << 10;

/// The values of `targets`, which belong to one recording. If it fails, all is as it was.
pub(crate) fn evaluate(targets: &[Tensor]) -> Result<Vec<Array>> {
    let is_pending = |tensor: &&Tensor| tensor.value().is_none() && tensor.node.history().is_some();
    if let Some(first) = targets.iter().find(is_pending) {
        let _alone = Evaluating::begin(&first.node.origin)?;
        let pending: Vec<_> = targets.iter().filter(is_pending).cloned().collect();
        if !pending.is_empty() {
            with_stack(STACK, || compute(&pending))?;
        }
    }
    targets.iter().map(value_of).collect()
}

/// The sole right to evaluate the nodes of a recording.
struct Evaluating<'a> {
    origin: &'a Origin,
    _lock: MutexGuard<'a, ()>,
}

impl<'a> Evaluating<'a> {
    fn begin(origin: &'a Origin) -> Result<Self> {
        ensure!(
            origin.evaluator.load(Relaxed) != this_thread(),
            Trace,
            "an operator's kernel cannot read a pending array of the recording that runs it. Pass that \
             array to the operator as an input."
        );
        let _lock = cancel::lock(&origin.evaluating);
        origin.evaluator.store(this_thread(), Relaxed);
        Ok(Self { origin, _lock })
    }
}

impl Drop for Evaluating<'_> {
    fn drop(&mut self) {
        self.origin.evaluator.store(0, Relaxed);
    }
}

/// The value of a tensor that has been computed, or is a leaf.
fn value_of(tensor: &Tensor) -> Result<Array> {
    if let Some(value) = tensor.value() {
        return Ok(value.clone());
    }
    ensure!(
        tensor.node.origin.mode == Mode::Body,
        Trace,
        "the outputs and cotangents of a custom gradient have no values to read"
    );
    let first = |(outside, is_slice): &(Tensor, bool)| {
        let (is_real, outside) = (outside.node.origin.mode != Mode::Body, slice::from_ref(outside));
        let value = (is_real || is_quick(outside)).then(|| evaluate(outside).ok())??.pop()?;
        if *is_slice { first_slice(&value) } else { Some(value) }
    };
    let known = tensor.node.outside.get().and_then(|outside| with_stack(STACK, || first(outside)));
    known.map_or_else(|| sample(tensor.node.origin.pool, tensor.spec()), Ok)
}

pub(crate) fn first_slice(sequence: &Array) -> Option<Array> {
    Some(sequence.view(sequence.layout().index(&[Index::At(0)]).ok()?))
}

/// Whether `targets` can be computed without a loop or the user's kernel, which on made-up elements might never end.
pub(crate) fn is_quick(targets: &[Tensor]) -> bool {
    let flat = flatten(&[], targets, &[], |node| node.values.get().is_some());
    let may_not_end =
        |step: &Step| step.call.is_control() || matches!(*step.call, Call::Operator(_));
    flat.is_ok_and(|flat| !flat.graph.steps.iter().any(may_not_end))
}

fn compute(targets: &[Tensor]) -> Result<()> {
    let pool = targets[0].node.origin.pool;
    let Flat { graph, others, nodes } =
        flatten(&[], targets, &[], |node| node.values.get().is_some())?;
    let mut wanted = vec![false; graph.values.len()];
    graph.outputs.iter().for_each(|&value| wanted[value] = true);
    let leaves = others.iter().map(value_of).collect::<Result<_>>()?;

    // A caller that works its way back through a chain gets more of it stored each time, so that the
    // chain is computed a few times and not once for each link.
    let repeats = targets.iter().map(|x| x.node.discarded.load(Relaxed)).max().unwrap_or(0);
    let mut spare = 8usize.saturating_pow(repeats) - 1;
    let mut is_kept = |(visited, step): &(&Visited, &Step)| {
        let is_repeated = || visited.node.discarded.load(Relaxed) > 0 && is_held(visited);
        step.results.clone().any(|value| wanted[value])
            || may_be_asked_for(visited)
            || (is_repeated() && spare.checked_sub(1).map(|left| spare = left).is_some())
    };
    let (mut kept, discarded): (Vec<_>, Vec<_>) =
        nodes.iter().zip(&graph.steps).rev().partition(|pair| is_kept(pair));
    kept.reverse();
    let outputs: Vec<_> = kept.iter().flat_map(|(_, step)| step.results.clone()).collect();
    let routine = |builder: &Builder, leaves| {
        let values = graph.lower(builder, leaves)?;
        Ok(outputs.iter().map(|&value| values[value].clone()).collect())
    };
    let mut results = run_once(Allocator::Pool(pool), &routine, leaves, &[])?.into_iter();
    for (visited, step) in kept {
        visited.node.settle(results.by_ref().take(step.results.len()).collect());
    }
    discarded.iter().for_each(|(visited, _)| _ = visited.node.discarded.fetch_add(1, Relaxed));
    Ok(())
}

/// Elements for an array of a body, which has none until it runs. They serve only to find a rank and
/// a dtype where a shape depends on elements.
pub(crate) fn sample(pool: &'static Pool, like: &Array) -> Result<Array> {
    let cx = Context::new(Allocator::Pool(pool)).on(like.device())?;
    let one = cx.fill(like.dtype(), &[], Number::Bool(true).into())?;
    Ok(one.view(one.layout().broadcast_to(like.shape())?))
}

/// Whether an intermediate result is worth storing: if another pending node needs it, or if it was
/// costly and the caller still has it. Storing every one would leave nothing to fuse.
fn may_be_asked_for(visited @ Visited { node, uses, .. }: &Visited) -> bool {
    is_held(visited) && (node.costly || node.consumers.load(Relaxed) > *uses)
}

/// Whether it is pending, and something besides the graph refers to it.
fn is_held(Visited { node, uses, spans, .. }: &Visited) -> bool {
    node.values.get().is_none() && Arc::strong_count(node) > 1 + uses + spans
}
