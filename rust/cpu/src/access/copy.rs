//! Moving elements without computing on them: copies, casts, writes and joins.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_backend::{Operand, Scratch};
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_width;
use crate::access::source::{Source, TILE, elements};
use crate::access::strided::for_each_run;
use crate::runtime::mode::{Declaration, Mode, Outcome};
use crate::runtime::tasks::{self, Cost, Split};

/// A new array in the row-major `layout`, to which `value` is broadcast and cast.
pub fn copy<M: Mode>(mode: M, dtype: DType, value: Operand, layout: Layout) -> Outcome<M> {
    let (source, size) = (Source::broadcast(value, layout.shape(), dtype, dtype)?, layout.size());
    let declare = || read_scratch(&source, size);
    mode.build(dtype, layout, declare, |allocator, out| read_all(allocator, &source, 0, out))
}

/// How the elements of `source` are divided when they are copied.
fn split(source: &Source) -> Split {
    let (width, scratch) = (source.width(), source.scratch_into());
    Split {
        width,
        unit: source.best_len(),
        cost: Cost(source.cost() + width * Cost::BYTE),
        scratch,
    }
}

/// The declaration of [`read_all`], for `len` elements.
pub(crate) fn read_scratch(source: &Source, len: usize) -> Scratch {
    split(source).divide(len).division.scratch()
}

/// Fills `out` with the elements of `source` from `first` on.
#[inline]
pub(crate) fn read_all(
    allocator: Allocator,
    source: &Source,
    first: usize,
    out: &mut [u8],
) -> Result<()> {
    if source.scratch_into() == 0 && out.len() <= TILE * source.width() {
        source.read_into(first, out, &mut []);
        return Ok(());
    }
    read_in_stretches(allocator, source, first, out)
}

fn read_in_stretches(
    allocator: Allocator,
    source: &Source,
    first: usize,
    out: &mut [u8],
) -> Result<()> {
    // Each row of a band that is transposed may lie in a page of its own.
    if source.best_len() * source.width() > 1 << 20 {
        tasks::before_scattering(out);
    }
    split(source)
        .fill(allocator, out, |start, out, scratch| source.read_into(first + start, out, scratch))
}

/// Broadcasts and casts `value` into the part `target` of `storage`, whose elements are `dtype`.
///
/// If it fails, it has written nothing. A dense value of that dtype takes no scratch.
pub fn write<M: Mode>(
    mode: M,
    storage: &mut [u8],
    dtype: DType,
    target: &Layout,
    value: Operand,
) -> Outcome<M, ()> {
    let (width, size) = (dtype.size(), target.size());
    // A small value that is ready as it lies needs no source.
    if let Operand::Array(x) = value
        && (x.dtype(), x.size()) == (dtype, size)
        && size <= TILE
        && x.layout().is_contiguous()
        && target.is_contiguous()
        && x.shape().iter().eq(target.shape())
    {
        return mode.run(|_| {
            storage[target.offset() * width..][..size * width].copy_from_slice(elements(x));
            Ok(())
        });
    }
    let source = Source::broadcast(value, target.shape(), dtype, dtype)?;
    if target.is_contiguous() {
        let place = target.offset() * width..(target.offset() + size) * width;
        return mode.declare_or_run(
            || Ok(read_scratch(&source, size)),
            |allocator| read_all(allocator, &source, 0, &mut storage[place]),
        );
    }
    let bytes = source.scratch();
    mode.declare_or_run(
        || Ok(Scratch::of([bytes])),
        |allocator| {
            let (target, mut scratch) = (target.merged(), allocator.scratch(bytes)?);
            for start in (0..size).step_by(TILE) {
                let tile = source.read(start, TILE.min(size - start), &mut scratch);
                with_width!(width, T => scatter::<T>(cast_slice_mut(storage), &target, start, cast_slice(tile)));
            }
            Ok(())
        },
    )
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
pub fn concat<M: Mode>(
    mode: M,
    dtype: DType,
    parts: &[Array],
    axis: usize,
    layout: Layout,
) -> Outcome<M> {
    let targets = || {
        parts.iter().scan(0, |end, part| {
            let len = part.shape()[axis];
            *end += len;
            Some((layout.narrow(axis, *end - len, len), part))
        })
    };
    let declare = || {
        targets().try_fold(Scratch::default(), |before, (target, part)| {
            Ok(before.then(write(Declaration, &mut [], dtype, &target, part.into())?))
        })
    };
    mode.declare_or_run(declare, |allocator| {
        Array::build(allocator, dtype, layout.clone(), |out| {
            if axis > 0 {
                tasks::before_scattering(out);
            }
            targets().try_for_each(|(target, part)| {
                cancel::poll(100 + part.size());
                write(allocator, out, dtype, &target, part.into())
            })
        })
    })
}
