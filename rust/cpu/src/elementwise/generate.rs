//! Arrays whose elements are a function of their position.

use bytemuck::{Pod, cast_slice_mut};
use tenure_ir::{DType, Layout, Number};

use crate::access::cast;
use crate::access::source::{TILE, TILE_BYTES};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// The `len` values `start + i * step`, computed in `int64` if both are integers and otherwise
/// in `float64`, and then cast to `dtype`.
pub fn ramp<M: Mode>(mode: M, dtype: DType, len: usize, start: Number, step: Number) -> Outcome<M> {
    let (layout, cost) = (Layout::contiguous(&[len])?, Cost(400));
    if let (Number::Int(start), Number::Int(step)) = (start, step) {
        return generate(mode, (DType::Int64, dtype), layout, cost, |first, out| {
            vectorize(
                #[inline(always)]
                move |_| {
                    for (i, out) in out.iter_mut().enumerate() {
                        *out = start.wrapping_add(((first + i) as i64).wrapping_mul(step));
                    }
                },
            );
        });
    }
    let (start, step) = (start.to_f64(), step.to_f64());
    generate(mode, (DType::Float64, dtype), layout, cost, |first, out| {
        for (base, out) in (first..).step_by(TILE).zip(out.chunks_mut(TILE)) {
            // Every instruction set converts 32-bit integers in vectors.
            let offset = base as f64;
            for i in 0..out.len().min(TILE) {
                out[i] = start + (offset + f64::from(i as i32)) * step;
            }
            if base == 0 {
                out[0] = start;
            }
        }
    })
}

/// An array of `dtype` from `fill`, which makes the elements from a multiple of [`TILE`] on, as
/// `T`, the Rust type of `computed`.
pub(crate) fn generate<M: Mode, T: Pod>(
    mode: M,
    (computed, dtype): (DType, DType),
    layout: Layout,
    cost: Cost,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Outcome<M> {
    let (cast, width) = (cast::between(computed, dtype), dtype.size());
    let split = Split { width, unit: TILE, cost, scratch: cast.map_or(0, |_| TILE_BYTES) };
    mode.fill(dtype, layout, split, |first, out, scratch| {
        let Some(cast) = cast else { return fill(first, cast_slice_mut(out)) };
        for (start, out) in (first..).step_by(TILE).zip(out.chunks_mut(TILE * width)) {
            let tile = &mut scratch[..out.len() / width * size_of::<T>()];
            fill(start, cast_slice_mut(tile));
            cast(out, tile);
        }
    })
}
