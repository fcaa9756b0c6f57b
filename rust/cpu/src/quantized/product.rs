//! Rows of inputs times a transposed quantised matrix, which is read where it lies.
//!
//! A *tile* is one row of weights for each lane. Each of its groups is unpacked into registers once,
//! and then meets a whole *batch* of inputs. Every result is summed in the same order, so it depends
//! neither on the threads nor on the other rows of inputs.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use tenure_backend::Scratch;
use tenure_ir::{DType, Layout, Quantization, cancel};
use tenure_memory::Array;

use super::activations::{Rounded, round};
use super::unpack::{GROUP, Group, groups, with_format};
use crate::access::source::elements;
use crate::access::streaming::{Runs, WAYS};
use crate::gemm::matrix::SharedOutput;
use crate::lanes::{self, ByteJob, ByteLanes, Rows};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{self, Cost, Stripes};

/// The most rows of inputs in a batch.
const BATCH: usize = 48;

/// `x` times the transpose of the matrix in `blocks`, with `x` [rounded](round) first. Both are
/// contiguous matrices that are not empty, and `x` is `float32`.
pub fn product<M: Mode>(
    mode: M,
    format: Quantization,
    [x, blocks]: [&Array; 2],
    layout: Layout,
) -> Outcome<M> {
    let (&[count, depth], &[outputs, row_bytes]) = (x.shape(), blocks.shape()) else {
        unreachable!("they are matrices")
    };
    assert_eq!(row_bytes, depth / format.weights() * format.bytes());
    let (groups, batch) =
        (depth / GROUP, count.div_ceil(count.div_ceil(BATCH)).next_multiple_of(4));
    let bytes = (count * groups).saturating_mul(size_of::<Rounded>());
    // Reading a byte from main memory takes as long as twenty products.
    let threads = Cost(count.saturating_mul(8).saturating_add(160)).threads(blocks.size());

    mode.build(
        DType::Float32,
        layout,
        || Scratch::of([bytes]),
        |allocator, out| {
            let mut scratch = allocator.scratch(bytes)?;
            let rounded = cast_slice_mut::<_, Rounded>(&mut scratch[..bytes]);
            let pairs =
                elements::<f32>(x).chunks(batch * depth).zip(rounded.chunks_mut(batch * groups));
            tasks::for_each(threads, pairs, |(x, out)| round(format, x, depth, out));

            let product = Product {
                rounded,
                batch,
                groups,
                blocks: elements(blocks),
                row_bytes,
                outputs,
                out: SharedOutput::of_rows(cast_slice_mut(out), outputs),
            };
            tasks::for_each(
                threads,
                Stripes::new(outputs, row_bytes, threads).iter(),
                |(rows, is_backward)| {
                    with_format!(format, FORMAT => {
                        lanes::with_bytes(Task::<FORMAT> { product: &product, rows, is_backward });
                    });
                },
            );
            Ok(())
        },
    )
}

struct Product<'a> {
    rounded: &'a [Rounded],
    batch: usize,
    /// The groups in a row.
    groups: usize,
    blocks: &'a [u8],
    row_bytes: usize,
    outputs: usize,
    out: SharedOutput<'a, f32>,
}

/// Some rows of weights, whose results no other task writes.
struct Task<'a, const FORMAT: usize> {
    product: &'a Product<'a>,
    rows: Range<usize>,
    is_backward: bool,
}

impl<const FORMAT: usize> ByteJob for Task<'_, FORMAT> {
    #[inline(always)]
    fn run<L: ByteLanes>(self, lanes: L) {
        let &Product { rounded, batch, groups, blocks, row_bytes, outputs, ref out } = self.product;
        // With too few rows for a tile, each is given all the lanes.
        let (width, stride) = if outputs < L::COUNT { (1, 0) } else { (L::COUNT, row_bytes) };
        let tiles = self.rows.len().div_ceil(width);
        // Each tile fetches its share of the next unit of rows.
        let format = const { Quantization::ALL[FORMAT] };
        let step = L::COUNT * format.bytes() * GROUP / format.weights() / WAYS;
        let (unit, share) = (Stripes::UNIT * row_bytes, L::COUNT * row_bytes / WAYS);
        let ahead = if self.is_backward { -(unit as isize) } else { unit as isize };
        let mut sums = [L::Floats::zeroed(); BATCH];
        for (n, inputs) in rounded.chunks(batch * groups).enumerate() {
            let sums = &mut sums[..inputs.len() / groups];
            for turn in 0..tiles {
                cancel::poll(inputs.len() * 4);
                let tile = if self.is_backward { tiles - 1 - turn } else { turn };
                let own = self.rows.start + tile * width;
                // The last tile may begin with rows that another has done.
                let row = own.min(outputs - width);
                let first = blocks[row * row_bytes..][..width * row_bytes].as_ptr();
                let done = turn % (Stripes::UNIT / L::COUNT) * share;
                let next = blocks
                    .as_ptr()
                    .wrapping_add(own / Stripes::UNIT * unit + done)
                    .wrapping_offset(ahead);
                let next = Runs::new(next, (unit / WAYS) as isize, step);
                // SAFETY: each lane's row has just been sliced, and has as many groups as the inputs.
                unsafe { multiply::<L, FORMAT>(lanes, Rows { first, stride }, next, inputs, sums) };
                for (i, sum) in cast_slice::<_, f32>(sums).chunks_exact(L::COUNT).enumerate() {
                    // SAFETY: these results belong to this task's rows.
                    let out =
                        unsafe { out.part((n * batch + i) * outputs + own, row + width - own) };
                    match out.len() == L::COUNT {
                        true => out.copy_from_slice(sum),
                        false => out.copy_from_slice(&sum[own - row..width]),
                    }
                }
            }
        }
    }
}

/// Sets `sums` to the products of a tile with a batch, and fetches from `next` with each group.
///
/// # Safety
///
/// Each lane's row must have as many groups as a row of `inputs`.
#[inline(always)]
unsafe fn multiply<L: ByteLanes, const FORMAT: usize>(
    lanes: L,
    mut tile: Rows,
    mut next: Runs,
    inputs: &[Rounded],
    sums: &mut [L::Floats],
) {
    let (format, count) = (const { Quantization::ALL[FORMAT] }, sums.len());
    sums.fill(L::Floats::zeroed());
    for inputs in inputs.chunks_exact(count * (format.weights() / GROUP)) {
        // SAFETY: the caller vouches for a block to match these inputs.
        unsafe {
            groups::<L, FORMAT>(
                lanes,
                tile,
                #[inline(always)]
                |n, group| {
                    next.fetch();
                    let inputs = &inputs[n * count..][..count];
                    let (sums, inputs) = match L::HAS_LATENCY {
                        true => add_all::<L, 4>(lanes, format, &group, sums, inputs),
                        false => (&mut *sums, inputs),
                    };
                    add_all::<L, 1>(lanes, format, &group, sums, inputs);
                },
            );
        }
        tile.first = tile.first.wrapping_add(format.bytes());
    }
}

/// Adds to `T` of the `sums` at a time, and gives those that are left over, with their `inputs`.
#[inline(always)]
fn add_all<'a, L: ByteLanes, const T: usize>(
    lanes: L,
    format: Quantization,
    group: &Group<L>,
    sums: &'a mut [L::Floats],
    inputs: &'a [Rounded],
) -> (&'a mut [L::Floats], &'a [Rounded]) {
    let ((sums, other_sums), (inputs, other_inputs)) =
        (sums.as_chunks_mut::<T>(), inputs.as_chunks());
    for (sums, inputs) in sums.iter_mut().zip(inputs) {
        add(lanes, format, group, inputs, sums);
    }
    (other_sums, other_inputs)
}

#[inline(always)]
fn add<L: ByteLanes, const T: usize>(
    l: L,
    format: Quantization,
    group: &Group<L>,
    inputs: &[Rounded; T],
    sums: &mut [L::Floats; T],
) {
    let parts = if format == Quantization::Q6_K { 2 } else { 1 };
    for part in 0..parts {
        let words = part * GROUP / 4 / parts..(part + 1) * GROUP / 4 / parts;
        let mut runs = [(&[][..], 0); T];
        for (run, input) in runs.iter_mut().zip(inputs) {
            *run = (&input.bytes[words.clone()], input.starts[part]);
        }
        let dots = l.dots(format.bits(), &group.numbers[words], runs);
        for n in 0..T {
            let scale = l.times(group.scales[part], l.float(inputs[n].scale));
            sums[n] = l.times_plus(l.floats(dots[n]), scale, sums[n]);
            if format.has_base() {
                sums[n] = l.times_plus(group.base, l.float(inputs[n].total), sums[n]);
            }
        }
    }
}
