//! The safetensors format: a length, a JSON header of that length, then the elements of each array.
//!
//! The `safetensors` crate is not used because it parses nested JSON by recursion, and forgets
//! the order of the header.

use std::cmp::Reverse;
use std::fmt;
use std::io::{Read, Write};

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tenure_ir::{DType, Layout, Result, Tuple, ensure, error};
use tenure_memory::Array;

use crate::elements::{self, ByteOrder};
use crate::failure::{in_array, unreadable, unwritable};
use crate::json::{self, MAX_LEN, Strings};
use crate::source::Source;
use crate::{Metadata, Named, Supply, repeated_name};

/// The one key of the header that is not an array.
const METADATA: &str = "__metadata__";

/// Its metadata is read only if that is `WANTED`: odd metadata is no reason to refuse the arrays.
#[derive(Default)]
struct Header<const WANTED: bool = true> {
    /// The arrays by name, in the order listed, which need not be that of their elements.
    entries: Vec<(String, Entry)>,
    metadata: Strings,
}

/// A header for which the arrays are what is skipped.
#[derive(Deserialize)]
struct MetadataOnly {
    #[serde(rename = "__metadata__")]
    metadata: Option<Strings>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "the dtype, shape and data_offsets of an array")]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    /// Where its bytes start and end, counted from the end of the header.
    data_offsets: (u64, u64),
}

/// Reads every array, from front to back.
pub fn read(source: &mut dyn Source) -> Result<Named> {
    Ok(read_all::<false>(source)?.0)
}

/// As [`read`], with the metadata.
pub fn read_with_metadata(source: &mut dyn Source) -> Result<(Named, Metadata)> {
    read_all::<true>(source)
}

fn read_all<const WANTED: bool>(source: &mut dyn Source) -> Result<(Named, Metadata)> {
    let left = source.left();
    let Header::<WANTED> { entries, metadata } = read_header(source, left)?;
    if let Some(name) = repeated_name(&entries) {
        return Err(error!(Format, "two arrays are named '{name}'"));
    }
    let mut by_offset: Vec<usize> = (0..entries.len()).collect();
    by_offset.sort_by_key(|&index| entries[index].1.data_offsets);

    let (mut checked, mut end) = (Vec::new(), 0);
    for index in by_offset {
        let (name, entry) = &entries[index];
        checked.push((index, entry.check(end).map_err(in_array(name))?));
        end = entry.data_offsets.1;
    }
    let left = source.left().unwrap_or(end);
    let fault = if end > left { "truncated" } else { "corrupt" };
    ensure!(
        end == left,
        Format,
        "{fault}: the arrays take {end} bytes, but {left} follow the header"
    );

    let mut arrays = vec![None; entries.len()];
    for (index, (dtype, layout)) in checked {
        let array = source.array(dtype, ByteOrder::Little, layout);
        arrays[index] = Some(array.map_err(in_array(&entries[index].0))?);
    }
    let excess = source.take(1).read_to_end(&mut Vec::new()).map_err(unreadable)?;
    ensure!(
        excess == 0,
        Format,
        "corrupt: the arrays take {end} bytes, but more follow the header"
    );
    let named = entries.into_iter().map(|(name, _)| name).zip(arrays.into_iter().flatten());
    Ok((named.collect(), metadata.0))
}

/// Reads the header that starts `len` bytes, or a stream, for its metadata alone.
pub fn read_metadata(reader: &mut dyn Read, len: Option<u64>) -> Result<Metadata> {
    Ok(read_header::<MetadataOnly>(reader, len)?.metadata.unwrap_or_default().0)
}

/// Lists the arrays in the order given, and stores the widest dtypes first: the format allows no
/// padding, and readers that map the file need every element aligned.
pub fn write(
    supply: Supply,
    writer: &mut dyn Write,
    arrays: &[(String, Array)],
    metadata: &[(String, String)],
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
    Header::<true> { entries: entries.collect(), metadata: Strings(metadata.into()) }
        .write(writer)?;
    by_width.into_iter().try_for_each(|index| {
        let (name, array) = &arrays[index];
        elements::write(supply, writer, array).map_err(in_array(name))
    })
}

/// Parses the header that starts `len` bytes, or a stream.
fn read_header<T: DeserializeOwned>(reader: &mut dyn Read, len: Option<u64>) -> Result<T> {
    let mut claim = [0; 8];
    reader.read_exact(&mut claim).map_err(unreadable)?;
    let claim = u64::from_le_bytes(claim);
    ensure!(
        claim <= MAX_LEN,
        Format,
        "the header claims {claim} bytes, and the limit is {MAX_LEN}"
    );
    let truncated =
        |found| error!(Format, "truncated: the header claims {claim} bytes, but {found} follow");
    if let Some(left) = len.map(|len| len.saturating_sub(8)).filter(|&left| left < claim) {
        return Err(truncated(left));
    }
    let mut text = reader.take(claim);
    let header = json::parse("header", &mut text)?;
    if text.limit() == 0 { Ok(header) } else { Err(truncated(claim - text.limit())) }
}

impl Header {
    fn write(&self, writer: &mut dyn Write) -> Result<()> {
        let mut json = serde_json::to_vec(self).map_err(unwritable)?;
        json.resize(json.len().next_multiple_of(8), b' ');
        let len = json.len() as u64;
        ensure!(
            len <= MAX_LEN,
            Argument,
            "the header would take {len} bytes, and the limit is {MAX_LEN}. Use several files."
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
        let mut map = serializer.serialize_map(None)?;
        if !self.metadata.0.is_empty() {
            map.serialize_entry(METADATA, &self.metadata)?;
        }
        self.entries.iter().try_for_each(|(name, entry)| map.serialize_entry(name, entry))?;
        map.end()
    }
}

impl<'de, const WANTED: bool> Deserialize<'de> for Header<WANTED> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, const WANTED: bool> Visitor<'de> for Header<WANTED> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("arrays by name")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name == METADATA && WANTED {
                self.metadata = map.next_value::<Option<_>>()?.unwrap_or_default();
            } else if name == METADATA {
                map.next_value::<IgnoredAny>()?;
            } else {
                self.entries.push((name, map.next_value()?));
            }
        }
        Ok(self)
    }
}
