//! The 16-bit floats in vectors: their conversions, and arithmetic that converts as it goes.
//!
//! Other kernels get them widened a tile at a time, which for one cheap step triples the work.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{BinaryOp, DType};

use super::convert::{Cast, convert};
use crate::runtime::simd::vectorize;

/// Computes a run of elements from equally long runs of two operands.
type Arithmetic = fn(&mut [u8], [&[u8]; 2]);

#[inline(always)]
fn from_bfloat16(x: u16) -> f32 {
    f32::from_bits(u32::from(x) << 16)
}

/// Rounds to nearest, and a tie to even, in fewer vector steps than `half` takes.
#[inline(always)]
fn to_bfloat16(x: f32) -> u16 {
    let rounded = x.to_bits().wrapping_add(0x7fff + (x.to_bits() >> 16 & 1));
    (if x.is_nan() { x.to_bits() | 0x40_0000 } else { rounded } >> 16) as u16
}

/// The kernel from one of them to `float32` or back, if there is a quick one.
pub(crate) fn cast(from: DType, to: DType) -> Option<Cast> {
    use DType::*;
    Some(match (from, to) {
        (BFloat16, Float32) => |out, x| convert(out, x, from_bfloat16),
        (Float32, BFloat16) => |out, x| convert(out, x, to_bfloat16),
        #[cfg(target_arch = "x86_64")]
        (Float16, Float32) if crate::runtime::simd::has_avx2() => {
            // SAFETY: `simd` requires F16C of a processor that is to run AVX2 kernels.
            |out, x| unsafe { f16c::widen_all(out, x) }
        }
        #[cfg(target_arch = "x86_64")]
        (Float32, Float16) if crate::runtime::simd::has_avx2() => {
            // SAFETY: as above.
            |out, x| unsafe { f16c::narrow_all(out, x) }
        }
        _ => return None,
    })
}

/// A kernel for `op` that reads and writes `dtype` as it is stored, if there is one. An operand that
/// `is_number` is read as `float32`.
pub(crate) fn arithmetic(op: BinaryOp, dtype: DType, is_number: [bool; 2]) -> Option<Arithmetic> {
    macro_rules! built {
        ($f:expr) => {
            match is_number {
                [false, false] => in_dtype!(both => both, $f),
                [false, true] => in_dtype!([a, b] => [a, a], with_number(b, |n, x| $f(x, n))),
                [true, false] => in_dtype!([a, b] => [b, b], with_number(a, $f)),
                [true, true] => return None,
            }
        };
    }
    macro_rules! in_dtype {
        ($given:pat => $arrays:expr, $f:expr) => {
            match dtype {
                DType::BFloat16 => |out, $given| in_bfloat16(out, $arrays, $f),
                #[cfg(target_arch = "x86_64")]
                DType::Float16 if crate::runtime::simd::has_avx2() => {
                    // SAFETY: as in `cast`.
                    |out, $given| unsafe { f16c::combine(out, $arrays, $f) }
                }
                _ => return None,
            }
        };
    }
    Some(match op {
        BinaryOp::Add => built!(f32::add),
        BinaryOp::Subtract => built!(f32::sub),
        BinaryOp::Multiply => built!(f32::mul),
        BinaryOp::Divide => built!(f32::div),
        _ => return None,
    })
}

/// `f` of the number that `repeated` holds, and of the first of two elements.
#[inline(always)]
fn with_number<F: Fn(f32, f32) -> f32 + Copy>(
    repeated: &[u8],
    f: F,
) -> impl Fn(f32, f32) -> f32 + Copy + use<F> {
    let number = repeated.first_chunk().map_or(0.0, |&bytes| f32::from_ne_bytes(bytes));
    #[inline(always)]
    move |x, _| f(number, x)
}

#[inline(always)]
fn in_bfloat16(out: &mut [u8], operands: [&[u8]; 2], f: impl Fn(f32, f32) -> f32 + Copy) {
    // Taken in pairs, they need no shuffling between vectors of different widths.
    let ((pairs, last), [a, b]) = (out.as_chunks_mut::<4>(), operands);
    let one = move |a: u16, b: u16| to_bfloat16(f(from_bfloat16(a), from_bfloat16(b)));
    vectorize(
        #[inline(always)]
        |_| {
            // A number that is read through a reference might be written to, which stops vectorising.
            let (one, a, b) = (one, a, b);
            for ((out, a), b) in pairs.iter_mut().zip(a.as_chunks().0).zip(b.as_chunks().0) {
                let (a, b) = (u32::from_ne_bytes(*a), u32::from_ne_bytes(*b));
                let (high, low) =
                    (one((a >> 16) as u16, (b >> 16) as u16), one(a as u16, b as u16));
                *out = (u32::from(high) << 16 | u32::from(low)).to_ne_bytes();
            }
        },
    );
    if let ([last], at) = (cast_slice_mut(last), 2 * pairs.len()) {
        *last = one(cast_slice(a)[at], cast_slice(b)[at]);
    }
}

/// `half` has these instructions too, but pays for a call on each vector.
#[cfg(target_arch = "x86_64")]
mod f16c {
    use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};

    use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};

    #[inline]
    #[target_feature(enable = "avx2,f16c")]
    fn widen(x: [u16; 8]) -> [f32; 8] {
        cast(_mm256_cvtph_ps(cast(x)))
    }

    #[inline]
    #[target_feature(enable = "avx2,f16c")]
    fn narrow(x: [f32; 8]) -> [u16; 8] {
        cast(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(x)))
    }

    #[target_feature(enable = "avx2,f16c")]
    pub(super) fn widen_all(out: &mut [u8], x: &[u8]) {
        by_eights(out, [x; 2], |x, _| widen(x));
    }

    #[target_feature(enable = "avx2,f16c")]
    pub(super) fn narrow_all(out: &mut [u8], x: &[u8]) {
        by_eights(out, [x; 2], |x, _| narrow(x));
    }

    #[target_feature(enable = "avx2,f16c")]
    pub(super) fn combine(out: &mut [u8], operands: [&[u8]; 2], f: impl Fn(f32, f32) -> f32) {
        by_eights(out, operands, |a, b| {
            let mut a = widen(a);
            a.iter_mut().zip(widen(b)).for_each(|(a, b)| *a = f(*a, b));
            narrow(a)
        });
    }

    #[inline(always)]
    fn by_eights<S: Pod, T: Pod>(
        out: &mut [u8],
        [a, b]: [&[u8]; 2],
        f: impl Fn([S; 8], [S; 8]) -> [T; 8],
    ) {
        let (out, rest) = cast_slice_mut::<_, T>(out).as_chunks_mut();
        let (a, b) = (cast_slice::<_, S>(a), cast_slice::<_, S>(b));
        for ((out, &a), &b) in out.iter_mut().zip(a.as_chunks().0).zip(b.as_chunks().0) {
            *out = f(a, b);
        }
        for (i, out) in (8 * out.len()..).zip(rest) {
            *out = f([a[i]; 8], [b[i]; 8])[0];
        }
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    /// Every 16-bit pattern meets another, and the count leaves a remainder.
    #[test]
    fn arithmetic_and_casts_round_as_half_does() {
        type Format = (DType, fn(u16) -> f32, fn(f32) -> u16);
        let formats: [Format; 2] = [
            (DType::Float16, |x| f16::from_bits(x).into(), |x| f16::from_f32(x).to_bits()),
            (DType::BFloat16, |x| bf16::from_bits(x).into(), |x| bf16::from_f32(x).to_bits()),
        ];
        let (a, b): (Vec<u16>, Vec<u16>) =
            (0..65_543u32).map(|i| (i as u16, (i * 40_503) as u16)).unzip();
        for (dtype, widen, narrow) in formats {
            let (Some(divide), Some(up), Some(down)) = (
                arithmetic(BinaryOp::Divide, dtype, [false; 2]),
                cast(dtype, DType::Float32),
                cast(DType::Float32, dtype),
            ) else {
                continue;
            };
            let exact: Vec<f32> = a.iter().zip(&b).map(|(&a, &b)| widen(a) / widen(b)).collect();
            let (mut quotients, mut rounded, mut wide) = (a.clone(), a.clone(), exact.clone());
            divide(cast_slice_mut(&mut quotients), [cast_slice(&a), cast_slice(&b)]);
            down(cast_slice_mut(&mut rounded), cast_slice(&exact));
            up(cast_slice_mut(&mut wide), cast_slice(&a));
            let same = |x: f32, y: f32| x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan());
            for i in 0..a.len() {
                let want = widen(narrow(exact[i]));
                assert!(
                    same(widen(quotients[i]), want) && same(widen(rounded[i]), want),
                    "{dtype} {i}"
                );
                assert!(same(wide[i], widen(a[i])), "{dtype} {i}");
            }
        }
    }
}
