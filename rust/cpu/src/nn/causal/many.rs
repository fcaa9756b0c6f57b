//! Attention for a block of rows, each in a lane of its own, so that nothing is summed across lanes.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::operands::{Operands, TILE, accumulate, weight};
use crate::gemm::matrix::SharedOutput;
use crate::lanes::{FloatJob, FloatLanes};
use crate::runtime::tasks::parts;

/// The rows in a block.
pub(super) const ROWS: usize = 48;

/// One number for each row.
type Line = [f32; ROWS];

/// Writes the answers of some `rows` of a group, which are numbered by query and then by head.
pub(super) struct Many<'a> {
    pub(super) x: &'a Operands<'a>,
    pub(super) group: usize,
    pub(super) rows: Range<usize>,
    pub(super) scratch: &'a mut [f32],
    /// No other task writes these rows.
    pub(super) out: &'a SharedOutput<'a, f32>,
}

impl Many<'_> {
    /// The bytes that a block needs.
    pub(super) fn scratch(x: &Operands) -> usize {
        x.padded().saturating_mul(4 * (TILE + 2 * ROWS)).saturating_add(4 * TILE * ROWS)
    }
}

impl FloatJob for Many<'_> {
    #[inline(always)]
    fn run<L: FloatLanes>(self, l: L) {
        if L::IS_ROOMY { self.run_in::<L, 8>(l) } else { self.run_in::<L, 4>(l) }
    }
}

impl Many<'_> {
    /// `HEIGHT` lines of sums are kept in registers at once.
    #[inline(always)]
    fn run_in<L: FloatLanes, const HEIGHT: usize>(self, l: L) {
        let Self { x, group, rows, scratch, out } = self;
        let (padded, features, outputs) = (x.padded(), x.key.columns, x.value.columns);
        let (tile, scratch) = scratch.split_at_mut(TILE * padded);
        let (queries, lines) = scratch.as_chunks_mut::<ROWS>().0.split_at_mut(padded);
        let (sums, scores) = lines.split_at_mut(padded);
        let sums = &mut sums[..outputs.next_multiple_of(HEIGHT)];
        queries[..features].fill([0.0; ROWS]);
        sums.fill([0.0; ROWS]);
        let mut seen = [[0; ROWS]; 2];
        for (lane, row) in rows.clone().enumerate() {
            let (head, query) = (row % x.heads, row / x.heads);
            queries
                .iter_mut()
                .zip(x.features(group, head, query))
                .for_each(|(line, x)| line[lane] = x);
            let keys = x.seen_by(group, query);
            (seen[0][lane], seen[1][lane]) = (keys.start, keys.end);
        }
        let ([starts, ends], last) = (seen, rows.len() - 1);
        let (mut greatest, mut totals) = ([f32::NEG_INFINITY; ROWS], [0.0; ROWS]);

        for some in parts(ends[last] - starts[0], TILE) {
            let some = starts[0] + some.start..starts[0] + some.end;
            let scores = &mut scores[..some.len().next_multiple_of(HEIGHT)];
            x.widen(&x.key, group, &some, tile);
            tile[some.len() * padded..scores.len() * padded].fill(0.0);
            add_products::<L, HEIGHT>(
                l,
                scores,
                None,
                (tile, [padded, 1]),
                &queries[..features],
                rows.len(),
            );

            let scores = &mut scores[..some.len()];
            if some.start < starts[last] || some.end > ends[0] {
                for (key, line) in some.clone().zip(&mut *scores) {
                    for i in 0..ROWS {
                        let is_seen = (starts[i] <= key) & (key < ends[i]);
                        line[i] =
                            std::hint::select_unpredictable(is_seen, line[i], f32::NEG_INFINITY);
                    }
                }
            }
            let fading = weigh::<L>(scores, &mut greatest, &mut totals);
            x.widen(&x.value, group, &some, tile);
            add_products::<L, HEIGHT>(
                l,
                sums,
                Some(&fading),
                (tile, [1, padded]),
                scores,
                rows.len(),
            );
        }

        for (lane, row) in rows.enumerate() {
            let inverse = if totals[lane] == 0.0 { 0.0 } else { 1.0 / totals[lane] };
            // SAFETY: the row is this task's own.
            let out = unsafe { out.part(x.place(group, row % x.heads, row / x.heads), outputs) };
            out.iter_mut().zip(&*sums).for_each(|(out, line)| *out = line[lane] * inverse);
        }
    }
}

/// Sets the first `rows` of `sums` to `factors` times `lines`, plus what they were times any `fading`.
#[inline(always)]
fn add_products<L: FloatLanes, const HEIGHT: usize>(
    l: L,
    sums: &mut [Line],
    fading: Option<&Line>,
    (factors, steps): (&[f32], [usize; 2]),
    lines: &[Line],
    rows: usize,
) {
    let stride = ROWS / L::COUNT;
    let fading = fading.map(|line| line.chunks_exact(L::COUNT));
    for first in (0..rows.div_ceil(L::COUNT)).step_by(3) {
        let mut factor = [L::Floats::zeroed(); 3];
        for (factor, lanes) in factor.iter_mut().zip(fading.iter().cloned().flatten().skip(first)) {
            *factor = bytemuck::pod_read_unaligned(cast_slice(lanes));
        }
        for (n, sums) in sums.chunks_exact_mut(HEIGHT).enumerate() {
            let sums = &mut cast_slice_mut::<_, L::Floats>(sums)[first..];
            let mut held = [[L::Floats::zeroed(); 3]; HEIGHT];
            if fading.is_some() {
                for (line, held) in held.iter_mut().enumerate() {
                    for i in 0..3 {
                        held[i] = l.times(sums[line * stride + i], factor[i]);
                    }
                }
            }
            let (factors, vectors) =
                (&factors[n * HEIGHT * steps[0]..], &cast_slice(lines)[first..]);
            accumulate(l, &mut held, (factors, steps), (vectors, stride), lines.len());
            for (line, held) in held.iter().enumerate() {
                sums[line * stride..][..3].copy_from_slice(held);
            }
        }
    }
}

/// Turns `scores` into weights, and adds them to `totals`. Gives the factors for the earlier sums.
#[inline(always)]
fn weigh<L: FloatLanes>(scores: &mut [Line], greatest: &mut Line, totals: &mut Line) -> Line {
    let (mut fading, mut most) = (*greatest, *greatest);
    for line in &*scores {
        for i in 0..ROWS {
            most[i] = if line[i] > most[i] { line[i] } else { most[i] };
        }
    }
    let mut added = [0.0; ROWS];
    for line in scores {
        // Opaque, or the compiler unrolls this and then gathers across the lines.
        for i in 0..std::hint::black_box(ROWS).min(ROWS) {
            line[i] = weight(L::FUSED, line[i], most[i]);
            added[i] += line[i];
        }
    }
    for i in 0..ROWS {
        fading[i] = weight(L::FUSED, fading[i], most[i]);
        totals[i] = totals[i] * fading[i] + added[i];
    }
    *greatest = most;
    fading
}
