//! Each case with ordinary numbers, exported as an ONNX model and imported again.
//!
//! With `TENURE_EXPORTS` set to a folder, the models also go there, for `tests/onnx` to run in ONNX Runtime.

use std::collections::HashSet;
use std::path::Path;
use std::{env, fs};

use tenure_formats::save_safetensors;
use tenure_ir::{DType, Device, ErrorKind, Result};
use tenure_memory::Array;
use tenure_ops::Context;

use super::decode::{Case, Expected};
use super::graphs::symbol_of;
use super::subject::Subject;
use super::{Outcome, load, run};
use crate::plain::{Plain, hash};
use crate::views::View;
use crate::{DEVICE, without_leaks};

/// These are exported only where a size is computed, which no case has.
const OF_SIZES: [&str; 4] = ["zeros", "ones", "full", "arange"];

#[test]
fn every_case_exports_with_its_answer_or_is_refused_by_name() {
    if *DEVICE != Device::Cpu {
        return;
    }
    let (mut failures, mut exported) = (Vec::new(), HashSet::from(OF_SIZES));
    let listed: HashSet<_> =
        tenure_onnx::exported_operations().map(|operation| operation.name()).collect();
    let mut recorded = HashSet::new();
    // An operation that no recorded case exports is tried on other floats, against its eager result.
    let rounds = [None, Some(0.5), Some(2.0)].into_iter();
    for (middle, (place, mut case)) in
        rounds.flat_map(|x| load().into_iter().map(move |case| (x, case)))
    {
        let name = if let Subject::Set = case.subject { "set_at" } else { case.subject.name() };
        if let Some(middle) = middle {
            if recorded.contains(name)
                || !listed.contains(name)
                || !matches!(case.expected, Expected::Arrays(_))
            {
                continue;
            }
            for (n, x) in (0..).zip(&mut case.arrays).filter(|(n, x)| *n == 0 || x.dtype.is_float())
            {
                let near = |i| middle + (hash(n, i) % 601) as f64 / 1000.0 - 0.3;
                *x = Plain::from_fn(DType::Float32, &x.shape, near);
            }
            case.expected =
                run(&case, &case.arrays, &vec![View::Dense; case.arrays.len()]).into_expected();
        }
        let Expected::Arrays(want) = &case.expected else { continue };
        if case.arrays.is_empty()
            || want.is_empty()
            || !case.arrays.iter().chain(want).all(is_ordinary)
        {
            continue;
        }
        let label = format!("{name}-{}", place.replace(".jsonl:", "-"));
        match without_leaks(|cx| round_trip(cx, &case, want, &label)) {
            Ok(got) if got.len() == want.len() && got.iter().zip(want).all(is_close) => {
                exported.insert(name);
                recorded.extend(middle.is_none().then_some(name));
            }
            Ok(got) => failures
                .push(format!("{label}: {:?}", Outcome::Arrays(got).check(&case.expected, 0, 0.0))),
            Err(error)
                if error.kind() == ErrorKind::Argument && is_named(&error.to_string(), name) => {}
            Err(error) => failures.push(format!("{label}: {error}")),
        }
    }
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
    let missing = Vec::from_iter(listed.difference(&exported));
    assert!(missing.is_empty(), "no case exports {missing:?}");
}

fn is_named(message: &str, name: &str) -> bool {
    let name = if name.starts_with("set") && !name.starts_with("setdiff") {
        "set".into()
    } else {
        name.replace('_', "")
    };
    let listed = message.strip_prefix("ONNX cannot express this symbol, which has ");
    listed.is_some_and(|listed| listed.to_lowercase().contains(&name))
}

/// ONNX leaves it to runtimes what becomes of empty arrays, NaN, overflow and underflow.
fn is_ordinary(x: &Plain) -> bool {
    let is_moderate = |value: f64| value == 0.0 || (1e-6..1e6).contains(&value.abs());
    !x.bits.is_empty() && (x.dtype.is_complex() || x.values().into_iter().all(is_moderate))
}

fn is_close((got, want): (&Plain, &Plain)) -> bool {
    let share = match want.dtype {
        DType::Float16 | DType::BFloat16 => 2e-2,
        dtype if dtype.is_float() => 1e-4,
        _ => return got == want,
    };
    let scale = want.values().into_iter().fold(0.01, |most, value| value.abs().max(most));
    (got.dtype, &got.shape) == (want.dtype, &want.shape)
        && got
            .values()
            .into_iter()
            .zip(want.values())
            .all(|(got, want)| (got - want).abs() <= share * scale)
}

fn round_trip(cx: Context, case: &Case, want: &[Plain], label: &str) -> Result<Vec<Plain>> {
    let dense = |all: &[Plain]| Vec::from_iter(all.iter().map(|x| View::Dense.of(cx, x)));
    let (allocator, arrays, mut bytes) = (cx.allocator(), dense(&case.arrays), Vec::new());
    let symbol = symbol_of(cx, case, &arrays)?.expect("it gives arrays");
    tenure_onnx::write(allocator.into(), &mut bytes, &symbol)?;
    if let Some(folder) = env::var_os("TENURE_EXPORTS").map(|home| Path::new(&home).join(label)) {
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join("model.onnx"), &bytes))
            .unwrap();
        let save = |role: &str, names: &[String], all: Vec<Array>| {
            let file = folder.join(format!("{role}-0.safetensors"));
            save_safetensors(allocator, &file, &Vec::from_iter(names.iter().cloned().zip(all)), &[])
        };
        save("inputs", symbol.inputs(), arrays.clone())?;
        save("expected", symbol.outputs(), dense(want))?;
    }
    Ok(tenure_onnx::read(allocator.into(), &mut &bytes[..], &[])?
        .run(allocator, arrays)?
        .iter()
        .map(Plain::of)
        .collect())
}
