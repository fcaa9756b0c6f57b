//! What one step of a graph does, and the shapes and dtypes that it gives.

use std::sync::Arc;

use tenure_cpu::Stream;
use tenure_ir::{Result, Tuple, ensure, error};
use tenure_memory::{Array, Pool};

use super::{Graph, Scalar, spec};
use crate::catalogue::Operation;
use crate::plan::Builder;
use crate::primitive::Outputs;
use crate::{Context, Value};

pub(super) enum Call {
    Operation(Invocation),
    /// Passes on its one operand, as something that a gradient can be taken with respect to.
    Watch,
    /// Its operands are so many outputs, a cotangent for each, and then the watched arrays, whose
    /// gradients it gives.
    Gradient {
        outputs: usize,
    },
    /// Passes on its first operands, the `outputs` of a function of the next `arguments`. The leaves of
    /// `backward` are those outputs, a cotangent for each, and the remaining operands.
    Custom {
        backward: Arc<Graph>,
        outputs: usize,
        arguments: usize,
    },
}

/// A call of a catalogue operation.
#[derive(Clone)]
pub(super) struct Invocation {
    pub(super) operation: &'static Operation,
    /// Each array in them is a placeholder for the next operand. A generator is a stand-in.
    pub(super) arguments: Vec<Value>,
    /// In a trace, the positions of the numbers that came from scalars.
    pub(super) scalars: Vec<(usize, Scalar)>,
    pub(super) draw: Option<Draw>,
}

#[derive(Clone, Copy)]
pub(super) struct Draw {
    /// What it drew from when it was recorded.
    pub(super) stream: Stream,
    /// In a trace, the number of its generator, and how many draws of that came before.
    pub(super) source: Option<(usize, u64)>,
}

/// What a call would give.
pub(super) struct Forecast {
    pub(super) results: Outputs,
    /// Whether it is more than elementwise work.
    pub(super) costly: bool,
}

impl Invocation {
    /// The arguments, with these operands.
    pub(super) fn bind<'a>(&self, operands: impl IntoIterator<Item = &'a Array>) -> Vec<Value> {
        let (mut arguments, mut operands) = (self.arguments.clone(), operands.into_iter());
        for argument in &mut arguments {
            argument.for_each_array(|array| {
                *array = operands.next().expect("an operand for each array").clone()
            });
        }
        arguments
    }
}

/// Tries an operation on placeholders. `None` if its shapes depend on elements.
pub(super) fn forecast(
    pool: &'static Pool,
    operation: &Operation,
    arguments: &[Value],
) -> Result<Option<Forecast>> {
    let trial = Builder::trial(pool);
    let cx = Context::planning(&trial);
    let results = match operation.gives_list() {
        true => operation.run_all(cx, arguments).map(Outputs::from_vec),
        false => operation.run(cx, arguments).map(|result| [result].into()),
    };
    if trial.has_read_elements() {
        return Ok(None);
    }
    let mut results = results?;
    results.iter_mut().filter(|x| !x.layout().covers(x.size())).for_each(|x| *x = spec(x));
    Ok(Some(Forecast { results, costly: trial.is_costly() }))
}

impl Call {
    /// Its name, in snake case.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Operation(invocation) => invocation.operation.name(),
            Self::Watch => "watch",
            Self::Gradient { .. } => "gradient",
            Self::Custom { .. } => "custom_gradient",
        }
    }

    /// Those of its `operands` to which a gradient can flow from its results.
    pub(super) fn differentiated<'a, T>(&self, operands: &'a [T]) -> &'a [T] {
        match *self {
            Self::Operation(ref invocation) if !invocation.operation.passes_gradients() => &[],
            Self::Custom { outputs, arguments, .. } => &operands[outputs..][..arguments],
            _ => operands,
        }
    }

    /// As [`forecast`], for any call on these placeholders.
    pub(super) fn forecast(
        &self,
        pool: &'static Pool,
        operands: &[Array],
    ) -> Result<Option<Forecast>> {
        let malformed =
            || error!(Argument, "{} cannot have {} operands", self.name(), operands.len());
        let results = match *self {
            Self::Operation(ref invocation) => {
                return forecast(pool, invocation.operation, &invocation.bind(operands));
            }
            Self::Watch => {
                Some(operands).filter(|operands| operands.len() == 1).ok_or_else(malformed)?
            }
            Self::Gradient { outputs } => {
                let (given, watched) = outputs
                    .checked_mul(2)
                    .and_then(|n| operands.split_at_checked(n))
                    .ok_or_else(malformed)?;
                for (output, cotangent) in given.iter().zip(&given[outputs..]) {
                    ensure!(
                        output.shape() == cotangent.shape(),
                        Shape,
                        "an output of shape {} cannot have a cotangent of shape {}",
                        Tuple(output.shape()),
                        Tuple(cotangent.shape())
                    );
                }
                if let Some(x) = watched.iter().find(|x| !x.dtype().is_float()) {
                    return Err(error!(
                        DType,
                        "only floats have gradients, and an input is {x:?}. Choose the inputs to differentiate."
                    ));
                }
                watched
            }
            Self::Custom { ref backward, outputs, arguments } => {
                let closure =
                    operands.len().checked_sub(outputs).and_then(|n| n.checked_sub(arguments));
                closure.filter(|n| backward.leaves == 2 * outputs + n).ok_or_else(malformed)?;
                ensure!(
                    backward.outputs.len() == arguments,
                    Argument,
                    "a custom gradient gave {} arrays for {arguments} inputs",
                    backward.outputs.len()
                );
                &operands[..outputs]
            }
        };
        let costly = matches!(self, Self::Gradient { .. });
        Ok(Some(Forecast { results: results.iter().map(spec).collect(), costly }))
    }
}
