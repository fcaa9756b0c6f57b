//! The header of one GGUF file: its metadata, and where its tensors lie.

use std::io::Read;

use tenure_ir::{Result, cancel, ensure, error};

use crate::Supply;
use crate::failure::unreadable;

/// The most bytes in a header. The largest vocabularies take a tenth of that.
const MOST_BYTES: u64 = 256 << 20;

/// The most keys, values and elements of lists, and the most tensors.
const MOST_ITEMS: u64 = 1 << 23;
const MOST_TENSORS: u64 = 1 << 20;

/// The deepest that lists may nest, and the most axes of a tensor.
const DEEPEST: usize = 8;
const MOST_AXES: u32 = 8;

/// A key or a value of the metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// An integer of any width.
    Whole(i128),
    /// A float of either width.
    Float(f64),
    /// A boolean.
    Flag(bool),
    /// A string or a key, with U+FFFD for any bytes that are no UTF-8.
    Text(String),
    /// A list of so many values, which follow it.
    List(u64),
}

/// What the header says of a tensor.
pub(super) struct Entry {
    /// Its sizes, with the slowest axis first.
    pub(super) shape: Vec<usize>,
    pub(super) kind: u32,
    /// From the start of the data.
    pub(super) offset: u64,
}

pub(super) struct Header {
    /// Each key, followed by its value.
    pub(super) items: Vec<Item>,
    /// Where the keys are among those.
    keys: Vec<usize>,
    pub(super) entries: Vec<(String, Entry)>,
    /// Its bytes, without the padding.
    pub(super) len: u64,
}

impl Header {
    /// Reads it from the start of a file of `len` bytes.
    pub(super) fn read(supply: Supply, reader: &mut dyn Read, len: u64) -> Result<Self> {
        let mut input = Input { supply, reader, position: 0, len, items: Vec::new() };
        let magic = input.bytes::<4>()?;
        ensure!(
            &magic == b"GGUF",
            Format,
            "not a GGUF file: it starts with \"{}\"",
            magic.escape_ascii()
        );
        match input.word()? {
            2 | 3 => (),
            0x0200_0000 | 0x0300_0000 => {
                return Err(error!(Format, "it is big-endian GGUF, which Tenure does not read"));
            }
            other => {
                return Err(error!(
                    Format,
                    "it is GGUF version {other}, and Tenure reads versions 2 and 3"
                ));
            }
        }
        let tensors = input.count("tensors", 24, MOST_TENSORS)?;
        let mut keys = Vec::new();
        for _ in 0..input.count("keys", 13, MOST_ITEMS)? {
            let key = input.text()?;
            keys.push(input.items.len());
            input.push(Item::Text(key.clone()))?;
            input.value().map_err(|error| error.about(format_args!("key '{key:.200}'")))?;
        }
        let entries = supply.collect((0..tensors as usize).map(|_| input.entry()))?;
        Ok(Self { items: input.items, keys, entries, len: input.position })
    }

    /// The value of `key`, which must be a count if it is there.
    pub(super) fn number(&self, key: &str) -> Result<Option<u32>> {
        let is_key = |at: &&usize| matches!(&self.items[**at], Item::Text(text) if text == key);
        let value = self.keys.iter().rfind(is_key).map(|at| match self.items[at + 1] {
            Item::Whole(number) if u32::try_from(number).is_ok() => Ok(number as u32),
            _ => Err(error!(Format, "the value of '{key}' is no count")),
        });
        value.transpose()
    }
}

struct Input<'a> {
    supply: Supply<'a>,
    reader: &'a mut dyn Read,
    position: u64,
    len: u64,
    items: Vec<Item>,
}

impl Input<'_> {
    /// Checks that so many `bytes` more can belong to the header.
    fn expect(&self, bytes: u64) -> Result<()> {
        let (end, len) = (self.position.saturating_add(bytes), self.len);
        ensure!(
            end <= len,
            Format,
            "truncated or corrupt: the header needs {end} bytes, and the file has {len}"
        );
        ensure!(
            end <= MOST_BYTES,
            Format,
            "the header takes more than the limit of {MOST_BYTES} bytes"
        );
        Ok(())
    }

    fn fill(&mut self, out: &mut [u8]) -> Result<()> {
        cancel::poll(50 + out.len());
        self.expect(out.len() as u64)?;
        self.position += out.len() as u64;
        self.reader.read_exact(out).map_err(unreadable)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn word(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    /// A number of `things`, each of which takes so many bytes at `least`.
    fn count(&mut self, things: &str, least: u64, most: u64) -> Result<u64> {
        let count = u64::from_le_bytes(self.bytes()?);
        self.expect(count.saturating_mul(least))?;
        ensure!(count <= most, Format, "it has {count} {things}, and the limit is {most}");
        Ok(count)
    }

    fn text(&mut self) -> Result<String> {
        let len = self.count("bytes in a string", 1, MOST_BYTES)? as usize;
        // A byte may become three, and a key is copied.
        self.supply.admit(7 * len)?;
        let mut bytes = vec![0; len];
        self.fill(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn push(&mut self, item: Item) -> Result<()> {
        let len = self.items.len();
        ensure!(
            (len as u64) < MOST_ITEMS,
            Format,
            "the metadata has more than the limit of {MOST_ITEMS} values"
        );
        if len.is_multiple_of(256) {
            self.supply.admit(2 * len * size_of::<Item>())?;
        }
        self.items.push(item);
        Ok(())
    }

    /// Reads a type and a value of it, with all that it holds.
    fn value(&mut self) -> Result<()> {
        // The type of each open list, and how many of its values are to come.
        let mut open = vec![(self.word()?, 1)];
        while let Some((kind, left)) = open.last_mut() {
            if *left == 0 {
                open.pop();
                continue;
            }
            *left -= 1;
            let item = match *kind {
                0 => Item::Whole(u8::from_le_bytes(self.bytes()?).into()),
                1 => Item::Whole(i8::from_le_bytes(self.bytes()?).into()),
                2 => Item::Whole(u16::from_le_bytes(self.bytes()?).into()),
                3 => Item::Whole(i16::from_le_bytes(self.bytes()?).into()),
                4 => Item::Whole(self.word()?.into()),
                5 => Item::Whole(i32::from_le_bytes(self.bytes()?).into()),
                6 => Item::Float(f32::from_le_bytes(self.bytes()?).into()),
                7 => Item::Flag(self.bytes()? != [0]),
                8 => Item::Text(self.text()?),
                9 => {
                    ensure!(
                        open.len() <= DEEPEST,
                        Format,
                        "its lists nest more than {DEEPEST} deep"
                    );
                    let (kind, len) =
                        (self.word()?, self.count("values in a list", 1, MOST_ITEMS)?);
                    open.push((kind, len));
                    Item::List(len)
                }
                10 => Item::Whole(u64::from_le_bytes(self.bytes()?).into()),
                11 => Item::Whole(i64::from_le_bytes(self.bytes()?).into()),
                12 => Item::Float(f64::from_le_bytes(self.bytes()?)),
                other => return Err(error!(Format, "corrupt: GGUF has no values of type {other}")),
            };
            self.push(item)?;
        }
        Ok(())
    }

    fn entry(&mut self) -> Result<(String, Entry)> {
        let (name, rank) = (self.text()?, self.word()?);
        ensure!(rank <= MOST_AXES, Format, "corrupt: tensor '{name:.200}' has {rank} axes");
        let mut shape = vec![0; rank as usize];
        for size in shape.iter_mut().rev() {
            *size = usize::from_le_bytes(self.bytes()?);
        }
        Ok((name, Entry { shape, kind: self.word()?, offset: u64::from_le_bytes(self.bytes()?) }))
    }
}
