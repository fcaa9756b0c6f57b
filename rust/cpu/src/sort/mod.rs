//! Stable sorting along the last axis, and what builds on the order of elements.
//!
//! Elements become integer keys, whose sort need not be stable: either equal keys stand for equal
//! bits, or each key ends in its element's position. Every operand here is contiguous.

mod key;
#[cfg(target_arch = "x86_64")]
mod network;
mod radix;
mod search;
mod short;
mod top;

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Result, cancel};
use tenure_memory::{Allocator, Array};

use self::key::{Order, Word};
pub use self::search::{run_bounds, run_numbers, search_sorted};
pub use self::top::top_k;
use crate::element::with_width;
use crate::simd::vectorize;
use crate::source::elements;
use crate::tasks::{self, Cost};

const COST: Cost = Cost(3000);

/// Sorts the last axis of `x`, stably and with NaN last.
pub fn sort(allocator: Allocator, x: &Array, descending: bool) -> Result<Array> {
    Array::build(allocator, x.dtype(), x.layout().dense()?, |out| {
        with_width!(x.dtype().size(), T => {
            let order = Order::<T>::new(x.dtype(), descending);
            let (pack, unpack) = (move |bits, _| order.key(bits), move |key| order.element(key));
            let finish = |row: &[T], sorted: &mut [T]| restore_ties(order, row, sorted);
            sort_rows(allocator, x, cast_slice_mut(out), pack, unpack, finish)
        })
    })
}

/// The `int64` positions from which [`sort`] takes its elements.
pub fn argsort(allocator: Allocator, x: &Array, descending: bool) -> Result<Array> {
    let bits = 8 * x.dtype().size() as u32 + row_len(x).next_power_of_two().ilog2();
    Array::build(allocator, DType::Int64, x.layout().dense()?, |out| {
        with_width!(x.dtype().size(), T => {
            let (order, out) = (Order::<T>::new(x.dtype(), descending), cast_slice_mut(out));
            match bits {
                ..=32 if size_of::<T>() < 4 => positions::<T, u32>(allocator, order, x, out),
                ..=64 if size_of::<T>() < 8 => positions::<T, u64>(allocator, order, x, out),
                _ => positions::<T, u128>(allocator, order, x, out),
            }
        })
    })
}

/// Sorts keys `K` that have an element's rank in their high bits, and its position in the rest.
fn positions<T: Word, K: Word>(
    allocator: Allocator,
    order: Order<T>,
    x: &Array,
    out: &mut [u64],
) -> Result<()> {
    let shift = || 8 * size_of::<K>().saturating_sub(size_of::<T>());
    let pack = move |bits, i: usize| K::truncate(order.rank(bits).into() << shift() | i as u128);
    let unpack = move |key: K| (key.into() & ((1 << shift()) - 1)) as u64;
    sort_rows(allocator, x, out, pack, unpack, |_, _| ())
}

/// Puts the zeros of a float, and its NaNs, back in the order that they had in `row`.
fn restore_ties<T: Word>(order: Order<T>, row: &[T], sorted: &mut [T]) {
    for rank in order.shared_ranks() {
        let start = sorted.partition_point(|&bits| order.rank(bits) < rank);
        let len = sorted[start..].partition_point(|&bits| order.rank(bits) == rank);
        let tied = &mut sorted[start..][..len];
        if tied.first() != tied.last() {
            let original = cancel::chunks(row).flatten().filter(|&&bits| order.rank(bits) == rank);
            tied.iter_mut().zip(original).for_each(|(out, &bits)| *out = bits);
        }
    }
}

/// For each row of `x`: `pack`s each element and its position into a key, sorts the keys,
/// `unpack`s them into `out`, and lets `finish` amend that.
fn sort_rows<T: Word, K: Word, O: Word>(
    allocator: Allocator,
    x: &Array,
    out: &mut [O],
    pack: impl Fn(T, usize) -> K + Copy + Sync,
    unpack: impl Fn(K) -> O + Copy + Sync,
    finish: impl Fn(&[T], &mut [O]) + Sync,
) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    let (values, len, threads) = (elements::<T>(x), row_len(x), COST.threads(out.len()));
    if len <= short::MOST {
        let (batch, room) = (COST.task_len(len), short::scratch(len));
        let scratch = room + len * size_of::<K>();
        let batches = values.chunks(batch).zip(out.chunks_mut(batch));
        return tasks::for_each(allocator, threads, scratch, batches, |(values, out), scratch| {
            let (scratch, keys) = scratch.split_at_mut(room);
            let keys = &mut cast_slice_mut(keys)[..len];
            for (row, out) in values.chunks(len).zip(out.chunks_mut(len)) {
                convert(row, keys, pack);
                short::sort(keys, scratch);
                convert(keys, out, move |key, _| unpack(key));
                finish(row, out);
            }
        });
    }
    let [mut keys, mut spare] = allocator.grant([len * size_of::<K>(); 2])?;
    tasks::before_scattering(&mut spare);
    let keys = cast_slice_mut(&mut keys);
    for (row, out) in values.chunks(len).zip(out.chunks_mut(len)) {
        convert_shared(allocator, row, keys, pack)?;
        radix::sort(allocator, keys, cast_slice_mut(&mut spare))?;
        convert_shared(allocator, keys, out, move |key, _| unpack(key))?;
        finish(row, out);
    }
    Ok(())
}

/// Fills `to` with `f` of each element of `from` and its position.
fn convert<A: Word, B: Word>(from: &[A], to: &mut [B], f: impl Fn(A, usize) -> B + Copy) {
    vectorize(
        #[inline(always)]
        move |_| {
            // A local copy, which the stores cannot alias.
            let f = f;
            for (i, (to, &from)) in to.iter_mut().zip(from).enumerate() {
                *to = f(from, i);
            }
        },
    );
}

/// As [`convert`], on several threads.
fn convert_shared<A: Word, B: Word>(
    allocator: Allocator,
    from: &[A],
    to: &mut [B],
    f: impl Fn(A, usize) -> B + Copy + Sync,
) -> Result<()> {
    let cost = Cost(200);
    let (threads, len) = (cost.threads(from.len()), cost.task_len(64));
    let stretches = from.chunks(len).zip(to.chunks_mut(len)).enumerate();
    tasks::for_each(allocator, threads, 0, stretches, |(n, (from, to)), _| {
        convert(from, to, move |x, i| f(x, n * len + i));
    })
}

fn row_len(x: &Array) -> usize {
    *x.shape().last().expect("an axis")
}
