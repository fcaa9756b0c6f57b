//! Batched matrix products, spread over threads.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_backend::Scratch;
use tenure_ir::{DType, Layout, Spec, cancel};
use tenure_memory::Array;

use super::epilogue::Epilogue;
use super::layer;
use super::widening::{self, Part, Wide};
use crate::access::element::with_type;
use crate::gemm::matrix::{SharedOutput, Stack};
use crate::gemm::product::{Method, Right, columns_in_place, lanes, multiply_into};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost, Division, Split};

/// Pieces of a product start at multiples of this.
const ALIGNED: usize = 16;

/// The products of `a`, shaped `[.., m, k]`, and `b`, shaped `[.., k, n]` with the same leading
/// axes. Both have the result's dtype, or one that is [widened](super::widening::pays) to it. That
/// is a widened float, `int16`, `int32`, or `int64` with contiguous rows. The row-major layout has
/// as many elements as `[.., m, n]`. With an epilogue, `k` is not 0.
pub fn matmul<M: Mode>(
    mode: M,
    [a, b]: [&Array; 2],
    epilogue: Epilogue,
    (dtype, layout): Spec,
) -> Outcome<M> {
    let (left, a, b) = (a, Stack::new(a), Stack::new(b));
    assert_eq!(a.columns, b.rows);
    if layout.size() == 0 || a.columns == 0 {
        return mode.build(dtype, layout, Scratch::default, |_, out| {
            tasks::set_all(out, 0);
            Ok(())
        });
    }
    assert_eq!(layout.size(), a.batches * a.rows * b.columns);
    match dtype {
        DType::Float32 if layer::suits(&a, &b) => layer::product(mode, left, &b, epilogue, layout),
        DType::Int64 => longs(mode, &a, &b, layout),
        _ => with_type!(dtype, T => in_vectors::<M, T>(mode, [&a, &b], epilogue, dtype, layout);
            DType::Float32 => f32, DType::Float64 => f64, DType::Int16 => i16, DType::Int32 => i32),
    }
}

/// Into how many pieces, down and across, to cut each result.
///
/// Spare pieces let the other threads make up for a slow one. But each piece down packs the right
/// operand again, and a narrow one across makes poor use of the left.
fn pieces(method: Method, [a, b]: [&Stack; 2], threads: usize) -> (usize, usize) {
    let (batches, m, k, n) = (a.batches, a.rows, a.columns, b.columns);
    let (needed, wanted) = (threads.div_ceil(batches), (4 * threads).div_ceil(batches));
    // A thin product has nothing to repeat, but memory is read fastest in long runs.
    let thin = |len: usize, depth_stride: isize| {
        let least = if depth_stride == 1 { ALIGNED } else { 4 * ALIGNED };
        (len * k / (1 << 20)).min(len / 1024).max(needed).min(len.div_ceil(least))
    };
    match method {
        Method::FewColumns => (thin(m, a.column_stride), 1),
        Method::FewRows => (1, thin(n, b.row_stride)),
        Method::Panels | Method::CopiedStrips => match wanted.min(n / 256) {
            across if across >= needed => {
                ((wanted / across).min(m / 512).max(1), across / needed * needed)
            }
            _ if n >= m => (1, needed.min(n.div_ceil(ALIGNED))),
            _ => (wanted.min(m / 256).max(needed).min(m.div_ceil(ALIGNED)), 1),
        },
    }
}

fn in_vectors<M: Mode, T: Wide>(
    mode: M,
    [a, b]: [&Stack; 2],
    epilogue: Epilogue,
    dtype: DType,
    layout: Layout,
) -> Outcome<M> {
    let (batches, m, k, n) = (a.batches, a.rows, a.columns, b.columns);
    // A thin product is bound by reading its other operand, and not by arithmetic.
    let cost = Cost(k * size_of::<T>() * (6 + Cost::BYTE / m.min(n)) + 100_000 / (m * n));
    let parallelism =
        cost.parallelism(layout.size(), (batches * k).saturating_mul((m + n) * size_of::<T>()));
    let threads = parallelism.threads;

    let method = Method::choose([m, k, n], [a.strides(), b.strides()]);
    let (down, across) = if threads == 1 { (1, 1) } else { pieces(method, [a, b], threads) };
    let cut = |len: usize, pieces: usize, i: usize| {
        let edge = |i: usize| len.min(len.div_ceil(ALIGNED) * i / pieces * ALIGNED);
        edge(i)..edge(i + 1)
    };

    let (pieces, count) = (down * across, batches * down * across);
    let (per_task, tasks) = if pieces == 1 && batches > 1 {
        let per_task = cost.stretch(batches * m * n, threads, m * n) / (m * n);
        (per_task, batches.div_ceil(per_task))
    } else {
        (1, count)
    };
    let is_in_place = method == Method::Panels
        && across == 1
        && columns_in_place::<T>([k, n], b.strides(), lanes::<T>()) == n;
    let narrow =
        [a, b].map(|x| (x.dtype != dtype).then(|| T::narrow(x.dtype).expect("it can be widened")));
    let scratch = match narrow {
        [None, None] if is_in_place => 0,
        [None, None] => method.scratch::<T>([m, k, n]),
        _ => widening::scratch::<T>(method, [m, k, n]),
    };
    let division =
        Division::new(parallelism, tasks, scratch.max(epilogue.scratch(m * n))).or_on_stack();

    mode.build(
        dtype,
        layout,
        || division.scratch(),
        |allocator, out| {
            let (out, epilogue) =
                (SharedOutput::<T>::of_rows(cast_slice_mut(out), n), epilogue.bind());
            division.run(allocator, 0..tasks, |task, scratch| {
                for piece in task * per_task..count.min((task + 1) * per_task) {
                    let (batch, rows, columns) = match pieces {
                        1 => (piece, 0..m, 0..n),
                        _ => (
                            piece / pieces,
                            cut(m, down, piece % pieces / across),
                            cut(n, across, piece % across),
                        ),
                    };
                    let left = Part { stack: a, batch, rows: rows.clone(), columns: 0..k };
                    let right = Part { stack: b, batch, rows: 0..k, columns: columns.clone() };
                    let block = out.at((batch * m + rows.start) * n + columns.start);
                    // SAFETY: the output has `batches * m * n` elements, and the pieces of a batch divide
                    // its `m` by `n` between them.
                    unsafe {
                        match narrow {
                            [None, None] => multiply_into(
                                block,
                                n,
                                left.matrix(),
                                Right::Plain(right.matrix(), method),
                                scratch,
                            ),
                            _ => widening::multiply_into(
                                (block, n),
                                [left, right],
                                narrow,
                                method,
                                scratch,
                            ),
                        }
                        epilogue.apply(
                            &out,
                            n,
                            batch * m + rows.start..batch * m + rows.end,
                            columns,
                            scratch,
                        );
                    }
                }
            })
        },
    )
}

fn longs<M: Mode>(mode: M, a: &Stack, b: &Stack, layout: Layout) -> Outcome<M> {
    let (m, k, n) = (a.rows, a.columns, b.columns);
    let split = Split { width: 8, unit: n, cost: Cost(k * 300), scratch: 0 };
    let depth = cancel::STEP.div_ceil(n);
    mode.fill(DType::Int64, layout, split, |start, out, _| {
        let (left, right) = (cast_slice::<_, i64>(a.storage), cast_slice::<_, i64>(b.storage));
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
