//! Each function against the maths library, over the whole range of its type.

use std::f64::consts::FRAC_PI_2;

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

/// As [`Case`], for a function that leaves some arguments to the library.
type PartialCase<T> = (&'static str, fn(T) -> T, fn(f64) -> f64, f64);

fn partial_cases<T: Real>() -> [PartialCase<T>; 15] {
    [
        ("sin", circular::sin, libm::sin, 1.5),
        ("cos", circular::cos, libm::cos, 1.5),
        ("tan", circular::tan, libm::tan, 1.5),
        ("asin", circular::asin, libm::asin, 1.5),
        ("acos", circular::acos, libm::acos, 1.5),
        ("atan", circular::atan, libm::atan, 1.5),
        ("expm1", powers::expm1, libm::expm1, 1.5),
        ("log1p", powers::log1p, libm::log1p, 1.5),
        ("log2", powers::log2, libm::log2, 1.5),
        ("log10", powers::log10, libm::log10, 1.5),
        ("sinh", powers::sinh, libm::sinh, 2.5),
        ("cosh", powers::cosh, libm::cosh, 2.5),
        ("asinh", powers::asinh, libm::asinh, 2.5),
        ("acosh", powers::acosh, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, 2.5),
        ("atanh", powers::atanh, libm::atanh, 2.5),
    ]
}

/// The greatest error among results that are not left to the library, which most must not be.
#[derive(Default)]
struct Worst {
    error: f64,
    at: [f64; 2],
    ordinary: usize,
    left: usize,
}

impl Worst {
    /// Notes a result whose floats have so many `digits`, and whose least step is `tiniest`.
    fn note(&mut self, at: [f64; 2], got: f64, exact: f64, (digits, tiniest): (i32, f64)) {
        if exact.is_finite() && at.iter().all(|x| (0.01..4.0).contains(&x.abs())) {
            self.ordinary += 1;
            self.left += usize::from(got.is_nan());
        }
        let ulp = libm::ldexp(1.0, libm::frexp(exact).1 - digits).max(tiniest);
        let overflows = digits == SINGLE.0 && got.is_infinite() && got == f64::from(exact as f32);
        let error = match (got - exact).abs() / ulp {
            _ if got.is_nan() || got.to_bits() == exact.to_bits() || overflows => 0.0,
            error if error.is_nan() || exact == 0.0 => f64::INFINITY,
            error => error,
        };
        if error > self.error {
            (self.error, self.at) = (error, at);
        }
    }

    fn check(&self, name: &str, bound: f64) {
        let Self { error, at, ordinary, left } = self;
        assert!(*error <= bound, "{name} is off by {error} ULP at {at:?}");
        assert!(*ordinary > 1000 && left * 100 < *ordinary, "{name} left {left} of {ordinary}");
    }
}

const SINGLE: (i32, f64) = (24, f32::from_bits(1) as f64);
const DOUBLE: (i32, f64) = (53, f64::from_bits(1));

/// Floats of every exponent, many of ordinary size, and those nearest to multiples of π/2.
fn arguments() -> impl Iterator<Item = f64> + Clone {
    let singles = (0..=u32::MAX).step_by(8191).map(|bits| f64::from(f32::from_bits(bits)));
    let doubles = (0..=u64::MAX).step_by((1 << 46) + 12_345_678_901).map(f64::from_bits);
    let ordinary = (-200_000..200_000).map(|i| f64::from(i) * 2.000_123e-5);
    let corners = (0..70_000).flat_map(|n| [n, n * n * 101].map(|n: i64| n as f64 * FRAC_PI_2));
    singles.chain(doubles).chain(ordinary).chain(corners).chain(SPECIALS)
}

#[test]
fn partial_functions_keep_their_stated_error() {
    for (single, double) in partial_cases::<f32>().into_iter().zip(partial_cases::<f64>()) {
        let ((name, ours, reference, bound), mut worst) =
            (single, [(); 2].map(|()| Worst::default()));
        for x in arguments() {
            let near = f64::from(x as f32);
            worst[0].note([near; 2], ours(x as f32).into(), reference(near), SINGLE);
            worst[1].note([x; 2], double.1(x), reference(x), DOUBLE);
        }
        worst[0].check(name, bound);
        // The reference is itself rounded.
        worst[1].check(name, bound + 0.5);
    }
}

#[test]
fn functions_of_two_arguments_keep_their_stated_error() {
    type Case =
        (&'static str, fn(f32, f32) -> f32, fn(f64, f64) -> f64, fn(f64, f64) -> f64, [f64; 2]);
    let cases: [Case; 3] = [
        ("atan2", circular::atan2, circular::atan2, libm::atan2, [1.5, 2.0]),
        ("hypot", powers::hypot, powers::hypot, libm::hypot, [1.5, 2.0]),
        ("pow", powers::pow_f32, powers::pow_f64, libm::pow, [0.51, 1.0]),
    ];
    let all: Vec<f64> = arguments().collect();
    for (name, single, double, reference, bounds) in cases {
        let mut worst = [(); 2].map(|()| Worst::default());
        for (i, &x) in all.iter().enumerate() {
            let far = all[i * 7919 % all.len()];
            let steep = 690.0 * libm::sin(i as f64) / x.abs().ln();
            for y in [
                far,
                x * (0.5 + (i % 97) as f64 / 97.0),
                steep,
                (i % 41) as f64 - 20.0,
                SPECIALS[i % SPECIALS.len()],
            ] {
                let (a, b) = (x as f32, y as f32);
                worst[0].note(
                    [a.into(), b.into()],
                    single(a, b).into(),
                    reference(a.into(), b.into()),
                    SINGLE,
                );
                worst[1].note([x, y], double(x, y), reference(x, y), DOUBLE);
            }
        }
        worst.iter().zip(bounds).for_each(|(worst, bound)| worst.check(name, bound));
    }
}

#[test]
fn results_that_a_float_holds_are_exact() {
    for base in (-300..300).filter(|&base: &i64| base != 0) {
        let powers = (0..53).map_while(|n| base.checked_pow(n).map(|power| (n, power)));
        for (n, power) in powers.filter(|(_, power)| power.unsigned_abs() < 1 << 53) {
            assert_eq!(powers::pow_f64(base as f64, n.into()), power as f64);
            if power.abs() < 1 << 24 {
                assert_eq!(powers::pow_f32(base as f32, n as f32), power as f32);
            }
        }
    }
    for n in 0..=22 {
        assert_eq!(powers::log10(10f64.powi(n)), f64::from(n));
        assert_eq!(powers::log10(10f64.powi(n) as f32), n as f32);
        assert_eq!(powers::log2(0.5f32.powi(n)), -n as f32);
    }
    assert_eq!((powers::hypot(3.0f32, 4.0), circular::cos(0.0f64)), (5.0, 1.0));
}
