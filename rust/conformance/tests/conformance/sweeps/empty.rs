//! An empty array is answered at once, however long its other axes and however large a count.
//!
//! A loop over such an axis would not end, and an array as long as one could not be allocated.

use std::panic::{self, AssertUnwindSafe};

use tenure_ir::{DType, ErrorKind, Index};
use tenure_ops::catalogue::{self, Operation, Param};
use tenure_ops::{Context, ParamKind, Selector, Value};

use super::{Call, array, float, int, left_out, list};
use crate::{SPARING, without_leaks};

const LONG: usize = 1 << 50;

/// A call on arrays of `shape`, in which every axis is `axis` and every other integer is `count`.
fn sample(
    cx: Context,
    operation: &'static Operation,
    shape: &[usize],
    axis: i64,
    count: Option<i64>,
) -> Call {
    let empty = |dtype| {
        let Value::Array(seed) = array(cx, dtype, &[], &[0.0]) else { unreachable!() };
        seed.view(seed.layout().broadcast_to(shape).unwrap())
    };
    let argument = |param: &Param| match (param.name, param.kind) {
        ("indices" | "labels", _) => Value::Array(empty(DType::Int64)),
        ("repeats", _) => int(count.unwrap_or(2)),
        ("q", _) => float(0.5),
        ("axis" | "source" | "first", _) => int(axis),
        ("subscripts", _) => Value::Text("...i,...i->...".into()),
        ("mode", _) if operation.name() == "pad" => Value::Text("edge".into()),
        ("widths", _) => {
            list(&Vec::from_iter(shape.iter().flat_map(|&size| [i64::from(size > 0); 2])))
        }
        (_, ParamKind::Array | ParamKind::Operand) if !param.optional => {
            Value::Array(empty(DType::Float32))
        }
        (_, ParamKind::Arrays) => Value::Arrays(vec![empty(DType::Float32); 2]),
        (_, ParamKind::Axes) => list(&[axis]),
        (_, ParamKind::Sizes) => list(&Vec::from_iter(shape.iter().map(|&size| size as i64))),
        (_, ParamKind::Indices) => Value::Indices(vec![Selector::Basic(Index::Ellipsis)]),
        (_, ParamKind::DType) => Value::DType(DType::Float32),
        (_, ParamKind::Int | ParamKind::Long) if count.is_some() => int(count.unwrap_or(0)),
        (_, kind) => left_out(param)
            .unwrap_or_else(|| if kind == ParamKind::Pair { list(&[1]) } else { int(1) }),
    };
    Call { operation, arguments: operation.params.iter().map(argument).collect() }
}

#[test]
fn no_operation_walks_or_allocates_along_an_axis_of_an_empty_array() {
    let shapes =
        |n| [vec![n, 0], vec![0, n], vec![n, 0, 0], vec![2, n, 0], vec![0, 2, n], vec![n, 0, 2, 2]];
    let takes_array = |operation: &&Operation| {
        let kinds = [ParamKind::Array, ParamKind::Arrays, ParamKind::Operand, ParamKind::Sizes];
        operation.params.iter().any(|param| kinds.contains(&param.kind))
    };
    let mut failures = Vec::new();
    for operation in catalogue::all().iter().copied().filter(takes_array) {
        for (short, long) in shapes(3).iter().zip(shapes(LONG)).take(if *SPARING { 1 } else { 6 }) {
            for (axis, count) in
                [(0, None), (1, None), (0, Some(i32::MAX.into())), (1, Some(i32::MAX.into()))]
            {
                let check = || {
                    without_leaks(|cx| {
                        let is_empty = (sample(cx, operation, short, axis, None).eager(cx))
                            .is_ok_and(|results| results.iter().all(|x| x.size() == 0));
                        let error = sample(cx, operation, &long, axis, count).eager(cx).err()?;
                        let is_short =
                            matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::TooLarge);
                        (is_empty && is_short).then(|| error.to_string())
                    })
                };
                let why = panic::catch_unwind(AssertUnwindSafe(check))
                    .unwrap_or(Some("it panicked".into()));
                failures.extend(why.map(|why| {
                    format!("{} of {long:?}, {axis}, {count:?}: {why}", operation.name())
                }));
            }
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn differences_of_no_elements_have_the_shape_that_is_left() {
    without_leaks(|cx| {
        let call =
            sample(cx, catalogue::find("diff").unwrap(), &[LONG, 0], 0, Some(i32::MAX.into()));
        for results in [call.eager(cx), call.compiled(cx)] {
            assert_eq!(results.unwrap()[0].shape(), [LONG - i32::MAX as usize, 0]);
        }
    });
}
