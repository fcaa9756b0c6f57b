//! Running sums and products along one axis.

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, ReduceOp, cancel};
use tenure_memory::Array;

use crate::access::element::{Element, with_type};
use crate::access::source::{Source, TILE, TILE_BYTES};
use crate::reduce::fold::{Fold, Product, Sum};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// Accumulates along `axis` in order, into `dtype`: `float32`, `float64` or a 64-bit integer.
///
/// The running total of floats is always `float64`. In `float32`, a million terms drift by 1%.
pub fn scan<M: Mode>(mode: M, op: ReduceOp, dtype: DType, x: &Array, axis: usize) -> Outcome<M> {
    use DType::*;
    let accumulate: fn(&mut [u8], usize, &mut [u8]) = with_type!(dtype, T => match op {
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
        source.read_into(start, out, scratch);
        out.chunks_mut(block * width).for_each(|block| accumulate(block, columns, scratch));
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

/// With several `columns`, the totals of a tile of them at a time are kept in `scratch`.
fn accumulate<T: Term, F: Fold<T::Total>>(block: &mut [u8], columns: usize, scratch: &mut [u8]) {
    let (first, rest) = cast_slice_mut::<_, T>(block).split_at_mut(columns);
    if let [first] = first {
        let mut total = first.widen();
        for run in cancel::chunks_mut(rest) {
            run.iter_mut().for_each(|x| advance::<T, F>(&mut total, x));
        }
        return;
    }
    for (start, first) in (0..).step_by(TILE).zip(first.chunks(TILE)) {
        let totals = &mut cast_slice_mut::<_, T::Total>(scratch)[..first.len()];
        vectorize(
            #[inline(always)]
            |_| {
                totals.iter_mut().zip(first).for_each(|(total, x)| *total = x.widen());
                for row in rest.chunks_exact_mut(columns) {
                    cancel::poll(first.len());
                    for (total, x) in totals.iter_mut().zip(&mut row[start..]) {
                        advance::<T, F>(total, x);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn advance<T: Term, F: Fold<T::Total>>(total: &mut T::Total, x: &mut T) {
    *total = F::combine(*total, x.widen());
    *x = T::narrow(*total);
}
