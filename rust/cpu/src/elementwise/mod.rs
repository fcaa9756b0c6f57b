//! Kernels that compute each element on its own.

pub(crate) mod functions;
pub(crate) mod fused;
pub(crate) mod generate;
pub(crate) mod map;
pub(crate) mod maths;
pub(crate) mod random;
