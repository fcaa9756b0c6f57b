//! Evidence that the operations give NumPy's answers, in one binary so that it links once.
//!
//! [`cases`] replays what `tests/conformance` recorded from NumPy and PyTorch. [`properties`]
//! covers sizes too large to record, against naive loops.

mod cases;
mod choices;
mod dropout;
mod huge;
mod instruction_sets;
mod plain;
mod properties;
mod random;
mod thread_counts;
mod update;
mod views;

use tenure_core::Context;
use tenure_memory::{Allocator, Pool};

/// Runs `body` with a pool of its own, and checks that it gives back every byte.
fn without_leaks<T>(body: impl FnOnce(Context) -> T) -> T {
    thread_local! {
        static POOL: &'static Pool = Pool::host();
    }
    let pool = POOL.with(|&pool| pool);
    let result = body(Context::new(Allocator::Pool(pool)));
    let stats = pool.stats();
    assert_eq!((stats.live_bytes, stats.scratch_bytes), (0, 0), "live and scratch bytes");
    result
}
