//! Loading and saving ONNX models.

use jni::objects::{JObject, JObjectArray, JString};
use tenure_memory::Allocator;
use tenure_onnx as onnx;

use crate::boundary::natives;
use crate::files::{self, longs_and_strings};
use crate::operators::adopt_all;
use crate::pipe::through;
use crate::pool::POOL;
use crate::resources::{Resource, publish};
use crate::symbols::{read_with, symbol};

natives!(
    in bridge.NativeFiles:

    fn loadOnnx<'l>(jvm: &mut Jvm, path: JString<'l>, bound: JObjectArray<'l>) -> Result<i64> {
        let (path, bound) = (files::path(jvm, &path)?, adopt_all(jvm, &bound)?);
        let symbol = onnx::load(Allocator::Pool(&POOL), &path, &bound)?;
        publish(Resource::Symbol(symbol.into()))
    }

    fn readOnnx<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        source: JObject<'l>,
        bound: JObjectArray<'l>,
    ) -> Result<i64> {
        read_with(jvm, &name, &source, &bound, onnx::read)
    }

    fn saveOnnx<'l>(jvm: &mut Jvm, path: JString<'l>, handle: i64) -> Result<()> {
        onnx::save(Allocator::Pool(&POOL), &files::path(jvm, &path)?, &*symbol(handle)?)
    }

    fn writeOnnx<'l>(jvm: &mut Jvm, target: JObject<'l>, handle: i64) -> Result<()> {
        let symbol = symbol(handle)?;
        through(jvm, &target, 0, |supply, mut pipe| onnx::write(supply, &mut pipe, &symbol))
    }

    fn onnxLabels<'l>(jvm: &mut Jvm, handle: i64) -> Result<JObjectArray<'l>> {
        longs_and_strings(jvm, &[], &onnx::labels(&*symbol(handle)?))
    }

    fn onnxMetadata<'l>(jvm: &mut Jvm, handle: i64) -> Result<JObjectArray<'l>> {
        files::flatten(jvm, onnx::metadata(&*symbol(handle)?))
    }
);
