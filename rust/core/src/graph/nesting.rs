//! Graphs inside graphs: the rule of a custom gradient may use another function that has one.

use std::sync::Arc;

use tenure_ir::{Device, Result, ensure};

use super::Graph;
use super::call::Call;

/// How deep they may nest.
pub(super) const MOST_NESTED: usize = 128;

/// Enough for one level of any recursion over graphs, and for the kernels that it may run.
const STACK_PER_LEVEL: usize = 192 << 10;

/// What a nested graph knows of itself and those in it. One may be used many times at each level,
/// so a walk over all their uses could take exponential time.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    depth: usize,
    steps: usize,
    /// The device of all its values, if they have the same.
    device: Option<Device>,
}

impl Graph {
    /// The rules of the custom gradients in it.
    pub(super) fn nested(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.steps.iter().filter_map(|step| match &*step.call {
            Call::Custom { backward, .. } => Some(backward),
            _ => None,
        })
    }

    /// Makes it the rule of a custom gradient.
    pub(super) fn into_rule(mut self) -> Result<Arc<Self>> {
        let depth = 1 + self.nested().map(|rule| rule.nesting.depth).max().unwrap_or(0);
        check_depth(depth)?;
        let device = self.values.first().map(|x| x.device()).filter(|&device| self.lies_on(device));
        self.nesting = Nesting { depth, steps: self.steps_written_out(), device };
        Ok(self.into())
    }

    /// The number of its steps and of those of each use of a nested graph.
    pub(super) fn steps_written_out(&self) -> usize {
        self.nested().fold(self.steps.len(), |sum, rule| sum.saturating_add(rule.nesting.steps))
    }

    pub(super) fn lies_on(&self, device: Device) -> bool {
        self.values.iter().all(|x| x.device() == device)
            && self
                .nested()
                .all(|rule| rule.values.is_empty() || rule.nesting.device == Some(device))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.nesting.depth > 1 {
            deeper(|| self.steps.clear());
        }
    }
}

pub(super) fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MOST_NESTED,
        Argument,
        "the rules of custom gradients nest more than {MOST_NESTED} deep. Let a rule use the plain \
         function, and not one that has a rule of its own."
    );
    Ok(())
}

/// Goes one level down in a recursion, on a new stack if the thread has little left.
pub(super) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    tenure_cpu::with_stack(STACK_PER_LEVEL, level)
}
