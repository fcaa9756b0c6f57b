//! An array or a number, as an elementwise primitive takes it.

use half::{bf16, f16};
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

/// The bits of a number that is rounded to `dtype`, which it fits, and then read as `widened`.
pub fn number_bits(number: Number, dtype: DType, widened: DType) -> u64 {
    let value = number.to_f64();
    let (narrow, wide) = match (dtype, number) {
        (DType::Bool, _) => return (value != 0.0).into(),
        (DType::Float64, _) => return value.to_bits(),
        (DType::Float32, Number::Int(int)) => return (int as f32).to_bits().into(),
        (DType::Float32, _) => return (value as f32).to_bits().into(),
        (DType::Float16, _) => {
            let half = f16::from_f32(rounded_to_odd(value));
            (half.to_bits(), half.to_f32())
        }
        (DType::BFloat16, _) => {
            let half = bf16::from_f32(rounded_to_odd(value));
            (half.to_bits(), half.to_f32())
        }
        (_, Number::Int(int)) => return int as u64,
        _ => return value as i128 as u64,
    };
    if widened == dtype { narrow.into() } else { wide.to_bits().into() }
}

/// Rounding this again, to fewer bits, gives what rounding `value` once would.
fn rounded_to_odd(value: f64) -> f32 {
    let near = value as f32;
    if f64::from(near) == value || value.is_nan() {
        return near;
    }
    f32::from_bits((near.to_bits() - u32::from(f64::from(near).abs() > value.abs())) | 1)
}
