//! Doing again, with more range, the float sums and products that may have left theirs on the way.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::access::real::{Real, two_to};
use crate::access::source::{Source, TILE};
use crate::reduce::fold::{Fold, Sum};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// The columns whose totals are on the stack at once.
const STRIP: usize = 128;

/// A running total that no finite terms can take out of range.
pub(super) trait Total: Copy {
    const START: Self;

    /// Whether a plain fold that gave `result` may have left the range.
    fn doubts<T: Real>(result: T) -> bool;

    fn with<T: Real>(self, term: T) -> Self;

    fn with_tile<T: Real>(self, terms: &[T]) -> Self {
        terms.iter().copied().fold(self, Self::with)
    }

    fn divided_by(self, divisor: f64) -> f64;
}

/// A sum times 2⁻⁶⁴. Terms that vanish from it are far below the rounding of one that overflowed.
#[derive(Clone, Copy)]
pub(super) struct ShrunkSum(f64);

impl Total for ShrunkSum {
    const START: Self = Self(0.0);

    #[inline(always)]
    fn doubts<T: Real>(result: T) -> bool {
        result.is_out_of_range()
    }

    #[inline(always)]
    fn with<T: Real>(self, term: T) -> Self {
        Self(self.0 + term.to_f64() * two_to(-64))
    }

    fn with_tile<T: Real>(self, terms: &[T]) -> Self {
        let [sum] = vectorize(
            #[inline(always)]
            |_| Sum::terms(terms, |x| [x * T::of(two_to(-64))]),
        );
        Self(self.0 + sum.to_f64())
    }

    fn divided_by(self, divisor: f64) -> f64 {
        self.0 / divisor * two_to(64)
    }
}

/// The product `factor * 2^(600 * steps)`. Any two factors have a normal product.
#[derive(Clone, Copy)]
pub(super) struct SteppedProduct {
    factor: f64,
    steps: i64,
}

impl SteppedProduct {
    #[inline(always)]
    fn new(factor: f64, steps: i64) -> Self {
        let step = i32::from(factor.abs() > two_to(400)) - i32::from(factor.abs() < two_to(-400));
        Self { factor: factor * two_to(-600 * step), steps: steps + i64::from(step) }
    }
}

impl Total for SteppedProduct {
    const START: Self = Self { factor: 1.0, steps: 0 };

    #[inline(always)]
    fn doubts<T: Real>(result: T) -> bool {
        result.is_out_of_range() | (result.magnitude() < T::SMALLEST_NORMAL)
    }

    #[inline(always)]
    fn with<T: Real>(self, term: T) -> Self {
        let term = Self::new(term.to_f64(), self.steps);
        Self::new(self.factor * term.factor, term.steps)
    }

    fn divided_by(self, divisor: f64) -> f64 {
        // Three steps take any factor out of range.
        let steps = self.steps.clamp(-3, 3) as i32;
        (0..steps.abs()).fold(self.factor / divisor, |x, _| x * two_to(600 * steps.signum()))
    }
}

/// Divides the plain folds in `out` by `divisor`, and replaces those that are in doubt.
///
/// Whether it needs `scratch` depends on the elements, so it makes do with that of the plain folds.
#[inline]
pub(super) fn finish<T: Real, S: Total>(
    source: &Source,
    [len, columns]: [usize; 2],
    divisor: usize,
    out: &mut [u8],
    scratch: &mut [u8],
) {
    let results = cast_slice_mut::<_, T>(out);
    if divisor != 1 {
        results.iter_mut().for_each(|x| *x = *x / T::of(divisor as f64));
    }
    if len > 1 && results.iter().fold(false, |any, &x| any | S::doubts(x)) {
        redo::<T, S>(source, [len, columns], divisor as f64, out, scratch);
    }
}

#[cold]
fn redo<T: Real, S: Total>(
    source: &Source,
    [len, columns]: [usize; 2],
    divisor: f64,
    out: &mut [u8],
    scratch: &mut [u8],
) {
    let split = Split {
        width: size_of::<T>(),
        unit: columns.min(STRIP),
        cost: Cost((source.cost() + 500).saturating_mul(len)),
        scratch: source.scratch(),
    };
    split.divide(out.len() / split.width).fill_in(scratch, out, |mut start, out, scratch| {
        let (mut out, mut totals) = (cast_slice_mut::<_, T>(out), [S::START; STRIP]);
        while !out.is_empty() {
            let (column, first) = (start % columns, start / columns * len);
            let width = out.len().min(columns - column).min(STRIP);
            let results = out.split_off_mut(..width).expect("within the output");
            start += width;
            if !results.iter().any(|&x| S::doubts(x)) {
                continue;
            }
            let totals = &mut totals[..width];
            totals.fill(S::START);
            // Whole rows follow each other, so several can be read at once.
            let at_once = if width == columns { TILE / columns } else { 1 };
            for row in (0..len).step_by(at_once) {
                let (at, count) = ((first + row) * columns + column, at_once.min(len - row));
                let terms = cast_slice::<_, T>(source.read(at, count * width, scratch));
                if let [total] = totals {
                    *total = total.with_tile(terms);
                    // Missing data is the usual cause of doubt, and nothing after it matters.
                    if total.divided_by(1.0).is_nan() {
                        break;
                    }
                    continue;
                }
                for row in terms.chunks_exact(width) {
                    totals.iter_mut().zip(row).for_each(|(total, &x)| *total = total.with(x));
                }
            }
            for (result, total) in results.iter_mut().zip(totals).filter(|(x, _)| S::doubts(**x)) {
                *result = T::of(total.divided_by(divisor));
            }
        }
    });
}
