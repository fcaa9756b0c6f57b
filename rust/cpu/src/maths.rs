//! Transcendental functions without branches or tables, so that a loop over one vectorises.
//!
//! Each is written once for `f32` and `f64`. The stated errors hold with and without a fused
//! multiply-add, and the tests below check them.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::element::Element;
use crate::simd::Fused;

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
    fn with_sign_of(self, other: Self) -> Self;
    /// `self * factor + addend`.
    fn times_plus(self, fused: Fused, factor: Self, addend: Self) -> Self;
    /// `2^n`, for the normal exponent `n` that was added to [`rounder`] to give `self`.
    fn power_of_two(self) -> Self;
    /// Two normal numbers whose product is [`Self::power_of_two`], for twice its range of `n`.
    fn power_of_two_halves(self) -> (Self, Self);
    /// The `m` in `[√½, √2)` and the `n` for which this positive normal number is `m * 2^n`.
    fn decompose(self) -> (Self, Self);
}

macro_rules! real {
    ($type:ident, $bits:ty, $range:expr, $exp_terms:expr, $log_terms:expr, $ln_2:expr) => {
        impl Real for $type {
            const FRACTION_BITS: u32 = $type::MANTISSA_DIGITS - 1;
            const SMALLEST_NORMAL: Self = $type::MIN_POSITIVE;
            const EXP_RANGE: f64 = $range;
            const EXP_TERMS: usize = $exp_terms;
            const LOG_TERMS: usize = $log_terms;
            const LN_2: (f64, f64) = $ln_2;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $type
            }

            #[inline(always)]
            fn with_sign_of(self, other: Self) -> Self {
                self.copysign(other)
            }

            #[inline(always)]
            fn times_plus(self, fused: Fused, factor: Self, addend: Self) -> Self {
                if fused.0 { self.mul_add(factor, addend) } else { self * factor + addend }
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

real!(f32, u32, 105.0, 6, 4, (0.693_145_751_953_125, 1.428_606_820_309_417_3e-6));
real!(f64, u64, 746.0, 12, 10, (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10));

/// A number so large that adding it rounds to an integer, which then sits in the low bits.
#[inline(always)]
fn rounder<T: Real>() -> T {
    T::of((3u64 << (T::FRACTION_BITS - 1)) as f64)
}

/// `1/2!`, `1/3!`, ...: the series of `(exp(r) - 1 - r) / r²`.
const EXP_SERIES: [f64; 12] = {
    let (mut series, mut factorial, mut i) = ([0.0; 12], 1.0, 0);
    while i < series.len() {
        factorial *= (i + 2) as f64;
        series[i] = 1.0 / factorial;
        i += 1;
    }
    series
};

/// `2/3`, `2/5`, ...: the series of `(2 atanh(s) / s - 2) / s²` in `s²`.
const LOG_SERIES: [f64; 10] = {
    let (mut series, mut i) = ([0.0; 10], 0);
    while i < series.len() {
        series[i] = 2.0 / (2 * i + 3) as f64;
        i += 1;
    }
    series
};

#[inline(always)]
fn polynomial<T: Real>(fused: Fused, coefficients: &[f64], x: T) -> T {
    let mut sum = T::of(coefficients[coefficients.len() - 1]);
    for i in (0..coefficients.len() - 1).rev() {
        sum = sum.times_plus(fused, x, T::of(coefficients[i]));
    }
    sum
}

/// `x`, or `limit` if that is less. NaN stays.
#[inline(always)]
fn at_most<T: Real>(x: T, limit: f64) -> T {
    if T::of(limit) < x { T::of(limit) } else { x }
}

/// The `q` and the `n` (plus [`rounder`]) for which `exp(x)` is `(1 + q) * 2^n`.
#[inline(always)]
fn exp_parts<T: Real>(fused: Fused, x: T) -> (T, T) {
    let rounded = x.times_plus(fused, T::of(std::f64::consts::LOG2_E), rounder());
    let n = rounded - rounder();
    let r = n.times_plus(fused, T::of(-T::LN_2.1), n.times_plus(fused, T::of(-T::LN_2.0), x));
    (polynomial(fused, &EXP_SERIES[..T::EXP_TERMS], r).times_plus(fused, r * r, r), rounded)
}

/// `e^x`, within 1.5 ULP.
#[inline(always)]
pub(crate) fn exp<T: Real>(fused: Fused, x: T) -> T {
    let floor = T::of(-T::EXP_RANGE);
    let (q, n) = exp_parts(fused, at_most(if floor > x { floor } else { x }, T::EXP_RANGE));
    // Scaling in two steps lets the result overflow, or round to a subnormal, by itself.
    let (first, second) = n.power_of_two_halves();
    q.times_plus(fused, first, first) * second
}

/// The hyperbolic tangent, within 3 ULP.
#[inline(always)]
pub(crate) fn tanh<T: Real>(fused: Fused, x: T) -> T {
    let (q, n) = exp_parts(fused, at_most(x.magnitude(), 20.0) * T::of(2.0));
    // `exp(2|x|) - 1`, with no cancellation near zero.
    let scale = n.power_of_two();
    let grown = q.times_plus(fused, scale, scale - T::of(1.0));
    (grown / (grown + T::of(2.0))).with_sign_of(x)
}

/// `1 / (1 + e^-x)`, within 3 ULP, in the far negative tail too.
#[inline(always)]
pub(crate) fn sigmoid<T: Real>(fused: Fused, x: T) -> T {
    let small = exp(fused, -x.magnitude());
    (if x < T::ZERO { small } else { T::of(1.0) }) / (T::of(1.0) + small)
}

/// The natural logarithm, within 1.5 ULP.
#[inline(always)]
pub(crate) fn log<T: Real>(fused: Fused, x: T) -> T {
    let subnormal = x < T::SMALLEST_NORMAL;
    let (m, n) = (if subnormal { x * T::of((1u64 << 60) as f64) } else { x }).decompose();
    let n = if subnormal { n - T::of(60.0) } else { n };

    // log(1 + f) is 2 atanh(s). Written as `f` less a small term, its leading part is exact.
    let f = m - T::of(1.0);
    let s = f / (f + T::of(2.0));
    let tail = (s * s) * polynomial(fused, &LOG_SERIES[..T::LOG_TERMS], s * s);
    let correction = s.times_plus(fused, tail - f, n * T::of(T::LN_2.1));
    let finite = n.times_plus(fused, T::of(T::LN_2.0), f + correction);

    let special = if x == T::ZERO { T::LOWEST } else { x };
    let special = if x < T::ZERO { T::of(f64::NAN) } else { special };
    if (x > T::ZERO) & (x < T::HIGHEST) { finite } else { special }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact_sigmoid(x: f64) -> f64 {
        if x < 0.0 { libm::exp(x) / (1.0 + libm::exp(x)) } else { 1.0 / (1.0 + libm::exp(-x)) }
    }

    /// A name, our function, the reference and the stated error.
    type Case<T> = (&'static str, fn(Fused, T) -> T, fn(f64) -> f64, f64);

    fn cases<T: Real>() -> [Case<T>; 4] {
        [
            ("exp", exp, libm::exp, 1.5),
            ("log", log, libm::log, 1.5),
            ("tanh", tanh, libm::tanh, 3.0),
            ("sigmoid", sigmoid, exact_sigmoid, 3.0),
        ]
    }

    const SPECIALS: [f64; 7] = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

    #[test]
    fn f32_functions_keep_their_stated_error_over_the_whole_range() {
        let sweep = (0..=u32::MAX).step_by(1021).map(f32::from_bits);
        for x in sweep.chain(SPECIALS.map(|x| x as f32)) {
            for (name, ours, reference, bound) in cases::<f32>() {
                let exact = reference(x.into());
                let near = exact as f32;
                let ulp = f64::from(near.abs().next_up() - near.abs());
                for got in [ours(Fused(true), x), ours(Fused(false), x)] {
                    let same = got.to_bits() == near.to_bits() || (got.is_nan() && near.is_nan());
                    let close = exact != 0.0 && (f64::from(got) - exact).abs() <= bound * ulp;
                    assert!(same || close, "{name}({x:e}) = {got:e}, not {exact:e}");
                }
            }
        }
    }

    #[test]
    fn f64_functions_keep_their_stated_error_over_the_whole_range() {
        let sweep = (0..=u64::MAX).step_by((1 << 44) + 12_345_678_901).map(f64::from_bits);
        let dense = (-750_000..750_000).map(|i| f64::from(i) * 1.000_123e-3);
        for x in sweep.chain(dense).chain(SPECIALS) {
            for (name, ours, reference, bound) in cases::<f64>() {
                let near = reference(x);
                let ulp = near.abs().next_up() - near.abs();
                for got in [ours(Fused(true), x), ours(Fused(false), x)] {
                    let same = got.to_bits() == near.to_bits() || (got.is_nan() && near.is_nan());
                    // The reference is itself rounded, by up to one ULP.
                    let close = near != 0.0 && (got - near).abs() <= (bound + 1.0) * ulp;
                    assert!(same || close, "{name}({x:e}) = {got:e}, not {near:e}");
                }
            }
        }
    }
}
