//! Batched matrix products, spread over threads.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::element::with_float;
use crate::fused::{Bound, Pipeline};
use crate::matrix::{SharedOutput, Stack};
use crate::product::{Method, Right, multiply_into};
use crate::real::Real;
use crate::simd::vectorize;
use crate::tasks::{self, Cost, Crew, Split};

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

/// Pieces of a product start at multiples of this.
const ALIGNED: usize = 16;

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
            tasks::set_all(out, 0);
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
/// Spare pieces let the other threads make up for a slow one. But each piece down packs the right
/// operand again, and a narrow one across makes poor use of the left.
fn pieces(method: Method, batches: usize, [m, k, n]: [usize; 3], threads: usize) -> (usize, usize) {
    let (needed, wanted) = (threads.div_ceil(batches), (4 * threads).div_ceil(batches));
    // A thin product has nothing to repeat, but memory is read fastest in long runs.
    let thin =
        |len: usize| (len * k / (1 << 20)).min(len / 1024).max(needed).min(len.div_ceil(ALIGNED));
    match method {
        _ if threads == 1 => (1, 1),
        Method::FewColumns => (thin(m), 1),
        Method::FewRows => (1, thin(n)),
        Method::Panels | Method::CopiedStrips => match wanted.min(n / 256) {
            across if across >= needed => {
                ((wanted / across).min(m / 512).max(1), across / needed * needed)
            }
            _ if n >= m => (1, needed.min(n.div_ceil(ALIGNED))),
            _ => (wanted.min(m / 256).max(needed).min(m.div_ceil(ALIGNED)), 1),
        },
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
    let crew @ Crew { threads, .. } =
        cost.crew(out.len(), (batches * k).saturating_mul((m + n) * size_of::<T>()));

    let method = Method::choose([m, k, n], [a.strides(), b.strides()]);
    let (down, across) = pieces(method, batches, [m, k, n], threads);
    let cut = |len: usize, pieces: usize, i: usize| {
        let edge = |i: usize| len.min(len.div_ceil(ALIGNED) * i / pieces * ALIGNED);
        edge(i)..edge(i + 1)
    };

    // Each row of a strip may lie in a page of its own.
    if n * size_of::<T>() > 16 << 10 {
        tasks::before_scattering(out);
    }
    let (pieces, out) = (down * across, SharedOutput::new(out));
    let per_task =
        if pieces == 1 { cost.stretch(batches * m * n, threads, m * n) / (m * n) } else { 1 };
    let tasks = (0..batches * pieces).step_by(per_task);
    let epilogue = epilogue.bind();
    tasks::for_each(
        allocator,
        crew,
        epilogue.scratch().max(method.scratch::<T>([m, k, n])),
        tasks,
        |first, scratch| {
            for piece in first..(first + per_task).min(batches * pieces) {
                let (batch, rows, columns) = match pieces {
                    1 => (piece, 0..m, 0..n),
                    _ => (
                        piece / pieces,
                        cut(m, down, piece % pieces / across),
                        cut(n, across, piece % across),
                    ),
                };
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
    let depth = cancel::STEP.div_ceil(n);
    tasks::fill(allocator, out, split, |start, out, _| {
        for (row, sums) in (start / n..).zip(cast_slice_mut::<_, i64>(out).chunks_mut(n)) {
            let factors = &left[a.position(row / m, row % m, 0)..][..k];
            let first = b.position(row / m, 0, 0);
            for (skip, sums) in (0..).step_by(cancel::STEP).zip(sums.chunks_mut(cancel::STEP)) {
                sums.fill(0);
                for (done, factors) in (0..).step_by(depth).zip(factors.chunks(depth)) {
                    cancel::poll(factors.len() * sums.len());
                    let first = (first + skip).wrapping_add_signed(done * b.row_stride);
                    add_multiples(sums, factors, right, first, b.row_stride);
                }
            }
        }
    })
}

/// Adds to `sums` each of `factors` times a row of `terms`: from `first` on, and `stride` apart.
#[inline(always)]
fn add_multiples(sums: &mut [i64], factors: &[i64], terms: &[i64], first: usize, stride: isize) {
    vectorize(
        #[inline(always)]
        |_| {
            for (i, factor) in (0..).zip(factors) {
                let terms = &terms[first.wrapping_add_signed(i * stride)..];
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum = sum.wrapping_add(factor.wrapping_mul(*term));
                }
            }
        },
    );
}
