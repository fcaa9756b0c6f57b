//! The .npz format: a zip archive of .npy files.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use tenure_backend::with_stack;
use tenure_ir::{Error, ErrorKind, Result, cancel, ensure, error};
use tenure_memory::Array;
use zip::read::{ArchiveOffset, Config};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::failure::{in_array, unreadable};
use crate::member::{Choice, Member, positions_by_name};
use crate::npy_header::{Header, MAGIC};
use crate::source::{TRUSTED_GROWTH, drain};
use crate::zip_directory::{self, Polled};
use crate::{Named, Supply, descr, elements, foreign, npy, zip_output};

const SUFFIX: &str = ".npy";

/// The most bytes in the name of an array, since zip gives that of a member a 16-bit length.
const MAX_NAME: usize = u16::MAX as usize - SUFFIX.len();

/// Where the archiver of macOS puts the attributes of each file, under that file's name.
const MAC_ATTRIBUTES: &str = "__MACOSX/";

type Zip<'a> = ZipArchive<Polled<BufReader<&'a File>>>;

/// An archive whose directory has been read and checked.
pub struct Npz<'a> {
    supply: Supply<'a>,
    zip: Zip<'a>,
    /// By the names of their arrays. Of members with one name, the last counts, as in Python.
    entries: Vec<(String, Entry)>,
}

/// A member, as the archive's directory describes it.
#[derive(Clone, Copy)]
struct Entry {
    index: usize,
    size: u64,
    compressed_size: u64,
    method: CompressionMethod,
    /// Whether its name says that it is an array. Any other member may be one, or may not.
    claims_array: bool,
}

impl<'a> Npz<'a> {
    /// Opens an archive of `len` bytes. A zip file of another kind is named for what it is.
    pub fn open(supply: Supply<'a>, file: &'a File, len: u64) -> Result<Self> {
        supply.admit(zip_directory::memory_needed(file, len).map_err(unreadable)?)?;
        // Left to search for the start, `zip` could take an archive inside a truncated one for it.
        let config = Config { archive_offset: ArchiveOffset::Known(0) };
        let zip = Zip::with_config(config, Polled(BufReader::new(file))).map_err(bad_archive)?;
        let mut npz = Self { supply, entries: entries(supply, &zip, len)?, zip };
        npz.require_an_array()?;
        zip_directory::check(file, npz.zip.central_directory_start(), npz.zip.len())?;
        Ok(npz)
    }

    fn require_an_array(&mut self) -> Result<()> {
        if self.entries.is_empty() || self.entries.iter().any(|(_, entry)| entry.claims_array) {
            return Ok(());
        }
        if let Some(error) = self.entries.iter().find_map(|(name, _)| foreign::by_member(name)) {
            return Err(error);
        }
        for position in 0..self.entries.len() {
            let header = self.with_content(self.entries[position].1, header_if_any);
            if header.map_err(in_array(&self.entries[position].0))?.is_some() {
                return Ok(());
            }
        }
        Err(foreign::zip(&self.entries[0].0))
    }

    /// Describes every member, and reads only its header.
    pub fn list(mut self) -> Result<Vec<Member>> {
        let (supply, entries) = (self.supply, std::mem::take(&mut self.entries));
        positions_by_name(supply, &entries, ErrorKind::Format)?;
        supply.collect(entries.into_iter().map(|(name, entry)| {
            let header = self.with_content(entry, header_if_any);
            match header.and_then(|header| header.ok_or_else(no_array)) {
                Ok(Header { descr, shape, .. }) => {
                    let dtype = descr::parse(&descr)
                        .and_then(|(dtype, _)| elements::layout(&shape).map(|_| dtype));
                    Ok(Member { name, stored_dtype: descr, shape: Some(shape.to_vec()), dtype })
                }
                Err(cause) => Member::unknown(&name, cause),
            }
        }))
    }

    /// Reads the chosen arrays. A member that is plainly something else is not among "all".
    pub fn read(mut self, choice: Choice) -> Result<Named> {
        let (supply, entries) = (self.supply, std::mem::take(&mut self.entries));
        let arrays = choice.positions(supply, &entries)?.into_iter().map(|position| {
            let (name, entry) = &entries[position];
            match self.read_member(*entry) {
                Ok(Some(array)) => Ok(Some((name.clone(), array))),
                Ok(None) if matches!(choice, Choice::All) && !entry.claims_array => Ok(None),
                Ok(None) => Err(choice.refusal(name, no_array())),
                Err(cause) => Err(choice.refusal(name, cause)),
            }
        });
        Ok(supply.collect(arrays)?.into_iter().flatten().collect())
    }

    fn read_member(&mut self, entry: Entry) -> Result<Option<Array>> {
        let (supply, size) = (self.supply, entry.size);
        // Only inflating a member proves its size, so a bold claim is first tried and not kept.
        if size / TRUSTED_GROWTH > entry.compressed_size {
            let found = self.with_content(entry, drain)?;
            ensure!(
                found == size,
                Format,
                "the archive claims {size} bytes for it, but holds {found}"
            );
        }
        self.with_content(entry, |content| {
            let mut claimed = content.take(size);
            let array = header_if_any(&mut claimed)?.map(|header| {
                npy::read_after(header, Some(claimed.limit()), |dtype, order, layout| {
                    elements::read(supply, &mut claimed, dtype, order, layout)
                })
            });
            let array = array.transpose()?;
            // Reaching its end verifies its checksum, so a damaged array cannot pass for no array.
            drain(claimed.into_inner())?;
            Ok(array)
        })
    }

    fn with_content<T>(
        &mut self,
        entry: Entry,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        if entry.method == CompressionMethod::Lzma {
            // The decoder allocates a dictionary, whose size follows five bytes of other settings.
            let (mut settings, mut size) = ([0; 5], [0; 4]);
            let mut raw = self.zip.by_index_raw(entry.index).map_err(bad_archive)?;
            raw.read_exact(&mut settings).and(raw.read_exact(&mut size)).map_err(unreadable)?;
            self.supply.admit(entry.size.min(u32::from_le_bytes(size).into()) as usize)?;
        }
        let mut content = self.zip.by_index(entry.index).map_err(bad_archive)?;
        match entry.method {
            CompressionMethod::Bzip2 | CompressionMethod::Lzma => {
                read(&mut HeavyDecoder(&mut content))
            }
            _ => read(&mut content),
        }
    }
}

/// The members but for folders, checked as far as the directory alone allows.
fn entries(supply: Supply, zip: &Zip, len: u64) -> Result<Vec<(String, Entry)>> {
    let mut claimed = 0u64;
    let entries = supply.collect((0..zip.len()).map(|index| {
        let entry = zip.by_index_data(index).map_err(bad_archive)?;
        if entry.is_dir() {
            return Ok(None);
        }
        let name = entry.name().map_err(bad_archive)?;
        let (size, compressed_size) = (entry.size(), entry.compressed_size());
        let claims_array = name.ends_with(SUFFIX) && !name.starts_with(MAC_ATTRIBUTES);
        claimed = claimed.saturating_add(compressed_size);
        let entry =
            Entry { index, size, compressed_size, method: entry.compression(), claims_array };
        Ok(Some((name.strip_suffix(SUFFIX).unwrap_or(&name).to_owned(), entry)))
    }))?;
    // Taking the sum also catches members that multiply the same bytes by overlapping.
    ensure!(claimed <= len, Format, "the members claim {claimed} bytes, but the archive has {len}");
    Ok(entries.into_iter().flatten().collect())
}

/// The header of a member, unless it does not start as a .npy file does.
fn header_if_any(content: &mut dyn Read) -> Result<Option<Header>> {
    let mut start = Vec::new();
    content.take(MAGIC.len() as u64).read_to_end(&mut start).map_err(unreadable)?;
    (start == MAGIC).then(|| Header::read(&mut MAGIC.chain(content))).transpose()
}

fn no_array() -> Error {
    error!(Format, "not in .npy format. Read it with java.util.zip.ZipFile.")
}

/// A decoder of bzip2 or LZMA. These are slow, and may want more stack than a JVM thread has left.
struct HeavyDecoder<'a>(&'a mut dyn Read);

impl Read for HeavyDecoder<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        cancel::poll(cancel::STEP);
        let len = out.len().min(64 << 10);
        let decode = || with_stack(256 << 10, || self.0.read(&mut out[..len]));
        cancel::shielded(decode).map_err(|cause| match (cause.kind(), cause.raw_os_error()) {
            // That is how they report some kinds of damage.
            (io::ErrorKind::Other, None) => io::Error::new(io::ErrorKind::InvalidData, cause),
            _ => cause,
        })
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
    // The writer keeps each member's name and description, and then its entry in the directory.
    supply.admit(arrays.iter().map(|(name, _)| 1024 + 4 * name.len()).sum())?;
    arrays.iter().try_for_each(|(name, _)| check_name(name).map_err(in_array(name)))?;
    let members = arrays.iter().map(|named| (format!("{}{SUFFIX}", named.0), named));
    zip_output::write(writer, members, |(name, array), content| {
        npy::write(supply, content, array).map_err(in_array(name))
    })
}

fn check_name(name: &str) -> Result<()> {
    cancel::poll(name.len());
    // Python would cut the name short at a NUL.
    ensure!(
        name.len() <= MAX_NAME && !name.contains('\0'),
        Argument,
        "a name in a .npz file has {MAX_NAME} bytes at most, and no NUL. Safetensors takes any."
    );
    Ok(())
}
