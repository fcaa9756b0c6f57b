//! Finding where the greatest or least element lies.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_backend::Scratch;
use tenure_ir::{DType, Dims, Extremum, Layout, cancel};
use tenure_memory::Array;

use crate::access::element::{Element, with_element};
use crate::access::source::{Source, TILE, elements};
use crate::reduce::axes::RUN_SEGMENT;
use crate::reduce::fold::{Fold, Max, Min};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// The columns that are searched side by side.
const STRIP: usize = 256;

/// The position of the first extreme or NaN, counted in row-major order over `axes`, which ascend
/// and are not empty. The result is `int64` in the row-major `layout`.
pub fn arg_reduce<M: Mode>(
    mode: M,
    extremum: Extremum,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Outcome<M> {
    let Finder { among, within, down } = with_element!(x.dtype(), T => match extremum {
        Extremum::Max => Finder { among: among::<T, Max>, within: within::<T, Max>, down: down::<T, Max> },
        Extremum::Min => Finder { among: among::<T, Min>, within: within::<T, Min>, down: down::<T, Min> },
    });
    // A small whole array that is ready as it lies needs no plan.
    let is_ready = x.dtype() == x.dtype().widened() && x.layout().is_contiguous();
    if is_ready && axes.len() == x.rank() && x.size() <= RUN_SEGMENT {
        return mode.build(DType::Int64, layout, Scratch::default, |_, out| {
            cast_slice_mut(out)[0] = within(elements(x)) as u64;
            Ok(())
        });
    }
    let len: usize = axes.iter().map(|&axis| x.shape()[axis]).product();
    if let (true, Some(&first), Some(&last)) = (is_ready && x.size() > 0, axes.first(), axes.last())
        && last - first < axes.len()
    {
        let (width, columns) = (x.dtype().size(), x.shape()[last + 1..].iter().product::<usize>());
        let split = |unit, each| Split { width: 8, unit, cost: Cost(each), scratch: 0 };
        if columns == 1 && len <= TILE {
            return mode.fill(
                DType::Int64,
                layout,
                split(1, 12 * width * len + 1000 * len.min(32)),
                |start, out, _| {
                    cancel::poll(out.len() / 8 * len);
                    for (out, row) in cast_slice_mut(out)
                        .iter_mut()
                        .zip(elements::<u8>(x)[start * len * width..].chunks(len * width))
                    {
                        *out = within(row) as u64;
                    }
                },
            );
        }
        if columns >= 8 || (columns > 1 && len <= 64) {
            return mode.fill(
                DType::Int64,
                layout,
                split(columns.min(STRIP), 150 * len),
                |mut start, out, _| {
                    let mut out = cast_slice_mut::<_, u64>(out);
                    while !out.is_empty() {
                        let column = start % columns;
                        let strip = out
                            .split_off_mut(..out.len().min(columns - column).min(STRIP))
                            .expect("within the output");
                        down(
                            &elements::<u8>(x)[((start - column) * len + column) * width..],
                            [len, columns],
                            strip,
                        );
                        start += strip.len();
                    }
                },
            );
        }
    }
    let kept = (0..x.rank()).filter(|axis| !axes.contains(axis));
    let order: Dims = kept.chain(axes.iter().copied()).collect();
    let source = Source::new(x, &x.layout().permute(&order), x.dtype().widened());
    let find = |run: Range<usize>, scratch: &mut [u8]| match source.in_place(run.start, run.len()) {
        Some(values) => run.start + within(values),
        None => among(&source, &mut tiles(run), scratch),
    };
    let split = |len: usize| Split {
        width: 8,
        unit: 1,
        cost: Cost((source.cost() + 50) * len + 10_000),
        scratch: source.scratch(),
    };

    // A long row is searched in segments, whose winners then compete.
    let (rows, segments) = (layout.size(), len.div_ceil(RUN_SEGMENT));
    let (count, last_len) = if segments > 1 { (rows * segments, segments) } else { (0, len) };
    let (in_segments, in_rows) = (split(RUN_SEGMENT).divide(count), split(last_len).divide(rows));
    let bytes = count * size_of::<u64>();
    let declare = || {
        Scratch::of([bytes]).with(in_segments.division.scratch().then(in_rows.division.scratch()))
    };
    mode.build(DType::Int64, layout, declare, |allocator, out| {
        let mut winners = allocator.scratch(bytes)?;
        in_segments.fill(allocator, &mut winners, |first, out, scratch| {
            for (n, out) in (first..).zip(cast_slice_mut::<_, u64>(out)) {
                let (row, skip) = (n / segments * len, n % segments * RUN_SEGMENT);
                let segment = row + skip..row + len.min(skip + RUN_SEGMENT);
                *out = find(segment, scratch) as u64;
            }
        })?;
        let winners = cast_slice::<_, u64>(&winners);
        in_rows.fill(allocator, out, |first, out, scratch| {
            for (row, out) in (first..).zip(cast_slice_mut::<_, u64>(out)) {
                let found = if segments > 1 {
                    let winners = winners[row * segments..][..segments].iter();
                    among(&source, &mut winners.map(|&i| i as usize..i as usize + 1), scratch)
                } else {
                    find(row * len..(row + 1) * len, scratch)
                };
                *out = (found - row * len) as u64;
            }
        })
    })
}

fn tiles(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(TILE).map(move |start| start..range.end.min(start + TILE))
}

/// The searches for one extremum of one type. Each finds the best tile with vector folds, and only
/// then looks for the element within it.
struct Finder {
    among: fn(&Source, &mut dyn Iterator<Item = Range<usize>>, &mut [u8]) -> usize,
    within: fn(&[u8]) -> usize,
    down: fn(&[u8], [usize; 2], &mut [u64]),
}

/// Whether `x` takes the place of the `best` so far.
#[inline(always)]
fn beats<T: Element, F: Fold<T>>(x: T, best: T) -> bool {
    !best.is_nan() & (F::hasty(best, x) != best)
}

/// Searches down the first few of so many `columns`, each of `len` elements.
fn down<T: Element, F: Fold<T>>(values: &[u8], [len, columns]: [usize; 2], out: &mut [u64]) {
    let (values, count, mut bests) = (cast_slice::<_, T>(values), out.len(), [T::ZERO; STRIP]);
    let bests = &mut bests[..count];
    bests.copy_from_slice(&values[..count]);
    out.fill(0);
    vectorize(
        #[inline(always)]
        |_| {
            for row in 1..len {
                cancel::poll(count);
                for ((out, best), &x) in
                    out.iter_mut().zip(bests.iter_mut()).zip(&values[row * columns..][..count])
                {
                    let wins = beats::<T, F>(x, *best);
                    (*out, *best) = (
                        select_unpredictable(wins, row as u64, *out),
                        select_unpredictable(wins, x, *best),
                    );
                }
            }
        },
    );
}

/// Searches `runs` of up to a tile each.
fn among<T: Element, F: Fold<T>>(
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
    run.start + position(cast_slice::<_, T>(source.read(run.start, run.len(), scratch)), best)
}

/// Searches up to a segment of contiguous elements.
fn within<T: Element, F: Fold<T>>(values: &[u8]) -> usize {
    let values = cast_slice::<_, T>(values);
    if values.len() < 32 {
        let step =
            |(at, best), (i, &x)| select_unpredictable(beats::<T, F>(x, best), (i, x), (at, best));
        return values.iter().enumerate().skip(1).fold((0, values[0]), step).0;
    } else if values.len() <= TILE {
        return position(values, F::all(values));
    }
    let tiles = &F::tiles(values)[..values.len().div_ceil(TILE)];
    let best = F::all(tiles);
    let start = position(tiles, best) * TILE;
    start + position(&values[start..], best)
}

/// Where `best` or a NaN first occurs.
fn position<T: Element>(values: &[T], best: T) -> usize {
    let matches = |&x: &T| (x == best) | x.is_nan();
    let start = vectorize(
        #[inline(always)]
        |_| {
            let mut start = 0;
            for row in values.as_chunks::<32>().0 {
                if row.iter().fold(false, |any, x| any | matches(x)) {
                    break;
                }
                start += row.len();
            }
            start
        },
    );
    start + values[start..].iter().position(matches).expect("the best is among them")
}
