//! Driving an elementwise kernel over broadcast operands, tile by tile.

use std::cmp::Reverse;
use std::mem::MaybeUninit;

use tenure_backend::Operand;
use tenure_ir::{DType, Dims, Layout, Result, shape};
use tenure_memory::{Allocator, Array};

use crate::access::cast;
use crate::access::copy::read_all;
use crate::access::reader::Reader;
use crate::access::source::{Source, TILE, TILE_BYTES};
use crate::access::streaming::{self, Stores, WAYS};
use crate::runtime::mode::Mode;
use crate::runtime::tasks::{Cost, Split};

/// The elements of an operand that are laid out on the stack: a number's repeats, or all of a small
/// array that is not ready as it lies.
const REPEATS: usize = 256;

/// Room for so many of any dtype.
type Room = [MaybeUninit<u64>; REPEATS];

/// So many `bytes` of `room`, filled with `word`.
#[inline(always)]
fn filled(room: &mut Room, bytes: usize, word: u64) -> &mut [u8] {
    let words = &mut room[..bytes.div_ceil(8)];
    words.fill(MaybeUninit::new(word));
    // SAFETY: they have just been written.
    &mut bytemuck::cast_slice_mut(unsafe { words.assume_init_mut() })[..bytes]
}

/// Computes a run of elements from equally long runs of its operands.
pub(crate) type Run<const N: usize> = fn(&mut [u8], [&[u8]; N]);

/// An elementwise function, with its time per element in picoseconds.
pub(crate) struct Kernel<const N: usize> {
    pub(crate) run: Run<N>,
    pub(crate) cost: usize,
    /// Whether it takes 16-bit floats as `float32`, as nearly all do.
    pub(crate) widens: bool,
}

impl<const N: usize> Kernel<N> {
    /// The form in which it reads or writes `dtype`.
    #[inline]
    fn form(&self, dtype: DType) -> DType {
        if self.widens { dtype.widened() } else { dtype }
    }

    /// Its function, wrapped, and its cost.
    pub(crate) fn into_action<T>(self, wrap: fn(Run<N>) -> T) -> (T, usize) {
        (wrap(self.run), self.cost)
    }
}

/// Applies `kernel` to operands that are each converted to their dtype. The result has the shape of
/// the row-major `layout`, and its order too unless the operands all lie in another.
#[inline(always)]
pub(crate) fn map<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    operands: &[Operand; N],
    dtypes: [DType; N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    // Work for one thread, on operands that are ready as they lie, needs no tiles and no tasks.
    let (size, width) = (layout.size(), dtype.size());
    let is_small = Cost(kernel.cost + (N + 1) * dtypes[N - 1].size() * Cost::BYTE).is_slight(size);
    let (mut inputs, mut number) = ([&[][..]; N], None);
    for (n, (operand, read_as)) in operands.iter().zip(dtypes).enumerate() {
        let ready = match *operand {
            _ if !is_small || read_as != kernel.form(read_as) => None,
            Operand::Array(array) if array.dtype() == read_as && array.size() == size => {
                array.contiguous_bytes()
            }
            Operand::Number(value) if number.is_none() => {
                number = Some((n, cast::number(value, read_as, read_as)));
                Some(&[][..])
            }
            Operand::Array(array) if array.size() == 1 && number.is_none() => {
                number = Some((n, cast::element(array, array.layout().offset(), read_as)));
                Some(&[][..])
            }
            _ => None,
        };
        match ready {
            Some(bytes) => inputs[n] = bytes,
            None => return map_tiles(allocator, kernel, operands, dtypes, dtype, layout),
        }
    }
    Array::build(allocator, dtype, layout, |out| {
        let Some((n, word)) = number else {
            (kernel.run)(out, inputs);
            return Ok(());
        };
        let mut room = [MaybeUninit::uninit(); REPEATS];
        let repeated = &*filled(&mut room, size.min(REPEATS) * dtypes[n].size(), word);
        for (start, out) in (0..).step_by(REPEATS).zip(out.chunks_mut(REPEATS * width)) {
            let input =
                |i: usize| if i == n { repeated } else { &inputs[i][start * dtypes[i].size()..] };
            (kernel.run)(out, std::array::from_fn(input));
        }
        Ok(())
    })
}

/// The axes from the coarsest in memory to the finest, if all the operands that fill `layout` have
/// them in one order, and that is not its own.
fn shared_order(operands: &[Operand], layout: &Layout) -> Option<Dims> {
    let descends = |x: &Array| x.layout().strides().is_sorted_by(|a, b| a.abs() >= b.abs());
    if operands.iter().all(|operand| !matches!(operand, Operand::Array(x) if x.size() == layout.size() && !descends(x))) {
        return None;
    }
    let mut orders = operands.iter().filter_map(|operand| match operand {
        Operand::Array(x) if x.shape() == layout.shape() && !x.layout().repeats_elements() => {
            let mut moving = Dims::from_iter((0..x.rank()).filter(|&axis| x.shape()[axis] > 1));
            moving.sort_by_key(|&axis| Reverse(x.layout().strides()[axis].unsigned_abs()));
            Some(moving)
        }
        _ => None,
    });
    let mut order = orders.next().filter(|order| !order.is_sorted() && layout.size() > 0)?;
    orders.all(|other| other == order).then(|| {
        order.extend((0..layout.rank()).filter(|&axis| layout.shape()[axis] == 1));
        order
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
    // Transposing takes several times as long as most kernels, and the next may not need it either.
    let order = (layout.rank() > 1).then(|| shared_order(operands, &layout)).flatten();
    let mut sources = dtypes.map(|_| Source::flat(&[], 1));
    for (source, (&operand, dtype)) in sources.iter_mut().zip(operands.iter().zip(dtypes)) {
        *source = match (operand, &order) {
            (Operand::Array(x), Some(order)) => Source::new(
                x,
                &x.layout().broadcast_to(layout.shape())?.permute(order),
                kernel.form(dtype),
            ),
            _ => Source::broadcast(operand, layout.shape(), dtype, kernel.form(dtype))?,
        };
    }
    if order.is_none() && layout.size() <= REPEATS && dtype == kernel.form(dtype) {
        return map_on_stack(allocator, kernel, &sources, dtype, layout);
    }
    // A transposed operand is copied first, since that can be done in blocks and a tile cannot.
    let mut copies = [const { None }; N];
    for (copy, (source, read_as)) in copies.iter_mut().zip(sources.iter().zip(dtypes)) {
        if source.is_transposed() && layout.size() > TILE {
            let fill = |out: &mut [u8]| read_all(allocator, source, 0, out);
            *copy = Some(Array::build(
                allocator.temporary(),
                kernel.form(read_as),
                layout.clone(),
                fill,
            )?);
        }
    }
    for (source, copy) in sources.iter_mut().zip(&copies) {
        if let Some(copy) = copy {
            *source = Source::flat(copy.storage(), source.width());
        }
    }
    let Some(order) = order else { return map_sources(allocator, kernel, &sources, dtype, layout) };
    let stored = Layout::contiguous(layout.permute(&order).shape())?;
    Ok(map_sources(allocator, kernel, &sources, dtype, stored.clone())?
        .view(stored.permute(&shape::inverse(&order))))
}

#[inline(never)]
fn map_on_stack<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    sources: &[Source; N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    let (size, mut inputs) = (layout.size(), [&[][..]; N]);
    let (mut rooms, mut spare) =
        ([const { [MaybeUninit::uninit(); REPEATS] }; N], [MaybeUninit::uninit(); REPEATS]);
    for ((input, source), room) in inputs.iter_mut().zip(sources).zip(&mut rooms) {
        *input = source.in_place(0, size).unwrap_or_else(|| {
            let tile = filled(room, size * source.width(), 0);
            source.read_into(0, tile, filled(&mut spare, source.scratch_into().min(8 * size), 0));
            tile
        });
    }
    Array::build(allocator, dtype, layout, |out| {
        (kernel.run)(out, inputs);
        Ok(())
    })
}

#[inline(never)]
fn map_sources<const N: usize>(
    allocator: Allocator,
    kernel: Kernel<N>,
    sources: &[Source; N],
    dtype: DType,
    layout: Layout,
) -> Result<Array> {
    let (width, narrow) = (dtype.size(), cast::between(kernel.form(dtype), dtype));
    let streams =
        streaming::pays(layout.size(), width + sources.iter().map(Source::bytes).sum::<usize>());
    let spare = (usize::from(narrow.is_some()) + usize::from(streams)) * TILE_BYTES;
    let scratch = spare + sources.iter().map(Source::scratch).sum::<usize>();
    let cost = kernel.cost + width * Cost::BYTE + sources.iter().map(Source::cost).sum::<usize>();
    let split = Split { width, unit: TILE, cost: Cost(cost), scratch };
    let interleaves = streams && sources.iter().all(Source::is_simple);
    let step = if interleaves { streaming::STEP / width } else { TILE };

    let fill = |first: usize, out: &mut [u8], mut scratch: &mut [u8]| {
        if scratch.is_empty() {
            let len = out.len() / width;
            return (kernel.run)(
                out,
                sources.each_ref().map(|source| source.read(first, len, &mut [])),
            );
        }
        let mut readers = sources.each_ref().map(|source| {
            Reader::new(
                source,
                scratch.split_off_mut(..source.scratch()).expect("scratch for each"),
            )
        });
        // All are made of the same last axes, so the shortest row divides the others.
        let row = readers.iter().filter_map(Reader::row).min().unwrap_or(usize::MAX);
        let mut left_in_row = row - first % row;
        let mut compute = |mut start: usize, mut out: &mut [u8], shift: u32| {
            while !out.is_empty() {
                let len = left_in_row.min(out.len() >> shift);
                let run = out.split_off_mut(..len << shift).expect("it is no longer");
                (kernel.run)(run, readers.each_mut().map(|reader| reader.read(start, len)));
                (start, left_in_row) =
                    (start + len, if len == left_in_row { row } else { left_in_row - len });
            }
        };
        let (staged, wide) = scratch.split_at_mut(usize::from(streams) * TILE_BYTES);
        let (stores, size) = (streams.then(|| Stores), out.len() / width);
        let (count, each) = (size.div_ceil(step), if interleaves { size / step / WAYS } else { 0 });
        for turn in 0..count {
            let part = if turn < each * WAYS { turn % WAYS * each + turn / WAYS } else { turn };
            let (start, len) = (first + part * step, step.min(size - part * step));
            let out = &mut out[part * step * width..][..len * width];
            let result = if streams { &mut staged[..out.len()] } else { &mut *out };
            match narrow {
                None => compute(start, result, width.ilog2()),
                Some(narrow) => {
                    let wide = &mut wide[..len * kernel.form(dtype).size()];
                    compute(start, wide, kernel.form(dtype).size().ilog2());
                    narrow(result, wide);
                }
            }
            if let Some(stores) = &stores {
                stores.copy(out, &staged[..out.len()]);
            }
        }
    };
    allocator.fill(dtype, layout, split, fill)
}
