//! One long line, as a matrix whose columns threads can share: Bailey's four steps.
//!
//! The columns are transformed, turned by twiddle factors and written as rows. The columns of that are
//! then transformed in place, which leaves the spectrum in order. A real line is first taken as a
//! complex one of half the length.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_fft::Transform;
use tenure_ir::{Fourier, Result, cancel};
use tenure_memory::Pool;

use super::columns::{Columns, Destination};
use super::halved::{self, Halved, roots, times};
use super::tables;
use crate::access::element::with_float;
use crate::access::real::Real;
use crate::runtime::simd::vectorize;

/// A complex line of fewer bytes stays in one core's cache, and is done sooner as it is.
const FROM_BYTES: usize = 1 << 19;

/// The fewest rows that are worth the two transpositions.
const LEAST_SIDE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Long {
    whole: Transform,
    steps: [Columns; 2],
}

/// The twiddle factor of each element of the transposed matrix.
struct Twiddles<T>(Vec<[T; 2]>);

impl Long {
    /// How `whole` is divided, if its length is large and has factors that are.
    pub(super) fn new(whole: Transform) -> Option<Self> {
        let Transform { kind, len, .. } = match whole.kind {
            Fourier::Forward | Fourier::Inverse => whole,
            _ => halved::of(whole)?,
        };
        (len >= FROM_BYTES / (2 * whole.part.size())).then_some(())?;
        let rows = (LEAST_SIDE..=len.isqrt().min(1 << 20)).rfind(|&n| len.is_multiple_of(n))?;
        let step = |len, breadth| Columns {
            transform: Transform { kind, len, ..whole },
            matrices: 1,
            breadth,
        };
        Some(Self { whole, steps: [step(len / rows, rows), step(rows, len / rows)] })
    }

    fn len(self) -> usize {
        self.steps[0].breadth * self.steps[1].breadth
    }

    /// The bytes of the complex line that a real result is the transform of.
    fn staged(self) -> usize {
        let bytes = (self.whole.len * self.whole.part.size()).next_multiple_of(64);
        if self.whole.kind == Fourier::ToReal { bytes } else { 0 }
    }

    pub(super) fn scratch(self) -> usize {
        self.staged()
            .saturating_add(self.steps[0].division().bytes().max(self.steps[1].division().bytes()))
    }

    /// Transforms each line of `input` into one of `out`, and multiplies that by `factor`.
    pub(super) fn run(
        self,
        pool: &'static Pool,
        (input, out): (&[u8], &mut [u8]),
        factor: f64,
        scratch: &mut [u8],
    ) -> Result<()> {
        with_float!(self.whole.part, T => {
            self.lines::<T>(pool, (cast_slice(input), cast_slice_mut(out)), factor, scratch)
        })
    }

    fn lines<T: Real>(
        self,
        pool: &'static Pool,
        (input, out): (&[[T; 2]], &mut [[T; 2]]),
        factor: f64,
        scratch: &mut [u8],
    ) -> Result<()>
    where
        [T; 2]: Pod,
    {
        let ([first, second], len, kind) = (self.steps, self.len(), self.whole.kind);
        let plans = [tables::plan(pool, first.transform)?, tables::plan(pool, second.transform)?];
        let bytes = len * size_of::<[T; 2]>();
        let twiddles = tables::table(pool, self.whole, bytes, || self.twiddles::<T>())?;
        let of_real =
            (self.whole.len > len).then(|| Halved::<T>::kept(pool, self.whole)).transpose()?;
        let turn = |row: usize, line: &mut [u8]| {
            let (line, twiddles) =
                (cast_slice_mut::<_, [T; 2]>(line), &twiddles.0[row * second.breadth..]);
            vectorize(
                #[inline(always)]
                |_| line.iter_mut().zip(twiddles).for_each(|(z, &w)| *z = times(*z, w)),
            );
        };
        let (staged, scratch) = scratch.split_at_mut(self.staged());
        let [read, written] =
            [Fourier::ToReal, Fourier::FromReal].map(|of| len + usize::from(kind == of));
        for (mut input, out) in input.chunks_exact(read).zip(out.chunks_exact_mut(written)) {
            if let (Some(halved), Fourier::ToReal) = (&of_real, kind) {
                let staged = &mut cast_slice_mut::<_, [T; 2]>(staged)[..len];
                halved.prepare(input, staged);
                input = staged;
            }
            let line = cast_slice_mut(&mut out[..len]);
            first.run(
                &**plans[0],
                Some(cast_slice(input)),
                (line, Destination::Row(&turn)),
                scratch,
            );
            second.run(&**plans[1], None, (line, Destination::Column(factor)), scratch);
            if let (Some(halved), Fourier::FromReal) = (&of_real, kind) {
                halved.finish(out);
            }
        }
        Ok(())
    }

    fn twiddles<T: Real>(self) -> Twiddles<T> {
        let (len, [first, second]) = (self.len(), self.steps);
        let sign = if first.transform.kind == Fourier::Forward { -1.0 } else { 1.0 };
        let (root, mut all) = (roots::<T>(len, sign), Vec::with_capacity(len));
        for row in 0..first.breadth {
            cancel::poll(second.breadth);
            all.extend((0..second.breadth).map(|column| root(row * column)));
        }
        Twiddles(all)
    }
}
