//! The operands of causal attention, and the steps that both of its kernels take.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};
use half::{bf16, f16};
use tenure_ir::{DType, cancel};
use tenure_memory::{Array, prefetch};

use crate::access::source::elements;
use crate::elementwise::maths;
use crate::gemm::matrix::{Matrix, Stack};
use crate::gemm::stored::Stored;
use crate::lanes::{FloatJob, FloatLanes, Widened, with_floats};
use crate::runtime::simd::Fused;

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
        let (all, padded) = (0..of.columns, self.padded());
        match of.dtype {
            DType::Float16 => {
                with_floats(Widening::<f16> { matrix: of.block(group, rows, &all), tile, padded })
            }
            DType::BFloat16 => {
                with_floats(Widening::<bf16> { matrix: of.block(group, rows, &all), tile, padded })
            }
            _ => with_floats(Widening::<f32> { matrix: of.block(group, rows, &all), tile, padded }),
        }
    }
}

/// Fetches keys or values into the cache a few rows at a time, between steps that compute.
pub(super) struct Ahead {
    next: *const u8,
    stride: isize,
    bytes: usize,
}

impl Ahead {
    /// It starts at this `row`, which may lie past the end.
    pub(super) fn new(of: &Stack, group: usize, row: usize) -> Self {
        let (width, bytes) = (of.dtype.size(), of.columns * of.dtype.size());
        let stride = of.row_stride * width as isize;
        let first = of.storage.as_ptr().wrapping_add(of.position(group, 0, 0) * width);
        Self { next: first.wrapping_offset(stride.wrapping_mul(row as isize)), stride, bytes }
    }

    #[inline(always)]
    pub(super) fn fetch(&mut self, rows: usize) {
        for _ in 0..rows {
            for line in 0..self.bytes.div_ceil(64) {
                prefetch(self.next.wrapping_add(64 * line));
            }
            self.next = self.next.wrapping_offset(self.stride);
        }
    }
}

/// Copies a matrix to the padded rows of a tile.
struct Widening<'a, S> {
    matrix: Matrix<'a, S>,
    tile: &'a mut [f32],
    padded: usize,
}

impl<S: Widened + Stored<f32>> FloatJob for Widening<'_, S> {
    #[inline(always)]
    fn run<L: FloatLanes>(self, lanes: L) {
        let Self { matrix, tile, padded } = self;
        let ([rows, columns], [down, across]) = (matrix.shape(), matrix.strides());
        let fours = if across == 1 { columns / (4 * L::COUNT) } else { 0 };
        let (tile, mut from) = (&mut tile[..rows * padded], matrix.pointer(0, 0));
        for out in tile.chunks_exact_mut(padded) {
            let out = cast_slice_mut::<_, L::Floats>(out).as_chunks_mut::<4>().0;
            for (n, out) in out.iter_mut().enumerate().take(fours) {
                for (i, out) in out.iter_mut().enumerate() {
                    // SAFETY: these lie within a contiguous row of the matrix.
                    *out = unsafe { S::load(lanes, from.add((4 * n + i) * L::COUNT)) };
                }
            }
            from = from.wrapping_offset(down);
        }
        let done = fours * 4 * L::COUNT;
        for (row, out) in tile.chunks_exact_mut(padded).enumerate().filter(|_| done < padded) {
            let mut done = done;
            while across == 1 && done + L::COUNT <= columns {
                // SAFETY: likewise.
                cast_slice_mut(out)[done / L::COUNT] =
                    unsafe { S::load(lanes, matrix.pointer(row, done)) };
                done += L::COUNT;
            }
            (done..columns).for_each(|column| out[column] = matrix.element(row, column).widen());
            out[columns..].fill(0.0);
        }
    }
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
pub(super) fn accumulate<L: FloatLanes, const HEIGHT: usize, const WIDTH: usize>(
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
