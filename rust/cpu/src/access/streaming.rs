//! Moving arrays that are too large for the cache.
//!
//! An ordinary store first reads its line from memory, which for such an array is wasted. So its
//! elements are computed into a small tile, and sent from there straight to memory.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::runtime::simd::vectorize;

/// The bytes that an operation reads and writes, from which little of its result would stay cached.
const FROM: usize = 40 << 20;

/// The bytes of a run in one turn: so few that fetching, computing and storing overlap.
pub(crate) const STEP: usize = 1024;

/// The runs of memory that are worked through side by side. One alone leaves the prefetchers idle,
/// and is read up to a third slower.
pub(crate) const WAYS: usize = 4;

/// Fetches [`WAYS`] runs of memory side by side, for a kernel that reads in bursts or out of order.
pub(crate) struct Runs {
    next: *const u8,
    apart: isize,
    step: usize,
}

impl Runs {
    /// Each [`Self::fetch`] takes `step` bytes of each run. The runs start so many bytes `apart`.
    #[inline(always)]
    pub(crate) fn new(first: *const u8, apart: isize, step: usize) -> Self {
        Self { next: first, apart, step }
    }

    #[inline(always)]
    pub(crate) fn fetch(&mut self) {
        for line in 0..self.step.div_ceil(64) {
            for run in 0..WAYS as isize {
                fetch_near(self.next.wrapping_offset(run * self.apart).wrapping_add(64 * line));
            }
        }
        self.next = self.next.wrapping_add(self.step);
    }
}

/// A hint for the nearest cache. Unlike one for the second, it also sets the prefetchers going.
#[inline(always)]
fn fetch_near(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is a hint, which any x86-64 processor takes for any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// Whether [`Stores`] pay, for a result of `size` elements that moves `bytes` for each.
pub(crate) fn pays(size: usize, bytes: usize) -> bool {
    cfg!(target_arch = "x86_64") && size.saturating_mul(bytes) >= FROM
}

/// Stores that go past the cache. Other threads may not see them until this is dropped.
pub(crate) struct Stores;

impl Stores {
    /// Copies `tile` to `out`, which must not be read while these stores last.
    #[inline]
    pub(crate) fn copy(&self, out: &mut [u8], tile: &[u8]) {
        assert_eq!(out.len(), tile.len());
        #[cfg(target_arch = "x86_64")]
        if crate::runtime::simd::has_avx2()
            && out.as_ptr().addr().is_multiple_of(64)
            && out.len().is_multiple_of(64)
        {
            use std::arch::x86_64::{_mm256_loadu_si256, _mm256_stream_si256};
            #[target_feature(enable = "avx2")]
            unsafe fn stream(out: &mut [u8], tile: &[u8]) {
                for (out, from) in out.chunks_exact_mut(32).zip(tile.chunks_exact(32)) {
                    // SAFETY: both have 32 bytes, `out` is aligned, and the fence comes before any read.
                    unsafe {
                        _mm256_stream_si256(
                            out.as_mut_ptr().cast(),
                            _mm256_loadu_si256(from.as_ptr().cast()),
                        )
                    };
                }
            }
            // SAFETY: the processor has AVX2, and `out` is aligned.
            return unsafe { stream(out, tile) };
        }
        out.copy_from_slice(tile);
    }
}

impl Drop for Stores {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

/// Copies a run of any length.
///
/// For a few kilobytes or more, `memcpy` uses string instructions. On AMD's processors those take
/// several times as long if the two ends are aligned differently, as a slice and its copy often are.
#[inline(always)]
pub(crate) fn copy<T: Pod>(out: &mut [T], from: &[T]) {
    #[inline(never)]
    fn in_vectors(out: &mut [u8], from: &[u8]) {
        // Opaque, or the compiler sees a `memcpy`.
        let zero = std::hint::black_box(0);
        vectorize(
            #[inline(always)]
            |_| out.iter_mut().zip(from).for_each(|(out, &byte)| *out = byte | zero),
        );
    }
    let apart = out.as_ptr().addr().wrapping_sub(from.as_ptr().addr());
    if cfg!(target_arch = "x86_64") && size_of_val(out) >= 2048 && !apart.is_multiple_of(32) {
        let (out, from) = (cast_slice_mut::<_, u8>(out), cast_slice::<_, u8>(from));
        let head = out.as_ptr().addr().wrapping_neg() % 64;
        assert_eq!(out.len(), from.len());
        out[..64].copy_from_slice(&from[..64]);
        return in_vectors(&mut out[head..], &from[head..]);
    }
    out.copy_from_slice(from);
}
