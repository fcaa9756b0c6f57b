//! First and second derivatives of every operation, against finite differences in `float64`.
//!
//! Each case gives shapes and settings. Its float arrays are replaced by noise, on which a kink is
//! unlikely to be met, and the slope is compared along one random direction. Forward derivatives must
//! give the same slope as backward ones.

use std::collections::{BTreeMap, BTreeSet};

use tenure_graph::{Cell, Mode, Recording};
use tenure_ir::{DType, Device, ErrorKind, Number, Result};
use tenure_ops::{Context, Generator, ParamKind, Value, catalogue};

use super::decode::Expected;
use super::graphs::{aliases, record, record_case};
use super::load;
use crate::plain::{self, Plain};
use crate::views::View;
use crate::{DEVICE, SPARING, without_leaks};

/// The operations that take an array and give floats, and whose gradient is always zero.
const FLAT: &[&str] = &[
    "ceil",
    "floor",
    "floor_divide",
    "full_like",
    "ones_like",
    "round",
    "spacing",
    "stop_gradient",
    "tree_ensemble",
    "trunc",
    "zeros_like",
];

/// Those that take arrays, but give no float or take none.
const DISCRETE: &[&str] = &[
    "all",
    "allclose",
    "any",
    "argmax",
    "argmin",
    "argpartition",
    "argsort",
    "argwhere",
    "array_equal",
    "bernoulli",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "categorical",
    "conv2d_integer",
    "count_nonzero",
    "dequantize",
    "dim_of",
    "equal",
    "flatnonzero",
    "greater",
    "greater_equal",
    "isclose",
    "isfinite",
    "isin",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "less",
    "less_equal",
    "lexsort",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "matmul_integer",
    "matrix_rank",
    "nonzero",
    "not_equal",
    "one_hot",
    "quantize",
    "ravel_multi_index",
    "searchsorted",
    "shape_of",
    "signbit",
    "unravel_index",
];

/// The cases of one operation that are tried, spread evenly over all that it has.
const MOST_CASES: usize = 80;

pub type Function<'a> = &'a dyn Fn(&Recording, &[Cell]) -> Result<Vec<Cell>>;

#[test]
fn every_gradient_matches_finite_differences() {
    let mut by_operation = BTreeMap::<_, Vec<_>>::new();
    for (place, mut case) in load() {
        let small = case.arrays.iter().all(|x| x.bits.len() <= 2000);
        let runs = *DEVICE == Device::Cpu || !case.subject.may_factorize();
        if small && runs && matches!(case.expected, Expected::Arrays(_)) && !case.arrays.is_empty()
        {
            // What only moves elements about has its cases in integers.
            if !case.arrays.iter().any(|x| x.dtype.is_inexact()) {
                case.arrays[0] = Plain::noise(DType::Float64, &case.arrays[0].shape, 0);
            }
            by_operation.entry(case.subject.name()).or_default().push((place, case));
        }
    }
    by_operation.remove("stop_gradient");
    by_operation.remove("tree_ensemble");
    // These divide by numbers so small that every difference spans many steps of the result.
    by_operation
        .entry("floor_divide")
        .or_default()
        .retain(|(place, _)| !place.contains("promotion"));
    let (mut sloped, mut failures) = (BTreeSet::new(), Vec::new());
    let mut note =
        |name: &'static str, place: &str, outcome: std::result::Result<bool, String>| match outcome
        {
            Ok(has_slope) => {
                sloped.extend(has_slope.then_some(if name == "set" { "set_at" } else { name }))
            }
            Err(why) => failures.push(format!("{place}: {name}: {why}")),
        };
    for (&name, cases) in &by_operation {
        for (seed, (place, case)) in (0..).zip(
            cases
                .iter()
                .step_by(cases.len().div_ceil(if *SPARING { 2 } else { MOST_CASES }).max(1)),
        ) {
            // These have just a first derivative, as docs/gradients.md says.
            let is_once = ["pinv", "lstsq"].contains(&name) && case.arrays[0].dtype.is_complex();
            let f = |recording: &Recording, cells: &[Cell]| record_case(recording, case, cells);
            note(name, place, check(&f, &case.arrays, seed, if is_once { 1 } else { 2 }));
        }
    }
    for (name, setting) in [("dropout", Number::Float(0.3)), ("shuffled", Number::Int(1))] {
        let draw = |recording: &Recording, x: &[Cell]| {
            let arguments = vec![
                Value::Generator(Generator::new(1)),
                Value::Array(x[0].describe()),
                Value::Number(setting),
            ];
            record(recording, catalogue::find(name).unwrap(), arguments, x)
        };
        note(name, "a draw", check(&draw, &[Plain::noise(DType::Float64, &[3, 5], 0)], 0, 2));
    }
    let choose = |recording: &Recording, x: &[Cell]| {
        let (from, replace) = (Value::Array(x[0].describe()), Value::Number(Number::Bool(true)));
        let (generator, shape) = (Value::Generator(Generator::new(1)), Value::List([7][..].into()));
        record(
            recording,
            catalogue::find("choice").unwrap(),
            vec![generator, from, shape, replace, Value::Absent],
            x,
        )
    };
    note("choice", "a draw", check(&choose, &[Plain::noise(DType::Complex128, &[3, 5], 0)], 0, 2));
    // Two arrays of noise have nothing in common.
    let meet = |recording: &Recording, x: &[Cell]| {
        let arguments = vec![Value::Array(x[0].describe()); 2];
        record(
            recording,
            catalogue::find("intersect1d").unwrap(),
            arguments,
            &[x[0].clone(), x[0].clone()],
        )
    };
    note("intersect1d", "one array", check(&meet, &[Plain::noise(DType::Float64, &[5], 0)], 0, 2));
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));

    let takes_array =
        |kind| matches!(kind, ParamKind::Array | ParamKind::Arrays | ParamKind::Operand);
    let unchecked: Vec<_> = (catalogue::all().iter())
        .filter(|operation| operation.params.iter().any(|param| takes_array(param.kind)))
        .map(|operation| operation.name())
        .filter(|name| sloped.contains(name) == (FLAT.contains(name) || DISCRETE.contains(name)))
        .collect();
    assert!(
        !super::tries_everything() || unchecked.is_empty(),
        "{unchecked:?} have no slope in any case, or are listed as having none"
    );
}

/// Says whether any slope was not zero.
fn check(
    f: Function,
    arrays: &[Plain],
    seed: u32,
    orders: usize,
) -> std::result::Result<bool, String> {
    let mut has_slope = false;
    // Between them, these suit every function's domain. The last makes matrices positive definite.
    for (low, high, diagonal) in
        [(-0.9, 0.9, 0.0), (0.1, 0.9, 0.0), (1.1, 3.0, 0.0), (-0.9, 0.9, 1.5)]
    {
        let fresh = |(n, x): (u32, &Plain)| {
            let (dtype, parts) = (x.dtype.promote(DType::Float64), plain::parts(x.dtype));
            let (noise, columns) = (
                Plain::noise(dtype, &x.shape, 100 * seed + n),
                x.shape.last().map_or(1, |&n| n.max(1)),
            );
            let on_diagonal = |i: usize| {
                x.shape.len() > 1 && i / columns % x.shape[x.shape.len() - 2] == i % columns
            };
            let value = |i| {
                low + (high - low) * noise.at(i)
                    + if on_diagonal(i / parts) { diagonal * columns as f64 } else { 0.0 }
            };
            if x.dtype.is_inexact() { Plain::from_fn(dtype, &x.shape, value) } else { x.clone() }
        };
        let (point, view) = (
            Vec::from_iter((0..).zip(arrays).map(fresh)),
            View::ALL[seed as usize % View::ALL.len()],
        );
        let first = |recording: &Recording, x: &[Cell]| gradient(f, recording, x);
        for (order, f) in (1..=orders).zip([f, &first]) {
            match without_leaks(|cx| compare(cx, f, &point, view)) {
                Ok(Ok(slope)) => has_slope |= slope != 0.0,
                Ok(Err(why)) => {
                    return Err(format!(
                        "derivative {order} from {low} to {high} on {view:?}: {why}"
                    ));
                }
                // The noise is outside the domain, or the operation says that it has no gradient.
                Err(error)
                    if matches!(error.kind(), ErrorKind::Argument | ErrorKind::DType)
                        || error.to_string().contains("no gradient") =>
                {
                    break;
                }
                // A window that is nearly all padding cannot be written out.
                Err(error) if error.to_string().contains("too many elements") => break,
                Err(error) => return Err(error.to_string()),
            }
        }
    }
    Ok(has_slope)
}

fn is_wide(cell: &Cell) -> bool {
    cell.describe().dtype().to_real() == DType::Float64
}

/// Fixed noise.
fn direction(dtype: DType, shape: &[usize], seed: usize) -> Plain {
    let noise = Plain::noise(dtype, shape, 7000 + seed as u32);
    Plain::from_fn(dtype, shape, |i| 2.0 * noise.at(i) - 1.0)
}

/// The `float64` outputs of `f`, and those of its inputs that they can be differentiated by.
fn watch(f: Function, recording: &Recording, inputs: &[Cell]) -> Result<[Vec<Cell>; 2]> {
    let watched = inputs.iter().map(|x| recording.watch(x)).collect::<Result<Vec<_>>>()?;
    let copies = aliases(recording, &watched)?;
    Ok([f(recording, &copies)?, watched].map(|all| all.into_iter().filter(is_wide).collect()))
}

/// A [`direction`] like each of `arrays`.
fn directions(arrays: &[Cell], seed: usize) -> Vec<Cell> {
    let like = |(n, x): (usize, &Cell)| {
        let along = direction(x.describe().dtype(), x.describe().shape(), seed + n);
        Cell::new(View::Dense.of(crate::context(), &along))
    };
    arrays.iter().enumerate().map(like).collect()
}

/// For each float input, the gradient of the `float64` outputs of `f`, each weighted by a [`direction`].
pub fn gradient(f: Function, recording: &Recording, inputs: &[Cell]) -> Result<Vec<Cell>> {
    let [outputs, watched] = watch(f, recording, inputs)?;
    recording.gradients(&outputs, &directions(&outputs, 0), &watched)
}

/// The slope of each `float64` output of `f`, as each float input moves along a [`direction`].
fn tangent(f: Function, recording: &Recording, inputs: &[Cell]) -> Result<Vec<Cell>> {
    let [outputs, watched] = watch(f, recording, inputs)?;
    recording.tangents(&outputs, &directions(&watched, 50), &watched)
}

/// The slope along a direction, if all three ways of finding it agree.
fn compare(
    cx: Context,
    f: Function,
    point: &[Plain],
    view: View,
) -> Result<std::result::Result<f64, String>> {
    let run = |f: Function, point: &[Plain]| {
        let recording = Recording::new(cx.allocator().pool(), Mode::Gradient);
        let inputs: Vec<_> = point.iter().map(|x| Cell::new(view.of(cx, x))).collect();
        let outputs: Vec<_> = f(&recording, &inputs)?.into_iter().filter(is_wide).collect();
        Ok::<_, tenure_ir::Error>(Vec::from_iter(recording.settle(&outputs)?.iter().map(Plain::of)))
    };
    let along = |arrays: &[Plain], seed: usize| -> Vec<f64> {
        let terms = |(n, x): (usize, &Plain)| {
            Vec::from_iter(
                x.values()
                    .into_iter()
                    .zip(direction(x.dtype, &x.shape, seed + n).values())
                    .map(|(x, d)| x * d),
            )
        };
        arrays.iter().enumerate().flat_map(terms).collect()
    };
    let moved = |by: f64| -> Result<Vec<f64>> {
        let mut floats = 50..;
        let shift = |x: &Plain| match x
            .dtype
            .is_inexact()
            .then(|| direction(x.dtype, &x.shape, floats.next().unwrap()))
        {
            Some(direction) => {
                Plain::from_fn(x.dtype, &x.shape, |i| x.at(i) + by * direction.at(i))
            }
            None => x.clone(),
        };
        Ok(along(&run(f, &Vec::from_iter(point.iter().map(shift)))?, 0))
    };
    let size: f64 = moved(0.0)?.iter().map(|term| term.abs()).sum();
    if !size.is_finite() {
        return Ok(Ok(0.0));
    }
    let terms = along(&run(&|recording, x| gradient(f, recording, x), point)?, 50);
    let (slope, scale) =
        (terms.iter().sum::<f64>(), terms.iter().map(|term| term.abs()).sum::<f64>());
    match run(&|recording, x| tangent(f, recording, x), point) {
        Ok(tangents) => {
            let terms = along(&tangents, 0);
            let (forward, size) =
                (terms.iter().sum::<f64>(), terms.iter().map(|x| x.abs()).sum::<f64>());
            let agrees = (forward - slope).abs() <= 1e-9 * (scale + size) + 1e-12;
            if !agrees {
                return Ok(Err(format!("the gradient gives {slope}, and jvp gives {forward}")));
            }
        }
        Err(error) if error.to_string().contains("too many elements") => return Err(error),
        Err(error) => return Ok(Err(format!("there is a gradient, but jvp fails: {error}"))),
    }
    let mut estimates = Vec::new();
    for step in [1e-5, 1e-7] {
        let estimate =
            moved(step)?.iter().zip(moved(-step)?).map(|(a, b)| a - b).sum::<f64>() / (2.0 * step);
        if (estimate - slope).abs() <= 1e-6 * scale + 1e-14 * size / step + 1e-10 {
            return Ok(Ok(slope));
        }
        estimates.push(estimate);
    }
    Ok(Err(format!("the gradient gives {slope}, and differences give {estimates:?}")))
}
