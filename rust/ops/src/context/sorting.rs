//! The primitives that order, search and count elements.

use tenure_backend::{Outputs, backend};
use tenure_ir::{DType, Dims, Extremum, Layout, Measurement, Primitive, Result, Stream};
use tenure_memory::Array;

use super::Context;

impl Context<'_> {
    /// Sorts the last axis, stably and with NaN last.
    pub(crate) fn sort(self, x: &Array, descending: bool) -> Result<Array> {
        self.apply(
            Primitive::Sort { descending },
            &[self.dense(x, x.dtype())?],
            x.dtype(),
            x.shape(),
        )
    }

    /// As [`Self::sort`], ascending. If some `places` are named, it need be right only at each of
    /// them, at the one after each, and at the last.
    pub(crate) fn sort_at(self, x: &Array, places: Option<&[usize]>) -> Result<Array> {
        let x = self.dense(x, x.dtype())?;
        let places = places.filter(|_| !self.is_planning());
        let partitioned =
            places.and_then(|places| backend(self.device).partition(self.allocator(), &x, places));
        partitioned.unwrap_or_else(|| self.sort(&x, false))
    }

    /// The positions from which [`Self::sort`] takes its elements.
    pub fn argsort(self, x: &Array, descending: bool) -> Result<Array> {
        self.apply(
            Primitive::Argsort { descending },
            &[self.dense(x, x.dtype())?],
            DType::Int64,
            x.shape(),
        )
    }

    /// See `top_k` in `tenure-cpu`. The last axis has at least `k` elements.
    pub(crate) fn top_k(self, end: Extremum, x: &Array, k: usize) -> Result<Outputs> {
        let mut shape = Dims::from_slice(x.shape());
        shape[x.rank() - 1] = k;
        let (layout, inputs) = (Layout::contiguous(&shape)?, [self.dense(x, x.dtype())?]);
        let results = [(x.dtype(), layout.clone()), (DType::Int64, layout)];
        self.launch(Primitive::TopK(end), &inputs, &results, Stream::default())
    }

    /// See `search_sorted` in `tenure-cpu`. Both operands are converted to `dtype`.
    pub(crate) fn search_sorted(
        self,
        dtype: DType,
        sorted: &Array,
        values: &Array,
        count_ties: bool,
    ) -> Result<Array> {
        let inputs = [self.dense(sorted, dtype)?, self.dense(values, dtype)?];
        self.apply(Primitive::SearchSorted { count_ties }, &inputs, DType::Int64, values.shape())
    }

    /// See `run_bounds` in `tenure-cpu`.
    pub(crate) fn run_bounds(self, sorted: &Array) -> Result<Array> {
        self.measure(Measurement::RunBounds, &self.dense(sorted, sorted.dtype())?)
    }

    /// See `run_numbers` in `tenure-cpu`.
    pub(crate) fn run_numbers(
        self,
        positions: &Array,
        bounds: &Array,
        shape: &[usize],
    ) -> Result<Array> {
        self.apply(Primitive::RunNumbers, &[positions.clone(), bounds.clone()], DType::Int64, shape)
    }

    /// See `bincount` in `tenure-cpu`.
    pub(crate) fn bincount(
        self,
        x: &Array,
        weights: Option<&Array>,
        least: usize,
    ) -> Result<Array> {
        let bins = self.dense(x, DType::Int64)?;
        // The kernel lengthens its result as need be, which only a plan could not follow.
        if let (Some(weights), true) = (weights, self.can_peek()) {
            let inputs = [bins, self.dense(weights, DType::Float64)?];
            return self.apply(Primitive::Bincount, &inputs, DType::Float64, &[least]);
        }
        let counts = self.measure(Measurement::Bincount { least }, &bins)?;
        let Some(weights) = weights else { return Ok(counts) };
        // The sums are a primitive, so that they have a gradient.
        let inputs = [bins, self.dense(weights, DType::Float64)?];
        self.apply(Primitive::Bincount, &inputs, DType::Float64, counts.shape())
    }
}
