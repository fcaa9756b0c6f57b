//! Running a graph's operations on placeholders, so that they list their primitives.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;
use tenure_cpu::Stream;
use tenure_ir::{DType, Device, Number, Result, cancel};
use tenure_memory::{Allocator, Array, Pool};

use super::call::{Call, Draw, Invocation};
use super::nesting::deeper;
use super::{Graph, Scalar};
use crate::catalogue::camel_case;
use crate::generator::later;
use crate::gradient::gradients;
use crate::plan::{Builder, Marker};
use crate::primitive::Outputs;
use crate::{Context, ParamKind, Value};

pub(super) struct Lowering<'a> {
    pub(super) builder: Builder,
    /// For a compiled function, the first stream of this call from each of its generators.
    firsts: Option<&'a [Option<Stream>]>,
    pub(super) bindings: RefCell<Bindings>,
    /// The placeholder of each scalar that is a leaf.
    numbers: RefCell<Vec<Array>>,
    /// Whether it failed because the graph does not hold at these sizes.
    pub(super) broke_guard: Cell<bool>,
}

/// What a plan needs with each run, besides its arrays.
#[derive(Default)]
pub(super) struct Bindings {
    /// Those that follow the other leaves, as arrays of rank 0 on these devices.
    pub(super) scalars: Vec<(Scalar, Device)>,
    /// Those that it takes to have these values.
    pub(super) assumed: Vec<(Scalar, Number)>,
    /// One for each stream.
    pub(super) draws: Vec<Draw>,
}

impl Draw {
    /// Its stream in a call whose generators begin at `firsts`.
    pub(super) fn stream(self, firsts: &[Option<Stream>]) -> Stream {
        let fresh = self
            .source
            .and_then(|(generator, earlier)| Some(later((*firsts.get(generator)?)?, earlier)));
        fresh.unwrap_or(self.stream)
    }
}

impl Scalar {
    pub(super) fn to_array(&self, pool: &'static Pool, device: Device) -> Result<Array> {
        let number = self.get();
        Context::new(Allocator::Pool(pool)).on(device)?.fill(number.dtype(), &[], number.into())
    }
}

impl<'a> Lowering<'a> {
    /// Without `firsts`, scalars and generators are as they were when recorded.
    pub(super) fn new(pool: &'static Pool, firsts: Option<&'a [Option<Stream>]>) -> Self {
        let builder = Builder::new(pool);
        Self {
            builder,
            firsts,
            bindings: RefCell::default(),
            numbers: RefCell::default(),
            broke_guard: false.into(),
        }
    }

    /// A placeholder for every value, given those of the leaves.
    pub(super) fn lower(&self, graph: &Graph, mut values: Vec<Array>) -> Result<Vec<Array>> {
        let admit = |expected, actual: &[Array]| {
            graph.admits(expected, actual).inspect_err(|_| self.broke_guard.set(true))
        };
        admit(0..graph.leaves, &values)?;
        self.builder.pool.admit(size_of_val(&graph.values[..]))?;
        values.reserve(graph.values.len() - graph.leaves);
        for step in &graph.steps {
            // A step that only makes views lists nothing, and yet takes time and memory.
            cancel::poll(1000);
            self.builder.pool.admit(0)?;
            let operands: SmallVec<[Array; 4]> =
                step.operands.iter().map(|&value| values[value].clone()).collect();
            self.builder.begin(step.call.name(), operands.iter());
            let results = self.step(&step.call, &operands)?;
            admit(step.results.clone(), &results)
                .map_err(|error| error.about(camel_case(step.call.name())))?;
            values.extend(results);
        }
        Ok(values)
    }

    fn step(&self, call: &Call, operands: &[Array]) -> Result<Outputs> {
        if let Call::Operation(invocation) = call {
            return self.invoke(invocation, operands);
        }
        call.forecast(self.builder.pool, operands)?;
        match *call {
            Call::Gradient { outputs } => {
                let (given, watched) = operands.split_at(2 * outputs);
                let lower = |graph: &Graph, leaves| {
                    let values = deeper(|| self.lower(graph, leaves))?;
                    Ok(graph.outputs.iter().map(|&value| values[value].clone()).collect())
                };
                Ok(gradients(&self.builder, &lower, given.split_at(outputs), watched)?.into())
            }
            Call::Custom { ref backward, outputs, arguments } => self.builder.mark(
                Marker::Custom { backward: backward.clone(), arguments },
                operands,
                outputs,
            ),
            _ => self.builder.mark(Marker::Watch, operands, 1),
        }
    }

    fn invoke(&self, invocation: &Invocation, operands: &[Array]) -> Result<Outputs> {
        let (operation, mut arguments) = (invocation.operation, invocation.bind(operands));
        if let Some(draw) = invocation.draw {
            self.builder.add_stream(draw.stream(self.firsts.unwrap_or_default()));
            self.bindings.borrow_mut().draws.push(draw);
        }
        for (position, scalar) in invocation.scalars.iter().filter(|_| self.firsts.is_some()) {
            let may_vary = always_fits(invocation, *position, scalar.get().dtype(), operands);
            arguments[*position] = self.scalar(scalar, may_vary, operands)?;
        }
        let cx = Context::planning(&self.builder);
        match operation.gives_list() {
            true => operation.run_all(cx, &arguments).map(Outputs::from_vec),
            false => Ok([operation.run(cx, &arguments)?].into()),
        }
    }

    /// A scalar is a leaf where any value of it would do. Where its value might be out of range, or
    /// decide a shape, the plan is for that value alone.
    fn scalar(&self, scalar: &Scalar, may_vary: bool, operands: &[Array]) -> Result<Value> {
        let (number, bindings) = (scalar.get(), &mut *self.bindings.borrow_mut());
        if !may_vary {
            bindings.assumed.push((scalar.clone(), number));
            return Ok(Value::Number(number));
        }
        let (numbers, device) = (&mut *self.numbers.borrow_mut(), operands[0].device());
        if let Some(n) =
            bindings.scalars.iter().position(|other| other.0.is(scalar) && other.1 == device)
        {
            return Ok(Value::Array(numbers[n].clone()));
        }
        let leaf = self.builder.leaf(scalar.to_array(self.builder.pool, device)?, false).weakened();
        bindings.scalars.push((scalar.clone(), device));
        numbers.push(leaf.clone());
        Ok(Value::Array(leaf))
    }
}

/// Whether every number of `dtype` is in range as the argument at `position`.
fn always_fits(invocation: &Invocation, position: usize, dtype: DType, operands: &[Array]) -> bool {
    let params = invocation.operation.params;
    let holds = |x: &Array| x.dtype().is_float() || x.dtype() == dtype;
    let is_numeric = |x: &&Array| x.dtype() != DType::Bool;
    // The first array need not be the one that it meets: in `where`, that is the condition.
    let mut fellows = params.iter().zip(&invocation.arguments).filter_map(|pair| match pair {
        (param, Value::Array(x)) if param.kind == ParamKind::Operand => Some(x).filter(is_numeric),
        _ => None,
    });
    params[position].kind == ParamKind::Operand
        && dtype != DType::Bool
        && operands.iter().find(is_numeric).is_some_and(holds)
        && fellows.all(holds)
}
