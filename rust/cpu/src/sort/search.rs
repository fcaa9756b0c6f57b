//! Finding places, and runs of equal elements, in a sorted vector.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::key::{Order, Word};
use crate::access::element::with_width;
use crate::access::source::elements;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost, Split};

/// The searches that take their steps together, so that none waits for its own last read.
const AT_ONCE: usize = 16;

/// For each of `values`, the `int64` number of elements of `sorted` that come before it, or with
/// `count_ties` that do not come after it. Both have the same dtype.
pub fn search_sorted(
    allocator: Allocator,
    sorted: &Array,
    values: &Array,
    count_ties: bool,
) -> Result<Array> {
    let steps = (sorted.size() + 2).ilog2() as usize;
    let split = Split { width: 8, unit: AT_ONCE, cost: Cost(700 * steps), scratch: 0 };
    Array::build(allocator, DType::Int64, values.layout().dense()?, |out| {
        with_width!(sorted.dtype().size(), T => {
            let order = Order::<T>::new(sorted.dtype(), false);
            let (sorted, values) = (elements::<T>(sorted), elements::<T>(values));
            split.fill(allocator, out, |first, out, _| {
                let (whole, rest) = cast_slice_mut::<_, u64>(out).as_chunks_mut::<AT_ONCE>();
                let (values, last) = values[first..].split_at(whole.len() * AT_ONCE);
                for (out, values) in whole.iter_mut().zip(values.as_chunks().0) {
                    *out = search(order, sorted, values, count_ties);
                }
                for (out, &value) in rest.iter_mut().zip(last) {
                    [*out] = search(order, sorted, &[value], count_ties);
                }
            })
        })
    })
}

#[inline(always)]
fn search<T: Word, const N: usize>(
    order: Order<T>,
    sorted: &[T],
    values: &[T; N],
    count_ties: bool,
) -> [u64; N] {
    let mut bounds = [T::ZERO; N];
    for (bound, &value) in bounds.iter_mut().zip(values) {
        *bound = order.ties(value)[usize::from(count_ties)];
    }
    let is_before = |position: usize, bound: T| {
        // SAFETY: each search keeps `len` elements from its start within the vector.
        let key = order.key(*unsafe { sorted.get_unchecked(position) });
        (key < bound) | (count_ties & (key == bound))
    };
    let (mut starts, mut len) = ([0; N], sorted.len());
    while len > 0 {
        let half = len.div_ceil(2);
        for i in 0..N {
            starts[i] += half * usize::from(is_before(starts[i] + half - 1, bounds[i]));
        }
        len -= half;
    }
    starts.map(|start| start as u64)
}

/// The `int64` position at which each run of equal elements starts, and then the length of
/// `sorted`. Each NaN is a run of its own.
pub fn run_bounds(allocator: Allocator, sorted: &Array) -> Result<Array> {
    with_width!(sorted.dtype().size(), T => {
        let order = Order::<T>::new(sorted.dtype(), false);
        let values = elements::<T>(sorted);
        let differs = move |pair: &[T]| (order.rank(pair[0]) != order.rank(pair[1])) | order.is_nan(pair[0]);
        let pairs = |run: Range<usize>| values[run.start..=run.end].windows(2);
        let runs = || cancel::runs(values.len().saturating_sub(1));
        let in_run = |run| vectorize(#[inline(always)] |_| pairs(run).map(|pair| usize::from(differs(pair))).sum::<usize>());
        let count = runs().map(in_run).sum::<usize>() + usize::from(!values.is_empty());
        Array::build(allocator, DType::Int64, Layout::contiguous(&[count + 1])?, |out| {
            let (out, mut n) = (cast_slice_mut::<_, u64>(out), 1);
            out[0] = 0;
            for run in runs() {
                // Each position is written, and the next overwrites it unless a run starts there.
                for (start, pair) in (run.start as u64 + 1..).zip(pairs(run)) {
                    (out[n], n) = (start, n + usize::from(differs(pair)));
                }
            }
            out[count] = values.len() as u64;
            Ok(())
        })
    })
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
