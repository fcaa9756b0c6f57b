//! Walking a layout by blocks of rows, and copying those.

use bytemuck::Pod;
use tenure_ir::{Dims, Layout};

use super::streaming;
use crate::runtime::simd::vectorize;

/// Runs of equal length that follow each other along the second last axis of a layout.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    /// Where the first run starts.
    pub(crate) position: usize,
    pub(crate) rows: usize,
    /// From one run to the next.
    pub(crate) step: isize,
    pub(crate) len: usize,
    /// From one element of a run to the next.
    pub(crate) stride: isize,
}

impl Block {
    #[inline(always)]
    fn starts(self) -> impl Iterator<Item = usize> {
        (0..self.rows as isize).map(move |row| self.position.wrapping_add_signed(row * self.step))
    }
}

/// Fills `out` with the elements of `layout` from `start` on.
pub(crate) fn gather_strided<T: Pod>(storage: &[T], layout: &Layout, start: usize, out: &mut [T]) {
    vectorize(
        #[inline(always)]
        |_| {
            let mut done = 0;
            for_each_block(
                layout,
                start,
                out.len(),
                #[inline(always)]
                |block| {
                    gather_block(storage, block, &mut out[done..]);
                    done += block.rows * block.len;
                },
            );
        },
    );
}

/// Copies a block to the start of `out`, and may spoil the rest of that.
#[inline(always)]
fn gather_block<T: Pod>(storage: &[T], block: Block, out: &mut [T]) {
    let done = match (block.len, block.stride) {
        (..=4, 0 | 1) => gather_padded::<T, 4>(storage, block, out),
        (..=16, 0 | 1) => gather_padded::<T, 16>(storage, block, out),
        _ => 0,
    };
    for (row, first) in block.starts().enumerate().skip(done) {
        gather_run(storage, first, block.stride, &mut out[row * block.len..][..block.len]);
    }
}

/// Copies each run as `N` elements, of which the next run overwrites those that are too many. That
/// takes no loop for a run. It says how many runs had the room.
#[inline(always)]
fn gather_padded<T: Pod, const N: usize>(storage: &[T], block: Block, out: &mut [T]) -> usize {
    for (row, first) in block.starts().enumerate() {
        let Some(to) = out[row * block.len..].first_chunk_mut::<N>() else { return row };
        match storage[first..].first_chunk::<N>() {
            _ if block.stride == 0 => *to = [storage[first]; N],
            Some(run) => *to = *run,
            None => return row,
        }
    }
    block.rows
}

/// Fills `run`, which is not empty, with every `stride`th element from `first` on.
#[inline(always)]
pub(crate) fn gather_run<T: Pod>(storage: &[T], first: usize, stride: isize, run: &mut [T]) {
    /// With a stride that is a constant, the loop vectorises.
    #[inline(always)]
    fn every<T: Pod, const N: usize>(storage: &[T], run: &mut [T]) {
        run.iter_mut().zip(storage.as_chunks::<N>().0).for_each(|(out, group)| *out = group[0]);
        // The storage may end before the last group does.
        run[run.len() - 1] = storage[N * (run.len() - 1)];
    }
    let last = run.len() - 1;
    match stride {
        0 => run.fill(storage[first]),
        1 if last >= 8 => streaming::copy(run, &storage[first..][..=last]),
        -1 => run
            .iter_mut()
            .zip(storage[first - last..=first].iter().rev())
            .for_each(|(out, &x)| *out = x),
        2 => every::<T, 2>(&storage[first..], run),
        3 => every::<T, 3>(&storage[first..], run),
        _ => {
            check_run(storage.len(), first, stride, last);
            for (i, out) in (0..).zip(run) {
                // SAFETY: it lies between the first and the last, which were just checked.
                *out = unsafe { *storage.get_unchecked(first.wrapping_add_signed(i * stride)) };
            }
        }
    }
}

#[inline(always)]
fn check_run(stored: usize, first: usize, stride: isize, last: usize) {
    let end = (last as isize).checked_mul(stride).and_then(|reach| first.checked_add_signed(reach));
    assert!(end.is_some_and(|end| end.max(first) < stored), "a run from {first} is out of bounds");
}

/// Writes `values` to the elements of `layout` from `start` on. `storage` begins at its position `base`.
pub(crate) fn scatter_strided<T: Pod>(
    (storage, base): (&mut [T], usize),
    layout: &Layout,
    start: usize,
    mut values: &[T],
) {
    #[inline(always)]
    fn rows<T: Pod, const N: usize>(storage: &mut [T], block: Block, values: &[T]) {
        for (first, run) in block.starts().zip(values.as_chunks::<N>().0) {
            storage[first..][..N].copy_from_slice(run);
        }
    }
    for_each_block(layout, start, values.len(), |block| {
        let block = Block { position: block.position - base, ..block };
        let values = values.split_off(..block.rows * block.len).expect("blocks add up");
        match (block.len, block.stride) {
            (2, 1) => rows::<T, 2>(storage, block, values),
            (3, 1) => rows::<T, 3>(storage, block, values),
            (4, 1) => rows::<T, 4>(storage, block, values),
            (len, 1) => (block.starts().zip(values.chunks_exact(len)))
                .for_each(|(first, run)| storage[first..][..len].copy_from_slice(run)),
            (len, stride) => {
                for (first, run) in block.starts().zip(values.chunks_exact(len)) {
                    check_run(storage.len(), first, stride, len - 1);
                    for (i, &x) in (0..).zip(run) {
                        // SAFETY: it lies between the first and the last, which were just checked.
                        *unsafe {
                            storage.get_unchecked_mut(first.wrapping_add_signed(i * stride))
                        } = x;
                    }
                }
            }
        }
    });
}

/// Cuts the `len` elements from `start` at the ends of the rows of `layout`, which has an axis,
/// and calls `visit` with the position, the stride and the length of each piece.
#[inline(always)]
pub(crate) fn for_each_run(
    layout: &Layout,
    start: usize,
    len: usize,
    mut visit: impl FnMut(usize, isize, usize),
) {
    for_each_block(
        layout,
        start,
        len,
        #[inline(always)]
        |block| block.starts().for_each(|first| visit(first, block.stride, block.len)),
    );
}

/// As [`for_each_run`], with the whole rows of each matrix taken together.
#[inline(always)]
fn for_each_block(layout: &Layout, start: usize, mut len: usize, mut visit: impl FnMut(Block)) {
    if len == 0 {
        return;
    }
    let (&row, outer_shape) = layout.shape().split_last().expect("an axis");
    let (&stride, outer_strides) = layout.strides().split_last().expect("an axis");
    let (mut rest, mut column) = if start < row { (0, start) } else { (start / row, start % row) };
    let mut odometer = Dims::from_elem(0, outer_shape.len());
    let (odometer, mut row_start) = (odometer.as_mut_slice(), layout.offset() as isize);
    for ((digit, dim), step) in odometer.iter_mut().zip(outer_shape).zip(outer_strides).rev() {
        (*digit, rest) = if rest < *dim { (rest, 0) } else { (rest % dim, rest / dim) };
        row_start += *digit as isize * step;
    }
    let (height, step) = outer_shape.last().zip(outer_strides.last()).unwrap_or((&1, &0));
    while len > 0 {
        let left = height - odometer.last().unwrap_or(&0);
        let (rows, run) = match column == 0 && len >= row {
            true => (if left * row <= len { left } else { len / row }, row),
            false => (1, len.min(row - column)),
        };
        let position = (row_start + column as isize * stride) as usize;
        visit(Block { position, rows, step: *step, len: run, stride });
        (len, column) = (len - rows * run, 0);
        let mut carry = rows;
        for ((digit, &dim), &step) in odometer.iter_mut().zip(outer_shape).zip(outer_strides).rev()
        {
            (*digit, row_start) = (*digit + carry, row_start + carry as isize * step);
            if *digit < dim {
                break;
            }
            (*digit, row_start, carry) = (0, row_start - step * dim as isize, 1);
        }
    }
}
