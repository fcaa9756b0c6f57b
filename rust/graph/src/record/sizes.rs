//! Sizes as values: knowing them while recording, and fixing those that the caller has learnt.

use std::sync::Arc;

use tenure_backend::Outputs;
use tenure_ir::shape::MAX_RANK;
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;

use super::cell::Cell;
use super::node::{History, Mode, Node, Tensor};
use super::recording::Recording;
use crate::flat::graph::{Call, Guard};
use crate::flat::invocation::Inferred;

impl Recording {
    /// The results of a call that takes sizes from an array, or goes on computing with them.
    ///
    /// Left pending, they would take the array's whole history to evaluate. A call that fails here
    /// does stay pending, and so fails when any other would.
    pub(crate) fn sizes_at_once(&self, history: &History, inferred: &Inferred) -> Option<Outputs> {
        let is_sizes = |x: &Array| x.dtype().is_integer() && x.size() <= MAX_RANK;
        let Call::Operation(invocation) = &*history.call else { return None };
        if !inferred.results.iter().all(is_sizes) || invocation.draw.is_some() {
            return None;
        }
        let measures = matches!(invocation.operation.name(), "shape_of" | "dim_of");
        let (measured, others) = history.operands.split_at_checked(measures.into())?;
        let known = others.iter().map(|x| x.value().filter(|x| is_sizes(x)).cloned());
        let operands = measured.iter().map(|x| Some(x.spec().clone())).chain(known);
        let operands = operands.collect::<Option<Vec<_>>>()?;
        if !measures && others.iter().all(|x| x.node.history().is_none()) {
            return None;
        }
        let cx = Context::new(Allocator::Pool(self.origin.pool));
        invocation.run(cx, &invocation.bind(cx, &operands).ok()?).ok()
    }

    /// Keeps a call in a trace even if nothing uses its results, if their rank or their number can
    /// vary. The caller reads those with no guard, and lowering the call is what checks them.
    pub(crate) fn fix_form(&self, node: &Arc<Node>) {
        if !self.origin.mode.is_traced() {
            return;
        }
        let Some(history) = node.history() else { return };
        let Call::Operation(invocation) = &*history.call else { return };
        if matches!(invocation.operation.name(), "squeeze" | "unstack")
            || invocation.integers.iter().any(|integers| integers.part.is_none())
        {
            match node.results().next() {
                Some(first) => self.fix_in_trace(&[first], Guard::default()),
                None => self.fix_in_trace(&history.operands, Guard::ALL),
            }
        }
    }

    /// Gives `tensors` a guard if they are part of a compiled function, which can be traced again.
    pub(crate) fn fix_in_trace(&self, tensors: &[Tensor], guard: Guard) {
        if self.outermost().origin.mode == Mode::Trace {
            tensors.iter().for_each(|tensor| self.guard_tensor(tensor.clone(), guard));
        }
    }

    /// As [`Self::guard`], but it does nothing unless `cell` holds a result of this recording.
    pub fn guard_if_own(&self, cell: &Cell, guard: Guard) {
        self.own(cell).into_iter().for_each(|tensor| self.guard_tensor(tensor, guard));
    }
}
