//! Every interleaving of the races on the handle table, the pool and arenas, explored by loom.
//!
//! The crate's own source files are compiled here once more, over loom's primitives.
#![allow(dead_code, reason = "the models use only part of the crate")]

#[path = "../src"]
mod source {
    pub mod allocator;
    pub mod arena;
    pub mod block;
    pub mod buffer;
    pub mod cache;
    pub mod extents;
    pub mod family;
    pub mod gap_tree;
    pub mod handles;
    pub mod lock;
    pub mod mapping;
    pub mod permit;
    pub mod pool;
    pub mod prefetch;
    pub mod region;
    pub mod shards;
}
use source::*;

/// The models count no bookkeeping.
mod heap {
    pub(crate) fn trim() {}

    pub(crate) fn add(_bytes: isize) {}

    pub(crate) fn roughly() -> usize {
        0
    }

    pub(crate) fn bytes() -> usize {
        0
    }
}

mod sync {
    pub(crate) use loom::cell::UnsafeCell;
    pub(crate) use loom::sync::atomic::{AtomicBool, AtomicUsize};
    pub(crate) use loom::thread_local;

    pub(crate) fn back_off(_attempts: u32) {
        loom::thread::yield_now();
    }

    pub(crate) fn shard_count() -> usize {
        2
    }
}

use std::sync::Arc;

use allocator::Allocator;
use arena::{Arena, ArenaConfig};
use handles::HandleTable;
use loom::thread;
use pool::Pool;

fn model(body: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.max_branches = 100_000;
    builder.check(body);
}

/// Runs `body` with a pool that is freed afterwards, since a model runs many thousand times.
fn with_pool(body: impl FnOnce(&'static Pool)) {
    let pool = Box::into_raw(Box::new(Pool::new(block::Host)));
    // SAFETY: each model joins its threads and drops its buffers before it returns.
    unsafe {
        body(&*pool);
        drop(Box::from_raw(pool));
    }
}

mod models {
    use super::*;

    #[test]
    fn a_use_that_races_a_close_gets_its_own_value_or_none() {
        model(|| {
            let table = Arc::new(HandleTable::default());
            let handle = table.insert(1).unwrap();
            let user = thread::spawn({
                let table = table.clone();
                move || table.with(handle, |value| *value)
            });
            assert_eq!(table.remove(handle), Some(1));
            let reuse = table.insert(2).unwrap();
            assert!(matches!(user.join().unwrap(), Some(1) | None));
            assert_eq!((table.with(handle, |v| *v), table.with(reuse, |v| *v)), (None, Some(2)));
        });
    }

    #[test]
    fn of_two_closes_one_wins_and_the_slot_is_freed_once() {
        model(|| {
            let table = Arc::new(HandleTable::default());
            let handle = table.insert(1).unwrap();
            let close_and_insert = |value| {
                let table = table.clone();
                move || (table.remove(handle), table.insert(value).unwrap())
            };
            let other = thread::spawn(close_and_insert(2));
            let (mine, theirs) = (close_and_insert(3)(), other.join().unwrap());
            assert_eq!(mine.0.xor(theirs.0), Some(1));
            assert_eq!(table.live(), 2);
            assert_eq!((table.remove(theirs.1), table.remove(mine.1)), (Some(2), Some(3)));
        });
    }

    #[test]
    fn counters_are_exact_after_racing_allocations() {
        model(|| {
            with_pool(|pool| {
                let allocate = move |bytes| Allocator::Pool(pool).allocate(bytes).unwrap();
                let other = thread::spawn(move || drop(allocate(100)));
                let kept = allocate(10);
                other.join().unwrap();
                let stats = pool.stats();
                assert_eq!((stats.live_bytes, stats.reserved_bytes - stats.cached_bytes), (10, 64));
                assert!([100, 110].contains(&stats.peak_bytes), "{stats:?}");
                drop(kept);
            });
        });
    }

    #[test]
    fn a_release_that_races_a_regrow_frees_the_old_block_once() {
        model(|| {
            with_pool(|pool| {
                let config =
                    ArenaConfig { initial_size: 64, learning_cycles: 0, ..ArenaConfig::default() };
                let arena = Arena::new(pool, config).unwrap();
                let mut inside = Allocator::Arena(&arena).allocate(64).unwrap();
                drop(Allocator::Arena(&arena).allocate(64).unwrap());
                inside.fill(7);
                let reader = thread::spawn(move || assert_eq!(*inside, [7; 64]));

                arena.end_cycle();
                Allocator::Arena(&arena).allocate(128).unwrap().fill(9);
                assert_eq!(arena.stats().capacity, 128);
                drop(arena);
                reader.join().unwrap();
                let stats = pool.stats();
                assert_eq!((stats.live_bytes, stats.reserved_bytes), (0, stats.cached_bytes));
            });
        });
    }
}
