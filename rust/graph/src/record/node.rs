//! The nodes of a recording, which live as long as an array or a later node refers to them.

use std::any::Any;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use smallvec::SmallVec;
use tenure_backend::Outputs;
use tenure_ir::locked;
use tenure_memory::{Array, Pool};

use super::lineage::Lineage;
use crate::flat::graph::Call;

/// Roughly the bytes of a node, besides the headers of its results.
pub(crate) const NODE_BYTES: usize = 320;

/// A number that is not 0, and that no other living thread has.
pub(crate) fn this_thread() -> usize {
    thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| std::ptr::from_ref(place).addr())
}

/// What a recording is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Results are computed when they are needed, and assignments take effect at once.
    Deferred,
    /// As that, for the length of one gradient.
    Gradient,
    /// Results have no values, and assignments and draws are left to each call of the function.
    Trace,
    /// Likewise, for each run of the body of a loop or a branch in another recording.
    Body,
}

impl Mode {
    /// Whether its arrays stand for those of many runs.
    pub(crate) fn is_traced(self) -> bool {
        matches!(self, Self::Trace | Self::Body)
    }
}

/// What the nodes of one recording share. It outlives the recording if they do.
pub(crate) struct Origin {
    pub(crate) pool: &'static Pool,
    pub(crate) mode: Mode,
    /// Held while its nodes are evaluated, so that none is computed twice.
    pub(crate) evaluating: Mutex<()>,
    /// The thread that holds that, or 0.
    pub(crate) evaluator: AtomicUsize,
    pub(crate) keepsake: OnceLock<Box<dyn Any + Send + Sync>>,
    /// The evaluated nodes that keep their history for the recording's sake. `None` once it has ended.
    remembered: Mutex<Option<Vec<Weak<Node>>>>,
}

/// One call, or with no history a leaf.
pub(crate) struct Node {
    pub(crate) origin: Arc<Origin>,
    /// Greater than that of any node that it depends on.
    pub(crate) serial: u64,
    /// A placeholder for each result.
    pub(crate) specs: Outputs,
    pub(crate) costly: bool,
    pub(crate) lineage: Lineage,
    /// How often later nodes have taken a result of it.
    pub(crate) consumers: AtomicUsize,
    /// How often it has been computed and not stored.
    pub(crate) discarded: AtomicU32,
    pub(crate) values: OnceLock<Outputs>,
    /// For a leaf of a body, what it stands for in the first turn, and whether it is a slice of that.
    pub(crate) outside: OnceLock<Box<(Tensor, bool)>>,
    pub(crate) history: Mutex<Option<Arc<History>>>,
}

/// How a node's results come about.
pub(crate) struct History {
    pub(crate) call: Arc<Call>,
    pub(crate) operands: SmallVec<[Tensor; 2]>,
    /// For a gradient, the nodes that it differentiates, which it needs even if they are evaluated.
    pub(crate) span: Vec<(Arc<Node>, Arc<History>)>,
}

/// One result of a node.
#[derive(Clone)]
pub(crate) struct Tensor {
    pub(crate) node: Arc<Node>,
    pub(crate) index: usize,
}

impl Origin {
    pub(crate) fn new(pool: &'static Pool, mode: Mode) -> Arc<Self> {
        Arc::new(Self {
            pool,
            mode,
            evaluating: Mutex::new(()),
            evaluator: 0.into(),
            keepsake: OnceLock::new(),
            remembered: Mutex::new(Some(Vec::new())),
        })
    }

    pub(crate) fn is_open(&self) -> bool {
        locked(&self.remembered).is_some()
    }

    /// Ends the recording, and with it the need for the history of what has been evaluated.
    pub(crate) fn close(&self) {
        let remembered = locked(&self.remembered).take();
        remembered.iter().flatten().filter_map(Weak::upgrade).for_each(|node| node.forget());
    }
}

impl Node {
    pub(crate) fn history(&self) -> Option<Arc<History>> {
        locked(&self.history).clone()
    }

    fn forget(&self) {
        let _dropped_outside_the_lock = locked(&self.history).take();
    }

    /// Gives it its values.
    pub(crate) fn settle(self: &Arc<Self>, values: Outputs) {
        self.values.get_or_init(|| values);
        if let Some(remembered) = &mut *locked(&self.origin.remembered) {
            if remembered.len() == remembered.capacity() {
                remembered.retain(|node| node.strong_count() > 0);
                remembered.reserve(remembered.len());
            }
            return remembered.push(Arc::downgrade(self));
        }
        self.forget();
    }

    pub(crate) fn results(self: &Arc<Self>) -> impl Iterator<Item = Tensor> {
        (0..self.specs.len()).map(|index| Tensor { node: self.clone(), index })
    }
}

/// A chain can be millions long, so it is taken apart in a loop.
impl Drop for Node {
    fn drop(&mut self) {
        let take =
            |node: &mut Self| node.history.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        let mut orphans: SmallVec<[_; 4]> = take(self).into_iter().collect();
        while let Some(history) = orphans.pop() {
            let Some(History { operands, span, .. }) = Arc::into_inner(history) else { continue };
            let (nodes, histories): (Vec<_>, Vec<_>) = span.into_iter().unzip();
            orphans.extend(histories);
            let nodes = nodes.into_iter().chain(operands.into_iter().map(|operand| operand.node));
            orphans.extend(nodes.filter_map(|node| take(&mut Arc::into_inner(node)?)));
        }
    }
}

impl Tensor {
    pub(crate) fn spec(&self) -> &Array {
        &self.node.specs[self.index]
    }

    pub(crate) fn value(&self) -> Option<&Array> {
        self.node.values.get().map(|values| &values[self.index])
    }

    pub(crate) fn lineage(&self) -> Lineage {
        self.node.lineage.in_result(self.spec())
    }

    /// What tells it from the others of its recording.
    pub(crate) fn key(&self) -> (u64, usize) {
        (self.node.serial, self.index)
    }
}
