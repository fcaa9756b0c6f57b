//! Copying a transposed operand in blocks, so that each cache line is fetched once.

use bytemuck::Pod;
use tenure_ir::Layout;

/// The rows that are copied together. Each column of a band is one short run of memory.
const BAND: usize = 32;

/// The columns of a band that make one block. A larger block would take too much of the stack.
const WIDTH: usize = 64;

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
        copy_band(
            &storage[layout.position(start + done)..],
            layout.strides()[rank - 1] as usize,
            band,
            columns,
        );
        done += band.len();
    }
    done
}

fn copy_band<T: Pod>(source: &[T], stride: usize, band: &mut [T], columns: usize) {
    // Rows and columns of a large matrix compete for the same cache sets, so each block is read
    // whole before any of it is written.
    let (mut block, height) = ([[T::zeroed(); BAND]; WIDTH], band.len() / columns);
    for left in (0..columns).step_by(WIDTH) {
        for (column, line) in (left..columns).zip(&mut block) {
            let run = &source[column * stride..][..height];
            match run.first_chunk() {
                Some(whole) => *line = *whole,
                None => line[..height].copy_from_slice(run),
            }
        }
        for (i, row) in (0..BAND).zip(band.chunks_exact_mut(columns)) {
            match row[left..].first_chunk_mut::<WIDTH>() {
                Some(whole) => (0..WIDTH).for_each(|j| whole[j] = block[j][i]),
                None => row[left..].iter_mut().zip(&block).for_each(|(out, line)| *out = line[i]),
            }
        }
    }
}
