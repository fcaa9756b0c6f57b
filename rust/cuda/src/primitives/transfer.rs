//! Moving elements between devices.

use bytemuck::Pod;
use tenure_ir::{Device, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::build;
use super::elementwise::dense;
use crate::launch::address;
use crate::runtime::Gpu;

/// The value of `x` in row-major order on the allocator's device, which is another.
pub fn transfer(allocator: Allocator, x: &Array) -> Result<Array> {
    let (dtype, layout) = (x.dtype(), x.layout().dense()?);
    let (source, host) =
        (Allocator::Scratch(x.storage().pool()), Allocator::Scratch(allocator.pool().head()));
    if allocator.device() == Device::Cpu {
        return Array::build(allocator, dtype, layout, |out| {
            let x = dense(source, x, dtype)?;
            let len = piece_len(out.len());
            (address(&x)..).step_by(len).zip(out.chunks_mut(len)).try_for_each(|(at, piece)| {
                cancel::poll(piece.len());
                Gpu::of(source).download(at, piece)
            })
        });
    }
    build(allocator, dtype, layout.clone(), |out| {
        let x = match x.device() {
            Device::Cpu if x.layout().is_contiguous() => x.clone(),
            Device::Cpu => tenure_cpu::copy(host, dtype, x.into(), layout)?,
            Device::Cuda(_) => transfer(host, x)?,
        };
        let bytes = x.contiguous_bytes().expect("it is dense");
        let len = piece_len(bytes.len());
        (address(out)..).step_by(len).zip(bytes.chunks(len)).try_for_each(|(at, piece)| {
            cancel::poll(piece.len());
            Gpu::of(allocator).upload(at, piece)
        })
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
