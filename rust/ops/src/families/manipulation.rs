//! Changing shapes and dtypes, and joining arrays.

use tenure_ir::{DType, Device, Dims, Index, Result, Tuple, cancel, ensure, error, shape};
use tenure_memory::{Array, HEADER_BYTES};

use super::promotion::common_of;
use super::views::{moved, with_axis, with_copies};
use crate::operation::{Arrays, operations};
use crate::{Axes, Context, Pair, Sizes};

operations!(
    /// Gives the same elements, in row-major order, another `shape`. One size may be -1, to be
    /// inferred. It shares storage where the strides allow.
    #[java(method)]
    #[takes(complex)]
    pub fn reshape(cx: Context, x: &Array, shape: Sizes) -> Result<Array> {
        cx.reshape(x, &infer_shape(x, shape.0)?)
    }

    /// Puts the axes in the order `axes`, by default reversed. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn transpose(_: Context, x: &Array, axes: Option<Axes>) -> Result<Array> {
        let order = match axes {
            Some(axes) => shape::axes(axes.0, x.rank())?,
            None => (0..x.rank()).rev().collect(),
        };
        ensure!(
            order.len() == x.rank(),
            Shape,
            "{} does not list every axis of shape {}{}",
            Tuple(&order),
            Tuple(x.shape()),
            match axes {
                Some(Axes([a, b])) => format!(". To exchange two axes, use swapaxes({a}, {b})."),
                _ => String::new(),
            }
        );
        Ok(x.view(x.layout().permute(&order)))
    }

    /// Repeats the elements to fill `shape`. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn broadcast_to(_: Context, x: &Array, shape: Sizes) -> Result<Array> {
        Ok(x.view(x.layout().broadcast_to(&shape::from_sizes(shape.0)?)?))
    }

    /// Inserts an axis of size 1, which is `axis` of the result, or one for each of several. It
    /// shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn expand_dims(_: Context, x: &Array, axis: Pair) -> Result<Array> {
        let mut axes = shape::axes(axis.0, x.rank() + axis.0.len())?;
        axes.sort_unstable();
        axes.iter().try_fold(x.clone(), |x, &axis| with_copies(&x, axis, 1))
    }

    /// Removes `axes`, which must have size 1; by default all that have. It shares storage.
    #[java(method)]
    #[takes(complex)]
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

    /// Gives the sizes of `x` as an `int64` vector on its device. Unlike reading its shape, this fixes
    /// no size in a trace or a symbol.
    #[java(function)]
    #[takes(complex)]
    pub fn shape_of(cx: Context, x: &Array) -> Result<Array> {
        cx.positions(x.rank(), x.shape().iter().copied())
    }

    /// Gives the size of one `axis` of `x`, as an `int64` array of rank 0 on its device. Unlike
    /// reading that size, this does not fix it in a trace or a symbol.
    #[java(function)]
    #[takes(complex)]
    pub fn dim_of(cx: Context, x: &Array, axis: i32) -> Result<Array> {
        let size = x.shape()[shape::axis(axis.into(), x.rank())?];
        cx.reshape(&cx.positions(1, std::iter::once(size))?, &[])
    }

    /// Converts the elements to `dtype`. Integers wrap, and floats lose their fraction. Complex
    /// numbers convert only to each other, and to `bool`.
    #[java(method)]
    #[takes(complex)]
    pub fn astype(cx: Context, x: &Array, dtype: DType) -> Result<Array> {
        cx.cast(x, dtype)
    }

    /// Gives the same value on `device`. If `x` is there already, nothing is copied.
    #[java(method)]
    #[takes(complex)]
    pub fn to(cx: Context, x: &Array, device: Device) -> Result<Array> {
        cx.transfer(x, device)
    }

    /// Copies the elements into contiguous storage of their own. A small slice keeps all the
    /// storage of its source alive, and a copy of it does not.
    #[java(method)]
    #[takes(complex)]
    pub fn copy(cx: Context, x: &Array) -> Result<Array> {
        cx.fill(x.dtype(), x.shape(), x.into())
    }

    /// Joins `arrays` along an existing `axis`. Their other sizes must be equal.
    #[java(function)]
    #[takes(complex)]
    pub fn concat(cx: Context, arrays: &[Array], #[default(0)] axis: i32) -> Result<Array> {
        let first =
            arrays.first().ok_or_else(|| error!(Argument, "there must be at least one array"))?;
        let axis = shape::axis(axis.into(), first.rank())?;
        let mut sizes = Dims::from_slice(first.shape());
        for (n, part) in arrays.iter().enumerate().skip(1) {
            cancel::poll(20);
            ensure!(
                part.rank() == first.rank()
                    && (0..first.rank()).all(|i| i == axis || part.shape()[i] == sizes[i]),
                Shape,
                "array {n} has shape {} and array 0 has {}: they may differ only on axis {axis}",
                Tuple(part.shape()),
                Tuple(first.shape())
            );
            sizes[axis] = sizes[axis].saturating_add(part.shape()[axis]);
        }
        cx.allocator().pool().admit(3 * size_of_val(arrays))?;
        cx.concat(common_of(arrays), arrays, axis, &sizes)
    }

    /// Joins `arrays`, which must have equal shapes, along a new `axis`.
    #[java(function)]
    #[takes(complex)]
    pub fn stack(cx: Context, arrays: &[Array], #[default(0)] axis: i32) -> Result<Array> {
        let expand = |n: usize| {
            let part = &arrays[n];
            let (own, first) = (Tuple(part.shape()), Tuple(arrays[0].shape()));
            ensure!(
                own.0 == first.0,
                Shape,
                "array {n} has shape {own} and array 0 has {first}: they must be equal"
            );
            with_axis(part, axis)
        };
        concat(cx, &views(cx, arrays.len(), expand)?, axis)
    }

    /// Gives the elements in row-major order, along one axis. It shares storage where it can.
    #[java(method)]
    #[takes(complex)]
    pub fn flatten(cx: Context, x: &Array) -> Result<Array> {
        if x.rank() == 1 { Ok(x.clone()) } else { cx.reshape(x, &[x.size()]) }
    }

    /// Moves the axis `source` to `destination`, and keeps the order of the rest. Each may
    /// be several axes. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn moveaxis(_: Context, x: &Array, source: Pair, destination: Pair) -> Result<Array> {
        let (from, to) = (shape::axes(source.0, x.rank())?, shape::axes(destination.0, x.rank())?);
        ensure!(
            from.len() == to.len(),
            Shape,
            "cannot move axes {} to {}",
            Tuple(&from),
            Tuple(&to)
        );
        let mut rest = (0..x.rank()).filter(|axis| !from.contains(axis));
        let origin =
            |place| to.iter().position(|&to| to == place).map(|n| from[n]).or_else(|| rest.next());
        let order: Dims = (0..x.rank()).filter_map(origin).collect();
        Ok(x.view(x.layout().permute(&order)))
    }

    /// Exchanges two axes. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn swapaxes(_: Context, x: &Array, first: i32, second: i32) -> Result<Array> {
        let mut order: Dims = (0..x.rank()).collect();
        order.swap(shape::axis(first.into(), x.rank())?, shape::axis(second.into(), x.rank())?);
        Ok(x.view(x.layout().permute(&order)))
    }

    /// Reverses `axes`, by default all. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn flip(_: Context, x: &Array, axes: Option<Axes>) -> Result<Array> {
        let chosen = axes.map(|axes| shape::axes(axes.0, x.rank())).transpose()?;
        let step =
            |axis| if chosen.as_ref().is_none_or(|chosen| chosen.contains(&axis)) { -1 } else { 1 };
        let slices: Vec<_> = (0..x.rank())
            .map(|axis| Index::Slice { start: None, stop: None, step: step(axis) })
            .collect();
        Ok(x.view(x.layout().index(&slices)?))
    }

    /// Gives a list of `arrays`, each broadcast to their common shape. They share storage.
    #[java(function)]
    #[takes(complex)]
    pub fn broadcast_arrays(cx: Context, arrays: &[Array]) -> Result<Arrays> {
        let common = arrays
            .iter()
            .try_fold(Dims::new(), |common, x| shape::broadcast(&common, x.shape()))?;
        views(cx, arrays.len(), |n| Ok(arrays[n].view(arrays[n].layout().broadcast_to(&common)?)))
    }

    /// Cuts `axis` into so many equal `sections`, and gives a list of them. They share storage.
    #[java(method)]
    #[takes(complex)]
    pub fn split(cx: Context, x: &Array, sections: i32, #[default(0)] axis: i32) -> Result<Arrays> {
        let axis = shape::axis(axis.into(), x.rank())?;
        let (dim, count) = (x.shape()[axis], sections as usize);
        ensure!(
            sections > 0 && dim.is_multiple_of(count),
            Shape,
            "cannot cut a size of {dim} into {sections} equal sections"
        );
        check_count(count)?;
        views(cx, count, |n| Ok(x.view(x.layout().narrow(axis, n * (dim / count), dim / count))))
    }

    /// Gives a list of the parts at each position of `axis`, without that axis. They share storage.
    #[java(method)]
    #[takes(complex)]
    pub fn unstack(cx: Context, x: &Array, #[default(0)] axis: i32) -> Result<Arrays> {
        let x = moved(x, shape::axis(axis.into(), x.rank())?, 0);
        check_count(x.shape()[0])?;
        views(cx, x.shape()[0], |n| Ok(x.view(x.layout().index(&[Index::At(n as i64)])?)))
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

/// The array and the axis to work along: without an axis, the flattened array and its only one.
pub(super) fn along(cx: Context, x: &Array, axis: Option<i32>) -> Result<(Array, usize)> {
    match axis {
        Some(axis) => Ok((x.clone(), shape::axis(axis.into(), x.rank())?)),
        None => Ok((flatten(cx, x)?, 0)),
    }
}

/// Fails unless the headers of so many arrays of low rank fit under the limit.
pub(super) fn admit_views(cx: Context, count: usize) -> Result<()> {
    cx.allocator().pool().admit(count.saturating_mul(HEADER_BYTES))
}

/// The list of each `view` up to `count`, if it fits under the limit.
pub(super) fn views(
    cx: Context,
    count: usize,
    view: impl Fn(usize) -> Result<Array>,
) -> Result<Arrays> {
    admit_views(cx, count)?;
    let mut list = Vec::with_capacity(count);
    for n in 0..count {
        cancel::poll(200);
        // A view of many axes takes more than was foreseen.
        cx.allocator().pool().admit(0)?;
        list.push(view(n)?);
    }
    Ok(list)
}

/// A broadcast axis can be of any length, and a list that long is surely a mistake.
pub(super) fn check_count(count: usize) -> Result<()> {
    ensure!(
        count <= 1 << 22,
        Shape,
        "{count} arrays are too many for one list. Use get in a loop."
    );
    Ok(())
}
