//! Putting memory down to the resources that hold it, for reports.
//!
//! Elements are weighed exactly. Bookkeeping is counted exactly only for the whole process, so each
//! resource's share is estimated from the number of its parts.

use std::collections::HashSet;
use std::sync::Arc;

use tenure_ir::locked;
use tenure_memory::{Array, HEADER_BYTES};

use super::compiled::Compiled;
use super::function::{Function, Leaf};
use super::symbol::Symbol;
use crate::flat::graph::Graph;
use crate::record::cell::{Cell, State};
use crate::record::node::{NODE_BYTES, Node};
use crate::record::recording::Recording;

/// What a resource keeps alive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    /// The bytes of arrays' elements.
    pub elements: usize,
    /// The bytes of headers, nodes, graphs and plans.
    pub bookkeeping: usize,
}

/// Weighs resources in turn. What several of them share goes to the first.
#[derive(Default)]
pub struct Scales {
    seen: HashSet<usize>,
    weight: Weight,
}

impl Scales {
    /// What has been put on them since the last reading.
    pub fn read(&mut self) -> Weight {
        std::mem::take(&mut self.weight)
    }

    /// Adds an array that has elements.
    pub fn array(&mut self, array: &Array) {
        self.weight.bookkeeping += HEADER_BYTES;
        if self.seen.insert(array.storage().address()) {
            self.weight.elements += array.storage().len();
        }
    }

    /// Adds a cell's array, or the recorded calls and the inputs that it waits for.
    pub fn cell(&mut self, cell: &Cell) {
        match cell.glimpse() {
            Some(State::Ready(array)) => self.array(&array),
            Some(State::Recorded(tensor)) => self.nodes(vec![tensor.node]),
            None => (),
        }
    }

    /// Adds the nodes that a recording holds for its own sake.
    pub fn recording(&mut self, recording: &Recording) {
        let nodes = locked(&recording.notes).tensors().map(|tensor| tensor.node.clone()).collect();
        self.nodes(nodes);
    }

    /// Adds a symbol's graph, constants and plans, on every device.
    pub fn symbol(&mut self, symbol: &Symbol) {
        symbol.functions().iter().for_each(|function| self.function(function));
    }

    /// Adds a compiled function's traces and plans, and what they keep alive.
    pub fn compiled(&mut self, compiled: &Compiled) {
        compiled.for_each_function(|function| self.function(function));
    }

    fn is_new<T>(&mut self, shared: &T) -> bool {
        self.seen.insert(std::ptr::from_ref(shared).addr())
    }

    fn nodes(&mut self, mut open: Vec<Arc<Node>>) {
        while let Some(node) = open.pop() {
            if !self.is_new(&*node) {
                continue;
            }
            self.weight.bookkeeping += NODE_BYTES + node.specs.len() * HEADER_BYTES;
            node.values.get().into_iter().flatten().for_each(|value| self.array(value));
            if let Some(history) = node.history() {
                open.extend(history.operands.iter().map(|operand| operand.node.clone()));
                open.extend(history.span.iter().map(|(node, _)| node.clone()));
            }
        }
    }

    fn function(&mut self, function: &Function) {
        if !self.is_new(function) {
            return;
        }
        self.graph(&function.graph);
        for leaf in &function.others {
            match leaf {
                Leaf::Constant(value) => self.array(value),
                Leaf::Captured(cell) => self.cell(cell),
            }
        }
        let holdings = function.plans.holdings();
        self.weight.bookkeeping += holdings.bookkeeping;
        holdings.arrays.iter().for_each(|array| self.array(array));
    }

    fn graph(&mut self, graph: &Graph) {
        let mut open = vec![graph];
        while let Some(graph) = open.pop() {
            self.weight.bookkeeping += graph.bookkeeping();
            open.extend(graph.nested().map(|rule| &**rule).filter(|rule| self.is_new(*rule)));
        }
    }
}
