//! Factorizations of a symmetric matrix, of which only the lower triangle is read.

use faer::dyn_stack::StackReq;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{ColMut, MatMut, MatRef, Par};

use crate::Failure;
use crate::matrix::{
    Stack, converge, copy, finite_magnitude, keep_lower, normalize, orient, room_for, zeros,
};

pub(crate) fn cholesky_room(n: usize) -> StackReq {
    room_for(&[(n, n)]).and(cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default()))
}

pub(crate) fn cholesky(a: MatRef<f64>, out: MatMut<f64>, stack: Stack) -> Result<(), Failure> {
    zeros!(lower, a.nrows(), a.nrows(), stack);
    copy(lower.rb_mut(), a);
    keep_lower(lower.rb_mut());
    finite_magnitude(lower.rb())?;
    cholesky_in_place(lower.rb_mut(), Default::default(), Par::Seq, stack, Default::default())
        .map_err(|LltError::NonPositivePivot { index }| Failure::Indefinite(index + 1))?;
    keep_lower(lower.rb_mut());
    copy(out, lower.rb());
    Ok(())
}

pub(crate) fn eigen_room(n: usize, vectors: bool) -> StackReq {
    let (wanted, count) =
        if vectors { (ComputeEigenvectors::Yes, n) } else { (ComputeEigenvectors::No, 0) };
    let iterating = self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, Default::default());
    room_for(&[(n, n), (n, count)]).and(iterating)
}

pub(crate) fn eigen(
    a: MatRef<f64>,
    values: &mut [f64],
    out: Option<MatMut<f64>>,
    stack: Stack,
) -> Result<(), Failure> {
    let n = a.nrows();
    zeros!(lower, n, n, stack);
    zeros!(vectors, n, if out.is_some() { n } else { 0 }, stack);
    copy(lower.rb_mut(), a);
    keep_lower(lower.rb_mut());
    let scale = normalize(lower.rb_mut())?;
    converge(lower, |a| {
        let diagonal = ColMut::from_slice_mut(values).as_diagonal_mut();
        let wanted = out.is_some().then_some(vectors.rb_mut());
        self_adjoint_evd(a, diagonal, wanted, Par::Seq, stack, Default::default()).is_ok()
            && values.iter().all(|value| value.is_finite())
    })?;
    values.iter_mut().for_each(|value| *value *= scale);
    if let Some(out) = out {
        for vector in vectors.rb_mut().col_iter_mut() {
            orient(vector);
        }
        copy(out, vectors.rb());
    }
    Ok(())
}
