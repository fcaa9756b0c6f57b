//! The eigenvectors of a tridiagonal matrix whose eigenvalues are known and lie apart.
//!
//! Each comes from a factorization that starts at both ends and meets in a *twist*, so threads need
//! nothing from each other. It is off by the rounding of its eigenvalue over the gap to the next,
//! which one step of orthogonalisation takes out. Both steps check their results, and where values
//! lie too close together the caller turns to `faer`.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use faer::dyn_stack::{MemStack, StackReq};
use faer::linalg::matmul::matmul;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use crate::bisection::{nonzero, radius};
use crate::matrix::{Stack, dot, room_for, zeros};
use crate::team::{Team, blocks};

/// The least gap between eigenvalues, as a fraction of the [`radius`].
pub(crate) const LEAST_GAP: f64 = 1e-9;

/// Vectors whose eigenvalues are further apart than this fraction are orthogonal as they come.
const NEAR: f64 = 1.0 / 16.0;

/// The most that two vectors may overlap. One step leaves the square of that.
const MOST_OVERLAP: f64 = 2e-8;

/// The vectors in a piece of work.
const AT_ONCE: usize = 24;

/// For `n` vectors, each of which has so many `sides`.
pub(crate) fn room(n: usize, sides: usize) -> StackReq {
    room_for(&[(n, sides * n)]).and(StackReq::new::<f64>(2 * sides * n * n.div_ceil(AT_ONCE)))
}

/// Writes a unit vector for each of the sorted `values`, and says whether it could. Its elements
/// are dealt out to the `SIDES` in turn, which parts a left singular vector from its right one.
pub(crate) fn vectors<const SIDES: usize>(
    team: Team,
    [diagonal, beside, values]: [&[f64]; 3],
    out: [MatMut<f64>; SIDES],
    stack: Stack,
) -> bool {
    let (n, len, radius) = (values.len(), diagonal.len(), radius(diagonal, beside));
    if values.windows(2).any(|pair| (pair[0] - pair[1]).abs() < LEAST_GAP * radius) {
        return false;
    }
    zeros!(raw, n, SIDES * n, stack);
    let (mut spare, _) = stack.make_with(2 * len * n.div_ceil(AT_ONCE), |_| 0.0);
    let is_sound = AtomicBool::new(true);
    let pieces = blocks(raw.rb_mut(), SIDES * AT_ONCE).zip(spare.chunks_mut(2 * len));
    team.each(200 * n * len, pieces, |((first, mut block), spare)| {
        let (vector, ratios) = spare.split_at_mut(len);
        for (j, &value) in values[first / SIDES..].iter().enumerate().take(AT_ONCE) {
            let residual = twist([diagonal, beside], value, vector, ratios);
            is_sound.fetch_and(residual <= len as f64 * f64::EPSILON * radius, Relaxed);
            for side in 0..SIDES {
                let part = &mut ratios[..n];
                part.iter_mut()
                    .zip(vector[side..].iter().step_by(SIDES))
                    .for_each(|(to, &x)| *to = x);
                let scale = dot(part, part).sqrt().recip();
                for (to, &x) in block.rb_mut().col_mut(SIDES * j + side).iter_mut().zip(&*part) {
                    // The products of anything smaller would be subnormal, and so slow.
                    *to = if x.abs() < 1e-100 { 0.0 } else { x * scale };
                }
            }
        }
    });
    for (side, out) in out.into_iter().enumerate() {
        // SAFETY: these are every `SIDES`th of its columns, and it is not written any more.
        let raw = unsafe {
            MatRef::from_raw_parts(
                raw.rb().ptr_at(0, side),
                n,
                n,
                1,
                SIDES as isize * raw.col_stride(),
            )
        };
        team.each(2 * n * n * AT_ONCE, blocks(out, AT_ONCE), |(first, block)| {
            if is_sound.load(Relaxed) && !orthogonalise(raw, values, NEAR * radius, first, block) {
                is_sound.store(false, Relaxed);
            }
        });
    }
    is_sound.into_inner()
}

/// Writes a `vector` for the eigenvalue, and gives its greatest residual relative to its length.
fn twist(
    [diagonal, beside]: [&[f64]; 2],
    value: f64,
    vector: &mut [f64],
    ratios: &mut [f64],
) -> f64 {
    let last = diagonal.len() - 1;
    let shifted = |i: usize| diagonal[i] - value;
    // The ratios of neighbouring elements: from the top in `vector`, and from the bottom in `ratios`.
    let (mut down, mut up) = (shifted(0), shifted(last));
    for (i, j) in (0..last).zip((0..last).rev()) {
        (vector[i], ratios[j]) = (-beside[i] / nonzero(down), -beside[j] / nonzero(up));
        (down, up) = (shifted(i + 1) + vector[i] * beside[i], shifted(j) + ratios[j] * beside[j]);
    }
    let (mut twist, mut least) = (0, up.abs());
    for i in 1..=last {
        let below = if i < last { ratios[i] * beside[i] } else { 0.0 };
        let pivot = (shifted(i) + vector[i - 1] * beside[i - 1] + below).abs();
        if pivot < least {
            (twist, least) = (i, pivot);
        }
    }
    vector[twist] = 1.0;
    (0..twist).rev().for_each(|i| vector[i] *= vector[i + 1]);
    (twist..last).for_each(|i| vector[i + 1] = ratios[i] * vector[i]);

    let residuals = (0..=last).map(|i| {
        let above = if i > 0 { beside[i - 1] * vector[i - 1] } else { 0.0 };
        let below = if i < last { beside[i] * vector[i + 1] } else { 0.0 };
        (above + shifted(i) * vector[i] + below).abs().to_bits()
    });
    f64::from_bits(residuals.fold(0, u64::max)) / dot(vector, vector).sqrt()
}

/// Writes the columns of `Z - Z (ZᵀZ - I) / 2` from the `first` on, leaving out the overlaps of
/// vectors whose values are not `near`. It says whether all the others were small.
fn orthogonalise(
    raw: MatRef<f64>,
    values: &[f64],
    near: f64,
    first: usize,
    mut out: MatMut<f64>,
) -> bool {
    const OTHERS: usize = 96;
    let (own, last) = (raw.subcols(first, out.ncols()), first + out.ncols() - 1);
    let start = values[..first].partition_point(|x| (x - values[first]).abs() > near);
    let end = last + values[last..].partition_point(|x| (x - values[last]).abs() <= near);
    let mut room = [MaybeUninit::uninit(); OTHERS * AT_ONCE * size_of::<f64>() + 256];
    out.copy_from(own);
    (start..end).step_by(OTHERS).all(|start| {
        let (others, stack) =
            (raw.subcols(start, OTHERS.min(end - start)), MemStack::new(&mut room));
        zeros!(overlaps, others.ncols(), own.ncols(), stack);
        let _ = stack;
        matmul(overlaps.rb_mut(), Accum::Replace, others.transpose(), own, 1.0, Par::Seq);
        for j in first.max(start)..(last + 1).min(start + others.ncols()) {
            overlaps[(j - start, j - first)] -= 1.0;
        }
        matmul(out.rb_mut(), Accum::Add, others, overlaps.rb(), -0.5, Par::Seq);
        overlaps.col_iter().all(|column| column.iter().all(|x| x.abs() <= MOST_OVERLAP))
    })
}
