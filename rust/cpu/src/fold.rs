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
        Self::tile_of(values, |x| x)
    }

    /// Folds the `term` of each of up to a [`TILE`] of values.
    fn tile_of(values: &[T], term: impl Fn(T) -> T) -> T {
        vectorize(
            #[inline(always)]
            |_| {
                let (rows, rest) = values.as_chunks::<LANES>();
                let mut lanes = [Self::IDENTITY; LANES];
                for row in rows {
                    for i in 0..LANES {
                        lanes[i] = Self::combine(lanes[i], term(row[i]));
                    }
                }
                // Opaque, or the compiler shapes the loop above to suit the halving below.
                let mut lanes = std::hint::black_box(lanes);
                for width in [16, 8, 4, 2, 1] {
                    for i in 0..width {
                        lanes[i] = Self::combine(lanes[i], lanes[i + width]);
                    }
                }
                let rest = rest.iter().map(|&x| term(x)).fold(Self::IDENTITY, Self::combine);
                Self::combine(lanes[0], rest)
            },
        )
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
