//! Working memory for the length of one operation, and the slots in which a plan keeps it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use tenure_ir::Result;

use crate::buffer::Buffer;
use crate::lock::Lock;
use crate::pool::{Pool, Purpose};

/// Bytes with arbitrary content, which overlap no others until they are dropped.
pub struct Scratch {
    buffer: Option<Buffer>,
    len: usize,
    /// The slot to which the buffer returns, if it does not go back to the pool.
    home: Option<(Arc<ScratchSlots>, usize)>,
}

impl Scratch {
    #[inline]
    pub(crate) fn pooled(pool: &'static Pool, len: usize) -> Result<Self> {
        Ok(Self { buffer: Some(Buffer::pooled(pool, len, Purpose::Scratch)?), len, home: None })
    }
}

impl Deref for Scratch {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.buffer.as_ref().expect("it is there until dropped")[..self.len]
    }
}

impl DerefMut for Scratch {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.buffer.as_mut().expect("it is there until dropped")[..self.len]
    }
}

impl Drop for Scratch {
    #[inline]
    fn drop(&mut self) {
        if let Some((home, n)) = self.home.take() {
            home.0.with(|slots| (slots[n].idle, slots[n].lent) = (self.buffer.take(), false));
        }
    }
}

/// The scratch that all the operations of one run of a plan share.
///
/// An operation's first buffer is the first slot, the one that it takes while it still has that is
/// the second, and so on. So each slot grows to the largest need, and not to the sum of them.
pub struct ScratchSlots(Lock<Vec<Slot>>);

#[derive(Default)]
struct Slot {
    size: usize,
    idle: Option<Buffer>,
    lent: bool,
}

impl ScratchSlots {
    /// Slots that start with the [`sizes`](Self::sizes) of an earlier run, and so need not grow.
    pub fn new(sizes: &[usize]) -> Arc<Self> {
        let slots = sizes.iter().map(|&size| Slot { size, ..Slot::default() });
        Arc::new(Self(Lock::new(slots.collect())))
    }

    /// The bytes in each slot.
    pub fn sizes(&self) -> Vec<usize> {
        self.0.with(|slots| slots.iter().map(|slot| slot.size).collect())
    }

    pub(crate) fn lend(self: &Arc<Self>, pool: &'static Pool, len: usize) -> Result<Scratch> {
        self.0.with(|slots| {
            let n = slots.iter().position(|slot| !slot.lent).unwrap_or_else(|| {
                slots.push(Slot::default());
                slots.len() - 1
            });
            let (slot, size) = (&mut slots[n], len);
            let size = slot.size.max(size);
            let buffer = match slot.idle.take().filter(|buffer| buffer.len() >= len) {
                Some(buffer) => buffer,
                None => Buffer::pooled(pool, size, Purpose::Scratch)?,
            };
            (slot.size, slot.lent) = (size, true);
            Ok(Scratch { buffer: Some(buffer), len, home: Some((self.clone(), n)) })
        })
    }
}
