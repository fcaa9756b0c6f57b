//! The pass that batches a stretch of a list.
//!
//! A function is first emitted for one example, on buffers that never have elements. Each instruction
//! that depends on those is then emitted again for the whole batch. What depends on none stays where it
//! is, and so runs once for all examples.

use std::rc::Rc;
use std::slice;

use heck::ToLowerCamelCase;
use tenure_ir::{Layout, Primitive, Result, cancel, ensure};
use tenure_memory::Array;
use tenure_plan::{Builder, Input, Instruction, Kind, Marker};

use super::value::{Batch, Draws, Emit, Value, beside, moved, with_batch};
use super::{control, looping, primitives, spread};

/// The outputs of `emit` for each of so many examples. It takes one example of each input.
pub fn batched(
    builder: &Builder,
    size: usize,
    draws: Draws,
    emit: Emit,
    inputs: &[Value],
) -> Result<Vec<Value>> {
    let (start, first) = (builder.list().instructions().len(), builder.list().buffer_count());
    let example = |x: &Value| match x.is_batched {
        true => Ok(builder.example(&x.array.view(Layout::contiguous(x.shape())?))),
        false => Ok(x.array.clone()),
    };
    let examples = inputs.iter().map(example).collect::<Result<_>>()?;
    let values = inputs.iter().filter(|x| x.is_batched).cloned().map(Some).collect();
    let pass = Pass { batch: Batch { size, draws, pass: batched }, start, first, values };

    let preview = pass.clone();
    let resolver = move |builder: &Builder, x: &Array| {
        let value = preview.clone().run(builder, slice::from_ref(x), false)?.remove(0);
        ensure!(
            !value.is_batched,
            Trace,
            "a shape depends on elements that differ from one example to the next, so their results \
             could not be stacked. Choose with where in place of a mask, or use a loop in place of vmap."
        );
        Ok(value.array)
    };
    let outputs = builder.for_example(Rc::new(resolver), || emit(examples))?;
    pass.run(builder, &outputs, true)
}

#[derive(Clone)]
struct Pass {
    batch: Batch,
    /// The first instruction of the example, and its first buffer.
    start: usize,
    first: usize,
    /// What stands for each buffer from that one on, unless it can stay.
    values: Vec<Option<Value>>,
}

impl Pass {
    /// Batches what leads to `outputs`. If that `is_final`, it batches the example's checks too.
    fn run(mut self, builder: &Builder, outputs: &[Array], is_final: bool) -> Result<Vec<Value>> {
        self.values.resize(builder.list().buffer_count() - self.first, None);
        for n in self.needed(builder, outputs, is_final) {
            cancel::poll(1000);
            let instruction = builder.list().instructions()[n].clone();
            let is_replaced = instruction.views().any(|x| self.value(x).is_some())
                || (self.batch.draws == Draws::Own && instruction.any(&spread::may_draw));
            if !is_replaced {
                continue;
            }
            let found = builder.in_place_of(&instruction, || self.step(builder, &instruction));
            let found = found.map_err(|error| match instruction.kind {
                Kind::Control(_) => error,
                _ => error.about(instruction.origin.to_lower_camel_case()),
            })?;
            if instruction.essential && is_final {
                builder.set_essential(n, false);
                let producer =
                    found.first().and_then(|y| builder.list().producer(y.array.buffer()));
                producer.into_iter().for_each(|n| builder.set_essential(n, true));
            }
            for (buffer, value) in instruction.results.zip(found) {
                self.values[buffer - self.first] = Some(value);
            }
        }
        outputs.iter().map(|y| self.view(builder, y, false)).collect()
    }

    fn needed(&self, builder: &Builder, outputs: &[Array], with_checks: bool) -> Vec<usize> {
        let (list, mut is_read) = (builder.list(), vec![false; self.values.len()]);
        let note = |is_read: &mut [bool], x: &Array| {
            x.buffer().checked_sub(self.first).into_iter().for_each(|n| is_read[n] = true);
        };
        outputs.iter().for_each(|y| note(&mut is_read, y));
        let mut needed = Vec::new();
        for (n, instruction) in list.instructions().iter().enumerate().skip(self.start).rev() {
            if (instruction.essential && with_checks)
                || instruction.results.clone().any(|buffer| is_read[buffer - self.first])
            {
                instruction.views().for_each(|x| note(&mut is_read, x));
                needed.push(n);
            }
        }
        needed.reverse();
        needed
    }

    fn value(&self, x: &Array) -> Option<&Value> {
        self.values[x.buffer().checked_sub(self.first)?].as_ref()
    }

    /// What the view `x` picks from each example. It is a view of a row-major buffer if that `is_wanted`.
    fn view(&self, builder: &Builder, x: &Array, is_wanted: bool) -> Result<Value> {
        let Some(whole) = self.value(x) else { return Ok(Value::shared(x.clone())) };
        let part = match whole.is_batched {
            true => with_batch(x.layout(), self.batch.size, whole.shape().iter().product())?,
            false => x.layout().clone(),
        };
        let pick = |all: &Array| Some(all.view(all.layout().compose(&part)?));
        let array = match pick(&whole.array).filter(|_| !is_wanted) {
            Some(array) => array,
            None => {
                pick(&beside(builder, x)?.dense(&whole.array, x.dtype())?).expect("it is dense")
            }
        };
        Ok(Value { array, ..*whole })
    }

    fn step(&self, builder: &Builder, instruction: &Instruction) -> Result<Vec<Value>> {
        let whole = |buffer| builder.list().whole(buffer).clone();
        let (batch, like) = (self.batch, Vec::from_iter(instruction.results.clone().map(whole)));
        // A gather reaches beyond its view.
        let is_gather = instruction.primitive() == Some(&Primitive::Gather);
        let views = instruction.views().map(|x| self.view(builder, x, is_gather));
        let x = views.collect::<Result<Vec<_>>>()?;
        let flags = Vec::from_iter(x.iter().map(|x| x.is_batched));
        let spread = spread::results(instruction, &flags, batch.draws);

        if !spread.contains(&true) && !flags.contains(&true) {
            let views = Vec::from_iter(x.into_iter().map(|x| x.array));
            let results = builder.again(instruction, &views, &like)?;
            return Ok(results.into_iter().map(Value::shared).collect());
        }
        if batch.size == 0 || (!like.is_empty() && like.iter().all(|y| y.size() == 0)) {
            let blank = |(y, &is_batched): (&Array, &bool)| {
                let shape = &batch.shape(y.shape())[usize::from(!is_batched)..];
                Ok(Value {
                    array: beside(builder, y)?.fill(y.dtype(), shape, 0.into())?,
                    is_batched,
                })
            };
            return like.iter().zip(&spread).map(blank).collect();
        }
        let results = match &instruction.kind {
            &Kind::Map(op, dtype) => {
                let mut arrays = batch.stack(&x)?.into_iter();
                let stacked = |input: &Input| match input {
                    Input::View(_) => Input::View(arrays.next().expect("one for each")),
                    number => number.clone(),
                };
                let inputs = Vec::from_iter(instruction.inputs.iter().map(stacked));
                vec![batch.map(builder, (op, dtype, like[0].device()), like[0].shape(), &inputs)?]
            }
            Kind::Launch(primitive, draw) => {
                match primitives::rule(builder, batch, primitive, draw.as_deref(), &x, &like)? {
                    Some(results) => results,
                    None => looping::rule(builder, batch, instruction, &x, &like)?,
                }
            }
            Kind::Operator(_) => looping::rule(builder, batch, instruction, &x, &like)?,
            &Kind::Mark(Marker::Custom { rule, arguments }) => {
                control::custom(builder, batch, (rule, arguments), &x, like.len())?
            }
            &Kind::Mark(marker) => {
                let (x, example) = (&x[0].array, like[0].shape());
                let place =
                    if batch.goes_last(example, [x].into_iter()) { example.len() } else { 0 };
                vec![moved(&builder.mark(marker, &[moved(x, 0, place)], 1)?[0], place, 0)]
            }
            Kind::Control(_) => {
                return control::rule(builder, batch, instruction, &x, &like, &spread);
            }
            Kind::Call(_) => unreachable!("a body is batched through its routine"),
        };
        let shaped = |(y, like): (&Array, &Array)| {
            beside(builder, y)?.reshape(y, &batch.shape(like.shape())).map(Value::batched)
        };
        results.iter().zip(&like).map(shaped).collect()
    }
}
