//! Tangents of branches and loops, which are the same branch or loop with the tangents as more inputs.
//!
//! So a loop keeps nothing from one turn to the next but its state and the tangent of that.

use std::sync::Arc;

use tenure_ir::Result;
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Control, Form, Routine};

use super::control::{choose, pick, watching};

/// The forward pass: the tangents of some outputs, from seeds for some watched arrays.
pub(super) type Forward = fn(&Builder, &[Array], &[Array], &[Array]) -> Result<Vec<Array>>;

/// The tangent of each of some arrays. `None` stands for zeros.
pub(super) type Tangents = Vec<Option<Array>>;

/// The tangents of the results, as far as they are `needed`, from those `given` for the `inputs`.
pub(super) fn rule(
    builder: &Builder,
    forward: Forward,
    control: &Control,
    inputs: &[Array],
    given: &[Option<Array>],
    needed: &[bool],
) -> Result<Tangents> {
    let (tests, state, sequences) = match control.form {
        Form::Cond => (1, 0, 0),
        Form::Block => (0, 0, 0),
        Form::While { state } => (0, state, 0),
        Form::Scan { state, sequences, .. } => (0, state, sequences),
    };
    let reached = control.reach(&Vec::from_iter(given.iter().map(Option::is_some)));
    let ((tests, inputs), given) = (inputs.split_at(tests), &given[tests..]);

    // Among the inputs, the tangents follow the state, the sequences and the rest in turn.
    let (mut all, mut places, mut chosen, mut seeds) = (vec![], vec![], vec![], vec![]);
    let mut ends = [0; 3];
    let sliced = state + sequences;
    for (end, part) in ends.iter_mut().zip([0..state, state..sliced, sliced..inputs.len()]) {
        places.extend(all.len()..all.len() + part.len());
        all.extend_from_slice(&inputs[part.clone()]);
        for n in part.filter(|&n| if n < state { reached[n] } else { given[n].is_some() }) {
            let (x, cx) = (&inputs[n], Context::planning(builder).on(inputs[n].device())?);
            let zeros = || cx.fill(x.dtype().widened(), x.shape(), 0.into());
            chosen.push(n);
            seeds.push(all.len());
            all.push(given[n].clone().map_or_else(zeros, Ok)?);
        }
        *end = all.len();
    }
    let wanted =
        Vec::from_iter((0..reached.len()).filter(|&n| reached[n] && (n < state || needed[n])));

    let pushed = |number: usize| -> Arc<dyn Routine> {
        let body = builder.routine(number);
        let [places, chosen, seeds, wanted] = [&places, &chosen, &seeds, &wanted].map(Vec::clone);
        Arc::new(move |builder: &Builder, all: Vec<Array>| {
            let inputs = watching(builder, &pick(&all, &places), &chosen)?;
            let (watched, outputs) = (pick(&inputs, &chosen), body.emit(builder, inputs)?);
            let found = forward(builder, &pick(&outputs, &wanted), &pick(&all, &seeds), &watched)?;
            Ok([&outputs[..state], &found].concat())
        })
    };
    let (mut bodies, carried) = (Vec::from_iter(control.routines().map(pushed)), ends[0]);
    let results = match control.form {
        Form::Cond | Form::Block => choose(builder, tests, &bodies, &all)?,
        Form::While { .. } => tenure_plan::repeat(builder, bodies.remove(0), carried, &all)?,
        Form::Scan { length, .. } => {
            let sizes = [carried, ends[1] - carried, length];
            tenure_plan::scan(builder, bodies.remove(0), sizes, &all)?
        }
    };

    let mut found = vec![None; needed.len()];
    wanted.iter().zip(&results[state..]).for_each(|(&n, tangent)| found[n] = Some(tangent.clone()));
    if matches!(control.form, Form::Scan { .. }) {
        let kept = &results[results.len() - (carried - state)..];
        wanted.iter().zip(kept).for_each(|(n, of)| found[reached.len() + n] = Some(of.clone()));
    }
    Ok(found)
}
