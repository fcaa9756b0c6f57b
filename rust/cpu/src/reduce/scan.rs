//! Running sums and products along one axis.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, ReduceOp, cancel};
use tenure_memory::Array;

use crate::access::element::{Element, with_type};
use crate::access::source::{Source, TILE, TILE_BYTES};
use crate::reduce::fold::{Fold, Product, Sum};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split, parts};

type Accumulate = fn(&mut [u8], &[u8], [usize; 2], &mut [u8]);

/// Accumulates along `axis` in order, into `dtype`: `float32`, `float64` or a 64-bit integer.
///
/// The running total of floats is always `float64`. In `float32`, a million terms drift by 1%.
pub fn scan<M: Mode>(mode: M, op: ReduceOp, dtype: DType, x: &Array, axis: usize) -> Outcome<M> {
    use DType::*;
    let accumulate: Accumulate = with_type!(dtype, T => match op {
        ReduceOp::Sum => accumulate::<T, Sum>,
        ReduceOp::Product => accumulate::<T, Product>,
        ReduceOp::Mean | ReduceOp::Extreme(_) => unreachable!("no operation scans for {op:?}"),
    }; Int64 | UInt64 => u64, Float32 => f32, Float64 => f64);
    let source = Source::of(x, dtype);
    let columns: usize = x.shape()[axis + 1..].iter().product();
    let (width, block) = (dtype.size(), (x.shape()[axis] * columns).max(1));
    let split = Split {
        width,
        unit: block,
        cost: Cost(source.cost() + 800),
        scratch: source.scratch_into().max(if columns > 1 { TILE_BYTES } else { 0 }),
    };
    mode.fill(dtype, x.layout().dense()?, split, |start, out, scratch| {
        let terms = source.in_place(start, out.len() / width).unwrap_or_else(|| {
            source.read_into(start, out, scratch);
            &[]
        });
        accumulate(out, terms, [x.shape()[axis], columns], scratch);
    })
}

/// An element, and the type of a running total of such.
trait Term: Element {
    type Total: Element;

    fn widen(self) -> Self::Total;
    fn narrow(total: Self::Total) -> Self;
}

macro_rules! terms {
    ($($type:ty => $total:ty),+) => {$(
        #[allow(clippy::unnecessary_cast, reason = "some types are their own totals")]
        impl Term for $type {
            type Total = $total;

            #[inline(always)]
            fn widen(self) -> $total { self as $total }
            #[inline(always)]
            fn narrow(total: $total) -> Self { total as Self }
        }
    )+};
}

terms!(u64 => u64, f32 => f64, f64 => f64);

/// The rows whose totals run side by side, since each has to wait for its last step.
const ROWS: usize = 4;

/// Fills `out`, which is blocks of `len` by `columns`. Without `terms`, it holds them itself.
///
/// With several `columns`, the totals of a tile of them at a time are kept in `scratch`.
fn accumulate<T: Term, F: Fold<T::Total>>(
    out: &mut [u8],
    terms: &[u8],
    [len, columns]: [usize; 2],
    scratch: &mut [u8],
) {
    if out.is_empty() {
        return;
    }
    let (out, terms) = (
        cast_slice_mut::<_, T>(out),
        if terms.is_empty() { &[] } else { cast_slice::<_, T>(terms) },
    );
    // Terms are fetched just before they are needed, so that they pass through the cache once.
    let fetch = |run: &mut [T], start: usize| {
        cancel::poll(run.len());
        if !terms.is_empty() {
            run.copy_from_slice(&terms[start..][..run.len()]);
        }
    };
    if columns == 1 {
        let batch = (TILE / (ROWS * len)).max(1) * ROWS * len;
        for (first, rows) in (0..).step_by(batch).zip(out.chunks_mut(batch)) {
            let is_short = rows.len() <= ROWS * TILE;
            if is_short {
                fetch(rows, first);
            }
            let fetch = |run: &mut [T], start: usize| {
                if !is_short {
                    fetch(run, first + start)
                }
            };
            let (together, alone) = rows.split_at_mut(rows.len() / (ROWS * len) * (ROWS * len));
            for rows in together.chunks_exact_mut(ROWS * len) {
                along_rows::<T, F, ROWS>(rows, fetch);
            }
            for (start, row) in (together.len()..).step_by(len).zip(alone.chunks_exact_mut(len)) {
                along_rows::<T, F, 1>(row, |run, at| fetch(run, start + at));
            }
        }
        return;
    }
    for (first, block) in (0..).step_by(len * columns).zip(out.chunks_mut(len * columns)) {
        for strip in parts(columns, TILE) {
            let totals = &mut cast_slice_mut::<_, T::Total>(scratch)[..strip.len()];
            for rows in parts(len, (TILE / columns).max(1)) {
                let start = rows.start * columns + strip.start;
                let run = &mut block[start..][..(rows.len() - 1) * columns + strip.len()];
                fetch(run, first + start);
                down_columns::<T, F>(run, totals, rows.start == 0);
            }
        }
    }
}

/// Accumulates along each of `N` rows.
#[inline(always)]
fn along_rows<T: Term, F: Fold<T::Total>, const N: usize>(
    rows: &mut [T],
    fetch: impl Fn(&mut [T], usize),
) {
    let (len, mut totals) = (rows.len() / N, [F::IDENTITY; N]);
    for run in parts(len, TILE) {
        (0..N).for_each(|n| fetch(&mut rows[n * len..][run.clone()], n * len + run.start));
        if run.start == 0 {
            totals = std::array::from_fn(|n| rows[n * len].widen());
        }
        for i in run.start.max(1)..run.end {
            (0..N).for_each(|n| advance::<T, F>(&mut totals[n], &mut rows[n * len + i]));
        }
    }
}

/// Accumulates down whole `rows`, which may begin with the first of all.
fn down_columns<T: Term, F: Fold<T::Total>>(
    rows: &mut [T],
    totals: &mut [T::Total],
    is_first: bool,
) {
    vectorize(
        #[inline(always)]
        |_| {
            let mut rows = rows.chunks_exact_mut(totals.len());
            if let Some(first) = is_first.then(|| rows.next()).flatten() {
                totals.iter_mut().zip(first).for_each(|(total, x)| *total = x.widen());
            }
            for row in rows {
                totals.iter_mut().zip(row).for_each(|(total, x)| advance::<T, F>(total, x));
            }
        },
    );
}

#[inline(always)]
fn advance<T: Term, F: Fold<T::Total>>(total: &mut T::Total, x: &mut T) {
    *total = F::combine(*total, x.widen());
    *x = T::narrow(*total);
}
