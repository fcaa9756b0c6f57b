//! Views that operations make of their operands. None of them touches an element.

use tenure_ir::{Dims, Layout, Result, Strides, shape};
use tenure_memory::Array;

/// The part from `start`, of `len` positions, along one axis.
pub fn narrow(x: &Array, axis: usize, start: usize, len: usize) -> Array {
    x.view(x.layout().narrow(axis, start, len))
}

/// The part at one position of `axis`, without that axis.
pub fn at(x: &Array, axis: usize, position: usize) -> Array {
    let others = Dims::from_iter((0..x.rank()).filter(|&other| other != axis));
    x.view(x.layout().narrow(axis, position, 1).permute(&others))
}

/// `x` with its axes in this `order`.
pub fn permuted(x: &Array, order: &[usize]) -> Array {
    x.view(x.layout().permute(order))
}

/// `x`, broadcast to `shape`.
pub fn spread(x: &Array, shape: &[usize]) -> Result<Array> {
    Ok(x.view(x.layout().broadcast_to(shape)?))
}

/// `x` with the axis `source` at `destination`.
pub fn moved(x: &Array, source: usize, destination: usize) -> Array {
    let mut order = Dims::from_iter((0..x.rank()).filter(|&axis| axis != source));
    order.insert(destination, source);
    permuted(x, &order)
}

/// `x` with `axis` and the last axis exchanged.
pub fn swap_last(x: &Array, axis: usize) -> Array {
    let mut order: Dims = (0..x.rank()).collect();
    order.swap(axis, x.rank() - 1);
    permuted(x, &order)
}

/// `x` with a new axis of size 1, which may count from the end.
pub fn with_axis(x: &Array, axis: i32) -> Result<Array> {
    with_copies(x, shape::axis(axis.into(), x.rank() + 1)?, 1)
}

/// `x` with a new `axis`, along which it is repeated `count` times.
pub fn with_copies(x: &Array, axis: usize, count: usize) -> Result<Array> {
    let mut sizes = Dims::from_slice(x.shape());
    sizes.insert(axis, 1);
    let layout = x.layout().reshape(&Layout::contiguous(&sizes)?);
    sizes[axis] = count;
    Ok(x.view(layout.expect("an axis of size 1 needs no stride").broadcast_to(&sizes)?))
}

/// Windows that start `step` apart along `axis`. A new last axis has the `taps` of each, which are
/// `dilation` apart. One window at least must fit.
pub fn sliding(x: &Array, axis: usize, [taps, step, dilation]: [usize; 3]) -> Result<Array> {
    let (mut sizes, mut strides) =
        (Dims::from_slice(x.shape()), Strides::from_slice(x.layout().strides()));
    sizes[axis] = (sizes[axis] - (taps - 1) * dilation - 1) / step + 1;
    sizes.push(taps);
    Layout::contiguous(&sizes)?;
    // A step that is never taken may be too large to multiply.
    let stride = |count: usize, by: usize| {
        if count > 1 { x.layout().strides()[axis] * by as isize } else { 0 }
    };
    strides[axis] = stride(sizes[axis], step);
    strides.push(stride(taps, dilation));
    Ok(x.view(Layout::strided(sizes, strides, x.layout().offset())))
}

/// The shape of `x` with `size` on one axis.
pub fn resized(x: &Array, axis: usize, size: usize) -> Dims {
    let mut sizes = Dims::from_slice(x.shape());
    sizes[axis] = size;
    sizes
}
