//! Constants, ranges and random numbers.

use tenure_ir::{DType, Number, Result, ensure, error, shape};
use tenure_memory::{Allocator, Array};
use tenure_ops::views::spread;
use tenure_ops::{Generator, Sizes, arithmetic, creation, random};

use crate::file::tensors::{self, dtype};
use crate::lower::op::{Op, dims, shaped};
use crate::lower::operator::{Operator, many, one};
use crate::lower::program::Settings;
use crate::lower::value::FEW;

pub(super) const OPERATORS: &[Operator] = &[
    one("Constant", "", "value", |op| {
        op.node.tables.first().cloned().ok_or_else(|| error!(Argument, "it has no value"))
    })
    .with_tables(value),
    one("ConstantOfShape", "x", "value", |op| {
        let zero = || op.host().fill(DType::Float32, &[], 0.into());
        let value =
            op.node.tables.first().map_or_else(zero, |value| shaped(op.host(), value, &[]))?;
        spread(&value, &shape::from_sizes(&op.sizes(0)?)?)
    })
    .with_tables(value),
    one("EyeLike", "x", "dtype k", |op| {
        let ([rows, columns], dtype) = (dims(op.peek(0)?)?.map(|size| size as i64), like(op)?);
        creation::eye(op.cx, None, Some(dtype), rows, Some(columns), op.maybe_int("k"))
    }),
    one("Range", "xxx", "stash_type", range),
    one("RandomUniform", "", "dtype high low seed shape", |op| uniform(op, given(op)?)).planned(),
    one("RandomUniformLike", "x", "dtype high low seed", |op| uniform(op, alike(op)?)).planned(),
    one("RandomNormal", "", "dtype mean scale seed shape", |op| normal(op, given(op)?)).planned(),
    one("RandomNormalLike", "x", "dtype mean scale seed", |op| normal(op, alike(op)?)).planned(),
    one("Bernoulli", "x", "dtype seed", |op| {
        op.cx.cast(&op.cx.less(&chances(op)?, &op.x(0)?)?, like(op)?)
    })
    .planned(),
    one("Multinomial", "x", "dtype sample_size seed", |op| {
        let drawn =
            random::categorical(op.cx, &generator(op)?, &op.x(0)?, Some(op.int("sample_size", 1)))?;
        op.cx.cast(&drawn, dtype(op.int("dtype", 6))?)
    })
    .planned(),
    many("Dropout", "x??>??", "seed", dropout).planned(),
];

fn value(allocator: Allocator, settings: &Settings) -> Result<Vec<Array>> {
    tensor(allocator, settings, "value").map(Vec::from_iter)
}

/// The array of an attribute that is a tensor.
pub(super) fn tensor(
    allocator: Allocator,
    settings: &Settings,
    name: &str,
) -> Result<Option<Array>> {
    let given = settings.get(name).and_then(|attribute| attribute.tensor.as_deref());
    given.map(|tensor| tensors::array(allocator.into(), tensor, None)).transpose()
}

/// The attribute `dtype`, or else that of the input.
fn like(op: &Op) -> Result<DType> {
    op.maybe_int("dtype").map_or_else(|| Ok(op.peek(0)?.dtype()), dtype)
}

fn range(op: &Op) -> Result<Array> {
    let scalar = |n: usize| shaped(op.cx, &op.x(n)?, &[]);
    let (cx, start, step) = (op.cx, scalar(0)?, scalar(2)?);
    let wide = if start.dtype().is_float() { DType::Float64 } else { DType::Int64 };
    let span = cx.sub(&cx.cast(&start, wide)?, &cx.cast(&scalar(1)?, wide)?)?;
    let steps = match wide {
        DType::Int64 => arithmetic::floor_divide(cx, (&span).into(), (&step).into())?,
        _ => arithmetic::floor(cx, &cx.cast(&cx.div(&span, &step)?, start.dtype().widened())?)?,
    };
    let count = usize::try_from(op.machine.integer(&steps)?.saturating_neg()).unwrap_or(0);
    // A long one is left to the plan, which may never store it.
    let (cx, start, step) = match count > FEW {
        true => (op.machine.planning()?, op.machine.place(&start)?, op.machine.place(&step)?),
        false => (cx, start, step),
    };
    let ramp = cx.ramp(start.dtype().widened(), count, Number::Int(0), Number::Int(1))?;
    cx.cast(&cx.add(&cx.mul(&ramp, &step)?, &start)?, start.dtype())
}

/// A stand-in, since the model's key decides what the next primitive draws.
fn generator(op: &Op) -> Result<Generator> {
    op.machine.draw().map(|()| Generator::new(0))
}

fn given(op: &Op) -> Result<(DType, Vec<i64>)> {
    Ok((dtype(op.int("dtype", 1))?, op.list("shape").into()))
}

fn alike(op: &Op) -> Result<(DType, Vec<i64>)> {
    Ok((like(op)?, op.peek(0)?.shape().iter().map(|&size| size as i64).collect()))
}

fn uniform(op: &Op, (dtype, sizes): (DType, Vec<i64>)) -> Result<Array> {
    random::uniform(
        op.cx,
        &generator(op)?,
        None,
        Some(dtype),
        Sizes(&sizes),
        op.float("low", 0.0),
        op.float("high", 1.0),
    )
}

fn normal(op: &Op, (dtype, sizes): (DType, Vec<i64>)) -> Result<Array> {
    random::normal(
        op.cx,
        &generator(op)?,
        None,
        Some(dtype),
        Sizes(&sizes),
        op.float("mean", 0.0),
        op.float("scale", 1.0),
    )
}

/// A number from 0 up to 1 for each element of the input.
fn chances(op: &Op) -> Result<Array> {
    uniform(op, (DType::Float32, alike(op)?.1))
}

fn dropout(op: &Op) -> Result<Vec<Array>> {
    let (cx, x) = (op.cx, op.peek(0)?);
    if op.integer(2)?.unwrap_or(0) == 0 {
        return Ok(vec![
            x.clone(),
            spread(&op.host().fill(DType::Bool, &[], 1.into())?, x.shape())?,
        ]);
    }
    let ratio = op.maybe(1)?.map_or_else(|| cx.fill(DType::Float32, &[], 0.5.into()), Ok)?;
    ensure!(ratio.size() == 1, Shape, "it needs one ratio");
    let (ratio, x) = (shaped(cx, &ratio, &[])?, op.x(0)?);
    let is_kept = cx.less_equal(&ratio, &chances(op)?)?;
    Ok(vec![
        cx.cast(&cx.pick(&is_kept, &cx.div(&x, &cx.sub(1, &ratio)?)?, 0)?, x.dtype())?,
        is_kept,
    ])
}
