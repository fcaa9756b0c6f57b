//! What the `zip` crate leaves undone when it reads a directory, which no checksum covers: asking
//! for the memory first, and noticing a damaged count or name.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use tenure_ir::{Result, cancel, ensure};

use crate::failure::unreadable;

// The signatures that start each kind of record.
const HEADER: u32 = u32::from_le_bytes(*b"PK\x03\x04");
const DIRECTORY_ENTRY: u32 = u32::from_le_bytes(*b"PK\x01\x02");
const ZIP64_END: u32 = u32::from_le_bytes(*b"PK\x06\x06");
const END: u32 = u32::from_le_bytes(*b"PK\x05\x06");

/// Stands in a 32-bit field for a value that a zip64 record holds.
const SEE_ZIP64: u32 = u32::MAX;
/// The tag of the extra field that is such a record.
const ZIP64: u16 = 1;

/// The end records and the longest comment fit in so many bytes.
const TAIL: u64 = (1 << 16) + 128;

/// Reading and checking a directory takes up to this multiple of its bytes.
const GROWTH: u64 = 8;

/// A reader that stops if the call is cancelled.
pub struct Polled<R>(pub R);

impl<R: Read> Read for Polled<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out).inspect(|&count| cancel::poll(64 + count))
    }
}

impl<R: Seek> Seek for Polled<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}

/// The bytes of heap that opening an archive of `len` bytes may take.
pub fn memory_needed(mut file: &File, len: u64) -> io::Result<usize> {
    let mut tail = vec![0; len.min(TAIL) as usize];
    file.seek(SeekFrom::Start(len - tail.len() as u64))?;
    file.read_exact(&mut tail)?;
    let last = |signature: u32| {
        tail.windows(4).rposition(|four| four == signature.to_le_bytes()).map(|at| &tail[at..])
    };
    let size = match last(END).map_or(0, |record| number(record, 12, 4)) {
        size if size == u64::from(SEE_ZIP64) => {
            last(ZIP64_END).map_or(0, |record| number(record, 40, 8))
        }
        size => size,
    };
    Ok(size.min(len).saturating_mul(GROWTH) as usize)
}

/// Checks that the directory at `start` has `counted` names, each that of its member's own header.
pub fn check(file: &File, start: u64, counted: usize) -> Result<()> {
    let mut reader = BufReader::new(file);
    let entries = entries(&mut reader, start).map_err(unreadable)?;
    let mut names = HashSet::with_capacity(entries.len());
    let mut position = reader.stream_position().map_err(unreadable)?;
    for (name, offset) in &entries {
        cancel::poll(1024);
        names.insert(name);
        ensure!(*offset < start, Format, "corrupt archive: a member lies past its directory");
        // A relative seek keeps the buffer, which often has the next header already.
        reader.seek_relative(*offset as i64 - position as i64).map_err(unreadable)?;
        let header = bytes(&mut reader, 30).map_err(unreadable)?;
        let listed = String::from_utf8_lossy(name);
        ensure!(
            number(&header, 0, 4) == u64::from(HEADER),
            Format,
            "corrupt archive: '{listed}' has no header"
        );
        let own = bytes(&mut reader, number(&header, 26, 2)).map_err(unreadable)?;
        ensure!(
            own == *name,
            Format,
            "corrupt archive: a member is named '{listed}' in the directory, but '{}' in its header",
            String::from_utf8_lossy(&own)
        );
        position = offset + (header.len() + own.len()) as u64;
    }
    // `zip` believes the end record's count, and would drop the rest.
    let listed = names.len();
    ensure!(listed == counted, Format, "corrupt archive: it lists {listed} members, not {counted}");
    Ok(())
}

/// The name in each entry of a directory, and where that member's header is.
fn entries(reader: &mut BufReader<&File>, start: u64) -> io::Result<Vec<(Vec<u8>, u64)>> {
    reader.seek(SeekFrom::Start(start))?;
    let mut entries = Vec::new();
    while number(&bytes(reader, 4)?, 0, 4) == u64::from(DIRECTORY_ENTRY) {
        cancel::poll(256);
        let fields = bytes(reader, 42)?;
        let name = bytes(reader, number(&fields, 24, 2))?;
        let extra = bytes(reader, number(&fields, 26, 2))?;
        reader.seek_relative(number(&fields, 28, 2) as i64)?;
        let is_wide = |at| number(&fields, at, 4) == u64::from(SEE_ZIP64);
        let offset = if is_wide(38) {
            // The zip64 field has the two sizes before it, but only those that are wide too.
            number(
                zip64_field(&extra),
                8 * (usize::from(is_wide(16)) + usize::from(is_wide(20))),
                8,
            )
        } else {
            number(&fields, 38, 4)
        };
        entries.push((name, offset));
    }
    Ok(entries)
}

/// What follows the tag and the length of the zip64 field among the extra ones.
fn zip64_field(mut extra: &[u8]) -> &[u8] {
    while !extra.is_empty() && number(extra, 0, 2) != u64::from(ZIP64) {
        extra = extra.get(4 + number(extra, 2, 2) as usize..).unwrap_or_default();
    }
    extra.get(4..).unwrap_or_default()
}

/// The next bytes, whose number is of 16 bits.
fn bytes(reader: &mut impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; len as usize];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// The little-endian number of `width` bytes at `start`, or 0 if the record is too short for it.
fn number(record: &[u8], start: usize, width: usize) -> u64 {
    let bytes = record.get(start..start + width).unwrap_or_default();
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
