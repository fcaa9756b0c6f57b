//! Loading GGUF files.

use jni::objects::{JObjectArray, JString};
use tenure_formats::gguf::{self, Item, Tensors};

use super::{handles_and_strings, supply, text};
use crate::boundary::natives;
use crate::resources::on_host;

natives!(
    in bridge.NativeFiles:

    fn loadGguf<'l>(jvm: &mut Jvm, workspace: i64, path: JString<'l>, tensors: bool, map: bool) -> Result<JObjectArray<'l>> {
        let path = text::path(jvm, &path)?;
        let tensors = match (tensors, map) {
            (false, _) => Tensors::Skip,
            (true, false) => Tensors::Read,
            (true, true) => Tensors::Map,
        };
        let contents = on_host(workspace, |cx| gguf::load(cx.allocator(), &path, tensors))?;
        supply().admit(128 * (contents.tensors.len() + contents.metadata.len()))?;
        let (mut arrays, mut numbers, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        for (name, (array, format)) in contents.tensors {
            arrays.push(array);
            numbers.push(format.map_or(-1, |format| format as i64));
            texts.push(name);
        }
        for item in contents.metadata {
            match item {
                Item::Whole(number) => numbers.extend([i64::from(number > i64::MAX.into()), number as i64]),
                Item::Float(number) => numbers.extend([2, number.to_bits() as i64]),
                Item::Flag(flag) => numbers.extend([3, flag.into()]),
                Item::List(len) => numbers.extend([4, len as i64]),
                Item::Text(text) => {
                    numbers.push(5);
                    texts.push(text);
                }
            }
        }
        let numbers = jvm.new_longs(&numbers)?;
        handles_and_strings(jvm, arrays, Some(numbers), &texts)
    }
);
