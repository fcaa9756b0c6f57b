//! Telling what a file is from its first bytes.

use std::fmt;
use std::io::Read;

use tenure_ir::{Result, error};

use crate::failure::unreadable;
use crate::npy_header;

const LFS_POINTER: &[u8] = b"version https://git-lfs";

#[derive(Clone, Copy)]
pub enum Format {
    Npy,
    Npz,
    Safetensors,
}

/// Consumes the first bytes. The error names the files that are often mistaken for arrays.
pub fn detect(reader: impl Read) -> Result<Format> {
    let mut start = Vec::new();
    reader.take(LFS_POINTER.len() as u64).read_to_end(&mut start).map_err(unreadable)?;
    match start[..] {
        _ if start.starts_with(npy_header::MAGIC) => Ok(Format::Npy),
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

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Npy => "a .npy file",
            Self::Npz => "a .npz archive",
            Self::Safetensors => "a safetensors file",
        })
    }
}
