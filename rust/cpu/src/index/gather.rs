//! Indexing by arrays: reading and writing *slabs*, each a layout shifted by an offset.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_backend::{Scratch, errors};
use tenure_ir::{DType, Layout, Result, cancel, shape};
use tenure_memory::{Allocator, Array};

use crate::access::copy::{read_all, read_scratch};
use crate::access::element::{Element, with_element, with_width};
use crate::access::source::{Source, elements};
use crate::access::strided::for_each_run;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Split};

/// An array of any integers, which are to be taken as positions.
#[derive(Clone, Copy)]
pub(super) struct Indices<'a>(pub(super) &'a Array);

impl<'a> Indices<'a> {
    fn source(self) -> Source<'a> {
        Source::of(self.0, DType::Int64)
    }

    /// The declaration of [`Self::resolve`].
    pub(super) fn scratch(self) -> Scratch {
        read_scratch(&self.source(), self.0.size())
    }

    /// Checks them against an `axis` of size `dim`, and writes each times `stride` as `int64`.
    pub(super) fn resolve(
        self,
        allocator: Allocator,
        axis: usize,
        (dim, stride): (usize, isize),
        out: &mut [u8],
    ) -> Result<()> {
        read_all(allocator, &self.source(), 0, out)?;
        let unsigned = self.0.dtype() == DType::UInt64;
        for run in cancel::chunks_mut(cast_slice_mut::<_, i64>(out)) {
            for index in run {
                if unsigned && *index < 0 {
                    return Err(errors::index(*index as u64, axis, dim));
                }
                *index = shape::position(*index, axis, dim)? as i64 * stride as i64;
            }
        }
        Ok(())
    }
}

/// The `int64` offsets of `indices` along an `axis` of the given size and stride.
pub fn offsets<M: Mode>(
    mode: M,
    indices: &Array,
    axis: usize,
    along: (usize, isize),
) -> Outcome<M> {
    let (layout, indices) = (indices.layout().dense()?, Indices(indices));
    let resolve =
        |allocator: Allocator, out: &mut [u8]| indices.resolve(allocator, axis, along, out);
    mode.build(DType::Int64, layout, || indices.scratch(), resolve)
}

/// Copies `slab` from the storage of `x` at each of the contiguous `offsets`, into `layout`.
pub fn gather(
    allocator: Allocator,
    x: &Array,
    slab: &Layout,
    offsets: &Array,
    layout: Layout,
) -> Result<Array> {
    let (slab, offsets, width) = (slab.merged(), elements::<i64>(offsets), x.dtype().size());
    let len = slab.size().max(1);
    let split =
        Split { width, unit: len, cost: Cost(2 * width * Cost::BYTE + 2000 / len), scratch: 0 };
    allocator.fill(x.dtype(), layout, split, |start, out, _| {
        with_width!(width, T => {
            let (storage, out) = (cast_slice::<_, T>(x.storage()), cast_slice_mut::<_, T>(out));
            let offsets = &offsets[start / len..][..out.len() / len];
            for_each_piece(&slab, offsets, |i, position, len| match len {
                1 => out[i] = storage[position],
                _ => out[i..][..len].copy_from_slice(&storage[position..][..len]),
            });
        })
    })
}

/// Writes the contiguous `values` to `slab` in `storage` at each of the `offsets`, in order: so
/// the last of a repeated offset wins, or with `add` all are summed. Only `add` needs a dtype that
/// kernels compute in.
pub fn scatter(storage: &mut [u8], slab: &Layout, offsets: &Array, values: &Array, add: bool) {
    fn apply<T: Pod>(
        storage: &mut [u8],
        slab: &Layout,
        offsets: &Array,
        values: &Array,
        f: impl Fn(T, T) -> T,
    ) {
        let (storage, values) = (cast_slice_mut::<_, T>(storage), elements::<T>(values));
        for_each_piece(&slab.merged(), elements(offsets), |i, position, len| {
            storage[position..][..len]
                .iter_mut()
                .zip(&values[i..])
                .for_each(|(old, &new)| *old = f(*old, new));
        });
    }
    if add {
        with_element!(values.dtype(), T => apply(storage, slab, offsets, values, T::plus));
    } else {
        with_width!(values.dtype().size(), T => apply(storage, slab, offsets, values, |_, new: T| new));
    }
}

/// Calls `visit` with the row-major number, the position and the length of each contiguous piece.
#[inline(always)]
fn for_each_piece(slab: &Layout, offsets: &[i64], mut visit: impl FnMut(usize, usize, usize)) {
    let (mut done, size) = (0, slab.size());
    if size == 0 {
        return;
    }
    let at_once = slab.is_contiguous() && size <= cancel::STEP;
    for offsets in offsets.chunks(cancel::STEP.div_ceil(size)) {
        cancel::poll(offsets.len() * size);
        for &offset in offsets {
            let shifted = |position: usize| position.wrapping_add_signed(offset as isize);
            if at_once {
                visit(done, shifted(slab.offset()), size);
                done += size;
                continue;
            }
            for run in cancel::runs(size) {
                for_each_run(slab, run.start, run.len(), |position, stride, len| {
                    match stride {
                        1 => visit(done, shifted(position), len),
                        _ => (0..len).for_each(|i| {
                            visit(
                                done + i,
                                shifted(position.wrapping_add_signed(i as isize * stride)),
                                1,
                            )
                        }),
                    }
                    done += len;
                });
            }
        }
    }
}

/// The coordinates of the true elements of the contiguous `mask`, as `int64`, a row for each axis.
pub fn nonzero(allocator: Allocator, mask: &Array) -> Result<Array> {
    let flags = elements::<u8>(mask);
    let count = cancel::chunks(flags).flatten().map(|&flag| usize::from(flag)).sum();
    Array::build(allocator, DType::Int64, Layout::contiguous(&[mask.rank(), count])?, |out| {
        let out = cast_slice_mut::<_, u64>(out);
        let flags = cancel::chunks(flags).flatten().enumerate();
        flags.filter(|(_, flag)| **flag != 0).enumerate().for_each(|(n, (mut rest, _))| {
            for (axis, &dim) in mask.shape().iter().enumerate().skip(1).rev() {
                (out[axis * count + n], rest) = ((rest % dim) as u64, rest / dim);
            }
            out[n] = rest as u64;
        });
        Ok(())
    })
}
