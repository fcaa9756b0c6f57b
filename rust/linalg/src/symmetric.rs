//! Factorizations of a symmetric matrix, of which only the lower triangle is read.

use std::sync::Mutex;

use faer::dyn_stack::StackReq;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{
    ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd,
};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, ColMut, ColRef, MatMut, MatRef, Par};
use tenure_ir::locked;

use crate::matrix::{
    Stack, converge, copy, finite_magnitude, keep_lower, normalize, orient, room_for, zeros,
};
use crate::reduction::{self, LEAST_ORDER, Padded, tridiagonalize};
use crate::team::{Team, panel};
use crate::{Failure, bisection, qr, twisted};

pub(crate) fn cholesky_room(n: usize) -> StackReq {
    let factoring = cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default());
    room_for(&[(n, n), (0, n)]).and(factoring)
}

pub(crate) fn cholesky(
    team: Team,
    a: MatRef<f64>,
    out: MatMut<f64>,
    stack: Stack,
) -> Result<(), Failure> {
    let n = a.nrows();
    zeros!(lower, n, n, stack);
    zeros!(notes, 0, n, stack);
    copy_lower(team, lower.rb_mut(), a);
    finite_magnitude(lower.rb())?;
    let state = Mutex::new((stack, Ok(())));
    let factor_panel = |first: usize, panel: MatMut<f64>, _: MatMut<f64>| {
        let ((stack, outcome), width) = (&mut *locked(&state), panel.ncols());
        let (mut corner, below) = panel.split_at_row_mut(width);
        let found = cholesky_in_place(
            corner.rb_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        );
        if let Err(LltError::NonPositivePivot { index }) = found {
            *outcome = outcome.and(Err(Failure::Indefinite(first + index + 1)));
        }
        solve_lower_triangular_in_place(corner.rb(), below.transpose_mut(), Par::Seq);
        keep_lower(corner);
    };
    team.sweep(
        [lower.rb_mut(), notes.rb_mut()],
        panel(n),
        &factor_panel,
        &|[panel, _], first, block| {
            let (top, width) = (panel.ncols() + first, block.ncols());
            let below = panel.get(top.., ..);
            matmul(
                block.get_mut(top.., ..),
                Accum::Add,
                below,
                below.subrows(0, width).transpose(),
                -1.0,
                Par::Seq,
            );
        },
    );
    locked(&state).1?;
    copy(team, out, lower.rb());
    Ok(())
}

/// Copies the lower triangle to a matrix of zeros.
fn copy_lower(team: Team, to: MatMut<f64>, from: MatRef<f64>) {
    team.columns(to, 2, |first, block| {
        let from = from.get(first.., first..first + block.ncols());
        let mut block = block.get_mut(first.., ..);
        copy(Team::ALONE, block.rb_mut(), from);
        keep_lower(block);
    });
}

pub(crate) fn eigen_room(n: usize, vectors: bool) -> StackReq {
    let (wanted, count) =
        if vectors { (ComputeEigenvectors::Yes, n) } else { (ComputeEigenvectors::No, 0) };
    let iterating = self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, Default::default());
    let bands = StackReq::new::<f64>(3 * n).and(qr::weights_room(n - 1));
    let solving = iterating.or(twisted::room(count, 1));
    room_for(&[(n, count)]).and(reduction::room(n, n)).and(bands).and(solving)
}

pub(crate) fn eigen(
    team: Team,
    a: MatRef<f64>,
    values: &mut [f64],
    out: Option<MatMut<f64>>,
    stack: Stack,
) -> Result<(), Failure> {
    let n = a.nrows();
    zeros!(vectors, n, if out.is_some() { n } else { 0 }, stack);
    let (mut elements, stack) = stack.make_aligned_with(Padded::len(n, n), 64, |_| 0.0);
    let mut lower = Padded { elements: &mut elements, shape: (n, n) };
    copy_lower(team, lower.as_mut(), a);
    let scale = normalize(lower.as_mut())?;
    let mut wanted = out.is_some().then_some(vectors.rb_mut());
    if n >= LEAST_ORDER {
        eigen_in_steps(team, lower, values, wanted, stack)?;
    } else {
        converge(lower.as_mut(), |a| {
            let diagonal = ColMut::from_slice_mut(values).as_diagonal_mut();
            self_adjoint_evd(a, diagonal, wanted.rb_mut(), Par::Seq, stack, Default::default())
                .is_ok()
                && values.iter().all(|value| value.is_finite())
        })?;
    }
    values.iter_mut().for_each(|value| *value *= scale);
    if let Some(out) = out {
        team.columns(vectors.rb_mut(), 8, |_, block| {
            block.col_iter_mut().for_each(|vector| _ = orient(vector))
        });
        copy(team, out, vectors.rb());
    }
    Ok(())
}

/// Reduces `a` to three diagonals, solves that, and reflects the `vectors` back.
fn eigen_in_steps(
    team: Team,
    mut a: Padded,
    values: &mut [f64],
    mut vectors: Option<MatMut<f64>>,
    stack: Stack,
) -> Result<(), Failure> {
    let n = values.len();
    let (mut bands, stack) = stack.make_with(3 * n, |_| 0.0);
    let [diagonal, beside, taus] = reduction::split(&mut bands);
    tridiagonalize(team, &mut a, [diagonal, beside, taus], stack);

    // A matrix that falls apart is quicker to solve by deflation, and a diagonal one is then exact.
    let gap = if vectors.is_some() {
        twisted::LEAST_GAP * bisection::radius(diagonal, beside)
    } else {
        0.0
    };
    let is_solved = beside[..n - 1].iter().all(|x| x.abs() > gap) && {
        bisection::eigenvalues(team, diagonal, beside, values);
        vectors
            .rb_mut()
            .is_none_or(|out| twisted::vectors(team, [diagonal, beside, values], [out], stack))
    };
    if !is_solved {
        let [diagonal, beside] =
            [&*diagonal, &*beside].map(|x| ColRef::from_slice(x).as_diagonal());
        let found = ColMut::from_slice_mut(values).as_diagonal_mut();
        tridiagonal_self_adjoint_evd(
            diagonal,
            beside,
            found,
            vectors.rb_mut(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(|_| Failure::NoConvergence)?;
    }
    if let Some(vectors) = vectors {
        let reflections = a.as_ref().get(1.., ..n - 1);
        zeros!(weights, qr::block(n - 1), n - 1, stack);
        let _ = stack;
        qr::weigh(team, reflections, taus, weights.rb_mut());
        qr::apply(team, reflections, weights.rb(), vectors.get_mut(1.., ..));
    }
    values.iter().all(|value| value.is_finite()).then_some(()).ok_or(Failure::NoConvergence)
}
