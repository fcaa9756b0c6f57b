//! Products with a few columns, such as those of points in space, which would leave a panel's
//! vectors mostly empty. Each sum has the order that a panel would give it.

use std::hint::black_box;

use tenure_ir::cancel;

use super::matrix::Matrix;
use crate::access::element::Element;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::parts;

/// The most columns, and the rows that are summed together.
pub(super) const MOST: usize = 4;

/// Writes the product to rows that are `stride` apart, in sums of so much `depth` each.
///
/// # Safety
///
/// Those rows, from `out` on, must be valid for writing, and nothing else may use them meanwhile.
pub(super) unsafe fn multiply<T: Element>(
    out: *mut T,
    stride: usize,
    [a, b]: [Matrix<T>; 2],
    depth: usize,
) {
    assert_eq!(a.shape()[1], b.shape()[0]);
    let multiply = match b.shape()[1] {
        1 => with_columns::<T, 1>,
        2 => with_columns::<T, 2>,
        3 => with_columns::<T, 3>,
        MOST => with_columns::<T, MOST>,
        _ => unreachable!("it has few columns"),
    };
    // SAFETY: the caller vouches for the output.
    unsafe { multiply(out, stride, [a, b], depth) }
}

unsafe fn with_columns<T: Element, const N: usize>(
    out: *mut T,
    stride: usize,
    [a, b]: [Matrix<T>; 2],
    depth: usize,
) {
    let ([m, k], [_, along], [down, across]) = (a.shape(), a.strides(), b.strides());
    vectorize(
        #[inline(always)]
        move |fused| {
            for (rows, ks) in
                parts(m, 1024).flat_map(|rows| parts(k, depth).map(move |ks| (rows.clone(), ks)))
            {
                cancel::poll(rows.len() * ks.len());
                for first in rows.step_by(MOST) {
                    // Past the last row, that one is summed again.
                    let left: [_; MOST] =
                        std::array::from_fn(|i| a.pointer((first + i).min(m - 1), ks.start));
                    // Opaque, or the compiler vectorises across these groups, with gathers.
                    let (right, mut sums) =
                        (black_box(b.pointer(ks.start, 0)), [[T::ZERO; N]; MOST]);
                    for k in 0..ks.len() as isize {
                        for (sums, left) in sums.iter_mut().zip(left) {
                            for (j, sum) in (0..).zip(sums) {
                                // SAFETY: these are elements of the two matrices.
                                let (x, y) = unsafe {
                                    (*left.offset(k * along), *right.offset(k * down + j * across))
                                };
                                *sum = y.times_plus(fused, x, *sum);
                            }
                        }
                    }
                    for (i, sums) in sums.iter().enumerate().filter(|(i, _)| first + i < m) {
                        for (j, &sum) in sums.iter().enumerate() {
                            // SAFETY: the caller vouches for the output.
                            unsafe {
                                let out = out.add((first + i) * stride + j);
                                out.write(if ks.start == 0 { sum } else { sum.plus(*out) });
                            }
                        }
                    }
                }
            }
        },
    );
}
