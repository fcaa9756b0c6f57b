//! The JSON of safetensors headers and of their indexes.

use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tenure_ir::{Error, Result};

use crate::failure::unreadable;
use crate::supply::{Metered, Supply};

/// The most bytes in a document: the limit that the reference implementation sets for a header.
pub const MAX_LEN: u64 = 100_000_000;

/// Parses all of `reader` as it arrives, so that a false length allocates nothing. `serde_json`
/// skips an unwanted value in a loop, however deeply it nests.
pub fn parse<T: DeserializeOwned>(
    supply: Supply,
    reader: impl Read,
    malformed: impl FnOnce(serde_json::Error) -> Error,
) -> Result<T> {
    serde_json::from_reader(BufReader::new(Metered::new(supply, reader)))
        .map_err(|cause| if cause.is_io() { unreadable(cause.into()) } else { malformed(cause) })
}

/// The text that `write` gives, as long as it fits under the limit on memory.
pub fn print(
    supply: Supply,
    write: impl FnOnce(Metered<&mut Vec<u8>>) -> serde_json::Result<()>,
) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    write(Metered::new(supply, &mut text)).map_err(|cause| unreadable(cause.into()))?;
    Ok(text)
}

/// An object whose values are strings, in the order written.
#[derive(Default)]
pub struct Strings(pub Vec<(String, String)>);

impl Serialize for Strings {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Strings {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("strings by name")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
