//! Reading and writing at positions that come from arrays.
//!
//! Each primitive that could be given a bad position looks for one first, and waits for the answer. So it
//! fails as on the CPU, and no kernel ever faults, which would ruin the context.

use std::ops::RangeInclusive;

use bytemuck::Pod;
use tenure_backend::errors;
use tenure_ir::{Argument, BinaryOp, CompareOp, DType, Dims, Layout, MapOp, Number, Result};
use tenure_memory::Array;

use super::elementwise::{dense, evaluate};
use super::sort::order;
use super::transfer::element;
use crate::launch::{Launch, bits_name, type_name};
use crate::program::Formula;
use crate::queue::Queue;

/// As `kernels/index.cuh` has it.
const STRETCH: usize = 2048;

/// The first element of `x` that is neither `allowed` nor `excused`. They are of the 64-bit type `T`.
pub(crate) fn first_outside<T: Pod>(
    queue: Queue,
    x: &Array,
    allowed: &RangeInclusive<T>,
    excused: Option<T>,
) -> Result<Option<T>> {
    if x.size() == 0 {
        return Ok(None);
    }
    let found = queue.scratch(DType::UInt64, 1)?;
    queue.submit(|gpu| gpu.set_bytes(queue.address(&found), 8, 0xff))?;
    Launch::new(queue, "index", format!("FindOutside<{}>", type_name(x.dtype())))
        .view(x)
        .sizes([x.size()])
        .word(bytemuck::cast(*allowed.start()))
        .word(bytemuck::cast(*allowed.end()))
        .flag(excused.is_some())
        .word(excused.map_or(0, bytemuck::cast))
        .pointer(&found)
        .run(x.size())?;
    match element(queue, &found, 0)? {
        u64::MAX => Ok(None),
        // A declaration is for elements that pass, since more work follows those.
        _ if queue.is_dry() => Ok(None),
        index => element(queue, x, index as usize).map(Some),
    }
}

pub(crate) fn offsets(
    queue: Queue,
    indices: &Array,
    axis: usize,
    (dim, stride): (usize, isize),
) -> Result<Array> {
    let (signed, unsigned) =
        (dense(queue, indices, DType::Int64)?, indices.dtype() == DType::UInt64);
    let allowed = (if unsigned { 0 } else { -(dim as i64) })..=dim as i64 - 1;
    match first_outside(queue, &signed, &allowed, None)? {
        Some(index) if unsigned => return Err(errors::index(index as u64, axis, dim)),
        Some(index) => return Err(errors::index(index, axis, dim)),
        None => (),
    }
    let (mut formula, dtype) = (Formula::default(), DType::Int64);
    let index = formula.input(signed);
    let from_end = formula.step(MapOp::Compare(CompareOp::Less), dtype, [index, integer(0)]);
    let wrapped = formula.step(MapOp::Binary(BinaryOp::Add), dtype, [index, integer(dim as i64)]);
    let position = formula.step(MapOp::Select, dtype, [from_end, wrapped, index]);
    formula.step(MapOp::Binary(BinaryOp::Multiply), dtype, [position, integer(stride as i64)]);
    queue.build(dtype, indices.layout().dense()?, |out| evaluate(queue, &formula, out))
}

pub(super) fn integer(value: i64) -> Argument {
    Argument::Number(Number::Int(value))
}

pub(crate) fn take(
    queue: Queue,
    x: &Array,
    axis: usize,
    indices: &Array,
    layout: Layout,
) -> Result<Array> {
    let offsets =
        offsets(queue.temporary(), indices, axis, (x.shape()[axis], x.layout().strides()[axis]))?;
    let [origins, slab] =
        [0..axis, axis + 1..x.rank()].map(|axes| x.layout().permute(&Dims::from_iter(axes)));
    gather_from(queue, &x.view(origins), &slab, &offsets, layout)
}

/// The elements of the view `slab`, moved by each of the `offsets` in turn.
pub(crate) fn gather(queue: Queue, slab: &Array, offsets: &Array, layout: Layout) -> Result<Array> {
    gather_from(queue, &slab.view(slab.layout().permute(&[])), slab.layout(), offsets, layout)
}

fn gather_from(
    queue: Queue,
    origins: &Array,
    slab: &Layout,
    offsets: &Array,
    layout: Layout,
) -> Result<Array> {
    queue.build(origins.dtype(), layout, |out| {
        Launch::new(queue, "index", format!("Gather<{}>", bits_name(out.dtype())))
            .view(origins)
            .pointer(offsets)
            .divisor(offsets.size())
            .layout(slab)
            .divisor(slab.size())
            .pointer(out)
            .sizes([out.size()])
            .run(out.size())
    })
}

/// The slab is a view, whose storage nothing else may see. If it fails, it has written nothing.
pub(crate) fn scatter(
    queue: Queue,
    slab: &Array,
    offsets: &Array,
    values: &Array,
    add: bool,
) -> Result<()> {
    if values.size() == 0 {
        return Ok(());
    }
    let order = order(queue, &offsets.view(offsets.layout().merged()), false, false)?;
    let element = if add && slab.dtype().is_float() {
        type_name(slab.dtype())
    } else {
        bits_name(slab.dtype())
    };
    let count = if add { offsets.size() / STRETCH } else { 0 };
    let sum = |out: &Array| {
        let mut launch = Launch::new(queue, "index", format!("SumStretches<{element}>"));
        launch.divisor(slab.size()).pointer(offsets).pointer(&order).sizes([count]);
        launch.pointer(values).pointer(out).run(out.size())
    };
    let layout = Layout::contiguous(&[count, slab.size()])?;
    let stretches =
        (count > 0).then(|| queue.temporary().build(slab.dtype(), layout, sum)).transpose()?;
    Launch::new(queue, "index", format!("Scatter<{element}, {add}>"))
        .view(slab)
        .divisor(slab.size())
        .pointer(offsets)
        .pointer(&order)
        .sizes([offsets.size()])
        .pointer(values)
        .optional(stretches.as_ref())
        .run(values.size())
}

pub(crate) fn label_losses(
    queue: Queue,
    log_probabilities: &Array,
    labels: &Array,
    ignored: i64,
) -> Result<Array> {
    let classes = *log_probabilities.shape().last().expect("an axis of classes");
    if let Some(label) = first_outside(queue, labels, &(0..=classes as i64 - 1), Some(ignored))? {
        return Err(errors::label(label, classes));
    }
    queue.build(log_probabilities.dtype(), labels.layout().dense()?, |out| {
        Launch::new(queue, "index", format!("LabelLosses<{}>", type_name(out.dtype())))
            .pointer(log_probabilities)
            .pointer(labels)
            .sizes([out.size(), classes])
            .word(ignored as u64)
            .pointer(out)
            .run(out.size())
    })
}
