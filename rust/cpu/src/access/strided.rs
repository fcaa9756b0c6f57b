//! Walking a layout run by run, and copying the runs.

use bytemuck::Pod;
use tenure_ir::{Dims, Layout};

use crate::runtime::simd::vectorize;

/// Fills `out` with the elements of `layout` from `start` on.
pub(crate) fn gather_strided<T: Pod>(
    storage: &[T],
    layout: &Layout,
    start: usize,
    mut out: &mut [T],
) {
    vectorize(
        #[inline(always)]
        |_| {
            for_each_run(
                layout,
                start,
                out.len(),
                #[inline(always)]
                |position, stride, len| {
                    gather_run(
                        storage,
                        position,
                        stride,
                        out.split_off_mut(..len).expect("runs add up to the length"),
                    );
                },
            );
        },
    );
}

/// Fills `run`, which is not empty, with every `stride`th element from `first` on.
#[inline(always)]
pub(crate) fn gather_run<T: Pod>(storage: &[T], first: usize, stride: isize, run: &mut [T]) {
    let last = run.len() - 1;
    match stride {
        0 => run.fill(storage[first]),
        1 if last >= 8 => run.copy_from_slice(&storage[first..][..=last]),
        -1 => run
            .iter_mut()
            .zip(storage[first - last..=first].iter().rev())
            .for_each(|(out, &x)| *out = x),
        2 => {
            run.iter_mut()
                .zip(storage[first..].as_chunks::<2>().0)
                .for_each(|(out, pair)| *out = pair[0]);
            // The storage may end before the last pair does.
            run[last] = storage[first + 2 * last];
        }
        _ => {
            let end = (last as isize)
                .checked_mul(stride)
                .and_then(|reach| first.checked_add_signed(reach));
            assert!(
                end.is_some_and(|end| end.max(first) < storage.len()),
                "a run from {first} is out of bounds"
            );
            for (i, out) in (0..).zip(run) {
                // SAFETY: it lies between the first and the last, which were just checked.
                *out = unsafe { *storage.get_unchecked(first.wrapping_add_signed(i * stride)) };
            }
        }
    }
}

/// Cuts the `len` elements from `start` at the ends of the rows of `layout`, which has an axis,
/// and calls `visit` with the position, the stride and the length of each piece.
#[inline(always)]
pub(crate) fn for_each_run(
    layout: &Layout,
    start: usize,
    mut len: usize,
    mut visit: impl FnMut(usize, isize, usize),
) {
    if len == 0 {
        return;
    }
    let (&row, outer_shape) = layout.shape().split_last().expect("an axis");
    let (&stride, outer_strides) = layout.strides().split_last().expect("an axis");
    let (mut rest, mut column) = (start / row, start % row);
    let mut row_start = layout.position(start - column) as isize;
    let mut odometer = Dims::from_elem(0, outer_shape.len());
    let odometer = odometer.as_mut_slice();
    for (digit, dim) in odometer.iter_mut().zip(outer_shape).rev() {
        (*digit, rest) = (rest % dim, rest / dim);
    }
    while len > 0 {
        let run = len.min(row - column);
        visit((row_start + column as isize * stride) as usize, stride, run);
        (len, column) = (len - run, 0);
        for ((digit, &dim), &step) in odometer.iter_mut().zip(outer_shape).zip(outer_strides).rev()
        {
            (*digit, row_start) = (*digit + 1, row_start + step);
            if *digit < dim {
                break;
            }
            (*digit, row_start) = (0, row_start - step * dim as isize);
        }
    }
}
