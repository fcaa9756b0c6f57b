//! Kernels that find elements by the values of other arrays.

pub(crate) mod bincount;
pub(crate) mod gather;
pub(crate) mod mask;
pub(crate) mod positions;
pub(crate) mod take;
pub(crate) mod winners;
