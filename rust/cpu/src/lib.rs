//! The primitives, on the CPU.
//!
//! Callers have already chosen dtypes and checked shapes, so apart from an index out of range, the
//! only error is running out of memory. Kernels see plain slices: `source` turns any layout and
//! dtype into those, a tile at a time. No result depends on the number of threads.
//!
//! Any of them may unwind, since each [polls](tenure_ir::cancel) as it works.
//!
//! ```
//! use tenure_cpu::Operand;
//! use tenure_ir::{BinaryOp, DType, Layout, Number};
//! use tenure_memory::{Allocator, Pool};
//!
//! let allocator = Allocator::Pool(Pool::host());
//! let x = tenure_cpu::ramp(allocator, DType::Float32, 4, Number::Int(0), Number::Int(1))?;
//! let operands = [Operand::Array(&x), Operand::Number(Number::Float(0.5))];
//! let layout = Layout::contiguous(&[4])?;
//! let y = tenure_cpu::binary(allocator, BinaryOp::Multiply, DType::Float32, &operands, layout)?;
//! assert_eq!(bytemuck::cast_slice::<u8, f32>(y.storage()), [0.0, 0.5, 1.0, 1.5]);
//! # Ok::<(), tenure_ir::Error>(())
//! ```

mod arg_reduce;
mod attention;
mod bincount;
mod cast;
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
pub mod refusals;
mod scan;
pub mod simd;
mod softmax;
mod sort;
mod source;
mod stack;
mod streaming;
mod strided;
mod tasks;
pub mod threads;
mod transpose;
mod unfold;

pub use arg_reduce::arg_reduce;
pub use attention::attention;
pub use bincount::bincount;
pub use cast::number as number_bits;
pub use convolution::convolve;
pub use copy::{concat, copy, read, take, write};
pub use elementwise::{binary, compare, select, unary};
pub use factorize::factorize;
pub use float_mode::StandardFloats;
pub use fused::Pipeline;
pub use gather::{gather, nonzero, offsets, scatter};
pub use generate::ramp;
pub use loss::label_losses;
pub use matmul::{Epilogue, matmul};
pub use normalize::normalize;
pub use packed::Packed;
pub use pooling::pool;
pub use random::{Stream, categorical, integers, permutation, random};
pub use reduce::{reduce, reduce_pipeline};
pub use scan::scan;
pub use softmax::{log_softmax, softmax};
pub use sort::{argsort, run_bounds, run_numbers, search_sorted, sort, top_k};
pub use source::Operand;
pub use stack::with_stack;
pub use tenure_linalg::{Problem, Question};
pub use unfold::{fold, unfold};
