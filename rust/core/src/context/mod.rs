//! The primitives, as operations call them. This is the only way from an operation to a back end.

mod factorization;
mod network;
mod selection;
mod sorting;

use tenure_cpu as cpu;
use tenure_ir::{
    BinaryOp, CompareOp, DType, Distribution, Extremum, Layout, Number, ReduceOp, Result, UnaryOp,
    shape,
};
use tenure_memory::{Allocator, Array};

use crate::Operand;

/// What a call runs with. Java passes it in, since no native thread-local can be trusted to
/// belong to the calling virtual thread.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    allocator: Allocator<'a>,
}

impl<'a> Context<'a> {
    /// A context whose new arrays come from `allocator`.
    #[inline]
    pub fn new(allocator: Allocator<'a>) -> Self {
        Self { allocator }
    }

    /// Where new arrays come from.
    #[inline]
    pub fn allocator(self) -> Allocator<'a> {
        self.allocator
    }

    /// A new contiguous array, to which `value` is broadcast and cast.
    pub fn fill(self, dtype: DType, shape: &[usize], value: Operand) -> Result<Array> {
        check_fits(value, dtype)?;
        cpu::copy(self.allocator, dtype, value, Layout::contiguous(shape)?)
    }

    /// The value of `x` in new storage. What `x` repeats by broadcasting is still stored once.
    pub fn duplicate(self, x: &Array) -> Result<Array> {
        let repeated = (0..x.rank()).filter(|&i| x.layout().strides()[i] == 0 && x.shape()[i] > 1);
        let distinct = x.view(repeated.fold(x.layout().clone(), |part, i| part.narrow(i, 0, 1)));
        let copy = self.fill(x.dtype(), distinct.shape(), (&distinct).into())?;
        Ok(copy.view(copy.layout().broadcast_to(x.shape())?))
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

    pub(crate) fn ramp(
        self,
        dtype: DType,
        len: usize,
        start: Number,
        step: Number,
    ) -> Result<Array> {
        cpu::ramp(self.allocator, dtype, len, start, step)
    }

    /// A draw from a stream that [`Generator::draw`](crate::Generator) has given.
    pub(crate) fn random(
        self,
        stream: cpu::Stream,
        from: Distribution,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::random(self.allocator, stream, from, dtype, Layout::contiguous(shape)?)
    }

    #[inline]
    pub(crate) fn unary(self, op: UnaryOp, dtype: DType, x: &Array) -> Result<Array> {
        cpu::unary(self.allocator, op, dtype, x)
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
        cpu::binary(self.allocator, op, dtype, &[a, b], common_layout(dtype, a, b)?)
    }

    /// As [`Self::binary`], with a boolean result.
    pub(crate) fn compare(
        self,
        op: CompareOp,
        dtype: DType,
        a: Operand,
        b: Operand,
    ) -> Result<Array> {
        cpu::compare(self.allocator, op, dtype, &[a, b], common_layout(dtype, a, b)?)
    }

    pub(crate) fn select(
        self,
        dtype: DType,
        condition: &Array,
        a: Operand,
        b: Operand,
    ) -> Result<Array> {
        let shape = shape::broadcast(condition.shape(), common_layout(dtype, a, b)?.shape())?;
        cpu::select(self.allocator, dtype, &[condition.into(), a, b], Layout::contiguous(&shape)?)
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
        cpu::reduce(self.allocator, op, dtype, x, axes, Layout::contiguous(shape)?)
    }

    pub(crate) fn arg_reduce(
        self,
        end: Extremum,
        x: &Array,
        axes: &[usize],
        shape: &[usize],
    ) -> Result<Array> {
        cpu::arg_reduce(self.allocator, end, x, axes, Layout::contiguous(shape)?)
    }

    /// See [`cpu::matmul`].
    pub(crate) fn matmul(self, a: &Array, b: &Array, shape: &[usize]) -> Result<Array> {
        cpu::matmul(self.allocator, a, b, Layout::contiguous(shape)?)
    }

    pub(crate) fn concat(
        self,
        dtype: DType,
        parts: &[Array],
        axis: usize,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::concat(self.allocator, dtype, parts, axis, Layout::contiguous(shape)?)
    }

    pub(crate) fn take(
        self,
        x: &Array,
        axis: usize,
        indices: &Array,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::take(self.allocator, x, axis, indices, Layout::contiguous(shape)?)
    }

    /// Broadcasts and casts `value` into the part `target` of `storage`.
    pub(crate) fn write(
        self,
        storage: &mut [u8],
        dtype: DType,
        target: &Layout,
        value: Operand,
    ) -> Result<()> {
        check_fits(value, dtype)?;
        cpu::write(self.allocator, storage, dtype, target, value)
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
