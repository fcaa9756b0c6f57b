//! The cells that one call of a compiled function assigns to.

use tenure_memory::Array;
use tenure_plan::Owner;

use crate::record::cell::{Cell, State, Turn};
use crate::record::lineage::Lineage;

/// A cell that a trace assigns to.
pub(super) struct Target {
    /// Its position among the leaves of the trace's plans, if they read it.
    pub(super) leaf: Option<usize>,
    /// `None` for an input.
    pub(super) captured: Option<Cell>,
}

impl Target {
    pub(super) fn cell<'a>(&'a self, inputs: &'a [Cell]) -> &'a Cell {
        self.captured.as_ref().unwrap_or_else(|| &inputs[self.leaf.expect("an input is a leaf")])
    }
}

/// A turn on each target, which is taken before it is read.
pub(super) struct Turns<'a> {
    /// In the order of their leaves, those without one first.
    targets: &'a [Target],
    turns: Vec<Turn>,
}

impl<'a> Turns<'a> {
    pub(super) fn take(targets: &'a [Target], inputs: &[Cell]) -> Self {
        let mut cells: Vec<_> = targets.iter().map(|target| target.cell(inputs)).zip(0..).collect();
        cells.sort_unstable_by_key(|(cell, _)| cell.address());
        let mut turns: Vec<(usize, _)> =
            cells.into_iter().map(|(cell, n)| (n, cell.turn())).collect();
        turns.sort_unstable_by_key(|turn| turn.0);
        Self { targets, turns: turns.into_iter().map(|turn| turn.1).collect() }
    }

    fn of_leaf(&self, position: usize) -> &Turn {
        &self.turns[self.targets.partition_point(|target| target.leaf < Some(position))]
    }

    /// Makes the assignments. There may be no lineages.
    pub(super) fn commit(self, values: impl Iterator<Item = Array>, lineages: &[Lineage]) {
        for (n, (turn, value)) in self.turns.iter().zip(values).enumerate() {
            turn.replace(State::Ready(value), lineages.get(n).cloned().unwrap_or_default());
        }
    }
}

impl Owner for Turns<'_> {
    fn lend(&self, position: usize, value: &mut Array) -> bool {
        self.of_leaf(position).lend(value)
    }

    fn restore(&self, position: usize, value: Array) {
        self.of_leaf(position).restore(value);
    }
}
