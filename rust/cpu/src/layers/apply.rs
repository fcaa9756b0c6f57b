//! Running a layer: each task takes its weights a block at a time, and its pixels a tile at a time.

use std::ops::Range;
use std::ptr;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_backend::Scratch;
use tenure_ir::{DType, Layer, Layout, Spec, Weights, cancel};
use tenure_memory::Array;

use super::finish::Finish;
use super::form::Form;
use super::panels::{Narrow, pack_into};
use super::patches::{PIXELS, Patch, Tasks};
use super::staging::{Images, sum_of_bytes};
use super::tile::{Ahead, HEIGHT, Kind, Run, Tile, WIDTH};
use crate::access::source::{elements, stored};
use crate::gemm::epilogue::Epilogue;
use crate::gemm::matrix::SharedOutput;
use crate::runtime::float_mode::flushing;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Division};

/// The most steps in a block. Its inputs and a panel of its weights stay in the L2 cache.
const BLOCK: usize = 576;

/// A tile with fewer steps is over before its results could be fetched.
const FETCHING: usize = 48;

/// The most runs in a block.
const RUNS: usize = 64;

/// Gives the result of a layer. Without `panels`, it packs any weights that need it. A declaration needs
/// only to know that there will be some.
pub(crate) fn apply<M: Mode>(
    mode: M,
    layer: &Layer,
    inputs: &[Array],
    panels: Option<&[u8]>,
    epilogue: Epilogue,
    (dtype, layout): Spec,
) -> Outcome<M> {
    let (x, weight, [down, across]) = (&inputs[0], &inputs[1], layer.windows);
    let form = Form::new(layer, weight);
    let form = if panels.is_some() { form } else { form.in_place(weight) };
    let images = Images::new(x, layer.windows, &form);
    let (taps, breadth) = (down.taps * across.taps, weight.shape()[0]);
    let (depth, pixels) = (taps * images.steps, x.shape()[0] * down.output * across.output);
    assert!(layout.size() == pixels * breadth && x.shape()[1..3] == [down.input, across.input]);
    let per_row = if let Weights::Codes { bits, .. } = layer.weights { 8 / bits } else { 1 };
    assert!(
        depth <= form.rows * per_row && (form.kind != Kind::Depthwise || x.shape()[3] == breadth)
    );

    let per_step = if form.kind == Kind::Depthwise { 40 } else { 14 + 48 / pixels };
    let cost = Cost(depth.saturating_mul(per_step).saturating_add(150));
    let parallelism = cost.parallelism(layout.size(), form.bytes());
    let tasks = Tasks::new(
        &form,
        layer.windows,
        [x.shape()[0], x.size() * x.dtype().size()],
        parallelism.threads,
    );
    let most_pixels = tasks.patch[0] * tasks.patch[1];
    let most = match form.is_narrow() {
        // What is widened for only a few pixels had better stay in the L1 cache.
        true if most_pixels <= 2 * HEIGHT => 64,
        true => BLOCK / 2,
        false => BLOCK,
    };
    let block = if depth <= most {
        depth
    } else {
        depth.div_ceil(depth.div_ceil(most)).next_multiple_of(4)
    };
    let is_one_block = depth == block && taps <= RUNS;
    let room = [
        4 * if is_one_block { HEIGHT * WIDTH } else { most_pixels * tasks.breadth },
        if form.is_narrow() { 4 * block * form.kernel.width } else { 0 },
        images.scratch(tasks.patch),
    ];
    let scratch = Layout::contiguous(&[room[2].saturating_add(room[0] + room[1])])?.size();
    let division =
        Division::new(parallelism, tasks.count, scratch.max(epilogue.scratch(layout.size())));

    let packing = if panels.is_some() { 0 } else { form.packed_bytes() };
    let declare = || Scratch::of([packing]).with(division.scratch());
    mode.build(dtype, layout, declare, |allocator, out| {
        let mut packed;
        let panels = match panels {
            _ if form.stride.is_some() => &stored(weight)[4 * weight.layout().offset()..],
            Some(panels) => panels,
            None => {
                packed = allocator.scratch(packing)?;
                pack_into(&mut packed[..packing], &form, weight);
                &packed
            }
        };
        assert!(panels.len() >= form.packed_bytes());
        let out = SharedOutput::of_rows(out, breadth * dtype.size());
        let (finish, epilogue) = (Finish::new(layer, inputs, dtype, &out), epilogue.bind());
        let zero = if form.kind == Kind::Bytes { elements::<i32>(&inputs[2])[0] as u8 } else { 0 };
        let work = Work {
            layer,
            inputs,
            form,
            images,
            panels,
            finish,
            tasks,
            depth,
            block,
            is_one_block,
            room,
            zero,
        };
        division.run(allocator, 0..tasks.count, |task, scratch| {
            // SAFETY: the tasks divide the result between them.
            unsafe {
                let mut run = || work.run(task, scratch);
                let (pixels, filters) = if layer.flushes { flushing(run) } else { run() };
                if dtype == DType::Float32 {
                    epilogue.apply(&out.cast::<f32>(), breadth, pixels, filters, scratch);
                }
            }
        })
    })
}

struct Work<'a> {
    layer: &'a Layer,
    inputs: &'a [Array],
    form: Form,
    images: Images<'a>,
    panels: &'a [u8],
    finish: Finish<'a>,
    tasks: Tasks,
    /// The steps of one sum, and of a block.
    depth: usize,
    block: usize,
    is_one_block: bool,
    /// The bytes of scratch for sums, for widened weights, and for a copy of the inputs.
    room: [usize; 3],
    /// The images' zero point.
    zero: u8,
}

/// One panel's weights for some steps, and the pixels that they meet.
struct Block<'a> {
    group: usize,
    first: usize,
    steps: Range<usize>,
    runs: &'a [Run],
    patch: &'a Patch,
    pixels: &'a [*const u8],
    masks: &'a [u32],
    totals: &'a [i32],
    /// The weights that will be needed next.
    next: *const u8,
}

impl Work<'_> {
    /// Does a task, and gives the pixels and the filters that it has done.
    ///
    /// # Safety
    ///
    /// No other thread may use those results meanwhile.
    #[inline(never)]
    unsafe fn run(&self, task: usize, scratch: &mut [u8]) -> (Range<usize>, Range<usize>) {
        let Self { form, tasks, depth, .. } = self;
        let [patch, group, start] = tasks.place(task);
        let (patch, own) = (tasks.patch(patch), start..form.filters.min(start + tasks.breadth));
        let filters = group * form.filters + own.start..group * form.filters + own.end;
        let (sums, rest) = scratch.split_at_mut(self.room[0]);
        let (wide, copy) = rest.split_at_mut(self.room[1]);
        let source = self.images.source(&patch, (group, own.clone()), self.zero, copy);
        let (mut pixels, mut totals) = ([ptr::null(); PIXELS], [0i32; PIXELS]);
        source.pixels(&patch, &mut pixels);
        let pixels = &pixels[..patch.pixels.len()];
        let mut masks = [0; PIXELS];
        let masks = &mut masks[..if self.images.is_masked() { pixels.len() } else { 0 }];
        if !masks.is_empty() {
            self.images.mask(&patch, masks);
        }
        let totals =
            &mut totals[..if self.finish.needs_totals(filters.clone()) { pixels.len() } else { 0 }];

        // Half of the threads take their tasks from the end.
        let neighbour = if 2 * task < tasks.count { task + 1 } else { task - 1 };
        let [_, next_group, next_start] = tasks.place(neighbour.min(tasks.count - 1));
        let (mut done, mut runs) = (0, [Run::default(); RUNS]);
        while done < *depth {
            let runs = source.runs(done..(done + self.block).min(*depth), &mut runs);
            let steps = done..done + runs.iter().map(|run| run.steps).sum::<usize>();
            let sign = if form.kernel.is_signed { 0x80 } else { 0 };
            let padding = u32::from(self.zero ^ self.images.flip ^ sign) * 4 * steps.len() as u32;
            for (total, &pixel) in totals.iter_mut().zip(pixels) {
                // SAFETY: the runs of a pixel lie in the image or in the copy.
                let sum = unsafe { sum_of_bytes(pixel, runs, sign) };
                *total = total.wrapping_add(sum.wrapping_sub(padding) as i32);
            }
            for first in own.clone().step_by(form.kernel.width) {
                let next = match first + form.kernel.width {
                    later if later < own.end => self.weights(group, later, steps.start),
                    _ if steps.end < *depth => self.weights(group, own.start, steps.end),
                    _ => self.weights(next_group, next_start, 0),
                };
                let (steps, patch) = (steps.clone(), &patch);
                let block = Block { group, first, steps, runs, patch, pixels, masks, totals, next };
                let skipped =
                    if self.is_one_block { 0 } else { (first - own.start) * pixels.len() };
                // SAFETY: the caller vouches for the results.
                unsafe {
                    self.multiply(block, &mut cast_slice_mut(sums)[skipped..], cast_slice_mut(wide))
                };
            }
            done = steps.end;
        }
        (patch.pixels, filters)
    }

    /// Where the row of a panel lies that has some `step`.
    #[inline]
    fn weights(&self, group: usize, first: usize, step: usize) -> *const u8 {
        let (start, width) = self.form.panel(group, first);
        self.panels.as_ptr().wrapping_add(match self.form.stride {
            Some(stride) => 4 * (group * self.form.filters + first) + step * stride,
            None => start + step * width * self.bits() / 8,
        })
    }

    /// Those that a filter has for a step.
    #[inline]
    fn bits(&self) -> usize {
        if let Weights::Codes { bits, .. } = self.layer.weights {
            bits
        } else {
            8 * self.form.element
        }
    }

    /// # Safety
    ///
    /// No other thread may use the results of the block meanwhile.
    unsafe fn multiply(&self, block: Block, sums: &mut [u32], wide: &mut [f32]) {
        let (Block { group, first, steps, runs, patch, pixels, masks, totals, next }, form) =
            (block, &self.form);
        let (start, width) = form.panel(group, first);
        let whole = || &self.panels[start..][..width * form.rows * form.element];
        let filters =
            group * form.filters + first..group * form.filters + form.filters.min(first + width);
        let mut panel = self.weights(group, first, steps.start);
        if form.is_narrow() {
            let narrow = Narrow { panel: whole(), width, filters: filters.clone() };
            narrow.widen(wide, self.layer, self.inputs, steps.clone());
            panel = wide.as_ptr().cast();
        }
        let is_last = steps.end == self.depth;
        let ends = is_last && self.finish.is_plain() && filters.len() == width;
        let columns = (is_last && !ends).then(|| {
            let sums =
                if form.kind == Kind::Bytes { &whole()[4 * width * self.depth..] } else { &[] };
            let zero = self.zero ^ self.images.flip;
            let zero = if form.kernel.is_signed { (zero as i8).into() } else { zero.into() };
            self.finish.columns(
                filters.clone(),
                width,
                (if sums.is_empty() { &[] } else { cast_slice(sums) }, zero),
            )
        });
        let (most, shift) =
            (form.kernel.height, if form.kind == Kind::Depthwise { 4 * first } else { 0 });
        let tiles = pixels.len().div_ceil(most);
        let advance = (width * self.bits() / 8).div_ceil(tiles).min(32);
        // Together the tiles fetch the next block: as one run, or two lines of a row at a time.
        let ahead = |n: usize| match (form.stride, width.div_ceil(32)) {
            (None, _) => Ahead {
                first: next.wrapping_add(n * steps.len() * advance),
                gap: 2 * advance,
                advance: 4 * advance,
            },
            (Some(stride), pairs) if n < 4 * pairs => {
                let first =
                    next.wrapping_add(n / pairs * (steps.len() / 4) * stride + n % pairs * 128);
                Ahead { first, gap: 64, advance: stride }
            }
            _ => Ahead { first: panel, gap: 0, advance: 0 },
        };
        cancel::poll(pixels.len() * steps.len());
        let mut tile = Tile {
            pixels: [ptr::null(); HEIGHT],
            height: 0,
            outside: [0; HEIGHT],
            runs,
            panel,
            width,
            stride: form.stride.unwrap_or(4 * width),
            sums: ptr::null_mut(),
            continues: steps.start > 0,
            ahead: ahead(0),
            ending: None,
        };
        let mut rows = 0..0;
        for n in 0..tiles {
            // The last two tiles share what is left, since one that is very low would be slow.
            let left = pixels.len() - rows.end;
            rows =
                rows.end..rows.end + if n + 2 == tiles { left.div_ceil(2) } else { left.min(most) };
            let sums = &mut sums[if self.is_one_block { 0 } else { rows.start * width }..]
                [..rows.len() * width];
            let results = patch.pixels.start + rows.start..patch.pixels.start + rows.end;
            if is_last && steps.len() >= FETCHING {
                self.finish.fetch(&filters, results.clone());
            }
            for (i, row) in (0..HEIGHT).map(|i| (i, (rows.start + i).min(rows.end - 1))) {
                tile.pixels[i] = pixels[row].wrapping_add(shift);
                tile.outside[i] = masks.get(row).copied().unwrap_or(0);
            }
            (tile.height, tile.sums, tile.ahead) = (rows.len(), sums.as_mut_ptr(), ahead(n));
            tile.ending = ends.then(|| self.finish.ending(results.start, filters.start));
            // SAFETY: the runs of a pixel lie in the image or in the copy, the panel has a row for each
            // of their steps, and the caller vouches for the results.
            unsafe {
                (form.kernel.run)(&tile);
                if let Some(columns) = &columns {
                    self.finish.store(
                        columns,
                        results,
                        sums,
                        totals.get(rows.clone()).unwrap_or_default(),
                    );
                }
            }
        }
    }
}
