//! Gathering elementwise instructions into groups that each make one pass over memory.
//!
//! Going backwards, an instruction joins the group of its earliest reader, and so runs later than it
//! was written but still before every other reader. No order of groups can therefore have a cycle.

use tenure_ir::{Layout, Primitive, cancel};
use tenure_memory::Array;

use super::writes::last_writes;
use crate::emit::list::{Buffer, Input, Instruction, Kind};

/// The most instructions in a group.
pub(super) const MOST_MEMBERS: usize = 256;

/// The most computed arrays that a group may wait for. Joining puts work off, and until it is done
/// its inputs take memory.
const MOST_WAITING: usize = 5;

/// What runs as one kernel.
#[derive(Default)]
pub(super) struct Group {
    /// The instruction that is not elementwise: a reduction after the members, a product before
    /// them, or any other without them.
    pub(super) head: Option<usize>,
    /// The elementwise instructions, last first, and whether the result of each is stored.
    pub(super) members: Vec<(usize, bool)>,
    waiting: usize,
}

impl Group {
    pub(super) fn instructions(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|&(member, _)| member).chain(self.head)
    }

    /// The buffers that its members store, last first.
    pub(super) fn stored(&self, instructions: &[Instruction]) -> impl Iterator<Item = usize> {
        let stored = self.members.iter().filter(|(_, stored)| *stored);
        stored.map(|&(n, _)| instructions[n].results.start)
    }
}

/// How a buffer is read.
#[derive(Clone)]
struct Reading {
    /// The position of the earliest group that does.
    position: usize,
    /// The one way in which that group reads it, if the group could compute it instead.
    view: Option<Layout>,
    /// Whether anything reads it afterwards.
    later: bool,
    /// Whether it counts among what the group is waiting for.
    awaited: bool,
}

struct Fusion<'a> {
    buffers: &'a [Buffer],
    instructions: &'a mut [Instruction],
    readings: Vec<Option<Reading>>,
    /// For each buffer, the write that could reuse its storage. No reader is put off past that.
    writes: Vec<Option<usize>>,
    /// How many of the first instructions run before a loop, and so join no group within it.
    hoisted: usize,
    /// Each group is at the position of its last instruction.
    groups: Vec<Option<Box<Group>>>,
}

/// The groups, in order. The inputs of a member that was reached through a view are changed to match.
pub(super) fn fuse(
    buffers: &[Buffer],
    instructions: &mut [Instruction],
    outputs: &[Array],
    hoisted: usize,
) -> Vec<Group> {
    let count = instructions.len();
    let groups = std::iter::repeat_with(|| None).take(count).collect();
    let (readings, writes) = (vec![None; buffers.len()], last_writes(buffers, instructions));
    let mut fusion = Fusion { buffers, instructions, readings, writes, hoisted, groups };
    for x in outputs {
        fusion.readings[x.buffer()] =
            Some(Reading { position: count, view: None, later: true, awaited: false });
    }
    (0..count).rev().for_each(|n| fusion.place(n));
    for n in (0..count).rev() {
        if let Some(position) = fusion.epilogue_of(n) {
            fusion.groups[n] = None;
            fusion.groups[position].as_mut().expect("it reads the product").head = Some(n);
        }
    }
    fusion.groups.into_iter().flatten().map(|group| *group).collect()
}

/// The `len` and the `columns` of a reduction that can read its elements as they are computed.
pub(super) fn reduced_block(instruction: &Instruction) -> Option<[usize; 2]> {
    let (Some(Primitive::Reduce { axes, .. }), Some(x)) =
        (instruction.primitive(), instruction.reads().next())
    else {
        return None;
    };
    let (&first, &last) = (axes.first()?, axes.last()?);
    let fits = last + 1 - first == axes.len() && x.layout().is_contiguous() && x.size() > 0;
    fits.then(|| {
        [&x.shape()[first..=last], &x.shape()[last + 1..]].map(|sizes| sizes.iter().product())
    })
}

impl Fusion<'_> {
    fn place(&mut self, n: usize) {
        cancel::poll(500);
        let instruction = &self.instructions[n];
        let is_read =
            |buffer: usize| self.readings[buffer].is_some() && self.buffers[buffer].is_computed();
        if !instruction.essential && !instruction.results.clone().any(is_read) {
            return;
        }
        let (position, fusible) = match instruction.kind {
            Kind::Map(..) => {
                let position = self.join(n).unwrap_or_else(|| {
                    self.groups[n] =
                        Some(Group { members: vec![(n, true)], ..Group::default() }.into());
                    n
                });
                (position, true)
            }
            _ => {
                self.groups[n] = Some(Group { head: Some(n), ..Group::default() }.into());
                (n, reduced_block(instruction).is_some())
            }
        };
        let group = self.groups[position].as_mut().expect("it was just placed there");
        for x in self.instructions[n].reads() {
            let view = fusible.then(|| x.layout().clone());
            match &mut self.readings[x.buffer()] {
                Some(known) if known.position < position => known.later = true,
                Some(known) if known.position == position => {
                    known.view = known
                        .view
                        .take()
                        .filter(|known| view.is_some_and(|view| same_elements(known, &view)));
                }
                known => {
                    let awaited =
                        self.buffers[x.buffer()].is_computed() && !x.layout().repeats_elements();
                    group.waiting += usize::from(awaited);
                    *known = Some(Reading { position, view, later: known.is_some(), awaited });
                }
            }
        }
    }

    /// Adds an elementwise instruction to the group of its earliest reader, and gives its position.
    fn join(&mut self, n: usize) -> Option<usize> {
        let result = self.instructions[n].results.start;
        let &Reading { position, ref view, later, awaited } = self.readings[result].as_ref()?;
        self.can_wait(n, position).then_some(())?;
        let instruction = &mut self.instructions[n];
        let (view, group) = (view.as_ref()?, self.groups[position].as_mut()?);
        let is_new = |x: &&Array| {
            let known =
                self.readings[x.buffer()].as_ref().is_some_and(|known| known.position <= position);
            self.buffers[x.buffer()].is_computed() && !known && !x.layout().repeats_elements()
        };
        let waiting = group.waiting - usize::from(awaited);
        if group.members.len() == MOST_MEMBERS
            || waiting + instruction.reads().filter(is_new).count() > MOST_WAITING
        {
            return None;
        }
        if view.covers(self.buffers[result].whole.size()) {
            // A reduction stores nothing but its own result.
            (!later || group.head.is_none()).then_some(())?;
        } else {
            // What is broadcast would be computed many times over.
            (!later && (!view.repeats_elements() || instruction.is_copy())).then_some(())?;
            let through = |input: &Input| match input {
                Input::View(x) => Some(Input::View(x.view(x.layout().compose(view)?))),
                number => Some(number.clone()),
            };
            instruction.inputs = instruction.inputs.iter().map(through).collect::<Option<_>>()?;
        }
        group.waiting = waiting;
        group.members.push((n, later));
        Some(position)
    }

    /// Whether the `n`th instruction can run at `position` and yet be out of the way of any write.
    fn can_wait(&self, n: usize, position: usize) -> bool {
        let blocks = |write: usize| (n..position).contains(&write);
        (n < self.hoisted) == (position < self.hoisted)
            && !self.instructions[n].reads().any(|x| self.writes[x.buffer()].is_some_and(blocks))
    }

    /// The position of the one group that reads a product or a layer, if it can work on that in place.
    fn epilogue_of(&self, n: usize) -> Option<usize> {
        let instruction = &self.instructions[n];
        instruction.primitive().filter(|primitive| primitive.takes_epilogue())?;
        let product = &self.buffers[instruction.results.start].whole;
        let reading = self.readings[product.buffer()].as_ref().filter(|reading| !reading.later)?;
        let group = self.groups[reading.position].as_ref().filter(|group| group.head.is_none())?;
        let (last, _) = group.members[0];
        let fits = reading.view.as_ref()?.covers(product.size())
            && group.members.iter().filter(|(_, stored)| *stored).count() == 1
            && self.buffers[self.instructions[last].results.start].whole.dtype() == product.dtype()
            && product.dtype().is_float()
            && self.can_wait(n, reading.position)
            && instruction.reads().all(|x| x.size() > 0);
        fits.then_some(reading.position)
    }
}

/// Whether two layouts pick the same elements in the same order.
pub(super) fn same_elements(a: &Layout, b: &Layout) -> bool {
    a == b
        || (a.is_contiguous()
            && b.is_contiguous()
            && (a.offset(), a.size()) == (b.offset(), b.size()))
}
