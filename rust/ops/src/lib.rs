//! The operations, with NumPy's rules for dtypes and shapes, and the catalogue that lists them.
//!
//! An operation is a plain function in the module of its family. Its signature and its doc comment
//! are also its entry in the [`catalogue`], from which the Java, the Clojure and the reference are
//! generated.
//!
//! ```
//! use tenure_ir::Number::{Float, Int};
//! use tenure_memory::{Allocator, Pool};
//! use tenure_ops::{Context, arithmetic, creation};
//!
//! tenure_cpu::register();
//! let cx = Context::new(Allocator::Pool(Pool::host()));
//! let x = creation::arange(cx, None, None, Int(0), Int(3), Int(1))?;
//! let y = arithmetic::mul(cx, (&x).into(), Float(0.5).into())?;
//! assert_eq!(tenure_ops::print(&y)?, "array([0. , 0.5, 1. ])");
//! # Ok::<(), tenure_ir::Error>(())
//! ```
#![forbid(unsafe_code)]

pub mod catalogue;
mod context;
mod families;
mod generator;
mod operation;
mod parameter;
mod printing;
mod selection;
mod update;

pub use context::Context;
pub use families::*;
pub use generator::{Generator, WeakGenerator};
pub use parameter::{ArrayOrFlag, ArrayOrLong, Axes, Pair, ParamKind, Sizes, Value};
pub use printing::print;
pub use selection::Selector;
pub use tenure_backend::Operand;
pub use update::{Effort, Update, copy_out, set, set_range, set_selected};
