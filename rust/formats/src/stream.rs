//! Loading and saving through readers and writers that cannot seek and have no known length.

use std::io::{BufReader, BufWriter, Cursor, Read, Seek, Write};

use tenure_ir::{Error, Result, error};
use tenure_memory::Array;

use crate::detect::{Format, detect, signature};
use crate::elements::PIECE;
use crate::failure::{unreadable, unwritable};
use crate::source::Unbounded;
use crate::{Metadata, Named, Supply, check_names, npy, npz, safetensors};

/// As [`crate::load`]. It reads nothing past the array, so another may follow.
pub fn load(supply: Supply, reader: &mut dyn Read) -> Result<Array> {
    match open(reader)? {
        (Format::Npy, reader) => npy::read(&mut Unbounded::new(supply, reader)),
        (other, _) => Err(other.mistaken()),
    }
}

/// As [`crate::load_all`]. It reads to the end.
pub fn load_all(supply: Supply, reader: &mut dyn Read) -> Result<Named> {
    match open(reader)? {
        (Format::Safetensors, reader) => safetensors::read(&mut Unbounded::new(supply, reader)),
        (Format::Npz, mut reader) => load_spooled(supply, &mut reader),
        (Format::Index, _) => Err(index_without_folder()),
        (other, _) => Err(other.mistaken()),
    }
}

/// As [`crate::load_safetensors`]. It reads to the end.
pub fn load_safetensors(supply: Supply, reader: &mut dyn Read) -> Result<(Named, Metadata)> {
    match open(reader)? {
        (Format::Safetensors, reader) => {
            safetensors::read_with_metadata(&mut Unbounded::new(supply, reader))
        }
        (other, _) => Err(tenure_ir::error!(Format, "this is {other}, not safetensors")),
    }
}

/// As [`crate::load_metadata`]. It reads little more than the header.
pub fn load_metadata(reader: &mut dyn Read) -> Result<Metadata> {
    match open(reader)? {
        (Format::Safetensors, mut reader) => safetensors::read_metadata(&mut reader, None),
        (Format::Index, _) => Err(index_without_folder()),
        (Format::Npy | Format::Npz, _) => Ok(Metadata::new()),
    }
}

/// Writes an array in .npy format.
pub fn save(supply: Supply, writer: &mut dyn Write, array: &Array) -> Result<()> {
    buffered(writer, |writer| npy::write(supply, writer, array))
}

/// Writes arrays in .npz format.
pub fn save_npz(supply: Supply, writer: &mut dyn Write, arrays: &[(String, Array)]) -> Result<()> {
    check_names(arrays)?;
    buffered(writer, |writer| npz::write(supply, writer, arrays))
}

/// Writes arrays in safetensors format.
pub fn save_safetensors(
    supply: Supply,
    writer: &mut dyn Write,
    arrays: &[(String, Array)],
    metadata: &[(String, String)],
) -> Result<()> {
    check_names(arrays)?;
    buffered(writer, |writer| safetensors::write(supply, writer, arrays, metadata))
}

/// The format, and a reader that starts again from the first byte.
fn open(reader: &mut dyn Read) -> Result<(Format, impl Read)> {
    let start = signature(&mut *reader)?;
    Ok((detect(&start)?, Cursor::new(start).chain(reader)))
}

/// The directory of an archive is at its end, so it goes through a file that has no name.
fn load_spooled(supply: Supply, reader: &mut dyn Read) -> Result<Named> {
    let no_spool = |cause| error!(Io, "cannot copy the archive to a temporary file: {cause}");
    let (mut file, mut len) = (tempfile::tempfile().map_err(no_spool)?, 0);
    let mut piece = supply.retrying(|allocator| allocator.scratch(PIECE / 8))?;
    loop {
        match reader.read(&mut piece) {
            Ok(0) => break,
            Ok(count) => {
                file.write_all(&piece[..count]).map_err(no_spool)?;
                len += count as u64;
            }
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(unreadable(cause)),
        }
    }
    file.rewind().map_err(no_spool)?;
    npz::read(supply, BufReader::new(file), len)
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

fn index_without_folder() -> Error {
    error!(Format, "this is an index of shards. Load it by a path on the default file system.")
}
