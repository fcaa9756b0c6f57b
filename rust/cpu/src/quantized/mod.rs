//! Matrices in GGUF's quantised blocks. Each row of bytes holds the blocks of one row of weights.

mod activations;
pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod product;
mod unpack;
