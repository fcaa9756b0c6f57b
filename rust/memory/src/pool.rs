//! The caching pool of one device, with its limit and its counters.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, RwLock};

use tenure_ir::{Device, Error, Result, ensure, error, locked};

use crate::block::{ALIGN, Block, Host, RawAllocator};
pub(crate) use crate::cache::Purpose;
use crate::cache::{Cache, size_class};
use crate::heap;
use crate::shards::Shards;
use crate::sync::AtomicUsize;

/// A shard claims room for its cache in steps of this size, and so seldom touches the shared total.
const QUOTA_STEP: usize = 1 << 20;

/// Bookkeeping up to this size stands outside the limit. It holds what the library needs for itself,
/// and it lets a limit that is just the size of some arrays hold those arrays.
const FREE_BOOKKEEPING: usize = 4 << 20;

/// Its links to the pools of other devices.
#[derive(Default)]
pub(crate) struct Family {
    /// Set in all but the head.
    pub head: OnceLock<&'static Pool>,
    /// In the head, the others.
    pub members: RwLock<Vec<&'static Pool>>,
}

#[derive(Default)]
struct Shard {
    cache: Cache,
    /// This shard's part of the cache limit.
    quota: usize,
    /// Bytes by which live memory may grow here without passing the peak.
    ///
    /// Live bytes are the peak less all credit. A free earns credit, an allocation spends it, and
    /// only what no shard can cover raises the peak: both figures are exact, though a steady loop
    /// touches no counter that another thread does.
    credit: usize,
    /// Scratch taken here less scratch returned here, which may wrap.
    scratch: usize,
}

impl Shard {
    /// Counts `bytes` as taken, and returns how many of them its credit did not cover.
    #[inline]
    fn charge(&mut self, bytes: usize, purpose: Purpose) -> usize {
        match purpose {
            Purpose::Array => {
                let covered = bytes.min(self.credit);
                self.credit -= covered;
                bytes - covered
            }
            Purpose::Scratch => {
                self.scratch = self.scratch.wrapping_add(bytes);
                0
            }
        }
    }

    #[inline]
    fn refund(&mut self, bytes: usize, purpose: Purpose) {
        match purpose {
            Purpose::Array => self.credit += bytes,
            Purpose::Scratch => self.scratch = self.scratch.wrapping_sub(bytes),
        }
    }
}

/// A pool's counters. They are exact whenever no other thread is allocating or freeing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolStats {
    /// The bytes of live arrays, as requested.
    pub live_bytes: usize,
    /// The most that `live_bytes` has been since the last reset.
    pub peak_bytes: usize,
    /// Idle blocks, those kept for scratch included.
    pub cached_bytes: usize,
    /// The part of `cached_bytes` that is kept for scratch.
    pub idle_scratch_bytes: usize,
    /// Working memory of the operations now running.
    pub scratch_bytes: usize,
    /// All that is held from the system: arrays with their rounding, scratch, cache and arenas.
    pub reserved_bytes: usize,
    /// Array headers, graphs, plans and all else on the process's heap. 0 for a GPU's pool.
    pub bookkeeping_bytes: usize,
    /// The most that `reserved_bytes` and the bookkeeping beyond its first 4 MiB may be together.
    pub limit: usize,
    /// The blocks obtained from the system so far.
    pub system_allocations: usize,
}

/// Hands out blocks, keeps freed ones for reuse, and counts every byte.
pub struct Pool {
    raw: Box<dyn RawAllocator>,
    device: Device,
    pub(crate) family: Family,
    shards: Shards<Shard>,
    peak: AtomicUsize,
    reserved: AtomicUsize,
    limit: AtomicUsize,
    quotas: AtomicUsize,
    cache_limit: AtomicUsize,
    system_allocations: AtomicUsize,
}

impl Pool {
    /// A pool without a limit that caches up to 1 GiB.
    pub fn new(raw: impl RawAllocator + 'static) -> Self {
        Self {
            device: raw.device(),
            family: Family::default(),
            raw: Box::new(raw),
            shards: Shards::default(),
            peak: AtomicUsize::new(0),
            reserved: AtomicUsize::new(0),
            limit: AtomicUsize::new(isize::MAX as usize / 2),
            quotas: AtomicUsize::new(0),
            cache_limit: AtomicUsize::new(1 << 30),
            system_allocations: AtomicUsize::new(0),
        }
    }

    /// A new pool of main memory that lasts for the rest of the process.
    pub fn host() -> &'static Self {
        Self::new(Host).leak()
    }

    /// Makes the pool last for the rest of the process, as buffers require.
    pub fn leak(self) -> &'static Self {
        // A pool that stays reachable is not reported by leak checkers.
        static POOLS: Mutex<Vec<&Pool>> = Mutex::new(Vec::new());
        let pool = Box::leak(Box::new(self));
        locked(&POOLS).push(pool);
        pool
    }

    /// Whose memory it holds.
    #[inline]
    pub fn device(&self) -> Device {
        self.device
    }

    /// The counters.
    pub fn stats(&self) -> PoolStats {
        let mut stats = PoolStats::default();
        let mut credit = 0;
        for shard in self.shards.iter() {
            shard.with(|shard| {
                credit += shard.credit;
                stats.cached_bytes += shard.cache.bytes();
                stats.idle_scratch_bytes += shard.cache.bytes_for(Purpose::Scratch);
                stats.scratch_bytes = stats.scratch_bytes.wrapping_add(shard.scratch);
            });
        }
        let peak_bytes = self.peak.load(Relaxed);
        PoolStats {
            live_bytes: peak_bytes.saturating_sub(credit),
            peak_bytes,
            scratch_bytes: stats.scratch_bytes.cast_signed().max(0).cast_unsigned(),
            reserved_bytes: self.reserved.load(Relaxed),
            bookkeeping_bytes: self.bookkeeping(),
            limit: self.limit.load(Relaxed),
            system_allocations: self.system_allocations.load(Relaxed),
            ..stats
        }
    }

    /// Lowers the peak to the bytes now live.
    pub fn reset_peak(&self) {
        for shard in self.shards.iter() {
            self.peak.fetch_sub(shard.with(|shard| std::mem::take(&mut shard.credit)), Relaxed);
        }
    }

    /// Bounds the bytes held from the system. What is in use stays, even if it is more.
    pub fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes.min(isize::MAX as usize / 2), Relaxed);
        if self.reserved.load(Relaxed) > bytes {
            self.trim();
        }
    }

    /// Bounds the bytes of idle blocks.
    pub fn set_cache_limit(&self, bytes: usize) {
        self.cache_limit.store(bytes.min(isize::MAX as usize / 2), Relaxed);
        self.trim();
    }

    /// Returns every idle block to the system.
    pub fn trim(&self) {
        self.evict(usize::MAX);
        self.raw.trim();
    }

    /// Fails unless `bytes` more of bookkeeping fit under the limit of main memory.
    ///
    /// Call it before making a list whose length a user chooses, and with 0 as a list grows.
    #[inline(always)]
    pub fn admit(&'static self, bytes: usize) -> Result<()> {
        match heap::roughly().saturating_add(bytes).saturating_sub(FREE_BOOKKEEPING) {
            0 => Ok(()),
            excess => self.head().admit_beyond_free(bytes, excess),
        }
    }

    #[inline(never)]
    fn admit_beyond_free(&self, bytes: usize, excess: usize) -> Result<()> {
        let limit = self.limit.load(Relaxed);
        let lacking = |excess: usize| {
            self.reserved.load(Relaxed).saturating_add(excess).saturating_sub(limit)
        };
        if lacking(excess) == 0 {
            return Ok(());
        }
        ensure!(
            bytes.saturating_sub(FREE_BOOKKEEPING) <= limit,
            TooLarge,
            "cannot take {bytes} bytes of bookkeeping: the limit is {limit}"
        );
        self.evict(lacking(excess).max(QUOTA_STEP));
        let excess = (heap::bytes() + bytes).saturating_sub(FREE_BOOKKEEPING);
        if excess == 0 || lacking(excess) == 0 {
            return Ok(());
        }
        let amount = if bytes == 0 { "more".into() } else { format!("{bytes} bytes of") };
        Err(self.shortage(format_args!("take {amount} bookkeeping")))
    }

    fn bookkeeping(&self) -> usize {
        if self.device == Device::Cpu { heap::bytes() } else { 0 }
    }

    /// What the bookkeeping leaves of the limit.
    fn room(&self) -> usize {
        let counted = if self.device == Device::Cpu { heap::roughly() } else { 0 };
        self.limit.load(Relaxed).saturating_sub(counted.saturating_sub(FREE_BOOKKEEPING))
    }

    #[cold]
    fn shortage(&self, request: fmt::Arguments) -> Error {
        let (held, limit) = (self.reserved.load(Relaxed), self.limit.load(Relaxed));
        match self.bookkeeping() {
            0..=FREE_BOOKKEEPING => {
                error!(OutOfMemory, "cannot {request}: {held} are in use and the limit is {limit}")
            }
            bookkeeping => error!(
                OutOfMemory,
                "cannot {request}: arrays use {held} bytes, bookkeeping such as array headers, \
                 graphs and plans uses {bookkeeping}, and the limit is {limit}"
            ),
        }
    }

    /// A block for `bytes`, which is positive, counted under `purpose`.
    #[inline(always)]
    pub(crate) fn take(&self, bytes: usize, purpose: Purpose) -> Result<Block> {
        let (class, _) = size_class(bytes);
        let hit = self.shards.local(
            #[inline(always)]
            |_, shard| {
                shard.cache.take(class, purpose).map(|block| (block, shard.charge(bytes, purpose)))
            },
        );
        let (block, uncovered) = match hit {
            Some(hit) => hit,
            None => (
                self.miss(bytes, purpose)?,
                self.shards.local(|_, shard| shard.charge(bytes, purpose)),
            ),
        };
        if uncovered > 0 {
            self.cover(uncovered);
        }
        Ok(block)
    }

    /// Takes back a block that [`Self::take`] gave for the same `bytes` and `purpose`.
    #[inline(always)]
    pub(crate) fn give_back(&self, block: Block, bytes: usize, purpose: Purpose) {
        let (class, capacity) = size_class(bytes);
        let uncached = self.shards.local(
            #[inline(always)]
            |_, shard| {
                shard.refund(bytes, purpose);
                if block.capacity() != capacity
                    || shard.cache.bytes() + capacity > shard.quota
                    || self.reserved.load(Relaxed) > self.limit.load(Relaxed)
                {
                    return Some(block);
                }
                shard.cache.put(class, purpose, block);
                None
            },
        );
        if let Some(block) = uncached {
            self.make_room_for(block, purpose);
        }
    }

    /// Counts bytes in an arena as live.
    #[inline]
    pub(crate) fn charge(&self, bytes: usize) {
        match self.shards.local(|_, shard| shard.charge(bytes, Purpose::Array)) {
            0 => (),
            uncovered => self.cover(uncovered),
        }
    }

    /// Undoes [`Self::charge`].
    #[inline]
    pub(crate) fn refund(&self, bytes: usize) {
        self.shards.local(|_, shard| shard.refund(bytes, Purpose::Array));
    }

    /// Moves bytes that have been taken from one counter to the other.
    pub(crate) fn recount(&self, bytes: usize, from: Purpose, to: Purpose) {
        let uncovered = self.shards.local(|_, shard| {
            shard.refund(bytes, from);
            shard.charge(bytes, to)
        });
        if uncovered > 0 {
            self.cover(uncovered);
        }
    }

    /// Spends the credit of all shards on `bytes`, and raises the peak by the rest.
    #[cold]
    fn cover(&self, mut bytes: usize) {
        for shard in self.shards.iter() {
            bytes = shard.with(|shard| shard.charge(bytes, Purpose::Array));
            if bytes == 0 {
                return;
            }
        }
        self.peak.fetch_add(bytes, Relaxed);
    }

    #[cold]
    fn miss(&self, bytes: usize, purpose: Purpose) -> Result<Block> {
        let (class, capacity) = size_class(bytes);
        if let Some(block) =
            self.shards.iter().find_map(|s| s.with(|s| s.cache.take(class, purpose)))
        {
            return Ok(block);
        }
        // Rounding up to a class must not be what passes the limit.
        self.reserve(capacity).or_else(|_| self.reserve(bytes))
    }

    /// A block straight from the system, within the limit. [`Self::release`] undoes it.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<Block> {
        let (capacity, limit) = (bytes.next_multiple_of(ALIGN), self.limit.load(Relaxed));
        let amount = || match self.device {
            Device::Cpu => format!("{bytes} bytes"),
            device => format!("{bytes} bytes on {device}"),
        };
        ensure!(capacity <= limit, TooLarge, "cannot allocate {}: the limit is {limit}", amount());
        let claim = || {
            let room = self.room();
            let within = |held: usize| Some(held + capacity).filter(|&total| total <= room);
            self.reserved.fetch_update(Relaxed, Relaxed, within)
        };
        claim()
            .or_else(|held| {
                self.evict((held + capacity).saturating_sub(self.room()));
                claim()
            })
            .or_else(|_| {
                self.evict(usize::MAX);
                claim()
            })
            .map_err(|_| self.shortage(format_args!("allocate {}", amount())))?;

        let claimed = Claim(&self.reserved, capacity);
        let block = self.raw.allocate(capacity).or_else(|| {
            self.trim();
            self.raw.allocate(capacity)
        });
        let Some(block) = block else {
            self.raw.check()?;
            return Err(error!(
                OutOfMemory,
                "the system refused {}, within the limit of {limit}",
                amount()
            ));
        };
        std::mem::forget(claimed);
        self.count_system_allocation(capacity);
        Ok(block)
    }

    pub(crate) fn count_system_allocation(&self, bytes: usize) {
        log::debug!("took {bytes} bytes from the system");
        self.system_allocations.fetch_add(1, Relaxed);
    }

    /// Returns a block to the system.
    pub(crate) fn release(&self, block: Block) {
        let capacity = block.capacity();
        drop(block);
        self.reserved.fetch_sub(capacity, Relaxed);
        log::debug!("returned {capacity} bytes to the system");
    }

    /// Caches a block for which the shard had no quota, at the cost of staler ones if need be.
    #[cold]
    fn make_room_for(&self, block: Block, purpose: Purpose) {
        let (class, capacity) = size_class(block.capacity());
        let cache_limit = self.cache_limit.load(Relaxed);
        if capacity != block.capacity()
            || capacity > cache_limit
            || self.reserved.load(Relaxed) > self.limit.load(Relaxed)
        {
            return self.release(block);
        }
        let claim = |bytes: usize| {
            let within = |total: usize| Some(total + bytes).filter(|&total| total <= cache_limit);
            self.quotas.fetch_update(Relaxed, Relaxed, within).ok().map(|_| bytes)
        };
        let granted = claim(capacity.max(QUOTA_STEP)).or_else(|| {
            self.evict((self.stats().cached_bytes + capacity).saturating_sub(cache_limit));
            claim(capacity)
        });
        match granted {
            Some(quota) => self.shards.local(|_, shard| {
                shard.quota += quota;
                shard.cache.put(class, purpose, block);
            }),
            None => self.release(block),
        }
    }

    /// Releases at least `bytes` of idle blocks, or all there are, and takes back unused quota.
    fn evict(&self, mut bytes: usize) {
        for shard in self.shards.iter() {
            let evicted = shard.with(|shard| {
                let evicted = shard.cache.evict(shard.cache.bytes().saturating_sub(bytes));
                self.quotas.fetch_sub(shard.quota - shard.cache.bytes(), Relaxed);
                shard.quota = shard.cache.bytes();
                evicted
            });
            for block in evicted {
                bytes = bytes.saturating_sub(block.capacity());
                self.release(block);
            }
        }
    }
}

/// Gives up claimed bytes if the allocation that they were claimed for fails or panics.
struct Claim<'a>(&'a AtomicUsize, usize);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}
