//! A source of random arrays.

use std::sync::{Arc, Mutex};

use tenure_cpu::Stream;
use tenure_ir::Result;

use crate::locked;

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
                self.0.give_back(self.1, 1);
            }
        }

        let undo = Undo(self, self.reserve(1));
        draw(undo.1).inspect(|_| std::mem::forget(undo))
    }

    /// Takes `count` streams in a row, and gives the first.
    pub(crate) fn reserve(&self, count: u64) -> Stream {
        let mut next = locked(&self.0);
        let first = *next;
        *next = later(first, count);
        first
    }

    /// Undoes [`Self::reserve`].
    pub(crate) fn give_back(&self, first: Stream, count: u64) {
        // If another thread has drawn since, the order was never reproducible anyway.
        let mut next = locked(&self.0);
        if *next == later(first, count) {
            *next = first;
        }
    }

    /// Whether both are one generator.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether nothing else refers to it.
    pub(crate) fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

/// The stream that comes `count` draws after `stream`.
pub(crate) fn later(stream: Stream, count: u64) -> Stream {
    Stream { draw: stream.draw.wrapping_add(count), ..stream }
}
