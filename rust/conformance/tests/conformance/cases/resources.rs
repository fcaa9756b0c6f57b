//! Every kernel takes exactly the scratch that it declares, and a run the bytes that its plan says.

use serde_json::{Value as Json, json};
use serial_test::serial;
use tenure_cpu::threads;
use tenure_graph::{Cell, Compiled, Mode, Recording};
use tenure_ir::cancel::{self, Watcher};
use tenure_ir::{Device, Result};
use tenure_memory::{Array, Pool};
use tenure_ops::Context;

use super::decode::{Case, Expected};
use super::graphs::{Route, call_compiled, record_case};
use super::subject::Subject;
use super::{check_all, load, variants};
use crate::views::View;
use crate::{DEVICE, SPARING, without_leaks};

/// What is compiled of some cases, each of which takes the last one's result as its first array.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    /// Every array is an input.
    Plain,
    /// All arrays but the first are constants, as weights are.
    Captured,
    /// The gradients of the float results, for every float input.
    Gradient,
}

impl Form {
    const ALL: [Self; 3] = [Self::Plain, Self::Captured, Self::Gradient];

    fn inputs(self, arrays: &[Array]) -> &[Array] {
        if self == Self::Captured { &arrays[..arrays.len().min(1)] } else { arrays }
    }

    fn compile(self, cx: Context, cases: &[&Case], arrays: &[Array]) -> Result<Compiled> {
        let trace = Recording::new(cx.allocator().pool(), Mode::Trace);
        let mut inputs = trace.add_inputs(self.inputs(arrays).to_vec())?.to_vec();
        inputs.extend(arrays[inputs.len()..].iter().cloned().map(Cell::new));
        let mut cells = inputs.clone();
        if self == Self::Gradient {
            inputs = inputs.iter().map(|x| trace.watch(x)).collect::<Result<_>>()?;
            // An assignment changes what its target stands for, so the cases get arrays of their own.
            cells = inputs.iter().map(|x| trace.watch(x)).collect::<Result<_>>()?;
        }
        let (mut cells, mut results) = (cells.into_iter(), Vec::new());
        for case in cases {
            let operands = results.into_iter().take(1).chain(&mut cells).take(case.arrays.len());
            results = record_case(&trace, case, &Vec::from_iter(operands))?;
        }
        if self == Self::Gradient {
            let is_float = |x: &Cell| x.describe().dtype().is_float();
            results.retain(is_float);
            inputs.retain(is_float);
            results = trace.gradients(&results, &results, &inputs)?;
        }
        trace.set_returned(&results)?;
        let function = Compiled::new(false);
        function.install(&trace).map(|()| function)
    }
}

/// The arrays of `cases`, but for those that stand for an earlier result.
fn arrays(cx: Context, cases: &[&Case], view: impl Fn(usize) -> View) -> Vec<Array> {
    let given = cases.iter().enumerate().flat_map(|(n, case)| &case.arrays[n.min(1)..]);
    given.enumerate().map(|(n, x)| view(n).of(cx, x)).collect()
}

/// Runs a new plan of `function`, and lists where it strays from its declarations. With `weighs`, it
/// runs it again to see what the pool counts.
fn hold(cx: Context, function: &Compiled, inputs: &[Array], weighs: bool) -> Result<Vec<String>> {
    let cells = Vec::from_iter(inputs.iter().cloned().map(Cell::new));
    let report = function.report(cx.allocator(), &cells, 1)?.expect("it was traced for these");
    let mut faults = Vec::new();
    for kernel in &report.kernels {
        let (name, declared, usage) = (&kernel.description, &kernel.declared, &kernel.usage);
        if usage.unplanned > 0 || declared.as_ref().is_some_and(|sizes| *sizes != usage.scratch) {
            faults.push(format!("{name} declared {declared:?}, and had {usage:?}"));
        }
    }
    if weighs && !report.is_lower_bound {
        let pools = Vec::<&Pool>::from_iter(cx.allocator().pool().family());
        pools.iter().for_each(|pool| pool.reset_peak());
        let peak = || pools.iter().map(|pool| pool.stats().peak_bytes).sum::<usize>();
        let before = peak();
        call_compiled(cx, function, &cells)?;
        let (planned, taken) = (report.activation_bytes, peak() - before);
        if planned != taken {
            faults.push(format!("the plan has {planned} bytes of arrays, and a run took {taken}"));
        }
    }
    Ok(faults)
}

fn check_case(case: &Case, turn: usize) -> std::result::Result<(), String> {
    let is_refused = *DEVICE != Device::Cpu && case.subject.may_factorize();
    if is_refused || !matches!(case.expected, Expected::Arrays(_)) {
        return Ok(());
    }
    let (count, writes) = (View::ALL.len(), !matches!(case.subject, Subject::Operation(_)));
    // The other forms take the layouts in turn, since most operations have many cases.
    let others = Form::ALL[1..].iter().map(|&form| (form, turn % count));
    // An emulated device is slow to compile, so it keeps to the kernels that the test of routes needs.
    let plain = variants(count, turn + Route::Compiled as usize).map(|n| (Form::Plain, n));
    // Laying a large array out takes long, so such a case has only the layout whose turn it is.
    let is_small = case.arrays.iter().all(|x| x.bits.len() <= 2000);
    let plain = plain.filter(|&(_, first)| is_small || *SPARING || first == turn % count);
    for (form, first) in plain.chain(others.filter(|_| is_small && !*SPARING)) {
        if form == Form::Captured && (writes || case.arrays.len() < 2) {
            continue;
        }
        let view = |n: usize| View::ALL[(first + n * first.min(1)) % count];
        let outcome = without_leaks(|cx| {
            let arrays = arrays(cx, &[case], view);
            // A target that this test holds too is copied before it is written.
            hold(cx, &form.compile(cx, &[case], &arrays)?, form.inputs(&arrays), !writes)
        });
        let faults = match outcome {
            Ok(faults) => faults,
            // Not every operation has a gradient, nor one at every point.
            Err(_) if form == Form::Gradient => continue,
            Err(error) => vec![error.to_string()],
        };
        if !faults.is_empty() {
            return Err(format!("{form:?} on {:?}: {}", view(0), faults.join("; ")));
        }
    }
    Ok(())
}

#[test]
#[serial]
fn every_case_and_its_gradient_take_what_they_declare() {
    check_all(check_case, load().into_iter().rev());
}

/// Seeded elements.
fn array(dtype: &str, shape: &[usize]) -> Json {
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string));
    format!("{dtype}({}) seed 1", sizes.join(",")).into()
}

/// Each is a list of calls. They are large enough for threads, and for every kernel's blocks.
fn large_programs() -> Vec<Json> {
    let floats = |shape: &[usize]| array("float32", shape);
    let (result, wide, long) = (floats(&[]), floats(&[300, 280]), floats(&[140_000]));
    let (images, heads) = (floats(&[2, 4, 50, 60]), floats(&[2, 130, 16]));
    let mut programs = vec![
        json!([["exp", wide], ["mul", result, wide], ["tanh", result]]),
        json!([["exp", array("float16", &[300, 280])], ["add", result, floats(&[280])]]),
        json!([["tanh", wide], ["mul", result, wide], ["sum", result, [0]]]),
        json!([["tanh", long], ["mul", result, long], ["mean", result]]),
        json!([["sum", array("float16", &[300, 280]), [0]]]),
        json!([["max", wide, [1]]]),
        json!([["prod", long]]),
        json!([["argmax", array("float16", &[140_000])]]),
        json!([["argmin", wide, [0]]]),
        json!([["cumulative_sum", array("float16", &[6, 100, 90]), 1]]),
        json!([["astype", wide, "float64"], ["sort", result]]),
        json!([["concat", [wide, array("float16", &[300, 280])], 0]]),
        json!([["concat", [wide, array("int8", &[300, 280])], 1]]),
        json!([["take", floats(&[256]), array("uint8", &[300, 280]), 0]]),
        json!([["sort", floats(&[40_000])]]),
        json!([["argsort", array("int8", &[40_000])]]),
        json!([["topk", wide, 100]]),
        json!([["softmax", floats(&[2, 40_000])]]),
        json!([["layer_norm", wide]]),
        json!([["conv2d", images, floats(&[6, 4, 3, 3])]]),
        json!([["max_pool2d", floats(&[2, 2, 12, 1100]), 3]]),
        json!([["scaled_dot_product_attention", heads, heads, heads, array("bool", &[130])]]),
        json!([["qr", floats(&[12, 20, 20])]]),
        json!([["matmul", array("int32", &[50, 60]), array("int32", &[60, 70])]]),
        json!([["matmul", floats(&[40, 20, 20]), floats(&[40, 20, 20])]]),
    ];
    for [m, k, n] in [[190, 8, 180], [20, 400, 40], [1, 300, 400], [400, 300, 2]] {
        let product = json!(["matmul", floats(&[m, k]), floats(&[k, n])]);
        programs.push(json!([product, ["add", result, floats(&[n])], ["tanh", result]]));
        programs.push(json!([["tanh", floats(&[m, k])], product]));
    }
    programs
}

struct NeverFires;

impl Watcher for NeverFires {
    fn is_watching(&self) -> bool {
        true
    }

    fn has_fired(&self) -> bool {
        false
    }
}

#[test]
#[serial]
fn large_and_fused_kernels_take_what_they_declare_on_any_number_of_threads() {
    let decode = |call: &Json| {
        let (name, arguments) = call.as_array().unwrap().split_first().unwrap();
        let line = json!({"op": name, "args": arguments, "want": []}).to_string();
        Case::decode(&line).unwrap_or_else(|| panic!("{line} is malformed"))
    };
    let (usual, mut failures) = (threads::count(), Vec::new());
    let settings = [(7, false), (2, true), (1, false), (1, true)];
    let settings = &settings[..if *DEVICE == Device::Cpu { settings.len() } else { 1 }];
    for (turn, program) in large_programs().iter().enumerate() {
        let cases = Vec::from_iter(program.as_array().unwrap().iter().map(decode));
        let cases = Vec::from_iter(&cases);
        if *DEVICE != Device::Cpu && cases[0].subject.may_factorize() {
            continue;
        }
        for view in variants(2, turn).map(|n| [View::Dense, View::Transposed][n]) {
            without_leaks(|cx| {
                let arrays = arrays(cx, &cases, |_| view);
                let has_slope = arrays[0].dtype().is_float() && !*SPARING;
                let applies = [true, arrays.len() > 1 && !*SPARING, has_slope];
                for (form, _) in Form::ALL.into_iter().zip(applies).filter(|form| form.1) {
                    let function = form.compile(cx, &cases, &arrays).unwrap();
                    for &(count, is_watched) in settings {
                        threads::set_count(count);
                        is_watched.then(|| cancel::watch(&NeverFires));
                        let faults = hold(cx, &function, form.inputs(&arrays), count == 7);
                        is_watched.then(cancel::unwatch);
                        let place = format!("{form:?} of {program} on {view:?}, {count} threads");
                        let faults = faults.unwrap_or_else(|error| vec![error.to_string()]);
                        failures.extend(faults.iter().map(|fault| format!("{place}: {fault}")));
                    }
                }
            });
        }
    }
    threads::set_count(usual);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
