//! Reading the rows of a table into arrays.

use std::collections::{HashMap, HashSet};
use std::fs::File;

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Error, Layout as Shape, Result, ensure, error};
use tenure_memory::{Array, HEADER_BYTES};

use super::cell::{self, Cell};
use super::column::{Marks, Place};
use super::layout::{self, Layout};
use super::options::Options;
use super::records::{Record, Records};
use crate::{Named, Supply};

/// From here on, `float64` lacks some whole numbers.
const EXACT: u64 = 1 << 53;

/// What is made of a table.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// One `float64` matrix, which has the empty name.
    Matrix,
    /// A vector for each column of numbers.
    Columns,
    /// A vector for each of these different names, in their order.
    Named(&'a [String]),
}

/// What was read.
pub struct Table {
    /// What was [`Wanted`].
    pub arrays: Named,
    /// What the caller should be told of it.
    pub warnings: Vec<String>,
}

pub(super) fn table(
    supply: Supply,
    file: &File,
    wanted: Wanted,
    options: &Options,
) -> Result<Table> {
    let layout = layout::find(supply, file, options)?;
    let mut reader = Reader { supply, file, options, layout, rows: 0 };
    let header = reader.count_rows()?;
    match wanted {
        Wanted::Matrix => {
            Ok(Table { arrays: vec![(String::new(), reader.matrix()?)], warnings: Vec::new() })
        }
        Wanted::Columns => reader.columns(header, None),
        Wanted::Named(names) => reader.columns(header, Some(names)),
    }
}

struct Reader<'a> {
    supply: Supply<'a>,
    file: &'a File,
    options: &'a Options,
    layout: Layout,
    rows: usize,
}

/// A column that is being read.
#[derive(Default)]
struct Column {
    is_skipped: bool,
    /// Made for its first number, and dropped at its first word. Each element is the bits of a float,
    /// or an integer while all are whole.
    values: Option<Array>,
    has_fractions: bool,
    numbers: usize,
    words: usize,
    first_word: Option<Box<Place>>,
    /// A whole number that `float64` would round.
    first_large: Option<Box<Place>>,
    marks: Marks,
}

impl Reader<'_> {
    fn records(&self) -> Result<Records<'_>> {
        Records::new(self.supply, self.file, self.layout.separator, self.options)
    }

    fn is_row(&self, record: &Record) -> bool {
        !record.is_comment && record.line >= self.layout.start
    }

    /// Counts the rows up to the last that has anything, and gives the cells of any header.
    fn count_rows(&mut self) -> Result<Option<Vec<Vec<u8>>>> {
        let (mut records, mut header, mut seen, mut rows) = (self.records()?, None, 0, 0);
        while let Some(record) = records.next()? {
            if Some(record.line) == self.layout.header {
                self.supply.admit(self.layout.width * HEADER_BYTES + record.len())?;
                let names: &mut Vec<_> = header.insert(Vec::new());
                record.each(|n, text| {
                    Ok(names.extend((n < self.layout.width).then(|| text.to_vec())))
                })?;
            } else if self.is_row(&record) {
                seen += 1;
                rows = if record.is_empty() { rows } else { seen };
                // So few bytes cannot hold a row, and must not earn the memory for one.
                if record.len() + 1 < self.layout.width && !record.is_empty() {
                    self.check_width(&record, record.each(|_, _| Ok(()))?)?;
                }
            }
        }
        drop(records);
        self.rows = rows;
        Ok(header)
    }

    /// Calls `visit` with the row, the column, the line and the text of each cell.
    #[inline(always)]
    fn each_cell(&self, mut visit: impl FnMut([usize; 2], u64, &[u8]) -> Result<()>) -> Result<()> {
        let (mut records, width, mut row) = (self.records()?, self.layout.width, 0);
        while row < self.rows {
            let record = records
                .next()?
                .ok_or_else(|| error!(Io, "it was changed while it was being read"))?;
            if !self.is_row(&record) {
                continue;
            }
            let outcome = record.each(|column, text| match column < width {
                true => visit([row, column], record.line, text),
                false if text.is_empty() => Ok(()),
                false => Err(self.ragged(&record, column + 1)),
            });
            // A wrong cell is often just a sign of a missing one.
            let count = outcome.or_else(|error| {
                self.check_width(&record, record.each(|_, _| Ok(()))?).and(Err(error))
            })?;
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
        let (line, count, width) =
            (record.line, record.each(|_, _| Ok(())).unwrap_or(0), self.layout.width);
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

    fn unwritten(&self, shape: &[usize]) -> Result<Array> {
        let layout = Shape::contiguous(shape)?;
        self.supply
            .retrying(|allocator| Array::unwritten(allocator, DType::Float64, layout.clone()))
    }

    fn matrix(&self) -> Result<Array> {
        let (width, mut marks) = (self.layout.width, Marks::default());
        let mut matrix = self.unwritten(&[self.rows, width])?;
        let out = cast_slice_mut::<_, f64>(matrix.storage_mut().expect("it is new"));
        self.each_cell(|[row, column], line, text| {
            out[row * width + column] = match cell::parse(text, self.options) {
                Cell::Missing => f64::NAN,
                Cell::Whole(whole) => whole as f64,
                Cell::Number(value, mark) => {
                    marks.note(mark, || Place::new(line, column, text));
                    value
                }
                Cell::Word => {
                    let way_out = match (row, self.layout.header) {
                        (0, None) => " If the line is a header, use TextFormat.withHeader(true).",
                        _ => " loadColumns leaves out columns of words.",
                    };
                    return Err(Place::new(line, column, text).not_a_number(way_out));
                }
            };
            Ok(())
        })?;
        self.check(&marks).map(|()| matrix)
    }

    fn check(&self, marks: &Marks) -> Result<()> {
        if self.options.decimal_mark.is_some() {
            Ok(())
        } else {
            marks.check(self.layout.separator)
        }
    }

    /// A different name for each column, with a warning for each that had to be made so.
    fn names(
        &self,
        header: Option<Vec<Vec<u8>>>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        ensure!(
            header.is_some() || self.options.header.is_some(),
            Format,
            "it has no header, since its first row holds numbers. If those are names, use TextFormat.withHeader(true). \
             withHeader(false) numbers the columns instead."
        );
        let (mut cells, mut uses) =
            (header.unwrap_or_default().into_iter(), HashMap::<String, usize>::new());
        let name = |column: usize| {
            let name = String::from_utf8(cells.next().unwrap_or_default()).map_err(|_| {
                let line = self.layout.header.unwrap_or(1);
                error!(Format, "line {line}, column {}: the name is not UTF-8. Name the encoding with TextFormat.withCharset.", column + 1)
            })?;
            let given = if name.is_empty() { format!("column {}", column + 1) } else { name };
            let mut name = given.clone();
            while uses.contains_key(&name) {
                let count = uses.entry(given.clone()).or_default();
                *count += 1;
                name = format!("{given}.{count}");
            }
            warnings.extend((name != given).then(|| {
                format!("column {} repeats the name {given:?}, and is called {name:?}", column + 1)
            }));
            uses.insert(name.clone(), 0);
            Ok(name)
        };
        (0..self.layout.width).map(name).collect()
    }

    fn columns(&self, header: Option<Vec<Vec<u8>>>, chosen: Option<&[String]>) -> Result<Table> {
        self.supply.admit(self.layout.width * (2 * HEADER_BYTES + size_of::<Column>()))?;
        let mut warnings = Vec::new();
        let names = self.names(header, &mut warnings)?;
        let order = match chosen {
            Some(chosen) => positions(&names, chosen)?,
            None => Vec::from_iter(0..names.len()),
        };
        let kept = HashSet::<_>::from_iter(&order);
        let mut columns = Vec::from_iter(
            (0..names.len())
                .map(|n| Column { is_skipped: !kept.contains(&n), ..Column::default() }),
        );
        self.each_cell(|[row, n], line, text| {
            let column = &mut columns[n];
            if row + 1 == self.rows
                && n == 0
                && [&b"total"[..], b"totals", b"sum"]
                    .iter()
                    .any(|word| word.eq_ignore_ascii_case(text))
            {
                warnings.push(format!(
                    "line {line} looks like a row of totals, and is read as one more row"
                ));
            }
            if column.is_skipped {
                return Ok(());
            }
            self.add(column, row, text, || Place::new(line, n, text))?;
            match &column.first_word {
                Some(word) if chosen.is_some() => Err(word.not_a_number("")),
                _ => Ok(()),
            }
        })?;

        let (mut arrays, mut marks) = (Named::new(), Marks::default());
        for n in order {
            let (column, name) = (std::mem::take(&mut columns[n]), &names[n]);
            match (&column.first_word, &column.first_large) {
                (Some(word), _) if column.words <= column.numbers => {
                    return Err(
                        word.not_a_number(" To leave the column out, name those that you want.")
                    );
                }
                (Some(word), _) => {
                    warnings.push(format!(
                        "column {name:?} is left out, since it holds words ({word})"
                    ));
                    continue;
                }
                (None, Some(large)) if column.has_fractions => {
                    warnings.push(format!(
                        "column {name:?} is float64, which rounds its large whole numbers ({large})"
                    ));
                }
                _ => (),
            }
            let values = column.values.map_or_else(|| self.missing_up_to(self.rows), Ok)?;
            let is_whole = !column.has_fractions && column.numbers > 0;
            arrays.push((
                name.clone(),
                if is_whole { values.into_bits(DType::Int64) } else { values },
            ));
            marks.join(column.marks);
        }
        ensure!(
            chosen.is_some() || !arrays.is_empty(),
            Format,
            "it has no column of numbers: {}",
            warnings.swap_remove(0)
        );
        self.check(&marks).map(|()| Table { arrays, warnings })
    }

    /// A column whose first rows are NaN.
    fn missing_up_to(&self, row: usize) -> Result<Array> {
        let mut values = self.unwritten(&[self.rows])?;
        cast_slice_mut(values.storage_mut().expect("it is new"))[..row].fill(f64::NAN);
        Ok(values)
    }

    #[inline(always)]
    fn add(
        &self,
        column: &mut Column,
        row: usize,
        text: &[u8],
        place: impl Fn() -> Box<Place>,
    ) -> Result<()> {
        let cell = cell::parse(text, self.options);
        column.numbers += usize::from(matches!(cell, Cell::Whole(_) | Cell::Number(..)));
        let value = match cell {
            Cell::Word => {
                (column.words, column.values) = (column.words + 1, None);
                column.first_word.get_or_insert_with(place);
                return Ok(());
            }
            _ if column.words > 0 || column.numbers == 0 => return Ok(()),
            Cell::Missing => f64::NAN,
            Cell::Whole(whole) => whole as f64,
            Cell::Number(value, mark) => {
                column.marks.note(mark, &place);
                value
            }
        };
        if value.abs() >= EXACT as f64
            && text.iter().skip(1).all(u8::is_ascii_digit)
            && value.is_finite()
        {
            column.first_large.get_or_insert_with(&place);
        }
        let values = match &mut column.values {
            Some(values) => values,
            None => {
                column.has_fractions = row > 0;
                column.values.insert(self.missing_up_to(row)?)
            }
        };
        let out = cast_slice_mut::<_, u64>(values.storage_mut().expect("it is new"));
        out[row] = match cell {
            Cell::Whole(whole) if !column.has_fractions => whole as u64,
            _ => {
                if !std::mem::replace(&mut column.has_fractions, true) {
                    out[..row].iter_mut().for_each(|bits| *bits = (*bits as i64 as f64).to_bits());
                }
                value.to_bits()
            }
        };
        Ok(())
    }
}

/// Where each of the `chosen` is among `names`.
fn positions(names: &[String], chosen: &[String]) -> Result<Vec<usize>> {
    let known = HashMap::<_, _>::from_iter(names.iter().zip(0..));
    let find = |name: &String| {
        let more = if names.len() > 20 { " and more" } else { "" };
        known.get(name).copied().ok_or_else(|| {
            error!(
                Argument,
                "there is no column {name:?}. It has {:?}{more}.",
                &names[..names.len().min(20)]
            )
        })
    };
    chosen.iter().map(find).collect()
}
