//! Finding where the greatest or least element lies.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Dims, Extremum, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::element::{Element, with_element};
use crate::fold::{Fold, Max, Min};
use crate::reduce::RUN_SEGMENT;
use crate::source::{Source, TILE};
use crate::tasks::{self, Cost, Split};

/// The position of the first extreme or NaN, counted in row-major order over `axes`, which ascend
/// and are not empty. The result is `int64` in the row-major `layout`.
pub fn arg_reduce(
    allocator: Allocator,
    extremum: Extremum,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Result<Array> {
    let kept = (0..x.rank()).filter(|axis| !axes.contains(axis));
    let order: Dims = kept.chain(axes.iter().copied()).collect();
    let source = Source::new(x, &x.layout().permute(&order), x.dtype().widened());
    let len: usize = axes.iter().map(|&axis| x.shape()[axis]).product();
    let find: Find = with_element!(x.dtype(), T => match extremum {
        Extremum::Max => find::<T, Max>,
        Extremum::Min => find::<T, Min>,
    });
    let split = |len: usize| Split {
        width: 8,
        unit: 1,
        cost: Cost((source.cost() + 50) * len + 10_000),
        scratch: source.scratch(),
    };

    Array::build(allocator, DType::Int64, layout, |out| {
        // A long row is searched in segments, whose winners then compete.
        let segments = len.div_ceil(RUN_SEGMENT);
        let mut winners = allocator.scratch(if segments > 1 { out.len() * segments } else { 0 })?;
        tasks::fill(allocator, &mut winners, split(RUN_SEGMENT), |first, out, scratch| {
            for (n, out) in (first..).zip(cast_slice_mut::<_, u64>(out)) {
                let (row, skip) = (n / segments * len, n % segments * RUN_SEGMENT);
                let segment = row + skip..row + len.min(skip + RUN_SEGMENT);
                *out = find(&source, &mut tiles(segment), scratch) as u64;
            }
        })?;
        let winners = cast_slice::<_, u64>(&winners);
        tasks::fill(
            allocator,
            out,
            split(if segments > 1 { segments } else { len }),
            |first, out, scratch| {
                for (row, out) in (first..).zip(cast_slice_mut::<_, u64>(out)) {
                    let found = if segments > 1 {
                        let winners = winners[row * segments..][..segments].iter();
                        find(&source, &mut winners.map(|&i| i as usize..i as usize + 1), scratch)
                    } else {
                        find(&source, &mut tiles(row * len..(row + 1) * len), scratch)
                    };
                    *out = (found - row * len) as u64;
                }
            },
        )
    })
}

fn tiles(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(TILE).map(move |start| start..range.end.min(start + TILE))
}

type Find = fn(&Source, &mut dyn Iterator<Item = Range<usize>>, &mut [u8]) -> usize;

/// Finds the best of the `runs` with vector folds, and only then looks for the element within it.
fn find<T: Element, F: Fold<T>>(
    source: &Source,
    runs: &mut dyn Iterator<Item = Range<usize>>,
    scratch: &mut [u8],
) -> usize {
    let scored =
        runs.map(|run| (F::all(cast_slice(source.read(run.start, run.len(), scratch))), run));
    let (best, run) = scored
        .reduce(
            |old, new| if old.0.is_nan() || F::combine(old.0, new.0) == old.0 { old } else { new },
        )
        .expect("the axes are not empty");
    let values: &[T] = cast_slice(source.read(run.start, run.len(), scratch));
    run.start
        + values.iter().position(|&x| x == best || x.is_nan()).expect("the best is among them")
}
