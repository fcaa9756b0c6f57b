//! The factorizations and solvers, and the shapes of their results.

/// What is computed from an `m` by `n` matrix `A`, and the results in order. `k` is the lesser of
/// `m` and `n`, and `B` is the `m` by `p` matrix of right-hand sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Factorization {
    /// The `n` by `p` solution of `AX = B`, for a square `A`.
    Solve,
    /// The inverse of a square `A`.
    Inverse,
    /// The determinant of a square `A`.
    Determinant,
    /// The sign of that, and the logarithm of its magnitude.
    LogDeterminant,
    /// The cofactors of a square `A` of any rank. They are NaN if it is not finite.
    Cofactors,
    /// The lower Cholesky factor, from the lower triangle of a square `A`.
    Cholesky,
    /// The `n` eigenvalues in ascending order, from the lower triangle of a square `A`.
    Eigenvalues,
    /// Those, and the eigenvectors as columns.
    Eigenvectors,
    /// The `k` by `n` factor `R`.
    Triangle,
    /// `Q` and `R`, which meet in this many columns and rows: `k` or `m`.
    Qr(usize),
    /// The `k` singular values, in descending order.
    SingularValues,
    /// `U`, those, and `Vᵀ`.
    Svd {
        /// Whether `U` and `Vᵀ` are square, and not cut to `k` vectors.
        full: bool,
    },
    /// The `n` by `p` shortest solution, the `p` squared residuals, the rank, and the singular
    /// values, of which those up to this fraction of the greatest count as zero.
    LeastSquares(f64),
    /// The `n` by `m` pseudoinverse, with such a fraction.
    Pseudoinverse(f64),
    /// A factorization whose results are complex.
    Complex(ComplexFactorization),
}

/// What is computed from a complex matrix, whose rows hold each element as two reals. A complex
/// result has a last axis for those two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComplexFactorization {
    /// The determinant.
    Determinant,
    /// The phase of that, and the logarithm of its magnitude.
    LogDeterminant,
    /// The solution of a square system, whose right-hand sides follow it as more columns.
    Solve,
    /// The lower Cholesky factor of a Hermitian matrix.
    Cholesky,
    /// The real eigenvalues of a Hermitian matrix in ascending order, and its eigenvectors.
    Hermitian,
    /// `Q` and `R`, which meet in this many columns and rows. The diagonal of `R` is not negative.
    Qr(usize),
    /// The singular values, in descending order.
    SingularValues,
    /// `U`, those, and `Vᴴ`. The flag is that of [`Factorization::Svd`].
    Svd(bool),
    /// The eigenvalues of any square matrix, ordered by their real and then their imaginary parts.
    Eigen {
        /// Whether eigenvectors of length 1 follow, as columns.
        vectors: bool,
        /// Whether the matrix is real, and is given as such.
        of_real: bool,
    },
}

impl ComplexFactorization {
    /// The columns of a matrix whose rows have so many `reals`.
    pub fn columns(self, reals: usize) -> usize {
        if matches!(self, Self::Eigen { of_real: true, .. }) { reals } else { reals / 2 }
    }

    /// Whether its `n`th result is real.
    pub fn is_real(self, n: usize) -> bool {
        matches!(
            (self, n),
            (Self::LogDeterminant | Self::Svd(_), 1) | (Self::Hermitian | Self::SingularValues, 0)
        )
    }

    fn shapes(self, m: usize, n: usize) -> Vec<Vec<usize>> {
        let k = m.min(n);
        match self {
            Self::Determinant => vec![vec![2]],
            Self::LogDeterminant => vec![vec![2], vec![]],
            Self::Solve => vec![vec![m, n - m, 2]],
            Self::Cholesky => vec![vec![n, n, 2]],
            Self::Hermitian => vec![vec![n], vec![n, n, 2]],
            Self::Qr(inner) => vec![vec![m, inner, 2], vec![inner, n, 2]],
            Self::SingularValues => vec![vec![k]],
            Self::Svd(true) => vec![vec![m, m, 2], vec![k], vec![n, n, 2]],
            Self::Svd(false) => vec![vec![m, k, 2], vec![k], vec![k, n, 2]],
            Self::Eigen { vectors: true, .. } => vec![vec![n, 2], vec![n, n, 2]],
            Self::Eigen { vectors: false, .. } => vec![vec![n, 2]],
        }
    }
}

impl Factorization {
    /// The shape of each result.
    pub fn shapes(self, m: usize, n: usize, p: usize) -> Vec<Vec<usize>> {
        let k = m.min(n);
        match self {
            Self::Solve => vec![vec![n, p]],
            Self::Inverse | Self::Cholesky | Self::Pseudoinverse(_) => vec![vec![n, m]],
            Self::Cofactors => vec![vec![n, n]],
            Self::Determinant => vec![vec![]],
            Self::LogDeterminant => vec![vec![], vec![]],
            Self::Eigenvalues | Self::SingularValues => vec![vec![k]],
            Self::Eigenvectors => vec![vec![n], vec![n, n]],
            Self::Triangle => vec![vec![k, n]],
            Self::Qr(inner) => vec![vec![m, inner], vec![inner, n]],
            Self::Svd { full: true } => vec![vec![m, m], vec![k], vec![n, n]],
            Self::Svd { full: false } => vec![vec![m, k], vec![k], vec![k, n]],
            Self::LeastSquares(_) => vec![vec![n, p], vec![p], vec![], vec![k]],
            Self::Complex(kind) => kind.shapes(m, kind.columns(n)),
        }
    }
}
