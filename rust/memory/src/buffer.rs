//! Bytes with one owner, which go back where they came from when dropped.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use tenure_ir::{Device, Result};

use crate::arena::{Arena, Lease};
use crate::block::{ALIGN, Block};
use crate::mapping::Mapping;
use crate::pool::{Pool, Purpose};
use crate::region::{Loan, Region};

/// Bytes that start on a cache line, unless they are part of a mapped file.
///
/// In main memory they are a slice. Taking a device's for one is a panic.
pub struct Buffer {
    start: NonNull<u8>,
    len: usize,
    pool: &'static Pool,
    purpose: Purpose,
    /// The pool's block that holds it, unless it is empty or lies inside an arena.
    block: Option<Block>,
    lease: Option<Lease>,
    source: Option<Source>,
}

/// What a buffer is part of, if it is neither a block nor in an arena.
enum Source {
    /// Such a buffer is never lent for writing.
    File(Mapping),
    Region(Loan),
}

// SAFETY: a buffer is the only way to its bytes, as a `Box<[u8]>` would be.
unsafe impl Send for Buffer {}
// SAFETY: as above; a shared reference only reads.
unsafe impl Sync for Buffer {}

impl Buffer {
    #[inline(always)]
    fn new(
        start: NonNull<u8>,
        len: usize,
        pool: &'static Pool,
        purpose: Purpose,
        block: Option<Block>,
        lease: Option<Lease>,
    ) -> Self {
        trace("allocated", len, start);
        Self { start, len, pool, purpose, block, lease, source: None }
    }

    #[inline(always)]
    pub(crate) fn pooled(pool: &'static Pool, len: usize, purpose: Purpose) -> Result<Self> {
        if len == 0 {
            let aligned = NonNull::without_provenance(ALIGN.try_into().expect("not zero"));
            return Ok(Self::new(aligned, len, pool, purpose, None, None));
        }
        let block = pool.take(len, purpose)?;
        Ok(Self::new(block.start(), len, pool, purpose, Some(block), None))
    }

    /// Room in an arena for `len` bytes, which is positive.
    #[inline(always)]
    pub(crate) fn leased(arena: &Arc<Arena>, len: usize) -> Result<Self> {
        let (start, spilled, lease) = arena.lease(len)?;
        Ok(Self::new(start, len, arena.pool(), Purpose::Array, spilled, Some(lease)))
    }

    /// The `len` bytes from `offset` in a region, unless some of them are in use or beyond it.
    #[inline]
    pub(crate) fn borrowed(region: &Region, offset: usize, len: usize) -> Option<Self> {
        let (start, loan) = region.lend(offset, len)?;
        let (pool, source) = (region.pool(), Some(Source::Region(loan)));
        Some(Self { start, len, pool, purpose: Purpose::Array, block: None, lease: None, source })
    }

    /// Part of a mapped file, which the caller must never borrow mutably.
    pub(crate) fn mapped(pool: &'static Pool, mapping: &Mapping, part: Range<usize>) -> Self {
        let bytes = &mapping[part];
        let start = NonNull::from(bytes).cast();
        let mut buffer = Self::new(start, bytes.len(), pool, Purpose::Array, None, None);
        buffer.source = Some(Source::File(mapping.clone()));
        buffer
    }

    /// Its size in bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where it starts, in its device's memory.
    pub fn address(&self) -> usize {
        self.start.addr().get()
    }

    /// The pool that counts it.
    pub fn pool(&self) -> &'static Pool {
        self.pool
    }

    #[inline]
    fn on_host(&self) -> *mut u8 {
        assert!(self.pool.device() == Device::Cpu, "the host cannot reach a device's memory");
        self.start.as_ptr()
    }

    /// Whether it is part of a mapped file.
    #[inline]
    pub fn is_mapped(&self) -> bool {
        matches!(self.source, Some(Source::File(_)))
    }

    /// Says that it will not be read for a long time. If it is a file's, it stops being resident.
    pub fn page_out(&self) {
        if let Some(Source::File(mapping)) = &self.source {
            mapping.page_out(self);
        }
    }

    /// Starts to fetch what dropping it will touch.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        self.block.iter().for_each(Block::prefetch);
    }

    /// The arena that it belongs to, whether it lies inside or has spilled. One that has no cycles is
    /// only a place for lasting arrays, and does not count.
    #[inline]
    pub fn arena(&self) -> Option<&Arc<Arena>> {
        self.lease.as_ref().map(Lease::arena).filter(|arena| arena.has_cycles())
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the block, the lease or the source keeps these bytes allocated, they are
        // initialised, and nothing else writes to them.
        unsafe { std::slice::from_raw_parts(self.on_host(), self.len) }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`. The borrow of `self` is exclusive, and so it is not mapped.
        unsafe { std::slice::from_raw_parts_mut(self.on_host(), self.len) }
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        if let Some(Source::Region(loan)) = &self.source {
            return loan.end(self.start, self.len);
        }
        trace("released", self.len, self.start);
        if let Some(lease) = self.lease.take() {
            lease.end(self.len, self.block.is_none().then_some(self.start));
        }
        if let Some(block) = self.block.take() {
            self.pool.give_back(block, self.len, self.purpose);
        }
    }
}

/// Logs an event, with the formatting kept out of the hot path's code.
#[inline(always)]
fn trace(event: &str, len: usize, start: NonNull<u8>) {
    #[cold]
    fn write(event: &str, len: usize, start: NonNull<u8>) {
        log::trace!("{event} {len} bytes at {start:p}");
    }
    if log::max_level() == log::LevelFilter::Trace && len > 0 {
        write(event, len, start);
    }
}
