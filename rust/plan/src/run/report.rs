//! Saying what a plan does and needs.

use std::time::Duration;

use tenure_backend::Head;
use tenure_ir::{Layer, Primitive, Tuple, Weights, Window};
use tenure_memory::Usage;

use super::plan::{Action, Home, Plan, Step};
use super::transaction::Sample;
use crate::emit::list::Form;

/// What a plan does and needs.
pub struct PlanReport {
    /// In the order in which they run.
    pub kernels: Vec<KernelReport>,
    /// The bytes of its block that hold arrays, and those of its results.
    pub activation_bytes: usize,
    /// The size of each slot of scratch, on each device in turn.
    pub scratch_slots: Vec<usize>,
    /// Whether a run takes more, since some shape depends on elements.
    pub is_lower_bound: bool,
}

/// One pass over memory, or one loop or branch.
pub struct KernelReport {
    /// The primitives in it, and its results.
    pub description: String,
    /// How long it took, if it was timed.
    pub time: Duration,
    /// The bytes that it declared for each slot of scratch. `None` for a loop or a branch.
    pub declared: Option<Vec<usize>>,
    /// What it really took, if it was timed.
    pub usage: Usage,
}

impl PlanReport {
    pub(super) fn new(plan: &Plan, mut samples: Vec<Sample>, was_cut: bool) -> Self {
        samples.resize(plan.steps.len(), Sample::default());
        let kernel = |(step, (time, usage)): (&Step, Sample)| {
            let is_nested = matches!(step.action, Action::Control(_));
            let declared = (!is_nested).then(|| step.scratch.slots().into());
            KernelReport { description: describe(step), time, declared, usage }
        };
        let blocks = plan.blocks.iter();
        Self {
            kernels: plan
                .steps
                .iter()
                .zip(samples)
                .filter(|x| does_work(&x.0))
                .map(kernel)
                .collect(),
            activation_bytes: (blocks.clone())
                .fold(plan.output_bytes, |sum, block| sum.saturating_add(block.array_bytes)),
            scratch_slots: blocks.flat_map(|block| &block.scratch_slots).map(|x| x.len()).collect(),
            is_lower_bound: was_cut || plan.takes_more,
        }
    }
}

fn does_work(step: &&Step) -> bool {
    !matches!(step.action, Action::Allocate)
}

fn describe_layer(layer: &Layer) -> String {
    let is_product = layer.windows.iter().all(|window| *window == Window::each(window.input));
    let work = if is_product && layer.groups == 1 { "matmul" } else { "convolve" };
    let kind = match layer.weights {
        Weights::Floats => "packed".into(),
        Weights::Integers => "integer".into(),
        Weights::Codes { bits, .. } => format!("{bits}-bit"),
    };
    let steps = ["scale", "bias", "residual"].into_iter().zip(layer.steps);
    let steps = steps.chain([("clip", layer.bounds != Layer::UNBOUNDED)]).filter(|step| step.1);
    steps.fold(format!("{kind} {work}"), |text, (name, _)| format!("{text}, {name}"))
}

fn describe(step: &Step) -> String {
    let work = match &step.action {
        Action::Primitive(primitive, _) => primitive.name(),
        Action::Write(write) => write.primitive.name(),
        Action::Fused(fused) => {
            let mut names: Vec<String> = fused.operations.iter().map(|op| op.name()).collect();
            match fused.head {
                Head::None => (),
                Head::Reduce(op, _) => {
                    names.push(Primitive::Reduce { op, axes: Default::default() }.name());
                }
                Head::Product { is_packed: true, .. } => names.insert(0, "packed matmul".into()),
                Head::Product { .. } => names.insert(0, "matmul".into()),
                Head::Layer { ref layer, .. } => names.insert(0, describe_layer(layer)),
            }
            names.join(", ")
        }
        Action::Control(nested) => {
            let name = match nested.form {
                Form::Cond => "cond".into(),
                Form::Block => "recompute".into(),
                Form::While { .. } => "while".into(),
                Form::Scan { length, .. } => format!("scan of {length}"),
            };
            nested.bodies.iter().fold(name, |text, body| {
                let steps: Vec<_> =
                    (body.plan.steps.iter().enumerate().filter(|(_, step)| does_work(step)))
                        .map(|(n, step)| {
                            describe(step) + if n < body.plan.prologue { ", once" } else { "" }
                        })
                        .collect();
                format!("{text} {{ {} }}", steps.join("; "))
            })
        }
        Action::Call(..) => "plans that depend on elements".into(),
        Action::Operator(call) => format!("operator {}", call.operator.name()),
        Action::Allocate => "allocate".into(),
    };
    let results: Vec<_> = (step.specs.iter())
        .map(|(dtype, layout)| format!("{dtype} {}", Tuple(layout.shape())))
        .collect();
    let in_place =
        !matches!(step.action, Action::Control(_)) && step.homes.contains(&Home::InPlace);
    format!("{work} -> {}{}", results.join(", "), if in_place { ", in place" } else { "" })
}
