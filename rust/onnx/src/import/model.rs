//! A model as the step of a symbol.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message;
use rustc_hash::FxHashSet;
use tenure_backend::with_stack;
use tenure_formats::Supply;
use tenure_graph::{Declared, Symbol};
use tenure_ir::{DType, ErrorKind, Result, ensure, error, shape};
use tenure_memory::{Allocator, Array, Pool};
use tenure_plan::{Builder, Operator, Routine};

use super::arrange::arrange;
use super::compile::Compiler;
use super::flatten::{Flattener, Found};
use super::upgrade::MODERN;
use crate::file::external::Folder;
use crate::file::proto::{self, Dimension, Entry, Opset, ValueInfo};
use crate::file::sieve::{self, Contents, STACK};
use crate::file::tensors::{self, FLOAT, INT64, STRING};
use crate::lower::machine::Machine;
use crate::lower::program::Program;
use crate::operators::table;

/// How the keys start of the metadata that the flat form adds.
const OWN: &str = "tenure.";
const LABEL: &str = "tenure.label.";
const WIDENS: &str = "tenure.widens";

/// Roughly the bytes of a value with the node that gives it.
const VALUE_BYTES: usize = 600;

/// It takes the inputs of its graph, and then a key if it is random.
pub(crate) struct Model {
    /// Its [flat form](super::flatten), encoded.
    flat: Vec<u8>,
    metadata: Vec<Entry>,
    pub(crate) program: Program,
    /// The dtype of each output.
    dtypes: Vec<DType>,
    operators: Vec<Arc<dyn Operator>>,
}

/// The symbol of a file's `contents`. External data lies beside the `path`.
pub(crate) fn import(
    supply: Supply,
    Contents { mut model, mut arrays }: Contents,
    path: Option<&Path>,
    operators: &[Arc<dyn Operator>],
) -> Result<Symbol> {
    let (mut graph, mut folder) = (model.graph.take().unwrap_or_default(), Folder::of(path));
    arrange(supply, &mut graph, &mut folder, &mut arrays)?;
    let functions =
        model.functions.iter().map(|x| ([&x.domain[..], &x.name, &x.overload], x)).collect();
    let mut flattener = Flattener {
        supply,
        folder,
        sieved: &arrays,
        functions,
        operators,
        found: Found::default(),
    };
    let mut graph = flattener.main(graph, &model.opsets)?;
    let Found { weights, mut missing, labels, zipped, domains, .. } = flattener.found;
    for output in &mut graph.outputs {
        match output.kind.as_mut().and_then(|kind| kind.tensor.as_mut()) {
            Some(tensor) if tensor.data_type == STRING && matches!(labels, Some((_, true))) => {
                tensor.data_type = INT64
            }
            None if zipped.contains(&output.name) => {
                *output =
                    ValueInfo::tensor(&output.name, FLOAT, Some(vec![Dimension::default(); 2]))
            }
            _ => (),
        }
    }
    let [inputs, outputs] =
        [("input", &graph.inputs), ("output", &graph.outputs)].map(|(role, all)| {
            let declared = all.iter().map(|x| {
                declared(x)
                    .map_err(|lack| missing.insert(format!("{role} '{}' with {lack}", x.name)))
            });
            Vec::from_iter(declared.flatten())
        });
    ensure!(
        missing.is_empty(),
        Format,
        "Tenure cannot run this model, which has {}",
        Vec::from_iter(missing).join("; ")
    );
    let names = FxHashSet::from_iter(outputs.iter().map(|output| &output.name));
    ensure!(
        !outputs.is_empty() && names.len() == outputs.len(),
        Format,
        "it needs outputs with distinct names"
    );

    graph
        .inputs
        .extend(weights.iter().map(|(name, _)| ValueInfo { name: name.clone(), kind: None }));
    let mut metadata = model.metadata;
    // A model that Tenure has exported has the positions of its strings, and those in its metadata.
    let is_labelled = metadata.iter().any(|entry| entry.key.starts_with(LABEL));
    let labels = labels.filter(|&(_, are_strings)| are_strings || !is_labelled);
    metadata
        .retain(|entry| entry.key != WIDENS && !(labels.is_some() && entry.key.starts_with(LABEL)));
    let labels = labels.into_iter().flat_map(|labels| labels.0).enumerate();
    metadata.extend(labels.map(|(n, value)| Entry { key: format!("{LABEL}{n}"), value }));
    let is_narrow = |x: &Array| x.rank() >= 2 && x.dtype() != x.dtype().widened();
    metadata.extend(weights.iter().any(|(_, x)| is_narrow(x)).then(|| Entry::new(WIDENS, 1)));
    let mut domains = BTreeMap::from_iter(domains);
    let standard = domains.entry(String::new()).or_default();
    *standard = MODERN.max(*standard);
    let opsets = domains.into_iter().map(|(domain, version)| Opset { domain, version }).collect();
    let flat = proto::Model {
        ir_version: model.ir_version,
        graph: Some(graph),
        opsets,
        metadata,
        ..proto::Model::default()
    };
    let model = Model::new(supply, flat, operators)?;
    let is_random = model.program.is_random;
    Symbol::imported(Arc::new(model), [&inputs, &outputs], weights, is_random).map_err(blame_file)
}

fn blame_file(error: tenure_ir::Error) -> tenure_ir::Error {
    if error.kind() == ErrorKind::OutOfMemory { error } else { error!(Format, "{error}") }
}

/// Its error says what Tenure lacks.
fn declared(info: &ValueInfo) -> Result<Declared> {
    let tensor = info.tensor_type().ok_or_else(|| error!(Format, "a type that is no tensor"))?;
    let size = |dim: &Dimension| dim.size.and_then(|size| usize::try_from(size).ok());
    let sizes = tensor.shape.as_ref().map(|shape| Vec::from_iter(shape.dims.iter().map(size)));
    ensure!(
        sizes.as_ref().is_none_or(|sizes| sizes.len() <= shape::MAX_RANK),
        Format,
        "too many axes"
    );
    Ok(Declared { name: info.name.clone(), dtype: tensors::dtype(tensor.data_type)?, sizes })
}

/// Undoes [`tenure_graph::Model::to_text`].
pub fn decode(
    pool: &'static Pool,
    text: &str,
    operators: &[Arc<dyn Operator>],
) -> Result<Arc<dyn tenure_graph::Model>> {
    let supply = Allocator::Pool(pool).into();
    let bytes = BASE64_STANDARD
        .decode(text)
        .map_err(|cause| error!(Format, "the model is not Base64: {cause}"))?;
    Ok(Arc::new(Model::new(supply, parse(supply, &bytes)?, operators)?))
}

/// The flat form in these bytes, with all its tensors in it.
fn parse(supply: Supply, bytes: &[u8]) -> Result<proto::Model> {
    sieve::read(supply, &mut &bytes[..], Some(bytes.len() as u64))?;
    with_stack(4 * STACK, || proto::Model::decode(bytes)).map_err(|cause| error!(Format, "{cause}"))
}

impl Model {
    fn new(
        supply: Supply,
        mut model: proto::Model,
        operators: &[Arc<dyn Operator>],
    ) -> Result<Self> {
        let flat = with_stack(4 * STACK, || {
            supply.admit(model.encoded_len()).map(|()| model.encode_to_vec())
        })?;
        let (graph, mut compiler) = (
            model.graph.take().unwrap_or_default(),
            Compiler::new(supply, model.opset(), operators),
        );
        let dtypes = graph
            .outputs
            .iter()
            .map(|output| Ok(declared(output)?.dtype))
            .collect::<Result<_>>()?;
        let (main, widens) =
            (compiler.body(graph)?, model.metadata.iter().any(|entry| entry.key == WIDENS));
        let program =
            Program { main, values: compiler.values, is_random: compiler.is_random, widens };
        Ok(Self {
            flat,
            metadata: model.metadata,
            program,
            dtypes,
            operators: compiler.bound.operators,
        })
    }

    /// Its flat form, without the metadata that only a symbol needs.
    pub(crate) fn to_proto(&self, supply: Supply) -> Result<proto::Model> {
        let mut model = parse(supply, &self.flat)?;
        model.metadata.retain(|entry| entry.key != WIDENS);
        Ok(model)
    }

    pub(crate) fn of(model: &dyn tenure_graph::Model) -> Option<&Self> {
        (model as &dyn Any).downcast_ref()
    }
}

impl Routine for Model {
    fn emit(&self, builder: &Builder, operands: Vec<Array>) -> Result<Vec<Array>> {
        Machine::run_main((&self.program, table::apply), builder, operands, &self.dtypes)
    }
}

impl tenure_graph::Model for Model {
    fn to_text(&self) -> String {
        BASE64_STANDARD.encode(&self.flat)
    }

    fn summary(&self) -> String {
        let mut counts = BTreeMap::new();
        let mut bodies = vec![&self.program.main];
        while let Some(body) = bodies.pop() {
            for node in body.nodes.iter().filter(|node| node.kind != "Constant") {
                *counts.entry(node.kind).or_insert(0) += 1;
                bodies.extend(node.bodies.iter().map(|body| &*body.1));
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Vec::from_iter(counts.iter().map(|(name, count)| format!("{count} {name}"))).join(", ")
    }

    fn bytes(&self) -> usize {
        2 * self.flat.len() + self.program.values * VALUE_BYTES
    }

    fn operators(&self) -> &[Arc<dyn Operator>] {
        &self.operators
    }
}

/// The metadata of the models in a symbol, with what the flat form has added.
fn entries(symbol: &Symbol) -> impl Iterator<Item = (&str, String)> {
    let all = symbol.models().filter_map(Model::of).flat_map(|model| &model.metadata);
    all.map(|entry| (&entry.key[..], String::from_utf8_lossy(&entry.value).into_owned()))
}

/// The keys and the values that the models in a symbol were saved with.
pub fn metadata(symbol: &Symbol) -> Vec<(String, String)> {
    entries(symbol)
        .filter(|(key, _)| !key.starts_with(OWN))
        .map(|(key, value)| (key.into(), value))
        .collect()
}

/// The names of the classes of the last classifier in a symbol, in the order of its scores.
pub fn labels(symbol: &Symbol) -> Vec<String> {
    let mut labels = Vec::new();
    for (number, label) in
        entries(symbol).filter_map(|(key, value)| Some((key.strip_prefix(LABEL)?, value)))
    {
        if number == "0" {
            labels.clear();
        }
        labels.push(label);
    }
    labels
}
