//! The rule for whatever has no other: a loop that runs the instruction once for each example.

use std::sync::Arc;

use tenure_ir::{BinaryOp, DType, Device, Number, Result};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Input, Instruction, Kind};

use super::value::{Batch, Value};

/// Odd numbers whose multiples lie far apart.
const SPREADERS: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD6E8_FEB8_6659_FD93];

pub(super) fn rule(
    builder: &Builder,
    batch: Batch,
    instruction: &Instruction,
    x: &[Value],
    like: &[Array],
) -> Result<Vec<Array>> {
    let (mut instruction, mut x) = (instruction.clone(), x.to_vec());
    if let Kind::Launch(_, Some(draw)) = &mut instruction.kind {
        let count = if draw.is_counted { x.pop() } else { None };
        let streams = streams(builder, batch, count.as_ref())?;
        if !std::mem::replace(&mut draw.is_counted, true) {
            instruction.inputs.push(Input::View(streams.clone()));
        }
        x.push(Value::batched(streams));
    }
    let flags = Vec::from_iter(x.iter().map(|x| x.is_batched));
    let sequences = x.iter().filter(|x| x.is_batched).map(|x| batch.dense(builder, x));
    let shared = x.iter().filter(|x| !x.is_batched).map(|x| Ok(x.array.clone()));
    let inputs = sequences.chain(shared).collect::<Result<Vec<_>>>()?;

    let (count, like) = (flags.iter().filter(|&&is_batched| is_batched).count(), like.to_vec());
    let turn = move |builder: &Builder, all: Vec<Array>| {
        let mut next = [count, 0];
        let input = |&is_batched: &bool| {
            next[usize::from(is_batched)] += 1;
            all[next[usize::from(is_batched)] - 1].clone()
        };
        let inputs = Vec::from_iter(flags.iter().map(input));
        let results =
            builder.in_place_of(&instruction, || builder.again(&instruction, &inputs, &like));
        Ok(results?.into_vec())
    };
    tenure_plan::scan(builder, Arc::new(turn), [0, count, batch.size], &inputs)
}

/// For each example, a count of draws that leads to a stream of its own. It is mixed from the example's
/// number and its real `count`, so that batches inside batches differ too.
fn streams(builder: &Builder, batch: Batch, count: Option<&Value>) -> Result<Array> {
    let cx = Context::planning(builder).on(count.map_or(Device::Cpu, |n| n.array.device()))?;
    let [apart, mixer] = SPREADERS.map(u64::cast_signed);
    let numbers = cx.ramp(DType::Int64, batch.size, Number::Int(1), Number::Int(1))?;
    let mut mixed = cx.binary(BinaryOp::Multiply, DType::Int64, (&numbers).into(), apart.into())?;
    if let Some(count) = count {
        mixed = cx.binary(BinaryOp::Add, DType::Int64, (&mixed).into(), (&count.array).into())?;
    }
    cx.binary(BinaryOp::Multiply, DType::Int64, (&mixed).into(), mixer.into())
}
