//! A checkpoint in several safetensors files, with an index that says which holds each array.

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenure_ir::{Result, ensure, error};
use tenure_memory::{Allocator, Array};

use crate::failure::unwritable;
use crate::json::{self, Strings};
use crate::replace::Draft;
use crate::{Named, elements, repeated_name, safetensors};

/// How the name of an index ends.
const SUFFIX: &str = ".safetensors.index.json";

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an index of safetensors files")]
pub struct Index {
    #[serde(skip_deserializing)]
    metadata: Totals,
    /// The name of each array, and that of its shard.
    weight_map: Strings,
}

#[derive(Default, Serialize)]
struct Totals {
    total_size: u64,
}

impl Index {
    pub fn read(reader: impl Read) -> Result<Self> {
        let index: Self = json::parse("index", reader.take(json::MAX_LEN))?;
        if let Some(name) = repeated_name(&index.weight_map.0) {
            return Err(error!(Format, "two arrays are named '{name}'"));
        }
        for (_, shard) in &index.weight_map.0 {
            ensure!(
                stays_inside(shard),
                Format,
                "the shard '{}' is not a file inside the index's folder",
                shard.escape_debug()
            );
        }
        Ok(index)
    }

    /// Has `read` read each shard of the index at `path` once, in the order of their names.
    pub fn each_shard<T>(
        &self,
        path: &Path,
        mut read: impl FnMut(&Path) -> Result<T>,
    ) -> Result<BTreeMap<&str, T>> {
        let shards: BTreeMap<&str, PathBuf> = (self.weight_map.0.iter())
            .map(|(_, shard)| (shard.as_str(), path.with_file_name(shard)))
            .collect();
        (shards.into_iter())
            .map(|(shard, path)| Ok((shard, read(&path).map_err(in_shard(shard))?)))
            .collect()
    }

    /// The arrays that it lists, in its order, out of what `load` finds in each shard.
    pub fn arrays(&self, path: &Path, load: impl Fn(&Path) -> Result<Named>) -> Result<Named> {
        let mut shards =
            self.each_shard(path, |shard| load(shard).map(HashMap::<_, _>::from_iter))?;
        let take = |(name, shard): &(String, String)| {
            let found = shards.get_mut(shard.as_str()).and_then(|found| found.remove_entry(name));
            found.ok_or_else(|| error!(Format, "the shard '{shard}' has no array '{name}'"))
        };
        self.weight_map.0.iter().map(take).collect()
    }
}

/// Judges the name alone. Links are followed, since download caches make every shard one.
fn stays_inside(shard: &str) -> bool {
    !shard.is_empty()
        && !shard.contains(['\\', '\0'])
        && Path::new(shard).components().all(|part| matches!(part, Component::Normal(_)))
}

fn in_shard(name: &str) -> impl FnOnce(tenure_ir::Error) -> tenure_ir::Error {
    move |error| error.about(format_args!("shard '{name}'"))
}

/// Writes the shards and their index, and renames none of them until all are on disk.
pub fn write(
    allocator: Allocator,
    path: &Path,
    arrays: &[(String, Array)],
    metadata: &[(String, String)],
    shard_bytes: u64,
) -> Result<()> {
    let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(SUFFIX));
    let stem = stem.filter(|stem| !stem.contains('\\')).ok_or_else(|| {
        error!(Argument, "the name of an index must end in {SUFFIX}, and have no backslash")
    })?;
    let groups = split(arrays, shard_bytes);
    let (mut drafts, mut weight_map) = (Vec::new(), Strings::default());
    for (number, group) in (1..).zip(&groups) {
        let shard = format!("{stem}-{number:05}-of-{:05}.safetensors", groups.len());
        let draft = Draft::write(&path.with_file_name(&shard), |file| {
            safetensors::write(allocator.into(), file, group, metadata)
        });
        drafts.push(draft.map_err(in_shard(&shard))?);
        weight_map.0.extend(group.iter().map(|(name, _)| (name.clone(), shard.clone())));
    }
    let total_size = arrays.iter().map(|(_, array)| byte_len(array)).sum();
    let index = Index { metadata: Totals { total_size }, weight_map };
    let text = serde_json::to_string_pretty(&index).map_err(unwritable)? + "\n";
    ensure!(
        text.len() as u64 <= json::MAX_LEN,
        Argument,
        "the index would take {} bytes, and the limit is {}",
        text.len(),
        json::MAX_LEN
    );
    drafts.push(Draft::write(path, |file| file.write_all(text.as_bytes()).map_err(unwritable))?);
    drafts.into_iter().try_for_each(Draft::commit)
}

/// Runs of arrays that take `shard_bytes` at most. A larger array has a run to itself.
fn split(arrays: &[(String, Array)], shard_bytes: u64) -> Vec<&[(String, Array)]> {
    let (mut groups, mut start, mut bytes) = (Vec::new(), 0, 0u64);
    for (end, (_, array)) in arrays.iter().enumerate() {
        bytes = bytes.saturating_add(byte_len(array));
        if bytes > shard_bytes && end > start {
            groups.push(&arrays[start..end]);
            (start, bytes) = (end, byte_len(array));
        }
    }
    groups.extend((start < arrays.len()).then(|| &arrays[start..]));
    groups
}

fn byte_len(array: &Array) -> u64 {
    elements::byte_len(array.dtype(), array.layout())
}
