//! Batching branches, loops and the rules of custom gradients, whose bodies are batched in their turn.
//!
//! Where the test differs between examples, a body runs for all of them and a mask picks its results. If
//! the body could fail, the examples that do not take it run it on the inputs of one that does.

use std::sync::Arc;

use tenure_ir::{CompareOp, DType, Extremum, Primitive, ReduceOp, Result};
use tenure_memory::Array;
use tenure_ops::indexing;
use tenure_plan::{Builder, Form, Instruction, Kind, Marker, Routine};

use super::value::{Batch, Value, beside, moved};

/// Where the batch is among the axes of an array that a body takes or gives, if it has one.
type Place = Option<usize>;

impl Batch {
    /// The place for what a loop carries, which suits the work on it.
    fn place(self, example: &[usize], is_batched: bool) -> Place {
        is_batched.then(|| if self.is_small(example) { example.len() } else { 0 })
    }

    fn put(self, x: &Value, place: Place) -> Result<Array> {
        place.map_or(Ok(x.array.clone()), |place| Ok(moved(&x.stacked(self.size)?, 0, place)))
    }

    fn put_all(self, values: &[Value], places: &[Place]) -> Result<Vec<Array>> {
        values.iter().zip(places).map(|(x, &place)| self.put(x, place)).collect()
    }

    /// `body` for the whole batch, with its inputs and its outputs in these places.
    fn around(self, body: Arc<dyn Routine>, [takes, gives]: [Vec<Place>; 2]) -> Arc<dyn Routine> {
        Arc::new(move |builder: &Builder, inputs: Vec<Array>| {
            let inputs = take_all(&inputs, &takes);
            self.put_all(&self.run(builder, &|x| body.emit(builder, x), &inputs)?, &gives)
        })
    }

    /// `values`, in which each example outside the `mask` has the elements of the first one inside.
    fn only(self, builder: &Builder, mask: &Array, values: &[Value]) -> Result<Vec<Value>> {
        let first = beside(builder, mask)?.arg_reduce(Extremum::Max, mask, &[0], &[])?;
        let replaced = |x: &Value| {
            let cx = beside(builder, &x.array)?;
            let donor = indexing::take(cx, &x.array, &cx.transfer(&first, cx.device())?, Some(0))?;
            self.select(builder, mask, [x, &Value::shared(donor)]).map(Value::batched)
        };
        values.iter().map(|x| if x.is_batched { replaced(x) } else { Ok(x.clone()) }).collect()
    }
}

/// Undoes [`Batch::put_all`].
fn take_all(arrays: &[Array], places: &[Place]) -> Vec<Value> {
    let take = |(x, place): (&Array, &Place)| match *place {
        Some(place) => Value::batched(moved(x, place, 0)),
        None => Value::shared(x.clone()),
    };
    arrays.iter().zip(places).map(take).collect()
}

/// The places of values that keep the batch first.
fn first_places(flags: impl Iterator<Item = bool>) -> Vec<Place> {
    flags.map(|is_batched| is_batched.then_some(0)).collect()
}

fn any(builder: &Builder, mask: &Array) -> Result<Array> {
    beside(builder, mask)?.reduce(ReduceOp::Extreme(Extremum::Max), DType::Bool, mask, &[0], &[])
}

/// Whether some elements could make it fail, or never end.
fn is_partial(instruction: &Instruction) -> bool {
    use Primitive::*;
    match &instruction.kind {
        Kind::Map(..) | Kind::Mark(_) => false,
        Kind::Launch(primitive, _) => !matches!(
            **primitive,
            Copy | Ramp { .. }
                | Random(_)
                | Reduce { .. }
                | Scan { .. }
                | Matmul
                | ChainMatmul
                | Concat { .. }
                | Update { .. }
        ),
        Kind::Control(control) => matches!(control.form, Form::While { .. }),
        Kind::Call(_) | Kind::Operator(_) => true,
    }
}

/// The results of a branch or a loop, which are `like` these. `spread` says which are batched.
pub(super) fn rule(
    builder: &Builder,
    batch: Batch,
    instruction: &Instruction,
    x: &[Value],
    like: &[Array],
    spread: &[bool],
) -> Result<Vec<Value>> {
    let Kind::Control(control) = &instruction.kind else { unreachable!("it is one") };
    let bodies = Vec::from_iter(control.routines().map(|number| builder.routine(number)));
    let may_fail = Vec::from_iter(
        control.bodies().map(|(list, _)| list.instructions().iter().any(|of| of.any(&is_partial))),
    );
    let (state, sequences) = match control.form {
        Form::Cond if x[0].is_batched => {
            return branch(builder, batch, &bodies, &may_fail, x, like);
        }
        Form::Cond | Form::Block => {
            let (tests, operands) = x.split_at(bodies.len() - 1);
            let takes = first_places(operands.iter().map(|x| x.is_batched));
            let gives = first_places(spread.iter().copied());
            let body = |n: usize| batch.around(bodies[n].clone(), [takes.clone(), gives.clone()]);
            let operands = batch.put_all(operands, &takes)?;
            let results = match tests {
                [test] => tenure_plan::cond(builder, &test.array, [body(0), body(1)], &operands)?,
                _ => tenure_plan::block(builder, body(0), &operands)?,
            };
            return Ok(take_all(&results, &gives));
        }
        Form::While { state } => (state, 0),
        Form::Scan { state, sequences, .. } => (state, sequences),
    };

    // A sequence and a stacked result have one more axis, which comes before the batch.
    let is_sequence = |n: usize| (state..state + sequences).contains(&n);
    let takes = Vec::from_iter(x.iter().enumerate().map(|(n, x)| {
        batch.place(
            &x.shape()[is_sequence(n).into()..],
            if n < state { spread[n] } else { x.is_batched },
        )
    }));
    let mut inputs = Vec::new();
    for (n, (x, place)) in x.iter().zip(&takes).enumerate() {
        let placed = batch.put(x, place.map(|place| place + usize::from(is_sequence(n))))?;
        // One copy spares every turn a strided read.
        let is_turned = *place > Some(0) && x.array.layout().is_contiguous();
        inputs.push(match is_turned {
            true => beside(builder, &placed)?.dense(&placed, placed.dtype())?,
            false => placed,
        });
    }
    let mut gives = takes[..state].to_vec();
    let Form::Scan { length, .. } = control.form else {
        let results = match spread[0] {
            true => masked_loop(builder, batch, (&bodies[0], may_fail[0]), &takes, state, inputs)?,
            false => {
                let turn = batch.around(bodies[0].clone(), [takes, gives.clone()]);
                tenure_plan::repeat(builder, turn, state, &inputs)?
            }
        };
        gives.push(None);
        return Ok(take_all(&results, &gives));
    };
    let stacks = like.iter().zip(spread).skip(state);
    gives.extend(stacks.map(|(y, &is_batched)| batch.place(&y.shape()[1..], is_batched)));
    let turn = batch.around(bodies[0].clone(), [takes, gives.clone()]);
    let results = tenure_plan::scan(builder, turn, [state, sequences, length], &inputs)?;
    gives[state..].iter_mut().flatten().for_each(|place| *place += 1);
    Ok(take_all(&results, &gives))
}

/// A branch whose test differs between examples.
fn branch(
    builder: &Builder,
    batch: Batch,
    bodies: &[Arc<dyn Routine>],
    may_fail: &[bool],
    x: &[Value],
    like: &[Array],
) -> Result<Vec<Value>> {
    let (test, operands) = (&x[0].array, &x[1..]);
    let side = |n: usize| {
        if !may_fail[n] {
            return batch.run(builder, &|x| bodies[n].emit(builder, x), operands);
        }
        let wanted = i64::from(n == 0).into();
        let mask =
            beside(builder, test)?.compare(CompareOp::Equal, DType::Bool, test.into(), wanted)?;
        let (takes, gives) =
            (first_places(operands.iter().map(|x| x.is_batched)), vec![Some(0); like.len()]);
        let inputs = batch.put_all(&batch.only(builder, &mask, operands)?, &takes)?;
        let like = like.to_vec();
        let skipped = move |builder: &Builder, _| {
            let zeros =
                |y: &Array| beside(builder, y)?.fill(y.dtype(), &batch.shape(y.shape()), 0.into());
            like.iter().map(zeros).collect()
        };
        let bodies = [batch.around(bodies[n].clone(), [takes, gives.clone()]), Arc::new(skipped)];
        Ok(take_all(&tenure_plan::cond(builder, &any(builder, &mask)?, bodies, &inputs)?, &gives))
    };
    let pick =
        |(yes, no): (&Value, &Value)| batch.select(builder, test, [yes, no]).map(Value::batched);
    side(0)?.iter().zip(&side(1)?).map(pick).collect()
}

/// A loop that goes on while any example does. The others keep their state.
fn masked_loop(
    builder: &Builder,
    batch: Batch,
    (body, may_fail): (&Arc<dyn Routine>, bool),
    takes: &[Place],
    state: usize,
    mut inputs: Vec<Array>,
) -> Result<Vec<Array>> {
    let (body, takes) = (body.clone(), takes.to_vec());
    let turn = move |builder: &Builder, inputs: Vec<Array>| {
        let (mask, old) = (&inputs[1], take_all(&inputs[1..], &takes));
        let given = if may_fail { batch.only(builder, mask, &old)? } else { old.clone() };
        let new = batch.run(builder, &|x| body.emit(builder, x), &given)?;
        let kept = |(new, old)| batch.select(builder, mask, [new, old]).map(Value::batched);
        let next = new.iter().zip(&old).map(kept).collect::<Result<Vec<_>>>()?;
        Ok([vec![any(builder, &next[0].array)?], batch.put_all(&next, &takes)?].concat())
    };
    inputs.insert(0, any(builder, &inputs[0])?);
    Ok(tenure_plan::repeat(builder, Arc::new(turn), 1 + state, &inputs)?.split_off(1))
}

/// Marks so many `results` with a custom rule for the whole batch. An argument that the examples share
/// gets the sum of their gradients.
pub(super) fn custom(
    builder: &Builder,
    batch: Batch,
    (rule, arguments): (usize, usize),
    x: &[Value],
    results: usize,
) -> Result<Vec<Array>> {
    let (passed, rest) = x.split_at(results);
    let (is_summed, closure) = (
        Vec::from_iter(
            rest[..arguments].iter().map(|x| !x.is_batched && x.array.dtype().is_float()),
        ),
        rest[arguments..].iter().map(|x| x.is_batched),
    );
    let takes = first_places(std::iter::repeat_n(true, 2 * results).chain(closure));
    let each = batch.around(builder.routine(rule), [takes, vec![Some(0); arguments]]);
    let summed = move |builder: &Builder, leaves: Vec<Array>| {
        let mut gradients = each.emit(builder, leaves)?;
        for (g, _) in gradients.iter_mut().zip(&is_summed).filter(|pair| *pair.1) {
            let dtype = g.dtype().to_float();
            *g = beside(builder, g)?.reduce(ReduceOp::Sum, dtype, g, &[0], &g.shape()[1..])?;
        }
        Ok(gradients)
    };
    let marker = Marker::Custom { rule: builder.add_routine(Arc::new(summed)), arguments };
    let inputs = [batch.stack(passed)?, rest.iter().map(|x| x.array.clone()).collect()].concat();
    Ok(builder.mark(marker, &inputs, results)?.into_vec())
}
