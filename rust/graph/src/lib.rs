//! Recording operations instead of running them, and what can be made of the record.
//!
//! A [`Recording`] turns each call into a node, and a [`Cell`] holds either an array or a node's
//! result. To be run, saved or differentiated, nodes are flattened to a `Graph`, which names catalogue
//! operations and has no fixed sizes. That is lowered to a plan for the arrays at hand.
//!
//! ```
//! use tenure_graph::{Cell, Mode, Recording, Symbol};
//! use tenure_ir::Number::Int;
//! use tenure_memory::{Allocator, Pool};
//! use tenure_ops::{Context, Value, catalogue, creation};
//!
//! tenure_cpu::register();
//! let pool = Pool::host();
//! let count = |n| creation::arange(Context::new(Allocator::Pool(pool)), None, None, Int(0), Int(n), Int(1));
//! let (x, recording) = (Cell::new(count(3)?), Recording::new(pool, Mode::Deferred));
//! let mut call = recording.call(catalogue::find("square").unwrap());
//! let argument = Value::Array(call.array(&x)?);
//! let y = call.record(vec![argument])?.remove(0);
//!
//! let symbol = Symbol::extract(&recording, &[("x".into(), x)], &[("y".into(), y)])?;
//! let squares = symbol.run(Allocator::Pool(pool), vec![count(4)?])?;
//! assert_eq!(tenure_ops::print(&squares[0])?, "array([0, 1, 4, 9])");
//! # Ok::<(), tenure_ir::Error>(())
//! ```
#![forbid(unsafe_code)]

mod flat {
    //! Graphs: flat lists of calls, and the instructions that they stand for.

    pub(crate) mod derivatives;
    pub(crate) mod graph;
    pub(crate) mod invocation;
    pub(crate) mod lower;
    pub(crate) mod mapping;
    pub(crate) mod placement;
}

mod record {
    //! Making nodes of calls as they are made.

    pub(crate) mod bodies;
    pub(crate) mod cell;
    pub(crate) mod differentiate;
    pub(crate) mod draws;
    pub(crate) mod evaluate;
    pub(crate) mod flatten;
    pub(crate) mod lineage;
    pub(crate) mod node;
    pub(crate) mod recorder;
    pub(crate) mod recording;
    pub(crate) mod sizes;
}

mod functions {
    //! What users keep of a recording: compiled functions and symbols.

    pub(crate) mod compiled;
    pub(crate) mod function;
    pub(crate) mod imported;
    pub(crate) mod rebinding;
    pub(crate) mod scales;
    pub(crate) mod symbol;
    pub(crate) mod targets;
    pub(crate) mod text;
}

mod file;

pub use file::Decoder;
pub use flat::graph::{Call, Graph, Guard, Model, Step};
pub use flat::invocation::{Integers, Invocation};
pub use functions::compiled::{Compiled, Observation, ObservedStep};
pub use functions::imported::Declared;
pub use functions::scales::{Scales, Weight};
pub use functions::symbol::Symbol;
pub use record::bodies::Construct;
pub use record::cell::{Cell, Turn};
pub use record::lineage::Lineage;
pub use record::node::Mode;
pub use record::recorder::Recorder;
pub use record::recording::Recording;
pub use tenure_plan::{Declaration, KernelReport, Operator, PlanReport, Scalar};
