//! Cutting text into lines, and lines into cells.

use std::fs::File;
use std::io::{Read, Seek};
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memchr, memchr2};
use tenure_ir::{Error, Result, cancel, ensure, error};

use super::options::Options;
use crate::Supply;
use crate::failure::unreadable;

/// The most bytes in a line, or in a row whose quotes hold several.
pub(super) const MOST_BYTES: usize = 16 << 20;

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

pub(super) fn too_long(what: impl std::fmt::Display) -> Error {
    error!(
        Format,
        "{what} is longer than {MOST_BYTES} bytes. Is the file text, and is each quote closed?"
    )
}

/// The lines of a file, which end in LF, CRLF or CR.
struct Lines<'a> {
    supply: Supply<'a>,
    text: DecodeReaderBytes<&'a File, Vec<u8>>,
    buffer: Vec<u8>,
    /// What has been read from the file, and not yet given out.
    unread: Range<usize>,
    /// Whether the last line ended in CR, so that a LF would belong to it.
    after_return: bool,
    /// That of the last line, counted from 1.
    number: u64,
}

impl Lines<'_> {
    /// Where the next line lies in the buffer, without its end.
    fn next(&mut self) -> Result<Option<Range<usize>>> {
        let mut searched = 0;
        loop {
            if !self.unread.is_empty() && std::mem::take(&mut self.after_return) {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            }
            let (start, unread) = (self.unread.start, &self.buffer[self.unread.clone()]);
            let found = memchr2(b'\n', b'\r', &unread[searched..]).map(|at| searched + at);
            searched = found.unwrap_or(unread.len());
            if searched > MOST_BYTES {
                return Err(too_long(format_args!("line {}", self.number + 1)));
            }
            let line = match found {
                Some(len) => {
                    (self.after_return, self.unread.start) =
                        (unread[len] == b'\r', start + len + 1);
                    start..start + len
                }
                None if self.refill()? => continue,
                None if searched == 0 => return Ok(None),
                None => std::mem::take(&mut self.unread),
            };
            self.number += 1;
            return Ok(Some(line));
        }
    }

    /// Says whether there was more.
    fn refill(&mut self) -> Result<bool> {
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        if self.unread.end == self.buffer.len() {
            self.supply.admit(2 * self.buffer.len())?;
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        let len = self.text.read(&mut self.buffer[self.unread.end..]).map_err(unreadable)?;
        cancel::poll(4 * len);
        self.unread.end += len;
        Ok(len > 0)
    }
}

/// One row, or one comment.
pub(super) struct Record<'a> {
    /// The line on which it starts.
    pub(super) line: u64,
    pub(super) is_comment: bool,
    text: &'a [u8],
    separator: u8,
    /// Where each cell ends in the text, if its quotes have been taken off.
    ends: Option<&'a [u32]>,
}

impl<'a> Record<'a> {
    /// Calls `visit` with each cell and its position, and gives their number. No cell has spaces around it.
    #[inline(always)]
    pub(super) fn each(
        &self,
        mut visit: impl FnMut(usize, &'a [u8]) -> Result<()>,
    ) -> Result<usize> {
        let (mut rest, mut count) = (self.text, 0);
        loop {
            let (len, skipped) = match (self.ends, self.separator) {
                (Some(ends), _) if count == ends.len() => return Ok(count),
                (Some(ends), _) => (ends[count] as usize - (self.text.len() - rest.len()), 0),
                (None, SPACES) => {
                    rest = rest.trim_ascii();
                    (memchr2(b' ', b'\t', rest).unwrap_or(rest.len()), 1)
                }
                (None, separator) => (find(separator, rest), 1),
            };
            visit(count, rest[..len].trim_ascii())?;
            count += 1;
            let Some(after) = rest.get(len + skipped..) else { return Ok(count) };
            rest = after;
        }
    }

    /// Whether it has nothing but separators.
    pub(super) fn is_empty(&self) -> bool {
        self.text.iter().all(|&byte| {
            byte.is_ascii_whitespace() || (byte == self.separator && self.ends.is_none())
        })
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }
}

/// Where `byte` first is, or the end. Most cells are too short to repay the call of a vector search.
#[inline(always)]
fn find(byte: u8, text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let (words, rest) = text.as_chunks::<8>();
    for (n, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return 8 * n + zeros.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().position(|&other| other == byte).unwrap_or(rest.len())
}

/// The records of a file. Blank lines are none.
pub(super) struct Records<'a> {
    lines: Lines<'a>,
    comment: &'a [u8],
    separator: u8,
    quotes: Reader,
    unquoted: Vec<u8>,
    ends: Vec<u32>,
}

impl<'a> Records<'a> {
    /// From the first line that the options do not skip.
    pub(super) fn new(
        supply: Supply<'a>,
        mut file: &'a File,
        separator: u8,
        options: &'a Options,
    ) -> Result<Self> {
        let unknown = || error!(Argument, "text in {} cannot be read", options.charset);
        let encoding =
            Encoding::for_label_no_replacement(options.charset.as_bytes()).ok_or_else(unknown)?;
        file.rewind().map_err(unreadable)?;
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding).filter(|&encoding| encoding != encoding_rs::UTF_8))
            .bom_override(true)
            .build(file);
        let mut lines = Lines {
            supply,
            text,
            buffer: vec![0; 1 << 15],
            unread: 0..0,
            after_return: false,
            number: 0,
        };
        while lines.number < options.skipped_lines && lines.next()?.is_some() {}
        let quotes = ReaderBuilder::new().delimiter(separator).build();
        Ok(Self {
            lines,
            comment: options.comment.as_bytes(),
            separator,
            quotes,
            unquoted: Vec::new(),
            ends: Vec::new(),
        })
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Record<'_>>> {
        let range = loop {
            let Some(range) = self.lines.next()? else { return Ok(None) };
            let is_space = |&byte: &u8| {
                byte.is_ascii_whitespace() && (byte != self.separator || byte == SPACES)
            };
            if !self.lines.buffer[range.clone()].iter().all(is_space) {
                break range;
            }
        };
        let (line, separator, text) =
            (self.lines.number, self.separator, &self.lines.buffer[range.clone()]);
        let start = text.trim_ascii_start();
        let is_comment = !self.comment.is_empty()
            && start.starts_with(self.comment)
            && !is_spreadsheet_error(start);
        if !is_comment && memchr(b'"', text).is_some() {
            self.unquote(range)?;
            return Ok(Some(Record {
                line,
                is_comment,
                text: &self.unquoted,
                separator,
                ends: Some(&self.ends),
            }));
        }
        let first =
            if is_comment { range.end - start.len() + self.comment.len() } else { range.start };
        Ok(Some(Record {
            line,
            is_comment,
            text: &self.lines.buffer[first..range.end],
            separator,
            ends: None,
        }))
    }

    /// Takes apart the row that starts with the line at `rest`, and reads more while a quote is open.
    fn unquote(&mut self, mut rest: Range<usize>) -> Result<()> {
        let (first, mut filled, mut is_fresh) = (self.lines.number, 0, true);
        self.quotes.reset();
        self.ends.clear();
        loop {
            if filled + rest.len() > MOST_BYTES {
                return Err(too_long(format_args!("the row that starts on line {first}")));
            }
            self.lines.supply.admit(2 * (filled + 5 * rest.len()))?;
            self.unquoted.resize(filled + rest.len() + 1, 0);
            let mut text = &self.lines.buffer[rest];
            if self.separator == SPACES {
                text = text.trim_ascii_end();
            }
            loop {
                // A quote counts only at the very start of a cell.
                while let [b' ', after @ ..] = text
                    && is_fresh
                {
                    text = after;
                }
                let (is_end, out) = (text.is_empty(), &mut self.unquoted[filled..]);
                let (result, read, written) =
                    self.quotes.read_field(if is_end { b"\n" } else { text }, out);
                (text, filled) = (&text[read.min(text.len())..], filled + written);
                is_fresh = matches!(result, ReadFieldResult::Field { .. });
                self.ends.extend(is_fresh.then_some(filled as u32));
                match (is_end, is_fresh) {
                    (true, true) => {
                        self.unquoted.truncate(filled);
                        return Ok(());
                    }
                    (true, false) => break,
                    _ => (),
                }
            }
            let next = self.lines.next()?;
            ensure!(next.is_some(), Format, "line {first} has a quote that is never closed");
            rest = next.unwrap_or_default();
        }
    }
}

/// Whether a line starts with a cell such as `#N/A` or `#DIV/0!`, which makes it no comment.
fn is_spreadsheet_error(line: &[u8]) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
        .iter()
        .any(|error| line.starts_with(error.as_bytes()))
}
