//! A plan in the making: its steps so far, and which slot holds each buffer.

use smallvec::SmallVec;
use tenure_backend::Scratch;
use tenure_ir::{Device, Primitive, Result};
use tenure_memory::{Array, Place};

use crate::emit::list::{Buffer, Role, Source};
use crate::run::plan::{Action, Home, Leaf, Plan, Step, View, Write};

/// Later than any step.
pub(super) const END: usize = usize::MAX;

pub(super) struct Slot {
    pub(super) device: Device,
    pub(super) bytes: usize,
    /// Set if a leaf fills it.
    pub(super) leaf: Option<(usize, Role)>,
    /// Whether it is a target that some write changes.
    pub(super) is_written: bool,
    /// Where it lies, unless the plan's block is to hold it or it is given.
    pub(super) home: Option<Home>,
    /// The last step that needs it.
    pub(super) last_use: usize,
}

pub(super) struct Draft<'a> {
    pub(super) buffers: &'a [Buffer],
    pub(super) plan: Plan,
    pub(super) slots: Vec<Slot>,
    /// For each buffer, its slot.
    numbers: Vec<Option<usize>>,
    /// For each of the first buffers, how far it moves with each turn of a scan.
    advances: &'a [isize],
}

impl<'a> Draft<'a> {
    pub(super) fn new(buffers: &'a [Buffer], advances: &'a [isize]) -> Self {
        let numbers = vec![None; buffers.len()];
        Self { buffers, plan: Plan::default(), slots: Vec::new(), numbers, advances }
    }

    /// A new slot for an array like the dense `x`.
    pub(super) fn new_slot(&mut self, x: &Array) -> usize {
        let (device, bytes) = (x.device(), x.size() * x.dtype().size());
        self.slots.push(Slot {
            device,
            bytes,
            leaf: None,
            is_written: false,
            home: None,
            last_use: 0,
        });
        self.plan.initial.push(None);
        self.slots.len() - 1
    }

    /// The slot of a buffer that is given, or has been computed.
    pub(super) fn slot(&mut self, buffer: usize) -> usize {
        if let Some(slot) = self.numbers[buffer] {
            return slot;
        }
        let slot = self.new_slot(&self.buffers[buffer].whole);
        match self.buffers[buffer].source {
            Source::Constant(ref value) => self.plan.initial[slot] = Some(value.clone()),
            Source::Leaf(position, role) => {
                self.plan.leaves.push(Leaf { slot, position });
                self.slots[slot].leaf = Some((position, role));
            }
            Source::Computed => unreachable!("a buffer is computed before it is read"),
        }
        self.slots[slot].last_use = END;
        *self.numbers[buffer].insert(slot)
    }

    pub(super) fn has_slot(&self, buffer: usize) -> bool {
        self.numbers[buffer].is_some() || !self.buffers[buffer].is_computed()
    }

    /// Says that a step leaves `buffer` in `slot`. If its value is given too, that stays in use.
    pub(super) fn bind(&mut self, buffer: usize, slot: usize) {
        if self.buffers[buffer].is_computed() {
            self.numbers[buffer] = Some(slot);
        }
    }

    pub(super) fn role(&self, slot: usize) -> Role {
        self.slots[slot].leaf.map_or(Role::Plain, |(_, role)| role)
    }

    pub(super) fn view(&mut self, x: &Array) -> View {
        let origin = self.buffers[x.buffer()].whole.layout().offset();
        let advance = self.advances.get(x.buffer()).copied().unwrap_or(0);
        View { slot: self.slot(x.buffer()), like: x.clone(), origin, advance, is_ready: false }
    }

    /// Adds a step. Each result is a slot, an array like it, and whether it is there already.
    pub(super) fn push(
        &mut self,
        action: Action,
        device: Device,
        inputs: Vec<View>,
        results: &[(usize, &Array, bool)],
        origin: &'static str,
    ) {
        let position = self.plan.steps.len();
        for slot in inputs.iter().map(|view| view.slot).chain(results.iter().map(|x| x.0)) {
            self.slots[slot].last_use = self.slots[slot].last_use.max(position);
        }
        // Where new results lie is settled once all the steps are known.
        let home = |in_place| if in_place { Home::InPlace } else { Home::New(Place::Pool) };
        self.plan.steps.push(Step {
            action,
            device,
            inputs,
            results: results.iter().map(|x| x.0).collect(),
            specs: results.iter().map(|(_, x, _)| (x.dtype(), x.layout().clone())).collect(),
            homes: results.iter().map(|x| home(x.2)).collect(),
            released: SmallVec::new(),
            scratch: Scratch::default(),
            origin,
        });
    }

    /// Adds a primitive with one result, which is like the dense `like`, and gives all of that.
    pub(super) fn apply(
        &mut self,
        primitive: Primitive,
        inputs: Vec<View>,
        like: Array,
        origin: &'static str,
    ) -> View {
        let (slot, action) = (self.new_slot(&like), Action::Primitive(primitive.into(), None));
        self.push(action, like.device(), inputs, &[(slot, &like, false)], origin);
        View { slot, like, origin: 0, advance: 0, is_ready: false }
    }

    /// Adds a copy of `view` in row-major order, and gives that.
    pub(super) fn copy(&mut self, view: View, origin: &'static str) -> Result<View> {
        let like = view.like.view(view.like.layout().dense()?);
        Ok(self.apply(Primitive::Copy, vec![view], like, origin))
    }

    /// Says that the steps so far run once before a loop, whose turns read the `lasting` buffers.
    pub(super) fn end_prologue(&mut self, lasting: &[usize]) {
        self.plan.prologue = self.plan.steps.len();
        for slot in lasting.iter().filter_map(|&buffer| self.numbers[buffer]) {
            self.slots[slot].last_use = END;
        }
    }

    /// Gives each view that is the same in every turn of a loop a slot of its own.
    pub(super) fn hoist_views(&mut self) {
        let mut steps = std::mem::take(&mut self.plan.steps);
        for view in steps.iter_mut().flat_map(|step| &mut step.inputs) {
            let is_given =
                self.slots[view.slot].leaf.is_some() || self.plan.initial[view.slot].is_some();
            if is_given && view.advance == 0 && self.role(view.slot) != Role::State {
                let slot = self.new_slot(&view.like);
                self.slots[slot].last_use = END;
                let ready = View {
                    slot,
                    origin: view.like.layout().offset(),
                    is_ready: true,
                    ..view.clone()
                };
                self.plan.invariants.push((slot, std::mem::replace(view, ready)));
            }
        }
        self.plan.steps = steps;
    }

    /// Adds a write to the slot of the dense `target`.
    pub(super) fn write(
        &mut self,
        write: Write,
        target: &View,
        inputs: Vec<View>,
        origin: &'static str,
    ) {
        let results = [(target.slot, &target.like, true)];
        self.push(Action::Write(write.into()), target.like.device(), inputs, &results, origin);
    }
}
