//! Measuring what a tokenizer keeps, which its library does not say.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static TAKEN: Cell<usize> = const { Cell::new(0) });

/// Roughly what the system's allocator adds to a block.
const OVERHEAD: usize = 16;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes each call on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        TAKEN.set(TAKEN.get().wrapping_add(layout.size() + OVERHEAD));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        TAKEN.set(TAKEN.get().wrapping_sub(layout.size() + OVERHEAD));
        // SAFETY: likewise.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What `work` gives, and the bytes that it took on this thread and did not free.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = TAKEN.get();
    let result = work();
    (result, (TAKEN.get().wrapping_sub(before) as isize).max(0) as usize)
}

/// Gives back to the system what parsing has freed, which is several times what it keeps.
pub(crate) fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it may be called at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
