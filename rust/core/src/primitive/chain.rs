//! The matrix product of the chain rule, in which zero times anything is zero.
//!
//! It differs from the plain product only if an operand is not finite. So the plain one is computed
//! first, and on the CPU it is done again only if it shows the trace of such an element.

use bytemuck::{Pod, cast_slice};
use tenure_ir::{BinaryOp, CompareOp, DType, Dims, Number, ReduceOp, Result, UnaryOp, cancel};
use tenure_memory::{Allocator, Array};

use crate::{Context, Operand};

/// Whether one sum proves that all the elements of `x`, in main memory, are finite.
pub(crate) fn is_surely_finite(allocator: Allocator, x: &Array) -> Result<bool> {
    let (cx, x) = (temporary(allocator), x.view(x.layout().distinct()));
    let sum = cx.reduce(ReduceOp::Sum, x.dtype(), &x, &Dims::from_iter(0..x.rank()), &[])?;
    Ok(has_finite_edges(&sum, [1, 1]))
}

/// Makes the chain rule's product of `a` and `b` from their `plain` one, on the CPU. The dtype of `b`
/// may be narrower.
pub(crate) fn mend(allocator: Allocator, [a, b]: [&Array; 2], plain: Array) -> Result<Array> {
    if has_finite_edges(&plain, [a.shape()[a.rank() - 2], b.shape()[b.rank() - 1]]) {
        return Ok(plain);
    }
    let (cx, dtype, shape) = (temporary(allocator), a.dtype(), Dims::from_slice(plain.shape()));
    drop(plain);
    let factors = [Factor::new(cx, dtype, a)?, Factor::new(cx, dtype, b)?];
    let product = |part: &dyn Fn(usize, &Factor) -> Result<Array>| {
        let whole = |side: usize| {
            let part = part(side, &factors[side])?;
            part.layout().broadcast_to([a, b][side].shape()).map(|layout| part.view(layout))
        };
        cx.matmul(&whole(0)?, &whole(1)?, &shape)
    };

    // The other terms are counted, by products too, so that this takes a few times as long at most.
    let mut sums = product(&|_, x| cx.select(dtype, &x.finite, (&x.values).into(), number(0.0)))?;
    for (wild, factor) in factors.iter().enumerate() {
        if is_surely_finite(allocator, &factor.values)? {
            continue;
        }
        let count = |weight: fn(&Factor) -> &Array| {
            product(&|side, x| match side == wild {
                true => cx.select(dtype, &x.finite, number(0.0), weight(x).into()),
                false => cx.cast(weight(x), dtype),
            })
        };
        let (terms, balance) = (count(|x| &x.nonzero)?, count(|x| &x.signs)?);
        // NaN is on neither side of the balance, so it adds both infinities.
        for (op, infinity) in
            [(BinaryOp::Add, f64::INFINITY), (BinaryOp::Subtract, f64::NEG_INFINITY)]
        {
            let votes = cx.binary(op, dtype, (&terms).into(), (&balance).into())?;
            let none = cx.compare(CompareOp::Equal, dtype, (&votes).into(), number(0.0))?;
            let term = cx.select(dtype, &none, number(0.0), number(infinity))?;
            sums = cx.binary(BinaryOp::Add, dtype, (&sums).into(), (&term).into())?;
        }
    }
    Context::new(allocator).fill(dtype, &shape, (&sums).into())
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
    fn new(cx: Context, dtype: DType, x: &Array) -> Result<Self> {
        let values = x.view(x.layout().distinct());
        let magnitudes = cx.unary(UnaryOp::Abs, dtype, &values)?;
        let compare = |op, bound| cx.compare(op, dtype, (&magnitudes).into(), number(bound));
        let ordered = compare(CompareOp::LessEqual, f64::INFINITY)?;
        let signs = cx.unary(UnaryOp::Sign, dtype, &values)?;
        Ok(Self {
            finite: compare(CompareOp::Less, f64::INFINITY)?,
            nonzero: compare(CompareOp::NotEqual, 0.0)?,
            signs: cx.select(dtype, &ordered, (&signs).into(), number(0.0))?,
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

/// A context whose arrays stay out of the caller's workspace.
fn temporary(allocator: Allocator) -> Context<'static> {
    Context::new(Allocator::Pool(allocator.pool()))
}

fn number(value: f64) -> Operand<'static> {
    Number::Float(value).into()
}
