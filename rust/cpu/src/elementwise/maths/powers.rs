//! Powers, the other exponentials and logarithms, and the hyperbolic functions that those give.
//!
//! Each gives NaN for the rare arguments that it leaves to the maths library.

use std::f64::consts::{LN_2, LOG2_E, LOG10_2, LOG10_E};

use super::wide::{FUSED, Wide, fma};
use super::{
    EXP_SERIES, LOG_SERIES, Real, at_least, by_type, exp, log_parts, only_if, polynomial, rounder,
};

/// The `q` and the `2^n` for which `exp(x)` is `(1 + q) * 2^n`. That power must be a normal number.
#[inline(always)]
fn exp_wide<T: Real>(x: Wide<T>) -> (Wide<T>, T) {
    let rounded = fma(x.high, T::of(LOG2_E), rounder());
    let n = rounder::<T>() - rounded;
    let Wide { high: r, low } =
        Wide::sum(fma(n, T::of(T::LN_2.0), x.high), fma(n, T::of(T::LN_2.1), x.low));
    let series = polynomial(FUSED, &EXP_SERIES[..by_type::<T, _>([7, 12])], r);
    (Wide { high: r, low: fma(r * r, series, fma(low, r, low)) }, rounded.power_of_two())
}

/// `x`, if its exponential is far from overflowing.
#[inline(always)]
fn moderate<T: Real>(x: T) -> T {
    only_if(x < T::of(0.8 * T::EXP_RANGE), x)
}

/// `e^x - 1`, within 1.5 ULP.
#[inline(always)]
pub(crate) fn expm1<T: Real>(x: T) -> T {
    let (q, scale) = exp_wide(Wide { high: at_least(moderate(x), -50.0), low: -T::ZERO });
    let leading = Wide::sum(scale - T::of(1.0), scale * q.high);
    (leading.high + fma(scale, q.low, leading.low)).with_sign_of(x)
}

/// Within 2.5 ULP.
#[inline(always)]
pub(crate) fn sinh<T: Real>(x: T) -> T {
    let grown = expm1(x.magnitude());
    (grown + grown / (grown + T::of(1.0))) * T::of(0.5).with_sign_of(x)
}

/// Within 2.5 ULP.
#[inline(always)]
pub(crate) fn cosh<T: Real>(x: T) -> T {
    let grown = exp(FUSED, moderate(x.magnitude()));
    fma(grown, T::of(0.5), T::of(0.5) / grown)
}

#[inline(always)]
fn is_positive_normal<T: Real>(x: T) -> bool {
    (x >= T::SMALLEST_NORMAL) & (x < T::HIGHEST)
}

/// `log(1 + x)`, within 1.5 ULP.
#[inline(always)]
pub(crate) fn log1p<T: Real>(x: T) -> T {
    // Where `x` is too large for this sum to be exact, what it loses does not matter.
    let sum = Wide::sum(T::of(1.0), x);
    let (m, n) = sum.high.decompose();
    let (f, correction) = log_parts(FUSED, m, fma(n, T::of(T::LN_2.1), sum.low / sum.high));
    let logarithm = Wide::sum(n * T::of(T::LN_2.0), f).and(correction).rounded();
    only_if(is_positive_normal(sum.high), logarithm.with_sign_of(x))
}

/// `log(e^a + e^b)`, in `f64` whatever the type, since the two terms may cancel.
#[inline(always)]
pub(crate) fn log_add_exp<T: Real>(a: T, b: T) -> T {
    let (a, b) = (a.to_f64(), b.to_f64());
    T::of((if a > b { a } else { b }) + log1p(exp(FUSED, -(a - b).abs())))
}

/// The logarithm to a base, given those of 2 and of e. The first part of the former is short.
#[inline(always)]
fn log_to_base<T: Real>(x: T, of_two: [f64; 2], of_e: [f64; 2]) -> T {
    let (m, n) = x.decompose();
    let (f, correction) = log_parts(FUSED, m, -T::ZERO);
    let leading = Wide::product(f, T::of(of_e[0]));
    let small = fma(
        correction,
        T::of(of_e[0]),
        fma(f, T::of(of_e[1]), fma(n, T::of(of_two[1]), leading.low)),
    );
    only_if(
        is_positive_normal(x),
        Wide::sum(n * T::of(of_two[0]), leading.high).and(small).rounded(),
    )
}

/// The nearest float to `value + beyond`, and the rest.
#[inline(always)]
fn split<T: Real>(value: f64, beyond: f64) -> [f64; 2] {
    let near = by_type::<T, _>([f64::from(value as f32), value]);
    [near, value - near + beyond]
}

/// Within 1.5 ULP, and exact at the powers of two.
#[inline(always)]
pub(crate) fn log2<T: Real>(x: T) -> T {
    log_to_base(x, [1.0, 0.0], split::<T>(LOG2_E, 2.035_527_374_093_103_3e-17))
}

/// Within 1.5 ULP, and exact at the powers of ten.
#[inline(always)]
pub(crate) fn log10<T: Real>(x: T) -> T {
    const SHORT: f64 = 19_728.0 / 65_536.0;
    let of_two = [SHORT, LOG10_2 - SHORT - 2.803_728_127_785_170_4e-18];
    log_to_base(x, of_two, split::<T>(LOG10_E, 1.098_319_650_216_765e-17))
}

/// Within 2.5 ULP.
#[inline(always)]
pub(crate) fn asinh<T: Real>(x: T) -> T {
    let (a, one) = (x.magnitude(), T::of(1.0));
    let root = fma(a, a, one).root();
    only_if(root < T::HIGHEST, log1p(fma(a, a / (one + root), a)).with_sign_of(x))
}

/// Within 2.5 ULP.
#[inline(always)]
pub(crate) fn acosh<T: Real>(x: T) -> T {
    let past = x - T::of(1.0);
    only_if(past >= T::ZERO, log1p(past + fma(past, past, past + past).root()))
}

/// Within 2.5 ULP.
#[inline(always)]
pub(crate) fn atanh<T: Real>(x: T) -> T {
    let (a, one) = (x.magnitude(), T::of(1.0));
    only_if(a < one, log1p(fma(a + a, a / (one - a), a + a)) * T::of(0.5).with_sign_of(x))
}

/// Within 1.5 ULP.
#[inline(always)]
pub(crate) fn hypot<T: Real>(a: T, b: T) -> T {
    let sum = fma(a, a, b * b);
    let is_precise =
        is_positive_normal(sum * T::of(1.0 / 1024.0)) | ((a == T::ZERO) & (b == T::ZERO));
    only_if(is_precise, sum.root())
}

/// `magnitude`, which is `|x|^y`, with the sign of `x^y`.
#[inline(always)]
fn signed_power(x: f64, y: f64, magnitude: f64) -> f64 {
    let (is_whole, is_even) = (y == y.trunc(), y * 0.5 == (y * 0.5).trunc());
    let signed = if is_even { magnitude } else { magnitude.copysign(x) };
    only_if(is_positive_normal(x.abs()) & ((x > 0.0) | is_whole), signed)
}

/// `x^y`, within 0.51 ULP: doubles have so many digits to spare that short series do.
#[inline(always)]
pub(crate) fn pow_f32(x: f32, y: f32) -> f32 {
    let (x, y) = (f64::from(x), f64::from(y));
    let (m, n) = x.abs().decompose();
    let s = (m - 1.0) / (m + 1.0);
    let log = fma(s, fma(s * s, polynomial(FUSED, &LOG_SERIES[..6], s * s), 2.0), n * LN_2);
    let exponent = only_if((y * log).abs() < 700.0, y * log);
    let rounded = fma(exponent, LOG2_E, rounder());
    let r = fma(rounder::<f64>() - rounded, LN_2, exponent);
    let scale = rounded.power_of_two();
    signed_power(x, y, fma(fma(r * r, polynomial(FUSED, &EXP_SERIES[..8], r), r), scale, scale))
        as f32
}

/// `x^y`, within 1 ULP, and exact where a double holds it.
#[inline(always)]
pub(crate) fn pow_f64(x: f64, y: f64) -> f64 {
    const TWO_THIRDS_REST: f64 = 3.700_743_415_417_188e-17;
    // `y` may magnify the logarithm's error a thousandfold, so its first two terms are wide.
    let (m, n) = x.abs().decompose();
    let s = Wide { high: m - 1.0, low: -0.0 }.over(Wide::sum(2.0, m - 1.0));
    let square = Wide::product(s.high, s.high);
    let cube =
        Wide::product(square.high, s.high).and(fma(square.low, s.high, 3.0 * square.high * s.low));
    let later = fma(square.high, polynomial(FUSED, &LOG_SERIES[1..], square.high), TWO_THIRDS_REST);
    let factor = Wide::sum(LOG_SERIES[0], later);
    let cubic = Wide::product(cube.high, factor.high).and(fma(
        cube.low,
        factor.high,
        cube.high * factor.low,
    ));
    let of_m = Wide::sum(2.0 * s.high, cubic.high).and(fma(2.0, s.low, cubic.low));
    let log = Wide::sum(n * f64::LN_2.0, of_m.high).and(fma(n, f64::LN_2.1, of_m.low));

    let exponent = Wide::product(y, log.high).and(y * log.low);
    let (q, scale) = exp_wide(exponent);
    let magnitude = Wide::sum(1.0, q.high).and(q.low).rounded() * scale;
    signed_power(x, y, only_if(exponent.high.abs() < 700.0, magnitude))
}
