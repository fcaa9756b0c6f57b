//! The file of a table, of which several threads read a piece each.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Mutex;

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use tenure_ir::{Result, error, locked};
use tenure_memory::{Allocator, Pool};

use super::options::Options;
use crate::Supply;
use crate::failure::unreadable;

pub(super) struct Source<'a> {
    file: &'a File,
    /// Held while the file's one position is in use.
    turn: Mutex<()>,
    encoding: &'static Encoding,
    /// All that follows any byte-order mark.
    pub(super) whole: Range<u64>,
    pool: &'static Pool,
    pub(super) options: &'a Options,
}

/// The bytes of a piece that have not been read yet.
pub(super) struct Bytes<'a>(&'a Source<'a>, Range<u64>);

impl Read for Bytes<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let Self(source, rest) = self;
        let (mut file, _turn) = (source.file, locked(&source.turn));
        file.seek(SeekFrom::Start(rest.start))?;
        let len = file.take(rest.end - rest.start).read(out)?;
        rest.start += len as u64;
        Ok(len)
    }
}

impl<'a> Source<'a> {
    pub(super) fn new(pool: &'static Pool, file: &'a File, options: &'a Options) -> Result<Self> {
        let unknown = || error!(Argument, "text in {} cannot be read", options.charset);
        let encoding =
            Encoding::for_label_no_replacement(options.charset.as_bytes()).ok_or_else(unknown)?;
        let whole = 0..file.metadata().map_err(unreadable)?.len();
        let mut source = Self { file, turn: Mutex::default(), encoding, whole, pool, options };
        let mut start = Vec::new();
        Bytes(&source, 0..3).read_to_end(&mut start).map_err(unreadable)?;
        if let Some((encoding, len)) = Encoding::for_bom(&start) {
            (source.encoding, source.whole.start) = (encoding, len as u64);
        }
        Ok(source)
    }

    /// Fails unless so many more bytes of the heap fit under the limit.
    pub(super) fn admit(&self, bytes: usize) -> Result<()> {
        Supply::from(Allocator::Pool(self.pool)).admit(bytes)
    }

    /// A piece as UTF-8. What claims to be that already is not checked.
    pub(super) fn text(&'a self, piece: Range<u64>) -> DecodeReaderBytes<Bytes<'a>, Vec<u8>> {
        let encoding = Some(self.encoding).filter(|&encoding| encoding != encoding_rs::UTF_8);
        DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_sniffing(false)
            .build(Bytes(self, piece))
    }

    /// Up to `most` pieces of about `least` bytes or more. Each starts after a line feed.
    pub(super) fn pieces(&self, most: usize, least: usize) -> Result<Vec<Range<u64>>> {
        let Range { mut start, end } = self.whole;
        let (step, mut pieces) = ((end / most as u64).max(least as u64), Vec::new());
        while self.encoding.is_ascii_compatible() && start + 2 * step <= end {
            // With no line feed nearby, the rest is one piece.
            let mut nearby = BufReader::new(Bytes(self, start + step..start + step + least as u64));
            let len = nearby.skip_until(b'\n').map_err(unreadable)?;
            if len == least {
                break;
            }
            pieces.push(start..start + step + len as u64);
            start += step + len as u64;
        }
        pieces.push(start..end);
        Ok(pieces)
    }
}
