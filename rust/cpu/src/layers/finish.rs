//! Making results of the sums of a tile, while those are still in the L1 cache.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layer, Weights};
use tenure_memory::{Array, prefetch};

use super::tile::{Ending, UNIT, WIDTH, within};
use crate::access::source::elements;
use crate::gemm::matrix::SharedOutput;
use crate::runtime::simd::vectorize;

/// Adding this leaves a small float's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The steps after the sums, and where the results go.
pub(super) struct Finish<'a> {
    scales: Option<&'a [f32]>,
    biases: Option<&'a [f32]>,
    residual: Option<&'a [f32]>,
    /// For integers, each filter's zero point and what must be taken from it.
    zeros: Option<(&'a [i32], i32)>,
    bounds: [f32; 2],
    rounding: [f32; 2],
    dtype: DType,
    /// The filters of all groups.
    breadth: usize,
    out: &'a SharedOutput<'a, u8>,
}

/// What the filters of one panel have, in whole units.
#[repr(C, align(64))]
pub(super) struct Columns {
    scales: [f32; WIDTH],
    biases: [f32; WIDTH],
    /// What the images' zero point has added to each sum, and the filter's own zero point.
    excess: [i32; WIDTH],
    zeros: [i32; WIDTH],
    filters: Range<usize>,
    width: usize,
}

impl<'a> Finish<'a> {
    pub(super) fn new(
        layer: &Layer,
        inputs: &'a [Array],
        dtype: DType,
        out: &'a SharedOutput<'a, u8>,
    ) -> Self {
        let [scales, biases, residual] = layer.step_inputs(inputs).map(|x| x.map(elements));
        let shift = if inputs[1].dtype() == DType::UInt8 { 128 } else { 0 };
        let zeros = (layer.weights == Weights::Integers).then(|| (elements(&inputs[3]), shift));
        let (&Layer { bounds, rounding, .. }, breadth) = (layer, inputs[1].shape()[0]);
        Self { scales, biases, residual, zeros, bounds, rounding, dtype, breadth, out }
    }

    /// Whether some of these `filters` have a zero point, and so need the sum of each pixel's inputs.
    pub(super) fn needs_totals(&self, filters: Range<usize>) -> bool {
        self.zeros.is_some_and(|(zeros, shift)| zeros[filters].iter().any(|&zero| zero != shift))
    }

    /// For a panel of this `width`. Integers need the sum of each filter, and the images' zero point.
    #[inline]
    pub(super) fn columns(
        &self,
        filters: Range<usize>,
        width: usize,
        (sums, zero): (&[i32], i32),
    ) -> Columns {
        let (mut scales, mut biases) = ([1.0; WIDTH], [-0.0; WIDTH]);
        for (own, all) in [(&mut scales, self.scales), (&mut biases, self.biases)] {
            all.into_iter()
                .for_each(|all| own[..filters.len()].copy_from_slice(&all[filters.clone()]));
        }
        let (mut excess, mut zeros) = ([0; WIDTH], [0; WIDTH]);
        if let Some((all, shift)) = self.zeros {
            excess.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum.wrapping_mul(zero));
            zeros.iter_mut().zip(&all[filters.clone()]).for_each(|(out, zero)| *out = zero - shift);
        }
        Columns { scales, biases, excess, zeros, filters, width }
    }

    /// Whether a kernel can make the results of its sums itself.
    pub(super) fn is_plain(&self) -> bool {
        self.zeros.is_none() && self.dtype == DType::Float32
    }

    /// What a kernel needs for that, for a tile that starts at this `pixel` and this `filter`.
    #[inline]
    pub(super) fn ending(&self, pixel: usize, filter: usize) -> Ending {
        let (&Self { bounds, breadth, .. }, first) = (self, pixel * self.breadth + filter);
        let from = |all: Option<&[f32]>, first: usize| all.map(|all| all[first..].as_ptr());
        let (scales, biases, residual) =
            (from(self.scales, filter), from(self.biases, filter), from(self.residual, first));
        Ending { scales, biases, residual, bounds, out: self.out.at(4 * first).cast(), breadth }
    }

    /// Starts to fetch what will be read and written for some `filters` of some `pixels`.
    #[inline]
    pub(super) fn fetch(&self, filters: &Range<usize>, pixels: Range<usize>) {
        let size = self.dtype.size();
        for first in pixels.map(|pixel| pixel * self.breadth + filters.start) {
            for at in (first..first + filters.len()).step_by(UNIT) {
                prefetch(self.out.at(at * size));
                self.residual.iter().for_each(|all| prefetch(all.as_ptr().wrapping_add(at).cast()));
            }
        }
    }

    /// Stores the results of some `pixels`, given a row of `sums` and any of the `totals` of each.
    ///
    /// # Safety
    ///
    /// No other thread may use those results meanwhile.
    pub(super) unsafe fn store(
        &self,
        columns: &Columns,
        pixels: Range<usize>,
        sums: &[u32],
        totals: &[i32],
    ) {
        let store = match (self.zeros.is_some(), self.dtype) {
            (false, DType::Float32) => Self::rows::<false, f32>,
            (false, _) => Self::rows::<false, u8>,
            (true, DType::Float32) => Self::rows::<true, f32>,
            (true, DType::Int32) => Self::rows::<true, i32>,
            (true, _) => Self::rows::<true, u8>,
        };
        // SAFETY: the caller vouches for the results.
        unsafe { store(self, columns, pixels, sums, totals) }
    }

    unsafe fn rows<const INTEGERS: bool, T: Stored>(
        &self,
        columns: &Columns,
        pixels: Range<usize>,
        sums: &[u32],
        totals: &[i32],
    ) {
        let ([mut low, mut high], [factor, zero]) = (self.bounds, self.rounding);
        if size_of::<T>() == 1 {
            let least = if self.dtype == DType::Int8 { -128.0 } else { 0.0 } - zero;
            [low, high] = [low, high].map(|bound| (bound * factor).clamp(least, least + 255.0));
        }
        let (len, last) = (columns.filters.len(), Last { factor, low, high, zero: zero as i32 });
        vectorize(
            #[inline(always)]
            |_| {
                for (n, (pixel, sums)) in pixels.zip(sums.chunks_exact(columns.width)).enumerate() {
                    let first = pixel * self.breadth + columns.filters.start;
                    // SAFETY: the caller vouches for these results.
                    let out =
                        unsafe { self.out.part(first * size_of::<T>(), len * size_of::<T>()) };
                    let (out, edge) = cast_slice_mut::<_, T>(out).as_chunks_mut::<UNIT>();
                    let residual = self.residual.map(|all| all[first..][..len].as_chunks::<UNIT>());
                    let (sums, total) = (sums.as_chunks().0, totals.get(n).copied());
                    for (unit, out) in out.iter_mut().enumerate() {
                        let residual = residual.map(|all| all.0[unit]);
                        *out = columns.unit::<INTEGERS, T>(unit, sums[unit], total, residual, last);
                    }
                    if !edge.is_empty() {
                        let mut padded = [-0.0; UNIT];
                        residual.iter().for_each(|all| padded[..edge.len()].copy_from_slice(all.1));
                        let unit = out.len();
                        let all = columns.unit::<INTEGERS, T>(
                            unit,
                            sums[unit],
                            total,
                            Some(padded),
                            last,
                        );
                        edge.copy_from_slice(&all[..edge.len()]);
                    }
                }
            },
        );
    }
}

impl Columns {
    #[inline(always)]
    fn unit<const INTEGERS: bool, T: Stored>(
        &self,
        unit: usize,
        sums: [u32; UNIT],
        total: Option<i32>,
        residual: Option<[f32; UNIT]>,
        last: Last,
    ) -> [T; UNIT] {
        #[inline(always)]
        fn of<T: Pod>(all: &[T; WIDTH], unit: usize) -> [T; UNIT] {
            cast_slice::<_, T>(all).as_chunks().0[unit]
        }
        let (mut whole, mut values): ([i32; UNIT], [f32; UNIT]) =
            (bytemuck::cast(sums), bytemuck::cast(sums));
        if INTEGERS {
            let (excess, zeros) = (of(&self.excess, unit), of(&self.zeros, unit));
            for i in 0..UNIT {
                whole[i] = whole[i].wrapping_sub(excess[i]);
            }
            if let Some(total) = total {
                for i in 0..UNIT {
                    whole[i] = whole[i].wrapping_sub(zeros[i].wrapping_mul(total));
                }
            }
            for i in 0..UNIT {
                values[i] = whole[i] as f32;
            }
        }
        let (scales, biases) = (of(&self.scales, unit), of(&self.biases, unit));
        for i in 0..UNIT {
            values[i] = values[i] * scales[i] + biases[i];
        }
        if let Some(residual) = residual {
            for i in 0..UNIT {
                values[i] += residual[i];
            }
        }
        let mut out = [T::zeroed(); UNIT];
        for i in 0..UNIT {
            out[i] = T::of(whole[i], values[i], last);
        }
        out
    }
}

/// The settings of the last step.
#[derive(Clone, Copy)]
struct Last {
    factor: f32,
    low: f32,
    high: f32,
    zero: i32,
}

/// A type of result.
trait Stored: Pod {
    fn of(sum: i32, value: f32, last: Last) -> Self;
}

impl Stored for i32 {
    #[inline(always)]
    fn of(sum: i32, _: f32, _: Last) -> Self {
        sum
    }
}

impl Stored for f32 {
    #[inline(always)]
    fn of(_: i32, value: f32, Last { low, high, .. }: Last) -> Self {
        within(value, low, high)
    }
}

impl Stored for u8 {
    /// The bits serve for either sign.
    #[inline(always)]
    fn of(_: i32, value: f32, last: Last) -> Self {
        let bounded = f32::of(0, value * last.factor, last);
        ((bounded + ROUNDER).to_bits() as i32).wrapping_add(last.zero) as u8
    }
}
