//! Making matrices from others, and measuring them.

use tenure_ir::{Dims, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::arithmetic::abs;
use super::creation::eye;
use super::factorization::{check_square, epsilon, inv, svdvals};
use super::linalg::{diagonal, matmul, matrix_size, norm};
use super::manipulation::stack;
use super::product::with_batch;
use super::promotion::inexact;
use super::reduction::{max, min};
use super::views::{at, moved, narrow};
use crate::operation::operations;
use crate::{Axes, Context, Operand};

const MATRIX: Option<Axes> = Some(Axes(&[-2, -1]));

operations!(
    /// Makes a square matrix that has a vector on its `k`th diagonal, and zeros elsewhere. Of a matrix,
    /// it gives that diagonal instead. A positive `k` is above the main one.
    #[java(method)]
    #[takes(complex)]
    pub fn diag(cx: Context, x: &Array, #[default(0)] k: i64) -> Result<Array> {
        if x.rank() == 2 {
            return diagonal(cx, x, k, 0, 1);
        }
        ensure!(
            x.rank() == 1,
            Shape,
            "it takes a vector or a matrix, not shape {}",
            Tuple(x.shape())
        );
        let side = x.size().saturating_add(k.unsigned_abs() as usize);
        let zeros = cx.fill(x.dtype(), &[side, side], 0.into())?;
        let part = diagonal(cx, &zeros, k, 0, 1)?.layout().clone();
        cx.update(zeros, &part, x.into())
    }

    /// Gives a copy in which the elements whose positions are all equal are `values`, broadcast and
    /// cast.
    #[java(method)]
    #[takes(complex)]
    pub fn fill_diagonal(cx: Context, x: &Array, values: Operand) -> Result<Array> {
        matrix_size(x)?;
        cx.update(x.clone(), &x.layout().dense()?.diagonal(), values)
    }

    /// Gives the Kronecker product, in which each element of `x` becomes its product with all of
    /// `other`.
    #[java(method)]
    #[takes(complex)]
    pub fn kron(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        let rank = x.rank().max(other.rank());
        let size = |x: &Array, axis: usize| {
            (axis + x.rank()).checked_sub(rank).map_or(1, |n| x.shape()[n])
        };
        let outer =
            cx.reshape(x, &Dims::from_iter((0..rank).flat_map(|axis| [size(x, axis), 1])))?;
        let inner =
            cx.reshape(other, &Dims::from_iter((0..rank).flat_map(|axis| [1, size(other, axis)])))?;
        let products = cx.mul(&outer, &inner)?;
        cx.reshape(
            &products,
            &Dims::from_iter((0..rank).map(|axis| size(x, axis) * size(other, axis))),
        )
    }

    /// Gives the cross products of the vectors of three along `axis`. The other axes broadcast.
    #[java(method)]
    #[takes(complex)]
    pub fn cross(cx: Context, x: &Array, other: &Array, #[default(-1)] axis: i32) -> Result<Array> {
        let dtype = x.dtype().promote(other.dtype());
        let components = |x: &Array| -> Result<[Array; 3]> {
            let along = shape::axis(axis.into(), x.rank())?;
            ensure!(
                x.shape()[along] == 3,
                Shape,
                "axis {axis} of shape {} must have size 3",
                Tuple(x.shape())
            );
            let x = cx.cast(x, dtype.widened())?;
            Ok([0, 1, 2].map(|n| at(&x, along, n)))
        };
        let (a, b) = (components(x)?, components(other)?);
        let component = |[i, j]: [usize; 2]| {
            let steps = |cx: Context| cx.sub(&cx.mul(&a[i], &b[j])?, &cx.mul(&a[j], &b[i])?);
            if dtype.is_complex() { steps(cx) } else { cx.fused(x, steps) }
        };
        let parts = [component([1, 2])?, component([2, 0])?, component([0, 1])?];
        let product = cx.cast(&stack(cx, &parts, 0)?, dtype)?;
        Ok(moved(&product, 0, shape::axis(axis.into(), product.rank())?))
    }

    /// Multiplies each square matrix in the last two axes by itself, to the power `n`. A negative
    /// power is one of the inverse.
    #[java(method)]
    #[takes(complex)]
    pub fn matrix_power(cx: Context, x: &Array, n: i64) -> Result<Array> {
        check_square(x)?;
        if x.size() == 0 {
            return cx.cast(x, if n < 0 { inexact(x.dtype()) } else { x.dtype() });
        }
        if n == 0 {
            let identity =
                eye(cx, None, Some(x.dtype()), x.shape()[x.rank() - 1] as i64, None, None)?;
            return with_batch(&identity, &x.shape()[..x.rank() - 2]);
        }
        let (base, n) = (if n < 0 { inv(cx, x)? } else { x.clone() }, n.unsigned_abs());
        (0..n.ilog2()).rev().try_fold(base.clone(), |power, bit| {
            let square = matmul(cx, &power, &power)?;
            if n >> bit & 1 == 1 { matmul(cx, &square, &base) } else { Ok(square) }
        })
    }

    /// Counts, as `int64`, the singular values of each matrix in the last two axes that are above
    /// `rtol` times the greatest. By default that is the longer side times the gap after 1 in the
    /// dtype.
    #[java(method)]
    #[takes(complex)]
    pub fn matrix_rank(cx: Context, x: &Array, rtol: Option<f64>) -> Result<Array> {
        let ((m, n), values) = (matrix_size(x)?, svdvals(cx, x)?);
        let greatest = narrow(&values, values.rank() - 1, 0, m.min(n).min(1));
        let floor = cx.mul(&greatest, rtol.unwrap_or(m.max(n) as f64 * epsilon(x)))?;
        cx.sum_along(&cx.less(&floor, &values)?, -1)
    }

    /// Gives the Frobenius norm of each matrix in the last two axes, or that of order `ord`. With
    /// `keep_dims` those axes stay, with size 1.
    ///
    /// Order 2 is the greatest singular value. Order 1 is the greatest sum of magnitudes in a column,
    /// and infinity that in a row. Their negatives take the least instead.
    #[java(method)]
    #[takes(complex)]
    pub fn matrix_norm(
        cx: Context,
        x: &Array,
        ord: Option<f64>,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        matrix_size(x)?;
        let Some(ord) = ord else { return norm(cx, x, MATRIX, keep_dims, 2.0) };
        let sums = |axis| cx.sum_along(&abs(cx, &cx.cast(x, inexact(x.dtype()))?)?, axis);
        let measures = match ord.abs() {
            1.0 => sums(-2)?,
            2.0 => svdvals(cx, x)?,
            f64::INFINITY => sums(-1)?,
            _ => {
                return Err(error!(
                    Argument,
                    "the order must be 1, 2, infinity or the negative of one, not {ord}"
                ));
            }
        };
        let last = Some(Axes(&[-1]));
        let norms = match ord > 0.0 {
            true if measures.shape().ends_with(&[0]) => cx.sum_along(&measures, -1)?,
            true => max(cx, &measures, last, false)?,
            false => min(cx, &measures, last, false)?,
        };
        kept(cx, &norms, keep_dims)
    }

    /// Sums the singular values of each matrix in the last two axes. With `keep_dims` those axes stay,
    /// with size 1.
    #[java(method)]
    #[takes(complex)]
    pub fn nuclear_norm(
        cx: Context,
        x: &Array,
        #[default(false)] keep_dims: bool,
    ) -> Result<Array> {
        kept(cx, &cx.sum_along(&svdvals(cx, x)?, -1)?, keep_dims)
    }
);

fn kept(cx: Context, norms: &Array, keep_dims: bool) -> Result<Array> {
    if keep_dims {
        cx.reshape(norms, &[norms.shape(), &[1, 1]].concat())
    } else {
        Ok(norms.clone())
    }
}
