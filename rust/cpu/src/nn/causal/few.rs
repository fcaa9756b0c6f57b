//! Attention for one query of a few heads, with the features in the lanes.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::operands::{Ahead, Operands, TILE, accumulate, weight};
use crate::lanes::{FloatJob, FloatLanes};
use crate::reduce::fold::halve;
use crate::runtime::simd::{Fused, vectorize};
use crate::runtime::tasks::parts;

/// A *state* starts with a cache line for the greatest score and the sum of the weights. The sums of
/// the weighted values follow.
const HEADER: usize = 16;

/// The values that are summed between one fetch and the next.
const RUN: usize = 12;

/// Leaves in `states` what some `keys` give each of the `heads`.
pub(super) struct Few<'a> {
    pub(super) x: &'a Operands<'a>,
    pub(super) group: usize,
    pub(super) heads: Range<usize>,
    pub(super) query: usize,
    pub(super) keys: Range<usize>,
    pub(super) states: &'a mut [f32],
    pub(super) scratch: &'a mut [f32],
}

impl Few<'_> {
    pub(super) fn state_len(x: &Operands) -> usize {
        HEADER + x.padded()
    }

    /// The bytes that so many `heads` need.
    pub(super) fn scratch(x: &Operands, heads: usize) -> usize {
        (TILE + heads).saturating_mul(4 * (x.padded() + TILE))
    }
}

impl FloatJob for Few<'_> {
    #[inline(always)]
    fn run<L: FloatLanes>(self, l: L) {
        let Self { x, group, heads, query, keys, states, scratch } = self;
        let (padded, stride) = (x.padded(), x.padded() / L::COUNT);
        let (tile, scratch) = scratch.split_at_mut(TILE * padded);
        let (queries, scratch) = scratch.split_at_mut(heads.len() * padded);
        let weights = &mut scratch.as_chunks_mut::<TILE>().0[..heads.len()];
        // The rows that are fetched before each step, so that the heads fetch a tile between them.
        let shares = [L::COUNT.div_ceil(heads.len()), RUN.div_ceil(heads.len())];
        queries.fill(0.0);
        for (head, row) in heads.zip(queries.chunks_exact_mut(padded)) {
            row.iter_mut().zip(x.features(group, head, query)).for_each(|(out, x)| *out = x);
        }
        states.fill(0.0);
        states.chunks_exact_mut(HEADER + padded).for_each(|state| state[0] = f32::NEG_INFINITY);

        for some in parts(keys.len(), TILE) {
            let some = keys.start + some.start..keys.start + some.end;
            let mut ahead =
                [Ahead::new(&x.key, group, some.end), Ahead::new(&x.value, group, some.end)];
            x.widen(&x.key, group, &some, tile);
            // Whatever lay there before might be subnormal.
            tile[some.len() * padded..some.len().next_multiple_of(L::COUNT) * padded].fill(0.0);
            for (scores, query) in weights.iter_mut().zip(queries.chunks_exact(padded)) {
                let query = &cast_slice::<_, L::Floats>(query)[..x.key.columns.div_ceil(L::COUNT)];
                let rows = cast_slice::<_, L::Floats>(tile).chunks_exact(L::COUNT * stride);
                for (out, rows) in
                    cast_slice_mut(scores).iter_mut().zip(rows).take(some.len().div_ceil(L::COUNT))
                {
                    ahead[0].fetch(shares[0]);
                    *out = dots(l, query, rows, stride);
                }
                scores[some.len()..].fill(f32::NEG_INFINITY);
            }

            x.widen(&x.value, group, &some, tile);
            for (weights, state) in weights.iter_mut().zip(states.chunks_exact_mut(HEADER + padded))
            {
                let (header, sums) = state.split_at_mut(HEADER);
                let fading = l.float(weigh(L::FUSED, weights, header));
                let sums = &mut cast_slice_mut::<_, L::Floats>(sums).as_chunks_mut::<4>().0;
                for (n, sums) in
                    sums.iter_mut().enumerate().take(x.value.columns.div_ceil(4 * L::COUNT))
                {
                    for sum in &mut *sums {
                        *sum = l.times(*sum, fading);
                    }
                    for run in parts(some.len(), RUN) {
                        ahead[1].fetch(if n == 0 { shares[1] } else { 0 });
                        let values = (&cast_slice(tile)[run.start * stride + 4 * n..], stride);
                        accumulate(
                            l,
                            std::array::from_mut(sums),
                            (&weights[run.start..], [0, 1]),
                            values,
                            run.len(),
                        );
                    }
                }
            }
        }
    }
}

/// The products of `query` with one of the `rows` for each lane.
#[inline(always)]
fn dots<L: FloatLanes>(l: L, query: &[L::Floats], rows: &[L::Floats], stride: usize) -> L::Floats {
    assert!(query.len() <= stride && rows.len() == L::COUNT * stride);
    let mut sums = [L::Floats::zeroed(); 16];
    for (n, &part) in query.iter().enumerate() {
        for (row, sum) in sums[..L::COUNT].iter_mut().enumerate() {
            // SAFETY: the lengths have just been checked.
            *sum = l.times_plus(unsafe { *rows.get_unchecked(row * stride + n) }, part, *sum);
        }
    }
    l.sum_each(&sums)
}

/// Turns `scores` into weights, and adds them to `header`. Gives the factor for the earlier sums.
#[inline(always)]
fn weigh(fused: Fused, scores: &mut [f32; TILE], header: &mut [f32]) -> f32 {
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let greatest = greater(fold(scores, greater), header[0]);
    for score in &mut *scores {
        *score = weight(fused, *score, greatest);
    }
    let fading = if greatest == header[0] { 1.0 } else { weight(fused, header[0], greatest) };
    (header[0], header[1]) = (greatest, header[1] * fading + fold(scores, |a, b| a + b));
    fading
}

#[inline(always)]
fn fold(values: &[f32; TILE], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; 16];
    for i in 0..16 {
        lanes[i] = combine(combine(values[i], values[i + 16]), values[i + 32]);
    }
    halve(lanes, combine)
}

/// Writes the answer of one row from its `states`, each of which is for other keys.
pub(super) fn merge<'a>(states: impl Iterator<Item = &'a [f32]> + Clone, out: &mut [f32]) {
    vectorize(
        #[inline(always)]
        |fused| {
            let greatest = states.clone().map(|state| state[0]).fold(f32::NEG_INFINITY, f32::max);
            let mut total = 0.0;
            out.fill(0.0);
            for state in states {
                let share = weight(fused, state[0], greatest);
                total += share * state[1];
                out.iter_mut().zip(&state[HEADER..]).for_each(|(out, sum)| *out += share * sum);
            }
            let inverse = if total == 0.0 { 0.0 } else { 1.0 / total };
            out.iter_mut().for_each(|out| *out *= inverse);
        },
    );
}
