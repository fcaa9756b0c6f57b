//! The .npz format: a zip archive of .npy files.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use tenure_ir::{Error, Result, ensure, error};
use tenure_memory::Array;
use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};
use zip::result::ZipError;

use crate::failure::{in_array, unreadable, unwritable};
use crate::source::{Bounded, TRUSTED_GROWTH};
use crate::zip_writer::{DIRECTORY_ENTRY, ZipWriter};
use crate::{Supply, npy, repeated_name};

const SUFFIX: &str = ".npy";

/// The most bytes in the name of an array, since zip gives that of a member a 16-bit length.
const MAX_NAME: usize = u16::MAX as usize - SUFFIX.len();

/// A member, as the archive's directory describes it.
struct Member {
    index: usize,
    size: u64,
    compressed_size: u64,
}

/// Reads every array of an archive of `len` bytes.
pub fn read(supply: Supply, reader: impl Read + Seek, len: u64) -> Result<Vec<(String, Array)>> {
    // Left to search for the start, `zip` could take an archive inside a truncated one for it.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let mut archive = ZipArchive::with_config(config, reader).map_err(bad_archive)?;
    let mut arrays = Vec::new();
    for (name, member) in members(&archive, len)? {
        let array = read_member(supply, &mut archive, &member).map_err(in_array(&name))?;
        arrays.push((name, array));
    }
    // `zip` believes the end record's count, which no checksum covers, and would drop the rest.
    let (counted, start) = (archive.len(), archive.central_directory_start());
    let listed = count_entries(archive.into_inner(), start).map_err(unreadable)?;
    ensure!(listed == counted, Format, "corrupt archive: it lists {listed} members, not {counted}");
    Ok(arrays)
}

/// The number of entries in the directory that begins at `start`.
fn count_entries(mut reader: impl Read + Seek, start: u64) -> io::Result<usize> {
    reader.seek(SeekFrom::Start(start))?;
    let (mut count, mut signature, mut fields) = (0, [0; 4], [0; 42]);
    loop {
        reader.read_exact(&mut signature)?;
        if u32::from_le_bytes(signature) != DIRECTORY_ENTRY {
            return Ok(count);
        }
        reader.read_exact(&mut fields)?;
        // The lengths of the name, the extra fields and the comment, which come next.
        let lengths = fields[24..30].as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
        reader.seek_relative(lengths.map(i64::from).sum())?;
        count += 1;
    }
}

/// The members by the names of their arrays, checked as far as the directory alone allows.
fn members(archive: &ZipArchive<impl Read + Seek>, len: u64) -> Result<Vec<(String, Member)>> {
    ensure!(!archive.has_duplicate_names(), Format, "two members of the archive have one name");
    let (mut members, mut claimed) = (Vec::new(), 0u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(bad_archive)?;
        let name = entry.name().map_err(bad_archive)?;
        ensure!(
            !name.ends_with("/data.pkl"),
            Format,
            "this is a pickled PyTorch checkpoint, which only Python can read. Save it there as \
             safetensors."
        );
        if !entry.is_dir() {
            let member =
                Member { index, size: entry.size(), compressed_size: entry.compressed_size() };
            claimed = claimed.saturating_add(member.compressed_size);
            members.push((name.strip_suffix(SUFFIX).unwrap_or(&name).to_owned(), member));
        }
    }
    // Taking the sum also catches members that multiply the same bytes by overlapping.
    ensure!(claimed <= len, Format, "the members claim {claimed} bytes, but the archive has {len}");
    match repeated_name(&members) {
        Some(name) => Err(error!(Format, "two arrays are named '{name}'")),
        None => Ok(members),
    }
}

fn read_member(
    supply: Supply,
    archive: &mut ZipArchive<impl Read + Seek>,
    &Member { index, size, compressed_size }: &Member,
) -> Result<Array> {
    // Only inflating a member proves its size, so a bold claim is first tried without keeping it.
    if size / TRUSTED_GROWTH > compressed_size {
        let found = drain(&mut archive.by_index(index).map_err(bad_archive)?)?;
        ensure!(found == size, Format, "the archive claims {size} bytes for it, but holds {found}");
    }
    let mut content = archive.by_index(index).map_err(bad_archive)?;
    let array = npy::read(&mut Bounded(supply, (&mut content).take(size)))?;
    drain(&mut content)?;
    Ok(array)
}

/// Counts the rest of a member. Reaching its end is what verifies its checksum.
fn drain(content: &mut dyn Read) -> Result<u64> {
    // `io::copy` would put its buffers on the stack.
    let (mut content, mut len) = (BufReader::new(content), 0);
    loop {
        match content.fill_buf().map_err(unreadable)?.len() {
            0 => return Ok(len),
            filled => {
                content.consume(filled);
                len += filled as u64;
            }
        }
    }
}

fn bad_archive(cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) => unreadable(cause),
        ZipError::InvalidArchive(cause) => error!(Format, "truncated or corrupt archive: {cause}"),
        unsupported => error!(Format, "{unsupported}"),
    }
}

/// Writes the arrays without compression, as `numpy.savez` does.
pub fn write(supply: Supply, writer: impl Write, arrays: &[(String, Array)]) -> Result<()> {
    let mut archive = ZipWriter::new(writer);
    for (name, array) in arrays {
        write_member(supply, &mut archive, name, array).map_err(in_array(name))?;
    }
    archive.finish().map_err(unwritable)
}

fn write_member(
    supply: Supply,
    archive: &mut ZipWriter<impl Write>,
    name: &str,
    array: &Array,
) -> Result<()> {
    // Python would cut the name short at a NUL.
    ensure!(
        name.len() <= MAX_NAME && !name.contains('\0'),
        Argument,
        "a name in a .npz file has {MAX_NAME} bytes at most, and no NUL. Safetensors takes any."
    );
    archive.add(format!("{name}{SUFFIX}"), |content| npy::write(supply, content, array))
}
