//! Writing a zip archive without compression.
//!
//! The writer of the `zip` crate needs over 100 KB of stack, more than a JVM thread may have left.
//! This one uses the zip64 form whatever the size, so that there is one path to get right.

use std::io::{self, Write};

use crc32fast::Hasher;
use tenure_ir::{Result, cancel};

use crate::failure::unwritable;

// The signatures that start each kind of record.
pub const HEADER: u32 = u32::from_le_bytes(*b"PK\x03\x04");
pub const DIRECTORY_ENTRY: u32 = u32::from_le_bytes(*b"PK\x01\x02");
pub const ZIP64_END: u32 = u32::from_le_bytes(*b"PK\x06\x06");
const ZIP64_LOCATOR: u32 = u32::from_le_bytes(*b"PK\x06\x07");
pub const END: u32 = u32::from_le_bytes(*b"PK\x05\x06");

/// The edition of the format that brought zip64: 4.5.
const VERSION: u16 = 45;
const NAME_IS_UTF8: u16 = 1 << 11;
const STORED: u16 = 0;
/// Midnight on 1 January 1980, so that equal arrays give equal files.
const TIMESTAMP: u32 = 0x0021_0000;
/// Stands in a 32-bit field for a value that a zip64 record holds.
pub const SEE_ZIP64: u32 = u32::MAX;
/// The tag of the extra field that is such a record.
pub const ZIP64: u16 = 1;

/// Integers one after another, in little-endian order.
macro_rules! record {
    ($($field:expr),+) => {
        [$(&$field.to_le_bytes()[..]),+].concat()
    };
}

/// An archive that starts where its writer does, and is complete once finished.
pub struct ZipWriter<W> {
    writer: W,
    position: u64,
    members: Vec<Member>,
}

struct Member {
    name: String,
    offset: u64,
    size: u64,
    checksum: u32,
}

impl<W: Write> ZipWriter<W> {
    pub fn new(writer: W) -> Self {
        Self { writer, position: 0, members: Vec::new() }
    }

    /// Adds a member whose content `fill` writes. The length of `name` must fit 16 bits.
    ///
    /// `fill` runs twice, first to find the checksum. A stream cannot go back to put that in the
    /// header, and Java's `ZipInputStream` refuses a stored member that has it at the end.
    pub fn add(&mut self, name: String, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut tally = Tally::default();
        fill(&mut tally)?;
        let (size, checksum) = (tally.size, tally.hasher.finalize());
        let member = Member { name, offset: self.position, size, checksum };
        let header = member.header();
        self.writer.write_all(&header).map_err(unwritable)?;
        fill(&mut self.writer)?;
        self.position += header.len() as u64 + size;
        self.members.push(member);
        Ok(())
    }

    /// Writes the directory, and the records that lead a reader to it.
    pub fn finish(mut self) -> io::Result<()> {
        if self.members.is_empty() {
            // NumPy knows an empty archive by its starting with the plain end record.
            return self.writer.write_all(&end_record(0, 0));
        }
        let (start, mut end) = (self.position, self.position);
        for entry in self.members.iter().map(Member::directory_entry) {
            cancel::poll(entry.len());
            self.writer.write_all(&entry)?;
            end += entry.len() as u64;
        }
        let (count, size) = (self.members.len() as u64, end - start);
        let (rest_len, disk, disks) = (44u64, 0u32, 1u32);
        let zip64_end =
            record!(ZIP64_END, rest_len, VERSION, VERSION, disk, disk, count, count, size, start);
        let locator = record!(ZIP64_LOCATOR, disk, end, disks);
        self.writer.write_all(&[zip64_end, locator, end_record(u16::MAX, SEE_ZIP64)].concat())
    }
}

fn end_record(count: u16, size_and_start: u32) -> Vec<u8> {
    let (disk, comment_len) = (0u16, 0u16);
    record!(END, disk, disk, count, count, size_and_start, size_and_start, comment_len)
}

impl Member {
    /// What comes before its content.
    fn header(&self) -> Vec<u8> {
        let extra = record!(ZIP64, 16u16, self.size, self.size);
        [&record!(HEADER), &self.description(&extra), self.name.as_bytes(), &extra].concat()
    }

    fn directory_entry(&self) -> Vec<u8> {
        let extra = record!(ZIP64, 24u16, self.size, self.size, self.offset);
        let (comment_len, disk, is_text, attributes) = (0u16, 0u16, 0u16, 0u32);
        let start = record!(DIRECTORY_ENTRY, VERSION);
        let place = record!(comment_len, disk, is_text, attributes, SEE_ZIP64);
        [&start, &self.description(&extra), &place, self.name.as_bytes(), &extra].concat()
    }

    /// The fields that the header and the directory entry have in common.
    fn description(&self, extra: &[u8]) -> Vec<u8> {
        let name_len = u16::try_from(self.name.len()).expect("the caller checked the name");
        let (checksum, size, extra_len) = (self.checksum, SEE_ZIP64, extra.len() as u16);
        record!(VERSION, NAME_IS_UTF8, STORED, TIMESTAMP, checksum, size, size, name_len, extra_len)
    }
}

/// Keeps only the number and the checksum of the bytes written to it.
#[derive(Default)]
struct Tally {
    size: u64,
    hasher: Hasher,
}

impl Write for Tally {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
