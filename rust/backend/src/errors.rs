//! The errors for elements that a primitive cannot take, which are the same on every device.

use std::fmt::Display;

use tenure_ir::{DType, Error, error};

/// For an index beyond an `axis` of size `dim`.
pub fn index(index: impl Display, axis: usize, dim: usize) -> Error {
    error!(Index, "index {index} is out of range for axis {axis} of size {dim}")
}

/// For a label that names no class.
pub fn label(label: i64, classes: usize) -> Error {
    error!(Index, "label {label} is out of range for {classes} classes, counted from 0")
}

/// For a row of logits from which nothing can be drawn.
pub fn logits() -> Error {
    error!(
        Argument,
        "a row of logits has NaN or positive infinity, or nothing but negative infinity"
    )
}

/// For an element that has no bin.
pub fn negative_bin(lowest: i64) -> Error {
    error!(Argument, "cannot count the negative element {lowest}")
}

/// Complex elements were asked for as real ones.
pub fn not_real(from: DType, to: DType) -> Error {
    error!(DType, "cannot convert {from} to {to}. Choose real(), imag() or abs() first.")
}
