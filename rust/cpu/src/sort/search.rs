//! Finding places, and runs of equal elements, in a sorted vector.

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::key::{Order, Word};
use crate::access::element::with_width;
use crate::access::source::elements;
use crate::runtime::tasks::{self, Cost, Split};

/// For each of `values`, the `int64` number of elements of `sorted` that come before it, or with
/// `count_ties` that do not come after it. Both have the same dtype.
pub fn search_sorted(
    allocator: Allocator,
    sorted: &Array,
    values: &Array,
    count_ties: bool,
) -> Result<Array> {
    let steps = (sorted.size() + 2).ilog2() as usize;
    let split = Split { width: 8, unit: 1, cost: Cost(2000 * steps), scratch: 0 };
    Array::build(allocator, DType::Int64, values.layout().dense()?, |out| {
        with_width!(sorted.dtype().size(), T => {
            let order = Order::<T>::new(sorted.dtype(), false);
            let (sorted, values) = (elements::<T>(sorted), elements::<T>(values));
            split.fill(allocator, out, |first, out, _| {
                for (out, &value) in cast_slice_mut::<_, u64>(out).iter_mut().zip(&values[first..]) {
                    let rank = order.rank(value);
                    *out = if count_ties {
                        sorted.partition_point(|&bits| order.rank(bits) <= rank)
                    } else {
                        sorted.partition_point(|&bits| order.rank(bits) < rank)
                    } as u64;
                }
            })
        })
    })
}

/// The `int64` position at which each run of equal elements starts, and then the length of
/// `sorted`. Each NaN is a run of its own.
pub fn run_bounds(allocator: Allocator, sorted: &Array) -> Result<Array> {
    with_width!(sorted.dtype().size(), T => {
        let order = Order::<T>::new(sorted.dtype(), false);
        let values = elements::<T>(sorted);
        let mut count = 0;
        for_each_start(order, values, |_| count += 1);
        Array::build(allocator, DType::Int64, Layout::contiguous(&[count + 1])?, |out| {
            let (out, mut n) = (cast_slice_mut::<_, u64>(out), 0);
            for_each_start(order, values, |start| (out[n], n) = (start as u64, n + 1));
            out[count] = values.len() as u64;
            Ok(())
        })
    })
}

#[inline(always)]
fn for_each_start<T: Word>(order: Order<T>, sorted: &[T], mut visit: impl FnMut(usize)) {
    let equal = |&a: &T, &b: &T| order.rank(a) == order.rank(b) && !order.is_nan(a);
    let mut start = 0;
    for chunk in cancel::chunks(sorted) {
        // Its first run may have begun in the chunk before.
        let mut goes_on = start > 0 && equal(&sorted[start - 1], &sorted[start]);
        for run in chunk.chunk_by(equal) {
            if !goes_on {
                visit(start);
            }
            (start, goes_on) = (start + run.len(), false);
        }
    }
}

/// The `int64` number of the run that each element joined when it was sorted, in the row-major
/// `layout`, from the results of [`argsort`](super::rows::argsort) and [`run_bounds`].
pub fn run_numbers(
    allocator: Allocator,
    positions: &Array,
    bounds: &Array,
    layout: Layout,
) -> Result<Array> {
    let (positions, bounds) = (elements::<u64>(positions), elements::<u64>(bounds));
    Array::build(allocator, DType::Int64, layout, |out| {
        let out = cast_slice_mut::<_, u64>(out);
        tasks::before_scattering(out);
        for (number, run) in (0..).zip(bounds.windows(2)) {
            cancel::chunks(&positions[run[0] as usize..run[1] as usize])
                .flatten()
                .for_each(|&i| out[i as usize] = number);
        }
        Ok(())
    })
}
