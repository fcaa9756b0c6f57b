//! Arrays that hold a whole batch, and the order in which they lie.
//!
//! The batch is always axis 0 of such an array. In memory it comes last if the examples are small, so
//! that each element of an example is one long vector.

use tenure_ir::{DType, Device, Dims, Layout, MapOp, Result};
use tenure_memory::Array;
use tenure_ops::{Context, Operand};
use tenure_plan::{Builder, Input};

/// The most elements in an example that lies with the batch last.
const SMALL: usize = 16;

/// What an array of one example stands for.
#[derive(Clone)]
pub struct Value {
    /// The array itself, or the arrays of all examples.
    pub array: Array,
    /// Whether axis 0 is the batch.
    pub is_batched: bool,
}

impl Value {
    /// One that all examples share.
    pub fn shared(array: Array) -> Self {
        Self { array, is_batched: false }
    }

    /// One that has each example along axis 0.
    pub fn batched(array: Array) -> Self {
        Self { array, is_batched: true }
    }

    /// The shape of one example.
    pub(super) fn shape(&self) -> &[usize] {
        &self.array.shape()[self.is_batched.into()..]
    }

    /// It with an axis for a batch of this `size`, along which a shared one repeats.
    pub fn stacked(&self, size: usize) -> Result<Array> {
        Ok(self.array.view(self.array.layout().broadcast_to(&[&[size], self.shape()].concat())?))
    }
}

/// Which random numbers the examples get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Draws {
    /// Each gets its own.
    Own,
    /// All get the same.
    Shared,
}

/// Adds the instructions for one example, and gives its outputs.
pub(super) type Emit<'a> = &'a dyn Fn(Vec<Array>) -> Result<Vec<Array>>;

type Pass = fn(&Builder, usize, Draws, Emit, &[Value]) -> Result<Vec<Value>>;

/// What every rule knows of a batch.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub(super) size: usize,
    pub(super) draws: Draws,
    /// The whole pass, for the bodies of loops and branches.
    pub(super) pass: Pass,
}

impl Batch {
    pub(super) fn run(self, builder: &Builder, emit: Emit, inputs: &[Value]) -> Result<Vec<Value>> {
        (self.pass)(builder, self.size, self.draws, emit, inputs)
    }

    /// The shape of all examples together.
    pub(super) fn shape(self, example: &[usize]) -> Vec<usize> {
        [&[self.size], example].concat()
    }

    pub(super) fn stack(self, values: &[Value]) -> Result<Vec<Array>> {
        values.iter().map(|x| x.stacked(self.size)).collect()
    }

    /// All examples of `x`, in row-major order.
    pub(super) fn dense(self, builder: &Builder, x: &Value) -> Result<Array> {
        beside(builder, &x.array)?.dense(&x.stacked(self.size)?, x.array.dtype())
    }

    /// Whether examples of this shape are best kept with the batch last.
    pub(super) fn is_small(self, example: &[usize]) -> bool {
        let size = example.iter().fold(1usize, |size, &dim| size.saturating_mul(dim));
        !example.is_empty() && size <= SMALL && size < self.size
    }

    /// Whether a result for this `example` should lie with the batch last. It follows `operands` that
    /// all have the batch first.
    pub(super) fn goes_last<'a>(
        self,
        example: &[usize],
        mut operands: impl Iterator<Item = &'a Array>,
    ) -> bool {
        let is_first = |x: &Array| x.layout().is_contiguous() && x.size() > self.size;
        self.is_small(example) && operands.any(|x| x.layout().strides()[0] != 0 && !is_first(x))
    }

    /// An elementwise primitive on `inputs` that hold all examples, each of this shape.
    pub(super) fn map(
        self,
        builder: &Builder,
        (op, dtype, device): (MapOp, DType, Device),
        example: &[usize],
        inputs: &[Input],
    ) -> Result<Array> {
        let place = match self.goes_last(example, inputs.iter().filter_map(Input::view)) {
            true => example.len(),
            false => 0,
        };
        let turned = |input: &Input| match input {
            Input::View(x) => Input::View(moved(x, 0, place)),
            number => number.clone(),
        };
        let (inputs, mut shape) = (Vec::from_iter(inputs.iter().map(turned)), example.to_vec());
        shape.insert(place, self.size);
        let operands: Vec<Operand> = inputs.iter().map(Input::operand).collect();
        Ok(moved(
            &builder.map(device, op, dtype, &operands, Layout::contiguous(&shape)?)?,
            place,
            0,
        ))
    }

    /// The examples of `yes` where the vector `mask` is true, and of `no` elsewhere.
    pub(super) fn select(
        self,
        builder: &Builder,
        mask: &Array,
        [yes, no]: [&Value; 2],
    ) -> Result<Array> {
        let (cx, example) = (beside(builder, &yes.array)?, yes.shape());
        let mask = cx.transfer(mask, cx.device())?;
        let mask = mask.view(mask.layout().broadcast_to(&[example, &[self.size]].concat())?);
        let inputs =
            [moved(&mask, example.len(), 0), yes.stacked(self.size)?, no.stacked(self.size)?];
        let how = (MapOp::Select, yes.array.dtype(), cx.device());
        self.map(builder, how, example, &inputs.map(Input::View))
    }
}

/// A context on the device of `x`.
pub(super) fn beside<'a>(builder: &'a Builder, x: &Array) -> Result<Context<'a>> {
    Context::planning(builder).on(x.device())
}

/// `x` with the axis `from` in the place `to`.
pub(super) fn moved(x: &Array, from: usize, to: usize) -> Array {
    let mut order = Dims::from_iter((0..x.rank()).filter(|&axis| axis != from));
    order.insert(to, from);
    x.view(x.layout().permute(&order))
}

/// A layout with a new first axis of this `size` and `stride`.
pub(super) fn with_batch(layout: &Layout, size: usize, stride: usize) -> Result<Layout> {
    let shape = [&[size], layout.shape()].concat();
    Layout::contiguous(&shape)?;
    let strides = [&[stride as isize], layout.strides()].concat();
    Ok(Layout::strided(shape[..].into(), strides[..].into(), layout.offset()))
}
