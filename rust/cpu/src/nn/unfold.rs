//! Writing out the windows of images, and its adjoint. Gradients of convolution and pooling are
//! matrix products and reductions over these.

use bytemuck::cast_slice_mut;
use tenure_ir::{Layout, Result, Window, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::elements;
use crate::runtime::tasks::{self, Cost, Split};

/// What each tap of each window reads from the planes of `x`, as `[.., taps, windows]` in the
/// row-major `layout`. `x` is contiguous `float32` or `float64`, and its padding is `outside`.
pub fn unfold(
    allocator: Allocator,
    x: &Array,
    windows: [Window; 2],
    outside: f64,
    layout: Layout,
) -> Result<Array> {
    let (plane, spread) = sizes(windows);
    with_float!(x.dtype(), T => each_plane::<T>(allocator, x, [plane, spread], layout, |out, image| {
        tasks::set_all(out, T::of(outside));
        for_each_line(windows, |at, from, len, stride| {
            let values = image[from..].iter().step_by(stride);
            out[at..at + len].iter_mut().zip(values).for_each(|(out, &x)| *out = x);
        });
    }))
}

/// Adds each element of `x` to the place from which [`unfold`] would have read it.
pub fn fold(
    allocator: Allocator,
    x: &Array,
    windows: [Window; 2],
    layout: Layout,
) -> Result<Array> {
    let (plane, spread) = sizes(windows);
    with_float!(x.dtype(), T => each_plane::<T>(allocator, x, [spread, plane], layout, |image, taps| {
        tasks::set_all(image, 0.0);
        for_each_line(windows, |at, from, len, stride| {
            let sums = image[from..].iter_mut().step_by(stride);
            sums.zip(&taps[at..at + len]).for_each(|(sum, &x)| *sum += x);
        });
    }))
}

/// The elements of one plane, before and after it is unfolded.
fn sizes([down, across]: [Window; 2]) -> (usize, usize) {
    (down.input * across.input, down.taps * across.taps * down.output * across.output)
}

fn each_plane<T: Real>(
    allocator: Allocator,
    x: &Array,
    [from, to]: [usize; 2],
    layout: Layout,
    convert: impl Fn(&mut [T], &[T]) + Sync,
) -> Result<Array> {
    let values = elements::<T>(x);
    let to = to.max(1);
    let split = Split {
        width: size_of::<T>(),
        unit: to,
        cost: Cost(500 * from.div_ceil(to).max(1)),
        scratch: 0,
    };
    Array::build(allocator, x.dtype(), layout, |out| {
        split.fill(allocator, out, |start, out, _| {
            for (n, out) in (start / to..).zip(cast_slice_mut(out).chunks_mut(to)) {
                convert(out, &values[n * from..][..from]);
            }
        })
    })
}

/// Calls `visit` for each row of windows and each tap, where that is inside the image: with the
/// position among the unfolded elements, the one in the image, the count and the image's stride.
fn for_each_line([down, across]: [Window; 2], mut visit: impl FnMut(usize, usize, usize, usize)) {
    for (y_tap, x_tap) in (0..down.taps).flat_map(|y| (0..across.taps).map(move |x| (y, x))) {
        cancel::poll(10);
        let inside = across.windows_inside(x_tap, across.output);
        for row in down.windows_inside(y_tap, down.output).filter(|_| !inside.is_empty()) {
            let at = ((y_tap * across.taps + x_tap) * down.output + row) * across.output;
            let from =
                down.position(row, y_tap) * across.input + across.position(inside.start, x_tap);
            for run in cancel::runs(inside.len()) {
                let from = from + run.start * across.stride;
                visit(at + inside.start + run.start, from, run.len(), across.stride);
            }
        }
    }
}
