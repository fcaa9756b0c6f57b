//! Where the arrays and the scratch of one call come from.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;
use tenure_ir::{Device, Result, locked};

use crate::arena::Arena;
use crate::buffer::Buffer;
use crate::pool::{Pool, Purpose};
use crate::region::Region;

/// Where the arrays of one call go.
#[derive(Clone, Copy)]
pub enum Allocator<'a> {
    /// Each into a block of its own.
    Pool(&'static Pool),
    /// Likewise, but counted as scratch: for arrays that last no longer than one operation.
    Scratch(&'static Pool),
    /// Into a workspace.
    Arena(&'a Arc<Arena>),
    /// To the places that a running plan has for a kernel's results.
    Frame(&'a Frame<'a>),
    /// Into that plan's slots of scratch.
    Slots(&'a Frame<'a>),
}

/// Where a plan wants one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At this offset in its region.
    Region(usize),
    /// In a block of its own, since it outlasts the run.
    Pool,
    /// Wherever the plan's caller keeps its arrays.
    Caller,
}

/// The memory that a running plan has ready for one kernel.
///
/// A request that was not foreseen goes to the pool, so it costs memory and never a wrong result.
pub struct Frame<'a> {
    /// The allocator of the plan's caller, on the kernel's device.
    pub caller: Allocator<'a>,
    /// Absent if the plan needs no bytes on this device.
    pub region: Option<&'a Region>,
    /// Where each slot of scratch lies in the region. A request gets the first that is not in use.
    pub slots: &'a [Range<usize>],
    /// One for each result, in the order in which the kernel allocates them.
    pub places: &'a [Place],
    /// How many results it has allocated.
    pub allocated: AtomicUsize,
    /// Where to note what the kernel really takes.
    pub usage: Option<&'a Mutex<Usage>>,
}

/// What a kernel took from its [`Frame`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The most bytes that it asked of each slot.
    pub scratch: Vec<usize>,
    /// The requests that had to go to the pool.
    pub unplanned: usize,
}

impl Frame<'_> {
    #[inline(never)]
    fn result(&self, bytes: usize) -> Result<Buffer> {
        let n = self.allocated.load(Relaxed);
        self.allocated.store(n + 1, Relaxed);
        match self.places.get(n) {
            Some(Place::Caller) => self.caller.allocate(bytes),
            Some(&Place::Region(offset)) if bytes > 0 => {
                self.borrow(offset, bytes).map_or_else(|| self.unplanned(bytes, Purpose::Array), Ok)
            }
            Some(_) => Buffer::pooled(self.pool(), bytes, Purpose::Array),
            None => self.unplanned(bytes, Purpose::Array),
        }
    }

    #[inline(never)]
    fn scratch(&self, bytes: usize) -> Result<Buffer> {
        let free = |(n, slot): (usize, &Range<usize>)| {
            Some((n, self.borrow(slot.start, bytes.min(slot.len()))?))
        };
        let found = self.slots.iter().enumerate().find_map(free);
        if let Some(usage) = self.usage {
            let n = found.as_ref().map_or(self.slots.len(), |found| found.0);
            let sizes = &mut locked(usage).scratch;
            sizes.resize(sizes.len().max(n + 1), 0);
            sizes[n] = sizes[n].max(bytes);
        }
        match found {
            Some((_, buffer)) if buffer.len() == bytes => Ok(buffer),
            _ => self.unplanned(bytes, Purpose::Scratch),
        }
    }

    #[inline]
    fn borrow(&self, offset: usize, bytes: usize) -> Option<Buffer> {
        Buffer::borrowed(self.region?, offset, bytes)
    }

    #[cold]
    fn unplanned(&self, bytes: usize, purpose: Purpose) -> Result<Buffer> {
        self.usage.into_iter().for_each(|usage| locked(usage).unplanned += 1);
        Buffer::pooled(self.pool(), bytes, purpose)
    }

    #[inline(never)]
    fn pool(&self) -> &'static Pool {
        self.caller.pool()
    }
}

impl Allocator<'_> {
    /// Storage for an array, with arbitrary content.
    #[inline(always)]
    pub fn allocate(self, bytes: usize) -> Result<Buffer> {
        match self {
            Self::Arena(arena) if bytes > 0 => Buffer::leased(arena, bytes),
            Self::Frame(frame) => frame.result(bytes),
            Self::Slots(frame) if bytes > 0 => frame.scratch(bytes),
            _ => {
                let scratch = matches!(self, Self::Scratch(_));
                let purpose = if scratch { Purpose::Scratch } else { Purpose::Array };
                Buffer::pooled(self.pool(), bytes, purpose)
            }
        }
    }

    /// Working memory for the length of one operation, with arbitrary content. It overlaps no other
    /// buffer until it is dropped. In a plan, no bytes take no slot.
    #[inline]
    pub fn scratch(self, bytes: usize) -> Result<Buffer> {
        match self {
            Self::Frame(frame) | Self::Slots(frame) if bytes > 0 => frame.scratch(bytes),
            _ => Buffer::pooled(self.pool(), bytes, Purpose::Scratch),
        }
    }

    /// Several buffers of [scratch](Self::scratch), or none of them.
    pub fn grant<const N: usize>(self, sizes: [usize; N]) -> Result<[Buffer; N]> {
        let buffers = sizes
            .map(|bytes| self.scratch(bytes))
            .into_iter()
            .collect::<Result<SmallVec<[_; N]>>>()?;
        Ok(buffers.into_inner().unwrap_or_else(|_| unreachable!("one buffer for each size")))
    }

    /// Where an operation's own intermediate arrays go. Each is a buffer of scratch.
    pub fn temporary(self) -> Self {
        match self {
            Self::Frame(frame) | Self::Slots(frame) => Self::Slots(frame),
            _ => Self::Scratch(self.pool()),
        }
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
            Self::Frame(frame) | Self::Slots(frame) => frame.pool(),
        }
    }
}
