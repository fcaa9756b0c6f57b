//! Reading, writing and listing the elements that a boolean mask picks.
//!
//! Flags are taken 64 at a time as the bits of a word, so that there is no branch on each.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_ir::{DType, Dims, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_width;
use crate::access::source::elements;
use crate::reduce::narrow::count_true;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost};

const GROUP: usize = u64::BITS as usize;
const MOST_PARTS: usize = 32;

/// The flags of a mask in parts, for the threads to share.
struct Picks<'a> {
    flags: &'a [u8],
    threads: usize,
    /// The flags in each part, and how many of them are true.
    part: usize,
    counts: [usize; MOST_PARTS],
}

impl<'a> Picks<'a> {
    /// For a mask whose every flag stands for so many `bytes`.
    fn new(mask: &'a Array, bytes: usize) -> Self {
        let flags = elements::<u8>(mask);
        let threads = Cost(200 + bytes * Cost::BYTE).threads(flags.len());
        let parts = if threads == 1 { 1 } else { MOST_PARTS.min(4 * threads) };
        let part = flags.len().div_ceil(parts).max(1).next_multiple_of(GROUP);
        Self { flags, threads, part, counts: [0; MOST_PARTS] }
    }

    fn counted(mut self) -> Self {
        let (threads, parts) = (Cost(30).threads(self.flags.len()), self.flags.chunks(self.part));
        tasks::for_each(threads, parts.zip(&mut self.counts), |(flags, count)| {
            *count = cancel::chunks(flags).map(count_true).sum();
        });
        self
    }

    fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Calls `work` with each part's range of flags, its range of picks, and its share of `out`. That
    /// has `slab` elements for each pick if it `is_packed`, and otherwise for each flag.
    fn share<T: Send>(
        &self,
        mut out: &mut [T],
        (slab, is_packed): (usize, bool),
        work: impl Fn(Range<usize>, Range<usize>, &mut [T]) + Sync,
    ) {
        let (mut next, mut picked) = (0, 0);
        // They come in order, from whichever end they are asked for.
        let parts = (0..self.flags.len().div_ceil(self.part)).map(move |_| {
            let flags = next * self.part..self.flags.len().min((next + 1) * self.part);
            let picks = picked..picked + self.counts[next];
            (next, picked) = (next + 1, picks.end);
            let len = slab * if is_packed { picks.len() } else { flags.len() };
            (flags, picks, out.split_off_mut(..len).expect("parts add up"))
        });
        tasks::for_each(self.threads, parts, |(flags, picks, out)| work(flags, picks, out));
    }
}

/// Calls `visit` with the number of the picks before, the position and the length of runs of true
/// `flags`. A run is one flag, or a whole group.
#[inline(always)]
fn for_each_run(flags: &[u8], mut visit: impl FnMut(usize, usize, usize)) {
    vectorize(
        #[inline(always)]
        move |_| {
            let ((groups, rest), mut picked) = (flags.as_chunks::<GROUP>(), 0);
            let mut last = [0; GROUP];
            last[..rest.len()].copy_from_slice(rest);
            for n in 0..=groups.len() {
                cancel::poll(GROUP);
                let mut bits = as_bits(groups.get(n).unwrap_or(&last));
                if bits == u64::MAX {
                    visit(picked, n * GROUP, GROUP);
                    (picked, bits) = (picked + GROUP, 0);
                }
                while bits != 0 {
                    visit(picked, n * GROUP + bits.trailing_zeros() as usize, 1);
                    (picked, bits) = (picked + 1, bits & (bits - 1));
                }
            }
        },
    );
}

#[inline(always)]
fn as_bits(flags: &[u8; GROUP]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{__m128i, _mm_movemask_epi8, _mm_slli_epi16};
        let vectors: [__m128i; 4] = bytemuck::cast(*flags);
        // SAFETY: every x86-64 processor has these instructions.
        let bits = |vector| unsafe { _mm_movemask_epi8(_mm_slli_epi16::<7>(vector)) } as u64;
        bits(vectors[0]) | bits(vectors[1]) << 16 | bits(vectors[2]) << 32 | bits(vectors[3]) << 48
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        // The product has the low bit of each byte in its top byte.
        let bits = |word| u64::from_le_bytes(word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().rev().fold(0, |all, &word| all << 8 | bits(word))
    }
}

/// Calls `visit` as [`for_each_run`] does, in elements, where a flag stands for a `slab` of them.
#[inline(always)]
fn for_each_slab(flags: &[u8], slab: usize, mut visit: impl FnMut(usize, usize, usize)) {
    match slab {
        1 => for_each_run(flags, visit),
        _ => for_each_run(
            flags,
            #[inline(always)]
            move |picked, position, len| {
                for run in cancel::runs(len * slab) {
                    visit(picked * slab + run.start, position * slab + run.start, run.len());
                }
            },
        ),
    }
}

#[inline(always)]
fn copy<T: Pod>(to: &mut [T], at: usize, from: &[T], first: usize, len: usize) {
    match len {
        1 => to[at] = from[first],
        _ => to[at..][..len].copy_from_slice(&from[first..][..len]),
    }
}

/// The coordinates of the true elements of the contiguous `mask`, as `int64`, a row for each axis.
pub fn nonzero(allocator: Allocator, mask: &Array) -> Result<Array> {
    let picks = Picks::new(mask, size_of::<u64>()).counted();
    let count = picks.total();
    Array::build(allocator, DType::Int64, Layout::contiguous(&[mask.rank(), count])?, |out| {
        let mut rest = cast_slice_mut::<_, u64>(out);
        let mut inner = rest.split_off_mut(rest.len() - count..).expect("it has an axis");
        picks.share(inner, (1, true), |flags, _, out| {
            for_each_run(
                &picks.flags[flags.clone()],
                #[inline(always)]
                |picked, position, len| match len {
                    1 => out[picked] = (flags.start + position) as u64,
                    _ => (flags.start + position..)
                        .zip(&mut out[picked..][..len])
                        .for_each(|(i, out)| *out = i as u64),
                },
            );
        });
        for &dim in mask.shape()[1..].iter().rev() {
            let outer = rest.split_off_mut(rest.len() - count..).expect("a row for each axis");
            carry(inner, outer, dim as u64);
            inner = outer;
        }
        Ok(())
    })
}

/// Divides each of the ascending numbers in `inner` by `dim`, and keeps the remainder there.
fn carry(inner: &mut [u64], outer: &mut [u64], dim: u64) {
    let cost = Cost(500);
    let (threads, len) = (cost.threads(inner.len()), cost.task_len(1));
    tasks::for_each(threads, inner.chunks_mut(len).zip(outer.chunks_mut(len)), |(inner, outer)| {
        let (mut row, mut first) = (0, 0);
        for (position, out) in inner.iter_mut().zip(outer) {
            if *position - first >= dim {
                row = *position / dim;
                first = row * dim;
            }
            (*position, *out) = (*position - first, row);
        }
    });
}

/// See [`Masks::read`](tenure_backend::Masks::read).
pub fn read(allocator: Allocator, x: &Array, mask: &Array) -> Result<Array> {
    let (slab, width) = (x.size() / mask.size(), x.dtype().size());
    let picks = Picks::new(mask, slab * width).counted();
    let mut shape = Dims::from_slice(&x.shape()[mask.rank() - 1..]);
    shape[0] = picks.total();
    Array::build(allocator, x.dtype(), Layout::contiguous(&shape)?, |out| {
        with_width!(width, T => picks.share(cast_slice_mut::<_, T>(out), (slab, true), |flags, _, out| {
            let values = &elements::<T>(x)[flags.start * slab..];
            for_each_slab(
                &picks.flags[flags],
                slab,
                #[inline(always)]
                move |picked, position, len| copy(out, picked, values, position, len),
            );
        }));
        Ok(())
    })
}

/// See [`Masks::write`](tenure_backend::Masks::write).
pub fn write(x: &mut Array, mask: &Array, values: &Array) -> bool {
    let (slab, width, is_one) = (x.size() / mask.size(), x.dtype().size(), values.size() == 1);
    let mut picks = Picks::new(mask, slab * width);
    if !is_one {
        picks = picks.counted();
        if values.shape().split_first() != Some((&picks.total(), &x.shape()[mask.rank()..])) {
            return false;
        }
    }
    let place = x.layout().offset() * width..(x.layout().offset() + x.size()) * width;
    let storage = &mut x.storage_mut().expect("it is unshared")[place];
    with_width!(width, T => picks.share(cast_slice_mut::<_, T>(storage), (slab, false), |flags, picked, out| {
        let (flags, values) = (&picks.flags[flags], cast_slice::<_, T>(elements::<u8>(values)));
        if let &[value] = values {
            return for_each_slab(
                flags,
                slab,
                #[inline(always)]
                move |_, position, len| match len {
                    1 => out[position] = value,
                    _ => out[position..][..len].fill(value),
                },
            );
        }
        let values = &values[picked.start * slab..];
        for_each_slab(
            flags,
            slab,
            #[inline(always)]
            move |picked, position, len| copy(out, position, values, picked, len),
        );
    }));
    true
}
