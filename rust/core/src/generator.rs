//! A source of random arrays.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tenure_cpu::Stream;
use tenure_ir::Result;

/// A seed and a count of the draws made. Clones share the count.
#[derive(Clone)]
pub struct Generator(Arc<(u64, AtomicU64)>);

impl Generator {
    /// A generator that has drawn nothing yet.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new((seed, AtomicU64::new(0))))
    }

    /// Gives `draw` a stream that no other successful draw has had.
    ///
    /// A draw that fails does not count, so a retry after freeing memory gives the same values.
    pub(crate) fn draw<T>(&self, draw: impl FnOnce(Stream) -> Result<T>) -> Result<T> {
        let (seed, draws) = &*self.0;
        let number = draws.fetch_add(1, Relaxed);
        draw(Stream { seed: *seed, draw: number }).inspect_err(|_| {
            // If another thread has drawn since, the order was never reproducible anyway.
            let _ = draws.compare_exchange(number + 1, number, Relaxed, Relaxed);
        })
    }
}
