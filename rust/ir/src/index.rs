//! NumPy's basic indexing, which turns one layout into another.

use crate::layout::check_rank;
use crate::{Dims, Layout, Result, Strides, Tuple, ensure, shape};

/// One item between the brackets of a NumPy index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    /// One position, which drops its axis.
    At(i64),
    /// `start:stop:step`.
    Slice {
        /// The first position, by default the end at which `step` begins.
        start: Option<i64>,
        /// The position before which to stop, by default past the other end.
        stop: Option<i64>,
        /// The distance between positions.
        step: i64,
    },
    /// `None`: a new axis of size 1.
    NewAxis,
    /// `...`: all the axes that the other items leave.
    Ellipsis,
}

impl Layout {
    /// Where an element lies in the storage, if `index` has a valid position for each axis.
    #[inline(always)]
    pub fn locate(&self, index: &[i64]) -> Option<usize> {
        let mut position = (index.len() == self.rank()).then_some(self.offset())?;
        for (&at, (dim, stride)) in index.iter().zip(self.axes()) {
            position = position.wrapping_add_signed(shape::wrap(at, dim)? as isize * stride);
        }
        Some(position)
    }

    /// The part that `indices` select.
    pub fn index(&self, indices: &[Index]) -> Result<Self> {
        let count = |test: fn(&Index) -> bool| indices.iter().filter(|index| test(index)).count();
        let used = count(|index| matches!(index, Index::At(_) | Index::Slice { .. }));
        ensure!(
            used <= self.rank(),
            Index,
            "{used} indices are too many for shape {}",
            Tuple(self.shape())
        );
        let ellipses = count(|index| *index == Index::Ellipsis);
        ensure!(ellipses <= 1, Index, "an index can have only one ellipsis");

        let mut axes = self.axes().enumerate();
        let (mut shape, mut strides) = (Dims::new(), Strides::new());
        let mut keep = |(dim, stride): (usize, isize)| {
            shape.push(dim);
            strides.push(stride);
        };
        let mut offset = self.offset() as isize;
        for &index in indices {
            match index {
                Index::NewAxis => keep((1, 0)),
                Index::Ellipsis => {
                    axes.by_ref().take(self.rank() - used).for_each(|axis| keep(axis.1))
                }
                Index::At(at) => {
                    let (axis, (dim, stride)) = axes.next().expect("the indices were counted");
                    offset += shape::position(at, axis, dim)? as isize * stride;
                }
                Index::Slice { start, stop, step } => {
                    let (_, (dim, stride)) = axes.next().expect("the indices were counted");
                    let (first, len) = resolve_slice(start, stop, step, dim as i64)?;
                    offset += first * stride;
                    // A step that is never taken may be too large to multiply.
                    keep((len, if len > 1 { stride * step as isize } else { stride }));
                }
            }
        }
        axes.for_each(|axis| keep(axis.1));
        check_rank(shape.len())?;
        Ok(Self::strided(shape, strides, offset as usize))
    }
}

/// The first position and the length of a slice, whose bounds are clamped as Python's are.
fn resolve_slice(
    start: Option<i64>,
    stop: Option<i64>,
    step: i64,
    dim: i64,
) -> Result<(isize, usize)> {
    ensure!(step != 0, Argument, "a slice's step cannot be zero");
    let (low, high) = if step > 0 { (0, dim) } else { (-1, dim - 1) };
    let clamp = |bound: i64| (if bound < 0 { bound + dim } else { bound }).clamp(low, high);
    let first = start.map_or(if step > 0 { low } else { high }, clamp);
    let end = stop.map_or(if step > 0 { high } else { low }, clamp);
    let distance = ((end - first) * step.signum()).max(0) as u64;
    let len = if step == 1 { distance } else { distance.div_ceil(step.unsigned_abs()) };
    Ok((first.max(0) as isize, len as usize))
}
