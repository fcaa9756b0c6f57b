//! The safetensors format: a length, a JSON header of that length, then the elements of each array.
//!
//! The `safetensors` crate is not used because it parses nested JSON by recursion, and forgets
//! the order of the header.

use std::cmp::Reverse;
use std::fmt;
use std::io::{BufRead, Read, Take, Write};

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tenure_ir::{DType, Layout, Result, Tuple, ensure, error};
use tenure_memory::{Allocator, Array};

use crate::elements::{self, ByteOrder};
use crate::failure::{in_array, unreadable, unwritable};
use crate::repeated_name;

/// The limit that the reference implementation sets.
const MAX_HEADER: u64 = 100_000_000;

/// The one key of the header that is not an array.
const METADATA: &str = "__metadata__";

/// The arrays by name, in the order listed, which need not be that of their elements.
struct Header(Vec<(String, Entry)>);

#[derive(Deserialize, Serialize)]
#[serde(expecting = "the dtype, shape and data_offsets of an array")]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    /// Where its bytes start and end, counted from the end of the header.
    data_offsets: (u64, u64),
}

/// Reads every array of a file of `len` bytes, from front to back.
pub fn read(
    allocator: Allocator,
    reader: &mut dyn BufRead,
    len: u64,
) -> Result<Vec<(String, Array)>> {
    let mut reader = reader.take(len);
    let Header(entries) = Header::read(&mut reader)?;
    let mut by_offset: Vec<usize> = (0..entries.len()).collect();
    by_offset.sort_by_key(|&index| entries[index].1.data_offsets);

    let (mut checked, mut end) = (Vec::new(), 0);
    for index in by_offset {
        let (name, entry) = &entries[index];
        checked.push((index, entry.check(end).map_err(in_array(name))?));
        end = entry.data_offsets.1;
    }
    let left = reader.limit();
    let fault = if end > left { "truncated" } else { "corrupt" };
    ensure!(
        end == left,
        Format,
        "{fault}: the arrays take {end} bytes, but {left} follow the header"
    );

    let mut arrays = vec![None; entries.len()];
    for (index, (dtype, layout)) in checked {
        let array = elements::read(allocator, &mut reader, dtype, ByteOrder::Little, layout);
        arrays[index] = Some(array.map_err(in_array(&entries[index].0))?);
    }
    Ok(entries.into_iter().map(|(name, _)| name).zip(arrays.into_iter().flatten()).collect())
}

/// Lists the arrays in the order given, and stores the widest dtypes first: the format allows no
/// padding, and readers that map the file need every element aligned.
pub fn write(
    allocator: Allocator,
    writer: &mut dyn Write,
    arrays: &[(String, Array)],
) -> Result<()> {
    ensure!(
        arrays.iter().all(|(name, _)| name != METADATA),
        Argument,
        "safetensors reserves the name '{METADATA}'. Give the array another."
    );
    let mut by_width: Vec<usize> = (0..arrays.len()).collect();
    by_width.sort_by_key(|&index| Reverse(arrays[index].1.dtype().size()));

    let (mut offsets, mut end) = (vec![(0, 0); arrays.len()], 0u64);
    for &index in &by_width {
        let array = &arrays[index].1;
        let next = end.checked_add(elements::byte_len(array.dtype(), array.layout()));
        offsets[index] = (end, next.ok_or_else(|| unwritable("the arrays exceed any file"))?);
        end = offsets[index].1;
    }
    let entries = arrays.iter().zip(offsets).map(|((name, array), data_offsets)| {
        let (dtype, shape) = (type_code(array.dtype()).into(), array.shape().into());
        (name.clone(), Entry { dtype, shape, data_offsets })
    });
    Header(entries.collect()).write(writer)?;
    by_width.into_iter().try_for_each(|index| {
        let (name, array) = &arrays[index];
        elements::write(allocator, writer, array).map_err(in_array(name))
    })
}

impl Header {
    fn read(reader: &mut Take<impl BufRead>) -> Result<Self> {
        let mut len = [0; 8];
        reader.read_exact(&mut len).map_err(unreadable)?;
        let (len, left) = (u64::from_le_bytes(len), reader.limit());
        ensure!(
            len <= MAX_HEADER,
            Format,
            "the header claims {len} bytes, and the limit is {MAX_HEADER}"
        );
        ensure!(len <= left, Format, "truncated: the header claims {len} bytes, but {left} follow");
        // Parsed as it is read, so that a false length allocates nothing.
        let header: Self = serde_json::from_reader(reader.take(len)).map_err(|cause| {
            if cause.is_io() {
                unreadable(cause.into())
            } else {
                error!(Format, "bad header: {cause}")
            }
        })?;
        match repeated_name(&header.0) {
            Some(name) => Err(error!(Format, "two arrays are named '{name}'")),
            None => Ok(header),
        }
    }

    fn write(&self, writer: &mut dyn Write) -> Result<()> {
        let mut json = serde_json::to_vec(self).map_err(unwritable)?;
        json.resize(json.len().next_multiple_of(8), b' ');
        let len = json.len() as u64;
        ensure!(
            len <= MAX_HEADER,
            Argument,
            "the header would take {len} bytes, and the limit is {MAX_HEADER}. Use several files."
        );
        writer
            .write_all(&len.to_le_bytes())
            .and_then(|()| writer.write_all(&json))
            .map_err(unwritable)
    }
}

impl Entry {
    /// Its dtype and layout, provided that its bytes are just enough and begin at `expected_start`.
    fn check(&self, expected_start: u64) -> Result<(DType, Layout)> {
        let (dtype, layout) = (parse_type_code(&self.dtype)?, elements::layout(&self.shape)?);
        let ((start, end), needed) = (self.data_offsets, elements::byte_len(dtype, &layout));
        ensure!(
            end.checked_sub(start) == Some(needed),
            Format,
            "{dtype} {} takes {needed} bytes, but its offsets are {start} and {end}",
            Tuple(&self.shape)
        );
        ensure!(
            start == expected_start,
            Format,
            "it starts at {start}, not {expected_start}: arrays may not overlap or leave gaps"
        );
        Ok((dtype, layout))
    }
}

fn type_code(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool => "BOOL",
        DType::Int8 => "I8",
        DType::Int16 => "I16",
        DType::Int32 => "I32",
        DType::Int64 => "I64",
        DType::UInt8 => "U8",
        DType::UInt16 => "U16",
        DType::UInt32 => "U32",
        DType::UInt64 => "U64",
        DType::Float16 => "F16",
        DType::BFloat16 => "BF16",
        DType::Float32 => "F32",
        DType::Float64 => "F64",
    }
}

fn parse_type_code(code: &str) -> Result<DType> {
    DType::ALL.into_iter().find(|&dtype| type_code(dtype) == code).ok_or_else(|| {
        let what = if code == "C64" { "complex numbers" } else { "elements of this type" };
        error!(Format, "cannot load {what} (dtype '{code}'). Use booleans, integers, or floats of 16 bits or more.")
    })
}

impl Serialize for Header {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, entry)| (name, entry)))
    }
}

impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Header {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("arrays by name")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name == METADATA {
                // `serde_json` skips a value in a loop, however deeply it nests.
                map.next_value::<IgnoredAny>()?;
            } else {
                self.0.push((name, map.next_value()?));
            }
        }
        Ok(self)
    }
}
