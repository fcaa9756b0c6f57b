//! Writing out the windows of images, and its adjoint. Gradients of convolution and pooling are
//! matrix products and reductions over these.

use bytemuck::cast_slice_mut;
use tenure_ir::{Layout, Result, Window, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::elements;
use crate::access::strided::gather_run;
use crate::runtime::simd::vectorize;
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
        if windows.iter().any(|window| window.position(0, 0).max(window.position(window.output - 1, window.taps - 1)) >= window.input) {
            tasks::set_all(out, T::of(outside));
        }
        for_each_line(windows, #[inline(always)] |at, from, len, stride| {
            match stride {
                1 => combine(&mut out[at..at + len], &image[from..from + len], |_, x| x),
                _ => gather_run(image, from, stride as isize, &mut out[at..at + len]),
            }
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
        for_each_line(windows, #[inline(always)] |at, from, len, stride| {
            if stride == 1 {
                return combine(&mut image[from..from + len], &taps[at..at + len], |sum, x| sum + x);
            }
            let sums = image[from..].iter_mut().step_by(stride);
            sums.zip(&taps[at..at + len]).for_each(|(sum, &x)| *sum += x);
        });
    }))
}

/// Replaces each of `out` by `f` of it and one of `values`. The rows of an image are short, so it
/// goes by eights or fours, of which the last overlaps the one before.
#[inline(always)]
fn combine<T: Copy>(out: &mut [T], values: &[T], f: impl Fn(T, T) -> T + Copy) {
    #[inline(always)]
    fn by<T: Copy, const N: usize>(out: &mut [T], values: &[T], f: impl Fn(T, T) -> T) {
        let each = |out: &[T; N], values: &[T; N]| std::array::from_fn(|i| f(out[i], values[i]));
        let (Some(end), Some(last)) = (out.last_chunk(), values.last_chunk()) else { return };
        let (end, start) = (each(end, last), out.len() - N);
        for (out, values) in out.as_chunks_mut().0.iter_mut().zip(values.as_chunks().0) {
            *out = each(out, values);
        }
        out[start..].copy_from_slice(&end);
    }
    match out.len() {
        8.. => by::<T, 8>(out, values, f),
        4.. => by::<T, 4>(out, values, f),
        _ => out.iter_mut().zip(values).for_each(|(out, &x)| *out = f(*out, x)),
    }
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
#[inline(always)]
fn for_each_line([down, across]: [Window; 2], mut visit: impl FnMut(usize, usize, usize, usize)) {
    vectorize(
        #[inline(always)]
        |_| {
            for y_tap in 0..down.taps {
                let rows = down.windows_inside(y_tap, down.output);
                for x_tap in 0..across.taps {
                    cancel::poll(10);
                    let inside = across.windows_inside(x_tap, across.output);
                    for run in tasks::parts(inside.len(), cancel::STEP) {
                        let (column, tap) = (inside.start + run.start, y_tap * across.taps + x_tap);
                        for row in rows.clone() {
                            cancel::poll(run.len());
                            let from = down.position(row, y_tap) * across.input
                                + across.position(column, x_tap);
                            visit(
                                (tap * down.output + row) * across.output + column,
                                from,
                                run.len(),
                                across.stride,
                            );
                        }
                    }
                }
            }
        },
    );
}
