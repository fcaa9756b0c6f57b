//! The primitives that order, search and count elements.

use tenure_cpu as cpu;
use tenure_ir::{DType, Dims, Extremum, Layout, Result};
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// Sorts the last axis, stably and with NaN last.
    pub(crate) fn sort(self, x: &Array, descending: bool) -> Result<Array> {
        cpu::sort(self.allocator, &self.dense(x, x.dtype())?, descending)
    }

    /// The positions from which [`Self::sort`] takes its elements.
    pub(crate) fn argsort(self, x: &Array, descending: bool) -> Result<Array> {
        cpu::argsort(self.allocator, &self.dense(x, x.dtype())?, descending)
    }

    /// See [`cpu::top_k`]. The last axis has at least `k` elements.
    pub(crate) fn top_k(self, end: Extremum, x: &Array, k: usize) -> Result<[Array; 2]> {
        let mut shape = Dims::from_slice(x.shape());
        shape[x.rank() - 1] = k;
        cpu::top_k(self.allocator, end, &self.dense(x, x.dtype())?, Layout::contiguous(&shape)?)
    }

    /// See [`cpu::search_sorted`]. Both operands are converted to `dtype`.
    pub(crate) fn search_sorted(
        self,
        dtype: DType,
        sorted: &Array,
        values: &Array,
        count_ties: bool,
    ) -> Result<Array> {
        let (sorted, values) = (self.dense(sorted, dtype)?, self.dense(values, dtype)?);
        cpu::search_sorted(self.allocator, &sorted, &values, count_ties)
    }

    /// See [`cpu::run_bounds`].
    pub(crate) fn run_bounds(self, sorted: &Array) -> Result<Array> {
        cpu::run_bounds(self.allocator, &self.dense(sorted, sorted.dtype())?)
    }

    /// See [`cpu::run_numbers`].
    pub(crate) fn run_numbers(
        self,
        positions: &Array,
        bounds: &Array,
        shape: &[usize],
    ) -> Result<Array> {
        cpu::run_numbers(self.allocator, positions, bounds, Layout::contiguous(shape)?)
    }

    /// See [`cpu::bincount`].
    pub(crate) fn bincount(
        self,
        x: &Array,
        weights: Option<&Array>,
        least: usize,
    ) -> Result<Array> {
        let weights = weights.map(|weights| self.dense(weights, DType::Float64)).transpose()?;
        cpu::bincount(self.allocator, &self.dense(x, DType::Int64)?, weights.as_ref(), least)
    }

    /// The first element, as a `float64`, that is `wanted`: for naming a bad argument.
    pub(crate) fn find(self, x: &Array, wanted: impl Fn(f64) -> bool) -> Result<Option<f64>> {
        let x = self.dense(x, DType::Float64)?;
        let values = bytemuck::cast_slice::<_, f64>(x.contiguous_bytes().expect("it is dense"));
        Ok(values.iter().copied().find(|&value| wanted(value)))
    }
}
