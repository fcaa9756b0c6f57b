//! What each operator does, in its newest form. The files are families, and `table` lists them.

mod activations;
mod arithmetic;
mod attention;
mod classical;
mod control;
mod convolution;
mod creation;
mod detection;
mod forests;
mod indexing;
mod losses;
mod microsoft;
mod normalization;
mod pooling;
mod products;
mod quantization;
mod recurrent;
mod reduction;
mod resize;
mod sequences;
mod shapes;
mod signal;
pub(crate) mod table;
mod transformers;
mod windows;
