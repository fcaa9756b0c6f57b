//! Factorizations with complex results, on one thread.
//!
//! Least squares are not among them. Those work as well on the real matrix of twice the size.

use bytemuck::{cast_slice, cast_slice_mut};
use faer::dyn_stack::StackReq;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_transpose_on_the_left_in_place_with_conj as reflect_back,
    make_householder_in_place,
};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::linalg::temp_mat_scratch;
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef, Par, c64};
use tenure_ir::ComplexFactorization as Kind;

use crate::matrix::{Results, Stack, zeros};
use crate::{Failure, general};

/// For `m` rows of `n` complex numbers.
pub(crate) fn room(kind: Kind, m: usize, n: usize) -> StackReq {
    let (k, of) = (m.min(n), temp_mat_scratch::<c64>);
    of(m, n).and(match kind {
        Kind::Determinant | Kind::LogDeterminant => StackReq::new::<usize>(2 * n)
            .and(lu_in_place_scratch::<usize, c64>(n, n, Par::Seq, Default::default())),
        Kind::Solve => {
            StackReq::new::<usize>(2 * m).and(of(m, n - m)).and(lu_in_place_scratch::<usize, c64>(
                m,
                m,
                Par::Seq,
                Default::default(),
            ))
        }
        Kind::Cholesky => cholesky_in_place_scratch::<c64>(n, Par::Seq, Default::default()),
        Kind::Hermitian => {
            let wanted = ComputeEigenvectors::Yes;
            let iterating =
                self_adjoint_evd_scratch::<c64>(n, wanted, Par::Seq, Default::default());
            of(n, 1).and(of(n, n)).and(iterating)
        }
        Kind::Qr(inner) => of(1, k).and(of(m, inner)).and(of(1, m.max(n))),
        Kind::SingularValues => {
            let no = ComputeSvdVectors::No;
            of(k, 1).and(svd::svd_scratch::<c64>(m, n, no, no, Par::Seq, Default::default()))
        }
        Kind::Svd(full) => {
            let (wanted, (left, right)) = (vectors(full), if full { (m, n) } else { (k, k) });
            let iterating =
                svd::svd_scratch::<c64>(m, n, wanted, wanted, Par::Seq, Default::default());
            of(k, 1).and(of(m, left)).and(of(n, right)).and(iterating)
        }
        Kind::Eigen { vectors, of_real } => general::room(n, vectors, of_real),
    })
}

fn vectors(full: bool) -> ComputeSvdVectors {
    if full { ComputeSvdVectors::Full } else { ComputeSvdVectors::Thin }
}

/// Writes the results for the row-major `m` by `n` matrix `a`.
pub(crate) fn solve(
    kind: Kind,
    (m, n): (usize, usize),
    a: &[f64],
    mut results: Results,
    stack: Stack,
) -> Result<(), Failure> {
    if m.min(n) == 0 {
        results.iter_mut().for_each(|result| result.fill(0.0));
        let has_unit = [(0, m), (2, n)]
            .into_iter()
            .filter(|_| !matches!(kind, Kind::Eigen { .. } | Kind::Solve));
        for (result, side) in has_unit {
            results[result].iter_mut().step_by(2 * side + 2).for_each(|x| *x = 1.0);
        }
        return Ok(());
    }
    let is_direct =
        matches!(kind, Kind::Solve | Kind::Determinant | Kind::LogDeterminant | Kind::Qr(_));
    if !is_direct && !a.iter().all(|x| x.is_finite()) {
        return Err(Failure::NotFinite);
    }
    // The iterations square elements, and compare them with absolute thresholds.
    let scale = match is_direct || kind == Kind::Cholesky {
        true => 1.0,
        false => power_of_two(a.iter().fold(0.0, |most, x| x.abs().max(most))),
    };
    let [first, second, third, _] = results;
    if let Kind::Eigen { vectors, of_real } = kind {
        let vectors = vectors.then(|| output(second, n, n));
        return general::eigen((a, of_real), scale, cast_slice_mut(first), vectors, stack);
    }
    zeros!(copy: c64, m, n, stack);
    let given = MatRef::<c64>::from_row_major_slice(cast_slice(a), m, n);
    copy.copy_from(given);
    if scale != 1.0 {
        faer::zip!(copy.rb_mut()).for_each(|faer::unzip!(z)| *z /= scale);
    }
    match kind {
        Kind::Determinant | Kind::LogDeterminant => {
            let (phase, logarithm, product) = determinant(copy, stack);
            let value = if kind == Kind::Determinant { product } else { phase };
            first.copy_from_slice(&[value.re, value.im]);
            second.fill(logarithm);
        }
        Kind::Solve => {
            let (square, sides) = copy.split_at_col_mut(m);
            solve_system(square, sides.rb(), output(first, m, n - m), stack)?;
        }
        Kind::Cholesky => {
            let (plain, params) = Default::default();
            cholesky_in_place(copy.rb_mut(), plain, Par::Seq, stack, params)
                .map_err(|LltError::NonPositivePivot { index }| Failure::Indefinite(index + 1))?;
            first.fill(0.0);
            output(first, n, n).copy_from_triangular_lower(copy.rb());
        }
        Kind::Hermitian => {
            zeros!(values: c64, n, 1, stack);
            zeros!(vectors: c64, n, n, stack);
            let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
            let wanted = Some(vectors.rb_mut());
            self_adjoint_evd(copy.rb(), diagonal, wanted, Par::Seq, stack, Default::default())
                .map_err(|_| Failure::NoConvergence)?;
            (0..n).for_each(|i| first[i] = values[(i, 0)].re * scale);
            output(second, n, n).copy_from(vectors);
        }
        Kind::Qr(inner) => qr(copy, output(first, m, inner), output(second, inner, n), stack),
        Kind::SingularValues => {
            zeros!(values: c64, m.min(n), 1, stack);
            let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
            svd::svd(copy.rb(), diagonal, None, None, Par::Seq, stack, Default::default())
                .map_err(|_| Failure::NoConvergence)?;
            (0..m.min(n)).for_each(|i| first[i] = values[(i, 0)].re * scale);
        }
        Kind::Svd(full) => {
            let (left, right) = if full { (m, n) } else { (m.min(n), m.min(n)) };
            zeros!(values: c64, m.min(n), 1, stack);
            zeros!(u: c64, m, left, stack);
            zeros!(v: c64, n, right, stack);
            let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
            let (to_u, to_v) = (Some(u.rb_mut()), Some(v.rb_mut()));
            svd::svd(copy.rb(), diagonal, to_u, to_v, Par::Seq, stack, Default::default())
                .map_err(|_| Failure::NoConvergence)?;
            output(first, m, left).copy_from(u);
            (0..m.min(n)).for_each(|i| second[i] = values[(i, 0)].re * scale);
            output(third, right, n).copy_from(v.rb().adjoint());
        }
        Kind::Eigen { .. } => unreachable!("it was done above"),
    }
    Ok(())
}

fn output(out: &mut [f64], rows: usize, columns: usize) -> MatMut<'_, c64> {
    MatMut::from_row_major_slice_mut(cast_slice_mut(out), rows, columns)
}

/// The greatest power of two that is no more than `magnitude`, and is a normal number.
fn power_of_two(magnitude: f64) -> f64 {
    f64::from_bits(magnitude.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}

fn solve_system(
    mut a: MatMut<c64>,
    b: MatRef<c64>,
    mut out: MatMut<c64>,
    stack: Stack,
) -> Result<(), Failure> {
    let (mut orders, stack) = stack.make_with(2 * a.nrows(), |_| 0usize);
    let (order, back) = orders.split_at_mut(a.nrows());
    zeros!(x: c64, b.nrows(), b.ncols(), stack);
    let order = lu_in_place(a.rb_mut(), order, back, Par::Seq, stack, Default::default()).1;
    if a.rb().diagonal().column_vector().iter().any(|&pivot| pivot == c64::ZERO) {
        return Err(Failure::Singular);
    }
    faer::perm::permute_rows(x.rb_mut(), b, order);
    solve_unit_lower_triangular_in_place(a.rb(), x.rb_mut(), Par::Seq);
    solve_upper_triangular_in_place(a.rb(), x.rb_mut(), Par::Seq);
    out.copy_from(x);
    Ok(())
}

/// The phase of the determinant, the logarithm of its magnitude, and itself.
fn determinant(mut a: MatMut<c64>, stack: Stack) -> (c64, f64, c64) {
    let (mut orders, stack) = stack.make_with(2 * a.nrows(), |_| 0usize);
    let (order, back) = orders.split_at_mut(a.nrows());
    let swaps = lu_in_place(a.rb_mut(), order, back, Par::Seq, stack, Default::default()).0;
    let sign = c64::from(if swaps.transposition_count % 2 == 0 { 1.0 } else { -1.0 });
    let (mut phase, mut logarithm, mut product) = (sign, 0.0, sign);
    for &pivot in a.rb().diagonal().column_vector().iter() {
        let size = pivot.re.hypot(pivot.im);
        // What follows a zero is NaN.
        if size == 0.0 {
            return (c64::ZERO, f64::NEG_INFINITY, c64::ZERO);
        }
        (phase, logarithm, product) =
            (phase * (pivot / size), logarithm + size.ln(), product * pivot);
    }
    let is_in_range = product.is_finite() && product != c64::ZERO;
    (phase, logarithm, if is_in_range { product } else { phase * logarithm.exp() })
}

/// By one reflection at a time, since `faer`'s own routine skips columns that are nearly dependent.
fn qr(mut a: MatMut<c64>, mut q_out: MatMut<c64>, mut r: MatMut<c64>, stack: Stack) {
    let (m, k) = (a.nrows(), a.nrows().min(a.ncols()));
    zeros!(weights: c64, 1, k, stack);
    zeros!(q: c64, m, q_out.ncols(), stack);
    for j in 0..k {
        let (mut column, rest) = a.rb_mut().get_mut(j.., j..).split_at_col_mut(1);
        let (mut head, tail) = column.rb_mut().col_mut(0).split_at_row_mut(1);
        weights[(0, j)] = make_householder_in_place(&mut head[0], tail).tau.into();
        let weight = weights.rb().get(.., j..j + 1);
        if weight[(0, 0)].re != f64::INFINITY {
            reflect_back(column.rb(), weight, Conj::Yes, rest, Par::Seq, stack);
        }
    }
    q.rb_mut().diagonal_mut().fill(c64::ONE);
    for j in (0..k).rev().filter(|&j| weights[(0, j)].re != f64::INFINITY) {
        let (column, weight) = (a.rb().get(j.., j..j + 1), weights.rb().get(.., j..j + 1));
        reflect(column, weight, Conj::No, q.rb_mut().get_mut(j.., j..), Par::Seq, stack);
    }
    r.fill(c64::ZERO);
    for j in 0..k {
        let size = a[(j, j)].re.hypot(a[(j, j)].im);
        let phase = if size > 0.0 { a[(j, j)] / size } else { c64::ONE };
        q.rb_mut().col_mut(j).iter_mut().for_each(|x| *x *= phase);
        r[(j, j)] = size.into();
        (j + 1..a.ncols()).for_each(|n| r[(j, n)] = a[(j, n)] * phase.conj());
    }
    q_out.copy_from(q);
}
