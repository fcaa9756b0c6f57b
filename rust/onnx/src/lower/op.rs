//! One node with its inputs, as an operator sees it.

use std::ops::Deref;
use std::sync::Arc;

use tenure_backend::read;
use tenure_ir::{DType, Number, Result, Tuple, ensure, error, shape};
use tenure_memory::{Allocator, Array};
use tenure_ops::{Context, Operand};

use super::machine::Machine;
use super::program::{Body, Node, Settings};
use super::value::{FEW, Value};

pub(crate) struct Op<'a> {
    pub(crate) cx: Context<'a>,
    pub(crate) machine: &'a Machine<'a>,
    pub(crate) node: &'a Node,
    pub(crate) inputs: Vec<Value>,
    /// Whether it runs at once.
    pub(crate) is_known: bool,
}

impl Deref for Op<'_> {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.node.settings
    }
}

/// An input of an elementwise operator.
pub(crate) enum Term {
    Array(Array),
    Number(Number),
}

impl<'a> From<&'a Term> for Operand<'a> {
    fn from(term: &'a Term) -> Self {
        match term {
            Term::Array(x) => x.into(),
            &Term::Number(number) => number.into(),
        }
    }
}

impl Op<'_> {
    pub(crate) fn value(&self, n: usize) -> &Value {
        self.inputs.get(n).unwrap_or(&Value::Nothing)
    }

    pub(crate) fn has(&self, n: usize) -> bool {
        !matches!(self.value(n), Value::Nothing)
    }

    /// An input whose elements are not needed, or are passed on as they are.
    pub(crate) fn peek(&self, n: usize) -> Result<&Array> {
        self.value(n).tensor()
    }

    /// `x`, as this node's context takes it.
    pub(crate) fn bring(&self, x: &Array) -> Result<Array> {
        if self.is_known { Ok(x.clone()) } else { self.machine.place(x) }
    }

    pub(crate) fn x(&self, n: usize) -> Result<Array> {
        self.bring(self.peek(n)?)
    }

    pub(crate) fn maybe(&self, n: usize) -> Result<Option<Array>> {
        self.has(n).then(|| self.x(n)).transpose()
    }

    pub(crate) fn all(&self) -> Result<Vec<Array>> {
        (0..self.inputs.len()).map(|n| self.x(n)).collect()
    }

    pub(crate) fn table(&self, n: usize) -> Result<Array> {
        self.bring(&self.node.tables[n])
    }

    pub(crate) fn sequence(&self, n: usize) -> Result<&[Array]> {
        match self.value(n) {
            Value::Sequence(all) => Ok(all),
            _ => Err(error!(Argument, "it needs a sequence where it has none")),
        }
    }

    /// `x` as a number, if it is one that is known, and broadcasting it adds no axis to so many.
    pub(crate) fn term_of(&self, x: &Array, rank: usize) -> Result<Term> {
        if x.is_placeholder() || x.size() != 1 || x.rank() > rank || x.dtype() == DType::UInt64 {
            return self.bring(x).map(Term::Array);
        }
        Ok(Term::Number(match x.dtype() {
            DType::Bool => Number::Bool(self.machine.integers(x)?[0] != 0),
            dtype if dtype.is_float() => Number::Float(self.floats_of(x)?[0]),
            _ => Number::Int(self.machine.integers(x)?[0]),
        }))
    }

    /// The first two inputs, of which one at most is a number. The other then has their dtype.
    pub(crate) fn terms(&self) -> Result<[Term; 2]> {
        let (a, b) = (self.peek(0)?, self.peek(1)?);
        let beside =
            |x: &Array, other: &Array| match x.dtype().promote(other.dtype()) == other.dtype() {
                true => self.term_of(x, other.rank()),
                false => self.bring(x).map(Term::Array),
            };
        Ok(match beside(b, a)? {
            number @ Term::Number(_) => [Term::Array(self.bring(a)?), number],
            array => [beside(a, b)?, array],
        })
    }

    /// The elements of an input, on which the rest of the plan then depends.
    pub(crate) fn ints(&self, n: usize) -> Result<Option<Vec<i64>>> {
        self.has(n).then(|| self.machine.integers(self.peek(n)?)).transpose()
    }

    /// Likewise, for one that is required.
    pub(crate) fn sizes(&self, n: usize) -> Result<Vec<i64>> {
        self.machine.integers(self.peek(n)?)
    }

    /// Likewise, for one that has one element.
    pub(crate) fn integer(&self, n: usize) -> Result<Option<i64>> {
        self.has(n).then(|| self.machine.integer(self.peek(n)?)).transpose()
    }

    /// Likewise, for a few floats that are settings, such as scales.
    pub(crate) fn floats_of(&self, x: &Array) -> Result<Vec<f64>> {
        const UNIT: f64 = (1u64 << 40) as f64;
        ensure!(
            x.size() <= 2 * FEW,
            Shape,
            "shape {} has too many elements for a setting",
            Tuple(x.shape())
        );
        if x.is_placeholder() {
            // A plan reads only integers. These are exact for a `float32` from 0.00001 to a million.
            let scaled = self.cx.mul(&self.cx.cast(x, DType::Float64)?, UNIT)?;
            return Ok(self
                .cx
                .read(&self.cx.cast(&scaled, DType::Int64)?)?
                .iter()
                .map(|&n| n as f64 / UNIT)
                .collect());
        }
        let mut floats = vec![0.0; x.size()];
        read(x, DType::Float64, 0, bytemuck::cast_slice_mut(&mut floats)).map(|()| floats)
    }

    /// One that runs at once, and so makes known tensors.
    pub(crate) fn host(&self) -> Context<'static> {
        Context::new(Allocator::Pool(self.machine.builder.pool()))
    }

    /// The attribute `axis`, for an array of this `rank`.
    pub(crate) fn axis(&self, default: i64, rank: usize) -> Result<usize> {
        shape::axis(self.int("axis", default), rank)
    }

    /// Whether anything reads an output.
    pub(crate) fn wants(&self, n: usize) -> bool {
        matches!(self.node.outputs.get(n), Some(Some(_)))
    }

    pub(crate) fn body(&self, name: &str) -> Result<&Arc<Body>> {
        let found = self.node.bodies.iter().find(|body| body.0 == name);
        found.map(|body| &body.1).ok_or_else(|| error!(Argument, "it has no {name}"))
    }

    /// What `steps` make of the first input, computed in `float32` at least and given back in its dtype.
    pub(crate) fn widely(&self, steps: &dyn Fn(Context, &Array) -> Result<Array>) -> Result<Array> {
        let x = self.x(0)?;
        self.cx.cast(&steps(self.cx, &self.cx.cast(&x, x.dtype().widened())?)?, x.dtype())
    }
}

/// The sizes of `x`, which must have `N`.
pub(crate) fn dims<const N: usize>(x: &Array) -> Result<[usize; N]> {
    x.shape()
        .try_into()
        .map_err(|_| error!(Shape, "it needs {N} axes, not shape {}", Tuple(x.shape())))
}

/// `x` under another shape, in which one size may be `REST`.
pub(crate) fn shaped(cx: Context, x: &Array, sizes: &[usize]) -> Result<Array> {
    let sizes = Vec::from_iter(sizes.iter().map(|&size| size as i64));
    tenure_ops::manipulation::reshape(cx, x, tenure_ops::Sizes(&sizes))
}

/// The size that makes a shape hold all the elements.
pub(crate) const REST: usize = usize::MAX;
