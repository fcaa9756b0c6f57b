//! Memory for a transfer that cannot be started again.

use tenure_ir::{ErrorKind, Result};
use tenure_memory::Allocator;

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
}
