//! Dividing and rounding down, in floats wherever those are exact. Vectors cannot divide integers.

use super::wide::fma;
use super::{Real, only_if, rounder};
use crate::access::element::Element;

/// Below this, an integer fits the low bits of [`rounder`], and the floor of a quotient is exact.
pub(crate) const SMALL_INTEGERS: u64 = 1 << 50;

/// [`Element::div_mod`] for integers whose magnitudes are below [`SMALL_INTEGERS`].
#[inline(always)]
pub(crate) fn of_integers(a: i64, b: i64) -> (i64, i64) {
    // Unlike a cast, these take two steps in any instruction set.
    let base = rounder::<f64>();
    let float = |x: i64| f64::from_bits(base.to_bits().wrapping_add_signed(x)) - base;
    let integer = |x: f64| (x + base).to_bits().wrapping_sub(base.to_bits()) as i64;
    let quotient = (float(a) / float(b)).floor();
    let both = (integer(quotient), integer(fma(-quotient, float(b), float(a))));
    if b == 0 { (0, 0) } else { both }
}

/// [`Element::div_mod`], or NaN where the quotient is huge or an operand is not finite.
#[inline(always)]
fn of_floats<T: Real>(a: T, b: T) -> (T, T) {
    let ratio = a / b;
    let nearest = (ratio + rounder()) - rounder();
    // This is exact, and so is the step that gives it the sign of `a`, as C's `fmod` has it.
    let rest = fma(-nearest, b, a);
    let opposes = |rest: T, x: T| (rest != T::ZERO) & ((rest < T::ZERO) != (x < T::ZERO));
    let quotient = if opposes(rest, b) { nearest - T::ONE } else { nearest };
    let rest = if opposes(rest, a) { rest + b.with_sign_of(a) } else { rest };
    let wraps = opposes(rest, b);
    let quotient = if quotient == T::ZERO { quotient.with_sign_of(ratio) } else { quotient };
    let is_exact = (ratio.magnitude() < rounder::<T>() / T::of(8.0)) & (b.magnitude() < T::HIGHEST);
    (
        only_if(is_exact, quotient),
        only_if(is_exact, if wraps { rest + b } else { rest.with_sign_of(b) }),
    )
}

#[inline(always)]
pub(crate) fn quotient<T: Real>(a: T, b: T) -> T {
    of_floats(a, b).0
}

#[inline(always)]
pub(crate) fn remainder<T: Real>(a: T, b: T) -> T {
    of_floats(a, b).1
}

/// What [`quotient`] leaves, computed in `T`.
pub(crate) fn any_quotient<T: Real>(a: f64, b: f64) -> f64 {
    T::of(a).div_mod(T::of(b)).0.to_f64()
}

/// What [`remainder`] leaves, computed in `T`.
pub(crate) fn any_remainder<T: Real>(a: f64, b: f64) -> f64 {
    Element::div_mod(T::of(a), T::of(b)).1.to_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Numbers of either sign, with few bits or many, so that quotients are often whole or nearly so.
    fn numbers() -> Vec<f64> {
        let small = (1..40).map(|n| f64::from(n) * 0.1);
        let wide = (0..60).map(|n| 1.7f64.powi(n - 20)).chain((0..20).map(f64::from));
        small.chain(wide).chain([1e-310, 1e-42]).flat_map(|x| [x, -x, x.next_down()]).collect()
    }

    fn check_floats<T: Real>() {
        let mut finished = 0;
        for (a, b) in numbers().iter().flat_map(|&a| numbers().into_iter().map(move |b| (a, b))) {
            let bits = |(x, y): (T, T)| [x, y].map(|x| x.to_f64().to_bits());
            let found = of_floats(T::of(a), T::of(b));
            if !found.0.is_nan() {
                assert_eq!(bits(found), bits(T::of(a).div_mod(T::of(b))), "{a:e} by {b:e}");
                finished += 1;
            }
        }
        assert!(finished > 100_000);
    }

    #[test]
    fn floats_have_the_bits_of_the_scalar_code() {
        check_floats::<f32>();
        check_floats::<f64>();
    }

    #[test]
    fn integers_are_exact_up_to_the_bound() {
        let most = SMALL_INTEGERS as i64 - 1;
        let edges = [0, 1, 2, 3, 7, 10, 1 << 31, (1 << 25) + 1, most / 3, most - 1, most];
        let signed = || edges.into_iter().flat_map(|x| [x, -x]);
        for (a, b) in signed().flat_map(|a| signed().map(move |b| (a, b))) {
            assert_eq!(of_integers(a, b), a.div_mod(b), "{a} by {b}");
        }
    }
}
