//! Splitting an operation into tasks, and deciding whether it is worth threads.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use tenure_backend::Scratch;
use tenure_ir::{Result, cancel, locked};
use tenure_memory::Allocator;

use crate::runtime::float_mode::StandardFloats;
use crate::runtime::threads;

/// Below this much work, in nanoseconds on one core, waking a worker costs more than it saves.
/// `docs/performance.md` has the measurement.
const SHARE_FROM: usize = 20_000;

/// The same for a worker that is awake, or that the operations to come will keep so.
const SHARE_IN_BURST: usize = 4_000;

/// The work in one task, in nanoseconds: enough to hide the cost of taking it.
const TASK: usize = 8_000;

/// The tasks' worth that a lone thread does between polls.
const TASKS_IN_A_PIECE: usize = 16;

/// The most scratch that [`Division::or_on_stack`] keeps on the stack.
const ON_STACK: usize = 4096;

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
    pub(crate) fn parallelism(self, elements: usize, bytes: usize) -> Parallelism {
        match self.threads(elements) {
            1 if bytes >= 256 << 10 && !self.is_slight(elements) => {
                Parallelism { threads: threads::count().min(2), only_in_burst: true }
            }
            threads => threads.into(),
        }
    }
}

/// The threads that some work deserves.
#[derive(Clone, Copy)]
pub(crate) struct Parallelism {
    pub(crate) threads: usize,
    only_in_burst: bool,
}

impl From<usize> for Parallelism {
    fn from(threads: usize) -> Self {
        Self { threads, only_in_burst: false }
    }
}

/// A cache line, so that no two threads write to the same one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// The threads among which some tasks are divided, and the scratch of each. It never depends on
/// whether those threads come.
#[derive(Clone, Copy)]
pub(crate) struct Division {
    parallelism: Parallelism,
    /// The bytes for each thread.
    share: usize,
    is_on_stack: bool,
}

impl Division {
    /// For so many `tasks`, each of which needs `scratch` bytes.
    #[inline]
    pub(crate) fn new(parallelism: impl Into<Parallelism>, tasks: usize, scratch: usize) -> Self {
        let mut parallelism = parallelism.into();
        parallelism.threads = parallelism.threads.min(tasks);
        let share = scratch.min(isize::MAX as usize).next_multiple_of(size_of::<Line>());
        Self { parallelism, share, is_on_stack: false }
    }

    /// Keeps a little scratch on the stack, for a kernel that may be called every few hundred
    /// nanoseconds and has no large frame of its own. Clearing it costs less than borrowing it.
    #[inline]
    pub(crate) fn or_on_stack(self) -> Self {
        let is_on_stack = self.parallelism.threads == 1 && (1..=ON_STACK).contains(&self.share);
        Self { is_on_stack, ..self }
    }

    /// The size of the one buffer that [`Self::run`] takes.
    #[inline]
    pub(crate) fn bytes(self) -> usize {
        let all = self.share.saturating_mul(self.parallelism.threads).min(isize::MAX as usize);
        if self.is_on_stack { 0 } else { all }
    }

    /// The declaration of [`Self::run`].
    pub(crate) fn scratch(self) -> Scratch {
        Scratch::of([self.bytes()])
    }

    /// Calls `work` with the scratch of all the threads.
    #[inline(always)]
    pub(crate) fn with_scratch(
        self,
        allocator: Allocator,
        work: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        #[inline(never)]
        fn on_stack(bytes: usize, work: impl FnOnce(&mut [u8])) {
            let mut room = [const { MaybeUninit::<Line>::uninit() }; ON_STACK / size_of::<Line>()];
            let lines = &mut room[..bytes / size_of::<Line>()];
            lines.fill(MaybeUninit::zeroed());
            // SAFETY: they have just been written.
            work(cast_slice_mut(unsafe { lines.assume_init_mut() }));
        }
        if self.is_on_stack {
            on_stack(self.share, work);
            return Ok(());
        }
        let mut buffer;
        work(match self.bytes() {
            0 => cast_slice_mut::<Line, _>(&mut []),
            bytes => {
                buffer = allocator.scratch(bytes)?;
                &mut buffer
            }
        });
        Ok(())
    }

    /// Runs `run` on each task, with the scratch of the thread that has taken it.
    ///
    /// It polls between tasks. One that can take many milliseconds must poll too.
    #[inline]
    pub(crate) fn run<T>(
        self,
        allocator: Allocator,
        tasks: impl DoubleEndedIterator<Item = T> + Send,
        run: impl Fn(T, &mut [u8]) + Sync,
    ) -> Result<()> {
        // A plan has the standard settings for the whole of its run.
        let _floats = (!matches!(allocator, Allocator::Frame(_))).then(StandardFloats::enter);
        self.with_scratch(allocator, |scratch| self.share_out(scratch, tasks, run))
    }

    /// As [`Self::run`], on the threads that `scratch` has room for. That must be one at least.
    pub(crate) fn run_in<T>(
        mut self,
        scratch: &mut [u8],
        tasks: impl DoubleEndedIterator<Item = T> + Send,
        run: impl Fn(T, &mut [u8]) + Sync,
    ) {
        if scratch.len() < self.bytes() {
            self.parallelism.threads = scratch.len() / self.share;
        }
        let _floats = StandardFloats::enter();
        self.share_out(scratch, tasks, run);
    }

    #[inline(always)]
    fn share_out<T>(
        self,
        scratch: &mut [u8],
        tasks: impl DoubleEndedIterator<Item = T> + Send,
        run: impl Fn(T, &mut [u8]) + Sync,
    ) {
        let Self { parallelism: Parallelism { threads, only_in_burst }, share, .. } = self;
        if threads <= 1 || (only_in_burst && !threads::in_burst()) {
            for (n, task) in tasks.enumerate() {
                if n > 0 {
                    cancel::poll(TASK);
                }
                run(task, &mut scratch[..share]);
            }
            return;
        }
        self.share_among_threads(scratch, tasks, run);
    }

    #[inline(never)]
    fn share_among_threads<T>(
        self,
        scratch: &mut [u8],
        tasks: impl DoubleEndedIterator<Item = T> + Send,
        run: impl Fn(T, &mut [u8]) + Sync,
    ) {
        let Self { parallelism: Parallelism { threads, .. }, share, .. } = self;
        let queue = Mutex::new((tasks, scratch, 0));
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
    }
}

/// As [`Division::run`], for tasks that need no scratch.
pub(crate) fn for_each<T>(
    threads: usize,
    tasks: impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Send,
    run: impl Fn(T) + Sync,
) {
    Division::new(threads, tasks.len(), 0).run_in(&mut [], tasks, |task, _| run(task));
}

/// How an output may be divided.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    /// The bytes of an element.
    pub(crate) width: usize,
    /// A stretch is a multiple of so many elements.
    pub(crate) unit: usize,
    pub(crate) cost: Cost,
    /// The bytes that each thread needs.
    pub(crate) scratch: usize,
}

impl Split {
    /// For an output of so many `elements`.
    #[inline]
    pub(crate) fn divide(self, elements: usize) -> Stretches {
        let Self { width, unit, cost, scratch } = self;
        let parallelism = cost.parallelism(elements, elements.saturating_mul(width));
        let (len, tasks) = match parallelism.threads {
            1 if cancel::is_in_use() => {
                let piece = (TASKS_IN_A_PIECE * cost.task_len(1)).next_multiple_of(unit.max(1));
                (piece.min(elements.max(1)), elements)
            }
            1 => (elements.max(1), elements),
            threads => {
                let len = cost.stretch(elements, threads, unit);
                (len, elements.div_ceil(len))
            }
        };
        Stretches { division: Division::new(parallelism, tasks, scratch), len, width }
    }

    /// Divides `out`, and [fills](Stretches::fill) it.
    #[inline]
    pub(crate) fn fill(
        self,
        allocator: Allocator,
        out: &mut [u8],
        fill: impl Fn(usize, &mut [u8], &mut [u8]) + Sync,
    ) -> Result<()> {
        self.divide(out.len() / self.width).fill(allocator, out, fill)
    }
}

/// An output that has been divided.
#[derive(Clone, Copy)]
pub(crate) struct Stretches {
    pub(crate) division: Division,
    len: usize,
    width: usize,
}

impl Stretches {
    /// Fills `out`. `fill` gets the index of a stretch's first element, the stretch, and scratch.
    #[inline]
    pub(crate) fn fill(
        self,
        allocator: Allocator,
        out: &mut [u8],
        fill: impl Fn(usize, &mut [u8], &mut [u8]) + Sync,
    ) -> Result<()> {
        let tasks = out.chunks_mut(self.len * self.width).enumerate();
        self.division.run(allocator, tasks, |(n, out), scratch| fill(n * self.len, out, scratch))
    }

    /// As [`Self::fill`], in `scratch` that the caller holds.
    #[inline]
    pub(crate) fn fill_in(
        self,
        scratch: &mut [u8],
        out: &mut [u8],
        fill: impl Fn(usize, &mut [u8], &mut [u8]) + Sync,
    ) {
        let tasks = out.chunks_mut(self.len * self.width).enumerate();
        self.division.run_in(scratch, tasks, |(n, out), scratch| fill(n * self.len, out, scratch));
    }
}

/// The rows of a matrix that is read once from main memory, cut into tasks.
#[derive(Clone, Copy)]
pub(crate) struct Stripes {
    rows: usize,
    each: usize,
    is_shared: bool,
}

impl Stripes {
    /// The most bytes in a task, which then stay in the L2 cache if it passes over them again.
    const BYTES: usize = 256 << 10;

    /// A task has a multiple of so many rows: the most lanes in a vector.
    pub(crate) const UNIT: usize = 32;

    pub(crate) fn new(rows: usize, row_bytes: usize, threads: usize) -> Self {
        let each = (Self::BYTES / row_bytes).min(rows / (8 * threads));
        Self { rows, each: each.max(1).next_multiple_of(Self::UNIT), is_shared: threads > 1 }
    }

    pub(crate) fn count(self) -> usize {
        self.rows.div_ceil(self.each)
    }

    /// The rows of each task, and whether to go through them backwards. Half of the threads take their
    /// tasks from the end, so that is the direction in which they should fetch ahead.
    pub(crate) fn iter(
        self,
    ) -> impl DoubleEndedIterator<Item = (Range<usize>, bool)> + ExactSizeIterator {
        let Self { rows, each, is_shared } = self;
        (0..rows)
            .step_by(each)
            .map(move |first| (first..rows.min(first + each), is_shared && first >= rows / 2))
    }
}

/// Cuts `0..len` into runs of `size`.
#[inline]
pub(crate) fn parts(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::successors(Some(0), move |start| Some(start + size));
    starts.take_while(move |&start| start < len).map(move |start| start..len.min(start + size))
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
