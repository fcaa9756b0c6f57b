//! The vocabulary that every other crate shares: dtypes, layouts, primitives and errors.
//!
//! Nothing here touches data.
//!
//! ```
//! use tenure_ir::{DType, Layout};
//!
//! assert_eq!(DType::Int32.promote(DType::Float32), DType::Float64);
//! let transposed = Layout::contiguous(&[2, 3])?.permute(&[1, 0]);
//! assert_eq!(transposed.strides(), [1, 3]);
//! # Ok::<(), tenure_ir::Error>(())
//! ```
#![forbid(unsafe_code)]

pub mod cancel;
mod device;
mod dtype;
mod elementwise;
mod error;
mod factorization;
mod float_format;
mod index;
mod inputs;
mod layer;
mod layout;
mod number;
mod primitive;
mod program;
mod quantization;
mod random;
pub mod shape;
mod sync;
mod window;

pub use device::Device;
pub use dtype::{DType, Kind};
pub use elementwise::{BinaryOp, CompareOp, ComplexOp, Extremum, ReduceOp, UnaryOp};
pub use error::{Error, ErrorKind, Result};
pub use factorization::{ComplexFactorization, Factorization};
pub use float_format::FloatFormat;
pub use index::Index;
pub use inputs::optional;
pub use layer::{Layer, Weights};
pub use layout::{Layout, Strides};
pub use number::Number;
pub use primitive::{Fourier, Measurement, Primitive, Rule, Spec};
pub use program::{Access, Argument, MapOp, Program, Step};
pub use quantization::Quantization;
pub use random::{Distribution, Stream};
pub use shape::{Dims, Tuple};
pub use sync::locked;
pub use window::{Pooling, Window};
