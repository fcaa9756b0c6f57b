//! Reading and writing one element, with no array made on the way.

use tenure_backend::number_bits;
use tenure_ir::{DType, Device, Index, Layout, Number, Result, Tuple, ensure};
use tenure_memory::{Allocator, Array};

use crate::boundary::natives;
use crate::pool::POOL;
use crate::resources::{self, Resource};
use crate::scalars::{bits_of, element_at_hand, only_element};
use crate::words;

/// The same as `NativeCalls.NOT_AT_HAND`.
const NOT_AT_HAND: i64 = i64::MAX;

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
        read(handle, index, dtype).map_or_else(|| through_view(handle, index, dtype), Ok)
    }

    fn elementAtHand<'l>(
        _: &mut Jvm,
        handle: i64,
        dtype: i32,
        count: i32,
        i: i64,
        j: i64,
        k: i64,
    ) -> Result<i64> {
        let (dtype, index) = (words::dtype(dtype.into())?, &[i, j, k][..(count as usize).min(3)]);
        // Widening may have changed the bits of a NaN.
        let is_exact = |&bits: &i64| dtype != DType::Float64 || !f64::from_bits(bits as u64).is_nan();
        Ok(read(handle, index, dtype).filter(is_exact).unwrap_or(NOT_AT_HAND))
    }

    fn arrayOfElement<'l>(_: &mut Jvm, dtype: i32, bits: i64) -> Result<i64> {
        let dtype = words::dtype(dtype.into())?;
        let number = if dtype.is_float() { Number::Float(f64::from_bits(bits as u64)) } else { Number::Int(bits) };
        let array = Array::build(Allocator::Pool(&POOL), dtype, Layout::contiguous(&[])?, |out| {
            out.copy_from_slice(&number_bits(number, dtype, dtype).to_le_bytes()[..dtype.size()]);
            Ok(())
        });
        resources::publish(Resource::Array(array?))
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
        Ok(resources::peek(handle, #[inline(always)] |x| write(x, index, value)).is_some())
    }
);

#[inline(always)]
fn read(handle: i64, index: &[i64], dtype: DType) -> Option<i64> {
    resources::peek(
        handle,
        #[inline(always)]
        |x| element_at_hand(x, x.layout().locate(index)?, dtype),
    )
}

#[inline(always)]
fn write(x: &mut Array, index: &[i64], value: Number) -> Option<()> {
    let (dtype, position) = (x.dtype(), x.layout().locate(index)?);
    if x.device() != Device::Cpu
        || x.layout().overlaps()
        || dtype.is_complex()
        || !value.fits(dtype)
    {
        return None;
    }
    let storage = x.storage_mut()?;
    let bytes = number_bits(value, dtype, dtype).to_le_bytes();
    match dtype.size() {
        8 => storage.as_chunks_mut().0[position] = bytes,
        4 => storage.as_chunks_mut::<4>().0[position].copy_from_slice(&bytes[..4]),
        width => storage[position * width..][..width].copy_from_slice(&bytes[..width]),
    }
    Some(())
}

/// For an array that is pending, or on a device, or of a rarer dtype, and for a wrong index.
#[inline(never)]
fn through_view(handle: i64, index: &[i64], dtype: DType) -> Result<i64> {
    let array = resources::array(handle)?;
    ensure!(
        index.len() == array.rank(),
        Index,
        "one element of shape {} takes a position for each axis, and not {}",
        Tuple(array.shape()),
        index.len()
    );
    let items: Vec<_> = index.iter().copied().map(Index::At).collect();
    only_element(&array.view(array.layout().index(&items)?), dtype).map(bits_of)
}
