//! Recording operations instead of running them, and what can be made of the record.
//!
//! A [`Recording`] turns each call into a node, and a [`Cell`] holds either an array or a node's
//! result. To be run, saved or differentiated, nodes are flattened to a `Graph`, which names catalogue
//! operations and has no fixed sizes. That is lowered to a plan for the arrays at hand.
//!
//! ```
//! use tenure_core::graph::{Cell, Mode, Recording, Symbol};
//! use tenure_core::{Context, Value, catalogue, ops};
//! use tenure_ir::Number::Int;
//! use tenure_memory::{Allocator, Pool};
//!
//! let pool = Pool::host();
//! let count = |n| ops::creation::arange(Context::new(Allocator::Pool(pool)), None, None, Int(0), Int(n), Int(1));
//! let (x, recording) = (Cell::new(count(3)?), Recording::new(pool, Mode::Deferred));
//! let mut call = recording.call(catalogue::find("square").unwrap());
//! let argument = Value::Array(call.array(&x)?);
//! let y = call.record(vec![argument])?.remove(0);
//!
//! let symbol = Symbol::extract(&recording, &[("x".into(), x)], &[("y".into(), y)])?;
//! let squares = symbol.run(Allocator::Pool(pool), vec![count(4)?])?;
//! assert_eq!(tenure_core::print(&squares[0])?, "array([0, 1, 4, 9])");
//! # Ok::<(), tenure_ir::Error>(())
//! ```

mod call;
mod cell;
mod compiled;
mod differentiate;
mod evaluate;
mod file;
mod flatten;
mod function;
mod lineage;
mod lower;
mod nesting;
mod node;
mod placement;
mod recording;
mod scales;
mod symbol;
mod text;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use tenure_ir::{Result, Tuple, ensure};
use tenure_memory::Array;

use self::call::Call;
pub use self::cell::{Cell, Scalar, Turn};
pub use self::compiled::{Compiled, Effects, Observation, ObservedStep};
pub use self::lineage::Lineage;
use self::nesting::Nesting;
pub use self::recording::{Mode, Recorder, Recording};
pub use self::scales::{HEADER_BYTES, Scales, Weight};
pub use self::symbol::Symbol;
pub use crate::plan::{KernelReport, PlanReport};

/// Planning and running a graph take more stack than the JVM guarantees on Windows.
const PLAN_STACK: usize = 64 << 10;

/// Calls in an order in which they can run. Its *values* are numbered: first the leaves, and then
/// the results of each step.
#[derive(Default)]
pub(crate) struct Graph {
    /// A placeholder for each value, as it was when recorded.
    values: Vec<Array>,
    leaves: usize,
    steps: Vec<Step>,
    outputs: Vec<usize>,
    /// In the order of their values.
    guards: Vec<(usize, Guard)>,
    /// Set if it is the rule of a custom gradient.
    nesting: Nesting,
}

struct Step {
    call: Arc<Call>,
    operands: SmallVec<[usize; 2]>,
    results: Range<usize>,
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
    fn join(&mut self, other: Self) {
        *self = Self { axes: self.axes | other.axes, size: self.size || other.size };
    }

    fn axes(self, rank: usize) -> impl Iterator<Item = usize> {
        (0..rank).filter(move |axis| self.axes >> axis & 1 == 1)
    }
}

impl Graph {
    /// Fails unless the values from `first` on can stand for those that were recorded: with the same
    /// dtypes and ranks, and the same sizes wherever there is a guard.
    fn admits(&self, expected: Range<usize>, actual: &[Array]) -> Result<()> {
        ensure!(
            actual.len() == expected.len(),
            Shape,
            "at these sizes it gives {} arrays, but it gave {} when recorded",
            actual.len(),
            expected.len()
        );
        for (value, now) in expected.zip(actual) {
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
            let Ok(n) = self.guards.binary_search_by_key(&value, |guard| guard.0) else { continue };
            let guard = self.guards[n].1;
            ensure!(
                guard.axes(now.rank()).all(|axis| now.shape()[axis] == then.shape()[axis])
                    && (!guard.size || now.size() == then.size()),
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

    /// For each value, whether one of the first `inputs` reaches it.
    fn reached_from(&self, inputs: usize) -> Vec<bool> {
        let mut reached: Vec<bool> = (0..self.values.len()).map(|value| value < inputs).collect();
        for step in &self.steps {
            let any = step.operands.iter().any(|&value| reached[value]);
            reached[step.results.clone()].fill(any);
        }
        reached
    }
}

/// A placeholder with the dtype and the shape of `x`, and nothing else of it.
fn spec(x: &Array) -> Array {
    let layout = x.layout().dense().expect("its shape is that of an array");
    Array::placeholder(0, x.dtype(), x.device(), layout)
}

/// Holds up to `CAPACITY` items, and forgets the one that was used longest ago.
struct Recent<T, const CAPACITY: usize>(std::sync::Mutex<Vec<Arc<T>>>);

impl<T, const CAPACITY: usize> Default for Recent<T, CAPACITY> {
    fn default() -> Self {
        Self(Vec::new().into())
    }
}

impl<T, const CAPACITY: usize> Recent<T, CAPACITY> {
    fn find(&self, matches: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let mut items = crate::locked(&self.0);
        let position = items.iter().rposition(|item| matches(item))?;
        items[position..].rotate_left(1);
        items.last().cloned()
    }

    fn all(&self) -> Vec<Arc<T>> {
        crate::locked(&self.0).clone()
    }

    /// Adds `item` in place of any that it `replaces`.
    fn insert(&self, item: Arc<T>, replaces: impl Fn(&T) -> bool) {
        let mut items = crate::locked(&self.0);
        items.retain(|other| !replaces(other));
        if items.len() == CAPACITY {
            items.remove(0);
        }
        items.push(item);
    }
}
