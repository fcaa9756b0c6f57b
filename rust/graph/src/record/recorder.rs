//! Recording one call of a catalogue operation, or of the user's own operator.

use std::any::Any;
use std::sync::Arc;

use smallvec::SmallVec;
use tenure_ir::{Dims, ErrorKind, Layout, Result};
use tenure_memory::{Allocator, Array};
use tenure_ops::catalogue::Operation;
use tenure_ops::{Context, Generator, Value};
use tenure_plan::{Operator, Scalar};

use super::cell::Cell;
use super::evaluate::evaluate;
use super::node::{History, Mode, Tensor};
use super::recording::Recording;
use crate::flat::graph::{Call, Guard};
use crate::flat::invocation::{Integers, Invocation};

/// Collects the operands of one call.
pub struct Recorder<'a> {
    recording: &'a Recording,
    operation: &'static Operation,
    operands: SmallVec<[Tensor; 2]>,
    scalars: Vec<(usize, Scalar)>,
    integers: Vec<(Integers, Tensor)>,
}

impl Recording {
    /// Begins a call.
    pub fn call(&self, operation: &'static Operation) -> Recorder<'_> {
        let (operands, scalars, integers) = Default::default();
        Recorder { recording: self, operation, operands, scalars, integers }
    }

    /// Records a call of `operator`, and gives its results.
    pub fn operate(&self, operator: Arc<dyn Operator>, inputs: &[Cell]) -> Result<Vec<Cell>> {
        let node = self.apply(Call::Operator(operator).into(), self.tensors(inputs)?)?;
        Ok(node.results().map(Cell::recorded).collect())
    }

    /// Holds on to `keepsake` for as long as any of its results may yet be computed.
    pub fn keep(&self, keepsake: Box<dyn Any + Send + Sync>) {
        self.outermost().origin.keepsake.get_or_init(|| keepsake);
    }
}

impl Recorder<'_> {
    /// Takes the next array of the call, and gives what stands for it among the arguments.
    pub fn array(&mut self, cell: &Cell) -> Result<Array> {
        let tensor = self.recording.tensor(cell)?;
        let spec = tensor.spec().clone();
        self.operands.push(tensor);
        Ok(spec)
    }

    /// Takes a scalar as the argument at `position`, and gives that argument.
    pub fn scalar(&mut self, position: usize, scalar: &Scalar) -> Value {
        if self.recording.outermost().origin.mode == Mode::Trace {
            self.scalars.push((position, scalar.clone()));
        }
        Value::Number(scalar.get())
    }

    /// Has the elements of `cell` take the place of the argument at `position`, or of a `part` of it,
    /// each time that the call is made. See [`Value::set_integers`].
    pub fn integers(&mut self, position: usize, part: Option<usize>, cell: &Cell) -> Result<()> {
        self.integers.push((Integers { position, part }, self.recording.tensor(cell)?));
        Ok(())
    }

    /// Records the call, and gives its results.
    pub fn record(self, mut arguments: Vec<Value>) -> Result<SmallVec<[Cell; 1]>> {
        let Self { recording, operation, mut operands, scalars, integers } = self;
        let pool = recording.origin.pool;
        pool.admit(0)?;
        let generator = arguments.iter_mut().find_map(|argument| match argument {
            Value::Generator(generator) => Some(std::mem::replace(generator, Generator::new(0))),
            _ => None,
        });
        let (integers, sources): (Vec<_>, Vec<_>) = integers.into_iter().unzip();
        let mut invocation = Invocation { operation, arguments, scalars, integers, draw: None };
        let inferred = if sources.is_empty() {
            invocation.infer(pool, &invocation.arguments).or_else(|error| {
                match recording.origin.mode {
                    // The body may be there to be skipped when an array is empty. Its plan will tell.
                    Mode::Body => {
                        invocation.infer(pool, &filled(&invocation.arguments)).or(Err(error))
                    }
                    _ => Err(error),
                }
            })
        } else {
            let arrays = operands.iter().map(|operand| operand.spec().clone());
            let known: Vec<_> = arrays.chain(evaluate(&sources)?).collect();
            invocation.infer(pool, &invocation.bind(Context::new(Allocator::Pool(pool)), &known)?)
        };
        // The caller may catch it, and so learn something of the sizes.
        let inferred = inferred.inspect_err(|error| {
            if matches!(error.kind(), ErrorKind::Shape | ErrorKind::Index | ErrorKind::Argument) {
                recording.fix_in_trace(&operands, Guard::ALL);
            }
        })?;
        operands.extend(sources);
        if let Some(generator) = generator {
            let (draw, count) = recording.draw(&generator)?;
            invocation.draw = Some(draw);
            operands.extend(count);
        }
        let call = Arc::new(Call::Operation(invocation));
        let node = recording.record(History { call, operands, span: Vec::new() }, inferred)?;
        Ok(node.results().map(Cell::recorded).collect())
    }
}

/// The same arguments, with one element along each axis of an array that has none.
fn filled(arguments: &[Value]) -> Vec<Value> {
    let fill = |x: &mut Array| {
        if let Ok(layout) =
            Layout::contiguous(&Dims::from_iter(x.shape().iter().map(|&n| n.max(1))))
        {
            *x = x.view(layout);
        }
    };
    let mut arguments = arguments.to_vec();
    arguments.iter_mut().for_each(|argument| argument.for_each_array(fill));
    arguments
}
