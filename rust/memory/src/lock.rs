//! A lock for sections that are almost always short and uncontended.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicBool, UnsafeCell, back_off};

/// A mutex whose waiters poll, so that unlocking is a plain store.
///
/// A small operation takes about eight locks, and a parking mutex would double their cost. A panic
/// unlocks it; there is no poisoning.
pub(crate) struct Lock<T> {
    held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: the value is only reached by the one thread that holds the lock.
unsafe impl<T: Send> Sync for Lock<T> {}

struct Unlock<'a>(&'a AtomicBool);

impl Drop for Unlock<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.store(false, Release);
    }
}

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    /// Runs `f` with the lock held.
    #[inline(always)]
    pub(crate) fn with<R>(&self, f: impl FnOnce(&mut T) -> R) -> R {
        self.with_notice(|| (), f)
    }

    /// As [`Self::with`], and calls `contended` first if another thread has the lock.
    #[inline(always)]
    pub(crate) fn with_notice<R>(&self, contended: fn(), f: impl FnOnce(&mut T) -> R) -> R {
        if !self.try_acquire() {
            contended();
            self.wait();
        }
        let _unlock = Unlock(&self.held);
        // SAFETY: this thread holds the lock until `_unlock` drops, and the borrow ends before.
        self.value.with_mut(
            #[inline(always)]
            |value| f(unsafe { &mut *value }),
        )
    }

    #[inline(always)]
    fn try_acquire(&self) -> bool {
        self.held.compare_exchange(false, true, Acquire, Relaxed).is_ok()
    }

    #[cold]
    fn wait(&self) {
        let mut attempts = 0;
        while self.held.load(Relaxed) || !self.try_acquire() {
            back_off(attempts);
            attempts = attempts.saturating_add(1);
        }
    }
}

impl<T: Default> Default for Lock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}
