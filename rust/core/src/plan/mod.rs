//! From primitives to kernels: what is shared, folded, fused and freed, and when.
//!
//! A [`Builder`] collects a *listing* of instructions over numbered buffers. Every buffer is written
//! once, in row-major order, and read through placeholders, which are layouts over it; so a view is
//! never an instruction. [`constants`], [`simplify`], [`fuse`] and [`schedule`] turn that into a
//! [`Plan`], in time that is linear in its length.

mod builder;
mod constants;
mod fuse;
mod holdings;
mod kernel;
mod run;
mod schedule;
mod simplify;
mod weights;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use tenure_ir::{DType, MapOp, Number};
use tenure_memory::Array;

pub(crate) use self::builder::Builder;
pub(crate) use self::run::Plan;
pub use self::run::{KernelReport, PlanReport};
use crate::Operand;
use crate::graph::Graph;
use crate::primitive::Primitive;

#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) instructions: Vec<Instruction>,
}

pub(crate) struct Buffer {
    /// A placeholder for all of it.
    pub(crate) whole: Array,
    pub(crate) source: Source,
    /// Its elements in this run, if it is a leaf or they have been computed while planning.
    value: Option<Array>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// Given with each run, at this position. A `steady` one is usually the same as in the last.
    Leaf {
        position: usize,
        steady: bool,
    },
    Constant,
    Instruction(usize),
}

impl Buffer {
    /// Whether a plan has to run an instruction to get it.
    fn is_computed(&self) -> bool {
        self.value.is_none()
    }

    fn bytes(&self) -> usize {
        self.whole.size() * self.whole.dtype().size()
    }
}

#[derive(Clone)]
pub(crate) struct Instruction {
    pub(crate) kind: Kind,
    pub(crate) inputs: SmallVec<[Input; 2]>,
    pub(crate) results: Range<usize>,
    /// The operation that it is part of, for errors.
    pub(crate) origin: &'static str,
    /// Whether it runs even if nothing needs its results, since it may refuse its inputs.
    essential: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// An elementwise primitive in this dtype. Its inputs have the shape of its result.
    Map(MapOp, DType),
    /// Any other, with the number of the stream that it draws from.
    Launch(Box<Primitive>, usize),
    /// Each result is the input at its position, to all but gradients.
    Mark(Marker),
}

#[derive(Clone)]
pub(crate) enum Marker {
    /// Gradients are taken with respect to this.
    Watch,
    Stop,
    /// After the inputs that are passed on come this many arguments, whose gradients `backward`
    /// gives, and then whatever else it reads.
    Custom {
        backward: Arc<Graph>,
        arguments: usize,
    },
}

#[derive(Clone)]
pub(crate) enum Input {
    View(Array),
    Number(Number),
}

impl Input {
    pub(crate) fn view(&self) -> Option<&Array> {
        if let Self::View(view) = self { Some(view) } else { None }
    }

    pub(crate) fn operand(&self) -> Operand<'_> {
        match self {
            Self::View(view) => view.into(),
            Self::Number(number) => (*number).into(),
        }
    }
}

impl Instruction {
    /// The inputs that running it reads.
    fn reads(&self) -> impl Iterator<Item = &Array> {
        let count =
            if matches!(self.kind, Kind::Mark(_)) { self.results.len() } else { usize::MAX };
        self.inputs.iter().take(count).filter_map(Input::view)
    }

    fn primitive(&self) -> Option<&Primitive> {
        if let Kind::Launch(primitive, _) = &self.kind { Some(primitive) } else { None }
    }

    fn is_copy(&self) -> bool {
        matches!(self.kind, Kind::Map(MapOp::Copy, _))
    }
}

/// What a plan is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Getting some buffers while planning goes on.
    Partial,
    Once,
    /// Many runs, so that work done ahead pays.
    Reuse,
}
