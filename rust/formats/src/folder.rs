//! Finding the file that stands for a checkpoint's folder. Where two could, neither is guessed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tenure_ir::{Result, cancel, ensure, error};

use crate::Supply;
use crate::detect::stem;
use crate::failure::unreadable;
use crate::member::some_of;
use crate::shards::{self, Index};

const SAFETENSORS: &str = ".safetensors";

/// How the names of the candidates end, best first. The later ones are other programs' checkpoints,
/// which are opened so that the error can say what they are.
const ENDINGS: [&[&str]; 5] = [
    &[shards::SUFFIX],
    &[SAFETENSORS],
    &[".npz"],
    &[".index.json"],
    &[".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".h5", ".keras"],
];

/// The folder's index of shards, or else its one model file.
pub fn checkpoint_in(supply: Supply, folder: &Path) -> Result<PathBuf> {
    let (mut best, mut files, mut variants) = (ENDINGS.len(), Vec::new(), Vec::new());
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        cancel::poll(1024);
        let path = entry.map_err(unreadable)?.path();
        if is_index_of_a_variant(&path) {
            variants.push(path);
            supply.admit(size_of_val(&variants[..]))?;
            continue;
        }
        let Some(rank) = rank(&path).filter(|&rank| rank <= best && !path.is_dir()) else {
            continue;
        };
        if rank < best {
            (best, files) = (rank, Vec::new());
        }
        files.push(path);
        supply.admit(size_of_val(&files[..]))?;
    }
    files.sort_unstable();
    match &files[..] {
        [] => Err(error!(
            Format,
            "this folder has no index of shards, no safetensors file and no .npz file. Give the \
             path of the file to load."
        )),
        _ if files.iter().all(|file| is_one_of_several_shards(file)) => {
            index_among(supply, variants, &files)
        }
        [file] => check_for_rival(supply, file).map(|()| file.clone()),
        _ => Err(error!(
            Format,
            "this folder has several checkpoints: {}. Give the path of the one to load.",
            names(&files)
        )),
    }
}

/// Its place in [`ENDINGS`]. Hidden files, such as the `._` twins that macOS leaves, have none.
fn rank(path: &Path) -> Option<usize> {
    let ends = |ending: &&str| stem(path, ending).is_some_and(|stem| !stem.starts_with(b"."));
    ENDINGS.iter().position(|endings| endings.iter().any(ends))
}

/// Whether it is named like `model.safetensors.index.fp16.json`, as Hugging Face names a variant's.
fn is_index_of_a_variant(path: &Path) -> bool {
    let plain = path.with_extension("").with_extension("json");
    stem(path, ".json").is_some() && rank(&plain) == Some(0) && !path.is_dir()
}

/// The one index of a variant, if it accounts for all these shards, which have no plain index.
fn index_among(supply: Supply, mut variants: Vec<PathBuf>, files: &[PathBuf]) -> Result<PathBuf> {
    variants.sort_unstable();
    ensure!(
        variants.len() < 2,
        Format,
        "this folder has several checkpoints: {}. Give the path of the one to load.",
        names(&variants)
    );
    let mut strays = files.to_vec();
    if let Some(variant) = variants.pop() {
        let index = Index::read(supply, File::open(&variant).map_err(unreadable)?)?;
        let listed = index.files();
        strays.retain(|file| !listed.contains(file.file_name().unwrap_or_default()));
        if strays.is_empty() {
            return Ok(variant);
        }
    }
    Err(error!(
        Format,
        "this folder has the shards {}, but not their index, whose name ends in {}. Fetch it too, \
         or give the path of one shard.",
        names(&strays),
        shards::SUFFIX
    ))
}

/// Whether it is named like `model-00001-of-00002.safetensors`.
fn is_one_of_several_shards(file: &Path) -> bool {
    let stem = String::from_utf8_lossy(stem(file, SAFETENSORS).unwrap_or_default());
    stem.rsplit_once("-of-").is_some_and(|(start, count)| {
        start.ends_with(|c: char| c.is_ascii_digit()) && count.parse().is_ok_and(|n: u32| n > 1)
    })
}

/// A model that was saved once whole and once in shards leaves both, and either may be stale.
fn check_for_rival(supply: Supply, index: &Path) -> Result<()> {
    let whole = index.with_extension("").with_extension("");
    if stem(index, shards::SUFFIX).is_some()
        && whole.is_file()
        && let Some(name) = whole.file_name()
    {
        ensure!(
            Index::read(supply, File::open(index).map_err(unreadable)?)?.files().contains(name),
            Format,
            "this folder has several checkpoints: {}. Give the path of the one to load.",
            names(&[whole.clone(), index.into()])
        );
    }
    Ok(())
}

fn names(files: &[PathBuf]) -> String {
    some_of(files.iter().map(|file| file.file_name().unwrap_or_default().display()))
}
