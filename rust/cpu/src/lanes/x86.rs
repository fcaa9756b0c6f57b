//! The lanes of AVX2 and of AVX-512.

use std::arch::x86_64::*;

use half::{bf16, f16};

use super::traits::{ByteJob, ByteLanes, FloatJob, FloatLanes, Lanes, Rows, intrinsics};
use crate::runtime::simd::{self, Level};

#[derive(Clone, Copy)]
struct Avx2;

#[derive(Clone, Copy)]
struct Avx512;

/// Two vectors of AVX-512, with VNNI. A load of inputs then serves two dot products, and loads would
/// otherwise be the limit.
#[derive(Clone, Copy)]
struct Vnni;

/// Runs `job`, or gives it back if there is only the baseline.
pub(super) fn with_floats<J: FloatJob>(job: J) -> Option<J> {
    #[target_feature(enable = "avx2,fma,f16c")]
    fn avx2(job: impl FloatJob) {
        job.run(Avx2);
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
    fn avx512(job: impl FloatJob) {
        job.run(Avx512);
    }

    match simd::level() {
        Level::Baseline => return Some(job),
        // SAFETY: the level has these features.
        Level::Avx2 => unsafe { avx2(job) },
        // SAFETY: likewise.
        Level::Avx512 => unsafe { avx512(job) },
    }
    None
}

/// As [`with_floats`].
pub(super) fn with_bytes<J: ByteJob>(job: J) -> Option<J> {
    #[target_feature(enable = "avx2,fma,f16c")]
    fn avx2(job: impl ByteJob) {
        job.run(Avx2);
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
    fn vnni(job: impl ByteJob) {
        job.run(Vnni);
    }

    match simd::level() {
        Level::Baseline => return Some(job),
        // SAFETY: the level has the other features.
        Level::Avx512 if is_x86_feature_detected!("avx512vnni") => unsafe { vnni(job) },
        // SAFETY: either level has these features.
        Level::Avx2 | Level::Avx512 => unsafe { avx2(job) },
    }
    None
}

/// Transposes the four by four words in each 128 bits of four vectors.
macro_rules! transposed {
    ($rows:expr, $low32:ident, $high32:ident, $low64:ident, $high64:ident) => {{
        let [a, b, c, d] = $rows;
        let (first, second) = ([$low32(a, b), $low32(c, d)], [$high32(a, b), $high32(c, d)]);
        [
            $low64(first[0], first[1]),
            $high64(first[0], first[1]),
            $low64(second[0], second[1]),
            $high64(second[0], second[1]),
        ]
    }};
}

impl Lanes for Avx2 {
    type Floats = __m256;

    intrinsics! {
        fn float(value: f32) -> __m256 = _mm256_set1_ps(value);
        fn times(a: __m256, b: __m256) -> __m256 = _mm256_mul_ps(a, b);
        fn times_plus(a: __m256, b: __m256, addend: __m256) -> __m256 = _mm256_fmadd_ps(a, b, addend);
    }
}

impl FloatLanes for Avx2 {
    const IS_ROOMY: bool = false;

    intrinsics! { unsafe
        fn load_f16(from: *const f16) -> __m256 = _mm256_cvtph_ps(_mm_loadu_si128(from.cast()));
        fn load_bf16(from: *const bf16) -> __m256 =
            _mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(_mm_loadu_si128(from.cast()))));
    }

    intrinsics! {
        fn sum_each(v: &[__m256; 16]) -> __m256 = {
            let low = _mm256_hadd_ps(_mm256_hadd_ps(v[0], v[1]), _mm256_hadd_ps(v[2], v[3]));
            let high = _mm256_hadd_ps(_mm256_hadd_ps(v[4], v[5]), _mm256_hadd_ps(v[6], v[7]));
            _mm256_add_ps(_mm256_blend_ps::<0xF0>(low, high), _mm256_permute2f128_ps::<0x21>(low, high))
        };
    }
}

impl ByteLanes for Avx2 {
    const HAS_LATENCY: bool = false;

    type Words = __m256i;

    intrinsics! {
        fn word(value: u32) -> __m256i = _mm256_set1_epi32(value as i32);
        fn and(a: __m256i, b: __m256i) -> __m256i = _mm256_and_si256(a, b);
        fn xor(a: __m256i, b: __m256i) -> __m256i = _mm256_xor_si256(a, b);
        fn left(x: __m256i, bits: u32) -> __m256i = _mm256_sllv_epi32(x, _mm256_set1_epi32(bits as i32));
        fn right(x: __m256i, bits: u32) -> __m256i = _mm256_srlv_epi32(x, _mm256_set1_epi32(bits as i32));
        fn right_signed(x: __m256i, bits: u32) -> __m256i = _mm256_srav_epi32(x, _mm256_set1_epi32(bits as i32));
        fn floats(x: __m256i) -> __m256 = _mm256_cvtepi32_ps(x);
        fn halves(x: __m256i) -> __m256 = {
            let low = _mm256_and_si256(x, _mm256_set1_epi32(0xFFFF));
            _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256::<1>(low)))
        };
    }

    #[inline(always)]
    unsafe fn columns(self, rows: Rows, offset: usize) -> [__m256i; 4] {
        // SAFETY: the caller vouches for the bytes, and `self` for the instructions.
        unsafe {
            let mut vectors = [_mm256_setzero_si256(); 4];
            for (row, vector) in vectors.iter_mut().enumerate() {
                *vector = _mm256_set_m128i(rows.read(row + 4, offset), rows.read(row, offset));
            }
            transposed!(
                vectors,
                _mm256_unpacklo_epi32,
                _mm256_unpackhi_epi32,
                _mm256_unpacklo_epi64,
                _mm256_unpackhi_epi64
            )
        }
    }

    #[inline(always)]
    fn dots<const T: usize>(
        self,
        bits: u32,
        numbers: &[__m256i],
        runs: [(&[u32], i32); T],
    ) -> [__m256i; T] {
        // So many pairs of products can be added up in 16 bits.
        let together = 1 << 7u32.saturating_sub(bits);
        let mut sums = [self.word(0); T];
        // SAFETY: `self` shows that the processor has these instructions.
        unsafe {
            for (sum, (run, start)) in sums.iter_mut().zip(runs) {
                *sum = _mm256_set1_epi32(if bits == 8 { 0 } else { start });
                let mut shorts = self.word(0);
                for (n, (&number, &bytes)) in numbers.iter().zip(run).enumerate() {
                    let (mut number, mut bytes) = (number, self.word(bytes));
                    if bits == 8 {
                        let signed = self.xor(number, self.word(0x8080_8080));
                        (number, bytes) =
                            (_mm256_abs_epi8(signed), _mm256_sign_epi8(bytes, signed));
                    }
                    shorts = _mm256_add_epi16(shorts, _mm256_maddubs_epi16(number, bytes));
                    if (n + 1) % together == 0 {
                        *sum =
                            _mm256_add_epi32(*sum, _mm256_madd_epi16(shorts, _mm256_set1_epi16(1)));
                        shorts = self.word(0);
                    }
                }
            }
        }
        sums
    }
}

impl Lanes for Avx512 {
    type Floats = __m512;

    intrinsics! {
        fn float(value: f32) -> __m512 = _mm512_set1_ps(value);
        fn times(a: __m512, b: __m512) -> __m512 = _mm512_mul_ps(a, b);
        fn times_plus(a: __m512, b: __m512, addend: __m512) -> __m512 = _mm512_fmadd_ps(a, b, addend);
    }
}

impl FloatLanes for Avx512 {
    const IS_ROOMY: bool = true;

    intrinsics! { unsafe
        fn load_f16(from: *const f16) -> __m512 = _mm512_cvtph_ps(_mm256_loadu_si256(from.cast()));
        fn load_bf16(from: *const bf16) -> __m512 =
            _mm512_castsi512_ps(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(_mm256_loadu_si256(from.cast()))));
    }

    intrinsics! {
        fn sum_each(vectors: &[__m512; 16]) -> __m512 = {
            // Each round adds neighbours in two vectors: first floats, and then runs of four.
            let mut v = *vectors;
            for count in [8, 4] {
                for n in 0..count {
                    let (a, b) = (v[2 * n], v[2 * n + 1]);
                    v[n] = _mm512_add_ps(_mm512_shuffle_ps::<0x88>(a, b), _mm512_shuffle_ps::<0xDD>(a, b));
                }
            }
            for count in [2, 1] {
                for n in 0..count {
                    let (a, b) = (v[2 * n], v[2 * n + 1]);
                    v[n] = _mm512_add_ps(_mm512_shuffle_f32x4::<0x88>(a, b), _mm512_shuffle_f32x4::<0xDD>(a, b));
                }
            }
            v[0]
        };
    }
}

/// Applies an intrinsic to the first vector of each operand, and then to the second.
macro_rules! both {
    ($intrinsic:ident($($operand:expr),+)) => { [$intrinsic($($operand[0]),+), $intrinsic($($operand[1]),+)] };
}

type Floats = [__m512; 2];
type Words = [__m512i; 2];

impl Lanes for Vnni {
    type Floats = Floats;

    intrinsics! {
        fn float(value: f32) -> Floats = [_mm512_set1_ps(value); 2];
        fn times(a: Floats, b: Floats) -> Floats = both!(_mm512_mul_ps(a, b));
        fn times_plus(a: Floats, b: Floats, addend: Floats) -> Floats = both!(_mm512_fmadd_ps(a, b, addend));
    }
}

impl ByteLanes for Vnni {
    type Words = Words;

    intrinsics! {
        fn word(value: u32) -> Words = [_mm512_set1_epi32(value as i32); 2];
        fn and(a: Words, b: Words) -> Words = both!(_mm512_and_si512(a, b));
        fn xor(a: Words, b: Words) -> Words = both!(_mm512_xor_si512(a, b));
        fn left(x: Words, bits: u32) -> Words = both!(_mm512_sllv_epi32(x, Vnni.word(bits)));
        fn right(x: Words, bits: u32) -> Words = both!(_mm512_srlv_epi32(x, Vnni.word(bits)));
        fn right_signed(x: Words, bits: u32) -> Words = both!(_mm512_srav_epi32(x, Vnni.word(bits)));
        fn floats(x: Words) -> Floats = both!(_mm512_cvtepi32_ps(x));
        fn halves(x: Words) -> Floats = both!(_mm512_cvtph_ps(both!(_mm512_cvtepi32_epi16(x))));
    }

    #[inline(always)]
    unsafe fn columns(self, rows: Rows, offset: usize) -> [Words; 4] {
        let later = Rows { first: rows.first.wrapping_add(16 * rows.stride), ..rows };
        // SAFETY: the caller vouches for the bytes, and `self` for the instructions.
        let (a, b) = unsafe { (sixteen_columns(rows, offset), sixteen_columns(later, offset)) };
        [[a[0], b[0]], [a[1], b[1]], [a[2], b[2]], [a[3], b[3]]]
    }

    #[inline(always)]
    fn dots<const T: usize>(
        self,
        _: u32,
        numbers: &[Words],
        runs: [(&[u32], i32); T],
    ) -> [Words; T] {
        let mut sums = [self.word(0); T];
        for (sum, (_, start)) in sums.iter_mut().zip(runs) {
            *sum = self.word(start as u32);
        }
        for (n, &number) in numbers.iter().enumerate() {
            for (sum, (run, _)) in sums.iter_mut().zip(runs) {
                // SAFETY: `self` shows that the processor has this instruction.
                *sum = unsafe { both!(_mm512_dpbusd_epi32(sum, number, self.word(run[n]))) };
            }
        }
        sums
    }
}

/// As [`ByteLanes::columns`], for one vector of AVX-512.
#[inline(always)]
unsafe fn sixteen_columns(rows: Rows, offset: usize) -> [__m512i; 4] {
    // SAFETY: the caller vouches for the bytes and the instructions.
    unsafe {
        let mut vectors = [_mm512_setzero_si512(); 4];
        for (row, vector) in vectors.iter_mut().enumerate() {
            let first = rows.first.add(row * rows.stride + offset);
            *vector = four_rows(first, 4 * rows.stride, first.add(12 * rows.stride));
        }
        transposed!(
            vectors,
            _mm512_unpacklo_epi32,
            _mm512_unpackhi_epi32,
            _mm512_unpacklo_epi64,
            _mm512_unpackhi_epi64
        )
    }
}

/// The 16 bytes at `first`, at one and two `strides` on, and at `last`. Straight from memory these are
/// blends, but the compiler would choose shuffles, which only one port can run.
#[inline]
#[target_feature(enable = "avx512f")]
unsafe fn four_rows(first: *const u8, stride: usize, last: *const u8) -> __m512i {
    let rows;
    // SAFETY: the caller vouches for the bytes.
    unsafe {
        std::arch::asm!(
            "vbroadcasti32x4 {rows}, [{first}]",
            "vbroadcasti32x4 {rows} {{{second}}}, [{first} + {stride}]",
            "vbroadcasti32x4 {rows} {{{third}}}, [{first} + 2 * {stride}]",
            "vbroadcasti32x4 {rows} {{{fourth}}}, [{last}]",
            rows = out(zmm_reg) rows,
            first = in(reg) first,
            stride = in(reg) stride,
            last = in(reg) last,
            second = in(kreg) 0x00F0u16,
            third = in(kreg) 0x0F00u16,
            fourth = in(kreg) 0xF000u16,
            options(pure, readonly, nostack, preserves_flags),
        );
    }
    rows
}
