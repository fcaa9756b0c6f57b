//! Picking positions along one axis.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_backend::Scratch;
use tenure_ir::Layout;
use tenure_memory::Array;

use super::gather::Indices;
use crate::access::element::with_width;
use crate::access::source::Source;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Split};

/// Picks the positions `indices` along `axis` of `x`, into the row-major `layout`.
pub fn take<M: Mode>(
    mode: M,
    x: &Array,
    axis: usize,
    indices: &Array,
    layout: Layout,
) -> Outcome<M> {
    let (dim, width) = (x.shape()[axis], x.dtype().size());
    let (bytes, indices) = (indices.size() * size_of::<u64>(), Indices(indices));
    let declare = || Ok(Scratch::of([bytes]).with(indices.scratch()));
    mode.declare_or_run(declare, |allocator| {
        let mut positions = allocator.scratch(bytes)?;
        indices.resolve(allocator, axis, (dim, 1), &mut positions)?;
        let positions = cast_slice::<_, u64>(&positions);

        // Each position stands for a slab: all that follows the axis.
        let slab: usize = x.shape()[axis + 1..].iter().product();
        let source = Source::of(x, x.dtype());
        let slabs_from = |first: usize| {
            let (outer, skip) = (first / positions.len(), first % positions.len());
            let rest_of = move |outer: usize, skip: usize| {
                positions[skip..].iter().map(move |&position| outer * dim + position as usize)
            };
            rest_of(outer, skip).chain((outer + 1..).flat_map(move |outer| rest_of(outer, 0)))
        };
        let cost = Cost(source.cost() + width * Cost::BYTE + 2000 / slab.max(1));
        let split = Split { width, unit: slab.max(1), cost, scratch: 0 };
        allocator.fill(x.dtype(), layout, split, |start, out, _| match x.contiguous_bytes() {
            Some(bytes) if slab == 1 => with_width!(width, T => {
                let (out, values) = (cast_slice_mut::<_, T>(out), cast_slice::<_, T>(bytes));
                out.iter_mut().zip(slabs_from(start)).for_each(|(out, i)| *out = values[i]);
            }),
            _ => (out.chunks_mut(slab * width).zip(slabs_from(start / slab)))
                .for_each(|(out, i)| source.read_into(i * slab, out, &mut [])),
        })
    })
}
