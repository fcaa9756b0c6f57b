//! What follows from an LU factorization with partial pivoting.

use std::sync::Mutex;

use faer::dyn_stack::StackReq;
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use tenure_ir::locked;

use crate::Failure;
use crate::matrix::{Stack, copy, room_for, zeros};
use crate::team::{ONE_PANEL, Team, blocks, panel};

pub(crate) fn room(n: usize, sides: usize) -> StackReq {
    let factoring = lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, Default::default());
    room_for(&[(n, n), (n, sides), (1, n)]).and(StackReq::new::<usize>(4 * n)).and(factoring)
}

/// Solves for `b`, or else for the identity.
pub(crate) fn solve(
    team: Team,
    a: MatRef<f64>,
    b: Option<MatRef<f64>>,
    out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    solve_then(team, a, b, out, stack, |_, _| ())
}

/// Writes the inverse, and gives the determinant.
pub(crate) fn invert(
    team: Team,
    a: MatRef<f64>,
    out: MatMut<f64>,
    stack: Stack,
) -> Result<Product, Failure> {
    solve_then(team, a, None, out, stack, |lu, sign| Product::of(sign, pivots(lu)))
}

/// As [`solve`], and calls `then` with the factors and the sign of the rows' order.
fn solve_then<T>(
    team: Team,
    a: MatRef<f64>,
    b: Option<MatRef<f64>>,
    out: MatMut<f64>,
    stack: Stack,
    then: fn(MatRef<f64>, f64) -> T,
) -> Result<T, Failure> {
    zeros!(x, out.nrows(), out.ncols(), stack);
    let found = factor(team, a, stack, |lu, order, sign| {
        team.columns(x.rb_mut(), 2 * order.len(), |first, mut x| {
            for (i, &row) in order.iter().enumerate() {
                match b {
                    Some(b) => (0..x.ncols()).for_each(|j| x[(i, j)] = b[(row, first + j)]),
                    None if (first..first + x.ncols()).contains(&row) => x[(i, row - first)] = 1.0,
                    None => (),
                }
            }
            solve_unit_lower_triangular_in_place(lu, x.rb_mut(), Par::Seq);
            solve_upper_triangular_in_place(lu, x, Par::Seq);
        });
        then(lu, sign)
    })?;
    copy(team, out, x.rb());
    Ok(found)
}

pub(crate) fn determinant(team: Team, a: MatRef<f64>, stack: Stack) -> f64 {
    factor(team, a, stack, |lu, _, sign| Product::of(sign, pivots(lu)).times(1.0)).unwrap_or(0.0)
}

pub(crate) fn log_determinant(team: Team, a: MatRef<f64>, stack: Stack) -> (f64, f64) {
    factor(team, a, stack, |lu, _, sign| log_product(sign, pivots(lu)))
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
    team: Team,
    a: MatRef<f64>,
    stack: Stack,
    then: impl FnOnce(MatRef<f64>, &[usize], f64) -> T,
) -> Result<T, Failure> {
    let n = a.nrows();
    zeros!(lu, n, n, stack);
    copy(team, lu.rb_mut(), a);
    let (mut order, stack) = stack.make_with(n, |i| i);
    let (mut swaps, stack) = stack.make_with(n, |i| i);
    factor_in_panels(team, lu.rb_mut(), &mut swaps, stack);
    // The search for a pivot passes over NaN, which must not make a matrix count as singular.
    let has_nan = || a.row_iter().flat_map(|row| row.iter()).any(|x| x.is_nan());
    if pivots(lu.rb()).any(|pivot| pivot == 0.0) && !has_nan() {
        return Err(Failure::Singular);
    }
    let mut sign = 1.0;
    for (i, &other) in swaps.iter().enumerate().filter(|&(i, &other)| i != other) {
        order.swap(i, other);
        sign = -sign;
    }
    Ok(then(lu.rb(), &order, sign))
}

/// Factors `a` with `faer` for each panel. `swaps` gets the row that each was exchanged with, in turn.
fn factor_in_panels(team: Team, mut a: MatMut<f64>, swaps: &mut [usize], stack: Stack) {
    let (n, width) = (a.nrows(), panel(a.nrows()));
    // Each swap is noted as a row of its panel.
    zeros!(notes, 1, n, stack);
    let stack = Mutex::new(stack);
    let factor_panel = |_, panel: MatMut<f64>, mut notes: MatMut<f64>| {
        let (rows, stack) = (panel.nrows(), &mut *locked(&stack));
        let (mut orders, stack) = stack.make_with(2 * rows, |_| 0usize);
        let (order, inverse) = orders.split_at_mut(rows);
        lu_in_place(panel, order, inverse, Par::Seq, stack, Default::default());
        for (i, mut row) in order.iter().copied().enumerate().take(notes.ncols()) {
            while row < i {
                row = notes[(0, row)] as usize;
            }
            notes[(0, i)] = row as f64;
        }
    };
    team.sweep(
        [a.rb_mut(), notes.rb_mut()],
        width,
        &factor_panel,
        &|[panel, notes], _, mut block| {
            swap_rows(block.rb_mut(), notes);
            let ((corner, below), (mut top, rest)) =
                (panel.split_at_row(panel.ncols()), block.split_at_row_mut(panel.ncols()));
            solve_unit_lower_triangular_in_place(corner, top.rb_mut(), Par::Seq);
            matmul(rest, Accum::Add, below, top.rb(), -1.0, Par::Seq);
        },
    );
    team.each(4 * n * n, blocks(a, width), |(first, mut block)| {
        for j in (first + width..n).step_by(width) {
            swap_rows(block.rb_mut().get_mut(j.., ..), notes.rb().subcols(j, width.min(n - j)));
        }
    });
    (0..n).for_each(|i| swaps[i] = i / width * width + notes[(0, i)] as usize);
}

fn swap_rows(block: MatMut<f64>, notes: MatRef<f64>) {
    let mut swaps = [0; ONE_PANEL];
    swaps.iter_mut().zip(notes.row(0).iter()).for_each(|(swap, &row)| *swap = row as usize);
    for column in block.col_iter_mut() {
        let column = column.try_as_col_major_mut().expect("it is scratch").as_slice_mut();
        swaps[..notes.ncols()].iter().enumerate().for_each(|(i, &row)| column.swap(i, row));
    }
}
