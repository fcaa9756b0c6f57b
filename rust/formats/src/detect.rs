//! Telling what a file is from its first bytes.

use std::fmt;
use std::io::Read;

use tenure_ir::{Error, Result, error};

use crate::failure::unreadable;
use crate::npy_header;

const LFS_POINTER: &[u8] = b"version https://git-lfs";

#[derive(Clone, Copy)]
pub enum Format {
    Npy,
    Npz,
    Safetensors,
    /// The JSON that lists the shards of a checkpoint.
    Index,
}

/// Consumes the first bytes: fewer than any .npy file has, and enough for [`detect`].
pub fn signature(reader: impl Read) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    reader.take(LFS_POINTER.len() as u64).read_to_end(&mut start).map_err(unreadable)?;
    Ok(start)
}

/// The error names the files that are often mistaken for arrays.
pub fn detect(start: &[u8]) -> Result<Format> {
    match start {
        _ if start.starts_with(npy_header::MAGIC) => Ok(Format::Npy),
        // The length that starts safetensors may spell a brace, but has zeros, which JSON cannot.
        _ if start.trim_ascii_start().starts_with(b"{") && !start.contains(&0) => Ok(Format::Index),
        // Safetensors starts with a length, which can spell any of the signatures below.
        [_, _, _, _, _, _, _, _, b'{', ..] => Ok(Format::Safetensors),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok(Format::Npz),
        [0x80, 2..=5, ..] => Err(error!(
            Format,
            "this is a Python pickle, which only Python can read. Save it there as safetensors."
        )),
        _ if start == LFS_POINTER => Err(error!(
            Format,
            "this is a Git LFS pointer, not the file that it stands for. Run `git lfs pull`."
        )),
        [] => Err(error!(Format, "the file is empty")),
        _ => Err(error!(
            Format,
            "not a .npy, .npz or safetensors file: it starts with \"{}\"",
            start.escape_ascii()
        )),
    }
}

impl Format {
    /// The error for asking this format for one array if it has several, or the reverse.
    pub fn mistaken(self) -> Error {
        match self {
            Self::Npy => error!(Format, "this is {self}, which holds one array. Use load."),
            _ => error!(Format, "this is {self}, which holds named arrays. Use loadAll."),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Npy => "a .npy file",
            Self::Npz => "a .npz archive",
            Self::Safetensors => "a safetensors file",
            Self::Index => "an index of shards",
        })
    }
}
