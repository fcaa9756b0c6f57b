//! Sorting failures into bad content and bad luck: `Format` and `Io`.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use tenure_ir::{Error, error};

/// A failed read. Decompression and checksums report bad content this way too.
pub fn unreadable(cause: io::Error) -> Error {
    let cause = match cause.downcast::<Error>() {
        Ok(ours) => return ours,
        Err(cause) => cause,
    };
    match cause.kind() {
        ErrorKind::UnexpectedEof => error!(Format, "truncated: {cause}"),
        ErrorKind::InvalidData | ErrorKind::InvalidInput => error!(Format, "corrupt: {cause}"),
        ErrorKind::Unsupported if cause.raw_os_error().is_none() => error!(Format, "{cause}"),
        _ => error!(Io, "cannot read: {cause}"),
    }
}

/// A failed write.
pub fn unwritable(cause: impl Display) -> Error {
    error!(Io, "cannot write: {cause}")
}

/// Names the array of an archive that an error concerns.
pub fn in_array(name: &str) -> impl FnOnce(Error) -> Error {
    move |error| error.about(format_args!("array '{name}'"))
}
