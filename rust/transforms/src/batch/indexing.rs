//! Batching the primitives that read and write at positions. Each example's positions move on to its
//! own part of the batch.

use tenure_ir::{BinaryOp, DType, Dims, Layout, Number, Primitive, Result};
use tenure_memory::Array;
use tenure_plan::Builder;

use super::value::{Batch, Value, beside, moved, with_batch};

/// The offsets of all examples, each example's `stride` further on than those of the one before.
fn advanced(builder: &Builder, batch: Batch, offsets: &Value, stride: isize) -> Result<Array> {
    let (cx, offsets) = (beside(builder, &offsets.array)?, offsets.stacked(batch.size)?);
    let starts = cx.ramp(DType::Int64, batch.size, Number::Int(0), Number::Int(stride as i64))?;
    let mut column = vec![1; offsets.rank()];
    column[0] = batch.size;
    let starts = cx.reshape(&starts, &column)?;
    cx.binary(BinaryOp::Add, DType::Int64, (&offsets).into(), (&starts).into())
}

pub(super) fn take(builder: &Builder, batch: Batch, axis: usize, x: &[Value]) -> Result<Array> {
    let (cx, from, indices) = (beside(builder, &x[0].array)?, &x[0].array, &x[1].array);
    let along = axis + usize::from(x[0].is_batched);
    if !x[0].is_batched || !x[1].is_batched {
        let shape = [&from.shape()[..along], indices.shape(), &from.shape()[along + 1..]].concat();
        let inputs = [from.clone(), indices.clone()];
        let taken = cx.apply(Primitive::Take { axis: along }, &inputs, from.dtype(), &shape)?;
        return Ok(if x[0].is_batched { taken } else { moved(&taken, axis, 0) });
    }
    let (layout, picked) = (from.layout(), indices.rank());
    let primitive =
        Primitive::Offsets { axis, along: (layout.shape()[along], layout.strides()[along]) };
    let offsets =
        cx.apply(primitive, std::slice::from_ref(indices), DType::Int64, indices.shape())?;
    let offsets = advanced(builder, batch, &Value::batched(offsets), layout.strides()[0])?;
    let slab = layout.permute(&Dims::from_iter((1..from.rank()).filter(|&other| other != along)));
    let gathered = cx.gather(from, &slab, &offsets)?;
    let mut order = Dims::from_iter(0..gathered.rank());
    order[1..picked + axis].rotate_left(picked - 1);
    Ok(gathered.view(gathered.layout().permute(&order)))
}

/// The slab must be a view of a buffer that lies in row-major order.
pub(super) fn gather(builder: &Builder, batch: Batch, x: &[Value]) -> Result<Array> {
    let (cx, from) = (beside(builder, &x[0].array)?, &x[0].array);
    if !x[0].is_batched {
        return cx.gather(from, from.layout(), &batch.dense(builder, &x[1])?);
    }
    let slab = from.layout().permute(&Dims::from_iter(1..from.rank()));
    cx.gather(from, &slab, &advanced(builder, batch, &x[1], from.layout().strides()[0])?)
}

pub(super) fn update(builder: &Builder, batch: Batch, part: &Layout, x: &[Value]) -> Result<Array> {
    let (cx, all) = (beside(builder, &x[0].array)?, batch.stack(x)?);
    let (example, size) = (x[0].shape(), batch.size);
    if !batch.goes_last(example, all.iter()) {
        let part = with_batch(part, size, example.iter().product())?;
        return cx.update(all[0].clone(), &part, (&all[1]).into());
    }
    let strides = part.strides().iter().map(|stride| stride * size as isize).chain([1]).collect();
    let shape = part.shape().iter().copied().chain([size]).collect();
    let (target, value) = (moved(&all[0], 0, example.len()), moved(&all[1], 0, part.rank()));
    let part = Layout::strided(shape, strides, part.offset() * size);
    Ok(moved(&cx.update(target, &part, (&value).into())?, example.len(), 0))
}

pub(super) fn scatter(
    builder: &Builder,
    batch: Batch,
    slab: &Layout,
    add: bool,
    x: &[Value],
) -> Result<Array> {
    let (target, values) = (x[0].stacked(batch.size)?, x[2].stacked(batch.size)?);
    let offsets = advanced(builder, batch, &x[1], (target.size() / batch.size) as isize)?;
    beside(builder, &target)?.scatter(target, slab, &offsets, &values, add)
}
