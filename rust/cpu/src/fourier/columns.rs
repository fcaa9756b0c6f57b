//! Transforming the columns of a matrix, a few neighbours at a time, as rows in scratch.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_backend::with_stack;
use tenure_fft::{Plan, Transform};
use tenure_ir::DType;
use tenure_memory::prefetch;

use super::tables::STACK;
use crate::access::element::{with_float, with_type};
use crate::access::real::Real;
use crate::access::transpose;
use crate::gemm::matrix::SharedOutput;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Division};

/// The bytes of each row that a task takes.
const RUN: usize = 128;

/// The rows whose runs are transposed together.
const BAND: usize = 16;

/// Rows that lay a power of two apart would compete for a few places in the cache.
const GAP: usize = 64;

/// The time for each element of a transform.
pub(super) fn cost(transform: Transform) -> Cost {
    let passes = transform.len.ilog2() as usize + 2;
    Cost(passes * transform.part.size() * if transform.is_smooth() { 30 } else { 150 })
}

/// A stack of complex matrices, whose columns have the length of `transform`.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) transform: Transform,
    pub(super) matrices: usize,
    pub(super) breadth: usize,
}

/// What is done with the transform of a column, which has this number.
pub(super) enum Destination<'a> {
    /// It takes the column's place, multiplied by this.
    Column(f64),
    /// It becomes that row of the transposed matrix, and is then given to this.
    Row(&'a (dyn Fn(usize, &mut [u8]) + Sync)),
}

impl Columns {
    fn width(self) -> usize {
        2 * self.transform.part.size()
    }

    /// The columns in a task.
    fn block(self) -> usize {
        (RUN / self.width()).min(self.breadth)
    }

    /// The bytes from one line to the next in scratch.
    fn pitch(self) -> usize {
        (self.transform.len * self.width()).next_multiple_of(GAP) + GAP
    }

    pub(super) fn division(self) -> Division {
        let size = self.matrices * self.transform.len * self.breadth;
        let scratch =
            self.block().saturating_mul(self.pitch()).saturating_add(self.transform.scratch());
        let tasks = self.matrices * self.breadth.div_ceil(self.block());
        Division::new(Cost(cost(self.transform).0 + 1000).threads(size), tasks, scratch)
    }

    /// Transforms the columns of `input` into `out`. With no input, it works in place.
    pub(super) fn run(
        self,
        plan: &dyn Plan,
        input: Option<&[u8]>,
        (out, destination): (&mut [u8], Destination),
        scratch: &mut [u8],
    ) {
        with_type!(self.width(), T => {
            let (input, out) = (input.map(cast_slice), SharedOutput::<T>::new(cast_slice_mut(out)));
            let blocks = self.breadth.div_ceil(self.block());
            self.division().run_in(scratch, 0..self.matrices * blocks, |n, scratch| {
                let (matrix, first) = (n / blocks, n % blocks * self.block());
                with_stack(STACK, || self.task(plan, input, (&out, &destination), [matrix, first], scratch));
            });
        }; 8 => u64, 16 => [u64; 2]);
    }

    fn task<T: Pod>(
        self,
        plan: &dyn Plan,
        input: Option<&[T]>,
        (out, destination): (&SharedOutput<T>, &Destination),
        [matrix, first]: [usize; 2],
        scratch: &mut [u8],
    ) {
        let (len, count) = (self.transform.len, self.block().min(self.breadth - first));
        let (lines, scratch) = scratch.split_at_mut(self.block() * self.pitch());
        let (lines, pitch) = (cast_slice_mut::<_, T>(lines), self.pitch() / size_of::<T>());
        let start = |row: usize| (matrix * len + row) * self.breadth + first;
        // SAFETY: these columns belong to this task alone, and it holds one run of them at a time.
        let own = |row: usize| unsafe { out.part(start(row), count) };
        // The runs of a few rows are staged side by side, and then transposed in registers.
        let mut stage = [0u64; BAND * RUN / 8];
        let (stage, across) = (cast_slice_mut::<_, T>(&mut stage), RUN / size_of::<T>());
        let run =
            |row: usize| input.map_or_else(|| &*own(row), |input| &input[start(row)..][..count]);
        for top in (0..len).step_by(BAND) {
            let height = BAND.min(len - top);
            vectorize(
                #[inline(always)]
                |_| {
                    for (row, to) in (top..top + height).zip(stage.chunks_exact_mut(across)) {
                        // Runs this short are never noticed by the processor's own prefetcher.
                        let ahead =
                            run(row).as_ptr().wrapping_add(BAND * self.breadth).cast::<u8>();
                        [0, RUN / 2, RUN - 1]
                            .into_iter()
                            .for_each(|n| prefetch(ahead.wrapping_add(n)));
                        copy_run(run(row), to);
                    }
                },
            );
            transpose::block(stage, across, &mut lines[top..], pitch, [count, height]);
        }
        for (n, line) in lines.chunks_mut(pitch).take(count).enumerate() {
            let line = cast_slice_mut(&mut line[..len]);
            match *destination {
                Destination::Column(factor) => {
                    plan.run(None, line, scratch);
                    scale(self.transform.part, line, factor);
                }
                Destination::Row(finish) => {
                    // SAFETY: the rows of these columns' numbers belong to this task alone.
                    let row = unsafe { out.part((matrix * self.breadth + first + n) * len, len) };
                    plan.run(Some(line), cast_slice_mut(row), scratch);
                    finish(first + n, cast_slice_mut(row));
                }
            }
        }
        if let Destination::Column(_) = destination {
            for top in (0..len).step_by(BAND) {
                let height = BAND.min(len - top);
                transpose::block(&lines[top..], pitch, stage, across, [height, count]);
                vectorize(
                    #[inline(always)]
                    |_| {
                        for (row, from) in (top..top + height).zip(stage.chunks_exact(across)) {
                            copy_run(&from[..count], own(row));
                        }
                    },
                );
            }
        }
    }
}

/// Copies to the start of `to`. A whole run takes no call.
#[inline(always)]
fn copy_run<T: Pod>(from: &[T], to: &mut [T]) {
    let (from, to) = (cast_slice::<_, u8>(from), cast_slice_mut::<_, u8>(to));
    #[inline(never)]
    fn ragged(from: &[u8], to: &mut [u8]) {
        to[..from.len()].copy_from_slice(from);
    }
    match (from.first_chunk::<RUN>(), to.first_chunk_mut()) {
        (Some(from), Some(to)) => *to = *from,
        _ => ragged(from, to),
    }
}

/// Multiplies floats of `part` by `factor`.
pub(super) fn scale(part: DType, values: &mut [u8], factor: f64) {
    if factor != 1.0 {
        with_float!(part, T => {
            let (values, factor) = (cast_slice_mut::<_, T>(values), T::of(factor));
            vectorize(#[inline(always)] |_| values.iter_mut().for_each(|x| *x *= factor));
        });
    }
}
