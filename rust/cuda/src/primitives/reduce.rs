//! Reductions, in passes that each fold segments of what the last one left.

use tenure_ir::{DType, Dims, Extremum, Layout, Program, ReduceOp, Result};
use tenure_memory::{Allocator, Array};

use super::temporary;
use crate::launch::{Launch, type_name};
use crate::program::{Bound, Formula};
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

/// The name of the fold that does `op` in `dtype`, with a state of one element.
pub(super) fn fold_name(op: ReduceOp, dtype: DType) -> String {
    let dtype = type_name(if dtype == DType::Bool { DType::UInt8 } else { dtype });
    match op {
        ReduceOp::Extreme(end) => format!("{end:?}<{dtype}>"),
        other => format!("{other:?}<{dtype}>"),
    }
}

/// See `reduce` in `tenure-cpu`.
pub fn reduce(
    allocator: Allocator,
    op: ReduceOp,
    dtype: DType,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Result<Array> {
    let (order, columns) = x.layout().reduction_order(axes);
    let source = Formula::copy(x.view(x.layout().permute(&order)), dtype.widened());
    reduce_program(allocator, op, source.parts(), [reduced_len(x, axes), columns], layout)
}

/// See `reduce_pipeline` in `tenure-cpu`.
pub fn reduce_program(
    allocator: Allocator,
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
    passes(allocator, &Fold { name, result, state_words, divisor }, source, block, layout)
}

/// See `arg_reduce` in `tenure-cpu`.
pub fn arg_reduce(
    allocator: Allocator,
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
    passes(allocator, &fold, source.parts(), [reduced_len(x, axes), columns], layout)
}

fn reduced_len(x: &Array, axes: &[usize]) -> usize {
    axes.iter().map(|&axis| x.shape()[axis]).product()
}

fn passes(
    allocator: Allocator,
    fold: &Fold,
    (program, inputs): (&Program, &[Array]),
    [mut len, columns]: [usize; 2],
    layout: Layout,
) -> Result<Array> {
    let (out, bound) = (
        Array::unwritten(allocator, fold.result, layout)?,
        Bound { program, inputs, outputs: &[] },
    );
    if out.size() == 0 {
        return Ok(out);
    }
    let (outer, mut partials) = (out.size() / columns, None::<Array>);
    loop {
        // A pack must not straddle two rows.
        let line = if columns > 1 {
            columns
        } else if outer > 1 {
            len
        } else {
            0
        };
        let lanes = match bound.lanes(out.size().saturating_mul(len)) {
            lanes if partials.is_none() && line.is_multiple_of(lanes) => lanes,
            _ => 1,
        };
        let width = if columns > 1 {
            1
        } else {
            (len / lanes / LEAST_RUN).next_power_of_two().min(THREADS)
        };
        let segment = match columns {
            1 => RUN * width * lanes,
            ..MANY_COLUMNS => RUN,
            _ => 4 * RUN,
        };
        let segments = len.div_ceil(segment).max(1);
        let words = out.size().saturating_mul(segments * fold.state_words);
        let next =
            (segments > 1).then(|| temporary(allocator, DType::UInt64, words)).transpose()?;

        let source =
            if partials.is_some() { format!("Partials<{}>", fold.name) } else { "Program".into() };
        let form = if columns > 1 { "Columns" } else { "Rows" };
        let mut launch = Launch::new(
            allocator,
            "reduce",
            format!("Reduce{form}<{}, {source}, {lanes}>", fold.name),
        );
        match &partials {
            Some(partials) => _ = launch.pointer(partials),
            None => bound.add_to(&mut launch, lanes),
        }
        launch
            .sizes([outer, len, segment, fold.divisor])
            .divisor(segments)
            .pointer(next.as_ref().unwrap_or(&out));
        match columns {
            1 => launch.sizes([width]).run(outer * segments * width)?,
            _ => launch.divisor(columns / lanes).run(outer * segments * columns / lanes)?,
        }
        if next.is_none() {
            return Ok(out);
        }
        (partials, len) = (next, segments);
    }
}
