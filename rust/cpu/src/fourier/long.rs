//! One long line, as a matrix whose columns threads can share: Bailey's four steps.
//!
//! The columns are transformed, turned by twiddle factors and written as rows. The columns of that are
//! then transformed in place, which leaves the spectrum in order. A real line is first taken as a
//! complex one of half the length.

use std::f64::consts::TAU;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex64;
use tenure_fft::Transform;
use tenure_ir::{Fourier, Result, cancel};
use tenure_memory::Pool;

use super::columns::{Columns, Destination};
use super::tables;
use crate::access::element::with_float;
use crate::access::real::Real;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::for_each;
use crate::runtime::threads;

/// A complex line of fewer bytes stays in one core's cache, and is done sooner as it is.
const FROM_BYTES: usize = 1 << 19;

/// The fewest rows that are worth the two transpositions.
const LEAST_SIDE: usize = 16;

/// The pairs of elements in one task of [`untangle`].
const PAIRS: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Long {
    whole: Transform,
    steps: [Columns; 2],
}

/// The twiddle factor of each element of the transposed matrix, and then those for a real line.
struct Twiddles<T>(Vec<[T; 2]>);

impl Long {
    /// How `whole` is divided, if its length is large and has factors that are.
    pub(super) fn new(whole: Transform) -> Option<Self> {
        let (kind, len) = match whole.kind {
            Fourier::Forward | Fourier::Inverse => (whole.kind, whole.len),
            _ if !whole.len.is_multiple_of(2) => return None,
            Fourier::FromReal => (Fourier::Forward, whole.len / 2),
            Fourier::ToReal => (Fourier::Inverse, whole.len / 2),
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
        let bytes = (len + len / 2 + 1) * size_of::<[T; 2]>();
        let twiddles = tables::table(pool, self.whole, bytes, || self.twiddles::<T>())?;
        let (of_steps, of_real) = twiddles.0.split_at(len);
        let turn = |row: usize, line: &mut [u8]| {
            let (line, twiddles) =
                (cast_slice_mut::<_, [T; 2]>(line), &of_steps[row * second.breadth..]);
            vectorize(
                #[inline(always)]
                |_| line.iter_mut().zip(twiddles).for_each(|(z, &w)| *z = times(*z, w)),
            );
        };
        let (staged, scratch) = scratch.split_at_mut(self.staged());
        let [read, written] =
            [Fourier::ToReal, Fourier::FromReal].map(|of| len + usize::from(kind == of));
        for (mut input, out) in input.chunks_exact(read).zip(out.chunks_exact_mut(written)) {
            if kind == Fourier::ToReal {
                let staged = &mut cast_slice_mut::<_, [T; 2]>(staged)[..len];
                let (zero, last) = (input[0][0], input[len][0]);
                staged[0] = [zero + last, zero - last];
                untangle(Some(&input[1..len]), &mut staged[1..], of_real, T::ONE);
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
            if kind == Fourier::FromReal {
                let [even, odd] = out[0];
                (out[0], out[len]) = ([even + odd, T::ZERO], [even - odd, T::ZERO]);
                untangle(None, &mut out[1..len], of_real, T::of(0.5));
            }
        }
        Ok(())
    }

    fn twiddles<T: Real>(self) -> Twiddles<T> {
        let (len, [first, second]) = (self.len(), self.steps);
        let sign = if first.transform.kind == Fourier::Forward { -1.0 } else { 1.0 };
        // Each is a product of two from short tables, which is far quicker than a sine.
        let direct = |n: usize| Complex64::cis(sign * TAU * (n as f64 / (2 * len) as f64));
        let side = (2 * len).isqrt().next_power_of_two();
        let fine = Vec::from_iter((0..side).map(direct));
        let coarse = Vec::from_iter((0..2 * len).step_by(side).map(direct));
        let root = |n: usize| coarse[n >> side.ilog2()] * fine[n & (side - 1)];
        let mut all = Vec::with_capacity(len + len / 2 + 1);
        let mut push = |w: Complex64| all.push([T::of(w.re), T::of(w.im)]);
        for row in 0..first.breadth {
            cancel::poll(second.breadth);
            (0..second.breadth).for_each(|column| push(root(2 * row * column)));
        }
        if self.whole.len > len {
            (1..=len / 2).for_each(|k| push(root(k) * Complex64::new(0.0, sign)));
        }
        Twiddles(all)
    }
}

#[inline(always)]
fn times<T: Real>([a, b]: [T; 2], [c, d]: [T; 2]) -> [T; 2] {
    [a * c - b * d, a * d + b * c]
}

/// Goes between the spectrum of a real line and that of its even elements plus `i` times its odd ones.
/// Each element of `line`, which lacks the first, follows from itself and from its mirror image.
fn untangle<T: Real>(
    input: Option<&[[T; 2]]>,
    line: &mut [[T; 2]],
    twiddles: &[[T; 2]],
    factor: T,
) {
    let pair = |[a, b]: [T; 2], [c, d]: [T; 2], w: [T; 2]| {
        let (even, odd) = ([a + c, b - d], times([a - c, b + d], w));
        [[even[0] + odd[0], even[1] + odd[1]], [even[0] - odd[0], odd[1] - even[1]]]
            .map(|[re, im]| [re * factor, im * factor])
    };
    let (len, half) = (line.len(), line.len() / 2);
    let (front, rest) = line.split_at_mut(half);
    let (middle, back) = rest.split_at_mut(len % 2);
    if let [middle] = middle {
        let z = input.map_or(*middle, |input| input[half]);
        *middle = pair(z, z, twiddles[half])[0];
    }
    let tasks = front.chunks_mut(PAIRS).zip(back.rchunks_mut(PAIRS)).enumerate();
    for_each(threads::count(), tasks, |(n, (front, back))| {
        if let Some(input) = input {
            front.copy_from_slice(&input[n * PAIRS..][..front.len()]);
            back.copy_from_slice(&input[len - n * PAIRS - back.len()..len - n * PAIRS]);
        }
        let pairs = front.iter_mut().zip(back.iter_mut().rev()).zip(&twiddles[n * PAIRS..]);
        vectorize(
            #[inline(always)]
            |_| pairs.for_each(|((a, b), &w)| [*a, *b] = pair(*a, *b, w)),
        );
    });
}
