//! Matrix products.

pub(crate) mod chain;
pub(crate) mod epilogue;
mod kernel;
mod layer;
pub(crate) mod matmul;
pub(crate) mod matrix;
pub(crate) mod packed;
pub(crate) mod product;
mod slender;
pub(crate) mod stored;
#[cfg(test)]
mod tests;
mod thin;
pub(crate) mod vector;
pub(crate) mod widening;
