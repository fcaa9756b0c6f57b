//! Selecting parts of an array.

use smallvec::SmallVec;
use tenure_ir::{
    BinaryOp, DType, Dims, Extremum, Index, Layout, Number, Primitive, Result, Tuple, ensure, shape,
};
use tenure_memory::Array;

use super::manipulation::along;
use super::promotion::common_dtype;
use super::views::spread;
use crate::operation::{Arrays, operations};
use crate::selection::Selection;
use crate::{Context, Operand, Selector, update};

operations!(
    /// Selects a part as NumPy's brackets do. Positions, slices with any step, new axes and an
    /// ellipsis, as in `"1:, ::-1, None"`, share storage. Integer arrays, boolean masks and a
    /// single element are copied.
    #[java(method)]
    #[takes(complex)]
    pub fn get(cx: Context, x: &Array, index: &[Selector]) -> Result<Array> {
        if index.len() == x.rank()
            && cx.can_peek()
            && let Some(position) = one_position(x, index)
        {
            let (width, scalar) = (x.dtype().size(), Layout::contiguous(&[])?);
            return Array::build(cx.allocator(), x.dtype(), scalar, |out| {
                out.copy_from_slice(&x.storage()[position * width..][..width]);
                Ok(())
            });
        }
        if let Some(indices) = Selector::all_basic(index) {
            return Ok(x.view(x.layout().index(&indices)?));
        }
        if let [Selector::Array(mask)] = index
            && let Some(masks) = cx.masks(x, mask)
        {
            return masks.read(cx.allocator(), x, mask);
        }
        match along_one_axis(x, index) {
            Some((0, positions, _)) if index.len() == 1 => take(cx, x, positions, Some(0)),
            Some((axis, positions, slices)) => {
                take(cx, &x.view(x.layout().index(&slices)?), positions, Some(axis))
            }
            None => Selection::new(cx, x.layout(), index)?.read(cx, x),
        }
    }

    /// Picks the positions in the integer array `indices` along `axis`, which the axes of
    /// `indices` replace. Without an axis, it picks from the flattened array. Negative positions
    /// count from the end.
    #[java(method)]
    #[takes(complex)]
    pub fn take(cx: Context, x: &Array, indices: &Array, axis: Option<i32>) -> Result<Array> {
        ensure!(
            indices.dtype().is_integer(),
            DType,
            "indices must be integers, not {}",
            indices.dtype()
        );
        let (x, axis) = along(cx, x, axis)?;
        let (before, after) = (&x.shape()[..axis], &x.shape()[axis + 1..]);
        let sizes: Dims = before.iter().chain(indices.shape()).chain(after).copied().collect();
        cx.take(&x, axis, indices, &sizes)
    }

    /// Picks, for each element of the integer array `indices`, the element at that position along
    /// `axis`. The two have the same rank, and their other axes broadcast. It undoes `argsort`.
    #[java(method)]
    #[takes(complex)]
    pub fn take_along_axis(
        cx: Context,
        x: &Array,
        indices: &Array,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        get(cx, x, &along_axis(cx, x, indices, axis)?)
    }

    /// Gives a copy with `values` added to the part that `index` selects. Unlike `set`, it adds once
    /// for each time that a position is repeated, as NumPy's `add.at` does.
    #[java(method)]
    #[takes(complex)]
    pub fn add_at(cx: Context, x: &Array, index: &[Selector], values: Operand) -> Result<Array> {
        let dtype = common_dtype(x.into(), values);
        // A boolean sum is true if its count is not zero.
        let sums = cx.fill(
            if dtype == DType::Bool { DType::Int64 } else { dtype.widened() },
            x.shape(),
            x.into(),
        )?;
        cx.cast(&update::scattered(cx, sums, index, values, true)?, dtype)
    }

    /// Gives a copy in which the part that `index` selects is `values`, broadcast and cast. It is
    /// `set` without the change to the array itself. Of repeated positions, the last wins.
    #[java(method)]
    #[takes(complex)]
    pub fn set_at(cx: Context, x: &Array, index: &[Selector], values: Operand) -> Result<Array> {
        update::updated(cx, x, index, values)
    }

    /// Gives a copy with each of `values` added where `takeAlongAxis` would read for `indices`. The
    /// sums are made in a fixed order.
    #[java(method)]
    #[takes(complex)]
    pub fn scatter_add(
        cx: Context,
        x: &Array,
        indices: &Array,
        values: Operand,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        add_at(cx, x, &along_axis(cx, x, indices, axis)?, values)
    }

    /// Gives a copy with `values` written where `takeAlongAxis` would read for `indices`. Of repeated
    /// positions, the last wins.
    #[java(method)]
    #[takes(complex)]
    pub fn put_along_axis(
        cx: Context,
        x: &Array,
        indices: &Array,
        values: Operand,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        set_at(cx, x, &along_axis(cx, x, indices, axis)?, values)
    }

    /// As `scatterAdd`, but each element becomes the greatest of itself and its `values`, or NaN if
    /// one is. It gives the maximum of each group, as NumPy's `maximum.at` does.
    #[java(method)]
    pub fn scatter_max(
        cx: Context,
        x: &Array,
        indices: &Array,
        values: Operand,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        scatter_extreme(cx, Extremum::Max, x, &along_axis(cx, x, indices, axis)?, values)
    }

    /// As `scatterMax`, with the least.
    #[java(method)]
    pub fn scatter_min(
        cx: Context,
        x: &Array,
        indices: &Array,
        values: Operand,
        #[default(-1)] axis: i32,
    ) -> Result<Array> {
        scatter_extreme(cx, Extremum::Min, x, &along_axis(cx, x, indices, axis)?, values)
    }

    /// Gives a list with an `int64` array for each axis: the coordinates of the nonzero elements, in
    /// row-major order.
    #[java(method)]
    #[takes(complex)]
    pub fn nonzero(cx: Context, x: &Array) -> Result<Arrays> {
        ensure!(x.rank() > 0, Shape, "an array of rank 0 has no coordinates. Flatten it first.");
        cx.nonzero(x)
    }
);

fn scatter_extreme(
    cx: Context,
    end: Extremum,
    x: &Array,
    index: &[Selector],
    values: Operand,
) -> Result<Array> {
    let (dtype, wide) = (common_dtype(x.into(), values), common_dtype(x.into(), values).widened());
    let places = match index {
        [Selector::Array(indices)] => cx.offsets(indices, 0, (x.size(), 1))?,
        _ => get(cx, &cx.reshape(&cx.count_to(x.size())?, x.shape())?, index)?,
    };
    let values = cx.dense(&spread(&cx.array_of(dtype, values)?, places.shape())?, wide)?;
    if places.size() == 0 {
        return cx.cast(x, dtype);
    }
    let inputs = [cx.dense(&places, DType::Int64)?, cx.stop_gradient(&values)?];
    let winners = cx.apply_on_host(Primitive::Winners(end), &inputs, DType::Int64, x.shape())?;
    let op = if end == Extremum::Max { BinaryOp::Maximum } else { BinaryOp::Minimum };
    let best = cx.binary(op, dtype, x.into(), (&take(cx, &values, &winners, None)?).into())?;
    cx.select(dtype, &cx.less(&winners, 0)?, x.into(), (&best).into())
}

/// Where the element lies that an `index` of valid positions alone selects. A copy of it is as quick
/// as a view, and does not stand in the way of the next write.
#[inline]
fn one_position(x: &Array, index: &[Selector]) -> Option<usize> {
    let first = (x.rank() > 0).then(|| x.layout().offset())?;
    index.iter().zip(x.layout().axes()).try_fold(first, |position, (item, (dim, stride))| {
        let &Selector::Basic(Index::At(at)) = item else { return None };
        Some(position.wrapping_add_signed(shape::position(at, 0, dim).ok()? as isize * stride))
    })
}

/// For an `index` of one integer array among slices: its axis, that array, and the slices with a
/// whole one in its place.
fn along_one_axis<'a>(
    x: &Array,
    index: &'a [Selector],
) -> Option<(i32, &'a Array, SmallVec<[Index; 4]>)> {
    let (mut found, mut slices, mut axis) = (None, SmallVec::new(), 0);
    for item in index {
        slices.push(match item {
            Selector::Basic(slice @ Index::Slice { .. }) => *slice,
            Selector::Basic(Index::Ellipsis) => {
                axis += x.rank() as i32 - index.len() as i32;
                Index::Ellipsis
            }
            Selector::Array(array) if array.dtype().is_integer() && found.is_none() => {
                found = Some((axis, array));
                Index::Slice { start: None, stop: None, step: 1 }
            }
            _ => return None,
        });
        axis += 1;
    }
    found.filter(|_| x.rank() > 0).map(|(axis, array)| (axis, array, slices))
}

/// The index that takes `indices` along `axis`, and every position along the other axes.
fn along_axis(cx: Context, x: &Array, indices: &Array, axis: i32) -> Result<Vec<Selector>> {
    let axis = shape::axis(axis.into(), x.rank())?;
    ensure!(
        indices.dtype().is_integer(),
        DType,
        "indices must be integers, not {}",
        indices.dtype()
    );
    ensure!(
        indices.rank() == x.rank(),
        Shape,
        "indices of shape {} need as many axes as {}",
        Tuple(indices.shape()),
        Tuple(x.shape())
    );
    let selects_nothing =
        indices.size() == 0 || (0..x.rank()).any(|n| n != axis && x.shape()[n] == 0);
    let item = |n: usize| {
        let mut sizes = Dims::from_elem(1, x.rank());
        sizes[n] = x.shape()[n];
        if n == axis {
            Ok(indices.clone())
        } else if selects_nothing {
            let zero = cx.fill(DType::Int64, &[], Number::Int(0).into())?;
            Ok(zero.view(zero.layout().broadcast_to(&sizes)?))
        } else {
            cx.reshape(&cx.ramp(DType::Int64, sizes[n], Number::Int(0), Number::Int(1))?, &sizes)
        }
    };
    (0..x.rank()).map(|n| item(n).map(Selector::Array)).collect()
}
