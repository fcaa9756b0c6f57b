//! Replaying the committed cases, each with its arrays laid out in every way.

mod batches;
mod decode;
mod exports;
mod gradients;
mod graphs;
mod resources;
mod stack;
mod subject;

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};
use std::{fs, path::Path};

use tenure_ir::{Device, ErrorKind};
use tenure_ops::catalogue;

use self::decode::{Case, Expected};
use self::graphs::Route;
pub use self::graphs::{arrays_in, call_compiled, record};
use self::subject::Subject;
use crate::plain::Plain;
use crate::views::View;
use crate::{DEVICE, SPARING, UNDER_VALGRIND, choices, random, without_leaks};

/// The error that is allowed on a GPU wherever any is. NVIDIA's functions are within 5 ULP.
const CUDA_ULPS: u64 = 6;

#[test]
fn every_operation_has_a_case_with_an_answer() {
    let answered = |case: &Case| !matches!(case.expected, Expected::Error { .. });
    let cases = load().into_iter().map(|(_, case)| case).filter(answered);
    let covered: HashSet<_> = cases
        .map(|case| if let Subject::Set = case.subject { "set_at" } else { case.subject.name() })
        .chain(random::COVERED)
        .chain(choices::COVERED)
        .collect();
    let names = catalogue::all().iter().map(|operation| operation.name());
    let missing: Vec<_> = names.filter(|name| !covered.contains(name)).collect();
    assert!(missing.is_empty(), "add cases for {missing:?} under tests/conformance/families");
}

#[test]
fn every_operation_that_takes_complex_numbers_has_a_case_with_some() {
    let is_complex = |x: &Plain| x.dtype.is_complex();
    let has_some = |case: &Case| matches!(&case.expected, Expected::Arrays(want) if want.iter().chain(&case.arrays).any(is_complex));
    let cases = load().into_iter().map(|(_, case)| case).filter(has_some);
    let covered: HashSet<_> =
        cases.map(|case| case.subject.name()).chain(choices::COVERED).collect();
    let names = catalogue::all().iter().filter(|of| of.takes_complex).map(|of| of.name());
    let missing: Vec<_> = names.filter(|name| !covered.contains(name)).collect();
    assert!(missing.is_empty(), "add complex cases for {missing:?}");
}

#[test]
fn every_case_gives_its_answer_in_every_layout() {
    check_all(check, load());
}

#[test]
fn every_case_gives_its_answer_deferred_compiled_and_through_a_saved_symbol() {
    // Going backwards, it seldom waits for a GPU's kernel that the test above is compiling.
    check_all(check_routes, load().into_iter().rev());
}

/// Whether this run leaves no operation out, so that a test may check which ones it has reached.
fn tries_everything() -> bool {
    std::env::var("CASES").is_err() && *DEVICE == Device::Cpu && !*SPARING
}

/// The numbers below `count`, or when [`SPARING`] one of them that changes with `turn`.
fn variants(count: usize, turn: usize) -> impl Iterator<Item = usize> {
    (0..count).filter(move |&n| !*SPARING || n == turn % count)
}

fn check_routes(case: &Case, turn: usize) -> Result<(), String> {
    let routes = Route::ALL.into_iter().filter(|_| !matches!(case.subject, Subject::Print));
    for (route, first) in routes
        .flat_map(|route| variants(View::ALL.len(), turn + route as usize).map(move |n| (route, n)))
    {
        let view = |n: usize| View::ALL[(first + n * first.min(1)) % View::ALL.len()];
        let outcome = without_leaks(|cx| {
            let arrays: Vec<_> =
                case.arrays.iter().enumerate().map(|(n, x)| view(n).of(cx, x)).collect();
            let outcome = match route.run(cx, case, arrays.clone()) {
                Ok(results) => Outcome::Arrays(results.iter().map(Plain::of).collect()),
                Err(error) => Outcome::Error(error.kind(), error.to_string()),
            };
            assert!(
                arrays.iter().map(Plain::of).eq(case.arrays.iter().cloned()),
                "an operand changed"
            );
            outcome
        });
        outcome.answers(case).map_err(|why| format!("{route:?} on {:?}, {why}", view(0)))?;
    }
    Ok(())
}

fn check_all(
    check: fn(&Case, usize) -> Result<(), String>,
    cases: impl IntoIterator<Item = (String, Case)>,
) {
    let failure = |(turn, (place, case)): (usize, (String, Case))| {
        let checked = panic::catch_unwind(AssertUnwindSafe(|| check(&case, turn)));
        let why = checked.unwrap_or_else(|_| Err("it panicked".into())).err()?;
        // Valgrind emulates AVX2's ordered comparisons wrongly for NaN.
        let is_excused = *UNDER_VALGRIND && case.subject.name() == "nextafter";
        (!is_excused).then(|| format!("{place}: {}: {why}", case.subject.name()))
    };
    let failures: Vec<String> = cases.into_iter().enumerate().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures.join("\n"));
}

/// Each case, with its file and line. `CASES=name` keeps to the files that start with `name`.
fn load() -> Vec<(String, Case)> {
    // A copy of this binary on another machine is told where its crate's files are.
    let home = std::env::var("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    let folder = Path::new(&home).join("../../tests/conformance/cases");
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).collect();
    let prefix = std::env::var("CASES").unwrap_or_default();
    files.retain(|file| file.file_name().to_string_lossy().starts_with(&prefix));
    files.sort_by_key(fs::DirEntry::file_name);
    let mut cases = Vec::new();
    for file in files {
        for (number, line) in (1..).zip(fs::read_to_string(file.path()).unwrap().lines()) {
            let place = format!("{}:{number}", file.file_name().display());
            let case = Case::decode(line).unwrap_or_else(|| panic!("{place} is malformed"));
            cases.push((place, case));
        }
    }
    cases
}

fn check(case: &Case, turn: usize) -> Result<(), String> {
    let count = View::ALL.len();
    // First all operands lie alike, which fast paths look for, and then each differently.
    for (first, spread) in
        [0, 1].into_iter().flat_map(|by| variants(count, turn * by).map(move |n| (n, by)))
    {
        let views: Vec<_> =
            (0..case.arrays.len()).map(|n| View::ALL[(first + n * spread) % count]).collect();
        let outcome = run(case, &case.arrays, &views);
        outcome.answers(case).map_err(|why| format!("on {views:?}, {why}"))?;
    }
    // Few recorded values repeat along an axis. Once made to, they have no recorded answer, but
    // must give the one that the dense layout does.
    for (n, array) in case.arrays.iter().enumerate() {
        for axis in variants(array.shape.len(), turn) {
            let (mut arrays, mut views) =
                (case.arrays.clone(), vec![View::Dense; case.arrays.len()]);
            arrays[n] = array.repeated_along(axis);
            let dense = run(case, &arrays, &views).into_expected();
            views[n] = View::Broadcast;
            let why = |why| format!("with array {n} broadcast along axis {axis}, {why}");
            run(case, &arrays, &views).check(&dense, 0, case.near).map_err(why)?;
        }
    }
    Ok(())
}

fn run(case: &Case, arrays: &[Plain], views: &[View]) -> Outcome {
    without_leaks(|cx| {
        let lay_out = || arrays.iter().zip(views).map(|(x, view)| view.of(cx, x)).collect();
        let outcome = |arguments| match case.subject.call(cx, arguments) {
            Ok(outcome) => outcome,
            Err(error) => Outcome::Error(error.kind(), error.to_string()),
        };
        let held: Vec<_> = lay_out();
        let shared = outcome(case.arguments(held.clone()));
        assert!(held.iter().map(Plain::of).eq(arrays.iter().cloned()), "an operand changed");
        if matches!(case.subject, Subject::Set) {
            assert!(outcome(case.arguments(lay_out())) == shared, "writing in place differs");
        }
        shared
    })
}

/// What a call gave.
#[derive(PartialEq)]
enum Outcome {
    Arrays(Vec<Plain>),
    Text(String),
    Error(ErrorKind, String),
}

impl Outcome {
    fn answers(&self, case: &Case) -> Result<(), String> {
        match self {
            _ if *DEVICE == Device::Cpu => self.check(&case.expected, case.ulps, case.near),
            Self::Error(ErrorKind::Device, message) if case.subject.may_factorize() => {
                message.contains("only on the CPU").then_some(()).ok_or(message.clone())
            }
            _ => self.check(
                &case.expected,
                if case.ulps == 0 { 0 } else { case.ulps.max(CUDA_ULPS) },
                case.near,
            ),
        }
    }

    fn check(&self, expected: &Expected, ulps: u64, near: f64) -> Result<(), String> {
        match (self, expected) {
            (Self::Arrays(got), Expected::Arrays(want)) if got.len() != want.len() => {
                Err(format!("got {} arrays, want {}", got.len(), want.len()))
            }
            (Self::Arrays(got), Expected::Arrays(want)) => {
                got.iter().zip(want).try_for_each(|(got, want)| got.check_near(want, ulps, near))
            }
            (Self::Text(got), Expected::Text(want)) if got == want => Ok(()),
            (Self::Text(got), Expected::Text(want)) => Err(format!("got\n{got}\nwant\n{want}")),
            (Self::Error(got, message), Expected::Error { kind, says })
                if got == kind && message.contains(says) =>
            {
                Ok(())
            }
            (Self::Error(kind, message), _) => Err(format!("unexpected {kind:?} error: {message}")),
            (_, Expected::Error { kind, .. }) => {
                Err(format!("it succeeded, want a {kind:?} error"))
            }
            _ => unreachable!("a subject gives either arrays or text"),
        }
    }

    fn into_expected(self) -> Expected {
        match self {
            Self::Arrays(arrays) => Expected::Arrays(arrays),
            Self::Text(text) => Expected::Text(text),
            Self::Error(kind, says) => Expected::Error { kind, says },
        }
    }
}
