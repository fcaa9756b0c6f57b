//! Ramps, and random arrays from the same streams as on the CPU.

use tenure_backend::errors;
use tenure_ir::Stream;
use tenure_ir::{DType, Distribution, Layout, Number, Result};
use tenure_memory::{Allocator, Array};

use super::{argsort, build, first_outside, temporary};
use crate::launch::{Launch, bits_name, type_name};

/// See `ramp` in `tenure-cpu`.
pub fn ramp(
    allocator: Allocator,
    dtype: DType,
    len: usize,
    start: Number,
    step: Number,
) -> Result<Array> {
    let (number, [start, step]) = match (start, step) {
        (Number::Int(start), Number::Int(step)) => ("i64", [start as u64, step as u64]),
        _ => ("f64", [start, step].map(|number| number.to_f64().to_bits())),
    };
    build(allocator, dtype, Layout::contiguous(&[len])?, |out| {
        let kernel = format!("Ramp<{}, {number}>", type_name(dtype));
        Launch::new(allocator, "generate", kernel)
            .word(start)
            .word(step)
            .pointer(out)
            .sizes([len])
            .run(len)
    })
}

/// See `random` in `tenure-cpu`.
pub fn random(
    allocator: Allocator,
    stream: Stream,
    distribution: Distribution,
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    let (normal, shift, scale) = match distribution {
        Distribution::Uniform { low, high } => (false, low, high - low),
        Distribution::Normal { mean, std } => (true, mean, std),
    };
    build(allocator, dtype, layout, |out| {
        drawing(allocator, format!("RandomFloats<{}, {normal}>", type_name(dtype)), stream)
            .word(distribution.fraction_bits(dtype).into())
            .float(shift)
            .float(scale)
            .pointer(out)
            .sizes([out.size()])
            .run(out.size().div_ceil(if dtype == DType::Float64 { 2 } else { 4 }))
    })
}

/// See `integers` in `tenure-cpu`.
pub fn integers(
    allocator: Allocator,
    stream: Stream,
    low: i64,
    count: u64,
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    build(allocator, dtype, layout, |out| {
        draw_integers(allocator, stream, [low as u64, count, 0], out)
    })
}

/// See `permutation` in `tenure-cpu`.
pub fn permutation(allocator: Allocator, stream: Stream, len: usize) -> Result<Array> {
    build(allocator, DType::Int64, Layout::contiguous(&[len])?, |out| {
        let targets = temporary(allocator, DType::Int64, len)?;
        draw_integers(allocator, stream, [0, 1, 1], &targets)?;
        let order = argsort(allocator.temporary(), &targets, false)?;
        Launch::new(allocator, "generate", "Shuffle")
            .pointer(&targets)
            .pointer(&order)
            .pointer(out)
            .sizes([len])
            .run(len)
    })
}

/// See `categorical` in `tenure-cpu`.
pub fn categorical(
    allocator: Allocator,
    stream: Stream,
    totals: &Array,
    count: usize,
    layout: Layout,
) -> Result<Array> {
    let (last, classes) = (totals.rank() - 1, totals.shape()[totals.rank() - 1]);
    let sums = totals.view(totals.layout().narrow(last, classes - 1, 1));
    if first_outside(allocator, &sums, &(f64::MIN_POSITIVE..=f64::MAX), None)?.is_some() {
        return Err(errors::logits());
    }
    build(allocator, DType::Int64, layout, |out| {
        drawing(allocator, "Categorical".into(), stream)
            .pointer(totals)
            .sizes([classes, count])
            .pointer(out)
            .sizes([out.size()])
            .run(out.size())
    })
}

fn draw_integers(
    allocator: Allocator,
    stream: Stream,
    [low, count, growth]: [u64; 3],
    out: &Array,
) -> Result<()> {
    drawing(allocator, format!("RandomIntegers<{}>", bits_name(out.dtype())), stream)
        .word(low)
        .word(count)
        .word(growth)
        .pointer(out)
        .sizes([out.size()])
        .run(out.size())
}

fn drawing(allocator: Allocator, kernel: String, stream: Stream) -> Launch {
    let mut launch = Launch::new(allocator, "generate", kernel);
    launch.word(stream.seed).word(stream.draw);
    launch
}
