//! Finding the elements that would stand at a few places of each row, were it sorted.
//!
//! A sample of the row gives two keys that very likely bracket a place. One pass keeps what lies
//! between them, and only that is searched.

use bytemuck::cast_slice_mut;
use tenure_ir::{Result, cancel};
use tenure_memory::{Allocator, Array};

use super::key::{Order, Word, range};
use super::rows::row_len;
use crate::access::element::with_width;
use crate::access::source::elements;
use crate::runtime::mode::Mode;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{Cost, Split};

/// With more places, or shorter rows, sorting is as quick.
const MOST_PLACES: usize = 4;
const SHORTEST: usize = 512;

/// The longest row that can be searched without a poll.
const UNPOLLED: usize = 1 << 18;

/// See [`Backend::partition`](tenure_backend::Backend::partition).
pub fn partition(allocator: Allocator, x: &Array, places: &[usize]) -> Option<Result<Array>> {
    let (len, width) = (row_len(x), x.dtype().size());
    let suits =
        len >= SHORTEST && places.len() <= MOST_PLACES && (len <= UNPOLLED || !cancel::is_in_use());
    let split = Split { width, unit: len, cost: Cost(1000 * places.len()), scratch: 0 };
    suits.then(|| {
        allocator.fill(x.dtype(), x.layout().dense()?, split, |start, out, _| {
            with_width!(width, T => {
                let rows = elements::<T>(x)[start..].chunks(len);
                for (out, row) in cast_slice_mut(out).chunks_mut(len).zip(rows) {
                    cancel::poll(len);
                    place_all(Order::new(x.dtype(), false), row, places, out);
                }
            })
        })
    })
}

fn place_all<T: Word>(order: Order<T>, row: &[T], places: &[usize], out: &mut [T]) {
    let (last, mut found) = (row.len() - 1, [[T::ZERO; 2]; MOST_PLACES]);
    for (found, &place) in found.iter_mut().zip(places) {
        let place = place.min(last - 1);
        *found = pair_between(order, row, place, bracket(order, row, place, out), out)
            .or_else(|| pair_between(order, row, place, [T::ZERO, T::MAX], out))
            .expect("all keys lie between these");
    }
    for (pair, &place) in found.iter().zip(places) {
        out[place.min(last - 1)..][..2].copy_from_slice(&pair.map(|key| order.element(key)));
    }
    out[last] = order.element(vectorize(
        #[inline(always)]
        |_| row.iter().fold(T::ZERO, |most, &bits| most.max(order.key(bits))),
    ));
}

/// Two keys between which the one at `place` lies, all but a few times in a thousand.
fn bracket<T: Word>(order: Order<T>, row: &[T], place: usize, room: &mut [T]) -> [T; 2] {
    let count = 4 * row.len().isqrt();
    let (sample, step) = (&mut room[..count], row.len() / count);
    for (n, key) in sample.iter_mut().enumerate() {
        // The offsets vary, so that a row with a period is sampled fairly.
        *key = order.key(row[n * row.len() / count + (n.wrapping_mul(0x9e37_79b9) >> 16) % step]);
    }
    let (middle, margin) = (place * count / row.len(), 3 * count.isqrt() / 2);
    let mut nth = |n: usize| *sample.select_nth_unstable(n).1;
    [
        middle.checked_sub(margin).map_or(T::ZERO, &mut nth),
        if middle + margin < count { nth(middle + margin) } else { T::MAX },
    ]
}

/// The keys at `place` and after it, if both are within the bounds.
fn pair_between<T: Word>(
    order: Order<T>,
    row: &[T],
    place: usize,
    [low, high]: [T; 2],
    room: &mut [T],
) -> Option<[T; 2]> {
    let (mut below, mut kept, span) = (0, 0, high.wrapping_sub(low));
    vectorize(
        #[inline(always)]
        |_| {
            for group in row.chunks(64) {
                let mut hits = 0u64;
                for (i, &bits) in group.iter().enumerate() {
                    below += usize::from(order.key(bits) < low);
                    hits |= u64::from(order.key(bits).wrapping_sub(low) <= span) << i;
                }
                while hits != 0 {
                    room[kept] = order.key(group[hits.trailing_zeros() as usize]);
                    (kept, hits) = (kept + 1, hits & (hits - 1));
                }
            }
        },
    );
    let place = place.checked_sub(below).filter(|place| place + 1 < kept)?;
    let (_, &mut key, above) = room[..kept].select_nth_unstable(place);
    Some([key, range(above).0])
}
