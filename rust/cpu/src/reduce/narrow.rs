//! Reductions of booleans and narrow integers that read them as they are stored.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, cast_slice};
use tenure_ir::{DType, cancel};

use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost};

/// The most elements that a [`Total`] takes.
const RUN: usize = 1 << 16;

/// Adds up a run of stored elements, as a 64-bit integer that wraps.
pub(crate) type Total = fn(&[u8]) -> u64;

/// How a run of `dtype` is summed, if that is quicker than widening it first.
pub(crate) fn total(dtype: DType) -> Option<Total> {
    /// So few elements cannot overflow 32 bits, which have twice the lanes.
    fn of_short<T: Pod + Into<i32>, const SIGNED: bool>(bytes: &[u8]) -> u64 {
        let sum = vectorize(
            #[inline(always)]
            |_| cast_slice::<_, T>(bytes).iter().fold(0i32, |sum, &x| sum.wrapping_add(x.into())),
        );
        if SIGNED { i64::from(sum) as u64 } else { (sum as u32).into() }
    }
    fn of_int<T: Pod + Into<i64>>(bytes: &[u8]) -> u64 {
        vectorize(
            #[inline(always)]
            |_| {
                cast_slice::<_, T>(bytes).iter().fold(0i64, |sum, &x| sum.wrapping_add(x.into()))
                    as u64
            },
        )
    }
    Some(match dtype {
        DType::Bool => |flags| count_true(flags) as u64,
        DType::Int8 => of_short::<i8, true>,
        DType::UInt8 => of_short::<u8, false>,
        DType::Int16 => of_short::<i16, true>,
        DType::UInt16 => of_short::<u16, false>,
        DType::Int32 => of_int::<i32>,
        DType::UInt32 => of_int::<u32>,
        _ => return None,
    })
}

/// Adds up any number of elements of `width` bytes.
pub(crate) fn sum(total: Total, bytes: &[u8], width: usize) -> u64 {
    if bytes.len() <= RUN * width {
        return total(bytes);
    }
    let (sum, threads) = (AtomicU64::new(0), Cost(2 * Cost::BYTE).threads(bytes.len()));
    tasks::for_each(threads, bytes.chunks(RUN * width), |run| {
        sum.fetch_add(total(run), Relaxed);
    });
    sum.into_inner()
}

/// How many of the `flags`, each 0 or 1, are 1.
pub(crate) fn count_true(flags: &[u8]) -> usize {
    let (words, rest) = flags.as_chunks::<8>();
    let in_words = vectorize(
        #[inline(always)]
        |_| {
            let mut count = 0;
            // Each byte of a sum of so many words counts for itself.
            for words in words.chunks(224) {
                let sum = words.iter().fold(0, |sum, &word| sum + u64::from_ne_bytes(word));
                const EVEN: u64 = 0x00ff_00ff_00ff_00ff;
                count +=
                    ((sum & EVEN) + (sum >> 8 & EVEN)).wrapping_mul(0x0001_0001_0001_0001) >> 48;
            }
            count
        },
    );
    in_words as usize + rest.iter().map(|&flag| usize::from(flag)).sum::<usize>()
}

/// Whether any of the `flags` is `wanted`. It stops soon after the first.
pub(crate) fn has_flag(flags: &[u8], wanted: bool) -> bool {
    let (first, other) = (flags.len().min(64), u8::from(!wanted));
    let mut runs = [&flags[..first]].into_iter().chain(flags[first..].chunks(4096));
    runs.any(|run| {
        cancel::poll(run.len() / 16);
        vectorize(
            #[inline(always)]
            |_| run.iter().fold(0, |any, &flag| any | (flag ^ other)) != 0,
        )
    })
}
