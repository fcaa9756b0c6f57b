//! Symbols: making, running, printing, saving and loading them.

use std::io::Read;
use std::sync::Arc;

use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use tenure_formats::{self as formats, Supply, stream};
use tenure_graph::{Cell, Declared, Lineage, Operator, Symbol};
use tenure_ir::Result;
use tenure_memory::Allocator;
use tenure_onnx::decode;
use tenure_ops::Context;

use crate::boundary::{Jvm, natives};
use crate::calls::settle_all;
use crate::devices;
use crate::files::{self, Strings, handles_and_strings, longs_and_strings, strings};
use crate::lineage::{descendants, stray};
use crate::operators::adopt_all;
use crate::pipe::{beside, through};
use crate::pool::POOL;
use crate::recordings::recording;
use crate::resources::{self, Resource, cells, deliver, in_workspace, publish, wrong_kind};

natives!(
    fn extract<'l>(
        jvm: &mut Jvm,
        from: i64,
        input_names: Strings<'l>,
        inputs: JLongArray<'l>,
        output_names: Strings<'l>,
        outputs: JLongArray<'l>,
    ) -> Result<i64> {
        let (inputs, outputs) =
            (named(jvm, &input_names, &inputs)?, named(jvm, &output_names, &outputs)?);
        let symbol = Symbol::extract(&*recording(from)?, &inputs, &outputs);
        publish(Resource::Symbol(symbol.map_err(|error| error.about("symbol"))?.into()))
    }

    fn symbolNames<'l>(jvm: &mut Jvm, handle: i64, outputs: bool) -> Result<JObjectArray<'l>> {
        let symbol = symbol(handle)?;
        longs_and_strings(jvm, &[], if outputs { symbol.outputs() } else { symbol.inputs() })
    }

    fn symbolInputs<'l>(jvm: &mut Jvm, handle: i64) -> Result<JLongArray<'l>> {
        let symbol = symbol(handle)?;
        let mut numbers = vec![symbol.is_random().into()];
        for Declared { dtype, sizes, .. } in symbol.declared_inputs() {
            numbers.extend([dtype as i64, sizes.as_ref().map_or(-1, |sizes| sizes.len() as i64)]);
            numbers.extend(sizes.iter().flatten().map(|size| size.map_or(-1, |size| size as i64)));
        }
        jvm.new_longs(&numbers)
    }

    fn symbolConstants<'l>(jvm: &mut Jvm, handle: i64) -> Result<JObjectArray<'l>> {
        let (symbol, cx) = (symbol(handle)?, Context::new(Allocator::Pool(&POOL)));
        let constants = settle_all(cx, symbol.constants().cloned().collect())?;
        handles_and_strings(jvm, constants, None, symbol.constant_names())
    }

    fn symbolWithInputs<'l>(jvm: &mut Jvm, handle: i64, names: Strings<'l>) -> Result<i64> {
        let made = symbol(handle)?.with_inputs(&POOL, &strings(jvm, &names)?);
        publish(Resource::Symbol(made.map_err(|error| error.about("withInputs"))?.into()))
    }

    fn symbolWithConstants<'l>(
        jvm: &mut Jvm,
        handle: i64,
        names: Strings<'l>,
        values: JLongArray<'l>,
    ) -> Result<i64> {
        let values =
            named(jvm, &names, &values)?.into_iter().map(|(name, x)| Ok((name, x.read()?)));
        let made = symbol(handle)?.with_constants(&POOL, &values.collect::<Result<Vec<_>>>()?);
        publish(Resource::Symbol(made.map_err(|error| error.about("withConstants"))?.into()))
    }

    fn symbolTo<'l>(_: &mut Jvm, handle: i64, device: i32) -> Result<i64> {
        let moved = symbol(handle)?.to(&POOL, devices::decode(device.into())?)?;
        publish(Resource::Symbol(moved.into()))
    }

    fn symbolText<'l>(jvm: &mut Jvm, handle: i64, dot: bool) -> Result<JString<'l>> {
        let symbol = symbol(handle)?;
        POOL.admit(symbol.text_bytes())?;
        jvm.with(|env| env.new_string(if dot { symbol.to_dot() } else { symbol.to_string() }))
    }

    fn runSymbol<'l>(
        jvm: &mut Jvm,
        handle: i64,
        workspace: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let inputs = resources::operand_handles(jvm, &inputs, i32::MAX)?;
        let mut lineages = vec![Lineage::default(); inputs.len()];
        let inputs = (inputs.into_iter().zip(&mut lineages))
            .map(|(input, lineage)| resources::operand(input, lineage))
            .collect::<Result<_>>()?;
        let symbol = symbol(handle)?;
        let results =
            in_workspace(workspace, |cx| settle_all(cx, symbol.run(cx.allocator(), inputs)?))?;
        if !lineages.iter().all(Lineage::is_empty) {
            lineages = symbol.inherit(lineages);
            stray(jvm, &mut lineages)?;
        }
        deliver(jvm, descendants(results, &lineages))
    }

    fn replaySymbol<'l>(
        jvm: &mut Jvm,
        handle: i64,
        into: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let inputs = cells(jvm, &inputs)?;
        deliver(jvm, symbol(handle)?.replay(&*recording(into)?, &inputs)?)
    }

    fn saveSymbol<'l>(jvm: &mut Jvm, handle: i64, path: JString<'l>) -> Result<()> {
        let (path, allocator) = (files::path(jvm, &path)?, Allocator::Pool(&POOL));
        let (arrays, metadata) = symbol(handle)?.to_contents(allocator, decode)?;
        formats::save_safetensors(allocator, &path, &arrays, &metadata)
    }

    fn loadSymbol<'l>(jvm: &mut Jvm, path: JString<'l>, bound: JObjectArray<'l>) -> Result<i64> {
        let (path, allocator) = (files::path(jvm, &path)?, Allocator::Pool(&POOL));
        let contents = formats::load_safetensors(allocator, &path)?;
        let symbol = Symbol::from_contents(allocator, contents, decode, &adopt_all(jvm, &bound)?);
        publish(Resource::Symbol(symbol.map_err(|error| error.about(path.display()))?.into()))
    }

    fn writeSymbol<'l>(jvm: &mut Jvm, handle: i64, target: JObject<'l>) -> Result<()> {
        let symbol = symbol(handle)?;
        through(jvm, &target, 0, |supply, mut pipe| {
            let (arrays, metadata) =
                supply.retrying(|allocator| symbol.to_contents(allocator, decode))?;
            stream::save_safetensors(supply, &mut pipe, &arrays, &metadata)
        })
    }

    fn readSymbol<'l>(
        jvm: &mut Jvm,
        name: JString<'l>,
        source: JObject<'l>,
        bound: JObjectArray<'l>,
    ) -> Result<i64> {
        read_with(jvm, &name, &source, &bound, |supply, pipe, bound| {
            let contents = stream::load_safetensors(supply, pipe)?;
            supply.retrying(|allocator| {
                Symbol::from_contents(allocator, contents.clone(), decode, bound)
            })
        })
    }
);

/// Publishes the symbol that `read` takes from the stream `source`, which errors call `name`.
pub(crate) fn read_with<'l>(
    jvm: &mut Jvm<'l>,
    name: &JString<'l>,
    source: &JObject<'l>,
    bound: &JObjectArray<'l>,
    read: impl FnOnce(Supply, &mut dyn Read, &[Arc<dyn Operator>]) -> Result<Symbol>,
) -> Result<i64> {
    let (name, bound) = (jvm.string(name)?, adopt_all(jvm, bound)?);
    let symbol = through(jvm, source, 0, |supply, mut pipe| read(supply, &mut pipe, &bound));
    let symbol = Resource::Symbol(symbol.map_err(|error| error.about(name))?.into());
    beside(jvm, source, |_| publish(symbol.clone()))
}

pub(crate) fn symbol(handle: i64) -> Result<Arc<Symbol>> {
    resources::with(handle, |resource| match resource {
        Resource::Symbol(symbol) => Ok(symbol.clone()),
        _ => Err(wrong_kind()),
    })
}

fn named(jvm: &mut Jvm, names: &Strings, handles: &JLongArray) -> Result<Vec<(String, Cell)>> {
    Ok(strings(jvm, names)?.into_iter().zip(cells(jvm, handles)?).collect())
}
