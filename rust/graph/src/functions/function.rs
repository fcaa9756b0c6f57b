//! A graph with its plans: what a symbol and each trace of a compiled function have in common.

use std::sync::Arc;

use tenure_ir::Result;
use tenure_memory::Array;
use tenure_plan::{Builder, Executable, Role, Routine};

use crate::flat::graph::Graph;
use crate::record::cell::Cell;
use crate::record::lineage::Lineage;

pub(crate) struct Function {
    pub(crate) graph: Arc<Graph>,
    /// The leaves that follow the inputs.
    pub(crate) others: Vec<Leaf>,
    /// Its leaves are the inputs, and then the values of the captured cells.
    pub(crate) plans: Executable,
}

pub(crate) enum Leaf {
    Constant(Array),
    /// Read with each call.
    Captured(Cell),
}

impl Function {
    /// The first of the graph's outputs are `returned`. The `roles` are those of its plans' leaves.
    /// If it `is_relaxed`, its plans may round differently from its steps.
    pub(crate) fn new(
        graph: Graph,
        others: Vec<Leaf>,
        roles: Vec<Role>,
        returned: usize,
        is_relaxed: bool,
    ) -> Self {
        let (graph, constants) = (Arc::new(graph), constants(&others));
        let emitted = graph.clone();
        let routine = move |builder: &Builder, given| {
            let emit =
                || emitted.emit(builder, with_constants(builder, &emitted, &constants, given));
            if is_relaxed { builder.relaxed(emit) } else { emit() }
        };
        Self { graph, others, plans: Executable::new(Arc::new(routine), roles, returned) }
    }

    /// What gives every value of the graph.
    pub(crate) fn all_values(&self) -> impl Routine {
        let constants = constants(&self.others);
        move |builder: &Builder, given| {
            self.graph.lower(builder, with_constants(builder, &self.graph, &constants, given))
        }
    }

    pub(crate) fn captured(&self) -> impl Iterator<Item = &Cell> {
        self.others
            .iter()
            .filter_map(|x| if let Leaf::Captured(cell) = x { Some(cell) } else { None })
    }

    /// The present values of its plans' leaves.
    pub(crate) fn leaves(&self, inputs: &[Cell]) -> Result<Vec<Array>> {
        inputs.iter().chain(self.captured()).map(Cell::read).collect()
    }

    /// The lineage of each output, or none at all if no leaf has one.
    pub(crate) fn inherit(&self, inputs: &[Cell]) -> Vec<Lineage> {
        if !Lineage::can_exist() {
            return Vec::new();
        }
        let others = self.others.iter().map(|leaf| match leaf {
            Leaf::Constant(_) => Lineage::default(),
            Leaf::Captured(cell) => cell.lineage(),
        });
        let leaves: Vec<_> = inputs.iter().map(Cell::lineage).chain(others).collect();
        if leaves.iter().all(Lineage::is_empty) { Vec::new() } else { self.graph.inherit(leaves) }
    }
}

fn constants(leaves: &[Leaf]) -> Vec<Option<Array>> {
    leaves
        .iter()
        .map(|x| if let Leaf::Constant(value) = x { Some(value.clone()) } else { None })
        .collect()
}

/// The leaves of `graph`: those that are `given`, with the `constants` among the last.
fn with_constants(
    builder: &Builder,
    graph: &Graph,
    constants: &[Option<Array>],
    mut given: Vec<Array>,
) -> Vec<Array> {
    let mut captured = given.split_off(graph.leaves - constants.len()).into_iter();
    given.extend(constants.iter().map(|constant| match constant {
        Some(value) => builder.constant(value.clone()),
        None => captured.next().expect("each has been read"),
    }));
    given
}
