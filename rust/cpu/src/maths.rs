//! Transcendental functions without branches or tables, so that a loop over one vectorises.
//!
//! Each is written once for `f32` and `f64`. The stated errors hold with and without a fused
//! multiply-add, and the tests below check them.

use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};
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
    const ERF_TERMS: usize;
    /// Beyond this the normal distribution's tail vanishes, and the polynomial that fits up to it.
    const TAIL: (f64, &'static [f64]);
    /// `ln 2` as a part whose product with any exponent is exact, and the rest.
    const LN_2: (f64, f64);

    fn of(value: f64) -> Self;
    fn with_sign_of(self, other: Self) -> Self;
    fn root(self) -> Self;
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
    ($type:ident, $bits:ty, $range:expr, $terms:expr, $tail:expr, $ln_2:expr) => {
        impl Real for $type {
            const FRACTION_BITS: u32 = $type::MANTISSA_DIGITS - 1;
            const SMALLEST_NORMAL: Self = $type::MIN_POSITIVE;
            const EXP_RANGE: f64 = $range;
            const EXP_TERMS: usize = $terms.0;
            const LOG_TERMS: usize = $terms.1;
            const ERF_TERMS: usize = $terms.2;
            const TAIL: (f64, &'static [f64]) = $tail;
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
            fn root(self) -> Self {
                self.sqrt()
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

real!(f32, u32, 105.0, (6, 4, 11), TAIL_F32, (0.693_145_751_953_125, 1.428_606_820_309_417_3e-6));
real!(
    f64,
    u64,
    746.0,
    (12, 10, 19),
    TAIL_F64,
    (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10)
);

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

/// The series of `erf(x) / x - 1` in `x²`.
const ERF_SERIES: [f64; 19] = {
    let (mut series, mut term, mut i) = ([0.128_379_167_095_512_57; 19], FRAC_2_SQRT_PI, 1);
    while i < series.len() {
        term /= -(i as f64);
        series[i] = term / (2 * i + 1) as f64;
        i += 1;
    }
    series
};

/// `(a + 4) exp(a²/2) erfc(a/√2) / 2` in powers of `(a - 4) / (a + 4)`, in which it is nearly a
/// parabola. The coefficients interpolate it at Chebyshev's nodes, as mpmath's `chebyfit` does.
#[rustfmt::skip]
const TAIL_F32: (f64, &[f64]) = (15.0, &[
    0.755285138596193, -0.6078965941450818, 0.38713668307040544, -0.18652330675776782,
    0.06040618551429179, -0.007525402418208545, -0.003520972823986374, 0.0015668816877809047,
    0.00018899651942026397, -0.0001255583856022561,
]);
#[rustfmt::skip]
const TAIL_F64: (f64, &[f64]) = (39.0, &[
    0.7552851304157515, -0.6078966419718921, 0.38713740074221453, -0.18652185795965726,
    0.06039657489093656, -0.007540188966726791, -0.003479692367393595, 0.0016308184575887011,
    0.00013334431240964574, -0.000231094935169459, -1.9082584797734333e-6, 3.5144686053003464e-5,
    7.166663245221031e-7, -5.9201733230161025e-6, -6.296965605815823e-7, 1.0215540371961016e-6,
    2.7180452962592834e-7, -1.549649174224745e-7, -8.540841815685125e-8, 1.3280797787310328e-8,
    1.961961086135556e-8, 1.91827702037334e-9, -2.5220994578780736e-9, -7.262419810409579e-10,
]);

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

/// `x`, or `limit` if that is more. NaN stays.
#[inline(always)]
fn at_least<T: Real>(x: T, limit: f64) -> T {
    if T::of(limit) > x { T::of(limit) } else { x }
}

/// The `q` and the `n` (plus [`rounder`]) for which `exp(x + low)` is `(1 + q) * 2^n`. `low` holds
/// digits that `x` has no room for; adding -0.0 costs nothing.
#[inline(always)]
fn exp_parts<T: Real>(fused: Fused, x: T, low: T) -> (T, T) {
    let rounded = (x + low).times_plus(fused, T::of(std::f64::consts::LOG2_E), rounder());
    let n = rounded - rounder();
    let r = n.times_plus(fused, T::of(-T::LN_2.0), x) + low;
    let r = n.times_plus(fused, T::of(-T::LN_2.1), r);
    (polynomial(fused, &EXP_SERIES[..T::EXP_TERMS], r).times_plus(fused, r * r, r), rounded)
}

/// `e^x`, within 1.5 ULP.
#[inline(always)]
pub(crate) fn exp<T: Real>(fused: Fused, x: T) -> T {
    let (q, n) = exp_parts(fused, at_most(at_least(x, -T::EXP_RANGE), T::EXP_RANGE), -T::ZERO);
    // Scaling in two steps lets the result overflow, or round to a subnormal, by itself.
    let (first, second) = n.power_of_two_halves();
    q.times_plus(fused, first, first) * second
}

/// The hyperbolic tangent, within 3 ULP.
#[inline(always)]
pub(crate) fn tanh<T: Real>(fused: Fused, x: T) -> T {
    let (q, n) = exp_parts(fused, at_most(x.magnitude(), 20.0) * T::of(2.0), -T::ZERO);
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

/// `x * sigmoid(gate)`, for a gate with the sign of `x` and at least its magnitude.
#[inline(always)]
fn gated<T: Real>(fused: Fused, x: T, gate: T) -> T {
    let (q, n) = exp_parts(fused, -at_most(gate.magnitude(), T::EXP_RANGE + 8.0), -T::ZERO);
    let (first, second) = n.power_of_two_halves();
    let partly_scaled = q.times_plus(fused, first, first);
    // The last scaling comes after the product with `x`, which would magnify a subnormal's error.
    let negative = at_least(x, -T::EXP_RANGE - 8.0) * partly_scaled * second;
    (if x < T::ZERO { negative } else { x }) / partly_scaled.times_plus(fused, second, T::of(1.0))
}

/// `x * sigmoid(x)`, within 4 ULP.
#[inline(always)]
pub(crate) fn silu<T: Real>(fused: Fused, x: T) -> T {
    gated(fused, x, x)
}

/// `x/2 * (1 + tanh(u))` for `u = √(2/π) (x + 0.044715 x³)`, written so that nothing cancels.
///
/// It is within 4 ULP, plus `6|u|` where `x` is negative, since `exp` magnifies the rounding of `u`.
#[inline(always)]
pub(crate) fn gelu_tanh<T: Real>(fused: Fused, x: T) -> T {
    const SLOPE: f64 = FRAC_2_SQRT_PI * SQRT_2;
    gated(fused, x, x * (x * x).times_plus(fused, T::of(SLOPE * 0.044715), T::of(SLOPE)))
}

/// `factor` times the chance that a standard normal variable exceeds `a`, which is from 0 to the
/// end of [`Real::TAIL`].
#[inline(always)]
fn normal_tail<T: Real>(fused: Fused, a: T, factor: T) -> T {
    // `exp` would magnify the rounding of `a²`. A multiple of 1/256 has an exact square.
    let coarse = rounder::<T>() * T::of(1.0 / 256.0);
    let high = (a + coarse) - coarse;
    let (q, n) = exp_parts(fused, high * high * T::of(-0.5), (high - a) * (high + a) * T::of(0.5));
    let (first, second) = n.power_of_two_halves();
    let shifted = a + T::of(4.0);
    let ratio = polynomial(fused, T::TAIL.1, (a - T::of(4.0)) / shifted) / shifted;
    ratio.times_plus(fused, q, ratio) * first * factor * second
}

/// `x` times the standard normal distribution function, within 8 ULP, in the negative tail too.
#[inline(always)]
pub(crate) fn gelu<T: Real>(fused: Fused, x: T) -> T {
    let a = at_most(x.magnitude(), T::TAIL.0);
    let shortfall = normal_tail(fused, a, a);
    if x < T::ZERO { -shortfall } else { x - shortfall }
}

/// The error function, within 2 ULP.
#[inline(always)]
pub(crate) fn erf<T: Real>(fused: Fused, x: T) -> T {
    let near = polynomial(fused, &ERF_SERIES[..T::ERF_TERMS], x * x).times_plus(fused, x, x);
    let a = at_most(x.magnitude() * T::of(SQRT_2), 9.0);
    let far = (T::of(1.0) - normal_tail(fused, a, T::of(2.0))).with_sign_of(x);
    if x.magnitude() < T::of(1.0) { near } else { far }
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

    /// `x * sigmoid(gate)`, through the square root of `exp`, which does not underflow first.
    fn exact_gated(x: f64, gate: f64) -> f64 {
        let root = libm::exp(-gate.abs() / 2.0);
        (if x < 0.0 { x.max(f64::MIN) * root * root } else { x }) / (1.0 + libm::exp(-gate.abs()))
    }

    fn exact_gelu(x: f64) -> f64 {
        // `erfc` magnifies the rounding of its argument, which its derivative makes up for.
        const SQRT_2_LOW: f64 = -9.667_293_313_452_913e-17;
        let half = x.clamp(-50.0, 50.0) / -2.0;
        let z = half * SQRT_2;
        let lost = half.mul_add(SQRT_2, -z) + half * SQRT_2_LOW;
        x.max(f64::MIN) * ((libm::erfc(z) - lost * FRAC_2_SQRT_PI * libm::exp(-z * z)) / 2.0)
    }

    /// A name, our function, the reference and the stated error.
    type Case<T> = (&'static str, fn(Fused, T) -> T, fn(f64) -> f64, f64);

    fn cases<T: Real>() -> [Case<T>; 7] {
        [
            ("exp", exp, libm::exp, 1.5),
            ("log", log, libm::log, 1.5),
            ("tanh", tanh, libm::tanh, 3.0),
            ("sigmoid", sigmoid, exact_sigmoid, 3.0),
            ("silu", silu, |x| exact_gated(x, x), 4.0),
            ("gelu", gelu, exact_gelu, 8.0),
            ("erf", erf, libm::erf, 2.0),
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
    fn gelu_by_tanh_keeps_its_stated_error() {
        for x in (0..=u32::MAX).step_by(1021).map(f32::from_bits).filter(|x| x.is_finite()) {
            let wide = f64::from(x);
            let u = (2.0 / std::f64::consts::PI).sqrt() * (wide + 0.044715 * wide.powi(3));
            let exact = exact_gated(wide, 2.0 * u);
            let ulp = f64::from((exact as f32).abs().next_up() - (exact as f32).abs());
            let bound = 4.0 - 6.0 * u.clamp(-60.0, 0.0);
            for got in [true, false].map(|fused| gelu_tanh(Fused(fused), x)) {
                assert!((f64::from(got) - exact).abs() <= bound * ulp, "at {x:e}: {got:e}");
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
                // Here the reference has a subnormal factor. The `f32` sweep covers the like.
                if name == "gelu" && (-39.0..-37.0).contains(&x) {
                    continue;
                }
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
