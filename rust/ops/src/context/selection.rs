//! The primitives behind indexing by arrays, running totals and random choices.

use std::slice;

use tenure_ir::{DType, Device, Layout, Measurement, Primitive, ReduceOp, Result, Stream, cancel};
use tenure_memory::Array;

use super::basic::{Context, Mode};

impl Context<'_> {
    /// The first `len` of `positions`, as an `int64` array.
    pub(crate) fn positions(
        self,
        len: usize,
        positions: impl Iterator<Item = usize>,
    ) -> Result<Array> {
        self.table(DType::Int64, &[len], positions.take(len).map(|position| position as u64))
    }

    /// An array of `dtype`, whose elements are all the `values`. They are computed on the host.
    pub fn table<T: bytemuck::Pod>(
        self,
        dtype: DType,
        shape: &[usize],
        values: impl Iterator<Item = T>,
    ) -> Result<Array> {
        let layout = Layout::contiguous(shape)?;
        if matches!(self.mode, Mode::Planning(builder) if builder.is_trial()) {
            return Ok(Array::placeholder(0, dtype, self.device(), layout));
        }
        let cx = self.eager()?;
        let array = Array::build(cx.on(Device::Cpu)?.allocator(), dtype, layout, |out| {
            let out = bytemuck::cast_slice_mut(out);
            // Driven from inside, nested iterators become plain loops.
            values.enumerate().for_each(|(n, value)| {
                if n.is_multiple_of(cancel::STEP) {
                    cancel::poll(cancel::STEP);
                }
                out[n] = value;
            });
            Ok(())
        });
        let array = cx.transfer(&array?, cx.device())?;
        Ok(if let Mode::Planning(builder) = self.mode { builder.constant(array) } else { array })
    }

    /// See `offsets` in `tenure-cpu`.
    pub(crate) fn offsets(
        self,
        indices: &Array,
        axis: usize,
        along: (usize, isize),
    ) -> Result<Array> {
        self.apply(
            Primitive::Offsets { axis, along },
            slice::from_ref(indices),
            DType::Int64,
            indices.shape(),
        )
    }

    /// See `gather` in `tenure-cpu`. The result has the axes of `offsets`, and then those of `slab`.
    pub fn gather(self, x: &Array, slab: &Layout, offsets: &Array) -> Result<Array> {
        let shape = [offsets.shape(), slab.shape()].concat();
        self.apply(Primitive::Gather, &[x.view(slab.clone()), offsets.clone()], x.dtype(), &shape)
    }

    /// As [`Self::update`], by `scatter` in `tenure-cpu`. `values` has the shape that a gather would give.
    pub fn scatter(
        self,
        x: Array,
        slab: &Layout,
        offsets: &Array,
        values: &Array,
        add: bool,
    ) -> Result<Array> {
        let inputs = [offsets.clone(), self.dense(values, x.dtype())?];
        self.write(Primitive::Scatter { slab: slab.clone(), add }, x, &inputs)
    }

    /// The coordinates of the nonzero elements of `x`, which has an axis: an array for each axis.
    pub(crate) fn nonzero(self, x: &Array) -> Result<Vec<Array>> {
        let rows = self.measure(Measurement::Nonzero, &self.dense(x, DType::Bool)?)?;
        Ok((0..x.rank())
            .map(|axis| rows.view(rows.layout().narrow(0, axis, 1).permute(&[1])))
            .collect())
    }

    /// Accumulates along `axis`, in the widened form of `dtype`.
    pub fn scan(self, op: ReduceOp, dtype: DType, x: &Array, axis: usize) -> Result<Array> {
        self.apply(Primitive::Scan { op, axis }, slice::from_ref(x), dtype.widened(), x.shape())
    }

    pub(crate) fn integers(
        self,
        stream: Stream,
        low: i64,
        count: u64,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(Primitive::Integers { low, count }, &[], dtype, shape, stream)
    }

    pub(crate) fn permutation(self, stream: Stream, len: usize) -> Result<Array> {
        self.draw(Primitive::Permutation, &[], DType::Int64, &[len], stream)
    }

    /// See `categorical` in `tenure-cpu`.
    pub(crate) fn categorical(
        self,
        stream: Stream,
        totals: Array,
        count: usize,
        shape: &[usize],
    ) -> Result<Array> {
        self.draw(Primitive::Categorical { count }, &[totals], DType::Int64, shape, stream)
    }
}
