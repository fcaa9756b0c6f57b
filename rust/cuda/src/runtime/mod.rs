//! Finding and driving the devices. All of this crate's `unsafe` is here.

mod blas;
mod cache;
mod compiler;
mod driver;
mod gpu;
mod libraries;
mod memory;
mod staging;

use std::panic::resume_unwind;
use std::thread;

use tenure_ir::{Device, Result, error};
use tenure_memory::{Allocator, Pool};

pub(crate) use self::blas::{Gemm, GemmOperand};
pub(crate) use self::gpu::{Gpu, THREADS};

/// The pool for a device in the family of `relative`. Asking for it opens the device.
pub fn pool(relative: &'static Pool, index: u8) -> Result<&'static Pool> {
    relative.relative(Device::Cuda(index), || Ok(memory::new_pool(Gpu::open(index)?)))
}

/// The indices of the devices that can be used. It opens none of them.
pub fn available() -> Vec<u8> {
    let cards = driver::get().map_or(&[][..], |driver| &driver.cards);
    (0..=u8::MAX).take(cards.len()).filter(|&index| gpu::check(index).is_ok()).collect()
}

/// A line for each device and one for the libraries, or else why there is none.
pub fn describe() -> String {
    let driver = match driver::get() {
        Ok(driver) => driver,
        Err(why) => return format!("No CUDA: {why}"),
    };
    let compiler = compiler::get().map_or("no NVRTC".into(), |found| found.to_string());
    let blas = blas::find().map_or("no cuBLAS".into(), |found| format!("cuBLAS at {found}"));
    let line = |(index, card)| match gpu::check(index) {
        Ok(()) => format!("\n{}: {card}", Device::Cuda(index)),
        Err(why) => format!("\n{why}"),
    };
    let lines: String = (0..=u8::MAX).zip(&driver.cards).map(line).collect();
    format!("CUDA driver {}, {compiler}, {blas}{lines}", driver.version)
}

/// Waits for all the work that has been queued on the allocator's device.
pub fn synchronize(allocator: Allocator) -> Result<()> {
    Gpu::of(allocator).synchronize()
}

/// Gives back what the open devices hold, once their pools are empty. They cannot be used again.
pub fn shut_down() {
    Gpu::opened().for_each(Gpu::shut_down);
}

/// Runs something slow and rare. A JVM thread may have too little stack left for NVIDIA's libraries,
/// and overflowing it would end the process.
fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("tenure-cuda".into()).stack_size(64 << 20);
        let thread = (builder.spawn_scoped(scope, work))
            .map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}
