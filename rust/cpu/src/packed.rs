//! Products with a right operand that was rearranged once, for weights that meet many inputs.
//!
//! The operand is cut into *blocks* of rows, and each block into *panels* two vectors wide, which
//! lie one after another. The kernel then streams it, and reads the left operand where it lies.

use std::array;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::element::with_float;
use crate::maths::Real;
use crate::matmul::Epilogue;
use crate::matrix::{SharedOutput, Stack};
use crate::simd::{self, Fused, vectorize};
use crate::source::Source;
use crate::tasks::{self, Cost};

/// The rows in a block: a panel of them stays in the L1 cache.
const DEPTH: usize = 384;

/// The most rows of the result whose sums are held in registers.
const ROWS: usize = 6;

/// The most rows and columns of the result in one task, which stay in the L2 cache.
const TASK_ROWS: usize = 16 * ROWS;
const TASK_COLUMNS: usize = 384;

/// A matrix in panels.
pub struct Packed {
    panels: Array,
    rows: usize,
    columns: usize,
}

/// The elements in one row of a panel.
fn lanes(dtype: DType) -> usize {
    2 * simd::vector_bytes().max(32) / dtype.size()
}

impl Packed {
    /// Packs the matrix `b`, which is not empty, as `float32` or `float64`.
    pub fn new(allocator: Allocator, b: &Array, dtype: DType) -> Result<Self> {
        let (&[rows, columns], lanes) = (b.shape(), lanes(dtype)) else { unreachable!("a matrix") };
        let (padded, width) = (columns.next_multiple_of(lanes), dtype.size());
        let by_columns = b.layout().strides()[0].abs() < b.layout().strides()[1].abs();
        let source =
            Source::new(b, &b.layout().permute(if by_columns { &[1, 0] } else { &[0, 1] }), dtype);
        let pack = |first: usize, column: usize, panel: &mut [u8], scratch: &mut [u8]| {
            let (depth, real) = (panel.len() / (lanes * width), lanes.min(columns - column));
            panel.fill(0);
            if !by_columns {
                for (row, out) in (first..).zip(panel.chunks_mut(lanes * width)) {
                    source.read_into(row * columns + column, &mut out[..real * width], scratch);
                }
                return;
            }
            with_float!(dtype, T => for lane in 0..real {
                let values = source.read((column + lane) * rows + first, depth, scratch);
                let out = cast_slice_mut::<_, T>(panel)[lane..].iter_mut().step_by(lanes);
                out.zip(cast_slice::<_, T>(values)).for_each(|(out, &x)| *out = x);
            });
        };
        let panels = Array::build(allocator, dtype, Layout::contiguous(&[rows, padded])?, |out| {
            let panels =
                out.chunks_mut(DEPTH * padded * width).enumerate().flat_map(|(block, out)| {
                    let panel = out.len() / (padded / lanes);
                    out.chunks_mut(panel)
                        .enumerate()
                        .map(move |(n, out)| (block * DEPTH, n * lanes, out))
                });
            let threads = Cost(600).threads(rows * padded);
            tasks::for_each(
                allocator,
                threads,
                source.scratch(),
                panels,
                |(first, column, out), scratch| pack(first, column, out, scratch),
            )
        })?;
        Ok(Self { panels, rows, columns })
    }

    /// Multiplies the matrix `a`, which has this dtype, contiguous rows and at least one of them.
    pub fn multiply(
        &self,
        allocator: Allocator,
        a: &Array,
        epilogue: Epilogue,
        layout: Layout,
    ) -> Result<Array> {
        assert!(a.shape()[1] == self.rows && a.layout().strides()[1] == 1);
        assert_eq!(layout.size(), a.shape()[0] * self.columns);
        Array::build(
            allocator,
            a.dtype(),
            layout,
            |out| with_float!(a.dtype(), T => self.run::<T>(allocator, &Stack::new(a), epilogue, cast_slice_mut(out))),
        )
    }

    fn run<T: Real>(
        &self,
        allocator: Allocator,
        a: &Stack,
        epilogue: Epilogue,
        out: &mut [T],
    ) -> Result<()> {
        let (m, k, n, lanes) = (a.rows, self.rows, self.columns, lanes(self.panels.dtype()));
        let threads = Cost(k * size_of::<T>() * (5 + Cost::BYTE / m)).threads(m * n);
        let height = m.div_ceil(m.div_ceil(TASK_ROWS)).next_multiple_of(ROWS);
        let down = m.div_ceil(height);
        // Several tasks for each thread, so that none waits long for the last.
        let wanted = if threads == 1 { 1 } else { (4 * threads).div_ceil(down) };
        let breadth = n.div_ceil(wanted.max(n.div_ceil(TASK_COLUMNS))).next_multiple_of(lanes);
        let (across, out) = (n.div_ceil(breadth), SharedOutput::new(out));
        let epilogue = epilogue.bind();
        let multiply = match lanes {
            8 => Self::block::<T, 8>,
            16 => Self::block::<T, 16>,
            _ => Self::block::<T, 32>,
        };
        tasks::for_each(
            allocator,
            threads,
            epilogue.scratch(),
            0..down * across,
            |task, scratch| {
                let (row, column) = (task % down * height, task / down * breadth);
                let (rows, columns) = (row..m.min(row + height), column..n.min(column + breadth));
                // SAFETY: the tasks divide the `m` by `n` result between them.
                unsafe {
                    multiply(self, a, &out, &rows, &columns);
                    epilogue.apply(&out, n, rows, columns, scratch);
                }
            },
        )
    }

    /// Computes some `rows` and `columns` of the result.
    ///
    /// # Safety
    ///
    /// No other thread may use those elements of `out` meanwhile.
    unsafe fn block<T: Real, const LANES: usize>(
        &self,
        a: &Stack,
        out: &SharedOutput<T>,
        rows: &Range<usize>,
        columns: &Range<usize>,
    ) {
        let (left, n) = (cast_slice::<_, T>(a.storage), self.columns);
        let blocks = cast_slice::<_, T>(self.panels.storage()).as_chunks::<LANES>().0;
        let panels = n.div_ceil(LANES);
        vectorize(
            #[inline(always)]
            |fused| {
                for (first, block) in (0..).step_by(DEPTH).zip(blocks.chunks(DEPTH * panels)) {
                    let (depth, corner) = (block.len() / panels, a.position(0, 0, first));
                    for column in columns.clone().step_by(LANES) {
                        let panel = &block[column / LANES * depth..][..depth];
                        let factors = |row: usize| {
                            &left[corner.wrapping_add_signed(row as isize * a.row_stride)..]
                        };
                        let store = |row: usize, sums: &[T; LANES]| {
                            // SAFETY: the caller vouches for these elements.
                            let out = unsafe { out.part(row * n + column, LANES.min(n - column)) };
                            match (first, out.first_chunk_mut::<LANES>()) {
                                (0, Some(out)) => *out = *sums,
                                (_, Some(out)) => *out = array::from_fn(|i| out[i] + sums[i]),
                                (0, None) => out.copy_from_slice(&sums[..out.len()]),
                                _ => out
                                    .iter_mut()
                                    .zip(sums)
                                    .for_each(|(out, &sum)| *out = *out + sum),
                            }
                        };
                        let mut row = rows.start;
                        while row < rows.end {
                            row += match rows.end - row {
                                1 => tile::<T, 1, LANES>(fused, panel, row, factors, store),
                                2 | 3 => tile::<T, 2, LANES>(fused, panel, row, factors, store),
                                4 | 5 | 8 => tile::<T, 4, LANES>(fused, panel, row, factors, store),
                                _ => tile::<T, ROWS, LANES>(fused, panel, row, factors, store),
                            };
                        }
                    }
                }
            },
        );
    }
}

/// Multiplies `HEIGHT` rows from the `first` by a panel, and says how many that is.
#[inline(always)]
fn tile<'a, T: Real, const HEIGHT: usize, const LANES: usize>(
    fused: Fused,
    panel: &[[T; LANES]],
    first: usize,
    factors: impl Fn(usize) -> &'a [T],
    store: impl Fn(usize, &[T; LANES]),
) -> usize {
    // Lengths that the compiler can see leave no bounds check in the loop.
    let mut rows = [&[][..]; HEIGHT];
    for (n, row) in rows.iter_mut().enumerate() {
        *row = &factors(first + n)[..panel.len()];
    }
    let mut sums = [[T::ZERO; LANES]; HEIGHT];
    for (k, weights) in panel.iter().enumerate() {
        for n in 0..HEIGHT {
            let factor = rows[n][k];
            for i in 0..LANES {
                sums[n][i] = weights[i].times_plus(fused, factor, sums[n][i]);
            }
        }
    }
    for (n, sums) in sums.iter().enumerate() {
        store(first + n, sums);
    }
    HEIGHT
}
