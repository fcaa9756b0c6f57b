//! Where the elements of an array lie in its storage.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::shape::MAX_RANK;
use crate::{Dims, Result, Tuple, ensure, error};

/// Steps in elements, one per axis. A step may be negative (reversed) or zero (broadcast).
pub type Strides = SmallVec<[isize; 4]>;

/// The most elements in an array. Their bytes, in any dtype, then fit an `isize`.
const MAX_SIZE: usize = isize::MAX as usize / 8;

/// A shape, with the strides and the offset that place it in storage.
///
/// Every method that derives one layout from another addresses no element that the first did not.
///
/// It is a shared pointer. A result usually has its operand's layout, and passing the parts by
/// value would take longer than all the rest of a small operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(Shared);

/// A scalar has no parts of its own, which spares every whole reduction an allocation.
#[derive(Clone, Debug, Eq)]
struct Shared(Option<Arc<Parts>>);

impl Deref for Shared {
    type Target = Parts;

    #[inline(always)]
    fn deref(&self) -> &Parts {
        static PARTS: Parts = SCALAR;
        self.0.as_deref().unwrap_or(&PARTS)
    }
}

impl PartialEq for Shared {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq::<Parts>(&**self, &**other) || **self == **other
    }
}

impl Hash for Layout {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.shape(), self.strides(), self.offset()).hash(state);
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Parts {
    shape: Dims,
    strides: Strides,
    offset: usize,
    // Derived from the above, and kept because every operation asks.
    size: usize,
    contiguous: bool,
}

const SCALAR: Parts = Parts {
    shape: Dims::new_const(),
    strides: Strides::new_const(),
    offset: 0,
    size: 1,
    contiguous: true,
};

impl Layout {
    /// The row-major layout of `shape`. Fails if the shape is beyond any array.
    #[inline]
    pub fn contiguous(shape: &[usize]) -> Result<Self> {
        if shape.is_empty() { Ok(Self(Shared(None))) } else { Self::with_axes(shape) }
    }

    fn with_axes(shape: &[usize]) -> Result<Self> {
        check_size(shape)?;
        let mut shared = Arc::new(SCALAR);
        let (parts, mut span) = (Arc::get_mut(&mut shared).expect("it is new"), 1usize);
        for &dim in shape {
            parts.shape.push(dim);
            parts.strides.push(0);
        }
        for (stride, &dim) in parts.strides.iter_mut().zip(shape).rev() {
            *stride = span as isize;
            span *= dim.max(1);
            parts.size *= dim;
        }
        Ok(Self(Shared(Some(shared))))
    }

    /// The row-major layout of the same shape.
    #[inline]
    pub fn dense(&self) -> Result<Self> {
        if self.is_contiguous() && self.offset() == 0 && self.size() > 0 {
            Ok(self.clone())
        } else {
            Self::contiguous(self.shape())
        }
    }

    /// A layout from its parts. The shape must have passed [`Self::contiguous`], or be part of
    /// one that has.
    #[inline]
    pub fn strided(shape: Dims, strides: Strides, offset: usize) -> Self {
        assert_eq!(shape.len(), strides.len());
        let (mut size, mut contiguous) = (1, true);
        for (&dim, &stride) in shape.iter().zip(&strides).rev() {
            contiguous &= dim == 1 || stride == size as isize;
            size *= dim;
        }
        // An empty layout has no first element, and its offset must not point past the storage.
        let offset = if size == 0 { 0 } else { offset };
        let contiguous = contiguous || size == 0;
        Self(Shared(Some(Arc::new(Parts { shape, strides, offset, size, contiguous }))))
    }

    /// Where its parts begin in memory, with the counts of their references. Nothing is read.
    #[inline(always)]
    pub fn address(&self) -> *const u8 {
        (&raw const *self.0).cast::<u8>().wrapping_sub(2 * size_of::<usize>())
    }

    /// The size of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// The step along each axis.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.0.strides
    }

    /// Where the first element lies.
    #[inline]
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The number of axes.
    #[inline]
    pub fn rank(&self) -> usize {
        self.0.shape.len()
    }

    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Whether the elements follow each other in row-major order.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.0.contiguous
    }

    /// Whether one stored element stands for several.
    pub fn repeats_elements(&self) -> bool {
        self.axes().any(|(dim, stride)| dim > 1 && stride == 0)
    }

    /// Whether two positions may lie in one place: if it repeats elements, or is sliding windows.
    #[inline]
    pub fn overlaps(&self) -> bool {
        let steps = || self.axes().filter(|axis| axis.0 > 1).map(|(n, by)| (n, by.unsigned_abs()));
        // Each step must pass all that the other axes with no longer steps can reach.
        let is_crossed = |(dim, step): (usize, usize)| {
            let finer = steps().filter(|axis| axis.1 <= step);
            finer.map(|(dim, step)| (dim - 1) * step).sum::<usize>() >= dim * step
        };
        !self.is_contiguous() && steps().any(is_crossed)
    }

    /// Where the parts of these complex elements lie. A new last axis has the two of each.
    pub fn pairs(&self) -> Self {
        let shape = self.0.shape.iter().copied().chain([2]).collect();
        let strides = self.0.strides.iter().map(|stride| stride.wrapping_mul(2)).chain([1]);
        Self::strided(shape, strides.collect(), 2 * self.0.offset)
    }

    /// Undoes [`Self::pairs`], if the pairs of the last axis lie as complex elements do.
    pub fn unpaired(&self) -> Option<Self> {
        let (&2, shape) = self.0.shape.split_last()? else { return None };
        let (&step, strides) = self.0.strides.split_last()?;
        let is_even = shape.iter().zip(strides).all(|(&dim, stride)| dim == 1 || stride % 2 == 0);
        (self.size() == 0 || (step == 1 && is_even && self.0.offset.is_multiple_of(2))).then(|| {
            Self::strided(shape.into(), strides.iter().map(|n| n / 2).collect(), self.0.offset / 2)
        })
    }

    /// Its distinct elements: each axis that repeats one is cut to its first position.
    pub fn distinct(&self) -> Self {
        let repeated = (0..self.rank()).filter(|&i| self.strides()[i] == 0 && self.shape()[i] > 1);
        repeated.fold(self.clone(), |part, axis| part.narrow(axis, 0, 1))
    }

    /// The size and stride of each axis.
    #[inline]
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.0.shape.iter().copied().zip(self.0.strides.iter().copied())
    }

    /// Where the element lies that comes `index`th in row-major order.
    #[inline]
    pub fn position(&self, mut index: usize) -> usize {
        if self.0.contiguous {
            return self.0.offset + index;
        }
        let mut position = self.0.offset as isize;
        for (dim, stride) in self.axes().rev() {
            position += (index % dim) as isize * stride;
            index /= dim;
        }
        position as usize
    }

    /// The given axes in the given order. Any axis left out stays at its first position.
    pub fn permute(&self, axes: &[usize]) -> Self {
        let shape = axes.iter().map(|&axis| self.0.shape[axis]).collect();
        let strides = axes.iter().map(|&axis| self.0.strides[axis]).collect();
        Self::strided(shape, strides, self.0.offset)
    }

    /// The part from `start`, of `len` positions, along one axis.
    pub fn narrow(&self, axis: usize, start: usize, len: usize) -> Self {
        assert!(start + len <= self.0.shape[axis]);
        let mut shape = self.0.shape.clone();
        shape[axis] = len;
        let offset = self.0.offset.wrapping_add_signed(start as isize * self.0.strides[axis]);
        Self::strided(shape, self.0.strides.clone(), offset)
    }

    /// The elements whose positions are equal on every axis, of which there must be one.
    pub fn diagonal(&self) -> Self {
        let len = self.0.shape.iter().copied().min().expect("an axis");
        Self::strided(smallvec![len], smallvec![self.0.strides.iter().sum()], self.0.offset)
    }

    /// The same pattern of elements, `by` positions further on.
    pub fn shifted(&self, by: isize) -> Self {
        if by == 0 {
            return self.clone();
        }
        Self::strided(
            self.0.shape.clone(),
            self.0.strides.clone(),
            self.0.offset.wrapping_add_signed(by),
        )
    }

    /// Whether it is all of `size` stored elements, in order.
    #[inline]
    pub fn covers(&self, size: usize) -> bool {
        self.is_contiguous() && self.offset() == 0 && self.size() == size
    }

    /// What `view` would pick from a row-major copy of these elements, picked from where they lie.
    /// `None` if no strides can express that.
    pub fn compose(&self, view: &Self) -> Option<Self> {
        if self.is_contiguous() || view.size() == 0 {
            return Some(view.shifted(self.offset() as isize));
        }
        let merged = self.merged();
        let coordinates = |mut index: usize| {
            let mut digits: Strides = smallvec![0; merged.rank()];
            for (digit, &dim) in digits.iter_mut().zip(merged.shape()).rev() {
                (*digit, index) = ((index % dim) as isize, index / dim);
            }
            digits
        };
        // Each axis of the view moves along a line, and together they must never wrap round.
        let origin = coordinates(view.offset());
        let (mut low, mut high, mut strides) = (origin.clone(), origin.clone(), Strides::new());
        for (dim, stride) in view.axes() {
            let next =
                coordinates(view.offset().wrapping_add_signed(if dim > 1 { stride } else { 0 }));
            let mut step = 0;
            for axis in 0..merged.rank() {
                let moved = next[axis] - origin[axis];
                let end = if moved < 0 { &mut low[axis] } else { &mut high[axis] };
                *end = end.checked_add(moved.checked_mul(dim as isize - 1)?)?;
                step += moved * merged.strides()[axis];
            }
            strides.push(step);
        }
        let inside = |axis: usize| low[axis] >= 0 && high[axis] < merged.shape()[axis] as isize;
        let first = merged.position(view.offset());
        (0..merged.rank()).all(inside).then(|| Self::strided(view.0.shape.clone(), strides, first))
    }

    /// The same elements, repeated to fill `shape`.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        if self.shape() == shape {
            return Ok(self.clone());
        }
        check_size(shape)?;
        Ok(Self::strided(Dims::from_slice(shape), self.strides_over(shape)?, self.0.offset))
    }

    /// [`Self::broadcast_to`] and then [`Self::merged`], for the `shape` of some other layout.
    pub fn merged_over(&self, shape: &[usize]) -> Result<Self> {
        Ok(Self::merge(shape.iter().copied().zip(self.strides_over(shape)?), self.0.offset))
    }

    #[inline]
    fn strides_over(&self, shape: &[usize]) -> Result<Strides> {
        let mismatch =
            || error!(Shape, "cannot broadcast {} to {}", Tuple(&self.0.shape), Tuple(shape));
        let added = shape.len().checked_sub(self.rank()).ok_or_else(mismatch)?;
        let mut strides: Strides = smallvec![0; shape.len()];
        for (axis, (dim, stride)) in (added..).zip(self.axes()) {
            if dim == shape[axis] {
                strides[axis] = stride;
            } else if dim != 1 {
                return Err(mismatch());
            }
        }
        Ok(strides)
    }

    /// The order in which to read the axes so as to follow memory, and the resulting `columns`.
    pub fn reduction_order(&self, axes: &[usize]) -> (Dims, usize) {
        let step = |axis: usize| match (self.shape()[axis], self.strides()[axis]) {
            (1, _) | (_, 0) => usize::MAX,
            (_, stride) => stride.unsigned_abs(),
        };
        let mut reduced = Dims::from_slice(axes);
        reduced.sort_by_key(|&axis| Reverse(step(axis)));
        let finest = reduced.last().map_or(usize::MAX, |&axis| step(axis));

        // Trailing kept axes that step more finely than any reduced one become the columns.
        let kept: Dims = (0..self.rank()).filter(|axis| !axes.contains(axis)).collect();
        let is_column = |&&axis: &&usize| step(axis) < finest || self.shape()[axis] == 1;
        let (outer, inner) =
            kept.split_at(kept.len() - kept.iter().rev().take_while(is_column).count());
        let columns = inner.iter().map(|&axis| self.shape()[axis]).product();
        (outer.iter().chain(&reduced).chain(inner).copied().collect(), columns)
    }

    /// The same elements in the same order under as few axes as possible, and at least one.
    pub fn merged(&self) -> Self {
        Self::merge(self.axes(), self.0.offset)
    }

    #[inline]
    fn merge(axes: impl Iterator<Item = (usize, isize)>, offset: usize) -> Self {
        let (mut shape, mut strides) = (Dims::new(), Strides::new());
        for (dim, stride) in axes.filter(|&(dim, _)| dim != 1) {
            match (shape.last_mut(), strides.last_mut()) {
                (Some(outer), Some(step)) if *step == stride * dim as isize => {
                    (*outer, *step) = (*outer * dim, stride);
                }
                _ => {
                    shape.push(dim);
                    strides.push(stride);
                }
            }
        }
        if shape.is_empty() {
            (shape, strides) = (smallvec![1], smallvec![1]);
        }
        Self::strided(shape, strides, offset)
    }

    /// The same elements in the same order under the shape of `target`, which is row-major and
    /// of equal size. `None` if no strides can express that, so that it takes a copy.
    pub fn reshape(&self, target: &Self) -> Option<Self> {
        assert_eq!(self.0.size, target.0.size);
        if self.0.contiguous && self.0.offset == target.0.offset {
            return Some(target.clone());
        }
        let mut strides = target.0.strides.clone();
        if !self.0.contiguous {
            // Each merged axis must split exactly into a run of the new ones.
            let merged = self.merged();
            let mut old = merged.axes().rev();
            let (mut left, mut step) = (1, 0);
            for (stride, &dim) in strides.iter_mut().zip(&target.0.shape).rev() {
                if left == 1 && dim != 1 {
                    (left, step) = old.next()?;
                }
                if left % dim != 0 {
                    return None;
                }
                *stride = step;
                (left, step) = (left / dim, step * dim as isize);
            }
        }
        Some(Self::strided(target.0.shape.clone(), strides, self.0.offset))
    }
}

#[inline]
fn check_size(shape: &[usize]) -> Result<()> {
    check_rank(shape.len())?;
    let span = shape.iter().fold(1usize, |span, &dim| span.saturating_mul(dim.max(1)));
    ensure!(span <= MAX_SIZE, Shape, "shape {} has too many elements", Tuple(shape));
    Ok(())
}

#[inline]
pub(crate) fn check_rank(rank: usize) -> Result<()> {
    ensure!(rank <= MAX_RANK, Shape, "an array can have {MAX_RANK} axes at most, not {rank}");
    Ok(())
}
