//! The primitives, on CUDA devices.
//!
//! Each does what its namesake in `tenure-cpu` does, on the device of its allocator, where its
//! operands must lie. It returns once its kernels are queued, unless it has to learn something of the
//! elements. The kernels are in `kernels/`, and NVRTC compiles each when it is first needed. Nothing is
//! linked: a machine without CUDA builds and loads this too.
//!
//! ```
//! use tenure_ir::{DType, Number::Int};
//! use tenure_memory::{Allocator, Pool};
//!
//! let host = Pool::host();
//! for index in tenure_cuda::available() {
//!     let gpu = Allocator::Pool(tenure_cuda::pool(host, index)?);
//!     let x = tenure_cuda::ramp(gpu, DType::UInt8, 3, Int(1), Int(2))?;
//!     let y = tenure_cuda::transfer(Allocator::Pool(host), &x)?;
//!     assert_eq!(y.contiguous_bytes(), Some(&[1, 3, 5][..]));
//! }
//! # Ok::<(), tenure_ir::Error>(())
//! ```

mod backend;
mod launch;
mod primitives;
mod program;
mod runtime;
mod sources;

pub use backend::register;
pub use primitives::*;
pub use runtime::{available, describe, pool, shut_down, synchronize};
