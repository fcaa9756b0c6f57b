//! Going through the steps of a symbol, and of the bodies in it.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};
use tenure_backend::with_stack;
use tenure_graph::{Call, Graph, Step, Symbol};
use tenure_ir::{DType, Device, ErrorKind, Result, ensure};
use tenure_memory::{Allocator, Array, Pool};
use tenure_ops::{Context, ParamKind};

use super::arguments::refusal;
use super::nodes::{Named, Writer};
use super::{models, operations};
use crate::file::proto::{self, Attribute, Dimension, Node, Opset, Type, ValueInfo};
use crate::file::sieve::STACK;
use crate::file::tensors::code;
use crate::file::writing::Exported;
use crate::import::model::Model;
use crate::import::upgrade::MODERN;

/// The version of the format that came with the opset [`MODERN`].
const IR_VERSION: i64 = 10;

/// A value of a graph. A constant gets its name when a node first reads it.
#[derive(Clone)]
enum Slot {
    Constant(String, Array),
    Named(String),
}

/// Adds the nodes of a body that has these inputs, and gives the names of its outputs.
type Steps<'a> = dyn FnMut(&mut Exporter, Vec<Slot>) -> Result<Vec<String>> + 'a;

struct Exporter {
    out: Writer,
    /// The name of each constant that has one, by the name that it wanted.
    constants: FxHashMap<String, String>,
    /// The types that imported models declare.
    declared: FxHashMap<String, Type>,
}

pub(crate) fn export(pool: &'static Pool, symbol: &Symbol) -> Result<Exported> {
    let (graph, names) = (symbol.graph(), symbol.inputs().iter().chain(symbol.outputs()));
    ensure!(
        names.clone().all(|name| !name.is_empty()),
        Argument,
        "ONNX needs a name for each input and output"
    );
    let mut out = Writer::new(Allocator::Pool(pool), names.cloned());
    out.opsets.insert(String::new(), MODERN);
    let mut exporter =
        Exporter { out, constants: FxHashMap::default(), declared: FxHashMap::default() };
    let inputs = symbol.inputs().iter().cloned().chain(symbol.is_random().then(String::new));
    let constants = symbol.constant_names().iter().zip(symbol.constants());
    let leaves = inputs
        .map(Slot::Named)
        .chain(constants.map(|(name, x)| Slot::Constant(name.clone(), x.clone())));
    let results = exporter.steps(graph, leaves.collect())?;
    let Exporter { mut out, declared, .. } = exporter;
    let refusals = Vec::from_iter(take(&mut out.refusals));
    ensure!(
        refusals.is_empty(),
        Argument,
        "ONNX cannot express this symbol, which has {}",
        refusals.join("; ")
    );

    let info = |name: &str, source: &str, value: usize| {
        let size = |(axis, size): (usize, Option<usize>)| Dimension {
            size: size.map(|size| size as i64),
            name: (size.is_none() && value < graph.leaves).then(|| format!("{name}_{axis}")),
        };
        if let Some(kind) = declared.get(source).filter(|_| !graph.open.is_empty()) {
            return Ok(ValueInfo { name: name.into(), kind: Some(kind.clone()) });
        }
        let dims =
            graph.fixed_sizes(value).map(|sizes| sizes.into_iter().enumerate().map(size).collect());
        Ok(ValueInfo::tensor(name, code(graph.values[value].dtype())?, dims))
    };
    let inputs = symbol
        .inputs()
        .iter()
        .enumerate()
        .map(|(n, name)| info(name, name, n))
        .collect::<Result<_>>()?;
    let (mut outputs, taken) = (Vec::new(), FxHashSet::from_iter(symbol.inputs()));
    for ((name, source), &value) in symbol.outputs().iter().zip(&results).zip(&graph.outputs) {
        outputs.push(info(name, source, value)?);
        if name != source {
            ensure!(
                !taken.contains(name),
                Argument,
                "ONNX cannot give an input and an output the one name '{name}'"
            );
            out.nodes.push(Node::new("Identity", &[source], &[name], Vec::new()));
        }
    }
    let Writer { nodes, mut weights, opsets, metadata, .. } = out;
    let mut read = FxHashSet::default();
    note_reads(&nodes, &mut read);
    weights.retain(|weight| read.contains(&weight.0[..]));
    let ir_version = IR_VERSION + i64::from(opsets[""] > MODERN + 1);
    let opsets = opsets.into_iter().map(|(domain, version)| Opset { domain, version }).collect();
    let model = proto::Model {
        ir_version,
        producer_name: "tenure".into(),
        opsets,
        metadata,
        ..proto::Model::default()
    };
    Ok(Exported {
        model,
        graph: proto::Graph {
            name: "symbol".into(),
            nodes,
            inputs,
            outputs,
            ..proto::Graph::default()
        },
        weights,
    })
}

fn note_reads<'a>(nodes: &'a [Node], read: &mut FxHashSet<&'a str>) {
    for node in nodes {
        read.extend(node.inputs.iter().map(String::as_str));
        for body in node.graphs() {
            read.extend(body.outputs.iter().map(|output| &output.name[..]));
            with_stack(STACK, || note_reads(&body.nodes, read));
        }
    }
}

impl Exporter {
    fn name(&mut self, slot: &Slot) -> String {
        match slot {
            Slot::Named(name) => name.clone(),
            Slot::Constant(wanted, x) => self
                .constants
                .entry(wanted.clone())
                .or_insert_with(|| self.out.weight(wanted, x.clone()))
                .clone(),
        }
    }

    /// Adds the nodes that a graph's outputs need, and gives the names of those.
    fn steps(&mut self, graph: &Graph, mut slots: Vec<Slot>) -> Result<Vec<String>> {
        let mut is_needed = vec![false; graph.values.len()];
        graph.outputs.iter().for_each(|&value| is_needed[value] = true);
        for step in graph.steps.iter().rev() {
            if is_needed[step.results.clone()].contains(&true) {
                read_by(step).iter().for_each(|&value| is_needed[value] = true);
            }
        }
        for step in &graph.steps {
            let operands = read_by(step).iter().map(|&value| slots[value].clone()).collect();
            if is_needed[step.results.clone()].contains(&true) {
                match with_stack(STACK, || self.step(graph, step, operands)) {
                    Ok(results) => slots.extend(results),
                    Err(error)
                        if matches!(error.kind(), ErrorKind::Argument | ErrorKind::Format) =>
                    {
                        self.out
                            .refusals
                            .insert(format!("{} {error}", step.call.java_name()).trim_end().into());
                    }
                    Err(error) => return Err(error),
                }
            }
            slots.resize(step.results.end, Slot::Named("unknown".into()));
        }
        Ok(graph.outputs.iter().map(|&value| self.name(&slots[value])).collect())
    }

    fn step(&mut self, graph: &Graph, step: &Step, operands: Vec<Slot>) -> Result<Vec<Slot>> {
        let results = &graph.values[step.results.clone()];
        let names = match &*step.call {
            Call::Watch | Call::Custom { .. } => return Ok(operands),
            Call::Gradient { .. } | Call::Tangent { .. } | Call::Jacobian { .. } => {
                return Err(refusal(""));
            }
            Call::Operator(operator) => return Err(refusal(format!("'{}'", operator.name()))),
            Call::Recompute(body) => self.steps(body, operands)?,
            Call::Operation(call) => {
                let cx = Context::new(self.out.allocator);
                let value = |slot: &Slot| {
                    if let Slot::Constant(_, x) = slot {
                        Some(cx.transfer(x, Device::Cpu))
                    } else {
                        None
                    }
                };
                if call.operation.params.iter().all(|param| param.kind != ParamKind::Generator)
                    && operands.iter().all(|slot| matches!(slot, Slot::Constant(..)))
                {
                    let values = call.evaluate(
                        cx,
                        &operands.iter().filter_map(value).collect::<Result<Vec<_>>>()?,
                    )?;
                    return Ok(values
                        .into_iter()
                        .map(|x| {
                            Slot::Constant(self.out.fresh(call.operation.name()) + ".value", x)
                        })
                        .collect());
                }
                let named = |(slot, &value): (&Slot, &usize)| Named {
                    name: self.name(slot),
                    dtype: graph.values[value].dtype(),
                    rank: graph.values[value].rank(),
                };
                let operands = Vec::from_iter(operands.iter().zip(&step.operands).map(named));
                operations::write(&mut self.out, call, &operands, results)?
            }
            Call::Model(model) => {
                let names = Vec::from_iter(operands.iter().map(|slot| self.name(slot)));
                let model = Model::of(&**model).ok_or_else(|| refusal("of another format"))?;
                let models::Embedded { outputs, types } =
                    models::embed(&mut self.out, model, names.clone())?;
                let typed = [names, outputs.clone()]
                    .into_iter()
                    .zip(types)
                    .flat_map(|(names, types)| names.into_iter().zip(types));
                self.declared.extend(typed.filter_map(|(name, kind)| Some((name, kind?))));
                outputs
            }
            Call::Cond(branches) => {
                let (test, mut attributes) = (self.verdict(&operands[0])?, Vec::new());
                for (name, branch) in ["then_branch", "else_branch"].into_iter().zip(branches) {
                    let body = self.body(&[], results, &mut |own, _| {
                        own.steps(branch, operands[1..].to_vec())
                    })?;
                    attributes.push(Attribute::of_graph(name, body));
                }
                self.out.node("If", vec![test], attributes, results.len())?
            }
            Call::While([test, turn], state) => {
                self.repeat([test, turn], operands.split_at(*state), results)?
            }
            Call::Scan { step: turn, state, sequences }
            | Call::Map { body: turn, counts: state, mapped: sequences } => {
                let (given, others) = operands.split_at(state + sequences);
                let likes =
                    Vec::from_iter(turn.outputs.iter().map(|&value| turn.values[value].clone()));
                let body = self.body(&turn.values[..given.len()], &likes, &mut |own, inputs| {
                    own.steps(turn, [&inputs, others].concat())
                })?;
                let attributes = vec![
                    Attribute::of_graph("body", body),
                    Attribute::of_int("num_scan_inputs", *sequences as i64),
                ];
                let inputs = given.iter().map(|slot| self.name(slot)).collect();
                self.out.node("Scan", inputs, attributes, results.len())?
            }
        };
        Ok(names.into_iter().map(Slot::Named).collect())
    }

    /// An array of one element as a boolean of rank 0.
    fn verdict(&mut self, test: &Slot) -> Result<String> {
        let name = self.name(test);
        let inputs = vec![self.out.cast(name, None, DType::Bool)?, self.out.vector(&[])?];
        Ok(self.out.node("Reshape", inputs, Vec::new(), 1)?.remove(0))
    }

    fn repeat(
        &mut self,
        [test, turn]: [&Graph; 2],
        (state, others): (&[Slot], &[Slot]),
        likes: &[Array],
    ) -> Result<Vec<String>> {
        let tested = |own: &mut Self, state: &[Slot]| {
            let mut names = own.steps(test, [state, others].concat())?;
            names[0] = own.verdict(&Slot::Named(names[0].clone()))?;
            Ok(names)
        };
        let cx = Context::new(self.out.allocator);
        let [count, flag] = [DType::Int64, DType::Bool].map(|dtype| cx.fill(dtype, &[], 0.into()));
        let inputs = [&[count?, flag?], likes].concat();
        let body = self.body(&inputs, &inputs[1..], &mut |own, inputs| {
            let next = own.steps(turn, [&inputs[2..], others].concat())?;
            tested(own, &Vec::from_iter(next.into_iter().map(Slot::Named)))
        })?;
        let first = [vec![String::new()], tested(self, state)?].concat();
        self.out.node("Loop", first, vec![Attribute::of_graph("body", body)], likes.len())
    }

    /// A graph with inputs and outputs like these, whose nodes `write` adds.
    fn body(
        &mut self,
        inputs: &[Array],
        outputs: &[Array],
        write: &mut Steps,
    ) -> Result<proto::Graph> {
        let info = |name: &str, like: &Array| {
            Ok(ValueInfo::tensor(
                name,
                code(like.dtype())?,
                Some(vec![Dimension::default(); like.rank()]),
            ))
        };
        let inputs = inputs
            .iter()
            .map(|like| info(&self.out.fresh("input"), like))
            .collect::<Result<Vec<_>>>()?;
        let outer = take(&mut self.out.nodes);
        let results =
            write(self, inputs.iter().map(|input| Slot::Named(input.name.clone())).collect());
        let given = |(name, like): (String, &Array)| {
            info(&self.out.node("Identity", vec![name], Vec::new(), 1)?[0], like)
        };
        let outputs = results.and_then(|names| names.into_iter().zip(outputs).map(given).collect());
        let nodes = replace(&mut self.out.nodes, outer);
        Ok(proto::Graph {
            name: self.out.fresh("body"),
            nodes,
            inputs,
            outputs: outputs?,
            ..proto::Graph::default()
        })
    }
}

/// The operands that a step's results are made of.
fn read_by(step: &Step) -> &[usize] {
    match *step.call {
        Call::Custom { outputs, .. } => &step.operands[..outputs],
        _ => &step.operands,
    }
}
