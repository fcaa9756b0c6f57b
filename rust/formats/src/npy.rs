//! The .npy format: a header, then the elements in C or Fortran order.

use std::io::Write;

use tenure_ir::{DType, Dims, Layout, Result, Tuple, ensure};
use tenure_memory::Array;

use crate::elements::{self, ByteOrder};
use crate::failure::unwritable;
use crate::npy_header::Header;
use crate::source::Source;
use crate::{Supply, descr};

/// Reads the array that comes next. Like NumPy, it leaves what follows.
pub fn read(source: &mut dyn Source) -> Result<Array> {
    let header = Header::read(source)?;
    read_after(header, source.left(), |dtype, order, layout| source.array(dtype, order, layout))
}

/// Has `read` read the elements that a header describes, if the `left` bytes are enough.
pub fn read_after(
    Header { descr, fortran_order, shape }: Header,
    left: Option<u64>,
    read: impl FnOnce(DType, ByteOrder, Layout) -> Result<Array>,
) -> Result<Array> {
    let (dtype, order) = descr::parse(&descr)?;
    let mut layout = elements::layout(&shape)?;
    let (needed, left) = (elements::byte_len(dtype, &layout), left.unwrap_or(u64::MAX));
    ensure!(
        needed <= left,
        Format,
        "truncated: {dtype} {} takes {needed} bytes, but only {left} follow the header",
        Tuple(&shape)
    );
    if fortran_order {
        layout = elements::layout(&shape.iter().rev().copied().collect::<Dims>())?;
    }
    let stored = read(dtype, order, layout)?;
    Ok(if fortran_order { transpose(&stored) } else { stored })
}

/// Writes an array, in Fortran order if that is how it lies in memory, as NumPy does.
pub fn write(supply: Supply, writer: &mut dyn Write, array: &Array) -> Result<()> {
    let transposed = transpose(array);
    let fortran_order = !array.layout().is_contiguous() && transposed.layout().is_contiguous();
    let header =
        Header { descr: descr::of(array.dtype())?, fortran_order, shape: array.shape().into() };
    writer.write_all(&header.to_bytes()).map_err(unwritable)?;
    elements::write(supply, writer, if fortran_order { &transposed } else { array })
}

fn transpose(array: &Array) -> Array {
    let axes: Dims = (0..array.rank()).rev().collect();
    array.view(array.layout().permute(&axes))
}
