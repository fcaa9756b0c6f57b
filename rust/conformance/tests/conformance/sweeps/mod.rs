//! Properties that must hold for every operation of a kind, tried on extreme arguments.

mod empty;
mod large;
mod messages;
mod narrow;
mod numbers;
mod scalars;

use tenure_graph::{Cell, Compiled, Mode, Recording, Scalar};
use tenure_ir::{DType, Number, Result};
use tenure_memory::Array;
use tenure_ops::catalogue::{self, Operation, Param};
use tenure_ops::{Context, Generator, ParamKind, Value};

use crate::DEVICE;
use crate::cases::{arrays_in, call_compiled};
use crate::plain::Plain;
use crate::views::View;

/// A dense array whose elements repeat `values`.
fn array(cx: Context, dtype: DType, shape: &[usize], values: &[f64]) -> Value {
    Value::Array(View::Dense.of(cx, &Plain::from_fn(dtype, shape, |i| values[i % values.len()])))
}

fn int(value: i64) -> Value {
    Value::Number(Number::Int(value))
}

fn float(value: f64) -> Value {
    Value::Number(Number::Float(value))
}

fn list(values: &[i64]) -> Value {
    Value::List(values.into())
}

/// What a caller who leaves `param` out gets, if that is allowed.
fn left_out(param: &Param) -> Option<Value> {
    Some(match (param.kind, param.default) {
        (ParamKind::Device, _) => Value::Device(*DEVICE),
        (ParamKind::Generator, _) => Value::Generator(Generator::new(7)),
        (_, None) => return param.optional.then_some(Value::Absent),
        (ParamKind::Text, Some(text)) => Value::Text(text.trim_matches('"').into()),
        (ParamKind::Flag, Some(flag)) => Value::Number(Number::Bool(flag == "true")),
        (ParamKind::Pair, Some(size)) => list(&[size.parse().unwrap()]),
        (_, Some(number)) => number.parse().map_or_else(|_| float(number.parse().unwrap()), int),
    })
}

/// An operation with all its arguments.
struct Call {
    operation: &'static Operation,
    arguments: Vec<Value>,
}

impl Call {
    /// The operation of this name in Java, with its first arguments. It leaves out the rest.
    fn new(name: &str, first: impl IntoIterator<Item = Value>) -> Self {
        let (operation, mut first) = (catalogue::find(name).unwrap(), first.into_iter());
        let argument = |param: &Param| {
            let given = (param.kind != ParamKind::Device).then(|| first.next()).flatten();
            given.or_else(|| left_out(param)).unwrap()
        };
        Self { operation, arguments: operation.params.iter().map(argument).collect() }
    }

    fn eager(&self, cx: Context) -> Result<Vec<Array>> {
        self.operation.run_all(cx, &self.arguments)
    }

    fn compiled(&self, cx: Context) -> Result<Vec<Array>> {
        self.through(cx, &Compiled::new(false), &[])
    }

    /// Calls `function`, and traces it if need be, with `scalars` as the arguments at their positions.
    fn through(
        &self,
        cx: Context,
        function: &Compiled,
        scalars: &[(usize, &Scalar)],
    ) -> Result<Vec<Array>> {
        let mut arguments = self.arguments.clone();
        let arrays = Vec::from_iter(arguments.iter_mut().flat_map(arrays_in).map(|x| x.clone()));
        let inputs = Vec::from_iter(arrays.iter().cloned().map(Cell::new));
        if let Some(results) = call_compiled(cx, function, &inputs)? {
            return Ok(results);
        }
        let trace = Recording::new(cx.allocator().pool(), Mode::Trace);
        let (mut call, cells) = (trace.call(self.operation), trace.add_inputs(arrays)?);
        for (array, cell) in arguments.iter_mut().flat_map(arrays_in).zip(&cells) {
            *array = call.array(cell)?;
        }
        for &(position, scalar) in scalars {
            arguments[position] = call.scalar(position, scalar);
        }
        trace.set_returned(&call.record(arguments)?)?;
        function.install(&trace)?;
        let results = call_compiled(cx, function, &inputs)?;
        Ok(results.unwrap_or_else(|| panic!("{} was traced for these", self.operation.name())))
    }

    /// The first result, eager and then compiled.
    fn both_ways(&self, cx: Context) -> [Plain; 2] {
        [self.eager(cx), self.compiled(cx)].map(|results| Plain::of(&results.unwrap()[0]))
    }
}
