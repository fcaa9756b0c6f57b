//! The product of two stacks of matrices, on which the other products are built.

use tenure_backend::backend;
use tenure_ir::{
    BinaryOp, DType, Device, Dims, Layout, ReduceOp, Result, Tuple, UnaryOp, ensure, error, shape,
};
use tenure_memory::Array;

use super::views::{at, moved, with_axis};
use crate::Context;

/// From this length, a product of two vectors is a reduction, which threads can share.
const LONG_VECTOR: usize = 1 << 16;

/// Whether [`row_dots`] suits two arrays. It stores no products if they are many.
pub(super) fn are_plain_rows(cx: Context, a: &Array, b: &Array) -> bool {
    (a.dtype(), a.shape()) == (b.dtype(), b.shape())
        && matches!(a.dtype(), DType::Float32 | DType::Float64)
        && a.layout().is_contiguous()
        && b.layout().is_contiguous()
        && cx.device() == Device::Cpu
}

/// Sums the products of two arrays over so many last `axes`.
pub(super) fn row_dots(cx: Context, a: &Array, b: &Array, axes: usize) -> Result<Array> {
    let (dtype, kept) = (a.dtype(), a.rank() - axes);
    let over = (&Dims::from_iter(kept..a.rank())[..], &a.shape()[..kept]);
    cx.reduce_fused((ReduceOp::Sum, dtype), a, over, |cx| {
        cx.binary(BinaryOp::Multiply, dtype, a.into(), b.into())
    })
}

/// NumPy's `matmul`.
#[inline]
pub(super) fn matmul(cx: Context, x: &Array, other: &Array) -> Result<Array> {
    let (batch, sizes) = product_shape(x.shape(), other.shape())?;
    let dtype = x.dtype().promote(other.dtype());
    if dtype.is_complex() {
        return cx.reshape(&complex_matmul(cx, dtype, x, other)?, &sizes);
    }
    if x.rank() == 1 && x.size() >= LONG_VECTOR && are_plain_rows(cx, x, other) {
        return row_dots(cx, x, other, 1);
    }
    // Integers wrap to the same result in any width, and booleans are any nonzero count.
    let device = backend(cx.device());
    let wide = if dtype.is_float() { dtype.widened() } else { device.integer_product(dtype) };
    let prepare = |x: &Array, vectors: &dyn Fn() -> usize| {
        // A plan keeps the cast of a float for the sake of its gradient, and drops it later.
        let may_stay = x.dtype() != wide && !(cx.is_planning() && wide.is_float());
        match wide {
            _ if may_stay && x.rank() > 1 && device.widens(x.dtype(), wide, vectors()) => {
                Ok(x.clone())
            }
            DType::Int64 => cx.dense(x, wide),
            _ => cx.cast(x, wide),
        }
    };
    let rows = || {
        as_one_matrix(x)
            .filter(|_| other.rank() <= 2)
            .map_or(x.shape()[x.rank() - 2], |x| x.shape()[0])
    };
    let (a, b) = (prepare(x, &rows)?, prepare(other, &|| other.shape()[other.rank() - 1])?);
    let a = if a.rank() == 1 { with_axis(&a, 0)? } else { a };
    let b = if b.rank() == 1 { with_axis(&b, 1)? } else { b };
    let operands = match as_one_matrix(&a).filter(|_| b.rank() == 2) {
        Some(a) => [a, b],
        None => [with_batch(&a, &batch)?, with_batch(&b, &batch)?],
    };
    let product = cx.matmul(wide, operands, &sizes)?;
    cx.cast(&product, dtype)
}

/// As one real product, in which a vector has become a matrix. The smaller operand is rearranged.
#[inline(never)]
fn complex_matmul(cx: Context, dtype: DType, a: &Array, b: &Array) -> Result<Array> {
    let (a, b) = (
        if a.rank() == 1 { with_axis(a, 0)? } else { a.clone() },
        if b.rank() == 1 { with_axis(b, 1)? } else { b.clone() },
    );
    let [(m, k), (_, n)] = [&a, &b].map(|x| (x.shape()[x.rank() - 2], x.shape()[x.rank() - 1]));
    let shaped = |x: &Array, dropped: usize, sizes: &[usize]| {
        cx.reshape(x, &[&x.shape()[..x.rank() - dropped], sizes].concat())
    };
    let real = |x: &Array| cx.cast(x, dtype.to_real());
    let product = |a: &Array, b: &Array| matmul(cx, &real(a)?, &real(b)?);
    if !a.dtype().is_complex() {
        let pairs = product(&a, &shaped(&b.pairs(), 2, &[2 * n])?)?;
        return cx.complex_of(shaped(&pairs, 1, &[n, 2])?);
    }
    if b.dtype().is_complex() && b.size() <= a.size() {
        let pairs = product(&shaped(&a.pairs(), 2, &[2 * k])?, &acting_on_rows(cx, &b)?)?;
        return cx.complex_of(shaped(&pairs, 1, &[n, 2])?);
    }
    // The real parts of the rows, and below them the imaginary parts.
    let stacked = shaped(&moved(&a.pairs(), a.rank(), a.rank() - 2), 3, &[2 * m, k])?;
    let both = shaped(&matmul(cx, &real(&stacked)?, &b)?, 2, &[2, m, n])?;
    let [first, second] = [0, 1].map(|part| at(&both, both.rank() - 3, part));
    if !b.dtype().is_complex() {
        return cx.joined(dtype, [(&first).into(), (&second).into()], first.shape());
    }
    let ([a, b], [c, d]) = (cx.parts(&first), cx.parts(&second));
    cx.joined(dtype, [(&cx.sub(&a, &d)?).into(), (&cx.add(&b, &c)?).into()], first.shape())
}

/// The real matrices of twice the size that do to a row of pairs what the complex `z` does to that
/// row from the right. Each element `a + bi` becomes the block `[[a, b], [-b, a]]`.
pub(super) fn acting_on_rows(cx: Context, z: &Array) -> Result<Array> {
    let (batch, &[m, n]) = z.shape().split_last_chunk().expect("two axes");
    let [re, im] = cx.parts(z);
    let negated = cx.unary(UnaryOp::Negative, im.dtype(), &im)?;
    let turned = cx.joined(z.dtype(), [(&negated).into(), (&re).into()], z.shape())?;
    let rows = [with_axis(&z.pairs(), -3)?, with_axis(&turned.pairs(), -3)?];
    cx.reshape(&cx.join(&rows, z.rank() - 1)?, &[batch, &[2 * m, 2 * n]].concat())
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
    if x.shape()[..x.rank() - 2] == *batch {
        return Ok(x.clone());
    }
    Ok(x.view(x.layout().broadcast_to(&[batch, &x.shape()[x.rank() - 2..]].concat())?))
}
