//! A graph with its plans: what a symbol and each trace of a compiled function have in common.

use std::sync::Arc;
use std::time::Duration;

use tenure_cpu::{Stream, with_stack};
use tenure_ir::{DType, Error, Layout, Result};
use tenure_memory::{Allocator, Array};

use super::lower::{Bindings, Lowering};
use super::{Cell, Graph, Lineage, PLAN_STACK, Recent};
use crate::plan::{Plan, Purpose};

pub(super) struct Function {
    pub(super) graph: Graph,
    /// The leaves that follow the inputs.
    pub(super) others: Vec<Leaf>,
    /// How many of the graph's outputs are returned. The rest are assigned.
    pub(super) returned: usize,
    pub(super) plans: Recent<Prepared, 16>,
}

pub(super) enum Leaf {
    Constant(Array),
    /// Read with each call. It is `steady` unless the function assigns to it.
    Captured {
        cell: Cell,
        steady: bool,
    },
}

/// A plan, and the leaves that it is for.
pub(super) struct Prepared {
    pub(super) plan: Plan,
    leaves: Vec<(DType, Layout)>,
    bindings: Bindings,
}

/// Why a function gave nothing.
pub(super) enum Failure {
    /// The graph does not hold at these sizes.
    Guard(Error),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Function {
    pub(super) fn new(graph: Graph, others: Vec<Leaf>, returned: usize) -> Self {
        Self { graph, others, returned, plans: Recent::default() }
    }

    /// Gives the graph's outputs, and the plan that did. Draws begin at `firsts`.
    pub(super) fn run(
        &self,
        allocator: Allocator,
        inputs: Vec<Array>,
        firsts: &[Option<Stream>],
        times: Option<&mut Vec<Duration>>,
    ) -> std::result::Result<(Vec<Array>, Arc<Prepared>), Failure> {
        with_stack(PLAN_STACK, || self.plan_and_run(allocator, inputs, firsts, times))
    }

    fn plan_and_run(
        &self,
        allocator: Allocator,
        inputs: Vec<Array>,
        firsts: &[Option<Stream>],
        times: Option<&mut Vec<Duration>>,
    ) -> std::result::Result<(Vec<Array>, Arc<Prepared>), Failure> {
        let mut leaves = self.leaves(inputs)?;
        if let Some(prepared) = self.plans.find(|prepared| prepared.suits(&leaves)) {
            for (scalar, device) in &prepared.bindings.scalars {
                leaves.push(scalar.to_array(allocator.pool(), *device)?);
            }
            let streams: Vec<_> =
                prepared.bindings.draws.iter().map(|draw| draw.stream(firsts)).collect();
            return Ok((prepared.plan.run(allocator, &leaves, &streams, times)?, prepared));
        }

        let (lowering, values) = self.lower(allocator, &leaves, firsts)?;
        let outputs: Vec<_> =
            self.graph.outputs.iter().map(|&value| values[value].clone()).collect();
        drop(values);
        let purpose =
            if lowering.builder.has_read_elements() { Purpose::Once } else { Purpose::Reuse };
        let (plan, all_leaves, streams) =
            lowering.builder.finish(&outputs, self.returned, purpose)?;
        let layouts = leaves.iter().map(|x| (x.dtype(), x.layout().clone())).collect();
        let prepared =
            Arc::new(Prepared { plan, leaves: layouts, bindings: lowering.bindings.into_inner() });
        if purpose == Purpose::Reuse {
            self.plans.insert(prepared.clone(), |other| other.suits(&leaves));
        }
        Ok((prepared.plan.run(allocator, &all_leaves, &streams, times)?, prepared))
    }

    /// Gives every value of the graph.
    pub(super) fn run_for_all(
        &self,
        allocator: Allocator,
        inputs: Vec<Array>,
        firsts: &[Option<Stream>],
    ) -> std::result::Result<Vec<Array>, Failure> {
        with_stack(PLAN_STACK, || {
            let (lowering, values) = self.lower(allocator, &self.leaves(inputs)?, firsts)?;
            let (plan, leaves, streams) = lowering.builder.finish(&values, 0, Purpose::Once)?;
            Ok(plan.run(allocator, &leaves, &streams, None)?)
        })
    }

    /// The lineage of each output, or none at all if no leaf has one.
    pub(super) fn inherit(&self, inputs: &[Cell]) -> Vec<Lineage> {
        if !Lineage::can_exist() {
            return Vec::new();
        }
        let others = self.others.iter().map(|leaf| match leaf {
            Leaf::Constant(_) => Lineage::default(),
            Leaf::Captured { cell, .. } => cell.lineage(),
        });
        let leaves: Vec<_> = inputs.iter().map(Cell::lineage).chain(others).collect();
        if leaves.iter().all(Lineage::is_empty) { Vec::new() } else { self.graph.inherit(leaves) }
    }

    /// The inputs, followed by the present values of the captured cells.
    fn leaves(&self, mut inputs: Vec<Array>) -> Result<Vec<Array>> {
        for leaf in &self.others {
            if let Leaf::Captured { cell, .. } = leaf {
                inputs.push(cell.read()?);
            }
        }
        Ok(inputs)
    }

    fn lower<'a>(
        &self,
        allocator: Allocator,
        leaves: &[Array],
        firsts: &'a [Option<Stream>],
    ) -> std::result::Result<(Lowering<'a>, Vec<Array>), Failure> {
        let lowering = Lowering::new(allocator.pool(), Some(firsts));
        let (builder, mut leaves) = (&lowering.builder, leaves.iter().cloned());
        let inputs = leaves.by_ref().take(self.graph.leaves - self.others.len());
        let mut values: Vec<_> = inputs.map(|x| builder.leaf(x, false)).collect();
        values.extend(self.others.iter().map(|leaf| match leaf {
            Leaf::Constant(value) => builder.constant(value.clone()),
            Leaf::Captured { steady, .. } => {
                builder.leaf(leaves.next().expect("each has been read"), *steady)
            }
        }));
        match lowering.lower(&self.graph, values) {
            Ok(values) => Ok((lowering, values)),
            Err(error) if lowering.broke_guard.get() => Err(Failure::Guard(error)),
            Err(error) => Err(error.into()),
        }
    }
}

impl Prepared {
    /// Offsets may differ, so that the batches of one array share a plan. Devices are the function's.
    fn suits(&self, leaves: &[Array]) -> bool {
        let alike = |(x, (dtype, layout)): (&Array, &(DType, Layout))| {
            x.dtype() == *dtype && (x.layout() == layout || x.layout().axes().eq(layout.axes()))
        };
        leaves.iter().zip(&self.leaves).all(alike)
            && self
                .bindings
                .assumed
                .iter()
                .all(|(scalar, number)| scalar.get().identity() == number.identity())
    }
}
