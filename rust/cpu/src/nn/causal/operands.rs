//! The operands of causal attention, and the steps that both of its kernels take.

use std::ops::Range;

use bytemuck::Zeroable;
use half::{bf16, f16};
use tenure_ir::{DType, cancel};
use tenure_memory::{Array, prefetch};

use crate::access::source::elements;
use crate::elementwise::maths;
use crate::gemm::matrix::Stack;
use crate::gemm::stored::Stored;
use crate::lanes::Lanes;
use crate::runtime::simd::{Fused, vectorize};

/// The keys in a tile.
pub(super) const TILE: usize = 48;

/// Rows in scratch are padded to a multiple of this: four of the widest vectors.
const PADDING: usize = 64;

pub(super) struct Operands<'a> {
    pub(super) query: Stack<'a>,
    pub(super) key: Stack<'a>,
    pub(super) value: Stack<'a>,
    offsets: &'a Array,
    /// The heads in a group.
    pub(super) heads: usize,
    window: usize,
    scale: f32,
}

impl<'a> Operands<'a> {
    pub(super) fn new(
        [query, key, value, offsets]: [&'a Array; 4],
        window: usize,
        scale: f32,
    ) -> Self {
        let [query, key, value] = [query, key, value].map(Stack::new);
        Self { heads: query.batches / key.batches, query, key, value, offsets, window, scale }
    }

    /// The rows of all the groups.
    pub(super) fn rows(&self) -> usize {
        self.query.batches * self.query.rows
    }

    /// The products that each score takes.
    pub(super) fn depth(&self) -> usize {
        self.key.columns + self.value.columns
    }

    /// The room for a row of a key or a value.
    pub(super) fn padded(&self) -> usize {
        self.key.columns.max(self.value.columns).next_multiple_of(PADDING)
    }

    pub(super) fn most_seen(&self) -> usize {
        self.key.rows.min(self.window)
    }

    pub(super) fn seen_by(&self, group: usize, query: usize) -> Range<usize> {
        let offsets = elements::<i64>(self.offsets);
        let end =
            i128::from(offsets[group / (self.key.batches / offsets.len())]) + query as i128 + 1;
        let within = |position: i128| position.clamp(0, self.key.rows as i128) as usize;
        within(end - self.window as i128)..within(end)
    }

    /// Where a row's results start.
    pub(super) fn place(&self, group: usize, head: usize, query: usize) -> usize {
        ((group * self.heads + head) * self.query.rows + query) * self.value.columns
    }

    /// The scaled features of a row.
    #[inline(always)]
    pub(super) fn features(
        &self,
        group: usize,
        head: usize,
        query: usize,
    ) -> impl Iterator<Item = f32> {
        let all = 0..self.query.columns;
        let row = self.query.block::<f32>(group * self.heads + head, &(query..query + 1), &all);
        all.map(move |feature| row.element(0, feature) * self.scale)
    }

    /// Copies some `rows` of the keys or the values to [padded](Self::padded) rows of `tile`.
    pub(super) fn widen(&self, of: &Stack, group: usize, rows: &Range<usize>, tile: &mut [f32]) {
        cancel::poll(rows.len() * of.columns);
        let widen = match of.dtype {
            DType::Float16 => widen::<f16>,
            DType::BFloat16 => widen::<bf16>,
            _ => widen::<f32>,
        };
        widen(of, group, rows, tile, self.padded());
    }
}

fn widen<S: Stored<f32>>(
    of: &Stack,
    group: usize,
    rows: &Range<usize>,
    tile: &mut [f32],
    padded: usize,
) {
    let (matrix, columns) = (of.block::<S>(group, rows, &(0..of.columns)), of.columns);
    let (count, ahead) = (rows.len(), TILE as isize * of.row_stride);
    vectorize(
        #[inline(always)]
        move |fused| {
            for (row, out) in tile.chunks_exact_mut(padded).take(count).enumerate() {
                let mut done = 0;
                if matrix.strides()[1] == 1 {
                    for (out, run) in
                        out.as_chunks_mut::<32>().0.iter_mut().zip(matrix.row(row).as_chunks().0)
                    {
                        for line in (0..32).step_by(64 / size_of::<S>()) {
                            prefetch(run[line..].as_ptr().wrapping_offset(ahead).cast());
                        }
                        *out = S::widen_all(run, fused);
                    }
                    done = columns / 32 * 32;
                }
                if done < padded {
                    (done..columns)
                        .for_each(|column| out[column] = matrix.element(row, column).widen());
                    out[columns..].fill(0.0);
                }
            }
        },
    );
}

/// The weight of a `score`, beside the greatest. One that is too small to matter is zero, which
/// keeps slow subnormals out of the sums.
#[inline(always)]
pub(super) fn weight(fused: Fused, score: f32, greatest: f32) -> f32 {
    let gap = score - if greatest == f32::NEG_INFINITY { 0.0 } else { greatest };
    let is_slight = gap < -80.0;
    let weight = maths::exp(fused, if is_slight { 0.0 } else { gap });
    if is_slight { 0.0 } else { weight }
}

/// Adds to `HEIGHT` rows of `sums` the products of `factors` with `depth` rows of `vectors`.
///
/// The factor of a row of sums and a row of vectors is so many `steps` along for each.
#[inline(always)]
pub(super) fn accumulate<L: Lanes, const HEIGHT: usize, const WIDTH: usize>(
    lanes: L,
    sums: &mut [[L::Floats; WIDTH]; HEIGHT],
    (factors, steps): (&[f32], [usize; 2]),
    (vectors, stride): (&[L::Floats], usize),
    depth: usize,
) {
    assert!(depth > 0 && (HEIGHT - 1) * steps[0] + (depth - 1) * steps[1] < factors.len());
    assert!((depth - 1) * stride + WIDTH <= vectors.len());
    let mut held = *sums;
    for k in 0..depth {
        let mut row = [L::Floats::zeroed(); WIDTH];
        // SAFETY: the last of each has just been checked.
        row.copy_from_slice(unsafe { vectors.get_unchecked(k * stride..k * stride + WIDTH) });
        for (n, held) in held.iter_mut().enumerate() {
            // SAFETY: likewise.
            let factor =
                lanes.float(unsafe { *factors.get_unchecked(n * steps[0] + k * steps[1]) });
            for i in 0..WIDTH {
                held[i] = lanes.times_plus(row[i], factor, held[i]);
            }
        }
    }
    *sums = held;
}
