//! Turning calls into nodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use tenure_backend::Outputs;
use tenure_ir::{Layout, Result, Stream, locked};
use tenure_memory::{Allocator, Array, HEADER_BYTES, Pool};
use tenure_ops::{Context, WeakGenerator};
use tenure_plan::{Builder, run_once};

use super::cell::{Cell, State, Turn, Watcher};
use super::evaluate::{evaluate, is_quick, sample};
use super::lineage::{Differentiation, Lineage, Pauses};
use super::node::{History, Mode, Node, Origin, Tensor};
use crate::flat::graph::{Call, Graph, Guard, check_depth};
use crate::flat::invocation::{Inferred, spec};

/// Makes nodes of calls. Dropping it ends the recording; pending results stay usable.
pub struct Recording {
    pub(crate) origin: Arc<Origin>,
    pub(crate) serial: AtomicU64,
    /// The name of its thread, unless it began during a pause of another recording.
    thread: Option<Arc<str>>,
    pub(crate) pauses: Pauses,
    pub(crate) notes: Mutex<Notes>,
    /// For a body, the recording that its loop or branch is in.
    pub(crate) outer: Option<Arc<Recording>>,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// What is known of each cell from outside, by its address.
    pub(crate) outsiders: HashMap<usize, Outsider>,
    pub(crate) guards: BTreeMap<(u64, usize), (Tensor, Guard)>,
    /// The cells that have been assigned, in [`Mode::Gradient`].
    pub(crate) assigned: Vec<Watcher>,
    /// The gradients that are being recorded, the outermost first.
    pub(crate) differentiations: Vec<Arc<Differentiation>>,
    /// In a trace: its inputs, and then the cells that it captured.
    pub(crate) variables: Vec<Variable>,
    /// In a trace, the generators that have drawn.
    pub(crate) generators: Vec<Drawn>,
    /// In a trace, what the function returned.
    pub(crate) returned: Vec<Tensor>,
}

pub(crate) struct Outsider {
    cell: Watcher,
    /// The leaf that has its value, unless that has changed since.
    leaf: Weak<Node>,
    pub(crate) guard: Guard,
    /// Its position among the variables of a trace.
    variable: Option<usize>,
}

/// The draws of one generator in a trace or a body.
#[derive(Clone)]
pub(crate) struct Drawn {
    /// It is gone in the end if the function made it itself.
    pub(crate) generator: WeakGenerator,
    /// What it would have drawn next, when this recording first used it.
    pub(crate) first: Stream,
    /// For a body, what stands for the number of draws before it begins.
    pub(crate) start: Option<Tensor>,
    /// The number of draws up to the end of the last loop or branch that drew.
    pub(crate) counted: Option<Tensor>,
    /// The number since.
    pub(crate) since: u64,
}

/// A cell that each call of a compiled function reads afresh.
pub(crate) struct Variable {
    pub(crate) cell: Cell,
    pub(crate) leaf: Tensor,
    /// What the trace has assigned to a captured cell.
    pub(crate) assigned: Option<Tensor>,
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
            outer: None,
        }
    }

    /// Begins to record the body of a loop or a branch in this recording.
    pub fn begin_body(self: &Arc<Self>) -> Result<Self> {
        check_depth(std::iter::successors(Some(&**self), |x| x.outer.as_deref()).count())?;
        let mut body = Self::on_thread(self.origin.pool, Mode::Body, self.thread.clone());
        (body.pauses, body.outer) = (self.pauses.clone(), Some(self.clone()));
        Ok(body)
    }

    /// The recording that is no body, and has this one in it or is it.
    pub(crate) fn outermost(&self) -> &Self {
        std::iter::successors(Some(self), |x| x.outer.as_deref()).last().unwrap_or(self)
    }

    /// Gives what stands for each of the `inputs` of a trace or a body. Any values that they have serve
    /// only for shapes that depend on elements.
    pub fn add_inputs(&self, inputs: Vec<Array>) -> Result<Vec<Cell>> {
        // Asked first, since a call that is repeated must not add them twice.
        self.origin.pool.admit(inputs.len() * 4 * HEADER_BYTES)?;
        let stand_in = |input| {
            let leaf = self.descended_leaf(input, Lineage::default());
            let cell = Cell::recorded(leaf.clone());
            locked(&self.notes).variables.push(Variable {
                cell: cell.clone(),
                leaf,
                assigned: None,
            });
            cell
        };
        Ok(inputs.into_iter().map(stand_in).collect())
    }

    /// Notes what the traced function or the body returned.
    pub fn set_returned(&self, outputs: &[Cell]) -> Result<()> {
        let tensors = self.tensors(outputs)?;
        locked(&self.notes).returned = tensors;
        Ok(())
    }

    pub(crate) fn tensors(&self, cells: &[Cell]) -> Result<Vec<Tensor>> {
        cells.iter().map(|cell| self.tensor(cell)).collect()
    }

    /// Notes that its thread begins a pause, or ends one.
    pub fn set_paused(&self, paused: bool) {
        self.pauses.fetch_add(if paused { 1 } else { usize::MAX }, Relaxed);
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
            Mode::Trace | Mode::Body if self.own(target).is_none() => {
                let variable = self.capture(target)?;
                locked(&self.notes).variables[variable].assigned = Some(value);
                // Another thread still sees the old value, and takes it for the new one.
                if !lineage.is_empty() {
                    target.set_lineage(lineage);
                }
                return Ok(());
            }
            Mode::Gradient => locked(&self.notes).assigned.push(target.watcher()),
            Mode::Trace | Mode::Body | Mode::Deferred => (),
        }
        turn.replace(State::Recorded(value), lineage);
        Ok(())
    }

    /// Notes that the caller has read some sizes of `cell`.
    pub fn guard(&self, cell: &Cell, guard: Guard) -> Result<()> {
        match self.own(cell) {
            Some(tensor) => self.guard_tensor(tensor, guard),
            None if self.origin.mode == Mode::Body => self.guard_tensor(self.tensor(cell)?, guard),
            None => locked(&self.notes).outsider(cell).guard.join(guard),
        }
        Ok(())
    }

    pub(crate) fn guard_tensor(&self, tensor: Tensor, guard: Guard) {
        locked(&self.notes)
            .guards
            .entry(tensor.key())
            .or_insert((tensor, Guard::default()))
            .1
            .join(guard);
    }

    /// The result of this recording that `cell` holds, if it holds one.
    pub(crate) fn own(&self, cell: &Cell) -> Option<Tensor> {
        match cell.glimpse()? {
            State::Recorded(tensor) if Arc::ptr_eq(&tensor.node.origin, &self.origin) => {
                Some(tensor)
            }
            _ => None,
        }
    }

    /// What stands for the present value of `cell` in this recording.
    pub(crate) fn tensor(&self, cell: &Cell) -> Result<Tensor> {
        if let Some(tensor) = self.own(cell) {
            return Ok(tensor);
        }
        if self.origin.mode.is_traced() {
            return Ok(self.before_and_after(cell)?.1);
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

    /// The leaf that a trace has for an outside cell, and what it has left in the cell.
    pub(crate) fn before_and_after(&self, cell: &Cell) -> Result<(Tensor, Tensor)> {
        let variable = self.capture(cell)?;
        let Variable { leaf, assigned, .. } = &locked(&self.notes).variables[variable];
        Ok((leaf.clone(), assigned.as_ref().unwrap_or(leaf).clone()))
    }

    fn bring_in(&self, cell: &Cell) -> Result<(Array, Lineage)> {
        let value = match self.origin.mode {
            // The recording outside will take its value, if it has one.
            Mode::Body => self.sight_of(cell),
            _ => cell.read_for_keeps(self.origin.pool)?,
        };
        Ok((value, cell.lineage().entering(Some(&self.pauses), self.thread.as_ref())))
    }

    /// What `cell` holds for the recordings around a body, if that is one of their results.
    fn held_outside(&self, cell: &Cell) -> Option<Tensor> {
        let assigned = |outer: &Self| {
            let notes = locked(&outer.notes);
            notes.variables[notes.outsiders.get(&cell.address())?.variable?].assigned.clone()
        };
        let mut outers = std::iter::successors(self.outer.as_deref(), |x| x.outer.as_deref());
        outers.find_map(assigned).or_else(|| match cell.glimpse()? {
            State::Recorded(tensor) => Some(tensor),
            State::Ready(_) => None,
        })
    }

    /// The value of `cell` as a body begins, or a placeholder if that is not at hand.
    pub(crate) fn sight_of(&self, cell: &Cell) -> Array {
        let value = self.held_outside(cell).map_or_else(|| cell.peek(), |x| x.value().cloned());
        value.unwrap_or_else(|| spec(&cell.describe()))
    }

    /// Notes where a leaf of a body that has no value can get one.
    pub(crate) fn stands_for(&self, leaf: &Tensor, cell: &Cell, is_slice: bool) {
        if leaf.value().is_none()
            && let Some(outside) = self.held_outside(cell)
        {
            leaf.node.outside.get_or_init(|| Box::new((outside, is_slice)));
        }
    }

    /// The position of an outside cell among a trace's variables.
    fn capture(&self, cell: &Cell) -> Result<usize> {
        if let Some(variable) = locked(&self.notes).outsider(cell).variable {
            return Ok(variable);
        }
        let (value, lineage) = self.bring_in(cell)?;
        let leaf = self.descended_leaf(value, lineage);
        self.stands_for(&leaf, cell, false);
        let mut notes = locked(&self.notes);
        let variable = notes.variables.len();
        notes.variables.push(Variable { cell: cell.clone(), leaf, assigned: None });
        notes.outsider(cell).variable = Some(variable);
        Ok(variable)
    }

    /// What stands for an array that is always the same.
    pub(crate) fn constant(&self, value: Array) -> Result<Tensor> {
        match self.origin.mode {
            // A body has nothing of its own, and is given it.
            Mode::Body => self.tensor(&Cell::new(value)),
            _ => Ok(self.descended_leaf(value, Lineage::default())),
        }
    }

    /// A leaf with this value, or with none if it is a placeholder.
    pub(crate) fn descended_leaf(&self, value: Array, lineage: Lineage) -> Tensor {
        let inferred = Inferred { results: [spec(&value)].into(), costly: false };
        let node = self.descended_node(inferred, None, lineage);
        if !value.is_placeholder() {
            node.values.get_or_init(|| [value].into());
        }
        Tensor { node, index: 0 }
    }

    pub(crate) fn node(&self, inferred: Inferred, history: Option<History>) -> Arc<Node> {
        self.descended_node(inferred, history, Lineage::default())
    }

    /// A node with this lineage, and that of its operands.
    pub(crate) fn descended_node(
        &self,
        Inferred { results, costly }: Inferred,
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
            consumers: 0.into(),
            discarded: 0.into(),
            values: OnceLock::new(),
            outside: OnceLock::new(),
            history: Mutex::new(history.map(Arc::new)),
        })
    }

    /// Records a call. If nothing could be `inferred`, since its shapes depend on elements, it runs now.
    pub(crate) fn record(&self, history: History, inferred: Option<Inferred>) -> Result<Arc<Node>> {
        self.node_for(history, inferred).inspect(|node| self.fix_form(node))
    }

    fn node_for(&self, history: History, inferred: Option<Inferred>) -> Result<Arc<Node>> {
        if let Some(inferred) = inferred {
            let sizes = self.sizes_at_once(&history, &inferred);
            let node = self.node(inferred, Some(history));
            sizes.into_iter().for_each(|values| node.settle(values));
            return Ok(node);
        }
        let inferred = |values: &[Array]| Inferred {
            results: values.iter().map(spec).collect(),
            costly: true,
        };
        if self.origin.mode == Mode::Body {
            return Ok(self.node(inferred(&self.try_out(&history)?), Some(history)));
        }
        let values = self.run(&history.call, evaluate(&history.operands)?)?;
        let node = self.node(inferred(&values), Some(history));
        node.settle(values);
        Ok(node)
    }

    fn run(&self, call: &Call, operands: Vec<Array>) -> Result<Outputs> {
        let allocator = Allocator::Pool(self.origin.pool);
        if let Call::Operation(invocation) = call {
            let cx = Context::new(allocator);
            return invocation.evaluate(cx, &operands);
        }
        let routine = |builder: &Builder, x: Vec<Array>| Ok(call.emit(builder, &x)?.into_vec());
        run_once(allocator, &routine, operands, &[]).map(Outputs::from_vec)
    }

    /// Results with the right ranks and dtypes, for a call in a body whose shapes depend on elements.
    ///
    /// It is tried on the elements of the first turn. The body may never run on those, so if they fail
    /// or select nothing, a mask is taken to select everything. An inner body is not run.
    fn try_out(&self, History { call, operands, .. }: &History) -> Result<Outputs> {
        let outputs =
            |graph: &Graph| graph.outputs.iter().map(|&n| graph.values[n].clone()).collect();
        match &**call {
            Call::Cond([graph, _]) | Call::Recompute(graph) => Ok(outputs(graph)),
            Call::While(_, state) => {
                Ok(operands[..*state].iter().map(|x| x.spec().clone()).collect())
            }
            Call::Scan { step, state, .. } | Call::Map { body: step, counts: state, .. } => {
                let (mut results, length): (Outputs, _) =
                    (outputs(step), operands[*state].spec().shape()[0]);
                for x in &mut results[*state..] {
                    *x = x.view(Layout::contiguous(&[&[length], x.shape()].concat())?);
                }
                Ok(results)
            }
            Call::Operation(invocation) => {
                let real = || self.run(call, evaluate(operands)?);
                let is_full = |results: &Outputs| results.iter().all(|x| x.size() > 0);
                if let Some(results) =
                    is_quick(operands).then(real).and_then(Result::ok).filter(is_full)
                {
                    return Ok(results);
                }
                let (arrays, integers, count) = invocation.split(operands);
                let guess = |x: &Tensor| sample(self.origin.pool, x.spec());
                let guesses =
                    arrays.iter().map(guess).chain(evaluate(integers)?.into_iter().map(Ok));
                self.run(call, guesses.chain(count.map(guess)).collect::<Result<_>>()?)
                    .or_else(|_| real())
            }
            Call::Model(_) => self.run(call, evaluate(operands)?),
            _ => unreachable!("the others can always be inferred"),
        }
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
    pub(crate) fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        let variables = self.variables.iter().flat_map(|v| v.assigned.iter().chain([&v.leaf]));
        let counts = self.generators.iter().flat_map(|drawn| &drawn.counted);
        self.guards
            .values()
            .map(|guard| &guard.0)
            .chain(variables)
            .chain(&self.returned)
            .chain(counts)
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
