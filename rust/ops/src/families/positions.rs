//! Making the integer arrays that index others.

use tenure_ir::{DType, Device, Dims, Layout, Measurement, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::arithmetic::floor_divide;
use super::manipulation::{flatten, stack};
use super::stacking::atleast_1d;
use super::views::spread;
use crate::operation::{Arrays, operations};
use crate::{Context, Sizes};

operations!(
    /// Gives the `int64` row-major positions of the nonzero elements.
    #[java(method)]
    #[takes(complex)]
    pub fn flatnonzero(cx: Context, x: &Array) -> Result<Array> {
        Ok(cx.nonzero(&flatten(cx, x)?)?.remove(0))
    }

    /// Gives an `int64` matrix with a row for each nonzero element, which holds its coordinates.
    #[java(method)]
    #[takes(complex)]
    pub fn argwhere(cx: Context, x: &Array) -> Result<Array> {
        let rows =
            cx.measure(Measurement::Nonzero, &cx.dense(&atleast_1d(cx, x)?, DType::Bool)?)?;
        Ok(rows.view(rows.layout().narrow(0, 0, x.rank()).permute(&[1, 0])))
    }

    /// Turns row-major positions in an array of this `shape` into coordinates: an `int64` array for
    /// each axis. Negative positions count from the end.
    #[java(method)]
    pub fn unravel_index(cx: Context, indices: &Array, shape: Sizes) -> Result<Arrays> {
        let layout = Layout::contiguous(&shape::from_sizes(shape.0)?)?;
        let mut rest = offsets(cx, indices, 0, (layout.size(), 1))?;
        let coordinate = |(axis, &stride): (usize, &isize)| {
            if axis + 1 == layout.rank() {
                return Ok(rest.clone());
            }
            let whole = floor_divide(cx, (&rest).into(), (stride as i64).into())?;
            rest = cx.fused(&whole, |cx| cx.sub(&rest, &cx.mul(&whole, stride as i64)?))?;
            Ok(whole)
        };
        layout.strides().iter().enumerate().map(coordinate).collect()
    }

    /// Undoes `unravelIndex`. The `coordinates` broadcast together, and negative ones count from the
    /// end of their axis.
    #[java(function)]
    pub fn ravel_multi_index(cx: Context, coordinates: &[Array], shape: Sizes) -> Result<Array> {
        let layout = Layout::contiguous(&shape::from_sizes(shape.0)?)?;
        let unmatched =
            || error!(Shape, "shape {} does not have {} axes", Tuple(shape.0), coordinates.len());
        (coordinates.len() == layout.rank()).then_some(()).ok_or_else(unmatched)?;
        let parts = coordinates.iter().zip(layout.axes()).enumerate();
        let parts = parts.map(|(axis, (x, along))| offsets(cx, x, axis, along));
        parts
            .reduce(|sum, part| cx.add(&sum?, &part?))
            .unwrap_or_else(|| cx.fill(DType::Int64, &[], 0.into()))
    }

    /// Gives each of `vectors` an axis of its own, so that together they index every combination of
    /// their positions. A boolean vector stands for the positions where it is true.
    #[java(function)]
    pub fn ix(cx: Context, vectors: &[Array]) -> Result<Arrays> {
        ensure!(vectors.len() <= shape::MAX_RANK, Shape, "{} vectors are too many", vectors.len());
        let line = |(axis, x): (usize, &Array)| {
            ensure!(
                x.rank() == 1,
                Shape,
                "array {axis} must be a vector, not shape {}",
                Tuple(x.shape())
            );
            let x = if x.dtype() == DType::Bool { flatnonzero(cx, x)? } else { x.clone() };
            along(cx, &x, axis, vectors.len())
        };
        vectors.iter().enumerate().map(line).collect()
    }

    /// Makes the `int64` coordinates of every element of an array of this `shape`. A new first axis
    /// has those for each axis.
    #[java(function)]
    pub fn indices(cx: Context, device: Option<Device>, shape: Sizes) -> Result<Array> {
        let (cx, sizes) = (cx.placed(device)?, shape::from_sizes(shape.0)?);
        let whole = Layout::contiguous(&[&[sizes.len()], &sizes[..]].concat())?;
        if whole.size() == 0 {
            return cx.fill(DType::Int64, whole.shape(), 0.into());
        }
        let grid = |axis: usize| {
            spread(&along(cx, &cx.count_to(sizes[axis])?, axis, sizes.len())?, &sizes)
        };
        stack(cx, &(0..sizes.len()).map(grid).collect::<Result<Vec<_>>>()?, 0)
    }

    /// Makes the `int64` coordinates of the main diagonal of an array with `rank` axes of size `n`: a
    /// vector for each axis.
    #[java(function)]
    pub fn diag_indices(
        cx: Context,
        device: Option<Device>,
        n: i64,
        #[default(2)] rank: i32,
    ) -> Result<Arrays> {
        ensure!((0..=shape::MAX_RANK as i32).contains(&rank), Argument, "no array has rank {rank}");
        Ok(vec![cx.placed(device)?.count_to(shape::from_sizes(&[n])?[0])?; rank as usize])
    }

    /// Makes two `int64` vectors: the rows and the columns of what `triu` keeps of a matrix. That is
    /// square unless `columns` is given.
    #[java(function)]
    pub fn triu_indices(
        cx: Context,
        device: Option<Device>,
        rows: i64,
        #[default(0)] k: i64,
        columns: Option<i64>,
    ) -> Result<Arrays> {
        triangle(cx.placed(device)?, [rows, columns.unwrap_or(rows)], k, true)
    }

    /// As `triuIndices`, for what `tril` keeps.
    #[java(function)]
    pub fn tril_indices(
        cx: Context,
        device: Option<Device>,
        rows: i64,
        #[default(0)] k: i64,
        columns: Option<i64>,
    ) -> Result<Arrays> {
        triangle(cx.placed(device)?, [rows, columns.unwrap_or(rows)], k.saturating_add(1), false)
    }
);

/// Checks `positions` along an axis of this size, and multiplies them by its stride.
pub(super) fn offsets(
    cx: Context,
    positions: &Array,
    axis: usize,
    along: (usize, isize),
) -> Result<Array> {
    ensure!(
        positions.dtype().is_integer(),
        DType,
        "positions must be integers, not {}",
        positions.dtype()
    );
    cx.offsets(positions, axis, along)
}

/// A vector along one of so many axes.
fn along(cx: Context, x: &Array, axis: usize, rank: usize) -> Result<Array> {
    let mut sizes = Dims::from_elem(1, rank);
    sizes[axis] = x.size();
    cx.reshape(x, &sizes)
}

/// The coordinates from the `k`th diagonal upwards, or else those below it.
fn triangle(cx: Context, sizes: [i64; 2], k: i64, is_upper: bool) -> Result<Arrays> {
    Layout::contiguous(&shape::from_sizes(&sizes)?)?;
    let [rows, columns] = sizes;
    let k = k.clamp(-rows, columns);
    // Between these rows, the diagonal crosses the matrix.
    let (first, end) = ((-k).clamp(0, rows), (columns - k).clamp(0, rows));
    let crossed = i128::from(end - first) * i128::from(first + end - 1 + 2 * k) / 2;
    let below = crossed as i64 + (rows - end) * columns;
    let count = if is_upper { rows * columns - below } else { below } as usize;
    let runs = (if is_upper { 0..end } else { first..rows }).map(|row| {
        let edge = (row + k).clamp(0, columns);
        (row, if is_upper { edge..columns } else { 0..edge })
    });
    let down = runs.clone().flat_map(|(row, run)| run.map(move |_| row));
    Ok(vec![
        cx.table(DType::Int64, &[count], down)?,
        cx.table(DType::Int64, &[count], runs.flat_map(|(_, run)| run))?,
    ])
}
