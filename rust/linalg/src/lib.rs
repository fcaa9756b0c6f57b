//! Factorizations of one `f64` matrix on one thread, in memory that the caller provides.
//!
//! It is a crate of its own, with nothing generic in its interface and no dependency on the rest
//! of Tenure, so that `faer` is instantiated once and is not compiled again with every change.
//!
//! ```
//! use tenure_linalg::{Problem, Question};
//!
//! let problem = Problem { question: Question::Solve, rows: 2, columns: 2, sides: 1 };
//! let (mut x, mut scratch) = ([0.0; 2], vec![0; problem.scratch()]);
//! let answers = [&mut x[..], &mut [], &mut [], &mut []];
//! problem.answer(&[2.0, 1.0, 0.0, 4.0], &[4.0, 8.0], answers, &mut scratch)?;
//! assert_eq!(x, [1.0, 2.0]);
//! # Ok::<(), tenure_linalg::Refusal>(())
//! ```

mod cofactors;
mod lu;
mod matrix;
mod qr;
mod svd;
mod symmetric;

use std::mem::MaybeUninit;

use faer::MatRef;
use faer::dyn_stack::{MemStack, StackReq};

use crate::matrix::output;

/// What is asked about an `m` by `n` matrix `A`, and the answers in order. `k` is the lesser of
/// `m` and `n`, and `B` is the `m` by `p` matrix of right-hand sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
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
}

/// Why a matrix has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    /// A pivot is exactly zero.
    Singular,
    /// The leading minor of this order is not positive.
    Indefinite(usize),
    /// It holds NaN or an infinity, on which an iteration would not converge.
    NotFinite,
    /// An iteration reached its bound.
    NoConvergence,
}

/// Row-major room for each answer to a [`Question`]. Those that it does not have are empty.
pub type Answers<'a> = [&'a mut [f64]; 4];

/// A question, and the sizes of the matrices that it is about.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// What is asked.
    pub question: Question,
    /// `m`.
    pub rows: usize,
    /// `n`.
    pub columns: usize,
    /// `p`, which is zero for a question that has no right-hand sides.
    pub sides: usize,
}

impl Problem {
    /// The shape of each answer.
    pub fn shapes(self) -> Vec<Vec<usize>> {
        let (m, n, k, p) = self.sizes();
        match self.question {
            Question::Solve => vec![vec![n, p]],
            Question::Inverse | Question::Cholesky | Question::Pseudoinverse(_) => vec![vec![n, m]],
            Question::Cofactors => vec![vec![n, n]],
            Question::Determinant => vec![vec![]],
            Question::LogDeterminant => vec![vec![], vec![]],
            Question::Eigenvalues | Question::SingularValues => vec![vec![k]],
            Question::Eigenvectors => vec![vec![n], vec![n, n]],
            Question::Triangle => vec![vec![k, n]],
            Question::Qr(inner) => vec![vec![m, inner], vec![inner, n]],
            Question::Svd { full: true } => vec![vec![m, m], vec![k], vec![n, n]],
            Question::Svd { full: false } => vec![vec![m, k], vec![k], vec![k, n]],
            Question::LeastSquares(_) => vec![vec![n, p], vec![p], vec![], vec![k]],
        }
    }

    /// The bytes that [`Self::answer`] works in, at any alignment.
    pub fn scratch(self) -> usize {
        let (m, n, k, p) = self.sizes();
        let room = match self.question {
            _ if k == 0 => StackReq::EMPTY,
            Question::Solve => lu::room(n, p),
            Question::Inverse => lu::room(n, n),
            Question::Determinant | Question::LogDeterminant => lu::room(n, 0),
            Question::Cofactors => cofactors::room(n),
            Question::Cholesky => symmetric::cholesky_room(n),
            Question::Eigenvalues => symmetric::eigen_room(n, false),
            Question::Eigenvectors => symmetric::eigen_room(n, true),
            Question::Triangle => qr::room(m, n, 0),
            Question::Qr(inner) => qr::room(m, n, inner),
            Question::SingularValues => svd::room(m, n, None),
            Question::Svd { full } => svd::room(m, n, Some(full)),
            Question::LeastSquares(_) => svd::least_squares_room(m, n, p),
            Question::Pseudoinverse(_) => svd::least_squares_room(m, n, 0),
        };
        room.unaligned_bytes_required()
    }

    /// Writes all of `answers` about the row-major `a` and `b`, unless it refuses.
    pub fn answer(
        self,
        a: &[f64],
        b: &[f64],
        answers: Answers,
        scratch: &mut [u8],
    ) -> Result<(), Refusal> {
        let (m, n, k, p) = self.sizes();
        let (a, b) = (MatRef::from_row_major_slice(a, m, n), MatRef::from_row_major_slice(b, m, p));
        if k == 0 {
            self.answer_for_no_elements(b, answers);
            return Ok(());
        }
        // SAFETY: the layouts are equal, and the bytes stay initialised, since all that is put on
        // this stack is floats, indices and flags, which have no padding.
        let stack = MemStack::new(unsafe { &mut *(&raw mut *scratch as *mut [MaybeUninit<u8>]) });
        let [first, second, third, fourth] = answers;
        match self.question {
            Question::Solve => lu::solve(a, Some(b), output(first, n, p), stack)?,
            Question::Inverse => lu::solve(a, None, output(first, n, n), stack)?,
            Question::Determinant => first[0] = lu::determinant(a, stack),
            Question::LogDeterminant => (first[0], second[0]) = lu::log_determinant(a, stack),
            Question::Cofactors => cofactors::cofactors(a, output(first, n, n), stack),
            Question::Cholesky => symmetric::cholesky(a, output(first, n, n), stack)?,
            Question::Eigenvalues => symmetric::eigen(a, first, None, stack)?,
            Question::Eigenvectors => {
                symmetric::eigen(a, first, Some(output(second, n, n)), stack)?
            }
            Question::Triangle => qr::qr(a, None, output(first, k, n), stack),
            Question::Qr(inner) => {
                qr::qr(a, Some(output(first, m, inner)), output(second, inner, n), stack);
            }
            Question::SingularValues => svd::values(a, first, stack)?,
            Question::Svd { full } => {
                let (left, right) = if full { (m, n) } else { (k, k) };
                svd::svd(a, output(first, m, left), second, output(third, right, n), stack)?;
            }
            Question::LeastSquares(cutoff) => {
                let x = output(first, n, p);
                third[0] = svd::least_squares(a, b, cutoff, x, second, fourth, stack)? as f64;
            }
            Question::Pseudoinverse(cutoff) => {
                svd::pseudoinverse(a, cutoff, output(first, n, m), stack)?;
            }
        }
        Ok(())
    }

    fn answer_for_no_elements(self, b: MatRef<f64>, mut answers: Answers) {
        answers.iter_mut().for_each(|answer| answer.fill(0.0));
        let identity = |out: &mut [f64], side: usize| {
            out.iter_mut().step_by(side + 1).for_each(|element| *element = 1.0);
        };
        match self.question {
            Question::Determinant | Question::LogDeterminant => answers[0][0] = 1.0,
            Question::Qr(_) | Question::Svd { .. } => {
                identity(answers[0], self.rows);
                identity(answers[2], self.columns);
            }
            Question::LeastSquares(_) => matrix::squared_lengths(b, answers[1]),
            _ => (),
        }
    }

    fn sizes(self) -> (usize, usize, usize, usize) {
        (self.rows, self.columns, self.rows.min(self.columns), self.sides)
    }
}
