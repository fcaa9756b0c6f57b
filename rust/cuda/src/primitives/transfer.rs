//! Moving elements between devices.

use bytemuck::Pod;
use tenure_ir::{DType, Device, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::elementwise::dense;
use crate::queue::Queue;

/// Copies the contiguous `x` from main memory to the queue's device, or from a device to main memory.
pub(crate) fn transfer(queue: Queue, x: &Array) -> Result<Array> {
    let (dtype, layout) = (x.dtype(), x.layout().dense()?);
    let Queue::Device(allocator) = queue else { return queue.unwritten(dtype, layout) };
    if allocator.device() == Device::Cpu {
        let source = Queue::Device(Allocator::Scratch(x.storage().pool()));
        return Array::build(allocator, dtype, layout, |out| read(source, x, dtype, 0, out));
    }
    queue.build(dtype, layout, |out| {
        let bytes = x.contiguous_bytes().expect("it is dense");
        let len = piece_len(bytes.len());
        (queue.address(out)..).step_by(len).zip(bytes.chunks(len)).try_for_each(|(at, piece)| {
            cancel::poll(piece.len());
            queue.submit(|gpu| gpu.upload(at, piece))
        })
    })
}

/// Waits for the elements of `x` from `start` on, and writes them to `out` as `dtype`.
pub(crate) fn read(
    queue: Queue,
    x: &Array,
    dtype: DType,
    start: usize,
    out: &mut [u8],
) -> Result<()> {
    let (x, len) = (dense(queue, x, dtype)?, piece_len(out.len()));
    assert!(start * dtype.size() + out.len() <= x.size() * dtype.size());
    let first = queue.address(&x) + start * dtype.size();
    (first..).step_by(len).zip(out.chunks_mut(len)).try_for_each(|(at, piece)| {
        cancel::poll(piece.len());
        queue.submit(|gpu| gpu.download(at, piece))
    })
}

/// How many of so many `bytes` to copy at once. A cancelled call stops between two such pieces.
fn piece_len(bytes: usize) -> usize {
    if cancel::is_in_use() { 32 << 20 } else { bytes.max(1) }
}

/// Waits for the element of `x` with this row-major number. In a dry run it is zero.
pub(super) fn element<T: Pod>(queue: Queue, x: &Array, index: usize) -> Result<T> {
    assert_eq!(size_of::<T>(), x.dtype().size());
    let position = x.layout().position(index);
    let one = x.view(Layout::strided(Default::default(), Default::default(), position));
    let mut value = T::zeroed();
    queue.submit(|gpu| gpu.download(queue.address(&one), bytemuck::bytes_of_mut(&mut value)))?;
    Ok(value)
}
