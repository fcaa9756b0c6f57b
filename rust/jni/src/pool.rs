//! The pool of main memory, and the heap whose use counts against its limit.

use lazy_static::lazy_static;
use tenure_memory::{CountedHeap, Pool};

#[cfg(feature = "faults")]
use crate::faults::Faulty as Source;
#[cfg(not(feature = "faults"))]
use tenure_memory::Host as Source;

lazy_static! {
    /// That of main memory, through which the others are found.
    pub(crate) static ref POOL: Pool = Pool::new(Source);
}

#[global_allocator]
static HEAP: CountedHeap = CountedHeap;
