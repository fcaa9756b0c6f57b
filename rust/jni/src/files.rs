//! Loading and saving arrays, by path or through a pipe that `name` stands for in errors.

use std::path::PathBuf;

use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use tenure_formats::{self as formats, Metadata, Named, stream};
use tenure_ir::Result;
use tenure_memory::{Allocator, Array};

use crate::boundary::{Jvm, natives};
use crate::devices::fetch;
use crate::memory::POOL;
use crate::pipe::through;
use crate::resources::{self, Resource, Undelivered, on_host, publish};
use crate::transfers;

pub(crate) type Strings<'l> = JObjectArray<'l, JString<'l>>;

natives!(
    in NativeFiles:

    fn load<'l>(jvm: &mut Jvm, workspace: i64, path: JString<'l>, map: bool) -> Result<i64> {
        let path = PathBuf::from(jvm.string(&path)?);
        let load = if map { formats::map } else { formats::load };
        publish(Resource::Array(on_host(workspace, |cx| load(cx.allocator(), &path))?))
    }

    fn loadAll<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        path: JString<'l>,
        map: bool,
    ) -> Result<JObjectArray<'l>> {
        let path = PathBuf::from(jvm.string(&path)?);
        let load = if map { formats::map_all } else { formats::load_all };
        deliver(jvm, on_host(workspace, |cx| load(cx.allocator(), &path))?)
    }

    fn loadMetadata<'l>(jvm: &mut Jvm, path: JString<'l>) -> Result<JObjectArray<'l>> {
        let path = PathBuf::from(jvm.string(&path)?);
        flatten(jvm, formats::load_metadata(&path)?)
    }

    fn save<'l>(jvm: &mut Jvm, path: JString<'l>, handle: i64) -> Result<()> {
        let (path, array) = (PathBuf::from(jvm.string(&path)?), resources::array(handle)?);
        formats::save(Allocator::Pool(&POOL), &path, &fetch(&array)?)
    }

    fn saveAll<'l>(
        jvm: &mut Jvm,
        path: JString<'l>,
        names: Strings<'l>,
        handles: JLongArray<'l>,
        metadata: Strings<'l>,
    ) -> Result<()> {
        let (path, arrays) =
            (PathBuf::from(jvm.string(&path)?), fetch_all(&named(jvm, &names, &handles)?)?);
        let allocator = Allocator::Pool(&POOL);
        if metadata.is_null() {
            formats::save_npz(allocator, &path, &arrays)
        } else {
            formats::save_safetensors(allocator, &path, &arrays, &pairs(jvm, &metadata)?)
        }
    }

    fn saveSharded<'l>(
        jvm: &mut Jvm,
        path: JString<'l>,
        names: Strings<'l>,
        handles: JLongArray<'l>,
        metadata: Strings<'l>,
        shard_bytes: i64,
    ) -> Result<()> {
        let (path, arrays) =
            (PathBuf::from(jvm.string(&path)?), fetch_all(&named(jvm, &names, &handles)?)?);
        let metadata = pairs(jvm, &metadata)?;
        formats::save_sharded(Allocator::Pool(&POOL), &path, &arrays, &metadata, shard_bytes as u64)
    }

    fn read<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        name: JString<'l>,
        source: JObject<'l>,
    ) -> Result<i64> {
        let name = jvm.string(&name)?;
        let array =
            through(jvm, &source, workspace, |supply, mut pipe| stream::load(supply, &mut pipe));
        publish(Resource::Array(array.map_err(|error| error.about(name))?))
    }

    fn readAll<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        name: JString<'l>,
        source: JObject<'l>,
    ) -> Result<JObjectArray<'l>> {
        let name = jvm.string(&name)?;
        let arrays = through(jvm, &source, workspace, |supply, mut pipe| {
            stream::load_all(supply, &mut pipe)
        });
        deliver(jvm, arrays.map_err(|error| error.about(name))?)
    }

    fn readMetadata<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        source: JObject<'l>,
    ) -> Result<JObjectArray<'l>> {
        let name = jvm.string(&name)?;
        let metadata = through(jvm, &source, 0, |_, mut pipe| stream::load_metadata(&mut pipe));
        flatten(jvm, metadata.map_err(|error| error.about(name))?)
    }

    fn write<'l>(jvm: &mut Jvm, name: JString<'l>, target: JObject<'l>, handle: i64) -> Result<()> {
        let (name, array) = (jvm.string(&name)?, resources::array(handle)?);
        through(jvm, &target, 0, |supply, mut pipe| {
            stream::save(supply, &mut pipe, &supply.retrying(|_| fetch(&array))?)
        })
        .map_err(|error| error.about(name))
    }

    fn writeAll<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        target: JObject<'l>,
        names: Strings<'l>,
        handles: JLongArray<'l>,
        metadata: Strings<'l>,
    ) -> Result<()> {
        let (name, arrays) = (jvm.string(&name)?, named(jvm, &names, &handles)?);
        let metadata = (!metadata.is_null()).then(|| pairs(jvm, &metadata)).transpose()?;
        let result = through(jvm, &target, 0, |supply, mut pipe| {
            let arrays = supply.retrying(|_| fetch_all(&arrays))?;
            match &metadata {
                Some(metadata) => stream::save_safetensors(supply, &mut pipe, &arrays, metadata),
                None => stream::save_npz(supply, &mut pipe, &arrays),
            }
        });
        result.map_err(|error| error.about(name))
    }
);

fn fetch_all(arrays: &Named) -> Result<Named> {
    arrays.iter().map(|(name, array)| Ok((name.clone(), fetch(array)?))).collect()
}

/// A `long[]` of new handles, followed by the name of each.
fn deliver<'l>(jvm: &mut Jvm<'l>, arrays: Named) -> Result<JObjectArray<'l>> {
    let (names, arrays): (Vec<_>, Vec<_>) = arrays.into_iter().unzip();
    handles_and_strings(jvm, arrays, None, &names)
}

/// As [`longs_and_strings`], where the first `long[]` has new handles for `arrays`.
pub(crate) fn handles_and_strings<'l>(
    jvm: &mut Jvm<'l>,
    arrays: Vec<Array>,
    second: Option<JLongArray<'l>>,
    strings: &[String],
) -> Result<JObjectArray<'l>> {
    let handles = Undelivered::publish(arrays)?;
    let numbers: Vec<_> = [handles.to_java(jvm)?].into_iter().chain(second).collect();
    longs_and_strings(jvm, &numbers, strings).inspect(|_| handles.delivered())
}

/// Each key, followed by its value.
fn flatten<'l>(jvm: &mut Jvm<'l>, metadata: Metadata) -> Result<JObjectArray<'l>> {
    let strings: Vec<_> = metadata.into_iter().flat_map(<[String; 2]>::from).collect();
    longs_and_strings(jvm, &[], &strings)
}

/// An `Object[]` of each `long[]`, followed by each string.
pub(crate) fn longs_and_strings<'l>(
    jvm: &mut Jvm<'l>,
    numbers: &[JLongArray<'l>],
    strings: &[String],
) -> Result<JObjectArray<'l>> {
    jvm.with(|env| {
        let result =
            JObjectArray::<JObject>::new(env, numbers.len() + strings.len(), JObject::null())?;
        numbers
            .iter()
            .enumerate()
            .try_for_each(|(slot, longs)| result.set_element(env, slot, longs))?;
        for (slot, string) in (numbers.len()..).zip(strings) {
            let string = env.new_string(string)?;
            result.set_element(env, slot, &string)?;
            env.delete_local_ref(string);
        }
        Ok(result)
    })
}

pub(crate) fn strings(jvm: &mut Jvm, array: &Strings) -> Result<Vec<String>> {
    jvm.with(|env| {
        (0..array.len(env)?)
            .map(|n| env.with_local_frame(2, |env| array.get_element(env, n)?.try_to_string(env)))
            .collect()
    })
}

fn named(jvm: &mut Jvm, names: &Strings, handles: &JLongArray) -> Result<Named> {
    let handles = transfers::longs(jvm, handles, i32::MAX)?;
    (strings(jvm, names)?.into_iter().zip(handles))
        .map(|(name, handle)| Ok((name, resources::array(handle)?)))
        .collect()
}

/// Undoes [`flatten`].
fn pairs(jvm: &mut Jvm, flat: &Strings) -> Result<Metadata> {
    Ok(strings(jvm, flat)?.as_chunks::<2>().0.iter().cloned().map(Into::into).collect())
}
