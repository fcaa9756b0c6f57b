//! State split between threads, so that they neither wait for each other nor share cache lines.

use std::cell::Cell;

use crate::lock::Lock;
use crate::sync::{shard_count, thread_local};

thread_local! {
    /// The shard that this thread prefers. It is a hint alone: any shard gives the same results.
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static PREFERRED: Cell<usize> = Cell::new(0);
}

/// The calling thread's hint, which differs between threads that have been seen to run at once.
#[inline(always)]
pub(crate) fn preferred() -> usize {
    PREFERRED.with(Cell::get)
}

/// Two cache lines, since processors fetch them in pairs.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(Lock<T>);

/// A power-of-two number of `T`s, each behind its own lock.
pub(crate) struct Shards<T>(Box<[Padded<T>]>);

impl<T: Default> Default for Shards<T> {
    fn default() -> Self {
        Self((0..shard_count()).map(|_| Padded::default()).collect())
    }
}

impl<T> Shards<T> {
    /// Runs `f` on the calling thread's shard and its number.
    ///
    /// All threads start on the first shard, and one that finds it taken moves on for next time.
    /// So threads that really run at once spread out, and a thousand that take turns share a cache.
    #[inline(always)]
    pub(crate) fn local<R>(&self, f: impl FnOnce(usize, &mut T) -> R) -> R {
        let number = preferred() & (self.0.len() - 1);
        let move_on = || PREFERRED.with(|preferred| preferred.set(preferred.get().wrapping_add(1)));
        self.0[number].0.with_notice(
            move_on,
            #[inline(always)]
            |shard| f(number, shard),
        )
    }

    #[inline(always)]
    pub(crate) fn get(&self, number: usize) -> &Lock<T> {
        &self.0[number].0
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Lock<T>> {
        self.0.iter().map(|shard| &shard.0)
    }
}
