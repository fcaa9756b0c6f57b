//! The host's side of each kernel: choosing a variant and a grid, and allocating for it.
#![forbid(unsafe_code)]

mod elementwise;
mod generate;
mod index;
mod matmul;
mod network;
mod reduce;
mod scan;
mod sort;
mod transfer;

use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

pub use self::elementwise::{concat, copy, map, run_program, write};
pub use self::generate::{categorical, integers, permutation, ramp, random};
pub use self::index::{
    bincount, first_outside, gather, label_losses, nonzero, offsets, scatter, take,
};
pub use self::matmul::{chain_matmul, matmul};
pub use self::network::{
    attention, convolve, fold, log_softmax, normalize, pool as pool_windows, softmax, unfold,
};
pub use self::reduce::{arg_reduce, reduce, reduce_program};
pub use self::scan::scan;
pub use self::sort::{argsort, run_bounds, run_numbers, search_sorted, sort, top_k};
pub use self::transfer::{read, transfer};

/// A new array in the row-major `layout`, all of which `fill` queues work to write.
fn build(
    allocator: Allocator,
    dtype: DType,
    layout: Layout,
    fill: impl FnOnce(&Array) -> Result<()>,
) -> Result<Array> {
    let out = Array::unwritten(allocator, dtype, layout)?;
    if out.size() > 0 {
        fill(&out)?;
    }
    Ok(out)
}

/// A vector that lasts no longer than the operation.
fn temporary(allocator: Allocator, dtype: DType, len: usize) -> Result<Array> {
    Array::unwritten(allocator.temporary(), dtype, Layout::contiguous(&[len])?)
}

/// The length of the last axis, taken as 1 if there is none or it is empty.
fn row_len(x: &Array) -> usize {
    x.shape().last().map_or(1, |&len| len.max(1))
}
