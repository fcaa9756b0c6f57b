//! The innermost loop of a matrix product: a few rows by one panel, summed in registers.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::{array, slice};

use tenure_memory::prefetch;

#[cfg(target_arch = "x86_64")]
use super::vector::Shorts;
use super::vector::{Vector, arch, inlined};
use crate::access::element::Element;
use crate::runtime::simd::{self, Level};

/// The most rows whose sums are held at once.
pub(super) const ROWS: usize = 6;

/// Some `rows` of `a` times a panel of `b`, both with contiguous rows. Strides are in elements.
pub(super) struct Work {
    pub(super) a: *const u8,
    pub(super) a_stride: isize,
    /// Each of its `depth` rows has [`Kernel::lanes`] elements, of which `columns` count. Half of
    /// them will do, if no more count.
    pub(super) b: *const u8,
    pub(super) b_stride: isize,
    pub(super) out: *mut u8,
    pub(super) out_stride: usize,
    pub(super) rows: usize,
    pub(super) depth: usize,
    pub(super) columns: usize,
    /// Whether the sums are added to `out`.
    pub(super) add: bool,
    pub(super) next: Next,
}

/// What is fetched into the cache during some work, for the work that follows.
#[derive(Clone, Copy)]
pub(super) enum Next {
    /// For each tile, as much as a row of `a`: from here on, and so many bytes apart.
    Rows(*const u8, isize),
    /// As much as the panel.
    Panel(*const u8),
}

/// The kernel for one type on this processor.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    /// The columns in a panel.
    pub(super) lanes: usize,
    /// # Safety
    ///
    /// All the elements that the work describes must be valid, and those of `out` not in other use.
    pub(super) run: unsafe fn(&Work),
}

/// The most bytes in one row of a panel.
pub(super) const WIDEST: usize = 256;

impl Kernel {
    /// The kernel for a float, or for an integer of 16 or 32 bits.
    #[inline]
    pub(super) fn of<T: Element>() -> Self {
        macro_rules! built {
            ($($feature:literal)?: $single:ty, $double:ty, $short:ty, $int:ty, $vectors:literal) => {{
                $(#[target_feature(enable = $feature)])?
                unsafe fn run<V: Vector>(work: &Work) {
                    // SAFETY: the caller vouches for the work, and `level` for the instructions.
                    unsafe {
                        match work.columns.div_ceil(V::LANES) {
                            1 => panel::<V, 1>(work),
                            2 if $vectors > 2 => panel::<V, 2>(work),
                            _ => panel::<V, $vectors>(work),
                        }
                    }
                }
                let run = match (T::IS_FLOAT, size_of::<T>()) {
                    (true, 4) => run::<$single>,
                    (true, _) => run::<$double>,
                    (false, 2) => run::<$short>,
                    (false, 4) => run::<$int>,
                    (false, _) => unreachable!("no vectors multiply them"),
                };
                Self { lanes: $vectors * size_of::<$single>() / size_of::<T>(), run }
            }};
        }
        match simd::level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => {
                built!("avx512f,avx512bw": arch::__m512, arch::__m512d, Shorts<arch::__m512i>, arch::__m512i, 4)
            }
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => {
                built!("avx2,fma": arch::__m256, arch::__m256d, Shorts<arch::__m256i>, arch::__m256i, 2)
            }
            #[cfg(target_arch = "aarch64")]
            Level::Baseline => {
                built!(: arch::float32x4_t, arch::float64x2_t, arch::int16x8_t, arch::int32x4_t, 4)
            }
            #[cfg(not(target_arch = "aarch64"))]
            Level::Baseline => built!(: [f32; 4], [f64; 2], [i16; 8], [i32; 4], 2),
        }
    }
}

#[inline(always)]
unsafe fn panel<V: Vector, const VECTORS: usize>(work: &Work) {
    let mut row = 0;
    while row < work.rows {
        // SAFETY: each takes no more rows than are left, and the caller vouches for those.
        row += unsafe {
            match work.rows - row {
                1 => tile::<V, VECTORS, 1>(work, row),
                2 => tile::<V, VECTORS, 2>(work, row),
                3 => tile::<V, VECTORS, 3>(work, row),
                4 | 7 | 8 => tile::<V, VECTORS, 4>(work, row),
                5 | 9 | 10 => tile::<V, VECTORS, 5>(work, row),
                _ => tile::<V, VECTORS, ROWS>(work, row),
            }
        };
    }
}

/// Does `HEIGHT` rows from the `first`, and says how many that is.
#[inline(always)]
unsafe fn tile<V: Vector, const VECTORS: usize, const HEIGHT: usize>(
    work: &Work,
    first: usize,
) -> usize {
    // SAFETY: every access is to an element that the work describes, and zeros are valid numbers.
    unsafe {
        let a = work.a.cast::<V::Element>().offset(first as isize * work.a_stride);
        let out = work.out.cast::<V::Element>().add(first * work.out_stride);
        // Opaque, or the compiler works each row's address out again from the last at every step.
        let rows: [_; HEIGHT] = black_box(array::from_fn(|n| a.offset(n as isize * work.a_stride)));
        let mut sums: [[V; VECTORS]; HEIGHT] = std::mem::zeroed();
        let mut b = work.b.cast::<V::Element>();
        // The first three tiles of a panel each fetch a third of the next one.
        let (third, turn) = (size_of::<[V; VECTORS]>().div_ceil(3), first.div_ceil(ROWS));
        let (mut next, advance) = match work.next {
            Next::Rows(row, stride) => {
                (row.wrapping_offset(turn as isize * stride), 4 * size_of::<V::Element>())
            }
            Next::Panel(panel) if turn < 3 => {
                (panel.wrapping_add(turn * third * work.depth), 4 * third)
            }
            Next::Panel(_) => (work.b, 0),
        };
        for n in 0..HEIGHT {
            prefetch(out.wrapping_add(n * work.out_stride).cast());
        }
        let mut step = inlined(
            #[inline(always)]
            |k: usize| {
                let weights = b.cast::<[V; VECTORS]>().read_unaligned();
                for n in 0..HEIGHT {
                    let factor = V::splat(*rows[n].add(k));
                    for i in 0..VECTORS {
                        sums[n][i] = weights[i].times_plus(factor, sums[n][i]);
                    }
                }
                b = b.wrapping_offset(work.b_stride);
            },
        );
        for k in (0..work.depth / 4).map(|quad| 4 * quad) {
            for line in (0..4 * third).step_by(64) {
                prefetch(next.wrapping_add(line));
            }
            next = next.wrapping_add(advance);
            step(k);
            step(k + 1);
            step(k + 2);
            step(k + 3);
        }
        for k in work.depth / 4 * 4..work.depth {
            step(k);
        }

        let store = inlined(
            #[inline(always)]
            |to: *mut V::Element, stride: usize, add: bool| {
                for (n, sums) in sums.iter().enumerate() {
                    for (i, &sum) in sums.iter().enumerate() {
                        let to = to.add(n * stride).cast::<V>().add(i);
                        to.write_unaligned(if add { sum.plus(to.read_unaligned()) } else { sum });
                    }
                }
            },
        );
        match (work.columns == VECTORS * V::LANES, work.add) {
            (true, false) => store(out, work.out_stride, false),
            (true, true) => store(out, work.out_stride, true),
            (false, _) => {
                let mut edge = MaybeUninit::<[[V; VECTORS]; HEIGHT]>::uninit();
                store(edge.as_mut_ptr().cast(), VECTORS * V::LANES, false);
                store_edge::<V::Element>(
                    work,
                    edge.as_ptr().cast(),
                    [HEIGHT, VECTORS * V::LANES],
                    out,
                );
            }
        }
    }
    HEIGHT
}

/// Stores the columns that count of `rows` of sums, each of so many `lanes`.
#[inline(never)]
unsafe fn store_edge<T: Element>(
    work: &Work,
    sums: *const T,
    [rows, lanes]: [usize; 2],
    out: *mut T,
) {
    for n in 0..rows {
        // SAFETY: the caller has written the sums, and vouches for the output.
        let (sums, out) = unsafe {
            (
                slice::from_raw_parts(sums.add(n * lanes), work.columns),
                slice::from_raw_parts_mut(out.add(n * work.out_stride), work.columns),
            )
        };
        if work.add {
            out.iter_mut().zip(sums).for_each(|(out, &sum)| *out = out.plus(sum))
        } else {
            out.copy_from_slice(sums)
        }
    }
}
