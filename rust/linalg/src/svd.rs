//! The singular value decomposition, and the least squares that follow from it.

use faer::dyn_stack::StackReq;
use faer::linalg::matmul::matmul;
use faer::linalg::svd::{self, ComputeSvdVectors, SvdParams};
use faer::perm::swap_cols_idx;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Auto, ColMut, MatMut, MatRef, Par, Spec};

use crate::matrix::{
    Stack, converge, copy, multiply, normalize, orient, room_for, squared_lengths, zeros,
};
use crate::{Failure, qr};

/// With no vectors, or with `Some(full)`.
pub(crate) fn room(m: usize, n: usize, vectors: Option<bool>) -> StackReq {
    let (long, k) = (m.max(n), m.min(n));
    let (wanted, left, right) = match vectors {
        None => (ComputeSvdVectors::No, 0, 0),
        Some(false) => (ComputeSvdVectors::Thin, k, k),
        Some(true) => (ComputeSvdVectors::Full, long, k),
    };
    let iterating = |rows| svd::svd_scratch::<f64>(rows, k, wanted, wanted, Par::Seq, params());
    let decomposing = if is_tall(long, k) {
        qr::reflections_room(k, left.max(k)).and(room_for(&[(k, k)])).and(iterating(k))
    } else {
        iterating(long)
    };
    room_for(&[(long, k), (long, left), (k, right)]).and(decomposing)
}

/// For so many right-hand `sides`, of which a pseudoinverse has none.
pub(crate) fn least_squares_room(m: usize, n: usize, sides: usize) -> StackReq {
    let k = m.min(n);
    room(m, n, Some(false)).and(room_for(&[(k, 1), (k, sides), (n, sides), (m, sides)]))
}

pub(crate) fn values(a: MatRef<f64>, values: &mut [f64], stack: Stack) -> Result<(), Failure> {
    decompose(a, values, None, stack)
}

pub(crate) fn svd(
    a: MatRef<f64>,
    u_out: MatMut<f64>,
    values: &mut [f64],
    vt_out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    zeros!(u, a.nrows(), u_out.ncols(), stack);
    zeros!(v, a.ncols(), vt_out.nrows(), stack);
    decompose(a, values, Some((u.rb_mut(), v.rb_mut())), stack)?;
    for j in 0..u.ncols().max(v.ncols()) {
        let unpaired = if j < u.ncols() { u.rb_mut() } else { v.rb_mut() };
        let sign = orient(unpaired.col_mut(j));
        if j < values.len() {
            multiply(v.rb_mut().col_mut(j), sign);
        }
    }
    copy(u_out, u.rb());
    copy(vt_out, v.rb().transpose());
    Ok(())
}

/// Gives the rank.
pub(crate) fn least_squares(
    a: MatRef<f64>,
    b: MatRef<f64>,
    cutoff: f64,
    out: MatMut<f64>,
    residuals: &mut [f64],
    values: &mut [f64],
    stack: Stack,
) -> Result<usize, Failure> {
    let (m, n) = a.shape();
    zeros!(u, m, values.len(), stack);
    zeros!(v, n, values.len(), stack);
    let rank = invert(a, cutoff, u.rb_mut(), values, v.rb_mut(), stack)?;
    let (u, v) = (u.rb().subcols(0, rank), v.rb().subcols(0, rank));
    zeros!(rest, m, b.ncols(), stack);
    zeros!(projected, rank, b.ncols(), stack);
    zeros!(x, n, b.ncols(), stack);
    let _ = stack;
    copy(rest.rb_mut(), b);
    matmul(projected.rb_mut(), Accum::Add, u.transpose(), rest.rb(), 1.0, Par::Seq);
    matmul(x.rb_mut(), Accum::Add, v, projected.rb(), 1.0, Par::Seq);
    matmul(rest.rb_mut(), Accum::Add, u, projected.rb(), -1.0, Par::Seq);
    squared_lengths(rest.rb(), residuals);
    copy(out, x.rb());
    Ok(rank)
}

pub(crate) fn pseudoinverse(
    a: MatRef<f64>,
    cutoff: f64,
    out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    let (m, n) = a.shape();
    zeros!(u, m, m.min(n), stack);
    zeros!(v, n, m.min(n), stack);
    let (mut values, stack) = stack.make_with(m.min(n), |_| 0.0);
    let rank = invert(a, cutoff, u.rb_mut(), &mut values, v.rb_mut(), stack)?;
    let (u, v) = (u.rb().subcols(0, rank), v.rb().subcols(0, rank));
    matmul(out, Accum::Replace, v, u.transpose(), 1.0, Par::Seq);
    Ok(())
}

/// Gives the rank, and leaves in that many columns factors whose product `v uᵀ` inverts `a`.
fn invert(
    a: MatRef<f64>,
    cutoff: f64,
    mut u: MatMut<f64>,
    values: &mut [f64],
    mut v: MatMut<f64>,
    stack: Stack,
) -> Result<usize, Failure> {
    decompose(a, values, Some((u.rb_mut(), v.rb_mut())), stack)?;
    let rank = values.iter().take_while(|&&value| value > cutoff * values[0]).count();
    for (vector, value) in v.col_iter_mut().zip(&values[..rank]) {
        multiply(vector, value.recip());
    }
    Ok(rank)
}

/// Finds `values` and the `vectors` `U` and `V`, which start as zeros.
fn decompose(
    a: MatRef<f64>,
    values: &mut [f64],
    vectors: Option<(MatMut<f64>, MatMut<f64>)>,
    stack: Stack,
) -> Result<(), Failure> {
    let (m, n) = a.shape();
    if m < n {
        return decompose(a.transpose(), values, vectors.map(|(u, v)| (v, u)), stack);
    }
    let (mut u, v) = vectors.unzip();
    zeros!(scaled, m, n, stack);
    copy(scaled.rb_mut(), a);
    let scale = normalize(scaled.rb_mut())?;
    if is_tall(m, n) {
        zeros!(weights, qr::block(n), n, stack);
        zeros!(r, n, n, stack);
        qr::factor(scaled.rb_mut(), weights.rb_mut(), stack);
        r.copy_from_triangular_upper(scaled.rb().subrows(0, n));
        iterate(r, values, u.rb_mut().map(|u| u.submatrix_mut(0, 0, n, n)), v, stack)?;
        if let Some(mut u) = u {
            u.rb_mut().get_mut(n.., n..).diagonal_mut().fill(1.0);
            qr::apply(scaled.rb(), weights.rb(), u, stack);
        }
    } else {
        iterate(scaled, values, u, v, stack)?;
    }
    values.iter_mut().for_each(|value| *value *= scale);
    Ok(())
}

fn iterate<'a>(
    a: MatMut<f64>,
    values: &mut [f64],
    mut u: Option<MatMut<'a, f64>>,
    mut v: Option<MatMut<'a, f64>>,
    stack: Stack,
) -> Result<(), Failure> {
    converge(a, |a| {
        let diagonal = ColMut::from_slice_mut(values).as_diagonal_mut();
        svd::svd(a, diagonal, u.rb_mut(), v.rb_mut(), Par::Seq, stack, params()).is_ok()
            && values.iter().all(|value| value.is_finite())
    })?;
    // From 128 columns on, `faer` may leave the values of a matrix of low rank out of order.
    for i in 0..values.len() {
        let greatest = (i..values.len()).fold(i, |j, k| if values[k] > values[j] { k } else { j });
        values.swap(i, greatest);
        for vectors in u.iter_mut().chain(&mut v) {
            swap_cols_idx(vectors.rb_mut(), i, greatest);
        }
    }
    Ok(())
}

/// Whether it is faster to decompose the `R` of a QR factorization.
fn is_tall(m: usize, n: usize) -> bool {
    m >= 2 * n
}

/// `faer` is kept from taking that step itself, for the reason that [`qr`] gives.
fn params() -> Spec<SvdParams, f64> {
    SvdParams { qr_ratio_threshold: f64::INFINITY, ..<SvdParams as Auto<f64>>::auto() }.into()
}
