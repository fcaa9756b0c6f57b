//! The header of one GGUF file: its metadata, and where its tensors lie.

use std::io::Read;
use std::ops::Range;

use tenure_ir::{Result, cancel, ensure, error};

use crate::Supply;
use crate::failure::unreadable;

/// The most bytes in a header. The largest vocabularies take a tenth of that.
const MOST_BYTES: u64 = 128 << 20;

/// The most values, the elements of lists included, and the most tensors.
const MOST_VALUES: u64 = 1 << 22;
const MOST_TENSORS: u64 = 1 << 20;

/// The deepest that lists may nest, and the most axes of a tensor.
const DEEPEST: usize = 8;
const MOST_AXES: u32 = 8;

/// The types of value that are not numbers, and the bytes of each type that is.
const TEXT: u32 = 8;
const LIST: u32 = 9;
const WIDTHS: [usize; 13] = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8];

/// The keys that say how the tensors are stored.
const LAYOUT_KEYS: [&str; 4] =
    ["general.alignment", "split.no", "split.count", "split.tensors.count"];

/// What the header says of a tensor.
pub(super) struct Entry {
    /// Its sizes, with the slowest axis first.
    pub(super) shape: Vec<usize>,
    pub(super) kind: u32,
    /// From the start of the data.
    pub(super) offset: u64,
}

pub(super) struct Header {
    /// The keys and values as they are stored. They have been checked to be whole.
    pub(super) metadata: Vec<u8>,
    /// The values of [`LAYOUT_KEYS`].
    pub(super) layout: [Option<u32>; 4],
    pub(super) entries: Vec<(String, Entry)>,
    /// Its bytes, without the padding.
    pub(super) len: u64,
}

impl Header {
    /// Reads it from the start of a file of `len` bytes, which begins as GGUF does.
    pub(super) fn read(supply: Supply, reader: &mut dyn Read, len: u64) -> Result<Self> {
        let mut input = Input { supply, reader, len, read: Vec::new(), values: 0 };
        match input.take(4).and_then(|_| input.word())? {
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
        let (keys, start) = (input.count("keys", 13, MOST_VALUES)?, input.read.len());
        let mut layout = [None; 4];
        for _ in 0..keys {
            let key = input.name()?;
            let known = LAYOUT_KEYS.iter().position(|&known| known == key);
            let number =
                input.value().map_err(|error| error.about(format_args!("key '{key:.200}'")))?;
            if let Some(n) = known {
                layout[n] =
                    Some(number.ok_or_else(|| error!(Format, "the value of '{key}' is no count"))?);
            }
        }
        let end = input.read.len();
        let entries = supply.collect((0..tensors as usize).map(|_| input.entry()))?;
        let (len, mut metadata) = (input.read.len() as u64, input.read);
        metadata.truncate(end);
        metadata.drain(..start);
        Ok(Self { metadata, layout, entries, len })
    }
}

struct Input<'a> {
    supply: Supply<'a>,
    reader: &'a mut dyn Read,
    len: u64,
    /// All that has been read.
    read: Vec<u8>,
    values: u64,
}

impl Input<'_> {
    /// Checks that so many `bytes` more can belong to the header.
    fn expect(&self, bytes: u64) -> Result<()> {
        let (end, len) = (bytes.saturating_add(self.read.len() as u64), self.len);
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

    /// Reads so many `bytes`, and says where they have been put.
    fn take(&mut self, bytes: usize) -> Result<Range<usize>> {
        cancel::poll(50 + bytes);
        self.expect(bytes as u64)?;
        let place = self.read.len()..self.read.len() + bytes;
        if place.end > self.read.capacity() {
            self.supply.admit(2 * place.end)?;
        }
        self.read.resize(place.end, 0);
        self.reader.read_exact(&mut self.read[place.clone()]).map_err(unreadable).map(|()| place)
    }

    /// An unsigned integer of up to eight `bytes`.
    fn integer(&mut self, bytes: usize) -> Result<u64> {
        let place = self.take(bytes)?;
        Ok(self.read[place].iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn word(&mut self) -> Result<u32> {
        self.integer(4).map(|word| word as u32)
    }

    /// A number of `things`, each of which takes so many bytes at `least`.
    fn count(&mut self, things: &str, least: u64, most: u64) -> Result<u64> {
        let count = self.integer(8)?;
        self.expect(count.saturating_mul(least))?;
        ensure!(count <= most, Format, "it has {count} {things}, and the limit is {most}");
        Ok(count)
    }

    fn text(&mut self, most: u64) -> Result<Range<usize>> {
        let len = self.count("bytes in a string", 1, most)?;
        self.take(len as usize)
    }

    fn name(&mut self) -> Result<String> {
        self.text(u16::MAX.into()).map(|place| String::from_utf8_lossy(&self.read[place]).into())
    }

    /// Reads a type and a value of it, with all that it holds. Gives the value if it is a count.
    fn value(&mut self) -> Result<Option<u32>> {
        // The type of each open list, and how many of its values are to come.
        let (own, mut number) = (self.word()?, 0);
        let mut open = vec![(own, 1)];
        while let Some((kind, left)) = open.pop() {
            if left == 0 {
                continue;
            }
            open.push((kind, left - 1));
            self.values += 1;
            ensure!(
                self.values <= MOST_VALUES,
                Format,
                "the metadata has more than the limit of {MOST_VALUES} values"
            );
            match (kind, WIDTHS.get(kind as usize)) {
                (TEXT, _) => _ = self.text(MOST_BYTES)?,
                (LIST, _) => {
                    ensure!(
                        open.len() <= DEEPEST,
                        Format,
                        "its lists nest more than {DEEPEST} deep"
                    );
                    open.push((self.word()?, self.count("values in a list", 1, MOST_VALUES)?));
                }
                (_, Some(&width)) => number = self.integer(width)?,
                (_, None) => {
                    return Err(error!(Format, "corrupt: GGUF has no values of type {kind}"));
                }
            }
        }
        Ok(u32::try_from(number).ok().filter(|_| matches!(own, 0..=5 | 10 | 11)))
    }

    fn entry(&mut self) -> Result<(String, Entry)> {
        let (name, rank) = (self.name()?, self.word()?);
        ensure!(rank <= MOST_AXES, Format, "corrupt: tensor '{name:.200}' has {rank} axes");
        let mut shape = vec![0; rank as usize];
        for size in shape.iter_mut().rev() {
            *size = self.integer(8)? as usize;
        }
        Ok((name, Entry { shape, kind: self.word()?, offset: self.integer(8)? }))
    }
}
