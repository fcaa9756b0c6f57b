//! Going through a list, where a rule may look back at what led to an instruction and replace it.
//!
//! A replacement writes the same buffer. Whatever is then no longer read is dropped by the next pass.

use std::mem;

use smallvec::SmallVec;
use tenure_backend::{backend, read};
use tenure_ir::{
    BinaryOp, DType, Device, Layout, MapOp, Number, Primitive, Result, UnaryOp, cancel,
};
use tenure_memory::{Array, Pool};

use crate::emit::list::{Buffer, Input, Instruction, InstructionList, Kind, Source};
use crate::emit::simplify::simplify;

/// Roughly the bytes that a pass takes for each instruction, with those that it adds.
const BYTES_PER_INSTRUCTION: usize = 1024;

pub(super) struct Editor<'a> {
    list: &'a mut InstructionList,
    /// How often each of the original buffers is read.
    uses: Vec<u32>,
    /// Those of the current instruction, which new ones inherit.
    origin: &'static str,
    pub(super) is_relaxed: bool,
    device: Device,
}

/// Offers `rule` each instruction that has one result, which is neither empty nor fixed.
pub(super) fn edit(
    pool: &'static Pool,
    list: &mut InstructionList,
    outputs: &mut Vec<Array>,
    mut rule: impl FnMut(&mut Editor, &Instruction) -> Option<Instruction>,
) -> Result<()> {
    pool.admit(list.instructions.len() * BYTES_PER_INSTRUCTION)?;
    let old;
    (old, *outputs) = simplify(&list.buffers, mem::take(&mut list.instructions), outputs);
    list.buffers.iter_mut().for_each(|buffer| buffer.producer = None);
    let mut uses = vec![0u32; list.buffers.len()];
    let reads = old.iter().flat_map(Instruction::reads).chain(&*outputs);
    reads.for_each(|x| uses[x.buffer()] = uses[x.buffer()].saturating_add(1));
    let mut editor = Editor { list, uses, origin: "", is_relaxed: false, device: Device::Cpu };
    for instruction in old {
        cancel::poll(500);
        let mut replacement = None;
        if let [result] = &editor.list.buffers[instruction.results.clone()]
            && !result.is_fixed
            && !instruction.essential
            && result.whole.size() > 0
        {
            editor.device = result.whole.device();
            (editor.origin, editor.is_relaxed) = (instruction.origin, instruction.is_relaxed);
            replacement = rule(&mut editor, &instruction);
        }
        editor.push(replacement.unwrap_or(instruction));
    }
    Ok(())
}

impl Editor<'_> {
    fn push(&mut self, instruction: Instruction) {
        let producer = Some(self.list.instructions.len());
        self.list.buffers[instruction.results.clone()]
            .iter_mut()
            .for_each(|x| x.producer = producer);
        self.list.instructions.push(instruction);
    }

    /// Whether the current instruction's device runs layers.
    pub(super) fn has_layers(&self) -> bool {
        backend(self.device).packs()
    }

    /// All of the buffer that an instruction writes.
    pub(super) fn result(&self, instruction: &Instruction) -> Array {
        self.list.whole(instruction.results.start).clone()
    }

    /// Whether runs usually have the same elements in `x`.
    pub(super) fn is_steady(&self, x: &Array) -> bool {
        let buffer = &self.list.buffers[x.buffer()];
        buffer.is_fixed || buffer.is_steady()
    }

    /// The instruction that writes the buffer of `x`.
    pub(super) fn writer(&self, x: &Array) -> Option<&Instruction> {
        let buffer = &self.list.buffers[x.buffer()];
        buffer.producer.filter(|_| buffer.is_computed()).map(|n| &self.list.instructions[n])
    }

    /// Likewise, if `x` is all of that buffer in order.
    pub(super) fn producer(&self, x: &Array) -> Option<&Instruction> {
        self.writer(x).filter(|_| x.layout().covers(self.list.whole(x.buffer()).size()))
    }

    /// Likewise, if nothing else reads the buffer.
    pub(super) fn sole_producer(&self, x: &Array) -> Option<&Instruction> {
        self.producer(x).filter(|_| self.uses.get(x.buffer()).is_none_or(|&uses| uses == 1))
    }

    /// The operands of the `op` that gives `x`.
    pub(super) fn binary(&self, x: &Array, op: BinaryOp) -> Option<[&Input; 2]> {
        self.producer(x)?.operands(op)
    }

    /// The argument of the `op` that gives `x`.
    pub(super) fn unary(&self, x: &Array, op: UnaryOp) -> Option<&Array> {
        let instruction = self.producer(x)?;
        matches!(instruction.kind, Kind::Map(MapOp::Unary(own), _) if own == op).then_some(())?;
        instruction.inputs[0].view()
    }

    /// The value of an input that is the same number everywhere, and in every run.
    pub(super) fn number(&self, input: &Input) -> Option<f64> {
        let x = match input {
            Input::Number(number) => return Some(number.to_f64()),
            Input::View(x) => x,
        };
        (x.device() == Device::Cpu
            && x.layout().axes().all(|(dim, stride)| dim == 1 || stride == 0))
        .then_some(())?;
        let one = x.view(x.layout().permute(&[]));
        let (value, mut bytes) = (self.list.buffers[x.buffer()].pick(&one)?, [0; 8]);
        read(&value, DType::Float64, 0, &mut bytes).ok().map(|()| f64::from_ne_bytes(bytes))
    }

    /// The one array and the one number among two operands, in either order.
    pub(super) fn with_number<'i>(&self, [a, b]: [&'i Input; 2]) -> Option<(&'i Array, f64)> {
        let split = |(x, number): (&'i Input, &'i Input)| Some((x.view()?, self.number(number)?));
        split((a, b)).or_else(|| split((b, a)))
    }

    /// An array and a number whose product an instruction gives.
    pub(super) fn scaling<'i>(&self, instruction: &'i Instruction) -> Option<(&'i Array, f64)> {
        match instruction.operands(BinaryOp::Divide) {
            Some([x, divisor]) => Some((x.view()?, 1.0 / self.number(divisor)?)),
            None => self.with_number(instruction.operands(BinaryOp::Multiply)?),
        }
    }

    /// What the view `x` picks from the array that its buffer is a copy or a cast of.
    pub(super) fn uncopied(&self, x: &Array) -> Option<Array> {
        let source = self.writer(x).filter(|writer| writer.is_copy())?.inputs[0].view()?;
        Some(source.view(source.layout().compose(x.layout())?))
    }

    /// An instruction that writes what `old` did.
    pub(super) fn replace(
        &self,
        old: &Instruction,
        kind: Kind,
        inputs: impl IntoIterator<Item = Input>,
    ) -> Instruction {
        Instruction {
            kind,
            inputs: inputs.into_iter().collect(),
            results: old.results.clone(),
            ..*old
        }
    }

    /// Adds an instruction before the current one, and gives its result.
    pub(super) fn add(
        &mut self,
        kind: Kind,
        inputs: impl IntoIterator<Item = Input>,
        dtype: DType,
        shape: &[usize],
    ) -> Option<Array> {
        let (inputs, first) = (SmallVec::<[Input; 2]>::from_iter(inputs), self.list.buffers.len());
        let whole = Array::placeholder(first, dtype, self.device, Layout::contiguous(shape).ok()?);
        let is_fixed =
            inputs.iter().filter_map(Input::view).all(|x| self.list.buffers[x.buffer()].is_fixed);
        self.list.buffers.push(Buffer { is_fixed, ..Buffer::new(whole.clone(), Source::Computed) });
        let (origin, is_relaxed, results) = (self.origin, self.is_relaxed, first..first + 1);
        self.push(Instruction { kind, inputs, results, origin, essential: false, is_relaxed });
        Some(whole)
    }

    /// `input` as a contiguous array of this `dtype` and `shape`, which a view already has.
    pub(super) fn dense(&mut self, input: Input, dtype: DType, shape: &[usize]) -> Option<Array> {
        match input {
            Input::View(x) if x.dtype() == dtype && x.layout().is_contiguous() => Some(x),
            other => self.add(Kind::Map(MapOp::Copy, dtype), [other], dtype, shape),
        }
    }

    /// `input` as a vector, if it only repeats one that has `len` elements.
    pub(super) fn repeated_row(&self, input: &Input, len: usize) -> Option<Input> {
        let Input::View(x) = input else { return Some(input.clone()) };
        let rows = reshaped(x, &[x.size() / len, len])?;
        let is_repeated = rows.shape()[0] == 1 || rows.layout().strides()[0] == 0;
        is_repeated.then(|| Input::View(rows.view(rows.layout().permute(&[1]))))
    }
}

impl Instruction {
    /// Its two operands, if it is this `op`.
    pub(super) fn operands(&self, op: BinaryOp) -> Option<[&Input; 2]> {
        matches!(self.kind, Kind::Map(MapOp::Binary(own), _) if own == op)
            .then(|| [&self.inputs[0], &self.inputs[1]])
    }
}

pub(super) fn launch(primitive: Primitive) -> Kind {
    Kind::Launch(primitive.into(), None)
}

pub(super) fn views(arrays: impl IntoIterator<Item = Array>) -> impl Iterator<Item = Input> {
    arrays.into_iter().map(Input::View)
}

pub(super) fn float(value: f64) -> Input {
    Input::Number(Number::Float(value))
}

/// `x` under another shape, if that has its size and strides can express it.
pub(super) fn reshaped(x: &Array, shape: &[usize]) -> Option<Array> {
    let target = Layout::contiguous(shape).ok().filter(|target| target.size() == x.size())?;
    Some(x.view(x.layout().reshape(&target)?))
}

pub(super) fn permuted(x: &Array, order: &[usize]) -> Array {
    x.view(x.layout().permute(order))
}

/// Whether two views pick the same elements in the same order.
pub(super) fn is_same(a: &Array, b: &Array) -> bool {
    a.buffer() == b.buffer() && a.size() == b.size() && a.layout().merged() == b.layout().merged()
}

/// Whether a constant is `exact`, as far as models write it out.
pub(super) fn is_near(value: f64, exact: f64) -> bool {
    (value - exact).abs() <= 2e-4 * exact.abs()
}
