//! Householder QR, from `faer`'s reflections.
//!
//! `faer`'s own routine skips a column whose independent part is under `16 * rows` ULP of it. That
//! costs a tall matrix its small singular values, and moves the rows of `R` from LAPACK's.

use faer::dyn_stack::StackReq;
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_transpose_on_the_left_in_place_with_conj as reflect_back,
    make_householder_in_place, upgrade_householder_factor,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef, Par};

use crate::matrix::{Stack, copy, keep_lower, room_for, zeros};

/// How many reflections are applied as one, in a matrix with `k` of them.
pub(crate) fn block(k: usize) -> usize {
    match k {
        ..16 => 1,
        16..128 => 8,
        _ => 32,
    }
}

/// For an `m` by `n` matrix, and a `Q` of `inner` columns.
pub(crate) fn room(m: usize, n: usize, inner: usize) -> StackReq {
    room_for(&[(m, n), (m, inner)]).and(reflections_room(m.min(n), n.max(inner)))
}

/// For the weights of `k` reflections, and for applying them to so many `columns`.
pub(crate) fn reflections_room(k: usize, columns: usize) -> StackReq {
    room_for(&[(block(k), k), (block(k), columns)])
}

pub(crate) fn qr(a: MatRef<f64>, q: Option<MatMut<f64>>, mut r: MatMut<f64>, stack: Stack) {
    let (m, n) = a.shape();
    let k = m.min(n);
    zeros!(factors, m, n, stack);
    zeros!(weights, block(k), k, stack);
    copy(factors.rb_mut(), a);
    factor(factors.rb_mut(), weights.rb_mut(), stack);
    let top = factors.rb().subrows(0, r.nrows());
    copy(r.rb_mut(), top);
    keep_lower(r.transpose_mut());
    if let Some(out) = q {
        zeros!(q, m, out.ncols(), stack);
        q.rb_mut().diagonal_mut().fill(1.0);
        // Each block leaves alone the columns of the identity that lie before it.
        for (j, basis, weights) in blocks(factors.rb(), weights.rb()) {
            reflect(basis, weights, Conj::No, q.rb_mut().get_mut(j.., j..), Par::Seq, stack);
        }
        copy(out, q.rb());
    }
}

/// Leaves `R` on and above the diagonal of `a`, and the reflections below it. `weights` has a
/// column for each reflection, and a row for each one in a block.
pub(crate) fn factor(mut a: MatMut<f64>, mut weights: MatMut<f64>, stack: Stack) {
    let (size, k) = weights.shape();
    for j in (0..k).step_by(size) {
        let width = size.min(k - j);
        let (mut panel, rest) = a.rb_mut().get_mut(j.., j..).split_at_col_mut(width);
        let mut weights = weights.rb_mut().submatrix_mut(0, j, width, width);
        if width == 1 {
            let (mut head, tail) = panel.rb_mut().col_mut(0).split_at_row_mut(1);
            weights[(0, 0)] = make_householder_in_place(&mut head[0], tail).tau;
        } else {
            // A panel is factored in smaller blocks, of which only the diagonal is kept.
            let inner = block(width).min(width);
            factor(panel.rb_mut(), weights.rb_mut().subrows_mut(0, inner), stack);
            (0..width).for_each(|i| weights[(i, i)] = weights[(i % inner, i)]);
            upgrade_householder_factor(weights.rb_mut(), panel.rb(), width, 1, Par::Seq);
        }
        if rest.ncols() > 0 {
            reflect_back(panel.rb(), weights.rb(), Conj::No, rest, Par::Seq, stack);
        }
    }
}

/// Multiplies `x` by the `Q` that [`factor`] left.
pub(crate) fn apply(factors: MatRef<f64>, weights: MatRef<f64>, mut x: MatMut<f64>, stack: Stack) {
    for (j, basis, weights) in blocks(factors, weights) {
        reflect(basis, weights, Conj::No, x.rb_mut().get_mut(j.., ..), Par::Seq, stack);
    }
}

/// The first row, the reflections and the weights of each block, from the last to the first.
fn blocks<'a>(
    factors: MatRef<'a, f64>,
    weights: MatRef<'a, f64>,
) -> impl Iterator<Item = (usize, MatRef<'a, f64>, MatRef<'a, f64>)> {
    let (size, k) = weights.shape();
    (0..k).step_by(size).rev().map(move |j| {
        let width = size.min(k - j);
        (j, factors.get(j.., j..j + width), weights.submatrix(0, j, width, width))
    })
}
