//! Running the steps of a plan, in memory that has been taken for the whole run.

use std::sync::Mutex;

use heck::ToLowerCamelCase;
use smallvec::SmallVec;
use tenure_backend::{Head, Inputs, Launch, Outputs, allocator_on, backend, read, with_stack};
use tenure_ir::{DType, Device, Number, Primitive, Result, Stream, Tuple, cancel, ensure};
use tenure_memory::{Allocator, Array, Frame, Place, Region, Usage};

use super::plan::{Action, Argument, Block, Fused, Home, Nested, Plan, Step, Write};
use crate::emit::list::{Callable, Form};

/// The stack that a step takes, and so each level of bodies.
pub(super) const STACK: usize = 48 << 10;

/// The most elements that are copied without a kernel.
const SHORT: usize = 1 << 12;

pub(super) type Slots = [Option<Array>];
type Places = SmallVec<[Place; 4]>;

/// What one run has on each device.
pub(super) struct Machine<'a> {
    memories: SmallVec<[Memory<'a>; 1]>,
    firsts: &'a [Option<Stream>],
}

struct Memory<'a> {
    block: &'a Block,
    caller: Allocator<'a>,
    region: Option<Region>,
}

/// Where a plan stands within the loop or the branch whose body it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Position<'a> {
    /// Where its part of each block starts.
    bases: &'a [(Device, usize)],
    /// Where the branch's new results go.
    outer: &'a [Place],
    turn: usize,
    /// Where to note what its kernels take.
    pub(super) usage: Option<&'a Mutex<Usage>>,
}

impl Position<'_> {
    #[inline]
    fn base(self, device: Device) -> usize {
        self.bases.iter().find(|base| base.0 == device).map_or(0, |base| base.1)
    }

    #[inline]
    fn place(self, home: Home, device: Device) -> Option<Place> {
        match home {
            Home::InPlace => None,
            Home::New(Place::Region(offset)) => Some(Place::Region(self.base(device) + offset)),
            Home::New(place) => Some(place),
            Home::Outer(result) => Some(self.outer[result]),
        }
    }
}

/// A step's results, which are in their slots again however the step ends.
struct Results<'a> {
    slots: &'a mut Slots,
    numbers: &'a [usize],
    arrays: Outputs,
}

impl Drop for Results<'_> {
    #[inline]
    fn drop(&mut self) {
        while let Some(array) = self.arrays.pop() {
            self.slots[self.numbers[self.arrays.len()]] = Some(array);
        }
    }
}

impl<'a> Machine<'a> {
    /// Takes the blocks of `plan`. Its draws begin at `firsts`.
    pub(super) fn new(
        plan: &'a Plan,
        caller: Allocator<'a>,
        firsts: &'a [Option<Stream>],
    ) -> Result<Self> {
        let memory = |block: &'a Block| {
            let caller = allocator_on(caller, block.device)?;
            let end = block.scratch_slots.last().map_or(block.array_bytes, |slot| slot.end);
            let region = || Region::new(caller.pool(), block.array_bytes, end - block.array_bytes);
            let region = (end > 0).then(region).transpose();
            let region =
                region.map_err(|error| error.about(block.hungriest.to_lower_camel_case()))?;
            Ok(Memory { block, caller, region })
        };
        Ok(Self { memories: plan.blocks.iter().map(memory).collect::<Result<_>>()?, firsts })
    }

    #[inline]
    fn frame<'b>(&'b self, device: Device, places: &'b [Place], at: Position<'b>) -> Frame<'b> {
        let memory = self.memories.iter().find(|memory| memory.block.device == device);
        let Memory { block, caller, region } = memory.expect("a plan has a block for each device");
        let (slots, region, usage) = (&block.scratch_slots[..], region.as_ref(), at.usage);
        Frame { caller: *caller, region, slots, places, allocated: 0.into(), usage }
    }

    /// Waits for all that has been queued.
    pub(super) fn synchronize(&self) -> Result<()> {
        self.memories.iter().try_for_each(|on| backend(on.block.device).synchronize(on.caller))
    }

    #[inline]
    pub(super) fn step(&self, step: &Step, slots: &mut Slots, at: Position) -> Result<()> {
        // A small kernel has no poll of its own, and neither has a launch on a device.
        cancel::poll(2000);
        self.act(step, slots, at)
            .map_err(|error| error.about(step.origin.to_lower_camel_case()))?;
        step.released.iter().for_each(|&slot| slots[slot] = None);
        Ok(())
    }

    fn act(&self, step: &Step, slots: &mut Slots, at: Position) -> Result<()> {
        if let Action::Write(write) = &step.action
            && copy_bytes(step, write, slots, at.turn).is_some()
        {
            return Ok(());
        }
        // Plain loops, since collecting would take a tenth of a small loop's time.
        let (mut inputs, mut places) = (Inputs::new(), Places::new());
        for view in &step.inputs {
            inputs.push(view.of(slots, at.turn));
        }
        for &home in &step.homes {
            if let Some(place) = at.place(home, step.device) {
                places.push(place);
            }
        }
        let frame = self.frame(step.device, &places, at);
        let allocator = Allocator::Frame(&frame);
        let mut results = Results { slots, numbers: &step.results, arrays: Outputs::new() };
        match &step.action {
            Action::Fused(fused) => run_fused(step, fused, allocator, &inputs, &mut results),
            Action::Primitive(primitive, draw) => {
                let mut stream =
                    draw.as_ref().map(|draw| draw.stream(self.firsts)).unwrap_or_default();
                if draw.as_ref().is_some_and(|draw| draw.is_counted) {
                    stream = stream.later(integer(&inputs.pop().expect("it is the last"))? as u64);
                }
                let runner =
                    backend(primitive.runs_on(step.device, inputs.first().map(Array::device)));
                runner
                    .run(allocator, primitive, &inputs, &step.specs, stream)
                    .map(|arrays| results.arrays = arrays)
            }
            Action::Write(write) => {
                let target = results.slots[step.results[0]].as_mut().expect("it is in its slot");
                run_write(write, allocator, target, &inputs, at.turn)
            }
            Action::Allocate => {
                let (dtype, layout) = step.specs[0].clone();
                Array::unwritten(allocator, dtype, layout).map(|array| results.arrays.push(array))
            }
            Action::Control(nested) => {
                with_stack(STACK, || self.control(step, nested, &inputs, results.slots, at))
            }
            Action::Operator(call) => {
                call.run(allocator, &inputs).map(|arrays| results.arrays = arrays)
            }
            Action::Call(callable, devices) => self
                .call(step, &**callable, devices, inputs, at)
                .map(|arrays| results.arrays = arrays),
        }
    }

    /// Undoes a write to a target, whether or not it has been made.
    pub(super) fn undo(&self, step: &Step, slots: &mut Slots) -> Result<()> {
        let Action::Write(write) = &step.action else { return Ok(()) };
        let Some(saved) = write.saved.and_then(|slot| slots[slot].take()) else { return Ok(()) };
        let frame = self.frame(step.device, &[], Position::default());
        let (device, allocator) = (backend(step.device), Allocator::Frame(&frame));
        match &write.primitive {
            Primitive::Scatter { slab, .. } => {
                let offsets = step.inputs[0].of(slots, 0);
                let target = slots[step.results[0]].as_mut().expect("it is in its slot");
                device.scatter(allocator, target, slab, [&offsets, &saved], false)
            }
            _ => {
                let target = slots[step.results[0]].as_mut().expect("it is in its slot");
                run_write(write, allocator, target, &[saved], 0)
            }
        }
    }

    fn control(
        &self,
        step: &Step,
        nested: &Nested,
        inputs: &[Array],
        slots: &mut Slots,
        at: Position,
    ) -> Result<()> {
        let is_second = nested.form == Form::Cond && !flag(&inputs[0])?;
        let body = &nested.bodies[usize::from(is_second)];
        let (plan, mut own) = (&body.plan, body.plan.initial.clone());
        for leaf in &plan.leaves {
            own[leaf.slot] = match nested.arguments.get(leaf.position) {
                Some(&Argument::Input(n)) => Some(inputs[n].clone()),
                Some(&Argument::State(slot)) => slots[slot].take(),
                None => {
                    let (scalar, device) = &body.scalars[leaf.position - nested.arguments.len()];
                    Some(scalar.to_array(self.memories[0].caller.pool(), *device)?)
                }
            };
        }
        for (slot, view) in &plan.invariants {
            own[*slot] = Some(view.of(&own, 0));
        }
        let base = |&(device, offset): &(Device, usize)| (device, at.base(device) + offset);
        let bases: SmallVec<[_; 1]> = nested.bases.iter().map(base).collect();
        let fresh = step.homes.iter().zip(&plan.outputs);
        let outer: Places =
            fresh.filter_map(|(&of, view)| at.place(of, view.like.device())).collect();
        let turn = |own: &mut Slots, turn: usize| {
            cancel::poll(200);
            let at = Position { bases: &bases, outer: &outer, turn, usage: at.usage };
            let steps = if turn == 0 { &plan.steps } else { &plan.steps[plan.prologue..] };
            steps.iter().try_for_each(|step| self.step(step, own, at))
        };
        match nested.form {
            Form::Cond | Form::Block => turn(&mut own, 0)?,
            Form::Scan { length, .. } => (0..length).try_for_each(|n| turn(&mut own, n))?,
            Form::While { state } => {
                let mut turns = 0;
                while flag(own[0].as_ref().expect("the verdict is the first state"))? {
                    turn(&mut own, turns as usize)?;
                    turns += 1;
                }
                if step.results.len() > state {
                    let count = own[state].as_mut().expect("the count follows the state");
                    let (all, value) = (count.layout().clone(), Number::Int(turns).into());
                    let allocator = Allocator::Pool(count.storage().pool());
                    backend(count.device()).write(allocator, count, &all, value)?;
                }
            }
        }
        for leaf in &plan.leaves {
            if let Some(&Argument::State(slot)) = nested.arguments.get(leaf.position) {
                slots[slot] = own[leaf.slot].take();
            }
        }
        for (&slot, view) in step.results.iter().zip(&plan.outputs) {
            slots[slot] = own[view.slot].take();
        }
        Ok(())
    }

    /// What a body that has plans of its own gives, copied to where this plan wants it.
    fn call(
        &self,
        step: &Step,
        callable: &dyn Callable,
        devices: &[Device],
        inputs: Inputs,
        at: Position,
    ) -> Result<Outputs> {
        let pool = self.memories[0].caller.pool().head();
        let outputs = callable.call(Allocator::Pool(pool), inputs.into_vec(), self.firsts)?;
        let settle = |(n, x): (usize, &Array)| {
            let ((dtype, layout), device) = (step.specs[n].clone(), devices[n]);
            ensure!(
                (x.dtype(), x.shape(), x.device()) == (dtype, layout.shape(), device),
                Shape,
                "one turn gives {x:?} where another gave shape {}. All must give the same shapes.",
                Tuple(layout.shape())
            );
            let places = Places::from_iter(at.place(step.homes[n], device));
            let frame = self.frame(device, &places, at);
            let mut copy = Array::unwritten(Allocator::Frame(&frame), dtype, layout.clone())?;
            backend(device).write(frame.caller, &mut copy, &layout, x.into()).map(|()| copy)
        };
        outputs.iter().enumerate().map(settle).collect()
    }
}

fn run_fused(
    step: &Step,
    fused: &Fused,
    allocator: Allocator,
    inputs: &[Array],
    results: &mut Results,
) -> Result<()> {
    if matches!(fused.head, Head::None) {
        for ((&slot, &home), (dtype, layout)) in
            step.results.iter().zip(&step.homes).zip(&step.specs)
        {
            results.arrays.push(match home {
                Home::InPlace => results.slots[slot].take().expect("it is in its slot"),
                _ => Array::unwritten(allocator, *dtype, layout.clone())?,
            });
        }
    }
    let layer = if let Head::Layer { layer, .. } = &fused.head { Some(layer) } else { None };
    let weights = fused.weights.as_ref().map(|last| last.get(&inputs[1], layer)).transpose()?;
    let panels = weights.as_ref().map(|weights| &weights.panels);
    let launch = Launch { head: fused.head, inputs, result: &step.specs[0], panels };
    fused.kernel.run(allocator, &launch, &mut results.arrays)
}

/// Makes a short update that is a plain copy in main memory, as most of those in loops are. A kernel
/// would take several times as long to set up.
#[inline]
fn copy_bytes(step: &Step, write: &Write, slots: &mut Slots, turn: usize) -> Option<()> {
    let (Primitive::Update { part }, view) = (&write.primitive, &step.inputs[0]) else {
        return None;
    };
    let (dtype, layout) = (step.specs[0].0, view.like.layout());
    let is_plain = part.is_contiguous() && layout.is_contiguous() && view.like.dtype() == dtype;
    (is_plain && step.device == Device::Cpu && (1..=SHORT).contains(&part.size())).then_some(())?;
    let [Some(target), Some(source)] = slots.get_disjoint_mut([step.results[0], view.slot]).ok()?
    else {
        return None;
    };
    let bytes = |offset: usize, shift: isize| {
        let start = offset.wrapping_add_signed(shift) * dtype.size();
        start..start + part.size() * dtype.size()
    };
    let from = &source.storage()[bytes(layout.offset(), view.shift(source, turn))];
    target.storage_mut()?[bytes(part.offset(), turn as isize * write.advance)]
        .copy_from_slice(from);
    Some(())
}

fn run_write(
    write: &Write,
    allocator: Allocator,
    target: &mut Array,
    inputs: &[Array],
    turn: usize,
) -> Result<()> {
    let device = backend(target.device());
    match &write.primitive {
        Primitive::Scatter { slab, add } => {
            device.scatter(allocator, target, slab, [&inputs[0], &inputs[1]], *add)
        }
        Primitive::Update { part } => {
            let part = part.shifted(turn as isize * write.advance);
            device.write(allocator, target, &part, (&inputs[0]).into())
        }
        _ => unreachable!("it is a write"),
    }
}

/// Waits for the one boolean in `x`.
fn flag(x: &Array) -> Result<bool> {
    let mut byte = [0];
    read(x, DType::Bool, 0, &mut byte).map(|()| byte != [0])
}

/// Waits for the one integer in `x`.
fn integer(x: &Array) -> Result<i64> {
    let mut value = 0i64;
    read(x, DType::Int64, 0, bytemuck::bytes_of_mut(&mut value)).map(|()| value)
}
