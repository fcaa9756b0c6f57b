//! The cofactors of a square matrix, which are the gradient of its determinant.

use faer::dyn_stack::StackReq;
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
};
use faer::perm::{swap_cols_idx, swap_rows_idx};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef, Par};

use crate::lu::{self, Product};
use crate::matrix::{Stack, copy, finite_magnitude, zeros};
use crate::team::Team;

/// Both ways take two matrices and two orders.
pub(crate) fn room(n: usize) -> StackReq {
    lu::room(n, n)
}

pub(crate) fn cofactors(team: Team, a: MatRef<f64>, mut out: MatMut<f64>, stack: Stack) {
    let is_finite = |rows: MatRef<f64>| finite_magnitude(rows.transpose()).is_ok();
    if !is_finite(a) {
        return out.fill(f64::NAN);
    }
    match lu::invert(team, a, out.rb_mut().transpose_mut(), stack) {
        Ok(determinant) if is_finite(out.rb()) => {
            let elements = out.row_iter_mut().flat_map(|row| row.iter_mut());
            elements.for_each(|x| *x = determinant.times(*x));
        }
        _ => without_inverse(a, out, stack),
    }
}

/// Complete pivoting gives `PAQ = LDU`, in which the triangles have ones on their diagonals and
/// nothing greater elsewhere. So they have inverses at any rank, and the cofactors of `D` are plain.
fn without_inverse(a: MatRef<f64>, mut out: MatMut<f64>, stack: Stack) {
    let n = a.nrows();
    zeros!(ldu, n, n, stack);
    zeros!(adjugate, n, n, stack);
    copy(Team::ALONE, ldu.rb_mut(), a);
    let (mut orders, _) = stack.make_with(2 * n, |i| i % n);
    let (rows, columns) = orders.split_at_mut(n);
    let mut sign = 1.0;
    for k in 0..n {
        let Some((i, j)) = greatest(ldu.rb().submatrix(k, k, n - k, n - k)) else { break };
        swap_rows_idx(ldu.rb_mut(), k, k + i);
        swap_cols_idx(ldu.rb_mut(), k, k + j);
        rows.swap(k, k + i);
        columns.swap(k, k + j);
        sign *= if (i == 0) == (j == 0) { 1.0 } else { -1.0 };
        eliminate(ldu.rb_mut().submatrix_mut(k, k, n - k, n - k));
    }

    adjugate.rb_mut().diagonal_mut().fill(1.0);
    solve_unit_lower_triangular_in_place(ldu.rb(), adjugate.rb_mut(), Par::Seq);
    // The greatest cofactor of `D` is taken out, since it may overflow beside zeros.
    let (last, pivot) = (n - 1, |k: usize| ldu[(k, k)]);
    let factor = Product::of(sign, (0..last).map(pivot));
    for (i, row) in adjugate.rb_mut().row_iter_mut().enumerate().take(last) {
        let share = if pivot(i) == 0.0 { 0.0 } else { pivot(last) / pivot(i) };
        row.iter_mut().for_each(|x| *x *= share);
    }
    solve_unit_upper_triangular_in_place(ldu.rb(), adjugate.rb_mut(), Par::Seq);
    for (i, &row) in rows.iter().enumerate() {
        for (j, &column) in columns.iter().enumerate() {
            out[(row, column)] = factor.times(adjugate[(j, i)]);
        }
    }
}

/// The place of the greatest magnitude, unless all are zero.
fn greatest(a: MatRef<f64>) -> Option<(usize, usize)> {
    let (mut most, mut place) = (0.0, None);
    for (j, column) in a.col_iter().enumerate() {
        for (i, x) in column.iter().enumerate() {
            if x.abs() > most {
                (most, place) = (x.abs(), Some((i, j)));
            }
        }
    }
    place
}

/// Divides the first row and column by the first element, and takes their product from the rest.
fn eliminate(a: MatMut<f64>) {
    let (corner, row, column, rest) = a.split_at_mut(1, 1);
    let (pivot, mut column) = (corner[(0, 0)], column.col_mut(0));
    column.rb_mut().iter_mut().for_each(|x| *x /= pivot);
    for (top, below) in row.row_mut(0).iter_mut().zip(rest.col_iter_mut()) {
        below.iter_mut().zip(column.rb().iter()).for_each(|(x, factor)| *x -= factor * *top);
        *top /= pivot;
    }
}
