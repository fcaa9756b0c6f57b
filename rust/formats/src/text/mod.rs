//! Tables of numbers in text: CSV and its kin.
//!
//! A file is read three times. Its first lines show its layout, a quick pass counts its rows, and the
//! last pass fills arrays of just that size. Threads share the last two. A stream is first copied to a temporary file.

mod cell;
mod column;
mod layout;
mod options;
mod read;
mod records;
mod rows;
mod source;
mod write;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use tenure_ir::{Result, ensure};
use tenure_memory::Array;

pub use self::options::Options;
pub use self::read::{Table, Wanted};
use self::records::{MOST_BYTES, too_long};
use crate::Supply;
use crate::failure::{unreadable, unwritable};
use crate::replace::replace;
use crate::stream::spool;

/// Reads the table in a file.
pub fn load(supply: Supply, path: &Path, wanted: Wanted, options: &Options) -> Result<Table> {
    let table = || {
        let mut file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        ensure!(!metadata.is_dir(), Io, "cannot read: it is a folder");
        match metadata.is_file() {
            true => read::table(supply, &file, wanted, options),
            false => load_stream(supply, &mut file, wanted, options),
        }
    };
    table().map_err(|error| error.about(path.display()))
}

/// Reads a stream to its end, and gives the table in it.
pub fn load_stream(
    supply: Supply,
    reader: &mut dyn Read,
    wanted: Wanted,
    options: &Options,
) -> Result<Table> {
    let mut unbroken = 0;
    let (file, _) = spool(supply, reader, "table", |piece| {
        let len = piece.len();
        unbroken = memchr::memrchr2(b'\n', b'\r', piece).map_or(unbroken + len, |at| len - at);
        // A character that takes one byte in UTF-8 takes two in UTF-16.
        if unbroken > 2 * MOST_BYTES { Err(too_long("a line")) } else { Ok(()) }
    })?;
    read::table(supply, &file, wanted, options)
}

/// Writes a matrix, or a vector as one column. If that fails, whatever was at `path` is still there.
pub fn save(supply: Supply, path: &Path, table: &Array, options: &Options) -> Result<()> {
    replace(path, |file| write::table(supply, file, table, options))
        .map_err(|error| error.about(path.display()))
}

/// As [`save`], to any writer.
pub fn save_stream(
    supply: Supply,
    writer: &mut dyn Write,
    table: &Array,
    options: &Options,
) -> Result<()> {
    write::table(supply, writer, table, options)?;
    writer.flush().map_err(unwritable)
}
