//! Random arrays from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//!
//! Philox maps a key and a counter to four random words, with no state in between. An element's
//! value therefore depends on its position alone, whichever thread or device computes it.

use std::f64::consts::TAU;

use bytemuck::cast_slice_mut;
use tenure_backend::errors;
use tenure_ir::{DType, Distribution, Layout, Result, Stream, cancel};
use tenure_memory::{Allocator, Array};

use crate::access::real::Real;
use crate::access::source::elements;
use crate::elementwise::generate::generate;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::Cost;

trait Words {
    fn block(self, number: usize) -> [u32; 4];

    /// A number below `bound` from all of one block, so that its bias is under 2⁻⁶⁴.
    fn below(self, number: usize, bound: u64) -> u64;
}

impl Words for Stream {
    #[inline]
    fn block(self, number: usize) -> [u32; 4] {
        let halves = |word: u64| [word as u32, (word >> 32) as u32];
        let ([a, b], [c, d]) = (halves(number as u64), halves(self.draw));
        philox([a, b, c, d], halves(self.seed))
    }

    #[inline]
    fn below(self, number: usize, bound: u64) -> u64 {
        let [a, b, c, d] = self.block(number).map(u128::from);
        let (high, low) = ((a << 32 | b) * u128::from(bound), (c << 32 | d) * u128::from(bound));
        ((high + (low >> 64)) >> 64) as u64
    }
}

#[inline]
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
    let (dtypes, cost) = ((dtype.widened(), dtype), Cost(5000));
    let bits = distribution.fraction_bits(dtype);
    let fraction = move |high: u32, low: u32| {
        ((u64::from(high) << 32 | u64::from(low)) >> (64 - bits)) as i64 as f64
            / (1u64 << bits) as f64
    };
    if dtype == DType::Float64 {
        return generate(mode, dtypes, layout, cost, |first, out| {
            fill::<f64, 2>(stream, distribution, first, out, |[a, b, c, d]| {
                [fraction(a, b), fraction(c, d)]
            });
        });
    }
    generate(mode, dtypes, layout, cost, |first, out| {
        fill::<f32, 4>(stream, distribution, first, out, |words| {
            words.map(|word| fraction(word, 0))
        });
    })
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
    generate(mode, (DType::Int64, dtype), layout, Cost(8000), |first, out| {
        (first..)
            .zip(out)
            .for_each(|(i, out)| *out = low.wrapping_add_unsigned(stream.below(i, count)));
    })
}

/// The numbers below `len` in a random order, by the shuffle of Fisher and Yates.
pub fn permutation(allocator: Allocator, stream: Stream, len: usize) -> Result<Array> {
    Array::build(allocator, DType::Int64, Layout::contiguous(&[len])?, |out| {
        let out = cast_slice_mut::<_, u64>(out);
        cancel::runs(len).flatten().for_each(|i| {
            out[i] = i as u64;
            out.swap(i, stream.below(i, i as u64 + 1) as usize);
        });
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
        for (i, out) in (first..).zip(out) {
            let row = &totals[i / count * classes..][..classes];
            let point = stream.below(i, 1 << 53) as f64 / (1u64 << 53) as f64 * row[classes - 1];
            *out = row.partition_point(|&total| total <= point) as i64;
        }
    })
}

/// Fills `out`, from the element `first` on, where each block gives `N` fractions in `[0, 1)`.
fn fill<T: Real, const N: usize>(
    stream: Stream,
    distribution: Distribution,
    first: usize,
    out: &mut [T],
    fractions: impl Fn([u32; 4]) -> [f64; N],
) {
    for (block, out) in (first / N..).zip(out.chunks_mut(N)) {
        let mut values = fractions(stream.block(block));
        for pair in values.as_chunks_mut::<2>().0 {
            *pair = shape(distribution, *pair);
        }
        out.iter_mut().zip(values).for_each(|(out, value)| *out = T::of(value));
    }
}

#[inline]
fn shape(distribution: Distribution, [u, v]: [f64; 2]) -> [f64; 2] {
    match distribution {
        Distribution::Uniform { low, high } => [u, v].map(|x| low + (high - low) * x),
        // Box and Muller's transform. `libm` gives the same bits on every platform.
        Distribution::Normal { mean, std } => {
            let radius = std * (-2.0 * libm::log(1.0 - u)).sqrt();
            let (sin, cos) = libm::sincos(TAU * v);
            [mean + radius * cos, mean + radius * sin]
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
