//! Turning calls into nodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use smallvec::SmallVec;
use tenure_cpu::Stream;
use tenure_ir::Result;
use tenure_memory::{Allocator, Array, Pool};

use super::call::{Call, Draw, Forecast, Invocation, forecast};
use super::cell::{State, Watcher};
use super::evaluate::evaluate;
use super::lineage::{Differentiation, Pauses};
use super::node::{History, Node, Origin, Tensor};
use super::{Cell, Guard, Lineage, Scalar, Turn, spec};
use crate::catalogue::Operation;
use crate::generator::later;
use crate::primitive::Outputs;
use crate::{Context, Generator, Value, locked};

/// What a recording is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Results are computed when they are needed, and assignments take effect at once.
    Deferred,
    /// As that, for the length of one gradient.
    Gradient,
    /// Results have no values, and assignments and draws are left to each call of the function.
    Trace,
}

/// Makes nodes of calls. Dropping it ends the recording; pending results stay usable.
pub struct Recording {
    pub(super) origin: Arc<Origin>,
    pub(super) serial: AtomicU64,
    /// The name of its thread, unless it began during a pause of another recording.
    thread: Option<Arc<str>>,
    pub(super) pauses: Pauses,
    pub(super) notes: Mutex<Notes>,
}

#[derive(Default)]
pub(super) struct Notes {
    /// What is known of each cell from outside, by its address.
    pub(super) outsiders: HashMap<usize, Outsider>,
    pub(super) guards: BTreeMap<(u64, usize), (Tensor, Guard)>,
    /// The cells that have been assigned, in [`Mode::Gradient`].
    pub(super) assigned: Vec<Watcher>,
    /// The gradients that are being recorded, the outermost first.
    pub(super) differentiations: Vec<Arc<Differentiation>>,
    /// In a trace: its inputs, and then the cells that it captured.
    pub(super) variables: Vec<Variable>,
    /// In a trace, the generators and how often each has drawn.
    pub(super) generators: Vec<(Generator, u64)>,
    /// In a trace, what the function returned.
    pub(super) returned: Vec<Tensor>,
}

pub(super) struct Outsider {
    cell: Watcher,
    /// The leaf that has its value, unless that has changed since.
    leaf: Weak<Node>,
    pub(super) guard: Guard,
    /// Its position among the variables of a trace.
    variable: Option<usize>,
}

/// A cell that each call of a compiled function reads afresh.
pub(super) struct Variable {
    pub(super) cell: Cell,
    pub(super) leaf: Tensor,
    /// What the trace has assigned to a captured cell.
    pub(super) assigned: Option<Tensor>,
}

/// Collects the operands of one call.
pub struct Recorder<'a> {
    recording: &'a Recording,
    operation: &'static Operation,
    operands: SmallVec<[Tensor; 2]>,
    scalars: Vec<(usize, Scalar)>,
}

impl Recording {
    /// Begins a recording, whose results will take their memory from `pool`.
    pub fn new(pool: &'static Pool, mode: Mode) -> Self {
        Self::on_thread(pool, mode, None)
    }

    /// As [`Self::new`], where values may stray from other recordings to the thread of this name.
    pub fn on_thread(pool: &'static Pool, mode: Mode, thread: Option<Arc<str>>) -> Self {
        Self {
            origin: Origin::new(pool, mode),
            serial: AtomicU64::new(0),
            thread,
            pauses: Pauses::default(),
            notes: Mutex::default(),
        }
    }

    /// Notes that its thread begins a pause, or ends one.
    pub fn set_paused(&self, paused: bool) {
        self.pauses.fetch_add(if paused { 1 } else { usize::MAX }, Relaxed);
    }

    /// Begins a call.
    pub fn call(&self, operation: &'static Operation) -> Recorder<'_> {
        Recorder { recording: self, operation, operands: SmallVec::new(), scalars: Vec::new() }
    }

    /// Gives `target` the value of `source`, which has its dtype and shape.
    pub fn assign(&self, target: &Cell, source: &Cell) -> Result<()> {
        self.assign_in(&target.turn(), source)
    }

    /// As [`Self::assign`], in a turn that began before `source` was computed from the target.
    pub fn assign_in(&self, turn: &Turn, source: &Cell) -> Result<()> {
        let (target, value) = (turn.cell(), self.tensor(source)?);
        let lineage = value.lineage();
        match self.origin.mode {
            Mode::Trace if self.own(target).is_none() => {
                let variable = self.capture(target)?;
                locked(&self.notes).variables[variable].assigned = Some(value);
                // Another thread still sees the old value, and takes it for the new one.
                if !lineage.is_empty() {
                    target.set_lineage(lineage);
                }
                return Ok(());
            }
            Mode::Gradient => locked(&self.notes).assigned.push(target.watcher()),
            Mode::Trace | Mode::Deferred => (),
        }
        turn.replace(State::Recorded(value), lineage);
        Ok(())
    }

    /// Notes that the caller has read some sizes of `cell`.
    pub fn guard(&self, cell: &Cell, guard: Guard) {
        match self.own(cell) {
            Some(tensor) => self.guard_tensor(tensor, guard),
            None => locked(&self.notes).outsider(cell).guard.join(guard),
        }
    }

    pub(super) fn guard_tensor(&self, tensor: Tensor, guard: Guard) {
        locked(&self.notes)
            .guards
            .entry(tensor.key())
            .or_insert((tensor, Guard::default()))
            .1
            .join(guard);
    }

    /// The result of this recording that `cell` holds, if it holds one.
    pub(super) fn own(&self, cell: &Cell) -> Option<Tensor> {
        match cell.state() {
            State::Recorded(tensor) if Arc::ptr_eq(&tensor.node.origin, &self.origin) => {
                Some(tensor)
            }
            _ => None,
        }
    }

    /// What stands for the present value of `cell` in this recording.
    pub(super) fn tensor(&self, cell: &Cell) -> Result<Tensor> {
        if let Some(tensor) = self.own(cell) {
            return Ok(tensor);
        }
        if self.origin.mode == Mode::Trace {
            let variable = self.capture(cell)?;
            let Variable { leaf, assigned, .. } = &locked(&self.notes).variables[variable];
            return Ok(assigned.as_ref().unwrap_or(leaf).clone());
        }
        let (value, lineage) = self.bring_in(cell)?;
        let mut notes = locked(&self.notes);
        let outsider = notes.outsider(cell);
        let known = outsider.leaf.upgrade().map(|node| Tensor { node, index: 0 });
        let current = known.filter(|leaf| leaf.value().is_some_and(|old| old.is(&value)));
        let leaf = current.unwrap_or_else(|| self.descended_leaf(value, lineage));
        outsider.leaf = Arc::downgrade(&leaf.node);
        Ok(leaf)
    }

    fn bring_in(&self, cell: &Cell) -> Result<(Array, Lineage)> {
        let value = cell.read_for_keeps(self.origin.pool)?;
        Ok((value, cell.lineage().entering(Some(&self.pauses), self.thread.as_ref())))
    }

    /// The position of an outside cell among a trace's variables.
    fn capture(&self, cell: &Cell) -> Result<usize> {
        if let Some(variable) = locked(&self.notes).outsider(cell).variable {
            return Ok(variable);
        }
        let (value, lineage) = self.bring_in(cell)?;
        let leaf = self.descended_leaf(value, lineage);
        let mut notes = locked(&self.notes);
        let variable = notes.variables.len();
        notes.variables.push(Variable { cell: cell.clone(), leaf, assigned: None });
        notes.outsider(cell).variable = Some(variable);
        Ok(variable)
    }

    pub(super) fn leaf(&self, value: Array) -> Tensor {
        self.descended_leaf(value, Lineage::default())
    }

    fn descended_leaf(&self, value: Array, lineage: Lineage) -> Tensor {
        let forecast = Forecast { results: [spec(&value)].into(), costly: false };
        let node = self.descended_node(forecast, None, lineage);
        node.values.get_or_init(|| [value].into());
        Tensor { node, index: 0 }
    }

    pub(super) fn node(&self, forecast: Forecast, history: Option<History>) -> Arc<Node> {
        self.descended_node(forecast, history, Lineage::default())
    }

    /// A node with this lineage, and that of its operands.
    pub(super) fn descended_node(
        &self,
        Forecast { results, costly }: Forecast,
        history: Option<History>,
        mut lineage: Lineage,
    ) -> Arc<Node> {
        if let Some(History { call, operands, .. }) =
            history.as_ref().filter(|_| Lineage::can_exist())
        {
            call.differentiated(operands)
                .iter()
                .for_each(|operand| lineage.join(&operand.lineage()));
        }
        for operand in history.iter().flat_map(|history| &history.operands) {
            operand.node.consumers.fetch_add(1, Relaxed);
        }
        Arc::new(Node {
            origin: self.origin.clone(),
            serial: self.serial.fetch_add(1, Relaxed),
            specs: results,
            costly,
            lineage,
            consumers: AtomicUsize::new(0),
            values: OnceLock::new(),
            history: Mutex::new(history.map(Arc::new)),
        })
    }

    /// Records a call. If it has no `forecast`, since its shapes depend on elements, it runs now.
    pub(super) fn record(&self, history: History, forecast: Option<Forecast>) -> Result<Arc<Node>> {
        if let Some(forecast) = forecast {
            return Ok(self.node(forecast, Some(history)));
        }
        let Call::Operation(invocation) = &*history.call else {
            unreachable!("the others have forecasts")
        };
        let cx = Context::new(Allocator::Pool(self.origin.pool));
        let arguments = invocation.bind(&evaluate(&history.operands)?);
        let values = Outputs::from_vec(invocation.operation.run_all(cx, &arguments)?);
        let node = self.node(
            Forecast { results: values.iter().map(spec).collect(), costly: true },
            Some(history),
        );
        node.settle(values);
        Ok(node)
    }

    /// The stream that a call would draw from if it ran now. A trace leaves the generator as it is.
    fn draw(&self, generator: &Generator) -> Draw {
        if self.origin.mode != Mode::Trace {
            return Draw { stream: generator.reserve(1), source: None };
        }
        let generators = &mut locked(&self.notes).generators;
        let n = generators.iter().position(|(known, _)| known.is(generator)).unwrap_or_else(|| {
            generators.push((generator.clone(), 0));
            generators.len() - 1
        });
        let ((seed, draw), earlier) = (generator.state(), generators[n].1);
        generators[n].1 += 1;
        Draw { stream: later(Stream { seed, draw }, earlier), source: Some((n, earlier)) }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        locked(&self.notes).differentiations.iter().for_each(|open| open.end());
        self.origin.close();
    }
}

impl Notes {
    /// The results that it keeps alive.
    pub(super) fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        let variables = self.variables.iter().flat_map(|v| v.assigned.iter().chain([&v.leaf]));
        self.guards.values().map(|guard| &guard.0).chain(variables).chain(&self.returned)
    }

    fn outsider(&mut self, cell: &Cell) -> &mut Outsider {
        if self.outsiders.len() == self.outsiders.capacity() {
            self.outsiders.retain(|_, outsider| outsider.cell.cell().is_some());
            self.outsiders.reserve(self.outsiders.len() + 1);
        }
        let unknown = || Outsider {
            cell: cell.watcher(),
            leaf: Weak::new(),
            guard: Guard::default(),
            variable: None,
        };
        self.outsiders.entry(cell.address()).or_insert_with(unknown)
    }
}

impl Recorder<'_> {
    /// Takes the next array of the call, and gives what stands for it among the arguments.
    pub fn array(&mut self, cell: &Cell) -> Result<Array> {
        let tensor = self.recording.tensor(cell)?;
        let spec = tensor.spec().clone();
        self.operands.push(tensor);
        Ok(spec)
    }

    /// Takes a scalar as the argument at `position`, and gives that argument.
    pub fn scalar(&mut self, position: usize, scalar: &Scalar) -> Value {
        if self.recording.origin.mode == Mode::Trace {
            self.scalars.push((position, scalar.clone()));
        }
        Value::Number(scalar.get())
    }

    /// Records the call, and gives its results.
    pub fn record(self, mut arguments: Vec<Value>) -> Result<SmallVec<[Cell; 1]>> {
        let Self { recording, operation, operands, scalars } = self;
        recording.origin.pool.admit(0)?;
        let generator = arguments.iter_mut().find_map(|argument| match argument {
            Value::Generator(generator) => Some(std::mem::replace(generator, Generator::new(0))),
            _ => None,
        });
        let forecast = forecast(recording.origin.pool, operation, &arguments)?;
        let draw = generator.map(|generator| recording.draw(&generator));
        let call = Call::Operation(Invocation { operation, arguments, scalars, draw });
        let node = recording
            .record(History { call: call.into(), operands, span: Vec::new() }, forecast)?;
        Ok(node.results().map(Cell::recorded).collect())
    }
}
