//! A checkpoint in several safetensors files, with an index that says which holds each array.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use tenure_ir::{Result, cancel, ensure, error};
use tenure_memory::{Allocator, Array};

use crate::detect::stem;
use crate::failure::{unreadable, unwritable};
use crate::json::{self, Strings};
use crate::member::{Choice, Member};
use crate::replace::{self, Draft};
use crate::supply::Metered;
use crate::{Metadata, Named, Supply, elements, foreign, safetensors};

/// How the name of an index ends.
pub const SUFFIX: &str = ".safetensors.index.json";

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an index of safetensors files")]
struct Document {
    #[serde(skip_deserializing)]
    metadata: Totals,
    weight_map: Option<Strings>,
}

#[derive(Default, Serialize)]
struct Totals {
    total_size: u64,
}

/// The name of each array, and that of its shard.
pub struct Index(Vec<(String, String)>);

impl Index {
    pub fn read(supply: Supply, reader: impl Read) -> Result<Self> {
        let (mut bytes, limit) = (Vec::new(), json::MAX_LEN);
        Metered::new(supply, reader.take(limit + 1)).read_to_end(&mut bytes).map_err(unreadable)?;
        ensure!(
            bytes.len() as u64 <= limit,
            Format,
            "this is JSON of more than {limit} bytes, which is the limit for an index of shards"
        );
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        let document: Document = json::parse(supply, text.as_bytes(), |cause| {
            let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
            let near = &line[line.floor_char_boundary(cause.column().saturating_sub(24))..];
            let near = foreign::excerpt(near);
            error!(Format, "bad JSON for an index of shards: {cause}, near `{near}`")
        })?;
        let Strings(places) = document.weight_map.ok_or_else(|| foreign::json(&text))?;
        for (name, shard) in &places {
            cancel::poll(256);
            let garbled = |text: &&String| is_garbled && text.contains(char::REPLACEMENT_CHARACTER);
            if let Some(text) = [name, shard].into_iter().find(garbled) {
                return Err(error!(
                    Format,
                    "the name '{text}' is not UTF-8. Save the index as UTF-8."
                ));
            }
            ensure!(
                stays_inside(shard),
                Format,
                "the shard '{}' is not a file inside the index's folder",
                shard.escape_debug()
            );
        }
        Ok(Self(places))
    }

    /// The names of its shards, without their folders.
    pub fn files(&self) -> HashSet<&OsStr> {
        self.0.iter().filter_map(|(_, shard)| Path::new(shard).file_name()).collect()
    }

    /// The chosen arrays. `load` is given only the shards that hold any, and each of them once.
    pub fn arrays(
        &self,
        supply: Supply,
        path: &Path,
        choice: Choice,
        load: impl Fn(&Path, Choice) -> Result<Named>,
    ) -> Result<Named> {
        let all = matches!(choice, Choice::All);
        self.gather(supply, choice, |shard, names| {
            load(&path.with_file_name(shard), Choice::Indexed { names, all })
                .map_err(in_shard(shard))
        })
    }

    /// Every array that it lists. Those of a shard that is missing or damaged say so.
    pub fn members(
        &self,
        supply: Supply,
        path: &Path,
        list: impl Fn(&Path) -> Result<Vec<Member>>,
    ) -> Result<Vec<Member>> {
        self.gather(supply, Choice::All, |shard, names| {
            let (found, failure) = match list(&path.with_file_name(shard)) {
                Ok(found) => {
                    (found, error!(Format, "it lacks the array, though the index lists it"))
                }
                Err(failure) => (Vec::new(), failure),
            };
            supply.admit(2 * found.len() * size_of::<(String, Member)>())?;
            let mut found: HashMap<_, _> = (found.into_iter())
                .inspect(|_| cancel::poll(256))
                .map(|member| (member.name.clone(), member))
                .collect();
            supply.collect(names.iter().map(|name| match found.remove(name) {
                Some(member) => Ok(member),
                None => Member::unknown(name, in_shard(shard)(failure.clone())),
            }))
        })
    }

    /// What `read` finds in each shard, in the order of their names.
    pub fn metadata(
        &self,
        supply: Supply,
        path: &Path,
        read: impl Fn(&Path) -> Result<Metadata>,
    ) -> Result<Metadata> {
        let mut metadata = Metadata::new();
        for shard in self.by_shard(supply, &Choice::All.positions(supply, &self.0)?)?.into_keys() {
            cancel::poll(cancel::STEP);
            metadata.extend(read(&path.with_file_name(shard)).map_err(in_shard(shard))?);
            supply.admit(size_of_val(&metadata[..]))?;
        }
        Ok(metadata)
    }

    /// One item for each chosen array, in the order chosen. `read` gives those of one shard.
    fn gather<T>(
        &self,
        supply: Supply,
        choice: Choice,
        read: impl Fn(&str, &[String]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let chosen = choice.positions(supply, &self.0)?;
        let mut found = BTreeMap::new();
        for (shard, positions) in self.by_shard(supply, &chosen)? {
            cancel::poll(cancel::STEP);
            let names = supply.collect(positions.iter().map(|&at| Ok(self.0[at].0.clone())))?;
            found.insert(shard, read(shard, &names)?.into_iter());
        }
        supply.collect(chosen.iter().map(|&at| {
            let item = found.get_mut(self.0[at].1.as_str()).and_then(Iterator::next);
            Ok(item.expect("a shard gives one item for each name"))
        }))
    }

    fn by_shard(&self, supply: Supply, chosen: &[usize]) -> Result<BTreeMap<&str, Vec<usize>>> {
        // At worst, each array has a shard to itself.
        supply.admit(128 * chosen.len())?;
        let mut shards = BTreeMap::<_, Vec<_>>::new();
        for &position in chosen {
            cancel::poll(256);
            shards.entry(self.0[position].1.as_str()).or_default().push(position);
        }
        Ok(shards)
    }
}

/// Judges the name alone. Links are followed, since download caches make every shard one.
fn stays_inside(shard: &str) -> bool {
    let path = Path::new(shard);
    path.file_name().is_some()
        && !shard.contains(['\\', '\0'])
        && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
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
    let supply = Supply::from(allocator);
    let stem = stem(path, SUFFIX).filter(|stem| !stem.contains(&b'\\')).ok_or_else(|| {
        error!(Argument, "the name of an index must end in {SUFFIX}, and have no backslash")
    })?;
    let stem = as_text(stem);
    supply.admit(arrays.iter().map(|(name, _)| 160 + name.len() + stem.len()).sum())?;
    let groups = split(arrays, shard_bytes);
    let (mut drafts, mut weight_map) = (Vec::new(), Strings::default());
    for (number, group) in (1..).zip(&groups) {
        let shard = format!("{stem}-{number:05}-of-{:05}.safetensors", groups.len());
        let draft = Draft::write(&path.with_file_name(&shard), |file| {
            safetensors::write(supply, file, group, metadata)
        });
        drafts.push(draft.map_err(in_shard(&shard))?);
        weight_map.0.extend(group.iter().map(|(name, _)| (name.clone(), shard.clone())));
    }
    let total_size = arrays.iter().map(|(_, array)| byte_len(array)).sum();
    let index = Document { metadata: Totals { total_size }, weight_map: Some(weight_map) };
    let mut text = json::print(supply, |text| serde_json::to_writer_pretty(text, &index))?;
    text.push(b'\n');
    ensure!(
        text.len() as u64 <= json::MAX_LEN,
        Argument,
        "the index would take {} bytes, and the limit is {}",
        text.len(),
        json::MAX_LEN
    );
    drafts.push(Draft::write(path, |file| file.write_all(&text).map_err(unwritable))?);
    replace::commit_all(drafts)
}

/// A file's name as JSON can hold it. A byte that is not UTF-8 becomes `%E9` or the like.
fn as_text(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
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
