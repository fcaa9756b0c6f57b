//! A graph, and the graphs inside it: the bodies of loops and branches, and the rules of gradients.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use heck::ToLowerCamelCase;
use smallvec::SmallVec;
use tenure_backend::with_stack;
use tenure_ir::{Device, Result, Tuple, ensure};
use tenure_memory::{Array, HEADER_BYTES};

use tenure_plan::{Operator, Routine};

use super::invocation::Invocation;

/// Roughly the bytes of a step, besides the headers of its results.
pub(crate) const STEP_BYTES: usize = 256;

/// Calls in an order in which they can run. Its *values* are numbered: first the leaves, and then
/// the results of each step.
#[derive(Default)]
pub struct Graph {
    /// A placeholder for each value, as it was when recorded.
    pub values: Vec<Array>,
    /// How many of the values it is given.
    pub leaves: usize,
    /// Its calls.
    pub steps: Vec<Step>,
    /// The values that it gives.
    pub outputs: Vec<usize>,
    /// The values whose ranks are known only when it runs, in order. They are a model's.
    pub open: Vec<usize>,
    /// In the order of their values.
    pub(crate) guards: Vec<(usize, Guard)>,
    /// Set if it is part of a step of another.
    pub(crate) nesting: Nesting,
}

/// One call of a graph.
pub struct Step {
    /// What it does.
    pub call: Arc<Call>,
    /// The values that it takes.
    pub operands: SmallVec<[usize; 2]>,
    /// Those that it gives.
    pub results: Range<usize>,
}

/// A model from another format, which calls the catalogue's operations once it knows its sizes.
pub trait Model: Routine + Any {
    /// It as text, without its weights, for a symbol's file.
    fn to_text(&self) -> String;

    /// What it is made of, in a line.
    fn summary(&self) -> String;

    /// Roughly the bytes that it takes.
    fn bytes(&self) -> usize;

    /// The user's operators that it calls.
    fn operators(&self) -> &[Arc<dyn Operator>];
}

/// What one step of a graph does.
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Call {
    Operation(Invocation),
    Model(Arc<dyn Model>),
    Operator(Arc<dyn Operator>),
    /// Passes on its one operand, as something that a gradient can be taken with respect to.
    Watch,
    /// Its operands are so many outputs, a cotangent for each, and then the watched arrays, whose
    /// gradients it gives.
    Gradient {
        outputs: usize,
    },
    /// Its operands are so many outputs, whose tangents it gives, then a tangent for each watched array,
    /// and then those.
    Tangent {
        outputs: usize,
    },
    /// Its operands are so many outputs and then the watched arrays. For each output in turn, it gives
    /// the derivative by each of those.
    Jacobian {
        outputs: usize,
    },
    /// Passes on its first operands, the `outputs` of a function of the next `arguments`. The leaves of
    /// `backward` are those outputs, a cotangent for each, and the remaining operands.
    Custom {
        backward: Arc<Graph>,
        outputs: usize,
        arguments: usize,
    },
    /// Its first operand chooses one of the graphs, whose leaves are the others.
    Cond([Arc<Graph>; 2]),
    /// A test and a body, whose leaves are the operands. So many of those are the state. The test
    /// gives its verdict and then the state, and the body gives the state.
    While([Arc<Graph>; 2], usize),
    /// Its operands are the state, the sequences and whatever else `step` reads, which takes a slice
    /// of each sequence. That gives the state, and then outputs, which the scan stacks.
    Scan {
        step: Arc<Graph>,
        state: usize,
        sequences: usize,
    },
    /// Its operands are so many `counts` of draws, the `mapped` arrays and whatever else `body` reads,
    /// which takes a slice of each mapped one. It gives the new counts, and then the other outputs for all
    /// the slices, stacked.
    Map {
        body: Arc<Graph>,
        counts: usize,
        mapped: usize,
    },
    /// A graph whose leaves are the operands, and which a gradient runs again.
    Recompute(Arc<Graph>),
}

impl Call {
    /// Its name, in snake case.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Operation(invocation) => invocation.operation.name(),
            Self::Model(_) => "onnx",
            Self::Operator(_) => "operator",
            Self::Watch => "watch",
            Self::Tangent { .. } => "jvp",
            Self::Jacobian { .. } => "jacobian",
            Self::Map { .. } => "vmap",
            Self::Recompute(_) => "recompute",
            Self::Gradient { .. } => "gradient",
            Self::Custom { .. } => "custom_gradient",
            Self::Cond(_) => "cond",
            Self::While(..) => "while_loop",
            Self::Scan { .. } => "scan",
        }
    }

    /// Its name, as Java spells it.
    pub fn java_name(&self) -> String {
        self.name().to_lower_camel_case()
    }

    /// Those of its `operands` to which a gradient can flow from its results.
    pub(crate) fn differentiated<'a, T>(&self, operands: &'a [T]) -> &'a [T] {
        match *self {
            Self::Operation(ref invocation) if !invocation.operation.passes_gradients() => &[],
            Self::Custom { outputs, arguments, .. } => &operands[outputs..][..arguments],
            _ => operands,
        }
    }

    /// For a derivative, those of its `operands` that are differentiated, and those that are watched.
    pub(crate) fn ends<'a, T>(&self, operands: &'a [T]) -> Option<[&'a [T]; 2]> {
        let (outputs, seeds) = match *self {
            Self::Gradient { outputs } => (outputs, outputs),
            Self::Tangent { outputs } => (outputs, operands.len().checked_sub(outputs)? / 2),
            Self::Jacobian { outputs } => (outputs, 0),
            _ => return None,
        };
        Some([operands.get(..outputs)?, operands.get(outputs + seeds..)?])
    }

    /// Whether it has bodies.
    pub(crate) fn is_control(&self) -> bool {
        !self.graphs().is_empty() && !matches!(self, Self::Custom { .. })
    }

    /// The graphs that are part of it.
    pub(crate) fn graphs(&self) -> &[Arc<Graph>] {
        match self {
            Self::Operation(_)
            | Self::Model(_)
            | Self::Operator(_)
            | Self::Watch
            | Self::Gradient { .. }
            | Self::Tangent { .. }
            | Self::Jacobian { .. } => &[],
            Self::Custom { backward: graph, .. }
            | Self::Scan { step: graph, .. }
            | Self::Map { body: graph, .. }
            | Self::Recompute(graph) => std::slice::from_ref(graph),
            Self::Cond(graphs) | Self::While(graphs, _) => graphs,
        }
    }
}

/// The sizes of an array that the caller has read, and so may have built into the graph as numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Guard {
    /// A bit for each axis.
    pub axes: u64,
    /// The number of elements.
    pub size: bool,
}

impl Guard {
    /// That of a caller that knows a whole shape.
    pub(crate) const ALL: Self = Self { axes: u64::MAX, size: false };

    pub(crate) fn join(&mut self, other: Self) {
        *self = Self { axes: self.axes | other.axes, size: self.size || other.size };
    }

    pub(crate) fn axes(self, rank: usize) -> impl Iterator<Item = usize> {
        (0..rank).filter(move |axis| self.axes >> axis & 1 == 1)
    }
}

impl Graph {
    /// Fails unless some arrays can stand for the values that were recorded: with the same
    /// dtypes and ranks, and the same sizes wherever there is a guard.
    pub(crate) fn admits(&self, expected: Range<usize>, actual: &[Array]) -> Result<()> {
        ensure!(
            actual.len() == expected.len(),
            Shape,
            "at these sizes it gives {} arrays, but it gave {} when recorded",
            actual.len(),
            expected.len()
        );
        for (value, now) in expected.zip(actual).filter(|(value, _)| !self.is_open(*value)) {
            let then = &self.values[value];
            ensure!(
                now.dtype() == then.dtype(),
                DType,
                "an array is {now:?}, but was {then:?} when recorded"
            );
            ensure!(
                now.rank() == then.rank(),
                Shape,
                "an array is {now:?}, but was {then:?} when recorded"
            );
            ensure!(
                self.guard_holds(value, now),
                Shape,
                "an array has shape {}, but its size was read while it was recorded with shape {}, and \
                 may have become a constant. Record it again, or do without reading it: mean, zerosLike \
                 and -1 in reshape need no size.",
                Tuple(now.shape()),
                Tuple(then.shape())
            );
        }
        Ok(())
    }

    pub(crate) fn is_open(&self, value: usize) -> bool {
        self.open.binary_search(&value).is_ok()
    }

    /// Each size of a value, if a guard fixes that. `None` if it may have any rank.
    pub fn fixed_sizes(&self, value: usize) -> Option<Vec<Option<usize>>> {
        let found = self.guards.binary_search_by_key(&value, |guard| guard.0);
        let (guard, x) = (found.map(|n| self.guards[n].1).unwrap_or_default(), &self.values[value]);
        let is_fixed = |axis: usize| guard.axes >> axis & 1 == 1 || (guard.size && x.rank() == 1);
        let sizes =
            x.shape().iter().enumerate().map(|(axis, &size)| is_fixed(axis).then_some(size));
        (!self.is_open(value)).then(|| sizes.collect())
    }

    /// Whether `now`, which has the rank of a value, has any sizes that were read of that.
    pub(crate) fn guard_holds(&self, value: usize, now: &Array) -> bool {
        let Ok(n) = self.guards.binary_search_by_key(&value, |guard| guard.0) else { return true };
        let (guard, then) = (self.guards[n].1, &self.values[value]);
        guard.axes(now.rank()).all(|axis| now.shape()[axis] == then.shape()[axis])
            && (!guard.size || now.size() == then.size())
    }

    /// For each value, whether one of the first `inputs` reaches it.
    pub(crate) fn reached_from(&self, inputs: usize) -> Vec<bool> {
        let mut reached: Vec<bool> = (0..self.values.len()).map(|value| value < inputs).collect();
        for step in &self.steps {
            let any = step.operands.iter().any(|&value| reached[value]);
            reached[step.results.clone()].fill(any);
        }
        reached
    }
}

/// How deep graphs may nest.
pub(crate) const MOST_NESTED: usize = 128;

/// Enough for one level of any recursion over graphs, and for the kernels that it may run.
const STACK_PER_LEVEL: usize = 192 << 10;

/// What a nested graph knows of itself and those in it. One may be used many times at each level,
/// so a walk over all their uses could take exponential time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    depth: usize,
    steps: usize,
    /// The device of all its values, if they have the same.
    device: Option<Device>,
    /// Whether it draws random numbers.
    pub(crate) draws: bool,
}

impl Graph {
    /// The graphs that are part of its steps.
    pub(crate) fn nested(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.steps.iter().flat_map(|step| step.call.graphs())
    }

    /// Roughly its own bytes, without those of nested graphs.
    pub(crate) fn bookkeeping(&self) -> usize {
        let own =
            |step: &Step| if let Call::Model(model) = &*step.call { model.bytes() } else { 0 };
        self.steps.iter().map(|step| STEP_BYTES + own(step)).sum::<usize>()
            + self.values.len() * HEADER_BYTES
    }

    /// Makes it fit to be part of a step.
    pub(crate) fn into_nested(mut self) -> Result<Arc<Self>> {
        let depth = 1 + self.nested().map(|inner| inner.nesting.depth).max().unwrap_or(0);
        check_depth(depth)?;
        let device = self.values.first().map(|x| x.device()).filter(|&device| self.lies_on(device));
        let is_draw = |step: &Step| matches!(&*step.call, Call::Operation(x) if x.draw.is_some());
        let draws = self.steps.iter().any(is_draw) || self.nested().any(|of| of.nesting.draws);
        self.nesting = Nesting { depth, steps: self.steps_written_out(), device, draws };
        Ok(self.into())
    }

    /// The number of its steps and of those of each use of a nested graph.
    pub(crate) fn steps_written_out(&self) -> usize {
        self.nested().fold(self.steps.len(), |sum, inner| sum.saturating_add(inner.nesting.steps))
    }

    /// The user's operators that it calls, however deep, each once.
    pub(crate) fn operators(&self) -> Vec<Arc<dyn Operator>> {
        let (mut open, mut found) = (vec![self], BTreeMap::new());
        while let Some(graph) = open.pop() {
            for step in &graph.steps {
                let own = match &*step.call {
                    Call::Operator(operator) => std::slice::from_ref(operator),
                    Call::Model(model) => model.operators(),
                    _ => &[],
                };
                own.iter().for_each(|operator| _ = found.insert(operator.identity(), operator));
            }
            open.extend(graph.nested().map(|inner| &**inner));
        }
        found.into_values().cloned().collect()
    }

    pub(crate) fn lies_on(&self, device: Device) -> bool {
        self.values.iter().all(|x| x.device() == device)
            && self
                .nested()
                .all(|inner| inner.values.is_empty() || inner.nesting.device == Some(device))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.nesting.depth > 1 {
            deeper(|| self.steps.clear());
        }
    }
}

pub(crate) fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MOST_NESTED,
        Argument,
        "loops, branches and the rules of custom gradients nest more than {MOST_NESTED} deep. Let a \
         rule use the plain function, and not one that has a rule of its own."
    );
    Ok(())
}

/// Goes one level down in a recursion, on a new stack if the thread has little left.
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    with_stack(STACK_PER_LEVEL, level)
}
