//! Counting *bookkeeping*: everything on Rust's heap, such as array headers, graphs and plans.
//!
//! Rust aborts when an ordinary allocation fails, so the heap is never refused. It is counted here,
//! and whatever makes it grow asks [`Pool::admit`](crate::Pool::admit) as it goes.
//!
//! Small *cells* that are freed are kept for the next request. A scope frees thousands of headers
//! at once, which `malloc` would merge, hand back to the system, and fault in again.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize};

use crate::prefetch::prefetch_header;
use crate::shards;

/// What `malloc` adds to each allocation, on average.
const MALLOC_HEADER: usize = 16;

/// A stripe passes its balance on to the total once it is this far from zero.
const BATCH: usize = 16 << 10;

/// Cells come in multiples of this size, which is also their alignment.
const CELL: usize = 16;
const CLASSES: usize = 12;

/// The most bytes of idle cells: in the stripe where all threads start, and in each of the others.
const MOST_IDLE: [usize; 2] = [4 << 20, 64 << 10];

/// Two cache lines, since processors fetch them in pairs.
#[repr(align(128))]
struct Total(AtomicIsize);

static TOTAL: Total = Total(AtomicIsize::new(0));

/// Threads that run at once use different ones, so that counting touches no shared line.
static STRIPES: [Stripe; 64] = [const {
    Stripe {
        is_held: AtomicBool::new(false),
        balance: AtomicIsize::new(0),
        idle: UnsafeCell::new(Idle { bytes: 0, first: [ptr::null_mut(); CLASSES] }),
    }
}; 64];

#[repr(align(128))]
struct Stripe {
    is_held: AtomicBool,
    /// Only the holder writes it.
    balance: AtomicIsize,
    idle: UnsafeCell<Idle>,
}

// SAFETY: only the thread that holds a stripe reaches its cells.
unsafe impl Sync for Stripe {}

/// A list of cells for each size. The first word of a cell points to the next.
struct Idle {
    bytes: usize,
    first: [*mut u8; CLASSES],
}

impl Idle {
    /// Null if there is none.
    #[inline(always)]
    fn take(&mut self, cell: Layout) -> *mut u8 {
        let first = &mut self.first[cell.size() / CELL - 1];
        let taken = *first;
        if !taken.is_null() {
            // SAFETY: an idle cell is the list's own, and starts with a link.
            *first = unsafe { taken.cast::<*mut u8>().read() };
            self.bytes -= cell.size();
            prefetch_header(*first, cell.size());
        }
        taken
    }
}

impl Stripe {
    /// Adds `bytes` to the count, and runs `f` unless another thread has the stripe. It never waits.
    #[inline(always)]
    fn count<T>(&self, bytes: isize, f: impl FnOnce(&mut Idle) -> T) -> Option<T> {
        if self.is_held.swap(true, Acquire) {
            TOTAL.0.fetch_add(bytes, Relaxed);
            return None;
        }
        let mut balance = self.balance.load(Relaxed).wrapping_add(bytes);
        if balance.unsigned_abs() >= BATCH {
            TOTAL.0.fetch_add(std::mem::take(&mut balance), Relaxed);
        }
        self.balance.store(balance, Relaxed);
        // SAFETY: this thread holds the stripe.
        let result = f(unsafe { &mut *self.idle.get() });
        self.is_held.store(false, Release);
        Some(result)
    }
}

#[inline(always)]
fn own_stripe() -> usize {
    shards::preferred() % STRIPES.len()
}

/// The cell that holds `layout`, if any does.
#[inline(always)]
fn cell_for(layout: Layout) -> Option<Layout> {
    let fits = layout.size() <= CLASSES * CELL && layout.align() <= CELL;
    Layout::from_size_align(fits.then(|| layout.size().next_multiple_of(CELL))?, CELL).ok()
}

/// The system's allocator, counted. The library makes it the global allocator.
pub struct CountedHeap;

// SAFETY: all memory comes from `System`, and goes back with the layout that it came for. That of a
// cell is the same for every request that it can serve. Counting does not allocate.
unsafe impl GlobalAlloc for CountedHeap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (cell, bytes) = (cell_for(layout), cost(layout.size()));
        match STRIPES[own_stripe()].count(bytes, |idle| cell.map(|cell| idle.take(cell))) {
            Some(Some(start)) if !start.is_null() => start,
            // SAFETY: the caller keeps the same contract.
            _ => uncount_failure(unsafe { System.alloc(cell.unwrap_or(layout)) }, bytes),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        add(cost(layout.size()));
        // SAFETY: as above.
        uncount_failure(
            unsafe { System.alloc_zeroed(cell_for(layout).unwrap_or(layout)) },
            cost(layout.size()),
        )
    }

    #[inline]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        let (cell, stripe) = (cell_for(layout), own_stripe());
        let kept = STRIPES[stripe].count(-cost(layout.size()), |idle| {
            let size = cell.filter(|_| idle.bytes < MOST_IDLE[stripe.min(1)])?.size();
            // SAFETY: the caller gives the cell up, and it has the room and the alignment for a link.
            unsafe { start.cast::<*mut u8>().write(idle.first[size / CELL - 1]) };
            (idle.first[size / CELL - 1], idle.bytes) = (start, idle.bytes + size);
            Some(())
        });
        if kept.flatten().is_none() {
            // SAFETY: as above.
            unsafe { System.dealloc(start, cell.unwrap_or(layout)) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the new size.
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        if cell_for(layout).is_none() && cell_for(wanted).is_none() {
            add(cost(size) - cost(layout.size()));
            // SAFETY: as above.
            return uncount_failure(
                unsafe { System.realloc(start, layout, size) },
                cost(size) - cost(layout.size()),
            );
        }
        // SAFETY: as above, and a new allocation overlaps no other.
        unsafe {
            let moved = self.alloc(wanted);
            if !moved.is_null() {
                ptr::copy_nonoverlapping(start, moved, size.min(layout.size()));
                self.dealloc(start, layout);
            }
            moved
        }
    }
}

#[inline(always)]
fn cost(size: usize) -> isize {
    (size + MALLOC_HEADER).cast_signed()
}

#[inline(always)]
fn uncount_failure(start: *mut u8, bytes: isize) -> *mut u8 {
    if start.is_null() {
        add(-bytes);
    }
    start
}

/// Changes the count, also for bookkeeping that does not come from the heap.
#[inline]
pub(crate) fn add(bytes: isize) {
    STRIPES[own_stripe()].count(bytes, |_| ());
}

/// Gives the idle cells back to the system.
pub(crate) fn trim() {
    let cells = (1..=CLASSES).filter_map(|class| Layout::from_size_align(class * CELL, CELL).ok());
    for stripe in &STRIPES {
        stripe.count(0, |idle| {
            for cell in cells.clone() {
                while let Some(start) = ptr::NonNull::new(idle.take(cell)) {
                    // SAFETY: `System` gave it for this layout.
                    unsafe { System.dealloc(start.as_ptr(), cell) };
                }
            }
        });
    }
}

/// The bytes of bookkeeping, to within a [`BATCH`] for each stripe, in one load.
#[inline(always)]
pub(crate) fn roughly() -> usize {
    TOTAL.0.load(Relaxed).max(0).cast_unsigned()
}

/// The bytes of bookkeeping in the process. It is exact whenever no other thread is allocating.
pub(crate) fn bytes() -> usize {
    let balances = STRIPES.iter().map(|stripe| stripe.balance.load(Relaxed));
    (balances.sum::<isize>() + TOTAL.0.load(Relaxed)).max(0).cast_unsigned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_keeps_its_bytes_through_every_change_of_size() {
        let layout = |size| Layout::from_size_align(size, 8).unwrap();
        let sizes = [1, 16, 17, CLASSES * CELL, CLASSES * CELL + 1, 5000];
        for (from, to) in sizes.into_iter().flat_map(|from| sizes.map(|to| (from, to))) {
            // SAFETY: each allocation is used within its size, and freed once with its layout.
            unsafe {
                let (start, other) =
                    (CountedHeap.alloc(layout(from)), CountedHeap.alloc_zeroed(layout(from)));
                start.write_bytes(7, from);
                let moved = CountedHeap.realloc(start, layout(from), to);
                assert!(
                    std::slice::from_raw_parts(moved, from.min(to)).iter().all(|&byte| byte == 7)
                );
                assert!(std::slice::from_raw_parts(other, from).iter().all(|&byte| byte == 0));
                CountedHeap.dealloc(moved, layout(to));
                CountedHeap.dealloc(other, layout(from));
            }
        }
        trim();
    }
}
