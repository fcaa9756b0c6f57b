//! One run of a plan, which changes all of its targets or none.
//!
//! A target is borrowed from its owner, so that nothing else can see it while it is written. A write
//! in the middle of the plan keeps what it overwrites until the end. A kernel that overwrites a whole
//! target runs only once the caller has taken the results.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use smallvec::SmallVec;
use tenure_backend::{allocator_on, backend, with_stack};
use tenure_ir::{Device, MapOp, Result, Stream, cancel, locked};
use tenure_memory::{Allocator, Array, Pool, Usage};

use super::machine::{Machine, Position, STACK};
use super::plan::{Leaf, Plan, Step};

/// The most elements that are overwritten in about ten milliseconds, which cannot be cancelled.
const QUICK: usize = 1 << 22;

/// Whoever holds the arrays that a plan's outputs will replace.
pub trait Owner {
    /// Gives up its own reference to `value`, the leaf at `position`, if that leaves no other way to
    /// its storage. It says whether it has.
    fn lend(&self, position: usize, value: &mut Array) -> bool;

    /// Takes back what it has lent, with the elements that it had then.
    fn restore(&self, position: usize, value: Array);
}

/// An owner that lends nothing, so that every target is copied.
pub struct Nobody;

impl Owner for Nobody {
    fn lend(&self, _: usize, _: &mut Array) -> bool {
        false
    }

    fn restore(&self, _: usize, _: Array) {}
}

/// How long one step took, and what it took.
pub(super) type Sample = (Duration, Usage);

/// Dropping it undoes the writes to what is still lent, and gives that back.
pub(super) struct Transaction<'a> {
    plan: &'a Plan,
    pool: &'static Pool,
    slots: Vec<Option<Array>>,
    machine: Machine<'a>,
    owner: &'a dyn Owner,
    lent: SmallVec<[Leaf; 4]>,
    /// Set if the steps are to be measured.
    pub(super) samples: Option<&'a mut Vec<Sample>>,
}

/// The outputs of a plan that has no targets, from the pool.
pub(crate) fn run_plain(
    plan: &Plan,
    pool: &'static Pool,
    leaves: &[Array],
    firsts: &[Option<Stream>],
) -> Result<Vec<Array>> {
    let run = Transaction::begin(plan, Allocator::Pool(pool), leaves, firsts, &Nobody)?;
    run.complete(Ok).map(|(returned, rest)| [returned, rest].concat())
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(
        plan: &'a Plan,
        allocator: Allocator<'a>,
        leaves: &[Array],
        firsts: &'a [Option<Stream>],
        owner: &'a dyn Owner,
    ) -> Result<Self> {
        let mut slots = plan.initial.clone();
        plan.leaves.iter().for_each(|leaf| slots[leaf.slot] = Some(leaves[leaf.position].pairs()));
        let (machine, pool) = (Machine::new(plan, allocator, firsts)?, allocator.pool());
        Ok(Self { plan, pool, slots, machine, owner, lent: SmallVec::new(), samples: None })
    }

    /// Gives what `publish` makes of the returned outputs, and the other outputs. From then on the
    /// owner must put those in the place of what it has lent.
    pub(super) fn complete<T>(
        mut self,
        publish: impl FnOnce(Vec<Array>) -> Result<T>,
    ) -> Result<(T, Vec<Array>)> {
        let plan = self.plan;
        let (early, mut late) = plan.steps.split_at(plan.steps.len() - plan.committing);
        plan.written.iter().try_for_each(|&leaf| self.claim(leaf, true))?;
        self.run(early)?;

        let size = |leaf: &Leaf| self.slots[leaf.slot].as_ref().map_or(0, Array::size);
        let is_long =
            plan.overwritten.iter().map(size).sum::<usize>() > QUICK && cancel::can_stop();
        plan.overwritten.iter().try_for_each(|&leaf| self.claim(leaf, !is_long))?;
        if is_long {
            self.run(std::mem::take(&mut late))?;
        }
        let published = publish(self.outputs(0..plan.returned))?;
        if !late.is_empty() {
            cancel::shielded(|| self.run(late))?;
        }
        self.lent.clear();
        Ok((published, self.outputs(plan.returned..plan.outputs.len())))
    }

    fn outputs(&self, positions: Range<usize>) -> Vec<Array> {
        let output = |n: usize| {
            let x = self.plan.outputs[n].of(&self.slots, 0);
            match self.plan.complex.binary_search(&n) {
                Ok(_) => x.into_complex().expect("they were planned as pairs"),
                Err(_) => x,
            }
        };
        positions.map(output).collect()
    }

    /// Leaves a target, or else a copy of it, where nothing else can see it.
    fn claim(&mut self, leaf: Leaf, may_borrow: bool) -> Result<()> {
        let x = self.slots[leaf.slot].as_mut().expect("a leaf stays in its slot");
        if may_borrow && x.is_whole() && self.owner.lend(leaf.position, x) {
            self.lent.push(leaf);
            return Ok(());
        }
        let allocator = allocator_on(Allocator::Pool(self.pool), x.device())?;
        let (dtype, layout) = (x.dtype(), x.layout().dense()?);
        *x = backend(x.device()).map(allocator, MapOp::Copy, dtype, &[(&*x).into()], layout)?;
        Ok(())
    }

    fn run(&mut self, steps: &[Step]) -> Result<()> {
        let Self { slots, machine, samples, .. } = self;
        let mut step = |step: &Step| {
            let Some(samples) = samples else {
                return machine.step(step, slots, Position::default());
            };
            let (usage, mut at, start) = (Mutex::default(), Position::default(), Instant::now());
            at.usage = Some(&usage);
            machine.step(step, slots, at).and_then(|()| machine.synchronize())?;
            samples.push((start.elapsed(), locked(&usage).clone()));
            Ok(())
        };
        let mut all = || steps.iter().try_for_each(&mut step);
        with_stack(STACK, || backend(Device::Cpu).with_standard_floats(&mut all))
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.lent.is_empty() {
            return;
        }
        for step in self.plan.steps.iter().rev() {
            // It takes no memory. It fails only on a GPU that is lost, or can load no more code.
            let _lost = cancel::shielded(|| self.machine.undo(step, &mut self.slots));
        }
        for leaf in &self.lent {
            let value = self.slots[leaf.slot].take().expect("a leaf stays in its slot");
            self.owner.restore(leaf.position, value);
        }
    }
}
