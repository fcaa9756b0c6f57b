//! Moving the elements of an array between a stream and memory, with no second copy.

use std::io::{Read, Write};

use tenure_backend::read_with;
use tenure_ir::{DType, Layout, Result, cancel, error};
use tenure_memory::Array;

use crate::Supply;
use crate::failure::{unreadable, unwritable};

const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

/// The bytes moved at a time: few enough to be still in the cache for a checksum or a swap.
pub const PIECE: usize = 1 << 19;

/// Which end of an element a file has first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ByteOrder {
    Little,
    Big,
}

/// The row-major layout of a shape that a file gives, so that a bad one is the file's fault.
pub fn layout(shape: &[usize]) -> Result<Layout> {
    Layout::contiguous(shape).map_err(|cause| error!(Format, "{cause}"))
}

/// The bytes that the elements take in a file.
pub fn byte_len(dtype: DType, layout: &Layout) -> u64 {
    (layout.size() * dtype.size()) as u64
}

/// Reads a new array in the row-major `layout`. The caller has reason to believe its size.
pub fn read(
    supply: Supply,
    reader: &mut dyn Read,
    dtype: DType,
    order: ByteOrder,
    layout: Layout,
) -> Result<Array> {
    let mut fill = |bytes: &mut [u8]| {
        for piece in bytes.chunks_mut(PIECE) {
            cancel::poll(piece.len());
            reader.read_exact(piece).map_err(unreadable)?;
            match (dtype, order, dtype.to_real().size()) {
                // NumPy takes any byte but 0 for true, and saves it as it is. Kernels need 1.
                (DType::Bool, ..) => piece.iter_mut().for_each(|byte| *byte = (*byte).min(1)),
                (_, ByteOrder::Big, 2) => swap_bytes::<2>(piece),
                (_, ByteOrder::Big, 4) => swap_bytes::<4>(piece),
                (_, ByteOrder::Big, 8) => swap_bytes::<8>(piece),
                _ => {}
            }
        }
        Ok(())
    };
    supply.retrying(|allocator| Array::build(allocator, dtype, layout.clone(), &mut fill))
}

fn swap_bytes<const WIDTH: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<WIDTH>().0.iter_mut().for_each(|element| element.reverse());
}

/// Writes the elements in row-major order, little-endian.
pub fn write(supply: Supply, writer: &mut dyn Write, array: &Array) -> Result<()> {
    if let Some(bytes) = array.contiguous_bytes() {
        return bytes
            .chunks(PIECE)
            .inspect(|piece| cancel::poll(piece.len()))
            .try_for_each(|piece| writer.write_all(piece))
            .map_err(unwritable);
    }
    let width = array.dtype().size();
    let len = array.size() * width;
    let mut scratch = supply.retrying(|allocator| allocator.scratch(len.min(PIECE)))?;
    for start in (0..len).step_by(PIECE) {
        let piece = &mut scratch[..PIECE.min(len - start)];
        cancel::poll(piece.len());
        supply.retrying(|allocator| {
            read_with(allocator, array, array.dtype(), start / width, piece)
        })?;
        writer.write_all(piece).map_err(unwritable)?;
    }
    Ok(())
}
