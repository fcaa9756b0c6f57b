//! Read-only memory that no pool owns: a mapped file, or a buffer from another library.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use memmap2::MmapOptions;

/// Bytes that are never written, and that last as long as any clone.
///
/// They belong to the system's file cache or to another library, so no pool counts them.
#[derive(Clone)]
pub struct Mapping(Arc<Box<dyn AsRef<[u8]> + Send + Sync>>); // Boxed, to be one word in each buffer.

impl Mapping {
    /// Maps a file that nobody will change or truncate while the mapping lasts.
    ///
    /// Nothing can enforce that. It is the one hazard that Tenure lets a user opt into, so call
    /// this only for a user who has.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the user has vouched that the file stays as it is.
        Ok(Self::foreign(unsafe { MmapOptions::new().map_copy_read_only(file) }?))
    }

    /// The bytes of `owner`, which must be the same ones at the same place for as long as it lives.
    pub fn foreign(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Box::new(owner)))
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (**self.0).as_ref()
    }
}
