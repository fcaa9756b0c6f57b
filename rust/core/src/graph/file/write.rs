//! From a symbol to its JSON.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use tenure_ir::{Index, Number, cancel};
use tenure_memory::Array;

use super::VERSION;
use super::schema::{self, Argument, Document, Item};
use crate::catalogue::camel_case;
use crate::graph::call::{Call, Invocation};
use crate::graph::nesting::deeper;
use crate::graph::{Graph, Step, Symbol};
use crate::{Selector, Value};

pub(super) fn document(symbol: &Symbol) -> Document {
    Document {
        version: VERSION,
        inputs: symbol.inputs.clone(),
        constants: (0..symbol.constants().count()).map(|n| format!("constant.{n}")).collect(),
        outputs: symbol.outputs.clone(),
        graph: graph(&symbol.function.graph),
    }
}

fn graph(graph: &Graph) -> schema::Graph {
    let spec = |x: &Array| schema::Spec { dtype: x.dtype().name().into(), shape: x.shape().into() };
    let step = |step: &Step| schema::Step {
        op: camel_case(step.call.name()),
        arguments: arguments(step),
        results: graph.values[step.results.clone()].iter().map(spec).collect(),
    };
    let guard = |&(value, guard): &(usize, crate::graph::Guard)| schema::Guard {
        value,
        axes: guard.axes(graph.values[value].rank()).collect(),
        size: guard.size,
    };
    schema::Graph {
        leaves: graph.values[..graph.leaves].iter().map(spec).collect(),
        steps: graph.steps.iter().map(step).collect(),
        outputs: graph.outputs.clone(),
        guards: graph.guards.iter().map(guard).collect(),
    }
}

fn rule(backward: &Graph) -> Box<RawValue> {
    to_raw_value(&graph(backward)).expect("it has only strings as keys")
}

fn arguments(step: &Step) -> BTreeMap<String, Argument> {
    cancel::poll(1000);
    let mut operands = step.operands.iter().copied();
    let mut take = |count: usize| Argument::Arrays(operands.by_ref().take(count).collect());
    let named = match *step.call {
        Call::Operation(ref invocation) => return of_operation(invocation, &step.operands),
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
            ("backward", Argument::Graph(deeper(|| rule(backward)))),
        ],
    };
    named.into_iter().map(|(name, argument)| (name.into(), argument)).collect()
}

fn of_operation(invocation: &Invocation, operands: &[usize]) -> BTreeMap<String, Argument> {
    let mut operands = operands.iter().copied();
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
                Argument::Stream { seed: stream.seed, draw: stream.draw }
            }
        })
    };
    (invocation.operation.params.iter().zip(&invocation.arguments))
        .filter_map(|(param, value)| Some((camel_case(param.name), argument(value)?)))
        .collect()
}
