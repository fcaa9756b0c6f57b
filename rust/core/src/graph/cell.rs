//! The changeable things that a graph can refer to: an array's current value, and a number.

use std::sync::{Arc, Mutex, Weak};

use tenure_ir::{Error, Number, Result, error};
use tenure_memory::{Allocator, Array, Pool};

use super::Mode;
use super::evaluate::evaluate;
use super::node::Tensor;
use crate::{Context, locked};

/// The value of one of the caller's arrays, which may be yet to be computed. Clones share it.
#[derive(Clone)]
pub struct Cell(Arc<Mutex<State>>);

#[derive(Clone)]
pub(super) enum State {
    Ready(Array),
    Recorded(Tensor),
}

/// Keeps a cell's address from being used again, but not its value alive.
pub(super) struct Watcher(Weak<Mutex<State>>);

impl Watcher {
    pub(super) fn cell(&self) -> Option<Cell> {
        self.0.upgrade().map(Cell)
    }
}

impl Cell {
    /// A cell that holds `array`.
    pub fn new(array: Array) -> Self {
        Self(Arc::new(Mutex::new(State::Ready(array))))
    }

    pub(super) fn recorded(tensor: Tensor) -> Self {
        Self(Arc::new(Mutex::new(State::Recorded(tensor))))
    }

    pub(super) fn state(&self) -> State {
        locked(&self.0).clone()
    }

    pub(super) fn replace(&self, state: State) {
        let _dropped_outside_the_lock = std::mem::replace(&mut *locked(&self.0), state);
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

    /// Its array, if it has one and no recording or plan knows of the cell any more.
    pub fn sole_array(&mut self) -> Option<Array> {
        match &*locked(Arc::get_mut(&mut self.0)?) {
            State::Ready(array) => Some(array.clone()),
            State::Recorded(_) => None,
        }
    }

    /// An array or a placeholder with its dtype and its shape.
    pub fn describe(&self) -> Array {
        match &*locked(&self.0) {
            State::Ready(array) => array.clone(),
            State::Recorded(tensor) => tensor.spec().clone(),
        }
    }

    /// Its value, if that needs no computing.
    pub fn peek(&self) -> Option<Array> {
        match &*locked(&self.0) {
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
        let mut state = locked(&self.0);
        if matches!(&*state, State::Recorded(now) if Arc::ptr_eq(&now.node, &tensor.node))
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
            let mut state = locked(&self.0);
            if let State::Recorded(tensor) = &*state {
                // Another thread may have recorded a change since.
                let Some(value) = tensor.value() else { continue };
                *state = State::Ready(value.clone());
            }
            let State::Ready(array) = &mut *state else { unreachable!("it was just made so") };
            return change(array);
        }
    }

    /// As [`Self::modify`] if it holds an array. What is computed later lies in no workspace.
    pub fn modify_if_ready(&self, change: impl FnOnce(&mut Array) -> Result<()>) -> Result<()> {
        if let State::Ready(array) = &mut *locked(&self.0) { change(array) } else { Ok(()) }
    }

    /// As [`Self::read`], for a graph that may outlast the workspace that the array is in.
    pub(super) fn read_for_keeps(&self, pool: &'static Pool) -> Result<Array> {
        self.modify_if_ready(|array| {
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
             read it there, choose with where instead of if, or look at it through a hook."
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
