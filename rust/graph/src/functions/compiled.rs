//! Compiled functions: one trace for each signature, with the effects that tracing put off.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;
use tenure_ir::{Result, Stream, ensure, error, locked};
use tenure_memory::{Allocator, Array};
use tenure_ops::Generator;
use tenure_plan::{Executable, PlanReport, Role, run_once};

use super::function::{Function, Leaf};
use super::targets::{Target, Turns};
use crate::flat::graph::Call;
use crate::record::cell::Cell;
use crate::record::draws::{PLENTY, Reservation, count_in};
use crate::record::flatten::{Flat, flatten};
use crate::record::lineage::Lineage;
use crate::record::recording::{Recording, Variable};

/// The traces of one function, of which it keeps those that were used last.
pub struct Compiled {
    /// The one that was used last is last.
    traces: Mutex<Vec<Arc<Trace>>>,
    capacity: AtomicUsize,
    /// Whether a trace serves for any sizes but those that its code read.
    is_shapeless: bool,
    is_relaxed: AtomicBool,
}

/// Its graph gives what is returned, then any counts of draws, and then the value of each target.
struct Trace {
    function: Function,
    inputs: usize,
    returned: usize,
    /// In the order of their leaves.
    targets: Vec<Target>,
    /// How often each generator draws in a call, unless that is counted as it runs. `None` for one
    /// that the function made itself, and so would make afresh each time.
    generators: Vec<Option<(Generator, Option<u64>)>>,
}

/// Every value of one call, and the operations that gave them.
pub struct Observation {
    /// What the steps refer to.
    pub values: Vec<Array>,
    /// In the order in which they were recorded.
    pub steps: Vec<ObservedStep>,
}

/// One recorded operation.
pub struct ObservedStep {
    /// As Java spells it.
    pub name: String,
    /// The positions of its operands among the values.
    pub inputs: Vec<usize>,
    /// Those of its results.
    pub outputs: std::ops::Range<usize>,
}

impl Compiled {
    /// A function with no traces yet.
    pub fn new(is_shapeless: bool) -> Self {
        let (traces, is_relaxed) = Default::default();
        Self { traces, capacity: Executable::CAPACITY.into(), is_shapeless, is_relaxed }
    }

    /// Lets its plans round differently from its operations. It drops the traces that were made before.
    pub fn relax(&self) {
        if !self.is_relaxed.swap(true, Relaxed) {
            locked(&self.traces).clear();
        }
    }

    /// Has it keep so many traces, which is positive, and each of them plans for so many sizes.
    pub fn set_capacity(&self, capacity: usize) {
        self.capacity.store(capacity, Relaxed);
        let traces = &mut *locked(&self.traces);
        traces.drain(..traces.len().saturating_sub(capacity));
        traces.iter().for_each(|trace| trace.function.plans.set_capacity(capacity));
    }

    /// Keeps a finished trace. By now the caller has dropped whatever the function made: a captured
    /// cell that nothing else holds was one of its own, and so is a constant.
    pub fn install(&self, recording: &Recording) -> Result<()> {
        let (trace, capacity) =
            (Trace::new(recording, self.is_relaxed.load(Relaxed))?, self.capacity.load(Relaxed));
        trace.function.plans.set_capacity(capacity);
        let traces = &mut *locked(&self.traces);
        traces.retain(|other| !other.was_traced_for(trace.signature()));
        traces.drain(..(traces.len() + 1).saturating_sub(capacity));
        traces.push(trace.into());
        Ok(())
    }

    /// Calls the function, and gives what `publish` makes of its results and their lineages. Unless
    /// both succeed, it has assigned nothing and drawn nothing.
    ///
    /// `unshare` sees each cell that is to be assigned before any is read, and may take other arrays
    /// off its storage. Here and below, `None` means that it must first be traced for these inputs.
    pub fn call<T>(
        &self,
        allocator: Allocator,
        inputs: &[Cell],
        unshare: impl Fn(&Cell) -> Result<()>,
        mut publish: impl FnMut(Vec<Array>, &mut [Lineage]) -> Result<T>,
    ) -> Result<Option<T>> {
        self.attempt(inputs, |Trace { function, returned, targets, generators, .. }| {
            let turns = Turns::take(targets, inputs);
            targets.iter().try_for_each(|target| unshare(target.cell(inputs)))?;
            let (leaves, mut lineages) = (function.leaves(inputs)?, function.inherit(inputs));
            let (mut reservations, firsts) = reserve(generators);
            let prepared = function.plans.prepare(allocator.pool(), leaves, &firsts)?;
            let ((published, counts), assigned) =
                prepared.run(allocator, &turns, |mut results| {
                    let counts = results.split_off(*returned);
                    let counts = counts.iter().map(count_in).collect::<Result<Vec<_>>>()?;
                    Ok((publish(results, &mut lineages)?, counts))
                })?;
            turns.commit(
                assigned.into_iter(),
                lineages.get(returned + counts.len()..).unwrap_or(&[]),
            );
            let mut counts = counts.into_iter();
            for (reservation, (_, known)) in
                reservations.iter_mut().zip(generators.iter().flatten())
            {
                reservation.used = known.or_else(|| counts.next()).expect("it is one or the other");
            }
            Ok(published)
        })
    }

    pub(crate) fn for_each_function(&self, visit: impl FnMut(&Function)) {
        let traces = locked(&self.traces).clone();
        traces.iter().map(|trace| &trace.function).for_each(visit);
    }

    /// Gives its plan for these inputs. It runs that so many times, which may be none, without its
    /// effects, to learn the least time that each kernel takes.
    pub fn report(
        &self,
        allocator: Allocator,
        inputs: &[Cell],
        runs: usize,
    ) -> Result<Option<PlanReport>> {
        self.attempt(inputs, |Trace { function, generators, .. }| {
            let (_reservations, firsts) = reserve(generators);
            let prepared =
                function.plans.prepare(allocator.pool(), function.leaves(inputs)?, &firsts)?;
            prepared.report(allocator, runs)
        })
    }

    /// Runs the function without its effects, and keeps the result of every operation.
    pub fn observe(&self, allocator: Allocator, inputs: &[Cell]) -> Result<Option<Observation>> {
        self.attempt(inputs, |Trace { function, generators, .. }| {
            let steps =
                function.graph.steps.iter().filter(|step| !matches!(*step.call, Call::Watch));
            let steps = steps.map(|step| ObservedStep {
                name: step.call.java_name(),
                inputs: step.operands.to_vec(),
                outputs: step.results.clone(),
            });
            let (_reservations, firsts) = reserve(generators);
            let values =
                run_once(allocator, &function.all_values(), function.leaves(inputs)?, &firsts)?;
            Ok(Observation { values, steps: steps.collect() })
        })
    }

    /// What `run` makes of the first trace whose guards hold.
    fn attempt<T>(
        &self,
        inputs: &[Cell],
        mut run: impl FnMut(&Trace) -> Result<T>,
    ) -> Result<Option<T>> {
        for trace in self.candidates(inputs) {
            trace.check_aliases(inputs)?;
            match run(&trace) {
                Err(error) if error.breaks_guard() => (),
                outcome => {
                    let traces = &mut *locked(&self.traces);
                    if let Some(n) = traces.iter().rposition(|other| Arc::ptr_eq(other, &trace)) {
                        traces[n..].rotate_left(1);
                    }
                    return outcome.map(Some);
                }
            }
        }
        Ok(None)
    }

    /// The traces that may hold for `inputs`, the likeliest first.
    fn candidates(&self, inputs: &[Cell]) -> SmallVec<[Arc<Trace>; 2]> {
        let inputs: SmallVec<[_; 4]> = inputs.iter().map(Cell::describe).collect();
        let traces = locked(&self.traces);
        if !self.is_shapeless {
            return traces
                .iter()
                .rfind(|trace| trace.was_traced_for(&inputs))
                .cloned()
                .into_iter()
                .collect();
        }
        let mut found: SmallVec<[_; 2]> =
            traces.iter().rev().filter(|trace| trace.may_take(&inputs)).cloned().collect();
        // Only planning shows whether a guard on an intermediate array holds.
        if found.len() > 1 {
            found.sort_by_cached_key(|trace| !trace.function.plans.has_met(&inputs));
        }
        found
    }
}

/// The streams that a call may draw from, and the first from each generator.
fn reserve(
    generators: &[Option<(Generator, Option<u64>)>],
) -> (Vec<Reservation>, Vec<Option<Stream>>) {
    let mut reservations = Vec::new();
    let first = |known: &Option<(Generator, Option<u64>)>| {
        let (generator, count) = known.clone()?;
        reservations.push(Reservation::new(generator, count.unwrap_or(PLENTY)));
        reservations.last().map(|reservation| reservation.first)
    };
    let firsts = generators.iter().map(first).collect();
    (reservations, firsts)
}

impl Trace {
    /// The recording's notes stay as they are, since a call that runs short of memory is repeated.
    fn new(recording: &Recording, is_relaxed: bool) -> Result<Self> {
        let (mut counts, mut generators) = (Vec::new(), Vec::new());
        let drawn = locked(&recording.notes).generators.clone();
        for drawn in drawn {
            let (generator, is_counted) = (drawn.generator.upgrade(), drawn.counted.is_some());
            if generator.is_some() && is_counted {
                counts.push(recording.total(&drawn)?);
            }
            generators.push(generator.map(|x| (x, Some(drawn.since).filter(|_| !is_counted))));
        }

        let notes = locked(&recording.notes);
        let (mut inputs, mut captured, mut assigned) = (Vec::new(), HashMap::new(), Vec::new());
        for Variable { cell, leaf, assigned: new } in &notes.variables {
            if let Some(last) = recording.own(cell) {
                assigned.extend((last.key() != leaf.key()).then(|| (leaf.key(), None, last)));
                inputs.push(leaf.clone());
            } else if !cell.is_abandoned() {
                captured.insert(leaf.key(), cell.clone());
                assigned.extend(new.clone().map(|new| (leaf.key(), Some(cell.clone()), new)));
            }
        }
        let new_values = assigned.iter().map(|(_, _, new)| new);
        let outputs: Vec<_> =
            notes.returned.iter().chain(&counts).chain(new_values).cloned().collect();
        let guards: Vec<_> = notes.guards.values().cloned().collect();
        let Flat { mut graph, others, .. } = flatten(&inputs, &outputs, &guards, |_| false)?;

        let is_leaf = |key: &(u64, usize)| captured.contains_key(key);
        let keys =
            inputs.iter().map(|x| x.key()).chain(others.iter().map(|x| x.key()).filter(is_leaf));
        let positions: HashMap<_, _> = keys.zip(0..).collect();
        let handed_over = notes.returned.len() + counts.len();
        let mut targets: Vec<_> = (assigned.into_iter().zip(graph.outputs.drain(handed_over..)))
            .map(|((key, captured, _), value)| {
                (Target { leaf: positions.get(&key).copied(), captured }, value)
            })
            .collect();
        targets.sort_by_cached_key(|(target, _)| target.leaf);
        let mut roles = vec![Role::Steady; positions.len()];
        roles[..inputs.len()].fill(Role::Plain);
        for (target, value) in &targets {
            target.leaf.into_iter().for_each(|n| roles[n] = Role::Target(graph.outputs.len()));
            graph.outputs.push(*value);
        }

        let escaped = || error!(Trace, "an array has escaped from a custom gradient");
        let others = others.iter().map(|x| match captured.remove(&x.key()) {
            Some(cell) => Ok(Leaf::Captured(cell)),
            None => x.value().cloned().map(Leaf::Constant).ok_or_else(escaped),
        });
        Ok(Self {
            function: Function::new(
                graph,
                others.collect::<Result<_>>()?,
                roles,
                handed_over,
                is_relaxed,
            ),
            inputs: inputs.len(),
            returned: notes.returned.len(),
            targets: targets.into_iter().map(|(target, _)| target).collect(),
            generators,
        })
    }

    fn signature(&self) -> &[Array] {
        &self.function.graph.values[..self.inputs]
    }

    fn was_traced_for(&self, inputs: &[Array]) -> bool {
        let alike = |(a, b): (&Array, &Array)| {
            (a.dtype(), a.device(), a.shape()) == (b.dtype(), b.device(), b.shape())
        };
        inputs.len() == self.inputs && self.signature().iter().zip(inputs).all(alike)
    }

    /// Whether the inputs have its dtypes, ranks and devices, and any sizes that were read of them.
    fn may_take(&self, inputs: &[Array]) -> bool {
        let graph = &self.function.graph;
        let alike = |(n, (a, b)): (usize, (&Array, &Array))| {
            (a.dtype(), a.device(), a.rank()) == (b.dtype(), b.device(), b.rank())
                && graph.guard_holds(n, b)
        };
        inputs.len() == self.inputs && self.signature().iter().zip(inputs).enumerate().all(alike)
    }

    /// The trace took its inputs and what it captured to be different arrays, which shows if one changes.
    fn check_aliases(&self, inputs: &[Cell]) -> Result<()> {
        if self.targets.is_empty() {
            return Ok(());
        }
        let mut given: SmallVec<[_; 8]> = inputs.iter().map(Cell::address).collect();
        given.sort_unstable();
        let is_given = |cell: &&Cell| given.binary_search(&cell.address()).is_ok();
        let captured =
            self.function.captured().chain(self.targets.iter().flat_map(|x| &x.captured));
        let repeated = given.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        let shared: HashSet<_> =
            captured.filter(is_given).map(Cell::address).chain(repeated).collect();
        ensure!(
            shared.is_empty()
                || !self.targets.iter().any(|x| shared.contains(&x.cell(inputs).address())),
            Trace,
            "the function assigns to an array that it is given twice, or is given and also captures. Pass a \
             copy. If it is a parameter of an optimiser, capture it and pass only the batch."
        );
        Ok(())
    }
}
