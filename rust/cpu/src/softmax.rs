//! Softmax over the last axis, with each row kept in cache from its maximum to its scaling.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::Result;
use tenure_memory::{Allocator, Array};

use crate::element::with_float;
use crate::fold::{Fold, Max, Sum};
use crate::maths::{self, Real};
use crate::simd::vectorize;
use crate::source::TILE;
use crate::tasks::{self, Cost, Split};

/// A row longer than this would leave the cache, so it is done in parts.
const PART: usize = 32 * TILE;

const COST: Cost = Cost(450);

/// Softmax over the last axis of `x`, which is contiguous `float32` or `float64`.
pub fn softmax(allocator: Allocator, x: &Array) -> Result<Array> {
    let values = x.contiguous_bytes().expect("a contiguous operand");
    let len = x.shape().last().map_or(1, |&len| len.max(1));
    Array::build(allocator, x.dtype(), x.layout().dense()?, |out| {
        with_float!(x.dtype(), T => {
            let values = cast_slice::<_, T>(values);
            if len > PART {
                let mut rows = cast_slice_mut(out).chunks_mut(len).zip(values.chunks(len));
                return rows.try_for_each(|(out, row)| long_row(allocator, out, row));
            }
            let split = Split { width: size_of::<T>(), unit: len, cost: COST, scratch: 0 };
            tasks::fill(allocator, out, split, |start, out, _| {
                short_rows(cast_slice_mut(out), &values[start..], len);
            })
        })
    })
}

fn short_rows<T: Real>(out: &mut [T], values: &[T], len: usize) {
    // Rows shorter than a vector still fill it, since `exp` runs over a batch of them.
    let batch = TILE.next_multiple_of(len);
    for (out, values) in out.chunks_mut(batch).zip(values.chunks(batch)) {
        vectorize(
            #[inline(always)]
            |fused| {
                for (out, row) in out.chunks_exact_mut(len).zip(values.chunks_exact(len)) {
                    let max = Max::all(row);
                    out.iter_mut().zip(row).for_each(|(out, &x)| *out = x - max);
                }
                for x in out.iter_mut() {
                    *x = maths::exp(fused, *x);
                }
                for row in out.chunks_exact_mut(len) {
                    scale(row, T::of(1.0) / Sum::all(row));
                }
            },
        );
    }
}

fn long_row<T: Real>(allocator: Allocator, out: &mut [T], row: &[T]) -> Result<()> {
    let (parts, threads) = (row.len().div_ceil(PART), COST.threads(row.len()));
    let mut sums = allocator.scratch(parts * size_of::<T>())?;
    let sums = cast_slice_mut::<_, T>(&mut sums);

    let maxima = row.chunks(PART).zip(&mut *sums);
    tasks::for_each(allocator, threads, 0, maxima, |(part, max), _| *max = Max::all(part))?;
    let max = Max::all(sums);
    let exponentials = out.chunks_mut(PART).zip(row.chunks(PART)).zip(&mut *sums);
    tasks::for_each(allocator, threads, 0, exponentials, |((out, part), sum), _| {
        vectorize(
            #[inline(always)]
            |fused| {
                for (out, &x) in out.iter_mut().zip(part) {
                    *out = maths::exp(fused, x - max);
                }
            },
        );
        *sum = Sum::all(out);
    })?;
    let factor = T::of(1.0) / Sum::all(sums);
    tasks::for_each(allocator, threads, 0, out.chunks_mut(PART), |part, _| scale(part, factor))
}

#[inline(always)]
fn scale<T: Real>(values: &mut [T], factor: T) {
    values.iter_mut().for_each(|x| *x = *x * factor);
}
