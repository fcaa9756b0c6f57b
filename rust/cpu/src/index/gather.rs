//! Indexing by arrays: reading and writing *slabs*, each a layout shifted by an offset.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_ir::{Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::{Element, with_element, with_width};
use crate::access::source::elements;
use crate::access::strided::for_each_run;
use crate::runtime::mode::Mode;
use crate::runtime::tasks::{Cost, Split};

/// Copies `slab` from the storage of `x` at each of the contiguous `offsets`, into `layout`.
pub fn gather(
    allocator: Allocator,
    x: &Array,
    slab: &Layout,
    offsets: &Array,
    layout: Layout,
) -> Result<Array> {
    let (slab, offsets, width) = (simplest(slab), elements::<i64>(offsets), x.dtype().size());
    let len = slab.size().max(1);
    let split =
        Split { width, unit: len, cost: Cost(2 * width * Cost::BYTE + 800 / len), scratch: 0 };
    allocator.fill(x.dtype(), layout, split, |start, out, _| {
        with_width!(width, T => {
            let (storage, out) = (cast_slice::<_, T>(x.storage()), cast_slice_mut::<_, T>(out));
            let offsets = &offsets[start / len..][..out.len() / len];
            for_each_piece(&slab, offsets, #[inline(always)] |i, position, len| match len {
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
        for_each_piece(
            &simplest(slab),
            elements(offsets),
            #[inline(always)]
            |i, position, len| {
                storage[position..][..len]
                    .iter_mut()
                    .zip(&values[i..][..len])
                    .for_each(|(old, &new)| *old = f(*old, new));
            },
        );
    }
    if add {
        with_element!(values.dtype(), T => apply(storage, slab, offsets, values, T::plus));
    } else {
        with_width!(values.dtype().size(), T => apply(storage, slab, offsets, values, |_, new: T| new));
    }
}

fn simplest(slab: &Layout) -> Layout {
    if slab.is_contiguous() && slab.size() <= cancel::STEP { slab.clone() } else { slab.merged() }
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
        if size == 1 {
            let first = slab.offset();
            for (i, &offset) in offsets.iter().enumerate() {
                visit(done + i, first.wrapping_add_signed(offset as isize), 1);
            }
            done += offsets.len();
            continue;
        }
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
