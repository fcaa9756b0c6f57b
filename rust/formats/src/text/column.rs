//! What the cells of one column have been so far, and the errors that follow from that.

use std::fmt;

use tenure_ir::{Error, Result, cancel, error};

use super::cell::{Cell, Mark, other, usual_mark};

/// From here on, `float64` lacks some whole numbers.
const EXACT: f64 = (1u64 << 53) as f64;

/// What some rows of a column hold.
#[derive(Default)]
pub(super) struct Column {
    /// Whether any cell is no whole number.
    pub(super) has_fractions: bool,
    pub(super) numbers: usize,
    pub(super) words: usize,
    pub(super) first_word: Option<Box<Place>>,
    /// A whole number that `float64` would round.
    pub(super) first_large: Option<Box<Place>>,
    pub(super) marks: Marks,
}

impl Column {
    /// Notes the cell of the next `row`, and writes it to `out` unless that is empty. Its elements are
    /// integers until the first fraction, and from then on all are the bits of floats.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        (out, row): (&mut [u64], usize),
        cell: Cell,
        text: &[u8],
        place: impl Fn() -> Box<Place>,
    ) {
        let value = match cell {
            Cell::Word => {
                self.words += 1;
                self.first_word.get_or_insert_with(place);
                return;
            }
            Cell::Missing => f64::NAN,
            Cell::Whole(whole) => whole as f64,
            Cell::Number(value, mark) => {
                self.marks.note(mark, &place);
                value
            }
        };
        self.numbers += usize::from(!matches!(cell, Cell::Missing));
        if value.abs() >= EXACT && text.iter().skip(1).all(u8::is_ascii_digit) && value.is_finite()
        {
            self.first_large.get_or_insert_with(&place);
        }
        let bits = match cell {
            _ if self.has_fractions => value.to_bits(),
            Cell::Whole(whole) => whole as u64,
            _ => {
                self.has_fractions = true;
                make_floats(out.get_mut(..row).unwrap_or_default());
                value.to_bits()
            }
        };
        if let Some(out) = out.get_mut(row) {
            *out = bits;
        }
    }

    /// Adds some later rows.
    pub(super) fn join(&mut self, later: Self) {
        self.has_fractions |= later.has_fractions;
        self.numbers += later.numbers;
        self.words += later.words;
        self.first_word = self.first_word.take().or(later.first_word);
        self.first_large = self.first_large.take().or(later.first_large);
        self.marks.join(later.marks);
    }
}

/// Turns integers into the bits of floats.
#[inline(never)]
pub(super) fn make_floats(integers: &mut [u64]) {
    cancel::chunks_mut(integers).flatten().for_each(|bits| *bits = (*bits as i64 as f64).to_bits());
}

/// A cell, as a message shows it.
#[derive(Clone)]
pub(super) struct Place {
    line: u64,
    column: usize,
    text: String,
}

impl Place {
    #[cold]
    pub(super) fn new(line: u64, column: usize, text: &[u8]) -> Box<Self> {
        let start = String::from_utf8_lossy(&text[..text.len().min(160)]);
        Box::new(Self { line, column, text: start.chars().take(40).collect() })
    }

    pub(super) fn not_a_number(&self, way_out: &str) -> Error {
        error!(
            Format,
            "{self} is not a number. If it stands for a missing value, use TextFormat.withMissing.{way_out}"
        )
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {:?}", self.line, self.column + 1, self.text)
    }
}

/// The first number of each kind: with a sure point, a sure comma, a doubtful point and a doubtful comma.
#[derive(Clone, Default)]
pub(super) struct Marks([Option<Box<Place>>; 4]);

impl Marks {
    #[inline(always)]
    pub(super) fn note(&mut self, mark: Mark, place: impl FnOnce() -> Box<Place>) {
        let kind = match mark {
            Mark::None => return,
            Mark::Sure(mark) => usize::from(mark == b','),
            Mark::Doubtful(mark) => 2 + usize::from(mark == b','),
        };
        self.0[kind].get_or_insert_with(place);
    }

    pub(super) fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|marks| all.join(marks));
        all
    }

    /// Adds those of another column.
    pub(super) fn join(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = [own.take(), other].into_iter().flatten().min_by_key(|place| place.line);
        }
    }

    /// If none of these settles the mark, it takes what settles it in `others`.
    pub(super) fn borrow_from(&mut self, mut others: Self) {
        if self.0[..2].iter().all(Option::is_none) && others.0[..2].iter().any(Option::is_none) {
            self.0[..2].swap_with_slice(&mut others.0[..2]);
        }
    }

    /// Fails unless all the numbers were read with one mark, of which there is no doubt.
    pub(super) fn check(&self, separator: u8) -> Result<()> {
        let [point, comma, maybe_point, maybe_comma] = self.0.each_ref().map(Option::as_deref);
        if let (Some(point), Some(comma)) = (point, comma) {
            return Err(error!(
                Format,
                "{point} implies a decimal point, but {comma} implies a decimal comma. Write them alike, and name the mark with TextFormat.withDecimalMark."
            ));
        }
        let usual = usual_mark(separator);
        let mark = if point.is_some() {
            b'.'
        } else if comma.is_some() {
            b','
        } else {
            usual
        };
        let Some(place) = (if mark == b'.' { maybe_comma } else { maybe_point }) else {
            return Ok(());
        };
        let [doubtful, grouping] = [other(mark), mark].map(char::from);
        Err(error!(
            Format,
            "{place} is ambiguous. If its '{doubtful}' starts a fraction, use TextFormat.withDecimalMark('{doubtful}'). \
             If it groups thousands, use TextFormat.withDecimalMark('{grouping}')."
        ))
    }
}
