//! Two-dimensional convolution, as a matrix product whose right operand is never written out.
//!
//! A task copies the input that a band of output rows needs into scratch, so that what each tap of
//! the kernel reads is one contiguous run. Taps that are a whole number of strides apart read
//! shifted views of the same padded copy, so a stride of 1 needs only one. At worst each tap has a
//! copy of its own, which is the usual im2col. A product over a table of the runs' offsets serves
//! all of these, and depthwise filters too.

use std::array;
use std::ops::Range;

use bytemuck::cast_slice_mut;
use tenure_backend::Scratch;
use tenure_ir::{Layout, Result, Window, cancel};
use tenure_memory::{Allocator, Array};

use super::filtering::{Block, MOST_FILTERS, MOST_LANES, filters_at_once};
use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::elements;
use crate::access::strided::gather_run;
use crate::gemm::matrix::SharedOutput;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{self, Cost, Division};

/// The bytes of input to stage at once, which stay in the L2 cache beside the filters.
const BAND_BYTES: usize = 160 << 10;

/// The filters in one task: enough to pay for staging, and few enough to share out one small image.
const TASK_FILTERS: usize = 192;

/// The products of one filter between two polls for cancellation.
const POLLED: usize = 1 << 20;

/// Convolves `x`, shaped `[images, channels, height, width]`, with `weight`, shaped `[filters,
/// channels / groups, height, width]`. All are contiguous, and all `float32` or all `float64`.
pub fn convolve<M: Mode>(
    mode: M,
    [x, weight]: [&Array; 2],
    bias: Option<&Array>,
    [down, across]: [Window; 2],
    groups: usize,
    layout: Layout,
) -> Outcome<M> {
    let (dtype, width, size) = (x.dtype(), x.dtype().size(), layout.size());
    if size == 0 {
        return mode.build(dtype, layout, Scratch::default, |_, _| Ok(()));
    }
    let (filters, channels) = (weight.shape()[0] / groups, weight.shape()[1]);
    let (down, across) = stagings(down, across, channels * width);
    let staged = [channels, down.copies, across.copies, down.len, across.len];
    let staged = Layout::contiguous(&staged)?.size() + across.len + MOST_LANES;
    let strip = (down.windows * across.len).next_multiple_of(MOST_LANES);
    let scratch = Layout::contiguous(&[staged + MOST_FILTERS * strip])?.size() * width;

    let (bands, batches) =
        (down.window.output.div_ceil(down.windows), filters.div_ceil(TASK_FILTERS));
    let count = size / (filters * down.window.output * across.window.output) * bands * batches;
    let depth = weight.size() / (groups * filters);
    let division = Division::new(Cost(300 + depth * width * 6).threads(size), count, scratch);
    let tasks = Tasks { division, count, bands, batches, staged, strip };

    let table = depth * size_of::<usize>();
    let declare = || Scratch::of([table]).with(division.scratch());
    mode.build(dtype, layout, declare, |allocator, out| {
        let mut offsets = allocator.scratch(table)?;
        with_float!(dtype, T => {
            let (x, weight, bias) = (elements::<T>(x), elements(weight), bias.map(elements));
            Convolution { x, weight, bias, groups, filters, channels, down, across }
                .run(allocator, tasks, cast_slice_mut(&mut offsets), cast_slice_mut(out))
        })
    })
}

/// A task for each group of each image, each band of its rows, and each batch of its filters.
#[derive(Clone, Copy)]
struct Tasks {
    division: Division,
    count: usize,
    bands: usize,
    batches: usize,
    /// The elements of a task's scratch that hold its input. The rest are strips of sums.
    staged: usize,
    strip: usize,
}

/// How one axis of the input is laid out in scratch.
#[derive(Clone, Copy)]
struct Staging {
    window: Window,
    /// How many windows one staging serves.
    windows: usize,
    /// The taps take turns among this many copies.
    copies: usize,
    /// How much further into its copy a tap starts at each turn.
    shift: usize,
    /// The length of a copy.
    len: usize,
}

impl Staging {
    /// Taps share copies if that makes each longer by no more than `spare`.
    fn new(window: Window, windows: usize, spare: usize) -> Self {
        let (copies, shift) = match (window.stride, window.dilation) {
            (stride, 1) => (stride.min(window.taps), 1),
            (1, dilation) => (1, dilation),
            _ => (window.taps, 0),
        };
        match (window.taps - 1) / copies * shift {
            reach if reach <= spare => {
                Self { window, windows, copies, shift, len: windows + reach }
            }
            _ => Self { window, windows, copies: window.taps, shift: 0, len: windows },
        }
    }

    /// The copy that `tap` reads, and from where in it.
    fn place(&self, tap: usize) -> (usize, usize) {
        (tap % self.copies, tap / self.copies * self.shift)
    }
}

/// The stagings down and across, for an input of `depth` bytes at each position.
fn stagings(down: Window, across: Window, depth: usize) -> (Staging, Staging) {
    // Extra columns are computed and thrown away, whereas extra rows are only copied.
    let across = Staging::new(across, across.output, across.output / 8);
    let copies_down = down.stride.min(down.taps);
    let row =
        [depth, copies_down, across.copies].into_iter().fold(across.len, usize::saturating_mul);
    let most_rows = (BAND_BYTES / row.max(1)).max(MOST_LANES.div_ceil(across.len));
    let rows = down.output.div_ceil(down.output.div_ceil(most_rows));
    (Staging::new(down, rows, rows.saturating_mul(down.taps - 1)), across)
}

/// The operands, with the numbers of filters and of channels in one group.
struct Convolution<'a, T> {
    x: &'a [T],
    weight: &'a [T],
    bias: Option<&'a [T]>,
    groups: usize,
    filters: usize,
    channels: usize,
    down: Staging,
    across: Staging,
}

impl<T: Real> Convolution<'_, T> {
    /// `offsets` has room for each weight of a filter.
    fn run(
        &self,
        allocator: Allocator,
        tasks: Tasks,
        offsets: &mut [usize],
        out: &mut [T],
    ) -> Result<()> {
        let Self { groups, filters, down, across, .. } = *self;
        let Tasks { division, count, bands, batches, staged, strip } = tasks;
        let (height, width) = (down.window.output, across.window.output);
        let mut furthest = 0;
        for n in cancel::runs(offsets.len()).flatten() {
            offsets[n] = self.offset(n);
            furthest = furthest.max(offsets[n]);
        }

        let out = SharedOutput::new(out);
        division.run(allocator, 0..count, |task, scratch| {
            let (staged, sums) = cast_slice_mut::<_, T>(scratch).split_at_mut(staged);
            // Groups are numbered through all the images.
            let (group, band) = (task / batches / bands, task / batches % bands);
            let rows = band * down.windows..height.min((band + 1) * down.windows);
            self.stage(staged, group, &rows);

            let len = (rows.len() - 1) * across.len + width;
            let runs = Runs { staged, offsets, furthest, len };
            let mut filter = task % batches * TASK_FILTERS;
            let end = filters.min(filter + TASK_FILTERS);
            while filter < end {
                let first = group % groups * filters + filter;
                let count = self.apply(first..first + (end - filter), runs, sums, strip);
                for (n, sums) in sums.chunks(strip).take(count).enumerate() {
                    let plane = group * filters + filter + n;
                    for (y, sums) in rows.clone().zip(sums.chunks(across.len)) {
                        // SAFETY: this row of this plane belongs to this task alone.
                        let out = unsafe { out.part((plane * height + y) * width, width) };
                        tasks::in_runs(width, |run| out[run.clone()].copy_from_slice(&sums[run]));
                    }
                }
                filter += count;
            }
        })
    }

    /// Where the run starts that a filter's `n`th weight multiplies.
    fn offset(&self, n: usize) -> usize {
        let Self { down, across, .. } = self;
        let (line, (x_copy, x)) = (n / across.window.taps, across.place(n % across.window.taps));
        let (channel, (y_copy, y)) = (line / down.window.taps, down.place(line % down.window.taps));
        let copy = (channel * down.copies + y_copy) * across.copies + x_copy;
        (copy * down.len + y) * across.len + x
    }

    /// Copies what the output's `rows` read from the channels of `group`.
    fn stage(&self, staged: &mut [T], group: usize, rows: &Range<usize>) {
        let Self { channels, down, across, .. } = *self;
        let (height, width) = (down.window.input, across.window.input);
        // This is the padding, and also the slack that the last vector of a run reads.
        tasks::set_all(staged, T::ZERO);
        let copies = channels * down.copies * across.copies;
        for (n, copy) in staged.chunks_mut(down.len * across.len).take(copies).enumerate() {
            cancel::poll(copy.len());
            let (n, x_tap) = (n / across.copies, n % across.copies);
            let (channel, y_tap) = (group * channels + n / down.copies, n % down.copies);
            let inside = across.window.windows_inside(x_tap, across.len);
            for (row, line) in (rows.start..).zip(copy.chunks_mut(across.len)) {
                let y = down.window.position(row, y_tap);
                if y < height && !inside.is_empty() {
                    let x = across.window.position(inside.start, x_tap);
                    let (first, stride) =
                        ((channel * height + y) * width + x, across.window.stride);
                    let line = &mut line[inside.clone()];
                    tasks::in_runs(
                        line.len(),
                        #[inline(always)]
                        |run| {
                            gather_run(
                                self.x,
                                first + run.start * stride,
                                stride as isize,
                                &mut line[run],
                            );
                        },
                    );
                }
            }
        }
    }

    /// Applies the first few of `filters`, each into a `strip` of `sums`, and says how many.
    fn apply(&self, filters: Range<usize>, runs: Runs<T>, sums: &mut [T], strip: usize) -> usize {
        let (first, count) = (filters.start, filters_at_once(filters.len()));
        let (depth, room) = (runs.offsets.len(), runs.len.next_multiple_of(MOST_LANES));
        let weights = &self.weight[first * depth..][..count * depth];
        assert!(depth == 0 || runs.furthest + room <= runs.staged.len());
        assert!(room <= strip && count * strip <= sums.len());
        let bias = |n: usize| self.bias.filter(|_| n < count).map_or(T::ZERO, |all| all[first + n]);
        // Filters with no weights still give their biases.
        for start in (0..depth.max(1)).step_by(POLLED / MOST_LANES) {
            let offsets = &runs.offsets[start..depth.min(start + POLLED / MOST_LANES)];
            let is_last = start + offsets.len() == depth;
            let most = (POLLED / offsets.len().max(1)).next_multiple_of(MOST_LANES);
            for part in tasks::parts(runs.len, most) {
                cancel::poll(count * offsets.len() * part.len().div_ceil(32));
                let block = Block {
                    filters: count,
                    weights: weights[start..].as_ptr(),
                    depth,
                    inputs: runs.staged.as_ptr().wrapping_add(part.start),
                    offsets,
                    len: part.len(),
                    sums: sums[part.start..].as_mut_ptr(),
                    strip,
                    continues: start > 0,
                    biases: if is_last { array::from_fn(bias) } else { [T::ZERO; MOST_FILTERS] },
                };
                // SAFETY: the lengths were checked above, and each part starts at a multiple of `MOST_LANES`.
                unsafe { block.sum() };
            }
        }
        count
    }
}

/// For each weight of a filter, the `len` inputs that it multiplies.
#[derive(Clone, Copy)]
struct Runs<'a, T> {
    staged: &'a [T],
    offsets: &'a [usize],
    /// The greatest of the offsets.
    furthest: usize,
    len: usize,
}
