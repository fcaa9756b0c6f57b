//! Copying a transposed operand in blocks, so that each cache line is fetched once.

use bytemuck::{Pod, cast_slice_mut};
use tenure_ir::{Layout, cancel};
#[cfg(target_arch = "x86_64")]
use tenure_memory::prefetch;

use crate::runtime::simd::vectorize;

/// The rows that are copied together. Each column of a band is one short run of memory.
const BAND: usize = 64;

/// The bytes of a band that are staged at once, in the L1 cache.
const STAGE: usize = 16 << 10;

/// The bytes between columns, from which a band is staged.
const FAR: usize = 1024;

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
    let (Some(_), &[.., rows, columns], &[.., across]) =
        (band_len(layout), layout.shape(), layout.strides())
    else {
        return 0;
    };
    let across = across as usize;
    let mut done = 0;
    while start.is_multiple_of(columns) && out.len() - done >= columns {
        let row = (start + done) / columns % rows;
        let height = BAND.min(rows - row).min((out.len() - done) / columns);
        let (source, band) = (&storage[layout.position(start + done)..], &mut out[done..]);
        if height * columns * size_of::<T>() < STAGE || across * size_of::<T>() < FAR {
            block(source, across, band, columns, [height, columns]);
        } else {
            staged(source, across, band, [height, columns]);
        }
        done += height * columns;
        cancel::poll(height * columns);
    }
    done
}

/// As [`block`], to whole rows. Columns that lie far apart compete for a few places in the cache,
/// so each is read once into a stage, from which a few rows are written at a time.
#[inline(never)]
fn staged<T: Pod>(source: &[T], across: usize, out: &mut [T], [rows, columns]: [usize; 2]) {
    let mut stage = [0u64; STAGE / 8];
    let stage = cast_slice_mut::<_, T>(&mut stage);
    let breadth = stage.len() / BAND;
    for left in (0..columns).step_by(breadth) {
        let breadth = breadth.min(columns - left);
        cancel::poll(rows * breadth);
        vectorize(
            #[inline(always)]
            |_| {
                for (column, run) in (left..left + breadth).zip(stage.as_chunks_mut::<BAND>().0) {
                    let from = &source[column * across..][..rows];
                    match from.try_into() {
                        Ok(whole) => *run = whole,
                        Err(_) => run[..rows].copy_from_slice(from),
                    }
                }
            },
        );
        for top in (0..rows).step_by(8) {
            let size = [(rows - top).min(8), breadth];
            block(&stage[top..], BAND, &mut out[top * columns + left..], columns, size);
        }
    }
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
    if rows * columns > cancel::STEP && cancel::is_in_use() {
        return block_in_pieces(source, across, out, down, [rows, columns]);
    }
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
    let mut done = [0, 0];
    #[cfg(target_arch = "x86_64")]
    if matches!(size_of::<T>(), 4 | 8) && crate::runtime::simd::has_avx2() {
        let side = 32 / size_of::<T>();
        done = [rows / side * side, columns / side * side];
        // SAFETY: the processor has AVX2, and the squares are within the bounds that were just checked.
        unsafe { squares::<T>(source.as_ptr(), across, out.as_mut_ptr(), down, done) };
    }
    if done == [rows, columns] {
        return;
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

/// As [`block`], with a poll before each piece.
#[inline(never)]
fn block_in_pieces<T: Pod>(
    source: &[T],
    across: usize,
    out: &mut [T],
    down: usize,
    [rows, columns]: [usize; 2],
) {
    const BREADTH: usize = cancel::STEP / BAND;
    for top in (0..rows).step_by(BAND) {
        for left in (0..columns).step_by(BREADTH) {
            let size = [BAND.min(rows - top), BREADTH.min(columns - left)];
            cancel::poll(size[0] * size[1]);
            block(
                &source[left * across + top..],
                across,
                &mut out[top * down + left..],
                down,
                size,
            );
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
    let side = 32 / size_of::<T>();
    // Two squares side by side fill a cache line of each row.
    for pair in 0..columns.div_ceil(2 * side) {
        let left = pair * 2 * side;
        for half in 0..rows / (side / 2) {
            let top = half * (side / 2);
            if across > BAND && half.is_multiple_of(4) {
                // Runs this short are never noticed by the processor's own prefetcher.
                for ahead in left + 4 * side..left + 6 * side {
                    prefetch(source.wrapping_add(ahead * across + top).cast());
                }
            }
            // SAFETY: these are elements of whole squares, which the caller vouches for.
            unsafe {
                let (from, to) = (source.add(left * across + top), out.add(top * down + left));
                half_square(from, across, to, down);
                if left + side < columns {
                    half_square(from.add(side * across), across, to.add(side), down);
                }
            }
        }
    }
}

/// As [`block`], for a vector's worth of columns and half as many rows.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn half_square<T>(source: *const T, across: usize, out: *mut T, down: usize) {
    use std::arch::x86_64::*;

    let half = 16 / size_of::<T>();
    // SAFETY: the caller has AVX2, and vouches for the elements.
    unsafe {
        let mut pairs = [_mm256_setzero_ps(); 4];
        for (n, pair) in pairs.iter_mut().enumerate().take(half) {
            let (low, high) = (source.add(n * across), source.add((n + half) * across));
            *pair = _mm256_loadu2_m128(high.cast(), low.cast());
        }
        let [a, b, c, d] = pairs;
        if half == 2 {
            let (a, b) = (_mm256_castps_pd(a), _mm256_castps_pd(b));
            _mm256_storeu_pd(out.cast(), _mm256_unpacklo_pd(a, b));
            return _mm256_storeu_pd(out.add(down).cast(), _mm256_unpackhi_pd(a, b));
        }
        let low = [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)];
        let high = [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)];
        _mm256_storeu_ps(out.cast(), _mm256_shuffle_ps::<0x44>(low[0], low[1]));
        _mm256_storeu_ps(out.add(down).cast(), _mm256_shuffle_ps::<0xee>(low[0], low[1]));
        _mm256_storeu_ps(out.add(2 * down).cast(), _mm256_shuffle_ps::<0x44>(high[0], high[1]));
        _mm256_storeu_ps(out.add(3 * down).cast(), _mm256_shuffle_ps::<0xee>(high[0], high[1]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: Pod + PartialEq>(of: fn(usize) -> T) {
        for [rows, columns] in [[17, 19], [128, 64], [259, 71], [1030, 300], [1100, 16]] {
            let storage: Vec<T> = (0..2 * rows * columns).map(|n| of(n * 40503 % 65521)).collect();
            let layout = Layout::contiguous(&[2, columns, rows]).unwrap().permute(&[0, 2, 1]);
            let start = 3 * columns;
            let mut out = vec![of(0); layout.size() - start - 1];
            let done = gather_rows(&storage, &layout, start, &mut out);
            assert_eq!(done, out.len() / columns * columns);
            let wrong = (0..done).find(|&n| out[n] != storage[layout.position(start + n)]);
            assert_eq!(wrong, None, "{rows} by {columns} of {} bytes", size_of::<T>());
        }
    }

    #[test]
    fn bands_of_every_width_are_copied_to_their_ragged_edges() {
        check(|n| n as u8);
        check(|n| n as u16);
        check(|n| n as u32);
        check(|n| n as u64 * 0x1_0000_0001);
    }
}
