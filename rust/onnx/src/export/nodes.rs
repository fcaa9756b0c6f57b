//! The nodes and the weights of a model that is being written.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use tenure_ir::{DType, Number, Result, cancel};
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;

use crate::file::proto::{Attribute, Entry, Node};
use crate::file::tensors::code;

/// A value of the model.
#[derive(Clone)]
pub(super) struct Named {
    pub(super) name: String,
    pub(super) dtype: DType,
    pub(super) rank: usize,
}

pub(super) struct Writer {
    pub(super) allocator: Allocator<'static>,
    /// Those of the graph that is being written, which may be a body.
    pub(super) nodes: Vec<Node>,
    pub(super) weights: Vec<(String, Array)>,
    pub(super) opsets: BTreeMap<String, i64>,
    pub(super) metadata: Vec<Entry>,
    /// What ONNX cannot express.
    pub(super) refusals: BTreeSet<String>,
    names: FxHashSet<String>,
    /// The name of each small constant, by its dtype and elements.
    literals: FxHashMap<String, String>,
}

impl Writer {
    pub(super) fn new(
        allocator: Allocator<'static>,
        reserved: impl Iterator<Item = String>,
    ) -> Self {
        let (nodes, weights, opsets, metadata, refusals, literals) = Default::default();
        Self {
            allocator,
            nodes,
            weights,
            opsets,
            metadata,
            refusals,
            names: reserved.collect(),
            literals,
        }
    }

    /// The name that is `wanted`, with a number if that is taken.
    pub(super) fn fresh(&mut self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), self.names.len());
        while name.is_empty() || !self.names.insert(name.clone()) {
            name = format!("{wanted}_{number}");
            number += 1;
        }
        name
    }

    pub(super) fn weight(&mut self, wanted: &str, x: Array) -> String {
        let name = self.fresh(wanted);
        self.weights.push((name.clone(), x));
        name
    }

    fn literal(&mut self, key: String, make: &dyn Fn(Context) -> Result<Array>) -> Result<String> {
        if let Some(name) = self.literals.get(&key) {
            return Ok(name.clone());
        }
        let name = self.weight("literal", make(Context::new(self.allocator))?);
        self.literals.insert(key, name.clone());
        Ok(name)
    }

    pub(super) fn scalar(&mut self, dtype: DType, number: Number) -> Result<String> {
        let own = match number {
            Number::Float(_) => DType::Float64,
            _ => DType::Int64,
        };
        self.literal(format!("{dtype} {number:?}"), &|cx| {
            cx.cast(&cx.fill(own, &[], number.into())?, dtype)
        })
    }

    pub(super) fn vector(&mut self, values: &[i64]) -> Result<String> {
        self.literal(format!("{values:?}"), &|cx| {
            cx.table(DType::Int64, &[values.len()], values.iter().copied())
        })
    }

    /// Adds a node, and gives the names of so many outputs.
    pub(super) fn node(
        &mut self,
        kind: &str,
        mut inputs: Vec<String>,
        attributes: Vec<Attribute>,
        count: usize,
    ) -> Result<Vec<String>> {
        cancel::poll(500);
        self.allocator.pool().admit(0)?;
        while inputs.last().is_some_and(String::is_empty) && kind != "Loop" {
            inputs.pop();
        }
        let outputs = Vec::from_iter((0..count).map(|_| self.fresh(&kind.to_lowercase())));
        self.nodes.push(Node {
            op_type: kind.into(),
            inputs,
            outputs: outputs.clone(),
            attributes,
            ..Node::default()
        });
        Ok(outputs)
    }

    pub(super) fn cast(&mut self, name: String, from: Option<DType>, to: DType) -> Result<String> {
        if from == Some(to) || name.is_empty() {
            return Ok(name);
        }
        Ok(self.node("Cast", vec![name], vec![Attribute::of_int("to", code(to)?)], 1)?.remove(0))
    }
}
