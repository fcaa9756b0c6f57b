//! How NumPy spells dtypes, as in `<f4`, `<f` or `float32`.

use std::ffi::{c_long, c_ulong};

use tenure_ir::{DType, Result, error};

use crate::elements::ByteOrder;

/// The spelling that NumPy writes for little-endian elements.
pub fn of(dtype: DType) -> Result<String> {
    let code = type_code(dtype).ok_or_else(|| {
        error!(
            DType,
            "NumPy's files cannot hold {dtype}. Use saveAll with a name that ends in .safetensors, \
             or cast to float32."
        )
    })?;
    Ok(format!("{}{code}", if dtype.size() == 1 { '|' } else { '<' }))
}

/// Reads any spelling that NumPy does. The error says what the elements are, if not numbers.
pub fn parse(descr: &str) -> Result<(DType, ByteOrder)> {
    let order = if descr.starts_with('>') { ByteOrder::Big } else { ByteOrder::Little };
    let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let usual = usual_code(code);
    if let Some(dtype) = DType::ALL.into_iter().find(|&d| type_code(d).as_deref() == Some(usual)) {
        return Ok((dtype, order));
    }
    let (what, way_out) = match usual.as_bytes() {
        [b'[' | b'(', ..] => {
            return Err(error!(
                Format,
                "cannot load a structured dtype. Save each field as an array of its own."
            ));
        }
        [b'O', ..] => ("pickled Python objects", "Save arrays of numbers instead."),
        b"c24" | b"c32" | b"G" => ("long doubles", "Cast them to complex128 before saving."),
        [b'S' | b'U', ..] => ("strings", "Save arrays of numbers instead."),
        [b'M' | b'm', ..] => ("dates or durations", "Cast them to int64 before saving."),
        b"f12" | b"f16" | b"g" => ("long doubles", "Cast them to float64 before saving."),
        b"V2" => ("raw bytes", "If they are bfloat16, save them as safetensors."),
        _ => ("elements of this type", "Use booleans or numbers."),
    };
    Err(error!(Format, "cannot load {what} (dtype '{}'). {way_out}", descr.escape_debug()))
}

/// NumPy's code for a dtype, such as `f4`, if it has one.
fn type_code(dtype: DType) -> Option<String> {
    let is_in_numpy =
        !dtype.is_float() || matches!(dtype, DType::Float16 | DType::Float32 | DType::Float64);
    is_in_numpy.then(|| format!("{}{}", dtype.kind().letter(), dtype.size()))
}

/// The [`type_code`] for a letter or a name. As in NumPy, `long` is that of this platform's C.
fn usual_code(spelling: &str) -> &str {
    match spelling {
        "?" | "bool" | "bool_" => "b1",
        "b" | "int8" | "byte" => "i1",
        "B" | "uint8" | "ubyte" => "u1",
        "h" | "int16" | "short" => "i2",
        "H" | "uint16" | "ushort" => "u2",
        "i" | "int32" | "intc" => "i4",
        "I" | "uint32" | "uintc" => "u4",
        "l" | "long" if size_of::<c_long>() == 4 => "i4",
        "L" | "ulong" if size_of::<c_ulong>() == 4 => "u4",
        "l" | "q" | "n" | "p" | "int64" | "long" | "longlong" | "intp" | "int" | "int_" => "i8",
        "L" | "Q" | "N" | "P" | "uint64" | "ulong" | "ulonglong" | "uintp" | "uint" => "u8",
        "e" | "float16" | "half" => "f2",
        "f" | "float32" | "single" => "f4",
        "d" | "float64" | "double" | "float" => "f8",
        "F" | "complex64" | "csingle" => "c8",
        "D" | "complex128" | "cdouble" | "complex" => "c16",
        other => other,
    }
}
