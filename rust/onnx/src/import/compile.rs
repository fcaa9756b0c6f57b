//! From the flat form to a program: numbering values, and making the tables that nodes need.

use std::mem::take;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tenure_backend::with_stack;
use tenure_formats::Supply;
use tenure_ir::{Result, cancel, ensure, error};
use tenure_plan::Operator;

use super::binding::{self, Bound};
use crate::file::proto::{self, Graph};
use crate::file::sieve::STACK;
use crate::lower::program::{Body, Node, Settings};
use crate::operators::table;

pub(super) struct Compiler<'a> {
    supply: Supply<'a>,
    opset: i64,
    operators: &'a [Arc<dyn Operator>],
    pub(super) bound: Bound,
    /// The number of each value that can be seen from the current node.
    numbers: FxHashMap<String, usize>,
    pub(super) values: usize,
    pub(super) is_random: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(supply: Supply<'a>, opset: i64, operators: &'a [Arc<dyn Operator>]) -> Self {
        let (bound, numbers) = Default::default();
        Self { supply, opset, operators, bound, numbers, values: 0, is_random: false }
    }

    pub(super) fn body(&mut self, mut graph: Graph) -> Result<Body> {
        join_logsumexp(&mut graph.nodes);
        let (first, mut own) = (self.values, Vec::new());
        let inputs = graph
            .inputs
            .into_iter()
            .map(|input| self.define(input.name, &mut own))
            .collect::<Result<_>>()?;
        let mut nodes = Vec::with_capacity(graph.nodes.len());
        for node in graph.nodes {
            cancel::poll(1000);
            nodes.push(self.node(node, &mut own)?);
        }
        let outputs = graph
            .outputs
            .iter()
            .map(|output| self.find(&output.name))
            .collect::<Result<Vec<_>>>()?;
        for name in &own {
            self.numbers.remove(name);
        }

        // Going backwards, the first reader of a value is its last. A node that nothing needs is dropped.
        let mut is_read = FxHashMap::from_iter(outputs.iter().map(|&value| (value, ())));
        nodes.reverse();
        nodes.retain_mut(|node| {
            node.outputs
                .iter_mut()
                .for_each(|output| *output = output.filter(|value| is_read.contains_key(value)));
            let is_needed = node.outputs.iter().any(Option::is_some);
            let reads = node
                .inputs
                .iter()
                .flatten()
                .chain(node.bodies.iter().flat_map(|body| &body.1.captures));
            let is_last =
                |&value: &usize| is_needed && is_read.insert(value, ()).is_none() && value >= first;
            node.releases = reads.copied().filter(is_last).collect();
            is_needed
        });
        nodes.reverse();
        let mut captures = Vec::from_iter(is_read.into_keys().filter(|&value| value < first));
        captures.sort_unstable();
        Ok(Body { inputs, nodes, outputs, captures })
    }

    fn define(&mut self, name: String, own: &mut Vec<String>) -> Result<usize> {
        ensure!(
            self.numbers.insert(name.clone(), self.values).is_none(),
            Format,
            "two values have the name '{name}'"
        );
        own.push(name);
        self.values += 1;
        Ok(self.values - 1)
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.numbers
            .get(name)
            .copied()
            .ok_or_else(|| error!(Format, "nothing gives the value '{name}'"))
    }

    fn node(&mut self, mut node: proto::Node, own: &mut Vec<String>) -> Result<Node> {
        self.supply.retrying(|allocator| allocator.pool().admit(0))?;
        let name = if node.name.is_empty() {
            node.outputs.first().cloned().unwrap_or_default()
        } else {
            take(&mut node.name)
        };
        let about = |error: tenure_ir::Error| {
            error.about(format_args!("the {} node '{name}'", node.op_type))
        };
        let listed =
            table::find(&node.domain, &node.op_type).filter(|_| table::lack(&node).is_none());
        let bound = binding::find(self.operators, &node).filter(|_| listed.is_none());
        let (number, operator) = match (listed, bound) {
            (Some(listed), _) => listed,
            (_, Some(bound)) => {
                self.bound.add(bound, &node).map_err(about)?;
                node.attributes.clear();
                table::bound()
            }
            _ => return Err(about(error!(Format, "this Tenure cannot run it. Use a newer one."))),
        };
        let input = |name: &String| (!name.is_empty()).then(|| self.find(name)).transpose();
        let inputs = node.inputs.iter().map(input).collect::<Result<Vec<_>>>()?;
        self.is_random |= listed.is_some() && table::is_random(&node);
        let mut bodies = Vec::new();
        for attribute in &mut node.attributes {
            if let Some(graph) = attribute.graph.take() {
                bodies.push((
                    attribute.name.clone(),
                    with_stack(STACK, || self.body(*graph))?.into(),
                ));
            }
        }
        let mut settings = Settings { attributes: take(&mut node.attributes), opset: self.opset };
        let tables = operator
            .tables
            .map_or(Ok(Vec::new()), |make| self.supply.retrying(|to| make(to, &settings)));
        let tables = tables.map_err(about)?;
        if operator.tables.is_some() {
            settings.attributes.retain(|x| {
                x.tensor.is_none() && x.floats.len() + x.ints.len() + x.texts.len() <= 1
            });
        }
        let output = |name: String| (!name.is_empty()).then(|| self.define(name, own)).transpose();
        let outputs = node.outputs.into_iter().map(output).collect::<Result<_>>()?;
        Ok(Node {
            kind: operator.name,
            operator: number,
            bound: bound.cloned(),
            name,
            inputs,
            outputs,
            settings,
            tables,
            bodies,
            releases: Vec::new(),
        })
    }
}

/// Has the logarithm of a sum of powers taken as one step, which neither overflows nor loses small terms.
fn join_logsumexp(nodes: &mut [proto::Node]) {
    let mut sources = FxHashMap::default();
    for n in 0..nodes.len() {
        let source = |node: &proto::Node, kind: &str| {
            let &found: &usize = sources.get(node.inputs.first()?)?;
            (nodes[found].op_type == kind).then(|| &nodes[found])
        };
        if nodes[n].op_type == "Log"
            && let Some(sum) = source(&nodes[n], "ReduceSum")
            && let Some(powers) = source(sum, "Exp")
        {
            let inputs = powers.inputs.iter().chain(&sum.inputs[1..]).cloned().collect();
            let attributes = sum.attributes.clone();
            nodes[n] = proto::Node {
                op_type: "ReduceLogSumExp".into(),
                inputs,
                attributes,
                ..take(&mut nodes[n])
            };
        } else if matches!(&nodes[n].op_type[..], "Exp" | "ReduceSum") {
            sources.extend(nodes[n].outputs.first().map(|name| (name.clone(), n)));
        }
    }
}
