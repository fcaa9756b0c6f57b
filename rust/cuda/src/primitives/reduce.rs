//! Reductions, in passes that each fold segments of what the last one left.

use tenure_ir::{DType, Dims, Extremum, Layout, Program, ReduceOp, Result};
use tenure_memory::Array;

use crate::launch::{Launch, type_name};
use crate::program::{Bound, Formula};
use crate::queue::Queue;
use crate::runtime::THREADS;

/// The most loads that a thread folds in turn, which bounds the rounding error of a sum.
const RUN: usize = 32;

/// The loads for each thread at which a wider team begins to pay.
const LEAST_RUN: usize = 4;

/// From this many on there are threads to spare, and longer segments leave fewer partial results.
const MANY_COLUMNS: usize = 4096;

/// A fold of `kernels/folds.cuh`.
struct Fold {
    name: String,
    result: DType,
    /// The 64-bit words that have room for a partial result.
    state_words: usize,
    /// What the last pass divides by.
    divisor: usize,
}

/// How one pass shares out the reduced axis.
struct Pass {
    /// The threads that fold one segment together.
    width: usize,
    /// The elements in a segment.
    segment: usize,
    segments: usize,
}

impl Pass {
    fn new(len: usize, columns: usize, lanes: usize) -> Self {
        let width = match columns {
            1 => (len / lanes / LEAST_RUN).next_power_of_two().min(THREADS),
            _ => 1,
        };
        let segment = match columns {
            1 => RUN * width * lanes,
            ..MANY_COLUMNS => RUN,
            _ => 4 * RUN,
        };
        Self { width, segment, segments: len.div_ceil(segment).max(1) }
    }
}

/// The name of the fold that does `op` in `dtype`, with a state of one element.
pub(super) fn fold_name(op: ReduceOp, dtype: DType) -> String {
    let dtype = type_name(if dtype == DType::Bool { DType::UInt8 } else { dtype });
    match op {
        ReduceOp::Extreme(end) => format!("{end:?}<{dtype}>"),
        other => format!("{other:?}<{dtype}>"),
    }
}

pub(crate) fn reduce(
    queue: Queue,
    op: ReduceOp,
    dtype: DType,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Result<Array> {
    let (order, columns) = x.layout().reduction_order(axes);
    let source = Formula::copy(x.view(x.layout().permute(&order)), dtype.widened());
    reduce_program(queue, op, source.parts(), [reduced_len(x, axes), columns], layout)
}

/// Reduces the one output of a program as it is computed. See `Head::Reduce`.
pub(crate) fn reduce_program(
    queue: Queue,
    op: ReduceOp,
    source: (&Program, &[Array]),
    block: [usize; 2],
    layout: Layout,
) -> Result<Array> {
    let result = source.0.output_dtype(0);
    let element = type_name(result);
    let (name, state_words) = match op {
        ReduceOp::Sum | ReduceOp::Mean if result.is_float() => {
            (format!("WideSum<{element}>"), result.size() / 4)
        }
        ReduceOp::Product if result.is_float() => (format!("WideProduct<{element}>"), 2),
        _ => (fold_name(op, result), 1),
    };
    let divisor = if op == ReduceOp::Mean { block[0] } else { 1 };
    passes(queue, &Fold { name, result, state_words, divisor }, source, block, layout)
}

pub(crate) fn arg_reduce(
    queue: Queue,
    end: Extremum,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Result<Array> {
    // Positions count in row-major order, so several axes cannot be read in that of memory.
    let (order, columns) = match axes {
        [_] => x.layout().reduction_order(axes),
        _ => (
            (0..x.rank())
                .filter(|axis| !axes.contains(axis))
                .chain(axes.iter().copied())
                .collect::<Dims>(),
            1,
        ),
    };
    let dtype = x.dtype().widened();
    let source = Formula::copy(x.view(x.layout().permute(&order)), dtype);
    let name = format!("Where<{}>", fold_name(ReduceOp::Extreme(end), dtype));
    let fold = Fold { name, result: DType::Int64, state_words: 2, divisor: 1 };
    passes(queue, &fold, source.parts(), [reduced_len(x, axes), columns], layout)
}

fn reduced_len(x: &Array, axes: &[usize]) -> usize {
    axes.iter().map(|&axis| x.shape()[axis]).product()
}

fn passes(
    queue: Queue,
    fold: &Fold,
    (program, inputs): (&Program, &[Array]),
    [mut len, columns]: [usize; 2],
    layout: Layout,
) -> Result<Array> {
    let (out, bound) =
        (queue.unwritten(fold.result, layout)?, Bound { program, inputs, outputs: &[] });
    if out.size() == 0 {
        return Ok(out);
    }
    // Passes write to each of two buffers in turn. Those have room for what narrow loads leave, which
    // is the most, so that their sizes do not depend on how the operands are aligned.
    let first = Pass::new(len, columns, 1).segments;
    let room = |segments: usize| {
        let words = out.size().saturating_mul(segments * fold.state_words);
        (segments > 1).then(|| queue.scratch(DType::UInt64, words)).transpose()
    };
    let buffers = [room(first)?, room(Pass::new(first, columns, 1).segments)?];
    let (outer, mut partials, mut turn) = (out.size() / columns, None::<&Array>, 0);
    loop {
        // A pack must not straddle two rows.
        let line = if columns > 1 {
            columns
        } else if outer > 1 {
            len
        } else {
            0
        };
        let lanes = match bound.lanes(queue, out.size().saturating_mul(len)) {
            lanes if partials.is_none() && line.is_multiple_of(lanes) => lanes,
            _ => 1,
        };
        let Pass { width, segment, segments } = Pass::new(len, columns, lanes);
        let next = (segments > 1).then(|| buffers[turn % 2].as_ref().expect("it has room"));

        let source =
            if partials.is_some() { format!("Partials<{}>", fold.name) } else { "Program".into() };
        let form = if columns > 1 { "Columns" } else { "Rows" };
        let mut launch =
            Launch::new(queue, "reduce", format!("Reduce{form}<{}, {source}, {lanes}>", fold.name));
        match partials {
            Some(partials) => _ = launch.pointer(partials),
            None => bound.add_to(&mut launch, lanes),
        }
        launch
            .sizes([outer, len, segment, fold.divisor])
            .divisor(segments)
            .pointer(next.unwrap_or(&out));
        match columns {
            1 => launch.sizes([width]).run(outer * segments * width)?,
            _ => launch.divisor(columns / lanes).run(outer * segments * columns / lanes)?,
        }
        if next.is_none() {
            return Ok(out);
        }
        (partials, len, turn) = (next, segments, turn + 1);
    }
}
