//! Random arrays from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//!
//! Philox maps a key and a counter to four random words, with no state in between. An element's
//! value therefore depends on its position alone, whichever thread or device computes it.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use tenure_backend::errors;
use tenure_ir::{DType, Distribution, Layout, Result, Stream, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::real::{Real, two_to};
use crate::access::source::elements;
use crate::elementwise::generate::generate;
use crate::elementwise::maths::normal;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, parts};

/// The most blocks that are made side by side.
const BATCH: usize = 64;

/// Each of the four words, for a batch of blocks.
type Batch = [[u32; BATCH]; 4];

/// Makes `count` blocks from the `first` on.
#[inline(always)]
fn make_blocks(stream: Stream, first: usize, count: usize, batch: &mut Batch) {
    let halves = |word: u64| [word as u32, (word >> 32) as u32];
    let ([c, d], key) = (halves(stream.draw), halves(stream.seed));
    // Whole vectors take no longer than a few of their lanes would.
    #[expect(clippy::needless_range_loop, reason = "it writes to all four rows")]
    for n in 0..count.next_multiple_of(16).min(BATCH) {
        let [a, b] = halves((first + n) as u64);
        [batch[0][n], batch[1][n], batch[2][n], batch[3][n]] = philox([a, b, c, d], key);
    }
}

/// Calls `visit` with each of `numbers`, and a number below its `bound`. That comes from all of one
/// block, so that its bias is under 2⁻⁶⁴.
#[inline(always)]
fn for_each_below(
    stream: Stream,
    numbers: Range<usize>,
    bound: impl Fn(usize) -> u64,
    mut visit: impl FnMut(usize, u64),
) {
    #[inline(never)]
    fn make(stream: Stream, first: usize, count: usize, batch: &mut Batch) {
        vectorize(
            #[inline(always)]
            |_| make_blocks(stream, first, count, batch),
        );
    }
    let mut batch = [[0; BATCH]; 4];
    for part in parts(numbers.len(), BATCH) {
        cancel::poll(part.len());
        make(stream, numbers.start + part.start, part.len(), &mut batch);
        for (n, number) in (0..BATCH).zip(numbers.start + part.start..numbers.start + part.end) {
            let word =
                |i: usize| u128::from(u64::from(batch[i][n]) << 32 | u64::from(batch[i + 1][n]));
            let bound = u128::from(bound(number));
            visit(number, ((word(0) * bound + ((word(2) * bound) >> 64)) >> 64) as u64);
        }
    }
}

#[inline(always)]
fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let [a, b, c, d] = counter;
        let (first, second) = (u64::from(a) * 0xD251_1F53, u64::from(c) * 0xCD9E_8D57);
        counter = [
            (second >> 32) as u32 ^ b ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ d ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter
}

/// An array of the float `dtype` in the row-major `layout`, drawn from `distribution`.
pub fn random<M: Mode>(
    mode: M,
    stream: Stream,
    distribution: Distribution,
    dtype: DType,
    layout: Layout,
) -> Outcome<M> {
    let is_normal = matches!(distribution, Distribution::Normal { .. });
    let cost = Cost(150 * dtype.widened().size() + if is_normal { 1500 } else { 0 });
    let (dtypes, bits) = ((dtype.widened(), dtype), distribution.fraction_bits(dtype));
    match dtype {
        DType::Float64 => generate(mode, dtypes, layout, cost, |first, out| {
            fill::<f64, 2>(stream, distribution, bits, first, out);
        }),
        _ => generate(mode, dtypes, layout, cost, |first, out| {
            fill::<f32, 4>(stream, distribution, bits, first, out);
        }),
    }
}

/// Integers from `low`, of `count` equally likely values, as `dtype` in the row-major `layout`.
pub fn integers<M: Mode>(
    mode: M,
    stream: Stream,
    low: i64,
    count: u64,
    dtype: DType,
    layout: Layout,
) -> Outcome<M> {
    generate(mode, (DType::Int64, dtype), layout, Cost(2500), |first, out| {
        for_each_below(
            stream,
            first..first + out.len(),
            |_| count,
            |i, drawn| {
                out[i - first] = low.wrapping_add_unsigned(drawn);
            },
        );
    })
}

/// The numbers below `len` in a random order, by the shuffle of Fisher and Yates.
pub fn permutation(allocator: Allocator, stream: Stream, len: usize) -> Result<Array> {
    Array::build(allocator, DType::Int64, Layout::contiguous(&[len])?, |out| {
        let out = cast_slice_mut::<_, u64>(out);
        for_each_below(
            stream,
            0..len,
            |i| i as u64 + 1,
            |i, drawn| {
                out[i] = i as u64;
                out.swap(i, drawn as usize);
            },
        );
        Ok(())
    })
}

/// `count` draws of a position from each row of `totals`, the running sums of its weights as
/// contiguous `float64`, into the row-major `layout`.
pub fn categorical(
    allocator: Allocator,
    stream: Stream,
    totals: &Array,
    count: usize,
    layout: Layout,
) -> Result<Array> {
    let classes = totals.shape()[totals.rank() - 1];
    let totals = elements::<f64>(totals);
    let mut rows = cancel::runs(totals.len() / classes).flatten();
    if !rows.all(|row| totals[(row + 1) * classes - 1] > 0.0) {
        return Err(errors::logits());
    }
    generate(allocator, (DType::Int64, DType::Int64), layout, Cost(30_000), |first, out| {
        for_each_below(
            stream,
            first..first + out.len(),
            |_| 1 << 53,
            |i, drawn| {
                let row = &totals[i / count * classes..][..classes];
                let point = drawn as f64 / (1u64 << 53) as f64 * row[classes - 1];
                out[i - first] = row.partition_point(|&total| total <= point) as i64;
            },
        );
    })
}

/// Fills `out`, from the element `first` on, where each block gives `N` fractions of so many `bits`.
fn fill<T: Real, const N: usize>(
    stream: Stream,
    distribution: Distribution,
    bits: u32,
    first: usize,
    out: &mut [T],
) {
    let (mut batch, mut values) = ([[0; BATCH]; 4], [[0.0; BATCH]; N]);
    let kept = u64::MAX << (64 - bits);
    // The word stands for its fraction of 2³², with no conversion that some vectors lack.
    let part = |word: u32| f64::from_bits(two_to(20).to_bits() | u64::from(word)) - two_to(20);
    let fraction = move |batch: &Batch, i: usize, n: usize| match N {
        2 => {
            part(batch[2 * i][n] & (kept >> 32) as u32)
                + part(batch[2 * i + 1][n] & kept as u32) * two_to(-32)
        }
        _ => part(batch[i][n] & (kept >> 32) as u32),
    };
    for (block, out) in (first / N..).step_by(BATCH).zip(out.chunks_mut(N * BATCH)) {
        let count = out.len().div_ceil(N);
        vectorize(
            #[inline(always)]
            |_| {
                make_blocks(stream, block, count, &mut batch);
                for (i, [u, v]) in (0..).step_by(2).zip(values.as_chunks_mut().0) {
                    let fractions = |n: usize| [fraction(&batch, i, n), fraction(&batch, i + 1, n)];
                    shape(distribution, count, fractions, [u, v]);
                }
                let (whole, rest) = out.as_chunks_mut::<N>();
                for (n, out) in (0..BATCH).zip(whole) {
                    for i in 0..N {
                        out[i] = T::of(values[i][n]);
                    }
                }
                rest.iter_mut()
                    .zip(&values)
                    .for_each(|(out, values)| *out = T::of(values[count - 1]));
            },
        );
    }
}

/// Turns the first `count` pairs of `fractions` into pairs of values.
#[inline(always)]
fn shape(
    distribution: Distribution,
    count: usize,
    fractions: impl Fn(usize) -> [f64; 2],
    [first, second]: [&mut [f64; BATCH]; 2],
) {
    let lanes = 0..count.next_multiple_of(16).min(BATCH);
    match distribution {
        Distribution::Uniform { low, high } => {
            for n in lanes {
                let [u, v] = fractions(n);
                (first[n], second[n]) = (low + (high - low) * u, low + (high - low) * v);
            }
        }
        Distribution::Normal { mean, std } => {
            // In one loop, these would be too much for the compiler to vectorise.
            for n in lanes.clone() {
                [first[n], second[n]] = fractions(n);
            }
            let [first, second] = [&mut first[lanes.clone()], &mut second[lanes]];
            for u in first.iter_mut() {
                *u = normal::radius(std, *u);
            }
            for (first, second) in first.iter_mut().zip(second.iter_mut()) {
                let [x, y] = normal::pair(*first, *second);
                (*first, *second) = (mean + x, mean + y);
            }
            let is_unfinished = first.iter().fold(false, |any, x| any | x.is_nan());
            for n in (0..count).take_while(|_| is_unfinished) {
                if first[n].is_nan() {
                    [first[n], second[n]] = normal::exactly(std, fractions(n)).map(|x| mean + x);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::philox;

    /// The known answers that Philox's authors publish with Random123.
    #[test]
    fn philox_gives_the_published_answers() {
        assert_eq!(philox([0; 4], [0; 2]), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
        assert_eq!(philox([!0; 4], [!0; 2]), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
        assert_eq!(
            philox([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]),
            [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]
        );
    }
}
