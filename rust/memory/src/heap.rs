//! Counting *bookkeeping*: everything on Rust's heap, such as array headers, graphs and plans.
//!
//! Rust aborts when an ordinary allocation fails, so the heap is never refused. It is counted here,
//! and whatever makes it grow asks [`Pool::admit`](crate::Pool::admit) as it goes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::shards;

/// What `malloc` adds to each allocation, on average.
const MALLOC_HEADER: usize = 16;

/// A stripe passes its balance on to the total once it is this far from zero.
const BATCH: usize = 16 << 10;

/// Two cache lines, since processors fetch them in pairs.
#[repr(align(128))]
struct Balance(AtomicIsize);

static TOTAL: Balance = Balance(AtomicIsize::new(0));

/// Threads that run at once use different ones, so that counting touches no shared line.
static STRIPES: [Balance; 64] = [const { Balance(AtomicIsize::new(0)) }; 64];

/// The system's allocator, counted. The library makes it the global allocator.
pub struct CountedHeap;

// SAFETY: each method passes its arguments on to `System`, and counting does not allocate.
unsafe impl GlobalAlloc for CountedHeap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        counted(unsafe { System.alloc(layout) }, cost(layout.size()))
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        counted(unsafe { System.alloc_zeroed(layout) }, cost(layout.size()))
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        add(-cost(layout.size()));
        // SAFETY: as above.
        unsafe { System.dealloc(start, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        counted(unsafe { System.realloc(start, layout, size) }, cost(size) - cost(layout.size()))
    }
}

#[inline(always)]
fn cost(size: usize) -> isize {
    (size + MALLOC_HEADER).cast_signed()
}

#[inline(always)]
fn counted(start: *mut u8, bytes: isize) -> *mut u8 {
    if !start.is_null() {
        add(bytes);
    }
    start
}

/// Changes the count, also for bookkeeping that does not come from the heap.
#[inline]
pub(crate) fn add(bytes: isize) {
    let stripe = &STRIPES[shards::preferred() % STRIPES.len()].0;
    if stripe.fetch_add(bytes, Relaxed).wrapping_add(bytes).unsigned_abs() >= BATCH {
        TOTAL.0.fetch_add(stripe.swap(0, Relaxed), Relaxed);
    }
}

/// The bytes of bookkeeping, to within a [`BATCH`] for each stripe, in one load.
#[inline(always)]
pub(crate) fn roughly() -> usize {
    TOTAL.0.load(Relaxed).max(0).cast_unsigned()
}

/// The bytes of bookkeeping in the process. It is exact whenever no other thread is allocating.
pub(crate) fn bytes() -> usize {
    let balances = STRIPES.iter().chain([&TOTAL]).map(|balance| balance.0.load(Relaxed));
    balances.sum::<isize>().max(0).cast_unsigned()
}
