//! A symbol as a listing, and as a Graphviz diagram.

use std::fmt::{self, Write};

use tenure_ir::{Index, Tuple};

use super::call::Call;
use super::{Step, Symbol};
use crate::catalogue::camel_case;
use crate::{Selector, Value};

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = &self.function.graph;
        for (value, spec) in graph.values[..graph.leaves].iter().enumerate() {
            let role = if value < self.inputs.len() { "input" } else { "constant" };
            writeln!(f, "{role} {}: {spec:?}", self.name(value))?;
        }
        for step in &graph.steps {
            let names: Vec<_> = step.results.clone().map(|value| self.name(value)).collect();
            let call = call_text(step, |value| self.name(value));
            writeln!(f, "{} = {call}: {}", names.join(", "), self.specs(step))?;
        }
        for &(value, guard) in &graph.guards {
            let (name, spec) = (self.name(value), &graph.values[value]);
            for axis in guard.axes(spec.rank()) {
                writeln!(f, "guard {name}.dim({axis}) == {}", spec.shape()[axis])?;
            }
            if guard.size {
                writeln!(f, "guard {name}.size() == {}", spec.size())?;
            }
        }
        let outputs = self.outputs.iter().zip(&graph.outputs);
        let lines: Vec<_> =
            outputs.map(|(name, &value)| format!("output {name} = {}", self.name(value))).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl Symbol {
    /// Roughly the most bytes that it takes as either kind of text.
    pub fn text_bytes(&self) -> usize {
        let graph = &self.function.graph;
        let name = |&value: &usize| self.inputs.get(value).map_or(32, |name| name.len() + 32);
        let uses = graph.steps.iter().flat_map(|step| &step.operands);
        uses.map(name).sum::<usize>() + graph.values.len() * 128
    }

    /// It, in Graphviz's language.
    pub fn to_dot(&self) -> String {
        let mut text = String::new();
        self.write_dot(&mut text).expect("a string takes any text");
        text
    }

    fn write_dot(&self, out: &mut String) -> fmt::Result {
        let graph = &self.function.graph;
        writeln!(out, "digraph symbol {{\n  node [shape=box];")?;
        // A step's node has the number of its first result.
        let mut nodes: Vec<usize> = (0..graph.leaves).collect();
        for (value, spec) in graph.values[..graph.leaves].iter().enumerate() {
            let (name, style) = self
                .inputs
                .get(value)
                .map_or(("constant", "style=dashed"), |name| (name, "shape=ellipse"));
            writeln!(out, "  v{value} [label={}, {style}];", quoted(&format!("{name}\n{spec:?}")))?;
        }
        for step in graph.steps.iter().filter(|step| !step.results.is_empty()) {
            let (node, call) = (step.results.start, call_text(step, |_| "_".into()));
            writeln!(
                out,
                "  v{node} [label={}];",
                quoted(&format!("{call}\n{}", self.specs(step)))
            )?;
            step.operands
                .iter()
                .try_for_each(|&value| writeln!(out, "  v{} -> v{node};", nodes[value]))?;
            nodes.resize(step.results.end, node);
        }
        for (n, (name, &value)) in self.outputs.iter().zip(&graph.outputs).enumerate() {
            writeln!(out, "  out{n} [label={}, shape=ellipse, style=bold];", quoted(name))?;
            writeln!(out, "  v{} -> out{n};", nodes[value])?;
        }
        writeln!(out, "}}")
    }

    fn name(&self, value: usize) -> String {
        self.inputs.get(value).cloned().unwrap_or_else(|| format!("%{value}"))
    }

    fn specs(&self, step: &Step) -> String {
        let specs = &self.function.graph.values[step.results.clone()];
        specs.iter().map(|spec| format!("{spec:?}")).collect::<Vec<_>>().join(", ")
    }
}

fn quoted(label: &str) -> String {
    format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// Arrays and numbers that are operands stand bare, and settings follow their names.
fn call_text(step: &Step, name: impl Fn(usize) -> String) -> String {
    let mut operands = step.operands.iter().map(|&value| name(value));
    let arguments: Vec<String> = match &*step.call {
        Call::Operation(invocation) => (invocation
            .operation
            .params
            .iter()
            .zip(&invocation.arguments))
        .filter_map(|(param, argument)| {
            let text = argument_text(argument, &mut || operands.next().unwrap_or_default())?;
            let is_setting = param.optional || param.default.is_some();
            Some(if is_setting { format!("{}={text}", camel_case(param.name)) } else { text })
        })
        .collect(),
        _ => operands.collect(),
    };
    format!("{}({})", camel_case(step.call.name()), arguments.join(", "))
}

fn argument_text(argument: &Value, operand: &mut dyn FnMut() -> String) -> Option<String> {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let bound = |bound: Option<i64>| bound.map(|bound| bound.to_string()).unwrap_or_default();
    Some(match argument {
        Value::Absent | Value::Device(_) | Value::Generator(_) => return None,
        Value::Array(_) => operand(),
        Value::Arrays(arrays) => list(arrays.iter().map(|_| operand()).collect()),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::DType(dtype) => dtype.to_string(),
        Value::List(numbers) => Tuple(numbers).to_string(),
        Value::Indices(items) => list(
            (items.iter())
                .map(|item| match *item {
                    Selector::Array(_) => operand(),
                    Selector::Basic(Index::At(at)) => at.to_string(),
                    Selector::Basic(Index::NewAxis) => "None".into(),
                    Selector::Basic(Index::Ellipsis) => "...".into(),
                    Selector::Basic(Index::Slice { start, stop, step: 1 }) => {
                        format!("{}:{}", bound(start), bound(stop))
                    }
                    Selector::Basic(Index::Slice { start, stop, step }) => {
                        format!("{}:{}:{step}", bound(start), bound(stop))
                    }
                })
                .collect(),
        ),
    })
}
