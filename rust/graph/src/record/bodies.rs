//! Making one node of a loop or a branch, from recordings of its bodies.
//!
//! A body is traced as a compiled function is. What it assigns to outside itself, and how often it has
//! drawn, become state that the node carries besides the caller's.

use std::collections::HashMap;
use std::sync::Arc;

use tenure_ir::{Layout, Result, ensure, error, locked};
use tenure_memory::{Array, HEADER_BYTES};
use tenure_ops::Generator;

use super::cell::Cell;
use super::draws::{PLENTY, Reservation, count_in};
use super::evaluate::{evaluate, first_slice};
use super::flatten::flatten;
use super::node::{Mode, NODE_BYTES, Tensor};
use super::recording::{Drawn, Recording};
use crate::flat::graph::{Call, Graph};
use crate::flat::invocation::spec;

/// A kind of call that has bodies, with what its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    /// A test, and then what both its bodies take.
    Cond,
    /// The state, which both the test and the body take.
    While,
    /// So many arrays of state, and then the sequences.
    Scan(usize),
    /// The arrays of which the body takes one slice each.
    Map,
    /// What the body takes.
    Recompute,
}

/// Something outside the bodies that they use.
enum Outside {
    Cell(Cell),
    /// The count of a generator's draws.
    Generator(Generator),
    /// That of a generator that a body makes itself, and that so starts afresh each time.
    Afresh(Drawn),
}

impl Recording {
    /// Gives what stands for each input of a body, from the `operands` of its loop or branch.
    pub fn add_operands(&self, construct: Construct, operands: &[Cell]) -> Result<Vec<Cell>> {
        let (operands, whole) = match construct {
            Construct::Cond => (operands.get(1..).unwrap_or_default(), usize::MAX),
            Construct::While | Construct::Recompute => (operands, usize::MAX),
            Construct::Map => (operands, 0),
            Construct::Scan(state) => (operands, state),
        };
        let input = |(n, cell): (usize, &Cell)| {
            let x = self.sight_of(cell);
            if n < whole {
                return Ok(x);
            }
            ensure!(x.rank() > 0, Shape, "scan: a sequence needs an axis, and one is {x:?}");
            first_slice(&x)
                .map_or_else(|| Ok(spec(&x).view(Layout::contiguous(&x.shape()[1..])?)), Ok)
        };
        let inputs =
            self.add_inputs(operands.iter().enumerate().map(input).collect::<Result<_>>()?)?;
        for (n, (leaf, cell)) in inputs.iter().filter_map(|x| self.own(x)).zip(operands).enumerate()
        {
            self.stands_for(&leaf, cell, n >= whole);
        }
        Ok(inputs)
    }

    /// Records a loop or a branch, and gives its results. The caller has dropped whatever the `bodies`
    /// made, so a cell that nothing else holds was one of their own.
    pub fn control(
        &self,
        construct: Construct,
        bodies: &[&Self],
        operands: &[Cell],
    ) -> Result<Vec<Cell>> {
        let (carried, read) = outside(bodies);
        let results = bodies.last().map_or(0, |body| locked(&body.notes).returned.len());
        self.origin
            .pool
            .admit((results + carried.len() + read.len()) * (NODE_BYTES + HEADER_BYTES))?;
        // Where the carried arrays come among the operands, and among the results.
        let (before, after) = match construct {
            Construct::Cond | Construct::Recompute => (operands.len(), results),
            Construct::Map => (0, 0),
            Construct::While => (operands.len(), operands.len()),
            Construct::Scan(state) => (state, state),
        };
        let call = call(construct, bodies, operands.len(), [&carried, &read])?;

        let mut turns: Vec<_> = (carried.iter().enumerate())
            .filter_map(|(n, of)| if let Outside::Cell(cell) = of { Some((n, cell)) } else { None })
            .collect();
        turns.sort_by_cached_key(|(_, cell)| cell.address());
        let turns: Vec<_> = turns.into_iter().map(|(n, cell)| (n, cell.turn())).collect();
        let mut reservations = Vec::new();
        let mut value = |outside: &Outside| match outside {
            Outside::Cell(cell) => self.tensor(cell),
            Outside::Generator(generator) if self.origin.mode.is_traced() => {
                let n = self.drawn(generator)?;
                let drawn = locked(&self.notes).generators[n].clone();
                self.total(&drawn)
            }
            Outside::Generator(generator) => {
                reservations.push(Reservation::new(generator.clone(), PLENTY));
                self.fixed_count(reservations[reservations.len() - 1].first.draw)
            }
            Outside::Afresh(drawn) => {
                let is_absolute = self.outermost().origin.mode != Mode::Trace;
                self.fixed_count(if is_absolute { drawn.first.draw } else { 0 })
            }
        };
        let mut tensors = self.tensors(operands)?;
        tensors.splice(before..before, carried.iter().map(&mut value).collect::<Result<Vec<_>>>()?);
        tensors.extend(read.iter().map(value).collect::<Result<Vec<_>>>()?);
        let mut results: Vec<_> = self.apply(call.into(), tensors)?.results().collect();
        let changed: Vec<_> = results.drain(after..after + carried.len()).collect();

        // The generators come after the cells. Where results have values, they must know their
        // state at once, and so the construct runs now.
        let counts = &changed[turns.len()..];
        if !reservations.is_empty() {
            let totals = evaluate(counts)?.iter().map(count_in).collect::<Result<Vec<_>>>()?;
            for (reservation, total) in reservations.iter_mut().zip(totals) {
                reservation.used = total.wrapping_sub(reservation.first.draw);
            }
        }
        for (outside, count) in carried[turns.len()..].iter().zip(counts) {
            if let Outside::Generator(generator) = outside
                && let Some(n) = self.position_of(&generator.downgrade())
            {
                let drawn = &mut locked(&self.notes).generators[n];
                (drawn.counted, drawn.since) = (Some(count.clone()), 0);
            }
        }
        for (n, turn) in &turns {
            self.assign_in(turn, &Cell::recorded(changed[*n].clone()))?;
        }
        Ok(results.into_iter().map(Cell::recorded).collect())
    }

    /// A body's stand-in for something outside it, and what it leaves there.
    fn stand_in(&self, outside: &Outside) -> Result<(Tensor, Tensor)> {
        let generator = match outside {
            Outside::Cell(cell) => return self.before_and_after(cell),
            Outside::Generator(generator) => generator.downgrade(),
            Outside::Afresh(drawn) => drawn.generator.clone(),
        };
        let Some(n) = self.position_of(&generator) else {
            return self.count_stand_in().map(|count| (count.clone(), count));
        };
        let drawn = locked(&self.notes).generators[n].clone();
        Ok((drawn.start.clone().expect("it is a body's"), self.total(&drawn)?))
    }

    /// A body as a graph, whose leaves are its inputs with what is `carried` at the position `before`,
    /// and then what is `read`. `arrange` makes its outputs of what it returned, its inputs, and the
    /// new values of what is carried.
    fn graph(
        &self,
        before: usize,
        [carried, read]: [&[Outside]; 2],
        arrange: impl FnOnce([Vec<Tensor>; 3]) -> Vec<Tensor>,
    ) -> Result<Arc<Graph>> {
        let stand_ins =
            |all: &[Outside]| all.iter().map(|x| self.stand_in(x)).collect::<Result<_>>();
        let ((old, new), (read, _)): ((Vec<_>, _), (Vec<_>, Vec<_>)) =
            (stand_ins(carried)?, stand_ins(read)?);
        let notes = locked(&self.notes);
        let own = notes.variables.iter().filter(|variable| self.own(&variable.cell).is_some());
        let inputs: Vec<_> = own.map(|variable| variable.leaf.clone()).collect();
        let (first, rest) = inputs.split_at(before.min(inputs.len()));
        let leaves = [first, &old, rest, &read].concat();
        let guards: Vec<_> = notes.guards.values().cloned().collect();
        let flat =
            flatten(&leaves, &arrange([notes.returned.clone(), inputs, new]), &guards, |_| false)?;
        ensure!(flat.others.is_empty(), Trace, "an array has escaped from a custom gradient");
        flat.graph.into_nested()
    }
}

/// What the bodies change outside themselves, the cells first, and what they only read.
fn outside(bodies: &[&Recording]) -> (Vec<Outside>, Vec<Outside>) {
    let (mut cells, mut positions) = (Vec::<(Cell, bool)>::new(), HashMap::new());
    let mut generators = Vec::<Drawn>::new();
    for body in bodies {
        let notes = locked(&body.notes);
        for variable in notes.variables.iter().filter(|x| body.own(&x.cell).is_none()) {
            let is_changed = variable.assigned.is_some() && !variable.cell.is_abandoned();
            let n = *positions.entry(variable.cell.address()).or_insert_with(|| {
                cells.push((variable.cell.clone(), false));
                cells.len() - 1
            });
            cells[n].1 |= is_changed;
        }
        for drawn in &notes.generators {
            if !generators.iter().any(|other| other.generator.is(&drawn.generator)) {
                generators.push(drawn.clone());
            }
        }
    }
    let cells = cells.into_iter().map(|(cell, is_changed)| (Outside::Cell(cell), is_changed));
    let generators = generators.into_iter().map(|drawn| match drawn.generator.upgrade() {
        Some(generator) => (Outside::Generator(generator), true),
        None => (Outside::Afresh(drawn), false),
    });
    let (mut carried, mut read) = (Vec::new(), Vec::new());
    for (outside, is_changed) in cells.chain(generators) {
        if is_changed { &mut carried } else { &mut read }.push(outside);
    }
    (carried, read)
}

fn call(
    construct: Construct,
    bodies: &[&Recording],
    operands: usize,
    outside: [&[Outside]; 2],
) -> Result<Call> {
    let returned = |body: &Recording| -> Vec<Array> {
        locked(&body.notes).returned.iter().map(|x| x.spec().clone()).collect()
    };
    let appended = |[returned, _, carried]: [Vec<Tensor>; 3]| [returned, carried].concat();
    match (construct, bodies) {
        (Construct::Cond, [then, otherwise]) if operands > 0 => {
            let (a, b) = (returned(then), returned(otherwise));
            let differ = || format!("cond: one branch gives {a:?}, and the other {b:?}");
            let all =
                |alike: fn(&Array, &Array) -> bool| a.iter().zip(&b).all(|(a, b)| alike(a, b));
            ensure!(a.len() == b.len(), Argument, "{}. Give as many arrays from each.", differ());
            ensure!(all(|a, b| a.dtype() == b.dtype()), DType, "{}. Use astype.", differ());
            ensure!(
                all(|a, b| a.rank() == b.rank()),
                Shape,
                "{}. Their ranks must agree.",
                differ()
            );
            ensure!(all(|a, b| a.device() == b.device()), Device, "{}, on other devices", differ());
            let graph = |body: &Recording| body.graph(operands, outside, appended);
            Ok(Call::Cond([graph(then)?, graph(otherwise)?]))
        }
        (Construct::While, [test, body]) => {
            let graphs = [
                test.graph(operands, outside, |all| all.concat())?,
                body.graph(operands, outside, appended)?,
            ];
            Ok(Call::While(graphs, operands + outside[0].len()))
        }
        (Construct::Scan(state), [body]) if state < operands && state <= returned(body).len() => {
            let step = body.graph(state, outside, |[returned, _, carried]| {
                [&returned[..state], &carried, &returned[state..]].concat()
            })?;
            Ok(Call::Scan { step, state: state + outside[0].len(), sequences: operands - state })
        }
        (Construct::Map, [body]) if operands > 0 => {
            ensure!(
                !outside[0].iter().any(|carried| matches!(carried, Outside::Cell(_))),
                Trace,
                "vmap: the function assigns to an array from outside, which would get a value for each \
                 example. Return the new value, and assign it outside vmap."
            );
            let body =
                body.graph(0, outside, |[returned, _, counts]| [counts, returned].concat())?;
            Ok(Call::Map { body, counts: outside[0].len(), mapped: operands })
        }
        (Construct::Recompute, [body]) => {
            body.graph(operands, outside, appended).map(Call::Recompute)
        }
        _ => Err(error!(Argument, "{construct:?} cannot have these bodies and operands")),
    }
}
