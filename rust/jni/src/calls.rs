//! Running catalogue operations.

use jni::objects::JLongArray;

use tenure_core::catalogue::{self, Operation};
use tenure_core::{Context, Value};
use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Array};

use crate::boundary::natives;
use crate::resources::{Resource, array, deliver, in_workspace, publish};
use crate::transfers;
use crate::words::{Eager, Words};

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
        decode_and_run(op, workspace, Words(&[a, b, c, d], Eager))
    }

    fn callMany<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<i64> {
        decode_and_run(op, workspace, Words(&transfers::longs(jvm, &words, count)?, Eager))
    }

    fn callForList<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<JLongArray<'l>> {
        let words = transfers::longs(jvm, &words, count)?;
        let results = decoded(op, Words(&words, Eager), |operation, arguments| {
            in_workspace(workspace, |cx| settle_all(cx, operation.run_all(cx, arguments)?))
        });
        deliver(jvm, results?)
    }
);

pub(crate) fn operation(number: i32) -> Result<&'static Operation> {
    catalogue::all()
        .get(number as usize)
        .copied()
        .ok_or_else(|| error!(Argument, "there is no operation {number}"))
}

#[inline(always)]
fn decoded<T>(
    op: i32,
    mut words: Words<Eager>,
    then: impl FnOnce(&Operation, &[Value]) -> Result<T>,
) -> Result<T> {
    let operation = operation(op)?;
    let mut few = [const { Value::Absent }; 4];
    let mut many = Vec::new();
    let arguments = few.get_mut(..operation.params.len()).unwrap_or_else(|| {
        many.resize(operation.params.len(), Value::Absent);
        &mut many
    });
    for (slot, param) in arguments.iter_mut().zip(operation.params) {
        words.read(param.kind, param.optional, slot)?;
    }
    then(operation, arguments)
}

fn decode_and_run(op: i32, workspace: i64, words: Words<Eager>) -> Result<i64> {
    decoded(op, words, |operation, arguments| run(operation, workspace, arguments))
}

#[inline(always)]
fn run(operation: &Operation, workspace: i64, arguments: &[Value]) -> Result<i64> {
    publish(Resource::Array(in_workspace(
        workspace,
        #[inline(always)]
        |cx| settle(cx, operation.run(cx, arguments)?),
    )?))
}

/// A view made outside every workspace would outlive the cycle and pin its space, so it is copied.
#[inline(always)]
fn settle(cx: Context, result: Array) -> Result<Array> {
    let strays = matches!(cx.allocator(), Allocator::Pool(_)) && result.storage().arena().is_some();
    if strays { cx.duplicate(&result) } else { Ok(result) }
}

pub(crate) fn settle_all(cx: Context, results: Vec<Array>) -> Result<Vec<Array>> {
    results.into_iter().map(|result| settle(cx, result)).collect()
}
