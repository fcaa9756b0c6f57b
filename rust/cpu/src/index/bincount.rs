//! Counting how often each integer occurs.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::runtime::simd::vectorize;
use crate::runtime::tasks;
use tenure_backend::errors;

/// The `int64` count of each number in `x` from 0 on, in `least` bins or more; or the sum of the
/// `weights` at its positions, in their order. These are contiguous `int64` and `float64`.
pub fn bincount(
    allocator: Allocator,
    x: &Array,
    weights: Option<&Array>,
    least: usize,
) -> Result<Array> {
    let bytes = |x| Array::contiguous_bytes(x).expect("a contiguous operand");
    let bins = cast_slice::<_, i64>(bytes(x));
    let (lowest, highest) = cancel::chunks(bins).fold((0, -1), |ends, run| {
        vectorize(
            #[inline(always)]
            |_| {
                run.iter().fold(ends, |(lowest, highest), &bin| (bin.min(lowest), bin.max(highest)))
            },
        )
    });
    if lowest < 0 {
        return Err(errors::negative_bin(lowest));
    }
    let needed = usize::try_from(highest).map_or(0, |highest| highest + 1);
    let dtype = weights.map_or(DType::Int64, Array::dtype);
    Array::build(allocator, dtype, Layout::contiguous(&[needed.max(least)])?, |out| {
        tasks::set_all(out, 0);
        if let Some(weights) = weights {
            let (sums, weights) =
                (cast_slice_mut::<_, f64>(out), cast_slice::<_, f64>(bytes(weights)));
            for run in cancel::runs(bins.len()) {
                let pairs = bins[run.clone()].iter().zip(&weights[run]);
                pairs.for_each(|(&bin, weight)| sums[bin as usize] += weight);
            }
        } else {
            let counts = cast_slice_mut::<_, i64>(out);
            cancel::chunks(bins).flatten().for_each(|&bin| counts[bin as usize] += 1);
        }
        Ok(())
    })
}
