//! Telling what a file is from its first bytes.

use std::fmt;
use std::io::Read;
use std::path::Path;

use tenure_ir::{Error, Result, error};

use crate::failure::unreadable;
use crate::{foreign, npy_header};

/// Enough to know .npy and safetensors by, and fewer bytes than either can have.
const SHORT: u64 = 9;

/// Enough to know the rest by.
const LONG: u64 = 512;

#[derive(Clone, Copy)]
pub enum Format {
    Npy,
    /// A zip archive. Only its directory shows whether it holds arrays.
    Npz,
    Safetensors,
    /// A JSON object. Only its keys show whether it lists the shards of a checkpoint.
    Index,
}

/// The format, and the bytes that were consumed to find it. None lies past the end of an array.
pub fn detect(mut reader: impl Read) -> Result<(Format, Vec<u8>)> {
    let mut start = Vec::new();
    reader.by_ref().take(SHORT).read_to_end(&mut start).map_err(unreadable)?;
    let format = match start[..] {
        _ if start.starts_with(npy_header::MAGIC) => Format::Npy,
        // This starts with a length, whose low bytes can spell any other signature.
        [_, _, _, _, 0, 0, 0, 0, b'{' | b' ' | b'\t' | b'\n' | b'\r'] => Format::Safetensors,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Npz,
        _ => {
            reader.take(LONG - SHORT).read_to_end(&mut start).map_err(unreadable)?;
            detect_rest(&start)?
        }
    };
    Ok((format, start))
}

/// An error that says what a file is, if its first bytes show that.
pub fn identify(start: &[u8]) -> Option<Error> {
    match detect(start) {
        Ok((Format::Index, _)) => Some(error!(Format, "this is JSON")),
        Ok((Format::Npy, _)) => Some(error!(Format, "this is a .npy file. Use ND.load.")),
        Ok((Format::Safetensors, _)) => {
            Some(error!(Format, "this is a safetensors file. Use ND.loadAll, or Symbol.load."))
        }
        Ok((Format::Npz, _)) => Some(error!(
            Format,
            "this is a zip archive, as a .npz file and a PyTorch checkpoint are. Export a PyTorch \
             model with torch.onnx.export."
        )),
        Err(error) => Some(error).filter(|error| !error.to_string().starts_with("not a .npy")),
    }
}

fn detect_rest(start: &[u8]) -> Result<Format> {
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    let is_text = !text.contains(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace())
        && 2 * text.matches(char::REPLACEMENT_CHARACTER).count() < text.chars().count();
    match foreign::by_signature(start) {
        _ if start.is_empty() => Err(error!(Format, "the file is empty")),
        // A damaged length may spell a brace too, but has zeros, which JSON cannot.
        _ if text.trim_ascii_start().starts_with('{') && !text.contains('\0') => Ok(Format::Index),
        Some(error) => Err(error),
        None if is_text => Err(foreign::text(&text)),
        // Its length is damaged, as the reader will say.
        None if start.get(8) == Some(&b'{') => Ok(Format::Safetensors),
        None => Err(error!(
            Format,
            "not a .npy, .npz or safetensors file: it starts with \"{}\"",
            start[..start.len().min(24)].escape_ascii()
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

    /// The error for finding this format in a shard or a symbol.
    pub fn not_safetensors(self) -> Error {
        error!(Format, "this is {self}, not safetensors")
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

/// What comes before `suffix` in a file's name, if it ends so in any case of letters.
pub fn stem<'a>(path: &'a Path, suffix: &str) -> Option<&'a [u8]> {
    let name = path.file_name()?.as_encoded_bytes();
    let (stem, end) = name.split_at(name.len().checked_sub(suffix.len())?);
    end.eq_ignore_ascii_case(suffix.as_bytes()).then_some(stem)
}
