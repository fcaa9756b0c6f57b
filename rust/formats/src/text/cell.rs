//! What one cell says.

use std::net::Ipv4Addr;

use super::options::Options;

/// The usual ways to write a missing value, in any case.
const MISSING: [&str; 7] = ["", "NA", "N/A", "#N/A", "NaN", "null", "None"];

/// No longer cell is tried as a number with marks.
const LONGEST: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Missing,
    Whole(i64),
    Number(f64, Mark),
    Word,
}

/// What a number shows of the decimal mark of its file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    /// Nothing, as in `1e5`.
    None,
    /// It is this one.
    Sure(u8),
    /// It was taken to be this one, which might group thousands instead, as in `1,234`.
    Doubtful(u8),
}

/// The number that `text` starts with and its length, if it has one of the usual forms. Short runs of
/// digits are read eight at a time, so `text` should go on after the number.
#[inline(always)]
pub(super) fn usual(text: &[u8], decimal_mark: u8) -> Option<(Cell, usize)> {
    const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    let start: &[u8; 24] = text.first_chunk()?;
    let sign = usize::from(start[0] == b'-');
    let (whole, before @ 1..8) = digits(&start[sign..]) else { return None };
    let end = sign + before;
    if start[end] != decimal_mark {
        let whole = value(whole, before) * (1 - 2 * sign as i64);
        return (whole != 0 || sign == 0).then_some((Cell::Whole(whole), end));
    }
    let (fraction, after) = digits(&start[end + 1..]);
    let Some(&power) = POWERS.get(after) else {
        let (value, len) =
            fast_float2::parse_partial(text).ok().filter(|_| decimal_mark == b'.')?;
        return Some((Cell::Number(value, Mark::Sure(decimal_mark)), len));
    };
    // The digits as an integer and the power are both exact, so their quotient is rightly rounded.
    let all = match before + after {
        count @ ..=8 => {
            value(whole & ((1 << (8 * before)) - 1) | fraction << (8 * before), count) as f64
        }
        _ => value(whole, before) as f64 * power + value(fraction, after) as f64,
    };
    let number = f64::from_bits((all / power).to_bits() | (sign as u64) << 63);
    let could_group = after == 3 && before <= 3 && start[sign] != b'0';
    let mark = if could_group { Mark::Doubtful(decimal_mark) } else { Mark::Sure(decimal_mark) };
    Some((Cell::Number(number, mark), end + 1 + after))
}

/// The first eight bytes as digits, and how many of them at the start really are.
#[inline(always)]
fn digits(text: &[u8]) -> (u64, usize) {
    const ONES: u64 = u64::MAX / 255;
    let word =
        u64::from_le_bytes(*text.first_chunk().expect("eight bytes")) ^ (ONES * u64::from(b'0'));
    (word, ((word.wrapping_add(ONES * 0x76) | word) & (ONES << 7)).trailing_zeros() as usize / 8)
}

/// The number in the first `count` of some [`digits`], which is 1 or more.
#[inline(always)]
fn value(digits: u64, count: usize) -> i64 {
    let steps =
        [(8, 10, 0x00ff_00ff_00ff_00ff), (16, 100, 0xffff_0000_ffff), (32, 10_000, 0xffff_ffff)];
    let join = |parts: u64, (shift, factor, mask): (u32, u64, u64)| {
        (parts.wrapping_mul(factor << shift | 1) >> shift) & mask
    };
    steps.into_iter().fold(digits << (64 - 8 * count), join) as i64
}

#[inline]
pub(super) fn parse(text: &[u8], options: &Options) -> Cell {
    let value = |cell| match cell {
        Cell::Whole(whole) => whole as f64,
        Cell::Number(value, _) => value,
        _ => f64::NAN,
    };
    let cell = as_written(text, options);
    let is_missing = |word: &String| {
        word.as_bytes() == text || value(as_written(word.as_bytes(), options)) == value(cell)
    };
    if options.missing.iter().any(is_missing) { Cell::Missing } else { cell }
}

#[inline]
fn as_written(text: &[u8], options: &Options) -> Cell {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let (mut whole, mut len) = (0i64, 0);
    while let Some(digit @ b'0'..=b'9') = digits.get(len).filter(|_| len < 18) {
        (whole, len) = (10 * whole + i64::from(digit - b'0'), len + 1);
    }
    match digits.get(len) {
        None if len > 0 && (whole != 0 || len == text.len()) => {
            Cell::Whole(if len == text.len() { whole } else { -whole })
        }
        Some(b'.') if len > 0 && options.decimal_mark != Some(b',') => {
            match fast_float2::parse(text) {
                Ok(value) => Cell::Number(value, mark(b'.', digits, len)),
                Err(_) => unusual(text, options.decimal_mark),
            }
        }
        _ => unusual(text, options.decimal_mark),
    }
}

/// For unsigned `digits` whose one mark lies at `at`.
#[inline(always)]
fn mark(mark: u8, digits: &[u8], at: usize) -> Mark {
    let could_group =
        digits.len() == at + 4 && is_first_group(&digits[..at]) && is_group(&digits[at + 1..]);
    if could_group { Mark::Doubtful(mark) } else { Mark::Sure(mark) }
}

fn is_first_group(digits: &[u8]) -> bool {
    matches!(digits, [b'1'..=b'9', rest @ ..] if rest.len() < 3 && rest.iter().all(u8::is_ascii_digit))
}

fn is_group(digits: &[u8]) -> bool {
    digits.len() == 3 && digits.iter().all(u8::is_ascii_digit)
}

#[inline(never)]
fn unusual(text: &[u8], declared: Option<u8>) -> Cell {
    if MISSING.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text)) {
        return Cell::Missing;
    }
    let mut room = [0; LONGEST];
    let number = match simplified(text, &mut room) {
        Some(plain) => with_marks(plain, declared),
        // No such number could group thousands.
        None if declared != Some(b',') => {
            fast_float2::parse(text).ok().map(|value| Cell::Number(value, Mark::None))
        }
        None => None,
    };
    number.unwrap_or(Cell::Word)
}

/// `text` in ASCII, with an apostrophe for each space or apostrophe that may group thousands.
fn simplified<'a>(text: &[u8], room: &'a mut [u8; LONGEST]) -> Option<&'a mut [u8]> {
    let text = str::from_utf8(text).ok().filter(|text| text.len() <= LONGEST)?.trim();
    let mut len = 0;
    for character in text.chars() {
        room[len] = match character {
            '\u{2212}' => b'-',
            '\u{a0}' | '\u{2009}' | '\u{202f}' | '\u{2019}' => b'\'',
            other => u8::try_from(other).ok()?,
        };
        len += 1;
    }
    Some(&mut room[..len])
}

/// A number that may have a decimal comma, or groups of thousands.
fn with_marks(text: &mut [u8], declared: Option<u8>) -> Option<Cell> {
    let sign = usize::from(matches!(text, [b'-' | b'+', ..]));
    let digits = &text[sign..];
    let count = |mark: u8| digits.iter().filter(|&&byte| byte == mark).count();
    let last = digits.iter().rposition(|byte| b".,".contains(byte));
    let (decimal, shown) = match (declared, last) {
        (Some(mark), _) => (mark, Mark::None),
        (None, None) => (b'.', Mark::None),
        _ if str::from_utf8(text).is_ok_and(|text| text.parse::<Ipv4Addr>().is_ok()) => {
            return None;
        }
        // A mark that comes twice can only group.
        (None, Some(at)) if count(digits[at]) > 1 => {
            (other(digits[at]), Mark::Sure(other(digits[at])))
        }
        (None, Some(at)) => (digits[at], mark(digits[at], digits, at)),
    };
    let is_grouping = |byte: &u8| [other(decimal), b'\''].contains(byte);
    let end = digits.iter().position(|&byte| byte == decimal).unwrap_or(digits.len());
    if digits.iter().any(is_grouping) {
        let mut groups = digits[..end].split(is_grouping);
        (is_first_group(groups.next()?)
            && groups.all(is_group)
            && !digits[end..].iter().any(is_grouping))
        .then_some(())?;
    }
    let mut len = 0;
    for n in 0..text.len() {
        if !is_grouping(&text[n]) {
            (text[len], len) = (if text[n] == decimal { b'.' } else { text[n] }, len + 1);
        }
    }
    let plain = str::from_utf8(&text[..len]).ok()?;
    // The sign of a zero makes it no integer.
    let whole = plain
        .parse::<i64>()
        .ok()
        .filter(|&whole| (whole != 0 || !plain.starts_with('-')) && shown == Mark::None);
    match whole {
        Some(whole) => Some(Cell::Whole(whole)),
        None => fast_float2::parse(plain).ok().map(|value| Cell::Number(value, shown)),
    }
}

/// The decimal mark that goes with a separator. Semicolons are used where the comma is taken.
pub(super) fn usual_mark(separator: u8) -> u8 {
    if separator == b';' { b',' } else { b'.' }
}

/// A comma for a point, and a point for a comma.
pub(super) fn other(mark: u8) -> u8 {
    if mark == b'.' { b',' } else { b'.' }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 20_000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_quick_way_agrees_with_the_general_one(text in "-?[0-9]{0,9}([.,][0-9]{0,10})?(e-?[0-9])?") {
            for mark in *b".," {
                let found = usual(format!("{text};{:024}", 1).as_bytes(), mark).filter(|found| found.1 == text.len());
                if let Some((cell, _)) = found {
                    prop_assert_eq!(format!("{cell:?}"), format!("{:?}", parse(text.as_bytes(), &Options::default())));
                }
            }
        }
    }
}
