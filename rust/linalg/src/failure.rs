//! The ways in which a factorization fails.

/// Why a matrix cannot be factorized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// A pivot is exactly zero.
    Singular,
    /// The leading minor of this order is not positive.
    Indefinite(usize),
    /// It holds NaN or an infinity, on which an iteration would not converge.
    NotFinite,
    /// An iteration reached its bound.
    NoConvergence,
}
