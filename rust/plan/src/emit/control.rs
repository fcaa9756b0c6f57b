//! Emitting branches and loops, whose bodies are lists of their own.

use std::sync::Arc;

use tenure_ir::{
    DType, Device, Error, ErrorKind, Index, Layout, MapOp, Number, Result, Tuple, ensure,
};
use tenure_memory::Array;

use super::builder::{Builder, Routine};
use super::list::{Body, Control, Form, Kind, Role};
use crate::run::executable::Executable;

/// The outputs of the first of the `branches` on `operands` if `test` is nonzero, and else of the
/// second.
///
/// Both are planned only if they give like arrays, whose shapes depend on no elements. Otherwise the
/// test is read, and the rest of the plan holds for the branch that it chose. The same goes if one
/// cannot take these sizes, since the test may be there to guard it.
pub fn cond(
    builder: &Builder,
    test: &Array,
    branches: [Arc<dyn Routine>; 2],
    operands: &[Array],
) -> Result<Vec<Array>> {
    let test = flag(builder, test)?;
    let branch = |routine| match body(builder, routine, operands, [0, 0]) {
        Err(error) if is_about_sizes(&error) => Ok(None),
        outcome => outcome,
    };
    if !builder.is_fixed(&test)
        && let Some(then) = branch(&branches[0])?
        && let Some(otherwise) = branch(&branches[1])?
        && then.outputs.len() == otherwise.outputs.len()
        && then.outputs.iter().zip(&otherwise.outputs).all(|(a, b)| alike(a, b))
    {
        let (inputs, like) = ([&[test], operands].concat(), then.outputs.clone());
        return emit(builder, "cond", Form::Cond, vec![then, otherwise], &inputs, &like);
    }
    branches[usize::from(builder.read(&test)? == [0])].emit(builder, operands.to_vec())
}

/// The outputs of `routine`, as one instruction that a gradient runs again. If a shape in it depends on
/// elements, it is emitted as any other work is.
pub fn block(builder: &Builder, routine: Arc<dyn Routine>, inputs: &[Array]) -> Result<Vec<Array>> {
    let Some(body) = body(builder, &routine, inputs, [0, 0])? else {
        return routine.emit(builder, inputs.to_vec());
    };
    let like = body.outputs.clone();
    emit(builder, "recompute", Form::Block, vec![body], inputs, &like)
}

/// The first `state` of `inputs`, once `step` has changed them for as long as `test` is nonzero.
///
/// Both take all the inputs. `test` gives its verdict and then the state, which it may change too.
pub fn while_loop(
    builder: &Builder,
    [test, step]: [Arc<dyn Routine>; 2],
    state: usize,
    inputs: &[Array],
) -> Result<Vec<Array>> {
    // The verdict becomes the first part of the state, so that a turn is one plan.
    let tested = move |builder: &Builder, inputs: Vec<Array>| {
        let mut outputs = test.emit(builder, inputs.clone())?;
        ensure!(outputs.len() == 1 + state, Argument, "the test must give one array");
        check_state(&inputs[..state], &outputs[1..])?;
        outputs[0] = flag(builder, &outputs[0])?;
        Ok(outputs)
    };
    let inputs = [&tested(builder, inputs.to_vec())?, &inputs[state..]].concat();
    let turn = move |builder: &Builder, inputs: Vec<Array>| {
        let next = step.emit(builder, inputs[1..].to_vec())?;
        ensure!(next.len() == state, Argument, "the body must give an array for each of the state");
        check_state(&inputs[1..=state], &next)?;
        tested(builder, [&next, &inputs[1 + state..]].concat())
    };
    let results = match repeat(builder, Arc::new(turn), 1 + state, &inputs) {
        Err(error) if is_about_sizes(&error) && builder.read(&inputs[0])? == [0] => inputs,
        results => results?,
    };
    Ok(results[1..=state].to_vec())
}

/// The results of [`Form::While`]. `turn` takes all the `inputs`, and gives the first `state` of them.
pub fn repeat(
    builder: &Builder,
    turn: Arc<dyn Routine>,
    state: usize,
    inputs: &[Array],
) -> Result<Vec<Array>> {
    let body = match body(builder, &turn, inputs, [state, state])? {
        Some(body) => body,
        None => called(builder, turn, state, inputs, &inputs[..state])?,
    };
    let count = Array::placeholder(0, DType::Int64, Device::Cpu, Layout::contiguous(&[])?);
    let like = [&inputs[..state], &[count]].concat();
    emit(builder, "while_loop", Form::While { state }, vec![body], inputs, &like)
}

/// The results of [`Form::Scan`]. `step` takes the first `state` of `inputs`, a slice of each of the
/// next `sequences`, and the rest. It gives the new state and then its outputs.
pub fn scan(
    builder: &Builder,
    step: Arc<dyn Routine>,
    [state, sequences, length]: [usize; 3],
    inputs: &[Array],
) -> Result<Vec<Array>> {
    let mut given = inputs.to_vec();
    for x in &mut given[state..][..sequences] {
        ensure!(
            x.shape().first() == Some(&length),
            Shape,
            "the sequences must have one length along axis 0, but one has {length} and another has \
             shape {}",
            Tuple(x.shape())
        );
        *x = match length {
            0 => zeros(builder, x, &x.shape()[1..])?,
            _ => x.view(x.layout().index(&[Index::At(0)])?),
        };
    }
    let body = match body(builder, &step, &given, [state, state + sequences])? {
        Some(body) => body,
        // Only a first turn can tell the shapes of the outputs.
        None => {
            builder.require_values()?;
            called(builder, step.clone(), state, &given, &step.emit(builder, given.clone())?)?
        }
    };
    ensure!(body.outputs.len() >= state, Argument, "the step must give the new state first");
    check_state(&inputs[..state], &body.outputs)?;
    let stacked = |x: &Array| {
        let layout = Layout::contiguous(&[&[length], x.shape()].concat())?;
        Ok(Array::placeholder(0, x.dtype(), x.device(), layout))
    };
    let stacks = body.outputs[state..].iter().chain(&inputs[..state]).map(stacked);
    let like = inputs[..state].iter().cloned().map(Ok).chain(stacks).collect::<Result<Vec<_>>>()?;
    emit(builder, "scan", Form::Scan { state, sequences, length }, vec![body], inputs, &like)
}

/// Whether other sizes or other elements might not have led to it.
fn is_about_sizes(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Shape | ErrorKind::Index | ErrorKind::Argument | ErrorKind::TooLarge
    )
}

fn emit(
    builder: &Builder,
    name: &'static str,
    form: Form,
    bodies: Vec<Body>,
    inputs: &[Array],
    like: &[Array],
) -> Result<Vec<Array>> {
    builder.begin(name);
    Ok(builder.emit_like(Kind::Control(Control { form, bodies }.into()), inputs, like)?.into_vec())
}

/// The instructions of `routine`, or `None` if a shape in it depends on elements. Of its `inputs`, the
/// first `varying` change from turn to turn, and `state` of those come first.
fn body(
    builder: &Builder,
    routine: &Arc<dyn Routine>,
    inputs: &[Array],
    [state, varying]: [usize; 2],
) -> Result<Option<Body>> {
    let inner = builder.for_body();
    let leaves = leaves(builder, &inner, inputs, state, varying)?;
    let outputs = match routine.emit(&inner, leaves) {
        Err(_) if inner.lacked_elements() => return Ok(None),
        outputs => outputs?,
    };
    Ok(Some(inner.into_body(builder.add_routine(routine.clone()), outputs)))
}

/// A body that leaves `routine` to plans of its own, which must give arrays `like` these.
fn called(
    builder: &Builder,
    routine: Arc<dyn Routine>,
    state: usize,
    inputs: &[Array],
    like: &[Array],
) -> Result<Body> {
    let (inner, number) = (builder.for_body(), builder.add_routine(routine.clone()));
    let leaves = leaves(builder, &inner, inputs, state, inputs.len())?;
    inner.begin("body");
    let outputs =
        inner.emit_like(Kind::Call(Arc::new(Executable::pure(routine))), &leaves, like)?;
    Ok(inner.into_body(number, outputs.into_vec()))
}

fn leaves(
    outer: &Builder,
    inner: &Builder,
    inputs: &[Array],
    state: usize,
    varying: usize,
) -> Result<Vec<Array>> {
    let leaf = |(n, x): (usize, &Array)| {
        let known = if n < varying { None } else { outer.known_value(x)? };
        Ok(match known {
            Some(value) => inner.constant_leaf(value),
            None if n < state => inner.leaf(&x.view(x.layout().dense()?), Role::Plain),
            None => inner.leaf(x, Role::Plain),
        })
    };
    inputs.iter().enumerate().map(leaf).collect()
}

/// Whether the one element of `test` is nonzero, at rank 0.
fn flag(builder: &Builder, test: &Array) -> Result<Array> {
    ensure!(
        test.size() == 1,
        Shape,
        "the test must have one element, not shape {}. Use any or all, or choose with where.",
        Tuple(test.shape())
    );
    let (one, layout) = (test.view(test.layout().permute(&[])), Layout::contiguous(&[])?);
    builder.map(test.device(), MapOp::Copy, DType::Bool, &[(&one).into()], layout)
}

fn zeros(builder: &Builder, like: &Array, shape: &[usize]) -> Result<Array> {
    let zero = [Number::Int(0).into()];
    builder.map(like.device(), MapOp::Copy, like.dtype(), &zero, Layout::contiguous(shape)?)
}

fn alike(a: &Array, b: &Array) -> bool {
    (a.dtype(), a.device(), a.shape()) == (b.dtype(), b.device(), b.shape())
}

/// Fails unless each array of a loop's state is followed by a like one.
fn check_state(before: &[Array], after: &[Array]) -> Result<()> {
    before.iter().zip(after).try_for_each(|(old, new)| {
        let change = || format!("an array of the state is {old:?}, and a turn makes it {new:?}");
        ensure!(old.dtype() == new.dtype(), DType, "{}. Use astype.", change());
        ensure!(
            old.shape() == new.shape(),
            Shape,
            "{}. Begin with its full size, and fill it with set.",
            change()
        );
        tenure_backend::common_device([old.device(), new.device()]).map(drop)
    })
}
