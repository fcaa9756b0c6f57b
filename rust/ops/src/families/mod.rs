//! The operations, one file per family.
//!
//! Their doc comments are read by users of Java and Clojure, so they speak of no Rust.

pub mod arithmetic;
pub mod bitwise;
mod contraction;
pub mod convolution;
pub mod creation;
pub mod factorization;
pub mod indexing;
pub mod linalg;
pub mod logic;
pub mod manipulation;
pub mod maths;
pub mod network;
mod norm;
pub mod patterns;
mod product;
mod promotion;
pub mod quantiles;
pub mod random;
pub mod reduction;
pub mod sets;
pub mod sorting;
pub mod statistics;
mod subscripts;
mod variance;
