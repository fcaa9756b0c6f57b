//! Where the inputs of a patch lie: in the image, or in a copy that is padded and has dense channels.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_ir::{DType, Window, cancel};
use tenure_memory::Array;

use super::form::Form;
use super::patches::Patch;
use super::tile::{Kind, Run};
use crate::access::source::stored;
use crate::gemm::matrix::Matrix;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks;

/// The images of a layer.
pub(super) struct Images<'a> {
    x: &'a Array,
    windows: [Window; 2],
    is_depthwise: bool,
    /// Those that a task may read.
    channels: usize,
    /// The bytes of those in a copy, and the steps that one filter takes for each tap.
    pixel: usize,
    pub(super) steps: usize,
    /// What gives bytes the kernel's sign.
    pub(super) flip: u8,
    /// Whether the channels suit the kernel as they lie.
    is_ready: bool,
}

/// The inputs of one patch.
pub(super) struct Source {
    /// Where those of its first pixel start, and the bytes to the next row and the next column.
    first: *const u8,
    strides: [isize; 2],
    windows: [Window; 2],
    /// The steps in a run, and how many runs a row of taps has.
    run: usize,
    runs_across: usize,
}

impl<'a> Images<'a> {
    pub(super) fn new(x: &'a Array, windows: [Window; 2], form: &Form) -> Self {
        let (channels, width) = (x.shape()[3] / form.groups, x.dtype().size());
        let (pixel, steps) = match form.kind {
            Kind::Depthwise => (4 * form.padded, 1),
            _ => ((channels * width).next_multiple_of(4), (channels * width).div_ceil(4)),
        };
        let is_other_sign = width == 1 && (x.dtype() == DType::Int8) != form.kernel.is_signed;
        let is_dense = (x.layout().strides()[3] == 1 || channels == 1) && pixel == channels * width;
        let (flip, is_ready) = (if is_other_sign { 0x80 } else { 0 }, is_dense && !is_other_sign);
        let is_depthwise = form.kind == Kind::Depthwise;
        Self { x, windows, is_depthwise, channels, pixel, steps, flip, is_ready }
    }

    /// Whether the kernel itself takes what is outside the image for zeros, so that no copy is needed.
    pub(super) fn is_masked(&self) -> bool {
        self.is_depthwise
            && self.is_ready
            && self.windows[0].taps * self.windows[1].taps <= u32::BITS as usize
    }

    /// Notes for each pixel of a `patch` which of its taps are outside the image.
    pub(super) fn mask(&self, patch: &Patch, out: &mut [u32]) {
        let [down, across] = self.windows;
        let outside = |window: Window, n: usize, bits: usize| {
            let taps = (0..window.taps).filter(|&tap| window.position(n, tap) >= window.input);
            taps.fold(0u64, |mask, tap| mask | ((1 << bits) - 1) << (tap * bits))
        };
        let every_row = (0..down.taps).fold(0, |mask, tap| mask | 1 << (tap * across.taps));
        let (first, rest) = out.split_at_mut(patch.columns.len());
        for (out, x) in first.iter_mut().zip(patch.columns.clone()) {
            *out = (outside(across, x, 1) * every_row) as u32;
        }
        for (row, y) in rest.chunks_mut(first.len()).zip(patch.rows.clone().skip(1)) {
            let own = outside(down, y, across.taps) as u32;
            row.iter_mut().zip(&*first).for_each(|(out, column)| *out = own | column);
        }
        let own = outside(down, patch.rows.start, across.taps) as u32;
        first.iter_mut().for_each(|out| *out |= own);
    }

    fn lies_inside(&self, ranges: [&Range<usize>; 2]) -> bool {
        self.is_masked()
            || self.windows.iter().zip(ranges).all(|(window, range)| {
                let first = window.position(range.start, 0);
                first < window.input && window.reach(range.len()) <= window.input - first
            })
    }

    /// The bytes of a copy for a patch of this height and width.
    pub(super) fn scratch(&self, [height, width]: [usize; 2]) -> usize {
        let [down, across] = self.windows;
        if self.is_ready && self.lies_inside([&(0..down.output), &(0..across.output)]) {
            return 0;
        }
        down.reach(height).saturating_mul(across.reach(width)).saturating_mul(self.pixel)
    }

    /// Finds or copies the inputs of a `patch`. Bytes are padded with `zero`. A depthwise layer will
    /// read only the channels of some `filters`.
    pub(super) fn source(
        &self,
        patch: &Patch,
        (group, filters): (usize, Range<usize>),
        zero: u8,
        scratch: &mut [u8],
    ) -> Source {
        let ([down, across], width) = (self.windows, self.x.dtype().size());
        let (first, strides) = if self.is_ready && self.lies_inside([&patch.rows, &patch.columns]) {
            let (y, x) =
                (down.position(patch.rows.start, 0), across.position(patch.columns.start, 0));
            let first = self.position([patch.image, y, x, group * self.channels]);
            let strides = [1, 2].map(|axis| self.x.layout().strides()[axis] * width as isize);
            (stored(self.x).as_ptr().wrapping_add(first.wrapping_mul(width)), strides)
        } else {
            let row = across.reach(patch.columns.len()) * self.pixel;
            let copy = &mut scratch[..down.reach(patch.rows.len()) * row];
            let channels = if self.is_depthwise { filters } else { 0..self.channels };
            match width {
                1 => self.copy(copy, patch, (group, channels), zero),
                _ => self.copy(cast_slice_mut(copy), patch, (group, channels), 0f32),
            }
            if self.flip != 0 {
                cancel::chunks_mut(copy).for_each(|run| run.iter_mut().for_each(|x| *x ^= 0x80));
            }
            (copy.as_ptr(), [row as isize, self.pixel as isize])
        };
        let is_joined = !self.is_depthwise
            && strides[1].checked_mul(across.dilation as isize) == Some(self.pixel as isize);
        let (run, runs_across) =
            if is_joined { (self.steps * across.taps, 1) } else { (self.steps, across.taps) };
        Source { first, strides, windows: self.windows, run, runs_across }
    }

    fn position(&self, index: [usize; 4]) -> usize {
        let terms = index.iter().zip(self.x.layout().strides());
        terms.fold(self.x.layout().offset(), |sum, (&n, stride)| {
            sum.wrapping_add_signed((n as isize).wrapping_mul(*stride))
        })
    }

    fn copy<T: Pod>(
        &self,
        out: &mut [T],
        patch: &Patch,
        (group, channels): (usize, Range<usize>),
        zero: T,
    ) {
        let ([down, across], pixel) = (self.windows, self.pixel / size_of::<T>());
        let (len, start) = (across.reach(patch.columns.len()), patch.columns.start * across.stride);
        let edge = |edge: usize| edge.saturating_sub(start).min(len);
        let inside = edge(across.padding)..edge(across.padding + across.input);
        let strides = [2, 3].map(|axis| self.x.layout().strides()[axis]);
        for (n, row) in out.chunks_exact_mut(len * pixel).enumerate() {
            cancel::poll(row.len());
            let y = down.position(patch.rows.start, 0).wrapping_add(n);
            if y >= down.input || inside.is_empty() || pixel > self.channels {
                tasks::set_all(row, zero);
            } else {
                row[..inside.start * pixel].fill(zero);
                row[inside.end * pixel..].fill(zero);
            }
            if y >= down.input || inside.is_empty() {
                continue;
            }
            let x = start + inside.start - across.padding;
            let first = self.position([patch.image, y, x, group * self.channels + channels.start]);
            let shape = [inside.len(), channels.len()];
            let pixels = Matrix::<T>::new(cast_slice(stored(self.x)), first, shape, strides);
            let out = &mut row[inside.start * pixel + channels.start..];
            match pixels.as_run().filter(|_| channels.len() == pixel) {
                Some(run) => out[..run.len()].copy_from_slice(run),
                None if strides[0] == 1 && channels.len() < 8 => {
                    for channel in 0..channels.len() {
                        let plane = pixels.transposed().row(channel);
                        out[channel..]
                            .iter_mut()
                            .step_by(pixel)
                            .zip(plane)
                            .for_each(|(out, &x)| *out = x);
                    }
                }
                None => pixels.copy_to(out, pixel),
            }
        }
    }
}

impl Source {
    /// Notes where the inputs of each pixel of its patch start.
    pub(super) fn pixels(&self, patch: &Patch, out: &mut [*const u8]) {
        let [down, across] =
            [0, 1].map(|axis| self.strides[axis].wrapping_mul(self.windows[axis].stride as isize));
        for (y, row) in (0..).zip(out[..patch.pixels.len()].chunks_mut(patch.columns.len())) {
            for (x, out) in (0..).zip(row) {
                *out = self.first.wrapping_offset(y * down + x * across);
            }
        }
    }

    /// Fills `out` with the runs of as many of the `steps` as it has room for, and gives those runs.
    pub(super) fn runs<'r>(&self, steps: Range<usize>, out: &'r mut [Run]) -> &'r [Run] {
        let [down, across] = [0, 1]
            .map(|axis| self.strides[axis].wrapping_mul(self.windows[axis].dilation as isize));
        let (mut at, mut count) = (steps.start, 0);
        let (mut n, mut skipped) = if at == 0 { (0, 0) } else { (at / self.run, at % self.run) };
        while at < steps.end && count < out.len() {
            let (y, x) = ((n / self.runs_across) as isize, (n % self.runs_across) as isize);
            let offset = y * down + x * across + 4 * skipped as isize;
            out[count] = Run { offset, steps: (self.run - skipped).min(steps.end - at) };
            (at, count, n, skipped) = (at + out[count].steps, count + 1, n + 1, 0);
        }
        &out[..count]
    }
}

/// The sum of the bytes in some `runs` of a `pixel`, once each has been flipped.
///
/// # Safety
///
/// They must be valid.
pub(super) unsafe fn sum_of_bytes(pixel: *const u8, runs: &[Run], flip: u8) -> u32 {
    vectorize(
        #[inline(always)]
        |_| {
            let mut sum = 0u32;
            for run in runs {
                // SAFETY: the caller vouches for them.
                let bytes =
                    unsafe { std::slice::from_raw_parts(pixel.offset(run.offset), 4 * run.steps) };
                sum = bytes.iter().fold(sum, |sum, &byte| sum.wrapping_add((byte ^ flip).into()));
            }
            sum
        },
    )
}
