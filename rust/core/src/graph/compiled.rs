//! Compiled functions: one trace for each signature, with the effects that tracing put off.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tenure_cpu::Stream;
use tenure_ir::{Result, ensure, error};
use tenure_memory::{Allocator, Array};

use super::call::Call;
use super::cell::State;
use super::flatten::{Flat, flatten};
use super::function::{Failure, Function, Leaf};
use super::node::Tensor;
use super::recording::{Notes, Variable};
use super::{Cell, Lineage, PlanReport, Recent, Recording, Turn};
use crate::catalogue::camel_case;
use crate::{Generator, locked};

/// The traces of one function, of which it keeps the 32 that were used last.
#[derive(Default)]
pub struct Compiled(Recent<Trace, 32>);

struct Trace {
    function: Function,
    inputs: usize,
    /// Where each output that is not returned goes.
    targets: Vec<Target>,
    /// How often each generator draws in a call. `None` for one that the function made itself, and
    /// so would make afresh each time.
    generators: Vec<Option<(Generator, u64)>>,
}

enum Target {
    Input(usize),
    Captured(Cell),
}

/// The assignments and the draws of one call. Dropping it undoes the draws, and assigns nothing.
pub struct Effects {
    trace: Arc<Trace>,
    firsts: Vec<Option<Stream>>,
    /// With the position of its target. They are taken before the targets are read.
    turns: Vec<(usize, Turn)>,
    /// The new value of each target.
    assigned: Vec<Array>,
    /// That of each result and then of each new value. Empty unless a gradient is in progress.
    lineages: Vec<Lineage>,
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

impl Recording {
    /// Gives what stands for each of the `inputs` of a trace. Their values serve only for shapes that
    /// depend on elements.
    pub fn add_inputs(&self, inputs: Vec<Array>) -> Vec<Cell> {
        let stand_in = |input| {
            let leaf = self.leaf(input);
            let cell = Cell::recorded(leaf.clone());
            locked(&self.notes).variables.push(Variable {
                cell: cell.clone(),
                leaf,
                assigned: None,
            });
            cell
        };
        inputs.into_iter().map(stand_in).collect()
    }

    /// Notes what the traced function returned.
    pub fn set_returned(&self, outputs: &[Cell]) -> Result<()> {
        let tensors = self.tensors(outputs)?;
        locked(&self.notes).returned = tensors;
        Ok(())
    }
}

impl Compiled {
    /// Keeps a finished trace. By now the caller has dropped whatever the function made: a captured
    /// cell that nothing else holds was one of its own, and so is a constant.
    pub fn install(&self, recording: &Recording) -> Result<()> {
        // The notes stay as they are, since a call that runs short of memory is repeated.
        let Notes { variables, generators, returned, guards, .. } = &mut *locked(&recording.notes);
        let (mut inputs, mut outputs, mut targets) = (Vec::new(), returned.clone(), Vec::new());
        let (returned, mut captured) = (outputs.len(), HashMap::new());
        for Variable { cell, leaf, assigned } in &*variables {
            if let Some(last) = recording.own(cell) {
                if last.key() != leaf.key() {
                    outputs.push(last);
                    targets.push(Target::Input(inputs.len()));
                }
                inputs.push(leaf.clone());
            } else if !cell.is_abandoned() {
                captured.insert(
                    leaf.key(),
                    Leaf::Captured { cell: cell.clone(), steady: assigned.is_none() },
                );
                targets.extend(assigned.is_some().then(|| Target::Captured(cell.clone())));
                outputs.extend(assigned.clone());
            }
        }
        let guards: Vec<_> = guards.values().cloned().collect();
        let Flat { graph, others, .. } = flatten(&inputs, &outputs, &guards, |_| false)?;
        let escaped = || error!(Trace, "an array has escaped from a custom gradient");
        let leaf = |tensor: &Tensor| {
            captured
                .remove(&tensor.key())
                .or_else(|| tensor.value().cloned().map(Leaf::Constant))
                .ok_or_else(escaped)
        };
        let trace = Arc::new(Trace {
            function: Function::new(
                graph,
                others.iter().map(leaf).collect::<Result<_>>()?,
                returned,
            ),
            inputs: inputs.len(),
            targets,
            generators: generators
                .drain(..)
                .map(|known| Some(known).filter(|known| !known.0.is_abandoned()))
                .collect(),
        });
        self.0.insert(trace.clone(), |other| other.takes(trace.signature()));
        Ok(())
    }

    /// Calls the function, and gives its results with the effects that are still to be committed.
    /// Here and below, `None` means that it must first be traced for these inputs.
    pub fn call(
        &self,
        allocator: Allocator,
        inputs: &[Cell],
    ) -> Result<Option<(Vec<Array>, Effects)>> {
        self.attempt(inputs, |mut effects, mut values| {
            let Trace { function, targets, .. } = &*effects.trace;
            effects.turns = effects.trace.take_turns(inputs);
            for target in targets {
                if let &Target::Input(n) = target {
                    values[n] = inputs[n].read()?;
                }
            }
            effects.lineages = function.inherit(inputs);
            let (mut outputs, _) = function.run(allocator, values, &effects.firsts, None)?;
            effects.assigned = outputs.split_off(function.returned);
            Ok((outputs, effects))
        })
    }

    pub(super) fn for_each_function(&self, mut visit: impl FnMut(&Function)) {
        self.0.all().iter().for_each(|trace| visit(&trace.function));
    }

    /// Runs the function `runs` times without its effects, and gives its plan with the least time
    /// that each kernel took.
    pub fn report(
        &self,
        allocator: Allocator,
        inputs: &[Cell],
        runs: usize,
    ) -> Result<Option<PlanReport>> {
        self.attempt(inputs, |effects, values| {
            let run = |times: &mut Vec<Duration>| {
                effects.trace.function.run(allocator, values.clone(), &effects.firsts, Some(times))
            };
            let mut least = Vec::new();
            let (_, prepared) = run(&mut least)?;
            for _ in 1..runs {
                let mut times = Vec::new();
                run(&mut times)?;
                least.iter_mut().zip(times).for_each(|(least, time)| *least = time.min(*least));
            }
            Ok(prepared.plan.report(&least))
        })
    }

    /// Runs the function without its effects, and keeps the result of every operation.
    pub fn observe(&self, allocator: Allocator, inputs: &[Cell]) -> Result<Option<Observation>> {
        self.attempt(inputs, |effects, values| {
            let function = &effects.trace.function;
            let steps =
                function.graph.steps.iter().filter(|step| !matches!(*step.call, Call::Watch));
            let steps = steps.map(|step| ObservedStep {
                name: camel_case(step.call.name()),
                inputs: step.operands.to_vec(),
                outputs: step.results.clone(),
            });
            Ok(Observation {
                values: function.run_for_all(allocator, values, &effects.firsts)?,
                steps: steps.collect(),
            })
        })
    }

    fn attempt<T>(
        &self,
        inputs: &[Cell],
        run: impl FnOnce(Effects, Vec<Array>) -> std::result::Result<T, Failure>,
    ) -> Result<Option<T>> {
        let values = inputs.iter().map(Cell::read).collect::<Result<Vec<_>>>()?;
        let Some(trace) = self.0.find(|trace| trace.takes(&values)) else { return Ok(None) };
        trace.check_aliases(inputs)?;
        let reserve = |known: &Option<(Generator, u64)>| {
            known.as_ref().map(|(generator, count)| generator.reserve(*count))
        };
        let firsts = trace.generators.iter().map(reserve).collect();
        let (turns, assigned, lineages) = Default::default();
        match run(Effects { trace, firsts, turns, assigned, lineages }, values) {
            Ok(result) => Ok(Some(result)),
            Err(Failure::Guard(_)) => Ok(None),
            Err(Failure::Other(error)) => Err(error),
        }
    }
}

impl Trace {
    fn signature(&self) -> &[Array] {
        &self.function.graph.values[..self.inputs]
    }

    fn takes(&self, inputs: &[Array]) -> bool {
        let alike = |(a, b): (&Array, &Array)| {
            (a.dtype(), a.device(), a.shape()) == (b.dtype(), b.device(), b.shape())
        };
        inputs.len() == self.inputs && self.signature().iter().zip(inputs).all(alike)
    }

    fn take_turns(&self, inputs: &[Cell]) -> Vec<(usize, Turn)> {
        let cells = self.targets.iter().map(|target| match target {
            Target::Input(n) => &inputs[*n],
            Target::Captured(cell) => cell,
        });
        let mut cells: Vec<_> = cells.enumerate().collect();
        cells.sort_unstable_by_key(|(_, cell)| cell.address());
        cells.into_iter().map(|(position, cell)| (position, cell.turn())).collect()
    }

    /// The trace took its inputs and what it captured to be different arrays, which shows if one changes.
    fn check_aliases(&self, inputs: &[Cell]) -> Result<()> {
        let count =
            |cell: &Cell| inputs.iter().filter(|input| input.address() == cell.address()).count();
        let is_captured = |input: &Cell| {
            self.function.others.iter().any(|leaf| matches!(leaf, Leaf::Captured { cell, .. } if cell.address() == input.address()))
        };
        let is_alone = |target: &Target| match target {
            Target::Input(n) => count(&inputs[*n]) == 1 && !is_captured(&inputs[*n]),
            Target::Captured(cell) => count(cell) == 0,
        };
        ensure!(
            self.targets.iter().all(is_alone),
            Trace,
            "the function assigns to an array that it is given twice, or is given and also captures. Pass a \
             copy. If it is a parameter of an optimiser, capture it and pass only the batch."
        );
        Ok(())
    }
}

impl Effects {
    /// The lineage of each result and then of each assigned value, or none if no value has one.
    pub fn lineages(&mut self) -> &mut [Lineage] {
        &mut self.lineages
    }

    /// Makes the assignments, and lets the draws stand.
    pub fn commit(mut self) {
        self.firsts.clear();
        for (n, turn) in &self.turns {
            let lineage = self.lineages.get(self.trace.function.returned + n).cloned();
            turn.replace(State::Ready(self.assigned[*n].clone()), lineage.unwrap_or_default());
        }
    }
}

impl Drop for Effects {
    fn drop(&mut self) {
        for (known, first) in self.trace.generators.iter().zip(&self.firsts) {
            if let (Some((generator, count)), Some(first)) = (known, first) {
                generator.give_back(*first, *count);
            }
        }
    }
}
