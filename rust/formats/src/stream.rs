//! Loading and saving through readers and writers that cannot seek and have no known length.

use std::fs::File;
use std::io::{BufWriter, Cursor, Read, Write};

use tenure_ir::{Error, Result, cancel, error};
use tenure_memory::Array;

use crate::detect::{Format, detect};
use crate::elements::PIECE;
use crate::failure::{unreadable, unwritable};
use crate::member::{Choice, check_names};
use crate::npz::Npz;
use crate::shards::Index;
use crate::source::Unbounded;
use crate::{Member, Metadata, Named, Supply, npy, npz, safetensors};

/// As [`crate::load`]. It reads nothing past the array, so another may follow.
pub fn load(supply: Supply, reader: &mut dyn Read) -> Result<Array> {
    match open(reader)? {
        (Format::Npy, reader) => npy::read(&mut Unbounded::new(supply, reader)),
        (other, mut reader) => Err(confirm(supply, other, &mut reader)?.mistaken()),
    }
}

/// As [`crate::load_all`]. It reads to the end.
pub fn load_all(supply: Supply, reader: &mut dyn Read) -> Result<Named> {
    load_chosen(supply, reader, Choice::All)
}

/// As [`crate::load_named`]. It reads to the end.
pub fn load_named(supply: Supply, reader: &mut dyn Read, names: &[String]) -> Result<Named> {
    load_chosen(supply, reader, Choice::Named(names))
}

fn load_chosen(supply: Supply, reader: &mut dyn Read, choice: Choice) -> Result<Named> {
    match open(reader)? {
        (Format::Safetensors, reader) => {
            safetensors::read(supply, &mut Unbounded::new(supply, reader), choice)
        }
        (Format::Npz, mut reader) => spooled(supply, &mut reader, |npz| npz.read(choice)),
        (Format::Index, mut reader) => Err(index_without_folder(supply, &mut reader)),
        (other, _) => Err(other.mistaken()),
    }
}

/// As [`crate::list`]. It reads the header of safetensors, and all of a .npz archive.
pub fn list(supply: Supply, reader: &mut dyn Read) -> Result<Vec<Member>> {
    match open(reader)? {
        (Format::Safetensors, reader) => {
            safetensors::list(supply, &mut Unbounded::new(supply, reader))
        }
        (Format::Npz, mut reader) => spooled(supply, &mut reader, |npz| npz.list()),
        (Format::Index, mut reader) => Err(index_without_folder(supply, &mut reader)),
        (other, _) => Err(other.mistaken()),
    }
}

/// As [`crate::load_safetensors`]. It reads to the end.
pub fn load_safetensors(supply: Supply, reader: &mut dyn Read) -> Result<(Named, Metadata)> {
    match open(reader)? {
        (Format::Safetensors, reader) => {
            safetensors::read_with_metadata(supply, &mut Unbounded::new(supply, reader))
        }
        (other, mut reader) => Err(confirm(supply, other, &mut reader)?.not_safetensors()),
    }
}

/// As [`crate::load_metadata`]. It reads no more than the header.
pub fn load_metadata(supply: Supply, reader: &mut dyn Read) -> Result<Metadata> {
    match open(reader)? {
        (Format::Safetensors, mut reader) => safetensors::read_metadata(supply, &mut reader, None),
        (Format::Index, mut reader) => Err(index_without_folder(supply, &mut reader)),
        (Format::Npy | Format::Npz, _) => Ok(Metadata::new()),
    }
}

/// Writes an array in .npy format.
pub fn save(supply: Supply, writer: &mut dyn Write, array: &Array) -> Result<()> {
    buffered(writer, |writer| npy::write(supply, writer, array))
}

/// Writes arrays in .npz format.
pub fn save_npz(supply: Supply, writer: &mut dyn Write, arrays: &[(String, Array)]) -> Result<()> {
    check_names(supply, arrays)?;
    buffered(writer, |writer| npz::write(supply, writer, arrays))
}

/// Writes arrays in safetensors format.
pub fn save_safetensors(
    supply: Supply,
    writer: &mut dyn Write,
    arrays: &[(String, Array)],
    metadata: &[(String, String)],
) -> Result<()> {
    check_names(supply, arrays)?;
    buffered(writer, |writer| safetensors::write(supply, writer, arrays, metadata))
}

/// The format, and a reader that starts again from the first byte.
fn open(reader: &mut dyn Read) -> Result<(Format, impl Read)> {
    let (format, start) = detect(&mut *reader)?;
    Ok((format, Cursor::new(start).chain(reader)))
}

/// Reads on until the format is certain, so that no message calls a file what it is not.
fn confirm(supply: Supply, format: Format, reader: &mut dyn Read) -> Result<Format> {
    match format {
        Format::Npz => spooled(supply, reader, |_| Ok(format)),
        Format::Index => Index::read(supply, reader).map(|_| format),
        Format::Npy | Format::Safetensors => Ok(format),
    }
}

fn spooled<T>(
    supply: Supply,
    reader: &mut dyn Read,
    read: impl FnOnce(Npz) -> Result<T>,
) -> Result<T> {
    // The directory of an archive is at its end.
    let (file, len) = spool(supply, reader, "archive", |_| Ok(()))?;
    read(Npz::open(supply, &file, len)?)
}

/// Copies a stream to a file that has no name, and gives its length too. `check` may refuse each piece.
pub(crate) fn spool(
    supply: Supply,
    reader: &mut dyn Read,
    what: &str,
    mut check: impl FnMut(&[u8]) -> Result<()>,
) -> Result<(File, u64)> {
    let no_spool = |cause| error!(Io, "cannot copy the {what} to a temporary file: {cause}");
    let (mut file, mut len) = (tempfile::tempfile().map_err(no_spool)?, 0);
    let mut piece = supply.retrying(|allocator| allocator.scratch(PIECE / 8))?;
    loop {
        match reader.read(&mut piece) {
            Ok(0) => return Ok((file, len)),
            Ok(count) => {
                cancel::poll(count);
                check(&piece[..count])?;
                file.write_all(&piece[..count]).map_err(no_spool)?;
                len += count as u64;
            }
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(unreadable(cause)),
        }
    }
}

/// Gathers small writes. After a failure, what is still in the buffer is dropped unwritten.
fn buffered(
    writer: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut writer = BufWriter::new(writer);
    let result = write(&mut writer).and_then(|()| writer.flush().map_err(unwritable));
    drop(writer.into_parts());
    result
}

fn index_without_folder(supply: Supply, reader: &mut dyn Read) -> Error {
    Index::read(supply, reader).err().unwrap_or_else(|| {
        error!(Format, "this is an index of shards. Load it by a path on the default file system.")
    })
}
