//! Quantising: choosing the scales of a block, and packing it.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use half::f16;
use tenure_ir::Quantization::{self, *};
use tenure_ir::{DType, Layout, cancel, ensure};
use tenure_memory::Array;

use super::unpack::GROUP;
use crate::access::source::Source;
use crate::reduce::fold::halve;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// Adding this and taking it away again rounds a small float to a whole number.
const ROUNDER: f32 = 12_582_912.0;

/// The grids that are tried for each group.
const TRIES: usize = 16;

/// The blocks of `weights`, which are read as `float32`.
pub fn quantize<M: Mode>(
    mode: M,
    format: Quantization,
    weights: &Array,
    layout: Layout,
) -> Outcome<M> {
    let (len, bytes) = (format.weights(), format.bytes());
    let source = Source::of(weights, DType::Float32);
    let split = Split { width: 1, unit: bytes, cost: Cost(10_000), scratch: source.scratch() };
    let stretches = split.divide(layout.size());
    mode.build(
        DType::UInt8,
        layout,
        || stretches.division.scratch(),
        |allocator, out| {
            let is_spoiled = AtomicBool::new(false);
            stretches.fill(allocator, out, |start, out, scratch| {
                for (n, block) in (start / bytes..).zip(out.chunks_exact_mut(bytes)) {
                    let weights: &[f32] = bytemuck::cast_slice(source.read(n * len, len, scratch));
                    cancel::poll(10 * len);
                    block.fill(0);
                    // Within this, a scale and a base are finite as `float16`.
                    if !weights
                        .iter()
                        .fold(true, |all, x| all & (x.abs() <= f16::MAX.to_f32_const()))
                    {
                        return is_spoiled.store(true, Relaxed);
                    }
                    match format {
                        Q4_K | Q5_K => with_bases(format, weights.as_chunks().0, block),
                        Q6_K => in_six_bits(weights.as_chunks().0, block),
                        _ => one_group(format, &weights.as_chunks().0[0], block),
                    }
                }
            })?;
            ensure!(
                !is_spoiled.into_inner(),
                Argument,
                "a weight is NaN or beyond ±65504, and blocks cannot hold it"
            );
            Ok(())
        },
    )
}

/// The weights `scale * number + base`, for the numbers from `lowest` to `highest`.
#[derive(Clone, Copy)]
struct Grid {
    scale: f32,
    base: f32,
    lowest: f32,
    highest: f32,
}

impl Grid {
    fn new(format: Quantization, scale: f32, base: f32) -> Self {
        let lowest = -format.offset() as f32;
        Self { scale, base, lowest, highest: lowest + ((1 << format.bits()) - 1) as f32 }
    }

    /// The grid of `format` that comes closest to `weights`, of the few that are tried.
    ///
    /// Each try spreads the weights over a little more or less than all the numbers, and then fits
    /// a line to the numbers that they got. Large weights count for more, since they do in a product.
    fn fit<const N: usize>(format: Quantization, weights: &[f32; N]) -> Self {
        vectorize(
            #[inline(always)]
            |_| {
                let least = halve(*weights, |a, b| if a < b { a } else { b });
                let most = halve(*weights, |a, b| if a > b { a } else { b });
                let typical = (dot(weights, weights) / N as f32).sqrt();
                let (mut counts, mut counted) = ([0.0; N], [0.0; N]);
                for i in 0..N {
                    counts[i] = typical + weights[i].abs();
                    counted[i] = counts[i] * weights[i];
                }
                let (mass, of_x) = (dot(&counts, &[1.0; N]), dot(&counts, weights));
                // Large blocks have no room for a base above zero.
                let top = if format.weights() > GROUP { 0.0 } else { f32::INFINITY };
                let (zero, has_base) = (Self::new(format, 0.0, 0.0), format.has_base());
                let (span, steps, base) = match has_base {
                    true => (most - least.min(top), zero.highest, least.min(top)),
                    false => (if most > -least { most } else { least }, zero.lowest, 0.0),
                };
                // Each try has a lane of its own, so that nothing is summed across lanes.
                let [mut inverses, mut of_q, mut of_qq, mut of_qx] = [[0.0; TRIES]; 4];
                for (n, inverse) in inverses.iter_mut().enumerate() {
                    *inverse = (steps + (n as f32 - 8.0) / 8.0) / span;
                }
                for i in 0..N {
                    let (count, counted, x) = black_box((counts[i], counted[i], weights[i] - base));
                    for n in 0..TRIES {
                        let q = zero.round(x * inverses[n]);
                        of_q[n] += count * q;
                        of_qq[n] += count * q * q;
                        of_qx[n] += counted * q;
                    }
                }
                let [of_q, of_qq, of_qx] = black_box([of_q, of_qq, of_qx]);
                let [mut scales, mut bases, mut errors] = [[0.0; TRIES]; 3];
                for n in 0..TRIES {
                    let fitted = (of_qq[n] * of_x - of_q[n] * of_qx[n])
                        / (mass * of_qq[n] - of_q[n] * of_q[n]);
                    let is_free = has_base & (fitted.abs() < 65504.0);
                    bases[n] = if !is_free {
                        base
                    } else if fitted < top {
                        fitted
                    } else {
                        top
                    };
                    scales[n] = (of_qx[n] - bases[n] * of_q[n]) / of_qq[n];
                }
                for i in 0..N {
                    let (count, x) = black_box((counts[i], weights[i]));
                    for n in 0..TRIES {
                        let error = scales[n] * zero.round((x - base) * inverses[n]) + bases[n] - x;
                        errors[n] += count * error * error;
                    }
                }
                let mut best = (f32::INFINITY, Self { base, ..zero });
                for (n, error) in black_box(errors).into_iter().enumerate() {
                    if error < best.0 {
                        best = (error, Self { scale: scales[n], base: bases[n], ..zero });
                    }
                }
                best.1
            },
        )
    }

    /// The nearest of its numbers. NaN gives the lowest.
    #[inline(always)]
    fn round(self, x: f32) -> f32 {
        let x = if x > self.lowest { x } else { self.lowest };
        (if x < self.highest { x } else { self.highest }) + ROUNDER - ROUNDER
    }

    /// The nearest numbers, counted from the lowest.
    fn numbers<const N: usize>(self, weights: &[f32; N]) -> [u8; N] {
        let inverse = if self.scale.abs() >= f32::MIN_POSITIVE { 1.0 / self.scale } else { 0.0 };
        weights.map(|x| {
            (self.round((x - self.base) * inverse) - self.lowest + ROUNDER).to_bits() as u8
        })
    }
}

#[inline(always)]
fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut terms = [0.0; N];
    for i in 0..N {
        terms[i] = a[i] * b[i];
    }
    halve(terms, |a, b| a + b)
}

/// Stores `x` as a `float16` at the start of `out`, and gives what that is.
fn store_half(x: f32, out: &mut [u8]) -> f32 {
    let half = f16::from_f32(x);
    out[..2].copy_from_slice(&half.to_le_bytes());
    half.to_f32()
}

/// The multiple of `unit` that is nearest to `x`, within these bounds.
fn multiple(x: f32, unit: f32, [lowest, highest]: [f32; 2]) -> f32 {
    if unit == 0.0 { 0.0 } else { (x / unit).round().clamp(lowest, highest) }
}

fn one_group(format: Quantization, weights: &[f32; GROUP], block: &mut [u8]) {
    let grid = Grid::fit(format, weights);
    let scale = store_half(grid.scale, block);
    let base = if format.has_base() { store_half(grid.base, &mut block[2..]) } else { 0.0 };
    for (i, number) in Grid::new(format, scale, base).numbers(weights).into_iter().enumerate() {
        if format == Q8_0 {
            block[2 + i] = number ^ 0x80;
            continue;
        }
        let nibbles = format.bytes() - 16;
        block[nibbles + i % 16] |= (number & 15) << (i / 16 * 4);
        if format.bits() == 5 {
            block[nibbles - 4 + i / 8] |= number >> 4 << (i % 8);
        }
    }
}

fn with_bases(format: Quantization, groups: &[[f32; GROUP]], block: &mut [u8]) {
    let grids: [_; 8] = std::array::from_fn(|n| Grid::fit(format, &groups[n]));
    let most = |of: fn(Grid) -> f32| grids.into_iter().map(of).fold(0.0, f32::max);
    let scale_unit = store_half(most(|grid| grid.scale) / 63.0, block);
    let base_unit = store_half(most(|grid| -grid.base) / 63.0, &mut block[2..]);
    for (n, (weights, grid)) in groups.iter().zip(grids).enumerate() {
        let scale = multiple(grid.scale, scale_unit, [0.0, 63.0]);
        let base = multiple(-grid.base, base_unit, [0.0, 63.0]);
        for (side, six_bits) in [scale as u8, base as u8].into_iter().enumerate() {
            let first = 4 + 4 * side + n % 4;
            if n < 4 {
                block[first] = six_bits;
            } else {
                block[first] |= six_bits >> 4 << 6;
                block[8 + n] |= (six_bits & 15) << (4 * side);
            }
        }
        let numbers = Grid::new(format, scale * scale_unit, -base * base_unit).numbers(weights);
        for (i, number) in numbers.into_iter().enumerate() {
            block[format.bytes() - 128 + n / 2 * 32 + i] |= (number & 15) << (n % 2 * 4);
            if format == Q5_K {
                block[16 + i] |= number >> 4 << n;
            }
        }
    }
}

fn in_six_bits(halves: &[[f32; GROUP / 2]], block: &mut [u8]) {
    let scales: [_; 16] = std::array::from_fn(|n| Grid::fit(Q6_K, &halves[n]).scale);
    let largest = halve(scales, |a, b| if a.abs() > b.abs() { a } else { b });
    let unit = store_half(largest / -128.0, &mut block[208..]);
    for (n, (weights, scale)) in halves.iter().zip(scales).enumerate() {
        let scale = multiple(scale, unit, [-128.0, 127.0]);
        block[192 + n] = scale as i8 as u8;
        for (at, number) in (16 * n..).zip(Grid::new(Q6_K, scale * unit, 0.0).numbers(weights)) {
            block[at / 128 * 64 + at % 64] |= (number & 15) << (at / 64 % 2 * 4);
            block[128 + at / 128 * 32 + at % 32] |= number >> 4 << (at / 32 % 4 * 2);
        }
    }
}
