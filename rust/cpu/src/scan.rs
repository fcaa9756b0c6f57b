//! Running sums and products along one axis.

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, ReduceOp, Result};
use tenure_memory::{Allocator, Array};

use crate::element::{Element, with_type};
use crate::fold::{Fold, Product, Sum};
use crate::source::Source;
use crate::tasks::{self, Cost, Split};

/// Accumulates along `axis` in order, in `dtype`: `float32`, `float64` or a 64-bit integer.
pub fn scan(
    allocator: Allocator,
    op: ReduceOp,
    dtype: DType,
    x: &Array,
    axis: usize,
) -> Result<Array> {
    use DType::*;
    let accumulate: fn(&mut [u8], usize) = with_type!(dtype, T => match op {
        ReduceOp::Sum => accumulate::<T, Sum>,
        ReduceOp::Product => accumulate::<T, Product>,
        ReduceOp::Extreme(_) => unreachable!("no operation scans for extremes"),
    }; Int64 | UInt64 => u64, Float32 => f32, Float64 => f64);
    let source = Source::new(x, x.layout(), dtype);
    let columns: usize = x.shape()[axis + 1..].iter().product();
    let (width, block) = (dtype.size(), (x.shape()[axis] * columns).max(1));
    let split = Split {
        width,
        unit: block,
        cost: Cost(source.cost() + 800),
        scratch: source.scratch_into(),
    };
    Array::build(allocator, dtype, x.layout().dense()?, |out| {
        tasks::fill(allocator, out, split, |start, out, scratch| {
            source.read_into(start, out, scratch);
            out.chunks_mut(block * width).for_each(|block| accumulate(block, columns));
        })
    })
}

fn accumulate<T: Element, F: Fold<T>>(block: &mut [u8], columns: usize) {
    let values = cast_slice_mut::<_, T>(block);
    if let ([first, rest @ ..], 1) = (&mut *values, columns) {
        let mut total = *first;
        return rest.iter_mut().for_each(|x| {
            total = F::combine(total, *x);
            *x = total;
        });
    }
    let mut rows = values.chunks_exact_mut(columns);
    let Some(mut above) = rows.next() else { return };
    for row in rows {
        row.iter_mut().zip(&*above).for_each(|(x, &total)| *x = F::combine(total, *x));
        above = row;
    }
}
