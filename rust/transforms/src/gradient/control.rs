//! Gradients of branches and loops, which are a branch and a loop again.
//!
//! The body of each runs the forward body once more, and then its backward pass. So a loop keeps
//! only its state from each turn, and nothing of what a turn computes.

use std::sync::Arc;

use tenure_ir::{BinaryOp, Number, Result};
use tenure_memory::Array;
use tenure_ops::{Axes, Context, manipulation};
use tenure_plan::{Builder, Control, Form, Marker, Routine};

/// The backward pass: the gradients, for some watched arrays, of outputs with their cotangents.
pub(super) type Backward = fn(&Builder, &[Array], &[Array], &[Array]) -> Result<Vec<Array>>;

/// One use of a branch or a loop.
pub(super) struct Call<'a> {
    pub(super) inputs: &'a [Array],
    /// Whether each of those needs a gradient.
    pub(super) varies: &'a [bool],
    pub(super) results: &'a [Array],
    /// Whether each of those depends on such an input.
    pub(super) reached: &'a [bool],
}

/// The cotangents of some inputs, each with its position, from those `given` for the results.
pub(super) fn rule(
    builder: &Builder,
    backward: Backward,
    control: &Control,
    call: &Call,
    given: &[Option<Array>],
) -> Result<Vec<(usize, Array)>> {
    let bodies: Vec<_> = control.routines().map(|number| builder.routine(number)).collect();
    match control.form {
        Form::Cond | Form::Block => branch(builder, backward, &bodies, call, given),
        Form::Scan { state, sequences, length } => {
            scan(builder, backward, bodies[0].clone(), [state, sequences, length], call, given)
        }
        // Once the number of its turns is known, it is a scan, which has room for each state.
        Form::While { state } => {
            let sizes = [state, 0, builder.read(&call.results[state])?[0] as usize];
            let turn = match builder.is_for_example() {
                true => until_done(bodies[0].clone(), state),
                false => bodies[0].clone(),
            };
            let results = tenure_plan::scan(builder, turn.clone(), sizes, call.inputs)?;
            let mut given = given[..state].to_vec();
            given.resize(results.len(), None);
            scan(builder, backward, turn, sizes, &Call { results: &results, ..*call }, &given)
        }
    }
}

/// A `turn` that changes nothing once its loop has ended. A batch counts the turns of its longest loop.
fn until_done(turn: Arc<dyn Routine>, state: usize) -> Arc<dyn Routine> {
    let idle: Arc<dyn Routine> =
        Arc::new(move |_: &Builder, all: Vec<Array>| Ok(all[..state].to_vec()));
    Arc::new(move |builder: &Builder, all: Vec<Array>| {
        tenure_plan::cond(builder, &all[0], [turn.clone(), idle.clone()], &all)
    })
}

/// What a backward pass through a body is asked for.
#[derive(Clone)]
struct Pullback {
    backward: Backward,
    body: Arc<dyn Routine>,
    /// The positions of the inputs whose gradients it gives.
    chosen: Vec<usize>,
    /// Those of the outputs that have cotangents.
    seeded: Vec<usize>,
}

impl Pullback {
    fn emit(
        &self,
        builder: &Builder,
        inputs: &[Array],
        cotangents: &[Array],
    ) -> Result<Vec<Array>> {
        let inputs = watching(builder, inputs, &self.chosen)?;
        let watched = pick(&inputs, &self.chosen);
        let outputs = pick(&self.body.emit(builder, inputs)?, &self.seeded);
        (self.backward)(builder, &outputs, cotangents, &watched)
    }
}

/// The `inputs`, of which the `chosen` ones are now watched.
pub(super) fn watching(
    builder: &Builder,
    inputs: &[Array],
    chosen: &[usize],
) -> Result<Vec<Array>> {
    let mut inputs = inputs.to_vec();
    builder.begin("watch");
    for &n in chosen {
        inputs[n] = builder.mark(Marker::Watch, &inputs[n..=n], 1)?.remove(0);
    }
    Ok(inputs)
}

/// The outputs of the `bodies` of a branch, which has one of these `tests`, or of a block.
pub(super) fn choose(
    builder: &Builder,
    tests: &[Array],
    bodies: &[Arc<dyn Routine>],
    operands: &[Array],
) -> Result<Vec<Array>> {
    match tests {
        [test] => tenure_plan::cond(builder, test, [0, 1].map(|n| bodies[n].clone()), operands),
        _ => tenure_plan::block(builder, bodies[0].clone(), operands),
    }
}

pub(super) fn pick(arrays: &[Array], positions: &[usize]) -> Vec<Array> {
    positions.iter().map(|&n| arrays[n].clone()).collect()
}

fn branch(
    builder: &Builder,
    backward: Backward,
    bodies: &[Arc<dyn Routine>],
    call: &Call,
    given: &[Option<Array>],
) -> Result<Vec<(usize, Array)>> {
    let (tests, operands) = call.inputs.split_at(bodies.len() - 1);
    let chosen: Vec<_> = (0..operands.len()).filter(|&n| call.varies[tests.len() + n]).collect();
    let seeded: Vec<_> = (0..given.len()).filter(|&n| given[n].is_some()).collect();
    let pulled = |side: usize| -> Arc<dyn Routine> {
        let (body, chosen, seeded) = (bodies[side].clone(), chosen.clone(), seeded.clone());
        let (pullback, count) = (Pullback { backward, body, chosen, seeded }, operands.len());
        Arc::new(move |builder: &Builder, all: Vec<Array>| {
            pullback.emit(builder, &all[..count], &all[count..])
        })
    };
    let all: Vec<_> = operands.iter().chain(given.iter().flatten()).cloned().collect();
    let gradients = choose(builder, tests, &Vec::from_iter((0..bodies.len()).map(pulled)), &all)?;
    Ok(chosen.iter().map(|n| tests.len() + n).zip(gradients).collect())
}

/// The gradient of a scan is a scan from its last turn to its first.
///
/// Its state is the cotangent of each part of the forward state that needs one, and then the sum so far for each
/// captured array. Its sequences are the forward states and sequences, and the cotangents of the
/// stacked results.
fn scan(
    builder: &Builder,
    backward: Backward,
    body: Arc<dyn Routine>,
    [state, sequences, length]: [usize; 3],
    Call { inputs, varies, results, reached }: &Call,
    given: &[Option<Array>],
) -> Result<Vec<(usize, Array)>> {
    let (sliced, history) = (state + sequences, results.len() - state);
    let moving: Vec<_> = (0..state).filter(|&n| reached[n]).collect();
    let varying = |range: std::ops::Range<usize>| Vec::from_iter(range.filter(|&n| varies[n]));
    let (in_sequences, captured) = (varying(state..sliced), varying(sliced..inputs.len()));
    let stacked: Vec<_> = (state..results.len()).filter(|&n| given[n].is_some()).collect();
    let (outputs, kept) = stacked.split_at(stacked.partition_point(|&n| n < history));

    let cx = Context::planning(builder);
    let flip = |x: &Array| manipulation::flip(cx.on(x.device())?, x, Some(Axes(&[0])));
    let zeros =
        |x: &Array| cx.on(x.device())?.fill(x.dtype().widened(), x.shape(), Number::Int(0).into());
    let starts = (moving.iter().map(|&n| given[n].clone().map_or_else(|| zeros(&inputs[n]), Ok)))
        .chain(captured.iter().map(|&n| zeros(&inputs[n])));
    let cotangents = stacked.iter().filter_map(|&n| given[n].as_ref());
    let backwards = results[history..].iter().chain(&inputs[state..sliced]).chain(cotangents);
    let rest = inputs[sliced..].iter().cloned().map(Ok);
    let all = starts.chain(backwards.map(flip)).chain(rest).collect::<Result<Vec<_>>>()?;

    let chosen = [&moving[..], &captured, &in_sequences].concat();
    let (carried, moving_count) = (moving.len() + captured.len(), moving.len());
    let sizes = [carried, sliced + stacked.len(), length];
    // Where the cotangent of each state that was kept is added.
    let added: Vec<_> =
        kept.iter().filter_map(|&n| moving.binary_search(&(n - history)).ok()).collect();
    let seeded = [&moving, outputs].concat();
    let (pullback, output_count) =
        (Pullback { backward, body, chosen: chosen.clone(), seeded }, outputs.len());
    let turn = move |builder: &Builder, all: Vec<Array>| {
        let (sums, all) = all.split_at(carried);
        let (slices, all) = all.split_at(sliced);
        let (of_outputs, all) = all.split_at(output_count);
        let (of_kept, captured) = all.split_at(added.len());
        let cotangents = [&sums[..moving_count], of_outputs].concat();
        let mut found = pullback.emit(builder, &[slices, captured].concat(), &cotangents)?;
        builder.begin("scan");
        for (gradient, sum) in found.iter_mut().zip(sums) {
            *gradient = Context::planning(builder).on(sum.device())?.cast(gradient, sum.dtype())?;
        }
        let sums = (moving_count..).zip(&sums[moving_count..]);
        for (n, term) in sums.chain(added.iter().copied().zip(of_kept)) {
            let cx = Context::planning(builder).on(term.device())?;
            found[n] = cx.binary(BinaryOp::Add, term.dtype(), term.into(), (&found[n]).into())?;
        }
        Ok(found)
    };
    let found = tenure_plan::scan(builder, Arc::new(turn), sizes, &all)?;
    let forwards = |(n, (input, x)): (usize, (usize, &Array))| {
        Ok((input, if n < carried { x.clone() } else { flip(x)? }))
    };
    chosen.into_iter().zip(&found).enumerate().map(forwards).collect()
}
