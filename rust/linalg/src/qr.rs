//! Householder QR, from `faer`'s reflections.
//!
//! `faer`'s own routine skips a column whose independent part is under `16 * rows` ULP of it. That
//! costs a tall matrix its small singular values, and moves the rows of `R` from LAPACK's.

use std::mem::MaybeUninit;

use faer::dyn_stack::{MemStack, StackReq};
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_transpose_on_the_left_in_place_with_conj as reflect_back,
    make_householder_in_place, upgrade_householder_factor,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef, Par};

use crate::matrix::{Stack, copy, keep_lower, room_for, zeros};
use crate::team::{Team, WIDEST, blocks};

const LARGEST_BLOCK: usize = 32;

/// How many reflections are applied as one, in a matrix with `k` of them.
pub(crate) fn block(k: usize) -> usize {
    match k {
        ..16 => 1,
        16..128 => 8,
        _ => LARGEST_BLOCK,
    }
}

/// For an `m` by `n` matrix, and a `Q` of `inner` columns.
pub(crate) fn room(m: usize, n: usize, inner: usize) -> StackReq {
    room_for(&[(m, n), (m, inner)]).and(weights_room(m.min(n)))
}

/// For the weights of `k` reflections.
pub(crate) fn weights_room(k: usize) -> StackReq {
    room_for(&[(block(k), k)])
}

pub(crate) fn qr(
    team: Team,
    a: MatRef<f64>,
    q: Option<MatMut<f64>>,
    mut r: MatMut<f64>,
    stack: Stack,
) {
    let (m, n) = a.shape();
    let k = m.min(n);
    zeros!(factors, m, n, stack);
    zeros!(weights, block(k), k, stack);
    copy(team, factors.rb_mut(), a);
    factor(team, factors.rb_mut(), weights.rb_mut());
    let top = factors.rb().subrows(0, r.nrows());
    copy(team, r.rb_mut(), top);
    keep_lower(r.transpose_mut());
    if let Some(out) = q {
        zeros!(q, m, out.ncols(), stack);
        let _ = stack;
        q.rb_mut().diagonal_mut().fill(1.0);
        // Each block leaves alone the columns of the identity that lie before it.
        team.columns(q.rb_mut(), 2 * k, |first, columns| {
            let reach = k.min((first + columns.ncols()).next_multiple_of(block(k)));
            apply_alone(factors.rb(), weights.rb().subcols(0, reach), columns);
        });
        copy(team, out, q.rb());
    }
}

/// Leaves `R` on and above the diagonal of `a`, and the reflections below it. `weights` has a
/// column for each reflection, and a row for each one in a block.
pub(crate) fn factor(team: Team, mut a: MatMut<f64>, mut weights: MatMut<f64>) {
    let size = weights.nrows();
    if size == 1 {
        for j in 0..weights.ncols() {
            let (mut column, rest) = a.rb_mut().get_mut(j.., j..).split_at_col_mut(1);
            let (mut head, tail) = column.rb_mut().col_mut(0).split_at_row_mut(1);
            weights[(0, j)] = make_householder_in_place(&mut head[0], tail).tau;
            for (_, rest) in blocks(rest, WIDEST) {
                reflect_block(column.rb(), weights.rb().subcols(j, 1), true, rest);
            }
        }
        return;
    }
    let factor_panel = |_, mut panel: MatMut<f64>, weights: MatMut<f64>| {
        // A panel is factored in smaller blocks, of which only the diagonal is kept.
        let (width, inner) = (panel.ncols(), block(panel.ncols()));
        let mut weights = weights.subrows_mut(0, width);
        factor(Team::ALONE, panel.rb_mut(), weights.rb_mut().subrows_mut(0, inner));
        (0..width).for_each(|i| weights[(i, i)] = weights[(i % inner, i)]);
        upgrade_householder_factor(weights, panel.rb(), width, 1, Par::Seq);
    };
    team.sweep(
        [a.rb_mut(), weights.rb_mut()],
        size,
        &factor_panel,
        &|[panel, weights], _, rest| {
            reflect_block(panel, weights.subrows(0, panel.ncols()), true, rest);
        },
    );
}

/// Makes the `weights` of reflections that lie below the diagonal of `factors`, from their `taus`.
pub(crate) fn weigh(team: Team, factors: MatRef<f64>, taus: &[f64], weights: MatMut<f64>) {
    let (size, k) = weights.shape();
    team.each(size * k * factors.nrows(), blocks(weights, size), |(j, weights)| {
        let width = weights.ncols();
        let mut weights = weights.subrows_mut(0, width);
        (0..width).for_each(|i| weights[(i, i)] = taus[j + i]);
        upgrade_householder_factor(weights, factors.get(j.., j..j + width), width, 1, Par::Seq);
    });
}

/// Multiplies `x` by the `Q` that [`factor`] left.
pub(crate) fn apply(team: Team, factors: MatRef<f64>, weights: MatRef<f64>, x: MatMut<f64>) {
    team.columns(x, 2 * weights.ncols(), |_, columns| apply_alone(factors, weights, columns));
}

fn apply_alone(factors: MatRef<f64>, weights: MatRef<f64>, mut x: MatMut<f64>) {
    let (size, k) = weights.shape();
    for j in (0..k).step_by(size).rev() {
        let width = size.min(k - j);
        let (basis, weights) =
            (factors.get(j.., j..j + width), weights.submatrix(0, j, width, width));
        reflect_block(basis, weights, false, x.rb_mut().get_mut(j.., ..));
    }
}

/// Applies one block of reflections, or its inverse, to no more than the [`WIDEST`] columns.
#[inline(never)]
fn reflect_block(basis: MatRef<f64>, weights: MatRef<f64>, is_inverse: bool, x: MatMut<f64>) {
    let mut room = [MaybeUninit::uninit(); LARGEST_BLOCK * WIDEST * size_of::<f64>() + 256];
    let apply = if is_inverse { reflect_back } else { reflect };
    apply(basis, weights, Conj::No, x, Par::Seq, MemStack::new(&mut room));
}
