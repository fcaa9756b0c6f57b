//! Using the writer of the `zip` crate on a stream that cannot seek, from a JVM's thread.
//!
//! Its own way with streams puts a checksum after the content, which Java's `ZipInputStream`
//! refuses for a stored member. It also needs over 100 KB of stack, and no Java stream can be called
//! from a stack that we make. So it writes its records to memory, and sees the content only to sum
//! it. Each member is sent on, with its content made afresh, once its header is complete.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom, Write};

use tenure_backend::with_stack;
use tenure_ir::{Result, cancel};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::elements::PIECE;
use crate::failure::unwritable;

const STACK: usize = 384 << 10;

/// The date is fixed so that equal arrays give equal files, and zip64 so that there is one path.
const OPTIONS: SimpleFileOptions = SimpleFileOptions::DEFAULT
    .compression_method(CompressionMethod::Stored)
    .last_modified_time(DateTime::DEFAULT)
    .large_file(true);

/// `zip` wants a whole record to fit 16 bits, and not only its name. Tenure takes the 74 longest
/// lengths too, so for those `zip` is given a stand-in, which [`Records`] replaces.
const LONGEST_NAME: usize = u16::MAX as usize - 74;

/// Writes an archive without compression. `fill` runs twice for each member, and the length of
/// each name must fit 16 bits.
pub fn write<T>(
    mut out: impl Write,
    members: impl Iterator<Item = (String, T)>,
    fill: impl Fn(&T, &mut dyn Write) -> Result<()>,
) -> Result<()> {
    let records = RefCell::default();
    let mut zip = Zip::new(&records);
    let mut send = |waiting: Option<(usize, T)>| {
        let Some((header_len, member)) = waiting else { return Ok(()) };
        let header = records.borrow_mut().take(header_len);
        out.write_all(&header).map_err(unwritable)?;
        fill(&member, &mut out)
    };
    let mut waiting = None;
    for (name, member) in members {
        cancel::poll(1024);
        zip.start(name)?;
        send(waiting)?;
        let header_len = records.borrow().bytes.len();
        fill(&member, &mut zip)?;
        waiting = Some((header_len, member));
    }
    zip.finish()?;
    send(waiting)?;
    let directory = records.take().bytes;
    let mut pieces = directory.chunks(PIECE).inspect(|piece| cancel::poll(piece.len()));
    pieces.try_for_each(|piece| out.write_all(piece)).map_err(unwritable)
}

/// The crate's writer, which is only ever made, used and dropped with enough stack.
struct Zip<'a> {
    writer: Option<Box<ZipWriter<Sink<'a>>>>,
    records: &'a RefCell<Records>,
}

impl<'a> Zip<'a> {
    fn new(records: &'a RefCell<Records>) -> Self {
        Self { writer: Some(apart(|| Box::new(ZipWriter::new(Sink(records))))), records }
    }

    fn writer(&mut self) -> &mut ZipWriter<Sink<'a>> {
        self.writer.as_mut().expect("it is not finished")
    }

    /// Completes the header of the last member, and begins that of the next.
    fn start(&mut self, name: String) -> Result<()> {
        let name = self.records.borrow_mut().name_for_zip(name);
        apart(|| self.writer().start_file(name, OPTIONS)).map_err(unwritable)
    }

    fn finish(&mut self) -> Result<()> {
        let writer = self.writer.take().expect("it is not finished");
        apart(|| writer.finish().map(drop)).map_err(unwritable)
    }
}

impl Write for Zip<'_> {
    fn write(&mut self, content: &[u8]) -> io::Result<usize> {
        self.records.borrow_mut().is_skipping = true;
        let result = apart(|| self.writer().write(content));
        self.records.borrow_mut().is_skipping = false;
        result
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Zip<'_> {
    /// After a failure, the crate's writer goes on to write a directory that nobody wants.
    fn drop(&mut self) {
        if let Some(writer) = self.writer.take() {
            self.records.borrow_mut().is_skipping = true;
            apart(|| drop(writer));
        }
    }
}

/// Runs `body` with enough stack, and keeps its large frame out of the caller's.
fn apart<T>(body: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn call<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    with_stack(STACK, || call(body))
}

/// The end of an archive without the content of its members: the records that are yet to be sent.
#[derive(Default)]
struct Records {
    bytes: Vec<u8>,
    // These are offsets in the archive: of the first of the bytes, of the next write, and of its end.
    start: u64,
    position: u64,
    end: u64,
    is_skipping: bool,
    /// The real name behind each stand-in, and whether its member's header has been written.
    long_names: HashMap<Vec<u8>, (String, bool)>,
    /// For each such header, where `zip` takes the name to end, and where it does.
    name_ends: HashMap<u64, u64>,
}

impl Records {
    /// Removes the oldest header. No content lies between what is left and the end.
    fn take(&mut self, len: usize) -> Vec<u8> {
        let header = self.bytes.drain(..len).collect();
        self.start = self.end - self.bytes.len() as u64;
        header
    }

    fn name_for_zip(&mut self, name: String) -> String {
        if name.len() <= LONGEST_NAME {
            return name;
        }
        // No real name has a NUL, and a letter beyond ASCII has the name marked as UTF-8.
        let stand_in = format!("\0stand-in № {}", self.long_names.len());
        self.long_names.insert(stand_in.clone().into(), (name, false));
        stand_in
    }

    /// Adds part of a record, and returns how many bytes that took.
    fn append<'a>(&'a mut self, mut part: &'a [u8]) -> usize {
        if let Some((name, has_header)) = self.long_names.get_mut(part) {
            // The name's length lies so far before it, in a directory's entry or in a header.
            let at = self.bytes.len() - if *has_header { 18 } else { 4 };
            self.bytes[at..at + 2].copy_from_slice(&(name.len() as u16).to_le_bytes());
            self.name_ends.insert(self.end + part.len() as u64, self.end + name.len() as u64);
            (part, *has_header) = (name.as_bytes(), true);
        }
        self.bytes.extend_from_slice(part);
        part.len()
    }
}

struct Sink<'a>(&'a RefCell<Records>);

impl Write for Sink<'_> {
    fn write(&mut self, part: &[u8]) -> io::Result<usize> {
        let records = &mut *self.0.borrow_mut();
        let mut len = part.len();
        if !records.is_skipping && records.position == records.end {
            len = records.append(part);
        } else if !records.is_skipping {
            let at = (records.position - records.start) as usize;
            records.bytes[at..at + len].copy_from_slice(part);
        }
        records.position += len as u64;
        records.end = records.end.max(records.position);
        Ok(part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Sink<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let records = &mut *self.0.borrow_mut();
        records.position = match to {
            SeekFrom::Start(offset) => records.name_ends.get(&offset).copied().unwrap_or(offset),
            SeekFrom::Current(step) => records.position.saturating_add_signed(step),
            SeekFrom::End(step) => records.end.saturating_add_signed(step),
        };
        Ok(records.position)
    }
}
