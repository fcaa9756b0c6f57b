//! A matrix times a few vectors. Each element is used so seldom that reading it is all the work.

use std::array;
use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use tenure_ir::cancel;

use crate::access::element::Element;
use crate::access::streaming::WAYS;
use crate::gemm::matrix::Matrix;
use crate::gemm::stored::Stored;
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

/// Thirty-two zeros, and then as many ones.
static STEP: [u8; 64] = {
    let mut flags = [0; 64];
    *flags.last_chunk_mut().expect("it has the room") = [1; 32];
    flags
};

/// Where the results go: that of row `i` and vector `j` is at `i * steps[0] + j * steps[1]`.
#[derive(Clone, Copy)]
struct Results<T> {
    first: *mut T,
    steps: [usize; 2],
}

impl<T: Element> Results<T> {
    /// Adds the `sum` over the part `ks` of the depth to those over the earlier parts.
    ///
    /// # Safety
    ///
    /// That result must be valid for writing, and nothing else may use it meanwhile.
    #[inline(always)]
    unsafe fn add(&self, row: usize, vector: usize, ks: &Range<usize>, sum: T) {
        let out = self.first.wrapping_add(row * self.steps[0] + vector * self.steps[1]);
        // SAFETY: the caller vouches for it.
        unsafe { out.write(if ks.start == 0 { sum } else { (*out).plus(sum) }) };
    }
}

/// Multiplies each row of `matrix` by each row of `vectors`. See [`Results`] for `out` and `steps`.
///
/// # Safety
///
/// The results must be valid for writing, and nothing else may use them meanwhile.
pub(super) unsafe fn multiply<S: Stored<T>, T: Element>(
    out: *mut T,
    steps: [usize; 2],
    matrix: Matrix<S>,
    vectors: Matrix<T>,
    scratch: &mut [T],
) {
    assert_eq!(matrix.shape()[1], vectors.shape()[1]);
    let multiply = if matrix.strides()[1] == 1 { by_rows } else { by_columns };
    // SAFETY: the caller vouches for the results.
    unsafe { multiply(Results { first: out, steps }, matrix, vectors, scratch) }
}

/// As [`multiply`], for a `matrix` whose rows are contiguous.
unsafe fn by_rows<S: Stored<T>, T: Element>(
    out: Results<T>,
    matrix: Matrix<S>,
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
fn dots<S: Stored<T>, T: Element, const N: usize>(
    fused: Fused,
    rows: [&[S]; N],
    vector: &[T],
) -> [T; N] {
    match size_of::<T>() {
        2 => dots_in_lanes::<S, T, N, 32>(fused, rows, vector),
        4 => dots_in_lanes::<S, T, N, 16>(fused, rows, vector),
        _ => dots_in_lanes::<S, T, N, 8>(fused, rows, vector),
    }
}

#[inline(always)]
fn dots_in_lanes<S: Stored<T>, T: Element, const N: usize, const LANES: usize>(
    fused: Fused,
    rows: [&[S]; N],
    vector: &[T],
) -> [T; N] {
    let (whole, _) = vector.as_chunks::<LANES>();
    let mut chunks: [&[[S; LANES]]; N] = [&[]; N];
    for (chunks, row) in chunks.iter_mut().zip(rows) {
        *chunks = &row.as_chunks().0[..whole.len()];
    }
    let mut lanes = [[T::ZERO; LANES]; N];
    for (k, factors) in whole.iter().enumerate() {
        let k = if T::IS_FLOAT { k } else { black_box(k) };
        unrolled::<N>(
            #[inline(always)]
            |n| {
                let row = S::widen_all(&chunks[n][k], fused);
                for i in 0..LANES {
                    lanes[n][i] = row[i].times_plus(fused, factors[i], lanes[n][i]);
                }
            },
        );
    }
    // The rest is in the last lanes' worth, whose other elements have been counted.
    let mut done = whole.len() * LANES;
    if let Some(factors) =
        vector.last_chunk::<LANES>().filter(|_| size_of::<S>() >= 4 && done + 2 < vector.len())
    {
        // Opaque, or the compiler treats the lanes whose flags it knows apart.
        let is_new: &[u8; LANES] = black_box(
            STEP[32 - LANES + vector.len() % LANES..].first_chunk().expect("it is long enough"),
        );
        unrolled::<N>(
            #[inline(always)]
            |n| {
                let row = S::widen_all::<LANES>(
                    rows[n][..vector.len()].last_chunk().expect("it is as long"),
                    fused,
                );
                for i in 0..LANES {
                    let grown = row[i].times_plus(fused, factors[i], lanes[n][i]);
                    lanes[n][i] = select_unpredictable(is_new[i] != 0, grown, lanes[n][i]);
                }
            },
        );
        done = vector.len();
    }
    let mut sums = [T::ZERO; N];
    unrolled::<N>(
        #[inline(always)]
        |n| {
            sums[n] = crate::reduce::fold::halve(lanes[n], T::plus);
            for k in done..vector.len() {
                sums[n] = rows[n][k].widen().times_plus(fused, vector[k], sums[n]);
            }
        },
    );
    sums
}

/// A loop over `0..N` with no loop in it. Sums that a variable indexes would stay in memory.
#[inline(always)]
fn unrolled<const N: usize>(mut body: impl FnMut(usize)) {
    const { assert!(N == 1 || N == 4) };
    body(0);
    if N == 4 {
        body(1);
        body(2);
        body(3);
    }
}

/// As [`by_rows`], for a `matrix` whose columns are contiguous.
unsafe fn by_columns<S: Stored<T>, T: Element>(
    out: Results<T>,
    matrix: Matrix<S>,
    vectors: Matrix<T>,
    scratch: &mut [T],
) {
    let ([len, depth], count) = (matrix.shape(), vectors.shape()[0]);
    if size_of::<S>() >= 4 && (16..=64).contains(&len) {
        let add: unsafe fn(Results<T>, Matrix<S>, Matrix<T>, Range<usize>) = match len {
            16 => in_registers::<S, T, 1>,
            17..=32 => in_registers::<S, T, 2>,
            33..=48 => in_registers::<S, T, 3>,
            _ => in_registers::<S, T, 4>,
        };
        // SAFETY: the caller vouches for the results.
        return parts(depth, DEPTH).for_each(|ks| unsafe { add(out, matrix, vectors, ks) });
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
                    add_columns::<S, T, AT_ONCE>(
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

/// As [`by_columns`] and in the same order, for the part `ks` of the depth. The rows are so many
/// `RUNS` of sixteen, of which the last two may overlap, and their sums never leave the registers.
unsafe fn in_registers<S: Stored<T>, T: Element, const RUNS: usize>(
    out: Results<T>,
    matrix: Matrix<S>,
    vectors: Matrix<T>,
    ks: Range<usize>,
) {
    let (columns, [len, _], count) = (matrix.transposed(), matrix.shape(), vectors.shape()[0]);
    assert!(len >= 16 && len.div_ceil(16) == RUNS && columns.strides()[1] == 1);
    assert!(ks.end <= columns.shape()[0].min(vectors.shape()[1]));
    let start = move |run: usize| if run + 1 < RUNS { 16 * run } else { len - 16 };
    cancel::poll(count * ks.len() * len);
    vectorize(
        #[inline(always)]
        move |fused| {
            for vector in 0..count {
                let (mut sums, each) = ([[T::ZERO; 16]; RUNS], ks.len() / AT_ONCE);
                for turn in 0..ks.len() {
                    let k = ks.start
                        + if turn < each * AT_ONCE {
                            turn / AT_ONCE + turn % AT_ONCE * each
                        } else {
                            turn
                        };
                    // The compiler would gather integers, whose order it is free to change.
                    let k = if T::IS_FLOAT { k } else { black_box(k) };
                    for (run, sums) in sums.iter_mut().enumerate() {
                        // SAFETY: `k` is within the depth of both, and a column is contiguous.
                        let (column, factor) = unsafe {
                            (
                                &*columns.pointer(k, 0).add(start(run)).cast::<[S; 16]>(),
                                *vectors.pointer(vector, k),
                            )
                        };
                        let column = S::widen_all(column, fused);
                        for i in 0..16 {
                            sums[i] = column[i].times_plus(fused, factor, sums[i]);
                        }
                    }
                }
                // Opaque, or the compiler shapes the loop above to suit these stores.
                for (run, sums) in black_box(sums).iter().enumerate() {
                    for row in 16 * run..len.min(16 * run + 16) {
                        // SAFETY: the caller vouches for the results.
                        unsafe { out.add(row, vector, &ks, sums[row - start(run)]) };
                    }
                }
            }
        },
    );
}

/// Adds the rows `ks` of `columns` to each vector's `sums`, times that vector's elements.
#[inline(always)]
fn add_columns<S: Stored<T>, T: Element, const N: usize>(
    fused: Fused,
    sums: &mut [T],
    columns: Matrix<S>,
    vectors: Matrix<T>,
    ks: [usize; N],
) {
    for (vector, sums) in sums.chunks_exact_mut(columns.shape()[1]).enumerate() {
        let mut terms = [(&[][..], T::ZERO); N];
        for (term, k) in terms.iter_mut().zip(ks) {
            *term = (&columns.row(k)[..sums.len()], vectors.element(vector, k));
        }
        // The last sixteen are summed apart, from what they hold now. Some are then summed twice alike.
        let len = sums.len();
        let last = sums.last_chunk::<16>().copied().filter(|_| T::IS_FLOAT && len % 16 > 2);
        let (whole, rest) = sums.as_chunks_mut::<16>();
        // Where nothing is widened, the compiler would gather across the chunks of the second loop.
        let (plain, narrow) =
            whole.split_at_mut(if size_of::<S>() == size_of::<T>() { len / 16 } else { 0 });
        for (i, sum) in plain.as_flattened_mut().iter_mut().enumerate() {
            let mut total = *sum;
            for (column, factor) in terms {
                // SAFETY: it has just been cut to the length of the sums.
                total = unsafe { column.get_unchecked(i) }.widen().times_plus(fused, factor, total);
            }
            *sum = total;
        }
        for (n, sums) in narrow.iter_mut().enumerate().filter(|_| size_of::<S>() < size_of::<T>()) {
            let mut totals = *sums;
            for (column, factor) in terms {
                // SAFETY: it has just been cut to the length of the sums.
                let column =
                    S::widen_all::<16>(unsafe { column.as_chunks().0.get_unchecked(n) }, fused);
                for i in 0..16 {
                    totals[i] = column[i].times_plus(fused, factor, totals[i]);
                }
            }
            *sums = totals;
        }
        if let Some(mut totals) = last {
            for (column, factor) in terms {
                let column = S::widen_all::<16>(column.last_chunk().expect("it is as long"), fused);
                for i in 0..16 {
                    totals[i] = column[i].times_plus(fused, factor, totals[i]);
                }
            }
            sums[len - 16..].copy_from_slice(&totals);
            continue;
        }
        for (i, sum) in (16 * whole.len()..).zip(rest) {
            *sum = terms.iter().fold(*sum, |sum, (column, factor)| {
                column[i].widen().times_plus(fused, *factor, sum)
            });
        }
    }
}
