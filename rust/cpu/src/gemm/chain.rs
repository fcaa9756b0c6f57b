//! The matrix product of the chain rule, in which zero times anything is zero.
//!
//! It differs from the plain product only if an operand is not finite. So the plain one is computed
//! first, and it is done again only if it shows the trace of such an element.

use bytemuck::{Pod, cast_slice};
use tenure_backend::{Operand, Scratch};
use tenure_ir::{
    BinaryOp, CompareOp, DType, Dims, Layout, Number, ReduceOp, Result, Spec, UnaryOp, cancel,
};
use tenure_memory::{Allocator, Array};

use super::epilogue::Epilogue;
use super::matmul::matmul;
use crate::access::copy::{copy, write};
use crate::elementwise::functions::{binary, compare, select, unary};
use crate::reduce::axes::reduce;
use crate::runtime::mode::{Declaration, Mode, Outcome};

/// The chain rule's product of the float operands of [`matmul`].
pub fn chain_matmul<M: Mode>(mode: M, operands: [&Array; 2], result: Spec) -> Outcome<M> {
    let plain = Epilogue::default();
    mode.declare_or_run(
        || matmul(Declaration, operands, plain, result.clone()),
        |allocator| mend(allocator, operands, matmul(allocator, operands, plain, result.clone())?),
    )
}

/// Whether one sum proves that all the elements of `x` are finite.
pub(crate) fn is_surely_finite<M: Mode>(mode: M, x: &Array) -> Outcome<M, bool> {
    fn sum<M: Mode>(mode: M, x: &Array) -> Outcome<M> {
        let (x, axes) = (x.view(x.layout().distinct()), Dims::from_iter(0..x.rank()));
        reduce(mode, ReduceOp::Sum, x.dtype(), &x, &axes, Layout::contiguous(&[])?)
    }
    // Packed weights may be stored as integers.
    if !x.dtype().is_float() {
        return mode.run(|_| Ok(true));
    }
    mode.declare_or_run(
        || Ok(Scratch::of([x.dtype().widened().size()]).with(sum(Declaration, x)?)),
        |allocator| Ok(has_finite_edges(&sum(allocator.temporary(), x)?, [1, 1])),
    )
}

/// Makes the chain rule's product of `a` and `b` from their `plain` one. Their dtypes may
/// be narrower.
///
/// Only the elements show whether there is anything to mend, so its memory is not declared.
pub(crate) fn mend(allocator: Allocator, [a, b]: [&Array; 2], mut plain: Array) -> Result<Array> {
    if has_finite_edges(&plain, [a.shape()[a.rank() - 2], b.shape()[b.rank() - 1]]) {
        return Ok(plain);
    }
    let (pool, dtype, layout) =
        (Allocator::Scratch(allocator.pool()), plain.dtype(), plain.layout().clone());
    let factors = [Factor::new(pool, dtype, a)?, Factor::new(pool, dtype, b)?];
    let product = |part: &dyn Fn(usize, &Factor) -> Result<Array>| {
        let whole = |side: usize| {
            let part = part(side, &factors[side])?;
            part.layout().broadcast_to([a, b][side].shape()).map(|layout| part.view(layout))
        };
        matmul(pool, [&whole(0)?, &whole(1)?], Epilogue::default(), (dtype, layout.clone()))
    };
    let choose = |test: &Array, a: Operand, b: Operand| {
        select(pool, dtype, &[test.into(), a, b], test.layout().dense()?)
    };
    let combine =
        |op, a: &Array, b: &Array| binary(pool, op, dtype, &[a.into(), b.into()], layout.clone());

    // The other terms are counted, by products too, so that this takes a few times as long at most.
    let mut sums = product(&|_, x| choose(&x.finite, (&x.values).into(), number(0.0)))?;
    for (wild, factor) in factors.iter().enumerate() {
        if is_surely_finite(pool, &factor.values)? {
            continue;
        }
        let count = |weight: fn(&Factor) -> &Array| {
            product(&|side, x| match side == wild {
                true => choose(&x.finite, number(0.0), weight(x).into()),
                false => copy(pool, dtype, weight(x).into(), x.values.layout().dense()?),
            })
        };
        let (terms, balance) = (count(|x| &x.nonzero)?, count(|x| &x.signs)?);
        // NaN is on neither side of the balance, so it adds both infinities.
        for (op, infinity) in
            [(BinaryOp::Add, f64::INFINITY), (BinaryOp::Subtract, f64::NEG_INFINITY)]
        {
            let votes = combine(op, &terms, &balance)?;
            sums = combine(BinaryOp::Add, &sums, &choose(&votes, number(infinity), number(0.0))?)?;
        }
    }
    write(pool, plain.storage_mut().expect("it is new"), dtype, &layout, (&sums).into())?;
    Ok(plain)
}

/// The distinct elements of an operand, and what is asked about each.
struct Factor {
    values: Array,
    finite: Array,
    nonzero: Array,
    /// Zero for NaN.
    signs: Array,
}

impl Factor {
    fn new(pool: Allocator, dtype: DType, x: &Array) -> Result<Self> {
        let values = x.view(x.layout().distinct());
        let layout = values.layout().dense()?;
        let apply = |op| unary(pool, op, dtype, &[(&values).into()], layout.clone());
        let magnitudes = apply(UnaryOp::Abs)?;
        let test = |op, bound| {
            compare(pool, op, dtype, &[(&magnitudes).into(), number(bound)], layout.clone())
        };
        let ordered = test(CompareOp::LessEqual, f64::INFINITY)?;
        let signs = apply(UnaryOp::Sign)?;
        let choice = [(&ordered).into(), (&signs).into(), number(0.0)];
        Ok(Self {
            finite: test(CompareOp::Less, f64::INFINITY)?,
            nonzero: test(CompareOp::NotEqual, 0.0)?,
            signs: select(pool, dtype, &choice, layout.clone())?,
            values,
        })
    }
}

/// Whether the first row and the first column of each matrix are finite. An element of the left
/// operand that is not finite spoils a whole row of a product, and one of the right a whole column.
fn has_finite_edges(product: &Array, [rows, columns]: [usize; 2]) -> bool {
    fn check<T: Pod + Into<f64>>(bytes: &[u8], rows: usize, columns: usize) -> bool {
        let and_finite = |all: bool, &x: &T| all & x.into().is_finite();
        cast_slice::<_, T>(bytes).chunks_exact(rows * columns).all(|matrix| {
            cancel::poll(rows + columns);
            let in_row = matrix[..columns].iter().fold(true, and_finite);
            matrix.iter().step_by(columns).fold(in_row, and_finite)
        })
    }
    let check = if product.dtype() == DType::Float32 { check::<f32> } else { check::<f64> };
    product.size() == 0 || check(product.contiguous_bytes().expect("it is new"), rows, columns)
}

fn number(value: f64) -> Operand<'static> {
    Number::Float(value).into()
}
