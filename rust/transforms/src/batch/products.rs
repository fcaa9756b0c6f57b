//! Batching matrix products. Where the examples share one operand, all become one large product.

use tenure_ir::{BinaryOp, DType, Layout, Primitive, Result};
use tenure_memory::Array;
use tenure_ops::Context;

use super::value::{Batch, Value, moved};

/// A product of matrices with fewer columns than this wastes most of each vector.
const NARROW: usize = 16;

/// The most terms in a sum that is written out.
const SHALLOW: usize = 16;

pub(super) fn rule(
    cx: Context,
    batch: Batch,
    primitive: &Primitive,
    x: &[Value],
    dtype: DType,
) -> Result<Array> {
    let product = |a: &Array, b: &Array| {
        let operand = |x: &Array| if dtype.is_float() { Ok(x.clone()) } else { cx.dense(x, dtype) };
        let shape = [&a.shape()[..a.rank() - 1], &b.shape()[b.rank() - 1..]].concat();
        cx.apply(primitive.clone(), &[operand(a)?, operand(b)?], dtype, &shape)
    };
    // A stack of matrices times one that they share.
    let by_shared = |stack: &Array, matrix: &Array| {
        let &[_, rows, depth] = stack.shape() else { unreachable!("it is a stack") };
        let tall = Layout::contiguous(&[batch.size * rows, depth])?;
        let is_last = stack.layout().reshape(&tall).is_none()
            && moved(stack, 0, 1).layout().reshape(&tall).is_some();
        let stack = moved(stack, 0, is_last.into());
        let (tall, columns) = (cx.reshape(&stack, tall.shape())?, matrix.shape()[1]);
        let result = match tall.layout().strides()[0] == 1 && batch.is_small(&[rows, columns]) {
            true => transposed(&product(&transposed(matrix), &transposed(&tall))?),
            false => product(&tall, matrix)?,
        };
        let result = cx.reshape(&result, &[&stack.shape()[..2], &[columns]].concat())?;
        Ok(moved(&result, is_last.into(), 0))
    };

    let (leading, sides) = x[1].shape().split_at(x[1].shape().len() - 2);
    let matrices = |x: &Value| {
        let (all, rank) = (x.array.shape(), x.array.rank());
        cx.reshape(&x.array, &[&all[..x.is_batched.into()], &all[rank - 2..]].concat())
    };
    let (rows, depth) = (x[0].shape()[leading.len()], sides[0]);
    let is_tiny = batch.is_small(&[rows, sides[1]]) && (1..=SHALLOW).contains(&depth);
    match (x[0].is_batched, x[1].is_batched) {
        _ if leading.iter().any(|&size| size != 1) => (),
        (true, true) if is_tiny && dtype.is_float() && dtype == dtype.widened() => {
            return by_elements(cx, primitive, [&matrices(&x[0])?, &matrices(&x[1])?], dtype);
        }
        (true, false) => return by_shared(&matrices(&x[0])?, &matrices(&x[1])?),
        (false, true) if sides[1] < NARROW => {
            let [a, b] = [transposed(&matrices(&x[0])?), transposed(&matrices(&x[1])?)];
            return by_shared(&b, &a).map(|result| transposed(&result));
        }
        _ => (),
    }
    product(&x[0].stacked(batch.size)?, &x[1].stacked(batch.size)?)
}

/// Two stacks of tiny matrices, multiplied as vectors along the batch.
fn by_elements(cx: Context, primitive: &Primitive, x: [&Array; 2], dtype: DType) -> Result<Array> {
    let [a, b] = x.map(|x| moved(x, 0, 2));
    let shape = [a.shape()[0], b.shape()[1], a.shape()[2]];
    let multiply =
        if *primitive == Primitive::Matmul { BinaryOp::Multiply } else { BinaryOp::Chain };
    let term = |n: usize| {
        let slice = |x: &Array, axis| {
            x.layout().narrow(axis, n, 1).broadcast_to(&shape).map(|of| x.view(of))
        };
        cx.binary(multiply, dtype, (&slice(&a, 1)?).into(), (&slice(&b, 0)?).into())
    };
    let add = |sum: Array, n| cx.binary(BinaryOp::Add, dtype, (&sum).into(), (&term(n)?).into());
    Ok(moved(&(1..b.shape()[0]).try_fold(term(0)?, add)?, 2, 0))
}

fn transposed(x: &Array) -> Array {
    moved(x, x.rank() - 2, x.rank() - 1)
}
