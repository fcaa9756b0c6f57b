//! The innermost loop of a convolution: a few filters by a few vectors of positions, summed in registers.

use crate::access::real::Real;
use crate::gemm::vector::{Vector, arch};
use crate::runtime::simd::{self, Level};

/// The most filters, and the most positions, whose sums are held at once.
pub(super) const MOST_FILTERS: usize = 6;
pub(super) const MOST_LANES: usize = 128;

/// Some weights of a few filters, and the runs of inputs that they multiply.
pub(super) struct Block<'a, T> {
    /// As many as [`filters_at_once`] gives.
    pub(super) filters: usize,
    /// Each filter has a weight for each offset, and the filters are `depth` elements apart.
    pub(super) weights: *const T,
    pub(super) depth: usize,
    /// A run starts at each offset from `inputs`. It has `len` elements, rounded up to [`MOST_LANES`].
    pub(super) inputs: *const T,
    pub(super) offsets: &'a [usize],
    pub(super) len: usize,
    /// Each filter has as many sums as a run has elements, and the filters are `strip` elements apart.
    pub(super) sums: *mut T,
    pub(super) strip: usize,
    /// Whether the sums go on from what is there.
    pub(super) continues: bool,
    /// What is added to each filter's sums at the end.
    pub(super) biases: [T; MOST_FILTERS],
}

/// How many filters a block takes, when so many are `left`.
pub(super) fn filters_at_once(left: usize) -> usize {
    if left == 1 { 1 } else { left.min(MOST_FILTERS) / 2 * 2 }
}

impl<T: Real> Block<'_, T> {
    /// # Safety
    ///
    /// All that the block describes must be valid, and its sums not in other use.
    pub(super) unsafe fn sum(&self) {
        macro_rules! built {
            ($($feature:literal)?: $single:ty, $double:ty, $vectors:literal) => {{
                $(#[target_feature(enable = $feature)])?
                unsafe fn run<V: Vector, T: Real>(block: &Block<T>) {
                    // SAFETY: the caller vouches for the block, and `level` for the instructions.
                    unsafe {
                        match block.filters {
                            // One filter needs more vectors to keep the multipliers busy.
                            1 => along::<V, T, 1, 8, 4>(block),
                            2 => along::<V, T, 2, 4, 2>(block),
                            4 => along::<V, T, 4, $vectors, { $vectors / 2 }>(block),
                            _ => along::<V, T, MOST_FILTERS, $vectors, { $vectors / 2 }>(block),
                        }
                    }
                }
                if const { size_of::<T>() == 4 } { run::<$single, T> } else { run::<$double, T> }
            }};
        }
        let run: unsafe fn(&Self) = match simd::level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => built!("avx512f": arch::__m512, arch::__m512d, 4),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => built!("avx2,fma": arch::__m256, arch::__m256d, 2),
            #[cfg(target_arch = "aarch64")]
            Level::Baseline => built!(: arch::float32x4_t, arch::float64x2_t, 4),
            #[cfg(not(target_arch = "aarch64"))]
            Level::Baseline => built!(: [f32; 4], [f64; 2], 2),
        };
        // SAFETY: the caller vouches for the block, and the vectors hold elements of its type.
        unsafe { run(self) }
    }
}

/// Goes along the runs by `MOST` vectors, and takes their end by `SOME` or by one.
#[inline(always)]
unsafe fn along<V: Vector, T: Real, const FILTERS: usize, const MOST: usize, const SOME: usize>(
    block: &Block<T>,
) {
    let mut at = 0;
    while at < block.len {
        // SAFETY: none goes past a multiple of `MOST_LANES`, and the caller vouches for the rest.
        at += unsafe {
            match (block.len - at).div_ceil(V::LANES) {
                1 => tile::<V, T, FILTERS, 1>(block, at),
                left if left <= SOME => tile::<V, T, FILTERS, SOME>(block, at),
                _ => tile::<V, T, FILTERS, MOST>(block, at),
            }
        };
    }
}

/// Sums the positions from `at` on, and says how many.
#[inline(always)]
unsafe fn tile<V: Vector, T: Real, const FILTERS: usize, const VECTORS: usize>(
    block: &Block<T>,
    at: usize,
) -> usize {
    // SAFETY: every access is to what the block describes, and zeros are valid numbers.
    unsafe {
        let out = |n: usize, i: usize| block.sums.add(n * block.strip + at).cast::<V>().add(i);
        let mut sums: [[V; VECTORS]; FILTERS] = std::mem::zeroed();
        if block.continues {
            for (n, row) in sums.iter_mut().enumerate() {
                for (i, sum) in row.iter_mut().enumerate() {
                    *sum = out(n, i).read_unaligned();
                }
            }
        }
        let (first, depth) = (block.inputs.wrapping_add(at), block.depth);
        let mut weights = block.weights.cast::<V::Element>();
        for &offset in block.offsets {
            let inputs = first.add(offset).cast::<[V; VECTORS]>().read_unaligned();
            for (n, row) in sums.iter_mut().enumerate() {
                let weight = V::splat(weights.add(n * depth).read());
                for (sum, input) in row.iter_mut().zip(&inputs) {
                    *sum = input.times_plus(weight, *sum);
                }
            }
            weights = weights.add(1);
        }
        for (n, row) in sums.iter().enumerate() {
            let bias = V::splat(block.biases.as_ptr().cast::<V::Element>().add(n).read());
            for (i, sum) in row.iter().enumerate() {
                out(n, i).write_unaligned(sum.plus(bias));
            }
        }
    }
    VECTORS * V::LANES
}
