//! A thread with enough stack for NVIDIA's libraries to load and compile.

use std::panic::resume_unwind;
use std::thread;

use tenure_ir::{Result, error};

/// Runs something slow and rare. A JVM thread may have too little stack left for NVIDIA's libraries,
/// and overflowing it would end the process.
pub(super) fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("tenure-cuda".into()).stack_size(64 << 20);
        let thread = (builder.spawn_scoped(scope, work))
            .map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}
