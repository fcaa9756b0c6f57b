//! Making kernels of groups, and deciding where each result goes and when each buffer is freed.

use smallvec::{SmallVec, smallvec};
use tenure_ir::{Access, Argument, Device, MapOp, Program, cancel};
use tenure_memory::Array;

use super::fuse::{Group, fuse, reduced_block, same_elements};
use super::kernel::{Fused, Kernel, Product};
use super::run::{Plan, Step, View};
use super::simplify::simplify;
use super::{Buffer, Input, Instruction, Kind, Listing, Purpose, Source};
use crate::primitive::Primitive;

/// Narrower weights would be mostly padding once packed.
const LEAST_PACKED_COLUMNS: usize = 8;

const NEVER: usize = usize::MAX;

impl Plan {
    /// The plan that gives `outputs`, of which the first `handed_over` go to the caller's workspace.
    pub(super) fn new(
        listing: &Listing,
        outputs: &[Array],
        handed_over: usize,
        purpose: Purpose,
    ) -> Self {
        let buffers = &listing.buffers[..];
        let (mut instructions, outputs) = simplify(listing, outputs, purpose);
        let packed = if purpose == Purpose::Reuse {
            choose_packed(buffers, &mut instructions)
        } else {
            Vec::new()
        };
        let groups = fuse(buffers, &mut instructions, &outputs);

        let mut last_readers = vec![0; buffers.len()];
        for (n, group) in groups.iter().enumerate() {
            let all = group.members.iter().map(|&(member, _)| member).chain(group.head);
            all.flat_map(|i| instructions[i].reads()).for_each(|x| last_readers[x.buffer()] = n);
        }
        let mut is_handed_over = vec![false; buffers.len()];
        for (n, x) in outputs.iter().enumerate() {
            last_readers[x.buffer()] = NEVER;
            is_handed_over[x.buffer()] = n < handed_over;
        }
        let mut scheduler = Scheduler {
            buffers,
            instructions: &instructions,
            packed,
            last_readers,
            is_handed_over,
            slots: vec![NEVER; buffers.len()],
            steps: vec![(NEVER, 0); buffers.len()],
            live_bytes: 0,
            plan: Self::default(),
        };
        groups.iter().for_each(|group| scheduler.add(group));
        scheduler.plan.outputs = outputs.iter().map(|x| scheduler.view(x)).collect();
        scheduler.plan
    }
}

/// The products whose right operand is worth packing, in order. Packing takes over any cast of it.
fn choose_packed(buffers: &[Buffer], instructions: &mut [Instruction]) -> Vec<usize> {
    let is_steady = |x: &Array| match buffers[x.buffer()].source {
        Source::Leaf { steady, .. } => steady,
        _ => !buffers[x.buffer()].is_computed(),
    };
    let (mut copied, mut packed) = (vec![None::<Array>; buffers.len()], Vec::new());
    for (n, instruction) in instructions.iter_mut().enumerate() {
        match (&instruction.inputs[..], instruction.primitive()) {
            ([Input::View(x)], None) if instruction.is_copy() && is_steady(x) => {
                let widens = x.dtype().promote(buffers[instruction.results.start].whole.dtype());
                let exact = widens == buffers[instruction.results.start].whole.dtype();
                copied[instruction.results.start] = exact.then(|| x.clone());
            }
            ([Input::View(a), Input::View(b)], Some(primitive)) if primitive.is_product() => {
                let source = copied[b.buffer()]
                    .as_ref()
                    .and_then(|x| Some(x.view(x.layout().compose(b.layout())?)));
                let b = source.unwrap_or_else(|| b.clone());
                let fits = matches!(*b.shape(), [rows, columns] if rows > 0 && columns >= LEAST_PACKED_COLUMNS)
                    && !b.layout().repeats_elements();
                if fits
                    && is_steady(&b)
                    && a.device() == Device::Cpu
                    && a.dtype().is_float()
                    && a.size() > 0
                    && a.layout().strides()[1] == 1
                {
                    instruction.inputs[1] = Input::View(b);
                    packed.push(n);
                }
            }
            _ => (),
        }
    }
    packed
}

struct Scheduler<'a> {
    buffers: &'a [Buffer],
    instructions: &'a [Instruction],
    packed: Vec<usize>,
    /// For each buffer, the last step that reads it.
    last_readers: Vec<usize>,
    is_handed_over: Vec<bool>,
    /// For each buffer, its number among those that the plan stores.
    slots: Vec<usize>,
    /// For each buffer that a member computes, the step and the place in that step's program.
    steps: Vec<(usize, usize)>,
    live_bytes: usize,
    plan: Plan,
}

impl Scheduler<'_> {
    fn add(&mut self, group: &Group) {
        cancel::poll(1000 * (1 + group.members.len()));
        let (instructions, position) = (self.instructions, self.plan.steps.len());
        let head = group.head.map(|head| &instructions[head]);
        let stored = group.members.iter().filter(|(_, stored)| *stored);
        let mut results: SmallVec<[usize; 2]> =
            stored.map(|&(n, _)| instructions[n].results.start).collect();
        let last = group
            .members
            .first()
            .map_or_else(|| head.expect("a group is not empty"), |&(n, _)| &instructions[n]);
        let mut arrays =
            self.buffers[last.results.clone()].iter().map(|x| &x.whole).chain(last.reads());
        let device = arrays.next().expect("an instruction has a result or an input").device();
        let mut inputs: Vec<Array> = Vec::new();
        let mut reused = SmallVec::<[Option<usize>; 2]>::new();

        let kernel = match (head, &group.members[..]) {
            (Some(head), members) if head.primitive().is_some_and(Primitive::is_product) => {
                let epilogue = (!members.is_empty()).then(|| {
                    Fused::new(
                        device,
                        self.program(group, &[Some(head.results.start)], &mut inputs),
                    )
                });
                inputs.splice(0..0, head.reads().cloned());
                let is_packed =
                    group.head.is_some_and(|head| self.packed.binary_search(&head).is_ok());
                let weights = is_packed.then(Default::default);
                let is_chain = head.primitive() == Some(&Primitive::ChainMatmul);
                Kernel::Product(Product { epilogue, weights, is_chain }.into())
            }
            (Some(head), []) => {
                let Kind::Launch(primitive, stream) = &head.kind else {
                    unreachable!("it is a head")
                };
                inputs.extend(head.reads().cloned());
                Kernel::Primitive(primitive.clone(), *stream)
            }
            (Some(head), _) => {
                let Some(&Primitive::Reduce { op, .. }) = head.primitive() else {
                    unreachable!("it has members")
                };
                let mut program = self.program(group, &[], &mut inputs);
                let (dtype, last) =
                    (self.buffers[head.results.start].whole.dtype(), program.steps.len() - 1);
                program.steps.push(tenure_ir::Step {
                    op: MapOp::Copy,
                    dtype,
                    arguments: smallvec![Argument::Step(last)],
                });
                program.outputs = vec![last + 1];
                Kernel::Reduction(
                    op,
                    Fused::new(device, program),
                    reduced_block(head).expect("it has members"),
                )
            }
            // On its own, a copy can transpose in blocks.
            (None, &[(only, _)])
                if instructions[only].is_copy()
                    && instructions[only]
                        .reads()
                        .any(|x| x.shape() == self.buffers[results[0]].whole.shape()) =>
            {
                inputs.extend(instructions[only].reads().cloned());
                Kernel::Primitive(Primitive::Copy.into(), 0)
            }
            (None, _) => {
                reused = self.reusable(group, &results);
                let pipeline = Fused::new(device, self.program(group, &reused, &mut inputs));
                Kernel::Fused(
                    pipeline,
                    reused.iter().map(|buffer| buffer.map(|buffer| self.slots[buffer])).collect(),
                )
            }
        };
        if results.is_empty() {
            results.extend(head.into_iter().flat_map(|head| head.results.clone()));
        }

        let read = inputs
            .iter()
            .map(Array::buffer)
            .filter(|&buffer| self.last_readers[buffer] == position);
        let mut dying: Vec<usize> =
            read.filter(|&buffer| self.buffers[buffer].is_computed()).collect();
        dying.sort_unstable();
        dying.dedup();
        let updates = matches!(
            head.and_then(Instruction::primitive),
            Some(Primitive::Update { .. } | Primitive::Scatter { .. })
        );
        let in_place =
            (updates.then(|| inputs[0].buffer()).filter(|base| dying.contains(base)), &reused);
        self.count_bytes(&results, &dying, in_place.0, in_place.1);

        let operation = |&(n, _): &(usize, bool)| match instructions[n].kind {
            Kind::Map(op, _) => op,
            _ => unreachable!("members are elementwise"),
        };
        let step = Step {
            kernel,
            device,
            inputs: inputs.iter().map(|x| self.view(x)).collect(),
            released: dying.iter().map(|&buffer| self.slots[buffer]).collect(),
            specs: results
                .iter()
                .map(|&buffer| &self.buffers[buffer].whole)
                .map(|x| (x.dtype(), x.layout().clone()))
                .collect(),
            handed_over: results.iter().map(|&buffer| self.is_handed_over[buffer]).collect(),
            results: results.iter().map(|&buffer| self.slot(buffer)).collect(),
            origin: head.unwrap_or(last).origin,
            operations: group.members.iter().rev().map(operation).collect(),
        };
        self.plan.steps.push(step);
    }

    /// Follows the bytes that the plan's own buffers take, through one step.
    fn count_bytes(
        &mut self,
        results: &[usize],
        dying: &[usize],
        updated: Option<usize>,
        reused: &[Option<usize>],
    ) {
        let bytes = |buffers: &mut dyn Iterator<Item = &usize>| {
            buffers.fold(0usize, |sum, &buffer| sum.saturating_add(self.buffers[buffer].bytes()))
        };
        let overwritten = bytes(&mut reused.iter().flatten().chain(&updated));
        let during =
            self.live_bytes.saturating_add(bytes(&mut results.iter())).saturating_sub(overwritten);
        self.plan.activation_bytes = self.plan.activation_bytes.max(during);
        self.live_bytes = during
            .saturating_sub(bytes(&mut dying.iter().filter(|&&buffer| Some(buffer) != updated)));
    }

    /// For each of `results`, a buffer that the group reads for the last time and can overwrite.
    fn reusable(&self, group: &Group, results: &[usize]) -> SmallVec<[Option<usize>; 2]> {
        let reads = || group.members.iter().flat_map(|&(n, _)| self.instructions[n].reads());
        let in_order = |x: &Array| x.layout().covers(self.buffers[x.buffer()].whole.size());
        let mut dying: Vec<usize> = (reads().map(Array::buffer))
            .filter(|&buffer| self.last_readers[buffer] == self.plan.steps.len())
            .filter(|&buffer| self.slots[buffer] != NEVER && self.buffers[buffer].is_computed())
            .collect();
        dying.sort_unstable();
        dying.dedup();
        dying.retain(|&buffer| reads().filter(|x| x.buffer() == buffer).all(in_order));
        let take = |&result: &usize| {
            let dtype = |buffer: usize| self.buffers[buffer].whole.dtype();
            dying.iter().position(|&buffer| dtype(buffer) == dtype(result)).map(|n| dying.remove(n))
        };
        results.iter().map(take).collect()
    }

    /// The members as a program whose outputs overwrite `reused`. It adds what else it reads to `inputs`.
    fn program(
        &mut self,
        group: &Group,
        reused: &[Option<usize>],
        inputs: &mut Vec<Array>,
    ) -> Program {
        let (mut program, position) = (Program::default(), self.plan.steps.len());
        for &(member, stored) in group.members.iter().rev() {
            let instruction = &self.instructions[member];
            let Kind::Map(op, dtype) = instruction.kind else {
                unreachable!("members are elementwise")
            };
            let argument = |input: &Input| {
                let x = match input {
                    Input::Number(number) => return Argument::Number(*number),
                    Input::View(x) => x,
                };
                if let Some(output) = reused.iter().position(|&buffer| buffer == Some(x.buffer())) {
                    return Argument::Previous(output);
                }
                if self.steps[x.buffer()].0 == position {
                    return Argument::Step(self.steps[x.buffer()].1);
                }
                let known = inputs.iter().position(|other| {
                    other.buffer() == x.buffer() && same_elements(other.layout(), x.layout())
                });
                Argument::Input(known.unwrap_or_else(|| {
                    program.inputs.push((x.dtype(), access(x)));
                    inputs.push(x.clone());
                    inputs.len() - 1
                }))
            };
            let arguments = instruction.inputs.iter().map(argument).collect();
            self.steps[instruction.results.start] = (position, program.steps.len());
            program.outputs.extend(stored.then_some(program.steps.len()));
            program.steps.push(tenure_ir::Step { op, dtype, arguments });
        }
        // As the members are listed, the last comes first.
        program.outputs.reverse();
        program
    }

    fn view(&mut self, x: &Array) -> View {
        let origin = self.buffers[x.buffer()].whole.layout().offset();
        View { slot: self.slot(x.buffer()), layout: x.layout().clone(), origin }
    }

    fn slot(&mut self, buffer: usize) -> usize {
        if self.slots[buffer] == NEVER {
            let Buffer { source, value, .. } = &self.buffers[buffer];
            self.slots[buffer] = self.plan.initial.len();
            self.plan.initial.push(match *source {
                Source::Leaf { position, .. } => {
                    self.plan.leaves.push((self.slots[buffer], position));
                    None
                }
                _ => value.clone(),
            });
        }
        self.slots[buffer]
    }
}

fn access(x: &Array) -> Access {
    if x.layout().is_contiguous() {
        Access::Flat
    } else if x.layout().axes().all(|(dim, stride)| dim == 1 || stride == 0) {
        Access::Uniform
    } else {
        Access::Strided
    }
}
