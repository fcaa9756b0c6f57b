//! Running a fused [`Program`](tenure_ir::Program): every step on one tile, then on the next.
//!
//! Intermediate results live in *registers*, each a tile of scratch, and so never leave the L1
//! cache. The steps are the same kernels that run alone, but for those that form a [`Series`].

use std::mem;
use std::slice::ChunksMut;

use bytemuck::bytes_of;
use smallvec::SmallVec;
use tenure_backend::Scratch;
use tenure_ir::{DType, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::link::{LONGEST_SERIES, Link, Stage};
use super::series::Series;
#[cfg(target_arch = "x86_64")]
use super::whole::Whole;
use crate::access::cast;
use crate::access::source::{Computed, Source, TILE, elements, fill};
use crate::elementwise::map::Run;
use crate::runtime::tasks::{Cost, Division};

/// A program, translated to calls of kernels.
pub struct Pipeline {
    pub(super) instructions: Vec<Instruction>,
    /// The number and the dtype of each input that is gathered.
    pub(super) strided: Vec<(usize, DType)>,
    pub(super) constants: Vec<Constant>,
    pub(super) outputs: SmallVec<[DType; 4]>,
    pub(super) registers: usize,
    /// The bytes of the widest element in a register.
    pub(super) register_width: usize,
    /// The time for one element, in picoseconds.
    pub(super) cost: usize,
    #[cfg(target_arch = "x86_64")]
    pub(super) whole: Option<Box<Whole>>,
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
    /// Gathers one of the strided inputs.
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
    #[inline(always)]
    pub(crate) fn bind<'a>(&'a self, inputs: &'a [Array]) -> Bound<'a> {
        let (strided, constants) = (SmallVec::new(), SmallVec::new());
        let mut bound = Bound { pipeline: self, inputs, strided, constants };
        if !(self.strided.is_empty() && self.constants.is_empty()) {
            bound.fetch();
        }
        bound
    }
}

/// A pipeline with its inputs.
pub(crate) struct Bound<'a> {
    pipeline: &'a Pipeline,
    inputs: &'a [Array],
    strided: SmallVec<[Source<'a>; 2]>,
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

    fn factors(&self) -> Option<[&[u8]; 2]> {
        let [Instruction { action: Action::Series(series), arguments, .. }] =
            &self.pipeline.instructions[..]
        else {
            return None;
        };
        match (&series.links[..], [arguments[0].place, arguments[1].place]) {
            ([(Link::Multiply, _)], [Place::Input(a), Place::Input(b)]) => {
                Some([a, b].map(|n| elements(&self.inputs[n])))
            }
            _ => None,
        }
    }
}

impl Bound<'_> {
    /// Looks up the inputs that are not read where they lie.
    fn fetch(&mut self) {
        let Self { pipeline, inputs, .. } = *self;
        for &(n, dtype) in &pipeline.strided {
            self.strided.push(Source::of(&inputs[n], dtype));
        }
        for &constant in &pipeline.constants {
            self.constants.push(match constant {
                Constant::Bits(bits) => bits,
                Constant::Input(n, dtype) => {
                    cast::element(&inputs[n], inputs[n].layout().offset(), dtype)
                }
            });
        }
    }

    /// Fills `outputs`, of any one length, with the elements from `first` on.
    pub(crate) fn evaluate(&self, first: usize, outputs: &mut [&mut [u8]], scratch: &mut [u8]) {
        let instructions = &self.pipeline.instructions[..];
        let size = outputs[0].len() >> self.pipeline.outputs[0].size().trailing_zeros();
        let stride = self.pipeline.register_bytes(size);
        // One instruction has nothing to keep in the cache for another.
        let step = if instructions.len() == 1 && !cancel::is_in_use() { size } else { TILE };
        let mut done = self.evaluate_blocks(first, outputs, scratch);
        while done < size {
            let (start, len) = (first + done, step.min(size - done));
            cancel::poll(len * instructions.len());
            for instruction in instructions {
                let (result, bytes) = (instruction.result, len * instruction.result.width);
                let tile = Tile { start, done, len, stride, outputs: &[], registers: [&[], &[]] };
                match result.place {
                    Place::Register(n) => {
                        let (before, rest) = scratch.split_at_mut(n * stride);
                        let (out, after) = rest.split_at_mut(stride);
                        let tile = Tile { outputs, registers: [before, after], ..tile };
                        self.execute(instruction, &tile, &mut out[..bytes]);
                    }
                    Place::Output(n) => {
                        let whole = mem::take(&mut outputs[n]);
                        let tile = Tile { outputs, registers: [scratch, &[]], ..tile };
                        self.execute(
                            instruction,
                            &tile,
                            &mut whole[done * result.width..][..bytes],
                        );
                        outputs[n] = whole;
                    }
                    Place::Input(_) | Place::Constant(_) => unreachable!("it is only read"),
                }
            }
            done += len;
        }
    }

    /// Does as much of [`Self::evaluate`] as machine code can, and says how many elements that was.
    #[cfg(target_arch = "x86_64")]
    fn evaluate_blocks(
        &self,
        first: usize,
        outputs: &mut [&mut [u8]],
        scratch: &mut [u8],
    ) -> usize {
        self.pipeline.whole.as_ref().map_or(0, |whole| {
            let input = |n: usize| &elements(&self.inputs[n])[first * whole.width..];
            whole.run(outputs, input, &self.constants, scratch)
        })
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn evaluate_blocks(&self, _: usize, _: &mut [&mut [u8]], _: &mut [u8]) -> usize {
        0
    }

    #[inline(always)]
    fn execute(&self, instruction: &Instruction, tile: &Tile, out: &mut [u8]) {
        let (arguments, result) = (&instruction.arguments[..], instruction.result.place);
        let read = |n: usize| self.read(tile, arguments[n], result);
        match instruction.action {
            Action::Load(input) => self.strided[input].read_into(tile.start, out, &mut []),
            Action::Fill(constant) => fill(out, self.constants[constant]),
            Action::Convert(cast) => cast(out, read(0)),
            Action::One(kernel) => kernel(out, [read(0)]),
            Action::Two(kernel) => kernel(out, [read(0), read(1)]),
            Action::Three(kernel) => kernel(out, [read(0), read(1), read(2)]),
            // Most series are short, and need not prepare room for the longest.
            Action::Series(ref series) if series.links.len() <= 4 => {
                run_series::<4>(series, out, read)
            }
            Action::Series(ref series) => run_series::<LONGEST_SERIES>(series, out, read),
        }
    }

    /// The elements of an argument, or none if they lie where the `result` goes.
    #[inline(always)]
    fn read<'t>(&'t self, tile: &Tile<'t, '_>, argument: Location, result: Place) -> &'t [u8] {
        let (Location { place, width }, [before, after]) = (argument, tile.registers);
        let from = match place {
            Place::Input(n) => &elements(&self.inputs[n])[tile.start * width..],
            Place::Constant(n) => return &bytes_of(&self.constants[n])[..width],
            _ if place == result => return &[],
            Place::Output(n) => &tile.outputs[n][tile.done * width..],
            Place::Register(n) => match (n * tile.stride).checked_sub(before.len()) {
                None => &before[n * tile.stride..],
                Some(beyond) => &after[beyond - tile.stride..],
            },
        };
        &from[..tile.len * width]
    }
}

/// What one instruction can read, for the `len` elements from `start` on.
struct Tile<'a, 'o> {
    start: usize,
    /// How many elements of the outputs come before it.
    done: usize,
    len: usize,
    /// The bytes of a register.
    stride: usize,
    outputs: &'a [&'o mut [u8]],
    /// Those before the register that it writes, and those after it.
    registers: [&'a [u8]; 2],
}

/// For a series of up to `N` links.
#[inline(always)]
fn run_series<'a, const N: usize>(
    series: &Series,
    out: &mut [u8],
    read: impl Fn(usize) -> &'a [u8],
) {
    let links = &series.links[..];
    let mut stages: [Stage; N] = [(links[0].0, &[]); N];
    for (n, &(link, _)) in links.iter().enumerate() {
        stages[n] = (link, read(n + 1));
    }
    series.run(out, read(0), &stages[..links.len()]);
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
