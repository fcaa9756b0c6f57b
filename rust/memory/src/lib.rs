//! Storage and its accounting: the caching pool, arenas, arrays, and the table of handles.
//!
//! All memory is owned by Rust values, so a failed or panicking operation frees what it took.
//!
//! ```
//! use tenure_ir::{DType, Layout};
//! use tenure_memory::{Allocator, Array, Pool};
//!
//! let pool = Pool::host();
//! let layout = Layout::contiguous(&[2, 3])?;
//! let array = Array::build(Allocator::Pool(pool), DType::UInt8, layout, |bytes| {
//!     bytes.fill(7);
//!     Ok(())
//! })?;
//! let transposed = array.view(array.layout().permute(&[1, 0]));
//! drop(array);
//! assert_eq!(pool.stats().live_bytes, 6);
//! drop(transposed);
//! assert_eq!(pool.stats().live_bytes, 0);
//! # Ok::<(), tenure_ir::Error>(())
//! ```

mod allocator;
mod arena;
mod array;
mod block;
mod buffer;
mod cache;
pub mod cgroup;
mod extents;
mod family;
mod gap_tree;
mod handles;
mod heap;
mod lock;
mod mapping;
mod permit;
mod pool;
mod prefetch;
mod region;
mod shards;
mod sync;
mod views;

pub use allocator::{Allocator, Frame, Place, Usage};
pub use arena::{Arena, ArenaConfig, ArenaStats, Overflow};
pub use array::{Array, HEADER_BYTES};
pub use block::{Block, Host, RawAllocator};
pub use buffer::Buffer;
pub use extents::Extents;
pub use handles::{HANDLE_BITS, HandleTable};
pub use heap::CountedHeap;
pub use mapping::Mapping;
pub use permit::MapPermit;
pub use pool::{Pool, PoolStats};
pub use prefetch::prefetch;
pub use region::Region;
pub use views::{NOTED_BYTES, VIEW_OVERHEAD};
