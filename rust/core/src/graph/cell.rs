//! The changeable things that a graph can refer to: an array's current value, and a number.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tenure_ir::{Error, Number, Result, cancel, error};
use tenure_memory::{Allocator, Array, Pool};

use super::evaluate::evaluate;
use super::node::Tensor;
use super::{Lineage, Mode};
use crate::{Context, locked};

/// How often a writer that waits for its turn looks whether it has been cancelled.
const PATIENCE: Duration = Duration::from_millis(2);

/// The value of one of the caller's arrays, which may be yet to be computed. Clones share it.
#[derive(Clone)]
pub struct Cell(Arc<Shared>);

struct Shared {
    content: Mutex<Content>,
    turn_ended: Condvar,
}

struct Content {
    state: State,
    lineage: Lineage,
    /// Whether a [`Turn`] exists.
    taken: bool,
    /// The writers that wait for that to end.
    waiting: u32,
}

#[derive(Clone)]
pub(super) enum State {
    Ready(Array),
    Recorded(Tensor),
}

/// Keeps a cell's address from being used again, but not its value alive.
pub(super) struct Watcher(Weak<Shared>);

impl Watcher {
    pub(super) fn cell(&self) -> Option<Cell> {
        self.0.upgrade().map(Cell)
    }
}

/// The sole right to change a cell, for a writer that computes the whole new value from the old.
///
/// A write that came between the reading and the replacing would be undone, so other writers wait.
/// Readers do not. Whoever needs several turns takes them in the order of the cells' addresses.
pub struct Turn(Cell);

impl Turn {
    pub(super) fn cell(&self) -> &Cell {
        &self.0
    }

    pub(super) fn replace(&self, state: State, lineage: Lineage) {
        let mut content = self.0.content();
        content.lineage = lineage;
        let old = std::mem::replace(&mut content.state, state);
        drop(content);
        drop(old);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut content = self.0.content();
        content.taken = false;
        self.0.wake(&content);
    }
}

impl Cell {
    /// A cell that holds `array`.
    pub fn new(array: Array) -> Self {
        Self::descended(array, Lineage::default())
    }

    /// A cell that holds `array`, which has this lineage.
    pub fn descended(array: Array, lineage: Lineage) -> Self {
        Self::holding(State::Ready(array), lineage)
    }

    pub(super) fn recorded(tensor: Tensor) -> Self {
        let lineage = tensor.lineage();
        Self::holding(State::Recorded(tensor), lineage)
    }

    fn holding(state: State, lineage: Lineage) -> Self {
        let content = Mutex::new(Content { state, lineage, taken: false, waiting: 0 });
        Self(Arc::new(Shared { content, turn_ended: Condvar::new() }))
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        locked(&self.0.content)
    }

    pub(super) fn state(&self) -> State {
        self.content().state.clone()
    }

    /// The gradients in progress that its value descends from.
    #[inline]
    pub fn lineage(&self) -> Lineage {
        if Lineage::can_exist() { self.content().lineage.clone() } else { Lineage::default() }
    }

    /// Says what its value descends from, after a change to that.
    pub fn set_lineage(&self, lineage: Lineage) {
        self.content().lineage = lineage;
    }

    /// Waits until no other writer has a turn, and takes one.
    pub fn turn(&self) -> Turn {
        self.between_turns().taken = true;
        Turn(self.clone())
    }

    /// Locks it at a moment when nobody has a turn.
    fn between_turns(&self) -> MutexGuard<'_, Content> {
        let mut content = self.content();
        // A newcomer lets those that wait go first, or a loop of compiled calls would starve them.
        let mut must_wait = content.taken || content.waiting > 0;
        while must_wait {
            content.waiting += 1;
            let woken = self.0.turn_ended.wait_timeout(content, PATIENCE);
            content = woken.unwrap_or_else(PoisonError::into_inner).0;
            content.waiting -= 1;
            if content.taken && cancel::is_in_use() {
                drop(content);
                cancel::poll(cancel::STEP);
                content = self.content();
            }
            must_wait = content.taken;
        }
        content
    }

    fn wake(&self, content: &Content) {
        if content.waiting > 0 {
            self.0.turn_ended.notify_all();
        }
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn watcher(&self) -> Watcher {
        Watcher(Arc::downgrade(&self.0))
    }

    /// Whether nothing else holds it.
    pub(super) fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// Its array, if it has one and no recording, plan or gradient knows of the cell any more.
    pub fn sole_array(&mut self) -> Option<Array> {
        match &*locked(&Arc::get_mut(&mut self.0)?.content) {
            Content { state: State::Ready(array), lineage, .. } if lineage.is_empty() => {
                Some(array.clone())
            }
            _ => None,
        }
    }

    /// An array or a placeholder with its dtype and its shape.
    pub fn describe(&self) -> Array {
        match &self.content().state {
            State::Ready(array) => array.clone(),
            State::Recorded(tensor) => tensor.spec().clone(),
        }
    }

    /// Its value, if that needs no computing.
    pub fn peek(&self) -> Option<Array> {
        match &self.content().state {
            State::Ready(array) => Some(array.clone()),
            State::Recorded(tensor) => tensor.value().cloned(),
        }
    }

    /// Its value, which is computed now if it has not been.
    pub fn read(&self) -> Result<Array> {
        let tensor = match self.state() {
            State::Ready(array) => return Ok(array),
            State::Recorded(tensor) => tensor,
        };
        let origin = &tensor.node.origin;
        if origin.mode == Mode::Trace {
            return Err(traced(origin.is_open()));
        }
        let array = evaluate(std::slice::from_ref(&tensor))?.remove(0);
        let state = &mut self.content().state;
        if matches!(state, State::Recorded(now) if Arc::ptr_eq(&now.node, &tensor.node))
            && !origin.is_open()
        {
            *state = State::Ready(array.clone());
        }
        Ok(array)
    }

    /// Runs `change` on its value, while other users of the cell wait.
    pub fn modify<T>(&self, change: impl FnOnce(&mut Array) -> Result<T>) -> Result<T> {
        loop {
            self.read()?;
            let mut content = self.between_turns();
            self.wake(&content);
            if let State::Recorded(tensor) = &content.state {
                // Another thread may have recorded a change since.
                let Some(value) = tensor.value() else { continue };
                content.state = State::Ready(value.clone());
            }
            let State::Ready(array) = &mut content.state else {
                unreachable!("it was just made so")
            };
            return change(array);
        }
    }

    /// Lets `relocate` move its array, if it holds one. What is computed later lies in no workspace.
    pub fn relocate(&self, relocate: impl FnOnce(&mut Array) -> Result<()>) -> Result<()> {
        if let State::Ready(array) = &mut self.content().state { relocate(array) } else { Ok(()) }
    }

    /// As [`Self::read`], for a graph that may outlast the workspace that the array is in.
    pub(super) fn read_for_keeps(&self, pool: &'static Pool) -> Result<Array> {
        self.relocate(|array| {
            if array.storage().arena().is_some() {
                *array = Context::new(Allocator::Pool(pool)).duplicate(array)?;
            }
            Ok(())
        })?;
        self.read()
    }
}

fn traced(still_tracing: bool) -> Error {
    match still_tracing {
        true => error!(
            Trace,
            "this array is being traced, so it has no values. Return it from the compiled function and \
             read it there, choose with where instead of if, or look at it through a hook. Only the \
             thread that traces can compute with it."
        ),
        false => error!(
            Trace,
            "this array was traced, and has no values now that the trace is over. Return it from the \
             compiled function, or assign it to an array that was made outside."
        ),
    }
}

/// A number that can change between the calls of a compiled function. Clones share it.
#[derive(Clone)]
pub struct Scalar(Arc<Mutex<Number>>);

impl Scalar {
    /// A scalar that holds `number`.
    pub fn new(number: Number) -> Self {
        Self(Arc::new(Mutex::new(number)))
    }

    /// Its value.
    pub fn get(&self) -> Number {
        *locked(&self.0)
    }

    /// Changes its value to one of the same kind.
    pub fn set(&self, number: Number) {
        *locked(&self.0) = number;
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
