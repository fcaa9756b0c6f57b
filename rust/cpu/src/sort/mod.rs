//! Sorting, and what builds on the order of elements. Every operand here is contiguous.

mod key;
#[cfg(target_arch = "x86_64")]
mod network;
mod radix;
pub(crate) mod rows;
pub(crate) mod search;
pub(crate) mod select;
mod short;
pub(crate) mod top;
