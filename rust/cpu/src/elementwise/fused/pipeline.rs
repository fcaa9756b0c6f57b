//! Running a fused [`Program`](tenure_ir::Program): every step on one tile, then on the next.
//!
//! Intermediate results live in *registers*, each a tile of scratch, and so never leave the L1
//! cache. The steps are the same kernels that run alone, but for those that form a [`Series`].

use std::mem;
use std::slice::ChunksMut;

use bytemuck::bytes_of;
use smallvec::SmallVec;
use tenure_backend::Scratch;
use tenure_ir::{Access, DType, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::link::{LONGEST_SERIES, Stage};
use super::series::Series;
use crate::access::cast;
use crate::access::source::{Computed, Source, TILE, fill};
use crate::elementwise::map::Run;
use crate::runtime::tasks::{Cost, Division};

/// A program, translated to calls of kernels.
pub struct Pipeline {
    pub(super) instructions: Vec<Instruction>,
    pub(super) inputs: Vec<(DType, Access)>,
    pub(super) constants: Vec<Constant>,
    pub(super) outputs: SmallVec<[DType; 4]>,
    pub(super) registers: usize,
    /// The bytes of the widest element in a register.
    pub(super) register_width: usize,
    /// The time for one element, in picoseconds.
    pub(super) cost: usize,
}

/// A word filled with copies of one element.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    Bits(u64),
    /// The element of a uniform input, as this dtype.
    Input(usize, DType),
}

/// Where the elements for one tile lie, and their width.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) place: Place,
    pub(super) width: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// An input that is read where it lies.
    Input(usize),
    /// A single element.
    Constant(usize),
    Register(usize),
    Output(usize),
}

pub(super) enum Action {
    /// Gathers a strided input.
    Load(usize),
    /// Repeats a constant.
    Fill(usize),
    /// A cast, or a plain copy.
    Convert(cast::Cast),
    One(Run<1>),
    Two(Run<2>),
    Three(Run<3>),
    /// The arguments are the first value and an operand for each link. Any may be its result too.
    Series(Box<Series>),
}

pub(super) struct Instruction {
    pub(super) action: Action,
    pub(super) arguments: SmallVec<[Location; 3]>,
    pub(super) result: Location,
}

impl Pipeline {
    /// The scratch that [`Bound::evaluate`] needs for up to `len` elements.
    #[inline]
    pub(crate) fn scratch_for(&self, len: usize) -> usize {
        self.registers * self.register_bytes(len)
    }

    #[inline]
    fn register_bytes(&self, len: usize) -> usize {
        (len.clamp(1, TILE) * self.register_width).next_multiple_of(64)
    }

    /// The division of `size` elements, and how many of them make a task.
    #[inline]
    fn divide(&self, size: usize) -> (Division, usize) {
        let (cost, scratch) = (Cost(self.cost), self.scratch_for(size));
        match cost.threads(size) {
            1 => (Division::new(1, size, scratch).or_on_stack(), size),
            threads => {
                let len = cost.stretch(size, threads, TILE);
                (Division::new(threads, size.div_ceil(len), scratch), len)
            }
        }
    }

    /// The declaration of [`Self::run`].
    pub fn scratch(&self, size: usize) -> Scratch {
        self.divide(size).0.scratch()
    }

    /// Computes into `outputs`, each the bytes of `size` elements.
    pub fn run(
        &self,
        allocator: Allocator,
        inputs: &[Array],
        outputs: &mut [&mut [u8]],
        size: usize,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let (bound, (division, len)) = (self.bind(inputs), self.divide(size));
        if len >= size {
            return division.with_scratch(allocator, |scratch| bound.evaluate(0, outputs, scratch));
        }
        let parts = outputs.iter_mut().zip(&self.outputs);
        let stretches =
            Stretches(parts.map(|(out, dtype)| out.chunks_mut(len * dtype.size())).collect());
        division.run(allocator, stretches.enumerate(), |(n, mut outputs), scratch| {
            bound.evaluate(n * len, &mut outputs, scratch);
        })
    }

    /// The dtype of each output.
    pub fn outputs(&self) -> &[DType] {
        &self.outputs
    }

    /// Gives it its inputs, none of which is empty.
    pub(crate) fn bind<'a>(&'a self, inputs: &'a [Array]) -> Bound<'a> {
        let source = |(x, &(dtype, access)): (&'a Array, &(DType, Access))| match access {
            Access::Uniform => Source::flat(&[], 1),
            Access::Flat | Access::Strided => Source::of(x, dtype),
        };
        let word = |constant: &Constant| match *constant {
            Constant::Bits(bits) => bits,
            Constant::Input(n, dtype) => {
                cast::element(&inputs[n], inputs[n].layout().offset(), dtype)
            }
        };
        Bound {
            pipeline: self,
            sources: inputs.iter().zip(&self.inputs).map(source).collect(),
            constants: self.constants.iter().map(word).collect(),
        }
    }
}

/// A pipeline with its inputs.
pub(crate) struct Bound<'a> {
    pipeline: &'a Pipeline,
    sources: SmallVec<[Source<'a>; 4]>,
    constants: SmallVec<[u64; 8]>,
}

/// The one output of the pipeline.
impl Computed for Bound<'_> {
    fn scratch(&self) -> usize {
        self.pipeline.scratch_for(TILE)
    }

    fn cost(&self) -> usize {
        self.pipeline.cost
    }

    fn compute(&self, start: usize, out: &mut [u8], scratch: &mut [u8]) {
        self.evaluate(start, &mut [out], scratch);
    }
}

impl Bound<'_> {
    /// Fills `outputs`, of any one length, with the elements from `first` on.
    pub(crate) fn evaluate(&self, first: usize, outputs: &mut [&mut [u8]], scratch: &mut [u8]) {
        let Pipeline { instructions, registers, .. } = self.pipeline;
        let size = outputs[0].len() / self.pipeline.outputs[0].size();
        // The outputs come first, and each tile is at its own offset in them.
        let mut slots: SmallVec<[&mut [u8]; 16]> =
            outputs.iter_mut().map(|out| &mut **out).collect();
        let first_register = slots.len();
        slots.extend(scratch.chunks_mut(self.pipeline.register_bytes(size)).take(*registers));
        let slots = &mut slots[..];

        // One instruction has nothing to keep in the cache for another.
        let step = if instructions.len() == 1 && !cancel::is_in_use() { size.max(1) } else { TILE };
        for done in (0..size).step_by(step) {
            let (start, len) = (first + done, step.min(size - done));
            cancel::poll(len * instructions.len());
            let locate = |Location { place, width }: Location| match place {
                Place::Output(n) => (n, done * width..(done + len) * width),
                Place::Register(n) => (first_register + n, 0..len * width),
                Place::Input(_) | Place::Constant(_) => unreachable!("it lies in no slot"),
            };
            for Instruction { action, arguments, result } in instructions {
                let (slot, range) = locate(*result);
                let whole = mem::take(&mut slots[slot]);
                let (out, shared, arguments) = (&mut whole[range], &*slots, &arguments[..]);
                let read = |n: usize| match arguments[n].place {
                    Place::Input(input) => self.sources[input].read(start, len, &mut []),
                    Place::Constant(c) => &bytes_of(&self.constants[c])[..arguments[n].width],
                    place if place == result.place => &[],
                    _ => {
                        let (slot, range) = locate(arguments[n]);
                        &shared[slot][range]
                    }
                };
                match *action {
                    Action::Load(input) => self.sources[input].read_into(start, out, &mut []),
                    Action::Fill(constant) => fill(out, self.constants[constant]),
                    Action::Convert(cast) => cast(out, read(0)),
                    Action::One(kernel) => kernel(out, [read(0)]),
                    Action::Two(kernel) => kernel(out, [read(0), read(1)]),
                    Action::Three(kernel) => kernel(out, [read(0), read(1), read(2)]),
                    Action::Series(ref series) => {
                        let mut stages: [Stage; LONGEST_SERIES] = [(series.links[0].0, &[]); _];
                        for (n, &(link, _)) in series.links.iter().enumerate() {
                            stages[n] = (link, read(n + 1));
                        }
                        series.run(out, read(0), &stages[..series.links.len()]);
                    }
                }
                slots[slot] = whole;
            }
        }
    }
}

/// Several outputs, cut at the same elements.
struct Stretches<'a>(SmallVec<[ChunksMut<'a, u8>; 4]>);

impl<'a> Iterator for Stretches<'a> {
    type Item = SmallVec<[&'a mut [u8]; 4]>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.iter_mut().map(Iterator::next).collect()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0[0].size_hint()
    }
}

impl DoubleEndedIterator for Stretches<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.iter_mut().map(DoubleEndedIterator::next_back).collect()
    }
}

impl ExactSizeIterator for Stretches<'_> {}
