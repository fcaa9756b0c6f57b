//! The dtype in which the operands of an elementwise operation meet.

use tenure_ir::{DType, Number};
use tenure_memory::Array;

use crate::Operand;

/// The dtype in which two operands meet. A number is weakly typed unless both are numbers.
#[inline]
pub(super) fn common_dtype(a: Operand, b: Operand) -> DType {
    use Operand::{Array, Number};
    match (a, b) {
        (Array(a), Array(b)) if a.dtype() == b.dtype() => a.dtype(),
        (Array(a), Array(b)) => mixed_dtype(a, b),
        (Array(array), Number(number)) | (Number(number), Array(array)) => {
            array.dtype().promote_weak(number)
        }
        (Number(a), Number(b)) => a.dtype().promote(b.dtype()),
    }
}

/// As [`common_dtype`], for arrays of which one may stand for a number.
fn mixed_dtype(a: &Array, b: &Array) -> DType {
    let like = |x: &Array| if x.dtype().is_float() { Number::Float(0.0) } else { Number::Int(0) };
    match (a.is_weak(), b.is_weak()) {
        (true, false) => b.dtype().promote_weak(like(a)),
        (false, true) => a.dtype().promote_weak(like(b)),
        _ => a.dtype().promote(b.dtype()),
    }
}

/// The dtype of a quotient or a mean: `float64`, unless `dtype` has fractions itself.
#[inline]
pub(super) fn inexact(dtype: DType) -> DType {
    if dtype.is_inexact() { dtype } else { DType::Float64 }
}

/// The dtype in which any number of arrays meet.
pub(super) fn common_of(arrays: &[Array]) -> DType {
    // Promotion is not associative: beside a float, NumPy never mixes two integer types first.
    let dtypes = || arrays.iter().map(Array::dtype);
    dtypes().fold(dtypes().find(|dtype| dtype.is_inexact()).unwrap_or(DType::Bool), DType::promote)
}
