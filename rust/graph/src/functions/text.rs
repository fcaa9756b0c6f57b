//! A symbol as lines of text, and as a Graphviz diagram.

use std::fmt::{self, Write};

use heck::ToLowerCamelCase;
use tenure_ir::{Index, Tuple};
use tenure_ops::{Selector, Value};

use super::symbol::{Symbol, UNNAMED};
use crate::flat::graph::{Call, Graph, Step, deeper};

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = &self.function.graph;
        for (value, spec) in graph.values[..graph.leaves].iter().enumerate() {
            let is_input = value < graph.leaves - self.constant_names().len();
            writeln!(
                f,
                "{} {}: {spec:?}",
                if is_input { "input" } else { "constant" },
                self.name(value)
            )?;
        }
        write_steps(f, graph, &|value| self.name(value), 0)?;
        let outputs = self.outputs().iter().zip(&graph.outputs);
        let lines: Vec<_> =
            outputs.map(|(name, &value)| format!("output {name} = {}", self.name(value))).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// A line for each step and each guard. The bodies of a loop or a branch follow it, further in.
fn write_steps(
    f: &mut fmt::Formatter<'_>,
    graph: &Graph,
    name: &dyn Fn(usize) -> String,
    indent: usize,
) -> fmt::Result {
    let names = |values: &mut dyn Iterator<Item = usize>, name: &dyn Fn(usize) -> String| {
        values.map(name).collect::<Vec<_>>().join(", ")
    };
    for step in &graph.steps {
        let (results, call) = (names(&mut step.results.clone(), name), call_text(step, name));
        writeln!(f, "{:indent$}{results} = {call}: {}", "", specs(graph, step))?;
        for body in step.call.graphs().iter().filter(|_| step.call.is_control()) {
            let name = |value| format!("%{value}");
            writeln!(f, "{:indent$}  body({}):", "", names(&mut (0..body.leaves), &name))?;
            deeper(|| write_steps(f, body, &name, indent + 4))?;
            writeln!(
                f,
                "{:indent$}    return {}",
                "",
                names(&mut body.outputs.iter().copied(), &name)
            )?;
        }
    }
    for &(value, guard) in &graph.guards {
        let (name, spec) = (name(value), &graph.values[value]);
        for axis in guard.axes(spec.rank()) {
            writeln!(f, "{:indent$}guard {name}.dim({axis}) == {}", "", spec.shape()[axis])?;
        }
        if guard.size {
            writeln!(f, "{:indent$}guard {name}.size() == {}", "", spec.size())?;
        }
    }
    Ok(())
}

fn specs(graph: &Graph, step: &Step) -> String {
    let specs = &graph.values[step.results.clone()];
    specs.iter().map(|spec| format!("{spec:?}")).collect::<Vec<_>>().join(", ")
}

impl Symbol {
    /// Roughly the most bytes that it takes as either kind of text.
    pub fn text_bytes(&self) -> usize {
        let graph = &self.function.graph;
        let name =
            |&value: &usize| if value < graph.leaves { self.name(value).len() + 32 } else { 32 };
        let uses = graph.steps.iter().flat_map(|step| &step.operands);
        let nested = graph.steps_written_out() - graph.steps.len();
        (uses.map(name).sum::<usize>() + graph.values.len() * 128)
            .saturating_add(nested.saturating_mul(512))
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
                .inputs()
                .get(value)
                .map_or(("constant", "style=dashed"), |name| (name, "shape=ellipse"));
            writeln!(out, "  v{value} [label={}, {style}];", quoted(&format!("{name}\n{spec:?}")))?;
        }
        for step in graph.steps.iter().filter(|step| !step.results.is_empty()) {
            let (node, call) = (step.results.start, call_text(step, |_| "_".into()));
            writeln!(
                out,
                "  v{node} [label={}];",
                quoted(&format!("{call}\n{}", specs(graph, step)))
            )?;
            step.operands
                .iter()
                .try_for_each(|&value| writeln!(out, "  v{} -> v{node};", nodes[value]))?;
            nodes.resize(step.results.end, node);
        }
        for (n, (name, &value)) in self.outputs().iter().zip(&graph.outputs).enumerate() {
            writeln!(out, "  out{n} [label={}, shape=ellipse, style=bold];", quoted(name))?;
            writeln!(out, "  v{} -> out{n};", nodes[value])?;
        }
        writeln!(out, "}}")
    }

    fn name(&self, value: usize) -> String {
        let constant = || {
            let n = (value + self.constant_names().len()).checked_sub(self.graph().leaves)?;
            self.constant_names().get(n).filter(|name| !name.starts_with(UNNAMED))
        };
        self.inputs().get(value).or_else(constant).cloned().unwrap_or_else(|| format!("%{value}"))
    }
}

fn quoted(label: &str) -> String {
    format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// Arrays and numbers that are operands stand bare, and settings follow their names.
fn call_text(step: &Step, name: impl Fn(usize) -> String) -> String {
    let Call::Operation(invocation) = &*step.call else {
        let operands: Vec<_> = step.operands.iter().map(|&value| name(value)).collect();
        let summary = match &*step.call {
            Call::Model(model) => format!("[{}]", model.summary()),
            Call::Operator(operator) => format!("[{}]", operator.name()),
            _ => String::new(),
        };
        return format!("{}{summary}({})", step.call.java_name(), operands.join(", "));
    };
    let (arrays, sources, _) = invocation.split(&step.operands);
    let (mut arrays, mut texts) = (arrays.iter().map(|&value| name(value)), Vec::new());
    let arguments = invocation.operation.params.iter().zip(&invocation.arguments);
    for (position, (param, argument)) in arguments.enumerate() {
        let source = |part: Option<usize>| {
            let n =
                invocation.integers.iter().position(|x| (x.position, x.part) == (position, part));
            n.map(|n| name(sources[n]))
        };
        let plain = || argument_text(argument, &mut || arrays.next().unwrap_or_default(), &source);
        let Some(text) = source(None).or_else(plain) else { continue };
        let is_setting = param.optional || param.default.is_some();
        texts.push(if is_setting {
            format!("{}={text}", param.name.to_lower_camel_case())
        } else {
            text
        });
    }
    format!("{}({})", step.call.java_name(), texts.join(", "))
}

/// `source` names the array that stands for a part of it, if there is one.
fn argument_text(
    argument: &Value,
    operand: &mut dyn FnMut() -> String,
    source: &dyn Fn(Option<usize>) -> Option<String>,
) -> Option<String> {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let part = |n: usize, number: Option<i64>| {
        source(Some(n)).or(number.map(|number| number.to_string())).unwrap_or_default()
    };
    Some(match argument {
        Value::Absent | Value::Device(_) | Value::Generator(_) => return None,
        Value::Array(_) => operand(),
        Value::Arrays(arrays) => list(arrays.iter().map(|_| operand()).collect()),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::DType(dtype) => dtype.to_string(),
        Value::List(numbers) => {
            Tuple(&Vec::from_iter((0..).zip(numbers).map(|(n, &x)| part(n, Some(x))))).to_string()
        }
        Value::Indices(items) => list(
            ((0..).step_by(3).zip(items))
                .map(|(n, item)| match *item {
                    Selector::Array(_) => operand(),
                    Selector::Basic(Index::At(at)) => part(n, Some(at)),
                    Selector::Basic(Index::NewAxis) => "None".into(),
                    Selector::Basic(Index::Ellipsis) => "...".into(),
                    Selector::Basic(Index::Slice { start, stop, step }) => {
                        let bounds = format!("{}:{}", part(n, start), part(n + 1, stop));
                        match part(n + 2, Some(step).filter(|&step| step != 1)) {
                            step if step.is_empty() => bounds,
                            step => format!("{bounds}:{step}"),
                        }
                    }
                })
                .collect(),
        ),
    })
}
