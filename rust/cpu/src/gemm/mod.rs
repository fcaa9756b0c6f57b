//! Matrix products.

pub(crate) mod chain;
pub(crate) mod epilogue;
mod kernel;
pub(crate) mod matmul;
pub(crate) mod matrix;
pub(crate) mod packed;
pub(crate) mod product;
#[cfg(test)]
mod tests;
mod thin;
