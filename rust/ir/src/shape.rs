//! Checking shapes and axes that come from users, and broadcasting shapes together.

use std::fmt;

use smallvec::SmallVec;

use crate::{Result, ensure, error};

/// The most axes that an array can have, as in NumPy 2.
pub const MAX_RANK: usize = 64;

/// Sizes or axis numbers, one per axis.
pub type Dims = SmallVec<[usize; 4]>;

/// Prints a list as Python prints a tuple: `()`, `(3,)`, `(2, 3)`.
pub struct Tuple<'a, T>(pub &'a [T]);

impl<T: fmt::Display> fmt::Display for Tuple<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items: Vec<String> = self.0.iter().map(T::to_string).collect();
        write!(f, "({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
    }
}

/// Checks that no size is negative.
pub fn from_sizes(sizes: &[i64]) -> Result<Dims> {
    let negative = |_| error!(Shape, "shape {} has a negative size", Tuple(sizes));
    sizes.iter().map(|&size| usize::try_from(size).map_err(negative)).collect()
}

/// Resolves an axis that may count from the end.
pub fn axis(axis: i64, rank: usize) -> Result<usize> {
    wrap(axis, rank)
        .ok_or_else(|| error!(Shape, "axis {axis} is out of range for an array of rank {rank}"))
}

/// Resolves several axes, which must differ, and keeps their order.
pub fn axes(list: &[i64], rank: usize) -> Result<Dims> {
    let mut resolved = Dims::new();
    for &given in list {
        let axis = axis(given, rank)?;
        ensure!(!resolved.contains(&axis), Shape, "axis {axis} is repeated in {}", Tuple(list));
        resolved.push(axis);
    }
    Ok(resolved)
}

/// Resolves a position along an axis, which may count from the end.
#[inline]
pub fn position(index: i64, axis: usize, size: usize) -> Result<usize> {
    wrap(index, size).ok_or_else(|| {
        error!(Index, "index {index} is out of range for axis {axis} of size {size}")
    })
}

#[inline]
pub(crate) fn wrap(index: i64, size: usize) -> Option<usize> {
    let from_start = if index < 0 { index + size as i64 } else { index };
    usize::try_from(from_start).ok().filter(|&index| index < size)
}

/// The shape to which both broadcast.
pub fn broadcast(a: &[usize], b: &[usize]) -> Result<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Dims::from_slice(long);
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *size == 1 {
            *size = other;
        }
        ensure!(
            other == *size || other == 1,
            Shape,
            "cannot broadcast {} with {}: counted from the last axis, sizes must be equal or 1",
            Tuple(a),
            Tuple(b)
        );
    }
    Ok(shape)
}

/// The permutation that undoes `order`.
pub fn inverse(order: &[usize]) -> Dims {
    let mut back = Dims::from_slice(order);
    order.iter().enumerate().for_each(|(place, &axis)| back[axis] = place);
    back
}
