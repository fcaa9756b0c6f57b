//! Cutting text into lines, and lines into cells.

use std::io::Read;
use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytes;
use memchr::{memchr, memchr2, memchr3, memrchr};
use tenure_ir::{Error, Result, cancel, ensure, error};

use super::cell::{self, Cell};
use super::options::Options;
use super::source::{Bytes, Source};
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
    source: &'a Source<'a>,
    text: DecodeReaderBytes<Bytes<'a>, Vec<u8>>,
    buffer: Vec<u8>,
    /// What has been read from the file, and not yet given out.
    unread: Range<usize>,
    /// Whether the last line ended in CR, so that a LF would belong to it.
    after_return: bool,
    /// Whether [`Records::skip_plain`] has yet to look at what was last read.
    is_fresh: bool,
    /// Whether the last line has a quote.
    has_quote: bool,
    /// That of the last line, counted from 1.
    number: u64,
}

impl Lines<'_> {
    /// Where the next line lies in the buffer, without its end.
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Range<usize>>> {
        let mut searched = 0;
        self.has_quote = false;
        loop {
            if !self.unread.is_empty() && std::mem::take(&mut self.after_return) {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            }
            let (start, unread) = (self.unread.start, &self.buffer[self.unread.clone()]);
            let mut found =
                memchr3(b'\n', b'\r', b'"', &unread[searched..]).map(|at| searched + at);
            if let Some(quote) = found.filter(|&at| unread[at] == b'"') {
                (self.has_quote, found) =
                    (true, memchr2(b'\n', b'\r', &unread[quote..]).map(|at| quote + at));
            }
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
    #[inline(never)]
    fn refill(&mut self) -> Result<bool> {
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        if self.unread.end == self.buffer.len() {
            self.source.admit(2 * self.buffer.len())?;
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        let len = self.text.read(&mut self.buffer[self.unread.end..]).map_err(unreadable)?;
        cancel::poll(4 * len);
        (self.unread.end, self.is_fresh) = (self.unread.end + len, true);
        Ok(len > 0)
    }
}

/// One row, or one comment.
pub(super) struct Record<'a> {
    /// The line on which it starts.
    pub(super) line: u64,
    pub(super) is_comment: bool,
    text: &'a [u8],
    /// The text, and whatever follows it in memory.
    beyond: &'a [u8],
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

    /// As [`Self::each`], with what each cell says.
    #[inline(always)]
    pub(super) fn each_value(
        &self,
        options: &Options,
        mut visit: impl FnMut(usize, Cell, &'a [u8]) -> Result<()>,
    ) -> Result<usize> {
        let &Self { text, separator, .. } = self;
        let mark = options.decimal_mark.unwrap_or(cell::usual_mark(separator));
        if self.ends.is_some() || [SPACES, mark].contains(&separator) || !options.missing.is_empty()
        {
            return self.each(|n, text| visit(n, cell::parse(text, options), text));
        }
        let (mut start, mut count) = (0, 0);
        while start <= text.len() {
            let (rest, found) = (&text[start..], cell::usual(&self.beyond[start..], mark));
            let is_whole_cell = |len: usize| len == rest.len() || rest.get(len) == Some(&separator);
            // Each arm has its own copy of `visit`, which then knows the kind of the cell.
            start += 1 + match found {
                Some((Cell::Number(value, mark), len)) if is_whole_cell(len) => {
                    visit(count, Cell::Number(value, mark), &rest[..len]).map(|()| len)?
                }
                Some((Cell::Whole(whole), len)) if is_whole_cell(len) => {
                    visit(count, Cell::Whole(whole), &rest[..len]).map(|()| len)?
                }
                _ => {
                    let len = find(separator, rest);
                    let own = rest[..len].trim_ascii();
                    visit(count, cell::parse(own, options), own).map(|()| len)?
                }
            };
            count += 1;
        }
        Ok(count)
    }

    /// The number of its cells.
    pub(super) fn width(&self) -> usize {
        self.each(|_, _| Ok(())).unwrap_or(0)
    }

    /// Whether it has nothing but separators.
    pub(super) fn is_empty(&self) -> bool {
        let is_filler = |&byte: &u8| {
            byte.is_ascii_whitespace() || (byte == self.separator && self.ends.is_none())
        };
        self.text.iter().all(is_filler) && self.ends.is_none_or(|ends| ends.len() > 1)
    }

    /// Whether a comment could as well be a row of `width` cells whose first starts with its mark.
    pub(super) fn could_be_row(&self, width: usize, options: &Options) -> bool {
        let mut has_number = false;
        let count = self.each(|n, text| {
            has_number |=
                n > 0 && matches!(cell::parse(text, options), Cell::Whole(_) | Cell::Number(..));
            Ok(())
        });
        has_number
            && count.is_ok_and(|count| count == width)
            && self.separator != SPACES
            && !self.text.starts_with(b" ")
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
    quotes: Option<Reader>,
    unquoted: Vec<u8>,
    ends: Vec<u32>,
}

impl<'a> Records<'a> {
    /// Those in a `piece` that so many lines come before. The options may skip the first lines.
    pub(super) fn new(
        source: &'a Source,
        piece: Range<u64>,
        lines_before: u64,
        separator: u8,
    ) -> Result<Self> {
        let (text, buffer) = (source.text(piece), vec![0; 1 << 15]);
        let mut lines = Lines {
            source,
            text,
            buffer,
            unread: 0..0,
            after_return: false,
            is_fresh: false,
            has_quote: false,
            number: lines_before,
        };
        while lines.number < source.options.skipped_lines && lines.next()?.is_some() {}
        let comment = source.options.comment.as_deref().unwrap_or("#").as_bytes();
        Ok(Self { lines, comment, separator, quotes: None, unquoted: Vec::new(), ends: Vec::new() })
    }

    /// Passes over the whole lines that are at hand and gives their number, if each is clearly one row:
    /// it starts with a number and has no quote. They must have `least` bytes each on average.
    pub(super) fn skip_plain(&mut self, least: usize) -> usize {
        let starts_number = |byte: u8| byte.is_ascii_digit() | (byte == b'-');
        let lines = &mut self.lines;
        if !std::mem::take(&mut lines.is_fresh)
            || self.comment.first().copied().is_some_and(starts_number)
        {
            return 0;
        }
        let unread = &lines.buffer[lines.unread.clone()];
        let first = usize::from(lines.after_return && unread.first() == Some(&b'\n'));
        let Some(end) = memrchr(b'\n', unread).filter(|&end| end > first) else { return 0 };
        let (mut count, mut is_odd) = (1, !starts_number(unread[first]));
        for (bytes, next) in unread[first..end].chunks(128).zip(unread[first + 1..].chunks(128)) {
            let mut ends = 0u8;
            for (&byte, &next) in bytes.iter().zip(next) {
                ends += u8::from(byte == b'\n');
                is_odd |= (byte == b'"')
                    | ((byte == b'\n') & !starts_number(next))
                    | ((byte == b'\r') & (next != b'\n'));
            }
            count += usize::from(ends);
        }
        if is_odd || end / count < least {
            return 0;
        }
        (lines.unread.start, lines.after_return) = (lines.unread.start + end + 1, false);
        lines.number += count as u64;
        count
    }

    /// The number of the last line that has been read.
    pub(super) fn line(&self) -> u64 {
        self.lines.number
    }

    #[inline(always)]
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
        let is_comment = self.comment.first() == start.first()
            && !self.comment.is_empty()
            && start.starts_with(self.comment)
            && !starts_with_value(start, self.lines.source.options);
        if !is_comment && self.lines.has_quote {
            self.unquote(range)?;
            return Ok(Some(Record {
                line,
                is_comment,
                text: &self.unquoted,
                beyond: &[],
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
            beyond: &self.lines.buffer[first..],
            separator,
            ends: None,
        }))
    }

    /// Takes apart the row that starts with the line at `rest`, and reads more while a quote is open.
    #[inline(never)]
    fn unquote(&mut self, mut rest: Range<usize>) -> Result<()> {
        let (first, mut filled, mut is_fresh) = (self.lines.number, 0, true);
        let quotes = self
            .quotes
            .get_or_insert_with(|| ReaderBuilder::new().delimiter(self.separator).build());
        quotes.reset();
        self.ends.clear();
        loop {
            if filled + rest.len() > MOST_BYTES {
                return Err(too_long(format_args!("the row that starts on line {first}")));
            }
            self.lines.source.admit(2 * (filled + 5 * rest.len()))?;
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
                    quotes.read_field(if is_end { b"\n" } else { text }, out);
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
            ensure!(
                !goes_on_after_quote(&self.lines.buffer[rest.clone()], self.separator),
                Format,
                "line {first} has a stray quote, which runs on to line {}. Remove it, or put its cell in quotes.",
                self.lines.number
            );
        }
    }
}

/// Whether the quote that closes a cell from an earlier line has more text after it in that cell.
fn goes_on_after_quote(mut line: &[u8], separator: u8) -> bool {
    while let Some(at) = memchr(b'"', line) {
        match &line[at + 1..] {
            [b'"', rest @ ..] => line = rest,
            rest => {
                return rest
                    .first()
                    .is_some_and(|&next| next != separator && !next.is_ascii_whitespace());
            }
        }
    }
    false
}

/// Whether a line starts with a cell such as `#N/A` or `#DIV/0!`, which makes it no comment.
fn starts_with_value(line: &[u8], options: &Options) -> bool {
    let errors = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
    let mut values = errors.into_iter().chain(options.missing.iter().map(String::as_str));
    values.any(|value| value.len() > 1 && line.starts_with(value.as_bytes()))
}
