//! The two floats that kernels compute in, and what generic code needs of them.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::access::element::Element;

/// `f32` or `f64`.
pub(crate) trait Real:
    Element
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const FRACTION_BITS: u32;
    const SMALLEST_NORMAL: Self;
    /// Beyond plus or minus this, `exp` overflows or vanishes.
    const EXP_RANGE: f64;
    /// How many terms of each series reach full precision.
    const EXP_TERMS: usize;
    const LOG_TERMS: usize;
    /// `ln 2` as a part whose product with any exponent is exact, and the rest.
    const LN_2: (f64, f64);

    fn of(value: f64) -> Self;
    fn to_f64(self) -> f64;
    fn with_sign_of(self, other: Self) -> Self;
    fn root(self) -> Self;
    /// Whether a bit is set in the integer that was added to [`rounder`] to give `self`.
    fn has_bit(self, bit: u32) -> bool;
    /// `2^n`, for the normal exponent `n` that was added to [`rounder`] to give `self`.
    fn power_of_two(self) -> Self;
    /// Two normal numbers whose product is [`Self::power_of_two`], for twice its range of `n`.
    fn power_of_two_halves(self) -> (Self, Self);
    /// The `m` in `[√½, √2)` and the `n` for which this positive normal number is `m * 2^n`.
    fn decompose(self) -> (Self, Self);

    /// Whether it is infinite or NaN, as a sum is once it has overflowed. It takes no branch.
    #[inline(always)]
    fn is_out_of_range(self) -> bool {
        self.is_nan() | (self.magnitude() == Self::HIGHEST)
    }
}

macro_rules! real {
    ($type:ident, $bits:ty, $range:expr, $terms:expr, $ln_2:expr) => {
        impl Real for $type {
            const FRACTION_BITS: u32 = $type::MANTISSA_DIGITS - 1;
            const SMALLEST_NORMAL: Self = $type::MIN_POSITIVE;
            const EXP_RANGE: f64 = $range;
            const EXP_TERMS: usize = $terms.0;
            const LOG_TERMS: usize = $terms.1;
            const LN_2: (f64, f64) = $ln_2;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $type
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn with_sign_of(self, other: Self) -> Self {
                self.copysign(other)
            }

            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn has_bit(self, bit: u32) -> bool {
                self.to_bits() & 1 << bit != 0
            }

            #[inline(always)]
            fn power_of_two(self) -> Self {
                let one = Self::of(1.0).to_bits();
                Self::from_bits((self.to_bits() << Self::FRACTION_BITS).wrapping_add(one))
            }

            #[inline(always)]
            fn power_of_two_halves(self) -> (Self, Self) {
                let half = self.to_bits() >> 1;
                let rest = self.to_bits().wrapping_sub(half);
                (Self::from_bits(half).power_of_two(), Self::from_bits(rest).power_of_two())
            }

            #[inline(always)]
            fn decompose(self) -> (Self, Self) {
                let (one, low) =
                    (Self::of(1.0).to_bits(), std::$type::consts::FRAC_1_SQRT_2.to_bits());
                // Adding this carries into the exponent exactly when the fraction is past √2.
                let shifted = self.to_bits().wrapping_add(one - low);
                let fraction_mask: $bits = (1 << Self::FRACTION_BITS) - 1;
                let as_float = |n: $bits| {
                    Self::from_bits(rounder::<Self>().to_bits() | n >> Self::FRACTION_BITS)
                };
                (
                    Self::from_bits((shifted & fraction_mask) + low),
                    as_float(shifted) - as_float(one),
                )
            }
        }
    };
}

real!(f32, u32, 105.0, (6, 4), (0.693_145_751_953_125, 1.428_606_820_309_417_3e-6));
real!(f64, u64, 746.0, (12, 10), (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10));

/// 2 to a `power` from -1022 to 1023.
#[inline(always)]
pub(crate) const fn two_to(power: i32) -> f64 {
    f64::from_bits(((1023 + power) as u64) << 52)
}

/// A number so large that adding it rounds to an integer, which then sits in the low bits.
#[inline(always)]
pub(crate) fn rounder<T: Real>() -> T {
    T::of((3u64 << (T::FRACTION_BITS - 1)) as f64)
}
