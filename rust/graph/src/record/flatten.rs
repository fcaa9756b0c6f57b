//! Turning the nodes behind some results into a graph, without recursion.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tenure_ir::{Result, cancel};

use super::node::{History, Node, Tensor};
use crate::flat::graph::{Graph, Guard, Step};

/// Roughly what flattening takes for each node, besides the list of the nodes.
const BYTES_PER_NODE: usize = 128;

pub(crate) struct Flat {
    pub(crate) graph: Graph,
    /// The leaves that follow the inputs.
    pub(crate) others: Vec<Tensor>,
    /// One for each step.
    pub(crate) nodes: Vec<Visited>,
}

pub(crate) struct Visited {
    pub(crate) node: Arc<Node>,
    pub(crate) history: Arc<History>,
    /// How often the graph's steps take a result of it.
    pub(crate) uses: usize,
    /// How many of the graph's gradients hold it.
    pub(crate) spans: usize,
}

/// The graph from `inputs`, which differ, to `outputs` and to whatever has one of the `guards`. Any
/// node that `is_leaf`, or has no history, gives further leaves.
pub(crate) fn flatten(
    inputs: &[Tensor],
    outputs: &[Tensor],
    guards: &[(Tensor, Guard)],
    is_leaf: impl Fn(&Node) -> bool,
) -> Result<Flat> {
    let positions: HashMap<_, _> = inputs.iter().map(Tensor::key).zip(0..).collect();
    let input = |tensor: &Tensor| {
        if inputs.is_empty() { None } else { positions.get(&tensor.key()).copied() }
    };
    let mut open = BTreeMap::<u64, (Arc<Node>, usize)>::new();
    let reach = |open: &mut BTreeMap<_, _>, tensor: &Tensor, uses: usize| {
        if input(tensor).is_none() {
            open.entry(tensor.node.serial).or_insert_with(|| (tensor.node.clone(), 0)).1 += uses;
        }
    };
    outputs
        .iter()
        .chain(guards.iter().map(|guard| &guard.0))
        .for_each(|tensor| reach(&mut open, tensor, 0));

    // From the newest back, so that a gradient is seen before the nodes that it spans.
    let mut spanned = HashMap::<u64, (Arc<History>, usize)>::new();
    let (mut leaves, mut nodes) = (Vec::new(), Vec::new());
    while let Some((serial, (node, uses))) = open.pop_last() {
        node.origin.pool.admit(nodes.len() * BYTES_PER_NODE)?;
        cancel::poll(200);
        let needed = if spanned.is_empty() { None } else { spanned.remove(&serial) };
        let Some((history, spans)) =
            needed.or_else(|| Some((node.history().filter(|_| !is_leaf(&node))?, 0)))
        else {
            leaves.push(node);
            continue;
        };
        history.operands.iter().for_each(|operand| reach(&mut open, operand, 1));
        for (node, history) in &history.span {
            spanned.entry(node.serial).or_insert_with(|| (history.clone(), 0)).1 += 1;
        }
        nodes.push(Visited { node, history, uses, spans });
    }
    leaves.reverse();
    nodes.reverse();

    let mut values: Vec<_> = inputs.iter().map(|tensor| tensor.spec().clone()).collect();
    let mut firsts = Vec::with_capacity(leaves.len() + nodes.len());
    for node in leaves.iter().chain(nodes.iter().map(|visited| &visited.node)) {
        firsts.push((node.serial, values.len()));
        values.extend(node.specs.iter().cloned());
    }
    firsts.sort_by_key(|&(serial, _)| serial);
    let first = |node: &Node| firsts[firsts.partition_point(|&(serial, _)| serial < node.serial)].1;
    let number =
        |tensor: &Tensor| input(tensor).unwrap_or_else(|| first(&tensor.node) + tensor.index);

    let others: Vec<_> = leaves.iter().flat_map(Node::results).collect();
    let mut next = inputs.len() + others.len();
    let step = |Visited { node, history, .. }: &Visited| {
        next += node.specs.len();
        let operands = history.operands.iter().map(number).collect();
        Step { call: history.call.clone(), operands, results: next - node.specs.len()..next }
    };
    let mut graph = Graph {
        open: Vec::new(),
        leaves: inputs.len() + others.len(),
        steps: nodes.iter().map(step).collect(),
        outputs: outputs.iter().map(number).collect(),
        guards: guards.iter().map(|(tensor, guard)| (number(tensor), *guard)).collect(),
        values,
        nesting: Default::default(),
    };
    graph.guards.sort_by_cached_key(|&(value, _)| value);
    Ok(Flat { graph, others, nodes })
}
