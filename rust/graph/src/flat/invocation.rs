//! A call of a catalogue operation, and the shapes and dtypes that it gives.

use heck::ToLowerCamelCase;
use tenure_backend::Outputs;
use tenure_ir::{DType, Result, ensure};
use tenure_memory::{Array, Pool};
use tenure_ops::catalogue::{Operation, Param};
use tenure_ops::{Context, ParamKind, Value};
use tenure_plan::{Builder, Draw, Scalar};

/// Its operands are the arrays among its arguments, then one for each of its `integers`, and then the
/// count of a counted draw.
#[derive(Clone)]
pub struct Invocation {
    /// What it calls.
    pub operation: &'static Operation,
    /// Each array in them is a placeholder for the next operand. A generator is a stand-in.
    pub arguments: Vec<Value>,
    /// In a trace, the positions of the numbers that came from scalars.
    pub(crate) scalars: Vec<(usize, Scalar)>,
    /// The arguments that are the elements of arrays.
    pub integers: Vec<Integers>,
    pub(crate) draw: Option<Draw>,
}

/// An argument, or a part of one, that is the elements of an array.
#[derive(Clone, Copy)]
pub struct Integers {
    /// That of the argument.
    pub position: usize,
    /// See [`Value::set_integers`].
    pub part: Option<usize>,
}

/// What a call would give.
pub(crate) struct Inferred {
    /// A placeholder for each result.
    pub(crate) results: Outputs,
    /// Whether it is more than elementwise work.
    pub(crate) costly: bool,
}

impl Invocation {
    /// The operands that are arrays among the arguments, those for the integers, and any count.
    pub fn split<'a, T>(&self, operands: &'a [T]) -> (&'a [T], &'a [T], Option<&'a T>) {
        let counts = usize::from(self.draw.is_some_and(|draw| draw.is_counted));
        let (arrays, rest) = operands.split_at(operands.len() - counts - self.integers.len());
        (arrays, &rest[..self.integers.len()], rest.get(self.integers.len()))
    }

    /// Gives its results for these `operands` at once.
    pub fn evaluate(&self, cx: Context, operands: &[Array]) -> Result<Outputs> {
        self.run(cx, &self.bind(cx, operands)?)
    }

    /// The arguments, with these operands. `cx` reads those that stand for integers.
    pub(crate) fn bind(&self, cx: Context, operands: &[Array]) -> Result<Vec<Value>> {
        let ((arrays, sources, _), mut arguments) = (self.split(operands), self.arguments.clone());
        let mut arrays = arrays.iter();
        for argument in &mut arguments {
            argument.for_each_array(|x| *x = arrays.next().expect("an operand for each").clone());
        }
        for (&Integers { position, part }, x) in self.integers.iter().zip(sources) {
            let Param { name, kind, .. } = self.operation.params[position];
            let mut set = || {
                ensure!(x.dtype().is_integer(), DType, "it needs integers, not {x:?}. Use astype.");
                ensure!(x.rank() <= 1, Shape, "it needs a number or a vector, not {x:?}");
                let integers = cx.read(x)?;
                integers.iter().try_for_each(|&n| check_range(n, x.dtype(), kind))?;
                arguments[position].set_integers(part, &integers)
            };
            set().map_err(|error| {
                error.about(name.to_lower_camel_case()).about(self.operation.java_name())
            })?;
        }
        Ok(arguments)
    }

    pub(crate) fn run(&self, cx: Context, arguments: &[Value]) -> Result<Outputs> {
        match self.operation.gives_list() {
            true => self.operation.run_all(cx, arguments).map(Outputs::from_vec),
            false => Ok([self.operation.run(cx, arguments)?].into()),
        }
    }

    /// Tries it on `arguments` whose arrays are placeholders. `None` if its shapes depend on elements.
    pub(crate) fn infer(
        &self,
        pool: &'static Pool,
        arguments: &[Value],
    ) -> Result<Option<Inferred>> {
        let trial = Builder::trial(pool);
        let results = self.run(Context::planning(&trial), arguments);
        if trial.lacked_elements() {
            return Ok(None);
        }
        let mut results = results?;
        results.iter_mut().filter(|x| !x.layout().covers(x.size())).for_each(|x| *x = spec(x));
        Ok(Some(Inferred { results, costly: trial.is_costly() }))
    }
}

/// Fails unless Java could have passed `n`, an element of `dtype`, for a parameter of this `kind`.
fn check_range(n: i64, dtype: DType, kind: ParamKind) -> Result<()> {
    ensure!(n >= 0 || dtype != DType::UInt64, Argument, "{} is out of range for a long", n as u64);
    let is_int = matches!(kind, ParamKind::Int | ParamKind::Axes | ParamKind::Pair);
    ensure!(!is_int || i32::try_from(n).is_ok(), Argument, "{n} is out of range for an int");
    Ok(())
}

/// A placeholder with the dtype and the shape of `x`, and nothing else of it.
pub(crate) fn spec(x: &Array) -> Array {
    let layout = x.layout().dense().expect("its shape is that of an array");
    Array::placeholder(0, x.dtype(), x.device(), layout)
}
