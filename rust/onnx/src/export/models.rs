//! Writing a model that was imported as a part of another.

use std::mem::take;

use rustc_hash::FxHashMap;
use tenure_backend::with_stack;
use tenure_ir::Result;

use super::nodes::Writer;
use crate::file::proto::{Graph, Node, Type};
use crate::file::sieve::STACK;
use crate::import::model::Model;
use crate::operators::table::least_opset;

/// The names of a model's outputs, and the types that it declares for its inputs and for those.
pub(super) struct Embedded {
    pub(super) outputs: Vec<String>,
    pub(super) types: [Vec<Option<Type>>; 2],
}

/// Adds the nodes of a `model`, whose inputs are these `operands`.
pub(super) fn embed(out: &mut Writer, model: &Model, operands: Vec<String>) -> Result<Embedded> {
    let flat = model.to_proto(out.allocator.into())?;
    flat.opsets.into_iter().for_each(|opset| require(out, opset.domain, opset.version));
    out.metadata.retain(|old| flat.metadata.iter().all(|new| new.key != old.key));
    out.metadata.extend(flat.metadata);
    let mut graph = flat.graph.unwrap_or_default();
    let types =
        [&graph.inputs, &graph.outputs].map(|all| all.iter().map(|x| x.kind.clone()).collect());
    let mut names =
        take(&mut graph.inputs).into_iter().map(|input| input.name).zip(operands).collect();
    rename(out, &mut graph, &mut names);
    out.nodes.extend(graph.nodes);
    Ok(Embedded { outputs: graph.outputs.into_iter().map(|output| output.name).collect(), types })
}

fn require(out: &mut Writer, domain: String, version: i64) {
    let known = out.opsets.entry(domain).or_default();
    *known = version.max(*known);
}

/// Gives each value a name that nothing else in the new model has.
fn rename(out: &mut Writer, graph: &mut Graph, names: &mut FxHashMap<String, String>) {
    let define = |out: &mut Writer, names: &mut FxHashMap<_, _>, name: &mut String| {
        if !name.is_empty() {
            let new = out.fresh(name);
            names.insert(std::mem::replace(name, new.clone()), new);
        }
    };
    let refer = |names: &FxHashMap<_, String>, name: &mut String| {
        names.get(name).into_iter().for_each(|new| name.clone_from(new))
    };
    graph.name = out.fresh("body");
    graph.inputs.iter_mut().for_each(|input| define(out, names, &mut input.name));
    for node in &mut graph.nodes {
        require(out, String::new(), least_opset(node));
        let Node { inputs, outputs, attributes, name, .. } = node;
        name.clear();
        inputs.iter_mut().for_each(|input| refer(names, input));
        for body in attributes.iter_mut().filter_map(|attribute| attribute.graph.as_deref_mut()) {
            with_stack(STACK, || rename(out, body, names));
        }
        outputs.iter_mut().for_each(|output| define(out, names, output));
    }
    graph.outputs.iter_mut().for_each(|output| refer(names, &mut output.name));
}
