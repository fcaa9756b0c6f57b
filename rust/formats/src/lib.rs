//! Arrays in files: NumPy's .npy and .npz, and safetensors.
//!
//! A file is not trusted. What its headers claim is checked against its length before an array is
//! allocated, and nothing recurses on its content, since a JVM thread may have little stack left.
//! Only this module and `replace` know about paths: the formats take any reader or writer.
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
mod npy;
mod npy_header;
mod npz;
mod replace;
mod safetensors;
mod zip_writer;

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;

use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Array};

use crate::detect::{Format, detect};
use crate::failure::unreadable;
use crate::replace::replace;

/// The array in a .npy file. One in Fortran order comes as a transposed view.
pub fn load(allocator: Allocator, path: &Path) -> Result<Array> {
    let load = || match open(path)? {
        (Format::Npy, mut file, len) => npy::read(allocator, &mut file, len),
        (other, ..) => {
            Err(error!(Format, "this is {other}, which holds named arrays. Use loadAll."))
        }
    };
    load().map_err(|error| error.about(path.display()))
}

/// The arrays in a .npz or safetensors file, in the order in which it lists them.
pub fn load_all(allocator: Allocator, path: &Path) -> Result<Vec<(String, Array)>> {
    let load = || match open(path)? {
        (Format::Npz, file, len) => npz::read(allocator, file, len),
        (Format::Safetensors, mut file, len) => safetensors::read(allocator, &mut file, len),
        (other, ..) => Err(error!(Format, "this is {other}, which holds one array. Use load.")),
    };
    load().map_err(|error| error.about(path.display()))
}

/// Writes a .npy file. If it fails, whatever was at `path` is still there.
pub fn save(allocator: Allocator, path: &Path, array: &Array) -> Result<()> {
    replace(path, |file| npy::write(allocator, file, array))
        .map_err(|error| error.about(path.display()))
}

/// Writes a safetensors file if the name ends in `.safetensors`, and otherwise a .npz file. If it
/// fails, whatever was at `path` is still there.
pub fn save_all(allocator: Allocator, path: &Path, arrays: &[(String, Array)]) -> Result<()> {
    let result = if let Some(name) = repeated_name(arrays) {
        Err(error!(Argument, "two arrays are named '{name}'"))
    } else if path.as_os_str().as_encoded_bytes().ends_with(b".safetensors") {
        replace(path, |file| safetensors::write(allocator, file, arrays))
    } else {
        replace(path, |file| npz::write(allocator, file, arrays))
    };
    result.map_err(|error| error.about(path.display()))
}

/// The file's format, a reader at its start, and its length.
fn open(path: &Path) -> Result<(Format, BufReader<File>, u64)> {
    let mut file = File::open(path).map_err(|cause| error!(Io, "cannot open: {cause}"))?;
    let format = detect(&mut file)?;
    let len = file.seek(SeekFrom::End(0)).map_err(unreadable)?;
    file.rewind().map_err(unreadable)?;
    Ok((format, BufReader::new(file), len))
}

fn repeated_name<T>(named: &[(String, T)]) -> Option<&str> {
    let mut seen = HashSet::new();
    named.iter().map(|(name, _)| name.as_str()).find(|&name| !seen.insert(name))
}
