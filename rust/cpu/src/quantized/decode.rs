//! Dequantising.

use bytemuck::{cast, cast_slice_mut};
use tenure_ir::{DType, Layout, Quantization, cancel};
use tenure_memory::Array;

use super::unpack::{GROUP, groups, with_format};
use crate::access::source::elements;
use crate::lanes::{Plain, Rows};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// The `float32` weights of contiguous `blocks`. Each has the bits that the `gguf` package gives.
pub fn dequantize<M: Mode>(
    mode: M,
    format: Quantization,
    blocks: &Array,
    layout: Layout,
) -> Outcome<M> {
    let split = Split { width: 4, unit: format.weights(), cost: Cost(300), scratch: 0 };
    mode.fill(DType::Float32, layout, split, |start, out, _| {
        let blocks = &elements::<u8>(blocks)[start / format.weights() * format.bytes()..];
        with_format!(format, FORMAT => decode::<FORMAT>(blocks, cast_slice_mut(out)));
    })
}

fn decode<const FORMAT: usize>(blocks: &[u8], out: &mut [f32]) {
    let format = const { Quantization::ALL[FORMAT] };
    vectorize(
        #[inline(always)]
        |_| {
            let blocks = blocks.chunks_exact(format.bytes());
            for (block, out) in blocks.zip(out.chunks_exact_mut(format.weights())) {
                cancel::poll(format.weights());
                let rows = Rows { first: block.as_ptr(), stride: 0 };
                // SAFETY: the one lane's row is a whole block.
                unsafe {
                    groups::<_, FORMAT>(
                        Plain::<1>,
                        rows,
                        #[inline(always)]
                        |n, group| {
                            let numbers: [u8; GROUP] = cast(group.numbers);
                            for (i, out) in out[n * GROUP..][..GROUP].iter_mut().enumerate() {
                                let number = i32::from(numbers[i]) - format.offset();
                                *out = group.scales[i / 16][0] * number as f32;
                                if format.has_base() {
                                    *out += group.base[0];
                                }
                            }
                        },
                    );
                }
            }
        },
    );
}
