//! From primitives to kernels: what is shared, folded and fused, where it lies, and running it.
//!
//! A [`Routine`] emits instructions to a [`Builder`], for inputs of known shapes. The optimiser turns
//! that list into a plan, in time that is linear in its length. An [`Executable`] keeps the plans of
//! one routine, and what those for different sizes can share.
//!
//! ```
//! use std::sync::Arc;
//!
//! use tenure_ir::{DType, Device, Layout, MapOp, UnaryOp};
//! use tenure_memory::{Allocator, Array, Pool};
//! use tenure_plan::{Builder, Callable, Executable};
//!
//! tenure_cpu::register();
//! let negate = |builder: &Builder, x: Vec<Array>| {
//!     let (op, layout) = (MapOp::Unary(UnaryOp::Negative), x[0].layout().dense()?);
//!     Ok(vec![builder.map(Device::Cpu, op, DType::Int8, &[(&x[0]).into()], layout)?])
//! };
//! let allocator = Allocator::Pool(Pool::host());
//! let ones = Array::build(allocator, DType::Int8, Layout::contiguous(&[2])?, |x| Ok(x.fill(1)))?;
//! let results = Executable::pure(Arc::new(negate)).call(allocator, vec![ones], &[])?;
//! assert_eq!(results[0].contiguous_bytes(), Some(&[255, 255][..]));
//! # Ok::<(), tenure_ir::Error>(())
//! ```
#![forbid(unsafe_code)]

mod emit {
    //! Collecting instructions.

    pub(crate) mod builder;
    pub(crate) mod control;
    pub(crate) mod list;
    pub(crate) mod operator;
    pub(crate) mod scalar;
    pub(crate) mod simplify;
}

mod rewrite {
    //! Replacing instructions by faster ones, before a plan for many runs is made of them.

    pub(crate) mod activations;
    pub(crate) mod attention;
    pub(crate) mod channels;
    pub(crate) mod editor;
    pub(crate) mod layers;
    pub(crate) mod norms;
    pub(crate) mod passes;
    pub(crate) mod stacks;
}

mod optimise {
    //! From a list of instructions to a plan.

    pub(crate) mod bodies;
    pub(crate) mod commit;
    pub(crate) mod constants;
    pub(crate) mod fuse;
    pub(crate) mod hoist;
    pub(crate) mod merge;
    pub(crate) mod packing;
    pub(crate) mod program;
    pub(crate) mod resources;
    pub(crate) mod reuse;
    pub(crate) mod schedule;
    pub(crate) mod slots;
    pub(crate) mod writes;
}

mod run {
    //! Plans, and running them.

    pub(crate) mod executable;
    pub(crate) mod machine;
    pub(crate) mod plan;
    pub(crate) mod report;
    pub(crate) mod stages;
    pub(crate) mod transaction;
    pub(crate) mod weights;
}

pub use emit::builder::{Builder, Resolver, Routine};
pub use emit::control::{block, cond, repeat, scan, while_loop};
pub use emit::list::{
    Callable, Control, Draw, Form, Input, Instruction, InstructionList, Kind, Marker, Role,
};
pub use emit::operator::{Declaration, Declared, Operator};
pub use emit::scalar::Scalar;
pub use run::executable::{Executable, Holdings, Prepared, run_once};
pub use run::report::{KernelReport, PlanReport};
pub use run::transaction::{Nobody, Owner};
