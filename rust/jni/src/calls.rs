//! Running catalogue operations.

use jni::objects::JLongArray;

use tenure_core::Value;
use tenure_core::catalogue::{self, Operation};
use tenure_ir::{Result, error};
use tenure_memory::Allocator;

use crate::boundary::natives;
use crate::resources::{Resource, array, in_workspace, publish};
use crate::transfers;
use crate::words::Words;

natives!(
    fn callOnTwo<'l>(_: &mut Jvm, op: i32, workspace: i64, a: i64, b: i64) -> Result<i64> {
        let (a, b) = (array(a)?, array(b)?);
        run(operation(op)?, workspace, &[Value::Array(a), Value::Array(b)])
    }

    fn call<'l>(
        _: &mut Jvm,
        op: i32,
        workspace: i64,
        a: i64,
        b: i64,
        c: i64,
        d: i64,
    ) -> Result<i64> {
        decode_and_run(operation(op)?, workspace, Words(&[a, b, c, d]))
    }

    fn callMany<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<i64> {
        decode_and_run(operation(op)?, workspace, Words(&transfers::longs(jvm, &words, count)?))
    }
);

fn operation(number: i32) -> Result<&'static Operation> {
    catalogue::all()
        .get(number as usize)
        .copied()
        .ok_or_else(|| error!(Argument, "there is no operation {number}"))
}

fn decode_and_run(operation: &Operation, workspace: i64, mut words: Words) -> Result<i64> {
    let mut few = [const { Value::Absent }; 4];
    let mut many = Vec::new();
    let arguments = few.get_mut(..operation.params.len()).unwrap_or_else(|| {
        many.resize(operation.params.len(), Value::Absent);
        &mut many
    });
    for (slot, param) in arguments.iter_mut().zip(operation.params) {
        words.read(param.kind, param.optional, slot)?;
    }
    run(operation, workspace, arguments)
}

#[inline(always)]
fn run(operation: &Operation, workspace: i64, arguments: &[Value]) -> Result<i64> {
    let result = in_workspace(workspace, |cx| {
        let result = operation.run(cx, arguments)?;
        // A view made outside every workspace would outlive the cycle and pin its space.
        if matches!(cx.allocator(), Allocator::Pool(_)) && result.storage().arena().is_some() {
            return cx.duplicate(&result);
        }
        Ok(result)
    })?;
    publish(Resource::Array(result))
}
