//! Putting elements in order, and searching those that are.

use tenure_ir::{Dims, Extremum, Result, Tuple, ensure, shape};
use tenure_memory::Array;

use super::indexing::take;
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
        let values = exact_array(cx, values)?;
        cx.search_sorted(x.dtype().promote(values.dtype()), &sorted, &values, side == "right")
    }
);

/// A view in which `axis` and the last axis have changed places.
fn swap_last(x: &Array, axis: usize) -> Array {
    let mut order: Dims = (0..x.rank()).collect();
    order.swap(axis, x.rank() - 1);
    x.view(x.layout().permute(&order))
}

/// `operand` as an array. A number is not weakly typed: it gets the dtype that holds it exactly.
pub(super) fn exact_array(cx: Context, operand: Operand) -> Result<Array> {
    match operand {
        Operand::Array(array) => Ok(array.clone()),
        Operand::Number(number) => cx.fill(number.dtype(), &[], operand),
    }
}
