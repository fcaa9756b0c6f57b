//! Ramps, and random arrays from the same streams as on the CPU.

use tenure_backend::errors;
use tenure_ir::{DType, Distribution, Layout, Number, Result, Stream};
use tenure_memory::Array;

use super::index::first_outside;
use super::sort::order;
use crate::launch::{Launch, bits_name, type_name};
use crate::queue::Queue;

pub(crate) fn ramp(
    queue: Queue,
    dtype: DType,
    len: usize,
    start: Number,
    step: Number,
) -> Result<Array> {
    let (number, [start, step]) = match (start, step) {
        (Number::Int(start), Number::Int(step)) => ("i64", [start as u64, step as u64]),
        _ => ("f64", [start, step].map(|number| number.to_f64().to_bits())),
    };
    queue.build(dtype, Layout::contiguous(&[len])?, |out| {
        let kernel = format!("Ramp<{}, {number}>", type_name(dtype));
        Launch::new(queue, "generate", kernel)
            .word(start)
            .word(step)
            .pointer(out)
            .sizes([len])
            .run(len)
    })
}

pub(crate) fn random(
    queue: Queue,
    stream: Stream,
    distribution: Distribution,
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    let (normal, shift, scale) = match distribution {
        Distribution::Uniform { low, high } => (false, low, high - low),
        Distribution::Normal { mean, std } => (true, mean, std),
    };
    queue.build(dtype, layout, |out| {
        drawing(queue, format!("RandomFloats<{}, {normal}>", type_name(dtype)), stream)
            .word(distribution.fraction_bits(dtype).into())
            .float(shift)
            .float(scale)
            .pointer(out)
            .sizes([out.size()])
            .run(out.size().div_ceil(if dtype == DType::Float64 { 2 } else { 4 }))
    })
}

pub(crate) fn integers(
    queue: Queue,
    stream: Stream,
    low: i64,
    count: u64,
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    queue.build(dtype, layout, |out| draw_integers(queue, stream, [low as u64, count, 0], out))
}

pub(crate) fn permutation(queue: Queue, stream: Stream, len: usize) -> Result<Array> {
    queue.build(DType::Int64, Layout::contiguous(&[len])?, |out| {
        let targets = queue.scratch(DType::Int64, len)?;
        draw_integers(queue, stream, [0, 1, 1], &targets)?;
        let order = order(queue, &targets, false, false)?;
        Launch::new(queue, "generate", "Shuffle")
            .pointer(&targets)
            .pointer(&order)
            .pointer(out)
            .sizes([len])
            .run(len)
    })
}

pub(crate) fn categorical(
    queue: Queue,
    stream: Stream,
    totals: &Array,
    count: usize,
    layout: Layout,
) -> Result<Array> {
    let (last, classes) = (totals.rank() - 1, totals.shape()[totals.rank() - 1]);
    let sums = totals.view(totals.layout().narrow(last, classes - 1, 1));
    if first_outside(queue, &sums, &(f64::MIN_POSITIVE..=f64::MAX), None)?.is_some() {
        return Err(errors::logits());
    }
    queue.build(DType::Int64, layout, |out| {
        drawing(queue, "Categorical".into(), stream)
            .pointer(totals)
            .sizes([classes, count])
            .pointer(out)
            .sizes([out.size()])
            .run(out.size())
    })
}

fn draw_integers(
    queue: Queue,
    stream: Stream,
    [low, count, growth]: [u64; 3],
    out: &Array,
) -> Result<()> {
    drawing(queue, format!("RandomIntegers<{}>", bits_name(out.dtype())), stream)
        .word(low)
        .word(count)
        .word(growth)
        .pointer(out)
        .sizes([out.size()])
        .run(out.size())
}

fn drawing(queue: Queue, kernel: String, stream: Stream) -> Launch {
    let mut launch = Launch::new(queue, "generate", kernel);
    launch.word(stream.seed).word(stream.draw);
    launch
}
