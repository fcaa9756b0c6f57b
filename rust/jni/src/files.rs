//! Loading and saving arrays.

use std::path::PathBuf;

use jni::objects::{JLongArray, JObject, JObjectArray, JString};

use crate::boundary::natives;
use crate::resources::{self, Resource, Undelivered, in_workspace, publish};
use crate::transfers;

natives!(
    fn load<'l>(jvm: &mut Jvm, workspace: i64, path: JString<'l>) -> Result<i64> {
        let path = PathBuf::from(jvm.string(&path)?);
        publish(Resource::Array(in_workspace(workspace, |cx| {
            tenure_formats::load(cx.allocator(), &path)
        })?))
    }

    fn loadAll<'l>(jvm: &mut Jvm, workspace: i64, path: JString<'l>) -> Result<JObjectArray<'l>> {
        let path = PathBuf::from(jvm.string(&path)?);
        let arrays = in_workspace(workspace, |cx| tenure_formats::load_all(cx.allocator(), &path))?;
        let handles = Undelivered::publish(arrays.iter().map(|(_, array)| array.clone()))?;
        let java_handles = handles.to_java(jvm)?;
        let result = jvm.with(|env| {
            let result = JObjectArray::<JObject>::new(env, arrays.len() + 1, JObject::null())?;
            result.set_element(env, 0, &java_handles)?;
            for (slot, (name, _)) in (1..).zip(&arrays) {
                let name = env.new_string(name)?;
                result.set_element(env, slot, &name)?;
                env.delete_local_ref(name);
            }
            Ok(result)
        })?;
        handles.delivered();
        Ok(result)
    }

    fn save<'l>(jvm: &mut Jvm, path: JString<'l>, handle: i64) -> Result<()> {
        let (path, array) = (PathBuf::from(jvm.string(&path)?), resources::array(handle)?);
        in_workspace(0, |cx| tenure_formats::save(cx.allocator(), &path, &array))
    }

    fn saveAll<'l>(
        jvm: &mut Jvm,
        path: JString<'l>,
        names: JObjectArray<'l, JString<'l>>,
        handles: JLongArray<'l>,
    ) -> Result<()> {
        let path = PathBuf::from(jvm.string(&path)?);
        let mut arrays = Vec::new();
        for (n, handle) in transfers::longs(jvm, &handles, i32::MAX)?.into_iter().enumerate() {
            let name = jvm.with(|env| {
                env.with_local_frame(2, |env| names.get_element(env, n)?.try_to_string(env))
            })?;
            arrays.push((name, resources::array(handle)?));
        }
        in_workspace(0, |cx| tenure_formats::save_all(cx.allocator(), &path, &arrays))
    }
);
