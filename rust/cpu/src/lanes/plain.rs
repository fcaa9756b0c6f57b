//! Lanes that are plain arrays, for any processor.

use std::array;

use bytemuck::{Pod, cast_slice};
use half::{bf16, f16};

use super::traits::{ByteLanes, FloatLanes, Lanes, Rows, intrinsics};
use crate::runtime::simd::Fused;

/// So many lanes. Bytes take just one, since the compiler vectorises a dot product along its run.
#[derive(Clone, Copy)]
pub(crate) struct Plain<const N: usize>;

impl<const N: usize> Lanes for Plain<N>
where
    [f32; N]: Pod,
{
    type Floats = [f32; N];

    #[inline(always)]
    fn float(self, value: f32) -> [f32; N] {
        [value; N]
    }

    #[inline(always)]
    fn times(self, a: [f32; N], b: [f32; N]) -> [f32; N] {
        array::from_fn(|i| a[i] * b[i])
    }

    #[inline(always)]
    fn times_plus(self, a: [f32; N], b: [f32; N], addend: [f32; N]) -> [f32; N] {
        array::from_fn(|i| a[i] * b[i] + addend[i])
    }
}

impl FloatLanes for Plain<4> {
    const FUSED: Fused = Fused(false);
    const IS_ROOMY: bool = false;

    intrinsics! { unsafe
        fn load_f16(from: *const f16) -> [f32; 4] = from.cast::<[f16; 4]>().read().map(f16::to_f32_const);
        fn load_bf16(from: *const bf16) -> [f32; 4] = from.cast::<[u16; 4]>().read().map(|x| f32::from_bits(u32::from(x) << 16));
    }

    #[inline(always)]
    fn sum_each(self, vectors: &[[f32; 4]; 16]) -> [f32; 4] {
        array::from_fn(|i| vectors[i].iter().sum())
    }
}

impl ByteLanes for Plain<1> {
    type Words = u32;

    #[inline(always)]
    fn word(self, value: u32) -> u32 {
        value
    }

    #[inline(always)]
    fn and(self, a: u32, b: u32) -> u32 {
        a & b
    }

    #[inline(always)]
    fn xor(self, a: u32, b: u32) -> u32 {
        a ^ b
    }

    #[inline(always)]
    fn left(self, x: u32, bits: u32) -> u32 {
        x << bits
    }

    #[inline(always)]
    fn right(self, x: u32, bits: u32) -> u32 {
        x >> bits
    }

    #[inline(always)]
    fn right_signed(self, x: u32, bits: u32) -> u32 {
        (x as i32 >> bits) as u32
    }

    #[inline(always)]
    fn floats(self, x: u32) -> [f32; 1] {
        [x as i32 as f32]
    }

    #[inline(always)]
    fn halves(self, x: u32) -> [f32; 1] {
        [f16::from_bits(x as u16).to_f32_const()]
    }

    #[inline(always)]
    unsafe fn columns(self, rows: Rows, offset: usize) -> [u32; 4] {
        // SAFETY: the caller vouches for them.
        unsafe { rows.read(0, offset) }
    }

    #[inline(always)]
    fn dots<const T: usize>(self, _: u32, numbers: &[u32], runs: [(&[u32], i32); T]) -> [u32; T] {
        runs.map(|(run, start)| {
            let pairs = cast_slice::<_, u8>(numbers).iter().zip(cast_slice::<_, i8>(run));
            let products = pairs.map(|(&number, &byte)| i32::from(number) * i32::from(byte));
            products.fold(start, i32::wrapping_add) as u32
        })
    }
}
