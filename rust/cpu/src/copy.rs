//! Moving elements without computing on them: copies, casts, writes, joins and gathers.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_backend::Operand;
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::element::with_width;
use crate::gather;
use crate::source::{Source, TILE};
use crate::strided::for_each_run;
use crate::tasks::{self, Cost, Split};

/// A new array in the row-major `layout`, to which `value` is broadcast and cast.
pub fn copy(allocator: Allocator, dtype: DType, value: Operand, layout: Layout) -> Result<Array> {
    let source = Source::broadcast(value, layout.shape(), dtype, dtype)?;
    Array::build(allocator, dtype, layout, |out| read_all(allocator, &source, 0, out))
}

/// Fills `out` with the elements of `x` from `start` on, in row-major order, as `dtype`.
pub fn read(
    allocator: Allocator,
    x: &Array,
    dtype: DType,
    start: usize,
    out: &mut [u8],
) -> Result<()> {
    read_all(allocator, &Source::new(x, x.layout(), dtype), start, out)
}

pub(crate) fn read_all(
    allocator: Allocator,
    source: &Source,
    first: usize,
    out: &mut [u8],
) -> Result<()> {
    let (width, scratch) = (source.width(), source.scratch_into());
    if scratch == 0 && out.len() <= TILE * width {
        source.read_into(first, out, &mut []);
        return Ok(());
    }
    // Each row of a band that is transposed may lie in a page of its own.
    if source.best_len() * width > 1 << 20 {
        tasks::before_scattering(out);
    }
    let split = Split {
        width,
        unit: source.best_len(),
        cost: Cost(source.cost() + width * Cost::BYTE),
        scratch,
    };
    tasks::fill(allocator, out, split, |start, out, scratch| {
        source.read_into(first + start, out, scratch)
    })
}

/// Broadcasts and casts `value` into the part `target` of `storage`, whose elements are `dtype`.
///
/// If it fails, it has written nothing.
pub fn write(
    allocator: Allocator,
    storage: &mut [u8],
    dtype: DType,
    target: &Layout,
    value: Operand,
) -> Result<()> {
    let source = Source::broadcast(value, target.shape(), dtype, dtype)?;
    let (width, size) = (dtype.size(), target.size());
    if target.is_contiguous() {
        return read_all(
            allocator,
            &source,
            0,
            &mut storage[target.offset() * width..][..size * width],
        );
    }
    let (target, mut scratch) = (target.merged(), allocator.scratch(source.scratch())?);
    for start in (0..size).step_by(TILE) {
        let tile = source.read(start, TILE.min(size - start), &mut scratch);
        with_width!(width, T => scatter::<T>(cast_slice_mut(storage), &target, start, cast_slice(tile)));
    }
    Ok(())
}

fn scatter<T: Pod>(storage: &mut [T], target: &Layout, start: usize, mut values: &[T]) {
    for_each_run(target, start, values.len(), |position, stride, len| {
        let run = values.split_off(..len).expect("runs add up to the length");
        match stride {
            1 => storage[position..][..len].copy_from_slice(run),
            _ => (0..)
                .zip(run)
                .for_each(|(i, &x)| storage[position.wrapping_add_signed(i * stride)] = x),
        }
    });
}

/// Joins `parts` along `axis`, as `dtype`, into the row-major `layout`.
pub fn concat(
    allocator: Allocator,
    dtype: DType,
    parts: &[Array],
    axis: usize,
    layout: Layout,
) -> Result<Array> {
    Array::build(allocator, dtype, layout.clone(), |out| {
        if axis > 0 {
            tasks::before_scattering(out);
        }
        let mut start = 0;
        for part in parts {
            cancel::poll(100 + part.size());
            let target = layout.narrow(axis, start, part.shape()[axis]);
            write(allocator, out, dtype, &target, Operand::Array(part))?;
            start += part.shape()[axis];
        }
        Ok(())
    })
}

/// Picks the positions `indices` along `axis` of `x`, into the row-major `layout`.
pub fn take(
    allocator: Allocator,
    x: &Array,
    axis: usize,
    indices: &Array,
    layout: Layout,
) -> Result<Array> {
    let (dim, width) = (x.shape()[axis], x.dtype().size());
    let mut positions = allocator.scratch(indices.size() * 8)?;
    gather::resolve(allocator, indices, axis, (dim, 1), &mut positions)?;
    let positions = cast_slice::<_, u64>(&positions);

    // Each position stands for a slab: all that follows the axis.
    let slab: usize = x.shape()[axis + 1..].iter().product();
    let source = Source::new(x, x.layout(), x.dtype());
    let slabs_from = |first: usize| {
        let (outer, skip) = (first / positions.len(), first % positions.len());
        let rest_of = move |outer: usize, skip: usize| {
            positions[skip..].iter().map(move |&position| outer * dim + position as usize)
        };
        rest_of(outer, skip).chain((outer + 1..).flat_map(move |outer| rest_of(outer, 0)))
    };
    let cost = Cost(source.cost() + width * Cost::BYTE + 2000 / slab.max(1));
    let split = Split { width, unit: slab.max(1), cost, scratch: 0 };
    Array::build(allocator, x.dtype(), layout, |out| {
        tasks::fill(allocator, out, split, |start, out, _| match x.contiguous_bytes() {
            Some(bytes) if slab == 1 => with_width!(width, T => {
                let (out, values) = (cast_slice_mut::<_, T>(out), cast_slice::<_, T>(bytes));
                out.iter_mut().zip(slabs_from(start)).for_each(|(out, i)| *out = values[i]);
            }),
            _ => (out.chunks_mut(slab * width).zip(slabs_from(start / slab)))
                .for_each(|(out, i)| source.read_into(i * slab, out, &mut [])),
        })
    })
}
