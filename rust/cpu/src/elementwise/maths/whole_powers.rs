//! Powers with the commonest whole exponents, by multiplying in twice the precision.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::access::real::Real;
use crate::runtime::simd::vectorize;

const EXPONENTS: [f64; 5] = [2.0, 3.0, 4.0, -1.0, -2.0];

/// Raises each base to its exponent. `general` does so for any, and is followed up wherever the
/// exponent is one of the commonest, so that no element depends on its neighbours.
pub(crate) fn powers<T: Real>(
    out: &mut [u8],
    operands: [&[u8]; 2],
    general: fn(&mut [u8], [&[u8]; 2]),
) {
    let len = out.len() / size_of::<T>();
    let [bases, exponents] = operands.map(|bytes| &cast_slice::<_, T>(bytes)[..len]);
    let (are_alike, any_common) = vectorize(
        #[inline(always)]
        |fused| {
            let is_common = |x: &T| EXPONENTS.iter().fold(false, |any, &n| any | (*x == T::of(n)));
            let are_alike = exponents.iter().fold(true, |all, &x| all & (x == exponents[0]));
            let distinct = &exponents[..if are_alike { len.min(1) } else { len }];
            (are_alike, fused.0 && distinct.iter().fold(false, |any, x| any | is_common(x)))
        },
    );
    if !(any_common && are_alike) {
        general(out, operands);
    }
    let out = cast_slice_mut::<_, T>(out);
    if any_common && are_alike {
        raise_all(out, bases, exponents[0].to_f64());
    } else if any_common {
        for i in (0..len).filter(|&i| EXPONENTS.contains(&exponents[i].to_f64())) {
            raise_all(&mut out[i..=i], &bases[i..=i], exponents[i].to_f64());
        }
    }
}

#[inline(never)]
fn raise_all<T: Real>(out: &mut [T], bases: &[T], exponent: f64) {
    #[inline(always)]
    fn each<T: Real, const N: i32>(out: &mut [T], bases: &[T]) -> bool {
        let mut is_unfinished = false;
        for (out, &base) in out.iter_mut().zip(bases) {
            *out = raise::<T, N>(base);
            is_unfinished |= out.is_nan();
        }
        is_unfinished
    }
    let is_unfinished = vectorize(
        #[inline(always)]
        |_| match exponent as i32 {
            2 => each::<T, 2>(out, bases),
            3 => each::<T, 3>(out, bases),
            4 => each::<T, 4>(out, bases),
            -1 => each::<T, -1>(out, bases),
            _ => each::<T, -2>(out, bases),
        },
    );
    for (out, base) in
        out.iter_mut().zip(bases).take_while(|_| is_unfinished).filter(|pair| pair.0.is_nan())
    {
        *out = T::of(base.to_f64().powf(exponent));
    }
}

/// The `N`th power, or NaN near the ends of the range, where its low part would be lost.
#[inline(always)]
fn raise<T: Real, const N: i32>(base: T) -> T {
    let x = base.to_f64();
    let (square, rest) = (x * x, x.mul_add(x, -(x * x)));
    // The power is `high + low`. For `f32`, `high` alone has the precision and the range to spare.
    let (high, low) = match N {
        2 => return base * base,
        -1 => return T::ONE / base,
        3 => (square * x, rest.mul_add(x, square.mul_add(x, -(square * x)))),
        4 => (
            square * square,
            (square + square).mul_add(rest, square.mul_add(square, -(square * square))),
        ),
        _ => {
            let inverse = 1.0 / square;
            (inverse, inverse * ((-inverse).mul_add(square, 1.0) - inverse * rest))
        }
    };
    let is_sure = (high.abs() > 1e-280) & (high.abs() < 1e280);
    let wide = (high + low) * if is_sure { 1.0 } else { f64::NAN };
    T::of(if (size_of::<T>() == 4) | (x == 0.0) { high } else { wide })
}

#[cfg(test)]
mod tests {
    use super::{EXPONENTS, raise_all};

    #[test]
    fn a_whole_power_is_within_an_ulp_of_the_librarys() {
        let special = [0.0, f64::INFINITY, f64::MIN_POSITIVE, 5e-324, f64::MAX, 1e-103, 6e102];
        let ordinary =
            (0..4000).map(|n| (f64::from(n) * 0.7331).sin() * 1.5f64.powi(n % 2000 - 1000));
        for (x, n) in
            ordinary.chain(special).flat_map(|x| [x, -x]).flat_map(|x| EXPONENTS.map(|n| (x, n)))
        {
            let (mut wide, mut narrow) = ([0.0], [0.0]);
            raise_all(&mut wide, &[x], n);
            raise_all(&mut narrow, &[x as f32], n);
            assert!(wide[0].to_bits().abs_diff(x.powf(n).to_bits()) <= 1, "{x:e} ^ {n}");
            assert_eq!(
                narrow[0].to_bits(),
                (f64::from(x as f32).powf(n) as f32).to_bits(),
                "{x:e} ^ {n}"
            );
        }
    }
}
