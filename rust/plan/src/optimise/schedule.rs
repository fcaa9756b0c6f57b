//! Making steps of groups, and deciding which of them work in place.

use std::cell::Cell;

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use tenure_backend::{Head, backend, with_stack};
use tenure_ir::{Argument, Device, Layout, MapOp, Primitive, Program, Result, cancel};
use tenure_memory::{Array, Pool};

use super::bodies::{Contract, Delivery};
use super::commit::{Reused, put_off};
use super::fuse::{Group, fuse, reduced_block};
use super::hoist::hoist;
use super::merge::merge;
use super::packing::{MOST_BYTES_IN_TRAINING, choose_packed, skip_casts};
use super::program::program;
use super::resources::attach;
use super::reuse::Reusable;
use super::slots::{Draft, END};
use super::writes::copy_out_views;
use crate::emit::list::{Body, Control, Form, Instruction, InstructionList, Kind, Role};
use crate::emit::simplify::simplify;
use crate::rewrite::passes::rewrite;
use crate::run::plan::{self, Action, Fused, Leaf, Nested, NestedPlan, Plan, View, Write};

/// The bytes that making a plan takes for each instruction, and for each array that one reads.
const PLANNING_BYTES: [usize; 2] = [600, 150];

/// The stack that planning one list takes, and so each level of bodies.
const STACK: usize = 48 << 10;

/// The plan that gives `outputs`, of which the first are `returned` to the caller. With something
/// `reusable`, it is for many runs.
pub(crate) fn plan(
    pool: &'static Pool,
    list: InstructionList,
    outputs: &[Array],
    returned: usize,
    reusable: Option<&Reusable>,
) -> Result<Plan> {
    let complex = (0..outputs.len()).filter(|&n| outputs[n].dtype().is_complex()).collect();
    let outputs = Vec::from_iter(outputs.iter().map(Array::pairs));
    let room = list.trains.then_some(Cell::new(MOST_BYTES_IN_TRAINING));
    let planner = Planner { pool, reusable, room: room.as_ref() };
    let plan = planner.plan(list, &outputs, &Contract::Function { returned })?;
    Ok(Plan { complex, ..plan })
}

#[derive(Clone, Copy)]
struct Planner<'a> {
    pool: &'static Pool,
    reusable: Option<&'a Reusable>,
    /// The bytes that the plan and its bodies may still pack, if there is a limit.
    room: Option<&'a Cell<usize>>,
}

impl Planner<'_> {
    fn plan(
        self,
        mut list: InstructionList,
        outputs: &[Array],
        contract: &Contract,
    ) -> Result<Plan> {
        let [per_instruction, per_input] = PLANNING_BYTES;
        let bytes = |of: &Instruction| per_instruction + per_input * of.inputs.len();
        self.pool.admit(list.instructions.iter().map(bytes).sum())?;
        let mut outputs = {
            let simple = simplify(&list.buffers, std::mem::take(&mut list.instructions), outputs);
            list.instructions = simple.0;
            simple.1
        };
        skip_casts(&list.buffers, &mut list.instructions);
        copy_out_views(&mut list, &mut outputs)?;
        let hoisted =
            if contract.is_loop() { hoist(&mut list, contract.advances().len()) } else { 0 };
        let packed = match self.reusable {
            Some(_) => choose_packed(&list.buffers, &list.instructions, self.room),
            None => Vec::new(),
        };
        let groups = fuse(&list.buffers, &mut list.instructions, &outputs, hoisted);
        let mut groups = merge(&list, groups, &outputs, hoisted);
        let late = put_off(&list, &mut groups, &outputs);

        let mut last_readers = vec![None; list.buffers.len()];
        for (n, group) in groups.iter().chain(late.iter().map(|late| &late.0)).enumerate() {
            let reads = group.instructions().flat_map(|i| list.instructions[i].reads());
            reads.for_each(|x| last_readers[x.buffer()] = Some(n));
        }
        outputs.iter().for_each(|x| last_readers[x.buffer()] = Some(END));
        let once = groups.partition_point(|group| group.instructions().all(|n| n < hoisted));
        let made = list.instructions[..hoisted].iter().flat_map(|of| of.results.clone());
        let lasting: Vec<_> = made.filter(|&buffer| last_readers[buffer] >= Some(once)).collect();
        lasting.iter().for_each(|&buffer| last_readers[buffer] = Some(END));

        let mut scheduler = Scheduler {
            planner: self,
            instructions: &list.instructions,
            draft: Draft::new(&list.buffers, contract.advances()),
            wishes: contract.wishes(&outputs, list.buffers.len()),
            packed,
            last_readers,
            position: 0,
        };
        contract.begin(&mut scheduler.draft);
        groups[..once].iter().try_for_each(|group| scheduler.add(group, None))?;
        scheduler.draft.end_prologue(&lasting);
        contract.begin_turn(&mut scheduler.draft)?;
        groups[once..].iter().try_for_each(|group| scheduler.add(group, None))?;
        scheduler.draft.plan.committing = late.len();
        late.into_iter().try_for_each(|(group, reused)| scheduler.add(&group, Some(reused)))?;
        contract.end(&mut scheduler.draft, &outputs)?;
        attach(scheduler.draft)
    }
}

struct Scheduler<'a> {
    planner: Planner<'a>,
    instructions: &'a [Instruction],
    draft: Draft<'a>,
    /// For each buffer that is the new value of some state, the buffer of that state.
    wishes: Vec<Option<usize>>,
    packed: Vec<usize>,
    /// For each buffer, the last group that reads it.
    last_readers: Vec<Option<usize>>,
    /// The number of the current group.
    position: usize,
}

impl<'a> Scheduler<'a> {
    fn whole(&self, buffer: usize) -> &'a Array {
        &self.draft.buffers[buffer].whole
    }

    /// `targets` are what a group overwrites that has been put off.
    fn add(&mut self, group: &Group, targets: Option<Reused>) -> Result<()> {
        cancel::poll(1000 * (1 + group.members.len()));
        let instructions = self.instructions;
        match (group.head.map(|head| &instructions[head]), &group.members[..]) {
            (Some(head), _) if head.primitive().is_some_and(Primitive::takes_epilogue) => {
                self.product(group, head);
            }
            (Some(head), []) if head.written().is_some() => self.write(head)?,
            (Some(head), []) => match &head.kind {
                Kind::Launch(primitive, draw) => {
                    self.alone(head, Action::Primitive(primitive.clone(), draw.clone()));
                }
                Kind::Control(control) => self.control(head, control)?,
                Kind::Call(callable) => {
                    let devices = head.results.clone().map(|n| self.whole(n).device()).collect();
                    self.alone(head, Action::Call(callable.clone(), devices));
                }
                Kind::Operator(call) => self.alone(head, Action::Operator(call.clone())),
                Kind::Map(..) | Kind::Mark(_) => unreachable!("it is a head"),
            },
            (Some(head), _) => self.reduction(group, head),
            // On its own, a copy can transpose in blocks.
            (None, &[(only, _)])
                if targets.is_none() && self.is_plain_copy(&instructions[only]) =>
            {
                self.alone(&instructions[only], Action::Primitive(Primitive::Copy.into(), None));
            }
            (None, _) => self.elementwise(group, targets),
        }
        self.position += 1;
        Ok(())
    }

    fn is_plain_copy(&self, instruction: &Instruction) -> bool {
        let shape = self.whole(instruction.results.start).shape();
        instruction.is_copy() && instruction.reads().any(|x| x.shape() == shape)
    }

    /// Adds a step whose `results` are new, or take the slots of the buffers in `reused`.
    fn push(
        &mut self,
        action: Action,
        inputs: &[Array],
        (results, reused): (&[usize], &[Option<usize>]),
        origin: &'static str,
    ) {
        let (buffers, draft) = (self.draft.buffers, &mut self.draft);
        let views = inputs.iter().map(|x| draft.view(x)).collect();
        let mut placed = SmallVec::<[_; 2]>::new();
        for (n, &buffer) in results.iter().enumerate() {
            let (whole, old) = (&buffers[buffer].whole, reused.get(n).copied().flatten());
            let slot = match old {
                Some(old) => draft.slot(old),
                None => draft.new_slot(whole),
            };
            draft.bind(buffer, slot);
            placed.push((slot, whole, old.is_some()));
        }
        let first = placed.first().map(|result| result.1).or(inputs.first());
        draft.push(action, first.map_or(Device::Cpu, Array::device), views, &placed, origin);
    }

    fn alone(&mut self, instruction: &Instruction, action: Action) {
        let inputs: Vec<_> = instruction.reads().cloned().collect();
        let results: SmallVec<[_; 4]> = instruction.results.clone().collect();
        self.push(action, &inputs, (&results, &[]), instruction.origin);
    }

    fn fused(&self, group: &Group, head: Head, device: Device, program: Program) -> Action {
        let operation = |&(n, _): &(usize, bool)| match self.instructions[n].kind {
            Kind::Map(op, _) => op,
            _ => unreachable!("members are elementwise"),
        };
        let kernel = match self.planner.reusable {
            Some(reusable) => reusable.kernel(device, program),
            None => Arc::from(backend(device).compile(&program)),
        };
        let weights = matches!(
            head,
            Head::Product { is_packed: true, .. } | Head::Layer { is_packed: true, .. }
        )
        .then(Default::default);
        let operations = group.members.iter().rev().map(operation).collect();
        Action::Fused(Fused { kernel, head, weights, operations }.into())
    }

    fn product(&mut self, group: &Group, product: &Instruction) {
        let (program, rest) = program(self.instructions, group, &[Some(product.results.start)]);
        let inputs: Vec<_> = product.reads().cloned().chain(rest).collect();
        let is_packed = group.head.is_some_and(|head| self.packed.binary_search(&head).is_ok());
        let head = match product.primitive() {
            Some(&Primitive::Layer(layer)) => Head::Layer { layer, is_packed },
            other => Head::Product { is_chain: other == Some(&Primitive::ChainMatmul), is_packed },
        };
        let result = group.stored(self.instructions).next().unwrap_or(product.results.start);
        let action = self.fused(group, head, inputs[0].device(), program);
        self.push(action, &inputs, (&[result], &[]), product.origin);
    }

    fn reduction(&mut self, group: &Group, reduction: &Instruction) {
        let Some(&Primitive::Reduce { op, .. }) = reduction.primitive() else {
            unreachable!("no other head has members")
        };
        let (mut program, inputs) = program(self.instructions, group, &[]);
        let (result, last) = (self.whole(reduction.results.start), program.steps.len() - 1);
        let arguments = smallvec![Argument::Step(last)];
        program.steps.push(tenure_ir::Step { op: MapOp::Copy, dtype: result.dtype(), arguments });
        program.outputs = vec![last + 1];
        let head = Head::Reduce(op, reduced_block(reduction).expect("it has members"));
        let action = self.fused(group, head, result.device(), program);
        self.push(action, &inputs, (&[reduction.results.start], &[]), reduction.origin);
    }

    fn elementwise(&mut self, group: &Group, targets: Option<Reused>) {
        let results: SmallVec<[_; 2]> = group.stored(self.instructions).collect();
        for &target in targets.iter().flatten().flatten() {
            let leaf = self.leaf_of(target);
            self.draft.plan.overwritten.push(leaf);
        }
        let reused = targets.unwrap_or_else(|| self.reusable(group, &results));
        let (program, inputs) = program(self.instructions, group, &reused);
        let action = self.fused(group, Head::None, self.whole(results[0]).device(), program);
        self.push(
            action,
            &inputs,
            (&results, &reused),
            self.instructions[group.members[0].0].origin,
        );
    }

    /// The leaf whose slot has `buffer`.
    fn leaf_of(&mut self, buffer: usize) -> Leaf {
        let slot = self.draft.slot(buffer);
        Leaf { slot, position: self.draft.slots[slot].leaf.expect("it is a target's").0 }
    }

    /// Whether the current group is the last to need the buffer of `x`, and may overwrite it.
    fn is_spent(&self, x: &Array) -> bool {
        let buffer = &self.draft.buffers[x.buffer()];
        self.last_readers[x.buffer()] == Some(self.position)
            && buffer.is_writable()
            && self.draft.has_slot(x.buffer())
            && x.layout().covers(buffer.whole.size())
    }

    fn role(&mut self, buffer: usize) -> Role {
        let slot = self.draft.slot(buffer);
        self.draft.role(slot)
    }

    /// For each of `results`, a buffer that the group reads for the last time and can overwrite.
    fn reusable(&mut self, group: &Group, results: &[usize]) -> Reused {
        let instructions = self.instructions;
        let reads = || group.instructions().flat_map(|n| instructions[n].reads());
        let mut spent: Vec<_> = reads().filter(|x| self.is_spent(x)).map(Array::buffer).collect();
        spent.sort_unstable();
        spent.dedup();
        spent.retain(|&n| reads().filter(|x| x.buffer() == n).all(|x| self.is_spent(x)));
        spent.retain(|&n| !matches!(self.role(n), Role::Target(_)));
        let take = |&result: &usize| {
            let wish = self.wishes[result].map(|state| self.draft.slot(state));
            let is_output = self.last_readers[result] == Some(END);
            // An output in the slot of some other state would have to be copied twice.
            let mut rank = |buffer: usize| match self.role(buffer) {
                _ if self.whole(buffer).dtype() != self.whole(result).dtype() => None,
                _ if Some(self.draft.slot(buffer)) == wish => Some(0),
                Role::State if is_output => None,
                _ => Some(1),
            };
            let best = (0..spent.len()).filter_map(|n| Some((rank(spent[n])?, n))).min();
            best.map(|(_, n)| spent.remove(n))
        };
        results.iter().map(take).collect()
    }

    /// A slot with the value of the input at `position`, in row-major order, that the instruction
    /// may change: the input's own, if nothing else needs that.
    fn writable(&mut self, instruction: &Instruction, position: usize) -> Result<View> {
        let x = instruction.inputs[position].view().expect("it is an array");
        let view = self.draft.view(x);
        let is_alone = || instruction.reads().filter(|y| y.buffer() == x.buffer()).nth(1).is_none();
        // Only a write can be undone.
        let is_allowed = instruction.written().is_some()
            || !matches!(self.draft.role(view.slot), Role::Target(_));
        if self.is_spent(x) && is_allowed && is_alone() {
            return Ok(view);
        }
        self.draft.copy(view, instruction.origin)
    }

    fn write(&mut self, instruction: &Instruction) -> Result<()> {
        let (primitive, origin) = (instruction.primitive().expect("it is one"), instruction.origin);
        let target = self.writable(instruction, 0)?;
        let inputs: Vec<_> = instruction.reads().skip(1).map(|x| self.draft.view(x)).collect();
        self.draft.bind(instruction.results.start, target.slot);
        let is_target = matches!(self.draft.role(target.slot), Role::Target(_));
        let saved =
            is_target.then(|| self.save(primitive, &target, &inputs, origin)).transpose()?;
        let write = Write { primitive: primitive.clone(), advance: 0, saved };
        self.draft.write(write, &target, inputs, origin);
        Ok(())
    }

    /// Adds a step that keeps what a write to a target is about to overwrite, and gives its slot.
    fn save(
        &mut self,
        write: &Primitive,
        target: &View,
        inputs: &[View],
        origin: &'static str,
    ) -> Result<usize> {
        let part = |layout: &Layout| View { like: target.like.view(layout.clone()), ..*target };
        let saved = match write {
            Primitive::Scatter { slab, .. } => {
                let (offsets, values) = (&inputs[0], &inputs[1].like);
                self.last_readers[offsets.like.buffer()] = Some(END);
                self.draft.slots[offsets.slot].last_use = END;
                let like = values.view(values.layout().dense()?);
                self.draft.apply(Primitive::Gather, vec![part(slab), offsets.clone()], like, origin)
            }
            Primitive::Update { part: layout } => self.draft.copy(part(layout), origin)?,
            _ => unreachable!("it is a write"),
        };
        self.draft.slots[saved.slot].last_use = END;
        let position = self.draft.slots[target.slot].leaf.expect("it is a target's").0;
        if !std::mem::replace(&mut self.draft.slots[target.slot].is_written, true) {
            self.draft.plan.written.push(Leaf { slot: target.slot, position });
        }
        Ok(saved.slot)
    }

    fn control(&mut self, instruction: &Instruction, control: &Control) -> Result<()> {
        let (inputs, origin) = (Vec::from_iter(instruction.reads()), instruction.origin);
        let (buffers, first) = (self.draft.buffers, usize::from(control.form == Form::Cond));
        let results = &buffers[instruction.results.clone()];
        let is_needed = |n: usize| self.last_readers[instruction.results.start + n].is_some();
        let is_steady = |x: &Array| buffers[x.buffer()].is_steady();
        let delivery = Delivery::new(control, &inputs[first..], results, is_needed, is_steady);

        let mut views: Vec<_> = inputs[..first].iter().map(|x| self.draft.view(x)).collect();
        let (mut arguments, mut placed) = (Vec::new(), Vec::new());
        for (leaf, x) in inputs[first..].iter().enumerate() {
            arguments.push(match delivery.carried_to(leaf) {
                Some(result) => {
                    let slot = self.writable(instruction, first + leaf)?.slot;
                    placed.push((result, slot, true));
                    plan::Argument::State(slot)
                }
                None => {
                    views.push(self.draft.view(x));
                    plan::Argument::Input(views.len() - 1)
                }
            });
        }
        for result in delivery.filled() {
            let (whole, slot) =
                (&results[result].whole, self.draft.new_slot(&results[result].whole));
            let made = [(slot, whole, false)];
            self.draft.push(Action::Allocate, whole.device(), Vec::new(), &made, origin);
            placed.push((result, slot, true));
            arguments.push(plan::Argument::State(slot));
        }
        // These come first, where the bodies know to find them.
        let fresh = delivery.fresh().map(|n| (n, self.draft.new_slot(&results[n].whole), false));
        let placed: Vec<_> = fresh.collect::<Vec<_>>().into_iter().chain(placed).collect();
        placed
            .iter()
            .for_each(|&(n, slot, _)| self.draft.bind(instruction.results.start + n, slot));

        let nested = |body: &Body| {
            let (mut list, mut outputs, contract) = delivery.prepare(body, results);
            if self.planner.reusable.is_some() {
                rewrite(self.planner.pool, &mut list, &mut outputs)?;
            }
            let plan = with_stack(STACK, || self.planner.plan(list, &outputs, &contract))?;
            Ok(NestedPlan { plan, scalars: body.scalars.clone() })
        };
        let bodies = control.bodies.iter().map(nested).collect::<Result<_>>()?;
        let nested = Nested { form: control.form, bodies, arguments, bases: SmallVec::new() };
        let placed: Vec<_> = placed
            .into_iter()
            .map(|(n, slot, is_there)| (slot, &results[n].whole, is_there))
            .collect();
        let device = placed.first().map_or(Device::Cpu, |result| result.1.device());
        self.draft.push(Action::Control(nested.into()), device, views, &placed, origin);
        Ok(())
    }
}
