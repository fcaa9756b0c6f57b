//! A list of instructions over numbered buffers.
//!
//! Every buffer is written once, in row-major order, and read through placeholders, which are layouts
//! over it. So a view is never an instruction.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use tenure_backend::Operand;
use tenure_ir::{DType, Device, MapOp, Number, Primitive, Result, Stream, cancel};
use tenure_memory::{Allocator, Array};

use super::operator::Declared;
use super::scalar::Scalar;

/// Instructions in an order in which they can run, with the buffers that they read and write.
#[derive(Clone, Default)]
pub struct InstructionList {
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) instructions: Vec<Instruction>,
    /// Whether a gradient is taken in it. Its plan then keeps no second copy of large weights.
    pub(crate) trains: bool,
}

#[derive(Clone)]
pub(crate) struct Buffer {
    /// A placeholder for all of it.
    pub(crate) whole: Array,
    pub(crate) source: Source,
    /// The instruction that gives it, even if its value has since become known.
    pub(crate) producer: Option<usize>,
    /// Whether it depends on constants and sizes alone.
    pub(crate) is_fixed: bool,
    /// Its reads that no stage has made: those of instructions, and those that the routine announced.
    pub(crate) pending: usize,
}

/// Where a plan gets a buffer's elements.
#[derive(Clone)]
pub(crate) enum Source {
    Computed,
    Constant(Array),
    /// Given with each run, at this position.
    Leaf(usize, Role),
}

/// What a plan may assume of an array that it is given, or do to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It only reads it.
    #[default]
    Plain,
    /// Likewise, and it is usually the same as in the last run.
    Steady,
    /// The output at this position will replace it. The plan may write to it, if it can undo that.
    Target(usize),
    /// It belongs to the loop or the branch whose body this is, which may overwrite it.
    State,
}

/// One primitive, or one loop or branch.
#[derive(Clone)]
pub struct Instruction {
    /// What it does.
    pub kind: Kind,
    /// What it reads.
    pub inputs: SmallVec<[Input; 2]>,
    /// The buffers that it writes.
    pub results: Range<usize>,
    /// The operation that it is part of, in snake case, for errors.
    pub origin: &'static str,
    /// Whether it runs even if nothing needs its results, since it may refuse its inputs.
    pub essential: bool,
    /// Whether it may be replaced by work that rounds differently.
    pub is_relaxed: bool,
}

/// What an instruction does.
#[derive(Clone)]
pub enum Kind {
    /// An elementwise primitive in this dtype. Its inputs have the shape of its result.
    Map(MapOp, DType),
    /// Any other, with what it draws from.
    Launch(Box<Primitive>, Option<Box<Draw>>),
    /// Each result is the input at its position, to all but gradients.
    Mark(Marker),
    /// A branch or a loop.
    Control(Arc<Control>),
    /// The body of a loop in which some shape depends on elements, and which has plans of its own.
    Call(Arc<dyn Callable>),
    /// The user's own kernel. Its inputs are contiguous.
    Operator(Box<Declared>),
}

/// Something that plans for its inputs when it has them.
pub trait Callable: Send + Sync {
    /// Gives its outputs. Draws begin at `firsts`.
    fn call(
        &self,
        allocator: Allocator,
        inputs: Vec<Array>,
        firsts: &[Option<Stream>],
    ) -> Result<Vec<Array>>;
}

/// What a gradient needs to know of some buffers.
#[derive(Clone, Copy)]
pub enum Marker {
    /// Gradients are taken with respect to this.
    Watch,
    /// No gradient passes.
    Stop,
    /// After the inputs that are passed on come some arguments, and then whatever else the rule reads.
    Custom {
        /// The number of the builder's routine that gives their gradients.
        rule: usize,
        /// How many there are.
        arguments: usize,
    },
}

/// Which stream a random primitive draws from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    /// What it drew from when it was recorded.
    pub stream: Stream,
    /// In a compiled function, the number of its generator, and how many draws of that came before.
    pub source: Option<(usize, u64)>,
    /// Whether more came before, in loops and branches. Its last input then says how many.
    pub is_counted: bool,
}

impl Draw {
    /// Its stream, but for that count, in a call whose generators begin at `firsts`.
    pub(crate) fn stream(self, firsts: &[Option<Stream>]) -> Stream {
        let fresh = |(generator, earlier)| Some((*firsts.get::<usize>(generator)?)?.later(earlier));
        self.source.and_then(fresh).unwrap_or(self.stream)
    }
}

/// A branch or a loop, with its bodies.
pub struct Control {
    /// Which it is.
    pub form: Form,
    pub(crate) bodies: Vec<Body>,
}

/// The kinds of [`Control`]. A body takes all the inputs, but for a branch's test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Runs its first body if its first input is true, and otherwise its second.
    Cond,
    /// Runs its one body once. A gradient runs it again, and so keeps nothing that it computes.
    Block,
    /// Replaces its state by the body's outputs while the first part of that is true. It gives the
    /// state, and then the number of turns.
    While {
        /// How many of the inputs are state.
        state: usize,
    },
    /// Gives the last state, each other output of the body stacked, and then the state before each
    /// turn stacked. Only a gradient needs the last kind.
    Scan {
        /// How many of the inputs are state.
        state: usize,
        /// How many of those that follow are sequences, of which a turn gets one slice each.
        sequences: usize,
        /// The number of turns.
        length: usize,
    },
}

impl Control {
    /// The number, in the builder that has this instruction, of the routine behind each body.
    pub fn routines(&self) -> impl Iterator<Item = usize> {
        self.bodies.iter().map(|body| body.routine)
    }

    /// The instructions and the outputs of each body, whose first buffers are its inputs.
    pub fn bodies(&self) -> impl Iterator<Item = (&InstructionList, &[Array])> {
        self.bodies.iter().map(|body| (&body.list, &body.outputs[..]))
    }

    /// For each output of its bodies, whether a gradient can reach it from the inputs that `vary`.
    pub fn reach(&self, vary: &[bool]) -> Vec<bool> {
        let (mut leaves, state) = match self.form {
            Form::Cond => (vary[1..].to_vec(), 0),
            Form::Block => (vary.to_vec(), 0),
            Form::While { state } | Form::Scan { state, .. } => (vary.to_vec(), state),
        };
        loop {
            let mut outputs = vec![false; self.bodies[0].outputs.len()];
            self.bodies.iter().for_each(|body| body.reach(&leaves, &mut outputs));
            // What a turn passes on varies in the next, and a loop may take no turn at all.
            outputs.iter_mut().zip(&leaves[..state]).for_each(|(after, before)| *after |= before);
            if outputs[..state] == leaves[..state] {
                return outputs;
            }
            leaves[..state].copy_from_slice(&outputs[..state]);
        }
    }
}

impl Body {
    /// Sets those of `outputs` that a gradient can reach from some `leaves`.
    fn reach(&self, leaves: &[bool], outputs: &mut [bool]) {
        let mut varies = leaves.to_vec();
        varies.resize(self.list.buffers.len(), false);
        for instruction in &self.list.instructions {
            cancel::poll(50);
            if !matches!(instruction.kind, Kind::Mark(Marker::Stop))
                && instruction.views().any(|x| varies[x.buffer()])
            {
                instruction
                    .results
                    .clone()
                    .for_each(|n| varies[n] = self.list.whole(n).dtype().is_float());
            }
        }
        outputs.iter_mut().zip(&self.outputs).for_each(|(output, x)| *output |= varies[x.buffer()]);
    }
}

/// Its first buffers are its inputs, in order.
#[derive(Clone)]
pub(crate) struct Body {
    pub(crate) routine: usize,
    pub(crate) list: InstructionList,
    pub(crate) outputs: Vec<Array>,
    /// Those that follow its other leaves, as arrays on these devices.
    pub(crate) scalars: Vec<(Scalar, Device)>,
}

/// One input of an instruction.
#[derive(Clone)]
pub enum Input {
    /// A placeholder for elements of a buffer.
    View(Array),
    /// The same number at every position.
    Number(Number),
}

impl Input {
    /// Its placeholder, unless it is a number.
    pub fn view(&self) -> Option<&Array> {
        if let Self::View(view) = self { Some(view) } else { None }
    }

    /// It, as an operand.
    pub fn operand(&self) -> Operand<'_> {
        match self {
            Self::View(view) => view.into(),
            Self::Number(number) => (*number).into(),
        }
    }
}

impl Buffer {
    pub(crate) fn new(whole: Array, source: Source) -> Self {
        let is_fixed = matches!(source, Source::Constant(_));
        Self { whole, source, producer: None, is_fixed, pending: 0 }
    }

    /// Whether a plan has to run an instruction to get it.
    pub(crate) fn is_computed(&self) -> bool {
        matches!(self.source, Source::Computed)
    }

    /// Whether runs usually have the same elements in it.
    pub(crate) fn is_steady(&self) -> bool {
        matches!(self.source, Source::Constant(_) | Source::Leaf(_, Role::Steady))
    }

    /// Whether a plan may write to its storage once nothing else needs its elements.
    pub(crate) fn is_writable(&self) -> bool {
        matches!(self.source, Source::Computed | Source::Leaf(_, Role::Target(_) | Role::State))
    }

    /// What the placeholder `x` picks from it, if it is a constant.
    pub(crate) fn pick(&self, x: &Array) -> Option<Array> {
        let Source::Constant(value) = &self.source else { return None };
        let shift = value.layout().offset() as isize - self.whole.layout().offset() as isize;
        Some(value.view(x.layout().shifted(shift)))
    }
}

impl Instruction {
    /// Its inputs, but for numbers.
    pub fn views(&self) -> impl Iterator<Item = &Array> + Clone {
        self.inputs.iter().filter_map(Input::view)
    }

    /// Whether `test` holds for it, or for any instruction in its bodies, however deep.
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let mut open = vec![self];
        while let Some(instruction) = open.pop() {
            cancel::poll(50);
            if test(instruction) {
                return true;
            }
            if let Kind::Control(control) = &instruction.kind {
                open.extend(control.bodies.iter().flat_map(|body| &body.list.instructions));
            }
        }
        false
    }

    /// The inputs that running it reads.
    pub(crate) fn reads(&self) -> impl Iterator<Item = &Array> {
        let count =
            if matches!(self.kind, Kind::Mark(_)) { self.results.len() } else { usize::MAX };
        self.inputs.iter().take(count).filter_map(Input::view)
    }

    /// Its primitive, unless that is elementwise or it has none.
    pub fn primitive(&self) -> Option<&Primitive> {
        if let Kind::Launch(primitive, _) = &self.kind { Some(primitive) } else { None }
    }

    pub(crate) fn is_copy(&self) -> bool {
        matches!(self.kind, Kind::Map(MapOp::Copy, _))
    }

    /// The input that it gives a changed form of, if it is a write.
    pub(crate) fn written(&self) -> Option<&Array> {
        self.primitive().filter(|primitive| primitive.is_write()).and(self.reads().next())
    }
}

impl InstructionList {
    /// Its instructions.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// How many buffers it has.
    pub fn buffer_count(&self) -> usize {
        self.buffers.len()
    }

    /// A placeholder for all of a buffer.
    pub fn whole(&self, buffer: usize) -> &Array {
        &self.buffers[buffer].whole
    }

    /// The number of the instruction that gives a buffer.
    pub fn producer(&self, buffer: usize) -> Option<usize> {
        self.buffers[buffer].producer
    }

    /// Adds a buffer with the dtype and the device of `like`, and gives all of it.
    pub(crate) fn add_buffer(&mut self, like: &Array, source: Source) -> Array {
        let whole = renumbered(like, self.buffers.len());
        self.buffers.push(Buffer::new(whole.clone(), source));
        whole
    }

    /// Keeps a plan from writing to any target, since a later stage may need its old value.
    pub(crate) fn forget_targets(&mut self) {
        for buffer in &mut self.buffers {
            if let Source::Leaf(_, role @ Role::Target(_)) = &mut buffer.source {
                *role = Role::Plain;
            }
        }
    }

    /// The instructions at `roots`, and those that it takes to run them and to get `buffers`.
    pub(crate) fn ancestors(&self, buffers: &[usize], roots: &[usize]) -> Vec<usize> {
        let producer = |buffer: usize| {
            self.buffers[buffer].producer.filter(|_| self.buffers[buffer].is_computed())
        };
        let mut open: BTreeSet<_> =
            buffers.iter().copied().filter_map(producer).chain(roots.iter().copied()).collect();
        let mut found = Vec::new();
        while let Some(n) = open.pop_last() {
            cancel::poll(100);
            open.extend(self.instructions[n].reads().map(Array::buffer).filter_map(producer));
            found.push(n);
        }
        found.reverse();
        found
    }

    /// A list of some instructions alone, and what the placeholders `outputs` are there. Planning
    /// it takes no time for the rest.
    pub(crate) fn extract(&self, instructions: &[usize], outputs: &[Array]) -> (Self, Vec<Array>) {
        let (mut part, mut numbers) = (Self::default(), HashMap::new());
        let mut translate = |part: &mut Self, x: &Array| {
            let Buffer { whole, source, .. } = &self.buffers[x.buffer()];
            let add = || part.add_buffer(whole, source.clone()).buffer();
            renumbered(x, *numbers.entry(x.buffer()).or_insert_with(add))
        };
        for instruction in instructions.iter().map(|&n| &self.instructions[n]) {
            cancel::poll(200);
            let mut copy = instruction.clone();
            copy.inputs.truncate(match copy.kind {
                Kind::Mark(_) => copy.results.len(),
                _ => usize::MAX,
            });
            for input in &mut copy.inputs {
                if let Input::View(x) = input {
                    *x = translate(&mut part, x);
                }
            }
            let first = part.buffers.len();
            instruction.results.clone().for_each(|n| drop(translate(&mut part, self.whole(n))));
            copy.results = first..part.buffers.len();
            for (buffer, original) in
                part.buffers[first..].iter_mut().zip(instruction.results.clone())
            {
                buffer.producer = Some(part.instructions.len());
                buffer.is_fixed = self.buffers[original].is_fixed;
            }
            part.instructions.push(copy);
        }
        let outputs = outputs.iter().map(|x| translate(&mut part, x)).collect();
        (part, outputs)
    }
}

fn renumbered(x: &Array, buffer: usize) -> Array {
    Array::placeholder(buffer, x.dtype(), x.device(), x.layout().clone())
}
