//! Counting the rows of a table, and going through their cells on several threads.

use std::ops::Range;
use std::sync::Mutex;

use tenure_backend::backend;
use tenure_ir::{Device, Error, Result, ensure, error, locked};
use tenure_memory::HEADER_BYTES;

use super::cell::Cell;
use super::layout::Layout;
use super::records::{Record, Records};
use super::source::Source;

/// The fewest bytes that are worth a task.
const PIECE: usize = 64 << 10;

/// Some lines of the file, which one thread reads.
#[derive(Default)]
pub(super) struct Part {
    bytes: Range<u64>,
    /// The numbers of its lines, counted from 0.
    lines: Range<u64>,
    pub(super) rows: Range<usize>,
    /// How many of those there are up to the last that has anything.
    filled: usize,
    header: Option<Vec<Vec<u8>>>,
}

pub(super) struct Rows<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) layout: Layout,
    pub(super) parts: Vec<Part>,
    /// Empty rows at the end are not among them.
    pub(super) count: usize,
    pub(super) header: Option<Vec<Vec<u8>>>,
}

/// What `work` makes of each of the `tasks`, or the error of the first that fails.
pub(super) fn in_parallel<T: Send, R: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let slots = Vec::from_iter(tasks.into_iter().map(|task| Mutex::new((Some(task), None))));
    backend(Device::Cpu).for_each(slots.len(), &|n| {
        let (task, result) = &mut *locked(&slots[n]);
        *result = task.take().map(&work);
    });
    slots.iter().map(|slot| locked(slot).1.take().expect("each task has run")).collect()
}

impl<'a> Rows<'a> {
    pub(super) fn count(source: &'a Source<'a>, layout: Layout) -> Result<Self> {
        let mut table = Self { source, layout, parts: Vec::new(), count: 0, header: None };
        let most = 8 * backend(Device::Cpu).threads();
        let pieces = source.pieces(most, PIECE.max(HEADER_BYTES * table.layout.width))?;
        // Only the first piece knows its line numbers, so all that is above the rows must be in it.
        let is_sound =
            |parts: &Vec<Part>| parts[0].lines.end >= table.layout.start || parts.len() == 1;
        // A cut inside quotes makes its piece fail. Any error is found again, with its true line.
        let parts = in_parallel(pieces, |bytes| table.count_in(bytes)).ok().filter(is_sound);
        table.parts = parts
            .map_or_else(|| table.count_in(source.whole.clone()).map(|part| vec![part]), Ok)?;

        let (mut line, mut row) = (0, 0);
        for part in &mut table.parts {
            table.count = if part.filled > 0 { row + part.filled } else { table.count };
            (part.lines, part.rows) = (line..line + part.lines.end, row..row + part.rows.end);
            (line, row) = (part.lines.end, part.rows.end);
        }
        for Part { rows, .. } in &mut table.parts {
            *rows = rows.start.min(table.count)..rows.end.min(table.count);
        }
        table.header = table.parts[0].header.take();
        Ok(table)
    }

    fn count_in(&self, bytes: Range<u64>) -> Result<Part> {
        let Layout { separator, width, header, start, .. } = self.layout;
        let lines_before = if bytes.start == self.source.whole.start { 0 } else { start };
        let mut records = Records::new(self.source, bytes.clone(), lines_before, separator)?;
        let mut part = Part { bytes, ..Part::default() };
        while let Some(record) = records.next()? {
            if Some(record.line) == header {
                self.source.admit(width * HEADER_BYTES + record.len())?;
                let names = part.header.insert(Vec::new());
                record.each(|n, text| {
                    names.extend((n < width).then(|| text.to_vec()));
                    Ok(())
                })?;
            } else if record.is_comment && record.line >= start {
                let (options, line) = (self.source.options, record.line);
                ensure!(
                    options.comment.is_some() || !record.could_be_row(width, options),
                    Format,
                    "line {line} may be a comment or a row. Say which with TextFormat.withComment(\"#\") or withComment(\"\")."
                );
            } else if self.is_row(&record) {
                part.rows.end += 1;
                if !record.is_empty() {
                    // So few bytes cannot hold a row, and must not earn the memory for one.
                    if record.len() + 1 < width {
                        self.check_width(&record, record.width())?;
                    }
                    part.rows.end += records.skip_plain(width);
                    part.filled = part.rows.end;
                }
            }
        }
        part.lines.end = records.line() - lines_before;
        Ok(part)
    }

    fn is_row(&self, record: &Record) -> bool {
        !record.is_comment && record.line >= self.layout.start
    }

    /// Calls `visit` with the row in `part`, the column, the line, the value and the text of each cell.
    #[inline(always)]
    pub(super) fn each_cell(
        &self,
        part: &Part,
        mut visit: impl FnMut([usize; 2], u64, Cell, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (&Layout { separator, width, .. }, mut row) = (&self.layout, 0);
        let mut records =
            Records::new(self.source, part.bytes.clone(), part.lines.start, separator)?;
        while row < part.rows.len() {
            let record = records
                .next()?
                .ok_or_else(|| error!(Io, "it was changed while it was being read"))?;
            if !self.is_row(&record) {
                continue;
            }
            let outcome = record.each_value(
                self.source.options,
                #[inline(always)]
                |column, cell, text| match column < width {
                    true => visit([row, column], record.line, cell, text),
                    false if text.is_empty() => Ok(()),
                    false => Err(self.ragged(&record, column + 1)),
                },
            );
            // A wrong cell is often just a sign of a missing one.
            let count = outcome
                .or_else(|error| self.check_width(&record, record.width()).and(Err(error)))?;
            self.check_width(&record, count)?;
            row += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_width(&self, record: &Record, count: usize) -> Result<()> {
        if count < self.layout.width { Err(self.ragged(record, count + 1)) } else { Ok(()) }
    }

    #[cold]
    fn ragged(&self, record: &Record, column: usize) -> Error {
        let (line, count, width) = (record.line, record.width(), self.layout.width);
        let separator = match self.layout.separator {
            b' ' => "spaces".into(),
            other => format!("{:?}", char::from(other)),
        };
        error!(
            Format,
            "line {line}, column {column}: the row has {count} cell(s), but the table has {width} columns. It was cut at \
             {separator}. TextFormat.withSeparator, withSkippedLines and withComment say where a table's cells are."
        )
    }
}
