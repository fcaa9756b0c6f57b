//! A routine with its plans.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tenure_backend::with_stack;
use tenure_ir::{Result, Stream};
use tenure_memory::{Allocator, Array, Pool};

use super::plan::Action;
use super::report::PlanReport;
use super::stages::{Cache, Progress, Stage};
use super::transaction::{Nobody, Owner, Sample, Transaction};
use crate::emit::builder::{Builder, Routine};
use crate::emit::list::{Callable, Role};

/// Planning takes more stack than the JVM guarantees on Windows.
const STACK: usize = 64 << 10;

/// Roughly the bytes of one step with its operands' layouts, and of each elementwise part of a kernel.
const STEP_BYTES: usize = 640;
const OPERATION_BYTES: usize = 128;

/// Runs a routine on any arrays, and keeps the plans that were used last.
pub struct Executable {
    routine: Arc<dyn Routine>,
    /// Those of the first leaves. The others are plain.
    roles: Vec<Role>,
    /// How many of the outputs go to the caller. The rest replace targets.
    returned: usize,
    cache: Arc<Cache>,
}

/// A run that has only its last plan ahead of it.
pub struct Prepared {
    stage: Arc<Stage>,
    progress: Progress,
}

/// What some plans keep alive.
#[derive(Default)]
pub struct Holdings {
    /// Their constants, and the weights that they have packed with their sources.
    pub arrays: Vec<Array>,
    /// Roughly the bytes that describe them.
    pub bookkeeping: usize,
}

impl Executable {
    /// For how many sets of sizes it keeps plans, unless it is told otherwise.
    pub const CAPACITY: usize = 32;

    /// One whose leaves have these `roles`, and whose first outputs are `returned`.
    pub fn new(routine: Arc<dyn Routine>, roles: Vec<Role>, returned: usize) -> Self {
        Self { routine, roles, returned, cache: Cache::new(Self::CAPACITY).into() }
    }

    /// One that only reads its leaves, and returns all its outputs.
    pub fn pure(routine: Arc<dyn Routine>) -> Self {
        Self::new(routine, Vec::new(), usize::MAX)
    }

    /// Has it keep plans for so many sets of sizes, which is positive, once it next makes one.
    pub fn set_capacity(&self, capacity: usize) {
        self.cache.capacity.store(capacity, Relaxed);
    }

    /// Whether it has a plan for leaves that begin with arrays of these shapes.
    pub fn has_met(&self, inputs: &[Array]) -> bool {
        self.cache.has_met(inputs)
    }

    /// Finds or makes the plan for `leaves`. Where a shape depends on elements, that takes running
    /// what leads to them. Draws begin at `firsts`.
    pub fn prepare(
        &self,
        pool: &'static Pool,
        leaves: Vec<Array>,
        firsts: &[Option<Stream>],
    ) -> Result<Prepared> {
        let count = leaves.len();
        let mut progress = Progress::new(pool.head(), leaves, firsts, Some(self.cache.clone()));
        match progress.follow()? {
            Some(stage) => Ok(Prepared { stage, progress }),
            None => plan(&*self.routine, progress, count, &self.roles, self.returned),
        }
    }

    /// What its plans keep alive.
    pub fn holdings(&self) -> Holdings {
        let (stages, mut holdings) = (self.cache.all(), Holdings::default());
        let mut kernels = HashSet::new();
        for plan in stages.iter().flat_map(|stage| stage.plan.all_plans()) {
            holdings.arrays.extend(plan.initial.iter().flatten().cloned());
            holdings.bookkeeping += plan.steps.len() * STEP_BYTES;
            for step in &plan.steps {
                if let Action::Fused(fused) = &step.action {
                    if kernels.insert(Arc::as_ptr(&fused.kernel).addr()) {
                        holdings.bookkeeping += fused.operations.len() * OPERATION_BYTES;
                    }
                    holdings
                        .arrays
                        .extend(fused.weights.iter().flat_map(|of| of.arrays()).flatten());
                }
            }
        }
        holdings
    }
}

impl Callable for Executable {
    fn call(
        &self,
        allocator: Allocator,
        inputs: Vec<Array>,
        firsts: &[Option<Stream>],
    ) -> Result<Vec<Array>> {
        Ok(self.prepare(allocator.pool(), inputs, firsts)?.run(allocator, &Nobody, Ok)?.0)
    }
}

/// The outputs of `routine`, from a plan that is not kept.
pub fn run_once(
    allocator: Allocator,
    routine: &dyn Routine,
    leaves: Vec<Array>,
    firsts: &[Option<Stream>],
) -> Result<Vec<Array>> {
    let (count, progress) =
        (leaves.len(), Progress::new(allocator.pool().head(), leaves, firsts, None));
    Ok(plan(routine, progress, count, &[], usize::MAX)?.run(allocator, &Nobody, Ok)?.0)
}

/// Emits `routine` for the first `count` values of a run, and plans the stages that it lacks.
fn plan(
    routine: &dyn Routine,
    progress: Progress,
    count: usize,
    roles: &[Role],
    returned: usize,
) -> Result<Prepared> {
    with_stack(STACK, || {
        let leaves = progress.values[..count].to_vec();
        let builder = Builder::for_run(progress);
        let leaf = |(n, x)| builder.leaf(&x, roles.get::<usize>(n).copied().unwrap_or_default());
        let outputs = routine.emit(&builder, leaves.into_iter().enumerate().map(leaf).collect())?;
        let (request, mut progress) = builder.finish(outputs);
        Ok(Prepared { stage: progress.add(request, None, returned)?, progress })
    })
}

impl Prepared {
    /// Gives what `publish` makes of the returned outputs, and the other outputs. If it succeeds, the
    /// `owner` must put those in the place of its targets. If not, they are as they were.
    pub fn run<T>(
        self,
        allocator: Allocator,
        owner: &dyn Owner,
        publish: impl FnOnce(Vec<Array>) -> Result<T>,
    ) -> Result<(T, Vec<Array>)> {
        let Self { stage, progress: Progress { values, firsts, .. } } = self;
        let run = Transaction::begin(&stage.plan, allocator, &values, &firsts, owner)?;
        drop(values);
        run.complete(publish)
    }

    /// What the plan does and needs. It runs so many times, on copies of its targets, and each
    /// kernel gets the least time that it took.
    pub fn report(&self, allocator: Allocator, runs: usize) -> Result<PlanReport> {
        let (plan, Progress { values, firsts, .. }) = (&self.stage.plan, &self.progress);
        let mut least: Vec<Sample> = Vec::new();
        for _ in 0..runs {
            let mut samples = Vec::new();
            let mut run = Transaction::begin(plan, allocator, values, firsts, &Nobody)?;
            run.samples = Some(&mut samples);
            run.complete(Ok)?;
            samples.iter_mut().zip(&least).for_each(|(new, old)| new.0 = new.0.min(old.0));
            least = samples;
        }
        Ok(PlanReport::new(plan, least, self.progress.was_cut()))
    }
}
