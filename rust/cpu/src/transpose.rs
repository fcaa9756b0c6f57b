//! Copying a transposed operand in blocks, so that each cache line is fetched once.

use bytemuck::Pod;
use tenure_ir::Layout;

/// The rows that are copied together. Each column of a band is one short run of memory.
const BAND: usize = 32;

/// The elements in a band, if `layout` steps through memory by columns and is worth blocks.
pub(crate) fn band_len(layout: &Layout) -> Option<usize> {
    match (layout.shape(), layout.strides()) {
        (&[.., rows, columns], &[.., 1, stride]) if rows.min(columns) >= 16 && stride > 1 => {
            Some(BAND * columns)
        }
        _ => None,
    }
}

/// Fills as many whole rows of `out` as it can from the elements of `layout` from `start` on, and
/// returns how many elements that was. The caller copies the rest.
pub(crate) fn gather_rows<T: Pod>(
    storage: &[T],
    layout: &Layout,
    start: usize,
    out: &mut [T],
) -> usize {
    if band_len(layout).is_none() {
        return 0;
    }
    let rank = layout.rank();
    let (rows, columns) = (layout.shape()[rank - 2], layout.shape()[rank - 1]);
    let mut done = 0;
    while start.is_multiple_of(columns) && out.len() - done >= columns {
        let row = (start + done) / columns % rows;
        let height = BAND.min(rows - row).min((out.len() - done) / columns);
        let band = &mut out[done..][..height * columns];
        let across = layout.strides()[rank - 1] as usize;
        block(&storage[layout.position(start + done)..], across, band, columns, [height, columns]);
        done += band.len();
    }
    done
}

/// Copies a matrix of `rows` by `columns`, whose columns are contiguous and `across` apart in
/// `source`, to rows that are `down` apart in `out`.
pub(crate) fn block<T: Pod>(
    source: &[T],
    across: usize,
    out: &mut [T],
    down: usize,
    [rows, columns]: [usize; 2],
) {
    assert!(
        (columns - 1) * across + rows <= source.len() && (rows - 1) * down + columns <= out.len()
    );
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
    let mut done = [0, 0];
    #[cfg(target_arch = "x86_64")]
    if size_of::<T>() >= 4 && crate::simd::has_avx2() {
        let side = 32 / size_of::<T>();
        done = [rows / side * side, columns / side * side];
        // SAFETY: the processor has AVX2, and the squares are within the bounds that were just checked.
        unsafe { squares::<T>(source.as_ptr(), across, out.as_mut_ptr(), down, done) };
    }
    for (rows, columns) in [(0..done[0], done[1]..columns), (done[0]..rows, 0..columns)] {
        for left in columns.clone().step_by(16) {
            for row in rows.clone() {
                let run = left..columns.end.min(left + 16);
                out[row * down..][run.clone()]
                    .iter_mut()
                    .zip(run)
                    .for_each(|(out, column)| *out = source[column * across + row]);
            }
        }
    }
}

/// As [`block`], for sizes that are whole vectors of elements of 4 or 8 bytes.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn squares<T>(
    source: *const T,
    across: usize,
    out: *mut T,
    down: usize,
    [rows, columns]: [usize; 2],
) {
    use std::arch::x86_64::*;

    use crate::streaming::prefetch;
    let side = 32 / size_of::<T>();
    // Two squares side by side fill a cache line of each row.
    for (left, top) in (0..columns)
        .step_by(2 * side)
        .flat_map(|left| (0..rows).step_by(side).map(move |top| (left, top)))
    {
        if top.is_multiple_of(2 * side) {
            // Runs this short are never noticed by the processor's own prefetcher.
            (4 * side..6 * side)
                .for_each(|n| prefetch(source.wrapping_add((left + n) * across + top).cast()));
        }
        for left in (left..columns.min(left + 2 * side)).step_by(side) {
            for top in [top, top + side / 2] {
                // SAFETY: these are elements of the square at `left`, which the caller vouches for.
                unsafe {
                    let from = |n: usize| source.add((left + n) * across + top).cast::<f32>();
                    let pair = |n: usize| _mm256_loadu2_m128(from(n + side / 2), from(n));
                    let store = |n: usize, row| {
                        _mm256_storeu_ps(out.add((top + n) * down + left).cast(), row)
                    };
                    if side == 4 {
                        let [a, b] = [_mm256_castps_pd(pair(0)), _mm256_castps_pd(pair(1))];
                        store(0, _mm256_castpd_ps(_mm256_unpacklo_pd(a, b)));
                        store(1, _mm256_castpd_ps(_mm256_unpackhi_pd(a, b)));
                        continue;
                    }
                    let [a, b, c, d] = [pair(0), pair(1), pair(2), pair(3)];
                    let (low, high) = (
                        [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)],
                        [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)],
                    );
                    store(0, _mm256_shuffle_ps::<0x44>(low[0], low[1]));
                    store(1, _mm256_shuffle_ps::<0xee>(low[0], low[1]));
                    store(2, _mm256_shuffle_ps::<0x44>(high[0], high[1]));
                    store(3, _mm256_shuffle_ps::<0xee>(high[0], high[1]));
                }
            }
        }
    }
}
