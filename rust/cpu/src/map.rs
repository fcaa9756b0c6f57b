//! Driving an elementwise kernel over broadcast operands, tile by tile.

use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::cast;
use crate::source::{Operand, Source, TILE, TILE_BYTES};
use crate::tasks::{self, Cost, Split};

/// A function over equally long runs of elements, with its time per element in picoseconds.
pub(crate) struct Kernel<const N: usize> {
    pub(crate) run: fn(&mut [u8], [&[u8]; N]),
    pub(crate) cost: usize,
}

/// Applies `kernel`, which computes in the widened form of each dtype, to operands that are each
/// converted to their dtype. The result has the row-major `layout`.
#[inline(always)]
pub(crate) fn map<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    operands: [(Operand, DType); N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    // Operands that are ready as they lie need no tiles, and small ones need no tasks either.
    let size = layout.size();
    let ready = operands.map(|(operand, dtype)| match operand {
        Operand::Array(array) if array.dtype() == dtype && array.size() == size => {
            array.contiguous_bytes().filter(|_| dtype == dtype.widened())
        }
        _ => None,
    });
    if size <= TILE && ready.iter().all(Option::is_some) {
        return Array::build(allocator, dtype, layout, |out| {
            (kernel.run)(out, ready.map(Option::unwrap_or_default));
            Ok(())
        });
    }
    map_tiles(allocator, kernel, operands, dtype, layout)
}

#[inline(never)]
fn map_tiles<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    operands: [(Operand, DType); N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    let mut sources = operands.map(|_| Source::flat(&[], 1));
    for (source, (operand, dtype)) in sources.iter_mut().zip(operands) {
        *source = Source::broadcast(operand, layout.shape(), dtype, dtype.widened())?;
    }
    let (width, narrow) = (dtype.size(), cast::between(dtype.widened(), dtype));
    let scratch =
        sources.iter().map(Source::scratch).sum::<usize>() + narrow.map_or(0, |_| TILE_BYTES);
    let cost = kernel.cost + width * Cost::BYTE + sources.iter().map(Source::cost).sum::<usize>();
    let split = Split { width, unit: TILE, cost: Cost(cost), scratch };

    let fill = |first: usize, out: &mut [u8], mut scratch: &mut [u8]| {
        if scratch.is_empty() {
            let len = out.len() / width;
            return (kernel.run)(
                out,
                sources.each_ref().map(|source| source.read(first, len, &mut [])),
            );
        }
        let mut tiles = sources.each_ref().map(|source| {
            (source, scratch.split_off_mut(..source.scratch()).expect("scratch for each source"))
        });
        for (start, out) in (first..).step_by(TILE).zip(out.chunks_mut(TILE * width)) {
            let len = out.len() / width;
            let inputs = tiles.each_mut().map(|(source, tile)| {
                let still_there = source.is_constant() && start > first;
                if still_there {
                    &tile[..len * source.width()]
                } else {
                    source.read(start, len, tile)
                }
            });
            match narrow {
                None => (kernel.run)(out, inputs),
                Some(narrow) => {
                    let wide = &mut scratch[..len * dtype.widened().size()];
                    (kernel.run)(wide, inputs);
                    narrow(out, wide);
                }
            }
        }
    };
    Array::build(allocator, dtype, layout, |out| tasks::fill(allocator, out, split, fill))
}
