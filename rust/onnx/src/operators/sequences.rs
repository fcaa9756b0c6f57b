//! Sequences and optionals. How many tensors one has is known while a model is lowered.

use std::sync::Arc;

use tenure_ir::{DType, Result, ensure, shape};
use tenure_memory::Array;
use tenure_ops::manipulation;
use tenure_ops::views::at;

use super::shapes::{concat, cut};
use crate::lower::op::Op;
use crate::lower::operator::{Operator, one, values};
use crate::lower::value::Value;

pub(super) const OPERATORS: &[Operator] = &[
    values("SequenceEmpty", "", "dtype", |op| sequence(op, Vec::new())),
    values("SequenceConstruct", "x*", "", |op| {
        sequence(op, op.inputs.iter().map(|x| x.tensor().cloned()).collect::<Result<_>>()?)
    }),
    values("SequenceInsert", "xx?", "", |op| {
        let mut all = op.sequence(0)?.to_vec();
        let position = op.integer(2)?.filter(|&n| n != all.len() as i64);
        all.insert(
            position.map_or(Ok(all.len()), |n| shape::position(n, 0, all.len()))?,
            op.peek(1)?.clone(),
        );
        sequence(op, all)
    }),
    values("SequenceErase", "x?", "", |op| {
        let mut all = op.sequence(0)?.to_vec();
        all.remove(shape::position(op.integer(1)?.unwrap_or(-1), 0, all.len())?);
        sequence(op, all)
    }),
    one("SequenceAt", "xx", "", |op| {
        let all = op.sequence(0)?;
        Ok(all[shape::position(op.integer(1)?.unwrap_or(0), 0, all.len())?].clone())
    }),
    one("SequenceLength", "x", "", |op| {
        op.host().fill(DType::Int64, &[], (op.sequence(0)?.len() as i64).into())
    }),
    one("ConcatFromSequence", "x", "axis new_axis", |op| {
        let all = op.sequence(0)?.iter().map(|x| op.bring(x)).collect::<Result<Vec<_>>>()?;
        let (axis, rank) = (op.int("axis", 0), all.first().map_or(0, Array::rank));
        if op.flag("new_axis") {
            manipulation::stack(op.cx, &all, shape::axis(axis, rank + 1)? as i32)
        } else {
            concat(op.cx, all, axis)
        }
    }),
    values("SplitToSequence", "x?", "axis keepdims", split),
    values("SequenceMap", "x*>*", "body", map),
    values("Optional", "?", "type", |op| Ok(vec![op.value(0).clone()])),
    one("OptionalHasElement", "?", "", |op| {
        op.host().fill(DType::Bool, &[], i64::from(op.has(0)).into())
    }),
    values("OptionalGetElement", "x", "", |op| {
        ensure!(op.has(0), Argument, "the optional is empty");
        Ok(vec![op.value(0).clone()])
    }),
];

fn sequence(op: &Op, all: Vec<Array>) -> Result<Vec<Value>> {
    op.machine.count(all.len() / 64).map(|()| vec![Value::Sequence(Arc::new(all))])
}

fn split(op: &Op) -> Result<Vec<Value>> {
    let x = op.peek(0)?;
    let axis = op.axis(0, x.rank())?;
    let (len, given) = (x.shape()[axis] as i64, op.ints(1)?);
    let sizes = match (given, op.peek(1).map_or(0, Array::rank)) {
        (Some(sizes), 1..) => sizes,
        (each, _) => {
            let each = each.map_or(1, |each| each[0]);
            ensure!(each > 0, Argument, "a part cannot have size {each}");
            op.machine.count((len / each) as usize)?;
            (0..len).step_by(each as usize).map(|start| each.min(len - start)).collect()
        }
    };
    let drops_axis = !op.has(1) && op.int("keepdims", 1) == 0;
    sequence(
        op,
        cut(x, axis, &sizes)?
            .into_iter()
            .map(|x| if drops_axis { at(&x, axis, 0) } else { x })
            .collect(),
    )
}

fn map(op: &Op) -> Result<Vec<Value>> {
    let (body, len) = (op.body("body")?, op.sequence(0)?.len());
    let mut results = vec![Vec::new(); body.outputs.len()];
    for n in 0..len {
        let item = |input: &Value| match input {
            Value::Sequence(all) => all.get(n).cloned().map_or(Value::Nothing, Value::from),
            other => other.clone(),
        };
        for (all, output) in
            results.iter_mut().zip(op.machine.run(body, op.inputs.iter().map(item).collect())?)
        {
            all.push(output.tensor()?.clone());
        }
    }
    Ok(results.into_iter().map(|all| Value::Sequence(Arc::new(all))).collect())
}
