//! The memory of a workspace: one block that is carved up in each cycle and sized from experience.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::ptr::NonNull;
use std::sync::Arc;

use tenure_ir::{Device, Result, ensure, error};

use crate::block::{ALIGN, Block};
use crate::extents::Extents;
use crate::lock::Lock;
use crate::permit::MapPermit;
use crate::pool::{Pool, Purpose};

/// What happens to a request that does not fit. The order is that of `dev.tenure.memory.Spill`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// It goes to the pool.
    Spill,
    /// It goes to the pool, and the arena grows when the cycle ends.
    Regrow,
    /// It is an error, once learning is over.
    Fail,
}

/// How an arena is sized. `dev.tenure.memory.WorkspaceConfig` explains and checks the settings.
#[derive(Clone, Debug)]
pub struct ArenaConfig {
    /// The capacity to start with.
    pub initial_size: usize,
    /// The least capacity.
    pub min_size: usize,
    /// The greatest capacity.
    pub max_size: usize,
    /// The fraction to add to a measured need.
    pub overallocation: f64,
    /// The cycles to watch before choosing a capacity.
    pub learning_cycles: u64,
    /// What happens to a request that does not fit.
    pub overflow: Overflow,
    /// The cycles in a row that must leave most of it unused before a regrowing arena shrinks.
    pub shrink_after: u64,
    /// The cycles whose arrays are alive at once. With 0 it has no cycles, and its arrays may stay for good.
    pub generations: u64,
    /// Where to put a file that backs it, in place of RAM.
    pub directory: Option<PathBuf>,
}

impl Default for ArenaConfig {
    fn default() -> Self {
        Self {
            initial_size: 0,
            min_size: 0,
            max_size: usize::MAX,
            overallocation: 0.0,
            learning_cycles: 1,
            overflow: Overflow::Regrow,
            shrink_after: 32,
            generations: 1,
            directory: None,
        }
    }
}

/// An arena's counters. A cycle's *need* is the least capacity with which nothing would spill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArenaStats {
    /// The size of its block.
    pub capacity: usize,
    /// The bytes of its live buffers, inside or spilled, each rounded up to a cache line.
    pub current_bytes: usize,
    /// The need of the last finished cycle.
    pub last_bytes: usize,
    /// The greatest need so far.
    pub peak_bytes: usize,
    /// All the bytes that have spilled so far.
    pub spilled_bytes: u64,
    /// The cycles finished.
    pub cycles: u64,
}

/// A block and the ranges of it that are leased.
struct Region {
    block: Block,
    extents: Extents,
}

impl Region {
    #[inline]
    fn address(&self) -> usize {
        self.block.start().addr().get()
    }
}

#[derive(Default)]
struct State {
    current: Option<Region>,
    /// Outgrown regions, by their addresses. Each is kept until its last lease ends.
    retired: BTreeMap<usize, Region>,
    /// Every lease again, placed as if the arena were endless. Its top is the need.
    demand: Extents,
    cycle_need: usize,
    /// How many cycles in a row have left most of the arena unused, and their greatest need.
    underused: (u64, usize),
    spill_everything: bool,
    stats: ArenaStats,
}

/// The storage behind a workspace. Its buffers keep it alive, so it may be dropped at any time.
pub struct Arena {
    pool: &'static Pool,
    config: ArenaConfig,
    state: Lock<State>,
}

/// A buffer's claim on an arena.
pub(crate) struct Lease {
    arena: Arc<Arena>,
    demand_offset: usize,
}

impl Arena {
    /// An arena of the configured initial size, whose memory counts against `pool`.
    pub fn new(pool: &'static Pool, config: ArenaConfig) -> Result<Arc<Self>> {
        ensure!(
            config.directory.is_none() || pool.device() == Device::Cpu,
            Argument,
            "a workspace on {} cannot be mapped in a file",
            pool.device()
        );
        let arena = Self { pool, config, state: Lock::default() };
        arena.resize(arena.capacity_for(arena.config.initial_size))?;
        Ok(Arc::new(arena))
    }

    #[inline]
    pub(crate) fn has_cycles(&self) -> bool {
        self.config.generations > 0
    }

    /// The counters.
    pub fn stats(&self) -> ArenaStats {
        self.state.with(|state| state.stats)
    }

    /// Sends every later request to the pool, or stops doing so.
    pub fn set_spill_everything(&self, on: bool) {
        self.state.with(|state| state.spill_everything = on);
    }

    /// Records the cycle's need, and resizes the arena if its policy says so.
    pub fn end_cycle(&self) {
        let Some(capacity) = self.state.with(|state| self.review_cycle(state)) else { return };
        // Closing a scope must not fail for want of memory. The next cycle spills or fails instead.
        if let Err(error) = self.resize(capacity) {
            log::warn!("a workspace could not be resized to {capacity} bytes: {error}");
        }
    }

    #[inline]
    pub(crate) fn pool(&self) -> &'static Pool {
        self.pool
    }

    /// Closes the books on a cycle, and returns the capacity to change to, if any.
    fn review_cycle(&self, state: &mut State) -> Option<usize> {
        let config = &self.config;
        let need = std::mem::take(&mut state.cycle_need);
        state.stats.last_bytes = need;
        state.stats.cycles += 1;
        let ArenaStats { capacity, cycles, peak_bytes, .. } = state.stats;

        // Until a ring has gone round, only some of its generations have been seen together.
        let sized_for = |need: usize| {
            let unseen = config.generations as f64 / cycles.min(config.generations) as f64;
            self.capacity_for((need as f64 * unseen * (1.0 + config.overallocation)).ceil() as usize)
        };
        let target = if cycles == config.learning_cycles {
            sized_for(peak_bytes).max(capacity)
        } else if cycles < config.learning_cycles || config.overflow != Overflow::Regrow {
            capacity
        } else if need > capacity {
            sized_for(need)
        } else if need > capacity / 4 {
            capacity
        } else {
            state.underused = (state.underused.0 + 1, state.underused.1.max(need));
            if state.underused.0 < config.shrink_after {
                return None;
            }
            sized_for(state.underused.1).max(self.capacity_for(config.initial_size)).min(capacity)
        };
        state.underused = (0, 0);
        (target != capacity).then_some(target)
    }

    /// `bytes` within the configured bounds, in whole cache lines.
    fn capacity_for(&self, bytes: usize) -> usize {
        let most = self.config.max_size.min(isize::MAX as usize) / ALIGN * ALIGN;
        bytes.max(self.config.min_size).min(most).next_multiple_of(ALIGN)
    }

    /// Replaces the block. The old one goes first if it can, to leave room under the limit.
    fn resize(&self, capacity: usize) -> Result<()> {
        let (old_capacity, idle) = self.state.with(|state| {
            (state.stats.capacity, state.current.take_if(|region| region.extents.top() == 0))
        });
        let Some(idle) = idle else { return self.install(capacity) };
        self.state.with(|state| state.stats.capacity = 0);
        self.release(idle);
        self.install(capacity).or_else(|error| self.install(old_capacity).and(Err(error)))
    }

    fn install(&self, capacity: usize) -> Result<()> {
        let block = (capacity > 0).then(|| self.reserve(capacity)).transpose()?;
        let idle = self.state.with(|state| {
            let outgrown = state.current.take();
            state.current = block.map(|block| Region { block, extents: Extents::default() });
            state.stats.capacity = capacity;
            match outgrown? {
                idle if idle.extents.top() == 0 => Some(idle),
                leased => state.retired.insert(leased.address(), leased),
            }
        });
        idle.into_iter().for_each(|region| self.release(region));
        Ok(())
    }

    fn reserve(&self, bytes: usize) -> Result<Block> {
        let Some(directory) = &self.config.directory else { return self.pool.reserve(bytes) };
        let block = Block::in_file(directory, bytes, MapPermit::take()?).map_err(|cause| {
            error!(
                Argument,
                "cannot map a file of {bytes} bytes in {}: {cause}",
                directory.display()
            )
        })?;
        self.pool.count_system_allocation(bytes);
        Ok(block)
    }

    fn release(&self, region: Region) {
        if self.config.directory.is_none() {
            self.pool.release(region.block);
        }
    }

    /// Finds room for `bytes`, which is positive. The lease keeps that room from all others, and
    /// if the room is in a block of the pool, that comes with it.
    #[inline]
    pub(crate) fn lease(
        self: &Arc<Self>,
        bytes: usize,
    ) -> Result<(NonNull<u8>, Option<Block>, Lease)> {
        let len = bytes.next_multiple_of(ALIGN);
        let inside = self.state.with(|state| {
            let region = state.current.as_mut().filter(|_| !state.spill_everything)?;
            let offset = region.extents.take(len, region.block.capacity())?;
            // SAFETY: `take` keeps `offset + len` within the block.
            let start = unsafe { region.block.start().add(offset) };
            Some((start, None, state.admit(len)))
        });
        let (start, spilled, demand_offset) = match inside {
            Some(found) => {
                self.pool.charge(bytes);
                found
            }
            None => self.spill(bytes, len)?,
        };
        Ok((start, spilled, Lease { arena: Arc::clone(self), demand_offset }))
    }

    #[cold]
    fn spill(&self, bytes: usize, len: usize) -> Result<(NonNull<u8>, Option<Block>, usize)> {
        let (stats, debugging) = self.state.with(|state| (state.stats, state.spill_everything));
        let may_yet_fit = stats.cycles < self.config.learning_cycles
            && stats.current_bytes + len <= self.config.max_size;
        if self.config.overflow == Overflow::Fail && !may_yet_fit && !debugging {
            return Err(error!(
                TooLarge,
                "cannot allocate {bytes} bytes in a workspace with {} of {} in use. \
                 Make it larger, or let it spill",
                stats.current_bytes,
                stats.capacity
            ));
        }
        let block = self.pool.take(bytes, Purpose::Array)?;
        let demand_offset = self.state.with(|state| {
            state.stats.spilled_bytes += len as u64;
            state.admit(len)
        });
        Ok((block.start(), Some(block), demand_offset))
    }
}

impl State {
    /// Counts a new lease, and returns its place in `demand`.
    #[inline]
    fn admit(&mut self, len: usize) -> usize {
        let offset = self.demand.take(len, usize::MAX).expect("leases are real memory");
        self.cycle_need = self.cycle_need.max(self.demand.top());
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.cycle_need);
        self.stats.current_bytes += len;
        offset
    }

    /// Frees a range, and returns its region if that was retired and is now empty.
    #[inline]
    fn vacate(&mut self, start: NonNull<u8>, len: usize) -> Option<Region> {
        let address = start.addr().get();
        if let Some(region) = &mut self.current
            && let offset = address.wrapping_sub(region.address())
            && offset < region.block.capacity()
        {
            region.extents.give_back(offset, len);
            return None;
        }
        self.vacate_retired(address, len)
    }

    #[cold]
    fn vacate_retired(&mut self, address: usize, len: usize) -> Option<Region> {
        let (&start, region) =
            self.retired.range_mut(..=address).next_back().expect("a leased region is kept");
        region.extents.give_back(address - start, len);
        if region.extents.top() == 0 { self.retired.remove(&start) } else { None }
    }
}

impl Lease {
    #[inline]
    pub(crate) fn arena(&self) -> &Arc<Arena> {
        &self.arena
    }

    /// Gives back the `bytes` that were leased, which start at `inside` unless they spilled.
    pub(crate) fn end(self, bytes: usize, inside: Option<NonNull<u8>>) {
        let (arena, len) = (&self.arena, bytes.next_multiple_of(ALIGN));
        let emptied = arena.state.with(|state| {
            state.demand.give_back(self.demand_offset, len);
            state.stats.current_bytes -= len;
            state.vacate(inside?, len)
        });
        if inside.is_some() {
            arena.pool.refund(bytes);
        }
        emptied.into_iter().for_each(|region| arena.release(region));
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // Each lease holds the arena, so none is left, and nor is any retired region.
        if let Some(region) = self.state.with(|state| state.current.take()) {
            self.release(region);
        }
    }
}
