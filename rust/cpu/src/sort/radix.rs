//! Sorting keys that exceed the cache, by splitting them into buckets that fit it.
//!
//! The keys are counted in many narrow bins, and neighbouring bins are joined into buckets of about
//! equal size. So one split is enough even for floats, whose leading bits are far from uniform.
//! Each thread groups its own part by bucket; each bucket then collects its pieces and is sorted.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use tenure_ir::cancel;
use tenure_memory::Buffer;

use super::key::{Word, range};
use super::short::{self, COST};
use crate::runtime::tasks::{self, Division};

/// The keys at which a bucket is full. It is a power of two, to which a sorting network pads.
const BUCKET: usize = 4096;

/// Each part has a table of counts, and one thread reads them all.
const MOST_PARTS: usize = 8;

/// The means to sort some number of keys, whatever they are.
pub(super) struct Radix {
    threads: usize,
    /// The threads as they sort buckets.
    division: Division,
    /// The bytes for the keys, and then for each buffer that [`Self::sort`] works in.
    pub(super) buffers: [usize; 5],
}

impl Radix {
    /// For `len` keys of `width` bytes, which are too many for a short sort.
    pub(super) fn new(len: usize, width: usize) -> Self {
        let threads = COST.threads(len);
        let division =
            Division::new(threads, len.div_ceil(BUCKET), short::scratch(short::MOST, width));
        let (keys, bins) =
            (len.saturating_mul(width), 1usize << bin_bits(len).min(8 * width as u32));
        let tables = parts(len, threads) * bins * size_of::<u32>();
        let buffers = [keys, keys, tables, bins * size_of::<u16>(), division.bytes()];
        Self { threads, division, buffers }
    }

    /// Sorts `keys`. It recurses into a bin that is too full, and takes ten bits or more off the
    /// keys each time.
    pub(super) fn sort<K: Word>(&self, keys: &mut [K], room: &mut [Buffer; 4]) {
        for bucket in sort_buckets(self, keys, room) {
            self.sort(&mut keys[bucket], room);
        }
    }
}

/// The most parts into which `len` keys are cut. Positions within a part must fit a `u32`.
fn parts(len: usize, threads: usize) -> usize {
    threads.min(MOST_PARTS).max(len.div_ceil(u32::MAX as usize))
}

/// The base-2 logarithm of the most bins for `len` keys.
fn bin_bits(len: usize) -> u32 {
    (len / 16).ilog2().min(u16::BITS)
}

/// Puts `keys` in buckets and sorts those, but for the ones that are too full, which it gives.
fn sort_buckets<K: Word>(
    radix: &Radix,
    keys: &mut [K],
    room: &mut [Buffer; 4],
) -> Vec<Range<usize>> {
    let Some(bins) = Bins::spanning(keys) else { return Vec::new() };
    let threads = COST.threads(keys.len()).min(radix.threads);
    let part = keys.len().div_ceil(parts(keys.len(), threads));
    let [spare, tables, bucket_of, scratch] = room;
    let spare = cast_slice_mut::<_, K>(spare);
    let tables = &mut cast_slice_mut::<_, u32>(tables)[..keys.len().div_ceil(part) * bins.count];
    let bucket_of = &mut cast_slice_mut::<_, u16>(bucket_of)[..bins.count];

    let counting = keys.chunks(part).zip(tables.chunks_mut(bins.count));
    tasks::for_each(threads, counting, |(keys, counts)| bins.tally(keys, counts));
    let buckets = join_bins(tables, bucket_of);
    let grouping = keys.chunks(part).zip(spare.chunks_mut(part)).zip(tables.chunks_mut(bins.count));
    tasks::for_each(threads, grouping, |((keys, grouped), cursors)| {
        bins.group(keys, bucket_of, cursors, grouped);
    });

    // Each cursor has moved to the end of its piece, which is the start of the next.
    let pieces = |bucket: usize| {
        tables.chunks(bins.count).enumerate().map(move |(n, ends)| {
            let start = bucket.checked_sub(1).map_or(0, |previous| ends[previous]);
            n * part + start as usize..n * part + ends[bucket] as usize
        })
    };
    let size = |bucket: usize| pieces(bucket).map(|piece| piece.len()).sum::<usize>();
    let collecting = split(keys, buckets, size);
    radix.division.run_in(scratch, collecting, |(bucket, keys), scratch| {
        let mut rest = &mut *keys;
        for piece in pieces(bucket) {
            let place = rest.split_off_mut(..piece.len()).expect("pieces add up to the bucket");
            let piece = &spare[piece];
            tasks::in_runs(piece.len(), |run| place[run.clone()].copy_from_slice(&piece[run]));
        }
        if keys.len() <= short::MOST {
            short::sort(keys, scratch);
        }
    });
    let ranges = (0..buckets).scan(0, |end, bucket| {
        let start = std::mem::replace(end, *end + size(bucket));
        Some(start..*end)
    });
    ranges.filter(|range| range.len() > short::MOST).collect()
}

/// Equal ranges of keys.
#[derive(Clone, Copy)]
struct Bins<K> {
    least: K,
    shift: u32,
    count: usize,
}

impl<K: Word> Bins<K> {
    /// `None` if the keys are all equal.
    fn spanning(keys: &[K]) -> Option<Self> {
        let (least, span) = range(keys);
        let shift = (span.checked_ilog2()? + 1).saturating_sub(bin_bits(keys.len()));
        Some(Self { least, shift, count: (span >> shift) as usize + 1 })
    }

    #[inline(always)]
    fn of(self, key: K) -> usize {
        key.wrapping_sub(self.least).shifted_right(self.shift).into() as usize
    }

    fn tally(self, keys: &[K], counts: &mut [u32]) {
        counts.fill(0);
        for run in cancel::chunks(keys) {
            run.iter().for_each(|&key| counts[self.of(key)] += 1);
        }
    }

    fn group(self, keys: &[K], bucket_of: &[u16], cursors: &mut [u32], grouped: &mut [K]) {
        for run in cancel::chunks(keys) {
            for &key in run {
                let cursor = &mut cursors[usize::from(bucket_of[self.of(key)])];
                let place = *cursor;
                *cursor = place + 1;
                grouped[place as usize] = key;
            }
        }
    }
}

/// Gives each bin a bucket, and returns the number of buckets. Each part's table goes from the
/// count of each bin to the start of each bucket.
fn join_bins(tables: &mut [u32], bucket_of: &mut [u16]) -> usize {
    let (bins, mut last, mut filled) = (bucket_of.len(), 0, 0);
    for (bin, bucket) in bucket_of.iter_mut().enumerate() {
        let size: usize = tables[bin..].iter().step_by(bins).map(|&count| count as usize).sum();
        if size > 0 && filled > 0 && filled + size > BUCKET {
            (last, filled) = (last + 1, 0);
        }
        (*bucket, filled) = (last as u16, filled + size);
    }
    for table in tables.chunks_mut(bins) {
        let (mut start, mut unset) = (0, 0);
        // No bucket has a higher number than its bins, so no count is overwritten unread.
        for (bin, &bucket) in bucket_of.iter().enumerate() {
            let count = table[bin];
            if usize::from(bucket) == unset {
                (table[unset], unset) = (start, unset + 1);
            }
            start += count;
        }
    }
    last + 1
}

/// Cuts `keys` into numbered buckets. They come in order, from whichever end they are asked for.
fn split<K>(
    mut keys: &mut [K],
    buckets: usize,
    size: impl Fn(usize) -> usize,
) -> impl DoubleEndedIterator<Item = (usize, &mut [K])> {
    let mut taken = 0;
    (0..buckets).map(move |_| {
        taken += 1;
        (taken - 1, keys.split_off_mut(..size(taken - 1)).expect("buckets add up to the keys"))
    })
}
