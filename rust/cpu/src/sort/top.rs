//! Picking the few greatest or least elements of each row, in one pass over it.

use std::cmp::Ordering;

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Extremum, Layout, cancel};
use tenure_memory::Array;

use super::key::{Order, Word};
use super::rows::row_len;
use crate::access::element::with_width;
use crate::access::source::elements;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// The elements that are screened at once, for one bit each of a `u32`.
const GROUP: usize = 32;

/// The elements of each row of `x` that are nearest to `end`, nearest first, and their `int64`
/// positions. The last axis of the row-major `layout` says how many. NaN is the greatest element,
/// and the earlier of two that tie comes first.
pub fn top_k<M: Mode>(mode: M, end: Extremum, x: &Array, layout: Layout) -> Outcome<M, [Array; 2]> {
    let (len, k) = (row_len(x), *layout.shape().last().expect("an axis"));
    let scratch = len.min(2 * k + GROUP).saturating_mul(size_of::<u128>());
    let cost = Cost((len / k.max(1)).saturating_mul(200).saturating_add(50_000));
    let stretches = Split { width: 8, unit: k, cost, scratch }.divide(layout.size());
    mode.declare_or_run(|| Ok(stretches.division.scratch()), |allocator| {
        // A plan has a place for each result, in order.
        let mut picked = Array::unwritten(allocator, x.dtype(), layout.clone())?;
        with_width!(x.dtype().size(), T => {
            let (values, order) = (elements::<T>(x), Order::<T>::new(x.dtype(), false));
            let flip = if matches!(end, Extremum::Max) { T::MAX } else { 0 };
            let positions = Array::build(allocator, DType::Int64, layout, |out| {
                stretches.fill(allocator, out, |first, out, scratch| {
                    let rows = values[first / k * len..].chunks(len);
                    for (out, row) in cast_slice_mut(out).chunks_mut(k).zip(rows) {
                        select(row, order, flip, cast_slice_mut(scratch), out);
                    }
                })
            })?;
            let out = cast_slice_mut::<_, T>(picked.storage_mut().expect("it is new"));
            let (sources, picks) = (elements::<u64>(&positions), cancel::runs(out.len()).flatten());
            picks.for_each(|n| out[n] = values[n / k * len + sources[n] as usize]);
            Ok([picked, positions])
        })
    })
}

/// Fills `out` with the positions of the least ranks in `row`, each inverted by `flip`.
///
/// An element becomes a candidate if it beats the worst of the best so far. That bar is raised
/// only when the candidates have doubled, so even a row in the worst order takes linear time.
fn select<T: Word>(row: &[T], order: Order<T>, flip: T, candidates: &mut [u128], out: &mut [u64]) {
    let k = out.len();
    let candidate = move |i: usize| (order.rank(row[i]) ^ flip).into() << 64 | i as u128;
    let keep_best = |candidates: &mut [u128]| T::truncate(nth(candidates, k - 1) >> 64);

    // The rest of the row is then whole groups.
    let head = k + (row.len() - k) % GROUP;
    cancel::runs(head).flatten().for_each(|i| candidates[i] = candidate(i));
    let (mut bar, mut count) = (keep_best(&mut candidates[..head]), k);
    let mut first = head;
    for groups in row[head..].as_chunks().0.chunks(cancel::STEP / GROUP) {
        let mut next = 0;
        while let Some((skipped, mut hits)) = screen(&groups[next..], order, flip, bar) {
            let start = first + (next + skipped) * GROUP;
            while hits != 0 {
                candidates[count] = candidate(start + hits.trailing_zeros() as usize);
                (count, hits) = (count + 1, hits & (hits - 1));
            }
            if count >= 2 * k {
                (bar, count) = (keep_best(&mut candidates[..count]), k);
            }
            next += skipped + 1;
        }
        first += groups.len() * GROUP;
        cancel::poll(groups.len() * GROUP);
    }
    keep_best(&mut candidates[..count]);
    sort(&mut candidates[..k]);
    cancel::runs(k).flatten().for_each(|n| out[n] = candidates[n] as u64);
}

/// Moves the `n + 1` least of `keys` to the front, and gives the greatest of them.
fn nth(keys: &mut [u128], n: usize) -> u128 {
    match keys.len() > cancel::STEP && cancel::is_in_use() {
        true => *keys.select_nth_unstable_by(n, polling_order()).1,
        false => *keys.select_nth_unstable(n).1,
    }
}

fn sort(keys: &mut [u128]) {
    match keys.len() > cancel::STEP && cancel::is_in_use() {
        true => keys.sort_unstable_by(polling_order()),
        false => keys.sort_unstable(),
    }
}

/// The usual order. Comparing is the only way into the standard library's loops.
fn polling_order() -> impl FnMut(&u128, &u128) -> Ordering {
    let mut comparisons = 0usize;
    move |a, b| {
        comparisons += 1;
        if comparisons.is_multiple_of(cancel::STEP) {
            cancel::poll(cancel::STEP);
        }
        a.cmp(b)
    }
}

/// The first of `groups` in which any element beats `bar`, and a bit for each one that does.
fn screen<T: Word>(
    groups: &[[T; GROUP]],
    order: Order<T>,
    flip: T,
    bar: T,
) -> Option<(usize, u32)> {
    vectorize(
        #[inline(always)]
        move |_| {
            for (n, group) in groups.iter().enumerate() {
                let mut hits = 0;
                for (i, &bits) in group.iter().enumerate() {
                    hits |= u32::from(order.rank(bits) ^ flip < bar) << i;
                }
                if hits != 0 {
                    return Some((n, hits));
                }
            }
            None
        },
    )
}
