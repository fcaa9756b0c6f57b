//! Compiled kernels on disk, so that a later process need not compile them again.
//!
//! A file holds a CRC-32, the whole key, and the code. One that does not match is written afresh, and
//! if the disk cannot be used, only time is lost.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, fs};

use tenure_ir::Result;

/// Past this many bytes, a process that adds to the cache first removes the oldest files.
const LIMIT: u64 = 256 << 20;

const EXTENSION: &str = "tenure-kernel";

/// What is stored under `key`, or else what `make` gives, which is then stored.
pub(super) fn get_or_make(key: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let Some(directory) = directory() else { return make() };
    if let Some(code) = read(&directory, key) {
        return Ok(code);
    }
    let code = make()?;
    static PRUNED: Once = Once::new();
    PRUNED.call_once(|| prune(&directory, LIMIT));
    if let Err(why) = write(&directory, key, &code) {
        log::info!("cannot keep a kernel in {}: {why}", directory.display());
    }
    Ok(code)
}

/// Never a shared temporary directory, in which others could plant code.
fn directory() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("TENURE_KERNEL_CACHE") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let named = env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
    let homes =
        named.map(PathBuf::from).into_iter().chain(env::home_dir().map(|d| d.join(".cache")));
    homes.filter(|home| home.is_absolute()).map(|home| home.join("tenure").join("kernels")).next()
}

fn path(directory: &Path, key: &str) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    hasher.write(key.as_bytes());
    directory.join(format!("{:016x}.{EXTENSION}", hasher.finish()))
}

fn read(directory: &Path, key: &str) -> Option<Vec<u8>> {
    let file = fs::read(path(directory, key)).ok()?;
    let (checksum, content) = file.split_first_chunk()?;
    let code = content.strip_prefix(key.as_bytes())?.strip_prefix(&[0])?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then(|| code.into())
}

fn write(directory: &Path, key: &str, code: &[u8]) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let content = [key.as_bytes(), &[0], code].concat();
    // With the extension, what a killed process leaves behind is pruned too.
    let mut file = tempfile::NamedTempFile::with_suffix_in(format!(".{EXTENSION}"), directory)?;
    file.write_all(&crc32fast::hash(&content).to_le_bytes())?;
    file.write_all(&content)?;
    file.persist(path(directory, key))?;
    Ok(())
}

fn prune(directory: &Path, limit: u64) {
    let describe = |entry: fs::DirEntry| {
        let (path, metadata) = (entry.path(), entry.metadata().ok()?);
        (path.extension()? == EXTENSION).then_some((
            metadata.modified().ok()?,
            metadata.len(),
            path,
        ))
    };
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.filter_map(describe).collect();
    files.sort_unstable();
    let mut total = 0;
    for (_, len, path) in files.into_iter().rev() {
        total += len;
        if total > limit {
            let _perhaps_gone_already = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn only_a_whole_file_with_the_same_key_is_read() {
        let directory = tempfile::tempdir().unwrap();
        let directory = &directory.path().join("new");
        write(directory, "key", b"code").unwrap();
        assert_eq!(read(directory, "key").unwrap(), b"code");
        assert_eq!(fs::read_dir(directory).unwrap().count(), 1);

        let whole = fs::read(path(directory, "key")).unwrap();
        fs::write(path(directory, "ke"), &whole).unwrap();
        assert_eq!(read(directory, "ke"), None);
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                fs::write(path(directory, "key"), damaged).unwrap();
                assert_eq!(read(directory, "key"), None);
            }
        }
    }

    #[test]
    fn pruning_removes_the_oldest_kernels_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        let (directory, keys) = (directory.path(), ["a", "b", "c"]);
        fs::write(directory.join("notes.txt"), [0; 1000]).unwrap();
        for (age, key) in (1..).zip(keys) {
            write(directory, key, &[0; 94]).unwrap();
            let file = fs::File::options().append(true).open(path(directory, key)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age)).unwrap();
        }
        prune(directory, 250);
        assert_eq!(keys.map(|key| read(directory, key).is_some()), [true, true, false]);
        assert!(directory.join("notes.txt").exists());
    }
}
