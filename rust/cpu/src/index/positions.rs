//! Arrays of integers, checked as positions along an axis.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_backend::{Scratch, errors};
use tenure_ir::{DType, Result, cancel, shape};
use tenure_memory::{Allocator, Array};

use crate::access::copy::{read_all, read_scratch};
use crate::access::source::{Source, elements};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost};

/// An array of any integers, which are to be taken as positions.
#[derive(Clone, Copy)]
pub(super) struct Indices<'a>(pub(super) &'a Array);

impl<'a> Indices<'a> {
    fn source(self) -> Source<'a> {
        Source::of(self.0, DType::Int64)
    }

    fn is_ready(self) -> bool {
        self.0.dtype().size() == size_of::<i64>() && self.0.layout().is_contiguous()
    }

    /// The declaration of [`Self::with_checked`].
    pub(super) fn scratch(self) -> Scratch {
        match self.is_ready() {
            true => Scratch::default(),
            false => Scratch::of([self.0.size() * size_of::<i64>()])
                .with(read_scratch(&self.source(), self.0.size())),
        }
    }

    /// Checks them against an `axis` of size `dim`, and calls `work` with them. See [`from_start`].
    pub(super) fn with_checked<T>(
        self,
        allocator: Allocator,
        (axis, dim): (usize, usize),
        work: impl FnOnce(&[i64]) -> Result<T>,
    ) -> Result<T> {
        let mut copy;
        let indices = if self.is_ready() {
            elements(self.0)
        } else {
            copy = allocator.scratch(self.0.size() * size_of::<i64>())?;
            read_all(allocator, &self.source(), 0, &mut copy)?;
            cast_slice(&copy)
        };
        self.check(indices, axis, dim)?;
        work(indices)
    }

    fn check(self, indices: &[i64], axis: usize, dim: usize) -> Result<()> {
        let unsigned = self.0.dtype() == DType::UInt64;
        let (least, stray) = (if unsigned { 0 } else { -(dim as i64) }, AtomicBool::new(false));
        let look = |run: &[i64]| {
            let outside = |any, &index: &i64| any | (index < least) | (index >= dim as i64);
            if vectorize(
                #[inline(always)]
                |_| run.iter().fold(false, outside),
            ) {
                stray.store(true, Relaxed);
            }
        };
        match indices.len() {
            ..=cancel::STEP => look(indices),
            len => tasks::for_each(Cost(150).threads(len), indices.chunks(cancel::STEP), look),
        }
        for &index in cancel::chunks(indices).take_while(|_| stray.load(Relaxed)).flatten() {
            if unsigned && index < 0 {
                return Err(errors::index(index as u64, axis, dim));
            }
            shape::position(index, axis, dim)?;
        }
        Ok(())
    }
}

/// The position that a checked `index` stands for, which may count from the end.
#[inline(always)]
pub(super) fn from_start(index: i64, dim: usize) -> usize {
    (index + (index >> 63 & dim as i64)) as usize
}

/// The `int64` offsets of `indices` along an `axis` of the given size and stride.
pub fn offsets<M: Mode>(
    mode: M,
    indices: &Array,
    axis: usize,
    (dim, stride): (usize, isize),
) -> Outcome<M> {
    let (layout, indices) = (indices.layout().dense()?, Indices(indices));
    let declare = || read_scratch(&indices.source(), indices.0.size());
    mode.build(DType::Int64, layout, declare, |allocator, out| {
        read_all(allocator, &indices.source(), 0, out)?;
        let out = cast_slice_mut::<_, i64>(out);
        indices.check(out, axis, dim)?;
        tasks::for_each(Cost(200).threads(out.len()), out.chunks_mut(cancel::STEP), |run| {
            vectorize(
                #[inline(always)]
                move |_| {
                    run.iter_mut().for_each(|x| *x = from_start(*x, dim) as i64 * stride as i64)
                },
            );
        });
        Ok(())
    })
}
