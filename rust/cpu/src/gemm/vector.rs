//! The registers in which products are summed.
//!
//! A kernel is written once over [`Vector`]. The compiler cannot be relied on to keep so many sums in
//! registers if it has to find the vectors itself.

use crate::access::element::Element;

/// A register of numbers. Its methods need the instructions that its type belongs to.
pub(crate) trait Vector: Copy {
    type Element: Element;
    const LANES: usize = size_of::<Self>() / size_of::<Self::Element>();

    unsafe fn splat(value: Self::Element) -> Self;
    unsafe fn plus(self, other: Self) -> Self;
    unsafe fn times_plus(self, factor: Self, addend: Self) -> Self;
}

macro_rules! vectors {
    ($($type:ty, $element:ty: $splat:expr, $plus:expr, $times_plus:expr;)+) => {$(
        #[allow(unused_unsafe, clippy::redundant_closure_call, reason = "some are intrinsics, and some closures")]
        impl Vector for $type {
            type Element = $element;

            #[inline(always)]
            unsafe fn splat(value: $element) -> Self {
                // SAFETY: the caller has the instructions.
                unsafe { $splat(value) }
            }

            #[inline(always)]
            unsafe fn plus(self, other: Self) -> Self {
                // SAFETY: the caller has the instructions.
                unsafe { $plus(self, other) }
            }

            #[inline(always)]
            unsafe fn times_plus(self, factor: Self, addend: Self) -> Self {
                // SAFETY: the caller has the instructions.
                unsafe { $times_plus(self, factor, addend) }
            }
        }
    )+};
}

#[cfg(target_arch = "aarch64")]
pub(crate) use std::arch::aarch64 as arch;
#[cfg(target_arch = "x86_64")]
pub(crate) use std::arch::x86_64 as arch;

#[cfg(target_arch = "x86_64")]
vectors! {
    arch::__m256, f32: arch::_mm256_set1_ps, arch::_mm256_add_ps, in_order_ps;
    arch::__m256d, f64: arch::_mm256_set1_pd, arch::_mm256_add_pd, in_order_pd;
    arch::__m512, f32: arch::_mm512_set1_ps, arch::_mm512_add_ps, arch::_mm512_fmadd_ps;
    arch::__m512d, f64: arch::_mm512_set1_pd, arch::_mm512_add_pd, arch::_mm512_fmadd_pd;
    arch::__m256i, i32: arch::_mm256_set1_epi32, arch::_mm256_add_epi32,
        |a, b, c| arch::_mm256_add_epi32(arch::_mm256_mullo_epi32(a, b), c);
    arch::__m512i, i32: arch::_mm512_set1_epi32, arch::_mm512_add_epi32,
        |a, b, c| arch::_mm512_add_epi32(arch::_mm512_mullo_epi32(a, b), c);
    Shorts<arch::__m256i>, i16: |x| Shorts(arch::_mm256_set1_epi16(x)),
        |Shorts(a), Shorts(b)| Shorts(arch::_mm256_add_epi16(a, b)),
        |Shorts(a), Shorts(b), Shorts(c)| Shorts(arch::_mm256_add_epi16(arch::_mm256_mullo_epi16(a, b), c));
    Shorts<arch::__m512i>, i16: |x| Shorts(arch::_mm512_set1_epi16(x)),
        |Shorts(a), Shorts(b)| Shorts(arch::_mm512_add_epi16(a, b)),
        |Shorts(a), Shorts(b), Shorts(c)| Shorts(arch::_mm512_add_epi16(arch::_mm512_mullo_epi16(a, b), c));
}

/// A register of integers, taken as 16 bits each.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Shorts<R>(R);

/// Fused multiply-adds that stay in the order written. The kernel needs all but one of AVX2's
/// registers, and a compiler that is free to move these runs out of them.
#[cfg(target_arch = "x86_64")]
macro_rules! in_order {
    ($($name:ident, $type:ty: $instruction:literal;)+) => {$(
        #[inline]
        #[target_feature(enable = "avx2,fma")]
        fn $name(a: $type, b: $type, mut sum: $type) -> $type {
            // SAFETY: it only computes in registers.
            unsafe {
                std::arch::asm!($instruction, inout(ymm_reg) sum, in(ymm_reg) a, in(ymm_reg) b, options(nomem, nostack, preserves_flags));
            }
            sum
        }
    )+};
}

#[cfg(target_arch = "x86_64")]
in_order! {
    in_order_ps, arch::__m256: "vfmadd231ps {}, {}, {}";
    in_order_pd, arch::__m256d: "vfmadd231pd {}, {}, {}";
}

#[cfg(target_arch = "aarch64")]
vectors! {
    arch::float32x4_t, f32: arch::vdupq_n_f32, arch::vaddq_f32, |a, b, c| arch::vfmaq_f32(c, a, b);
    arch::float64x2_t, f64: arch::vdupq_n_f64, arch::vaddq_f64, |a, b, c| arch::vfmaq_f64(c, a, b);
    arch::int16x8_t, i16: arch::vdupq_n_s16, arch::vaddq_s16, |a, b, c| arch::vmlaq_s16(c, a, b);
    arch::int32x4_t, i32: arch::vdupq_n_s32, arch::vaddq_s32, |a, b, c| arch::vmlaq_s32(c, a, b);
}

#[cfg(not(target_arch = "aarch64"))]
impl<T: Element, const N: usize> Vector for [T; N] {
    type Element = T;

    #[inline(always)]
    unsafe fn splat(value: T) -> Self {
        [value; N]
    }

    #[inline(always)]
    unsafe fn plus(self, other: Self) -> Self {
        std::array::from_fn(|i| self[i].plus(other[i]))
    }

    #[inline(always)]
    unsafe fn times_plus(self, factor: Self, addend: Self) -> Self {
        std::array::from_fn(|i| self[i].times(factor[i]).plus(addend[i]))
    }
}

/// A register of 32-bit sums. Its factors are words of four bytes, and a product is their dot product.
/// The bytes of `self` are signed. Those of the other factor are signed only in NEON.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Dots<R>(R);

vectors! {
    Dots<[i32; 4]>, i32: |x| Dots([x; 4]),
        |Dots::<[i32; 4]>(a), Dots::<[i32; 4]>(b)| Dots(std::array::from_fn(|i| a[i].wrapping_add(b[i]))),
        |Dots::<[i32; 4]>(a), Dots::<[i32; 4]>(b), Dots::<[i32; 4]>(c)| Dots(std::array::from_fn(|i| plain_dot(a[i], b[i], c[i])));
}

#[inline(always)]
fn plain_dot(signed: i32, unsigned: i32, sum: i32) -> i32 {
    let pairs = signed.to_ne_bytes().into_iter().zip(unsigned.to_ne_bytes());
    pairs.fold(sum, |sum, (a, b)| sum.wrapping_add(i32::from(a as i8) * i32::from(b)))
}

#[cfg(target_arch = "x86_64")]
vectors! {
    Dots<arch::__m512i>, i32: |x| Dots(arch::_mm512_set1_epi32(x)),
        |Dots(a), Dots(b)| Dots(arch::_mm512_add_epi32(a, b)),
        |Dots(a), Dots(b), Dots(c)| Dots(arch::_mm512_dpbusd_epi32(c, b, a));
    // The one instruction that multiplies bytes would saturate, so the even and the odd ones are widened.
    Dots<arch::__m256i>, i32: |x| Dots(arch::_mm256_set1_epi32(x)),
        |Dots(a), Dots(b)| Dots(arch::_mm256_add_epi32(a, b)),
        |Dots(a), Dots(b), Dots(c)| {
            let low = arch::_mm256_srai_epi16::<8>(arch::_mm256_slli_epi16::<8>(a));
            let even = arch::_mm256_madd_epi16(low, arch::_mm256_and_si256(b, arch::_mm256_set1_epi16(0xFF)));
            let odd = arch::_mm256_madd_epi16(arch::_mm256_srai_epi16::<8>(a), arch::_mm256_srli_epi16::<8>(b));
            Dots(arch::_mm256_add_epi32(c, arch::_mm256_add_epi32(even, odd)))
        };
}

#[cfg(target_arch = "aarch64")]
vectors! {
    Dots<arch::int32x4_t>, i32: |x| Dots(arch::vdupq_n_s32(x)),
        |Dots(a), Dots(b)| Dots(arch::vaddq_s32(a, b)),
        |Dots(a), Dots(b), Dots(c)| Dots(signed_dots(a, b, c));
}

#[cfg(target_arch = "aarch64")]
#[inline]
#[target_feature(enable = "dotprod")]
fn signed_dots(
    a: arch::int32x4_t,
    b: arch::int32x4_t,
    mut sum: arch::int32x4_t,
) -> arch::int32x4_t {
    // SAFETY: it only computes in registers.
    unsafe {
        std::arch::asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sum, in(vreg) a, in(vreg) b, options(pure, nomem, nostack, preserves_flags));
    }
    sum
}

/// Lets a closure that is bound to a name have an attribute.
#[inline(always)]
pub(crate) fn inlined<F>(closure: F) -> F {
    closure
}
