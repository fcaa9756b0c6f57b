//! A plan: steps in order, over numbered slots. Any number of threads can run one at once.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use tenure_backend::{Head, Kernel, Scratch};
use tenure_ir::{Device, MapOp, Primitive, Spec};
use tenure_memory::{Array, Place};

use super::weights::LastWeights;
use crate::emit::list::{Callable, Draw, Form};
use crate::emit::operator::Declared;
use crate::emit::scalar::Scalar;

/// A slot holds one piece of storage. A step that works in place leaves its result in the same slot.
#[derive(Default)]
pub(crate) struct Plan {
    /// What each slot holds before a run: a constant or nothing.
    pub(crate) initial: Vec<Option<Array>>,
    /// Each leaf that it reads.
    pub(crate) leaves: Vec<Leaf>,
    /// The slots that are filled with these views before a loop begins, and not with each turn.
    pub(crate) invariants: Vec<(usize, View)>,
    pub(crate) steps: Vec<Step>,
    /// In the body of a loop, how many of the first steps run only in its first turn.
    pub(crate) prologue: usize,
    /// How many of the last steps overwrite targets, and cannot fail.
    pub(crate) committing: usize,
    /// The targets that the other steps write to.
    pub(crate) written: Vec<Leaf>,
    /// The targets that those overwrite.
    pub(crate) overwritten: Vec<Leaf>,
    pub(crate) outputs: Vec<View>,
    /// The positions of those that are the pairs of complex arrays, in order.
    pub(crate) complex: Vec<usize>,
    /// How many of the outputs go to the caller. The rest are assigned, or kept for later stages.
    pub(crate) returned: usize,
    /// One for each device that it uses.
    pub(crate) blocks: SmallVec<[Block; 1]>,
    /// The bytes of the results that lie outside the blocks.
    pub(crate) output_bytes: usize,
    /// Whether some body takes memory of its own.
    pub(crate) takes_more: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) slot: usize,
    pub(crate) position: usize,
}

/// The memory of a run on one device: its intermediate arrays, and then its slots of scratch.
pub(crate) struct Block {
    pub(crate) device: Device,
    pub(crate) array_bytes: usize,
    pub(crate) scratch: Scratch,
    /// Where each slot of scratch lies. The body of a loop or a branch uses those of its plan.
    pub(crate) scratch_slots: Vec<Range<usize>>,
    /// The operation that needs most of it, for errors.
    pub(crate) hungriest: &'static str,
}

/// Elements of a slot.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) slot: usize,
    /// A placeholder with its layout.
    pub(crate) like: Array,
    /// The offset that the slot's array had when this was planned. Another run's may differ.
    pub(crate) origin: usize,
    /// How far it moves with each turn of a scan.
    pub(crate) advance: isize,
    /// Whether the slot holds this very view.
    pub(crate) is_ready: bool,
}

pub(crate) struct Step {
    pub(crate) action: Action,
    pub(crate) device: Device,
    pub(crate) inputs: Vec<View>,
    pub(crate) results: SmallVec<[usize; 2]>,
    /// One for each result.
    pub(crate) specs: SmallVec<[Spec; 1]>,
    /// Likewise.
    pub(crate) homes: SmallVec<[Home; 2]>,
    /// The slots that nothing needs afterwards.
    pub(crate) released: SmallVec<[usize; 2]>,
    /// What its kernel has declared.
    pub(crate) scratch: Scratch,
    pub(crate) origin: &'static str,
}

/// Where a result goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    /// Over what its slot holds.
    InPlace,
    /// An offset counts from the start of the plan's part of the block.
    New(Place),
    /// Where the result at this position goes, of the branch whose body this is.
    Outer(usize),
}

pub(crate) enum Action {
    Primitive(Box<Primitive>, Option<Box<Draw>>),
    Fused(Box<Fused>),
    /// Changes its one result in place. Its inputs are the primitive's, but for the first.
    Write(Box<Write>),
    /// Takes the memory of its one result, which a loop will fill.
    Allocate,
    Control(Box<Nested>),
    /// With the device of each result.
    Call(Arc<dyn Callable>, Vec<Device>),
    Operator(Box<Declared>),
}

pub(crate) struct Fused {
    pub(crate) kernel: Arc<dyn Kernel>,
    pub(crate) head: Head,
    pub(crate) weights: Option<LastWeights>,
    /// Its elementwise part, for reports.
    pub(crate) operations: Vec<MapOp>,
}

pub(crate) struct Write {
    pub(crate) primitive: Primitive,
    /// How far an update's part moves with each turn of a scan.
    pub(crate) advance: isize,
    /// The slot that has what it overwrites, if it writes to a target.
    pub(crate) saved: Option<usize>,
}

/// A branch or a loop. Its bodies work in place on its state, and leave their other outputs in the
/// step's other results.
pub(crate) struct Nested {
    pub(crate) form: Form,
    pub(crate) bodies: Vec<NestedPlan>,
    /// What the bodies get as each leaf.
    pub(crate) arguments: Vec<Argument>,
    /// Where the bodies' part of each block starts.
    pub(crate) bases: SmallVec<[(Device, usize); 1]>,
}

pub(crate) struct NestedPlan {
    pub(crate) plan: Plan,
    /// Those that follow its other leaves.
    pub(crate) scalars: Vec<(Scalar, Device)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Argument {
    /// The step's input at this position.
    Input(usize),
    /// What this slot holds, until the bodies are done with it.
    State(usize),
}

impl Plan {
    /// It, and the plans of all the bodies in it.
    pub(crate) fn all_plans(&self) -> Vec<&Self> {
        let (mut plans, mut next) = (vec![self], 0);
        while let Some(&plan) = plans.get(next) {
            for step in &plan.steps {
                if let Action::Control(nested) = &step.action {
                    plans.extend(nested.bodies.iter().map(|body| &body.plan));
                }
            }
            next += 1;
        }
        plans
    }
}

impl View {
    #[inline]
    pub(crate) fn of(&self, slots: &[Option<Array>], turn: usize) -> Array {
        let base = slots[self.slot].as_ref().expect("a slot is released after its last reader");
        if self.is_ready {
            return base.clone();
        }
        match self.shift(base, turn) {
            0 if self.like.layout() == base.layout() => base.clone(),
            shift => base.view(self.like.layout().shifted(shift)),
        }
    }

    /// How far its elements lie from where they did when this was planned.
    #[inline]
    pub(crate) fn shift(&self, base: &Array, turn: usize) -> isize {
        base.layout().offset() as isize - self.origin as isize + turn as isize * self.advance
    }
}
