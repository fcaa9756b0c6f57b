//! The primitives, as operations call them. This is the only way from an operation to a back end.
//!
//! A context either runs each primitive at once, or adds it to a plan. In the second case all arrays
//! are placeholders, which is why an operation may look at layouts but never at storage.

mod devices;
mod factorization;
mod network;
mod selection;
mod sorting;

use std::slice;

use tenure_cpu::{self as cpu, Epilogue, Stream};
use tenure_ir::{
    BinaryOp, CompareOp, DType, Device, Dims, Distribution, Extremum, Layout, MapOp, Number,
    ReduceOp, Result, UnaryOp, shape,
};
use tenure_memory::{Allocator, Array};

use crate::Operand;
use crate::plan::{Builder, Marker};
use crate::primitive::{Inputs, NO_STREAM, Outputs, Primitive, Rule, Spec};

/// What a call runs with. Java passes it in, since no native thread-local can be trusted to
/// belong to the calling virtual thread.
#[derive(Clone, Copy)]
pub struct Context<'a>(Mode<'a>);

#[derive(Clone, Copy)]
enum Mode<'a> {
    Cpu(Allocator<'a>),
    Cuda(Allocator<'a>),
    Planning(&'a Builder, Device),
}

use Mode::{Cpu, Cuda, Planning};

impl<'a> Context<'a> {
    /// A context whose new arrays come from `allocator`, and whose operands lie on its device.
    #[inline]
    pub fn new(allocator: Allocator<'a>) -> Self {
        Self(if allocator.device() == Device::Cpu { Cpu(allocator) } else { Cuda(allocator) })
    }

    pub(crate) fn planning(builder: &'a Builder) -> Self {
        Self(Planning(builder, Device::Cpu))
    }

    pub(crate) fn is_planning(self) -> bool {
        matches!(self.0, Planning(..))
    }

    /// Whether looking at a result's elements costs nothing.
    pub(crate) fn can_peek(self) -> bool {
        matches!(self.0, Cpu(_))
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
        match self.0 {
            Cpu(allocator) | Cuda(allocator) => allocator,
            Planning(builder, _) => Allocator::Pool(builder.pool),
        }
    }

    /// Where its primitives run.
    #[inline]
    pub fn device(self) -> Device {
        match self.0 {
            Cpu(_) => Device::Cpu,
            Cuda(allocator) => allocator.device(),
            Planning(_, device) => device,
        }
    }

    /// A new contiguous array, to which `value` is broadcast and cast.
    pub fn fill(self, dtype: DType, shape: &[usize], value: Operand) -> Result<Array> {
        check_fits(value, dtype)?;
        let layout = Layout::contiguous(shape)?;
        match self.0 {
            Cpu(allocator) => cpu::copy(allocator, dtype, value, layout),
            _ => self.map(MapOp::Copy, dtype, &[value], layout),
        }
    }

    /// An elementwise primitive, anywhere but on the CPU at once.
    #[inline(never)]
    fn map(self, op: MapOp, dtype: DType, operands: &[Operand], layout: Layout) -> Result<Array> {
        match self.0 {
            Planning(builder, device) => builder.map(device, op, dtype, operands, layout),
            _ => tenure_cuda::map(self.allocator(), op, dtype, operands, layout),
        }
    }

    /// `x` as `dtype`: itself if it already is.
    pub(crate) fn cast(self, x: &Array, dtype: DType) -> Result<Array> {
        if x.dtype() == dtype { Ok(x.clone()) } else { self.fill(dtype, x.shape(), x.into()) }
    }

    /// `x` as `dtype` and in row-major order: itself if it already is.
    pub(crate) fn dense(self, x: &Array, dtype: DType) -> Result<Array> {
        if x.layout().is_contiguous() {
            self.cast(x, dtype)
        } else {
            self.fill(dtype, x.shape(), x.into())
        }
    }

    /// `x` with its elements, for an operation whose shape depends on them. A plan that has asked
    /// for this holds for one run.
    pub(crate) fn elements(self, x: &Array) -> Result<Array> {
        match self.0 {
            Cpu(_) | Cuda(_) => Ok(x.clone()),
            Planning(builder, _) => builder.force(x),
        }
    }

    /// Undoes [`Self::elements`], for an array that was made at once.
    fn constant(self, x: Array) -> Array {
        match self.0 {
            Cpu(_) | Cuda(_) => x,
            Planning(builder, _) => builder.constant(x),
        }
    }

    /// Fails, now or when the plan runs, if an element of `x` breaks the `rule`.
    pub(crate) fn check(self, x: &Array, rule: &'static Rule) -> Result<()> {
        let values = [self.dense(x, DType::Float64)?].into_iter().collect();
        self.launch(Primitive::Check(rule), values, &[], NO_STREAM).map(drop)
    }

    /// `x`, as a constant to any gradient.
    pub(crate) fn stop_gradient(self, x: &Array) -> Result<Array> {
        match self.0 {
            Cpu(_) | Cuda(_) => Ok(x.clone()),
            Planning(builder, _) => {
                Ok(builder.mark(Marker::Stop, slice::from_ref(x), 1)?.remove(0))
            }
        }
    }

    pub(crate) fn ramp(
        self,
        dtype: DType,
        len: usize,
        start: Number,
        step: Number,
    ) -> Result<Array> {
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
        self.draw(Primitive::Random(from), Inputs::new(), dtype, shape, stream)
    }

    /// As with every elementwise primitive, the result need not be row-major.
    #[inline]
    pub(crate) fn unary(self, op: UnaryOp, dtype: DType, x: &Array) -> Result<Array> {
        match self.0 {
            Cpu(allocator) => cpu::unary(allocator, op, dtype, x),
            _ => self.map(MapOp::Unary(op), dtype, &[x.into()], x.layout().dense()?),
        }
    }

    /// Broadcasts `a` and `b` together, converts them to `dtype`, and applies `op`.
    #[inline(always)]
    pub(crate) fn binary(
        self,
        op: BinaryOp,
        dtype: DType,
        a: Operand,
        b: Operand,
    ) -> Result<Array> {
        let layout = common_layout(dtype, a, b)?;
        match self.0 {
            Cpu(allocator) => cpu::binary(allocator, op, dtype, &[a, b], layout),
            _ => self.map(MapOp::Binary(op), dtype, &[a, b], layout),
        }
    }

    /// As [`Self::binary`], with a boolean result.
    pub(crate) fn compare(
        self,
        op: CompareOp,
        dtype: DType,
        a: Operand,
        b: Operand,
    ) -> Result<Array> {
        let layout = common_layout(dtype, a, b)?;
        match self.0 {
            Cpu(allocator) => cpu::compare(allocator, op, dtype, &[a, b], layout),
            _ => self.map(MapOp::Compare(op), dtype, &[a, b], layout),
        }
    }

    pub(crate) fn select(
        self,
        dtype: DType,
        condition: &Array,
        a: Operand,
        b: Operand,
    ) -> Result<Array> {
        let shape = shape::broadcast(condition.shape(), common_layout(dtype, a, b)?.shape())?;
        let (operands, layout) = ([condition.into(), a, b], Layout::contiguous(&shape)?);
        match self.0 {
            Cpu(allocator) => cpu::select(allocator, dtype, &operands, layout),
            _ => self.map(MapOp::Select, dtype, &operands, layout),
        }
    }

    /// Reduces `axes`, in the widened form of `dtype`, to an array of `shape`.
    pub(crate) fn reduce(
        self,
        op: ReduceOp,
        dtype: DType,
        x: &Array,
        axes: &[usize],
        shape: &[usize],
    ) -> Result<Array> {
        match self.0 {
            Cpu(allocator) => {
                cpu::reduce(allocator, op, dtype, x, axes, Layout::contiguous(shape)?)
            }
            _ => self.apply(
                Primitive::Reduce { op, axes: axes.into() },
                &[x],
                dtype.widened(),
                shape,
            ),
        }
    }

    pub(crate) fn arg_reduce(
        self,
        end: Extremum,
        x: &Array,
        axes: &[usize],
        shape: &[usize],
    ) -> Result<Array> {
        match self.0 {
            Cpu(allocator) => cpu::arg_reduce(allocator, end, x, axes, Layout::contiguous(shape)?),
            _ => self.apply(
                Primitive::ArgReduce { end, axes: axes.into() },
                &[x],
                DType::Int64,
                shape,
            ),
        }
    }

    /// See [`cpu::matmul`].
    pub(crate) fn matmul(self, a: &Array, b: &Array, shape: &[usize]) -> Result<Array> {
        match self.0 {
            Cpu(allocator) => {
                cpu::matmul(allocator, a, b, Epilogue::default(), Layout::contiguous(shape)?)
            }
            _ => self.apply(Primitive::Matmul, &[a, b], a.dtype(), shape),
        }
    }

    pub(crate) fn concat(
        self,
        dtype: DType,
        parts: &[Array],
        axis: usize,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(Primitive::Concat { axis }, parts.into(), dtype, shape, NO_STREAM)
    }

    pub(crate) fn take(
        self,
        x: &Array,
        axis: usize,
        indices: &Array,
        shape: &[usize],
    ) -> Result<Array> {
        self.apply(Primitive::Take { axis }, &[x, indices], x.dtype(), shape)
    }

    /// `x` in row-major order, with `value` broadcast and cast into the `part` of that layout. If
    /// this is the only reference to `x`, there is no copy.
    pub(crate) fn update(self, x: Array, part: &Layout, value: Operand) -> Result<Array> {
        let (dtype, layout) = (x.dtype(), x.layout().dense()?);
        let value = match value {
            Operand::Array(value) => value.clone(),
            number => self.fill(dtype, &[], number)?,
        };
        let value = value.view(value.layout().broadcast_to(part.shape())?);
        let inputs = [x, value].into_iter().collect();
        self.draw(
            Primitive::Update { part: part.clone() },
            inputs,
            dtype,
            layout.shape(),
            NO_STREAM,
        )
    }

    /// A primitive that draws nothing and has one result.
    fn apply(
        self,
        primitive: Primitive,
        inputs: &[&Array],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(primitive, inputs.iter().copied().cloned().collect(), dtype, shape, NO_STREAM)
    }

    /// A primitive that has one result.
    fn draw(
        self,
        primitive: Primitive,
        inputs: Inputs,
        dtype: DType,
        shape: &[usize],
        stream: Stream,
    ) -> Result<Array> {
        Ok(self
            .launch(primitive, inputs, &[(dtype, Layout::contiguous(shape)?)], stream)?
            .remove(0))
    }

    fn launch(
        self,
        primitive: Primitive,
        inputs: Inputs,
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        match self.0 {
            Cpu(allocator) | Cuda(allocator) => primitive.run(allocator, inputs, results, stream),
            Planning(builder, device) => builder.launch(device, primitive, inputs, results),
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
