//! Stopping a call whose caller no longer wants it.
//!
//! A long loop calls [`poll`], which *unwinds* if the call is to stop. So a kernel needs no error
//! path, and what it holds is freed as after a panic. Whatever a failed call must undo, it undoes in
//! a `Drop`, and a change that must not be left half made is [`shielded`].
//!
//! While no thread of the process can be cancelled, a poll is one relaxed load.
//!
//! ```
//! use tenure_ir::cancel;
//!
//! let values = vec![1u64; 100_000];
//! let total: u64 = cancel::chunks(&values).map(|run| run.iter().sum::<u64>()).sum();
//! assert_eq!(total, 100_000);
//! ```

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock, TryLockError};
use std::time::Duration;
use std::{panic, thread};

use crate::locked;

/// The work after which a poll looks whether to stop. Even if each element misses every cache, it
/// takes only a few milliseconds.
pub const STEP: usize = 1 << 14;

/// Whoever knows which threads have been cancelled. It answers for the thread that asks.
pub trait Watcher: Sync {
    /// Whether anything could cancel this thread's call.
    fn is_watching(&self) -> bool;

    /// Whether something has. The answer may be a millisecond old.
    fn has_fired(&self) -> bool;
}

/// What a stopped call unwinds with.
pub struct Stopped;

/// Every kernel reads it, so it shares its cache line with nothing.
#[repr(align(128))]
struct Watches(AtomicUsize);

static WATCHES: Watches = Watches(AtomicUsize::new(0));
static WATCHER: OnceLock<&dyn Watcher> = OnceLock::new();

/// Whom a thread asks.
#[derive(Clone, Copy)]
enum Authority {
    Watcher,
    Flag(&'static AtomicBool),
    Nobody,
}

thread_local! {
    // A virtual thread keeps its carrier for the length of a native call, and so these too.
    static AUTHORITY: Cell<Authority> = const { Cell::new(Authority::Watcher) };
    static WORK: Cell<usize> = const { Cell::new(0) };
}

/// Notes that one more thread can be cancelled, until [`unwatch`]. A process has one watcher.
pub fn watch(watcher: &'static dyn Watcher) {
    WATCHER.get_or_init(|| watcher);
    WATCHES.0.fetch_add(1, Relaxed);
}

/// Undoes one [`watch`].
pub fn unwatch() {
    WATCHES.0.fetch_sub(1, Relaxed);
}

/// Has this thread, which works for others, stop what it is doing whenever `flag` is set.
pub fn follow(flag: &'static AtomicBool) {
    AUTHORITY.set(Authority::Flag(flag));
}

/// Whether any thread can be cancelled. If none can, work need not be cut into pieces.
#[inline(always)]
pub fn is_in_use() -> bool {
    WATCHES.0.load(Relaxed) != 0
}

/// Whether this thread's call can be cancelled. Finding out takes as long as a small operation.
pub fn can_stop() -> bool {
    is_in_use()
        && matches!(AUTHORITY.get(), Authority::Watcher)
        && WATCHER.get().is_some_and(|watcher| watcher.is_watching())
}

/// Whether this thread's call is to stop, for a caller that cannot unwind yet.
pub fn has_fired() -> bool {
    // A second unwinding, out of a `Drop`, would abort the process.
    is_in_use()
        && !thread::panicking()
        && match AUTHORITY.get() {
            Authority::Watcher => WATCHER.get().is_some_and(|watcher| watcher.has_fired()),
            Authority::Flag(flag) => flag.load(Relaxed),
            Authority::Nobody => false,
        }
}

/// Unwinds with [`Stopped`] if the call has been cancelled. `work` is roughly the elements or the
/// nanoseconds since the last poll, and [`STEP`] makes it look at once.
#[inline(always)]
pub fn poll(work: usize) {
    #[cold]
    #[inline(never)]
    fn count(work: usize) {
        let total = WORK.get().saturating_add(work);
        WORK.set(if total < STEP { total } else { 0 });
        if total >= STEP && has_fired() {
            // Unlike a panic, this runs no hook.
            panic::resume_unwind(Box::new(Stopped));
        }
    }
    if is_in_use() {
        count(work);
    }
}

/// Cuts `0..len` into runs of up to a [`STEP`], and polls before each.
#[inline(always)]
pub fn runs(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len.div_ceil(STEP))
        .map(move |n| n * STEP..len.min((n + 1) * STEP))
        .inspect(|run| poll(run.len()))
}

/// As [`runs`], for a slice.
#[inline(always)]
pub fn chunks<T>(values: &[T]) -> impl Iterator<Item = &[T]> {
    values.chunks(STEP).inspect(|run| poll(run.len()))
}

/// As [`chunks`], for writing.
#[inline(always)]
pub fn chunks_mut<T>(values: &mut [T]) -> impl Iterator<Item = &mut [T]> {
    values.chunks_mut(STEP).inspect(|run| poll(run.len()))
}

/// Runs `body` to its end, whatever is cancelled meanwhile. The watcher is not asked, so this is
/// also for code that runs on a stack that the JVM does not know.
#[inline]
pub fn shielded<T>(body: impl FnOnce() -> T) -> T {
    struct Restore(Authority);

    impl Drop for Restore {
        fn drop(&mut self) {
            AUTHORITY.set(self.0);
        }
    }

    // Another thread may begin to watch at any moment, so this cannot depend on `is_in_use`.
    let _restore = Restore(AUTHORITY.replace(Authority::Nobody));
    body()
}

/// Locks a mutex that another call may hold for long, and polls while it waits. No unwinding can
/// leave its data inconsistent.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let mut nap = Duration::from_micros(10);
    loop {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
            Err(TryLockError::WouldBlock) if can_stop() => poll(STEP),
            Err(TryLockError::WouldBlock) => return locked(mutex),
        }
        thread::sleep(nap);
        nap = (2 * nap).min(Duration::from_millis(1));
    }
}
