//! A file's content as memory, for arrays that are read from disk only when they are used.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

/// A private, read-only mapping of a whole file, which lasts as long as any clone.
///
/// Its pages belong to the system's file cache, so no pool counts them.
#[derive(Clone)]
pub struct Mapping(Arc<Mmap>);

impl Mapping {
    /// Maps a file that nobody will change or truncate while the mapping lasts.
    ///
    /// Nothing can enforce that. It is the one hazard that Tenure lets a user opt into, so call
    /// this only for a user who has.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the user has vouched that the file stays as it is.
        Ok(Self(Arc::new(unsafe { MmapOptions::new().map_copy_read_only(file) }?)))
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
