//! Attaching resources: each kernel's scratch, and a place in the plan's block for each array.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use tenure_backend::{Inputs, Launch, Scratch, backend};
use tenure_ir::{Device, Result, cancel, error};
use tenure_memory::{Array, Extents, Place, Region};

use super::slots::{Draft, END, Slot};
use crate::run::plan::{Action, Block, Home, Plan, Step};

/// Completes a plan whose steps are all there.
pub(super) fn attach(Draft { mut plan, mut slots, .. }: Draft) -> Result<Plan> {
    let mut released = vec![SmallVec::<[usize; 2]>::new(); plan.steps.len()];
    for (n, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.last_use != END) {
        released[slot.last_use].push(n);
    }
    plan.output_bytes = (plan.steps.iter().flat_map(new_results).map(|n| &slots[n]))
        .filter(|slot| slot.home.is_some())
        .fold(0, |sum, slot| sum.saturating_add(slot.bytes));
    lend_outputs(&plan.steps, &released, &mut slots);
    let (mut layouts, mut offsets) = (Layouts::default(), vec![None::<usize>; slots.len()]);
    for (step, released) in plan.steps.iter_mut().zip(released) {
        cancel::poll(500);
        step.scratch = declared(step);
        layouts.on(step.device).share(step.scratch.clone(), step.origin);
        for (&n, home) in step.results.iter().zip(&mut step.homes) {
            let slot = &slots[n];
            if *home == Home::InPlace {
                continue;
            }
            let layout = layouts.on(slot.device);
            *home = match slot.home {
                Some(outside) => outside,
                None => Home::New(Place::Region(
                    *offsets[n].insert(layout.take(slot.bytes, step.origin)?),
                )),
            };
        }
        plan.takes_more |= matches!(step.action, Action::Call(..));
        // The bodies of a loop or a branch have one part of each block for as long as it runs.
        if let Action::Control(nested) = &mut step.action {
            let blocks = || nested.bodies.iter().flat_map(|body| &body.plan.blocks);
            let mut parts = SmallVec::<[_; 1]>::new();
            for Block { device, scratch, .. } in blocks() {
                layouts.on(*device).share(scratch.clone(), step.origin);
                if parts.iter().all(|(other, _, _)| other != device) {
                    let sizes = blocks().filter(|b| b.device == *device).map(|b| b.array_bytes);
                    let bytes = sizes.max().unwrap_or(0);
                    parts.push((*device, layouts.on(*device).take(bytes, step.origin)?, bytes));
                }
            }
            plan.takes_more |= nested.bodies.iter().any(|body| body.plan.takes_more);
            for (device, offset, bytes) in parts {
                nested.bases.push((device, offset));
                layouts.on(device).give_back(offset, bytes);
            }
        }
        for (slot, offset) in released.iter().filter_map(|&n| Some((&slots[n], offsets[n]?))) {
            layouts.on(slot.device).give_back(offset, slot.bytes);
        }
        step.released = released;
    }
    plan.blocks = layouts.0.into_iter().map(Layout::finish).collect();
    Ok(plan)
}

fn new_results(step: &Step) -> impl Iterator<Item = usize> {
    step.results.iter().zip(&step.homes).filter(|x| *x.1 != Home::InPlace).map(|x| *x.0)
}

/// Until an output is computed, lets arrays of its size use its room instead of the block's.
fn lend_outputs(steps: &[Step], released: &[SmallVec<[usize; 2]>], slots: &mut [Slot]) {
    let mut vacant = BTreeMap::<usize, Vec<(Device, Home)>>::new();
    for (step, released) in steps.iter().zip(released).rev() {
        for slot in released {
            let Slot { device, bytes, home, .. } = &mut slots[*slot];
            let rooms = vacant.get_mut(bytes);
            *home =
                rooms.and_then(|rooms| rooms.pop_if(|room| room.0 == *device)).map(|room| room.1);
        }
        for Slot { device, bytes, home, .. } in new_results(step).map(|n| &slots[n]) {
            home.iter().for_each(|&home| vacant.entry(*bytes).or_default().push((*device, home)));
        }
    }
}

/// What the kernel of a step says that it needs, from shapes alone.
fn declared(step: &Step) -> Scratch {
    let mut inputs: Inputs = step.inputs.iter().map(|view| view.like.clone()).collect();
    match &step.action {
        Action::Primitive(primitive, draw) => {
            inputs
                .truncate(inputs.len() - usize::from(draw.as_ref().is_some_and(|d| d.is_counted)));
            let runner = primitive.runs_on(step.device, inputs.first().map(Array::device));
            backend(runner).scratch(primitive, &inputs, &step.specs)
        }
        Action::Fused(fused) => {
            let (head, result) = (fused.head, &step.specs[0]);
            fused.kernel.scratch(&Launch { head, inputs: &inputs, result, panels: None })
        }
        Action::Write(write) => {
            let (dtype, layout) = step.specs[0].clone();
            inputs.insert(0, Array::placeholder(0, dtype, step.device, layout));
            backend(step.device).scratch(&write.primitive, &inputs, &step.specs)
        }
        Action::Operator(call) => call.scratch(),
        Action::Allocate | Action::Control(_) | Action::Call(..) => Scratch::default(),
    }
}

#[derive(Default)]
struct Layouts(SmallVec<[Layout; 1]>);

/// A block, as it is filled.
struct Layout {
    device: Device,
    taken: Extents,
    peak: usize,
    /// The bytes of its largest part, and the operation that needs them.
    largest: (usize, &'static str),
    scratch: Scratch,
}

impl Layouts {
    fn on(&mut self, device: Device) -> &mut Layout {
        let n = self.0.iter().position(|layout| layout.device == device).unwrap_or_else(|| {
            let (taken, scratch) = Default::default();
            self.0.push(Layout { device, taken, peak: 0, largest: (0, ""), scratch });
            self.0.len() - 1
        });
        &mut self.0[n]
    }
}

impl Layout {
    fn share(&mut self, scratch: Scratch, origin: &'static str) {
        self.largest = scratch.slots().iter().fold(self.largest, |most, &n| most.max((n, origin)));
        self.scratch = std::mem::take(&mut self.scratch).then(scratch);
    }

    fn rounded(&self, bytes: usize) -> usize {
        bytes.min(isize::MAX as usize).next_multiple_of(Region::line(self.device))
    }

    fn take(&mut self, bytes: usize, origin: &'static str) -> Result<usize> {
        if bytes == 0 {
            return Ok(0);
        }
        self.largest = self.largest.max((bytes, origin));
        let offset = self.taken.take(self.rounded(bytes), isize::MAX as usize);
        self.peak = self.peak.max(self.taken.top());
        offset.ok_or_else(|| error!(TooLarge, "no memory could hold the arrays of this plan"))
    }

    fn give_back(&mut self, offset: usize, bytes: usize) {
        if bytes > 0 {
            self.taken.give_back(offset, self.rounded(bytes));
        }
    }

    fn finish(self) -> Block {
        let next = |end: &mut usize, &bytes: &usize| {
            let start = std::mem::replace(end, end.saturating_add(self.rounded(bytes)));
            Some(start..*end)
        };
        let scratch_slots = self.scratch.slots().iter().scan(self.peak, next).collect();
        let Self { device, peak: array_bytes, largest: (_, hungriest), scratch, .. } = self;
        Block { device, array_bytes, scratch, scratch_slots, hungriest }
    }
}
