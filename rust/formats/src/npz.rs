//! The .npz format: a zip archive of .npy files.

use std::io::{self, Read, Seek, Write};

use tenure_ir::{Error, Result, ensure, error};
use tenure_memory::{Allocator, Array};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::failure::{in_array, unreadable, unwritable};
use crate::{elements, npy, npy_header, repeated_name};

const SUFFIX: &str = ".npy";

/// The most bytes in the name of an array, since zip gives that of a member a 16-bit length.
const MAX_NAME: usize = u16::MAX as usize - SUFFIX.len();

/// Only inflating a member proves its size. One that claims to grow by more than this factor is
/// inflated once without being kept, so that a small file cannot lie its way to a large allocation.
const TRUSTED_GROWTH: u64 = 8;

/// A member, as the archive's directory describes it.
struct Member {
    index: usize,
    size: u64,
    compressed_size: u64,
}

/// Reads every array of an archive of `len` bytes.
pub fn read(
    allocator: Allocator,
    reader: impl Read + Seek,
    len: u64,
) -> Result<Vec<(String, Array)>> {
    let mut archive = ZipArchive::new(reader).map_err(bad_archive)?;
    let mut arrays = Vec::new();
    for (name, member) in members(&archive, len)? {
        let array = read_member(allocator, &mut archive, &member).map_err(in_array(&name))?;
        arrays.push((name, array));
    }
    Ok(arrays)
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
    allocator: Allocator,
    archive: &mut ZipArchive<impl Read + Seek>,
    &Member { index, size, compressed_size }: &Member,
) -> Result<Array> {
    if size / TRUSTED_GROWTH > compressed_size {
        let found = drain(&mut archive.by_index(index).map_err(bad_archive)?)?;
        ensure!(found == size, Format, "the archive claims {size} bytes for it, but holds {found}");
    }
    let mut content = archive.by_index(index).map_err(bad_archive)?;
    let array = npy::read(allocator, &mut content, size)?;
    drain(&mut content)?;
    Ok(array)
}

/// Counts the rest of a member. Reaching its end is what verifies its checksum.
fn drain(content: &mut dyn Read) -> Result<u64> {
    io::copy(content, &mut io::sink()).map_err(unreadable)
}

fn bad_archive(cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) => unreadable(cause),
        ZipError::InvalidArchive(cause) => error!(Format, "truncated or corrupt archive: {cause}"),
        unsupported => error!(Format, "{unsupported}"),
    }
}

/// Writes the arrays without compression, as `numpy.savez` does.
pub fn write(
    allocator: Allocator,
    writer: impl Write + Seek,
    arrays: &[(String, Array)],
) -> Result<()> {
    let mut archive = ZipWriter::new(writer);
    for (name, array) in arrays {
        write_member(allocator, &mut archive, name, array).map_err(in_array(name))?;
    }
    archive.finish().map(drop).map_err(unwritable)
}

fn write_member(
    allocator: Allocator,
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    array: &Array,
) -> Result<()> {
    // Python would cut the name short at a NUL.
    ensure!(
        name.len() <= MAX_NAME && !name.contains('\0'),
        Argument,
        "a name in a .npz file has {MAX_NAME} bytes at most, and no NUL. Safetensors takes any."
    );
    let most = elements::byte_len(array.dtype(), array.layout()) + npy_header::MAX_LEN as u64;
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(most >= zip::ZIP64_BYTES_THR);
    archive.start_file(format!("{name}{SUFFIX}"), options).map_err(unwritable)?;
    npy::write(allocator, archive, array)
}
