//! The back end for CUDA devices.
//!
//! The kernels are in `kernels/`, and NVRTC compiles each when it is first needed. Nothing is linked: a
//! machine without CUDA builds and loads this too. Once it is [registered](register), all work goes
//! through [`tenure_backend::Backend`].
//!
//! ```
//! use tenure_backend::{backend, pool_on, read};
//! use tenure_ir::{DType, Device, Layout, MapOp, Number};
//! use tenure_memory::{Allocator, Pool};
//!
//! tenure_cuda::register();
//! for device in tenure_cuda::available().into_iter().map(Device::Cuda) {
//!     let gpu = Allocator::Pool(pool_on(Pool::host(), device)?);
//!     let (seven, three) = (Number::Int(7).into(), Layout::contiguous(&[3])?);
//!     let x = backend(device).map(gpu, MapOp::Copy, DType::UInt8, &[seven], three)?;
//!     let mut elements = [0; 3];
//!     read(&x, DType::UInt8, 0, &mut elements)?;
//!     assert_eq!(elements, [7; 3]);
//! }
//! # Ok::<(), tenure_ir::Error>(())
//! ```

mod backend;
mod dispatch;
mod launch;
mod primitives;
mod program;
mod queue;
mod runtime;
mod sources;

pub use backend::register;
pub use runtime::{available, describe, shut_down};
