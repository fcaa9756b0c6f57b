//! Replacing a file atomically: a reader, or a crash, finds all of the old one or all of the new.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};
use tenure_ir::Result;

use crate::failure::unwritable;

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Has `write` fill a draft beside `path`, then renames it.
pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    Draft::write(path, write)?.commit()
}

/// A whole file on disk under a hidden name. It is deleted unless it is committed.
pub struct Draft {
    hidden: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn write(
        path: &Path,
        write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
    ) -> Result<Self> {
        let target = follow_links(path);
        let draft = draft_for(&target).map_err(unwritable)?;
        let mut writer = BufWriter::new(draft.as_file());
        write(&mut writer)?;
        // Without the sync, the new name could reach the disk before the content does.
        writer.into_inner().map_err(unwritable)?.sync_all().map_err(unwritable)?;
        Ok(Self { hidden: draft.into_temp_path(), target })
    }

    pub fn commit(self) -> Result<()> {
        self.hidden.persist(&self.target).map_err(|failure| unwritable(failure.error))
    }
}

/// Where a plain write to `path` would go. Renaming onto a link would replace the link instead.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { break };
        path.set_file_name(next);
    }
    path
}

/// An empty file beside `target`, with the permissions that a plain write would leave there.
fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let permissions = permissions_of(target)?;
    let directory = target.parent().unwrap_or(target);
    let draft = tempfile::Builder::new()
        .prefix(".tenure-")
        .suffix(".tmp")
        .make_in(directory, |path| create(path, permissions.is_some()))?;
    if let Some(permissions) = permissions {
        // Some mounts have no permissions to set, which is no reason to lose the arrays.
        _ = draft.as_file().set_permissions(permissions);
    }
    Ok(draft)
}

/// Creates a file. A `private` one cannot be opened by others before it has its real permissions.
fn create(path: &Path, private: bool) -> io::Result<File> {
    let mut options = File::options();
    if private {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.write(true).create_new(true).open(path)
}

/// The permissions of the file to be replaced, if there is one.
fn permissions_of(target: &Path) -> io::Result<Option<Permissions>> {
    match fs::metadata(target) {
        Ok(metadata) if metadata.is_file() => Ok(Some(metadata.permissions())),
        // Renaming would destroy a device or a pipe.
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}
