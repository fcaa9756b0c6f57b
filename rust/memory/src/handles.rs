//! The table that turns the numbers Java holds into Rust values.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use tenure_ir::{Result, error};

use crate::heap;
use crate::lock::Lock;
use crate::prefetch::prefetch;
use crate::shards::Shards;
use crate::sync::AtomicUsize;

const INDEX_BITS: u32 = 26;

/// The low bits of a `u64` that make up a handle. The table ignores the rest.
pub const HANDLE_BITS: u32 = INDEX_BITS + u32::BITS;

/// Shards take fresh slots in runs of this many.
const RUN: usize = 32;

/// Segment `n` has `RUN << n` slots. Segments never move, so finding a slot takes no lock.
const SEGMENTS: usize = (INDEX_BITS - RUN.ilog2()) as usize;

/// Slots count as bookkeeping only while they are in use, since the table never shrinks. A shard
/// counts them this many at a time.
const COUNTED_TOGETHER: usize = 256;

struct Slot<T> {
    /// Raised at each insertion, so it is never 0 in a handle and old handles match nothing.
    generation: u32,
    /// The shard to which the slot returns. Otherwise a thread that only frees would hoard slots.
    home: u16,
    value: Option<T>,
}

/// Using an operand writes to its lock, so each slot has a cache line to itself.
#[repr(align(64))]
struct Line<T> {
    slot: Lock<Slot<T>>,
    /// While it is free, the next on its shard's list, under that shard's lock. While it is in
    /// use, the [`mark`] of its handle.
    next_free: AtomicUsize,
}

/// The link that ends a free list. Other links are a slot's index plus one.
const END: usize = 0;

#[derive(Default)]
struct FreeList {
    first: usize,
    live: usize,
}

/// Values under handles made of a slot's index and its generation. No handle is issued twice.
pub struct HandleTable<T> {
    segments: [OnceLock<Vec<Line<T>>>; SEGMENTS],
    issued: AtomicUsize,
    free: Shards<FreeList>,
}

impl<T> Default for HandleTable<T> {
    fn default() -> Self {
        Self { segments: Default::default(), issued: AtomicUsize::new(0), free: Shards::default() }
    }
}

impl<T> HandleTable<T> {
    /// Stores `value` and returns its handle, which is never 0.
    #[inline(always)]
    pub fn insert(&self, value: T) -> Result<u64> {
        self.insert_with(value, |_, _| ())
    }

    /// As [`Self::insert`], and shows the handle and the value to `inspect`, which must take no slot's lock.
    #[inline(always)]
    pub fn insert_with(&self, value: T, inspect: impl FnOnce(u64, &T)) -> Result<u64> {
        let (home, index, line) = self.free.local(|home, list| {
            if list.first == END {
                list.first = self.fresh_run()?;
            }
            let index = list.first - 1;
            let line = self.line(index).expect("a free slot exists");
            (list.first, list.live) = (line.next_free.load(Relaxed), list.live + 1);
            self.prefetch(list.first.wrapping_sub(1) as u64);
            if list.live.is_multiple_of(COUNTED_TOGETHER) {
                heap::add(Self::bytes(COUNTED_TOGETHER));
            }
            Ok((home as u16, index, line))
        })?;
        Ok(line.slot.with(
            #[inline(always)]
            |slot| {
                let handle = u64::from(slot.generation + 1) << INDEX_BITS | index as u64;
                line.next_free.store(mark(handle), Relaxed);
                inspect(handle, &value);
                *slot = Slot { generation: generation(handle), home, value: Some(value) };
                handle
            },
        ))
    }

    /// Starts to fetch the slot of a handle, if there is one.
    #[inline(always)]
    pub fn prefetch(&self, handle: u64) {
        self.line(index(handle)).into_iter().for_each(|line| prefetch((&raw const *line).cast()));
    }

    /// Whether it has a value, as far as can be told without a lock. The answer may be out of date.
    #[inline]
    pub fn may_hold(&self, handle: u64) -> bool {
        self.line(index(handle)).is_some_and(|line| line.next_free.load(Relaxed) == mark(handle))
    }

    /// Runs `f` on the value, or gives `None` for a handle that is stale or was never issued.
    ///
    /// Other users of the handle spin meanwhile, so `f` must be brief. It must not use the table.
    #[inline(always)]
    pub fn with<R>(&self, handle: u64, f: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.line(index(handle))?.slot.with(
            #[inline(always)]
            |slot| slot.value.as_mut().filter(|_| slot.generation == generation(handle)).map(f),
        )
    }

    /// Takes the value out. Of several threads that try, one gets it.
    #[inline(always)]
    pub fn remove(&self, handle: u64) -> Option<T> {
        let line = self.line(index(handle))?;
        let (home, value) = line.slot.with(|slot| {
            let current = slot.generation == generation(handle);
            Some((slot.home, slot.value.take_if(|_| current)?))
        })?;
        self.free.get(home.into()).with(|list| {
            if list.live.is_multiple_of(COUNTED_TOGETHER) {
                heap::add(-Self::bytes(COUNTED_TOGETHER));
            }
            list.live -= 1;
            // A slot that has run out of generations is retired.
            if generation(handle) != u32::MAX {
                line.next_free.store(list.first, Relaxed);
                list.first = index(handle) + 1;
            }
        });
        Some(value)
    }

    /// Drops every value.
    pub fn clear(&self) {
        let lines = self.segments.iter().map_while(OnceLock::get).flatten();
        for (index, line) in lines.enumerate() {
            let generation = line.slot.with(|slot| slot.generation);
            drop(self.remove(u64::from(generation) << INDEX_BITS | index as u64));
        }
    }

    /// The number of values.
    pub fn live(&self) -> usize {
        self.free.iter().map(|list| list.with(|list| list.live)).sum()
    }

    fn bytes(slots: usize) -> isize {
        (slots * size_of::<Line<T>>()).cast_signed()
    }

    #[inline(always)]
    fn line(&self, index: usize) -> Option<&Line<T>> {
        let (segment, offset) = locate(index);
        self.segments.get(segment)?.get()?.get(offset)
    }

    /// Returns a link to a run of slots that were never used.
    #[cold]
    fn fresh_run(&self) -> Result<usize> {
        let first = self.issued.fetch_add(RUN, Relaxed);
        let (segment, _) = locate(first);
        let slots = self.segments.get(segment).ok_or_else(|| {
            error!(OutOfMemory, "cannot have more than {} resources open", (RUN << SEGMENTS) - RUN)
        })?;
        if slots.get().is_none() {
            let (mut fresh, bytes) = (Vec::new(), Self::bytes(RUN << segment));
            fresh
                .try_reserve_exact(RUN << segment)
                .map_err(|_| error!(OutOfMemory, "the system refused room for more resources"))?;
            heap::add(-bytes);
            let start = (RUN << segment) - RUN;
            fresh.extend((start + 1..=start + (RUN << segment)).map(|link| Line {
                slot: Lock::new(Slot { generation: 0, home: 0, value: None }),
                next_free: AtomicUsize::new(if link % RUN == 0 { END } else { link + 1 }),
            }));
            if let Err(_another_thread_was_first) = slots.set(fresh) {
                heap::add(bytes);
            }
        }
        Ok(first + 1)
    }
}

#[inline(always)]
fn index(handle: u64) -> usize {
    handle as usize & ((1 << INDEX_BITS) - 1)
}

#[inline(always)]
fn generation(handle: u64) -> u32 {
    (handle >> INDEX_BITS) as u32
}

/// Stands for the generation of `handle`, and is larger than any link.
#[inline(always)]
fn mark(handle: u64) -> usize {
    !(generation(handle) as usize)
}

/// The segment of a slot, and its place there.
#[inline(always)]
fn locate(index: usize) -> (usize, usize) {
    let segment = (index / RUN + 1).ilog2() as usize;
    (segment, index + RUN - (RUN << segment))
}
