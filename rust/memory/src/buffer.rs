//! Bytes with one owner, which go back where they came from when dropped.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use tenure_ir::Result;

use crate::arena::{Arena, Lease};
use crate::block::{ALIGN, Block};
use crate::pool::{Pool, Purpose};

/// Where the arrays of one call go.
#[derive(Clone, Copy)]
pub enum Allocator<'a> {
    /// Each into a block of its own.
    Pool(&'static Pool),
    /// Into a workspace.
    Arena(&'a Arc<Arena>),
}

impl Allocator<'_> {
    /// Storage for an array, with arbitrary content.
    #[inline]
    pub fn allocate(self, bytes: usize) -> Result<Buffer> {
        match self {
            Self::Arena(arena) if bytes > 0 => {
                let (start, lease) = arena.lease(bytes)?;
                Ok(Buffer::new(start, bytes, Home::Arena(lease)))
            }
            _ => Buffer::pooled(self.pool(), bytes, Purpose::Array),
        }
    }

    /// Working memory for the length of one operation, with arbitrary content.
    #[inline]
    pub fn scratch(self, bytes: usize) -> Result<Buffer> {
        Buffer::pooled(self.pool(), bytes, Purpose::Scratch)
    }

    /// The pool that counts its memory.
    #[inline]
    pub fn pool(self) -> &'static Pool {
        match self {
            Self::Pool(pool) => pool,
            Self::Arena(arena) => arena.pool(),
        }
    }
}

/// A byte slice that starts on a cache line.
pub struct Buffer {
    start: NonNull<u8>,
    len: usize,
    home: Home,
}

enum Home {
    Nowhere,
    Pool(&'static Pool, Block, Purpose),
    Arena(Lease),
}

// SAFETY: a buffer is the only way to its bytes, as a `Box<[u8]>` would be.
unsafe impl Send for Buffer {}
// SAFETY: as above; a shared reference only reads.
unsafe impl Sync for Buffer {}

impl Buffer {
    #[inline]
    fn new(start: NonNull<u8>, len: usize, home: Home) -> Self {
        log::trace!("allocated {len} bytes at {start:p}");
        Self { start, len, home }
    }

    #[inline]
    fn pooled(pool: &'static Pool, len: usize, purpose: Purpose) -> Result<Self> {
        if len == 0 {
            let aligned = NonNull::without_provenance(ALIGN.try_into().expect("not zero"));
            return Ok(Self { start: aligned, len, home: Home::Nowhere });
        }
        let mut block = pool.take(len, purpose)?;
        Ok(Self::new(block.start(), len, Home::Pool(pool, block, purpose)))
    }

    /// The arena that it belongs to, whether it lies inside or has spilled.
    #[inline]
    pub fn arena(&self) -> Option<&Arc<Arena>> {
        match &self.home {
            Home::Arena(lease) => Some(lease.arena()),
            _ => None,
        }
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: `home` keeps these bytes allocated and ours alone, and blocks are initialised.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and the borrow of `self` is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        match std::mem::replace(&mut self.home, Home::Nowhere) {
            Home::Nowhere => return,
            Home::Pool(pool, block, purpose) => pool.give_back(block, self.len, purpose),
            Home::Arena(lease) => lease.end(self.len),
        }
        log::trace!("released {} bytes at {:p}", self.len, self.start);
    }
}
