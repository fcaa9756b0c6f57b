//! Running a graph's operations on placeholders, so that they emit their primitives.

use std::sync::Arc;

use smallvec::SmallVec;
use tenure_backend::Outputs;
use tenure_ir::{DType, Error, Result, cancel, ensure, error};
use tenure_memory::{Array, Pool};
use tenure_ops::{Context, ParamKind, Value};
use tenure_plan::{Builder, Marker, Routine};
use tenure_transforms::Draws;

use super::graph::{Call, Graph, deeper};
use super::invocation::{Inferred, Invocation, spec};
use super::mapping;

impl Routine for Graph {
    fn emit(&self, builder: &Builder, leaves: Vec<Array>) -> Result<Vec<Array>> {
        let values = deeper(|| self.lower(builder, leaves))?;
        Ok(self.outputs.iter().map(|&value| values[value].clone()).collect())
    }
}

/// A graph that takes and gives the pairs of its complex arrays.
struct OnPairs(Arc<Graph>);

impl Routine for OnPairs {
    fn emit(&self, builder: &Builder, leaves: Vec<Array>) -> Result<Vec<Array>> {
        let outputs = self
            .0
            .emit(builder, unpaired(builder, leaves, &self.0.values, Context::view_as_complex)?)?;
        Ok(outputs.into_iter().map(Array::into_pairs).collect())
    }
}

/// Makes a complex array of each of the real `arrays` whose fellow in `like` is one.
fn unpaired<'a>(
    builder: &'a Builder,
    mut arrays: Vec<Array>,
    like: &[Array],
    join: impl Fn(Context<'a>, &Array) -> Result<Array>,
) -> Result<Vec<Array>> {
    for (x, _) in arrays.iter_mut().zip(like).filter(|(_, like)| like.dtype().is_complex()) {
        *x = join(Context::planning(builder).on(x.device())?, x)?;
    }
    Ok(arrays)
}

impl Graph {
    /// A placeholder for every value, given those of the leaves.
    pub(crate) fn lower(&self, builder: &Builder, mut values: Vec<Array>) -> Result<Vec<Array>> {
        self.admits(0..self.leaves, &values).map_err(Error::breaking_guard)?;
        builder.pool().admit(2 * size_of_val(&self.values[..]))?;
        values.reserve(self.values.len() - self.leaves);
        let mut uses = vec![0; self.values.len()];
        let operands = self.steps.iter().flat_map(|step| &step.operands);
        operands.chain(&self.outputs).for_each(|&value| uses[value] += 1);
        values.iter().zip(&uses).for_each(|(x, &uses)| builder.expect_uses(x, uses));
        for step in &self.steps {
            // A step that only makes views emits nothing, and yet takes time and memory.
            cancel::poll(1000);
            builder.pool().admit(0)?;
            let operands: SmallVec<[Array; 4]> =
                step.operands.iter().map(|&value| values[value].clone()).collect();
            let results = step.call.emit(builder, &operands)?;
            self.admits(step.results.clone(), &results)
                .map_err(|error| error.about(step.call.java_name()).breaking_guard())?;
            operands.iter().for_each(|x| builder.expect_uses(x, -1));
            for x in results {
                builder.expect_uses(&x, uses[values.len()]);
                values.push(x);
            }
        }
        self.outputs.iter().for_each(|&value| builder.expect_uses(&values[value], -1));
        Ok(values)
    }
}

impl Call {
    /// Adds its instructions for these placeholders, and gives its results.
    pub(crate) fn emit(&self, builder: &Builder, operands: &[Array]) -> Result<Outputs> {
        builder.begin(self.name());
        let gives =
            |graph: &Graph| graph.outputs.iter().map(|&n| graph.values[n].clone()).collect();
        let like: Vec<_> = match self {
            Self::Operation(invocation) => return invoke(builder, invocation, operands),
            Self::Model(model) => {
                return builder
                    .relaxed(|| model.emit(builder, operands.to_vec()))
                    .map(Outputs::from_vec);
            }
            Self::Operator(operator) => {
                return Context::planning(builder)
                    .operate(operator, operands)
                    .map(Outputs::from_vec);
            }
            Self::Cond([graph, _])
            | Self::While([_, graph], _)
            | Self::Scan { step: graph, .. }
            | Self::Map { body: graph, .. }
            | Self::Recompute(graph) => gives(graph),
            _ => self.derivative_like(operands)?,
        };
        self.check_complex(operands, &like).map_err(|error| error.about(self.java_name()))?;
        // Markers, gradients and bodies know only real arrays.
        let pairs = Vec::from_iter(operands.iter().map(Array::pairs));
        let results = match *self {
            Self::Watch => builder.mark(Marker::Watch, &pairs, 1)?.into_vec(),
            Self::Gradient { .. } | Self::Tangent { .. } | Self::Jacobian { .. } => {
                self.emit_derivative(builder, operands)?
            }
            Self::Custom { ref backward, outputs, arguments } => {
                let rule = builder.add_routine(Arc::new(OnPairs(backward.clone())));
                builder.mark(Marker::Custom { rule, arguments }, &pairs, outputs)?.into_vec()
            }
            _ => self.emit_control(builder, &pairs).map_err(|e| e.about(self.java_name()))?,
        };
        Ok(unpaired(builder, results, &like, |cx, pairs| cx.complex_of(pairs.clone()))?.into())
    }

    /// Refuses what would pass, or be blamed on a shape, once complex arrays are pairs.
    fn check_complex(&self, operands: &[Array], results: &[Array]) -> Result<()> {
        let differ = |(a, b): &(&Array, &Array)| a.dtype().is_complex() != b.dtype().is_complex();
        let (state, test) = match self {
            Self::Cond([_, other]) => {
                let others = other.outputs.iter().map(|&n| &other.values[n]);
                if let Some((a, b)) = results.iter().zip(others).find(differ) {
                    return Err(error!(
                        DType,
                        "one branch gives {a:?}, and the other {b:?}. Use astype."
                    ));
                }
                (0, operands.first())
            }
            Self::While([test, _], state) => {
                (*state, test.outputs.first().map(|&n| &test.values[n]))
            }
            Self::Scan { state, .. } => (*state, None),
            _ => return Ok(()),
        };
        ensure!(test.is_none_or(|x| !x.dtype().is_complex()), DType, "the test cannot be complex");
        operands.iter().zip(results).take(state).find(differ).map_or(Ok(()), |(old, new)| {
            Err(error!(
                DType,
                "an array of the state is {old:?}, and a turn makes it {new:?}. Use astype."
            ))
        })
    }

    fn emit_control(&self, builder: &Builder, operands: &[Array]) -> Result<Vec<Array>> {
        let routines = |graphs: &[Arc<Graph>; 2]| {
            graphs.clone().map(|x| Arc::new(OnPairs(x)) as Arc<dyn Routine>)
        };
        match (self, operands) {
            (Self::Cond(branches), [test, rest @ ..]) => {
                tenure_plan::cond(builder, test, routines(branches), rest)
            }
            (&Self::While(ref graphs, state), _) if state <= operands.len() => {
                tenure_plan::while_loop(builder, routines(graphs), state, operands)
            }
            (&Self::Scan { ref step, state, sequences }, _)
                if sequences > 0 && state.saturating_add(sequences) <= operands.len() =>
            {
                let length = operands[state].shape().first().copied();
                let none = || error!(Shape, "a sequence needs an axis, and one has rank 0");
                let sizes = [state, sequences, length.ok_or_else(none)?];
                let mut results =
                    tenure_plan::scan(builder, Arc::new(OnPairs(step.clone())), sizes, operands)?;
                results.truncate(results.len() - state);
                Ok(results)
            }
            (&Self::Map { ref body, counts, mapped }, _)
                if mapped > 0 && counts.saturating_add(mapped) <= operands.len() =>
            {
                let draws = if body.nesting.draws { Draws::Own } else { Draws::Shared };
                mapping::emit(builder, &OnPairs(body.clone()), draws, [counts, mapped], operands)
            }
            (Self::Recompute(body), _) if builder.is_watched() => {
                tenure_plan::block(builder, Arc::new(OnPairs(body.clone())), operands)
            }
            (Self::Recompute(body), _) => OnPairs(body.clone()).emit(builder, operands.to_vec()),
            _ => Err(error!(Argument, "it cannot have {} operands", operands.len())),
        }
    }

    /// What it gives for operands like these, or `None` if that depends on elements. It may use those
    /// of an operand that is no placeholder.
    pub(crate) fn infer(
        &self,
        pool: &'static Pool,
        operands: &[Array],
    ) -> Result<Option<Inferred>> {
        match self {
            Self::Operation(invocation) if invocation.integers.is_empty() => {
                let (trial, specs) = (Builder::trial(pool), operands.iter().map(spec));
                let arguments =
                    invocation.bind(Context::planning(&trial), &Vec::from_iter(specs))?;
                invocation.infer(pool, &arguments)
            }
            Self::Watch
            | Self::Custom { .. }
            | Self::Gradient { .. }
            | Self::Tangent { .. }
            | Self::Jacobian { .. } => Ok(Some(Inferred {
                results: self.derivative_like(operands)?.iter().map(spec).collect(),
                costly: self.ends(operands).is_some(),
            })),
            _ => {
                let builder = Builder::without_values(pool);
                let given = |x: &Array| match x.is_placeholder() {
                    true => builder.leaf(x, Default::default()),
                    false => builder.constant(x.clone()),
                };
                let results = self.emit(&builder, &Vec::from_iter(operands.iter().map(given)));
                if builder.lacked_elements() {
                    return Ok(None);
                }
                let costly = self.is_control() || builder.is_costly();
                Ok(Some(Inferred { results: results?.iter().map(spec).collect(), costly }))
            }
        }
    }
}

fn invoke(builder: &Builder, invocation: &Invocation, operands: &[Array]) -> Result<Outputs> {
    let (cx, (arrays, _, count)) = (Context::planning(builder), invocation.split(operands));
    let mut arguments = invocation.bind(cx, operands)?;
    if let Some(draw) = invocation.draw {
        let is_count = |x: &Array| (x.dtype(), x.rank()) == (DType::Int64, 0);
        ensure!(count.is_none_or(is_count), Argument, "a count of draws must be one int64");
        builder.set_draw(draw, count.cloned());
    }
    // A scalar is a leaf where any value of it would do. Where its value might be out of range, or
    // decide a shape, the plan is for that value alone.
    for (position, scalar) in &invocation.scalars {
        arguments[*position] =
            match always_fits(invocation, *position, scalar.get().dtype(), arrays) {
                true => Value::Array(builder.scalar(scalar, arrays[0].device())?),
                false => Value::Number(builder.assume(scalar)),
            };
    }
    invocation.run(cx, &arguments)
}

/// Whether every number of `dtype` is in range as the argument at `position`.
fn always_fits(invocation: &Invocation, position: usize, dtype: DType, operands: &[Array]) -> bool {
    let params = invocation.operation.params;
    let holds = |x: &Array| x.dtype().is_inexact() || x.dtype() == dtype;
    let is_numeric = |x: &&Array| x.dtype() != DType::Bool;
    // The first array need not be the one that it meets: in `where`, that is the condition.
    let mut fellows = params.iter().zip(&invocation.arguments).filter_map(|pair| match pair {
        (param, Value::Array(x)) if param.kind == ParamKind::Operand => Some(x).filter(is_numeric),
        _ => None,
    });
    params[position].written == "Operand"
        && dtype != DType::Bool
        && operands.iter().find(is_numeric).is_some_and(holds)
        && fellows.all(holds)
}
