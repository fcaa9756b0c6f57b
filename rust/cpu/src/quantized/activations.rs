//! Rounding the left operand of a product to bytes, a group at a time.

use bytemuck::{Pod, Zeroable, cast};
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
                    // As integers, magnitudes keep their order, and NaN is the greatest.
                    let bits = inputs.iter().fold(0, |most, x| x.abs().to_bits().max(most));
                    let largest = f32::from_bits(bits);
                    let scale = if largest.is_finite() { largest / 127.0 } else { f32::NAN };
                    let inverse = if scale >= f32::MIN_POSITIVE { 127.0 / largest } else { 0.0 };
                    let mut whole = [0i32; GROUP];
                    for (whole, x) in whole.iter_mut().zip(inputs) {
                        *whole = i32::from((x * inverse + ROUNDER).to_bits() as i8);
                    }
                    let sum: i32 = whole.iter().sum();
                    let second: i32 = if in_halves { whole[GROUP / 2..].iter().sum() } else { 0 };
                    out[n * count + row] = Rounded {
                        bytes: cast(whole.map(|x| x as i8)),
                        scale,
                        total: scale * sum as f32,
                        starts: [-offset * (sum - second), -offset * second],
                    };
                }
            }
        },
    );
}
