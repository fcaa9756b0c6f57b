//! Putting elements in order, and searching those that are.

use tenure_ir::{BinaryOp, DType, Extremum, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::indexing::{take, take_along_axis};
use super::positions::flatnonzero;
use super::views::{narrow, swap_last};
use crate::operation::{Arrays, operations};
use crate::{Context, Operand};

operations!(
    /// Sorts along `axis`. Equal elements, such as 0.0 and -0.0, keep their order, and NaN comes
    /// last, also if `descending`.
    #[java(method)]
    pub fn sort(
        cx: Context,
        x: &Array,
        #[default(-1)] axis: i32,
        #[default(false)] descending: bool,
    ) -> Result<Array> {
        let axis = shape::axis(axis.into(), x.rank())?;
        Ok(swap_last(&cx.sort(&swap_last(x, axis), descending)?, axis))
    }

    /// Gives the `int64` positions along `axis` that sort it. Equal elements keep their order, and
    /// NaN comes last, also if `descending`.
    #[java(method)]
    pub fn argsort(
        cx: Context,
        x: &Array,
        #[default(-1)] axis: i32,
        #[default(false)] descending: bool,
    ) -> Result<Array> {
        let axis = shape::axis(axis.into(), x.rank())?;
        Ok(swap_last(&cx.argsort(&swap_last(x, axis), descending)?, axis))
    }

    /// Gives `int64` positions along `axis`, of which the `k`th is the one that `argsort` gives for an
    /// element of that value. Those of the lesser elements come before it, and those of the greater
    /// after it. It is quicker than sorting.
    #[java(method)]
    pub fn argpartition(cx: Context, x: &Array, k: i64, #[default(-1)] axis: i32) -> Result<Array> {
        let axis = shape::axis(axis.into(), x.rank())?;
        let (k, rows) =
            (shape::position(k, axis, x.shape()[axis])?, cx.dense(&swap_last(x, axis), x.dtype())?);
        let pivots = narrow(&cx.sort_at(&rows, Some(&[k]))?, x.rank() - 1, k, 1);
        let (is_number, has_number) = (cx.equal(&rows, &rows)?, cx.equal(&pivots, &pivots)?);
        // Each element gets 0, 1 or 2, and one pass sorts those.
        let sides = cx.fused(&rows, |cx| {
            let is_above = cx.or(&cx.less(&pivots, &rows)?, &cx.less(&is_number, &has_number)?)?;
            let is_below = cx.or(&cx.less(&rows, &pivots)?, &cx.less(&has_number, &is_number)?)?;
            let raised = cx.binary(BinaryOp::Add, DType::UInt8, (&is_above).into(), 1.into())?;
            cx.sub(&raised, &is_below)
        })?;
        if x.rank() == 1 && cx.fuses(x) {
            let group = |side: i64| flatnonzero(cx, &cx.equal(&sides, side)?);
            return cx.join(&[group(0)?, group(1)?, group(2)?], 0);
        }
        Ok(swap_last(&cx.argsort(&sides, false)?, axis))
    }

    /// Gives the `int64` positions along the last axis that sort by the last of `keys`, then among
    /// equals by the one before it, and so on. The keys have equal shapes.
    #[java(function)]
    pub fn lexsort(cx: Context, keys: &[Array]) -> Result<Array> {
        let (first, rest) =
            keys.split_first().ok_or_else(|| error!(Argument, "there must be at least one key"))?;
        rest.iter().try_fold(argsort(cx, first, -1, false)?, |order, key| {
            let (own, others) = (Tuple(key.shape()), Tuple(first.shape()));
            ensure!(own.0 == others.0, Shape, "keys of shapes {others} and {own} must be alike");
            let along = |x: &Array, order: &Array| match x.rank() {
                1 => take(cx, x, order, Some(0)),
                _ => take_along_axis(cx, x, order, -1),
            };
            along(&order, &cx.argsort(&along(key, &order)?, false)?)
        })
    }

    /// Picks the `k` greatest elements along `axis`, or the least unless `largest`. It gives two
    /// arrays: the elements, with the most extreme first, and their `int64` positions.
    ///
    /// The earlier of two equal elements wins. NaN counts as the greatest, as in PyTorch.
    #[java(method)]
    pub fn topk(
        cx: Context,
        x: &Array,
        k: i64,
        #[default(-1)] axis: i32,
        #[default(true)] largest: bool,
    ) -> Result<Arrays> {
        let axis = shape::axis(axis.into(), x.rank())?;
        let (len, shape) = (x.shape()[axis], Tuple(x.shape()));
        ensure!(
            (0..=len as i64).contains(&k),
            Argument,
            "cannot pick {k} elements along axis {axis} of shape {shape}: k must be from 0 to {len}"
        );
        let end = if largest { Extremum::Max } else { Extremum::Min };
        let parts = cx.top_k(end, &swap_last(x, axis), k as usize)?;
        Ok(parts.iter().map(|part| swap_last(part, axis)).collect())
    }

    /// Finds the `int64` position at which each of `values` would keep a sorted vector in order:
    /// before any equal elements if `side` is `"left"`, and after them if it is `"right"`.
    ///
    /// For a vector that is not sorted, `sorter` has the positions that sort it, from `argsort`.
    #[java(method)]
    pub fn searchsorted(
        cx: Context,
        x: &Array,
        values: Operand,
        #[default("left")] side: &str,
        sorter: Option<&Array>,
    ) -> Result<Array> {
        let shape = Tuple(x.shape());
        ensure!(x.rank() == 1, Shape, "the sorted array must have one axis, not shape {shape}");
        ensure!(
            matches!(side, "left" | "right"),
            Argument,
            "side must be \"left\" or \"right\", not {side:?}"
        );
        let sorted = match sorter {
            Some(sorter) => {
                let own = Tuple(sorter.shape());
                ensure!(own.0 == shape.0, Shape, "sorter must have shape {shape}, not {own}");
                take(cx, x, sorter, Some(0))?
            }
            None => x.clone(),
        };
        let values = cx.array_of(values.dtype(), values)?;
        cx.search_sorted(x.dtype().promote(values.dtype()), &sorted, &values, side == "right")
    }
);
