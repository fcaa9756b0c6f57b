//! Elementwise functions of complex numbers.

pub(crate) mod map;
mod scalar;
