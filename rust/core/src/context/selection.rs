//! The primitives behind indexing by arrays, running totals and random choices.

use tenure_cpu::{self as cpu, Stream};
use tenure_ir::{DType, Device, Layout, ReduceOp, Result, cancel};
use tenure_memory::Array;

use super::{Context, Mode};
use crate::primitive::{Inputs, NO_STREAM, Primitive};

impl Context<'_> {
    /// The first `len` of `positions`, as an `int64` array.
    pub(crate) fn positions(
        self,
        len: usize,
        positions: impl Iterator<Item = usize>,
    ) -> Result<Array> {
        let layout = Layout::contiguous(&[len])?;
        if matches!(self.0, Mode::Planning(builder, _) if builder.is_trial()) {
            return Ok(Array::placeholder(0, DType::Int64, self.device(), layout));
        }
        let cx = self.eager()?;
        let array = Array::build(cx.on(Device::Cpu)?.allocator(), DType::Int64, layout, |out| {
            cancel::chunks_mut(bytemuck::cast_slice_mut(out))
                .flatten()
                .zip(positions)
                .for_each(|(out, position)| *out = position as u64);
            Ok(())
        });
        Ok(self.constant(cx.transfer(&array?, cx.device())?))
    }

    /// See [`cpu::offsets`].
    pub(crate) fn offsets(
        self,
        indices: &Array,
        axis: usize,
        along: (usize, isize),
    ) -> Result<Array> {
        self.apply(Primitive::Offsets { axis, along }, &[indices], DType::Int64, indices.shape())
    }

    /// See [`cpu::gather`]. The result has the axes of `offsets`, and then those of `slab`.
    pub(crate) fn gather(self, x: &Array, slab: &Layout, offsets: &Array) -> Result<Array> {
        let shape = [offsets.shape(), slab.shape()].concat();
        self.apply(Primitive::Gather, &[&x.view(slab.clone()), offsets], x.dtype(), &shape)
    }

    /// As [`Self::update`], by [`cpu::scatter`]. `values` has the shape that a gather would give.
    pub(crate) fn scatter(
        self,
        x: Array,
        slab: &Layout,
        offsets: &Array,
        values: &Array,
        add: bool,
    ) -> Result<Array> {
        let (dtype, layout) = (x.dtype(), x.layout().dense()?);
        let inputs = [x, offsets.clone(), self.dense(values, dtype)?].into_iter().collect();
        self.draw(
            Primitive::Scatter { slab: slab.clone(), add },
            inputs,
            dtype,
            layout.shape(),
            NO_STREAM,
        )
    }

    /// The coordinates of the nonzero elements of `x`, which has an axis: an array for each axis.
    pub(crate) fn nonzero(self, x: &Array) -> Result<Vec<Array>> {
        let mask = self.elements(&self.dense(x, DType::Bool)?)?;
        let find = if self.device() == Device::Cpu { cpu::nonzero } else { tenure_cuda::nonzero };
        let rows = self.constant(find(self.eager()?.allocator(), &mask)?);
        Ok((0..x.rank())
            .map(|axis| rows.view(rows.layout().narrow(0, axis, 1).permute(&[1])))
            .collect())
    }

    /// Accumulates along `axis`, in the widened form of `dtype`.
    pub(crate) fn scan(self, op: ReduceOp, dtype: DType, x: &Array, axis: usize) -> Result<Array> {
        self.apply(Primitive::Scan { op, axis }, &[x], dtype.widened(), x.shape())
    }

    pub(crate) fn integers(
        self,
        stream: Stream,
        low: i64,
        count: u64,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(Primitive::Integers { low, count }, Inputs::new(), dtype, shape, stream)
    }

    pub(crate) fn permutation(self, stream: Stream, len: usize) -> Result<Array> {
        self.draw(Primitive::Permutation, Inputs::new(), DType::Int64, &[len], stream)
    }

    /// See [`cpu::categorical`].
    pub(crate) fn categorical(
        self,
        stream: Stream,
        totals: Array,
        count: usize,
        shape: &[usize],
    ) -> Result<Array> {
        let inputs = [totals].into_iter().collect();
        self.draw(Primitive::Categorical { count }, inputs, DType::Int64, shape, stream)
    }
}
