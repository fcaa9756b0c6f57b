//! A compiled function gives the bits that eager code does, whatever its scalars hold.

use tenure_graph::{Compiled, Scalar};
use tenure_ir::{DType, ErrorKind, Number, Result};
use tenure_memory::Array;
use tenure_ops::catalogue::{self, Operation, Param};
use tenure_ops::{Context, ParamKind, Selector, Value};

use super::{Call, array, int, left_out, list};
use crate::plain::Plain;
use crate::{SPARING, without_leaks};

const INF: f64 = f64::INFINITY;

/// Each scalar holds these in turn. The one just above 2 is 2 in any narrower dtype.
const FLOATS: [f64; 14] = [
    0.3,
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    2.000_000_001,
    3.0,
    1.003,
    65_536.0,
    1e-9,
    -INF,
    f64::NAN,
];
const INTS: [i64; 8] = [3, 0, 1, -1, 2, 300, 2049, 16_777_217];

fn elements(dtype: DType) -> Vec<f64> {
    if !dtype.is_float() {
        return vec![0.0, 1.0, 2.0, -1.0, 3.0, 100.0];
    }
    let noise = Plain::noise(DType::Float64, &[24], 1).values().into_iter().map(|x| x * 100.0);
    [0.0, -0.0, 1.0, -1.0, 0.3, INF, -INF, f64::NAN].into_iter().chain(noise).collect()
}

fn takes_scalar(param: &Param) -> bool {
    matches!(param.written, "Operand" | "Number")
}

/// A call whose arrays are of `dtype`, as far as they can be.
fn sample(cx: Context, operation: &'static Operation, dtype: DType) -> Call {
    let values = elements(dtype);
    let positions = || array(cx, DType::Int64, &[values.len()], &[0.0, 5.0, 2.0, 5.0]);
    let argument = |param: &Param| match (param.name, param.kind) {
        ("condition", _) => array(cx, DType::Float32, &[values.len()], &[1.0, 0.0, 0.0]),
        ("indices", _) => positions(),
        ("sorter", _) => Value::Absent,
        ("positions", _) => int(1),
        ("coefficients", _) => array(cx, dtype, &[3], &[0.3, -2.0, 1.0]),
        ("x", _) if operation.name() == "fill_diagonal" => array(cx, dtype, &[3, 3], &values),
        (_, ParamKind::Array | ParamKind::Operand) => array(cx, dtype, &[values.len()], &values),
        (_, ParamKind::DType) => Value::DType(dtype),
        (_, ParamKind::Indices) => {
            let Value::Array(positions) = positions() else { unreachable!() };
            Value::Indices(vec![Selector::Array(positions)])
        }
        _ => left_out(param)
            .unwrap_or_else(|| if param.kind == ParamKind::Number { int(4) } else { list(&[3]) }),
    };
    Call { operation, arguments: operation.params.iter().map(argument).collect() }
}

/// Whether the size of the result would follow the number, and be too large for a quick test.
fn is_too_large(operation: &Operation, number: Number) -> bool {
    let size = number.to_f64().abs();
    ["arange", "repeat"].contains(&operation.name()) && (size > 300.0 || size == 1e-9)
}

fn outcome(results: Result<Vec<Array>>) -> std::result::Result<Plain, ErrorKind> {
    results.map(|results| Plain::of(&results[0])).map_err(|error| error.kind())
}

/// Gives the differences, and counts the calls that had an answer.
fn differences(
    cx: Context,
    call: impl Fn() -> Call,
    positions: &[usize],
    numbers: &[Number],
    answered: &mut usize,
) -> Vec<String> {
    let (function, scalar) = (Compiled::new(false), Scalar::new(numbers[0]));
    let scalars = Vec::from_iter(positions.iter().map(|&position| (position, &scalar)));
    let operation = call().operation;
    let difference = |&number: &Number| {
        scalar.set(number);
        let mut plain = call();
        positions.iter().for_each(|&n| plain.arguments[n] = Value::Number(number));
        let (eager, compiled) = (plain.eager(cx), call().through(cx, &function, &scalars));
        let why = match (outcome(compiled), outcome(eager)) {
            (Ok(got), Ok(want)) => {
                *answered += 1;
                got.check(&want, 0).err()?
            }
            (Err(got), Err(want)) if got == want => return None,
            (got, want) => format!("it fails with {:?}, want {:?}", got.err(), want.err()),
        };
        Some(format!("{number} at {positions:?}: {why}"))
    };
    numbers
        .iter()
        .filter(|&&number| !is_too_large(operation, number))
        .filter_map(difference)
        .collect()
}

#[test]
fn every_operation_that_takes_a_scalar_is_the_same_compiled() {
    let kinds = [&FLOATS.map(Number::Float)[..], &INTS.map(Number::Int)];
    let mut failures = Vec::new();
    for (turn, &operation) in catalogue::all().iter().enumerate() {
        let params = operation.params;
        let all = Vec::from_iter((0..params.len()).filter(|&n| takes_scalar(&params[n])));
        let mut choices = Vec::from_iter(all.iter().map(|&n| vec![n]));
        // No method takes a number for each of its arrays.
        if all.len() > 1 && all[0] > 0 {
            choices.push(all.clone());
        }
        let mut trials =
            Vec::from_iter(DType::REAL.into_iter().flat_map(|x| kinds.map(|n| (x, n))));
        // An emulated device compiles a kernel for each dtype and each position.
        if *SPARING {
            trials = vec![(DType::REAL[9 + turn % 4], kinds[0]), (DType::Int64, kinds[1])];
            choices.drain(..choices.len().saturating_sub(1));
        }
        let mut answered = 0;
        for (dtype, numbers) in trials {
            for positions in &choices {
                let found = without_leaks(|cx| {
                    differences(
                        cx,
                        || sample(cx, operation, dtype),
                        positions,
                        numbers,
                        &mut answered,
                    )
                });
                failures.extend(
                    found.iter().map(|why| format!("{} of {dtype}, {why}", operation.name())),
                );
            }
        }
        assert!(all.is_empty() || answered > 0, "no sample suits {}", operation.name());
    }
    assert!(failures.is_empty(), "{} differ:\n{}", failures.len(), failures.join("\n"));
}
