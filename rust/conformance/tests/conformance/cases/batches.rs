//! Every operation, and its gradient, under `vmap` against a loop over the examples.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tenure_graph::{Cell, Construct, Mode, Recording};
use tenure_ir::{DType, Device, ErrorKind, Result};
use tenure_ops::Context;

use super::decode::Expected;
use super::gradients::{Function, gradient};
use super::graphs::{aliases, record_case};
use super::load;
use crate::plain::{self, Plain};
use crate::views::View;
use crate::{DEVICE, SPARING, without_leaks};

/// The operations in which the elements of some operand decide a shape.
const SHAPED_BY_ELEMENTS: &[&str] = &[
    "add_at",
    "argwhere",
    "bincount",
    "delete",
    "flatnonzero",
    "get",
    "insert",
    "intersect1d",
    "ix",
    "nonzero",
    "one_hot",
    "repeat",
    "set",
    "setdiff1d",
    "union1d",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
];

/// The cases of one operation that are tried, spread evenly over all that it has.
const MOST_CASES: usize = 24;

#[test]
fn every_operation_gives_for_a_batch_what_it_gives_in_a_loop() {
    let mut by_operation = BTreeMap::<_, Vec<_>>::new();
    for (place, case) in load() {
        let small = case.arrays.iter().all(|x| x.bits.len() <= 2000);
        let runs = *DEVICE == Device::Cpu || !case.subject.may_factorize();
        if small && runs && matches!(case.expected, Expected::Arrays(_)) && !case.arrays.is_empty()
        {
            by_operation.entry(case.subject.name()).or_default().push((place, case));
        }
    }
    let (mut refused, mut compared, mut failures) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (&name, cases) in by_operation.iter().step_by(if *SPARING { 6 } else { 1 }) {
        let step = cases.len().div_ceil(if *SPARING { 1 } else { MOST_CASES });
        for (seed, (place, case)) in cases.iter().step_by(step).enumerate() {
            let f = |recording: &Recording, cells: &[Cell]| record_case(recording, case, cells);
            let slope = |recording: &Recording, cells: &[Cell]| gradient(&f, recording, cells);
            let wide = Vec::from_iter(case.arrays.iter().map(widened));
            // Small examples lie in another order once there are more of them than they have elements.
            let (size, view) = ([3, 19][seed % 2], View::ALL[seed / 2 % View::ALL.len()]);
            let alone = (0..wide.len().min(4)).filter(|_| wide.len() > 1).map(Some);
            for only in alone.chain([None]) {
                for (what, f, arrays) in
                    [("", &f as Function, &case.arrays), ("gradient of ", &slope, &wide)]
                {
                    match without_leaks(|cx| compare(cx, f, arrays, only, size, view)) {
                        Outcome::Same => drop(compared.insert(name)),
                        Outcome::Refused => drop(refused.insert(name)),
                        Outcome::Undefined => (),
                        Outcome::Differs(why) => failures.push(format!(
                            "{place}: {what}{name}, for {size} of {only:?} on {view:?}: {why}"
                        )),
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
    if super::tries_everything() {
        assert_eq!(Vec::from_iter(refused.iter().copied()), SHAPED_BY_ELEMENTS);
        by_operation.retain(|name, _| !compared.contains(name) && !refused.contains(name));
        assert!(by_operation.is_empty(), "{:?} were never compared", by_operation.keys());
    }
}

enum Outcome {
    Same,
    /// A shape depends on an example's elements.
    Refused,
    /// The loop itself fails.
    Undefined,
    Differs(String),
}

fn widened(x: &Plain) -> Plain {
    let dtype = x.dtype.promote(DType::Float64);
    if x.dtype.is_inexact() { Plain::from_fn(dtype, &x.shape, |i| x.at(i)) } else { x.clone() }
}

/// Example `n` like `x`. Floats are scaled, and others change places, so that most stay in their domain.
fn example(x: &Plain, n: usize) -> Plain {
    let mut varied = x.clone();
    if x.dtype.is_inexact() {
        varied = Plain::from_fn(x.dtype, &x.shape, |i| x.at(i) * (1.0 - n as f64 / 32.0));
    } else if !x.bits.is_empty() {
        varied.bits.rotate_left(n % x.bits.len());
    }
    varied
}

fn stacked(examples: &[Plain]) -> Plain {
    let bits = examples.iter().flat_map(|x| x.bits.iter().copied()).collect();
    Plain {
        dtype: examples[0].dtype,
        shape: [&[examples.len()], &examples[0].shape[..]].concat(),
        bits,
    }
}

/// Maps `f` over `size` examples of `only` one of its arrays, or of all.
fn compare(
    cx: Context,
    f: Function,
    arrays: &[Plain],
    only: Option<usize>,
    size: usize,
    view: View,
) -> Outcome {
    let is_mapped = |n: &usize| only.is_none_or(|only| only == *n);
    let mapped = Vec::from_iter((0..arrays.len()).filter(is_mapped));
    let begin = || Arc::new(Recording::new(cx.allocator().pool(), Mode::Gradient));
    let finish = |recording: &Recording, outputs: Vec<Cell>| {
        recording.settle(&outputs).map(|all| Vec::from_iter(all.iter().map(Plain::of)))
    };
    let cell = |x: &Plain| Cell::new(view.of(cx, x));
    let one = |example_number: usize| {
        let input = |(n, x)| cell(&example(x, if is_mapped(&n) { example_number } else { 0 }));
        let recording = begin();
        finish(&recording, f(&recording, &Vec::from_iter(arrays.iter().enumerate().map(input)))?)
    };
    let Ok(each) = (0..size).map(one).collect::<Result<Vec<_>>>() else {
        return Outcome::Undefined;
    };
    let batch = || {
        let examples = |&n: &usize| Vec::from_iter((0..size).map(|i| example(&arrays[n], i)));
        let batches = Vec::from_iter(mapped.iter().map(|n| cell(&stacked(&examples(n)))));
        let (recording, mut inputs) = (begin(), Vec::from_iter(arrays.iter().map(cell)));
        let (shared, body) = (inputs.clone(), recording.begin_body()?);
        for (&n, x) in mapped.iter().zip(body.add_operands(Construct::Map, &batches)?) {
            inputs[n] = x;
        }
        let copies = aliases(&body, &inputs)?;
        body.set_returned(&f(&body, &copies)?)?;
        drop((inputs, copies));
        let outputs = recording.control(Construct::Map, &[&body], &batches)?;
        drop(shared);
        finish(&recording, outputs)
    };
    let found = match batch() {
        Ok(found) => found,
        Err(error) if error.kind() == ErrorKind::Trace && error.to_string().contains("shape") => {
            return Outcome::Refused;
        }
        Err(error) => return Outcome::Differs(error.to_string()),
    };
    if found.len() != each[0].len() {
        return Outcome::Differs(format!("{} outputs, not {}", found.len(), each[0].len()));
    }
    for (n, got) in found.iter().enumerate() {
        let want = stacked(&Vec::from_iter(each.iter().map(|outputs| outputs[n].clone())));
        // Sums may be taken in another order.
        let near = match want.dtype.size() / plain::parts(want.dtype) {
            2 => 1e-2,
            4 => 1e-5,
            _ => 1e-12,
        };
        if let Err(why) = got.check_near(&want, 2, near) {
            return Outcome::Differs(format!("output {n}: {why}"));
        }
    }
    Outcome::Same
}
