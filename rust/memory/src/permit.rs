//! Keeping the number of memory mappings well below what the system allows a process.
//!
//! At the system's maximum, the JVM can neither start a thread nor grow its heap, and it dies.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tenure_ir::{Result, error};

use crate::heap;

/// Linux's default, which also serves for the systems that state no maximum.
const USUAL_MAXIMUM: usize = 65_530;

/// What a mapping counts as: the kernel's record of it and its first page.
const BOOKKEEPING: isize = 4 << 10;

static HELD: AtomicUsize = AtomicUsize::new(0);

/// Half of the system's maximum, which leaves the rest to the JVM, to arrays and to other libraries.
static MOST: LazyLock<usize> = LazyLock::new(|| {
    let stated = std::fs::read_to_string("/proc/sys/vm/max_map_count").ok();
    stated.and_then(|text| text.trim().parse().ok()).unwrap_or(USUAL_MAXIMUM) / 2
});

/// The right to hold one mapping that the system cannot merge with its neighbours: a file, or code.
pub struct MapPermit(());

impl MapPermit {
    /// Takes one, or fails with a shortage that closing or collecting mapped arrays would cure.
    pub fn take() -> Result<Self> {
        let within = |held: usize| (held < *MOST).then_some(held + 1);
        HELD.fetch_update(Relaxed, Relaxed, within).map_err(|held| {
            error!(
                OutOfMemory,
                "cannot map another file: {held} mappings are open, which is half of what the \
                 system allows. Close mapped arrays, or load the files instead of mapping them"
            )
        })?;
        heap::add(BOOKKEEPING);
        Ok(Self(()))
    }

    /// How many are held.
    pub fn held() -> usize {
        HELD.load(Relaxed)
    }
}

impl Drop for MapPermit {
    fn drop(&mut self) {
        heap::add(-BOOKKEEPING);
        HELD.fetch_sub(1, Relaxed);
    }
}
