//! Kernels that find elements by the values of other arrays.

pub(crate) mod bincount;
pub(crate) mod gather;
pub(crate) mod take;
