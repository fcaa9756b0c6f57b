//! Kernels that combine the elements along some axes.

pub(crate) mod arg_reduce;
pub(crate) mod axes;
pub(crate) mod fold;
mod rescue;
pub(crate) mod scan;
