//! Running catalogue operations.

use jni::objects::JLongArray;
use smallvec::SmallVec;
use tenure_core::{Value, catalogue};
use tenure_ir::{Result, error};
use tenure_memory::Allocator;

use crate::boundary::natives;
use crate::resources::{Resource, in_workspace, publish};
use crate::transfers;
use crate::words::Words;

natives!(
    fn call<'l>(
        _: &mut Jvm,
        op: i32,
        workspace: i64,
        a: i64,
        b: i64,
        c: i64,
        d: i64,
    ) -> Result<i64> {
        run(op, workspace, Words(&[a, b, c, d]))
    }

    fn callMany<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<i64> {
        run(op, workspace, Words(&transfers::longs(jvm, &words, count)?))
    }
);

fn run(op: i32, workspace: i64, mut words: Words) -> Result<i64> {
    let operation = catalogue::all()
        .get(op as usize)
        .ok_or_else(|| error!(Argument, "there is no operation {op}"))?;
    let mut arguments = SmallVec::<[Value; 6]>::new();
    for param in operation.params {
        arguments.push(words.value(param.kind, param.optional)?);
    }
    let result = in_workspace(workspace, |cx| {
        let result = operation.run(cx, &arguments)?;
        // A view made outside every workspace would outlive the cycle and pin its space.
        if matches!(cx.allocator(), Allocator::Pool(_)) && result.storage().arena().is_some() {
            return cx.duplicate(&result);
        }
        Ok(result)
    })?;
    publish(Resource::Array(result))
}
