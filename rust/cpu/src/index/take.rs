//! Picking positions along one axis.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_ir::{Layout, cancel};
use tenure_memory::{Allocator, Array};

use super::positions::{Indices, from_start};
use crate::access::element::with_width;
use crate::access::source::Source;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Split};

/// Picks the positions `indices` along `axis` of `x`, into the row-major `layout`.
pub fn take<M: Mode>(
    mode: M,
    x: &Array,
    axis: usize,
    indices: &Array,
    layout: Layout,
) -> Outcome<M> {
    let (dim, width, indices) = (x.shape()[axis], x.dtype().size(), Indices(indices));
    // Each position stands for a slab: all that follows the axis.
    let (mut slab, mut is_dense) = (1, true);
    for (dim, stride) in x.layout().axes().rev().take(x.rank() - axis - 1) {
        (slab, is_dense) = (slab * dim, is_dense && (dim == 1 || stride == slab as isize));
    }
    let source = (!is_dense || slab > cancel::STEP).then(|| Source::of(x, x.dtype()));
    let reading = source.as_ref().map_or(width * Cost::BYTE, Source::cost);
    let cost = Cost(reading + width * Cost::BYTE + 600 / slab.max(1));
    let split = Split { width, unit: slab.max(1), cost, scratch: 0 };

    let run = |allocator: Allocator, indices: &[i64]| {
        allocator.fill(x.dtype(), layout, split, |start, mut out, _| {
            let (mut outer, mut skip) = (start / slab / indices.len(), start / slab % indices.len());
            while !out.is_empty() {
                let len = out.len().min((indices.len() - skip) * slab * width);
                let (out, indices) = (out.split_off_mut(..len).expect("it is no longer"), &indices[skip..]);
                match &source {
                    Some(source) => (out.chunks_mut(slab * width).zip(indices)).for_each(|(out, &index)| {
                        source.read_into((outer * dim + from_start(index, dim)) * slab, out, &mut []);
                    }),
                    None => {
                        let first = x.layout().position(outer * dim * slab);
                        let line = Line { first, dim, stride: x.layout().strides()[axis] };
                        with_width!(width, T => line.pick::<T>(cast_slice_mut(out), cast_slice(x.storage()), indices, slab));
                    }
                }
                (outer, skip) = (outer + 1, 0);
            }
        })
    };
    mode.declare_or_run(
        || Ok(indices.scratch()),
        |allocator| indices.with_checked(allocator, (axis, dim), |checked| run(allocator, checked)),
    )
}

/// Where the contiguous slabs along the axis start.
#[derive(Clone, Copy)]
struct Line {
    first: usize,
    dim: usize,
    stride: isize,
}

impl Line {
    #[inline(always)]
    fn at(self, index: i64) -> usize {
        self.first.wrapping_add_signed(from_start(index, self.dim) as isize * self.stride)
    }

    fn pick<T: Pod>(self, out: &mut [T], storage: &[T], indices: &[i64], slab: usize) {
        match slab {
            1 if self.stride == 1 => {
                let values = &storage[self.first..][..self.dim];
                for (out, &index) in out.iter_mut().zip(indices) {
                    // A negative one is rare, and so is found by the check that the others need anyway.
                    *out = *values.get(index as usize).unwrap_or_else(|| from_end(values, index));
                }
            }
            1 => self.pick_each::<T, 1>(out, storage, indices),
            2 => self.pick_each::<T, 2>(out, storage, indices),
            3 => self.pick_each::<T, 3>(out, storage, indices),
            4 => self.pick_each::<T, 4>(out, storage, indices),
            _ => (out.chunks_exact_mut(slab).zip(indices))
                .for_each(|(out, &index)| out.copy_from_slice(&storage[self.at(index)..][..slab])),
        }
    }

    #[inline(always)]
    fn pick_each<T: Pod, const SLAB: usize>(self, out: &mut [T], storage: &[T], indices: &[i64]) {
        for (out, &index) in out.as_chunks_mut::<SLAB>().0.iter_mut().zip(indices) {
            out.copy_from_slice(&storage[self.at(index)..][..SLAB]);
        }
    }
}

#[cold]
fn from_end<T>(values: &[T], index: i64) -> &T {
    &values[from_start(index, values.len())]
}
