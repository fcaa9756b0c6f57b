//! Replacing a file atomically: a reader, or a crash, finds all of the old one or all of the new.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};
use tenure_ir::{Result, cancel};

use crate::failure::unwritable;

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Deleting a file of more bytes than this can take the system several milliseconds.
const SLOW_TO_DELETE: u64 = 16 << 20;

/// Has `write` fill a draft beside `path`, then renames it.
pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    commit_all(vec![Draft::write(path, write)?])
}

/// Renames each draft to its target. A call that is cancelled stops before the first or not at all.
pub fn commit_all(drafts: Vec<Draft>) -> Result<()> {
    cancel::poll(cancel::STEP);
    drafts.into_iter().try_for_each(Draft::commit)
}

/// A whole file on disk under a hidden name. It is deleted unless it is committed.
pub struct Draft {
    hidden: TempPath,
    target: PathBuf,
}

impl Draft {
    /// Has `write` fill a draft that is to replace `path`.
    pub fn write(
        path: &Path,
        write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
    ) -> Result<Self> {
        cancel::poll(cancel::STEP);
        let target = follow_links(path);
        let (file, hidden) = draft_for(&target).map_err(unwritable)?.into_parts();
        // After a failure, the file is closed first and the draft is deleted next.
        let (draft, file) = (Self { hidden, target }, file);
        let mut writer = BufWriter::new(&file);
        write(&mut writer)?;
        // Without the sync, the new name could reach the disk before the content does.
        sync_unless_cancelled(writer.into_inner().map_err(unwritable)?).map_err(unwritable)?;
        Ok(draft)
    }

    fn commit(mut self) -> Result<()> {
        // On Windows, `TempPath::persist` fails if the target is open or its path is long.
        fs::rename(&self.hidden, &self.target).map_err(unwritable)?;
        self.hidden.disable_cleanup(true);
        Ok(())
    }
}

impl Drop for Draft {
    /// A deleted file's pages are freed at its last close, which a stopped call cannot wait for.
    fn drop(&mut self) {
        if cancel::is_in_use()
            && let Ok(file) = File::open(&self.hidden)
            && file.metadata().is_ok_and(|metadata| metadata.len() > SLOW_TO_DELETE)
            && fs::remove_file(&self.hidden).is_ok()
        {
            self.hidden.disable_cleanup(true);
            _ = thread::Builder::new().name("tenure-delete".into()).spawn(move || drop(file));
        }
    }
}

/// Nothing can interrupt a sync, so a call that can be cancelled leaves it to another thread.
fn sync_unless_cancelled(file: &File) -> io::Result<()> {
    if !cancel::can_stop() {
        return sync(file);
    }
    let (copy, (sender, receiver)) = (file.try_clone()?, mpsc::channel());
    let helper = thread::Builder::new().name("tenure-sync".into());
    _ = helper.spawn(move || sender.send(sync(&copy)));
    loop {
        match receiver.recv_timeout(Duration::from_millis(2)) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => cancel::poll(cancel::STEP),
            // No thread could be started.
            Err(RecvTimeoutError::Disconnected) => return sync(file),
        }
    }
}

/// Flushes a file to its disk, as far as its file system can.
fn sync(file: &File) -> io::Result<()> {
    let result = file.sync_all();
    #[cfg(unix)]
    {
        use rustix::io::Errno;

        let is_refusal = |cause: Errno| {
            [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::NOSYS, Errno::INVAL]
                .contains(&cause)
        };
        // On macOS that was F_FULLFSYNC, which network shares refuse. Some mounts have no sync.
        if result.as_ref().err().and_then(Errno::from_io_error).is_some_and(is_refusal) {
            return match rustix::fs::fsync(file) {
                Err(cause) if !is_refusal(cause) => Err(cause.into()),
                _ => Ok(()),
            };
        }
    }
    result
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_that_refuses_to_sync_does_not_fail_the_save() {
        let file = File::options().write(true).open("/dev/null").unwrap();
        assert!(file.sync_all().is_err());
        sync(&file).unwrap();
    }
}
