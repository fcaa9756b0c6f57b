//! Branches and loops.
//!
//! A branch reads its test, and the plan goes on with the side that was chosen. A loop becomes one of the
//! plan's if all its turns are alike: its state keeps its shapes, and no shape depends on elements.
//! Any other is written out, turn by turn.

use std::sync::Arc;

use tenure_ir::{DType, ErrorKind, Result, Tuple, ensure, shape};
use tenure_memory::Array;
use tenure_ops::views::{at, moved, spread};
use tenure_ops::{Axes, Context, manipulation};
use tenure_plan::{Builder, Role, Routine, scan, while_loop};

use crate::lower::machine::{Machine, Shared};
use crate::lower::op::{Op, shaped};
use crate::lower::operator::{Operator, values};
use crate::lower::program::Body;
use crate::lower::value::Value;

pub(super) const OPERATORS: &[Operator] = &[
    values("If", "x>*", "then_branch else_branch", |op| {
        let is_true = op.integer(0)? != Some(0);
        op.machine.run(op.body(if is_true { "then_branch" } else { "else_branch" })?, Vec::new())
    }),
    values("Loop", "??*>*", "body", repeat).planned(),
    values("Scan", "x*>*", "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions", over_slices)
        .planned(),
];

/// So few turns are written out even if they are alike.
const FEW_TURNS: usize = 4;

/// A body apart from its machine. It takes its own inputs, and then the placeholders that it captures.
#[derive(Clone)]
struct Turn {
    body: Arc<Body>,
    shared: Shared,
    /// Each value that it captures. Those that are not known come with each call.
    captures: Vec<(usize, Option<Value>)>,
}

impl Turn {
    /// With the placeholders that it captures. `None` if it might draw, or captures a sequence.
    fn of(op: &Op) -> Option<(Self, Vec<Array>)> {
        let (body, mut placeholders) =
            (op.body("body").ok().filter(|_| !op.machine.has_key())?, Vec::new());
        let capture = |&number: &usize| match op.machine.get(number) {
            Value::Tensor(x, _) if x.is_placeholder() => {
                placeholders.push(x);
                Some((number, None))
            }
            Value::Tensor(x, _) => Some((number, Some(x.into()))),
            _ => None,
        };
        let captures = body.captures.iter().map(capture).collect::<Option<_>>()?;
        Some((
            Self { body: body.clone(), shared: op.machine.shared.clone(), captures },
            placeholders,
        ))
    }

    /// Its outputs, of which some may be known.
    fn run(&self, builder: &Builder, mut inputs: Vec<Array>) -> Result<(Vec<Array>, Vec<Array>)> {
        let machine = Machine::new(builder, self.shared.clone());
        let mut given = inputs.split_off(self.body.inputs.len().min(inputs.len())).into_iter();
        for (number, known) in &self.captures {
            machine.set(
                *number,
                known.clone().or_else(|| given.next().map(Value::from)).unwrap_or(Value::Nothing),
            )?;
        }
        let outputs = machine.run(&self.body, inputs.into_iter().map(Value::from).collect())?;
        let outputs = outputs.iter().map(|x| x.tensor().cloned()).collect::<Result<Vec<_>>>()?;
        Ok((outputs.iter().map(|x| machine.place(x)).collect::<Result<_>>()?, outputs))
    }

    /// The outputs for inputs like these, if they follow from the shapes alone and the `state` among the
    /// inputs comes back alike, from the output at this position on.
    fn probe(
        &self,
        op: &Op,
        inputs: &[Array],
        (state, first): (&[Array], usize),
    ) -> Result<Option<Vec<Array>>> {
        let trial = Builder::without_values(op.machine.builder.pool());
        let like =
            |x: &Array| if x.is_placeholder() { trial.leaf(x, Role::Plain) } else { x.clone() };
        let outputs = match self.run(&trial, inputs.iter().map(like).collect()) {
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::TooLarge) => {
                return Err(error);
            }
            outputs => outputs.map(|outputs| outputs.1).ok(),
        };
        let is_alike =
            |(old, new): (&Array, &Array)| (old.dtype(), old.shape()) == (new.dtype(), new.shape());
        Ok(outputs.filter(|all| {
            all.len() >= first + state.len() && state.iter().zip(&all[first..]).all(is_alike)
        }))
    }
}

impl Routine for Turn {
    fn emit(&self, builder: &Builder, inputs: Vec<Array>) -> Result<Vec<Array>> {
        Ok(self.run(builder, inputs)?.0)
    }
}

/// Placeholders for `values`, if all are tensors.
fn tensors(op: &Op, values: &[Value]) -> Result<Option<Vec<Array>>> {
    values
        .iter()
        .map(|x| x.tensor().ok().map(|x| op.bring(x)))
        .collect::<Option<Result<_>>>()
        .transpose()
}

/// The outputs of all turns as one array. With no turn, it is `like` what one would have given.
fn stacked(op: &Op, all: &[Array], like: Option<&Array>) -> Result<Array> {
    if !all.is_empty() {
        return manipulation::stack(op.cx, all, 0);
    }
    let (dtype, sizes) = like.map_or((DType::Float32, &[][..]), |x| (x.dtype(), x.shape()));
    op.cx.fill(dtype, &[&[0], sizes].concat(), 0.into())
}

/// Runs a turn, keeps what it adds to the `stacks`, and gives its first `count` outputs.
fn take_turn(
    op: &Op,
    inputs: Vec<Value>,
    count: usize,
    stacks: &mut [Vec<Array>],
) -> Result<Vec<Value>> {
    let mut outputs = op.machine.run(op.body("body")?, inputs)?;
    for (stack, output) in stacks.iter_mut().zip(outputs.split_off(count)) {
        op.machine.expect(&output, 1);
        stack.push(op.bring(output.tensor()?)?);
    }
    Ok(outputs)
}

fn repeat(op: &Op) -> Result<Vec<Value>> {
    let (cx, body, mut state) =
        (op.cx, op.body("body")?, op.inputs.get(2..).unwrap_or_default().to_vec());
    let count = state.len();
    ensure!(
        body.inputs.len() == count + 2 && body.outputs.len() > count,
        Argument,
        "its body does not suit its inputs"
    );
    let (mut goes_on, yes) =
        (op.integer(1)? != Some(0), op.host().fill(DType::Bool, &[], 1.into())?);
    let (mut stacks, mut likes) = (vec![Vec::new(); body.outputs.len() - 1 - count], Vec::new());
    if let (Some((turn, captured)), Some(first)) = (Turn::of(op), tensors(op, &state)?)
        && let (zero, rest) =
            (cx.fill(DType::Int64, &[], 0.into())?, [&first[..], &captured].concat())
        && let Some(outputs) =
            turn.probe(op, &[&[zero.clone(), yes.clone()], &rest[..]].concat(), (&first, 1))?
    {
        let never_stops = !outputs[0].is_placeholder() && op.machine.integer(&outputs[0])? != 0;
        if goes_on && !never_stops && stacks.is_empty() {
            let most = op.maybe(0)?.map_or_else(
                || cx.fill(DType::Int64, &[], i64::MAX.into()),
                |most| shaped(cx, &most, &[]),
            )?;
            return until_stopped(
                op,
                turn,
                count,
                [&[zero, op.bring(&yes)?], &rest[..], &[most]].concat(),
            );
        }
        if let Some(length) =
            op.integer(0)?.filter(|&most| goes_on && never_stops && most > FEW_TURNS as i64)
        {
            let step = move |builder: &Builder, x: Vec<Array>| {
                let inputs =
                    [&[x[count].clone(), yes.clone()], &x[..count], &x[count + 1..]].concat();
                Ok(turn.emit(builder, inputs)?.split_off(1))
            };
            let inputs = [&first[..], &[cx.count_to(length as usize)?], &captured].concat();
            let results =
                scan(op.machine.builder, Arc::new(step), [count, 1, length as usize], &inputs)?;
            return Ok(results.into_iter().take(count + stacks.len()).map(Value::from).collect());
        }
        likes = outputs[1 + count..].to_vec();
    }
    for n in 0..op.integer(0)?.unwrap_or(i64::MAX) {
        if !goes_on {
            break;
        }
        let first = [op.host().fill(DType::Int64, &[], n.into())?.into(), yes.clone().into()];
        state = take_turn(op, first.into_iter().chain(state).collect(), 1 + count, &mut stacks)?;
        goes_on = op.machine.integer(state.remove(0).tensor()?)? != 0;
    }
    let stacks =
        stacks.iter().enumerate().map(|(n, all)| stacked(op, all, likes.get(n)).map(Value::from));
    state.into_iter().map(Ok).chain(stacks).collect()
}

/// A loop whose `inputs` are the body's, what that captures, and the most turns.
fn until_stopped(op: &Op, turn: Turn, count: usize, inputs: Vec<Array>) -> Result<Vec<Value>> {
    let test = move |builder: &Builder, x: Vec<Array>| {
        let cx = Context::planning(builder).on(x[0].device())?;
        Ok([&[cx.and(&cx.less(&x[0], &x[x.len() - 1])?, &x[1])?], &x[..count + 2]].concat())
    };
    let step = move |builder: &Builder, x: Vec<Array>| {
        let (cx, mut outputs) =
            (Context::planning(builder).on(x[0].device())?, turn.emit(builder, x.clone())?);
        outputs[0] = cx.cast(&shaped(cx, &outputs[0], &[])?, DType::Bool)?;
        Ok([&[cx.add(&x[0], 1)?], &outputs[..]].concat())
    };
    let results =
        while_loop(op.machine.builder, [Arc::new(test), Arc::new(step)], count + 2, &inputs)?;
    Ok(results.into_iter().skip(2).map(Value::from).collect())
}

fn over_slices(op: &Op) -> Result<Vec<Value>> {
    let (cx, body, sequences) = (op.cx, op.body("body")?, op.count("num_scan_inputs")?);
    let count = op.inputs.len().saturating_sub(sequences);
    let fits = count + sequences == body.inputs.len()
        && body.inputs.len() == op.inputs.len()
        && body.outputs.len() >= count;
    ensure!(fits, Argument, "its body does not suit its inputs");
    let setting = |name: &str, n: usize| op.list(name).get(n).copied().unwrap_or(0);
    let directed = |x: Array, name: &str, n: usize| {
        if setting(name, n) == 0 { Ok(x) } else { manipulation::flip(cx, &x, Some(Axes(&[0]))) }
    };
    let sequence = |n: usize| {
        let x = op.x(count + n)?;
        directed(
            moved(&x, shape::axis(setting("scan_input_axes", n), x.rank())?, 0),
            "scan_input_directions",
            n,
        )
    };
    let all = (0..sequences).map(sequence).collect::<Result<Vec<_>>>()?;
    let length = all[0].shape()[0];
    if let Some(x) = all.iter().find(|x| x.shape()[0] != length) {
        return Err(tenure_ir::error!(
            Shape,
            "a sequence of shape {} has not {length} steps",
            Tuple(x.shape())
        ));
    }

    let slice = |x: &Array| spread(&cx.fill(x.dtype(), &[], 0.into())?, &x.shape()[1..]);
    let (mut state, slices) =
        (op.inputs[..count].to_vec(), all.iter().map(slice).collect::<Result<Vec<_>>>()?);
    let stacks = if !(1..=FEW_TURNS).contains(&length)
        && let (Some((turn, captured)), Some(first)) = (Turn::of(op), tensors(op, &state)?)
        && turn.probe(op, &[&first[..], &slices, &captured].concat(), (&first, 0))?.is_some()
    {
        let mut results = scan(
            op.machine.builder,
            Arc::new(turn),
            [count, sequences, length],
            &[first, all, captured].concat(),
        )?;
        state = results.drain(..count).map(Value::from).collect();
        results.truncate(body.outputs.len() - count);
        results
    } else {
        let mut stacks = vec![Vec::new(); body.outputs.len() - count];
        for n in 0..length {
            state.extend(all.iter().map(|x| Value::from(at(x, 0, n))));
            state = take_turn(op, state, count, &mut stacks)?;
        }
        stacks.iter().map(|all| stacked(op, all, None)).collect::<Result<_>>()?
    };
    for (n, x) in stacks.into_iter().enumerate() {
        let axis = shape::axis(setting("scan_output_axes", n), x.rank())?;
        state.push(moved(&directed(x, "scan_output_directions", n)?, 0, axis).into());
    }
    Ok(state)
}
