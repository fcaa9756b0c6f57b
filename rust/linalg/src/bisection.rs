//! The eigenvalues of a tridiagonal matrix and the singular values of a bidiagonal one, by bisection.
//!
//! It takes several times the arithmetic of the QR iteration. But each value is found apart from
//! the others, so it fills the vectors and all the threads.

use std::hint::select_unpredictable;

use pulp::{Arch, Simd, WithSimd};

use crate::team::Team;

/// The values that are sought together, which is enough to hide the latency of a division.
const AT_ONCE: usize = 32;

type Points = [f64; AT_ONCE];

/// A value far smaller than the matrix is not followed to its last bit.
const MOST_HALVINGS: usize = 80;

/// No eigenvalue has a greater magnitude.
pub(crate) fn radius(diagonal: &[f64], beside: &[f64]) -> f64 {
    let most = |x: &[f64]| x.iter().fold(0.0, |most, x| x.abs().max(most));
    (most(diagonal) + 2.0 * most(beside)) * (1.0 + 1e-10)
}

/// In ascending order. `beside` is as long as the `diagonal`, and ends in a zero.
pub(crate) fn eigenvalues(team: Team, diagonal: &[f64], beside: &[f64], values: &mut [f64]) {
    let radius = radius(diagonal, beside);
    bisect(
        team,
        [-radius, radius],
        values,
        #[inline(always)]
        |points| {
            let (mut carried, mut counts) = ([0.0; AT_ONCE], [0.0; AT_ONCE]);
            for (d, e) in diagonal.iter().zip(beside) {
                for i in 0..AT_ONCE {
                    let pivot = nonzero((d - points[i]) - carried[i]);
                    counts[i] += if pivot < 0.0 { 1.0 } else { 0.0 };
                    carried[i] = e * e / pivot;
                }
            }
            counts
        },
    );
}

/// In descending order. `band` has the diagonal and what lies above it in turn, and ends in a zero.
pub(crate) fn singular_values(team: Team, band: &[f64], values: &mut [f64]) {
    bisect(
        team,
        [0.0, radius(&[], band)],
        values,
        #[inline(always)]
        |points| {
            // These are the pivots of `BᵀB - x²`, found without the loss of forming `BᵀB`.
            let shifts = points.map(|x| -x * x);
            let (mut carried, mut counts) = (shifts, [0.0; AT_ONCE]);
            for [d, e] in band.as_chunks().0 {
                for i in 0..AT_ONCE {
                    let pivot = nonzero(d * d + carried[i]);
                    counts[i] += if pivot < 0.0 { 1.0 } else { 0.0 };
                    carried[i] = carried[i] / pivot * (e * e) + shifts[i];
                }
            }
            counts
        },
    );
    values.reverse();
}

/// A pivot that can be divided by.
#[inline(always)]
pub(crate) fn nonzero(pivot: f64) -> f64 {
    if pivot.abs() < 1e-140 { 1e-140 } else { pivot }
}

/// Finds the `values` in a `range`, given how many of them lie `below` each of some points.
fn bisect(
    team: Team,
    range: [f64; 2],
    values: &mut [f64],
    below: impl Fn(&Points) -> Points + Sync,
) {
    let n = values.len();
    team.each(1000 * n * n, values.chunks_mut(AT_ONCE).enumerate(), |(piece, values)| {
        let [mut lows, mut highs] = range.map(|end| [end; AT_ONCE]);
        for _ in 0..MOST_HALVINGS {
            let middles: Points = std::array::from_fn(|i| 0.5 * (lows[i] + highs[i]));
            if (0..values.len()).all(|i| middles[i] == lows[i] || middles[i] == highs[i]) {
                break;
            }
            for (i, count) in Arch::new().dispatch(Count(&below, &middles)).into_iter().enumerate()
            {
                let is_above = count > (piece * AT_ONCE + i) as f64;
                *select_unpredictable(is_above, &mut highs[i], &mut lows[i]) = middles[i];
            }
        }
        values.copy_from_slice(&lows[..values.len()]);
    });
}

/// A count that is built for this processor's instructions.
struct Count<'a, F>(&'a F, &'a Points);

impl<F: Fn(&Points) -> Points> WithSimd for Count<'_, F> {
    type Output = Points;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Points {
        (*self.0)(self.1)
    }
}
