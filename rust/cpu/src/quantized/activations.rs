//! Rounding the left operand of a product to bytes, a group at a time.

use std::hint::black_box;

use bytemuck::{Pod, Zeroable, cast_mut};
use tenure_ir::{Quantization, cancel};

use super::unpack::GROUP;
use crate::runtime::simd::vectorize;

/// Adding this leaves a small float's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// A group of inputs as signed bytes, with what a product needs besides.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rounded {
    pub(super) bytes: [u32; GROUP / 4],
    /// What each byte is multiplied by. It is NaN if any input is not finite.
    pub(super) scale: f32,
    /// The sum of the rounded inputs, which a format's base is multiplied by.
    pub(super) total: f32,
    /// What the format's offset adds to the products: of each half in `Q6_K`, and otherwise of all.
    pub(super) starts: [i32; 2],
}

/// Rounds rows of `depth` inputs. `out` gets the first group of each row, then the second, and so on.
pub(super) fn round(format: Quantization, rows: &[f32], depth: usize, out: &mut [Rounded]) {
    let (count, offset) = (rows.len() / depth, format.offset());
    let in_halves = format == Quantization::Q6_K;
    vectorize(
        #[inline(always)]
        move |_| {
            for (row, inputs) in rows.chunks_exact(depth).enumerate() {
                cancel::poll(depth);
                for (n, inputs) in inputs.as_chunks::<GROUP>().0.iter().enumerate() {
                    round_group(inputs, offset, in_halves, &mut out[n * count + row]);
                }
            }
        },
    );
}

#[inline(always)]
fn round_group(inputs: &[f32; GROUP], offset: i32, in_halves: bool, out: &mut Rounded) {
    // As integers, magnitudes keep their order, and NaN is the greatest.
    let mut bits = 0;
    for x in inputs {
        bits = bits.max(x.to_bits() & 0x7FFF_FFFF);
    }
    let largest = f32::from_bits(bits);
    out.scale = if largest.is_finite() { largest * (1.0 / 127.0) } else { f32::NAN };
    let inverse = if out.scale >= f32::MIN_POSITIVE { 127.0 / largest } else { 0.0 };
    let (mut whole, mut bytes) = ([0i32; GROUP], [0i8; GROUP]);
    for i in 0..GROUP {
        whole[i] = (inputs[i] * inverse + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
    }
    // Opaque, or the compiler takes each number through all the steps by itself.
    let whole = black_box(&whole);
    for i in 0..GROUP {
        bytes[i] = whole[i] as i8;
    }
    cast_mut::<_, [i8; GROUP]>(&mut out.bytes).copy_from_slice(&bytes);
    let sum_of = |part: &[i32]| part.iter().fold(0, |sum: i32, &x| sum.wrapping_add(x));
    let sums =
        if in_halves { [sum_of(&whole[..16]), sum_of(&whole[16..])] } else { [sum_of(whole), 0] };
    out.total = out.scale * sums[0].wrapping_add(sums[1]) as f32;
    out.starts = [sums[0].wrapping_mul(-offset), sums[1].wrapping_mul(-offset)];
}
