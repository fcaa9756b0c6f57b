//! Folding contiguous runs of elements, in a pairwise order that depends on their length alone.

use std::ops::Range;

use crate::element::Element;
use crate::simd::vectorize;
use crate::source::TILE;

/// Independent accumulators: enough to hide the latency of the widest vectors. The number is the
/// same for every instruction set, and so are the sums.
const LANES: usize = 32;

/// An associative way to combine elements.
pub(crate) trait Fold<T: Element> {
    const IDENTITY: T;

    fn combine(a: T, b: T) -> T;

    /// Folds any number of values.
    #[inline(always)]
    fn all(values: &[T]) -> T {
        if values.len() < LANES {
            return values.iter().fold(Self::IDENTITY, |sum, &x| Self::combine(sum, x));
        }
        Self::pairwise(0..values.len(), &mut |range| Self::tile(&values[range]))
    }

    /// Halves `range` at multiples of a [`TILE`], and combines what `leaf` makes of each tile.
    fn pairwise(range: Range<usize>, leaf: &mut impl FnMut(Range<usize>) -> T) -> T {
        if range.len() <= TILE {
            return leaf(range);
        }
        let middle = range.start + (range.len() / 2).next_multiple_of(TILE);
        let left = Self::pairwise(range.start..middle, leaf);
        Self::combine(left, Self::pairwise(middle..range.end, leaf))
    }

    /// Folds up to a [`TILE`] of values.
    fn tile(values: &[T]) -> T {
        vectorize(
            #[inline(always)]
            |_| {
                Self::terms(
                    values,
                    #[inline(always)]
                    |x| [x],
                )[0]
            },
        )
    }

    /// As [`Self::all`], for a caller that is being vectorised, and so can do without a call.
    #[inline(always)]
    fn row(values: &[T]) -> T {
        if (LANES..=TILE).contains(&values.len()) {
            Self::terms(
                values,
                #[inline(always)]
                |x| [x],
            )[0]
        } else {
            Self::all(values)
        }
    }

    /// Folds each of the `terms` of up to a [`TILE`] of values, for a caller that is being vectorised.
    #[inline(always)]
    fn terms<const N: usize>(values: &[T], terms: impl Fn(T) -> [T; N]) -> [T; N] {
        let (rows, rest) = values.as_chunks::<LANES>();
        let mut lanes = [[Self::IDENTITY; LANES]; N];
        for row in rows {
            for (n, lanes) in lanes.iter_mut().enumerate() {
                for i in 0..LANES {
                    lanes[i] = Self::combine(lanes[i], terms(row[i])[n]);
                }
            }
        }
        // Opaque, or the compiler shapes the loop above to suit the halving below.
        let mut lanes = std::hint::black_box(lanes);
        let mut totals = [Self::IDENTITY; N];
        for (n, (lanes, total)) in lanes.iter_mut().zip(&mut totals).enumerate() {
            for width in [16, 8, 4, 2, 1] {
                for i in 0..width {
                    lanes[i] = Self::combine(lanes[i], lanes[i + width]);
                }
            }
            let rest = rest.iter().map(|&x| terms(x)[n]).fold(Self::IDENTITY, Self::combine);
            *total = Self::combine(lanes[0], rest);
        }
        totals
    }

    /// Combines each of the equally long `rows` into `sums`, element by element.
    fn rows(sums: &mut [T], rows: &[T]) {
        vectorize(
            #[inline(always)]
            |_| {
                for row in rows.chunks_exact(sums.len()) {
                    sums.iter_mut().zip(row).for_each(|(sum, &x)| *sum = Self::combine(*sum, x));
                }
            },
        );
    }
}

pub(crate) struct Sum;
pub(crate) struct Product;
pub(crate) struct Max;
pub(crate) struct Min;

macro_rules! fold {
    ($name:ident, $identity:ident, $combine:ident) => {
        impl<T: Element> Fold<T> for $name {
            const IDENTITY: T = T::$identity;

            #[inline(always)]
            fn combine(a: T, b: T) -> T {
                a.$combine(b)
            }
        }
    };
}

fold!(Sum, ZERO, plus);
fold!(Product, ONE, times);
fold!(Max, LOWEST, maximum);
fold!(Min, HIGHEST, minimum);
