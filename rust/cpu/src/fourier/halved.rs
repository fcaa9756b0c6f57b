//! A real line of even length, as the complex line of its even elements plus `i` times its odd ones.
//!
//! `realfft` does the same, but copies each line first, and has no wide vectors for the step that
//! untangles the two spectra.

use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex64;
use tenure_fft::{Plan, Transform};
use tenure_ir::{Fourier, Result};
use tenure_memory::Pool;

use super::tables;
use crate::access::real::Real;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::for_each;
use crate::runtime::threads;

/// The pairs of elements in one task.
const PAIRS: usize = 1 << 14;

/// The complex transform that serves `whole`, if that is a real one of an even length that repays it.
pub(super) fn of(whole: Transform) -> Option<Transform> {
    let kind = match whole.kind {
        Fourier::FromReal => Fourier::Forward,
        Fourier::ToReal => Fourier::Inverse,
        _ => return None,
    };
    (whole.len.is_multiple_of(2) && whole.len >= 64).then_some(Transform {
        kind,
        len: whole.len / 2,
        ..whole
    })
}

/// Gives the `n`th of `count` roots of unity, which turn the way of `sign`.
pub(super) fn roots<T: Real>(count: usize, sign: f64) -> impl Fn(usize) -> [T; 2] {
    // Each is a product of two from short tables, which is far quicker than a sine.
    let direct = |n: usize| Complex64::cis(sign * TAU * (n as f64 / count as f64));
    let side = count.isqrt().next_power_of_two();
    let fine = Vec::from_iter((0..side).map(direct));
    let coarse = Vec::from_iter((0..count).step_by(side).map(direct));
    move |n| {
        let root = coarse[n >> side.ilog2()] * fine[n & (side - 1)];
        [T::of(root.re), T::of(root.im)]
    }
}

#[inline(always)]
pub(super) fn times<T: Real>([a, b]: [T; 2], [c, d]: [T; 2]) -> [T; 2] {
    [a * c - b * d, a * d + b * c]
}

/// The twiddle factors between the two spectra, from the second element to the middle one.
pub(super) struct Halved<T> {
    whole: Transform,
    twiddles: Vec<[T; 2]>,
}

impl<T: Real> Halved<T>
where
    [T; 2]: Pod,
{
    pub(super) fn kept(pool: &'static Pool, whole: Transform) -> Result<Arc<Self>> {
        tables::table(pool, whole, whole.len / 2 * size_of::<T>(), || {
            let sign = if whole.kind == Fourier::FromReal { -1.0 } else { 1.0 };
            let (root, turn) = (roots(whole.len, sign), [T::ZERO, T::of(sign)]);
            Self { whole, twiddles: (1..=whole.len / 4).map(|k| times(root(k), turn)).collect() }
        })
    }

    /// As [`Plan::run`], given the `plan` of half the length. It needs the scratch of the whole.
    pub(super) fn run(&self, plan: &dyn Plan, input: &[u8], out: &mut [u8], scratch: &mut [u8]) {
        let (input, out, len) =
            (cast_slice::<_, [T; 2]>(input), cast_slice_mut::<_, [T; 2]>(out), self.whole.len / 2);
        if self.whole.kind == Fourier::FromReal {
            for (signal, spectrum) in input.chunks_exact(len).zip(out.chunks_exact_mut(len + 1)) {
                plan.run(Some(cast_slice(signal)), cast_slice_mut(&mut spectrum[..len]), scratch);
                self.finish(spectrum);
            }
        } else {
            for (spectrum, signal) in input.chunks_exact(len + 1).zip(out.chunks_exact_mut(len)) {
                let (staged, scratch) = scratch.split_at_mut(size_of_val(signal));
                self.prepare(spectrum, cast_slice_mut(staged));
                plan.run(Some(staged), cast_slice_mut(signal), scratch);
            }
        }
    }

    /// Makes the spectrum of the complex `line` of that of the real one.
    pub(super) fn prepare(&self, spectrum: &[[T; 2]], line: &mut [[T; 2]]) {
        let (zero, last) = (spectrum[0][0], spectrum[line.len()][0]);
        line[0] = [zero + last, zero - last];
        self.untangle(Some(&spectrum[1..line.len()]), &mut line[1..], T::ONE);
    }

    /// Undoes [`Self::prepare`] in place, where there is room for one more element.
    pub(super) fn finish(&self, spectrum: &mut [[T; 2]]) {
        let ([even, odd], len) = (spectrum[0], spectrum.len() - 1);
        (spectrum[0], spectrum[len]) = ([even + odd, T::ZERO], [even - odd, T::ZERO]);
        self.untangle(None, &mut spectrum[1..len], T::of(0.5));
    }

    /// Each element of `line`, which lacks the first, follows from itself and from its mirror image.
    fn untangle(&self, input: Option<&[[T; 2]]>, line: &mut [[T; 2]], factor: T) {
        let (len, half) = (line.len(), line.len() / 2);
        let (front, rest) = line.split_at_mut(half);
        let (middle, back) = rest.split_at_mut(len % 2);
        if let [middle] = middle {
            let z = input.map_or(*middle, |input| input[half]);
            *middle = pair(z, z, self.twiddles[half], factor)[0];
        }
        let task = |first: usize, front: &mut [[T; 2]], back: &mut [[T; 2]]| {
            if let Some(input) = input {
                front.copy_from_slice(&input[first..][..front.len()]);
                back.copy_from_slice(&input[len - first - back.len()..len - first]);
            }
            vectorize(
                #[inline(always)]
                |_| mirrored(front, back, &self.twiddles[first..], factor),
            );
        };
        if half <= PAIRS {
            return task(0, front, back);
        }
        let tasks = front.chunks_mut(PAIRS).zip(back.rchunks_mut(PAIRS)).enumerate();
        for_each(threads::count(), tasks, |(n, (front, back))| task(n * PAIRS, front, back));
    }
}

/// Applies [`pair`] to each element of `front`, and to the one that is as far from the end of `back`.
#[inline(always)]
fn mirrored<T: Real>(front: &mut [[T; 2]], back: &mut [[T; 2]], twiddles: &[[T; 2]], factor: T) {
    let len = front.len();
    let (back, twiddles) = (&mut back[..len], &twiddles[..len]);
    let (Some(a), Some(b), Some(w)) =
        (front.last_chunk(), back.first_chunk(), twiddles.last_chunk())
    else {
        for ((a, b), &w) in front.iter_mut().zip(back.iter_mut().rev()).zip(twiddles) {
            [*a, *b] = pair(*a, *b, w, factor);
        }
        return;
    };
    // The last vector overlaps the one before it, and so is computed first and stored last.
    let last = pairs(a, b, w, factor);
    let vectors =
        front[..len - 1].as_chunks_mut().0.iter_mut().zip(back.as_rchunks_mut().1.iter_mut().rev());
    for ((a, b), w) in vectors.zip(twiddles.as_chunks().0) {
        [*a, *b] = pairs(a, b, w, factor);
    }
    front[len - LANES..].copy_from_slice(&last[0]);
    back[..LANES].copy_from_slice(&last[1]);
}

const LANES: usize = 16;

type Vector<T> = [[T; 2]; LANES];

#[inline(always)]
fn pairs<T: Real>(a: &Vector<T>, b: &Vector<T>, w: &Vector<T>, factor: T) -> [Vector<T>; 2] {
    let mut out = [[[T::ZERO; 2]; LANES]; 2];
    for n in 0..LANES {
        [out[0][n], out[1][LANES - 1 - n]] = pair(a[n], b[LANES - 1 - n], w[n], factor);
    }
    out
}

#[inline(always)]
fn pair<T: Real>([a, b]: [T; 2], [c, d]: [T; 2], w: [T; 2], factor: T) -> [[T; 2]; 2] {
    let (even, odd) = ([a + c, b - d], times([a - c, b + d], w));
    [
        [(even[0] + odd[0]) * factor, (even[1] + odd[1]) * factor],
        [(even[0] - odd[0]) * factor, (odd[1] - even[1]) * factor],
    ]
}
