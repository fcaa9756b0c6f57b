//! Stable sorting along the last axis.
//!
//! Elements become integer keys, whose sort need not be stable: either equal keys stand for equal
//! bits, or each key ends in its element's position.

use bytemuck::cast_slice_mut;
use tenure_backend::Scratch;
use tenure_ir::{DType, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::key::{Order, Word};
use super::radix::Radix;
use super::short::{self, COST};
use crate::access::element::with_width;
use crate::access::source::elements;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost, Division};

/// Sorts the last axis of `x`, stably and with NaN last.
pub fn sort<M: Mode>(mode: M, x: &Array, descending: bool) -> Outcome<M> {
    let rows = Rows::new(x, x.dtype().size());
    mode.build(x.dtype(), x.layout().dense()?, || rows.scratch(), |allocator, out| {
        with_width!(x.dtype().size(), T => {
            let order = Order::<T>::new(x.dtype(), descending);
            let (pack, unpack) = (move |bits, _| order.key(bits), move |key| order.element(key));
            let finish = |row: &[T], sorted: &mut [T]| restore_ties(order, row, sorted);
            sort_rows(allocator, &rows, cast_slice_mut(out), pack, unpack, finish)
        })
    })
}

/// The `int64` positions from which [`sort`] takes its elements.
pub fn argsort<M: Mode>(mode: M, x: &Array, descending: bool) -> Outcome<M> {
    let width = x.dtype().size();
    let key_width = match 8 * width + row_len(x).next_power_of_two().ilog2() as usize {
        ..=32 if width < 4 => 4,
        ..=64 if width < 8 => 8,
        _ => 16,
    };
    let rows = Rows::new(x, key_width);
    mode.build(
        DType::Int64,
        x.layout().dense()?,
        || rows.scratch(),
        |allocator, out| {
            with_width!(width, T => {
                let (order, out) = (Order::<T>::new(x.dtype(), descending), cast_slice_mut(out));
                // The guards keep the pairs that cannot occur from being compiled.
                match key_width {
                    4 if size_of::<T>() < 4 => positions::<T, u32>(allocator, order, &rows, out),
                    8 if size_of::<T>() < 8 => positions::<T, u64>(allocator, order, &rows, out),
                    _ => positions::<T, u128>(allocator, order, &rows, out),
                }
            })
        },
    )
}

/// The rows of an array, and how they are sorted.
struct Rows<'a> {
    x: &'a Array,
    method: Method,
}

enum Method {
    /// A task sorts a batch of so many elements, and has this room for [`short::sort`].
    Short { division: Division, batch: usize, room: usize },
    /// All threads work on one row at a time.
    Long(Radix),
}

impl<'a> Rows<'a> {
    fn new(x: &'a Array, key_width: usize) -> Self {
        let (len, size) = (row_len(x).max(1), x.size());
        if len > short::MOST && size > 0 {
            return Self { x, method: Method::Long(Radix::new(len, key_width)) };
        }
        // Where there are no rows, they may have any length.
        let len = len.min(short::MOST);
        let (batch, room) = (COST.task_len(len), short::scratch(len, key_width));
        let division =
            Division::new(COST.threads(size), size.div_ceil(batch), room + len * key_width);
        Self { x, method: Method::Short { division, batch, room } }
    }

    fn scratch(&self) -> Scratch {
        match &self.method {
            Method::Short { division, .. } => division.scratch(),
            Method::Long(radix) => Scratch::of(radix.buffers),
        }
    }
}

/// Sorts keys `K` that have an element's rank in their high bits, and its position in the rest.
fn positions<T: Word, K: Word>(
    allocator: Allocator,
    order: Order<T>,
    rows: &Rows,
    out: &mut [u64],
) -> Result<()> {
    let shift = || 8 * size_of::<K>().saturating_sub(size_of::<T>());
    let pack = move |bits, i: usize| K::truncate(order.rank(bits).into() << shift() | i as u128);
    let unpack = move |key: K| (key.into() & ((1 << shift()) - 1)) as u64;
    sort_rows(allocator, rows, out, pack, unpack, |_, _| ())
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

/// For each of the `rows`: `pack`s each element and its position into a key, sorts the keys,
/// `unpack`s them into `out`, and lets `finish` amend that.
fn sort_rows<T: Word, K: Word, O: Word>(
    allocator: Allocator,
    rows: &Rows,
    out: &mut [O],
    pack: impl Fn(T, usize) -> K + Copy + Sync,
    unpack: impl Fn(K) -> O + Copy + Sync,
    finish: impl Fn(&[T], &mut [O]) + Sync,
) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    let (values, len) = (elements::<T>(rows.x), row_len(rows.x));
    match rows.method {
        Method::Short { division, batch, room } => {
            let batches = values.chunks(batch).zip(out.chunks_mut(batch));
            division.run(allocator, batches, |(values, out), scratch| {
                let (scratch, keys) = scratch.split_at_mut(room);
                let keys = &mut cast_slice_mut(keys)[..len];
                for (row, out) in values.chunks(len).zip(out.chunks_mut(len)) {
                    convert(row, keys, pack);
                    short::sort(keys, scratch);
                    convert(keys, out, move |key, _| unpack(key));
                    finish(row, out);
                }
            })
        }
        Method::Long(ref radix) => {
            let [mut keys, mut room @ ..] = allocator.grant(radix.buffers)?;
            tasks::before_scattering(&mut room[0]);
            let keys = cast_slice_mut(&mut keys);
            for (row, out) in values.chunks(len).zip(out.chunks_mut(len)) {
                convert_shared(row, keys, pack);
                radix.sort(keys, &mut room);
                convert_shared(keys, out, move |key, _| unpack(key));
                finish(row, out);
            }
            Ok(())
        }
    }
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
    from: &[A],
    to: &mut [B],
    f: impl Fn(A, usize) -> B + Copy + Sync,
) {
    let cost = Cost(200);
    let (threads, len) = (cost.threads(from.len()), cost.task_len(64));
    let stretches = from.chunks(len).zip(to.chunks_mut(len)).enumerate();
    tasks::for_each(threads, stretches, |(n, (from, to))| {
        convert(from, to, move |x, i| f(x, n * len + i));
    });
}

pub(super) fn row_len(x: &Array) -> usize {
    *x.shape().last().expect("an axis")
}
