//! Reading and writing one element, with no array made on the way.

use tenure_backend::number_bits;
use tenure_ir::{DType, Device, Index, Result, Tuple, ensure, shape};
use tenure_memory::Array;

use crate::boundary::natives;
use crate::resources::{self, Resource};
use crate::scalars::{bits_of, element_at_hand, only_element};
use crate::words;

natives!(
    in bridge.NativeCalls:

    fn element<'l>(
        _: &mut Jvm,
        handle: i64,
        dtype: i32,
        count: i32,
        i: i64,
        j: i64,
        k: i64,
    ) -> Result<i64> {
        let (dtype, index) = (words::dtype(dtype.into())?, &[i, j, k][..(count as usize).min(3)]);
        let at_hand = resources::with(handle, |resource| match resource {
            Resource::Array(array) => Ok(element_at_hand(array, position(array, index)?, dtype)),
            _ => Ok(None),
        });
        at_hand?.map_or_else(|| through_view(handle, index, dtype), Ok)
    }

    fn setElement<'l>(
        _: &mut Jvm,
        handle: i64,
        dtype: i32,
        bits: i64,
        count: i32,
        i: i64,
        j: i64,
        k: i64,
    ) -> Result<bool> {
        let (value, index) = (words::number(dtype.into(), bits)?, &[i, j, k][..(count as usize).min(3)]);
        resources::with(handle, |resource| {
            let Resource::Array(array) = resource else { return Ok(false) };
            let (dtype, position) = (array.dtype(), position(array, index)?);
            if array.device() != Device::Cpu || array.layout().repeats_elements() || !value.fits(dtype) {
                return Ok(false);
            }
            let Some(storage) = array.storage_mut() else { return Ok(false) };
            let bytes = number_bits(value, dtype, dtype).to_le_bytes();
            match dtype.size() {
                8 => storage.as_chunks_mut().0[position] = bytes,
                4 => storage.as_chunks_mut::<4>().0[position].copy_from_slice(&bytes[..4]),
                width => storage[position * width..][..width].copy_from_slice(&bytes[..width]),
            }
            Ok(true)
        })
    }
);

/// Where the element at `index` lies in the storage of `x`.
#[inline(always)]
fn position(x: &Array, index: &[i64]) -> Result<usize> {
    ensure!(
        index.len() == x.rank(),
        Index,
        "one element of shape {} takes a position for each axis, and not {}",
        Tuple(x.shape()),
        index.len()
    );
    let mut position = x.layout().offset();
    for (axis, (&at, (dim, stride))) in index.iter().zip(x.layout().axes()).enumerate() {
        position = position.wrapping_add_signed(shape::position(at, axis, dim)? as isize * stride);
    }
    Ok(position)
}

/// For an array that is pending, or on a device, or of a rarer dtype.
#[inline(never)]
fn through_view(handle: i64, index: &[i64], dtype: DType) -> Result<i64> {
    let array = resources::array(handle)?;
    position(&array, index)?;
    let items: Vec<_> = index.iter().copied().map(Index::At).collect();
    only_element(&array.view(array.layout().index(&items)?), dtype).map(bits_of)
}
