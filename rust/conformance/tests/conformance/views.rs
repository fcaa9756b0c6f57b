//! Laying one value out in storage in each way that a kernel might get wrong.

use tenure_ir::{DType, Device, Layout};
use tenure_memory::Array;
use tenure_ops::Context;

use crate::plain::{Plain, parts, positions, row_major};

#[derive(Clone, Copy, Debug)]
pub enum View {
    Dense,
    /// Column-major.
    Transposed,
    /// Backwards along every axis.
    Reversed,
    /// With a gap after every element, and a wider one after every row.
    Stepped,
    /// Row-major, but neither at the start of its storage nor aligned for vectors.
    Offset,
    /// Contiguous rows with gaps between them.
    Padded,
    /// With a stride of 0 along each axis on which the value does not vary.
    Broadcast,
}

impl View {
    pub const ALL: [Self; 7] = {
        use View::*;
        [Dense, Transposed, Reversed, Stepped, Offset, Padded, Broadcast]
    };

    /// An array whose value is `plain`, and which shares its storage with no other.
    pub fn of(self, cx: Context, plain: &Plain) -> Array {
        let (strides, offset) = self.placement(plain);
        let positions = positions(&plain.shape, &strides, offset);
        let storage = Layout::contiguous(&[positions.iter().max().map_or(0, |last| last + 1)]);
        let (width, parts) = (plain.dtype.to_real().size(), parts(plain.dtype));
        let host = cx.on(Device::Cpu).unwrap().allocator();
        let array = Array::build(host, plain.dtype, storage.unwrap(), |bytes| {
            // The gaps hold NaN, or its like, which spoils any result that reads one.
            bytes.fill(if plain.dtype == DType::Bool { 1 } else { 0xff });
            let places =
                positions.iter().flat_map(|position| position * parts..(position + 1) * parts);
            for (position, bits) in places.zip(&plain.bits) {
                bytes[position * width..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
            }
            Ok(())
        });
        cx.transfer(&array.unwrap(), cx.device()).unwrap().view(Layout::strided(
            plain.shape[..].into(),
            strides.into(),
            offset,
        ))
    }

    /// The strides and the offset.
    fn placement(self, plain: &Plain) -> (Vec<isize>, usize) {
        let (shape, dense) = (&plain.shape, row_major(&plain.shape));
        let within = |grow: fn(&usize) -> usize| row_major(&Vec::from_iter(shape.iter().map(grow)));
        match self {
            Self::Dense => (dense, 0),
            Self::Transposed => {
                let stride = |axis: usize| shape[..axis].iter().product::<usize>() as isize;
                ((0..shape.len()).map(stride).collect(), 0)
            }
            Self::Reversed => (
                dense.iter().map(|stride| -stride).collect(),
                shape.iter().product::<usize>().saturating_sub(1),
            ),
            Self::Stepped => (within(|dim| dim + 1).iter().map(|stride| 2 * stride).collect(), 1),
            Self::Offset => (dense, 3),
            Self::Padded => (within(|dim| dim + 1), 0),
            Self::Broadcast => {
                let varies = |axis: usize| plain.repeated_along(axis) != *plain;
                ((0..shape.len()).map(|i| if varies(i) { dense[i] } else { 0 }).collect(), 0)
            }
        }
    }
}
