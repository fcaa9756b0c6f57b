//! Running catalogue operations.

use jni::objects::JLongArray;
use tenure_graph::Lineage;
use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Array};
use tenure_ops::catalogue::{self, Operation};
use tenure_ops::{Context, Value};

use crate::arrays::set_from_words;
use crate::boundary::{Jvm, natives};
use crate::lineage::{descendant, stray};
use crate::pool::POOL;
use crate::resources::{
    Resource, deliver, in_workspace, operand, operand_handles, publish_admitted,
};
use crate::words::{Eager, Words};

natives!(
    fn callOnTwo<'l>(jvm: &mut Jvm, op: i32, workspace: i64, a: i64, b: i64) -> Result<i64> {
        let mut lineage = Lineage::default();
        let (a, b) = (operand(a, &mut lineage)?, operand(b, &mut lineage)?);
        run(jvm, operation(op)?, workspace, &[Value::Array(a), Value::Array(b)], &lineage)
    }

    fn call<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        a: i64,
        b: i64,
        c: i64,
        d: i64,
    ) -> Result<i64> {
        decode_and_run(jvm, op, workspace, &[a, b, c, d])
    }

    fn callMany<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<i64> {
        let words = operand_handles(jvm, &words, count)?;
        decode_and_run(jvm, op, workspace, &words)
    }

    fn callForList<'l>(
        jvm: &mut Jvm,
        op: i32,
        workspace: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<JLongArray<'l>> {
        let words = operand_handles(jvm, &words, count)?;
        decoded(op, &words, |operation, arguments, lineage| {
            let lineage = passed_on(jvm, operation, lineage)?;
            let results =
                in_workspace(workspace, |cx| settle_all(cx, operation.run_all(cx, arguments)?))?;
            deliver(jvm, results.into_iter().map(|result| descendant(result, &lineage)))
        })
    }
);

natives!(
    in bridge.NativeCalls:

    fn callWide<'l>(
        jvm: &mut Jvm, op: i32, workspace: i64,
        w0: i64, w1: i64, w2: i64, w3: i64, w4: i64, w5: i64, w6: i64, w7: i64,
        w8: i64, w9: i64, w10: i64, w11: i64, w12: i64, w13: i64, w14: i64, w15: i64,
    ) -> Result<i64> {
        let words = [w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15];
        match op {
            -1 => set_from_words(jvm, &words).map(|()| 0),
            _ => decode_and_run(jvm, op, workspace, &words),
        }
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
    words: &[i64],
    then: impl FnOnce(&Operation, &[Value], &Lineage) -> Result<T>,
) -> Result<T> {
    let (operation, mut words) = (operation(op)?, Words(words, Eager::default()));
    let mut few = [const { Value::Absent }; 4];
    let mut many = Vec::new();
    let arguments = few.get_mut(..operation.params.len()).unwrap_or_else(|| {
        many.resize(operation.params.len(), Value::Absent);
        &mut many
    });
    for (slot, param) in arguments.iter_mut().zip(operation.params) {
        words.read(param.kind, param.optional, slot)?;
    }
    then(operation, arguments, &words.1.0)
}

fn decode_and_run(jvm: &mut Jvm, op: i32, workspace: i64, words: &[i64]) -> Result<i64> {
    decoded(op, words, |operation, arguments, lineage| {
        run(jvm, operation, workspace, arguments, lineage)
    })
}

#[inline(always)]
fn run(
    jvm: &mut Jvm,
    operation: &Operation,
    workspace: i64,
    arguments: &[Value],
    lineage: &Lineage,
) -> Result<i64> {
    POOL.admit(0)?;
    let result = in_workspace(
        workspace,
        #[inline(always)]
        |cx| settle(cx, operation.run(cx, arguments)?),
    )?;
    publish_admitted(match lineage.is_empty() {
        true => Resource::Array(result),
        false => descendant(result, &passed_on(jvm, operation, lineage)?),
    })
}

/// What the results of an eager operation inherit from operands with this `lineage`.
#[inline(never)]
fn passed_on(jvm: &mut Jvm, operation: &Operation, lineage: &Lineage) -> Result<Lineage> {
    let mut inherited = Lineage::default();
    if !lineage.is_empty() && operation.passes_gradients() {
        inherited.join(lineage);
        stray(jvm, std::slice::from_mut(&mut inherited))?;
    }
    Ok(inherited)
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
