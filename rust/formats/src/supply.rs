//! Memory for a transfer that cannot be started again, and for lists whose length a file chooses.

use std::io::{self, Read, Write};

use tenure_ir::{ErrorKind, Result, cancel};
use tenure_memory::Allocator;

/// Bookkeeping of less than this is taken without asking, so a small file opens at the limit too.
const SLIGHT: usize = 64 << 10;

/// The items after which a growing list asks again. Each may own a few hundred bytes.
const ITEMS_PER_CHECK: usize = 256;

/// Roughly the nanoseconds that an item of a list takes.
const ITEM_WORK: usize = 256;

/// An allocator, and a way to free memory when it has none.
///
/// Any other call that runs short is simply repeated after a garbage collection. What a stream has
/// given or taken is gone, so here the one step that failed is repeated instead.
#[derive(Clone, Copy)]
pub struct Supply<'a> {
    /// Where arrays and scratch come from.
    pub allocator: Allocator<'a>,
    /// Frees what it can.
    pub make_room: Option<&'a dyn Fn() -> Result<()>>,
}

impl<'a> From<Allocator<'a>> for Supply<'a> {
    fn from(allocator: Allocator<'a>) -> Self {
        Self { allocator, make_room: None }
    }
}

impl Supply<'_> {
    /// Runs a step that has had no effect if it runs out of memory, twice if need be.
    pub fn retrying<T>(self, mut step: impl FnMut(Allocator) -> Result<T>) -> Result<T> {
        match (step(self.allocator), self.make_room) {
            (Err(error), Some(make_room)) if error.kind() == ErrorKind::OutOfMemory => {
                make_room()?;
                step(self.allocator)
            }
            (result, _) => result,
        }
    }

    /// Fails unless so many more bytes of the heap fit under the limit.
    pub fn admit(self, bytes: usize) -> Result<()> {
        if bytes < SLIGHT {
            return Ok(());
        }
        self.retrying(|allocator| allocator.pool().admit(bytes))
    }

    /// Collects a list that may be very long. It stops at the limit, or if the call is cancelled.
    pub fn collect<T>(self, items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
        self.admit(items.len().saturating_mul(size_of::<T>()))?;
        let mut list = Vec::with_capacity(items.len());
        for item in items {
            cancel::poll(ITEM_WORK);
            list.push(item?);
            if list.len().is_multiple_of(ITEMS_PER_CHECK) {
                self.admit(SLIGHT)?;
            }
        }
        Ok(list)
    }
}

/// A reader or writer of text that is kept on the heap in some form. It fails at the limit, with an
/// error that [`crate::failure::unreadable`] unwraps, and stops if the call is cancelled.
pub struct Metered<'a, T> {
    supply: Supply<'a>,
    inner: T,
    moved: usize,
}

impl<'a, T> Metered<'a, T> {
    /// What is kept grows by doubling, and parsed JSON takes about twice the bytes of its text.
    const GROWTH: usize = 4;

    pub fn new(supply: Supply<'a>, inner: T) -> Self {
        Self { supply, inner, moved: 0 }
    }

    fn count(&mut self, bytes: usize) -> io::Result<()> {
        cancel::poll(bytes.saturating_mul(8));
        let before = self.moved;
        self.moved += bytes;
        if before / SLIGHT == self.moved / SLIGHT {
            return Ok(());
        }
        self.supply.admit(self.moved.saturating_mul(Self::GROWTH)).map_err(io::Error::other)
    }
}

impl<T: Read> Read for Metered<'_, T> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = out.len().min(SLIGHT);
        let count = self.inner.read(&mut out[..len])?;
        self.count(count).map(|()| count)
    }
}

impl<T: Write> Write for Metered<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(SLIGHT)];
        self.count(bytes.len())?;
        self.inner.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
