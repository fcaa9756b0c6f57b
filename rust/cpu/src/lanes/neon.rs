//! The lanes of NEON.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use half::{bf16, f16};

use super::traits::{ByteJob, ByteLanes, FloatLanes, Lanes, Rows, intrinsics};

/// The parameter says whether it has dot products.
#[derive(Clone, Copy)]
pub(super) struct Neon<const DOT: bool>(());

impl Neon<false> {
    pub(super) const BASELINE: Self = Self(());
}

/// Runs `job`, or gives it back if the processor has no dot products.
pub(super) fn with_bytes<J: ByteJob>(job: J) -> Option<J> {
    #[target_feature(enable = "dotprod")]
    fn with_dots(job: impl ByteJob) {
        job.run(Neon::<true>(()));
    }

    if !is_aarch64_feature_detected!("dotprod") {
        return Some(job);
    }
    // SAFETY: it has just been detected.
    unsafe { with_dots(job) };
    None
}

impl<const DOT: bool> Lanes for Neon<DOT> {
    type Floats = float32x4_t;

    intrinsics! {
        fn float(value: f32) -> float32x4_t = vdupq_n_f32(value);
        fn times(a: float32x4_t, b: float32x4_t) -> float32x4_t = vmulq_f32(a, b);
        fn times_plus(a: float32x4_t, b: float32x4_t, addend: float32x4_t) -> float32x4_t = vfmaq_f32(addend, a, b);
    }
}

impl FloatLanes for Neon<false> {
    const IS_ROOMY: bool = true;

    intrinsics! { unsafe
        fn load_f16(from: *const f16) -> float32x4_t = widen(vld1_u16(from.cast()));
        fn load_bf16(from: *const bf16) -> float32x4_t = vreinterpretq_f32_u32(vshll_n_u16::<16>(vld1_u16(from.cast())));
    }

    intrinsics! {
        fn sum_each(v: &[float32x4_t; 16]) -> float32x4_t = vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3]));
    }
}

impl ByteLanes for Neon<true> {
    type Words = uint32x4_t;

    intrinsics! {
        fn word(value: u32) -> uint32x4_t = vdupq_n_u32(value);
        fn and(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t = vandq_u32(a, b);
        fn xor(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t = veorq_u32(a, b);
        fn left(x: uint32x4_t, bits: u32) -> uint32x4_t = vshlq_u32(x, vdupq_n_s32(bits as i32));
        fn right(x: uint32x4_t, bits: u32) -> uint32x4_t = vshlq_u32(x, vdupq_n_s32(-(bits as i32)));
        fn right_signed(x: uint32x4_t, bits: u32) -> uint32x4_t =
            vreinterpretq_u32_s32(vshlq_s32(vreinterpretq_s32_u32(x), vdupq_n_s32(-(bits as i32))));
        fn floats(x: uint32x4_t) -> float32x4_t = vcvtq_f32_s32(vreinterpretq_s32_u32(x));
        fn halves(x: uint32x4_t) -> float32x4_t = widen(vmovn_u32(x));
    }

    #[inline(always)]
    unsafe fn columns(self, rows: Rows, offset: usize) -> [uint32x4_t; 4] {
        // SAFETY: the caller vouches for the bytes.
        unsafe {
            let even = vzipq_u32(rows.read(0, offset), rows.read(2, offset));
            let odd = vzipq_u32(rows.read(1, offset), rows.read(3, offset));
            let (first, second) = (vzipq_u32(even.0, odd.0), vzipq_u32(even.1, odd.1));
            [first.0, first.1, second.0, second.1]
        }
    }

    #[inline(always)]
    fn dots<const T: usize>(
        self,
        bits: u32,
        numbers: &[uint32x4_t],
        runs: [(&[u32], i32); T],
    ) -> [uint32x4_t; T] {
        let mut sums = runs.map(|(_, start)| self.word(if bits == 8 { 0 } else { start as u32 }));
        let sign = self.word(if bits == 8 { 0x8080_8080 } else { 0 });
        for (n, four) in numbers.as_chunks::<4>().0.iter().enumerate() {
            let four = four.map(|number| self.xor(number, sign));
            for (sum, (run, _)) in sums.iter_mut().zip(runs) {
                // SAFETY: `self` shows that the processor has dot products.
                *sum = unsafe { add_dots(*sum, four, bytemuck::cast(run.as_chunks::<4>().0[n])) };
            }
        }
        sums
    }
}

/// Converts four of `float16`.
#[inline(always)]
fn widen(halves: uint16x4_t) -> float32x4_t {
    let wide;
    // SAFETY: it only computes in registers, with an instruction that every AArch64 processor has.
    unsafe {
        asm!("fcvtl {:v}.4s, {:v}.4h", lateout(vreg) wide, in(vreg) halves, options(pure, nomem, nostack))
    };
    wide
}

/// Adds the signed products of each of four vectors with its own word of `bytes`.
#[inline]
#[target_feature(enable = "dotprod")]
fn add_dots(mut sum: uint32x4_t, [a, b, c, d]: [uint32x4_t; 4], bytes: uint32x4_t) -> uint32x4_t {
    // SAFETY: it only computes in registers.
    unsafe {
        asm!(
            "sdot {sum:v}.4s, {a:v}.16b, {bytes:v}.4b[0]",
            "sdot {sum:v}.4s, {b:v}.16b, {bytes:v}.4b[1]",
            "sdot {sum:v}.4s, {c:v}.16b, {bytes:v}.4b[2]",
            "sdot {sum:v}.4s, {d:v}.16b, {bytes:v}.4b[3]",
            sum = inout(vreg) sum,
            a = in(vreg) a,
            b = in(vreg) b,
            c = in(vreg) c,
            d = in(vreg) d,
            bytes = in(vreg) bytes,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}
