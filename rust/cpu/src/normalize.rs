//! Layer and root-mean-square normalisation, with each row kept in cache between passes.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::Result;
use tenure_memory::{Allocator, Array};

use crate::element::with_float;
use crate::fold::{Fold, Sum};
use crate::maths::Real;
use crate::simd::vectorize;
use crate::tasks::{self, Cost, Split};

/// Divides each row of `x`, less its mean if `center`, by `sqrt(mean square + eps)`, multiplies by
/// `weight` and adds `bias`. All are contiguous, and all `float32` or all `float64`.
pub fn normalize(
    allocator: Allocator,
    x: &Array,
    [weight, bias]: [Option<&Array>; 2],
    center: bool,
    eps: f64,
) -> Result<Array> {
    let len = x.shape().last().map_or(1, |&len| len.max(1));
    Array::build(allocator, x.dtype(), x.layout().dense()?, |out| {
        with_float!(x.dtype(), T => {
            let (values, affine) = (elements::<T>(x), [weight, bias].map(|x| x.map(elements)));
            let split = Split { width: size_of::<T>(), unit: len, cost: Cost(250), scratch: 0 };
            tasks::fill(allocator, out, split, |start, out, _| {
                let rows = cast_slice_mut(out).chunks_mut(len).zip(values[start..].chunks(len));
                rows.for_each(|(out, row)| normalize_row(out, row, affine, center, eps));
            })
        })
    })
}

fn elements<T: Real>(x: &Array) -> &[T] {
    cast_slice(x.contiguous_bytes().expect("a contiguous operand"))
}

fn normalize_row<T: Real>(
    out: &mut [T],
    row: &[T],
    [weight, bias]: [Option<&[T]>; 2],
    center: bool,
    eps: f64,
) {
    // The mean is in two parts, or its rounding would swamp a spread that is small beside it.
    let high = if center { mean(row, |x| x) } else { T::ZERO };
    let low = if center { mean(row, |x| x - high) } else { T::ZERO };
    let centered = move |x: T| (x - high) - low;
    let variance = mean(row, |x| centered(x) * centered(x));
    let factor = T::of(1.0) / (variance + T::of(eps)).root();
    vectorize(
        #[inline(always)]
        move |_| {
            let (pairs, unit) = (out.iter_mut().zip(row), |x: &T| centered(*x) * factor);
            match (weight, bias) {
                (None, None) => pairs.for_each(|(out, x)| *out = unit(x)),
                (Some(weight), None) => pairs.zip(weight).for_each(|((y, x), &w)| *y = unit(x) * w),
                (None, Some(bias)) => pairs.zip(bias).for_each(|((y, x), &b)| *y = unit(x) + b),
                (Some(weight), Some(bias)) => {
                    for (((y, x), &w), &b) in pairs.zip(weight).zip(bias) {
                        *y = unit(x) * w + b;
                    }
                }
            }
        },
    );
}

fn mean<T: Real>(row: &[T], term: impl Fn(T) -> T + Copy) -> T {
    let sum = Sum::pairwise(0..row.len(), &mut |range| Sum::tile_of(&row[range], term));
    sum / T::of(row.len() as f64)
}
