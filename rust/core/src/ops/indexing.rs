//! Selecting parts of an array.

use tenure_ir::{Index, Result, ensure, shape};
use tenure_memory::Array;

use super::manipulation::reshape;
use crate::catalogue::operations;
use crate::{Context, Sizes};

operations!(
    /// Selects a part by NumPy's basic indexing: positions, slices with any step, new axes and an
    /// ellipsis, as in `"1:, ::-1, None"`. It shares storage.
    #[java(method)]
    pub fn get(_: Context, x: &Array, index: &[Index]) -> Result<Array> {
        Ok(x.view(x.layout().index(index)?))
    }

    /// Picks the positions in the integer array `indices` along `axis`, which the axes of
    /// `indices` replace. Without an axis, it picks from the flattened array. Negative positions
    /// count from the end.
    #[java(method)]
    pub fn take(cx: Context, x: &Array, indices: &Array, axis: Option<i32>) -> Result<Array> {
        let Some(axis) = axis else {
            return take(cx, &reshape(cx, x, Sizes(&[-1]))?, indices, Some(0));
        };
        ensure!(
            indices.dtype().is_integer(),
            DType,
            "indices must be integers, not {}",
            indices.dtype()
        );
        let axis = shape::axis(axis.into(), x.rank())?;
        let sizes = [&x.shape()[..axis], indices.shape(), &x.shape()[axis + 1..]].concat();
        cx.take(x, axis, indices, &sizes)
    }
);
