//! Stable sorting along the last axis, and what builds on the order of elements.

use std::mem::swap;

use tenure_ir::{DType, Extremum, Layout, Result};
use tenure_memory::{Allocator, Array};

use super::elementwise::copy;
use super::index::true_positions;
use super::{build, row_len, temporary};
use crate::launch::{Launch, bits_name, type_name};
use crate::runtime::THREADS;

/// The keys that a block sorts in shared memory.
const TILE: usize = 2 * THREADS;

/// See `sort` in `tenure-cpu`.
pub fn sort(allocator: Allocator, x: &Array, descending: bool) -> Result<Array> {
    pick(allocator, x, &order(allocator, x, descending, false)?, x.layout().dense()?)
}

/// See `argsort` in `tenure-cpu`.
pub fn argsort(allocator: Allocator, x: &Array, descending: bool) -> Result<Array> {
    copy(
        allocator,
        DType::Int64,
        (&order(allocator, x, descending, false)?).into(),
        x.layout().dense()?,
    )
}

/// See `top_k` in `tenure-cpu`. Here each row is sorted whole.
pub fn top_k(allocator: Allocator, end: Extremum, x: &Array, layout: Layout) -> Result<[Array; 2]> {
    let (order, last) = (order(allocator, x, false, end == Extremum::Max)?, x.rank() - 1);
    let best = order.view(order.layout().narrow(last, 0, layout.shape()[last]));
    Ok([
        pick(allocator, x, &order, layout.clone())?,
        copy(allocator, DType::Int64, (&best).into(), layout)?,
    ])
}

/// The positions that sort each row, as a temporary array.
fn order(allocator: Allocator, x: &Array, descending: bool, inverted: bool) -> Result<Array> {
    let (size, len) = (x.size(), row_len(x));
    let pair = || -> Result<_> {
        Ok((temporary(allocator, DType::UInt64, size)?, temporary(allocator, DType::Int64, size)?))
    };
    let (mut runs, mut span) = (pair()?, len.next_power_of_two().min(TILE));
    Launch::new(allocator, "sort", format!("MakeKeys<{}>", type_name(x.dtype())))
        .pointer(x)
        .sizes([size])
        .flag(descending)
        .flag(inverted)
        .pointer(&runs.0)
        .run(size)?;
    Launch::new(allocator, "sort", "SortRuns")
        .pointer(&runs.0)
        .pointer(&runs.1)
        .sizes([size / len, len, span])
        .divisor(len.div_ceil(span))
        .run((size / len * len.next_multiple_of(span)).div_ceil(2))?;
    if span < len {
        let mut merged = pair()?;
        while span < len {
            Launch::new(allocator, "sort", "MergeRuns")
                .pointer(&runs.0)
                .pointer(&runs.1)
                .sizes([size, span])
                .divisor(len)
                .pointer(&merged.0)
                .pointer(&merged.1)
                .run(size)?;
            swap(&mut runs, &mut merged);
            span *= 2;
        }
    }
    Ok(runs.1.view(x.layout().dense()?))
}

/// The elements at the first positions of each row of `order`, as many as fill `layout`.
fn pick(allocator: Allocator, x: &Array, order: &Array, layout: Layout) -> Result<Array> {
    build(allocator, x.dtype(), layout, |out| {
        Launch::new(allocator, "sort", format!("Pick<{}>", bits_name(x.dtype())))
            .pointer(x)
            .pointer(order)
            .sizes([row_len(x)])
            .divisor(row_len(out))
            .pointer(out)
            .sizes([out.size()])
            .run(out.size())
    })
}

/// See `search_sorted` in `tenure-cpu`.
pub fn search_sorted(
    allocator: Allocator,
    sorted: &Array,
    values: &Array,
    count_ties: bool,
) -> Result<Array> {
    build(allocator, DType::Int64, values.layout().dense()?, |out| {
        Launch::new(allocator, "sort", format!("SearchSorted<{}>", type_name(sorted.dtype())))
            .pointer(sorted)
            .sizes([sorted.size()])
            .pointer(values)
            .sizes([out.size()])
            .flag(count_ties)
            .pointer(out)
            .run(out.size())
    })
}

/// See `run_bounds` in `tenure-cpu`.
pub fn run_bounds(allocator: Allocator, sorted: &Array) -> Result<Array> {
    let flags = temporary(allocator, DType::Bool, sorted.size() + 1)?;
    Launch::new(allocator, "sort", format!("FlagRuns<{}>", type_name(sorted.dtype())))
        .pointer(sorted)
        .sizes([sorted.size()])
        .pointer(&flags)
        .run(flags.size())?;
    true_positions(allocator, &flags)
}

/// See `run_numbers` in `tenure-cpu`.
pub fn run_numbers(
    allocator: Allocator,
    positions: &Array,
    bounds: &Array,
    layout: Layout,
) -> Result<Array> {
    build(allocator, DType::Int64, layout, |out| {
        Launch::new(allocator, "sort", "NumberRuns")
            .pointer(positions)
            .sizes([out.size()])
            .pointer(bounds)
            .sizes([bounds.size()])
            .pointer(out)
            .run(out.size())
    })
}
