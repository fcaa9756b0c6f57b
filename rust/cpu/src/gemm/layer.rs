//! A few rows of inputs times a large transposed matrix of floats, as in a layer of a network.
//!
//! The weights are used too seldom to pay for packing them. So each is widened in a register, and
//! serves several rows there, while those that come next are fetched. A result is summed in the same
//! order whatever the other rows are.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use half::{bf16, f16};
use tenure_backend::Scratch;
use tenure_ir::{DType, Layout, cancel};
use tenure_memory::Array;

use super::epilogue::Epilogue;
use super::matrix::{Matrix, SharedOutput, Stack};
use crate::access::source::Source;
use crate::access::streaming::{Runs, WAYS};
use crate::lanes::{self, FloatJob, FloatLanes, Widened};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Division, Stripes};

/// With more rows of inputs, packing pays.
const MOST_ROWS: usize = 24;

/// The rows of weights that are read side by side, each from its own run of memory.
const TILE: usize = WAYS;

/// The elements that are taken from a row in each turn of the loop.
const STEP: usize = 32;

/// Whether [`product`] takes these operands.
pub(super) fn suits(a: &Stack, b: &Stack) -> bool {
    (a.batches == 1 && a.rows <= MOST_ROWS)
        && ((256..=1 << 15).contains(&a.columns) && a.columns.is_multiple_of(STEP))
        && (b.columns >= 64 && b.columns.is_multiple_of(TILE) && b.row_stride == 1)
        && matches!(b.dtype, DType::Float32 | DType::Float16 | DType::BFloat16)
}

pub(super) fn product<M: Mode>(
    mode: M,
    a: &Array,
    b: &Stack,
    epilogue: Epilogue,
    layout: Layout,
) -> Outcome<M> {
    let (source, (k, n)) = (Source::of(a, DType::Float32), (b.rows, b.columns));
    let (m, row_bytes) = (a.size() / k, k * b.dtype.size());
    let threads = Cost(30 * b.dtype.size() + 15 * m).threads(k * n);
    let stripes = Stripes::new(n, row_bytes, threads);
    let division = Division::new(threads, stripes.count(), epilogue.scratch(m * n));
    let bytes = 4 * m * k + division.bytes().max(source.scratch_into());
    mode.build(
        DType::Float32,
        layout,
        || Scratch::of([bytes]),
        |allocator, out| {
            let mut scratch = allocator.scratch(bytes)?;
            let (inputs, scratch) = scratch.split_at_mut(4 * m * k);
            source.read_into(0, inputs, scratch);
            let (inputs, epilogue) = (cast_slice(inputs), epilogue.bind());
            let out = &SharedOutput::<f32>::of_rows(cast_slice_mut(out), n);
            division.run_in(scratch, stripes.iter(), |(rows, _), scratch| {
                macro_rules! run {
                    ($stored:ty) => {{
                        let weights = b.block::<$stored>(0, &(0..k), &(0..n)).transposed();
                        lanes::with_floats(Task { inputs, weights, rows: rows.clone(), out })
                    }};
                }
                match b.dtype {
                    DType::Float16 => run!(f16),
                    DType::BFloat16 => run!(bf16),
                    _ => run!(f32),
                }
                // SAFETY: these columns of the result are this task's own.
                unsafe { epilogue.apply(out, n, 0..m, rows, scratch) };
            });
            Ok(())
        },
    )
}

/// Some `rows` of weights, whose results no other task writes.
struct Task<'a, S> {
    inputs: &'a [f32],
    weights: Matrix<'a, S>,
    rows: Range<usize>,
    out: &'a SharedOutput<'a, f32>,
}

impl<S: Widened> FloatJob for Task<'_, S> {
    #[inline(always)]
    fn run<L: FloatLanes>(self, l: L) {
        let ([n, k], stride) = (self.weights.shape(), self.weights.strides()[0]);
        let (tiles, height) = (self.rows.len() / TILE, if L::IS_ROOMY { 4 } else { 2 });
        let row_bytes = stride * size_of::<S>() as isize;
        for turn in 0..tiles {
            cancel::poll(self.inputs.len() / 4);
            let first = self.rows.start + turn;
            let mut rows = [&[][..]; TILE];
            for (row, weights) in (first..).step_by(tiles).zip(&mut rows) {
                *weights = self.weights.row(row);
            }
            let later = rows[0].as_ptr().wrapping_offset(stride).cast();
            let mut fetch =
                Some(Runs::new(later, tiles as isize * row_bytes, STEP * size_of::<S>()));
            for (pass, inputs) in self.inputs.chunks(height * k).enumerate() {
                let sums = match inputs.len() / k {
                    1 => dots::<L, S, 1>(l, rows, inputs, fetch.take()),
                    3 if L::IS_ROOMY => dots::<L, S, 3>(l, rows, inputs, fetch.take()),
                    4 if L::IS_ROOMY => dots::<L, S, 4>(l, rows, inputs, fetch.take()),
                    _ => dots::<L, S, 2>(l, rows, inputs, fetch.take()),
                };
                for (i, &sum) in sums.iter().enumerate().take(TILE * inputs.len() / k) {
                    let place = (pass * height + i / TILE) * n + first + i % TILE * tiles;
                    // SAFETY: this result belongs to one of this task's rows.
                    unsafe { self.out.part(place, 1)[0] = sum };
                }
            }
        }
    }
}

/// The products of `HEIGHT` rows of `inputs` with each of `rows`. The first pass over a tile fetches the `next`.
#[inline(always)]
fn dots<L: FloatLanes, S: Widened, const HEIGHT: usize>(
    l: L,
    rows: [&[S]; TILE],
    inputs: &[f32],
    mut next: Option<Runs>,
) -> [f32; 16] {
    let k = inputs.len() / HEIGHT;
    assert!(k.is_multiple_of(STEP) && rows.iter().all(|row| row.len() == k));
    let mut sums = [L::Floats::zeroed(); 16];
    for step in 0..k / STEP {
        if let Some(next) = &mut next {
            next.fetch();
        }
        for part in 0..STEP / L::COUNT {
            let (at, mut weights) = (step * STEP + part * L::COUNT, [L::Floats::zeroed(); TILE]);
            for (weights, row) in weights.iter_mut().zip(rows) {
                // SAFETY: a whole step lies within each row.
                *weights = unsafe { S::load(l, row.as_ptr().add(at)) };
            }
            for i in 0..HEIGHT {
                // SAFETY: likewise.
                let input = unsafe { f32::load(l, inputs.as_ptr().add(i * k + at)) };
                for (row, &weights) in weights.iter().enumerate() {
                    sums[i * TILE + row] = l.times_plus(weights, input, sums[i * TILE + row]);
                }
            }
        }
    }
    let mut totals = [0.0; 16];
    for first in (0..HEIGHT * TILE).step_by(L::COUNT) {
        let mut some = [L::Floats::zeroed(); 16];
        some[..L::COUNT].copy_from_slice(&sums[first..first + L::COUNT]);
        totals[first..first + L::COUNT].copy_from_slice(cast_slice(&[l.sum_each(&some)]));
    }
    totals
}
