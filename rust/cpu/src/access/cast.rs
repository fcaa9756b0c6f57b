//! Converting runs of elements from one dtype to another.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use tenure_backend::number_bits;
use tenure_ir::{DType, Number};
use tenure_memory::Array;

pub(crate) use super::convert::Cast;
use super::convert::convert;
use crate::access::element::{with_type, with_width};
use crate::access::halves;

/// The kernel between two dtypes, or `None` if the bits stay as they are.
#[inline]
pub(crate) fn between(from: DType, to: DType) -> Option<Cast> {
    let same_bits = from == to || (!from.is_float() && to.is_integer() && from.size() == to.size());
    (!same_bits).then(|| halves::cast(from, to).unwrap_or_else(|| kernel(from, to)))
}

/// As [`between`], with a copy where that has no kernel.
pub(crate) fn or_copy(from: DType, to: DType) -> Cast {
    between(from, to).unwrap_or(<[u8]>::copy_from_slice)
}

fn kernel(from: DType, to: DType) -> Cast {
    use DType::*;
    match (from, to) {
        // These use the processor's conversion instructions, where it has them.
        (Float16, Float32) => {
            |out, x| cast_slice::<_, f16>(x).convert_to_f32_slice(cast_slice_mut(out))
        }
        (Float32, Float16) => {
            |out, x| cast_slice_mut::<_, f16>(out).convert_from_f32_slice(cast_slice(x))
        }
        _ => with_type!(from, S => from_type::<S>(to);
            Int8 => i8, Int16 => i16, Int32 => i32, Int64 => i64,
            Bool | UInt8 => u8, UInt16 => u16, UInt32 => u32, UInt64 => u64,
            Float16 => f16, BFloat16 => bf16, Float32 => f32, Float64 => f64),
    }
}

fn from_type<S: Castable>(to: DType) -> Cast {
    use DType::*;
    match to {
        Bool => |out, x| convert(out, x, |x: S| u8::from(x.is_nonzero())),
        Int8 | UInt8 => |out, x| convert(out, x, |x: S| x.to_i32() as i8),
        Int16 | UInt16 => |out, x| convert(out, x, |x: S| x.to_i32() as i16),
        Int32 => |out, x| convert(out, x, S::to_i32),
        UInt32 => |out, x| convert(out, x, |x: S| x.to_i64() as u32),
        Int64 => |out, x| convert(out, x, S::to_i64),
        UInt64 => |out, x| convert(out, x, S::to_u64),
        Float16 => |out, x| convert(out, x, |x: S| f16::from_f32(x.to_odd_f32())),
        BFloat16 => |out, x| convert(out, x, |x: S| bf16::from_f32(x.to_odd_f32())),
        Float32 => |out, x| convert(out, x, S::to_f32),
        Float64 => |out, x| convert(out, x, S::to_f64),
        Complex64 | Complex128 => unreachable!("a kernel sees only pairs of reals"),
    }
}

/// A word filled with copies of a number, converted to `dtype` and then to `widened`.
#[inline]
pub fn number(number: Number, dtype: DType, widened: DType) -> u64 {
    repeated(number_bits(number, dtype, widened), widened.size())
}

/// A word filled with copies of the element at `position` in the storage of `x`, as `dtype`. A
/// placeholder gives zeros.
pub(crate) fn element(x: &Array, position: usize, dtype: DType) -> u64 {
    if x.is_placeholder() {
        return 0;
    }
    let (width, mut bits) = (x.dtype().size(), 0u64);
    if x.dtype() == dtype {
        return repeated_bytes(&x.storage()[position * width..], width);
    }
    let out = &mut bytemuck::bytes_of_mut(&mut bits)[..dtype.size()];
    or_copy(x.dtype(), dtype)(out, &x.storage()[position * width..][..width]);
    repeated(bits, dtype.size())
}

/// A word filled with copies of the element of `width` bytes in the low end of `bits`.
#[inline]
fn repeated(bits: u64, width: usize) -> u64 {
    const ONES: [u64; 4] = [0x0101_0101_0101_0101, 0x0001_0001_0001_0001, 0x0000_0001_0000_0001, 1];
    (bits & u64::MAX >> (64 - 8 * width)) * ONES[width.ilog2() as usize]
}

/// As [`repeated`], for the element at the start of `bytes`.
#[inline]
pub(super) fn repeated_bytes(bytes: &[u8], width: usize) -> u64 {
    let bits =
        with_width!(width, T => bytemuck::pod_read_unaligned::<T>(&bytes[..size_of::<T>()]) as _);
    repeated(bits, width)
}

/// Integers wrap and floats drop their fraction, as in NumPy. NumPy leaves a float beyond the
/// target's range undefined; here it saturates to 32 or 64 bits and then wraps, and NaN gives 0.
trait Castable: Pod {
    fn is_nonzero(self) -> bool;
    fn to_i32(self) -> i32;
    fn to_i64(self) -> i64;
    fn to_u64(self) -> u64;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;

    /// Rounds to `f32` such that rounding again, to 16 bits, is as if done in one step: an inexact
    /// result is given an odd last bit, so it is never mistaken for a tie.
    #[inline(always)]
    fn to_odd_f32(self) -> f32 {
        if size_of::<Self>() <= 2 {
            return self.to_f32();
        }
        let (exact, near) = (self.to_f64(), self.to_f32());
        let overshot = f64::from(near).abs() > exact.abs();
        let inexact = overshot || f64::from(near).abs() < exact.abs();
        f32::from_bits((near.to_bits() - u32::from(overshot)) | u32::from(inexact))
    }
}

macro_rules! castable {
    ($($type:ty),* => |$x:ident| $value:expr, $to_int:ident, $float:ty) => {$(
        #[allow(clippy::unnecessary_cast, reason = "each type is also cast to itself")]
        impl Castable for $type {
            #[inline(always)]
            fn is_nonzero(self) -> bool { self != <Self as bytemuck::Zeroable>::zeroed() }
            #[inline(always)]
            fn to_i32(self) -> i32 { let $x = self; $to_int!($value, $float => i32) }
            #[inline(always)]
            fn to_i64(self) -> i64 { let $x = self; $to_int!($value, $float => i64) }
            #[inline(always)]
            fn to_u64(self) -> u64 {
                let $x = self;
                if self.to_i64() < 0 { self.to_i64() as u64 } else { $value as u64 }
            }
            #[inline(always)]
            fn to_f32(self) -> f32 { let $x = self; $value as f32 }
            #[inline(always)]
            fn to_f64(self) -> f64 { let $x = self; $value as f64 }
        }
    )*};
}

/// As `as` does, in steps that vectorise.
macro_rules! truncate {
    ($x:expr, $float:ty => $int:ty) => {{
        let (x, bound): ($float, _) = ($x, -(<$int>::MIN as $float));
        // SAFETY: it is finite, and within the range.
        let whole = unsafe { (if x.abs() < bound { x } else { 0.0 }).to_int_unchecked::<$int>() };
        let whole = if x >= bound { <$int>::MAX } else { whole };
        if x <= -bound { <$int>::MIN } else { whole }
    }};
}

macro_rules! wrap {
    ($x:expr, $_:ty => $int:ty) => {
        $x as $int
    };
}

castable!(i8, i16, i32, i64, u8, u16, u32, u64 => |x| x, wrap, ());
castable!(f32 => |x| x, truncate, f32);
castable!(f64 => |x| x, truncate, f64);
castable!(f16, bf16 => |x| f32::from(x), truncate, f32);

#[cfg(test)]
mod tests {
    use super::*;

    fn number_by_kernels(number: Number, dtype: DType, widened: DType) -> u64 {
        let step = |bits: u64, from: DType, to: DType| {
            let Some(cast) = between(from, to) else { return bits };
            let mut out = 0u64;
            cast(
                &mut bytemuck::bytes_of_mut(&mut out)[..to.size()],
                &bytemuck::bytes_of(&bits)[..from.size()],
            );
            out
        };
        let (bits, from) = match number {
            Number::Bool(value) => (value.into(), DType::Int64),
            Number::Int(value) => (value as u64, DType::Int64),
            Number::Float(value) => (value.to_bits(), DType::Float64),
        };
        step(step(bits, from, dtype), dtype, widened)
    }

    /// Each power of two with a tie of each float format above it, and the neighbours of those.
    fn edges() -> Vec<Number> {
        let mut floats = vec![0.0, 0.5, 2.5, 255.9, 65_519.9, 65_520.0, f64::MAX, f64::INFINITY];
        let mut ints = vec![0, i64::MAX];
        for (bits, odd) in [8, 11, 24, 53].into_iter().flat_map(|bits| [(bits, 1), (bits, 3)]) {
            let tie = 1.0 + f64::from(odd) * 0.5f64.powi(bits);
            floats.extend((-152..130).flat_map(|n| [1.0, 1.5, tie].map(|x| x * 2f64.powi(n))));
            ints.extend((0..63).map(|n| (1 << n) + ((1i64 << n) >> bits) * i64::from(odd)));
        }
        let floats = floats.into_iter().flat_map(|x: f64| [x.next_down(), x, x.next_up()]);
        let ints = ints.into_iter().flat_map(|x| [x - 1, x, x.saturating_add(1)]);
        (floats.flat_map(|x| [x, -x]).chain([f64::NAN]).map(Number::Float))
            .chain(ints.flat_map(|x| [x, -x]).chain([i64::MIN]).map(Number::Int))
            .chain([false, true].map(Number::Bool))
            .collect()
    }

    #[test]
    fn a_number_is_rounded_as_an_element_is() {
        for (value, dtype) in edges().into_iter().flat_map(|x| DType::REAL.map(|dtype| (x, dtype)))
        {
            let bits = 8 * dtype.size() as i32;
            let range = match dtype.kind() {
                tenure_ir::Kind::Signed => -2f64.powi(bits - 1)..2f64.powi(bits - 1),
                _ => 0.0..2f64.powi(bits),
            };
            if dtype.is_integer() && matches!(value, Number::Float(x) if !range.contains(&x)) {
                continue;
            }
            for widened in [dtype, dtype.widened()] {
                let want = repeated(number_by_kernels(value, dtype, widened), widened.size());
                assert_eq!(number(value, dtype, widened), want, "{value:?} as {dtype}, {widened}");
            }
        }
    }
}
