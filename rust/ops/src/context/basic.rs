//! The context itself, and the primitives that most operations are made of.

use std::cell::RefCell;
use std::slice;

use tenure_backend::{Inputs, Masks, Operand, Outputs, backend, errors};
use tenure_ir::{
    BinaryOp, CompareOp, DType, Device, Dims, Distribution, Extremum, Layout, MapOp, Measurement,
    Number, Primitive, ReduceOp, Result, Rule, Spec, Stream, UnaryOp, shape,
};
use tenure_memory::{Allocator, Array};
use tenure_plan::{Builder, Marker};

use super::formula::Formula;

/// What a call runs with. Java passes it in, since no native thread-local can be trusted to
/// belong to the calling virtual thread.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(super) mode: Mode<'a>,
    pub(super) device: Device,
    /// Where elementwise steps go, while an eager operation [fuses](Self::fused) them.
    pub(super) formula: Option<&'a RefCell<Formula>>,
}

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    Eager(Allocator<'a>),
    Planning(&'a Builder),
}

use Mode::{Eager, Planning};

impl<'a> Context<'a> {
    /// A context whose new arrays come from `allocator`, and whose operands lie on its device.
    #[inline]
    pub fn new(allocator: Allocator<'a>) -> Self {
        Self { mode: Eager(allocator), device: allocator.device(), formula: None }
    }

    /// A context that adds its primitives to `builder`.
    pub fn planning(builder: &'a Builder) -> Self {
        Self { mode: Planning(builder), device: Device::Cpu, formula: None }
    }

    pub(crate) fn is_planning(self) -> bool {
        matches!(self.mode, Planning(_))
    }

    /// Whether a gradient may be taken of what it computes.
    pub fn is_watched(self) -> bool {
        matches!(self.mode, Planning(builder) if builder.is_watched())
    }

    /// The back end's direct way to index `x` by `mask`, if it has one that suits them.
    pub(crate) fn masks(self, x: &Array, mask: &Array) -> Option<&'static dyn Masks> {
        let suits = !self.is_planning()
            && (mask.dtype() == DType::Bool && !x.dtype().is_complex())
            && (mask.rank() > 0 && x.size() > 0 && x.shape().starts_with(mask.shape()))
            && (x.layout().is_contiguous() && mask.layout().is_contiguous());
        suits.then(|| backend(self.device).masks()).flatten()
    }

    /// Whether looking at a result's elements costs nothing.
    pub(crate) fn can_peek(self) -> bool {
        !self.is_planning() && self.device == Device::Cpu && self.formula.is_none()
    }

    /// The elements of `x`, each a `T`, if they are in row-major order and cost nothing to look at.
    pub(crate) fn peek<T: bytemuck::Pod>(self, x: &Array) -> Option<&[T]> {
        self.can_peek().then(|| x.contiguous_bytes()).flatten().map(bytemuck::cast_slice)
    }

    /// Whether a look at the `float32` or `float64` array `x` shows that it is all finite. An
    /// operation can then skip steps that would change none of its elements.
    pub(crate) fn sees_finite(self, x: &Array) -> Result<bool> {
        if !self.can_peek() {
            return Ok(false);
        }
        let mean = self.reduce(ReduceOp::Mean, x.dtype(), x, &Dims::from_iter(0..x.rank()), &[])?;
        Ok(match x.dtype() {
            DType::Float32 => matches!(self.peek::<f32>(&mean), Some([mean]) if mean.is_finite()),
            _ => matches!(self.peek::<f64>(&mean), Some([mean]) if mean.is_finite()),
        })
    }

    /// Where new arrays come from.
    #[inline]
    pub fn allocator(self) -> Allocator<'a> {
        match self.mode {
            Eager(allocator) => allocator,
            Planning(builder) => Allocator::Pool(builder.pool()),
        }
    }

    /// Where its primitives run.
    #[inline]
    pub fn device(self) -> Device {
        self.device
    }

    /// A new contiguous array, to which `value` is broadcast and cast.
    pub fn fill(self, dtype: DType, shape: &[usize], value: Operand) -> Result<Array> {
        check_fits(value, dtype)?;
        self.map(MapOp::Copy, dtype, &[value], Layout::contiguous(shape)?)
    }

    /// A new contiguous array, all of which the caller goes on to [update](Self::update).
    pub(crate) fn blank(self, dtype: DType, shape: &[usize]) -> Result<Array> {
        match self.mode {
            Eager(allocator) if !dtype.is_complex() => {
                Array::unwritten(allocator, dtype, Layout::contiguous(shape)?)
            }
            _ => self.fill(dtype, shape, Number::Bool(false).into()),
        }
    }

    #[inline(always)]
    pub(super) fn map(
        self,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Result<Array> {
        if dtype.is_complex() || operands.iter().any(|operand| operand.is_complex()) {
            return self.map_complex(op, dtype, operands, layout.shape());
        }
        if let Some(formula) = self.formula {
            return Ok(formula.borrow_mut().push(op, dtype, operands, layout));
        }
        match self.mode {
            Eager(allocator) => backend(self.device).map(allocator, op, dtype, operands, layout),
            Planning(builder) => builder.map(self.device, op, dtype, operands, layout),
        }
    }

    /// `x` under another shape of the same size, copied if its strides cannot express that.
    pub fn reshape(self, x: &Array, sizes: &[usize]) -> Result<Array> {
        let target = Layout::contiguous(sizes)?;
        match x.layout().reshape(&target) {
            Some(layout) => Ok(x.view(layout)),
            None => Ok(self.dense(x, x.dtype())?.view(target)),
        }
    }

    /// `x` as `dtype`: itself if it already is.
    pub fn cast(self, x: &Array, dtype: DType) -> Result<Array> {
        if x.dtype() == dtype { Ok(x.clone()) } else { self.fill(dtype, x.shape(), x.into()) }
    }

    /// `x` as `dtype` and in row-major order: itself if it already is.
    pub fn dense(self, x: &Array, dtype: DType) -> Result<Array> {
        if x.layout().is_contiguous() {
            self.cast(x, dtype)
        } else {
            self.fill(dtype, x.shape(), x.into())
        }
    }

    /// The elements of `x` as integers, for a shape that depends on them. It cuts a plan in two.
    pub fn read(self, x: &Array) -> Result<Vec<i64>> {
        let Planning(builder) = self.mode else {
            self.allocator().pool().admit(x.size().saturating_mul(size_of::<i64>()))?;
            let mut elements = vec![0i64; x.size()];
            tenure_backend::read(x, DType::Int64, 0, bytemuck::cast_slice_mut(&mut elements))?;
            return Ok(elements);
        };
        builder.read(x)
    }

    /// A result whose shape depends on the elements of `x`. It cuts a plan in two.
    pub(crate) fn measure(self, measurement: Measurement, x: &Array) -> Result<Array> {
        match self.mode {
            Eager(allocator) => backend(self.device).measure(allocator, measurement, x),
            Planning(builder) => builder.measure(x, measurement),
        }
    }

    /// Fails, now or when the plan runs, if an element of `x` breaks the `rule`.
    pub(crate) fn check(self, x: &Array, rule: &'static Rule) -> Result<()> {
        let values = [self.dense(x, DType::Float64)?];
        self.launch(Primitive::Check(rule), &values, &[], Stream::default()).map(drop)
    }

    /// `x`, as a constant to any gradient.
    pub(crate) fn stop_gradient(self, x: &Array) -> Result<Array> {
        match self.mode {
            Eager(_) => Ok(x.clone()),
            _ if x.dtype().is_complex() => self.complex_of(self.stop_gradient(&x.pairs())?),
            Planning(builder) => Ok(builder.mark(Marker::Stop, slice::from_ref(x), 1)?.remove(0)),
        }
    }

    /// The vector `start + step * i`.
    pub fn ramp(self, dtype: DType, len: usize, start: Number, step: Number) -> Result<Array> {
        self.apply(Primitive::Ramp { start, step }, &[], dtype, &[len])
    }

    /// A draw from a stream that [`Generator::draw`](crate::Generator) has given.
    pub(crate) fn random(
        self,
        stream: Stream,
        from: Distribution,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(Primitive::Random(from), &[], dtype, shape, stream)
    }

    /// As with every elementwise primitive, the result need not be row-major.
    #[inline]
    pub fn unary(self, op: UnaryOp, dtype: DType, x: &Array) -> Result<Array> {
        self.map(MapOp::Unary(op), dtype, &[x.into()], x.layout().dense()?)
    }

    /// Broadcasts `a` and `b` together, converts them to `dtype`, and applies `op`.
    #[inline(always)]
    pub fn binary(self, op: BinaryOp, dtype: DType, a: Operand, b: Operand) -> Result<Array> {
        let layout = common_layout(dtype, a, b)?;
        self.map(MapOp::Binary(op), dtype, &[a, b], layout)
    }

    /// As [`Self::binary`], with a boolean result.
    pub fn compare(self, op: CompareOp, dtype: DType, a: Operand, b: Operand) -> Result<Array> {
        let layout = common_layout(dtype, a, b)?;
        self.map(MapOp::Compare(op), dtype, &[a, b], layout)
    }

    /// `a` where `condition` is nonzero, and `b` elsewhere, all broadcast together.
    pub fn select(self, dtype: DType, condition: &Array, a: Operand, b: Operand) -> Result<Array> {
        let shape = shape::broadcast(condition.shape(), common_layout(dtype, a, b)?.shape())?;
        let (operands, layout) = ([condition.into(), a, b], Layout::contiguous(&shape)?);
        self.map(MapOp::Select, dtype, &operands, layout)
    }

    /// Reduces `axes`, in the widened form of `dtype`, to an array of `shape`.
    #[inline]
    pub fn reduce(
        self,
        op: ReduceOp,
        dtype: DType,
        x: &Array,
        axes: &[usize],
        shape: &[usize],
    ) -> Result<Array> {
        if dtype.is_complex() || x.dtype().is_complex() {
            return self.reduce_complex(op, dtype, x, axes, shape);
        }
        if let Eager(allocator) = self.mode {
            let (dtype, layout) = (dtype.widened(), Layout::contiguous(shape)?);
            return backend(self.device).reduce(allocator, op, x, axes, dtype, layout);
        }
        let primitive = Primitive::Reduce { op, axes: axes.into() };
        self.apply(primitive, slice::from_ref(x), dtype.widened(), shape)
    }

    /// The position, among those along `axes`, of the greatest or the least element.
    #[inline]
    pub fn arg_reduce(
        self,
        end: Extremum,
        x: &Array,
        axes: &[usize],
        shape: &[usize],
    ) -> Result<Array> {
        // The processor widens many short runs of 16-bit floats sooner in one pass than one by one.
        let is_short = axes.iter().map(|&axis| x.shape()[axis]).product::<usize>() < 64;
        if is_short
            && x.dtype() != x.dtype().widened()
            && x.device() == Device::Cpu
            && x.layout().is_contiguous()
            && x.size() >= 256
        {
            return self.arg_reduce(end, &self.cast(x, x.dtype().widened())?, axes, shape);
        }
        if let Eager(allocator) = self.mode {
            let layout = Layout::contiguous(shape)?;
            return backend(self.device).arg_reduce(allocator, end, x, axes, layout);
        }
        let primitive = Primitive::ArgReduce { end, axes: axes.into() };
        self.apply(primitive, slice::from_ref(x), DType::Int64, shape)
    }

    /// See `matmul` in `tenure-cpu`.
    pub(crate) fn matmul(
        self,
        dtype: DType,
        operands: [Array; 2],
        shape: &[usize],
    ) -> Result<Array> {
        self.apply(Primitive::Matmul, &operands, dtype, shape)
    }

    /// Joins `parts` along `axis`, into an array of `shape`.
    pub fn concat(
        self,
        dtype: DType,
        parts: &[Array],
        axis: usize,
        shape: &[usize],
    ) -> Result<Array> {
        self.apply(Primitive::Concat { axis }, parts, dtype, shape)
    }

    pub(crate) fn take(
        self,
        x: &Array,
        axis: usize,
        indices: &Array,
        shape: &[usize],
    ) -> Result<Array> {
        self.apply(Primitive::Take { axis }, &[x.clone(), indices.clone()], x.dtype(), shape)
    }

    /// `x` in row-major order, with `value` broadcast and cast into the `part` of that layout. If
    /// this is the only reference to `x`, there is no copy.
    pub fn update(self, x: Array, part: &Layout, value: Operand) -> Result<Array> {
        let value = match value {
            Operand::Array(value) if value.dtype().is_complex() => self.cast(value, x.dtype())?,
            Operand::Array(value) => value.clone(),
            number => self.fill(x.dtype(), &[], number)?,
        };
        let value = value.view(value.layout().broadcast_to(part.shape())?);
        self.write(Primitive::Update { part: part.clone() }, x, &[value])
    }

    /// What a write makes of `x`. If that is the only reference to all of its storage, it is reused.
    pub(super) fn write(self, write: Primitive, mut x: Array, values: &[Array]) -> Result<Array> {
        if x.dtype().is_complex() {
            let (write, values) = self.write_of_pairs(write, x.dtype(), values)?;
            return self.complex_of(self.write(write, x.into_pairs(), &values)?);
        }
        if self.is_planning() {
            let inputs: Inputs = [&x].into_iter().chain(values).cloned().collect();
            return self.apply(write, &inputs, x.dtype(), x.shape());
        }
        if !x.is_whole() || x.storage_mut().is_none() {
            x = self.fill(x.dtype(), x.shape(), (&x).into())?;
        }
        self.write_in_place(write, &mut x, values).map(|()| x)
    }

    /// Makes a write to `x`, which nothing else can see, at once.
    pub(crate) fn write_in_place(
        self,
        write: Primitive,
        x: &mut Array,
        values: &[Array],
    ) -> Result<()> {
        if x.dtype().is_complex() {
            let (write, values) = self.write_of_pairs(write, x.dtype(), values)?;
            return x.write_pairs(|x| self.write_in_place(write, x, &values));
        }
        let (device, allocator) = (backend(self.device), self.allocator());
        match write {
            Primitive::Scatter { slab, add } => {
                device.scatter(allocator, x, &slab, [&values[0], &values[1]], add)
            }
            Primitive::Update { part } => device.write(allocator, x, &part, (&values[0]).into()),
            _ => unreachable!("it is a write"),
        }
    }

    /// As [`Self::update`], in place and at once. Nothing else can see `x`.
    #[inline]
    pub(crate) fn update_in_place(
        self,
        x: &mut Array,
        part: &Layout,
        value: Operand,
    ) -> Result<()> {
        if !x.dtype().is_complex() && !value.is_complex() {
            return backend(self.device).write(self.allocator(), x, part, value);
        }
        let value = self.fill(x.dtype(), value.shape(), value)?;
        let value = value.view(value.layout().broadcast_to(part.shape())?);
        self.write_in_place(Primitive::Update { part: part.clone() }, x, &[value])
    }

    /// A primitive that draws nothing and has one result.
    #[inline(always)]
    pub fn apply(
        self,
        primitive: Primitive,
        inputs: &[Array],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(primitive, inputs, dtype, shape, Stream::default())
    }

    /// A primitive that has one result.
    #[inline(always)]
    pub(super) fn draw(
        self,
        primitive: Primitive,
        inputs: &[Array],
        dtype: DType,
        shape: &[usize],
        stream: Stream,
    ) -> Result<Array> {
        if dtype.is_complex() {
            return self.apply_complex(primitive, inputs, dtype, shape);
        }
        let results = [(dtype, Layout::contiguous(shape)?)];
        Ok(self.launch(primitive, inputs, &results, stream)?.pop().expect("it has a result"))
    }

    #[inline(always)]
    pub(super) fn launch(
        self,
        primitive: Primitive,
        inputs: &[Array],
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        if let Some(x) = inputs.iter().find(|x| x.dtype().is_complex()) {
            return Err(errors::not_real(x.dtype(), x.dtype().to_real()));
        }
        match self.mode {
            Eager(allocator) => {
                let runner = primitive.runs_on(self.device, inputs.first().map(Array::device));
                backend(runner).run(allocator, &primitive, inputs, results, stream)
            }
            Planning(builder) => builder.launch(self.device, primitive, inputs, results),
        }
    }
}

/// The layout of an elementwise result, once both operands are known to convert to `dtype`.
#[inline(always)]
fn common_layout(dtype: DType, a: Operand, b: Operand) -> Result<Layout> {
    check_fits(a, dtype)?;
    check_fits(b, dtype)?;
    let covers = |array: &Array, other: Operand| {
        other.shape().is_empty() || other.shape().iter().eq(array.shape())
    };
    match (a, b) {
        (Operand::Array(array), other) | (other, Operand::Array(array)) if covers(array, other) => {
            array.layout().dense()
        }
        _ => Layout::contiguous(&shape::broadcast(a.shape(), b.shape())?),
    }
}

#[inline]
fn check_fits(operand: Operand, dtype: DType) -> Result<()> {
    match operand {
        Operand::Array(_) => Ok(()),
        Operand::Number(number) => number.check_fits(dtype),
    }
}
