//! The operations, one file per family.
//!
//! Their doc comments are read by users of Java and Clojure, so they speak of no Rust.

pub mod activations;
pub mod arithmetic;
pub mod bitwise;
pub mod channels;
pub mod complex;
mod complex_matrices;
mod contraction;
pub mod convolution;
pub mod creation;
pub mod decoding;
pub mod distributions;
pub mod factorization;
pub mod fourier;
mod geometry;
pub mod indexing;
pub mod integers;
pub mod linalg;
pub mod logic;
pub mod losses;
pub mod manipulation;
pub mod maths;
pub mod matrices;
pub mod missing;
pub mod network;
mod norm;
pub mod numerical;
pub mod patterns;
pub mod pooling;
pub mod positions;
mod product;
mod promotion;
pub mod quantiles;
pub mod quantized;
pub mod random;
pub mod reduction;
pub mod resampling;
pub mod sets;
mod shorthand;
pub mod sorting;
pub mod spectra;
pub mod stacking;
pub mod statistics;
mod subscripts;
mod taps;
pub mod trees;
mod variance;
pub mod views;

pub use taps::cubic;
