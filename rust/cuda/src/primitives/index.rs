//! Reading and writing at positions that come from arrays.
//!
//! Each primitive that could be given a bad position looks for one first, and waits for the answer. So it
//! fails as on the CPU, and no kernel ever faults, which would ruin the context.

use std::ops::RangeInclusive;

use bytemuck::Pod;
use tenure_backend::errors;
use tenure_ir::{
    Argument, BinaryOp, CompareOp, DType, Dims, Extremum, Layout, MapOp, Number, ReduceOp, Result,
};
use tenure_memory::{Allocator, Array};

use super::elementwise::{dense, evaluate};
use super::transfer::element;
use super::{argsort, build, reduce, scan, temporary};
use crate::launch::{Launch, address, bits_name, type_name};
use crate::program::Formula;
use crate::runtime::Gpu;

/// The first element of `x` that is neither `allowed` nor `excused`. They are of the 64-bit type `T`.
pub fn first_outside<T: Pod>(
    allocator: Allocator,
    x: &Array,
    allowed: &RangeInclusive<T>,
    excused: Option<T>,
) -> Result<Option<T>> {
    if x.size() == 0 {
        return Ok(None);
    }
    let found = temporary(allocator, DType::UInt64, 1)?;
    Gpu::of(allocator).set_bytes(address(&found), 8, 0xff)?;
    Launch::new(allocator, "index", format!("FindOutside<{}>", type_name(x.dtype())))
        .view(x)
        .sizes([x.size()])
        .word(bytemuck::cast(*allowed.start()))
        .word(bytemuck::cast(*allowed.end()))
        .flag(excused.is_some())
        .word(excused.map_or(0, bytemuck::cast))
        .pointer(&found)
        .run(x.size())?;
    match element(allocator, &found, 0)? {
        u64::MAX => Ok(None),
        index => element(allocator, x, index as usize).map(Some),
    }
}

/// See `offsets` in `tenure-cpu`.
pub fn offsets(
    allocator: Allocator,
    indices: &Array,
    axis: usize,
    (dim, stride): (usize, isize),
) -> Result<Array> {
    let (signed, unsigned) =
        (dense(allocator, indices, DType::Int64)?, indices.dtype() == DType::UInt64);
    let allowed = (if unsigned { 0 } else { -(dim as i64) })..=dim as i64 - 1;
    match first_outside(allocator, &signed, &allowed, None)? {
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
    build(allocator, dtype, indices.layout().dense()?, |out| evaluate(allocator, &formula, out))
}

fn integer(value: i64) -> Argument {
    Argument::Number(Number::Int(value))
}

/// See `take` in `tenure-cpu`.
pub fn take(
    allocator: Allocator,
    x: &Array,
    axis: usize,
    indices: &Array,
    layout: Layout,
) -> Result<Array> {
    let offsets = offsets(
        allocator.temporary(),
        indices,
        axis,
        (x.shape()[axis], x.layout().strides()[axis]),
    )?;
    let [origins, slab] =
        [0..axis, axis + 1..x.rank()].map(|axes| x.layout().permute(&Dims::from_iter(axes)));
    gather_from(allocator, &x.view(origins), &slab, &offsets, layout)
}

/// See `gather` in `tenure-cpu`. Here the slab is a view.
pub fn gather(
    allocator: Allocator,
    slab: &Array,
    offsets: &Array,
    layout: Layout,
) -> Result<Array> {
    gather_from(allocator, &slab.view(slab.layout().permute(&[])), slab.layout(), offsets, layout)
}

fn gather_from(
    allocator: Allocator,
    origins: &Array,
    slab: &Layout,
    offsets: &Array,
    layout: Layout,
) -> Result<Array> {
    build(allocator, origins.dtype(), layout, |out| {
        Launch::new(allocator, "index", format!("Gather<{}>", bits_name(out.dtype())))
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

/// See `scatter` in `tenure-cpu`. Here the slab is a view, whose storage nothing else may see. If it fails,
/// it has written nothing.
pub fn scatter(
    allocator: Allocator,
    slab: &Array,
    offsets: &Array,
    values: &Array,
    add: bool,
) -> Result<()> {
    if values.size() == 0 {
        return Ok(());
    }
    let order = argsort(allocator.temporary(), &offsets.view(offsets.layout().merged()), false)?;
    let element = if add && slab.dtype().is_float() {
        type_name(slab.dtype())
    } else {
        bits_name(slab.dtype())
    };
    Launch::new(allocator, "index", format!("Scatter<{element}, {add}>"))
        .view(slab)
        .divisor(slab.size())
        .pointer(offsets)
        .pointer(&order)
        .sizes([offsets.size()])
        .pointer(values)
        .run(values.size())
}

/// See `nonzero` in `tenure-cpu`.
pub fn nonzero(allocator: Allocator, mask: &Array) -> Result<Array> {
    let found = true_positions(allocator.temporary(), mask)?;
    build(allocator, DType::Int64, Layout::contiguous(&[mask.rank(), found.size()])?, |out| {
        for (axis, (dim, step)) in Layout::contiguous(mask.shape())?.axes().enumerate() {
            let mut formula = Formula::default();
            let position = formula.input(found.clone());
            let steps = formula.step(
                MapOp::Binary(BinaryOp::FloorDivide),
                DType::Int64,
                [position, integer(step as i64)],
            );
            formula.step(
                MapOp::Binary(BinaryOp::Remainder),
                DType::Int64,
                [steps, integer(dim as i64)],
            );
            evaluate(allocator, &formula, &out.view(out.layout().narrow(0, axis, 1)))?;
        }
        Ok(())
    })
}

/// The row-major numbers of the true elements of the contiguous `mask`.
pub(super) fn true_positions(allocator: Allocator, mask: &Array) -> Result<Array> {
    let flags = mask.view(mask.layout().merged());
    let counts = scan(allocator.temporary(), ReduceOp::Sum, DType::Int64, &flags, 0)?;
    let count =
        mask.size().checked_sub(1).map_or(Ok(0u64), |last| element(allocator, &counts, last))?;
    build(allocator, DType::Int64, Layout::contiguous(&[count as usize])?, |out| {
        Launch::new(allocator, "index", "Compact")
            .pointer(&counts)
            .sizes([mask.size()])
            .pointer(out)
            .run(mask.size())
    })
}

/// See `bincount` in `tenure-cpu`.
pub fn bincount(
    allocator: Allocator,
    x: &Array,
    weights: Option<&Array>,
    least: usize,
) -> Result<Array> {
    let extreme = |end| {
        let op = ReduceOp::Extreme(end);
        let found =
            reduce(allocator.temporary(), op, DType::Int64, x, &[0], Layout::contiguous(&[])?)?;
        element::<i64>(allocator, &found, 0)
    };
    if let lowest @ ..0 = extreme(Extremum::Min)? {
        return Err(errors::negative_bin(lowest));
    }
    let needed = usize::try_from(extreme(Extremum::Max)?).map_or(0, |highest| highest + 1);
    let dtype = weights.map_or(DType::Int64, Array::dtype);
    build(allocator, dtype, Layout::contiguous(&[needed.max(least)])?, |out| {
        Gpu::of(allocator).set_bytes(address(out), out.storage().len(), 0)?;
        match weights {
            Some(weights) => {
                scatter(allocator, &out.view(out.layout().permute(&[])), x, weights, true)
            }
            None => Launch::new(allocator, "index", "CountBins")
                .pointer(x)
                .sizes([x.size()])
                .pointer(out)
                .run(x.size()),
        }
    })
}

/// See `label_losses` in `tenure-cpu`.
pub fn label_losses(
    allocator: Allocator,
    log_probabilities: &Array,
    labels: &Array,
    ignored: i64,
) -> Result<Array> {
    let classes = *log_probabilities.shape().last().expect("an axis of classes");
    if let Some(label) = first_outside(allocator, labels, &(0..=classes as i64 - 1), Some(ignored))?
    {
        return Err(errors::label(label, classes));
    }
    build(allocator, log_probabilities.dtype(), labels.layout().dense()?, |out| {
        Launch::new(allocator, "index", format!("LabelLosses<{}>", type_name(out.dtype())))
            .pointer(log_probabilities)
            .pointer(labels)
            .sizes([out.size(), classes])
            .word(ignored as u64)
            .pointer(out)
            .run(out.size())
    })
}
