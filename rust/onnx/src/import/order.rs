//! Putting nodes in an order in which they can run. Some tools leave them in another.

use rustc_hash::FxHashMap;
use tenure_backend::with_stack;
use tenure_ir::{Result, cancel, error};

use crate::file::proto::Node;
use crate::file::sieve::STACK;

/// The same nodes, each after those that give its inputs. No two values have one name.
pub(super) fn sorted(nodes: Vec<Node>) -> Result<Vec<Node>> {
    let mut givers = FxHashMap::default();
    for (n, node) in nodes.iter().enumerate() {
        givers.extend(
            node.outputs.iter().filter(|name| !name.is_empty()).map(|name| (name.as_str(), n)),
        );
    }
    let needs = |n: usize| {
        let mut earlier = Vec::new();
        each_input(&nodes[n], &mut |name| earlier.extend(givers.get(name).copied()));
        earlier
    };
    let (mut places, mut is_seen, mut count) =
        (vec![None; nodes.len()], vec![false; nodes.len()], 0usize);
    for first in 0..nodes.len() {
        let mut path = Vec::from_iter((!is_seen[first]).then(|| (first, needs(first))));
        is_seen[first] = true;
        while let Some((n, waiting)) = path.last_mut() {
            cancel::poll(100);
            match waiting.pop() {
                None => {
                    (places[*n], count) = (Some(count), count + 1);
                    path.pop();
                }
                Some(other) if !std::mem::replace(&mut is_seen[other], true) => {
                    path.push((other, needs(other)))
                }
                Some(other) if places[other].is_none() => {
                    let Node { name, op_type, .. } = &nodes[other];
                    return Err(error!(Format, "the {op_type} node '{name}' depends on itself"));
                }
                Some(_) => (),
            }
        }
    }
    let mut placed = Vec::from_iter(places.into_iter().zip(nodes));
    placed.sort_by_cached_key(|node| node.0);
    Ok(placed.into_iter().map(|node| node.1).collect())
}

/// Visits the inputs of a node and of all the nodes in its graphs.
fn each_input(node: &Node, visit: &mut dyn FnMut(&str)) {
    node.inputs.iter().for_each(|name| visit(name));
    for graph in node.graphs() {
        with_stack(STACK, || graph.nodes.iter().for_each(|inner| each_input(inner, visit)));
    }
}
