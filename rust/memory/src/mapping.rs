//! Read-only memory that no pool owns: a mapped file, or a buffer from another library.

use std::fs::File;
use std::ops::Deref;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};
use tenure_ir::{Result, error};

use crate::permit::MapPermit;

/// Bytes that are never written, and that last as long as any clone.
///
/// They belong to the system's file cache or to another library, so no pool counts them.
#[derive(Clone)]
pub struct Mapping(Arc<Owner>);

enum Owner {
    File { map: Mmap, _permit: MapPermit },
    Foreign(Box<dyn AsRef<[u8]> + Send + Sync>),
}

impl Mapping {
    /// Maps a file that nobody will change or truncate while the mapping lasts.
    ///
    /// Nothing can enforce that. It is the one hazard that Tenure lets a user opt into, so call
    /// this only for a user who has.
    pub fn new(file: &File) -> Result<Self> {
        let _permit = MapPermit::take()?;
        // SAFETY: the user has vouched that the file stays as it is.
        let map = unsafe { MmapOptions::new().map_copy_read_only(file) };
        let map = map.map_err(|cause| error!(Io, "cannot map: {cause}"))?;
        Ok(Self(Arc::new(Owner::File { map, _permit })))
    }

    /// The bytes of `owner`, which must be the same ones at the same place for as long as it lives.
    pub fn foreign(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Owner::Foreign(Box::new(owner))))
    }

    /// Takes the pages of a file's `part` out of the process, until they are next read.
    pub(crate) fn page_out(&self, part: &[u8]) {
        #[cfg(unix)]
        if let Owner::File { map, .. } = &*self.0
            && let Some(start) = part.as_ptr().addr().checked_sub(map.as_ptr().addr())
            && start + part.len() <= map.len()
        {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the range is in the map, whose pages were never written, so they come back the same.
            let _only_advice = unsafe { map.unchecked_advise_range(advice, start, part.len()) };
        }
        let _ = part;
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &*self.0 {
            Owner::File { map, .. } => map,
            Owner::Foreign(owner) => (**owner).as_ref(),
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;

    use super::*;

    fn resident_kib(mapping: &Mapping) -> usize {
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let start = format!("{:08x}-", mapping.as_ptr().addr());
        let mut lines = maps.lines().skip_while(|line| !line.starts_with(&start));
        let figure = lines.find_map(|line| line.strip_prefix("Rss:")).unwrap();
        figure.trim_end_matches("kB").trim().parse().unwrap()
    }

    #[test]
    fn paging_out_frees_a_files_pages_and_changes_no_byte() {
        let bytes: Vec<u8> = (0..1 << 20).map(|n| (n % 251) as u8).collect();
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&bytes).unwrap();
        let (mapped, foreign) = (Mapping::new(&file).unwrap(), Mapping::foreign(bytes.clone()));
        assert!(*mapped == bytes);
        assert_eq!(resident_kib(&mapped), 1024);

        mapped.page_out(&mapped[100..1 << 19]);
        mapped.page_out(&bytes);
        foreign.page_out(&foreign);
        assert!(resident_kib(&mapped) <= 512);
        assert!(*mapped == bytes && *foreign == bytes);
    }
}
