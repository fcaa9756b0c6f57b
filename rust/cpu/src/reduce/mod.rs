//! Kernels that combine the elements along some axes.

pub(crate) mod arg_reduce;
pub(crate) mod axes;
pub(crate) mod fold;
pub(crate) mod narrow;
mod rescue;
pub(crate) mod scan;
