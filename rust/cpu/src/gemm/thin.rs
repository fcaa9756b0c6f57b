//! A matrix times a few vectors. Each element is used so seldom that reading it is all the work.

use std::array;
use std::hint::black_box;
use std::ops::Range;

use tenure_ir::cancel;

use crate::access::real::Real;
use crate::access::streaming::WAYS;
use crate::gemm::matrix::Matrix;
use crate::runtime::simd::{Fused, vectorize};
use crate::runtime::tasks::parts;

/// The most vectors.
pub(super) const VECTORS: usize = 3;

/// The most elements of a vector, or of a result, that are kept in the cache at once.
pub(super) const RUN: usize = 4096;

/// The columns that [`by_columns`] adds in each pass over the sums.
const AT_ONCE: usize = 2 * WAYS;

/// The most columns in one running sum. One over a greater depth would round too much.
const DEPTH: usize = 512;

/// A row may be so short that a poll for each would show.
const ROWS_BETWEEN_POLLS: usize = 256;

/// Where the results go: that of row `i` and vector `j` is at `i * steps[0] + j * steps[1]`.
#[derive(Clone, Copy)]
pub(super) struct Results<T> {
    pub(super) first: *mut T,
    pub(super) steps: [usize; 2],
}

impl<T: Real> Results<T> {
    /// Adds the `sum` over the part `ks` of the depth to those over the earlier parts.
    ///
    /// # Safety
    ///
    /// That result must be valid for writing, and nothing else may use it meanwhile.
    #[inline(always)]
    unsafe fn add(&self, row: usize, vector: usize, ks: &Range<usize>, sum: T) {
        let out = self.first.wrapping_add(row * self.steps[0] + vector * self.steps[1]);
        // SAFETY: the caller vouches for it.
        unsafe { out.write(if ks.start == 0 { sum } else { *out + sum }) };
    }
}

/// Multiplies each contiguous row of `matrix` by each row of `vectors`.
///
/// # Safety
///
/// The results must be valid for writing, and nothing else may use them meanwhile.
pub(super) unsafe fn by_rows<T: Real>(
    out: Results<T>,
    matrix: Matrix<T>,
    vectors: Matrix<T>,
    scratch: &mut [T],
) {
    let ([rows, depth], count) = (matrix.shape(), vectors.shape()[0]);
    for ks in parts(depth, RUN) {
        cancel::poll(ks.len());
        let (matrix, mut vectors) =
            (matrix.part(0..rows, ks.clone()), vectors.part(0..count, ks.clone()));
        if vectors.strides()[1] != 1 {
            vectors.copy_to(scratch, ks.len());
            vectors = Matrix::dense(&scratch[..count * ks.len()], ks.len());
        }
        // SAFETY: the caller vouches for the results.
        let store = |row, vector, sum: T| unsafe { out.add(row, vector, &ks, sum) };
        vectorize(
            #[inline(always)]
            |fused| {
                // Rows that lie far apart make long runs of memory, which are fetched side by side.
                let each = rows / WAYS;
                for firsts in parts(each, ROWS_BETWEEN_POLLS / WAYS) {
                    cancel::poll(firsts.len() * WAYS * ks.len());
                    for first in firsts {
                        let mut lines = [&[][..]; WAYS];
                        for (n, line) in lines.iter_mut().enumerate() {
                            *line = matrix.row(first + n * each);
                        }
                        for vector in 0..count {
                            for (n, sum) in
                                dots(fused, lines, vectors.row(vector)).into_iter().enumerate()
                            {
                                store(first + n * each, vector, sum);
                            }
                        }
                    }
                }
                for row in each * WAYS..rows {
                    for vector in 0..count {
                        store(row, vector, dots(fused, [matrix.row(row)], vectors.row(vector))[0]);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn dots<T: Real, const N: usize>(fused: Fused, rows: [&[T]; N], vector: &[T]) -> [T; N] {
    match size_of::<T>() {
        4 => dots_in_lanes::<T, N, 16>(fused, rows, vector),
        _ => dots_in_lanes::<T, N, 8>(fused, rows, vector),
    }
}

#[inline(always)]
fn dots_in_lanes<T: Real, const N: usize, const LANES: usize>(
    fused: Fused,
    rows: [&[T]; N],
    vector: &[T],
) -> [T; N] {
    let (whole, _) = vector.as_chunks::<LANES>();
    let mut chunks = [whole; N];
    for (chunks, row) in chunks.iter_mut().zip(rows) {
        *chunks = &row.as_chunks().0[..whole.len()];
    }
    let mut lanes = [[T::ZERO; LANES]; N];
    for (k, factors) in whole.iter().enumerate() {
        for n in 0..N {
            for i in 0..LANES {
                lanes[n][i] = chunks[n][k][i].times_plus(fused, factors[i], lanes[n][i]);
            }
        }
    }
    let mut sums = [T::ZERO; N];
    for n in 0..N {
        sums[n] = crate::reduce::fold::halve(lanes[n], T::plus);
        for k in whole.len() * LANES..vector.len() {
            sums[n] = rows[n][k].times_plus(fused, vector[k], sums[n]);
        }
    }
    sums
}

/// As [`by_rows`], for a `matrix` whose columns are contiguous.
pub(super) unsafe fn by_columns<T: Real>(
    out: Results<T>,
    matrix: Matrix<T>,
    vectors: Matrix<T>,
    scratch: &mut [T],
) {
    let ([len, depth], count) = (matrix.shape(), vectors.shape()[0]);
    if depth <= DEPTH && matches!(len, 16 | 32 | 64) {
        // SAFETY: the caller vouches for the results.
        return unsafe {
            match len {
                16 => in_registers::<T, 16>(out, matrix, vectors),
                32 => in_registers::<T, 32>(out, matrix, vectors),
                _ => in_registers::<T, 64>(out, matrix, vectors),
            }
        };
    }
    for (rows, ks) in
        parts(len, RUN).flat_map(|rows| parts(depth, DEPTH).map(move |ks| (rows.clone(), ks)))
    {
        cancel::poll(rows.len() * ks.len());
        let (columns, depth) = (matrix.part(rows.clone(), ks.clone()).transposed(), ks.len());
        let vectors = vectors.part(0..count, ks.clone());
        let sums = &mut scratch[..count * rows.len()];
        sums.fill(T::ZERO);
        vectorize(
            #[inline(always)]
            |fused| {
                let each = depth / AT_ONCE;
                for first in 0..each {
                    add_columns::<T, AT_ONCE>(
                        fused,
                        sums,
                        columns,
                        vectors,
                        array::from_fn(|n| first + n * each),
                    );
                }
                for k in each * AT_ONCE..depth {
                    add_columns(fused, sums, columns, vectors, [k]);
                }
            },
        );
        for (vector, sums) in sums.chunks(rows.len()).enumerate() {
            // SAFETY: the caller vouches for the results.
            rows.clone()
                .zip(sums)
                .for_each(|(row, &sum)| unsafe { out.add(row, vector, &ks, sum) });
        }
    }
}

/// As [`by_columns`] and in the same order, for `LEN` rows, whose sums never leave the registers.
unsafe fn in_registers<T: Real, const LEN: usize>(
    out: Results<T>,
    matrix: Matrix<T>,
    vectors: Matrix<T>,
) {
    let (columns, [count, depth]) = (matrix.transposed(), vectors.shape());
    assert!(columns.shape() == [depth, LEN] && columns.strides()[1] == 1);
    cancel::poll(count * depth * LEN);
    vectorize(
        #[inline(always)]
        move |fused| {
            for vector in 0..count {
                let (mut sums, each) = ([T::ZERO; LEN], depth / AT_ONCE);
                for turn in 0..depth {
                    let k = if turn < each * AT_ONCE {
                        turn / AT_ONCE + turn % AT_ONCE * each
                    } else {
                        turn
                    };
                    // SAFETY: `k` is within the depth of both, and a column is contiguous.
                    let (column, factor) = unsafe {
                        (&*columns.pointer(k, 0).cast::<[T; LEN]>(), *vectors.pointer(vector, k))
                    };
                    for i in 0..LEN {
                        sums[i] = column[i].times_plus(fused, factor, sums[i]);
                    }
                }
                // Opaque, or the compiler shapes the loop above to suit these stores.
                for (row, sum) in black_box(sums).into_iter().enumerate() {
                    // SAFETY: the caller vouches for the results.
                    unsafe { out.add(row, vector, &(0..depth), sum) };
                }
            }
        },
    );
}

/// Adds the rows `ks` of `columns` to each vector's `sums`, times that vector's elements.
#[inline(always)]
fn add_columns<T: Real, const N: usize>(
    fused: Fused,
    sums: &mut [T],
    columns: Matrix<T>,
    vectors: Matrix<T>,
    ks: [usize; N],
) {
    for (vector, sums) in sums.chunks_exact_mut(columns.shape()[1]).enumerate() {
        let mut terms = [(&[][..], T::ZERO); N];
        for (term, k) in terms.iter_mut().zip(ks) {
            *term = (&columns.row(k)[..sums.len()], vectors.element(vector, k));
        }
        for (i, sum) in sums.iter_mut().enumerate() {
            let mut total = *sum;
            for (column, factor) in terms {
                // SAFETY: it has just been cut to the length of the sums.
                total = unsafe { column.get_unchecked(i) }.times_plus(fused, factor, total);
            }
            *sum = total;
        }
    }
}
