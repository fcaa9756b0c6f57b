//! Arrays in files: NumPy's .npy and .npz, safetensors, [`gguf`], and tables of [`text`].
//!
//! A file is not trusted. What its headers claim is checked against its length before an array is
//! allocated, and nothing recurses on its content, since a JVM thread may have little stack left.
//! The functions here take paths, and those of [`stream`] take any reader or writer.
//!
//! ```
//! use tenure_ir::{DType, Layout};
//! use tenure_memory::{Allocator, Array, Pool};
//!
//! let allocator = Allocator::Pool(Pool::host());
//! let bias = Array::build(allocator, DType::UInt8, Layout::contiguous(&[3])?, |bytes| {
//!     bytes.copy_from_slice(&[1, 2, 3]);
//!     Ok(())
//! })?;
//! let directory = tempfile::tempdir()?;
//! let path = directory.path().join("model.safetensors");
//!
//! tenure_formats::save_all(allocator, &path, &[("bias".into(), bias)])?;
//! let (name, bias) = &tenure_formats::load_all(allocator, &path)?[0];
//! assert_eq!((name.as_str(), bias.contiguous_bytes()), ("bias", Some(&[1, 2, 3][..])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod descr;
mod detect;
pub mod elements;
pub mod failure;
mod folder;
mod foreign;
pub mod gguf;
mod json;
mod member;
mod npy;
mod npy_header;
mod npz;
mod opened;
pub mod replace;
mod safetensors;
mod shards;
mod source;
pub mod stream;
mod supply;
pub mod text;
mod zip_directory;
mod zip_output;

use std::path::Path;

use tenure_ir::Result;
use tenure_memory::{Allocator, Array};

pub use crate::detect::identify;
use crate::detect::stem;
use crate::member::{Choice, check_names};
pub use crate::member::{Member, Metadata, Named};
use crate::opened::{Access, Opened};
use crate::replace::replace;
pub use crate::supply::Supply;

/// The array in a .npy file. One in Fortran order comes as a transposed view.
pub fn load(allocator: Allocator, path: &Path) -> Result<Array> {
    reading(allocator, path, |file| file.array(Access::Read))
}

/// The arrays in a .npz or safetensors file, or in the shards of an index, in the order listed.
pub fn load_all(allocator: Allocator, path: &Path) -> Result<Named> {
    reading(allocator, path, |file| file.arrays(Access::Read, Choice::All))
}

/// As [`load_all`], for the arrays with these names, in this order. No name may be given twice.
pub fn load_named(allocator: Allocator, path: &Path, names: &[String]) -> Result<Named> {
    reading(allocator, path, |file| file.arrays(Access::Read, Choice::Named(names)))
}

/// The arrays and the metadata of a file that must be safetensors.
pub fn load_safetensors(allocator: Allocator, path: &Path) -> Result<(Named, Metadata)> {
    reading(allocator, path, Opened::arrays_and_metadata)
}

/// As [`load`], but the elements stay in the file if they can.
/// [`tenure_memory::Mapping::new`] has the risk.
pub fn map(allocator: Allocator, path: &Path) -> Result<Array> {
    reading(allocator, path, |file| file.array(Access::Map))
}

/// As [`load_all`] and [`map`]. The members of a .npz file are always copied.
pub fn map_all(allocator: Allocator, path: &Path) -> Result<Named> {
    reading(allocator, path, |file| file.arrays(Access::Map, Choice::All))
}

/// As [`load_named`] and [`map_all`].
pub fn map_named(allocator: Allocator, path: &Path, names: &[String]) -> Result<Named> {
    reading(allocator, path, |file| file.arrays(Access::Map, Choice::Named(names)))
}

/// The members of what [`load_all`] takes, whether they can be loaded or not. No element is read.
pub fn list(allocator: Allocator, path: &Path) -> Result<Vec<Member>> {
    reading(allocator, path, Opened::members)
}

/// The metadata of a safetensors file, or of each shard in turn. NumPy's formats have none.
pub fn load_metadata(allocator: Allocator, path: &Path) -> Result<Metadata> {
    reading(allocator, path, Opened::metadata)
}

/// Writes a .npy file. If this or any other save fails, whatever was at `path` is still there.
pub fn save(allocator: Allocator, path: &Path, array: &Array) -> Result<()> {
    about(path, || replace(path, |file| npy::write(allocator.into(), file, array)))
}

/// Writes a safetensors file if the name ends in `.safetensors` in any case, and otherwise .npz.
pub fn save_all(allocator: Allocator, path: &Path, arrays: &[(String, Array)]) -> Result<()> {
    if stem(path, ".safetensors").is_some() {
        save_safetensors(allocator, path, arrays, &[])
    } else {
        save_npz(allocator, path, arrays)
    }
}

/// Writes a .npz file.
pub fn save_npz(allocator: Allocator, path: &Path, arrays: &[(String, Array)]) -> Result<()> {
    about(path, || {
        check_names(allocator.into(), arrays)?;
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
        check_names(allocator.into(), arrays)?;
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
        check_names(allocator.into(), arrays)?;
        shards::write(allocator, index, arrays, metadata, shard_bytes)
    })
}

/// Has `read` read the file at `path`, or the one that stands for a checkpoint's folder.
fn reading<'a, T>(
    allocator: Allocator<'a>,
    path: &Path,
    read: impl FnOnce(Opened<'a>) -> Result<T>,
) -> Result<T> {
    let path = if path.is_dir() {
        about(path, || folder::checkpoint_in(allocator.into(), path))?
    } else {
        path.to_owned()
    };
    about(&path, || read(Opened::new(allocator, &path)?))
}

/// Names the file in whatever error `work` gives.
fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.about(path.display()))
}
