//! The primitives, as operations call them. This is the only way from an operation to a back end.
//!
//! A context either runs each primitive at once, or adds it to a plan. In the second case all arrays
//! are placeholders, which is why an operation may look at layouts but never at storage.

mod basic;
mod complex;
mod devices;
mod factorization;
mod formula;
mod fusing;
mod network;
mod operator;
mod selection;
mod sorting;

pub use basic::Context;
