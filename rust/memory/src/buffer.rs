//! Bytes with one owner, which go back where they came from when dropped.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use smallvec::SmallVec;
use tenure_ir::{Device, Result};

use crate::arena::{Arena, Lease};
use crate::block::{ALIGN, Block};
use crate::mapping::Mapping;
use crate::pool::{Pool, Purpose};
use crate::scratch::{Scratch, ScratchSlots};

/// Where the arrays of one call go.
#[derive(Clone, Copy)]
pub enum Allocator<'a> {
    /// Each into a block of its own.
    Pool(&'static Pool),
    /// Likewise, but counted as scratch: for arrays that last no longer than one operation.
    Scratch(&'static Pool),
    /// Into a workspace.
    Arena(&'a Arc<Arena>),
    /// As a plan that is running says.
    Frame(&'a Frame<'a>),
}

/// The memory of one run of a plan.
pub struct Frame<'a> {
    /// Where arrays come from.
    pub arrays: Allocator<'a>,
    /// Where scratch comes from.
    pub scratch: &'a Arc<ScratchSlots>,
}

impl Frame<'_> {
    #[inline(never)]
    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.arrays.allocate(bytes)
    }

    #[inline(never)]
    fn pool(&self) -> &'static Pool {
        self.arrays.pool()
    }
}

impl Allocator<'_> {
    /// Storage for an array, with arbitrary content.
    #[inline(always)]
    pub fn allocate(self, bytes: usize) -> Result<Buffer> {
        match self {
            Self::Arena(arena) if bytes > 0 => {
                let (start, spilled, lease) = arena.lease(bytes)?;
                Ok(Buffer::new(start, bytes, arena.pool(), Purpose::Array, spilled, Some(lease)))
            }
            Self::Frame(frame) => frame.allocate(bytes),
            _ => {
                let scratch = matches!(self, Self::Scratch(_));
                Buffer::pooled(
                    self.pool(),
                    bytes,
                    if scratch { Purpose::Scratch } else { Purpose::Array },
                )
            }
        }
    }

    /// Working memory for the length of one operation, with arbitrary content.
    #[inline]
    pub fn scratch(self, bytes: usize) -> Result<Scratch> {
        match self {
            Self::Frame(frame) if bytes > 0 => frame.scratch.lend(self.pool(), bytes),
            _ => Scratch::pooled(self.pool(), bytes),
        }
    }

    /// All the [scratch](Self::scratch) that an operation declares, or none of it.
    ///
    /// Each buffer has a block to itself until it is dropped, so none overlaps another: of the
    /// same operation, of one that it calls, or of another thread.
    pub fn grant<const N: usize>(self, sizes: [usize; N]) -> Result<[Scratch; N]> {
        let buffers = sizes
            .map(|bytes| self.scratch(bytes))
            .into_iter()
            .collect::<Result<SmallVec<[_; N]>>>()?;
        Ok(buffers.into_inner().unwrap_or_else(|_| unreachable!("one buffer for each size")))
    }

    /// Where an operation's own intermediate arrays go.
    pub fn temporary(self) -> Allocator<'static> {
        Allocator::Scratch(self.pool())
    }

    /// Whose memory it gives.
    #[inline]
    pub fn device(self) -> Device {
        self.pool().device()
    }

    /// The pool that counts its memory.
    #[inline]
    pub fn pool(self) -> &'static Pool {
        match self {
            Self::Pool(pool) | Self::Scratch(pool) => pool,
            Self::Arena(arena) => arena.pool(),
            Self::Frame(frame) => frame.pool(),
        }
    }
}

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
    /// The file that it lies in. Such a buffer is never lent for writing.
    mapping: Option<Mapping>,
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
        Self { start, len, pool, purpose, block, lease, mapping: None }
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

    /// Part of a mapped file, which the caller must never borrow mutably.
    pub(crate) fn mapped(pool: &'static Pool, mapping: &Mapping, part: Range<usize>) -> Self {
        let bytes = &mapping[part];
        let start = NonNull::from(bytes).cast();
        let mut buffer = Self::new(start, bytes.len(), pool, Purpose::Array, None, None);
        buffer.mapping = Some(mapping.clone());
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
        self.mapping.is_some()
    }

    /// Says that it will not be read for a long time. If it is a file's, it stops being resident.
    pub fn page_out(&self) {
        if let Some(mapping) = &self.mapping {
            mapping.page_out(self);
        }
    }

    /// The arena that it belongs to, whether it lies inside or has spilled.
    #[inline]
    pub fn arena(&self) -> Option<&Arc<Arena>> {
        self.lease.as_ref().map(Lease::arena)
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the block, the lease or the mapping keeps these bytes allocated, they are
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
