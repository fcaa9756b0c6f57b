//! The primitives, on the CPU.
//!
//! Callers have already chosen dtypes and checked shapes, so apart from an index out of range, the
//! only error is running out of memory. Kernels see plain slices: `source` turns any layout and
//! dtype into those, a tile at a time. No result depends on the number of threads.
//!
//! `primitives` says which kernel runs each primitive. The folders depend on each other in one
//! direction: `runtime`, then `access`, `elementwise`, `reduce` and `gemm`, and then `complex`, `fourier`,
//! `layers`, `nn`, `index` and `sort`. A kernel that needs scratch takes a `Mode`, and so is its own declaration.
//!
//! Any kernel may unwind, since each [polls](tenure_ir::cancel) as it works.
//!
//! ```
//! use tenure_backend::{Operand, backend};
//! use tenure_ir::{BinaryOp, DType, Device, Layout, MapOp, Number};
//! use tenure_memory::{Allocator, Pool};
//!
//! tenure_cpu::register();
//! let (cpu, allocator) = (backend(Device::Cpu), Allocator::Pool(Pool::host()));
//! let operands = [1.5, 2.0].map(|value| Operand::Number(Number::Float(value)));
//! let (times, layout) = (MapOp::Binary(BinaryOp::Multiply), Layout::contiguous(&[2])?);
//! let y = cpu.map(allocator, times, DType::Float32, &operands, layout)?;
//! assert_eq!(bytemuck::cast_slice::<u8, f32>(y.storage()), [3.0, 3.0]);
//! # Ok::<(), tenure_ir::Error>(())
//! ```

mod access;
mod backend;
mod compiled;
mod complex;
mod elementwise;
mod factorize;
mod fourier;
mod gemm;
mod index;
mod lanes;
mod layers;
mod nn;
mod primitives;
mod quantized;
mod reduce;
mod runtime;
mod sort;
mod trees;

pub use backend::register;
pub use runtime::{simd, threads};
