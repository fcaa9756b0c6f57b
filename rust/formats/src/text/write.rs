//! Writing a table, with the fewest digits that read back as the same `float64`.

use std::io::Write;

use encoding_rs::Encoding;
use tenure_backend::read_with;
use tenure_ir::{DType, Kind, Result, Tuple, cancel, ensure, error};
use tenure_memory::Array;

use super::cell::usual_mark;
use super::options::Options;
use super::records::MOST_BYTES;
use crate::Supply;
use crate::failure::unwritable;

/// The elements that are written at a time.
const PIECE: usize = 1 << 11;

/// The most bytes of a number and its separator.
const WIDEST: usize = 25;

pub(super) fn table(
    supply: Supply,
    writer: &mut dyn Write,
    table: &Array,
    options: &Options,
) -> Result<()> {
    let columns = match *table.shape() {
        [1..=usize::MAX] => 1,
        [1..=usize::MAX, columns @ 1..=usize::MAX] => columns,
        _ => {
            return Err(error!(
                Shape,
                "a table is a vector or a matrix that is not empty, not shape {}",
                Tuple(table.shape())
            ));
        }
    };
    ensure!(
        columns <= MOST_BYTES / WIDEST,
        Shape,
        "a line of {columns} numbers could not be read back. Transpose the table?"
    );
    let dtype = match table.dtype().kind() {
        Kind::Float => DType::Float64,
        Kind::Unsigned => DType::UInt64,
        Kind::Bool | Kind::Signed => DType::Int64,
        Kind::Complex => {
            return Err(error!(
                DType,
                "a table cannot hold {}. Save its viewAsReal().",
                table.dtype()
            ));
        }
    };
    let mark = options.decimal_mark.unwrap_or(b'.');
    let separator = options.separator.unwrap_or(if mark == b',' { b';' } else { b',' });
    ensure!(
        options.header != Some(true),
        Argument,
        "an array has no names for a header. Write that line to a stream first."
    );
    let is_ascii =
        Encoding::for_label(options.charset.as_bytes()).is_some_and(Encoding::is_ascii_compatible);
    ensure!(is_ascii, Argument, "a table is written in ASCII, and so not in {}", options.charset);
    ensure!(separator != mark, Argument, "the separator cannot be the decimal mark too");
    let (mut elements, mut text) = (vec![0u64; PIECE], Vec::with_capacity(PIECE * WIDEST));
    let (mut floats, mut integers) = (zmij::Buffer::new(), itoa::Buffer::new());
    for start in (0..table.size()).step_by(PIECE) {
        let elements = &mut elements[..PIECE.min(table.size() - start)];
        cancel::poll(50 * PIECE);
        supply.retrying(|allocator| {
            read_with(allocator, table, dtype, start, bytemuck::cast_slice_mut(elements))
        })?;
        text.clear();
        for (position, &bits) in (start + 1..).zip(&*elements) {
            let number = match dtype {
                DType::Float64 => floats.format(f64::from_bits(bits)),
                DType::UInt64 => integers.format(bits),
                _ => integers.format(bits as i64),
            };
            text.extend(number.bytes().map(|byte| if byte == b'.' { mark } else { byte }));
            // Three decimals after the less usual mark would look like a group of thousands.
            if mark != usual_mark(separator)
                && !number.contains('e')
                && number.find('.') == number.len().checked_sub(4).or(Some(0))
            {
                text.push(b'0');
            }
            text.push(if position.is_multiple_of(columns) { b'\n' } else { separator });
        }
        writer.write_all(&text).map_err(unwritable)?;
    }
    Ok(())
}
