//! Driving an elementwise kernel over broadcast operands, tile by tile.

use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::cast;
use crate::source::{Operand, Source, TILE, TILE_BYTES};
use crate::tasks::{self, Cost, Split};

/// The words on the stack in which a number is repeated beside a small array.
const SMALL: usize = 32;

/// Computes a run of elements from equally long runs of its operands.
pub(crate) type Run<const N: usize> = fn(&mut [u8], [&[u8]; N]);

/// An elementwise function, with its time per element in picoseconds.
pub(crate) struct Kernel<const N: usize> {
    pub(crate) run: Run<N>,
    pub(crate) cost: usize,
}

impl<const N: usize> Kernel<N> {
    /// Its function, wrapped, and its cost.
    pub(crate) fn into_action<T>(self, wrap: fn(Run<N>) -> T) -> (T, usize) {
        (wrap(self.run), self.cost)
    }
}

/// Applies `kernel`, which computes in the widened form of each dtype, to operands that are each
/// converted to their dtype. The result has the row-major `layout`.
#[inline(always)]
pub(crate) fn map<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    operands: &[Operand; N],
    dtypes: [DType; N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    // Small operands that are ready as they lie need no tiles and no tasks.
    let size = layout.size();
    let mut repeated = None;
    let mut spare = Some(&mut repeated);
    let mut inputs = [&[][..]; N];
    for (input, (operand, read_as)) in inputs.iter_mut().zip(operands.iter().zip(dtypes)) {
        let ready = match *operand {
            _ if size > TILE || read_as != read_as.widened() => None,
            Operand::Array(array) if array.dtype() == read_as && array.size() == size => {
                array.contiguous_bytes()
            }
            Operand::Number(number) if size * read_as.size() <= SMALL * 8 => {
                spare.take().map(|spare| {
                    let words = spare.insert([cast::number(number, read_as, read_as); SMALL]);
                    &bytemuck::cast_slice(words)[..size * read_as.size()]
                })
            }
            _ => None,
        };
        match ready {
            Some(bytes) => *input = bytes,
            None => return map_tiles(allocator, kernel, operands, dtypes, dtype, layout),
        }
    }
    Array::build(allocator, dtype, layout, |out| {
        (kernel.run)(out, inputs);
        Ok(())
    })
}

#[inline(never)]
fn map_tiles<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    operands: &[Operand; N],
    dtypes: [DType; N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    let mut sources = dtypes.map(|_| Source::flat(&[], 1));
    for (source, (&operand, dtype)) in sources.iter_mut().zip(operands.iter().zip(dtypes)) {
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
