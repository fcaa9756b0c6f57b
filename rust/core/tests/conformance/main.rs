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

/// A context on this thread's own pool.
fn context() -> Context<'static> {
    thread_local! {
        static POOL: &'static Pool = Pool::host();
    }
    Context::new(Allocator::Pool(POOL.with(|&pool| pool)))
}

/// Runs `body` in the [`context`], and checks that it gives back every byte.
fn without_leaks<T>(body: impl FnOnce(Context) -> T) -> T {
    let (result, pool) = (body(context()), context().allocator().pool());
    let stats = pool.stats();
    assert_eq!((stats.live_bytes, stats.scratch_bytes), (0, 0), "live and scratch bytes");
    result
}
