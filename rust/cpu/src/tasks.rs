//! Splitting an operation into tasks, and deciding whether it is worth threads.

use std::ops::Range;
use std::sync::Mutex;

use bytemuck::{Pod, cast_slice_mut};
use tenure_ir::{Result, cancel};
use tenure_memory::Allocator;

use crate::float_mode::StandardFloats;
use crate::threads;
use tenure_ir::locked;

/// Below this much work, in nanoseconds on one core, waking a worker costs more than it saves.
/// `docs/performance.md` has the measurement.
const SHARE_FROM: usize = 20_000;

/// The same for a worker that is awake, or that the operations to come will keep so.
const SHARE_IN_BURST: usize = 4_000;

/// The work in one task, in nanoseconds: enough to hide the cost of taking it.
const TASK: usize = 8_000;

/// The tasks' worth that a lone thread does between polls.
const TASKS_IN_A_PIECE: usize = 16;

/// A rough time for one element on one core, in picoseconds.
#[derive(Clone, Copy)]
pub(crate) struct Cost(pub(crate) usize);

impl Cost {
    /// Loading or storing one byte of an array that is in cache.
    pub(crate) const BYTE: usize = 12;

    /// How many elements make a task: a multiple of `unit`.
    pub(crate) fn task_len(self, unit: usize) -> usize {
        (TASK * 1000 / self.0.max(1)).max(1).next_multiple_of(unit)
    }

    /// As [`Self::task_len`], but leaving two tasks at least for each of the `threads`.
    pub(crate) fn stretch(self, elements: usize, threads: usize, unit: usize) -> usize {
        self.task_len(unit).min(elements.div_ceil(2 * threads).next_multiple_of(unit))
    }

    /// Whether `elements` never deserve a second thread.
    #[inline]
    pub(crate) fn is_slight(self, elements: usize) -> bool {
        elements.saturating_mul(self.0) < SHARE_IN_BURST * 1000
    }

    /// How many threads `elements` deserve.
    #[inline]
    pub(crate) fn threads(self, elements: usize) -> usize {
        match elements.saturating_mul(self.0) / 1000 {
            ..SHARE_FROM => 1,
            work => threads::count().min(2 * (work / SHARE_FROM)),
        }
    }

    /// As [`Self::threads`], for work that moves so many `bytes`. Less of it is worth sharing if they
    /// are too many for one core's cache, which then has nothing to lose to another's.
    #[inline]
    pub(crate) fn crew(self, elements: usize, bytes: usize) -> Crew {
        match self.threads(elements) {
            1 if bytes >= 256 << 10 && !self.is_slight(elements) => {
                Crew { threads: threads::count().min(2), only_in_burst: true }
            }
            threads => threads.into(),
        }
    }
}

/// The threads among which some work is divided. How it is divided, and so the scratch that it
/// takes, never depends on whether they come.
#[derive(Clone, Copy)]
pub(crate) struct Crew {
    pub(crate) threads: usize,
    only_in_burst: bool,
}

impl From<usize> for Crew {
    fn from(threads: usize) -> Self {
        Self { threads, only_in_burst: false }
    }
}

/// Runs `run` on each task, on the threads of a `crew`, each with `scratch` bytes of its own.
///
/// It polls between tasks. One that can take many milliseconds must poll too.
pub(crate) fn for_each<T>(
    allocator: Allocator,
    crew: impl Into<Crew>,
    scratch: usize,
    tasks: impl DoubleEndedIterator<Item = T> + Send,
    run: impl Fn(T, &mut [u8]) + Sync,
) -> Result<()> {
    let Crew { threads, only_in_burst } = crew.into();
    let threads = threads.min(tasks.size_hint().1.unwrap_or(usize::MAX)).max(1);
    let (share, _floats) = (scratch.next_multiple_of(64), StandardFloats::enter());
    let mut buffer = allocator.scratch(share.saturating_mul(threads).min(isize::MAX as usize))?;
    if threads == 1 || (only_in_burst && !threads::in_burst()) {
        for (n, task) in tasks.enumerate() {
            if n > 0 {
                cancel::poll(TASK);
            }
            run(task, &mut buffer[..share]);
        }
        return Ok(());
    }
    let queue = Mutex::new((tasks, &mut *buffer, 0));
    threads::share(threads, &|| {
        let (scratch, from_front) = {
            let (_, unclaimed, arrivals) = &mut *locked(&queue);
            *arrivals += 1;
            (unclaimed.split_off_mut(..share), *arrivals % 2 == 1)
        };
        // A resize can replace a worker in mid-job. Those who came before it finish the tasks.
        let Some(scratch) = scratch else { return };
        // Working from both ends keeps each thread on its own stretch of memory, and on the same
        // one in the next operation.
        let next = || {
            let tasks = &mut locked(&queue).0;
            if from_front { tasks.next() } else { tasks.next_back() }
        };
        while let Some(task) = next() {
            run(task, scratch);
            cancel::poll(TASK);
        }
    });
    Ok(())
}

/// Fills `out`, whose elements take `width` bytes, in stretches that are multiples of `unit`
/// elements. `fill` gets the index of a stretch's first element, the stretch, and scratch.
#[inline]
pub(crate) fn fill(
    allocator: Allocator,
    out: &mut [u8],
    Split { width, unit, cost, scratch }: Split,
    fill: impl Fn(usize, &mut [u8], &mut [u8]) + Sync,
) -> Result<()> {
    let elements = out.len() / width;
    let crew @ Crew { threads, .. } = cost.crew(elements, out.len());
    let len = match threads {
        1 if cancel::is_in_use() => {
            (TASKS_IN_A_PIECE * cost.task_len(1)).next_multiple_of(unit.max(1)).min(elements.max(1))
        }
        1 => elements.max(1),
        _ => cost.stretch(elements, threads, unit),
    };
    let stretches = out.chunks_mut(len * width).enumerate();
    for_each(allocator, crew, scratch, stretches, |(n, out), scratch| fill(n * len, out, scratch))
}

/// How [`fill`] may divide an output.
pub(crate) struct Split {
    pub(crate) width: usize,
    pub(crate) unit: usize,
    pub(crate) cost: Cost,
    pub(crate) scratch: usize,
}

/// Calls `visit` on `0..len`: at once if that is short, and otherwise in runs with polls between
/// them. It is for rows that are nearly always too short to bear a poll each.
#[inline(always)]
pub(crate) fn in_runs(len: usize, mut visit: impl FnMut(Range<usize>)) {
    if len <= cancel::STEP {
        return visit(0..len);
    }
    for run in cancel::runs(len) {
        visit(run);
    }
}

/// Sets any number of elements to one `value`.
#[inline(always)]
pub(crate) fn set_all<T: Copy>(out: &mut [T], value: T) {
    if cancel::is_in_use() {
        cancel::chunks_mut(out).for_each(|run| run.fill(value));
    } else {
        out.fill(value);
    }
}

/// Whether an output of so many `bytes` must be [touched](touch) before it is written out of order.
#[inline]
pub(crate) fn needs_touching(bytes: usize) -> bool {
    bytes > 8 << 20 && cancel::can_stop()
}

/// Writes to each page of `out` in turn, whose content does not matter yet.
///
/// The system clears a new page when it is first written, which for a huge page takes up to a few
/// milliseconds. A few scattered writes could otherwise meet hundreds of them between two polls.
#[cold]
pub(crate) fn touch<T: Pod>(out: &mut [T]) {
    for page in cast_slice_mut::<_, u8>(out).chunks_mut(4096) {
        cancel::poll(1000);
        page[0] = 0;
    }
}

/// Readies `out`, whose content does not matter yet, for being written out of order.
#[inline]
pub(crate) fn before_scattering<T: Pod>(out: &mut [T]) {
    if needs_touching(size_of_val(out)) {
        touch(out);
    }
}
