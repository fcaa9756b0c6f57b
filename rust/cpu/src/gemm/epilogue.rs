//! Elementwise work on each part of a product, while that part is still in the cache.

use std::ops::Range;

use bytemuck::{Pod, cast_slice_mut};
use tenure_memory::Array;

use super::matrix::SharedOutput;
use crate::elementwise::fused::pipeline::{Bound, Pipeline};

/// What is done in place to each part of a float product, as soon as that is complete: a pipeline
/// with its inputs, or nothing. The product is not empty, and is the pipeline's one output.
#[derive(Clone, Copy, Default)]
pub struct Epilogue<'a>(pub Option<(&'a Pipeline, &'a [Array])>);

pub(crate) struct BoundEpilogue<'a>(Option<Bound<'a>>);

impl<'a> Epilogue<'a> {
    /// The scratch that it needs for up to `len` elements at once.
    #[inline]
    pub(crate) fn scratch(self, len: usize) -> usize {
        self.0.map_or(0, |(pipeline, _)| pipeline.scratch_for(len))
    }

    #[inline(always)]
    pub(crate) fn bind(self) -> BoundEpilogue<'a> {
        let Some((pipeline, inputs)) = self.0 else { return BoundEpilogue(None) };
        BoundEpilogue(Some(pipeline.bind(inputs)))
    }
}

impl BoundEpilogue<'_> {
    /// Applies it to some `rows` and `columns` of a product that is `breadth` wide.
    ///
    /// # Safety
    ///
    /// No other thread may use those elements of `out` meanwhile.
    pub(crate) unsafe fn apply<T: Pod>(
        &self,
        out: &SharedOutput<T>,
        breadth: usize,
        rows: Range<usize>,
        columns: Range<usize>,
        scratch: &mut [u8],
    ) {
        let Some(pipeline) = &self.0 else { return };
        // Whole rows follow each other, and so make one run.
        let (runs, len) = match columns.len() == breadth {
            true => (1, rows.len() * breadth),
            false => (rows.len(), columns.len()),
        };
        for start in rows.take(runs).map(|row| row * breadth + columns.start) {
            // SAFETY: the caller vouches for these elements.
            let run = unsafe { out.part(start, len) };
            pipeline.evaluate(start, &mut [cast_slice_mut(run)], scratch);
        }
    }
}
