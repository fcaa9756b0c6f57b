//! Asking for memory before it is needed.

/// Starts to fetch the line at `address` into the cache. Any address will do.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: it is a hint, which any x86-64 processor takes for any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    let _ = address;
}

/// As [`prefetch`], for each line of a header of up to 192 `bytes`.
#[inline(always)]
pub(crate) fn prefetch_header(address: *const u8, bytes: usize) {
    for offset in [0, bytes / 2, bytes - 1] {
        prefetch(address.wrapping_add(offset));
    }
}
