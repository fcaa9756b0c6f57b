//! Joining and cutting arrays in NumPy's everyday ways, and adding or removing parts.

use std::iter::repeat_n;

use tenure_ir::{DType, Dims, Number, Result, Tuple, ensure, shape};
use tenure_memory::Array;

use super::indexing::take;
use super::manipulation::{along, check_count, concat, flatten, views};
use super::promotion::common_dtype;
use super::views::{moved, narrow, resized, spread, with_axis};
use crate::operation::{Arrays, operations};
use crate::{ArrayOrLong, Context, Operand, Selector, update};

operations!(
    /// Gives an array of rank 0 one axis, and leaves any other as it is. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn atleast_1d(cx: Context, x: &Array) -> Result<Array> {
        with_rank(cx, x, 1)
    }

    /// Adds leading axes of size 1 until there are two. It shares storage.
    #[java(method)]
    #[takes(complex)]
    pub fn atleast_2d(cx: Context, x: &Array) -> Result<Array> {
        with_rank(cx, x, 2)
    }

    /// As `atleast2d`, and then adds a last axis of size 1 if there are only two.
    #[java(method)]
    #[takes(complex)]
    pub fn atleast_3d(cx: Context, x: &Array) -> Result<Array> {
        if x.rank() >= 3 { Ok(x.clone()) } else { with_axis(&with_rank(cx, x, 2)?, 2) }
    }

    /// Joins `arrays` one below another, along axis 0. A vector is a row.
    #[java(function)]
    #[takes(complex)]
    pub fn vstack(cx: Context, arrays: &[Array]) -> Result<Array> {
        join_as(cx, arrays, atleast_2d, 0)
    }

    /// Joins `arrays` side by side, along axis 1. Vectors are joined end to end.
    #[java(function)]
    #[takes(complex)]
    pub fn hstack(cx: Context, arrays: &[Array]) -> Result<Array> {
        join_as(cx, arrays, atleast_1d, arrays.first().is_some_and(|x| x.rank() > 1).into())
    }

    /// Joins `arrays` side by side, along axis 1. A vector is a column.
    #[java(function)]
    #[takes(complex)]
    pub fn column_stack(cx: Context, arrays: &[Array]) -> Result<Array> {
        join_as(
            cx,
            arrays,
            |cx, x| if x.rank() < 2 { cx.reshape(x, &[x.size(), 1]) } else { Ok(x.clone()) },
            1,
        )
    }

    /// Joins `arrays` along axis 2, as the channels of an image. Each goes through `atleast3d`.
    #[java(function)]
    #[takes(complex)]
    pub fn dstack(cx: Context, arrays: &[Array]) -> Result<Array> {
        join_as(cx, arrays, atleast_3d, 2)
    }

    /// Flattens `arrays` and joins them into one vector. It is `concat` with no axis.
    #[java(function)]
    #[takes(complex)]
    pub fn concat_flat(cx: Context, arrays: &[Array]) -> Result<Array> {
        join_as(cx, arrays, flatten, 0)
    }

    /// Gives a copy with `values` joined to the end of `axis`. Without an axis, both are flattened.
    #[java(method)]
    #[takes(complex)]
    pub fn append(cx: Context, x: &Array, values: Operand, axis: Option<i32>) -> Result<Array> {
        let parts = [x.clone(), cx.array_of(common_dtype(x.into(), values), values)?];
        axis.map_or_else(|| concat_flat(cx, &parts), |axis| concat(cx, &parts, axis))
    }

    /// Gives a copy without some `positions` along `axis`, or by default along the flattened array.
    /// They are one position, an integer array, or a boolean mask.
    #[java(method)]
    #[takes(complex)]
    pub fn delete(
        cx: Context,
        x: &Array,
        positions: ArrayOrLong,
        axis: Option<i32>,
    ) -> Result<Array> {
        let (x, axis) = along(cx, x, axis)?;
        let len = x.shape()[axis];
        if let Operand::Number(Number::Int(position)) = positions {
            let at = shape::position(position, axis, len)?;
            return cx
                .join(&[narrow(&x, axis, 0, at), narrow(&x, axis, at + 1, len - at - 1)], axis);
        }
        let positions = cx.array_of(positions.dtype(), positions)?;
        take(cx, &x, &all_but(cx, len, positions)?, Some(axis as i32))
    }

    /// Gives a copy with `values` put before some `positions` along `axis`, or by default along the
    /// flattened array. The values are broadcast, and converted to the array's dtype.
    ///
    /// One position takes any number of parts. An integer vector takes one part for each.
    #[java(method)]
    #[takes(complex)]
    pub fn insert(
        cx: Context,
        x: &Array,
        positions: ArrayOrLong,
        values: Operand,
        axis: Option<i32>,
    ) -> Result<Array> {
        let ((x, axis), dtype) = (along(cx, x, axis)?, positions.dtype());
        ensure!(dtype.is_integer(), DType, "the positions must be integers, not {dtype}");
        ensure!(
            positions.shape().len() <= 1,
            Shape,
            "the positions must be a vector, not shape {}",
            Tuple(positions.shape())
        );
        let (len, values) =
            (x.shape()[axis], cx.cast(&cx.array_of(x.dtype(), values)?, x.dtype())?);
        let mut values = with_rank(cx, &values, x.rank())?;
        if positions.shape().is_empty() {
            values = moved(&values, 0, axis);
        }
        let count = match *positions.shape() {
            [] | [1] => values.shape()[axis],
            _ => positions.shape()[0],
        };
        let values = spread(&values, &resized(&x, axis, count))?;
        let place = |at: i64| match at == len as i64 {
            true => Ok(len),
            false => shape::position(at, axis, len),
        };
        let given = match positions {
            Operand::Array(positions) => cx.read(positions)?,
            Operand::Number(position) => vec![position.identity().1.cast_signed()],
        };
        if let [at] = given[..] {
            let at = place(at)?;
            return cx
                .join(&[narrow(&x, axis, 0, at), values, narrow(&x, axis, at, len - at)], axis);
        }
        cx.allocator().pool().admit(2 * size_of_val(&given[..]))?;
        let places = given.iter().zip(len..).map(|(&at, source)| Ok((place(at)?, source)));
        let mut places = places.collect::<Result<Vec<_>>>()?;
        places.sort_unstable();
        let (both, mut next) = (cx.join(&[x, values], axis)?, 0);
        if both.size() == 0 {
            return Ok(both);
        }
        let sources = places
            .into_iter()
            .chain([(len, 0)])
            .flat_map(|(at, source)| (std::mem::replace(&mut next, at)..at).chain([source]));
        take(cx, &both, &cx.positions(len + count, sources)?, Some(axis as i32))
    }

    /// As `split`, but the size need not divide. The first sections are then one longer than the rest.
    #[java(method)]
    #[takes(complex)]
    pub fn array_split(
        cx: Context,
        x: &Array,
        sections: i32,
        #[default(0)] axis: i32,
    ) -> Result<Arrays> {
        ensure!(sections > 0, Argument, "there must be 1 section or more, not {sections}");
        let (axis, count) = (shape::axis(axis.into(), x.rank())?, sections as usize);
        let (each, longer) = (x.shape()[axis] / count, x.shape()[axis] % count);
        check_count(count)?;
        views(cx, count, |n| {
            Ok(narrow(x, axis, n * each + n.min(longer), each + usize::from(n < longer)))
        })
    }
);

/// `x` with leading axes of size 1, so that it has this `rank` at least.
fn with_rank(cx: Context, x: &Array, rank: usize) -> Result<Array> {
    let added = repeat_n(1, rank.saturating_sub(x.rank()));
    cx.reshape(x, &Dims::from_iter(added.chain(x.shape().iter().copied())))
}

fn join_as(
    cx: Context,
    arrays: &[Array],
    shaped: fn(Context, &Array) -> Result<Array>,
    axis: i32,
) -> Result<Array> {
    concat(cx, &views(cx, arrays.len(), |n| shaped(cx, &arrays[n]))?, axis)
}

/// The positions below `len` that `index` does not select.
fn all_but(cx: Context, len: usize, index: Array) -> Result<Array> {
    let all = cx.fill(DType::Bool, &[len], 1.into())?;
    let kept = update::updated(cx, &all, &[Selector::Array(index)], 0.into())?;
    Ok(cx.nonzero(&kept)?.remove(0))
}
