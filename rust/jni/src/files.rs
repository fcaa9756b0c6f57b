//! Loading and saving arrays, by path or through a pipe that `name` stands for in errors.

mod gguf;
mod tables;
mod text;

use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use tenure_formats::{self as formats, Member, Metadata, Named, Supply, stream};
use tenure_ir::{Result, cancel};
use tenure_memory::{Allocator, Array};

pub(crate) use self::text::{Strings, path, strings};
use crate::boundary::{Jvm, natives};
use crate::devices::fetch;
use crate::pipe::{beside, through};
use crate::pool::POOL;
use crate::primitives;
use crate::resources::{self, Resource, Undelivered, on_host, publish};

natives!(
    in bridge.NativeFiles:

    fn load<'l>(jvm: &mut Jvm, workspace: i64, path: JString<'l>, map: bool) -> Result<i64> {
        let path = text::path(jvm, &path)?;
        let load = if map { formats::map } else { formats::load };
        publish(Resource::Array(on_host(workspace, |cx| load(cx.allocator(), &path))?))
    }

    fn loadAll<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        path: JString<'l>,
        names: Strings<'l>,
        map: bool,
    ) -> Result<JObjectArray<'l>> {
        let (path, names) = (text::path(jvm, &path)?, names_if_any(jvm, &names)?);
        let arrays = on_host(workspace, |cx| match (&names, map) {
            (None, false) => formats::load_all(cx.allocator(), &path),
            (None, true) => formats::map_all(cx.allocator(), &path),
            (Some(names), false) => formats::load_named(cx.allocator(), &path, names),
            (Some(names), true) => formats::map_named(cx.allocator(), &path, names),
        });
        deliver(jvm, &arrays?, &[])
    }

    fn list<'l>(jvm: &mut Jvm, path: JString<'l>) -> Result<JObjectArray<'l>> {
        let path = text::path(jvm, &path)?;
        describe(jvm, formats::list(Allocator::Pool(&POOL), &path)?)
    }

    fn loadMetadata<'l>(jvm: &mut Jvm, path: JString<'l>) -> Result<JObjectArray<'l>> {
        let path = text::path(jvm, &path)?;
        flatten(jvm, formats::load_metadata(Allocator::Pool(&POOL), &path)?)
    }

    fn save<'l>(jvm: &mut Jvm, path: JString<'l>, handle: i64) -> Result<()> {
        let (path, array) = (text::path(jvm, &path)?, resources::array(handle)?);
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
            (text::path(jvm, &path)?, fetch_all(&named(jvm, &names, &handles)?)?);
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
            (text::path(jvm, &path)?, fetch_all(&named(jvm, &names, &handles)?)?);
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
        let array = Resource::Array(array.map_err(|error| error.about(name))?);
        beside(jvm, &source, |_| publish(array.clone()))
    }

    fn readAll<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        name: JString<'l>,
        source: JObject<'l>,
        names: Strings<'l>,
    ) -> Result<JObjectArray<'l>> {
        let name = jvm.string(&name)?;
        let names = beside(jvm, &source, |jvm| names_if_any(jvm, &names))?;
        let arrays = through(jvm, &source, workspace, |supply, mut pipe| match &names {
            None => stream::load_all(supply, &mut pipe),
            Some(names) => stream::load_named(supply, &mut pipe, names),
        });
        let arrays = arrays.map_err(|error| error.about(name))?;
        beside(jvm, &source, |jvm| deliver(jvm, &arrays, &[]))
    }

    fn readList<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        source: JObject<'l>,
    ) -> Result<JObjectArray<'l>> {
        let name = jvm.string(&name)?;
        let members = through(jvm, &source, 0, |supply, mut pipe| stream::list(supply, &mut pipe));
        describe(jvm, members.map_err(|error| error.about(name))?)
    }

    fn readMetadata<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        source: JObject<'l>,
    ) -> Result<JObjectArray<'l>> {
        let name = jvm.string(&name)?;
        let metadata =
            through(jvm, &source, 0, |supply, mut pipe| stream::load_metadata(supply, &mut pipe));
        flatten(jvm, metadata.map_err(|error| error.about(name))?)
    }

    fn write<'l>(jvm: &mut Jvm, name: JString<'l>, target: JObject<'l>, handle: i64) -> Result<()> {
        let name = jvm.string(&name)?;
        let array = beside(jvm, &target, |_| resources::array(handle))?;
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
        let name = jvm.string(&name)?;
        let arrays = beside(jvm, &target, |jvm| named(jvm, &names, &handles))?;
        let metadata = beside(jvm, &target, |jvm| {
            (!metadata.is_null()).then(|| pairs(jvm, &metadata)).transpose()
        })?;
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

/// For lists that no pipe can make room for.
fn supply() -> Supply<'static> {
    Allocator::Pool(&POOL).into()
}

fn fetch_all(arrays: &Named) -> Result<Named> {
    supply().collect(arrays.iter().map(|(name, array)| Ok((name.clone(), fetch(array)?))))
}

fn names_if_any(jvm: &mut Jvm, names: &Strings) -> Result<Option<Vec<String>>> {
    (!names.is_null()).then(|| strings(jvm, names)).transpose()
}

/// A `long[]` with the dtype, the rank and the sizes of each member, where -1 stands for none.
/// The name, the stored dtype and the problem of each follow it.
fn describe<'l>(jvm: &mut Jvm<'l>, members: Vec<Member>) -> Result<JObjectArray<'l>> {
    let count = |member: &Member| 2 + member.shape.as_ref().map_or(0, Vec::len);
    let count = members.iter().map(count).sum();
    supply().admit(count * size_of::<i64>())?;
    let mut numbers = Vec::with_capacity(count);
    let texts = supply().collect(members.into_iter().map(|member| {
        numbers.push(member.dtype.as_ref().map_or(-1, |&dtype| dtype as i64));
        numbers.push(member.shape.as_ref().map_or(-1, |shape| shape.len() as i64));
        numbers.extend(member.shape.iter().flatten().map(|&size| size as i64));
        let problem = member.dtype.err().map(|cause| cause.to_string()).unwrap_or_default();
        Ok([member.name, member.stored_dtype, problem])
    }))?;
    let numbers = jvm.new_longs(&numbers)?;
    longs_and_strings(jvm, &[numbers], texts.as_flattened())
}

/// A `long[]` of new handles, followed by the name of each, and then by any `warnings`.
fn deliver<'l>(jvm: &mut Jvm<'l>, arrays: &Named, warnings: &[String]) -> Result<JObjectArray<'l>> {
    supply().admit(arrays.iter().map(|named| size_of_val(named) + named.0.len()).sum())?;
    let (mut texts, arrays): (Vec<_>, Vec<_>) = arrays.iter().cloned().unzip();
    texts.extend_from_slice(warnings);
    handles_and_strings(jvm, arrays, None, &texts)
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
pub(crate) fn flatten<'l>(jvm: &mut Jvm<'l>, metadata: Metadata) -> Result<JObjectArray<'l>> {
    let pairs = supply().collect(metadata.into_iter().map(|pair| Ok(<[String; 2]>::from(pair))))?;
    longs_and_strings(jvm, &[], pairs.as_flattened())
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
            cancel::poll(64 + string.len());
            let string = env.new_string(string)?;
            result.set_element(env, slot, &string)?;
            env.delete_local_ref(string);
        }
        Ok(result)
    })
}

fn named(jvm: &mut Jvm, names: &Strings, handles: &JLongArray) -> Result<Named> {
    let handles = primitives::longs(jvm, handles, i32::MAX)?;
    let named = strings(jvm, names)?.into_iter().zip(handles);
    supply().collect(named.map(|(name, handle)| Ok((name, resources::array(handle)?))))
}

/// Undoes [`flatten`].
fn pairs(jvm: &mut Jvm, flat: &Strings) -> Result<Metadata> {
    let mut flat = strings(jvm, flat)?;
    let pairs = flat.as_chunks_mut::<2>().0.iter_mut();
    supply().collect(pairs.map(|pair| Ok(std::mem::take(pair).into())))
}
