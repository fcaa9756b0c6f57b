//! Copying to and from a device through two pinned buffers, so that the host fills or empties one
//! while the device works on the other.

use std::ptr;

use cudarc::driver::sys::{CUevent, CUevent_flags, CUstream};
use tenure_ir::Result;

use super::api;
use super::driver::{check, waited};

const PIECE: usize = 4 << 20;

/// It must be made, used and dropped in its device's context.
pub(super) struct Staging {
    stream: CUstream,
    buffers: [Pinned; 2],
    /// How many pieces have been uploaded.
    turn: usize,
}

struct Pinned {
    start: *mut u8,
    /// Marks the end of the last copy that uses it.
    idle: CUevent,
}

impl Pinned {
    fn new() -> Result<Self> {
        let (mut pinned, mut start) =
            (Self { start: ptr::null_mut(), idle: ptr::null_mut() }, ptr::null_mut());
        let flags = CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: each pointer is to a local of the right type.
        unsafe {
            check("cuEventCreate", api::cuEventCreate(&mut pinned.idle, flags))?;
            check("cuMemHostAlloc", api::cuMemHostAlloc(&mut start, PIECE, 0))?;
        }
        pinned.start = start.cast();
        Ok(pinned)
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive. One that was never recorded counts as complete.
        waited(unsafe { api::cuEventSynchronize(self.idle) })
    }

    fn mark(&self, stream: CUstream) -> Result<()> {
        // SAFETY: the event and the stream are of one context.
        check("cuEventRecord", unsafe { api::cuEventRecord(self.idle, stream) })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: each is null or was made by `new`, and no copy is queued.
        unsafe {
            if !self.idle.is_null() {
                api::cuEventDestroy_v2(self.idle);
            }
            if !self.start.is_null() {
                api::cuMemFreeHost(self.start.cast());
            }
        }
    }
}

impl Staging {
    pub(super) fn new(stream: CUstream) -> Result<Self> {
        Ok(Self { stream, buffers: [Pinned::new()?, Pinned::new()?], turn: 0 })
    }

    /// Queues a copy of `bytes` to `address`. They may change as soon as it returns.
    pub(super) fn upload(&mut self, address: usize, bytes: &[u8]) -> Result<()> {
        for (at, piece) in (address as u64..).step_by(PIECE).zip(bytes.chunks(PIECE)) {
            self.turn += 1;
            let buffer = &self.buffers[self.turn % 2];
            buffer.wait()?;
            // SAFETY: the buffer has room for a piece, and the device has finished with it.
            check("cuMemcpyHtoDAsync", unsafe {
                buffer.start.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                api::cuMemcpyHtoDAsync_v2(at, buffer.start.cast(), piece.len(), self.stream)
            })?;
            buffer.mark(self.stream)?;
        }
        Ok(())
    }

    /// Fills `out` from `address`, once all earlier work is done.
    pub(super) fn download(&self, address: usize, out: &mut [u8]) -> Result<()> {
        let len = out.len();
        let request = |n: usize| {
            let (buffer, at) = (&self.buffers[n % 2], (address + n * PIECE) as u64);
            let Some(left @ 1..) = len.checked_sub(n * PIECE) else { return Ok(()) };
            // SAFETY: the buffer has room for a piece, and the host has finished with it.
            check("cuMemcpyDtoHAsync", unsafe {
                api::cuMemcpyDtoHAsync_v2(buffer.start.cast(), at, left.min(PIECE), self.stream)
            })?;
            buffer.mark(self.stream)
        };
        request(0)?;
        for (n, piece) in out.chunks_mut(PIECE).enumerate() {
            request(n + 1)?;
            let buffer = &self.buffers[n % 2];
            buffer.wait()?;
            // SAFETY: the device has written this many bytes, and has finished.
            unsafe { buffer.start.copy_to_nonoverlapping(piece.as_mut_ptr(), piece.len()) };
        }
        Ok(())
    }
}
