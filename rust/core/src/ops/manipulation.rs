//! Changing shapes and dtypes, and joining arrays.

use tenure_ir::{DType, Dims, Layout, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use crate::catalogue::operations;
use crate::{Axes, Context, Sizes};

operations!(
    /// Gives the same elements, in row-major order, another `shape`. One size may be -1, to be
    /// inferred. It shares storage where the strides allow.
    #[java(method)]
    pub fn reshape(cx: Context, x: &Array, shape: Sizes) -> Result<Array> {
        let target = Layout::contiguous(&infer_shape(x, shape.0)?)?;
        match x.layout().reshape(&target) {
            Some(layout) => Ok(x.view(layout)),
            None => Ok(cx.dense(x, x.dtype())?.view(target)),
        }
    }

    /// Puts the axes in the order `axes`, by default reversed. It shares storage.
    #[java(method)]
    pub fn transpose(_: Context, x: &Array, axes: Option<Axes>) -> Result<Array> {
        let order = match axes {
            Some(axes) => shape::axes(axes.0, x.rank())?,
            None => (0..x.rank()).rev().collect(),
        };
        ensure!(
            order.len() == x.rank(),
            Shape,
            "{} does not list every axis of shape {}",
            Tuple(&order),
            Tuple(x.shape())
        );
        Ok(x.view(x.layout().permute(&order)))
    }

    /// Repeats the elements to fill `shape`. It shares storage.
    #[java(method)]
    pub fn broadcast_to(_: Context, x: &Array, shape: Sizes) -> Result<Array> {
        Ok(x.view(x.layout().broadcast_to(&shape::from_sizes(shape.0)?)?))
    }

    /// Inserts an axis of size 1, which is `axis` of the result. It shares storage.
    #[java(method)]
    pub fn expand_dims(_: Context, x: &Array, axis: i32) -> Result<Array> {
        let mut sizes = Dims::from_slice(x.shape());
        sizes.insert(shape::axis(axis.into(), x.rank() + 1)?, 1);
        Ok(x.view(
            x.layout()
                .reshape(&Layout::contiguous(&sizes)?)
                .expect("an axis of size 1 needs no stride"),
        ))
    }

    /// Removes `axes`, which must have size 1; by default all that have. It shares storage.
    #[java(method)]
    pub fn squeeze(_: Context, x: &Array, axes: Option<Axes>) -> Result<Array> {
        let removed = match axes {
            Some(axes) => shape::axes(axes.0, x.rank())?,
            None => (0..x.rank()).filter(|&axis| x.shape()[axis] == 1).collect(),
        };
        for &axis in &removed {
            ensure!(
                x.shape()[axis] == 1,
                Shape,
                "axis {axis} of shape {} does not have size 1",
                Tuple(x.shape())
            );
        }
        let kept: Dims = (0..x.rank()).filter(|axis| !removed.contains(axis)).collect();
        Ok(x.view(x.layout().permute(&kept)))
    }

    /// Converts the elements to `dtype`. Integers wrap, and floats lose their fraction.
    #[java(method)]
    pub fn astype(cx: Context, x: &Array, dtype: DType) -> Result<Array> {
        cx.cast(x, dtype)
    }

    /// Copies the elements into contiguous storage of their own. A small slice keeps all the
    /// storage of its source alive, and a copy of it does not.
    #[java(method)]
    pub fn copy(cx: Context, x: &Array) -> Result<Array> {
        cx.fill(x.dtype(), x.shape(), x.into())
    }

    /// Joins `arrays` along an existing `axis`. Their other sizes must be equal.
    #[java(function)]
    pub fn concat(cx: Context, arrays: &[Array], #[default(0)] axis: i32) -> Result<Array> {
        let first =
            arrays.first().ok_or_else(|| error!(Argument, "there must be at least one array"))?;
        let axis = shape::axis(axis.into(), first.rank())?;
        let (mut sizes, mut dtype) = (Dims::from_slice(first.shape()), first.dtype());
        for (n, part) in arrays.iter().enumerate().skip(1) {
            ensure!(
                part.rank() == first.rank()
                    && (0..first.rank()).all(|i| i == axis || part.shape()[i] == sizes[i]),
                Shape,
                "array {n} has shape {} and array 0 has {}: they may differ only on axis {axis}",
                Tuple(part.shape()),
                Tuple(first.shape())
            );
            sizes[axis] = sizes[axis].saturating_add(part.shape()[axis]);
            dtype = dtype.promote(part.dtype());
        }
        // Promotion is not associative: beside a float, NumPy never mixes two integer types first.
        if let Some(float) = arrays.iter().map(Array::dtype).find(|dtype| dtype.is_float()) {
            dtype = arrays.iter().map(Array::dtype).fold(float, DType::promote);
        }
        cx.concat(dtype, arrays, axis, &sizes)
    }

    /// Joins `arrays`, which must have equal shapes, along a new `axis`.
    #[java(function)]
    pub fn stack(cx: Context, arrays: &[Array], #[default(0)] axis: i32) -> Result<Array> {
        let expand = |(n, part): (usize, &Array)| {
            let (own, first) = (Tuple(part.shape()), Tuple(arrays[0].shape()));
            ensure!(
                own.0 == first.0,
                Shape,
                "array {n} has shape {own} and array 0 has {first}: they must be equal"
            );
            expand_dims(cx, part, axis)
        };
        concat(cx, &arrays.iter().enumerate().map(expand).collect::<Result<Vec<_>>>()?, axis)
    }
);

/// `sizes` with any -1 replaced by what makes them hold the elements of `x`.
fn infer_shape(x: &Array, sizes: &[i64]) -> Result<Dims> {
    let mismatch =
        |why: &str| error!(Shape, "cannot turn {} into {}: {why}", Tuple(x.shape()), Tuple(sizes));
    let unknown = sizes.iter().position(|&size| size == -1);
    let known =
        |(i, &size): (usize, &i64)| if Some(i) == unknown { Ok(1) } else { usize::try_from(size) };
    let mut shape = (sizes.iter().enumerate().map(known).collect::<std::result::Result<Dims, _>>())
        .map_err(|_| mismatch("only one size may be negative, and it must be -1"))?;
    let size = shape.iter().fold(1usize, |size, &dim| size.saturating_mul(dim));
    match unknown {
        Some(_) if size == 0 => return Err(mismatch("beside a size of 0, -1 could be anything")),
        Some(axis) if x.size().is_multiple_of(size) => shape[axis] = x.size() / size,
        None if size == x.size() => (),
        _ => return Err(mismatch(&format!("{} elements do not fill it", x.size()))),
    }
    Ok(shape)
}
