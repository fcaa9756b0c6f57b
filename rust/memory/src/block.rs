//! Memory as it comes from the operating system, or from a device's driver.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io;
use std::mem::{forget, swap};
use std::num::NonZero;
use std::path::Path;
use std::ptr::NonNull;

use memmap2::MmapMut;
use tenure_ir::{Device, Result};

use crate::heap;
use crate::permit::MapPermit;
use crate::prefetch::{prefetch, prefetch_header};

/// Every block, and every buffer in an arena, starts on a cache line.
pub(crate) const ALIGN: usize = 64;

/// From this size on a block is a mapping of its own, so freeing it really shrinks the process.
const MAPPED_FROM: usize = 256 << 10;

/// A small block's memory. It goes round the global allocator, which would count it as bookkeeping.
struct Small(NonNull<u8>, Layout);

// SAFETY: it only frees its memory, which any thread may do.
unsafe impl Send for Small {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for Small {}

impl Drop for Small {
    fn drop(&mut self) {
        // SAFETY: `System` gave this memory for this layout.
        unsafe { System.dealloc(self.0.as_ptr(), self.1) }
    }
}

/// Aligned bytes that go back to the system when dropped.
///
/// In main memory they start as zeros, so they are never uninitialised and safe code may read them.
pub struct Block(Box<Header>);

/// Boxed, so that a block moves in and out of the cache in one register, and aligned, so that two
/// threads' caches write to no common cache line.
#[repr(align(64))]
struct Header {
    start: NonNull<u8>,
    capacity: usize,
    /// While it is cached, the next block of its class.
    next: Option<Block>,
    /// Where that one starts, so that it can be fetched ahead before its header has come.
    next_start: *const u8,
    _owner: Box<dyn Send + Sync>,
}

// SAFETY: `start` points into the memory that the header owns, and it never dereferences it.
unsafe impl Send for Header {}
// SAFETY: as above.
unsafe impl Sync for Header {}

impl Block {
    fn new(start: NonNull<u8>, capacity: usize, owner: impl Send + Sync + 'static) -> Self {
        Self(Box::new(Header {
            start,
            capacity,
            next: None,
            next_start: std::ptr::null(),
            _owner: Box::new(owner),
        }))
    }

    fn mapped(mut map: MmapMut, permit: Option<MapPermit>) -> Self {
        Self::new(NonNull::from(&mut map[..]).cast(), map.len(), (map, permit))
    }

    /// A device's memory, which dropping `owner` frees.
    ///
    /// # Safety
    ///
    /// It must go only to a pool whose [`RawAllocator::device`] is not the CPU.
    pub unsafe fn on_device(
        address: NonZero<usize>,
        capacity: usize,
        owner: impl Send + Sync + 'static,
    ) -> Self {
        Self::new(NonNull::without_provenance(address), capacity, owner)
    }

    /// A block backed by a new file in `directory`.
    ///
    /// The file has no name and all its space is reserved. So nobody can truncate it, and a full
    /// disk fails here; either would otherwise be a bus error on a later access.
    pub(crate) fn in_file(directory: &Path, bytes: usize, permit: MapPermit) -> io::Result<Self> {
        let file = tempfile::tempfile_in(directory)?;
        fs4::FileExt::allocate(&file, bytes as u64)?;
        // SAFETY: no other descriptor of the file exists, and this one closes on return.
        Ok(Self::mapped(unsafe { MmapMut::map_mut(&file) }?, Some(permit)))
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.0.capacity
    }

    /// Puts it on `top` of a stack of cached blocks.
    #[inline(always)]
    pub(crate) fn push(mut self, top: &mut Option<Block>) {
        self.0.next_start = top.as_ref().map_or(std::ptr::null(), |next| next.start().as_ptr());
        swap(top, &mut self.0.next);
        // That left `None` on top, and asking for it to be dropped would cost a call.
        forget(top.replace(self));
    }

    /// Takes the `top` of a stack. In a long scope the next is soon wanted, and is in no cache.
    #[inline(always)]
    pub(crate) fn pop(top: &mut Option<Block>) -> Option<Block> {
        let mut block = top.take()?;
        swap(top, &mut block.0.next);
        if let Some(next) = top {
            next.prefetch();
            prefetch_header(block.0.next_start, block.0.capacity.clamp(1, 192));
        }
        Some(block)
    }

    /// Starts to fetch what caching it, or taking it from the cache, will touch.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch((&raw const *self.0).cast());
    }

    /// The first byte. It stays in place when the block is moved.
    #[inline]
    pub(crate) fn start(&self) -> NonNull<u8> {
        self.0.start
    }
}

/// Where a [`Pool`](crate::Pool) gets its blocks.
pub trait RawAllocator: Send + Sync {
    /// A block of exactly `bytes`, a positive multiple of 64, or `None` if there is no memory.
    fn allocate(&self, bytes: usize) -> Option<Block>;

    /// Makes the system take back what dropped blocks have left with its allocator.
    fn trim(&self) {}

    /// Whose memory it gives.
    fn device(&self) -> Device {
        Device::Cpu
    }

    /// Fails if the device has, so that its refusals are not taken for a lack of memory.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Main memory.
pub struct Host;

impl RawAllocator for Host {
    fn allocate(&self, bytes: usize) -> Option<Block> {
        // The heap also takes over when the process has as many mappings as it may.
        if bytes >= MAPPED_FROM
            && let Ok(map) = MmapMut::map_anon(bytes)
        {
            #[cfg(target_os = "linux")]
            let _only_advice = map.advise(memmap2::Advice::HugePage);
            return Some(Block::mapped(map, None));
        }
        let layout = Layout::from_size_align(bytes.max(ALIGN), ALIGN).ok()?;
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { System.alloc_zeroed(layout) })?;
        Some(Block::new(start, bytes, Small(start, layout)))
    }

    fn trim(&self) {
        heap::trim();
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: `malloc_trim` has no preconditions.
        unsafe {
            libc::malloc_trim(0)
        };
    }
}
