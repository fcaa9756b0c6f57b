//! Factorizations of one `f64` matrix, in memory and on threads that the caller provides.
//!
//! It is a crate of its own, with nothing generic in its interface, so that `faer` is instantiated
//! once and is not compiled again with every change to a kernel.
//!
//! ```
//! use tenure_ir::Factorization;
//! use tenure_linalg::{Problem, Team};
//!
//! let problem = Problem { kind: Factorization::Solve, rows: 2, columns: 2, sides: 1 };
//! let (mut x, mut scratch) = ([0.0; 2], vec![0; problem.scratch()]);
//! let results = [&mut x[..], &mut [], &mut [], &mut []];
//! problem.solve(Team::ALONE, &[2.0, 1.0, 0.0, 4.0], &[4.0, 8.0], results, &mut scratch)?;
//! assert_eq!(x, [1.0, 2.0]);
//! # Ok::<(), tenure_linalg::Failure>(())
//! ```

mod bisection;
mod cofactors;
mod complex;
mod failure;
mod general;
mod lu;
mod matrix;
mod qr;
mod reduction;
mod small;
mod svd;
mod symmetric;
mod team;
mod twisted;

use std::mem::MaybeUninit;

use faer::MatRef;
use faer::dyn_stack::{MemStack, StackReq};
use tenure_ir::Factorization;

pub use crate::failure::Failure;
pub use crate::matrix::Results;
use crate::matrix::output;
pub use crate::team::{Task, Team};

/// A factorization, and the sizes of the matrices that it is for.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// What is computed.
    pub kind: Factorization,
    /// `m`.
    pub rows: usize,
    /// `n`, which for a complex matrix counts both parts of each element.
    pub columns: usize,
    /// `p`, which is zero for a factorization that has no right-hand sides.
    pub sides: usize,
}

impl Problem {
    /// The bytes that [`Self::solve`] works in, at any alignment.
    pub fn scratch(self) -> usize {
        let (m, n, k, p) = self.sizes();
        let room = match self.kind {
            _ if k == 0 => StackReq::EMPTY,
            Factorization::Complex(kind) => complex::room(kind, m, kind.columns(n)),
            Factorization::Solve => lu::room(n, p),
            Factorization::Inverse => lu::room(n, n),
            Factorization::Determinant | Factorization::LogDeterminant => lu::room(n, 0),
            Factorization::Cofactors => cofactors::room(n),
            Factorization::Cholesky => symmetric::cholesky_room(n),
            Factorization::Eigenvalues => symmetric::eigen_room(n, false),
            Factorization::Eigenvectors => symmetric::eigen_room(n, true),
            Factorization::Triangle => qr::room(m, n, 0),
            Factorization::Qr(inner) => qr::room(m, n, inner),
            Factorization::SingularValues => svd::room(m, n, None),
            Factorization::Svd { full } => svd::room(m, n, Some(full)),
            Factorization::LeastSquares(_) => svd::least_squares_room(m, n, p),
            Factorization::Pseudoinverse(_) => svd::least_squares_room(m, n, 0),
        };
        room.unaligned_bytes_required()
    }

    /// Writes all the `results` for the row-major `a` and `b`, unless it fails.
    pub fn solve(
        self,
        team: Team,
        a: &[f64],
        b: &[f64],
        results: Results,
        scratch: &mut [u8],
    ) -> Result<(), Failure> {
        let (m, n, k, p) = self.sizes();
        if small::solve(self.kind, n, [a, b], results[0]) {
            return Ok(());
        }
        // SAFETY: the layouts are equal, and the bytes stay initialised, since all that is put on
        // this stack is floats, indices and flags, which have no padding.
        let stack = MemStack::new(unsafe { &mut *(&raw mut *scratch as *mut [MaybeUninit<u8>]) });
        if let Factorization::Complex(kind) = self.kind {
            return complex::solve(kind, (m, kind.columns(n)), a, results, stack);
        }
        let (a, b) = (MatRef::from_row_major_slice(a, m, n), MatRef::from_row_major_slice(b, m, p));
        if k == 0 {
            self.solve_for_no_elements(b, results);
            return Ok(());
        }
        let [first, second, third, fourth] = results;
        match self.kind {
            Factorization::Solve => lu::solve(team, a, Some(b), output(first, n, p), stack)?,
            Factorization::Inverse => lu::solve(team, a, None, output(first, n, n), stack)?,
            Factorization::Determinant => first[0] = lu::determinant(team, a, stack),
            Factorization::LogDeterminant => {
                (first[0], second[0]) = lu::log_determinant(team, a, stack)
            }
            Factorization::Cofactors => cofactors::cofactors(team, a, output(first, n, n), stack),
            Factorization::Cholesky => symmetric::cholesky(team, a, output(first, n, n), stack)?,
            Factorization::Eigenvalues => symmetric::eigen(team, a, first, None, stack)?,
            Factorization::Eigenvectors => {
                symmetric::eigen(team, a, first, Some(output(second, n, n)), stack)?
            }
            Factorization::Triangle => qr::qr(team, a, None, output(first, k, n), stack),
            Factorization::Qr(inner) => {
                qr::qr(team, a, Some(output(first, m, inner)), output(second, inner, n), stack);
            }
            Factorization::SingularValues => svd::values(team, a, first, stack)?,
            Factorization::Svd { full } => {
                let (left, right) = if full { (m, n) } else { (k, k) };
                svd::svd(team, a, output(first, m, left), second, output(third, right, n), stack)?;
            }
            Factorization::LeastSquares(cutoff) => {
                let x = output(first, n, p);
                third[0] =
                    svd::least_squares(team, [a, b], cutoff, x, second, fourth, stack)? as f64;
            }
            Factorization::Pseudoinverse(cutoff) => {
                svd::pseudoinverse(team, a, cutoff, output(first, n, m), stack)?;
            }
            Factorization::Complex(_) => unreachable!("it was done above"),
        }
        Ok(())
    }

    fn solve_for_no_elements(self, b: MatRef<f64>, mut results: Results) {
        results.iter_mut().for_each(|result| result.fill(0.0));
        let identity = |out: &mut [f64], side: usize| {
            out.iter_mut().step_by(side + 1).for_each(|element| *element = 1.0);
        };
        match self.kind {
            Factorization::Determinant | Factorization::LogDeterminant => results[0][0] = 1.0,
            Factorization::Qr(_) | Factorization::Svd { .. } => {
                identity(results[0], self.rows);
                identity(results[2], self.columns);
            }
            Factorization::LeastSquares(_) => matrix::squared_lengths(b, results[1]),
            _ => (),
        }
    }

    fn sizes(self) -> (usize, usize, usize, usize) {
        (self.rows, self.columns, self.rows.min(self.columns), self.sides)
    }
}
