//! What follows from an LU factorization with partial pivoting.

use faer::dyn_stack::StackReq;
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef, Par};

use crate::Failure;
use crate::matrix::{Stack, copy, room_for, zeros};

pub(crate) fn room(n: usize, sides: usize) -> StackReq {
    let factoring = lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, Default::default());
    room_for(&[(n, n), (n, sides)]).and(StackReq::new::<usize>(2 * n)).and(factoring)
}

/// Solves for `b`, or else for the identity.
pub(crate) fn solve(
    a: MatRef<f64>,
    b: Option<MatRef<f64>>,
    out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    solve_then(a, b, out, stack, |_, _| ())
}

/// Writes the inverse, and gives the determinant.
pub(crate) fn invert(a: MatRef<f64>, out: MatMut<f64>, stack: Stack) -> Result<Product, Failure> {
    solve_then(a, None, out, stack, |lu, sign| Product::of(sign, pivots(lu)))
}

/// As [`solve`], and calls `then` with the factors and the sign of the rows' order.
fn solve_then<T>(
    a: MatRef<f64>,
    b: Option<MatRef<f64>>,
    out: MatMut<f64>,
    stack: Stack,
    then: fn(MatRef<f64>, f64) -> T,
) -> Result<T, Failure> {
    zeros!(x, out.nrows(), out.ncols(), stack);
    let found = factor(a, stack, |lu, order, sign| {
        for (i, &row) in order.iter().enumerate() {
            match b {
                Some(b) => x.rb_mut().row_mut(i).copy_from(b.row(row)),
                None => x[(i, row)] = 1.0,
            }
        }
        solve_unit_lower_triangular_in_place(lu, x.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(lu, x.rb_mut(), Par::Seq);
        then(lu, sign)
    })?;
    copy(out, x.rb());
    Ok(found)
}

pub(crate) fn determinant(a: MatRef<f64>, stack: Stack) -> f64 {
    factor(a, stack, |lu, _, sign| Product::of(sign, pivots(lu)).times(1.0)).unwrap_or(0.0)
}

pub(crate) fn log_determinant(a: MatRef<f64>, stack: Stack) -> (f64, f64) {
    factor(a, stack, |lu, _, sign| log_product(sign, pivots(lu)))
        .unwrap_or((0.0, f64::NEG_INFINITY))
}

/// A product of pivots, which may be out of range.
#[derive(Clone, Copy)]
pub(crate) enum Product {
    Plain(f64),
    /// Its sign, and the logarithm of its magnitude.
    Logarithmic((f64, f64)),
}

impl Product {
    pub(crate) fn of(sign: f64, factors: impl Iterator<Item = f64> + Clone) -> Self {
        // The plain product is the more accurate, as long as it stays in range on the way.
        let times = |product: f64, factor| Some(product * factor).filter(|x: &f64| x.is_normal());
        (factors.clone().try_fold(sign, times))
            .map_or_else(|| Self::Logarithmic(log_product(sign, factors)), Self::Plain)
    }

    pub(crate) fn times(self, x: f64) -> f64 {
        match self {
            Self::Plain(product) => product * x,
            Self::Logarithmic((sign, log)) => sign * x.signum() * (log + x.abs().ln()).exp(),
        }
    }
}

fn log_product(sign: f64, factors: impl Iterator<Item = f64>) -> (f64, f64) {
    factors.fold((sign, 0.0), |(sign, log), x| (sign * x.signum(), log + x.abs().ln()))
}

fn pivots(lu: MatRef<f64>) -> impl Iterator<Item = f64> + Clone {
    (0..lu.nrows()).map(move |i| lu[(i, i)])
}

/// Calls `then` with both factors in one matrix, the order of the rows, and that order's sign.
fn factor<T>(
    a: MatRef<f64>,
    stack: Stack,
    then: impl FnOnce(MatRef<f64>, &[usize], f64) -> T,
) -> Result<T, Failure> {
    let n = a.nrows();
    zeros!(lu, n, n, stack);
    copy(lu.rb_mut(), a);
    let (mut orders, stack) = stack.make_with(2 * n, |_| 0usize);
    let (order, inverse) = orders.split_at_mut(n);
    let (info, _) = lu_in_place(lu.rb_mut(), order, inverse, Par::Seq, stack, Default::default());
    // The search for a pivot passes over NaN, which must not make a matrix count as singular.
    let has_nan = || a.row_iter().flat_map(|row| row.iter()).any(|x| x.is_nan());
    if pivots(lu.rb()).any(|pivot| pivot == 0.0) && !has_nan() {
        return Err(Failure::Singular);
    }
    Ok(then(lu.rb(), order, if info.transposition_count % 2 == 0 { 1.0 } else { -1.0 }))
}
