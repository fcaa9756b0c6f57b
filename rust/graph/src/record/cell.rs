//! The current value of an array that a graph can refer to, and who may change it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tenure_ir::{Error, Result, cancel, error, locked};
use tenure_memory::{Allocator, Array, Pool};
use tenure_ops::Context;

use super::evaluate::evaluate;
use super::lineage::Lineage;
use super::node::{Mode, Tensor, this_thread};
use crate::flat::invocation::spec;

/// How often a thread that waits for a cell looks whether it has been cancelled.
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
    /// The thread that has a [`Turn`], or 0.
    holder: usize,
    /// The writers that wait for that to end.
    waiting: u32,
    /// Whether the array is [lent](Turn::lend). The state then has a placeholder.
    is_lent: bool,
    /// The readers that wait for it to come back.
    reading: u32,
}

impl Content {
    fn array(&mut self) -> &mut Array {
        let State::Ready(array) = &mut self.state else { unreachable!("it has been computed") };
        array
    }
}

#[derive(Clone)]
pub(crate) enum State {
    Ready(Array),
    Recorded(Tensor),
}

/// Keeps a cell's address from being used again, but not its value alive.
pub(crate) struct Watcher(Weak<Shared>);

impl Watcher {
    pub(crate) fn cell(&self) -> Option<Cell> {
        self.0.upgrade().map(Cell)
    }
}

/// The sole right to change a cell, for a writer that computes the whole new value from the old.
///
/// A write that came between the reading and the replacing would be undone, so other writers wait.
/// Readers wait only while the array is lent. Whoever needs several turns takes them in the order
/// of the cells' addresses.
pub struct Turn(Cell);

impl Turn {
    pub(crate) fn cell(&self) -> &Cell {
        &self.0
    }

    pub(crate) fn replace(&self, state: State, lineage: Lineage) {
        let mut content = self.0.content();
        (content.lineage, content.is_lent) = (lineage, false);
        let old = std::mem::replace(&mut content.state, state);
        drop(content);
        drop(old);
    }

    /// Leaves `value` as the only way to the storage of the cell's array, if nothing else has one.
    ///
    /// Readers then wait, so until the array is restored or replaced, the borrower must wait for no cell.
    pub(crate) fn lend(&self, value: &mut Array) -> bool {
        let mut content = self.0.content();
        // Those that waited for the last borrower go first, or a loop of calls would starve them.
        while content.reading > 0 && !content.is_lent {
            self.0.wake(&content);
            drop(content);
            std::thread::yield_now();
            content = self.0.content();
        }
        if !matches!(&content.state, State::Ready(array) if array.is(value)) {
            return false;
        }
        content.state = State::Ready(spec(value));
        content.is_lent = value.storage_mut().is_some();
        if !content.is_lent {
            content.state = State::Ready(value.clone());
        }
        content.is_lent
    }

    pub(crate) fn restore(&self, value: Array) {
        let mut content = self.0.content();
        (content.state, content.is_lent) = (State::Ready(value), false);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut content = self.0.content();
        content.holder = 0;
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

    pub(crate) fn recorded(tensor: Tensor) -> Self {
        let lineage = tensor.lineage();
        Self::holding(State::Recorded(tensor), lineage)
    }

    fn holding(state: State, lineage: Lineage) -> Self {
        let content = Mutex::new(Content {
            state,
            lineage,
            holder: 0,
            waiting: 0,
            is_lent: false,
            reading: 0,
        });
        Self(Arc::new(Shared { content, turn_ended: Condvar::new() }))
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        locked(&self.0.content)
    }

    pub(crate) fn state(&self) -> State {
        self.present().state.clone()
    }

    /// As [`Self::state`], but `None` instead of waiting.
    pub(crate) fn glimpse(&self) -> Option<State> {
        Some(self.content()).filter(|content| !content.is_lent).map(|content| content.state.clone())
    }

    /// Locks it at a moment when its array is not lent.
    fn present(&self) -> MutexGuard<'_, Content> {
        let mut content = self.content();
        while content.is_lent {
            content = unless_own(content);
            content.reading += 1;
            let patience = if cancel::is_in_use() { PATIENCE } else { Duration::MAX };
            let woken = self.0.turn_ended.wait_timeout(content, patience);
            content = woken.unwrap_or_else(PoisonError::into_inner).0;
            content.reading -= 1;
            if content.is_lent && cancel::is_in_use() {
                drop(content);
                cancel::poll(cancel::STEP);
                content = self.content();
            }
        }
        content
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
        self.between_turns().holder = this_thread();
        Turn(self.clone())
    }

    /// Locks it at a moment when nobody has a turn.
    fn between_turns(&self) -> MutexGuard<'_, Content> {
        let mut content = self.content();
        // A newcomer lets those that wait go first, or a loop of compiled calls would starve them.
        let mut must_wait = content.holder != 0 || content.waiting > 0;
        while must_wait {
            content = unless_own(content);
            content.waiting += 1;
            let woken = self.0.turn_ended.wait_timeout(content, PATIENCE);
            content = woken.unwrap_or_else(PoisonError::into_inner).0;
            content.waiting -= 1;
            if content.holder != 0 && cancel::is_in_use() {
                drop(content);
                cancel::poll(cancel::STEP);
                content = self.content();
            }
            must_wait = content.holder != 0;
        }
        content
    }

    fn wake(&self, content: &Content) {
        if content.waiting + content.reading > 0 {
            self.0.turn_ended.notify_all();
        }
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn watcher(&self) -> Watcher {
        Watcher(Arc::downgrade(&self.0))
    }

    /// Whether nothing else holds it.
    pub(crate) fn is_abandoned(&self) -> bool {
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

    /// Its value, if that needs no computing and no waiting.
    pub fn peek(&self) -> Option<Array> {
        match self.glimpse()? {
            State::Ready(array) => Some(array),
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
        if origin.mode.is_traced() {
            return Err(traced(origin.mode, origin.is_open()));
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

    /// Runs the brief `change` on its value, while other users of the cell wait.
    pub fn modify<T>(&self, change: impl FnOnce(&mut Array) -> Result<T>) -> Result<T> {
        change(self.computed()?.array())
    }

    /// As [`Self::modify`], for a `change` that may take long and waits for no cell. Those who wait
    /// for it can be cancelled, and readers wait only if it can write in place.
    pub fn rewrite(&self, change: impl FnOnce(&mut Array) -> Result<()>) -> Result<()> {
        /// Gives the array back, also if the change unwinds.
        struct Loan(Array, Turn);

        impl Drop for Loan {
            fn drop(&mut self) {
                self.1.restore(self.0.clone());
            }
        }

        let mut content = self.computed()?;
        let mut value = content.array().clone();
        content.holder = this_thread();
        drop(content);
        let turn = Turn(self.clone());
        if turn.lend(&mut value) {
            return change(&mut Loan(value, turn).0);
        }
        change(&mut value).map(|()| turn.restore(value))
    }

    /// Locks it at a moment when it holds an array and nobody has a turn.
    fn computed(&self) -> Result<MutexGuard<'_, Content>> {
        let mut was_read = false;
        loop {
            // Reading an array that is ready would make a clone, for which another writer would copy it.
            let mut content = self.between_turns();
            self.wake(&content);
            let State::Recorded(tensor) = &content.state else { return Ok(content) };
            // Another thread may have recorded a change since it was read.
            if let Some(value) = tensor.value().filter(|_| was_read) {
                content.state = State::Ready(value.clone());
                return Ok(content);
            }
            drop(content);
            was_read = self.read().map(|_| true)?;
        }
    }

    /// The array that it holds, unless that is to be computed. What is computed lies in no workspace.
    pub fn held(&self) -> Option<Array> {
        if let State::Ready(array) = self.state() { Some(array) } else { None }
    }

    /// Puts `copy` in the place of `array`, which has the same elements, if it still holds that.
    pub fn exchange(&self, array: &Array, copy: Array) {
        if let State::Ready(held) = &mut self.content().state
            && held.is(array)
        {
            *held = copy;
        }
    }

    /// As [`Self::read`], for a graph that may outlast the workspace that the array is in.
    pub(crate) fn read_for_keeps(&self, pool: &'static Pool) -> Result<Array> {
        let array = self.read()?;
        if array.storage().arena().is_none() {
            return Ok(array);
        }
        let copy = Context::new(Allocator::Pool(pool)).duplicate(&array)?;
        self.exchange(&array, copy.clone());
        Ok(copy)
    }
}

/// Unwinds with an error if this thread is about to wait for itself, as only an operator's kernel can.
fn unless_own(content: MutexGuard<'_, Content>) -> MutexGuard<'_, Content> {
    if content.holder != this_thread() {
        return content;
    }
    drop(content);
    std::panic::resume_unwind(Box::new(error!(
        Trace,
        "an operator's kernel cannot use an array that the call which runs it is assigning to. Pass \
         that array to the operator as an input."
    )))
}

fn traced(mode: Mode, still_tracing: bool) -> Error {
    match still_tracing {
        true if mode == Mode::Body => error!(
            Trace,
            "this array belongs to the body of a loop or a branch that is being recorded, or to a \
             function under vmap or recompute, so it has no values. Choose with Control.cond or where instead of if, or return it from the body."
        ),
        false if mode == Mode::Body => error!(
            Trace,
            "this array belongs to the body of a loop or a branch that was recorded, or to a function \
             under vmap or recompute, and has no values outside it. Return it from the body, or assign it to an array that was made outside."
        ),
        true => error!(
            Trace,
            "this array is being traced, so it has no values. Return it from the compiled function and \
             read it there, choose with Control.cond or where instead of if, or look at it through a hook. Only the \
             thread that traces can compute with it."
        ),
        false => error!(
            Trace,
            "this array was traced, and has no values now that the trace is over. Return it from the \
             compiled function, or assign it to an array that was made outside."
        ),
    }
}
