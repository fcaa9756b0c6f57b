//! An array or a number, as an elementwise primitive takes it.

use tenure_ir::{DType, Number};
use tenure_memory::Array;

/// An input of an elementwise primitive.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// An array, which is broadcast and cast as needed.
    Array(&'a Array),
    /// A number, which is rounded to the operation's dtype and takes no storage.
    Number(Number),
}

impl<'a> Operand<'a> {
    /// Its shape. A number has rank 0.
    #[inline]
    pub fn shape(self) -> &'a [usize] {
        match self {
            Self::Array(array) => array.shape(),
            Self::Number(_) => &[],
        }
    }

    /// Its dtype. That of a number holds it exactly.
    #[inline]
    pub fn dtype(self) -> DType {
        match self {
            Self::Array(array) => array.dtype(),
            Self::Number(number) => number.dtype(),
        }
    }

    /// Whether it is a complex array.
    #[inline]
    pub fn is_complex(self) -> bool {
        matches!(self, Self::Array(array) if array.dtype().is_complex())
    }
}

impl<'a> From<&'a Array> for Operand<'a> {
    fn from(array: &'a Array) -> Self {
        Self::Array(array)
    }
}

impl From<Number> for Operand<'_> {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<f64> for Operand<'_> {
    fn from(value: f64) -> Self {
        Self::Number(Number::Float(value))
    }
}

impl From<i64> for Operand<'_> {
    fn from(value: i64) -> Self {
        Self::Number(Number::Int(value))
    }
}

/// The bits of a number that is rounded to `dtype`, which it fits, and then read as `widened`.
#[inline]
pub fn number_bits(number: Number, dtype: DType, widened: DType) -> u64 {
    let value = number.to_f64();
    match (dtype, dtype.float_format(), number) {
        (DType::Bool, ..) => (value != 0.0).into(),
        (DType::Float64, ..) => value.to_bits(),
        (DType::Float32, _, Number::Int(int)) => (int as f32).to_bits().into(),
        (DType::Float32, ..) => (value as f32).to_bits().into(),
        (_, Some(format), _) if widened == dtype => format.encode(value),
        (_, Some(format), _) => (format.round(value) as f32).to_bits().into(),
        (_, None, Number::Int(int)) => int as u64,
        _ => value as i128 as u64,
    }
}
