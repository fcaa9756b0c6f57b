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
use tenure_ir::{DType, ErrorKind, Layout, Result, Tuple, cancel, ensure, error};
use tenure_memory::Array;

use crate::elements::{self, ByteOrder};
use crate::failure::{in_array, unreadable, unwritable};
use crate::json::{self, MAX_LEN, Strings};
use crate::member::{Choice, Member, positions_by_name};
use crate::source::Source;
use crate::{Metadata, Named, Supply};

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

/// Reads the chosen arrays from front to back, and goes to the end of the source.
pub fn read(supply: Supply, source: &mut dyn Source, choice: Choice) -> Result<Named> {
    Ok(read_chosen::<false>(supply, source, choice)?.0)
}

/// Reads every array, and the metadata.
pub fn read_with_metadata(supply: Supply, source: &mut dyn Source) -> Result<(Named, Metadata)> {
    read_chosen::<true>(supply, source, Choice::All)
}

fn read_chosen<const WANTED: bool>(
    supply: Supply,
    source: &mut dyn Source,
    choice: Choice,
) -> Result<(Named, Metadata)> {
    let left = source.left();
    let Header::<WANTED> { entries, metadata } = read_header(supply, source, left)?;
    let chosen = choice.positions(supply, &entries)?;
    let end = check_offsets(supply, &entries)?;
    let mut by_offset = supply.collect(chosen.iter().enumerate().map(|(slot, &position)| {
        let (name, entry) = &entries[position];
        entry.describe().map_err(|cause| choice.refusal(name, cause))?;
        Ok((entry.data_offsets, slot))
    }))?;
    check_length(end, source.left())?;
    by_offset.sort_unstable();

    let mut reached = 0;
    let mut arrays = supply.collect(by_offset.into_iter().map(|((start, end), slot)| {
        let (name, entry) = &entries[chosen[slot]];
        source.skip(start - reached)?;
        reached = end;
        let (dtype, layout) = entry.describe()?;
        let array = source.array(dtype, ByteOrder::Little, layout).map_err(in_array(name))?;
        Ok((slot, (name.clone(), array)))
    }))?;
    source.skip(end - reached)?;
    let excess = source.take(1).read_to_end(&mut Vec::new()).map_err(unreadable)?;
    ensure!(
        excess == 0,
        Format,
        "corrupt: the arrays take {end} bytes, but more follow the header"
    );
    arrays.sort_unstable_by_key(|&(slot, _)| slot);
    Ok((supply.collect(arrays.into_iter().map(|(_, named)| Ok(named)))?, metadata.0))
}

/// Describes every array, and reads only the header.
pub fn list(supply: Supply, source: &mut dyn Source) -> Result<Vec<Member>> {
    let left = source.left();
    let Header::<false> { entries, .. } = read_header(supply, source, left)?;
    positions_by_name(supply, &entries, ErrorKind::Format)?;
    check_length(check_offsets(supply, &entries)?, source.left())?;
    supply.collect(entries.into_iter().map(|(name, entry)| {
        let dtype = entry.describe().map(|(dtype, _)| dtype);
        Ok(Member { name, stored_dtype: entry.dtype, shape: Some(entry.shape), dtype })
    }))
}

/// Requires the arrays to follow each other with no gap, and returns where the last one ends.
fn check_offsets(supply: Supply, entries: &[(String, Entry)]) -> Result<u64> {
    let mut by_offset = supply.collect(entries.iter().map(Ok))?;
    by_offset.sort_by_key(|(_, entry)| entry.data_offsets);
    by_offset.into_iter().try_fold(0, |end, (name, entry)| {
        cancel::poll(64);
        entry.check(end).map_err(in_array(name))?;
        Ok(entry.data_offsets.1)
    })
}

fn check_length(end: u64, left: Option<u64>) -> Result<()> {
    let left = left.unwrap_or(end);
    let fault = if end > left { "truncated" } else { "corrupt" };
    ensure!(
        end == left,
        Format,
        "{fault}: the arrays take {end} bytes, but {left} follow the header"
    );
    Ok(())
}

/// Reads the header that starts `len` bytes, or a stream, for its metadata alone.
pub fn read_metadata(supply: Supply, reader: &mut dyn Read, len: Option<u64>) -> Result<Metadata> {
    Ok(read_header::<MetadataOnly>(supply, reader, len)?.metadata.unwrap_or_default().0)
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
    let mut by_width = supply.collect((0..arrays.len()).map(Ok))?;
    by_width.sort_by_key(|&index| Reverse(arrays[index].1.dtype().size()));

    let (mut offsets, mut end) = (supply.collect(arrays.iter().map(|_| Ok((0, 0))))?, 0u64);
    for &index in &by_width {
        let array = &arrays[index].1;
        let next = end.checked_add(elements::byte_len(array.dtype(), array.layout()));
        offsets[index] = (end, next.ok_or_else(|| unwritable("the arrays exceed any file"))?);
        end = offsets[index].1;
    }
    let entries = arrays.iter().zip(offsets).map(|((name, array), data_offsets)| {
        let (dtype, shape) = (type_code(array.dtype()), array.shape().into());
        Ok((name.clone(), Entry { dtype, shape, data_offsets }))
    });
    supply.admit(metadata.iter().map(|(key, value)| 64 + key.len() + value.len()).sum())?;
    Header::<true> { entries: supply.collect(entries)?, metadata: Strings(metadata.into()) }
        .write(supply, writer)?;
    by_width.into_iter().try_for_each(|index| {
        let (name, array) = &arrays[index];
        elements::write(supply, writer, array).map_err(in_array(name))
    })
}

/// Parses the header that starts `len` bytes, or a stream.
fn read_header<T: DeserializeOwned>(
    supply: Supply,
    reader: &mut dyn Read,
    len: Option<u64>,
) -> Result<T> {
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
    let header = json::parse(supply, &mut text, |cause| error!(Format, "bad header: {cause}"))?;
    if text.limit() == 0 { Ok(header) } else { Err(truncated(claim - text.limit())) }
}

impl Header {
    fn write(&self, supply: Supply, writer: &mut dyn Write) -> Result<()> {
        let mut json = json::print(supply, |text| serde_json::to_writer(text, self))?;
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
    /// Its dtype and layout, if an array can have them.
    fn describe(&self) -> Result<(DType, Layout)> {
        Ok((parse_type_code(&self.dtype)?, elements::layout(&self.shape)?))
    }

    /// Requires its bytes to begin at `expected_start`, and to be just enough if that can be told.
    fn check(&self, expected_start: u64) -> Result<()> {
        let (start, end) = self.data_offsets;
        if let Ok((dtype, layout)) = self.describe() {
            let needed = elements::byte_len(dtype, &layout);
            ensure!(
                end.checked_sub(start) == Some(needed),
                Format,
                "{dtype} {} takes {needed} bytes, but its offsets are {start} and {end}",
                Tuple(&self.shape)
            );
        }
        ensure!(start <= end, Format, "it ends at {end}, before it starts at {start}");
        ensure!(
            start == expected_start,
            Format,
            "it starts at {start}, not {expected_start}: arrays may not overlap or leave gaps"
        );
        Ok(())
    }
}

fn type_code(dtype: DType) -> String {
    dtype.short_name().to_ascii_uppercase()
}

fn parse_type_code(code: &str) -> Result<DType> {
    let is_coded = |dtype: &DType| {
        dtype.short_name().bytes().map(|letter| letter.to_ascii_uppercase()).eq(code.bytes())
    };
    DType::ALL.into_iter().find(is_coded).ok_or_else(|| {
        let (what, way_out) = match code.split('_').next() {
            Some("F4" | "F6" | "F8") => {
                ("floats of 8 bits or fewer", "Cast them to bfloat16 before saving.")
            }
            _ => ("elements of this type", "Use booleans or numbers."),
        };
        error!(Format, "cannot load {what} (dtype '{code}'). {way_out}")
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
