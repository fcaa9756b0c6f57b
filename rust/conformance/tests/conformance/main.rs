//! Evidence that the operations give NumPy's answers, in one binary so that it links once.
//!
//! [`cases`] replays what `tests/conformance` recorded from NumPy and PyTorch. [`properties`]
//! covers sizes too large to record, against naive loops. [`sweeps`] tries extreme arguments on whole
//! kinds of operation. With `TENURE_TEST_CUDA` set to a device's
//! index, the same tests run there, and [`cuda`] adds its own. `tests/cuda` has the commands.

mod cases;
mod choices;
mod cuda;
mod dropout;
mod huge;
mod instruction_sets;
mod plain;
mod properties;
mod random;
mod sweeps;
mod thread_counts;
mod update;
mod views;

use std::env;
use std::sync::LazyLock;

use tenure_ir::Device;
use tenure_memory::{Allocator, Pool};
use tenure_ops::Context;

/// Where the tests run.
static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    env::var("TENURE_TEST_CUDA").map_or(Device::Cpu, |index| Device::Cuda(index.parse().unwrap()))
});

/// Whether to try only some of each test's variants, since the device or the processor is emulated.
static SPARING: LazyLock<bool> = LazyLock::new(|| {
    ["TENURE_EMULATOR_CACHE", "TENURE_TEST_SPARING"].iter().any(|name| env::var_os(name).is_some())
});

static UNDER_VALGRIND: LazyLock<bool> =
    LazyLock::new(|| env::var_os("TENURE_TEST_VALGRIND").is_some());

/// A context on this thread's own pool.
fn context() -> Context<'static> {
    thread_local! {
        static CONTEXT: Context<'static> = new_context();
    }
    CONTEXT.with(|&cx| cx)
}

/// A pool of main memory that no other test uses.
fn new_pool() -> &'static Pool {
    tenure_cpu::register();
    tenure_cuda::register();
    Pool::host()
}

fn new_context() -> Context<'static> {
    let cx = Context::new(Allocator::Pool(new_pool())).on(*DEVICE).unwrap();
    if *SPARING {
        // To an emulator's checker, a block that is used again has been written.
        cx.allocator().pool().set_cache_limit(0);
    }
    cx
}

/// Runs `body` in the [`context`], and checks that it gives back every byte.
fn without_leaks<T>(body: impl FnOnce(Context) -> T) -> T {
    let result = body(context());
    for pool in context().allocator().pool().family() {
        let stats = pool.stats();
        assert_eq!(
            (stats.live_bytes, stats.scratch_bytes),
            (0, 0),
            "live and scratch bytes on {}",
            pool.device()
        );
    }
    result
}
