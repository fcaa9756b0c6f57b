//! From a symbol to its JSON.

use std::collections::BTreeMap;

use heck::ToLowerCamelCase;
use serde_json::value::to_raw_value;
use tenure_ir::{Index, Number, cancel};
use tenure_memory::Array;
use tenure_ops::{Selector, Value};

use super::schema::{self, Argument, Document, Item};
use crate::flat::graph::{Call, Graph, Guard, Step, deeper};
use crate::flat::invocation::Invocation;
use crate::functions::symbol::Symbol;

pub(super) fn document(symbol: &Symbol, operators: Vec<String>) -> Document {
    Document {
        version: if operators.is_empty() { version(symbol.graph()) } else { 4 },
        operators,
        inputs: symbol.inputs().into(),
        constants: symbol.constant_names().into(),
        outputs: symbol.outputs().into(),
        random: symbol.is_random(),
        graph: graph(&symbol.function.graph),
    }
}

fn graph(graph: &Graph) -> schema::Graph {
    let spec = |x: &Array| schema::Spec { dtype: x.dtype().name().into(), shape: x.shape().into() };
    let step = |step: &Step| schema::Step {
        op: step.call.java_name(),
        arguments: arguments(step),
        integers: integers(step),
        results: graph.values[step.results.clone()].iter().map(spec).collect(),
    };
    let guard = |&(value, guard): &(usize, Guard)| schema::Guard {
        value,
        axes: guard.axes(graph.values[value].rank()).collect(),
        size: guard.size,
    };
    schema::Graph {
        leaves: graph.values[..graph.leaves].iter().map(spec).collect(),
        steps: graph.steps.iter().map(step).collect(),
        outputs: graph.outputs.clone(),
        guards: graph.guards.iter().map(guard).collect(),
        open: graph.open.clone(),
    }
}

/// The oldest version of the format that has all its steps.
fn version(graph: &Graph) -> u64 {
    let of_step = |step: &Step| match &*step.call {
        Call::Tangent { .. } | Call::Jacobian { .. } | Call::Map { .. } | Call::Recompute(_) => 4,
        Call::Model(_) => 3,
        Call::Operation(x)
            if !x.integers.is_empty() || x.draw.is_some_and(|draw| draw.is_counted) =>
        {
            2
        }
        call => 1 + u64::from(call.is_control()),
    };
    let nested = graph.nested().map(|inner| deeper(|| version(inner)));
    graph.steps.iter().map(of_step).chain(nested).max().unwrap_or(1)
}

fn nested(inner: &Graph) -> Argument {
    Argument::Graph(deeper(|| to_raw_value(&graph(inner)).expect("it has only strings as keys")))
}

fn integers(step: &Step) -> Vec<schema::Integers> {
    let Call::Operation(invocation) = &*step.call else { return Vec::new() };
    (invocation.integers.iter().zip(invocation.split(&step.operands).1))
        .map(|(integers, &value)| schema::Integers {
            argument: invocation.operation.params[integers.position].name.to_lower_camel_case(),
            part: integers.part,
            value,
        })
        .collect()
}

fn arguments(step: &Step) -> BTreeMap<String, Argument> {
    cancel::poll(1000);
    let mut operands = step.operands.iter().copied();
    let mut take = |count: usize| Argument::Arrays(operands.by_ref().take(count).collect());
    let named = match *step.call {
        Call::Operation(ref invocation) => return of_operation(invocation, &step.operands),
        Call::Model(ref model) => {
            vec![("inputs", take(usize::MAX)), ("model", Argument::Text(model.to_text()))]
        }
        Call::Operator(ref operator) => {
            vec![("inputs", take(usize::MAX)), ("name", Argument::Text(operator.name().into()))]
        }
        Call::Tangent { outputs } => vec![
            ("outputs", take(outputs)),
            ("tangents", take((step.operands.len() - outputs) / 2)),
            ("inputs", take(usize::MAX)),
        ],
        Call::Jacobian { outputs } => {
            vec![("outputs", take(outputs)), ("inputs", take(usize::MAX))]
        }
        Call::Map { ref body, counts, mapped } => vec![
            ("counts", take(counts)),
            ("mapped", take(mapped)),
            ("captured", take(usize::MAX)),
            ("body", nested(body)),
        ],
        Call::Recompute(ref body) => vec![("operands", take(usize::MAX)), ("body", nested(body))],
        Call::Watch => vec![("x", Argument::Array(step.operands[0]))],
        Call::Gradient { outputs } => {
            vec![
                ("outputs", take(outputs)),
                ("cotangents", take(outputs)),
                ("inputs", take(usize::MAX)),
            ]
        }
        Call::Custom { ref backward, outputs, arguments } => vec![
            ("outputs", take(outputs)),
            ("inputs", take(arguments)),
            ("captured", take(usize::MAX)),
            ("backward", nested(backward)),
        ],
        Call::Cond([ref then, ref otherwise]) => vec![
            ("test", take(1)),
            ("operands", take(usize::MAX)),
            ("then", nested(then)),
            ("otherwise", nested(otherwise)),
        ],
        Call::While([ref test, ref body], state) => vec![
            ("state", take(state)),
            ("captured", take(usize::MAX)),
            ("test", nested(test)),
            ("body", nested(body)),
        ],
        Call::Scan { ref step, state, sequences } => vec![
            ("state", take(state)),
            ("sequences", take(sequences)),
            ("captured", take(usize::MAX)),
            ("step", nested(step)),
        ],
    };
    named.into_iter().map(|(name, argument)| (name.into(), argument)).collect()
}

fn of_operation(invocation: &Invocation, operands: &[usize]) -> BTreeMap<String, Argument> {
    let (arrays, _, count) = invocation.split(operands);
    let mut operands = arrays.iter().copied();
    let mut next = || operands.next().expect("an operand for each array");
    let mut argument = |value: &Value| {
        Some(match value {
            // A symbol runs wherever its inputs are.
            Value::Absent | Value::Device(_) => return None,
            Value::Array(_) => Argument::Array(next()),
            Value::Arrays(arrays) => Argument::Arrays(arrays.iter().map(|_| next()).collect()),
            &Value::Number(Number::Bool(flag)) => Argument::Bool(flag),
            &Value::Number(Number::Int(int)) => Argument::Int(int),
            Value::Number(Number::Float(float)) => Argument::Float(format!("{float:?}")),
            Value::Text(text) => Argument::Text(text.clone()),
            Value::DType(dtype) => Argument::Dtype(dtype.name().into()),
            Value::List(list) => Argument::Ints(list.to_vec()),
            Value::Indices(items) => Argument::Index(
                (items.iter())
                    .map(|item| match *item {
                        Selector::Array(_) => Item::Array(next()),
                        Selector::Basic(Index::At(at)) => Item::At(at),
                        Selector::Basic(Index::Slice { start, stop, step }) => {
                            Item::Slice { start, stop, step }
                        }
                        Selector::Basic(Index::NewAxis) => Item::NewAxis,
                        Selector::Basic(Index::Ellipsis) => Item::Ellipsis,
                    })
                    .collect(),
            ),
            Value::Generator(_) => {
                let stream = invocation.draw.expect("a call with a generator draws").stream;
                Argument::Stream { seed: stream.seed, draw: stream.draw, after: count.copied() }
            }
        })
    };
    (invocation.operation.params.iter().zip(&invocation.arguments))
        .filter_map(|(param, value)| Some((param.name.to_lower_camel_case(), argument(value)?)))
        .collect()
}
