//! Moving elements without computing on them: copies, casts, writes and joins.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_backend::{Operand, Scratch};
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_width;
use crate::access::source::{Source, TILE, elements};
use crate::access::strided::{for_each_run, scatter_strided};
use crate::runtime::mode::{Declaration, Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost, Division, Split};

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
    write_strided(mode, storage, &target.merged(), &source)
}

/// The bytes of a row from which a value is read straight into its place.
const LONG_ROW: usize = 256;

fn write_strided<M: Mode>(
    mode: M,
    storage: &mut [u8],
    target: &Layout,
    source: &Source,
) -> Outcome<M, ()> {
    let (width, size) = (source.width(), target.size());
    let (row, stride) = target.axes().next_back().expect("it is merged");
    let by_rows = stride == 1 && row * width >= LONG_ROW;
    // Threads take parts of the first axis, if those lie one after another.
    let (count, step) = target.axes().next().expect("it is merged");
    let reach: isize = target.axes().skip(1).map(|(dim, stride)| (dim as isize - 1) * stride).sum();
    let can_share = target.strides().iter().all(|&stride| stride > 0) && reach < step;
    let scattering =
        if stride == 1 { 1500 / row } else { 400 + (stride.unsigned_abs() * width).min(64) * 20 };
    let (cost, each) = (Cost(source.cost() + width * Cost::BYTE + scattering), size / count);
    let parallelism = if can_share { cost.parallelism(size, size * width) } else { 1.into() };
    let per_task = match parallelism.threads {
        1 => count,
        threads => cost.stretch(size, threads, each) / each,
    };
    let scratch = if by_rows { source.scratch_into() } else { source.scratch() };
    let division = Division::new(parallelism, count.div_ceil(per_task), scratch);

    let write_part = |(n, part): (usize, &mut [u8]), scratch: &mut [u8]| {
        let base =
            if per_task < count { target.offset() + n * per_task * step as usize } else { 0 };
        let (mut start, end) = (n * per_task * each, size.min((n + 1) * per_task * each));
        if by_rows {
            return for_each_run(target, start, end - start, |position, _, len| {
                cancel::poll(len);
                source.read_into(
                    start,
                    &mut part[(position - base) * width..][..len * width],
                    scratch,
                );
                start += len;
            });
        }
        for start in (start..end).step_by(TILE) {
            let tile = source.read(start, TILE.min(end - start), scratch);
            with_width!(width, T => scatter_strided::<T>((cast_slice_mut(part), base), target, start, cast_slice(tile)));
        }
    };
    mode.declare_or_run(
        || Ok(division.scratch()),
        |allocator| {
            let (skip, len) = match per_task < count {
                true => (target.offset() * width, per_task * step as usize * width),
                false => (0, storage.len()),
            };
            let parts = storage[skip..].chunks_mut(len).take(count.div_ceil(per_task));
            division.run(allocator, parts.enumerate(), write_part)
        },
    )
}

/// Joins `parts` along `axis`, as `dtype`, into the row-major `layout`.
pub fn concat<M: Mode>(
    mode: M,
    dtype: DType,
    parts: &[Array],
    axis: usize,
    layout: Layout,
) -> Outcome<M> {
    if (2..=4).contains(&parts.len())
        && layout.size() > TILE
        && parts.iter().all(|part| part.shape()[axis..].iter().all(|&size| size == 1))
    {
        return interleave(mode, dtype, parts, layout);
    }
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
            // Whole parts that follow each other need no layout of their own.
            let is_ready =
                |x: &Array| x.dtype() == dtype && x.size() <= TILE && x.layout().is_contiguous();
            if layout.shape()[..axis].iter().all(|&dim| dim == 1) && parts.iter().all(is_ready) {
                let mut rest = out;
                for bytes in parts.iter().map(elements::<u8>) {
                    cancel::poll(bytes.len());
                    rest.split_off_mut(..bytes.len()).expect("parts add up").copy_from_slice(bytes);
                }
                return Ok(());
            }
            targets().try_for_each(|(target, part)| {
                cancel::poll(100 + part.size());
                write(allocator, out, dtype, &target, part.into())
            })
        })
    })
}

/// Joins a few columns, such as the parts of complex numbers or the channels of pixels, in one pass.
fn interleave<M: Mode>(mode: M, dtype: DType, parts: &[Array], layout: Layout) -> Outcome<M> {
    fn rows<T: Pod, const N: usize>(out: &mut [u8], columns: &[&[u8]; 4]) {
        let out = cast_slice_mut::<_, T>(out).as_chunks_mut::<N>().0;
        vectorize(
            #[inline(always)]
            |_| {
                let columns: [&[T]; N] =
                    std::array::from_fn(|n| &cast_slice(columns[n])[..out.len()]);
                for i in 0..out.len() {
                    (0..N).for_each(|n| out[i][n] = columns[n][i]);
                }
            },
        );
    }
    let sources = Vec::from_iter(parts.iter().map(|part| Source::of(part, dtype)));
    let (count, width, scratch) =
        (parts.len(), dtype.size(), sources.iter().map(Source::scratch).sum());
    let cost =
        Cost(sources.iter().map(Source::cost).sum::<usize>() / count + 2 * width * Cost::BYTE);
    mode.fill(dtype, layout, Split { width, unit: count * TILE, cost, scratch }, |first, out, scratch| {
        for (start, out) in (first / count..).step_by(TILE).zip(out.chunks_mut(count * TILE * width)) {
            let (mut columns, mut scratch) = ([&[][..]; 4], &mut *scratch);
            for (column, source) in columns.iter_mut().zip(&sources) {
                let own = scratch.split_off_mut(..source.scratch()).expect("scratch for each");
                *column = source.read(start, out.len() / (count * width), own);
            }
            with_width!(width, T => [rows::<T, 2>, rows::<T, 3>, rows::<T, 4>][count - 2](out, &columns));
        }
    })
}
