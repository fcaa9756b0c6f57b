//! Computing pending results.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tenure_cpu::with_stack;
use tenure_ir::{Result, cancel, error};
use tenure_memory::{Allocator, Array};

use super::PLAN_STACK;
use super::flatten::{Flat, Visited, flatten};
use super::lower::Lowering;
use super::node::Tensor;
use crate::plan::Purpose;

/// The values of `targets`, which belong to one recording. If it fails, all is as it was.
pub(super) fn evaluate(targets: &[Tensor]) -> Result<Vec<Array>> {
    let is_pending = |tensor: &&Tensor| tensor.value().is_none();
    if let Some(first) = targets.iter().find(is_pending) {
        let _alone = cancel::lock(&first.node.origin.evaluating);
        let pending: Vec<_> = targets.iter().filter(is_pending).cloned().collect();
        if !pending.is_empty() {
            with_stack(PLAN_STACK, || compute(&pending))?;
        }
    }
    Ok(targets.iter().map(|tensor| tensor.value().expect("it was just computed").clone()).collect())
}

fn compute(targets: &[Tensor]) -> Result<()> {
    let pool = targets[0].node.origin.pool;
    let Flat { graph, others, nodes } =
        flatten(&[], targets, &[], |node| node.values.get().is_some())?;
    let mut wanted = vec![false; graph.values.len()];
    graph.outputs.iter().for_each(|&value| wanted[value] = true);
    let unknown =
        || error!(Trace, "the outputs and cotangents of a custom gradient have no values to read");
    let lowering = Lowering::new(pool, None);
    let leaf = |tensor: &Tensor| {
        Ok(lowering.builder.constant(tensor.value().ok_or_else(unknown)?.clone()))
    };
    let values = lowering.lower(&graph, others.iter().map(leaf).collect::<Result<_>>()?)?;

    let kept: Vec<_> = (nodes.iter().zip(&graph.steps))
        .filter(|(visited, step)| {
            step.results.clone().any(|value| wanted[value]) || may_be_asked_for(visited)
        })
        .collect();
    let outputs: Vec<_> =
        kept.iter().flat_map(|(_, step)| &values[step.results.clone()]).cloned().collect();
    drop(values);
    let (plan, leaves, streams) = lowering.builder.finish(&outputs, 0, Purpose::Once)?;
    let mut results = plan.run(Allocator::Pool(pool), &leaves, &streams, None)?.into_iter();
    for (visited, step) in kept {
        visited.node.settle(results.by_ref().take(step.results.len()).collect());
    }
    Ok(())
}

/// Whether an intermediate result is worth storing: if another pending node needs it, or if it was
/// costly and the caller still has it. Storing every one would leave nothing to fuse.
fn may_be_asked_for(Visited { node, uses, spans, .. }: &Visited) -> bool {
    let held_elsewhere = Arc::strong_count(node) > 1 + uses + spans;
    node.values.get().is_none()
        && held_elsewhere
        && (node.costly || node.consumers.load(Relaxed) > *uses)
}
