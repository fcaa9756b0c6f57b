//! Which samples of an axis go into each of its new ones, and with what weights.

use std::ops::Range;

use tenure_ir::{DType, Result};
use tenure_memory::Array;

use super::views::resized;
use crate::Context;

/// `tap` gives a position and its weight for each of `taps` in each of `count` new samples.
pub(super) struct Taps<F> {
    pub(super) count: usize,
    pub(super) taps: usize,
    pub(super) tap: F,
}

impl<F: Fn(usize, usize) -> (usize, f64)> Taps<F> {
    fn all(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.count).flat_map(move |n| (0..self.taps).map(move |tap| (self.tap)(n, tap)))
    }

    /// An `int64` matrix with a row for each new sample.
    pub(super) fn positions(&self, cx: Context) -> Result<Array> {
        cx.table(DType::Int64, &[self.count, self.taps], self.all().map(|tap| tap.0 as u64))
    }

    /// The weighted sums along one axis of `x`, which is `float32` or `float64` and is not empty.
    pub(super) fn mix(&self, cx: Context, x: &Array, axis: usize) -> Result<Array> {
        let (shape, len) = ([1, self.count, self.taps], x.shape()[axis]);
        let positions = cx.reshape(&self.positions(cx)?, &shape)?;
        let weights = cx.table(DType::Float64, &shape, self.all().map(|tap| tap.1))?;
        let outer: usize = x.shape()[..axis].iter().product();
        let lines = cx.reshape(x, &[1, outer, len, x.size() / (outer * len)])?;
        cx.reshape(&cx.resample(&lines, &positions, &weights)?, &resized(x, axis, self.count))
    }
}

/// The means of `count` windows that are spread evenly over `len` samples. A short window repeats its
/// last position, with no weight.
pub(super) fn evenly(len: usize, count: usize) -> Taps<impl Fn(usize, usize) -> (usize, f64)> {
    let window = move |n: usize| -> Range<usize> {
        let edge = |n: usize| n as u128 * len as u128;
        (edge(n) / count as u128) as usize..edge(n + 1).div_ceil(count as u128) as usize
    };
    let tap = move |n, tap: usize| {
        let window = window(n);
        let weight = if tap < window.len() { 1.0 / window.len() as f64 } else { 0.0 };
        ((window.start + tap).min(window.end - 1), weight)
    };
    Taps { count, taps: len.div_ceil(count) + usize::from(!len.is_multiple_of(count)), tap }
}

/// The weight of a sample at `distance` in Keys' cubic convolution, whose slope at 1 is `a`.
pub fn cubic(distance: f64, a: f64) -> f64 {
    match distance.abs() {
        x @ ..1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x @ ..2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * a,
        _ => 0.0,
    }
}
