//! Transcendental functions without branches or tables, so that a loop over one vectorises.
//!
//! Each is written once for `f32` and `f64`. The stated errors are tested, and for the functions in
//! this file they hold with and without a fused multiply-add.

pub(crate) mod circular;
pub(crate) mod division;
pub(crate) mod normal;
pub(crate) mod powers;
#[cfg(test)]
mod tests;
pub(crate) mod whole_powers;
mod wide;

use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};

use crate::access::real::{Real, rounder};
use crate::runtime::simd::Fused;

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
const LOG_SERIES: [f64; 12] = {
    let (mut series, mut i) = ([0.0; 12], 0);
    while i < series.len() {
        series[i] = 2.0 / (2 * i + 3) as f64;
        i += 1;
    }
    series
};

/// `erf(x) / x - 1` in powers of `x²` up to 1, through Chebyshev's nodes.
#[rustfmt::skip]
const ERF_NEAR: [&[f64]; 2] = [
    &[
        0.12837916584835093, -0.37612626666720334, 0.11283594715160218, -0.026854212010626412,
        0.005189087423433974, -0.000801686428716587, 7.875875062685488e-5,
    ],
    &[
        0.12837916709551256, -0.37612638903183543, 0.11283791670945006, -0.02686617064323777,
        0.0052239776071164225, -0.0008548325975389692, 0.00012055294904839707, -1.492473690741966e-5,
        1.6447424703317362e-6, -1.6208483801871705e-7, 1.3720064546777686e-8, -7.795898827002142e-10,
    ],
];

/// Where `erf` rounds to 1, and `log(erfc(x))` up to there in powers of `x - 1`. The coefficients
/// are a least-squares fit, weighted by `erfc`.
#[rustfmt::skip]
const ERF_FAR: [(f64, &[f64]); 2] = [
    (4.0, &[
        -1.8496055160142288, -2.638966857258258, -0.843117797476498, -0.04150305347580508,
        0.009895253011698277, -0.0018296356919530474, 0.0001865517095990864,
    ]),
    (6.0, &[
        -1.8496055099332482, -2.6389675142347744, -0.8431072563594868, -0.04156109802356125,
        0.010033825163216803, -0.001977901117529822, 0.00023731604488850123, 2.6297375124214334e-5,
        -2.720095113932413e-5, 9.67405896444351e-6, -2.134585285128484e-6, 2.0671940943277644e-7,
        5.7010203325599016e-8, -3.3013941449174867e-8, 8.419664887250823e-9, -1.3019201033622317e-9,
        1.1756291244225365e-10, -4.7841387941070134e-12,
    ]),
];

/// Where the normal distribution's tail vanishes, and up to there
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

/// The first for `f32`, and the second for `f64`.
#[inline(always)]
fn by_type<T, U: Copy>(choices: [U; 2]) -> U {
    choices[size_of::<T>() / 8]
}

/// `x`, or else NaN.
#[inline(always)]
fn only_if<T: Real>(condition: bool, x: T) -> T {
    if condition { x } else { T::of(f64::NAN) }
}

#[inline(always)]
fn polynomial<T: Real>(fused: Fused, coefficients: &[f64], x: T) -> T {
    // One long chain would leave the multipliers waiting, so the later terms form two.
    let pairs = if coefficients.len() < 8 { 0 } else { coefficients.len() / 2 - 1 };
    let (mut left, at) = (coefficients.len(), |i: usize| T::of(coefficients[i]));
    let mut sum = at(left - 1);
    if pairs > 0 {
        let (mut higher, mut lower) = (sum, at(left - 2));
        for pair in 1..pairs {
            higher = higher.times_plus(fused, x * x, at(left - 1 - 2 * pair));
            lower = lower.times_plus(fused, x * x, at(left - 2 - 2 * pair));
        }
        (sum, left) = (higher.times_plus(fused, x, lower), left + 1 - 2 * pairs);
    }
    for i in (0..left - 1).rev() {
        sum = sum.times_plus(fused, x, at(i));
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

/// `a` times the chance that a standard normal variable exceeds `a`, which is from 0 to the
/// end of its fit.
#[inline(always)]
fn normal_tail<T: Real>(fused: Fused, a: T) -> T {
    // `exp` would magnify the rounding of `a²`, so that is in two parts.
    let (high, low) = if fused.0 {
        let half = a * T::of(-0.5);
        (half * a, half.times_plus(fused, a, -(half * a)))
    } else {
        // A multiple of 1/256 has an exact square.
        let coarse = rounder::<T>() * T::of(1.0 / 256.0);
        let near = (a + coarse) - coarse;
        (near * near * T::of(-0.5), (near - a) * (near + a) * T::of(0.5))
    };
    let (q, n) = exp_parts(fused, high, low);
    let inverse = T::of(1.0) / (a + T::of(4.0));
    let series = by_type::<T, _>([TAIL_F32, TAIL_F64]).1;
    // All is 2^100 times too large until the last step, which alone can give a subnormal.
    let scale = (n + T::of(100.0)).power_of_two() * a * inverse;
    let ratio = polynomial(fused, series, (a - T::of(4.0)) * inverse) * scale;
    ratio.times_plus(fused, q, ratio) * T::of(1.0 / (1u128 << 100) as f64)
}

/// `x` times the standard normal distribution function, within 8 ULP, in the negative tail too.
#[inline(always)]
pub(crate) fn gelu<T: Real>(fused: Fused, x: T) -> T {
    let a = at_most(x.magnitude(), by_type::<T, _>([TAIL_F32, TAIL_F64]).0);
    let shortfall = normal_tail(fused, a);
    if x < T::ZERO { -shortfall } else { x - shortfall }
}

/// The error function, within 2 ULP.
#[inline(always)]
pub(crate) fn erf<T: Real>(fused: Fused, x: T) -> T {
    let near = polynomial(fused, by_type::<T, _>(ERF_NEAR), x * x).times_plus(fused, x, x);
    let (end, series) = by_type::<T, _>(ERF_FAR);
    let (q, n) = exp_parts(
        fused,
        polynomial(fused, series, at_most(x.magnitude(), end) - T::of(1.0)),
        -T::ZERO,
    );
    let far =
        (T::of(1.0) - q.times_plus(fused, n.power_of_two(), n.power_of_two())).with_sign_of(x);
    if x.magnitude() < T::of(1.0) { near } else { far }
}

/// `log(m) + small` as an exact part and a correction, for an `m` from [`Real::decompose`].
#[inline(always)]
fn log_parts<T: Real>(fused: Fused, m: T, small: T) -> (T, T) {
    // log(1 + f) is 2 atanh(s), which is `f` less a small term.
    let f = m - T::of(1.0);
    let s = f / (f + T::of(2.0));
    let tail = (s * s) * polynomial(fused, &LOG_SERIES[..T::LOG_TERMS], s * s);
    (f, s.times_plus(fused, tail - f, small))
}

/// The natural logarithm, within 1.5 ULP.
#[inline(always)]
pub(crate) fn log<T: Real>(fused: Fused, x: T) -> T {
    let subnormal = x < T::SMALLEST_NORMAL;
    let (m, n) = (if subnormal { x * T::of((1u64 << 60) as f64) } else { x }).decompose();
    let n = if subnormal { n - T::of(60.0) } else { n };

    let (f, correction) = log_parts(fused, m, n * T::of(T::LN_2.1));
    let finite = n.times_plus(fused, T::of(T::LN_2.0), f + correction);

    let special = if x == T::ZERO { T::LOWEST } else { x };
    let special = if x < T::ZERO { T::of(f64::NAN) } else { special };
    if (x > T::ZERO) & (x < T::HIGHEST) { finite } else { special }
}
