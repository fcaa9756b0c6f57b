//! Getting matrices into and out of the column-major scratch in which `faer` is fastest.

use faer::dyn_stack::{MemStack, StackReq};
use faer::linalg::temp_mat_scratch;
use faer::prelude::ReborrowMut;
use faer::{ColMut, ColRef, MatMut, MatRef};

use crate::Failure;
use crate::team::Team;

/// Declares `$name` as a matrix of zeros, and shadows `$stack` with what is left of it.
macro_rules! zeros {
    ($name:ident, $rows:expr, $columns:expr, $stack:ident) => {
        zeros!($name: f64, $rows, $columns, $stack);
    };
    ($name:ident: $type:ty, $rows:expr, $columns:expr, $stack:ident) => {
        let (mut storage, $stack) =
            faer::linalg::temp_mat_zeroed::<$type, _, _>($rows, $columns, $stack);
        #[allow(unused_mut)]
        let mut $name: faer::MatMut<$type> = faer::mat::AsMatMut::as_mat_mut(&mut storage);
    };
}

pub(crate) use zeros;

/// Row-major room for each result of a factorization. Those that it does not have are empty.
pub type Results<'a> = [&'a mut [f64]; 4];

pub(crate) type Stack<'a> = &'a mut MemStack;

/// What [`zeros!`] takes for matrices of these sizes.
pub(crate) fn room_for(sizes: &[(usize, usize)]) -> StackReq {
    let add = |sum: StackReq, &(rows, columns)| sum.and(temp_mat_scratch::<f64>(rows, columns));
    sizes.iter().fold(StackReq::EMPTY, add)
}

pub(crate) fn output(out: &mut [f64], rows: usize, columns: usize) -> MatMut<'_, f64> {
    MatMut::from_row_major_slice_mut(out, rows, columns)
}

/// Copies a matrix, whose order may differ.
pub(crate) fn copy(team: Team, to: MatMut<f64>, from: MatRef<f64>) {
    /// The rows that are read side by side, so that the whole of each cache line is used.
    const BAND: usize = 32;
    assert_eq!(to.shape(), from.shape());
    let (to, from) =
        if to.row_stride() == 1 { (to, from) } else { (to.transpose_mut(), from.transpose()) };
    let run = |first: usize, mut to: MatMut<f64>| {
        let (m, n) = to.shape();
        if from.row_stride() == 1 && m >= BAND {
            return to.copy_from(from.subcols(first, n));
        }
        let from = from.subcols(first, n);
        for top in (0..m).step_by(BAND) {
            for j in 0..n {
                for i in top..m.min(top + BAND) {
                    // SAFETY: the shapes are equal, and these lie within them.
                    unsafe { *to.rb_mut().ptr_inbounds_at_mut(i, j) = *from.ptr_inbounds_at(i, j) };
                }
            }
        }
    };
    team.columns(to, 4, run);
}

/// The sum of the products of two vectors' elements.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_rows, a_rest), (b_rows, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_rows.iter().zip(b_rows) {
        (0..8).for_each(|i| sums[i] += a[i] * b[i]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Zeroes what lies above the diagonal.
pub(crate) fn keep_lower(a: MatMut<f64>) {
    let rows = a.nrows();
    for (j, column) in a.col_iter_mut().enumerate() {
        column.subrows_mut(0, j.min(rows)).fill(0.0);
    }
}

/// The greatest magnitude of an element.
pub(crate) fn finite_magnitude(a: MatRef<f64>) -> Result<f64, Failure> {
    let bits = a.col_iter().map(magnitude_bits).fold(0, u64::max);
    Some(f64::from_bits(bits)).filter(|x| x.is_finite()).ok_or(Failure::NotFinite)
}

/// Magnitudes order as their bits do, with NaN last.
fn magnitude_bits(column: ColRef<f64>) -> u64 {
    (0..column.nrows()).fold(0, |most, i| most.max(column[i].abs().to_bits()))
}

/// Divides `a` by a power of two, which it gives, so that its greatest element is near 1. The
/// iterations square elements, and compare them with absolute thresholds.
pub(crate) fn normalize(mut a: MatMut<f64>) -> Result<f64, Failure> {
    let exponent = finite_magnitude(a.as_ref())?.to_bits() & f64::INFINITY.to_bits();
    let scale = f64::from_bits(exponent).max(f64::MIN_POSITIVE);
    a.rb_mut().col_iter_mut().for_each(|column| multiply(column, scale.recip()));
    Ok(scale)
}

/// Runs `iterate`, which says whether it converged, on a [normalized](normalize) `a`.
///
/// Where rows repeat exactly, what is left after each reflection is the rounding error of the step
/// before, and dwindles until `faer` overflows in dividing by it. So a second attempt has noise in
/// the last bit, which is no more than the first would have added by rounding.
pub(crate) fn converge(
    mut a: MatMut<f64>,
    mut iterate: impl FnMut(MatRef<f64>) -> bool,
) -> Result<(), Failure> {
    if iterate(a.as_ref()) {
        return Ok(());
    }
    let mut state = 0u64;
    for x in a.rb_mut().col_iter_mut().flat_map(|column| column.iter_mut()) {
        // Knuth's linear congruential generator.
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        *x += state as i64 as f64 / i64::MAX as f64 * f64::EPSILON;
    }
    iterate(a.as_ref()).then_some(()).ok_or(Failure::NoConvergence)
}

pub(crate) fn multiply(column: ColMut<f64>, factor: f64) {
    faer::zip!(column).for_each(|faer::unzip!(x)| *x *= factor);
}

/// Makes the element of greatest magnitude positive, and gives the factor that did so.
pub(crate) fn orient(vector: ColMut<f64>) -> f64 {
    // Symmetry often makes magnitudes equal, and rounding must not be what picks among them.
    let least = f64::from_bits(magnitude_bits(vector.as_ref())) * (1.0 - 1e-8);
    let sign = vector.as_ref().iter().find(|x| x.abs() >= least).map_or(1.0, |x| x.signum());
    multiply(vector, sign);
    sign
}

pub(crate) fn squared_lengths(columns: MatRef<f64>, out: &mut [f64]) {
    for (out, column) in out.iter_mut().zip(columns.col_iter()) {
        *out = column.iter().fold(0.0, |sum, x| sum + x * x);
    }
}
