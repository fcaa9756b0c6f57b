//! Products of vectors, matrices and tensors, with diagonals and norms.

use tenure_ir::{DType, Dims, Layout, Result, Strides, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::arithmetic::mul;
use super::contraction::contract;
use super::manipulation::{admit_views, flatten, swapaxes};
use super::norm::vector_norm;
use super::product;
use super::reduction::sum;
use super::subscripts::Subscripts;
use super::views::moved;
use crate::operation::operations;
use crate::{Axes, Context};

operations!(
    /// Multiplies matrices, which are the last two axes; the other axes broadcast. A vector is
    /// taken as a row on the left and as a column on the right.
    ///
    /// The 16-bit floats are accumulated in `float32`.
    #[java(method)]
    #[takes(complex)]
    pub fn matmul(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        product::matmul(cx, x, other)
    }

    /// Sums a product of `operands` in Einstein's notation: `"ij, jk -> ik"` multiplies matrices,
    /// and `"ii -> i"` takes a diagonal. Each letter names an axis, `...` stands for the others,
    /// and a size of 1 broadcasts. Without `->`, the result has the axes of `...` and then the
    /// letters that occur once, in alphabetical order with capitals first.
    ///
    /// Operands are multiplied two at a time, in a greedy order that keeps the intermediate
    /// results small. The 16-bit floats are accumulated in `float32`.
    #[java(function)]
    #[takes(complex)]
    pub fn einsum(cx: Context, subscripts: &str, operands: &[Array]) -> Result<Array> {
        admit_views(cx, operands.len())?;
        let ranks: Vec<_> = operands.iter().map(Array::rank).collect();
        Subscripts::parse(subscripts, &ranks)
            .and_then(|parsed| contract(cx, &parsed, operands))
            .map_err(|error| error.about(format_args!("{subscripts:?}")))
    }

    /// Sums products over so many last `axes` of `x`, and as many first ones of `other`. The
    /// result has the remaining axes of `x` and then those of `other`.
    #[java(method)]
    #[takes(complex)]
    pub fn tensordot(
        cx: Context,
        x: &Array,
        other: &Array,
        #[default(2)] axes: i32,
    ) -> Result<Array> {
        ensure!(
            usize::try_from(axes).is_ok_and(|axes| axes <= x.rank().min(other.rank())),
            Shape,
            "cannot sum over {axes} axes of {} and {}",
            Tuple(x.shape()),
            Tuple(other.shape())
        );
        let count = i64::from(axes);
        let (last, first) = (Vec::from_iter(-count..0), Vec::from_iter(0..count));
        tensordot_axes(cx, x, other, Axes(&last), Axes(&first))
    }

    /// Sums products as `tensordot` does, over the listed `axes` of `x`, each paired with its
    /// fellow in `other_axes`.
    #[java(method)]
    #[takes(complex)]
    pub fn tensordot_axes(
        cx: Context,
        x: &Array,
        other: &Array,
        axes: Axes,
        other_axes: Axes,
    ) -> Result<Array> {
        let (left, right) =
            (shape::axes(axes.0, x.rank())?, shape::axes(other_axes.0, other.rank())?);
        let sizes = |x: &Array, axes: &[usize]| Dims::from_iter(axes.iter().map(|&i| x.shape()[i]));
        ensure!(
            sizes(x, &left) == sizes(other, &right),
            Shape,
            "axes {} of {} do not have the sizes of axes {} of {}",
            Tuple(&left),
            Tuple(x.shape()),
            Tuple(&right),
            Tuple(other.shape())
        );
        let matrix = |x: &Array, down: &[usize], across: &[usize]| {
            let ordered = x.view(x.layout().permute(&[down, across].concat()));
            cx.reshape(&ordered, &[down, across].map(|axes| sizes(x, axes).iter().product()))
        };
        let (rows, columns) = (other_than(&left, x), other_than(&right, other));
        let product = matmul(cx, &matrix(x, &rows, &left)?, &matrix(other, &right, &columns)?)?;
        cx.reshape(&product, &[sizes(x, &rows), sizes(other, &columns)].concat())
    }

    /// Gives the dot products of the vectors along `axis` of each array. The other axes broadcast.
    /// Complex elements of `x` are conjugated.
    #[java(method)]
    #[takes(complex)]
    pub fn vecdot(
        cx: Context,
        x: &Array,
        other: &Array,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        if shape::axis(axis.into(), x.rank())? + 1 == x.rank()
            && product::are_plain_rows(cx, x, other)
        {
            return product::row_dots(cx, x, other, 1);
        }
        let last =
            |x: &Array| shape::axis(axis.into(), x.rank()).map(|axis| moved(x, axis, x.rank() - 1));
        let vectors = [last(&cx.conjugate(x)?)?, last(other)?];
        let [a, b] = vectors.each_ref().map(Array::shape);
        ensure!(
            a.last() == b.last() && shape::broadcast(a, b).is_ok(),
            Shape,
            "{} and {} must be equal on axis {axis}, and broadcast on the others",
            Tuple(x.shape()),
            Tuple(other.shape())
        );
        contract(cx, &Subscripts::parse("...i,...i", &[a.len(), b.len()])?, &vectors)
    }

    /// Multiplies each element of `x`, down the rows, by each element of `other`, across the
    /// columns. Both are flattened.
    #[java(method)]
    #[takes(complex)]
    pub fn outer(cx: Context, x: &Array, other: &Array) -> Result<Array> {
        mul(cx, (&cx.reshape(x, &[x.size(), 1])?).into(), (&flatten(cx, other)?).into())
    }

    /// Swaps the last two axes. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn matrix_transpose(cx: Context, x: &Array) -> Result<Array> {
        matrix_size(x)?;
        swapaxes(cx, x, -2, -1)
    }

    /// Replaces `axis1` and `axis2` by a last axis along their diagonal, or along the one that
    /// lies `offset` above it. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn diagonal(
        _: Context,
        x: &Array,
        #[default(0)] offset: i64,
        #[default(0)] axis1: i32,
        #[default(1)] axis2: i32,
    ) -> Result<Array> {
        let pair = shape::axes(&[axis1.into(), axis2.into()], x.rank())?;
        let shifted = pair[usize::from(offset > 0)];
        let skipped = (offset.unsigned_abs() as usize).min(x.shape()[shifted]);
        let part = if offset == 0 {
            x.layout()
        } else {
            &x.layout().narrow(shifted, skipped, x.shape()[shifted] - skipped)
        };
        let [down, across] = [0, 1].map(|n| (part.shape()[pair[n]], part.strides()[pair[n]]));
        let (mut sizes, mut strides) = (Dims::new(), Strides::new());
        let rest = part.axes().enumerate().filter(|(axis, _)| !pair.contains(axis));
        for (size, stride) in
            rest.map(|axis| axis.1).chain([(down.0.min(across.0), down.1 + across.1)])
        {
            sizes.push(size);
            strides.push(stride);
        }
        Ok(x.view(Layout::strided(sizes, strides, part.offset())))
    }

    /// Sums the elements that `diagonal` gives, in the dtype that `sum` does.
    #[java(method)]
    #[takes(complex)]
    pub fn trace(
        cx: Context,
        x: &Array,
        #[default(0)] offset: i64,
        #[default(0)] axis1: i32,
        #[default(1)] axis2: i32,
        dtype: Option<DType>,
    ) -> Result<Array> {
        sum(cx, &diagonal(cx, x, offset, axis1, axis2)?, Some(Axes(&[-1])), false, dtype)
    }

    /// Gives the vector norm of order `ord` over `axes`, by default all. With `keep_dims` they
    /// stay, with size 1. For a matrix, order 2 is thus the Frobenius norm; `matrixNorm` has
    /// the others.
    ///
    /// Order 0 counts the elements that are not zero, and the infinities find the greatest and
    /// the least magnitude. Powers of the elements may be out of range, so long as the norm is
    /// not. Integers and booleans give `float64`.
    #[java(method)]
    #[takes(complex)]
    pub fn norm(
        cx: Context,
        x: &Array,
        axes: Option<Axes>,
        #[default(false)] keep_dims: bool,
        #[default(2.0)] ord: f64,
    ) -> Result<Array> {
        vector_norm(cx, x, axes, keep_dims, ord)
    }
);

/// The rows and columns of the matrices in the last two axes.
pub(super) fn matrix_size(x: &Array) -> Result<(usize, usize)> {
    match *x.shape() {
        [.., rows, columns] => Ok((rows, columns)),
        _ => Err(error!(Shape, "shape {} has fewer than a matrix's two axes", Tuple(x.shape()))),
    }
}

/// The axes of `x` that are not among `axes`.
fn other_than(axes: &[usize], x: &Array) -> Dims {
    (0..x.rank()).filter(|axis| !axes.contains(axis)).collect()
}
