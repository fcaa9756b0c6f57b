//! [Layers](tenure_ir::Layer): convolutions and products whose weights are packed, with channels last.
//!
//! Each pixel of the result is one row of a matrix product. Its inputs are a few *runs* of channels,
//! which lie at the same distances from every pixel. So they are read where they are, or from a padded
//! copy of a *patch* of the image, and no window is ever written out. Every sum is taken in the order
//! of its weights, however the work is cut.

pub(crate) mod apply;
mod finish;
mod form;
pub(crate) mod panels;
mod patches;
mod staging;
mod tile;
