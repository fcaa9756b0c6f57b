//! Factorizations and solvers. Each takes a stack of matrices, which are the last two axes.
//!
//! As in NumPy, they compute in `float64` whatever the dtype, and round once.

use tenure_ir::Factorization;
use tenure_ir::{DType, Dims, Error, ErrorKind, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::complex_matrices;
use super::linalg::{matrix_size, matrix_transpose};
use super::manipulation::squeeze;
use super::product::with_batch;
use super::promotion::inexact;
use super::views::with_axis;
use crate::operation::{Arrays, operations};
use crate::{Axes, Context};

operations!(
    /// Solves `x @ solution = b` for each square matrix in the last two axes. `b` is one vector if
    /// it has rank 1, and otherwise matrices whose leading axes broadcast.
    ///
    /// A singular matrix is an error. One that only rounding keeps from being so gives huge
    /// elements.
    #[java(method)]
    #[takes(complex)]
    pub fn solve(cx: Context, x: &Array, b: &Array) -> Result<Array> {
        check_square(x)?;
        cx.cast(&with_sides(cx, Factorization::Solve, x, b)?[0], common_float(x, b))
    }

    /// Inverts each square matrix in the last two axes. A singular one is an error.
    ///
    /// To multiply by an inverse, `solve` is faster and more accurate.
    #[java(method)]
    #[takes(complex)]
    pub fn inv(cx: Context, x: &Array) -> Result<Array> {
        check_square(x)?;
        Ok(ask(cx, Factorization::Inverse, x)?.remove(0))
    }

    /// Gives the determinant of each square matrix in the last two axes.
    #[java(method)]
    #[takes(complex)]
    pub fn det(cx: Context, x: &Array) -> Result<Array> {
        check_square(x)?;
        Ok(ask(cx, Factorization::Determinant, x)?.remove(0))
    }

    /// Gives the sign of each determinant and then the logarithm of its magnitude, which stays in
    /// range where `det` does not. A singular matrix gives 0 and minus infinity.
    #[java(method)]
    #[takes(complex)]
    pub fn slogdet(cx: Context, x: &Array) -> Result<Arrays> {
        check_square(x)?;
        ask(cx, Factorization::LogDeterminant, x)
    }

    /// Gives the lower triangular `L` with `L @ Lᵀ = x` for each matrix in the last two axes, or
    /// with `upper` its transpose. Only that triangle of `x` is read. For complex numbers, the
    /// transposes are conjugate ones.
    ///
    /// A matrix that is not positive definite, or not finite, is an error.
    #[java(method)]
    #[takes(complex)]
    pub fn cholesky(cx: Context, x: &Array, #[default(false)] upper: bool) -> Result<Array> {
        check_square(x)?;
        let turned = |x: &Array| if upper { matrix_transpose(cx, x) } else { Ok(x.clone()) };
        turned(&ask(cx, Factorization::Cholesky, &turned(x)?)?[0])
    }

    /// Factors each `m` by `n` matrix in the last two axes, and gives `Q`, whose columns are
    /// orthonormal, and then the upper triangular `R`. For a real matrix the signs are LAPACK's, and
    /// so NumPy's. For a complex one, the diagonal of `R` is real and not negative.
    ///
    /// `Q` has `min(m, n)` columns if `mode` is "reduced", and `m` if it is "complete". With "r",
    /// the list holds `R` alone.
    #[java(method)]
    #[takes(complex)]
    pub fn qr(cx: Context, x: &Array, #[default("reduced")] mode: &str) -> Result<Arrays> {
        let (m, n) = matrix_size(x)?;
        let question = match mode {
            "reduced" => Factorization::Qr(m.min(n)),
            "complete" => Factorization::Qr(m),
            "r" => Factorization::Triangle,
            _ => return Err(error!(Argument, "mode {mode:?} is not reduced, complete or r")),
        };
        ask(cx, question, x).map_err(|error| match mode {
            "complete" if m > n => suggest(error, r#"Use qr("reduced")"#, m, n),
            _ => error,
        })
    }

    /// Decomposes each `m` by `n` matrix in the last two axes, and gives `U`, the singular values
    /// in descending order, and `Vᵀ`. Without `full_matrices`, `U` and `Vᵀ` keep `min(m, n)`
    /// vectors and are not square.
    ///
    /// In each column of `U`, the first element of the greatest magnitude is positive. NaN or an
    /// infinity is an error.
    #[java(method)]
    #[takes(complex)]
    pub fn svd(cx: Context, x: &Array, #[default(true)] full_matrices: bool) -> Result<Arrays> {
        let (m, n) = matrix_size(x)?;
        ask(cx, Factorization::Svd { full: full_matrices }, x).map_err(
            |error| match full_matrices {
                true if m != n => suggest(error, "Use svd(false)", m.max(n), m.min(n)),
                _ => error,
            },
        )
    }

    /// Gives the singular values of each matrix in the last two axes, in descending order. NaN or
    /// an infinity is an error.
    #[java(method)]
    #[takes(complex)]
    pub fn svdvals(cx: Context, x: &Array) -> Result<Array> {
        Ok(ask(cx, Factorization::SingularValues, x)?.remove(0))
    }

    /// Gives the eigenvalues of each symmetric or Hermitian matrix in the last two axes, in ascending order,
    /// and then the eigenvectors as columns. Only one triangle is read: the lower if `uplo` is
    /// "L", and the upper if it is "U".
    ///
    /// In each eigenvector, the first element of the greatest magnitude is positive. NaN or an
    /// infinity is an error.
    #[java(method)]
    #[takes(complex)]
    pub fn eigh(cx: Context, x: &Array, #[default("L")] uplo: &str) -> Result<Arrays> {
        ask(cx, Factorization::Eigenvectors, &as_lower(cx, x, uplo)?)
    }

    /// Gives the eigenvalues that `eigh` does, without the cost of the eigenvectors.
    #[java(method)]
    #[takes(complex)]
    pub fn eigvalsh(cx: Context, x: &Array, #[default("L")] uplo: &str) -> Result<Array> {
        Ok(ask(cx, Factorization::Eigenvalues, &as_lower(cx, x, uplo)?)?.remove(0))
    }

    /// Gives the eigenvalues of each square matrix in the last two axes, and the eigenvectors as
    /// columns of length 1. Both are always complex. The values ascend by their real parts, and then
    /// by their imaginary parts.
    ///
    /// In each eigenvector, the first element of the greatest magnitude is positive. NaN or an
    /// infinity is an error. For a symmetric matrix, `eigh` is faster and more accurate.
    #[java(method)]
    #[takes(complex)]
    #[record(Eigen)]
    pub fn eig(cx: Context, x: &Array) -> Result<Arrays> {
        check_square(x)?;
        complex_matrices::eigen(cx, x, true)?
            .iter()
            .map(|y| cx.cast(y, float(x).to_complex()))
            .collect()
    }

    /// Gives the eigenvalues that `eig` does, without the cost of the eigenvectors.
    #[java(method)]
    #[takes(complex)]
    pub fn eigvals(cx: Context, x: &Array) -> Result<Array> {
        check_square(x)?;
        cx.cast(&complex_matrices::eigen(cx, x, false)?[0], float(x).to_complex())
    }

    /// Finds the shortest solution among those that bring `x @ solution` nearest to `b`, which is
    /// as in `solve`. It gives the solution, the sum of squared residuals for each column of `b`,
    /// the rank as `int32`, and the singular values.
    ///
    /// Singular values up to `rcond` times the greatest count as zero. By default that is 2⁻⁵²
    /// times the longer side, or what `pinv` uses if `x` has a narrower float dtype than `float64`.
    /// A negative one stands for half the gap after 1 in the dtype. NaN or an infinity in `x` is
    /// an error.
    #[java(method)]
    #[takes(complex)]
    pub fn lstsq(cx: Context, x: &Array, b: &Array, rcond: Option<f64>) -> Result<Arrays> {
        let (m, n) = matrix_size(x)?;
        let cutoff = match rcond {
            None => noise(x, m.min(n)).max(f64::EPSILON * m.max(n) as f64),
            Some(..0.0) => epsilon(x) / 2.0,
            Some(rcond) => checked_cutoff(rcond)?,
        };
        let answers = with_sides(cx, Factorization::LeastSquares(cutoff), x, b)?;
        let float = common_float(x, b);
        let dtypes = [float, float.to_real(), DType::Int32, float.to_real()];
        answers.iter().zip(dtypes).map(|(answer, dtype)| cx.cast(answer, dtype)).collect()
    }

    /// Gives the Moore-Penrose pseudoinverse of each matrix in the last two axes. Singular values
    /// up to `rcond` times the greatest count as zero. NaN or an infinity is an error.
    ///
    /// By default `rcond` is just above what rounding the elements can cause. For `float32` it is
    /// 2⁻²³ times the square root of the shorter side. It is 2⁻¹⁰ for `float16`, 2⁻⁷ for `bfloat16`,
    /// and 1e-15 for any other dtype.
    #[java(method)]
    #[takes(complex)]
    pub fn pinv(cx: Context, x: &Array, rcond: Option<f64>) -> Result<Array> {
        let (m, n) = matrix_size(x)?;
        let cutoff = rcond.map_or(Ok(noise(x, m.min(n)).max(1e-15)), checked_cutoff)?;
        Ok(ask(cx, Factorization::Pseudoinverse(cutoff), x)?.remove(0))
    }
);

/// The answers, rounded to the dtype of `x` if that is a float.
fn ask(cx: Context, question: Factorization, x: &Array) -> Result<Arrays> {
    matrix_size(x)?;
    let rounded = |answer: &Array| {
        cx.cast(answer, if answer.dtype().is_complex() { x.dtype() } else { float(x).to_real() })
    };
    factorize(cx, question, x, None)?.iter().map(rounded).collect()
}

fn factorize(cx: Context, question: Factorization, x: &Array, b: Option<&Array>) -> Result<Arrays> {
    match [x].into_iter().chain(b).any(|x| x.dtype().is_complex()) {
        true => complex_matrices::factorize(cx, question, x, b),
        false => cx.factorize(question, x, b),
    }
}

/// The `float64` answers for the right-hand sides `b`, of which the first is the solution.
fn with_sides(cx: Context, question: Factorization, x: &Array, b: &Array) -> Result<Arrays> {
    let refuse = |why: &str| {
        error!(Shape, "cannot solve {} for {}: {why}", Tuple(x.shape()), Tuple(b.shape()))
    };
    let sides = if b.rank() == 1 { with_axis(b, 1)? } else { b.clone() };
    let rows = matrix_size(x)?.0;
    if matrix_size(&sides).ok().is_none_or(|size| size.0 != rows) {
        return Err(refuse(&format!("b must be a vector of {rows}, or have {rows} rows")));
    }
    let leading = |x: &Array| Dims::from_slice(&x.shape()[..x.rank() - 2]);
    let batch = shape::broadcast(&leading(x), &leading(&sides))
        .map_err(|_| refuse("the leading axes do not broadcast"))?;
    let (x, sides) = (with_batch(x, &batch)?, with_batch(&sides, &batch)?);
    let mut answers = factorize(cx, question, &x, Some(&sides))?;
    if b.rank() == 1 {
        answers[0] = squeeze(cx, &answers[0], Some(Axes(&[-1])))?;
    }
    Ok(answers)
}

/// A view whose lower triangle is the one that `uplo` names.
fn as_lower(cx: Context, x: &Array, uplo: &str) -> Result<Array> {
    check_square(x)?;
    match uplo {
        "L" | "l" => Ok(x.clone()),
        "U" | "u" => cx.conjugate(&matrix_transpose(cx, x)?),
        _ => Err(error!(Argument, "uplo {uplo:?} is not L or U")),
    }
}

pub(super) fn check_square(x: &Array) -> Result<()> {
    let (m, n) = matrix_size(x)?;
    ensure!(m == n, Shape, "the last two axes of shape {} are not square", Tuple(x.shape()));
    Ok(())
}

/// Adds the `way_out` to a shortage of memory for a square factor of side `long`.
fn suggest(error: Error, way_out: &str, long: usize, short: usize) -> Error {
    if !matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::TooLarge | ErrorKind::Shape) {
        return error;
    }
    let cause = error.to_string();
    let message = format!(
        "{}. One factor is ({long}, {long}). {way_out}, which keeps {short} of its vectors",
        cause.trim_end_matches('.')
    );
    Error::new(error.kind(), message)
}

/// The gap after 1 in the float dtype of `x`.
pub(super) fn epsilon(x: &Array) -> f64 {
    x.dtype().to_real().float_format().map_or(f64::EPSILON, |format| format.epsilon())
}

/// The singular value, as a fraction of the greatest, that narrow elements can owe to rounding.
///
/// The decomposition is in `float64`, so this need not grow with the longer side as PyTorch's does,
/// which for a million rows of `float32` drops everything below a tenth. The root is twice the
/// worst case for one rounding. For 16 bits it would drop too much, so they get twice the usual one.
fn noise(x: &Array, shorter_side: usize) -> f64 {
    match x.dtype().to_real() {
        DType::Float32 => epsilon(x) * (shorter_side as f64).sqrt(),
        _ => epsilon(x),
    }
}

fn checked_cutoff(rcond: f64) -> Result<f64> {
    ensure!(rcond >= 0.0, Argument, "rcond {rcond} is not a fraction of a singular value");
    Ok(rcond)
}

fn float(x: &Array) -> DType {
    inexact(x.dtype())
}

fn common_float(a: &Array, b: &Array) -> DType {
    float(a).promote(float(b))
}
