//! The product of two stacks of matrices, on which the other products are built.

use tenure_ir::{DType, Dims, Layout, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::manipulation::expand_dims;
use crate::Context;

/// NumPy's `matmul`.
#[inline]
pub(super) fn matmul(cx: Context, x: &Array, other: &Array) -> Result<Array> {
    let (batch, sizes) = product_shape(x.shape(), other.shape())?;
    let dtype = x.dtype().promote(other.dtype());
    // Narrower integers wrap to the same result, and booleans are any nonzero count.
    let prepare = |x| {
        if dtype.is_float() { cx.cast(x, dtype.widened()) } else { cx.dense(x, DType::Int64) }
    };
    let (a, b) = (prepare(x)?, prepare(other)?);
    let a = if a.rank() == 1 { expand_dims(cx, &a, 0)? } else { a };
    let b = if b.rank() == 1 { expand_dims(cx, &b, 1)? } else { b };
    let product = match as_one_matrix(&a).filter(|_| b.rank() == 2) {
        Some(a) => cx.matmul(&a, &b, &sizes)?,
        None => cx.matmul(&with_batch(&a, &batch)?, &with_batch(&b, &batch)?, &sizes)?,
    };
    cx.cast(&product, dtype)
}

/// The broadcast leading axes, and the shape of the product.
fn product_shape(a: &[usize], b: &[usize]) -> Result<(Dims, Dims)> {
    let refuse = |why: String| error!(Shape, "cannot multiply {} by {}: {why}", Tuple(a), Tuple(b));
    ensure!(
        !a.is_empty() && !b.is_empty(),
        Shape,
        "cannot multiply {} by {}: rank 0 has no axis to sum over. Use mul.",
        Tuple(a),
        Tuple(b)
    );
    let (a_batch, a_matrix) = a.split_at(a.len().saturating_sub(2));
    let (b_batch, b_matrix) = b.split_at(b.len().saturating_sub(2));
    let (rows, k) = (&a_matrix[..a_matrix.len() - 1], a_matrix[a_matrix.len() - 1]);
    let columns = &b_matrix[1..];
    if k != b_matrix[0] {
        let hint = if columns == [k] { " Transpose the second operand?" } else { "" };
        return Err(refuse(format!("{k} != {}.{hint}", b_matrix[0])));
    }
    let batch = shape::broadcast(a_batch, b_batch)
        .map_err(|_| refuse("the leading axes do not broadcast".into()))?;
    let sizes = batch.iter().chain(rows).chain(columns).copied().collect();
    Ok((batch, sizes))
}

/// A stack of matrices as one tall matrix, if its strides allow. One large product is faster.
fn as_one_matrix(x: &Array) -> Option<Array> {
    let (&columns, leading) = x.shape().split_last()?;
    if leading.len() == 1 {
        return Some(x.clone());
    }
    let tall = Layout::contiguous(&[leading.iter().product(), columns]).ok()?;
    Some(x.view(x.layout().reshape(&tall)?))
}

pub(super) fn with_batch(x: &Array, batch: &[usize]) -> Result<Array> {
    Ok(x.view(x.layout().broadcast_to(&[batch, &x.shape()[x.rank() - 2..]].concat())?))
}
