//! Stable sorting along the last axis, and what builds on the order of elements.

use std::mem::swap;

use tenure_ir::{DType, Extremum, Layout, Result};
use tenure_memory::Array;

use super::elementwise::copy;
use crate::launch::{Launch, bits_name, type_name};
use crate::queue::Queue;
use crate::runtime::THREADS;

/// The keys that a block sorts in shared memory.
const TILE: usize = 2 * THREADS;

pub(crate) fn sort(queue: Queue, x: &Array, descending: bool) -> Result<Array> {
    pick(queue, x, &order(queue, x, descending, false)?, x.layout().dense()?)
}

pub(crate) fn argsort(queue: Queue, x: &Array, descending: bool) -> Result<Array> {
    copy(queue, DType::Int64, (&order(queue, x, descending, false)?).into(), x.layout().dense()?)
}

/// Each row is sorted whole.
pub(crate) fn top_k(queue: Queue, end: Extremum, x: &Array, layout: Layout) -> Result<[Array; 2]> {
    let (order, last) = (order(queue, x, false, end == Extremum::Max)?, x.rank() - 1);
    let best = order.view(order.layout().narrow(last, 0, layout.shape()[last]));
    Ok([
        pick(queue, x, &order, layout.clone())?,
        copy(queue, DType::Int64, (&best).into(), layout)?,
    ])
}

/// The positions that sort each row, as a temporary array.
pub(super) fn order(queue: Queue, x: &Array, descending: bool, inverted: bool) -> Result<Array> {
    let (size, len) = (x.size(), row_len(x));
    let pair = || -> Result<_> {
        Ok((queue.scratch(DType::UInt64, size)?, queue.scratch(DType::Int64, size)?))
    };
    let (mut runs, mut span) = (pair()?, len.next_power_of_two().min(TILE));
    Launch::new(queue, "sort", format!("MakeKeys<{}>", type_name(x.dtype())))
        .pointer(x)
        .sizes([size])
        .flag(descending)
        .flag(inverted)
        .pointer(&runs.0)
        .run(size)?;
    Launch::new(queue, "sort", "SortRuns")
        .pointer(&runs.0)
        .pointer(&runs.1)
        .sizes([size / len, len, span])
        .divisor(len.div_ceil(span))
        .run((size / len * len.next_multiple_of(span)).div_ceil(2))?;
    if span < len {
        let mut merged = pair()?;
        while span < len {
            Launch::new(queue, "sort", "MergeRuns")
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
fn pick(queue: Queue, x: &Array, order: &Array, layout: Layout) -> Result<Array> {
    queue.build(x.dtype(), layout, |out| {
        Launch::new(queue, "sort", format!("Pick<{}>", bits_name(x.dtype())))
            .pointer(x)
            .pointer(order)
            .sizes([row_len(x)])
            .divisor(row_len(out))
            .pointer(out)
            .sizes([out.size()])
            .run(out.size())
    })
}

pub(crate) fn search_sorted(
    queue: Queue,
    sorted: &Array,
    values: &Array,
    count_ties: bool,
) -> Result<Array> {
    queue.build(DType::Int64, values.layout().dense()?, |out| {
        Launch::new(queue, "sort", format!("SearchSorted<{}>", type_name(sorted.dtype())))
            .pointer(sorted)
            .sizes([sorted.size()])
            .pointer(values)
            .sizes([out.size()])
            .flag(count_ties)
            .pointer(out)
            .run(out.size())
    })
}

pub(crate) fn run_numbers(
    queue: Queue,
    positions: &Array,
    bounds: &Array,
    layout: Layout,
) -> Result<Array> {
    queue.build(DType::Int64, layout, |out| {
        Launch::new(queue, "sort", "NumberRuns")
            .pointer(positions)
            .sizes([out.size()])
            .pointer(bounds)
            .sizes([bounds.size()])
            .pointer(out)
            .run(out.size())
    })
}

/// The length of the last axis, taken as 1 if there is none or it is empty.
pub(super) fn row_len(x: &Array) -> usize {
    x.shape().last().map_or(1, |&len| len.max(1))
}
