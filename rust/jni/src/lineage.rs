//! Passing on the lineage of values that are computed outside the recording that differentiates them.

use std::sync::Arc;

use jni::objects::JString;
use jni::{jni_sig, jni_str};
use tenure_graph::{Cell, Lineage};
use tenure_ir::Result;
use tenure_memory::Array;

use crate::boundary::Jvm;
use crate::resources::Resource;

/// Notes in each lineage that its value has strayed to the calling thread.
#[inline(always)]
pub(crate) fn stray(jvm: &mut Jvm, lineages: &mut [Lineage]) -> Result<()> {
    if lineages.iter().all(Lineage::is_empty) { Ok(()) } else { stray_all(jvm, lineages) }
}

#[cold]
fn stray_all(jvm: &mut Jvm, lineages: &mut [Lineage]) -> Result<()> {
    let thread: Option<Arc<str>> = jvm.with(|env| {
        let class = jni_str!("dev/tenure/internal/recording/Mode");
        let signature = jni_sig!("()Ljava/lang/String;");
        let name =
            env.call_static_method(class, jni_str!("unpausedThread"), signature, &[])?.l()?;
        let name = env.cast_local::<JString>(name)?;
        (!name.is_null()).then(|| name.try_to_string(env).map(Arc::from)).transpose()
    })?;
    lineages.iter_mut().for_each(|lineage| *lineage = lineage.strayed(thread.as_ref()));
    Ok(())
}

/// A result, in a cell if it has a lineage to keep there.
pub(crate) fn descendant(array: Array, lineage: &Lineage) -> Resource {
    match lineage.in_result(&array) {
        lineage if lineage.is_empty() => Resource::Array(array),
        lineage => Resource::Cell(Cell::descended(array, lineage)),
    }
}

/// As [`descendant`], for results of which the first have these lineages.
pub(crate) fn descendants(
    arrays: Vec<Array>,
    lineages: &[Lineage],
) -> impl ExactSizeIterator<Item = Resource> {
    arrays.into_iter().enumerate().map(|(n, array)| match lineages.get(n) {
        Some(lineage) => descendant(array, lineage),
        None => Resource::Array(array),
    })
}
