//! Single numbers: `Scalar`s, and the value of a one-element array.

use tenure_backend::read_with;
use tenure_graph::Scalar;
use tenure_ir::{DType, Device, Kind, Number, Result, Tuple, ensure};
use tenure_memory::{Allocator, Array};

use crate::boundary::natives;
use crate::pool::POOL;
use crate::resources::{self, Resource, publish, wrong_kind};
use crate::{devices, words};

natives!(
    fn newScalar<'l>(_: &mut Jvm, dtype: i32, bits: i64) -> Result<i64> {
        publish(Resource::Scalar(Scalar::new(words::number(dtype.into(), bits)?)))
    }

    fn setScalar<'l>(_: &mut Jvm, handle: i64, dtype: i32, bits: i64) -> Result<()> {
        let value = words::number(dtype.into(), bits)?;
        resources::with(handle, |resource| {
            let Resource::Scalar(scalar) = resource else { return Err(wrong_kind()) };
            scalar.set(convert(value, scalar.get().dtype())?);
            Ok(())
        })
    }

    fn item<'l>(_: &mut Jvm, handle: i64, dtype: i32) -> Result<i64> {
        let dtype = words::dtype(dtype.into())?;
        let at_hand = resources::with(handle, |resource| match resource {
            Resource::Array(x) if x.size() == 1 => {
                Ok(element_at_hand(x, x.layout().offset(), dtype))
            }
            _ => Ok(None),
        });
        if let Some(bits) = at_hand? {
            return Ok(bits);
        }
        let number = match resources::get(handle)? {
            Resource::Scalar(scalar) => convert(scalar.get(), dtype)?,
            Resource::Cell(cell) => only_element(&cell.read()?, dtype)?,
            Resource::Array(array) => only_element(&array, dtype)?,
            _ => return Err(wrong_kind()),
        };
        Ok(bits_of(number))
    }
);

/// How a number crosses to Java.
#[inline]
pub(crate) fn bits_of(number: Number) -> i64 {
    number.identity().1 as i64
}

/// What [`only_element`] would make of the element at `position`, if that takes just one read.
#[inline(always)]
pub(crate) fn element_at_hand(x: &Array, position: usize, dtype: DType) -> Option<i64> {
    if x.device() != Device::Cpu {
        return None;
    }
    let bytes = &x.storage()[..];
    let number = match x.dtype() {
        DType::Float64 => Number::Float(f64::from_ne_bytes(bytes.as_chunks().0[position])),
        DType::Float32 => Number::Float(f32::from_ne_bytes(bytes.as_chunks().0[position]).into()),
        DType::Int64 => Number::Int(i64::from_ne_bytes(bytes.as_chunks().0[position])),
        DType::Int32 => Number::Int(i32::from_ne_bytes(bytes.as_chunks().0[position]).into()),
        DType::Int16 => Number::Int(i16::from_ne_bytes(bytes.as_chunks().0[position]).into()),
        DType::Int8 => Number::Int(bytes[position].cast_signed().into()),
        DType::UInt8 | DType::Bool => Number::Int(bytes[position].into()),
        _ => return None,
    };
    match (dtype, number) {
        (DType::Float64, _) => Some(number.to_f64().to_bits() as i64),
        (DType::Bool, _) => Some((number.to_f64() != 0.0).into()),
        (_, Number::Int(value)) => Some(value),
        _ => None,
    }
}

/// `number` as `bool`, `int64` or `float64`. Only the last may round.
fn convert(number: Number, dtype: DType) -> Result<Number> {
    let value = number.to_f64();
    let (converted, exact) = match (dtype, number) {
        (DType::Float64, _) => (Number::Float(value), true),
        (DType::Bool, _) => (Number::Bool(value != 0.0), value == 0.0 || value == 1.0),
        (_, Number::Int(_)) => (number, true),
        _ => (Number::Int(value as i64), value.fract() == 0.0 && number.fits(DType::Int64)),
    };
    ensure!(exact, Argument, "{number} is not exactly a value of {dtype}");
    Ok(converted)
}

/// The only element of `array`, as Python's `bool`, `int` or `float` would give it.
pub(crate) fn only_element(array: &Array, dtype: DType) -> Result<Number> {
    ensure!(
        array.size() == 1,
        Shape,
        "an array of shape {} is not one number. Reduce it, index it, or read all its elements.",
        Tuple(array.shape())
    );
    if array.device() != Device::Cpu {
        return only_element(&devices::fetch(array)?, dtype);
    }
    let read = |dtype: DType| {
        let mut bits = 0u64;
        read_with(Allocator::Pool(&POOL), array, dtype, 0, bytemuck::bytes_of_mut(&mut bits))
            .map(|()| bits)
    };
    let value = match (array.dtype(), array.contiguous_bytes()) {
        (DType::Float32, Some(bytes)) => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
        _ => f64::from_bits(read(DType::Float64)?),
    };
    match (dtype, array.dtype().kind()) {
        (DType::Float64, _) => Ok(Number::Float(value)),
        (DType::Bool, _) => Ok(Number::Bool(value != 0.0)),
        (_, Kind::Float) => convert(Number::Float(value.trunc()), dtype),
        (_, kind) => {
            let bits = read(DType::Int64)?;
            ensure!(
                kind == Kind::Signed || bits >> 63 == 0,
                Argument,
                "{bits} is out of range for a long"
            );
            Ok(Number::Int(bits as i64))
        }
    }
}
