//! Arrays in files: NumPy's .npy and .npz, and safetensors.
//!
//! A file is not trusted. What its headers claim is checked against its length before an array is
//! allocated, and nothing recurses on its content, since a JVM thread may have little stack left.
//! The functions here take paths, and those of [`stream`] take any reader or writer.
//!
//! ```
//! use tenure_ir::{DType, Number};
//! use tenure_memory::{Allocator, Pool};
//!
//! let allocator = Allocator::Pool(Pool::host());
//! let bias = tenure_cpu::ramp(allocator, DType::UInt8, 3, Number::Int(1), Number::Int(1))?;
//! let directory = tempfile::tempdir()?;
//! let path = directory.path().join("model.safetensors");
//!
//! tenure_formats::save_all(allocator, &path, &[("bias".into(), bias)])?;
//! let (name, bias) = &tenure_formats::load_all(allocator, &path)?[0];
//! assert_eq!((name.as_str(), bias.contiguous_bytes()), ("bias", Some(&[1, 2, 3][..])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod detect;
mod elements;
mod failure;
mod json;
mod npy;
mod npy_header;
mod npz;
mod replace;
mod safetensors;
mod shards;
mod source;
pub mod stream;
mod supply;
mod zip_writer;

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use tenure_ir::{Result, ensure, error};
use tenure_memory::{Allocator, Array, Mapping};

use crate::detect::{Format, detect, signature};
use crate::failure::unreadable;
use crate::replace::replace;
use crate::shards::Index;
use crate::source::{Bounded, Mapped, Source};
pub use crate::supply::Supply;

/// Arrays with their names, in a file's order.
pub type Named = Vec<(String, Array)>;

/// The keys and values that a safetensors file holds beside its arrays.
pub type Metadata = Vec<(String, String)>;

/// The array in a .npy file. One in Fortran order comes as a transposed view.
pub fn load(allocator: Allocator, path: &Path) -> Result<Array> {
    about(path, || one_array(allocator, path, Access::Read))
}

/// The arrays in a .npz or safetensors file, or in the shards of an index, in the order listed.
pub fn load_all(allocator: Allocator, path: &Path) -> Result<Named> {
    about(path, || all_arrays(allocator, path, Access::Read))
}

/// The arrays and the metadata of a file that must be safetensors.
pub fn load_safetensors(allocator: Allocator, path: &Path) -> Result<(Named, Metadata)> {
    about(path, || {
        safetensors::read_with_metadata(
            &mut *Opened::safetensors(path)?.source(allocator, Access::Read)?,
        )
    })
}

/// As [`load`], but the elements stay in the file if they can. [`Mapping::new`] has the risk.
pub fn map(allocator: Allocator, path: &Path) -> Result<Array> {
    about(path, || one_array(allocator, path, Access::Map))
}

/// As [`load_all`] and [`map`]. The members of a .npz file are always copied.
pub fn map_all(allocator: Allocator, path: &Path) -> Result<Named> {
    about(path, || all_arrays(allocator, path, Access::Map))
}

/// The metadata of a safetensors file, or of each shard in turn. NumPy's formats have none.
pub fn load_metadata(path: &Path) -> Result<Metadata> {
    let read = |mut file: Opened| safetensors::read_metadata(&mut file.reader, Some(file.len));
    about(path, || {
        let file = Opened::new(path)?;
        match file.format {
            Format::Npy | Format::Npz => Ok(Metadata::new()),
            Format::Safetensors => read(file),
            Format::Index => {
                let index = Index::read(file.reader)?;
                let shards = index.each_shard(path, |shard| read(Opened::safetensors(shard)?))?;
                Ok(shards.into_values().flatten().collect())
            }
        }
    })
}

/// Writes a .npy file. If this or any other save fails, whatever was at `path` is still there.
pub fn save(allocator: Allocator, path: &Path, array: &Array) -> Result<()> {
    about(path, || replace(path, |file| npy::write(allocator.into(), file, array)))
}

/// Writes a safetensors file if the name ends in `.safetensors`, and otherwise a .npz file.
pub fn save_all(allocator: Allocator, path: &Path, arrays: &[(String, Array)]) -> Result<()> {
    if path.as_os_str().as_encoded_bytes().ends_with(b".safetensors") {
        save_safetensors(allocator, path, arrays, &[])
    } else {
        save_npz(allocator, path, arrays)
    }
}

/// Writes a .npz file.
pub fn save_npz(allocator: Allocator, path: &Path, arrays: &[(String, Array)]) -> Result<()> {
    about(path, || {
        check_names(arrays)?;
        replace(path, |file| npz::write(allocator.into(), file, arrays))
    })
}

/// Writes a safetensors file.
pub fn save_safetensors(
    allocator: Allocator,
    path: &Path,
    arrays: &[(String, Array)],
    metadata: &[(String, String)],
) -> Result<()> {
    about(path, || {
        check_names(arrays)?;
        replace(path, |file| safetensors::write(allocator.into(), file, arrays, metadata))
    })
}

/// Writes an index, and beside it shards that each have the metadata and, unless one array is
/// larger, no more than `shard_bytes` of elements.
pub fn save_sharded(
    allocator: Allocator,
    index: &Path,
    arrays: &[(String, Array)],
    metadata: &[(String, String)],
    shard_bytes: u64,
) -> Result<()> {
    about(index, || {
        check_names(arrays)?;
        shards::write(allocator, index, arrays, metadata, shard_bytes)
    })
}

#[derive(Clone, Copy)]
enum Access {
    Read,
    Map,
}

fn one_array(allocator: Allocator, path: &Path, access: Access) -> Result<Array> {
    let file = Opened::new(path)?;
    match file.format {
        Format::Npy => npy::read(&mut *file.source(allocator, access)?),
        other => Err(other.mistaken()),
    }
}

fn all_arrays(allocator: Allocator, path: &Path, access: Access) -> Result<Named> {
    let read = |file: Opened| safetensors::read(&mut *file.source(allocator, access)?);
    let file = Opened::new(path)?;
    match file.format {
        Format::Npz => npz::read(allocator.into(), file.reader, file.len),
        Format::Safetensors => read(file),
        Format::Index => {
            Index::read(file.reader)?.arrays(path, |shard| read(Opened::safetensors(shard)?))
        }
        Format::Npy => Err(file.format.mistaken()),
    }
}

/// A file whose format is known, with a reader at its start.
struct Opened {
    format: Format,
    reader: BufReader<File>,
    len: u64,
}

impl Opened {
    fn new(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(|cause| error!(Io, "cannot open: {cause}"))?;
        let format = detect(&signature(&mut file)?)?;
        let len = file.seek(SeekFrom::End(0)).map_err(unreadable)?;
        file.rewind().map_err(unreadable)?;
        Ok(Self { format, reader: BufReader::new(file), len })
    }

    fn safetensors(path: &Path) -> Result<Self> {
        let file @ Self { format, .. } = Self::new(path)?;
        ensure!(matches!(format, Format::Safetensors), Format, "this is {format}, not safetensors");
        Ok(file)
    }

    fn source<'a>(self, allocator: Allocator<'a>, access: Access) -> Result<Box<dyn Source + 'a>> {
        Ok(match access {
            Access::Read => Box::new(Bounded(allocator.into(), self.reader.take(self.len))),
            Access::Map => {
                let mapping = Mapping::new(self.reader.get_ref());
                let mapping = mapping.map_err(|cause| error!(Io, "cannot map: {cause}"))?;
                Box::new(Mapped::new(allocator, mapping))
            }
        })
    }
}

/// Names the file in whatever error `work` gives.
fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.about(path.display()))
}

fn check_names(arrays: &[(String, Array)]) -> Result<()> {
    repeated_name(arrays)
        .map_or(Ok(()), |name| Err(error!(Argument, "two arrays are named '{name}'")))
}

fn repeated_name<T>(named: &[(String, T)]) -> Option<&str> {
    let mut seen = HashSet::new();
    named.iter().map(|(name, _)| name.as_str()).find(|&name| !seen.insert(name))
}
