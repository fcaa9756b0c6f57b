//! Moving elements between devices.

use bytemuck::Pod;
use tenure_ir::{DType, Device, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::build;
use super::elementwise::dense;
use crate::launch::address;
use crate::runtime::Gpu;

/// Copies the contiguous `x` from main memory to the allocator's device, or from a device to it.
pub fn transfer(allocator: Allocator, x: &Array) -> Result<Array> {
    let (dtype, layout) = (x.dtype(), x.layout().dense()?);
    if allocator.device() == Device::Cpu {
        let source = Allocator::Scratch(x.storage().pool());
        return Array::build(allocator, dtype, layout, |out| read(source, x, dtype, 0, out));
    }
    build(allocator, dtype, layout, |out| {
        let bytes = x.contiguous_bytes().expect("it is dense");
        let len = piece_len(bytes.len());
        (address(out)..).step_by(len).zip(bytes.chunks(len)).try_for_each(|(at, piece)| {
            cancel::poll(piece.len());
            Gpu::of(allocator).upload(at, piece)
        })
    })
}

/// Waits for the elements of `x` from `start` on, and writes them to `out` as `dtype`.
pub fn read(
    allocator: Allocator,
    x: &Array,
    dtype: DType,
    start: usize,
    out: &mut [u8],
) -> Result<()> {
    let (x, len) = (dense(allocator, x, dtype)?, piece_len(out.len()));
    assert!(start * dtype.size() + out.len() <= x.size() * dtype.size());
    let first = address(&x) + start * dtype.size();
    (first..).step_by(len).zip(out.chunks_mut(len)).try_for_each(|(at, piece)| {
        cancel::poll(piece.len());
        Gpu::of(allocator).download(at, piece)
    })
}

/// How many of so many `bytes` to copy at once. A cancelled call stops between two such pieces.
fn piece_len(bytes: usize) -> usize {
    if cancel::is_in_use() { 32 << 20 } else { bytes.max(1) }
}

/// Waits for the element of `x` with this row-major number.
pub(super) fn element<T: Pod>(allocator: Allocator, x: &Array, index: usize) -> Result<T> {
    assert_eq!(size_of::<T>(), x.dtype().size());
    let one =
        x.view(Layout::strided(Default::default(), Default::default(), x.layout().position(index)));
    let mut value = T::zeroed();
    Gpu::of(allocator).download(address(&one), bytemuck::bytes_of_mut(&mut value)).map(|()| value)
}
