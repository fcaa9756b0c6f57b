//! Bringing a model to its *flat* form, which is still ONNX, and which a symbol keeps.
//!
//! It has no functions and no initializers. Its weights are the last inputs of its graph, and any other
//! constant is a node. No two values have one name, the nodes are in order and of a modern opset, and
//! strings have become their positions among the model's labels.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use prost::Message;
use rustc_hash::{FxHashMap, FxHashSet};
use tenure_backend::with_stack;
use tenure_formats::Supply;
use tenure_ir::{Result, cancel, ensure, error};
use tenure_memory::Array;
use tenure_plan::Operator;

use super::binding;
use super::order::sorted;
use super::upgrade::upgrade;
use crate::file::external::Folder;
use crate::file::proto::{Attribute, Function, Graph, ML, Node, Opset, Tensor, ValueInfo, version};
use crate::file::sieve::{MOST_NESTED, STACK};
use crate::file::tensors::{self, FLOAT, STRING, of_longs};
use crate::lower::value::FEW;
use crate::operators::table;

/// The most nodes in a model, with those of each call of a function.
const MOST_NODES: usize = 1 << 20;

pub(super) struct Flattener<'a> {
    pub(super) supply: Supply<'a>,
    pub(super) folder: Folder<'a>,
    pub(super) sieved: &'a [Array],
    pub(super) functions: FxHashMap<[&'a str; 3], &'a Function>,
    pub(super) operators: &'a [Arc<dyn Operator>],
    pub(super) found: Found,
}

/// What flattening has come across.
#[derive(Default)]
pub(super) struct Found {
    pub(super) weights: Vec<(String, Array)>,
    /// What the model uses and Tenure lacks.
    pub(super) missing: BTreeSet<String>,
    /// The names of its classes, and whether they are strings.
    pub(super) labels: Option<(Vec<Vec<u8>>, bool)>,
    /// The values that were a `ZipMap`'s, and the constants that had 4 bits.
    pub(super) zipped: FxHashSet<String>,
    narrow: FxHashSet<String>,
    pub(super) domains: FxHashMap<String, i64>,
    taken: FxHashSet<String>,
    nodes: usize,
}

/// What names mean in one graph or in one call of a function.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    names: &'s FxHashMap<String, String>,
    outer: Option<&'s Scope<'s>>,
    opsets: &'s [Opset],
    /// The attributes of the call, and then the function's defaults.
    given: [&'s [Attribute]; 2],
    depth: usize,
}

impl Scope<'_> {
    fn find(&self, name: &str) -> Result<String> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.outer);
        let found = scopes.find_map(|scope| scope.names.get(name)).cloned();
        found
            .or(name.is_empty().then(String::new))
            .ok_or_else(|| error!(Format, "nothing gives the value '{name}'"))
    }
}

impl Found {
    fn fresh(&mut self, wish: &str) -> String {
        let mut name = wish.to_owned();
        while !self.taken.insert(name.clone()) {
            name += &format!("_{}", self.taken.len());
        }
        name
    }

    fn define(&mut self, names: &mut FxHashMap<String, String>, name: &str) -> Result<()> {
        cancel::poll(200);
        let is_new = name.is_empty() || names.insert(name.into(), self.fresh(name)).is_none();
        ensure!(is_new, Format, "two values have the name '{name}'");
        Ok(())
    }

    fn note_labels(&mut self, labels: Vec<Vec<u8>>, are_strings: bool) {
        match &self.labels {
            Some((known, true)) if are_strings && *known != labels => {
                self.missing.insert("several lists of strings".into());
            }
            Some((_, true)) => (),
            _ => self.labels = Some((labels, are_strings)),
        }
    }
}

impl Flattener<'_> {
    pub(super) fn main(&mut self, graph: Graph, opsets: &[Opset]) -> Result<Graph> {
        self.graph(
            graph,
            &Scope { names: &FxHashMap::default(), outer: None, opsets, given: [&[]; 2], depth: 0 },
        )
    }

    fn graph(&mut self, mut graph: Graph, outer: &Scope) -> Result<Graph> {
        if !graph.sparse_initializers.is_empty() {
            self.found.missing.insert("sparse tensors".into());
        }
        // An input that has a default is taken to be that constant.
        let constants =
            FxHashSet::from_iter(graph.initializers.iter().map(|tensor| tensor.name.as_str()));
        graph.inputs.retain(|input| outer.depth > 0 || !constants.contains(input.name.as_str()));
        let mut names = FxHashMap::default();
        let given =
            graph.inputs.iter().map(|x| &x.name).chain(graph.initializers.iter().map(|x| &x.name));
        given
            .chain(graph.nodes.iter().flat_map(|node| &node.outputs))
            .try_for_each(|name| self.found.define(&mut names, name))?;
        let (scope, mut nodes) = (
            Scope { names: &names, outer: Some(outer), depth: outer.depth + 1, ..*outer },
            Vec::new(),
        );
        for tensor in take(&mut graph.initializers) {
            self.constant(scope.find(&tensor.name)?, &tensor, true, &mut nodes)?;
        }
        take(&mut graph.nodes)
            .into_iter()
            .try_for_each(|node| self.node(node, &scope, &mut nodes))?;
        for input in &mut graph.inputs {
            input.name = scope.find(&input.name)?;
        }
        let mut own = FxHashSet::from_iter(nodes.iter().flat_map(|node| node.outputs.clone()));
        for ValueInfo { name, .. } in &mut graph.outputs {
            *name = scope.find(name)?;
            if outer.depth > 0 && !own.remove(name) {
                let source = std::mem::replace(name, self.found.fresh("output"));
                nodes.push(Node::new("Identity", &[&source], &[name], Vec::new()));
            }
        }
        Ok(Graph { nodes: sorted(nodes)?, name: "graph".into(), ..graph })
    }

    fn node(&mut self, mut node: Node, scope: &Scope, out: &mut Vec<Node>) -> Result<()> {
        self.found.nodes += 1;
        ensure!(self.found.nodes <= MOST_NODES, Format, "it has more than {MOST_NODES} nodes");
        ensure!(
            scope.depth <= MOST_NESTED + 1,
            Format,
            "its graphs and functions nest more than {MOST_NESTED} deep"
        );
        cancel::poll(1000);
        self.supply.retrying(|allocator| allocator.pool().admit(2 * size_of_val(&out[..])))?;
        for name in node.inputs.iter_mut().chain(&mut node.outputs) {
            *name = scope.find(name)?;
        }
        for attribute in take(&mut node.attributes) {
            let mut given = scope.given.iter().flat_map(|all| all.iter());
            if attribute.reference.is_empty() {
                node.attributes.push(attribute);
            } else if let Some(value) = given.find(|value| value.name == attribute.reference) {
                node.attributes.push(Attribute { name: attribute.name, ..self.copy_of(value)? });
            }
        }
        if node.domain == "ai.onnx" {
            node.domain.clear();
        }
        let function =
            self.functions.get(&[&node.domain[..], &node.op_type, &node.overload]).copied();
        if let Some(function) =
            function.filter(|_| table::find(&node.domain, &node.op_type).is_none())
        {
            return with_stack(STACK, || self.call(function, &node, scope, out));
        }
        if let (true, "Constant", [name]) =
            (node.domain.is_empty(), &node.op_type[..], &node.outputs[..])
            && let Some(tensor) = node.attributes.pop().and_then(constant_value)
        {
            return self.constant(name.clone(), &tensor, false, out);
        }
        for attribute in &mut node.attributes {
            if let Some(graph) = &mut attribute.graph {
                **graph = with_stack(STACK, || self.graph(take(graph), scope))?;
            }
            if let Some(tensor) =
                attribute.tensor.as_mut().filter(|tensor| tensor.data_type != STRING)
            {
                let Some(x) = self.array(tensor)? else { return Ok(()) };
                **tensor = tensors::tensor(self.supply, &x)?;
            }
        }
        self.without_strings(&mut node);
        let opset = version(scope.opsets, &node.domain).unwrap_or(0);
        let label = if node.domain.is_empty() {
            node.op_type.clone()
        } else {
            format!("{}.{}", node.domain, node.op_type)
        };
        let takes_narrow = matches!(&node.op_type[..], "DequantizeLinear" | "GatherBlockQuantized");
        let mut lack = (!takes_narrow
            && node.inputs.iter().any(|name| self.found.narrow.contains(name)))
        .then(|| " with elements of 4 bits".to_owned());
        for node in upgrade(node, opset, &mut |wish| self.found.fresh(wish)) {
            let is_unbound = |_: &String| binding::find(self.operators, &node).is_none();
            lack = lack.or_else(|| table::lack(&node).filter(is_unbound));
            let known = self.found.domains.entry(node.domain.clone()).or_default();
            *known = version(scope.opsets, &node.domain)
                .unwrap_or(1)
                .max(*known)
                .max(table::least_opset(&node));
            out.push(node);
        }
        self.found.missing.extend(lack.map(|lack| format!("{label}{lack} (opset {opset})")));
        Ok(())
    }

    fn copy_of<T: Message + Clone>(&self, message: &T) -> Result<T> {
        with_stack(4 * STACK, || {
            self.supply.admit(64 * message.encoded_len()).map(|()| message.clone())
        })
    }

    fn call(
        &mut self,
        function: &Function,
        call: &Node,
        scope: &Scope,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        let arguments = call.inputs.iter().cloned().chain(std::iter::repeat(String::new()));
        let mut names = FxHashMap::from_iter(function.inputs.iter().cloned().zip(arguments));
        let outputs = function.nodes.iter().flat_map(|node| &node.outputs);
        outputs.into_iter().try_for_each(|name| self.found.define(&mut names, name))?;
        let (opsets, given) = (&function.opsets[..], [&call.attributes[..], &function.defaults]);
        let inner = Scope { names: &names, outer: None, opsets, given, depth: scope.depth + 1 };
        function.nodes.iter().try_for_each(|node| self.node(self.copy_of(node)?, &inner, out))?;
        ensure!(
            call.outputs.len() <= function.outputs.len(),
            Format,
            "a call of {} has too many outputs",
            function.name
        );
        for (own, given) in
            function.outputs.iter().zip(&call.outputs).filter(|pair| !pair.1.is_empty())
        {
            out.push(Node::new("Identity", &[&inner.find(own)?], &[given], Vec::new()));
        }
        Ok(())
    }

    /// Makes a weight of a tensor that is large, or is an initializer of floats. Any other becomes a node.
    fn constant(
        &mut self,
        name: String,
        tensor: &Tensor,
        is_initializer: bool,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        let Some(x) =
            self.array(tensor).map_err(|error| error.about(format_args!("tensor '{name}'")))?
        else {
            return Ok(());
        };
        if tensor.data_type == STRING {
            self.found.note_labels(tensor.texts.clone(), true);
        }
        self.found.narrow.extend(tensors::is_packed(tensor).then(|| name.clone()));
        if x.size() > FEW || (is_initializer && x.dtype().is_float() && x.size() > 0) {
            self.found.weights.push((name, x));
        } else {
            let value = Attribute::of_tensor("value", tensors::tensor(self.supply, &x)?);
            out.push(Node::new("Constant", &[], &[&name], vec![value]));
        }
        Ok(())
    }

    /// `None` if Tenure lacks its type.
    fn array(&mut self, tensor: &Tensor) -> Result<Option<Array>> {
        if let (Err(lack), false) = (
            tensors::dtype(tensor.data_type),
            tensors::is_packed(tensor) || tensor.data_type == STRING,
        ) {
            self.found.missing.insert(lack.to_string());
            return Ok(None);
        }
        let outside = match tensor.location {
            1 => Some(self.folder.read(self.supply, tensor)?),
            _ => tensor.sieved.and_then(|n| self.sieved.get(n as usize)).cloned(),
        };
        tensors::array(self.supply, tensor, outside).map(Some)
    }

    /// Notes the labels that a node has, and puts the positions of any strings in their place.
    fn without_strings(&mut self, node: &mut Node) {
        if node.domain != ML {
            return;
        }
        if node.op_type == "ZipMap" {
            self.found.zipped.extend(node.outputs.iter().cloned());
        }
        let numbers = if node.op_type == "LinearClassifier" {
            "classlabels_ints"
        } else {
            "classlabels_int64s"
        };
        if let Some(labels) =
            node.take_attribute("classlabels_strings").filter(|labels| !labels.texts.is_empty())
        {
            node.take_attribute(numbers);
            node.attributes.push(Attribute::of_ints(numbers, 0..labels.texts.len() as i64));
            self.found.note_labels(labels.texts, true);
        } else if let Some(labels) = node.attribute(numbers) {
            self.found.note_labels(
                labels.ints.iter().map(|label| label.to_string().into()).collect(),
                false,
            );
        }
        if let Some(labels) = node.take_attribute("values_strings") {
            node.take_attribute("default_string");
            node.attributes.push(Attribute::of_ints("values_int64s", 0..labels.texts.len() as i64));
            self.found.note_labels(labels.texts, true);
        }
    }
}

/// What a `Constant` with this attribute gives.
fn constant_value(
    Attribute { name, float, int, tensor, floats, ints, texts, .. }: Attribute,
) -> Option<Tensor> {
    let vector =
        |len: usize, data_type| Tensor { dims: vec![len as i64], data_type, ..Tensor::default() };
    Some(match &name[..] {
        "value" => *tensor?,
        "value_float" => {
            Tensor { data_type: FLOAT, floats: vec![float.unwrap_or(0.0)], ..Tensor::default() }
        }
        "value_floats" => Tensor { floats: floats.clone(), ..vector(floats.len(), FLOAT) },
        "value_int" => Tensor { dims: Vec::new(), ..of_longs(&[int.unwrap_or(0)]) },
        "value_ints" => of_longs(&ints),
        "value_strings" => Tensor { texts: texts.clone(), ..vector(texts.len(), STRING) },
        _ => return None,
    })
}
