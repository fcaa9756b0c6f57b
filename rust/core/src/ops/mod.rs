//! The operations, one file per family.
//!
//! Their doc comments are read by users of Java and Clojure, so they speak of no Rust.

pub mod arithmetic;
pub mod bitwise;
mod contraction;
pub mod convolution;
pub mod creation;
pub mod factorization;
pub mod indexing;
pub mod linalg;
pub mod logic;
pub mod manipulation;
pub mod maths;
pub mod network;
mod norm;
pub mod patterns;
pub mod quantiles;
pub mod random;
pub mod reduction;
pub mod sets;
pub mod sorting;
pub mod statistics;
mod subscripts;

use tenure_ir::DType;

use crate::Operand;

/// The dtype in which two operands meet. A number is weakly typed unless both are numbers.
#[inline]
fn common_dtype(a: Operand, b: Operand) -> DType {
    use Operand::{Array, Number};
    match (a, b) {
        (Array(a), Array(b)) => a.dtype().promote(b.dtype()),
        (Array(array), Number(number)) | (Number(number), Array(array)) => {
            array.dtype().promote_weak(number)
        }
        (Number(a), Number(b)) => a.dtype().promote(b.dtype()),
    }
}
