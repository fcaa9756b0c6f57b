//! The host's side of each kernel: choosing a variant and a grid, and allocating for it.
//!
//! A function with the name of a [`Primitive`](tenure_ir::Primitive) runs that, and returns once its
//! kernels are queued, unless it has to learn something of the elements.
#![forbid(unsafe_code)]

pub(crate) mod decoding;
pub(crate) mod elementwise;
pub(crate) mod generate;
pub(crate) mod index;
pub(crate) mod matmul;
pub(crate) mod measure;
pub(crate) mod network;
pub(crate) mod reduce;
pub(crate) mod scan;
pub(crate) mod sort;
pub(crate) mod transfer;
