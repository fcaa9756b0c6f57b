//! A device's memory, as the source of a pool.

use std::num::NonZero;

use cudarc::driver::sys::CUdeviceptr;
use tenure_ir::{Device, Result};
use tenure_memory::{Block, Pool, RawAllocator};

use super::api;
use super::driver::check;
use super::gpu::Gpu;

/// Its limit is all of the card, since what others leave of that is the driver's to say.
pub(super) fn new_pool(gpu: &'static Gpu) -> Pool {
    let pool = Pool::new(DeviceMemory(gpu));
    pool.set_limit(gpu.card.memory);
    pool.set_cache_limit(gpu.card.memory / 2);
    pool
}

struct DeviceMemory(&'static Gpu);

struct Allocation(&'static Gpu, CUdeviceptr);

impl RawAllocator for DeviceMemory {
    fn allocate(&self, bytes: usize) -> Option<Block> {
        let (gpu, mut address) = (self.0, 0);
        // SAFETY: the pointer is to a local of the right type.
        gpu.bound(|| check("cuMemAlloc", unsafe { api::cuMemAlloc_v2(&mut address, bytes) }))
            .ok()?;
        // SAFETY: `device` below is not the CPU.
        Some(unsafe {
            Block::on_device(NonZero::new(address as usize)?, bytes, Allocation(gpu, address))
        })
    }

    fn device(&self) -> Device {
        self.0.device
    }

    fn check(&self) -> Result<()> {
        self.0.synchronize()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Self(gpu, address) = *self;
        // Queued work may still use it. A failure lasts, so the next read reports it too.
        let freed = gpu.synchronize().and_then(|()| {
            // SAFETY: it came from `cuMemAlloc`, and nothing uses it now.
            gpu.bound(|| check("cuMemFree", unsafe { api::cuMemFree_v2(address) }))
        });
        if let Err(why) = freed {
            log::debug!("a block was not freed: {why}");
        }
    }
}

impl Gpu {
    /// Queues a copy of `len` bytes, which is positive, between ranges that do not overlap.
    pub(crate) fn copy_bytes(&self, to: usize, from: usize, len: usize) -> Result<()> {
        // SAFETY: it touches only the device's memory.
        let copy =
            || unsafe { api::cuMemcpyDtoDAsync_v2(to as u64, from as u64, len, self.stream) };
        self.bound(|| check("cuMemcpyDtoDAsync", copy()))
    }

    /// Queues setting `len` bytes, which is positive, from `address` on to `value`.
    pub(crate) fn set_bytes(&self, address: usize, len: usize, value: u8) -> Result<()> {
        // SAFETY: it touches only the device's memory.
        let set = || unsafe { api::cuMemsetD8Async(address as u64, value, len, self.stream) };
        self.bound(|| check("cuMemsetD8Async", set()))
    }
}
