//! Folding contiguous runs of elements, in a pairwise order that depends on their length alone.

use std::ops::Range;

use tenure_ir::cancel;

use crate::access::element::Element;
use crate::access::source::TILE;
use crate::access::streaming::{STEP, WAYS};
use crate::runtime::simd::vectorize;

/// Independent accumulators: enough to hide the latency of the widest vectors. The number is the
/// same for every instruction set, and so are the sums.
pub(crate) const LANES: usize = 32;

/// The most tiles that [`Fold::tiles`] takes.
pub(crate) const SEGMENT_TILES: usize = 64;

/// An associative way to combine elements.
pub(crate) trait Fold<T: Element> {
    const IDENTITY: T;

    /// Whether [`Self::hasty`] can drop a NaN.
    const DROPS_NAN: bool = false;

    /// Whether it is worth building [`Self::tile_of_products`] for.
    const FOLDS_PRODUCTS: bool = false;

    fn combine(a: T, b: T) -> T;

    /// As [`Self::combine`] where neither is NaN, which for a maximum takes a quarter of the steps.
    #[inline(always)]
    fn hasty(a: T, b: T) -> T {
        Self::combine(a, b)
    }

    /// Folds any number of values.
    #[inline(always)]
    fn all(values: &[T]) -> T {
        if values.len() < LANES {
            return values.iter().fold(Self::IDENTITY, |sum, &x| Self::combine(sum, x));
        }
        Self::pairwise(0..values.len(), &mut |range| Self::tile(&values[range]))
    }

    /// As [`Self::all`], for up to [`SEGMENT_TILES`] that may have to come from memory.
    fn segment(values: &[T]) -> T {
        if !T::IS_FLOAT {
            return Self::tile(values);
        } else if values.len() < WAYS * TILE {
            return Self::all(values);
        }
        let tiles = Self::tiles(values);
        Self::pairwise(0..values.len(), &mut |range| tiles[range.start / TILE])
    }

    /// What [`Self::tile`] makes of each tile of `values`.
    fn tiles(values: &[T]) -> [T; SEGMENT_TILES] {
        let mut results = [Self::IDENTITY; SEGMENT_TILES];
        let (whole, _) = values.as_chunks::<TILE>();
        // The compiler would gather the lanes of integers, whose order it is free to change.
        let each = if T::IS_FLOAT { whole.len() / WAYS } else { 0 };
        vectorize(
            #[inline(always)]
            |_| {
                for first in 0..each {
                    let mut streams = [Lanes::new::<Self>(); WAYS];
                    for start in (0..TILE).step_by(STEP / size_of::<T>()) {
                        for (n, lanes) in streams.iter_mut().enumerate() {
                            lanes.take::<Self>(
                                whole[first + n * each][start..][..STEP / size_of::<T>()]
                                    .as_chunks()
                                    .0,
                            );
                        }
                    }
                    for (n, lanes) in streams.iter().enumerate() {
                        results[first + n * each] = lanes.finish::<Self>(&whole[first + n * each]);
                    }
                }
            },
        );
        for (result, tile) in results.iter_mut().zip(values.chunks(TILE)).skip(each * WAYS) {
            *result = Self::tile(tile);
        }
        results
    }

    /// Halves `range` at multiples of a [`TILE`], and combines what `leaf` makes of each tile.
    fn pairwise(range: Range<usize>, leaf: &mut impl FnMut(Range<usize>) -> T) -> T {
        if range.len() <= TILE {
            return leaf(range);
        }
        if range.len() > SEGMENT_TILES * TILE {
            cancel::poll(cancel::STEP);
        }
        let middle = range.start + (range.len() / 2).next_multiple_of(TILE);
        let left = Self::pairwise(range.start..middle, leaf);
        Self::combine(left, Self::pairwise(middle..range.end, leaf))
    }

    /// Folds up to a [`TILE`] of floats, or any number of integers.
    fn tile(values: &[T]) -> T {
        vectorize(
            #[inline(always)]
            |_| Self::inline_tile(values),
        )
    }

    #[inline(always)]
    fn inline_tile(values: &[T]) -> T {
        // The order does not matter to integers, so the compiler can choose it.
        if !T::IS_FLOAT {
            return values.iter().fold(Self::IDENTITY, |sum, &x| Self::combine(sum, x));
        }
        let mut lanes = Lanes::new::<Self>();
        lanes.take::<Self>(values.as_chunks().0);
        lanes.finish::<Self>(values)
    }

    /// What [`Self::tile`] would make of the rounded products of `a` and `b`.
    fn tile_of_products(a: &[T], b: &[T]) -> T {
        let ((a_rows, a_rest), (b_rows, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        vectorize(
            #[inline(always)]
            |_| {
                let mut sums = [Self::IDENTITY; LANES];
                for (a, b) in a_rows.iter().zip(b_rows) {
                    for i in 0..LANES {
                        sums[i] = Self::combine(sums[i], a[i].times(b[i]));
                    }
                }
                let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| a.times(b));
                Self::combine(halve(sums, Self::combine), rest.fold(Self::IDENTITY, Self::combine))
            },
        )
    }

    /// As [`Self::all`], for a caller that is being vectorised, and so can do without a call.
    #[inline(always)]
    fn row(values: &[T]) -> T {
        if (LANES..=TILE).contains(&values.len()) {
            Self::inline_tile(values)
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
        let mut totals = [Self::IDENTITY; N];
        for (n, (lanes, total)) in lanes.into_iter().zip(&mut totals).enumerate() {
            let rest = rest.iter().map(|&x| terms(x)[n]).fold(Self::IDENTITY, Self::combine);
            *total = Self::combine(halve(lanes, Self::combine), rest);
        }
        totals
    }

    /// Folds each row of `len` values, which is up to a [`TILE`], as [`Self::all`] would.
    fn each_row(values: &[T], len: usize, out: &mut [T]) {
        #[inline(always)]
        fn short<T: Element, F: Fold<T> + ?Sized>(values: &[T], len: usize, out: &mut [T]) {
            for (out, row) in out.iter_mut().zip(values.chunks_exact(len)) {
                *out = row.iter().fold(F::IDENTITY, |sum, &x| F::combine(sum, x));
            }
        }
        vectorize(
            #[inline(always)]
            |_| match len {
                // With a length that is a constant, the loop vectorises across the rows.
                2 if T::IS_FLOAT => short::<T, Self>(values, 2, out),
                3 if T::IS_FLOAT => short::<T, Self>(values, 3, out),
                4 if T::IS_FLOAT => short::<T, Self>(values, 4, out),
                ..LANES if T::IS_FLOAT => short::<T, Self>(values, len, out),
                _ => {
                    for (out, row) in out.iter_mut().zip(values.chunks_exact(len)) {
                        *out = Self::inline_tile(row);
                    }
                }
            },
        );
    }

    /// Combines each of the equally long `rows` into `sums`, element by element.
    #[inline]
    fn rows(sums: &mut [T], rows: &[T]) {
        Self::rows_apart(sums, rows, sums.len());
    }

    /// As [`Self::rows`], for rows that start so many elements `apart`.
    #[inline(never)]
    fn rows_apart(sums: &mut [T], mut rows: &[T], apart: usize) {
        let len = sums.len();
        vectorize(
            #[inline(always)]
            |_| {
                // Four rows share each load and store of the sums.
                while size_of::<T>() >= 4 && rows.len() >= 3 * apart + len {
                    let [a, b, c, d] = [0, 1, 2, 3].map(|n| &rows[n * apart..][..len]);
                    for i in 0..len {
                        sums[i] = [a[i], b[i], c[i], d[i]].into_iter().fold(sums[i], Self::combine);
                    }
                    rows = rows.get(4 * apart..).unwrap_or_default();
                }
                for row in rows.chunks(apart) {
                    sums.iter_mut().zip(row).for_each(|(sum, &x)| *sum = Self::combine(*sum, x));
                }
            },
        );
    }
}

/// The accumulators of one tile. They are aligned, since several do not fit in registers.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Lanes<T> {
    sums: [T; LANES],
    /// Plain sums, which keep a NaN that the fold may drop. The adders would otherwise be idle.
    witnesses: [T; LANES / 2],
}

impl<T: Element> Lanes<T> {
    #[inline(always)]
    fn new<F: Fold<T> + ?Sized>() -> Self {
        Self { sums: [F::IDENTITY; LANES], witnesses: [T::ZERO; LANES / 2] }
    }

    #[inline(always)]
    fn take<F: Fold<T> + ?Sized>(&mut self, rows: &[[T; LANES]]) {
        let Self { mut sums, mut witnesses } = *self;
        for row in rows {
            for i in 0..LANES {
                sums[i] = F::hasty(sums[i], row[i]);
            }
            for i in 0..if F::DROPS_NAN { LANES / 2 } else { 0 } {
                witnesses[i] = witnesses[i].plus(row[i].plus(row[i + LANES / 2]));
            }
        }
        self.sums = sums;
        if F::DROPS_NAN {
            self.witnesses = witnesses;
        }
    }

    /// The fold of `values`, all of whose whole rows it has taken.
    #[inline(always)]
    fn finish<F: Fold<T> + ?Sized>(&self, values: &[T]) -> T {
        if F::DROPS_NAN && halve(self.witnesses, T::plus).is_nan() {
            // Opposite infinities also come here.
            if let Some(&nan) = values.iter().find(|x| x.is_nan()) {
                return nan;
            }
        }
        let rest =
            values.as_chunks::<LANES>().1.iter().fold(F::IDENTITY, |sum, &x| F::combine(sum, x));
        F::combine(halve(self.sums, F::hasty), rest)
    }
}

/// Combines the halves of `lanes`, until one is left.
#[inline(always)]
pub(crate) fn halve<T: Copy, const N: usize>(lanes: [T; N], combine: impl Fn(T, T) -> T) -> T {
    // Opaque, or the compiler shapes the loop that made them to suit this one.
    let mut lanes = std::hint::black_box(lanes);
    for width in [16, 8, 4, 2, 1] {
        for i in 0..if width < N { width } else { 0 } {
            lanes[i] = combine(lanes[i], lanes[i + width]);
        }
    }
    lanes[0]
}

pub(crate) struct Sum;
pub(crate) struct Product;
pub(crate) struct Max;
pub(crate) struct Min;

macro_rules! fold {
    ($name:ident, $identity:ident, $combine:ident $(, $beats:tt)? $(; $products:literal)?) => {
        impl<T: Element> Fold<T> for $name {
            const IDENTITY: T = T::$identity;
            $(const FOLDS_PRODUCTS: bool = $products && T::IS_FLOAT;)?

            #[inline(always)]
            fn combine(a: T, b: T) -> T {
                a.$combine(b)
            }

            $(
                const DROPS_NAN: bool = T::IS_FLOAT;

                #[inline(always)]
                fn hasty(a: T, b: T) -> T {
                    if a $beats b { a } else { b }
                }
            )?
        }
    };
}

fold!(Sum, ZERO, plus; true);
fold!(Product, ONE, times);
fold!(Max, LOWEST, maximum, >);
fold!(Min, HIGHEST, minimum, <);
