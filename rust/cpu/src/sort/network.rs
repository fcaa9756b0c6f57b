//! Sorting 32-bit keys with a bitonic network, in AVX2.
//!
//! The keys form a table whose rows are vectors, and are sorted down one column after the other.
//! That way all but six stages compare whole rows, however many keys there are, and need no shuffle.
//!
//! It is written with intrinsics because the compiler does not vectorize stages that are fused.

use std::arch::x86_64::{
    __m256i as Row, _mm256_blend_epi32, _mm256_max_epu32, _mm256_min_epu32,
    _mm256_permutevar8x32_epi32,
};
use std::array;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::key::Word;

const LANES: usize = 8;

/// Sorts `keys` of up to 32 bits, in a `table` that holds a power of two of `u32`, 64 or more.
#[target_feature(enable = "avx2")]
pub(super) fn sort<K: Word>(keys: &mut [K], table: &mut [u32]) {
    let (used, padding) = table.split_at_mut(keys.len());
    used.iter_mut().zip(&*keys).for_each(|(slot, &key)| *slot = key.into() as u32);
    padding.fill(u32::MAX);

    let rows = cast_slice_mut::<_, Row>(table);
    for level in 1..=rows.len().ilog2() {
        merge_rows::<true>(rows, level);
    }
    merge_columns::<2, 0b1010_1010>(rows);
    merge_columns::<4, 0b1100_1100>(rows);
    merge_columns::<8, 0b1111_0000>(rows);

    let rows = cast_slice::<_, [u32; LANES]>(rows);
    for (lane, column) in (0..LANES).zip(keys.chunks_mut(rows.len())) {
        column.iter_mut().zip(rows).for_each(|(key, row)| *key = K::truncate(row[lane].into()));
    }
}

/// Sorts the columns of each block of `1 << level` rows. If `MIRROR`, their halves are sorted
/// already; otherwise they are bitonic.
#[target_feature(enable = "avx2")]
fn merge_rows<const MIRROR: bool>(rows: &mut [Row], level: u32) {
    match level % 3 {
        1 => stages::<2, MIRROR>(rows, level),
        2 => stages::<4, MIRROR>(rows, level),
        _ => stages::<8, MIRROR>(rows, level),
    }
    for thirds in (1..level.div_ceil(3)).rev() {
        stages::<8, false>(rows, 3 * thirds);
    }
}

/// The first `log2(N)` stages of [`merge_rows`], on `N` rows at a time, which stay in registers.
#[target_feature(enable = "avx2")]
fn stages<const N: usize, const MIRROR: bool>(rows: &mut [Row], level: u32) {
    let stride = (1 << level) / N;
    for block in rows.chunks_exact_mut(N * stride) {
        for offset in 0..stride {
            let opposite = if MIRROR { stride - 1 - offset } else { offset };
            let place = |i: usize| i * stride + if i < N / 2 { offset } else { opposite };
            let mut held: [Row; N] = array::from_fn(|i| block[place(i)]);
            exchange(&mut held, N / 2, if MIRROR { N - 1 } else { N / 2 });
            exchange(&mut held, N / 4, N / 4);
            exchange(&mut held, N / 8, N / 8);
            for (i, row) in held.into_iter().enumerate() {
                block[place(i)] = row;
            }
        }
    }
}

/// Orders each row whose number has `bit` set after the one whose number differs by `toggle`.
#[inline]
#[target_feature(enable = "avx2")]
fn exchange<const N: usize>(rows: &mut [Row; N], bit: usize, toggle: usize) {
    for i in 0..N {
        if i & bit != 0 {
            let (a, b) = (rows[i ^ toggle], rows[i]);
            (rows[i ^ toggle], rows[i]) = (_mm256_min_epu32(a, b), _mm256_max_epu32(a, b));
        }
    }
}

/// Sorts each group of `N` columns, whose halves are sorted already. `LATER` marks the lanes of
/// the second halves.
#[target_feature(enable = "avx2")]
fn merge_columns<const N: u32, const LATER: i32>(rows: &mut [Row]) {
    let merged = |row, opposite| {
        let row = pick::<LATER>(row, opposite, N - 1);
        let row = if N > 4 { pick::<0b1100_1100>(row, row, 2) } else { row };
        if N > 2 { pick::<0b1010_1010>(row, row, 1) } else { row }
    };
    let (top, bottom) = rows.split_at_mut(rows.len() / 2);
    for (a, b) in top.iter_mut().zip(bottom.iter_mut().rev()) {
        (*a, *b) = (merged(*a, *b), merged(*b, *a));
    }
    merge_rows::<false>(rows, rows.len().ilog2());
}

/// Meets each lane of `a` with the lane of `b` whose number differs by `toggle`, and keeps the
/// lesser, or the greater in the lanes that `LATER` marks.
#[inline]
#[target_feature(enable = "avx2")]
fn pick<const LATER: i32>(a: Row, b: Row, toggle: u32) -> Row {
    let lanes: [u32; LANES] = array::from_fn(|lane| lane as u32 ^ toggle);
    let b = _mm256_permutevar8x32_epi32(b, cast(lanes));
    _mm256_blend_epi32::<LATER>(_mm256_min_epu32(a, b), _mm256_max_epu32(a, b))
}
