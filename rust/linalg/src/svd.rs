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
use crate::reduction::{self, LEAST_ORDER, Padded, bidiagonalize};
use crate::team::Team;
use crate::{Failure, bisection, qr, twisted};

/// With no vectors, or with `Some(full)`.
pub(crate) fn room(m: usize, n: usize, vectors: Option<bool>) -> StackReq {
    let (long, k) = (m.max(n), m.min(n));
    let (wanted, left, right) = match vectors {
        None => (ComputeSvdVectors::No, 0, 0),
        Some(false) => (ComputeSvdVectors::Thin, k, k),
        Some(true) => (ComputeSvdVectors::Full, long, k),
    };
    let iterating = |rows| {
        let bands = StackReq::new::<f64>(6 * k).and(room_for(&[(k, right)]));
        let in_steps = reduction::room(rows, k)
            .and(bands)
            .and(twisted::room(right, 2).or(qr::weights_room(k)));
        svd::svd_scratch::<f64>(rows, k, wanted, wanted, Par::Seq, params()).or(in_steps)
    };
    let decomposing = if is_tall(long, k) {
        qr::weights_room(k).and(room_for(&[(k, k)])).and(iterating(k))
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

pub(crate) fn values(
    team: Team,
    a: MatRef<f64>,
    values: &mut [f64],
    stack: Stack,
) -> Result<(), Failure> {
    decompose(team, a, values, None, stack)
}

pub(crate) fn svd(
    team: Team,
    a: MatRef<f64>,
    u_out: MatMut<f64>,
    values: &mut [f64],
    vt_out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    zeros!(u, a.nrows(), u_out.ncols(), stack);
    zeros!(v, a.ncols(), vt_out.nrows(), stack);
    decompose(team, a, values, Some((u.rb_mut(), v.rb_mut())), stack)?;
    for j in 0..u.ncols().max(v.ncols()) {
        let unpaired = if j < u.ncols() { u.rb_mut() } else { v.rb_mut() };
        let sign = orient(unpaired.col_mut(j));
        if j < values.len() {
            multiply(v.rb_mut().col_mut(j), sign);
        }
    }
    copy(team, u_out, u.rb());
    copy(team, vt_out, v.rb().transpose());
    Ok(())
}

/// Gives the rank.
pub(crate) fn least_squares(
    team: Team,
    [a, b]: [MatRef<f64>; 2],
    cutoff: f64,
    out: MatMut<f64>,
    residuals: &mut [f64],
    values: &mut [f64],
    stack: Stack,
) -> Result<usize, Failure> {
    let (m, n) = a.shape();
    zeros!(u, m, values.len(), stack);
    zeros!(v, n, values.len(), stack);
    let rank = invert(team, a, cutoff, u.rb_mut(), values, v.rb_mut(), stack)?;
    let (u, v) = (u.rb().subcols(0, rank), v.rb().subcols(0, rank));
    zeros!(rest, m, b.ncols(), stack);
    zeros!(projected, rank, b.ncols(), stack);
    zeros!(x, n, b.ncols(), stack);
    let _ = stack;
    copy(team, rest.rb_mut(), b);
    matmul(projected.rb_mut(), Accum::Add, u.transpose(), rest.rb(), 1.0, Par::Seq);
    matmul(x.rb_mut(), Accum::Add, v, projected.rb(), 1.0, Par::Seq);
    matmul(rest.rb_mut(), Accum::Add, u, projected.rb(), -1.0, Par::Seq);
    squared_lengths(rest.rb(), residuals);
    copy(team, out, x.rb());
    Ok(rank)
}

pub(crate) fn pseudoinverse(
    team: Team,
    a: MatRef<f64>,
    cutoff: f64,
    out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    let (m, n) = a.shape();
    zeros!(u, m, m.min(n), stack);
    zeros!(v, n, m.min(n), stack);
    let (mut values, stack) = stack.make_with(m.min(n), |_| 0.0);
    let rank = invert(team, a, cutoff, u.rb_mut(), &mut values, v.rb_mut(), stack)?;
    let (u, v) = (u.rb().subcols(0, rank), v.rb().subcols(0, rank));
    team.columns(out.transpose_mut(), 2 * rank, |first, rows| {
        let v = v.subrows(first, rows.ncols());
        matmul(rows, Accum::Replace, u, v.transpose(), 1.0, Par::Seq);
    });
    Ok(())
}

/// Gives the rank, and leaves in that many columns factors whose product `v uᵀ` inverts `a`.
fn invert(
    team: Team,
    a: MatRef<f64>,
    cutoff: f64,
    mut u: MatMut<f64>,
    values: &mut [f64],
    mut v: MatMut<f64>,
    stack: Stack,
) -> Result<usize, Failure> {
    decompose(team, a, values, Some((u.rb_mut(), v.rb_mut())), stack)?;
    let rank = values.iter().take_while(|&&value| value > cutoff * values[0]).count();
    for (vector, value) in v.col_iter_mut().zip(&values[..rank]) {
        multiply(vector, value.recip());
    }
    Ok(rank)
}

/// Finds `values` and the `vectors` `U` and `V`, which start as zeros.
fn decompose(
    team: Team,
    a: MatRef<f64>,
    values: &mut [f64],
    vectors: Option<(MatMut<f64>, MatMut<f64>)>,
    stack: Stack,
) -> Result<(), Failure> {
    let (m, n) = a.shape();
    if m < n {
        return decompose(team, a.transpose(), values, vectors.map(|(u, v)| (v, u)), stack);
    }
    let (mut u, v) = vectors.unzip();
    zeros!(scaled, m, n, stack);
    copy(team, scaled.rb_mut(), a);
    let scale = normalize(scaled.rb_mut())?;
    if is_tall(m, n) {
        zeros!(weights, qr::block(n), n, stack);
        zeros!(r, n, n, stack);
        qr::factor(team, scaled.rb_mut(), weights.rb_mut());
        r.copy_from_triangular_upper(scaled.rb().subrows(0, n));
        iterate(team, r, values, u.rb_mut().map(|u| u.submatrix_mut(0, 0, n, n)), v, stack)?;
        if let Some(mut u) = u {
            u.rb_mut().get_mut(n.., n..).diagonal_mut().fill(1.0);
            qr::apply(team, scaled.rb(), weights.rb(), u);
        }
    } else {
        iterate(team, scaled, values, u, v, stack)?;
    }
    values.iter_mut().for_each(|value| *value *= scale);
    Ok(())
}

fn iterate<'a>(
    team: Team,
    a: MatMut<f64>,
    values: &mut [f64],
    mut u: Option<MatMut<'a, f64>>,
    mut v: Option<MatMut<'a, f64>>,
    stack: Stack,
) -> Result<(), Failure> {
    if a.ncols() >= LEAST_ORDER && in_steps(team, a.rb(), values, u.rb_mut().zip(v.rb_mut()), stack)
    {
        return Ok(());
    }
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

/// Reduces `a` to two diagonals, solves that, and reflects the `vectors` back. It gives up, and says
/// so, if that matrix falls apart, or if vectors are wanted and singular values lie close together.
fn in_steps(
    team: Team,
    a: MatRef<f64>,
    values: &mut [f64],
    vectors: Option<(MatMut<f64>, MatMut<f64>)>,
    stack: Stack,
) -> bool {
    let (m, n) = a.shape();
    let (mut elements, stack) = stack.make_aligned_with(Padded::len(m, n), 64, |_| 0.0);
    let mut left = Padded { elements: &mut elements, shape: (m, n) };
    copy(team, left.as_mut(), a);
    zeros!(right, n, if vectors.is_some() { n } else { 0 }, stack);
    let (mut bands, stack) = stack.make_with(6 * n, |_| 0.0);
    let [band, zeros, taus] = reduction::split(&mut bands);
    let [left_taus, right_taus] = reduction::split(taus);
    bidiagonalize(team, &mut left, band, (right.rb_mut(), [left_taus, right_taus]), stack);

    let gap =
        if vectors.is_some() { twisted::LEAST_GAP * bisection::radius(&[], band) } else { 0.0 };
    if band[..2 * n - 1].iter().any(|x| x.abs() <= gap) {
        return false;
    }
    bisection::singular_values(team, band, values);
    let Some((mut u, mut v)) = vectors else { return true };
    // The values are also eigenvalues of the matrix that has the band beside a diagonal of zeros.
    let sides = [v.rb_mut(), u.rb_mut().submatrix_mut(0, 0, n, n)];
    if values[n - 1] <= gap || !twisted::vectors(team, [zeros, band, values], sides, stack) {
        return false;
    }
    u.rb_mut().get_mut(n.., n..).diagonal_mut().fill(1.0);
    let mut reflect_back = |reflections: MatRef<f64>, taus: &[f64], x: MatMut<f64>| {
        let stack = &mut *stack;
        zeros!(weights, qr::block(reflections.ncols()), reflections.ncols(), stack);
        let _ = stack;
        qr::weigh(team, reflections, taus, weights.rb_mut());
        qr::apply(team, reflections, weights.rb(), x);
    };
    reflect_back(left.as_ref(), left_taus, u);
    reflect_back(right.rb().get(1.., ..n - 1), right_taus, v.get_mut(1.., ..));
    true
}

/// Whether it is faster to decompose the `R` of a QR factorization.
fn is_tall(m: usize, n: usize) -> bool {
    m >= 2 * n
}

/// `faer` is kept from taking that step itself, for the reason that [`qr`] gives.
fn params() -> Spec<SvdParams, f64> {
    SvdParams { qr_ratio_threshold: f64::INFINITY, ..<SvdParams as Auto<f64>>::auto() }.into()
}
