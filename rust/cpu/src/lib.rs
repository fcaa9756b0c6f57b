//! The primitives, on the CPU.
//!
//! Callers have already chosen dtypes and checked shapes, so apart from an index out of range, the
//! only error is running out of memory. Kernels see plain slices: `source` turns any layout and
//! dtype into those, a tile at a time. No result depends on the number of threads.
//!
//! Any of them may unwind, since each [polls](tenure_ir::cancel) as it works.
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

mod arg_reduce;
mod attention;
mod backend;
mod bincount;
mod cast;
mod chain;
mod convolution;
mod copy;
mod element;
mod elementwise;
mod factorize;
mod float_mode;
mod fold;
mod fused;
mod gather;
mod generate;
mod halves;
mod loss;
mod map;
mod maths;
mod matmul;
mod matrix;
mod normalize;
mod packed;
mod pooling;
mod product;
mod random;
mod real;
mod reduce;
mod scan;
pub mod simd;
mod softmax;
mod sort;
mod source;
mod streaming;
mod strided;
mod tasks;
pub mod threads;
mod transpose;
mod unfold;

pub use backend::register;
