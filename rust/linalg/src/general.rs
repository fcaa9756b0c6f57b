//! Eigenvalues and eigenvectors of any square matrix, from `faer`'s Schur decomposition.

use bytemuck::cast_slice;
use faer::dyn_stack::StackReq;
use faer::linalg::evd::{ComputeEigenvectors, EvdParams, evd_cplx, evd_real, evd_scratch};
use faer::linalg::svd::{ComputeSvdVectors, svd, svd_scratch};
use faer::linalg::temp_mat_scratch;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::traits::ComplexField;
use faer::{ColMut, MatMut, Par, Spec, c64};

use crate::Failure;
use crate::matrix::{Stack, room_for, zeros};

/// Without its `std` feature, `faer` has no deflation window at all for some orders.
fn tuned<T: ComplexField>() -> Spec<EvdParams, T> {
    extern "C" fn window(order: usize, _active: usize) -> usize {
        match order {
            ..150 => 10,
            150..590 => order / order.ilog2() as usize,
            590..3000 => 96,
            _ => 192,
        }
    }
    let mut params = Spec::<EvdParams, T>::default();
    (params.config.schur.recommended_deflation_window, params.config.schur.nibble_threshold) =
        (window, 14);
    params
}

/// For a matrix of order `n`, whose copy has room already.
pub(crate) fn room(n: usize, vectors: bool, of_real: bool) -> StackReq {
    let no = ComputeEigenvectors::No;
    let (wanted, side) = if vectors { (ComputeEigenvectors::Yes, n) } else { (no, 0) };
    let found = temp_mat_scratch::<c64>(n, 1).and(temp_mat_scratch::<c64>(n, side));
    let (thin, of) = (ComputeSvdVectors::Thin, temp_mat_scratch::<c64>);
    let searching =
        svd_scratch::<c64>(side, side, ComputeSvdVectors::No, thin, Par::Seq, Default::default());
    let mending = of(side, side).and(of(side, side)).and(of(side, 1)).and(searching);
    found.and(StackReq::new::<usize>(n)).and(mending.or(match of_real {
        true => room_for(&[(n, n), (n, 2), (n, side)]).and(evd_scratch::<f64>(
            n,
            no,
            wanted,
            Par::Seq,
            tuned(),
        )),
        false => evd_scratch::<c64>(n, no, wanted, Par::Seq, tuned()),
    }))
}

/// Writes the sorted eigenvalues of the row-major `a`, and any eigenvectors with length 1. The work
/// is done on `a` divided by `scale`.
pub(crate) fn eigen(
    (a, is_real): (&[f64], bool),
    scale: f64,
    values_out: &mut [c64],
    vectors_out: Option<MatMut<c64>>,
    stack: Stack,
) -> Result<(), Failure> {
    let n = values_out.len();
    let side = vectors_out.as_ref().map_or(0, MatMut::ncols);
    zeros!(values: c64, n, 1, stack);
    zeros!(vectors: c64, n, side, stack);
    let (mut order, stack) = stack.make_with(n, |i| i);
    let outcome = if is_real {
        zeros!(copy, n, n, stack);
        zeros!(parts, n, 2, stack);
        zeros!(packed, n, side, stack);
        (0..n * n).for_each(|i| copy[(i / n, i % n)] = a[i] / scale);
        let (re, im) = parts.rb_mut().two_cols_mut(0, 1);
        let (re, im) = (re.as_diagonal_mut(), im.as_diagonal_mut());
        let wanted = (side > 0).then(|| packed.rb_mut());
        let outcome = evd_real(copy.rb(), re, im, None, wanted, Par::Seq, stack, tuned());
        // Two neighbouring columns are the parts of the first vector of a conjugate pair.
        let mut j = 0;
        while j < n {
            let count = if parts[(j, 1)] != 0.0 && j + 1 < n { 2 } else { 1 };
            values[(j + count - 1, 0)] = c64::new(parts[(j, 0)], -parts[(j, 1)]);
            values[(j, 0)] = c64::new(parts[(j, 0)], parts[(j, 1)] + 0.0);
            for i in 0..side {
                let im = if count == 2 { packed[(i, j + 1)] } else { 0.0 };
                vectors[(i, j + count - 1)] = c64::new(packed[(i, j)], -im);
                vectors[(i, j)] = c64::new(packed[(i, j)], im);
            }
            j += count;
        }
        outcome
    } else {
        zeros!(copy: c64, n, n, stack);
        (0..n * n).for_each(|i| copy[(i / n, i % n)] = cast_slice::<_, c64>(a)[i] / scale);
        let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
        let wanted = (side > 0).then(|| vectors.rb_mut());
        evd_cplx(copy.rb(), diagonal, None, wanted, Par::Seq, stack, tuned())
    };
    outcome.map_err(|_| Failure::NoConvergence)?;

    order.sort_unstable_by(|&i, &j| {
        let (a, b) = (values[(i, 0)], values[(j, 0)]);
        (a.re + 0.0).total_cmp(&(b.re + 0.0)).then(a.im.total_cmp(&b.im)).then(i.cmp(&j))
    });
    // Where eigenvalues repeat, `faer`'s back substitution can overflow.
    for (rank, &j) in order.iter().enumerate().take(side) {
        if vectors.rb().col(j).is_all_finite() {
            continue;
        }
        match rank
            .checked_sub(1)
            .map(|rank| order[rank])
            .filter(|&i| values[(i, 0)] == values[(j, 0)])
        {
            Some(i) => (0..n).for_each(|row| vectors[(row, j)] = vectors[(row, i)]),
            None => {
                let element = |i: usize| if is_real { a[i].into() } else { cast_slice::<_, c64>(a)[i] } / scale;
                null_vector(element, values[(j, 0)], vectors.rb_mut().col_mut(j), stack)?;
            }
        }
    }
    values_out.iter_mut().zip(order.iter()).for_each(|(out, &j)| *out = values[(j, 0)] * scale);
    for (out, &j) in vectors_out.into_iter().flat_map(MatMut::col_iter_mut).zip(order.iter()) {
        let (vector, length) = (vectors.rb().col(j), vectors.rb().col(j).norm_l2());
        faer::zip!(out, vector).for_each(|faer::unzip!(out, x)| *out = x / length);
    }
    Ok(())
}

/// The vector that the matrix of these row-major elements, less `shift` on its diagonal, shrinks most.
fn null_vector(
    element: impl Fn(usize) -> c64,
    shift: c64,
    mut out: ColMut<c64>,
    stack: Stack,
) -> Result<(), Failure> {
    let n = out.nrows();
    tenure_ir::cancel::poll(n * n * n);
    zeros!(shifted: c64, n, n, stack);
    zeros!(v: c64, n, n, stack);
    zeros!(values: c64, n, 1, stack);
    (0..n * n).for_each(|i| shifted[(i / n, i % n)] = element(i));
    (0..n).for_each(|i| shifted[(i, i)] -= shift);
    let diagonal = values.rb_mut().col_mut(0).as_diagonal_mut();
    svd(shifted.rb(), diagonal, None, Some(v.rb_mut()), Par::Seq, stack, Default::default())
        .map_err(|_| Failure::NoConvergence)?;
    out.copy_from(v.rb().col(n - 1));
    Ok(())
}
