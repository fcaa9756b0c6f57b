//! The loops, in the widest vectors that the processor has.

use std::hint::black_box;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// Independent sums: more than the multipliers of any core have in flight.
const SUMS: usize = 12;
const STEPS: usize = 1000;

/// Runs of memory that are read side by side, since one alone leaves the prefetchers idle.
const STREAMS: usize = 8;

/// Does nothing but multiply and add floats, and says how many operations that was.
pub(crate) fn multiply_and_add() -> usize {
    #[inline(always)]
    fn run<V: Pod>(fused: impl Fn(V, V, V) -> V) -> usize {
        let (mut sums, [a, b]) = black_box(([V::zeroed(); SUMS], [V::zeroed(); 2]));
        for _ in 0..STEPS {
            for sum in &mut sums {
                *sum = fused(a, b, *sum);
            }
        }
        black_box(sums);
        2 * SUMS * STEPS * size_of::<V>() / size_of::<f32>()
    }

    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn avx512() -> usize {
            run(|a, b, c| _mm512_fmadd_ps(a, b, c))
        }
        #[target_feature(enable = "fma")]
        fn avx2() -> usize {
            run(|a, b, c| _mm256_fmadd_ps(a, b, c))
        }
        // SAFETY: each is called only where the processor has its instructions.
        unsafe {
            match (is_x86_feature_detected!("avx512f"), is_x86_feature_detected!("fma")) {
                (true, _) => avx512(),
                (_, true) => avx2(),
                _ => run(|a, b, c| _mm_add_ps(_mm_mul_ps(a, b), c)),
            }
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 processor has NEON.
    return run(|a, b, c| unsafe { vfmaq_f32(c, a, b) });
    #[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
    run(|a: f32, b, c| a * b + c)
}

type Line = [u64; 8];

/// Reads all of `source` and writes all of `target`, a few lines of each in turn. Both start on a page.
pub(crate) fn stream(source: &[u8], target: &mut [u8], past_the_cache: bool) {
    #[inline(always)]
    fn run(source: &[Line], target: &mut [Line], write: impl Fn(&mut Line, Line)) {
        let (part, mut sum) = (source.len() / STREAMS, [0; 8]);
        let turns = part.div_ceil(4).max(1);
        let mut stretches = target.chunks_mut(target.len().div_ceil(turns).max(1));
        for first in (0..turns).map(|turn| 4 * turn) {
            for stream in 0..STREAMS {
                for line in &source[stream * part..][first..part.min(first + 4)] {
                    sum = std::array::from_fn(|i| sum[i] ^ line[i]);
                }
            }
            stretches.next().into_iter().flatten().for_each(|line| write(line, sum));
        }
        black_box(sum);
    }

    let (read, written) = (source.len() / 64 * 64, target.len() / 64 * 64);
    let (source, target) = (cast_slice(&source[..read]), cast_slice_mut(&mut target[..written]));
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn avx2(source: &[Line], target: &mut [Line], past_the_cache: bool) {
            if !past_the_cache {
                return run(source, target, |line, value| *line = value);
            }
            run(source, target, |line, value| {
                for (n, half) in bytemuck::cast::<_, [__m256i; 2]>(value).into_iter().enumerate() {
                    // SAFETY: it is half of a line that is borrowed exclusively, and aligned.
                    unsafe {
                        _mm256_stream_si256(line.as_mut_ptr().cast::<__m256i>().add(n), half)
                    };
                }
            });
            _mm_sfence();
        }
        // SAFETY: the processor has AVX2.
        return unsafe { avx2(source, target, past_the_cache) };
    }
    let _ = past_the_cache;
    run(source, target, |line, value| *line = value);
}
