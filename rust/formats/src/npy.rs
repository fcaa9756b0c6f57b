//! The .npy format: a header, then the elements in C or Fortran order.

use std::io::Write;

use tenure_ir::{Dims, Result, Tuple, ensure};
use tenure_memory::Array;

use crate::Supply;
use crate::elements::{self, ByteOrder};
use crate::failure::unwritable;
use crate::npy_header::Header;
use crate::source::Source;

/// Reads the array that comes next. Like NumPy, it leaves what follows.
pub fn read(source: &mut dyn Source) -> Result<Array> {
    let Header { dtype, order, fortran_order, shape } = Header::read(source)?;
    let mut layout = elements::layout(&shape)?;
    let (needed, left) = (elements::byte_len(dtype, &layout), source.left().unwrap_or(u64::MAX));
    ensure!(
        needed <= left,
        Format,
        "truncated: {dtype} {} takes {needed} bytes, but only {left} follow the header",
        Tuple(&shape)
    );
    if fortran_order {
        layout = elements::layout(&shape.iter().rev().copied().collect::<Dims>())?;
    }
    let stored = source.array(dtype, order, layout)?;
    Ok(if fortran_order { transpose(&stored) } else { stored })
}

/// Writes an array, in Fortran order if that is how it lies in memory, as NumPy does.
pub fn write(supply: Supply, writer: &mut dyn Write, array: &Array) -> Result<()> {
    let transposed = transpose(array);
    let fortran_order = !array.layout().is_contiguous() && transposed.layout().is_contiguous();
    let (dtype, shape) = (array.dtype(), array.shape().into());
    let header = Header { dtype, order: ByteOrder::Little, fortran_order, shape };
    writer.write_all(&header.to_bytes()?).map_err(unwritable)?;
    elements::write(supply, writer, if fortran_order { &transposed } else { array })
}

fn transpose(array: &Array) -> Array {
    let axes: Dims = (0..array.rank()).rev().collect();
    array.view(array.layout().permute(&axes))
}
