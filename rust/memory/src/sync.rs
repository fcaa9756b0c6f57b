//! What this crate takes from the threading library. `tests/loom.rs` puts loom's in its place.

pub(crate) use std::sync::atomic::{AtomicBool, AtomicUsize};
pub(crate) use std::thread_local;

use std::num::NonZero;
use std::thread;
use std::time::Duration;

/// An `UnsafeCell` with the interface of loom's.
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline(always)]
    pub(crate) fn with_mut<R>(&self, f: impl FnOnce(*mut T) -> R) -> R {
        f(self.0.get())
    }
}

/// Waits a little, and the more politely the more `attempts` have failed.
pub(crate) fn back_off(attempts: u32) {
    match attempts {
        0..64 => std::hint::spin_loop(),
        64..128 => thread::yield_now(),
        _ => thread::sleep(Duration::from_micros(50)),
    }
}

/// Enough shards that running threads seldom meet, and few enough to visit them all on a miss.
pub(crate) fn shard_count() -> usize {
    (2 * thread::available_parallelism().map_or(1, NonZero::get)).next_power_of_two().clamp(4, 64)
}
