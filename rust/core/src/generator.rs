//! A source of random arrays.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tenure_cpu::Stream;
use tenure_ir::Result;

/// The stream of the next draw. Clones share it.
#[derive(Clone)]
pub struct Generator(Arc<Mutex<Stream>>);

impl Generator {
    /// A generator that has drawn nothing yet.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Stream { seed, draw: 0 })))
    }

    /// Makes it as it would be if new.
    pub fn reseed(&self, seed: u64) {
        *self.next() = Stream { seed, draw: 0 };
    }

    /// Gives `draw` a stream that no other successful draw has had.
    ///
    /// A draw that fails does not count, so a retry after freeing memory gives the same values.
    pub(crate) fn draw<T>(&self, draw: impl FnOnce(Stream) -> Result<T>) -> Result<T> {
        let mut next = self.next();
        let (mine, following) = (*next, Stream { draw: next.draw + 1, ..*next });
        *next = following;
        drop(next);
        draw(mine).inspect_err(|_| {
            // If another thread has drawn since, the order was never reproducible anyway.
            let mut next = self.next();
            if *next == following {
                *next = mine;
            }
        })
    }

    fn next(&self) -> MutexGuard<'_, Stream> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
