//! Batched matrix products, spread over threads.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::element::with_float;
use crate::fused::{Bound, Pipeline};
use crate::maths::Real;
use crate::matrix::{SharedOutput, Stack};
use crate::product::{self, Method, Right, multiply_into};
use crate::simd::vectorize;
use crate::tasks::{self, Cost, Split};

/// What is done in place to each part of a float product, as soon as that is complete: a pipeline
/// with its inputs, or nothing. The product is not empty, and is the pipeline's one output.
#[derive(Clone, Copy, Default)]
pub struct Epilogue<'a>(pub Option<(&'a Pipeline, &'a [Array])>);

pub(crate) struct BoundEpilogue<'a>(Option<Bound<'a>>);

impl<'a> Epilogue<'a> {
    pub(crate) fn bind(self) -> BoundEpilogue<'a> {
        BoundEpilogue(self.0.map(|(pipeline, inputs)| pipeline.bind(inputs)))
    }
}

impl BoundEpilogue<'_> {
    pub(crate) fn scratch(&self) -> usize {
        self.0.as_ref().map_or(0, Bound::scratch)
    }

    /// Applies it to some `rows` and `columns` of a product that is `breadth` wide.
    ///
    /// # Safety
    ///
    /// No other thread may use those elements of `out` meanwhile.
    pub(crate) unsafe fn apply<T: Real>(
        &self,
        out: &SharedOutput<T>,
        breadth: usize,
        rows: Range<usize>,
        columns: Range<usize>,
        scratch: &mut [u8],
    ) {
        let Some(pipeline) = &self.0 else { return };
        let at_once = if columns.len() == breadth { rows.len() } else { 1 };
        for start in rows.step_by(at_once).map(|row| row * breadth + columns.start) {
            // SAFETY: the caller vouches for these elements.
            let run = unsafe { out.part(start, at_once * columns.len()) };
            pipeline.evaluate(start, &mut [cast_slice_mut(run)], scratch);
        }
    }
}

/// The least side into which a product whose shorter side is `short` is cut.
///
/// `gemm` orders its sums differently for a result of up to 64 by 64, and for one of up to 256
/// elements, so smaller pieces would make the answer depend on the number of threads.
fn min_piece(short: usize) -> usize {
    (256 / short + 1).next_multiple_of(16).max(96)
}

/// The products of `a`, shaped `[.., m, k]`, and `b`, shaped `[.., k, n]` with the same leading
/// axes. Both are `float32`, `float64`, or `int64` with contiguous rows. The row-major `layout`
/// has as many elements as `[.., m, n]`. With an epilogue, `k` is not 0.
pub fn matmul(
    allocator: Allocator,
    a: &Array,
    b: &Array,
    epilogue: Epilogue,
    layout: Layout,
) -> Result<Array> {
    let (a, b, dtype) = (Stack::new(a), Stack::new(b), a.dtype());
    assert_eq!(a.columns, b.rows);
    Array::build(allocator, dtype, layout, |out| {
        if out.is_empty() || a.columns == 0 {
            out.fill(0);
            return Ok(());
        }
        assert_eq!(out.len(), a.batches.size() * a.rows * b.columns * dtype.size());
        match dtype {
            DType::Int64 => integers(allocator, &a, &b, out),
            _ => {
                with_float!(dtype, T => floats::<T>(allocator, &a, &b, epilogue, cast_slice_mut(out)))
            }
        }
    })
}

/// Into how many pieces, down and across, to cut each of `batches` results of `m` by `n`.
///
/// Spare pieces let the other threads make up for a slow one. But each packs its operands again,
/// so only large ones are worth having.
fn pieces(method: Method, batches: usize, m: usize, n: usize, threads: usize) -> (usize, usize) {
    // Panels are packed for each piece down, but cutting across costs only a pass over the left.
    if method == Method::Panels && threads > 1 && n >= 64 * threads {
        return (1, (4 * threads).div_ceil(batches).min(n / 128).max(threads.div_ceil(batches)));
    }
    let cut = |count: usize, least: usize| {
        let (mut down, mut across) = (1, 1);
        while batches * down * across < count && (m / (down + 1)).max(n / (across + 1)) >= least {
            if m / (down + 1) >= n / (across + 1) { down += 1 } else { across += 1 }
        }
        (down, across)
    };
    let (down, across) = cut(2 * threads, min_piece(m.min(n)).max(1024));
    if threads > 1 && batches * down * across >= 2 * threads {
        (down, across)
    } else {
        cut(threads, if method == Method::Panels { 32 } else { min_piece(m.min(n)) })
    }
}

fn floats<T: Real>(
    allocator: Allocator,
    a: &Stack,
    b: &Stack,
    epilogue: Epilogue,
    out: &mut [T],
) -> Result<()> {
    let (batches, m, k, n) = (a.batches.size(), a.rows, a.columns, b.columns);
    // A thin product is bound by reading its other operand, and not by arithmetic.
    let cost = Cost(k * size_of::<T>() * (6 + Cost::BYTE / m.min(n)) + 100_000 / (m * n));
    let threads = cost.threads(out.len());

    let method = Method::choose([m, k, n], [a.column_stride, b.column_stride]);
    let (down, across) = pieces(method, batches, m, n, threads);
    let cut = |len: usize, pieces: usize, i: usize| {
        let edge = |i: usize| if i == pieces { len } else { len * i / pieces / 16 * 16 };
        edge(i)..edge(i + 1)
    };

    let (pieces, out) = (down * across, SharedOutput::new(out));
    let per_task = if pieces == 1 { cost.task_len(m * n) / (m * n) } else { 1 };
    let tasks = (0..batches * pieces).step_by(per_task);
    let epilogue = epilogue.bind();
    let for_panels = if method == Method::Panels { product::scratch::<T>(k, n) } else { 0 };
    tasks::for_each(
        allocator,
        threads,
        epilogue.scratch().max(for_panels),
        tasks,
        |first, scratch| {
            for piece in first..(first + per_task).min(batches * pieces) {
                let batch = piece / pieces;
                let (rows, columns) =
                    (cut(m, down, piece % pieces / across), cut(n, across, piece % across));
                let (left, right) =
                    (a.block(batch, &rows, &(0..k)), b.block(batch, &(0..k), &columns));
                let block = out.at((batch * m + rows.start) * n + columns.start);
                // SAFETY: the output has `batches * m * n` elements, and the pieces of a batch divide
                // its `m` by `n` between them.
                unsafe {
                    multiply_into(block, n, left, Right::Plain(right, method), scratch);
                    epilogue.apply(
                        &out,
                        n,
                        batch * m + rows.start..batch * m + rows.end,
                        columns,
                        scratch,
                    );
                }
            }
        },
    )
}

fn integers(allocator: Allocator, a: &Stack, b: &Stack, out: &mut [u8]) -> Result<()> {
    let (m, k, n) = (a.rows, a.columns, b.columns);
    let (left, right) = (cast_slice::<_, i64>(a.storage), cast_slice::<_, i64>(b.storage));
    let split = Split { width: 8, unit: n, cost: Cost(k * 300), scratch: 0 };
    tasks::fill(allocator, out, split, |start, out, _| {
        for (row, sums) in (start / n..).zip(cast_slice_mut::<_, i64>(out).chunks_mut(n)) {
            let factors = &left[a.position(row / m, row % m, 0)..][..k];
            let first = b.position(row / m, 0, 0);
            sums.fill(0);
            vectorize(
                #[inline(always)]
                |_| {
                    for (i, factor) in (0..).zip(factors) {
                        let terms = &right[first.wrapping_add_signed(i * b.row_stride)..];
                        for (sum, term) in sums.iter_mut().zip(terms) {
                            *sum = sum.wrapping_add(factor.wrapping_mul(*term));
                        }
                    }
                },
            );
        }
    })
}
