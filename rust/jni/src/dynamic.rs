//! Calls by name, and sizes and integers that are arrays.

use heck::ToLowerCamelCase;
use jni::objects::{JObjectArray, JString};
use tenure_graph::{Guard, Recorder};
use tenure_ir::{Result, error};
use tenure_ops::ParamKind;
use tenure_ops::catalogue::{self, Operation, Param};

use crate::boundary::natives;
use crate::files::longs_and_strings;
use crate::resources::{self, Resource, cell};

natives!(in bridge.NativeCalls:
    fn signature<'l>(jvm: &mut Jvm, name: JString<'l>) -> Result<JObjectArray<'l>> {
        let name = jvm.string(&name)?;
        let mut all = catalogue::all().iter().zip(0..);
        let Some((operation, number)) = all.find(|(x, _)| x.java_name() == name) else {
            return Ok(JObjectArray::default());
        };
        let optional = operation.params.iter().map(|param| param.optional.into());
        let numbers = [number, operation.gives_list().into()].into_iter().chain(optional);
        let numbers = jvm.new_longs(&numbers.collect::<Vec<_>>())?;
        let strings = |Param { name, kind, default, .. }: &Param| {
            [name.to_lower_camel_case(), format!("{kind:?}"), default.unwrap_or("").to_owned()]
        };
        let strings: Vec<_> = operation.params.iter().flat_map(strings).collect();
        longs_and_strings(jvm, &[numbers], &strings)
    }

    fn guardIfOwn<'l>(_: &mut Jvm, trace: i64, array: i64, axes: i64, size: bool) -> Result<()> {
        let resource = |handle| resources::with(handle, |resource| Ok(resource.clone()));
        // Its own thread may have ended the trace, and then it does not matter.
        if let (Ok(Resource::Recording(trace)), Resource::Cell(cell)) =
            (resource(trace), resource(array)?)
        {
            trace.guard_if_own(&cell, Guard { axes: axes as u64, size });
        }
        Ok(())
    }
);

/// Reads the `words` that follow a recorded call's arguments. Each three are the position of an
/// argument or -1 for the index, a part of it or -1 for the whole, and an array of its integers.
pub(crate) fn read_integers(
    call: &mut Recorder,
    operation: &Operation,
    words: &[i64],
) -> Result<()> {
    for &[position, part, handle] in words.as_chunks().0 {
        let index = || operation.params.iter().position(|param| param.kind == ParamKind::Indices);
        let position = usize::try_from(position).ok().or_else(index);
        let position = position.filter(|&n| n < operation.params.len());
        let position = position.ok_or_else(|| error!(Argument, "there is no such argument"))?;
        call.integers(position, part.try_into().ok(), &cell(handle)?)?;
    }
    Ok(())
}
