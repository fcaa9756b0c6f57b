//! Finding a table's separator, its header and its first row, from its first lines.

use tenure_ir::{ErrorKind, Result, ensure, error};

use super::cell::{self, Cell};
use super::records::{Records, SPACES};
use super::source::Source;

/// Of two that fit equally well, the earlier is less likely to be there for another reason.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', SPACES];

/// The sample ends after so many rows, or after a few once it has so many bytes.
const MOST_ROWS: usize = 500;
const FEW_ROWS: usize = 8;
const ENOUGH_BYTES: usize = 64 << 10;

pub(super) struct Layout {
    pub(super) separator: u8,
    /// The number of columns.
    pub(super) width: usize,
    /// The line that names them, which may be a comment.
    pub(super) header: Option<u64>,
    /// The first line that may be a row of the table.
    pub(super) start: u64,
    /// A line above the header that is skipped as a title, though it fills a row.
    pub(super) doubtful_title: Option<u64>,
    /// Whether each column starts with numbers and no words.
    pub(super) is_numeric: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    Missing,
    Number,
    Word,
}

struct Row {
    line: u64,
    cells: Vec<Kind>,
    /// Whether it is an empty corner and then 0, 1, 2 and so on, as pandas names columns by default.
    is_numbering: bool,
}

impl Row {
    fn has(&self, kind: Kind) -> bool {
        self.cells.contains(&kind)
    }

    fn has_value(&self) -> bool {
        self.has(Kind::Number) || (self.has(Kind::Missing) && !self.has(Kind::Word))
    }

    /// How many cells are not empty.
    fn filled(&self) -> usize {
        self.cells.iter().filter(|&&kind| kind != Kind::Empty).count()
    }

    /// Its length without the empty cells at its end.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|&kind| kind != Kind::Empty).map_or(0, |last| last + 1)
    }
}

/// The first rows, as one separator cuts them.
struct Sample {
    separator: u8,
    rows: Vec<Row>,
    /// The last comment before the first value.
    comment: Option<Row>,
    /// The commonest length among those that rows with values have.
    width: usize,
}

impl Sample {
    fn read(source: &Source, separator: u8) -> Result<Self> {
        let (mut records, options) =
            (Records::new(source, source.whole.clone(), 0, separator)?, source.options);
        let (mut rows, mut comment, mut bytes, mut has_begun) = (Vec::<Row>::new(), None, 0, false);
        while rows.len() < MOST_ROWS && (rows.len() < FEW_ROWS || bytes < ENOUGH_BYTES) {
            let Some(record) = records.next()? else { break };
            source.admit(2 * record.len())?;
            let mut row = Row { line: record.line, cells: Vec::new(), is_numbering: true };
            record.each(|n, text| {
                row.is_numbering = row.is_numbering && text == n.checked_sub(1).map_or_else(String::new, |n| n.to_string()).as_bytes();
                ensure!(!text.contains(&0) || !rows.is_empty(), Format, "it is not text. If it is UTF-16 with no byte-order mark, say so with TextFormat.withCharset.");
                row.cells.push(match cell::parse(text, options) {
                    _ if text.is_empty() => Kind::Empty,
                    Cell::Missing => Kind::Missing,
                    Cell::Word => Kind::Word,
                    _ => Kind::Number,
                });
                Ok(())
            })?;
            if !record.is_comment {
                (bytes, has_begun) = (bytes + record.len(), has_begun || row.has_value());
                rows.push(row);
            } else if !has_begun {
                comment = Some(row);
            }
        }
        let lengths =
            rows.iter().filter(|row| row.has_value() || !has_begun).map(|row| row.cells.len());
        let count = |&len: &usize| rows.iter().filter(|row| row.cells.len() == len).count();
        let width = lengths.rev().max_by_key(count).unwrap_or(0);
        Ok(Self { separator, rows, comment, width })
    }

    fn full_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.cells.len() == self.width)
    }

    /// How well the separator fits. A row of nothing but numbers says the most.
    fn score(&self) -> usize {
        let worth = |row: &Row| 1 + usize::from(!row.has(Kind::Word));
        self.rows
            .iter()
            .filter(|row| row.has_value() && (row.cells.len() == self.width || row.cells.len() > 1))
            .map(worth)
            .sum()
    }

    /// Whether the row just above the first number has as many cells as the table.
    fn has_fitting_top(&self) -> bool {
        let top = self.rows.iter().take_while(|row| !row.has(Kind::Number)).last();
        self.width > 1 && top.is_some_and(|row| row.cells.len() == self.width)
    }

    /// The position of the header among the rows if there is one, and that of the first row of values.
    fn parts(&self) -> Result<(Option<usize>, usize)> {
        let (first, rest) = self.rows.split_first().expect("there is a row");
        if first.is_numbering
            && first.cells.len() > 1
            && rest.iter().all(|row| row.cells[0] == Kind::Number)
        {
            return Ok((Some(0), 1));
        }
        let lead = |column: usize| -> isize {
            let kinds = self.full_rows().filter(|row| row.has_value()).map(|row| row.cells[column]);
            kinds
                .map(|kind| {
                    isize::from(kind != Kind::Word && kind != Kind::Empty)
                        - isize::from(kind == Kind::Word)
                })
                .sum()
        };
        let is_numeric = Vec::from_iter((0..self.width).map(|column| lead(column) >= 0));
        let is_wordy = |row: &Row| {
            row.cells.iter().zip(&is_numeric).any(|(&kind, &numeric)| numeric && kind == Kind::Word)
        };
        let is_clean =
            |row: &Row| row.cells.len() == self.width && row.has_value() && !is_wordy(row);
        let above = &self.rows[..self.rows.iter().position(is_clean).unwrap_or(self.rows.len())];
        let reach = self.full_rows().map(Row::reach).max().unwrap_or(0);
        let could_name = |row: &Row| {
            row.cells.len() >= reach
                && row.reach() <= self.width
                && is_wordy(row)
                && !row.has(Kind::Number)
        };
        // A title fills one cell, though a spreadsheet gives it the table's width.
        let is_title = |row: &Row| !row.has_value() && row.reach() <= 1;
        let is_header = |row: &Row| could_name(row) && (reach <= 2 || !is_title(row));
        // With no number in sight, the other rows of words are data.
        if let (Some(header), true) =
            (above.iter().position(is_header), above.len() == self.rows.len())
        {
            return Ok((Some(header), header + 1));
        }
        let header = above.iter().rposition(is_header);
        let Some(header) = header else {
            return Ok((None, above.iter().take_while(|row| is_title(row)).count()));
        };
        let (names, is_next) = (&above[header], |pair: &[Row]| pair[0].line + 1 == pair[1].line);
        let block = above[..=header]
            .windows(2)
            .rev()
            .take_while(|pair| is_next(pair) && pair[0].filled() > 0);
        if let Some(rival) = block
            .map(|pair| &pair[0])
            .find(|row| row.filled() >= names.filled() && row.cells.len() >= reach)
        {
            let (first, second) = (rival.line, names.line);
            return Err(error!(
                Format,
                "line {second} has words where the table has numbers, and line {first} could be its header. If those \
                 words are missing values, use TextFormat.withMissing. If they are units, use withSkippedRows(1). \
                 If they are the names, use withSkippedLines({}).",
                second - 1
            ));
        }
        Ok((Some(header), header + 1))
    }
}

pub(super) fn find(source: &Source) -> Result<Layout> {
    let options = source.options;
    let candidates = options.separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
    let (mut samples, mut refusal) = (Vec::new(), None);
    for &separator in candidates.iter().filter(|&&separator| {
        options.decimal_mark != Some(separator) || options.separator.is_some()
    }) {
        // Under the wrong separator, a quote may seem never to close.
        match Sample::read(source, separator) {
            Ok(sample) => samples.push(sample),
            Err(error)
                if error.kind() == ErrorKind::Format
                    && !error.to_string().contains("longer than") =>
            {
                refusal = refusal.or(Some(error))
            }
            Err(error) => return Err(error),
        }
    }
    // A header that fits outweighs the numbers that a wrong separator can make of text.
    let top = samples.iter().map(Sample::score).max().unwrap_or(0);
    let fit = |sample: &&Sample| {
        (sample.has_fitting_top() && 2 * sample.score() >= top, sample.score(), sample.width > 1)
    };
    let best = samples.iter().rev().max_by_key(fit);
    let Some(sample) = best.filter(|sample| sample.width > 1 || refusal.is_none()) else {
        return Err(refusal.expect("each separator gives a sample or a refusal"));
    };
    let first = sample.rows.iter().position(|row| row.filled() > 0);
    let first =
        first.ok_or_else(|| error!(Format, "it holds no table: no line has a number or a name"))?;
    let (header, body) = match options.header {
        _ if options.skipped_rows > 0 => {
            (Some(first), sample.rows.len().min(first + 1 + options.skipped_rows))
        }
        Some(true) => (Some(first), first + 1),
        Some(false) => (None, 0),
        None => sample.parts()?,
    };
    // Whole numbers between commas look just like one column with decimal commas.
    let by_commas = samples.iter().find(|other| other.separator == b',' && other.width > 1);
    let is_one_column = |other: &Sample| other.width == 1 && other.score() >= sample.score();
    let is_in_doubt =
        sample.width == 1 || (header.is_none() && body > 0 && samples.iter().any(is_one_column));
    if let (Some(Sample { width, rows, .. }), true) =
        (by_commas, is_in_doubt && options.decimal_mark.is_none())
        && let Some(Row { line, .. }) =
            rows.iter().find(|row| row.cells.len() == *width && row.has(Kind::Number))
    {
        return Err(error!(
            Format,
            "line {line} may be one number or {width}. Say which with TextFormat.withDecimalMark(',') or TextFormat.withSeparator(',')."
        ));
    }
    let names = header.map(|n| &sample.rows[n]);
    let rows = sample.rows[body..].iter().filter(|row| row.cells.len() == sample.width);
    let width = rows.chain(names).map(Row::reach).max().unwrap_or(sample.width);
    if let Some(Row { line, cells, .. }) = names {
        ensure!(
            cells.len() >= width,
            Format,
            "line {line} has {} names for {width} columns. To number the columns instead, use \
             TextFormat.withSkippedLines({line}).withHeader(false).",
            cells.len()
        );
        let has_rival = sample
            .comment
            .as_ref()
            .is_some_and(|row| row.line + 1 == *line && row.reach() == width);
        ensure!(
            options.header.is_none()
                || !has_rival
                || cells.iter().any(|&kind| kind != Kind::Number),
            Format,
            "line {line} holds numbers, and the comment above it could be the header. If it is, leave out \
             TextFormat.withHeader(true). If not, add withSkippedLines({}).",
            line - 1
        );
    }
    // NumPy writes its header as a comment.
    let is_header =
        |row: &&Row| options.header.is_none() && row.reach() == width && !row.has(Kind::Number);
    let has = |column: usize, kind| {
        sample.rows[body..].iter().any(|row| row.cells.get(column) == Some(&kind))
    };
    Ok(Layout {
        is_numeric: (0..width).map(|n| has(n, Kind::Number) && !has(n, Kind::Word)).collect(),
        separator: sample.separator,
        doubtful_title: sample.rows[..header.unwrap_or(0)]
            .iter()
            .rfind(|row| row.filled() >= width.max(2))
            .map(|row| row.line),
        width,
        header: names.or(sample.comment.as_ref().filter(is_header)).map(|row| row.line),
        start: body.checked_sub(1).map_or(sample.rows[0].line, |above| sample.rows[above].line + 1),
    })
}
