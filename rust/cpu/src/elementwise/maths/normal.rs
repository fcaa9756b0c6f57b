//! Box and Muller's transform, in vectors.
//!
//! A seed must give the same numbers on every platform and in every release. So the logarithm, sine
//! and cosine here take the steps of FDLIBM's, with its coefficients and no fused multiply-add, and
//! a test holds them to the bits of `libm`.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4, SQRT_2, TAU};

use super::{Real, only_if, rounder};

#[rustfmt::skip]
const LOG: [f64; 7] = [
    0.666_666_666_666_673_5, 0.399_999_999_994_094_2, 0.285_714_287_436_623_9, 0.222_221_984_321_497_84,
    0.181_835_721_616_180_5, 0.153_138_376_992_093_73, 0.147_981_986_051_165_86,
];
#[rustfmt::skip]
const SINE: [f64; 6] = [
    -0.166_666_666_666_666_32, 0.008_333_333_333_322_49, -1.984_126_982_985_795e-4,
    2.755_731_370_707_006_8e-6, -2.505_076_025_340_686_3e-8, 1.589_690_995_211_55e-10,
];
#[rustfmt::skip]
const COSINE: [f64; 6] = [
    0.041_666_666_666_666_6, -0.001_388_888_888_887_411, 2.480_158_728_947_673e-5,
    -2.755_731_435_139_066_3e-7, 2.087_572_321_298_175e-9, -1.135_964_755_778_819_5e-11,
];

/// A quarter turn, as a part whose small multiples are exact, and the rest.
const QUARTER: (f64, f64) = (1.570_796_326_734_125_6, 6.077_100_506_506_192e-11);

/// The distance from the mean that the fraction `u` stands for.
#[inline(always)]
pub(crate) fn radius(std: f64, u: f64) -> f64 {
    std * (-2.0 * log(1.0 - u)).sqrt()
}

/// Two normal numbers from a [`radius`] and a fraction, or NaN for what is left to [`exactly`].
#[inline(always)]
pub(crate) fn pair(radius: f64, v: f64) -> [f64; 2] {
    let (sin, cos) = sin_cos(TAU * v);
    [radius * cos, radius * sin]
}

pub(crate) fn exactly(std: f64, [u, v]: [f64; 2]) -> [f64; 2] {
    let radius = std * (-2.0 * libm::log(1.0 - u)).sqrt();
    let (sin, cos) = libm::sincos(TAU * v);
    [radius * cos, radius * sin]
}

/// For a normal `x`, and NaN where FDLIBM would cut its exponent off differently.
#[inline(always)]
fn log(x: f64) -> f64 {
    let (m, n) = x.decompose();
    let f = m - 1.0;
    let (half_square, s) = (0.5 * f * f, f / (2.0 + f));
    let (second, fourth) = (s * s, (s * s) * (s * s));
    let odd = fourth * (LOG[1] + fourth * (LOG[3] + fourth * LOG[5]));
    let even = second * (LOG[0] + fourth * (LOG[2] + fourth * (LOG[4] + fourth * LOG[6])));
    let sum =
        s * (half_square + (even + odd)) + n * f64::LN_2.1 - half_square + f + n * f64::LN_2.0;
    only_if(m < SQRT_2 - 4e-6, sum)
}

/// For an `angle` up to a turn, and NaN where that is close to a multiple of an eighth.
#[inline(always)]
fn sin_cos(angle: f64) -> (f64, f64) {
    let rounded = angle * FRAC_2_PI + rounder::<f64>();
    let quarters = rounded - rounder::<f64>();
    let (near, rest) = (angle - quarters * QUARTER.0, quarters * QUARTER.1);
    let x = near - rest;
    let (low, square) = ((near - x) - rest, x * x);
    let (cube, fourth) = (square * x, square * square);

    let series = SINE[1]
        + square * (SINE[2] + square * SINE[3])
        + square * fourth * (SINE[4] + square * SINE[5]);
    let reduced = x - ((square * (0.5 * low - cube * series) - low) - cube * SINE[0]);
    let sin = if quarters == 0.0 { x + cube * (SINE[0] + square * series) } else { reduced };

    let leading = |c: &[f64]| c[0] + square * (c[1] + square * c[2]);
    let series = square * leading(&COSINE) + fourth * fourth * leading(&COSINE[3..]);
    let rough = 1.0 - 0.5 * square;
    let cos = rough + (((1.0 - rough) - 0.5 * square) + (square * series - x * low));

    let (sin, cos) = if rounded.has_bit(0) { (cos, -sin) } else { (sin, cos) };
    let sign = only_if(
        (x.abs() > 1e-5) & (x.abs() < FRAC_PI_4 - 1e-5),
        if rounded.has_bit(1) { -1.0 } else { 1.0 },
    );
    (sign * sin, sign * cos)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_have_the_bits_of_the_maths_library_and_few_are_left_to_it() {
        let (mut state, mut left) = (1u64, 0);
        let mut fraction = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 11) as f64 / (1u64 << 53) as f64
        };
        let edges = (0..4096).map(|n| [f64::from(n / 64) / 64.0, f64::from(n % 64) / 64.0]);
        for fractions in (0..1_000_000).map(|_| [fraction(), fraction()]).chain(edges) {
            match pair(radius(1.5, fractions[0]), fractions[1]) {
                [first, _] if first.is_nan() => left += 1,
                found => assert_eq!(
                    found.map(f64::to_bits),
                    exactly(1.5, fractions).map(f64::to_bits),
                    "{fractions:?}"
                ),
            }
        }
        assert!(left < 1000, "{left}");
    }
}
