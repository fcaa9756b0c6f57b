//! The list of all operators, and what it says of a node before that runs.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tenure_ir::{Result, error};

use super::{
    activations, arithmetic, attention, classical, control, convolution, creation, detection,
    forests, indexing, losses, microsoft, normalization, pooling, products, quantization,
    recurrent, reduction, resize, sequences, shapes, signal, transformers,
};
use crate::file::proto::{self, MICROSOFT, ML};
use crate::file::tensors::dtype;
use crate::lower::machine::Machine;
use crate::lower::operator::{Operator, many};
use crate::lower::program::Node;
use crate::lower::value::Value;

/// Each family, with its domain and its title.
const FAMILIES: &[(&str, &str, &[Operator])] = &[
    ("", "Arithmetic and logic", arithmetic::OPERATORS),
    ("", "Activations", activations::OPERATORS),
    ("", "Reductions and sorting", reduction::OPERATORS),
    ("", "Shapes", shapes::OPERATORS),
    ("", "Indexing", indexing::OPERATORS),
    ("", "Constants and random numbers", creation::OPERATORS),
    ("", "Products", products::OPERATORS),
    ("", "Convolution", convolution::OPERATORS),
    ("", "Pooling", pooling::OPERATORS),
    ("", "Normalisation", normalization::OPERATORS),
    ("", "Attention", attention::OPERATORS),
    ("", "Recurrent layers", recurrent::OPERATORS),
    ("", "Resampling", resize::OPERATORS),
    ("", "Detection", detection::OPERATORS),
    ("", "Losses", losses::OPERATORS),
    ("", "Signals", signal::OPERATORS),
    ("", "Quantisation", quantization::OPERATORS),
    ("", "Control flow", control::OPERATORS),
    ("", "Sequences and optionals", sequences::OPERATORS),
    (ML, "Linear models and preprocessing", classical::OPERATORS),
    (ML, "Trees", forests::OPERATORS),
    (MICROSOFT, "Transformers", transformers::OPERATORS),
    (MICROSOFT, "Fused and quantised", microsoft::OPERATORS),
];

/// Those that loading turns into others, with the title of their family.
const REWRITTEN: &[(&str, &str)] = &[
    ("Indexing", "Scatter"),
    ("Normalisation", "SimplifiedLayerNormalization"),
    ("Resampling", "Upsample"),
    ("Linear models and preprocessing", "ZipMap"),
];

/// The attributes that name a type.
const TYPES: [&str; 5] = ["to", "dtype", "output_dtype", "output_datatype", "softmax_precision"];

static ALL: LazyLock<Vec<(&str, &Operator)>> = LazyLock::new(|| {
    FAMILIES
        .iter()
        .flat_map(|&(domain, _, all)| all.iter().map(move |operator| (domain, operator)))
        .chain([("the user", &BOUND)])
        .collect()
});

/// What stands for any of the user's operators. It takes the inputs that a node has.
static BOUND: Operator = many("user's", "", "", |op| {
    let inputs = (0..op.inputs.len()).filter(|&n| op.has(n)).map(|n| op.x(n));
    let operator = op.node.bound.as_ref().ok_or_else(|| error!(Format, "it has no operator"))?;
    op.cx.operate(operator, &inputs.collect::<Result<Vec<_>>>()?)
})
.planned();

/// That operator, with its number.
pub(crate) fn bound() -> (usize, &'static Operator) {
    (ALL.len() - 1, &BOUND)
}

/// The domain, the title and the operators of each family.
pub fn supported_operators() -> Vec<(&'static str, &'static str, Vec<&'static str>)> {
    let family = |&(domain, title, all): &(_, &'static str, &[Operator])| {
        let rewritten = REWRITTEN.iter().filter(|other| other.0 == title).map(|other| other.1);
        let mut names = Vec::from_iter(all.iter().map(|operator| operator.name).chain(rewritten));
        names.sort_unstable();
        (domain, title, names)
    };
    FAMILIES.iter().map(family).collect()
}

/// An operator, with its number.
pub(crate) fn find(domain: &str, name: &str) -> Option<(usize, &'static Operator)> {
    static NUMBERS: LazyLock<FxHashMap<(&str, &str), usize>> = LazyLock::new(|| {
        ALL.iter()
            .enumerate()
            .map(|(n, (domain, operator))| ((*domain, operator.name), n))
            .collect()
    });
    let numbers: &FxHashMap<(&str, &str), usize> = &NUMBERS;
    numbers.get(&(domain, name)).map(|&n| (n, ALL[n].1))
}

pub(crate) fn apply(machine: &Machine, node: &Node, inputs: Vec<Value>) -> Result<Vec<Value>> {
    ALL[node.operator].1.apply(machine, node, inputs)
}

/// What Tenure lacks for a node, as words that follow the operator's name. They are empty if it lacks that.
pub(crate) fn lack(node: &proto::Node) -> Option<String> {
    let Some((_, operator)) = find(&node.domain, &node.op_type) else { return Some(String::new()) };
    let (inputs, outputs) = operator.signature.split_once('>').unwrap_or((operator.signature, "?"));
    for (role, names, letters) in
        [("input", &node.inputs, inputs), ("output", &node.outputs, outputs)]
    {
        for n in 0..names.len().max(letters.len()) {
            let beyond = if letters.ends_with('*') { b'*' } else { b'-' };
            match (
                letters.as_bytes().get(n).unwrap_or(&beyond),
                names.get(n).is_some_and(|name| !name.is_empty()),
            ) {
                (b'-', true) => return Some(format!(" with {role} {n}")),
                (b'x', false) => return Some(format!(" without {role} {n}")),
                _ => (),
            }
        }
    }
    // ONNX's reference and ONNX Runtime divide by different counts.
    let is_set = |name| {
        node.attributes
            .iter()
            .any(|x| x.name == name && (x.int > Some(0) || x.ints.iter().any(|&n| n > 1)))
    };
    if node.op_type == "AveragePool"
        && ["ceil_mode", "count_include_pad", "dilations"].into_iter().all(is_set)
    {
        return Some(" with ceil_mode, count_include_pad and dilations together".into());
    }
    node.attributes.iter().find_map(|attribute| {
        let (name, number) = (&attribute.name[..], attribute.int.unwrap_or(0));
        let mut known =
            operator.attributes.split(' ').map(|own| own.split_once('=').unwrap_or((own, "")));
        let Some((_, allowed)) = known.find(|own| own.0 == name) else {
            return Some(format!(" with the attribute {name}"));
        };
        if let (true, 1.., Err(lack)) = (TYPES.contains(&name), number, dtype(number)) {
            return Some(format!(" with {lack}"));
        }
        let texts = attribute
            .text
            .iter()
            .chain(&attribute.texts)
            .map(|text| String::from_utf8_lossy(text).into_owned());
        let mut values =
            texts.chain(attribute.int.map(|int| int.to_string())).filter(|_| !allowed.is_empty());
        values
            .find(|value| !allowed.split('|').any(|own| own.eq_ignore_ascii_case(value)))
            .map(|value| format!(" with {name} {value}"))
    })
}

/// Whether it may draw random numbers.
pub(crate) fn is_random(node: &proto::Node) -> bool {
    node.op_type.starts_with("Random")
        || matches!(&node.op_type[..], "Bernoulli" | "Multinomial")
        || (node.op_type == "Dropout" && node.inputs.get(2).is_some_and(|mode| !mode.is_empty()))
}

/// The opset that a node needs, if loading may have made it and that is newer than most.
pub(crate) fn least_opset(node: &proto::Node) -> i64 {
    if node.op_type == "RMSNormalization" { 23 } else { 1 }
}
