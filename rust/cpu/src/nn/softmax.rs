//! Softmax and its logarithm over the last axis, with each row kept in cache between passes.

use bytemuck::cast_slice_mut;
use tenure_backend::Scratch;
use tenure_memory::Array;

use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::{TILE, elements};
use crate::elementwise::maths;
use crate::reduce::fold::{Fold, Max, Sum};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::{Fused, vectorize};
use crate::runtime::tasks::{self, Cost, Split};

/// A row longer than this would leave the cache, so it is done in parts.
const PART: usize = 32 * TILE;

const COST: Cost = Cost(450);

/// Softmax over the last axis of `x`, which is contiguous `float32` or `float64`.
pub fn softmax<M: Mode>(mode: M, x: &Array) -> Outcome<M> {
    rows(mode, x, false)
}

/// The logarithm of [`softmax`], which stays finite where that underflows.
pub fn log_softmax<M: Mode>(mode: M, x: &Array) -> Outcome<M> {
    rows(mode, x, true)
}

fn rows<M: Mode>(mode: M, x: &Array, log: bool) -> Outcome<M> {
    let (dtype, layout) = (x.dtype(), x.layout().dense()?);
    let len = x.shape().last().map_or(1, |&len| len.max(1));
    if len <= PART || layout.size() == 0 {
        let split = Split { width: dtype.size(), unit: len, cost: COST, scratch: 0 };
        return mode.fill(dtype, layout, split, |start, out, _| {
            with_float!(dtype, T => short_rows::<T>(cast_slice_mut(out), &elements(x)[start..], len, log));
        });
    }
    let bytes = len.div_ceil(PART) * dtype.size();
    mode.build(
        dtype,
        layout,
        || Scratch::of([bytes]),
        |allocator, out| {
            let mut sums = allocator.scratch(bytes)?;
            with_float!(dtype, T => {
                for (out, row) in cast_slice_mut(out).chunks_mut(len).zip(elements(x).chunks(len)) {
                    long_row::<T>(out, row, log, cast_slice_mut(&mut sums));
                }
            });
            Ok(())
        },
    )
}

fn short_rows<T: Real>(out: &mut [T], values: &[T], len: usize, log: bool) {
    // Rows shorter than a vector still fill it, since `exp` runs over a batch of them.
    let batch = TILE.next_multiple_of(len);
    for (out, values) in out.chunks_mut(batch).zip(values.chunks(batch)) {
        vectorize(
            #[inline(always)]
            |fused| {
                for (out, row) in out.chunks_exact_mut(len).zip(values.chunks_exact(len)) {
                    let max = Max::row(row);
                    out.iter_mut().zip(row).for_each(|(out, &x)| *out = x - max);
                }
                for x in out.iter_mut() {
                    *x = maths::exp(fused, *x);
                }
                for (out, row) in out.chunks_exact_mut(len).zip(values.chunks_exact(len)) {
                    let sum = Sum::row(out);
                    if log {
                        shift(out, row, Max::row(row), maths::log(fused, sum));
                    } else {
                        scale(out, T::of(1.0) / sum);
                    }
                }
            },
        );
    }
}

/// `sums` has room for a number for each part.
fn long_row<T: Real>(out: &mut [T], row: &[T], log: bool, sums: &mut [T]) {
    let threads = COST.threads(row.len());
    let maxima = row.chunks(PART).zip(&mut *sums);
    tasks::for_each(threads, maxima, |(part, max)| *max = Max::all(part));
    let max = Max::all(sums);
    let exponentials = out.chunks_mut(PART).zip(row.chunks(PART)).zip(&mut *sums);
    tasks::for_each(threads, exponentials, |((out, part), sum)| {
        vectorize(
            #[inline(always)]
            |fused| {
                for (out, &x) in out.iter_mut().zip(part) {
                    *out = maths::exp(fused, x - max);
                }
            },
        );
        *sum = Sum::all(out);
    });
    let sum = Sum::all(sums);
    if log {
        let log_sum = maths::log(Fused(false), sum);
        let parts = out.chunks_mut(PART).zip(row.chunks(PART));
        return tasks::for_each(threads, parts, |(out, part)| {
            shift(out, part, max, log_sum);
        });
    }
    let factor = T::of(1.0) / sum;
    tasks::for_each(threads, out.chunks_mut(PART), |part| scale(part, factor));
}

#[inline(always)]
pub(crate) fn scale<T: Real>(values: &mut [T], factor: T) {
    values.iter_mut().for_each(|x| *x = *x * factor);
}

/// Subtracts in two steps, since a large `max` would absorb `log_sum`.
#[inline(always)]
fn shift<T: Real>(out: &mut [T], values: &[T], max: T, log_sum: T) {
    out.iter_mut().zip(values).for_each(|(out, &x)| *out = (x - max) - log_sum);
}
