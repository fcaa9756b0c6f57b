//! Reading the rows of a table into arrays.

use std::collections::HashMap;
use std::fs::File;
use std::mem::take;

use bytemuck::cast_slice_mut;
use tenure_ir::{DType, Layout, Result, cancel, ensure, error};
use tenure_memory::{Array, HEADER_BYTES};

use super::cell::Cell;
use super::column::{Column, Marks, Place, make_floats};
use super::layout;
use super::options::Options;
use super::rows::{Rows, in_parallel};
use super::source::Source;
use crate::{Named, Supply};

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
    let source = Source::new(supply.allocator.pool(), file, options)?;
    let mut rows = supply.retrying(|_| Rows::count(&source, layout::find(&source)?))?;
    let header = rows.header.take();
    let reader = Reader { supply, options, rows: &rows };
    let mut table = match wanted {
        Wanted::Matrix => {
            Ok(Table { arrays: vec![(String::new(), reader.matrix()?)], warnings: Vec::new() })
        }
        Wanted::Columns => reader.columns(header, None),
        Wanted::Named(names) => reader.columns(header, Some(names)),
    }?;
    let skipped =
        |line| format!("line {line} is skipped as a title, though it could be the header");
    table.warnings.extend(rows.layout.doubtful_title.map(skipped));
    Ok(table)
}

struct Reader<'a> {
    supply: Supply<'a>,
    options: &'a Options,
    rows: &'a Rows<'a>,
}

fn bits(array: &mut Array) -> &mut [u64] {
    cast_slice_mut(array.storage_mut().expect("it is new"))
}

impl Reader<'_> {
    fn unwritten(&self, shape: &[usize]) -> Result<Array> {
        let layout = Layout::contiguous(shape)?;
        self.supply
            .retrying(|allocator| Array::unwritten(allocator, DType::Float64, layout.clone()))
    }

    fn matrix(&self) -> Result<Array> {
        let (rows, width) = (self.rows, self.rows.layout.width);
        let mut matrix = self.unwritten(&[rows.count, width])?;
        let mut rest = bits(&mut matrix);
        let tasks = rows.parts.iter().map(|part| {
            (part, rest.split_off_mut(..part.rows.len() * width).expect("it was counted"))
        });
        let found = in_parallel(tasks, |(part, out)| {
            let mut marks = Marks::default();
            rows.each_cell(
                part,
                #[inline(always)]
                |[row, column], line, cell, text| {
                    let value = match cell {
                        Cell::Missing => f64::NAN,
                        Cell::Whole(whole) => whole as f64,
                        Cell::Number(value, mark) => {
                            marks.note(mark, || Place::new(line, column, text));
                            value
                        }
                        Cell::Word => {
                            let way_out = match (part.rows.start + row, rows.layout.header) {
                                (0, None) => {
                                    " If the line is a header, use TextFormat.withHeader(true)."
                                }
                                _ => " loadColumns leaves out columns of words.",
                            };
                            return Err(Place::new(line, column, text).not_a_number(way_out));
                        }
                    };
                    out[row * width + column] = value.to_bits();
                    Ok(())
                },
            )?;
            Ok(marks)
        })?;
        self.check(&Marks::all(found)).map(|()| matrix)
    }

    fn check(&self, marks: &Marks) -> Result<()> {
        self.options
            .decimal_mark
            .map_or_else(|| marks.check(self.rows.layout.separator), |_| Ok(()))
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
            "it has no header: line {} holds numbers, or does not have {} cells. If its numbers are names, use \
             TextFormat.withHeader(true). withHeader(false) numbers the columns instead.",
            self.rows.layout.start,
            self.rows.layout.width
        );
        let (mut cells, mut uses) =
            (header.unwrap_or_default().into_iter(), HashMap::<String, usize>::new());
        let name = |column: usize| {
            let name = String::from_utf8(cells.next().unwrap_or_default()).map_err(|_| {
                let line = self.rows.layout.header.unwrap_or(1);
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
        (0..self.rows.layout.width).map(name).collect()
    }

    fn columns(&self, header: Option<Vec<Vec<u8>>>, chosen: Option<&[String]>) -> Result<Table> {
        let (count, layout, mut warnings) = (self.rows.count, &self.rows.layout, Vec::new());
        self.supply.admit(
            layout.width * (2 * HEADER_BYTES + 2 * self.rows.parts.len() * size_of::<Column>()),
        )?;
        let names = self.names(header, &mut warnings)?;
        let order = match chosen {
            Some(chosen) => positions(&names, chosen)?,
            None => Vec::from_iter(0..names.len()),
        };
        // No memory goes to a column that may yet prove to hold words.
        let mut arrays = vec![None; names.len()];
        for &n in order.iter().filter(|&&n| chosen.is_some() || layout.is_numeric[n]) {
            arrays[n] = Some(self.unwritten(&[count])?);
        }
        let (mut columns, totals) = self.fill(&mut arrays)?;
        warnings.extend(totals.map(|line| {
            format!("line {line} looks like a row of totals, and is read as one more row")
        }));

        let (mut kept, mut late) = (Vec::new(), vec![None; names.len()]);
        for n in order {
            let (column, name) = (&columns[n], &names[n]);
            match &column.first_word {
                Some(word) if chosen.is_some() => return Err(word.not_a_number("")),
                Some(word) if column.words <= column.numbers => {
                    return Err(
                        word.not_a_number(" To leave the column out, name those that you want.")
                    );
                }
                Some(word) => warnings
                    .push(format!("column {name:?} is left out, since it holds words ({word})")),
                None => kept.push(n),
            }
            if let (None, Some(large), true) =
                (&column.first_word, &column.first_large, column.has_fractions)
            {
                warnings.push(format!(
                    "column {name:?} is float64, which rounds its large whole numbers ({large})"
                ));
            }
        }
        ensure!(
            chosen.is_some() || !kept.is_empty(),
            Format,
            "it has no column of numbers: {}",
            warnings.swap_remove(0)
        );
        let mut marks = Marks::all(kept.iter().map(|&n| take(&mut columns[n].marks)));
        marks.borrow_from(Marks::all(
            columns.iter_mut().filter(|x| x.words == 0).map(|x| take(&mut x.marks)),
        ));
        self.check(&marks)?;
        for &n in &kept {
            if arrays[n].is_none() {
                let mut values = self.unwritten(&[count])?;
                cancel::chunks_mut(bits(&mut values)).for_each(|run| run.fill(f64::NAN.to_bits()));
                (if columns[n].numbers > 0 { &mut late } else { &mut arrays })[n] = Some(values);
            }
        }
        if late.iter().any(Option::is_some) {
            self.fill(&mut late)?;
        }
        let finish = |n: usize| {
            let values = arrays[n].take().or(late[n].take()).expect("it was made");
            let is_whole = !columns[n].has_fractions && columns[n].numbers > 0;
            (names[n].clone(), if is_whole { values.into_bits(DType::Int64) } else { values })
        };
        Ok(Table { arrays: kept.into_iter().map(finish).collect(), warnings })
    }

    /// Says what each column holds, and fills those that have an array. It also gives the line of any
    /// row of totals at the end.
    fn fill(&self, arrays: &mut [Option<Array>]) -> Result<(Vec<Column>, Option<u64>)> {
        let rows = self.rows;
        let mut rests = Vec::from_iter(
            arrays.iter_mut().map(|array| array.as_mut().map(bits).unwrap_or_default()),
        );
        let tasks = rows.parts.iter().map(|part| {
            (
                part,
                Vec::from_iter(
                    rests
                        .iter_mut()
                        .map(|rest| rest.split_off_mut(..part.rows.len()).unwrap_or_default()),
                ),
            )
        });
        let mut found = in_parallel(tasks, |(part, outs)| {
            let (mut columns, mut totals) =
                (Vec::from_iter(outs.into_iter().map(|out| (Column::default(), out))), None);
            rows.each_cell(
                part,
                #[inline(always)]
                |[row, n], line, cell, text| {
                    let is_last = matches!(cell, Cell::Word)
                        && (part.rows.start + row + 1, n) == (rows.count, 0);
                    if is_last
                        && ["total", "totals", "sum"]
                            .iter()
                            .any(|word| word.as_bytes().eq_ignore_ascii_case(text))
                    {
                        totals = Some(line);
                    }
                    let (column, out) = &mut columns[n];
                    column.add((out, row), cell, text, || Place::new(line, n, text));
                    Ok(())
                },
            )?;
            Ok((columns, totals))
        })?;
        let joined = |n: usize| {
            let (has_fractions, mut all) =
                (found.iter().any(|part| part.0[n].0.has_fractions), Column::default());
            for (column, out) in found.iter_mut().map(|part| &mut part.0[n]) {
                if has_fractions && !column.has_fractions {
                    make_floats(out);
                }
                all.join(take(column));
            }
            all
        };
        let columns = (0..rows.layout.width).map(joined).collect();
        Ok((columns, found.iter().find_map(|part| part.1)))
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
