//! Finding and driving the devices. All of this crate's `unsafe` is here.

mod api;
mod blas;
mod cache;
mod compiler;
mod devices;
mod driver;
mod gpu;
mod libraries;
mod memory;
mod stack;
mod staging;

pub(crate) use self::blas::{Gemm, GemmOperand, has_blas};
pub(crate) use self::devices::pool;
pub use self::devices::{available, describe, shut_down};
pub(crate) use self::gpu::{Gpu, THREADS};
