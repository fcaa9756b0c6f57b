//! From JSON to a symbol, with every reference, argument, shape and dtype checked.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use heck::ToLowerCamelCase;
use smallvec::SmallVec;
use tenure_ir::{
    DType, Device, Error, Index, Layout, Number, Result, Stream, cancel, ensure, error,
};
use tenure_memory::{Array, HEADER_BYTES, Pool};
use tenure_ops::{Generator, ParamKind, Selector, Value, catalogue};
use tenure_plan::{Draw, Operator};

use super::schema::{self, Argument, Document, Item, parse};
use crate::flat::graph::{Call, Graph, Guard, Model, Step, check_depth, deeper};
use crate::flat::invocation::{Integers, Invocation};
use crate::functions::symbol::{Interface, Symbol};

/// Undoes [`Model::to_text`], with the user's operators that the model may call. Nothing in the text is
/// trusted.
pub type Decoder = fn(&'static Pool, &str, &[Arc<dyn Operator>]) -> Result<Arc<dyn Model>>;

/// What reading a graph takes, besides its text.
#[derive(Clone, Copy)]
pub(super) struct Means<'a> {
    pub(super) pool: &'static Pool,
    pub(super) decode: Decoder,
    pub(super) operators: &'a [Arc<dyn Operator>],
}

pub(super) fn symbol(
    means: Means,
    document: Document,
    arrays: Vec<(String, Array)>,
) -> Result<Symbol> {
    let Document { inputs, constants, outputs, random, graph: body, .. } = document;
    let graph = graph(means, body, 0)?;
    let first_constant = inputs.len() + usize::from(random);
    ensure!(
        first_constant + constants.len() == graph.leaves,
        Format,
        "its inputs and constants do not match its leaves"
    );
    ensure!(outputs.len() == graph.outputs.len(), Format, "its outputs do not match their names");
    for names in [&inputs, &outputs] {
        ensure!(
            names.iter().collect::<HashSet<_>>().len() == names.len(),
            Format,
            "a name is repeated in {names:?}"
        );
    }
    let mut arrays: HashMap<_, _> = arrays.into_iter().collect();
    let constant = |(name, spec): (&String, &Array)| {
        let array =
            arrays.remove(name).ok_or_else(|| error!(Format, "the file has no array '{name}'"))?;
        ensure!(alike(&array, spec), Format, "array '{name}' is {array:?}, and should be {spec:?}");
        Ok(array)
    };
    let values = constants
        .iter()
        .zip(&graph.values[first_constant..])
        .map(constant)
        .collect::<Result<_>>()?;
    Ok(Symbol::new(
        graph,
        values,
        Interface { inputs, constants, outputs, is_random: random, device: None },
    ))
}

fn alike(a: &Array, b: &Array) -> bool {
    (a.dtype(), a.shape()) == (b.dtype(), b.shape())
}

/// Whether the numbers, dtypes and ranks of a step's arrays agree, which needs no elements to tell.
fn is_well_formed(call: &Call, operands: &[Array], results: &[Array]) -> bool {
    let kind = |x: &Array| (x.dtype(), x.rank());
    let kinds = |arrays: &[Array]| arrays.iter().map(kind).collect::<Vec<_>>();
    let takes = |graph: &Graph| kinds(&graph.values[..graph.leaves]);
    let gives =
        |graph: &Graph| Vec::from_iter(graph.outputs.iter().map(|&n| kind(&graph.values[n])));
    let (given, results) = (kinds(operands), kinds(results));
    match call {
        Call::Operation(invocation) => {
            let (_, integers, count) = invocation.split(&given);
            (invocation.operation.gives_list() || results.len() == 1)
                && integers.iter().all(|&(dtype, rank)| dtype.is_integer() && rank <= 1)
                && count.is_none_or(|&count| count == (DType::Int64, 0))
        }
        Call::Cond(branches) => {
            branches.iter().all(|x| takes(x) == given[1..] && gives(x) == results)
        }
        Call::While([test, body], state) => {
            (takes(test) == given && takes(body) == given && results == given[..*state])
                && gives(test).get(1..) == Some(&results)
                && gives(body) == results
        }
        &(Call::Scan { ref step, state, sequences }
        | Call::Map { body: ref step, counts: state, mapped: sequences })
            if sequences > 0 =>
        {
            let (mut taken, mut stacked) = (takes(step), gives(step));
            taken.iter_mut().skip(state).take(sequences).for_each(|slice| slice.1 += 1);
            stacked.iter_mut().skip(state).for_each(|output| output.1 += 1);
            taken == given && stacked == results && results.starts_with(&given[..state])
        }
        Call::Recompute(body) => takes(body) == given && gives(body) == results,
        _ => !call.is_control(),
    }
}

fn dtype(name: &str) -> Result<DType> {
    DType::ALL
        .into_iter()
        .find(|dtype| dtype.name() == name)
        .ok_or_else(|| error!(Format, "there is no dtype {name:?}"))
}

fn specs(specs: &[schema::Spec]) -> Result<Vec<Array>> {
    specs
        .iter()
        .map(|spec| {
            Ok(Array::placeholder(
                0,
                dtype(&spec.dtype)?,
                Device::Cpu,
                Layout::contiguous(&spec.shape)?,
            ))
        })
        .collect()
}

fn graph(means: Means, given: schema::Graph, depth: usize) -> Result<Graph> {
    let pool = means.pool;
    pool.admit(given.leaves.len() * HEADER_BYTES)?;
    let mut graph = Graph::default();
    (graph.values, graph.leaves) = (specs(&given.leaves)?, given.leaves.len());
    let mut watched = HashSet::new();
    for (n, step) in given.steps.into_iter().enumerate() {
        pool.admit(step.results.len() * HEADER_BYTES)?;
        cancel::poll(2000);
        let reader = StepReader {
            means,
            depth,
            values: &graph.values,
            watched: &watched,
            operands: SmallVec::new(),
        };
        let (call, operands, results) =
            reader.read(step).map_err(|error| error.about(format_args!("step {n}")))?;
        let first = graph.values.len();
        watched.extend(matches!(call, Call::Watch).then_some(first));
        graph.values.extend(results);
        graph.steps.push(Step { call: call.into(), operands, results: first..graph.values.len() });
    }
    given.outputs.iter().try_for_each(|&n| value(&graph.values, n).map(drop))?;
    graph.outputs = given.outputs;
    let mut guards = BTreeMap::<usize, Guard>::new();
    for guard in given.guards {
        let rank = value(&graph.values, guard.value)?.rank();
        ensure!(
            guard.axes.iter().all(|&axis| axis < rank),
            Format,
            "a guard has axes {:?} for rank {rank}",
            guard.axes
        );
        let axes = guard.axes.iter().fold(0, |bits, axis| bits | 1 << axis);
        guards.entry(guard.value).or_default().join(Guard { axes, size: guard.size });
    }
    graph.guards.extend(guards);
    // Only a model checks for itself what it takes and gives.
    let is_one_model = matches!(&graph.steps[..], [step] if matches!(*step.call, Call::Model(_)));
    ensure!(
        given.open.is_empty() || (is_one_model && depth == 0 && given.open.is_sorted()),
        Format,
        "values {:?} cannot be open",
        given.open
    );
    graph.open = given.open;
    Ok(graph)
}

fn value(values: &[Array], n: usize) -> Result<&Array> {
    values
        .get(n)
        .ok_or_else(|| error!(Format, "value {n} is used where only {} exist", values.len()))
}

fn missing(op: &str, name: &str) -> Error {
    error!(Format, "{op} lacks a proper argument {name:?}")
}

type Arguments = BTreeMap<String, Argument>;
type Operands = SmallVec<[usize; 2]>;

struct StepReader<'a> {
    means: Means<'a>,
    depth: usize,
    /// Those before the step.
    values: &'a [Array],
    watched: &'a HashSet<usize>,
    operands: Operands,
}

impl StepReader<'_> {
    fn read(mut self, step: schema::Step) -> Result<(Call, Operands, Vec<Array>)> {
        let schema::Step { op, mut arguments, mut integers, results } = step;
        let call = self.call(&op, &mut arguments, &mut integers)?;
        ensure!(integers.is_empty(), Format, "{op} takes no integers");
        if let Some(name) = arguments.keys().next() {
            return Err(error!(
                Format,
                "{op} has no parameter {name:?}. A newer Tenure may have written it."
            ));
        }
        let operands: Vec<_> = self.operands.iter().map(|&n| self.values[n].clone()).collect();
        let results = specs(&results)?;
        ensure!(
            is_well_formed(&call, &operands, &results),
            Format,
            "the operands, the graphs and the results of {op} do not match each other"
        );
        // Shapes that depend on elements can only be checked when it runs, and so can a model's.
        if !matches!(call, Call::Model(_))
            && let Some(inferred) = call.infer(self.means.pool, &operands)?
        {
            let agree = inferred.results.len() == results.len()
                && inferred.results.iter().zip(&results).all(|(a, b)| alike(a, b));
            ensure!(agree, Format, "{op} does not give {results:?}");
        }
        Ok((call, self.operands, results))
    }

    fn call(
        &mut self,
        op: &str,
        arguments: &mut Arguments,
        integers: &mut Vec<schema::Integers>,
    ) -> Result<Call> {
        // The operation `gradient`, which takes differences, shares its name with this format's own step.
        let takes_differences = arguments.contains_key("spacing");
        let mut arrays = |name: &str| match arguments.remove(name) {
            Some(Argument::Arrays(numbers)) => self.arrays(&numbers).map(|_| numbers),
            Some(Argument::Array(number)) if op == "watch" => {
                self.array(number).map(|_| vec![number])
            }
            _ => Err(missing(op, name)),
        };
        match op {
            "onnx" => match (arrays("inputs")?, arguments.remove("model")) {
                (_, Some(Argument::Text(text))) => {
                    (self.means.decode)(self.means.pool, &text, self.means.operators)
                        .map(Call::Model)
                }
                _ => Err(missing(op, "model")),
            },
            "watch" => arrays("x").map(|_| Call::Watch),
            "operator" => match (arrays("inputs")?, arguments.remove("name")) {
                (_, Some(Argument::Text(name))) => {
                    let found = self.means.operators.iter().find(|known| known.name() == name);
                    found.cloned().map(Call::Operator).ok_or_else(|| missing(op, "name"))
                }
                _ => Err(missing(op, "name")),
            },
            "gradient" | "jvp" | "jacobian" if !takes_differences => {
                let outputs = arrays("outputs")?.len();
                let (call, seeds) = match op {
                    "gradient" => (Call::Gradient { outputs }, arrays("cotangents")?.len()),
                    "jvp" => (Call::Tangent { outputs }, arrays("tangents")?.len()),
                    _ => (Call::Jacobian { outputs }, 0),
                };
                let inputs = arrays("inputs")?;
                ensure!(
                    call.ends(&self.operands).is_some_and(|[_, watched]| *watched == inputs),
                    Format,
                    "{op} cannot have {seeds} cotangents or tangents"
                );
                ensure!(
                    inputs.iter().all(|n| self.watched.contains(n)),
                    Format,
                    "an input is no result of watch"
                );
                Ok(call)
            }
            "vmap" => {
                let (counts, mapped, _) =
                    (arrays("counts")?.len(), arrays("mapped")?.len(), arrays("captured")?);
                Ok(Call::Map { body: self.graph(op, "body", arguments)?, counts, mapped })
            }
            "recompute" => {
                arrays("operands")?;
                self.graph(op, "body", arguments).map(Call::Recompute)
            }
            "customGradient" => {
                let (outputs, inputs, _) =
                    (arrays("outputs")?.len(), arrays("inputs")?.len(), arrays("captured")?);
                let backward = self.graph(op, "backward", arguments)?;
                Ok(Call::Custom { backward, outputs, arguments: inputs })
            }
            "cond" => {
                ensure!(arrays("test")?.len() == 1, Format, "cond must have one test");
                arrays("operands")?;
                Ok(Call::Cond([
                    self.graph(op, "then", arguments)?,
                    self.graph(op, "otherwise", arguments)?,
                ]))
            }
            "whileLoop" => {
                let (state, _) = (arrays("state")?.len(), arrays("captured")?);
                Ok(Call::While(
                    [self.graph(op, "test", arguments)?, self.graph(op, "body", arguments)?],
                    state,
                ))
            }
            "scan" => {
                let (state, sequences, _) =
                    (arrays("state")?.len(), arrays("sequences")?.len(), arrays("captured")?);
                let step = self.graph(op, "step", arguments)?;
                Ok(Call::Scan { step, state, sequences })
            }
            _ => self.invocation(op, arguments, integers).map(Call::Operation),
        }
    }

    fn graph(&self, op: &str, name: &str, arguments: &mut Arguments) -> Result<Arc<Graph>> {
        let Some(Argument::Graph(text)) = arguments.remove(name) else {
            return Err(missing(op, name));
        };
        check_depth(self.depth + 1)?;
        deeper(|| graph(self.means, parse(self.means.pool, text.get())?, self.depth + 1))?
            .into_nested()
    }

    fn invocation(
        &mut self,
        op: &str,
        given: &mut Arguments,
        sources: &mut Vec<schema::Integers>,
    ) -> Result<Invocation> {
        let unknown =
            || error!(Format, "there is no operation {op:?}. A newer Tenure may have written it.");
        let operation = catalogue::find(op).ok_or_else(unknown)?;
        let names: Vec<_> = operation.params.iter().map(|x| x.name.to_lower_camel_case()).collect();
        let (mut arguments, mut integers, mut drawn) = (Vec::new(), Vec::new(), None);
        for (param, name) in operation.params.iter().zip(&names) {
            arguments.push(match given.remove(name) {
                // These parameters took one axis in the first release.
                Some(Argument::Int(axis)) if param.kind == ParamKind::Pair => {
                    Value::List([axis][..].into())
                }
                Some(argument) => self.value(argument, &mut drawn)?,
                None if param.optional => Value::Absent,
                None if param.kind == ParamKind::Device => Value::Device(Device::Cpu),
                None => return Err(missing(op, name)),
            });
        }
        for schema::Integers { argument, part, value } in sources.drain(..) {
            let position = names.iter().position(|name| *name == argument);
            let position = position.ok_or_else(|| missing(op, &argument))?;
            arguments[position].clone().set_integers(part, &[1])?;
            self.array(value)?;
            integers.push(Integers { position, part });
        }
        let (draw, count) = drawn.unzip();
        count.flatten().map(|value| self.array(value)).transpose()?;
        Ok(Invocation { operation, arguments, scalars: Vec::new(), integers, draw })
    }

    fn value(
        &mut self,
        argument: Argument,
        drawn: &mut Option<(Draw, Option<usize>)>,
    ) -> Result<Value> {
        Ok(match argument {
            Argument::Array(n) => Value::Array(self.array(n)?),
            Argument::Arrays(numbers) => Value::Arrays(self.arrays(&numbers)?),
            Argument::Bool(flag) => Value::Number(Number::Bool(flag)),
            Argument::Int(int) => Value::Number(Number::Int(int)),
            Argument::Float(text) => Value::Number(Number::Float(
                text.parse().map_err(|_| error!(Format, "{text:?} is no number"))?,
            )),
            Argument::Text(text) => Value::Text(text),
            Argument::Dtype(name) => Value::DType(dtype(&name)?),
            Argument::Ints(list) => Value::List(list.into()),
            Argument::Index(items) => Value::Indices(
                items.into_iter().map(|item| self.selector(item)).collect::<Result<_>>()?,
            ),
            Argument::Stream { seed, draw, after } => {
                let (stream, is_counted) = (Stream { seed, draw }, after.is_some());
                *drawn = Some((Draw { stream, source: None, is_counted }, after));
                Value::Generator(Generator::new(0))
            }
            Argument::Graph(_) => return Err(error!(Format, "no operation takes a graph")),
        })
    }

    fn selector(&mut self, item: Item) -> Result<Selector> {
        Ok(Selector::Basic(match item {
            Item::Array(n) => return self.array(n).map(Selector::Array),
            Item::At(at) => Index::At(at),
            Item::Slice { start, stop, step } => Index::Slice { start, stop, step },
            Item::NewAxis => Index::NewAxis,
            Item::Ellipsis => Index::Ellipsis,
        }))
    }

    /// Takes the next operand.
    fn array(&mut self, n: usize) -> Result<Array> {
        self.operands.push(n);
        value(self.values, n).cloned()
    }

    fn arrays(&mut self, numbers: &[usize]) -> Result<Vec<Array>> {
        numbers.iter().map(|&n| self.array(n)).collect()
    }
}
