//! Loading GGUF files.

use jni::objects::{JObjectArray, JString};
use tenure_formats::gguf::{self, Tensors};

use super::{handles_and_strings, supply, text};
use crate::boundary::natives;
use crate::resources::on_host;

natives!(
    in bridge.NativeFiles:

    fn loadGguf<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        path: JString<'l>,
        tensors: bool,
        map: bool,
        metadata: JObjectArray<'l>,
    ) -> Result<JObjectArray<'l>> {
        let path = text::path(jvm, &path)?;
        let tensors = match (tensors, map) {
            (false, _) => Tensors::Skip,
            (true, false) => Tensors::Read,
            (true, true) => Tensors::Map,
        };
        let contents = on_host(workspace, |cx| gguf::load(cx.allocator(), &path, tensors))?;
        supply().admit(128 * contents.tensors.len())?;
        let formats = contents.tensors.iter().map(|(_, (_, format))| format.map_or(-1, |format| format as i64));
        let formats = jvm.new_longs(&formats.collect::<Vec<_>>())?;
        let (names, arrays): (Vec<_>, _) = contents.tensors.into_iter().map(|(name, (array, _))| (name, array)).unzip();
        jvm.with(|env| {
            let bytes = env.byte_array_from_slice(&contents.metadata)?;
            metadata.set_element(env, 0, &bytes)
        })?;
        handles_and_strings(jvm, arrays, Some(formats), &names)
    }
);
