//! Layer and root-mean-square normalisation, with each row kept in cache between passes.

use bytemuck::cast_slice_mut;
use tenure_ir::{Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::{Element, with_float};
use crate::access::real::{Real, two_to};
use crate::access::source::{TILE, elements};
use crate::reduce::fold::{Fold, Sum};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// Divides each row of `x`, less its mean if `center`, by `sqrt(mean square + eps)`, multiplies by
/// `weight` and adds `bias`. All are contiguous, and all `float32` or all `float64`.
pub fn normalize(
    allocator: Allocator,
    x: &Array,
    [weight, bias]: [Option<&Array>; 2],
    center: bool,
    eps: f64,
) -> Result<Array> {
    let len = x.shape().last().map_or(1, |&len| len.max(1));
    Array::build(allocator, x.dtype(), x.layout().dense()?, |out| {
        with_float!(x.dtype(), T => {
            let (values, affine) = (elements::<T>(x), [weight, bias].map(|x| x.map(elements)));
            let split = Split { width: size_of::<T>(), unit: len, cost: Cost(200), scratch: 0 };
            split.fill(allocator, out, |start, out, _| {
                let rows = cast_slice_mut(out).chunks_mut(len).zip(values[start..].chunks(len));
                vectorize(#[inline(always)] |_| for (out, row) in rows { normalize_row(out, row, affine, center, eps) });
            })
        })
    })
}

#[inline(always)]
fn normalize_row<T: Real>(
    out: &mut [T],
    row: &[T],
    affine: [Option<&[T]>; 2],
    center: bool,
    eps: f64,
) {
    let spread = normalize_terms(
        out,
        row,
        affine,
        center,
        T::of(eps),
        #[inline(always)]
        |x| x,
    );
    // Above this, the squares that underflowed are too small to matter.
    let least = T::SMALLEST_NORMAL * T::of(two_to(30));
    if !(least..T::HIGHEST).contains(&spread) {
        rescale_row(out, row, affine, center, eps);
    }
}

/// Does a row again if its squares may have been out of range. Multiplying it by a power of two,
/// and `eps` by the square of that, changes nothing else.
#[cold]
#[inline(never)]
fn rescale_row<T: Real>(
    out: &mut [T],
    row: &[T],
    affine: [Option<&[T]>; 2],
    center: bool,
    eps: f64,
) {
    let largest =
        cancel::chunks(row).flatten().fold(eps.sqrt(), |most, x| most.max(x.to_f64().abs()));
    let [high, down, low, up, tiniest] = match size_of::<T>() {
        4 => [44, -80, -36, 84, -149].map(two_to),
        _ => [two_to(400), two_to(-600), two_to(-400), two_to(600), f64::from_bits(1)],
    };
    let scale = match largest {
        _ if largest > high => down,
        _ if largest < low => up,
        _ => return,
    };
    // However small it becomes, it must keep a constant row from dividing zero by zero.
    let eps = if eps > 0.0 { (eps * scale * scale).max(tiniest) } else { 0.0 };
    normalize_terms(out, row, affine, center, T::of(eps), |x| x * T::of(scale));
}

/// Normalises the `term` of each element, and gives their variance plus `eps`.
#[inline(always)]
fn normalize_terms<T: Real>(
    out: &mut [T],
    row: &[T],
    [weight, bias]: [Option<&[T]>; 2],
    center: bool,
    eps: T,
    term: impl Fn(T) -> T + Copy,
) -> T {
    // The mean is in two parts, or its rounding would swamp a spread that is small beside it. The
    // second is that rounding, and so too small to cancel much of the mean square.
    let high = if center {
        means(
            row,
            #[inline(always)]
            |x| [term(x)],
        )[0]
    } else {
        T::ZERO
    };
    let [low, square] = means(
        row,
        #[inline(always)]
        |x| [term(x) - high, (term(x) - high) * (term(x) - high)],
    );
    let low = if center { low } else { T::ZERO };
    let spread = Element::maximum(square - low * low, T::ZERO) + eps;
    let factor = T::of(1.0) / spread.root();
    let unit = |x: &T| ((term(*x) - high) - low) * factor;
    for run in cancel::runs(row.len()) {
        let pairs = out[run.clone()].iter_mut().zip(&row[run.clone()]);
        match (weight.map(|all| &all[run.clone()]), bias.map(|all| &all[run])) {
            (None, None) => pairs.for_each(|(out, x)| *out = unit(x)),
            (Some(weight), None) => pairs.zip(weight).for_each(|((y, x), &w)| *y = unit(x) * w),
            (None, Some(bias)) => pairs.zip(bias).for_each(|((y, x), &b)| *y = unit(x) + b),
            (Some(weight), Some(bias)) => {
                for (((y, x), &w), &b) in pairs.zip(weight).zip(bias) {
                    *y = unit(x) * w + b;
                }
            }
        }
    }
    spread
}

/// The mean of each of the `terms`. The sums of tiles are added with their rounding carried over.
#[inline(always)]
fn means<T: Real, const N: usize>(row: &[T], terms: impl Fn(T) -> [T; N] + Copy) -> [T; N] {
    let (mut totals, mut lost) = ([T::ZERO; N], [T::ZERO; N]);
    for tile in row.chunks(TILE) {
        if tile.len() == TILE {
            cancel::poll(TILE);
        }
        let sums = Sum::terms(tile, terms);
        for n in 0..N {
            let (before, term) = (totals[n], sums[n] - lost[n]);
            totals[n] = before + term;
            // An infinite total would make this NaN.
            lost[n] = if totals[n].magnitude() == T::HIGHEST {
                T::ZERO
            } else {
                (totals[n] - before) - term
            };
        }
    }
    totals.map(|total| total / T::of(row.len() as f64))
}
