//! The process's one pool of compute threads.
//!
//! A caller offers a job and starts on it at once; idle workers join in. So a job never waits for a
//! thread to wake, and one that finds the pool busy simply runs alone. A general pool such as
//! Rayon's parks the caller, which costs as much as many of these jobs take.
//!
//! Workers are unknown to the JVM and own nothing, so they neither delay nor disturb its exit.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use lazy_static::lazy_static;
use tenure_ir::cancel::{self, Stopped};
use tenure_ir::locked;

use crate::runtime::float_mode::StandardFloats;

/// The most threads that can be asked for.
pub const MAX_THREADS: usize = 1024;

/// How long a worker looks for another job before it sleeps. Operations come in bursts.
const LINGER: Duration = Duration::from_micros(200);

struct Job<'a> {
    work: &'a (dyn Fn() + Sync),
    /// Workers numbered below this may join.
    helpers: usize,
    /// What `offers` is once this job has been offered.
    serial: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
struct Pool {
    threads: AtomicUsize,
    /// Callers that are inside a job, offered or not. Each takes the place of a worker.
    callers: AtomicUsize,
    /// Held by the caller whose job is on offer, until the last worker has left it.
    taken: AtomicBool,
    job: AtomicPtr<Job<'static>>,
    /// The number of jobs offered so far.
    offers: AtomicUsize,
    /// Tells the workers to give up the job that is on offer.
    stopping: AtomicBool,
    /// Workers that may have read `job`.
    visitors: AtomicUsize,
    /// Workers that are looking at `offers` and need no waking.
    awake: AtomicUsize,
    /// The number of workers alive; also the lock under which they sleep.
    workers: Mutex<usize>,
    wake: Condvar,
}

lazy_static! {
    // `available_parallelism` heeds the container's CPU quota and the affinity mask.
    static ref POOL: Pool = Pool {
        threads: thread::available_parallelism().map_or(1, |n| n.get().min(MAX_THREADS)).into(),
        ..Pool::default()
    };
}

/// The most threads that work on one operation, the caller's included.
pub fn count() -> usize {
    POOL.threads.load(Relaxed)
}

/// Notes that a middling job is at hand, and says whether a worker is awake for it or it closely
/// follows another. Waking a worker does not pay for one such job, but it does for a series.
pub(crate) fn in_burst() -> bool {
    thread_local!(static LAST: Cell<Option<Instant>> = const { Cell::new(None) });
    POOL.awake.load(Relaxed) > 0 || {
        let now = Instant::now();
        LAST.replace(Some(now)).is_some_and(|last| now - last < LINGER / 2)
    }
}

/// Sets [`count`]. Workers start when first needed, and spare ones end.
pub fn set_count(threads: usize) {
    let _asleep = locked(&POOL.workers);
    POOL.threads.store(threads.clamp(1, MAX_THREADS), Relaxed);
    POOL.wake.notify_all();
}

/// Ends all workers and waits for that, while no job is running. Later jobs would start new ones.
pub fn stop() {
    let mut workers = locked(&POOL.workers);
    let threads = POOL.threads.swap(1, Relaxed);
    POOL.wake.notify_all();
    while *workers > 0 {
        workers = POOL.wake.wait(workers).unwrap_or_else(PoisonError::into_inner);
    }
    POOL.threads.store(threads, Relaxed);
}

/// Calls `work` on this thread and on up to `threads - 1` others at a time, and waits for them.
///
/// Any one call must be able to do everything. A panic in any of them resumes here. If the caller is
/// cancelled, the others stop at their next poll.
pub(crate) fn share(threads: usize, work: &(dyn Fn() + Sync)) {
    let pool = &*POOL;
    let callers = pool.callers.fetch_add(1, Relaxed) + 1;
    let helpers = (threads - 1).min(count().saturating_sub(callers));
    let job = Job { work, helpers, serial: AtomicUsize::new(0), panic: Mutex::new(None) };
    if helpers > 0 && !pool.taken.swap(true, SeqCst) {
        pool.offer(&job);
        let finished = job.run();
        pool.withdraw(&job, finished);
    } else {
        job.run();
    }
    pool.callers.fetch_sub(1, Relaxed);
    if let Some(payload) = locked(&job.panic).take() {
        panic::resume_unwind(payload);
    }
}

impl Job<'_> {
    /// Says whether the work returned.
    fn run(&self) -> bool {
        panic::catch_unwind(AssertUnwindSafe(self.work)).map_err(|why| self.fail(why)).is_ok()
    }

    /// The first failure is the cause of any others.
    #[cold]
    fn fail(&self, payload: Box<dyn Any + Send>) {
        locked(&self.panic).get_or_insert(payload);
    }
}

impl Pool {
    /// Must not unwind, since the job would stay on offer after its end.
    fn offer(&'static self, job: &Job) {
        job.serial.store(self.offers.load(SeqCst) + 1, SeqCst);
        self.job.store(ptr::from_ref(job).cast_mut().cast(), SeqCst);
        self.offers.fetch_add(1, SeqCst);
        if self.awake.load(SeqCst) >= job.helpers {
            return;
        }
        let mut workers = locked(&self.workers);
        while *workers < job.helpers {
            let number = *workers;
            let builder = thread::Builder::new().name(format!("tenure-compute-{number}"));
            // If the system has no thread to give, the job just has fewer helpers.
            if builder.spawn(move || self.serve(number)).is_err() {
                break;
            }
            *workers += 1;
        }
        drop(workers);
        self.wake.notify_all();
    }

    /// Must not unwind either, since workers may still be using the job.
    fn withdraw(&self, job: &Job, mut wanted: bool) {
        self.job.store(ptr::null_mut(), SeqCst);
        let mut spins = 0u32;
        while self.visitors.load(SeqCst) != 0 {
            // Workers cannot find out for themselves, and their last tasks may be long.
            if wanted && cancel::has_fired() {
                job.fail(Box::new(Stopped));
                wanted = false;
            }
            if !wanted {
                self.stopping.store(true, Relaxed);
            }
            pause(&mut spins);
        }
        if !wanted {
            self.stopping.store(false, Relaxed);
        }
        self.taken.store(false, SeqCst);
    }

    fn serve(&'static self, number: usize) {
        let _floats = StandardFloats::enter();
        cancel::follow(&self.stopping);
        self.awake.fetch_add(1, SeqCst);
        let mut last_joined = 0;
        loop {
            let seen = self.offers.load(SeqCst);
            self.visitors.fetch_add(1, SeqCst);
            // SAFETY: `withdraw` clears the pointer and then waits for the visitors, of which this
            // thread is one, so a job that it sees outlives the visit.
            let job = unsafe { self.job.load(SeqCst).as_ref() };
            let wanted = job.is_none_or(|job| number < job.helpers);
            // A job is visible just before `offers` counts it, and must still be joined only once.
            if let Some(job) = job.filter(|job| wanted && job.serial.load(SeqCst) != last_joined) {
                last_joined = job.serial.load(SeqCst);
                job.run();
            }
            self.visitors.fetch_sub(1, SeqCst);

            let (since, mut spins) = (Instant::now(), 0);
            while wanted && self.offers.load(SeqCst) == seen && since.elapsed() < LINGER {
                pause(&mut spins);
            }
            if self.offers.load(SeqCst) == seen && !self.sleep(number, seen) {
                return;
            }
        }
    }

    /// Waits for an offer after `seen`. Returns false if the worker is spare and must end.
    fn sleep(&self, number: usize, seen: usize) -> bool {
        let mut workers = locked(&self.workers);
        self.awake.fetch_sub(1, SeqCst);
        while self.offers.load(SeqCst) == seen {
            // Spare workers end from the highest down, which keeps the numbers dense.
            if number + 1 == *workers && *workers >= count() {
                *workers -= 1;
                self.wake.notify_all();
                return false;
            }
            workers = self.wake.wait(workers).unwrap_or_else(PoisonError::into_inner);
        }
        self.awake.fetch_add(1, SeqCst);
        true
    }
}

/// One round of a busy wait, which now and then lets another thread have the core.
fn pause(spins: &mut u32) {
    *spins = spins.wrapping_add(1);
    if spins.is_multiple_of(64) { thread::yield_now() } else { std::hint::spin_loop() }
}

#[cfg(test)]
mod tests {
    use serial_test::serial;
    use tenure_ir::cancel::Watcher;

    use super::*;

    thread_local!(static CANCELLED: Cell<bool> = const { Cell::new(false) });

    struct ByThread;

    impl Watcher for ByThread {
        fn is_watching(&self) -> bool {
            true
        }

        fn has_fired(&self) -> bool {
            CANCELLED.get()
        }
    }

    /// Shares a job until a worker has run `theirs`. The caller's part is then to run `mine`.
    fn with_a_worker(mine: fn(), theirs: fn()) -> thread::Result<()> {
        let (caller, joined) = (thread::current().id(), AtomicBool::new(false));
        let work = || {
            if thread::current().id() != caller {
                joined.store(true, SeqCst);
                return theirs();
            }
            thread::sleep(Duration::from_millis(1));
            if joined.load(SeqCst) {
                mine();
            }
        };
        set_count(2);
        while !joined.load(SeqCst) {
            panic::catch_unwind(|| share(2, &work))?;
        }
        Ok(())
    }

    #[test]
    #[serial]
    fn a_cancelled_caller_stops_its_workers_whether_it_is_working_or_waiting() {
        fn endless() {
            loop {
                cancel::poll(1);
            }
        }
        cancel::watch(&ByThread);
        CANCELLED.set(true);
        for mine in [|| (), endless] {
            assert!(with_a_worker(mine, endless).unwrap_err().is::<Stopped>());
        }
        CANCELLED.set(false);
        assert!(with_a_worker(|| (), || cancel::poll(cancel::STEP)).is_ok());
        cancel::unwatch();
    }
}
