//! A source of random arrays.

use std::sync::{Arc, Mutex, Weak};

use tenure_ir::{Result, Stream, locked};

/// The stream of the next draw. Clones share it.
#[derive(Clone)]
pub struct Generator(Arc<Mutex<Stream>>);

impl Generator {
    /// A generator that has drawn nothing yet.
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Stream { seed, draw: 0 })))
    }

    /// Its seed, and how many draws it has made.
    pub fn state(&self) -> (u64, u64) {
        let Stream { seed, draw } = *locked(&self.0);
        (seed, draw)
    }

    /// Puts it in a [`state`](Self::state) that it or another had.
    pub fn restore(&self, seed: u64, draw: u64) {
        *locked(&self.0) = Stream { seed, draw };
    }

    /// Gives `draw` a stream that no other successful draw has had.
    ///
    /// A draw that fails does not count, so a retry after freeing memory gives the same values.
    pub(crate) fn draw<T>(&self, draw: impl FnOnce(Stream) -> Result<T>) -> Result<T> {
        /// A cancelled draw unwinds.
        struct Undo<'a>(&'a Generator, Stream);

        impl Drop for Undo<'_> {
            fn drop(&mut self) {
                self.0.settle(self.1, 1, 0);
            }
        }

        let undo = Undo(self, self.reserve(1));
        draw(undo.1).inspect(|_| std::mem::forget(undo))
    }

    /// Takes `count` streams in a row, and gives the first.
    pub fn reserve(&self, count: u64) -> Stream {
        let mut next = locked(&self.0);
        let first = *next;
        *next = first.later(count);
        first
    }

    /// Says how many streams were `used` of those that were [`reserved`](Self::reserve).
    pub fn settle(&self, first: Stream, reserved: u64, used: u64) {
        // If another thread has drawn since, the order was never reproducible anyway.
        let mut next = locked(&self.0);
        if *next == first.later(reserved) {
            *next = first.later(used);
        }
    }

    /// A reference that does not keep it alive.
    pub fn downgrade(&self) -> WeakGenerator {
        WeakGenerator(Arc::downgrade(&self.0))
    }
}

/// A generator that may be gone.
#[derive(Clone)]
pub struct WeakGenerator(Weak<Mutex<Stream>>);

impl WeakGenerator {
    /// The generator, if anything still holds it.
    pub fn upgrade(&self) -> Option<Generator> {
        self.0.upgrade().map(Generator)
    }

    /// Whether both are one generator.
    pub fn is(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}
