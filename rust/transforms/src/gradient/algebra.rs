//! Arithmetic in which a rule reads as its formula does.

use std::cell::{Cell, RefCell};
use std::ops::{Add, Div, Mul, Neg, Sub};

use tenure_ir::{
    BinaryOp, CompareOp, DType, Dims, Error, Number, Primitive, ReduceOp, Result, UnaryOp, error,
    shape,
};
use tenure_memory::Array;
use tenure_ops::{Context, Operand, Pair, linalg, manipulation};

/// Holds the arrays of one rule, which all compute in one dtype, and the first error.
pub(super) struct Algebra<'a> {
    pub(super) cx: Context<'a>,
    pub(super) dtype: DType,
    arrays: RefCell<Vec<Array>>,
    error: Cell<Option<Error>>,
}

/// An array or a number. An error stays hidden in it until [`Term::finish`].
///
/// `*` is [`BinaryOp::Chain`]: zero times anything is zero. The same holds in [`Term::matmul`].
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    algebra: &'a Algebra<'a>,
    value: Value,
}

#[derive(Clone, Copy)]
enum Value {
    Array(usize),
    Number(Number),
    Failed,
}

/// The cotangent of each input of an instruction, as far as it has one.
pub(super) type Cotangents<'a> = Vec<Option<Term<'a>>>;

impl<'a> Algebra<'a> {
    pub(super) fn new(cx: Context<'a>, dtype: DType) -> Self {
        Self { cx, dtype, arrays: RefCell::default(), error: Cell::new(None) }
    }

    pub(super) fn array(&'a self, array: &Array) -> Term<'a> {
        self.result(Ok(array.clone()))
    }

    pub(super) fn number(&'a self, number: f64) -> Term<'a> {
        self.operand(Number::Float(number).into())
    }

    pub(super) fn operand(&'a self, operand: Operand) -> Term<'a> {
        match operand {
            Operand::Array(array) => self.array(array),
            Operand::Number(number) => Term { algebra: self, value: Value::Number(number) },
        }
    }

    pub(super) fn full(&'a self, shape: &[usize], value: f64) -> Term<'a> {
        self.result(self.cx.fill(self.dtype, shape, Number::Float(value).into()))
    }

    /// The positions from 0 up to `len`, with `after` axes of size 1 behind them.
    pub(super) fn positions(&'a self, len: usize, after: usize) -> Term<'a> {
        let mut shape = Dims::from_elem(1, after + 1);
        shape[0] = len;
        self.result(self.cx.ramp(DType::Int64, len, Number::Int(0), Number::Int(1))).reshape(&shape)
    }

    pub(super) fn result(&'a self, result: Result<Array>) -> Term<'a> {
        let value = match result {
            Ok(array) => {
                let mut arrays = self.arrays.borrow_mut();
                arrays.push(array);
                Value::Array(arrays.len() - 1)
            }
            Err(error) => {
                self.error.set(self.error.take().or(Some(error)));
                Value::Failed
            }
        };
        Term { algebra: self, value }
    }
}

/// A term, or a number that becomes one.
pub(super) trait Lift<'a> {
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> Lift<'a> for Term<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Lift<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.algebra.number(self)
    }
}

impl<'a> Term<'a> {
    /// The array, or the first error of the rule.
    pub(super) fn finish(self) -> Result<Array> {
        let Algebra { cx, dtype, arrays, error, .. } = self.algebra;
        match self.value {
            Value::Array(n) => Ok(arrays.borrow()[n].clone()),
            Value::Number(number) => cx.fill(*dtype, &[], number.into()),
            Value::Failed => {
                Err(error.take().unwrap_or_else(|| error!(Internal, "an error was lost")))
            }
        }
    }

    /// Applies any operation.
    pub(super) fn then(self, f: impl FnOnce(Context, &Array) -> Result<Array>) -> Self {
        self.algebra.result(self.finish().and_then(|x| f(self.algebra.cx, &x)))
    }

    /// Applies any operation on two arrays.
    pub(super) fn with(
        self,
        other: Self,
        f: impl FnOnce(Context, &Array, &Array) -> Result<Array>,
    ) -> Self {
        self.then(|cx, a| f(cx, a, &other.finish()?))
    }

    /// Calls `f` with it as an operand, so that a number stays one.
    fn lend<T>(self, f: impl FnOnce(Operand) -> Result<T>) -> Result<T> {
        match self.value {
            Value::Number(number) => f(number.into()),
            _ => f((&self.finish()?).into()),
        }
    }

    pub(super) fn apply(self, op: UnaryOp) -> Self {
        self.then(|cx, x| cx.unary(op, self.algebra.dtype, x))
    }

    pub(super) fn combine(self, op: BinaryOp, other: impl Lift<'a>) -> Self {
        let Algebra { cx, dtype, .. } = *self.algebra;
        self.algebra.result(self.lend(|a| other.beside(self).lend(|b| cx.binary(op, dtype, a, b))))
    }

    /// Compares two arrays of positions as they are, and anything else in the rule's dtype.
    fn compare(self, op: CompareOp, other: Self) -> Self {
        let Algebra { cx, dtype, .. } = *self.algebra;
        let is_position = |x: Operand| matches!(x, Operand::Array(x) if x.dtype() == DType::Int64);
        let dtype = |a: Operand, b: Operand| {
            if is_position(a) && is_position(b) { DType::Int64 } else { dtype }
        };
        self.algebra.result(self.lend(|a| other.lend(|b| cx.compare(op, dtype(a, b), a, b))))
    }

    pub(super) fn equal(self, other: impl Lift<'a>) -> Self {
        self.compare(CompareOp::Equal, other.beside(self))
    }

    pub(super) fn less(self, other: impl Lift<'a>) -> Self {
        self.compare(CompareOp::Less, other.beside(self))
    }

    /// `yes` where this is true, and `no` elsewhere.
    pub(super) fn pick(self, yes: impl Lift<'a>, no: impl Lift<'a>) -> Self {
        let (yes, no, dtype) = (yes.beside(self), no.beside(self), self.algebra.dtype);
        self.then(|cx, condition| yes.lend(|a| no.lend(|b| cx.select(dtype, condition, a, b))))
    }

    /// Itself, with `other` in place of NaN.
    pub(super) fn unless_nan(self, other: Self) -> Self {
        self.equal(self).pick(self, other)
    }

    pub(super) fn square(self) -> Self {
        self.combine(BinaryOp::Multiply, self)
    }

    /// Reduces `axes`, which stay with size 1.
    pub(super) fn reduce(self, op: ReduceOp, axes: &[usize]) -> Self {
        self.then(|cx, x| {
            let mut shape = Dims::from_slice(x.shape());
            axes.iter().for_each(|&axis| shape[axis] = 1);
            cx.reduce(op, self.algebra.dtype, x, axes, &shape)
        })
    }

    pub(super) fn sum(self, axes: &[usize]) -> Self {
        self.reduce(ReduceOp::Sum, axes)
    }

    /// The cotangent of what this is the softmax of, over `axes`, given its own.
    pub(super) fn through_softmax(self, g: Self, axes: &[usize]) -> Self {
        self * (g - (g * self).sum(axes))
    }

    pub(super) fn reshape(self, shape: &[usize]) -> Self {
        self.then(|cx, x| cx.reshape(x, shape))
    }

    pub(super) fn broadcast(self, shape: &[usize]) -> Self {
        self.then(|_, x| Ok(x.view(x.layout().broadcast_to(shape)?)))
    }

    pub(super) fn permute(self, axes: &[usize]) -> Self {
        self.then(|_, x| Ok(x.view(x.layout().permute(axes))))
    }

    pub(super) fn narrow(self, axis: usize, start: usize, len: usize) -> Self {
        self.then(|_, x| Ok(x.view(x.layout().narrow(axis, start, len))))
    }

    /// Inserts an axis of size 1, which may count from the end.
    pub(super) fn expand(self, axis: i32) -> Self {
        self.then(|cx, x| manipulation::expand_dims(cx, x, Pair(&[axis.into()])))
    }

    pub(super) fn concat(self, other: Self, axis: usize) -> Self {
        self.with(other, |cx, a, b| manipulation::concat(cx, &[a.clone(), b.clone()], axis as i32))
    }

    /// Swaps the last two axes.
    pub(super) fn t(self) -> Self {
        self.then(linalg::matrix_transpose)
    }

    /// Multiplies stacks of matrices, whose leading axes broadcast.
    pub(super) fn matmul(self, other: Self) -> Self {
        let dtype = self.algebra.dtype;
        if dtype.is_complex() {
            return self.with(other, linalg::matmul);
        }
        self.with(other, |cx, a, b| {
            let [(a_batch, a_sides), (b_batch, b_sides)] =
                [a, b].map(|x| x.shape().split_at(x.rank() - 2));
            let batch = shape::broadcast(a_batch, b_batch)?;
            let stacked = |sides: &[usize]| [&batch[..], sides].concat();
            let operand = |(x, sides)| -> Result<Array> {
                let x = cx.cast(x, dtype)?;
                Ok(x.view(x.layout().broadcast_to(&stacked(sides))?))
            };
            let inputs = [operand((a, a_sides))?, operand((b, b_sides))?];
            cx.apply(Primitive::ChainMatmul, &inputs, dtype, &stacked(&[a_sides[0], b_sides[1]]))
        })
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),+) => {$(
        impl<'a, T: Lift<'a>> $trait<T> for Term<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.combine(BinaryOp::$op, other)
            }
        }

        impl<'a> $trait<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                self.beside(other).combine(BinaryOp::$op, other)
            }
        }
    )+};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Chain, Div div Divide);

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(UnaryOp::Negative)
    }
}
