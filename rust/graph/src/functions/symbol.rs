//! A graph with named inputs and outputs, which is a pure function of them.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use tenure_backend::common_device;
use tenure_ir::{Device, Result, Tuple, cancel, ensure, error, locked};
use tenure_memory::{Allocator, Array, HEADER_BYTES, Pool};
use tenure_ops::{Context, Value, catalogue};
use tenure_plan::Callable;

use super::function::{Function, Leaf};
use crate::flat::graph::{Graph, Guard, STEP_BYTES};
use crate::record::cell::Cell;
use crate::record::flatten::{Flat, flatten};
use crate::record::lineage::Lineage;
use crate::record::node::Tensor;
use crate::record::recording::Recording;

/// A recorded computation that can run on other arrays, and be saved.
pub struct Symbol {
    /// As it was recorded or loaded.
    pub(crate) function: Arc<Function>,
    /// What it is on each device on which it has run.
    pub(crate) placed: Mutex<Vec<(Device, Arc<Function>)>>,
    pub(crate) interface: Interface,
}

/// How the names of a recorded symbol's constants start.
pub(crate) const UNNAMED: &str = "constant.";

/// What callers see of a symbol.
#[derive(Clone, Default)]
pub(crate) struct Interface {
    pub(crate) inputs: Vec<String>,
    pub(crate) constants: Vec<String>,
    pub(crate) outputs: Vec<String>,
    /// Whether a key follows its inputs: a random `int64`, from which all its draws follow.
    pub(crate) is_random: bool,
    /// Where it runs, if that is not wherever its inputs are.
    pub(crate) device: Option<Device>,
}

impl Symbol {
    pub(crate) fn new(graph: Graph, constants: Vec<Array>, interface: Interface) -> Self {
        Self::of(function(graph, constants), interface)
    }

    pub(crate) fn of(function: Arc<Function>, interface: Interface) -> Self {
        Self { function, placed: Mutex::default(), interface }
    }

    /// The part of `recording` between `inputs` and `outputs`. Any other array in it is a constant.
    pub fn extract(
        recording: &Recording,
        inputs: &[(String, Cell)],
        outputs: &[(String, Cell)],
    ) -> Result<Self> {
        ensure!(
            !recording.origin.mode.is_traced(),
            Trace,
            "a symbol cannot be made while a function or the body of a loop or a branch is traced"
        );
        ensure!(!outputs.is_empty(), Argument, "there must be at least one output");
        let (from, to) =
            (distinct(recording, "input", inputs)?, distinct(recording, "output", outputs)?);
        for ((name, _), tensor) in outputs.iter().zip(&to) {
            ensure!(
                tensor.node.history().is_some()
                    || from.iter().any(|input| input.key() == tensor.key()),
                Argument,
                "output '{name}' was not recorded by this Deferred. Compute it while that is open and not paused."
            );
        }
        let bare = flatten(&from, &to, &[], |_| false)?.graph;
        let read: HashSet<_> =
            bare.steps.iter().flat_map(|step| &step.operands).chain(&bare.outputs).collect();
        if let Some((_, (name, _))) = inputs.iter().enumerate().find(|(n, _)| !read.contains(n)) {
            return Err(error!(Argument, "no output depends on input '{name}'. Leave it out."));
        }

        let Flat { graph, others, .. } =
            flatten(&from, &to, &guards(recording, inputs, &from)?, |_| false)?;
        let names = |named: &[(String, Cell)]| named.iter().map(|(name, _)| name.clone()).collect();
        let unknown = || error!(Trace, "a symbol cannot be made inside a custom gradient");
        let constants = others.iter().map(|leaf| leaf.value().cloned().ok_or_else(unknown));
        let interface = Interface {
            inputs: names(inputs),
            constants: (0..others.len()).map(|n| format!("{UNNAMED}{n}")).collect(),
            outputs: names(outputs),
            ..Interface::default()
        };
        Ok(Self::new(graph, constants.collect::<Result<_>>()?, interface))
    }

    /// The names of its inputs, in the order in which it takes them.
    pub fn inputs(&self) -> &[String] {
        &self.interface.inputs
    }

    /// The names of its outputs, in the order in which it gives them.
    pub fn outputs(&self) -> &[String] {
        &self.interface.outputs
    }

    /// The names of its constants.
    pub fn constant_names(&self) -> &[String] {
        &self.interface.constants
    }

    /// Whether it takes a random `int64` of rank 0 after its inputs, from which its draws follow.
    pub fn is_random(&self) -> bool {
        self.interface.is_random
    }

    /// Its graph, whose leaves are the inputs, any key and the constants.
    pub fn graph(&self) -> &Graph {
        &self.function.graph
    }

    /// The values of its constants.
    pub fn constants(&self) -> impl Iterator<Item = &Array> {
        constants(&self.function)
    }

    /// Roughly the bytes of its constants and its graph.
    pub fn bytes(&self) -> usize {
        let constants: usize = self.constants().map(|value| value.storage().len()).sum();
        constants + self.function.graph.bookkeeping()
    }

    /// It as it was recorded, and on each device, unless another thread is moving it to one.
    pub(crate) fn functions(&self) -> Vec<Arc<Function>> {
        let mut functions = vec![self.function.clone()];
        if let Ok(placed) = self.placed.try_lock() {
            functions.extend(placed.iter().map(|(_, function)| function.clone()));
        }
        functions
    }

    /// The lineage of each output, given that of each input.
    pub fn inherit(&self, mut leaves: Vec<Lineage>) -> Vec<Lineage> {
        leaves.resize(self.function.graph.leaves, Lineage::default());
        self.function.graph.inherit(leaves)
    }

    /// Gives its outputs, on the device of the inputs. The key follows those if it [is random](Self::is_random).
    pub fn run(&self, allocator: Allocator, mut inputs: Vec<Array>) -> Result<Vec<Array>> {
        self.check(&inputs)?;
        if let Some(device) = self.interface.device {
            let cx = Context::new(Allocator::Pool(allocator.pool()));
            inputs = inputs.iter().map(|x| cx.transfer(x, device)).collect::<Result<_>>()?;
        }
        self.beside(allocator.pool(), &inputs)?.plans.call(allocator, inputs, &[])
    }

    /// Its function on the device of `inputs`, or with none on that of its first output as recorded.
    ///
    /// The first call for a device copies the constants there, for as long as the symbol lasts.
    fn beside(&self, pool: &'static Pool, inputs: &[Array]) -> Result<Arc<Function>> {
        let graph = self.graph();
        let recorded = || graph.outputs.first().map_or(Device::Cpu, |&n| graph.values[n].device());
        let device = common_device(inputs.iter().map(Array::device))?.unwrap_or_else(recorded);
        let mut placed = cancel::lock(&self.placed);
        if let Some((_, function)) = placed.iter().find(|known| known.0 == device) {
            return Ok(function.clone());
        }
        let function = self.moved(pool, device)?;
        placed.push((device, function.clone()));
        Ok(function)
    }

    pub(crate) fn moved(&self, pool: &'static Pool, device: Device) -> Result<Arc<Function>> {
        let graph = self.graph();
        if graph.lies_on(device) {
            return Ok(self.function.clone());
        }
        pool.admit(graph.steps_written_out().saturating_mul(STEP_BYTES + HEADER_BYTES))?;
        let cx = Context::new(Allocator::Pool(pool)).on(device)?;
        let constants = self.constants().map(|x| cx.transfer(x, device)).collect::<Result<_>>()?;
        Ok(function(graph.on(device)?, constants))
    }

    /// Adds its steps to a recording, and gives its outputs there.
    pub fn replay(&self, recording: &Recording, inputs: &[Cell]) -> Result<Vec<Cell>> {
        let mut values = match self.interface.device {
            Some(device) => {
                let moved = inputs.iter().map(|x| record_move(recording, x, device));
                recording.tensors(&moved.collect::<Result<Vec<_>>>()?)?
            }
            None => recording.tensors(inputs)?,
        };
        let specs: Vec<_> = values.iter().map(|tensor| tensor.spec().clone()).collect();
        self.check(&specs)?;
        let function = self.beside(recording.origin.pool, &specs)?;
        let graph = &function.graph;
        for value in constants(&function) {
            values.push(recording.constant(value.clone())?);
        }
        for step in &graph.steps {
            let node = recording.apply(
                step.call.clone(),
                step.operands.iter().map(|&value| values[value].clone()).collect(),
            )?;
            graph
                .admits(step.results.clone(), &node.specs)
                .map_err(|error| error.about(step.call.java_name()))?;
            values.extend(node.results());
        }
        graph
            .guards
            .iter()
            .for_each(|&(value, guard)| recording.guard_tensor(values[value].clone(), guard));
        Ok(graph.outputs.iter().map(|&value| Cell::recorded(values[value].clone())).collect())
    }

    fn check(&self, inputs: &[Array]) -> Result<()> {
        let count = self.inputs().len();
        ensure!(
            inputs.len() == count + usize::from(self.is_random()),
            Argument,
            "it takes inputs {}",
            Tuple(self.inputs())
        );
        inputs[..count].iter().enumerate().try_for_each(|(n, x)| self.check_input(n, x))
    }

    pub(crate) fn check_input(&self, n: usize, x: &Array) -> Result<()> {
        let (graph, name) = (self.graph(), &self.inputs()[n]);
        let (dtype, admitted) =
            (graph.values[n].dtype(), graph.admits(n..n + 1, std::slice::from_ref(x)));
        if graph.open.is_empty() {
            return admitted.map_err(|error| error.about(format_args!("input '{name}'")));
        }
        // A model's inputs were declared, and not recorded.
        ensure!(
            x.dtype() == dtype,
            DType,
            "input '{name}' must be {dtype}, not {x:?}. Use astype."
        );
        admitted.map_err(|_| {
            let sizes = graph.fixed_sizes(n).into_iter().flatten();
            let sizes =
                Vec::from_iter(sizes.map(|size| size.map_or("?".into(), |size| size.to_string())));
            error!(
                Shape,
                "input '{name}' must have shape {}, not {}",
                Tuple(&sizes),
                Tuple(x.shape())
            )
        })
    }
}

fn function(graph: Graph, constants: Vec<Array>) -> Arc<Function> {
    let (others, returned) =
        (constants.into_iter().map(Leaf::Constant).collect(), graph.outputs.len());
    Function::new(graph, others, Vec::new(), returned, false).into()
}

fn record_move(recording: &Recording, x: &Cell, device: Device) -> Result<Cell> {
    let mut call = recording.call(catalogue::find("to").expect("it is in the catalogue"));
    let arguments = vec![Value::Array(call.array(x)?), Value::Device(device)];
    Ok(call.record(arguments)?.remove(0))
}

fn constants(function: &Function) -> impl Iterator<Item = &Array> {
    function.others.iter().map(|leaf| match leaf {
        Leaf::Constant(value) => value,
        Leaf::Captured(_) => unreachable!("a symbol captures nothing"),
    })
}

fn distinct(recording: &Recording, role: &str, named: &[(String, Cell)]) -> Result<Vec<Tensor>> {
    let mut seen = std::collections::HashMap::new();
    let tensor = |(name, cell): &(String, Cell)| {
        let tensor = recording.tensor(cell)?;
        match seen.insert(tensor.key(), name.clone()) {
            Some(other) => Err(error!(
                Argument,
                "{role}s '{other}' and '{name}' are the same array. Name it once."
            )),
            None => Ok(tensor),
        }
    };
    named.iter().map(tensor).collect()
}

/// The guards on the inputs and on whatever depends on them, even if no output needs its elements.
fn guards(
    recording: &Recording,
    inputs: &[(String, Cell)],
    tensors: &[Tensor],
) -> Result<Vec<(Tensor, Guard)>> {
    let notes = locked(&recording.notes);
    let mut all = notes.guards.clone();
    for ((_, cell), tensor) in inputs.iter().zip(tensors) {
        if let Some(outsider) =
            notes.outsiders.get(&cell.address()).filter(|known| known.guard != Guard::default())
        {
            all.entry(tensor.key())
                .or_insert((tensor.clone(), Guard::default()))
                .1
                .join(outsider.guard);
        }
    }
    drop(notes);
    let guarded: Vec<_> = all.values().map(|guard| guard.0.clone()).collect();
    let graph = flatten(tensors, &guarded, &[], |_| false)?.graph;
    let reached = graph.reached_from(tensors.len());
    let kept = all.into_values().zip(&graph.outputs).filter(|&(_, &value)| reached[value]);
    Ok(kept.map(|(guard, _)| guard).collect())
}
