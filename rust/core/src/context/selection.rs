//! The primitives behind indexing by arrays, running totals and random choices.

use tenure_cpu::{self as cpu, Stream};
use tenure_ir::{DType, Layout, ReduceOp, Result};
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// The first `len` of `positions`, as an `int64` array.
    pub(crate) fn positions(
        self,
        len: usize,
        positions: impl Iterator<Item = usize>,
    ) -> Result<Array> {
        Array::build(self.allocator, DType::Int64, Layout::contiguous(&[len])?, |out| {
            bytemuck::cast_slice_mut(out)
                .iter_mut()
                .zip(positions)
                .for_each(|(out, position)| *out = position as u64);
            Ok(())
        })
    }

    /// See [`cpu::offsets`].
    pub(crate) fn offsets(
        self,
        indices: &Array,
        axis: usize,
        along: (usize, isize),
    ) -> Result<Array> {
        cpu::offsets(self.allocator, indices, axis, along)
    }

    /// See [`cpu::gather`]. The result has the axes of `offsets`, and then those of `slab`.
    pub(crate) fn gather(self, x: &Array, slab: &Layout, offsets: &Array) -> Result<Array> {
        cpu::gather(
            self.allocator,
            x,
            slab,
            offsets,
            Layout::contiguous(&[offsets.shape(), slab.shape()].concat())?,
        )
    }

    /// See [`cpu::scatter`].
    pub(crate) fn scatter(
        self,
        storage: &mut [u8],
        slab: &Layout,
        offsets: &Array,
        values: &Array,
        add: bool,
    ) {
        cpu::scatter(storage, slab, offsets, values, add);
    }

    /// The coordinates of the nonzero elements of `x`, which has an axis: an array for each axis.
    pub(crate) fn nonzero(self, x: &Array) -> Result<Vec<Array>> {
        let rows = cpu::nonzero(self.allocator, &self.dense(x, DType::Bool)?)?;
        Ok((0..x.rank())
            .map(|axis| rows.view(rows.layout().narrow(0, axis, 1).permute(&[1])))
            .collect())
    }

    /// Accumulates along `axis`, in the widened form of `dtype`.
    pub(crate) fn scan(self, op: ReduceOp, dtype: DType, x: &Array, axis: usize) -> Result<Array> {
        cpu::scan(self.allocator, op, dtype.widened(), x, axis)
    }

    pub(crate) fn integers(
        self,
        stream: Stream,
        low: i64,
        count: u64,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::integers(self.allocator, stream, low, count, dtype, Layout::contiguous(shape)?)
    }

    pub(crate) fn permutation(self, stream: Stream, len: usize) -> Result<Array> {
        cpu::permutation(self.allocator, stream, len)
    }

    /// See [`cpu::categorical`].
    pub(crate) fn categorical(
        self,
        stream: Stream,
        totals: &Array,
        count: usize,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::categorical(self.allocator, stream, totals, count, Layout::contiguous(shape)?)
    }
}
