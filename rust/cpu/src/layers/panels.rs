//! Packing the weights of a layer, and widening those that are narrow.
//!
//! A panel has a column for each of a few filters, and a row for each tap and each step of channels. It
//! is as narrow as the weights were. Columns that have no filter are zero.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::{bf16, f16};
use tenure_ir::{DType, Layer, Layout, Result, Weights, cancel};
use tenure_memory::{Allocator, Array};

use super::form::Form;
use super::tile::{Kind, UNIT, WIDTH};
use crate::access::source::{elements, stored};
use crate::gemm::matrix::{Matrix, SharedOutput};
use crate::gemm::stored::Stored;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost};

/// The panels of a layer's `weight`.
pub(crate) fn pack(allocator: Allocator, layer: &Layer, weight: &Array) -> Result<Array> {
    let form = Form::new(layer, weight);
    Array::build(allocator, DType::UInt8, Layout::contiguous(&[form.bytes()])?, |out| {
        pack_into(out, &form, weight);
        Ok(())
    })
}

pub(super) fn pack_into(out: &mut [u8], form: &Form, weight: &Array) {
    let (out, each) = (SharedOutput::new(out), form.padded.div_ceil(form.kernel.width));
    tasks::for_each(Cost(700).threads(weight.size()), 0..form.groups * each, |n| {
        let (group, first) = (n / each, n % each * form.kernel.width);
        let (start, width) = form.panel(group, first);
        // SAFETY: each task has its own panel.
        let panel = unsafe { out.part(start, width * form.rows * form.element) };
        let count = width.min(form.filters - first);
        if count < width || form.kind == Kind::Bytes {
            tasks::set_all(panel, 0);
        }
        let filters = group * form.filters + first..group * form.filters + first + count;
        match form.element {
            _ if form.kind == Kind::Bytes => {
                interleave(cast_slice_mut(panel), width, weight, filters)
            }
            1 => copy::<u8>(panel, width, weight, filters),
            2 => copy::<i16>(cast_slice_mut(panel), width, weight, filters),
            _ => copy::<f32>(cast_slice_mut(panel), width, weight, filters),
        }
    });
}

/// For each tap, the matrix of its channels by some `filters`.
fn taps<T: Pod>(weight: &Array, filters: Range<usize>) -> impl Iterator<Item = Matrix<'_, T>> {
    let (&[_, channels, height, width], &[across, down, y_stride, x_stride]) =
        (weight.shape(), weight.layout().strides())
    else {
        unreachable!("weights have four axes")
    };
    (0..height * width).map(move |tap| {
        let shift = (tap / width) as isize * y_stride + (tap % width) as isize * x_stride;
        let first =
            weight.layout().offset().wrapping_add_signed(shift + filters.start as isize * across);
        Matrix::new(cast_slice(stored(weight)), first, [channels, filters.len()], [down, across])
    })
}

fn copy<T: Pod>(panel: &mut [T], width: usize, weight: &Array, filters: Range<usize>) {
    let (channels, count) = (weight.shape()[1], filters.len());
    for (tap, out) in taps::<T>(weight, filters).zip(panel.chunks_mut(channels * width)) {
        for rows in tasks::parts(channels, 256) {
            cancel::poll(rows.len() * width);
            tap.part(rows.clone(), 0..count).copy_to(&mut out[rows.start * width..], width);
        }
    }
}

/// Puts four channels in each word, as signed bytes.
fn interleave(panel: &mut [[u8; 4]], width: usize, weight: &Array, filters: Range<usize>) {
    let (channels, count) = (weight.shape()[1], filters.len());
    let flip = if weight.dtype() == DType::UInt8 { 0x80 } else { 0 };
    let (mut rows, mut sums) = (panel.chunks_mut(width), [0i32; WIDTH]);
    let mut block = [[0u8; WIDTH]; 64];
    for tap in taps::<u8>(weight, filters) {
        for part in tasks::parts(channels, block.len()) {
            cancel::poll(part.len() * width);
            let block = &mut block[..part.len().next_multiple_of(4)];
            block.fill([flip; WIDTH]);
            tap.part(part, 0..count).copy_to(block.as_flattened_mut(), WIDTH);
            for (four, row) in block.as_chunks::<4>().0.iter().zip(&mut rows) {
                for ((word, sum), n) in row.iter_mut().zip(&mut sums).zip(0..WIDTH) {
                    *word = [four[0][n], four[1][n], four[2][n], four[3][n]].map(|x| x ^ flip);
                    *sum = word.iter().fold(*sum, |sum, &x| sum.wrapping_add((x as i8).into()));
                }
            }
        }
    }
    let last = rows.next().expect("a row is left for the sums");
    last.iter_mut().zip(sums).for_each(|(word, sum)| *word = sum.to_ne_bytes());
}

/// A panel that is narrower than the kernel takes it.
pub(super) struct Narrow<'a> {
    pub(super) panel: &'a [u8],
    pub(super) width: usize,
    /// Its filters, among those of all groups.
    pub(super) filters: Range<usize>,
}

impl Narrow<'_> {
    /// Writes the floats for some `steps`. The `inputs` are the layer's.
    pub(super) fn widen(
        &self,
        out: &mut [f32],
        layer: &Layer,
        inputs: &[Array],
        steps: Range<usize>,
    ) {
        let out = out[..steps.len() * self.width].as_chunks_mut().0;
        match (layer.weights, inputs[1].dtype()) {
            (Weights::Codes { bits, block }, dtype) => {
                self.decode(out, [bits, block], dtype == DType::Int8, inputs, steps);
            }
            (_, DType::Float16) => floats::<f16>(out, &self.panel[2 * steps.start * self.width..]),
            _ => floats::<bf16>(out, &self.panel[2 * steps.start * self.width..]),
        }
    }

    fn decode(
        &self,
        out: &mut [[f32; UNIT]],
        [bits, block]: [usize; 2],
        is_signed: bool,
        inputs: &[Array],
        steps: Range<usize>,
    ) {
        let (units, codes) = (self.width / UNIT, self.panel.as_chunks::<UNIT>().0);
        let (flip, mask) = (if is_signed { 0x80 } else { 0 }, (1u32 << bits) - 1);
        let log_per_byte = (8 / bits).ilog2();
        let row_of = |table: &Array, n: usize| {
            let (mut row, &[rows, columns]) = ([0.0; WIDTH], table.shape()) else {
                unreachable!("it is a matrix")
            };
            let all = &elements::<f32>(table)[n.min(rows - 1) * columns..];
            row[..self.filters.len()].copy_from_slice(&all[self.filters.clone()]);
            bytemuck::cast::<_, [[f32; UNIT]; WIDTH / UNIT]>(row)
        };
        for n in steps.start / block..steps.end.div_ceil(block) {
            let (scales, mut zeros) = (row_of(&inputs[2], n), row_of(&inputs[3], n));
            zeros.as_flattened_mut().iter_mut().for_each(|zero| *zero += flip as f32);
            let own = steps.start.max(n * block)..steps.end.min((n + 1) * block);
            let rows = &mut out[(own.start - steps.start) * units..][..own.len() * units];
            vectorize(
                #[inline(always)]
                |_| {
                    for (step, row) in own.zip(rows.chunks_exact_mut(units)) {
                        let shift = (step * bits % 8) as u32;
                        let codes = &codes[(step >> log_per_byte) * units..][..units];
                        // With a constant count, each unit becomes a few instructions on whole vectors.
                        for unit in (0..WIDTH / UNIT).take_while(|&unit| unit < units) {
                            let (codes, mut wide) = (codes[unit].map(u32::from), [0.0; UNIT]);
                            for i in 0..UNIT {
                                let code = (codes[i] ^ flip) >> shift & mask;
                                wide[i] = (code as i32 as f32 - zeros[unit][i]) * scales[unit][i];
                            }
                            row[unit] = wide;
                        }
                    }
                },
            );
        }
    }
}

fn floats<S: Stored<f32>>(out: &mut [[f32; UNIT]], narrow: &[u8]) {
    let narrow = cast_slice::<_, S>(narrow).as_chunks::<UNIT>().0;
    vectorize(
        #[inline(always)]
        |fused| {
            for (out, narrow) in out.iter_mut().zip(narrow) {
                *out = S::widen_all(narrow, fused);
            }
        },
    );
}
