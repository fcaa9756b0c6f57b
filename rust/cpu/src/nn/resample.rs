//! Resampling along one axis: each result is a weighted sum of a few positions.

use bytemuck::cast_slice_mut;
use tenure_ir::{Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::elements;
use crate::runtime::mode::Mode;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// Resamples `x`, shaped `[batch, outer, len, inner]`, to the row-major `layout`, which has `count`
/// in place of `len`. `positions` and `weights` are shaped `[batch, count, taps]`. All are contiguous.
pub fn resample(
    allocator: Allocator,
    [x, positions, weights]: [&Array; 3],
    layout: Layout,
) -> Result<Array> {
    let (&[_, outer, len, inner], &[_, count, taps]) = (x.shape(), positions.shape()) else {
        unreachable!("the ranks are fixed")
    };
    let cost = Cost(taps * if inner < 8 { 500 } else { 25 * x.dtype().size() });
    let unit = if inner == 1 { count } else { inner };
    let split = Split { width: x.dtype().size(), unit: unit.max(1), cost, scratch: 0 };
    allocator.fill(x.dtype(), layout, split, |start, out, _| {
        with_float!(x.dtype(), T => {
            let (x, positions, weights) = (elements::<T>(x), elements(positions), elements(weights));
            for (n, out) in (start / unit..).zip(cast_slice_mut::<_, T>(out).chunks_mut(unit)) {
                let (plane, first) = if inner == 1 { (n, 0) } else { (n / count, n % count) };
                let (x, first) = (&x[plane * len * inner..][..len * inner], plane / outer * count + first);
                let table = (&positions[first * taps..], &weights[first * taps..]);
                match (inner, taps) {
                    (1, 2) => along_row(x, table, 2, out),
                    (1, 4) => along_row(x, table, 4, out),
                    (1, _) => along_row(x, table, taps, out),
                    _ => mix_rows(x, (&table.0[..taps], table.1), out),
                }
            }
        });
    })
}

#[inline(always)]
fn along_row<T: Real>(x: &[T], (positions, weights): (&[i64], &[T]), taps: usize, out: &mut [T]) {
    for (out, (positions, weights)) in
        out.iter_mut().zip(positions.chunks_exact(taps).zip(weights.chunks_exact(taps)))
    {
        let terms =
            positions.iter().zip(weights).map(|(&at, &weight)| term(x[at as usize], weight));
        *out = terms.fold(T::ZERO, T::plus);
    }
}

fn mix_rows<T: Real>(x: &[T], (positions, weights): (&[i64], &[T]), out: &mut [T]) {
    vectorize(
        #[inline(always)]
        |_| {
            out.fill(T::ZERO);
            for (&at, &weight) in positions.iter().zip(weights) {
                let row = &x[at as usize * out.len()..];
                out.iter_mut().zip(row).for_each(|(out, &x)| *out = *out + term(x, weight));
            }
        },
    );
}

/// A position with no weight is not part of the sum, even if it holds NaN.
#[inline(always)]
fn term<T: Real>(x: T, weight: T) -> T {
    if weight == T::ZERO { T::ZERO } else { x * weight }
}
