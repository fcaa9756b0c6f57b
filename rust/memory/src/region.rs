//! The one block of a running plan, whose parts are lent at offsets that the plan has chosen.

use std::ops::Range;
use std::ptr::NonNull;

use smallvec::{SmallVec, smallvec};
use tenure_ir::{Device, Result};
use triomphe::Arc;

use crate::block::{ALIGN, Block};
use crate::lock::Lock;
use crate::pool::{Pool, Purpose};

/// A block that goes back to its pool once it and all its parts have been dropped.
///
/// It never lends a byte twice, so a mistake in a plan cannot make two buffers overlap.
pub struct Region(Arc<Shared>);

struct Shared {
    pool: &'static Pool,
    start: NonNull<u8>,
    block: Option<Block>,
    len: usize,
    /// The part of `len` that counts as arrays. The rest counts as scratch.
    array_bytes: usize,
    /// The base-2 logarithm of its [`Region::line`].
    line_bits: u32,
    /// A bit for each line that is lent.
    lent: Lock<SmallVec<[u64; 2]>>,
}

// SAFETY: `start` points into the block, and is only handed on.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

/// A buffer's claim on a region.
pub(crate) struct Loan(Arc<Shared>);

impl Region {
    /// The bytes at whose multiples the parts of a region start. A GPU's libraries want more than
    /// a cache line.
    pub fn line(device: Device) -> usize {
        if device == Device::Cpu { ALIGN } else { 256 }
    }

    /// A region with room for both kinds of bytes, of which there is one at least.
    pub fn new(pool: &'static Pool, array_bytes: usize, scratch_bytes: usize) -> Result<Self> {
        let len = array_bytes.saturating_add(scratch_bytes).min(isize::MAX as usize);
        let block = pool.take(len, Purpose::Scratch)?;
        pool.recount(array_bytes, Purpose::Scratch, Purpose::Array);
        let line = Self::line(pool.device());
        let (start, lent) = (block.start(), Lock::new(smallvec![0; len.div_ceil(64 * line)]));
        let (block, line_bits) = (Some(block), line.ilog2());
        Ok(Self(Arc::new(Shared { pool, start, block, len, array_bytes, line_bits, lent })))
    }

    #[inline]
    pub(crate) fn pool(&self) -> &'static Pool {
        self.0.pool
    }

    /// Lends `len` bytes, which is positive, if they are inside and free.
    #[inline]
    pub(crate) fn lend(&self, offset: usize, len: usize) -> Option<(NonNull<u8>, Loan)> {
        let Shared { start, ref lent, line_bits, .. } = *self.0;
        let end = offset.checked_add(len).filter(|&end| end <= self.0.len)?;
        let claim = |words: &mut SmallVec<[u64; 2]>| {
            let is_free = bits(words, line_bits, offset..end).all(|(word, mask)| *word & mask == 0);
            is_free
                .then(|| bits(words, line_bits, offset..end).for_each(|(word, mask)| *word |= mask))
        };
        assert!(offset.is_multiple_of(ALIGN));
        lent.with(claim)?;
        Some((start.map_addr(|start| start.saturating_add(offset)), Loan(self.0.clone())))
    }
}

impl Loan {
    /// Gives back the bytes that it was lent.
    #[inline]
    pub(crate) fn end(&self, start: NonNull<u8>, len: usize) {
        let offset = start.addr().get() - self.0.start.addr().get();
        let clear = |(word, mask): (&mut u64, u64)| *word &= !mask;
        self.0
            .lent
            .with(|words| bits(words, self.0.line_bits, offset..offset + len).for_each(clear));
    }
}

/// The words that have bits for some `bytes`, each with those bits.
#[inline]
fn bits(
    words: &mut [u64],
    line_bits: u32,
    bytes: Range<usize>,
) -> impl Iterator<Item = (&mut u64, u64)> {
    let (first, last) = (bytes.start >> line_bits, (bytes.end - 1) >> line_bits);
    let words = &mut words[first / 64..=last / 64];
    let final_word = words.len() - 1;
    words.iter_mut().enumerate().map(move |(n, word)| {
        let low = if n == 0 { u64::MAX << (first % 64) } else { u64::MAX };
        (word, if n == final_word { low & u64::MAX >> (63 - last % 64) } else { low })
    })
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.pool.recount(self.array_bytes, Purpose::Array, Purpose::Scratch);
        if let Some(block) = self.block.take() {
            self.pool.give_back(block, self.len, Purpose::Scratch);
        }
    }
}
