//! Sorting keys that fit the cache.

use super::key::Word;
use crate::runtime::tasks::Cost;

/// The time that sorting takes for each key.
pub(super) const COST: Cost = Cost(3000);

/// The most keys that [`sort`] is meant for.
pub(super) const MOST: usize = 1 << 14;

/// The bytes of scratch for sorting `len` keys: the table of a network.
pub(super) fn scratch(len: usize) -> usize {
    len.next_power_of_two().max(64) * size_of::<u32>()
}

#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "it has no network"))]
pub(super) fn sort<K: Word>(keys: &mut [K], space: &mut [u8]) {
    // Wider keys get too few lanes to make up for a network's extra comparisons.
    #[cfg(target_arch = "x86_64")]
    if size_of::<K>() <= 4 && keys.len() > 16 && crate::runtime::simd::has_avx2() {
        let table = bytemuck::cast_slice_mut(&mut space[..scratch(keys.len())]);
        // SAFETY: the processor has AVX2.
        return unsafe { super::network::sort(keys, table) };
    }
    keys.sort_unstable();
}
