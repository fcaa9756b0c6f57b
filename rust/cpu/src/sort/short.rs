//! Sorting keys that fit the cache.

use super::key::Word;
use crate::runtime::tasks::Cost;

/// The time that sorting takes for each key.
pub(super) const COST: Cost = Cost(3000);

/// The most keys that [`sort`] is meant for.
pub(super) const MOST: usize = 1 << 14;

/// The bytes of scratch for sorting `len` keys of `width` bytes. They are the table of a network,
/// and for wide keys a copy of them and their tags.
pub(super) fn scratch(len: usize, width: usize) -> usize {
    let for_wide = if width > 4 { len * (width + size_of::<u32>()) } else { 0 };
    table(len) + for_wide.next_multiple_of(64)
}

fn table(len: usize) -> usize {
    len.next_power_of_two().max(64) * size_of::<u32>()
}

#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "it has no network"))]
pub(super) fn sort<K: Word>(keys: &mut [K], space: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    if keys.len() > 4 * size_of::<K>().clamp(4, 8) && crate::runtime::simd::has_avx2() {
        // SAFETY: the processor has AVX2.
        return unsafe {
            match size_of::<K>() {
                ..=4 => super::network::sort(
                    keys,
                    bytemuck::cast_slice_mut(&mut space[..table(keys.len())]),
                ),
                _ => by_tags(keys, space),
            }
        };
    }
    keys.sort_unstable();
}

/// Wide keys get too few lanes to make up for a network's extra comparisons. So each has a *tag* of
/// 32 bits, with the leading bits in which the keys differ and then its position. Sorting the tags
/// leaves only the keys whose leading bits tie.
///
/// # Safety
///
/// The processor must have AVX2.
#[cfg(target_arch = "x86_64")]
unsafe fn by_tags<K: Word>(keys: &mut [K], space: &mut [u8]) {
    use bytemuck::cast_slice_mut;

    use crate::runtime::simd::vectorize;

    let (len, (least, span)) = (keys.len(), super::key::range(keys));
    let Some(top) = span.checked_ilog2() else { return };
    let position_bits = len.next_power_of_two().ilog2();
    let shift = (top + 1 + position_bits).saturating_sub(u32::BITS);
    let leading = move |key: K| key.wrapping_sub(least).shifted_right(shift).into() as u32;

    let (table, rest) = space.split_at_mut(table(len));
    let (copy, tags) = rest.split_at_mut(size_of_val(keys));
    let (copy, tags) = (cast_slice_mut::<_, K>(copy), &mut cast_slice_mut::<_, u32>(tags)[..len]);
    copy.copy_from_slice(keys);
    vectorize(
        #[inline(always)]
        |_| {
            let (leading, position_bits) = (leading, position_bits);
            for (i, (tag, &key)) in tags.iter_mut().zip(&*copy).enumerate() {
                *tag = leading(key) << position_bits | i as u32;
            }
        },
    );
    // SAFETY: the caller has AVX2.
    unsafe { super::network::sort(tags, cast_slice_mut(table)) };
    for (key, &tag) in keys.iter_mut().zip(&*tags) {
        *key = copy[(tag & ((1 << position_bits) - 1)) as usize];
    }

    let mut next = if shift > 0 { 1 } else { len };
    while let Some(found) = keys[next - 1..].windows(2).position(|pair| pair[0] > pair[1]) {
        let (middle, tie) = (next + found, leading(keys[next + found]));
        let start =
            middle - keys[..middle].iter().rev().take_while(|&&key| leading(key) == tie).count();
        next = middle + keys[middle..].iter().take_while(|&&key| leading(key) == tie).count();
        sort(&mut keys[start..next], space);
    }
}
