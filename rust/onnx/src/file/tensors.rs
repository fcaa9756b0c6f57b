//! ONNX's element types, and its tensors as arrays.

use bytemuck::cast_slice;
use tenure_formats::Supply;
use tenure_formats::elements::{self, ByteOrder};
use tenure_ir::{DType, Layout, Result, Spec, Tuple, ensure, error};
use tenure_memory::Array;
use tenure_ops::{Context, integers};

use super::proto::Tensor;

/// ONNX's name and Tenure's dtype for each number of a type.
const TYPES: [(&str, Option<DType>); 27] = {
    use DType::*;
    [
        ("undefined", None),
        ("float", Some(Float32)),
        ("uint8", Some(UInt8)),
        ("int8", Some(Int8)),
        ("uint16", Some(UInt16)),
        ("int16", Some(Int16)),
        ("int32", Some(Int32)),
        ("int64", Some(Int64)),
        ("string", None),
        ("bool", Some(Bool)),
        ("float16", Some(Float16)),
        ("double", Some(Float64)),
        ("uint32", Some(UInt32)),
        ("uint64", Some(UInt64)),
        ("complex64", None),
        ("complex128", None),
        ("bfloat16", Some(BFloat16)),
        ("float8e4m3fn", None),
        ("float8e4m3fnuz", None),
        ("float8e5m2", None),
        ("float8e5m2fnuz", None),
        ("uint4", None),
        ("int4", None),
        ("float4e2m1", None),
        ("float8e8m0", None),
        ("uint2", None),
        ("int2", None),
    ]
};

pub(crate) const FLOAT: i32 = 1;
pub(crate) const INT64: i32 = 7;
pub(crate) const STRING: i32 = 8;
const UINT4: i32 = 21;
const INT4: i32 = 22;

pub(crate) fn dtype(code: impl Into<i64>) -> Result<DType> {
    let code = code.into();
    match usize::try_from(code).ok().and_then(|n| TYPES.get(n)) {
        Some((name, dtype)) => dtype.ok_or_else(|| error!(Format, "elements of type {name}")),
        None => Err(error!(Format, "elements of type {code}")),
    }
}

pub(crate) fn code(dtype: DType) -> Result<i32> {
    let position = TYPES.iter().position(|known| known.1 == Some(dtype));
    position.map(|n| n as i32).ok_or_else(|| error!(DType, "ONNX's operators do not take {dtype}"))
}

/// Whether it has two elements in a byte. Those become `int8`.
pub(crate) fn is_packed(tensor: &Tensor) -> bool {
    matches!(tensor.data_type, UINT4 | INT4)
}

fn layout(tensor: &Tensor) -> Result<Layout> {
    let sizes =
        tensor.dims.iter().map(|&size| usize::try_from(size).ok()).collect::<Option<Vec<_>>>();
    elements::layout(
        &sizes.ok_or_else(|| error!(Format, "a size is negative in {}", Tuple(&tensor.dims)))?,
    )
}

/// The array that its raw data is.
pub(crate) fn stored_form(tensor: &Tensor) -> Result<Spec> {
    let layout = layout(tensor)?;
    match is_packed(tensor) {
        true => Ok((DType::UInt8, Layout::contiguous(&[layout.size().div_ceil(2)])?)),
        false => Ok((dtype(tensor.data_type)?, layout)),
    }
}

/// The array of a tensor, given what its raw data is if that is not in it. Strings become their positions.
pub(crate) fn array(supply: Supply, tensor: &Tensor, outside: Option<Array>) -> Result<Array> {
    if tensor.data_type == STRING {
        let shape = layout(tensor)?;
        ensure!(
            tensor.texts.len() == shape.size(),
            Format,
            "its strings do not fill shape {}",
            Tuple(shape.shape())
        );
        return supply.retrying(|to| {
            Context::new(to).table(DType::Int64, shape.shape(), 0..shape.size() as i64)
        });
    }
    let (dtype, form) = stored_form(tensor)?;
    let stored = match outside {
        Some(x) => {
            ensure!(
                (x.dtype(), x.shape()) == (dtype, form.shape()),
                Format,
                "it has two shapes or types"
            );
            x
        }
        None => inside(supply, tensor, dtype, form)?,
    };
    if !is_packed(tensor) {
        return Ok(stored);
    }
    supply.retrying(|allocator| {
        let (cx, shape) = (Context::new(allocator), layout(tensor)?);
        let codes = cx.dense(&integers::unpacked(cx, &stored, 4)?, DType::Int8)?.view(shape);
        if tensor.data_type == UINT4 {
            Ok(codes)
        } else {
            cx.pick(&cx.less(&codes, 8)?, &codes, &cx.sub(&codes, 16)?)
        }
    })
}

fn inside(supply: Supply, tensor: &Tensor, dtype: DType, layout: Layout) -> Result<Array> {
    // Each kind of list has the low bytes of wider numbers.
    let (mut bytes, width): (&[u8], _) = match (&tensor.raw, dtype) {
        (Some(raw), _) => (raw, dtype.size()),
        (None, DType::Float32) => (cast_slice(&tensor.floats), 4),
        (None, DType::Float64) => (cast_slice(&tensor.doubles), 8),
        (None, DType::Int64) => (cast_slice(&tensor.longs), 8),
        (None, DType::UInt32 | DType::UInt64) => (cast_slice(&tensor.unsigned), 8),
        (None, _) => (cast_slice(&tensor.ints), 4),
    };
    ensure!(
        Some(bytes.len()) == layout.size().checked_mul(width),
        Format,
        "its data does not fill shape {} of {dtype}",
        Tuple(layout.shape())
    );
    let narrowed: Vec<u8>;
    if width > dtype.size() {
        supply.admit(bytes.len())?;
        narrowed =
            bytes.chunks_exact(width).flat_map(|number| &number[..dtype.size()]).copied().collect();
        bytes = &narrowed;
    }
    elements::read(supply, &mut bytes, dtype, ByteOrder::Little, layout)
}

/// The message of an array, without its elements.
pub(crate) fn header(name: &str, x: &Array) -> Result<Tensor> {
    let dims = x.shape().iter().map(|&size| size as i64).collect();
    Ok(Tensor { dims, data_type: code(x.dtype())?, name: name.into(), ..Tensor::default() })
}

/// The message of an array, with its elements.
pub(crate) fn tensor(supply: Supply, x: &Array) -> Result<Tensor> {
    supply.admit(2 * x.size() * x.dtype().size())?;
    let mut raw = Vec::new();
    elements::write(supply, &mut raw, x)?;
    Ok(Tensor { raw: Some(raw), ..header("", x)? })
}

/// A vector of `int64`.
pub(crate) fn of_longs(values: &[i64]) -> Tensor {
    Tensor {
        dims: vec![values.len() as i64],
        data_type: INT64,
        longs: values.into(),
        ..Tensor::default()
    }
}
