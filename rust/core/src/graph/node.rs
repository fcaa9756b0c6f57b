//! The nodes of a recording, which live as long as an array or a later node refers to them.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use smallvec::SmallVec;
use tenure_memory::{Array, Pool};

use super::{Call, Lineage, Mode};
use crate::locked;
use crate::primitive::Outputs;

/// What the nodes of one recording share. It outlives the recording if they do.
pub(super) struct Origin {
    pub(super) pool: &'static Pool,
    pub(super) mode: Mode,
    /// Held while its nodes are evaluated, so that none is computed twice.
    pub(super) evaluating: Mutex<()>,
    /// The evaluated nodes that keep their history for the recording's sake. `None` once it has ended.
    remembered: Mutex<Option<Vec<Weak<Node>>>>,
}

/// One call, or with no history a leaf.
pub(super) struct Node {
    pub(super) origin: Arc<Origin>,
    /// Greater than that of any node that it depends on.
    pub(super) serial: u64,
    /// A placeholder for each result.
    pub(super) specs: Outputs,
    pub(super) costly: bool,
    pub(super) lineage: Lineage,
    /// How often later nodes have taken a result of it.
    pub(super) consumers: AtomicUsize,
    pub(super) values: OnceLock<Outputs>,
    pub(super) history: Mutex<Option<Arc<History>>>,
}

/// How a node's results come about.
pub(super) struct History {
    pub(super) call: Arc<Call>,
    pub(super) operands: SmallVec<[Tensor; 2]>,
    /// For a gradient, the nodes that it differentiates, which it needs even if they are evaluated.
    pub(super) span: Vec<(Arc<Node>, Arc<History>)>,
}

/// One result of a node.
#[derive(Clone)]
pub(super) struct Tensor {
    pub(super) node: Arc<Node>,
    pub(super) index: usize,
}

impl Origin {
    pub(super) fn new(pool: &'static Pool, mode: Mode) -> Arc<Self> {
        Arc::new(Self {
            pool,
            mode,
            evaluating: Mutex::new(()),
            remembered: Mutex::new(Some(Vec::new())),
        })
    }

    pub(super) fn is_open(&self) -> bool {
        locked(&self.remembered).is_some()
    }

    /// Ends the recording, and with it the need for the history of what has been evaluated.
    pub(super) fn close(&self) {
        let remembered = locked(&self.remembered).take();
        remembered.iter().flatten().filter_map(Weak::upgrade).for_each(|node| node.forget());
    }
}

impl Node {
    pub(super) fn history(&self) -> Option<Arc<History>> {
        locked(&self.history).clone()
    }

    fn forget(&self) {
        let _dropped_outside_the_lock = locked(&self.history).take();
    }

    /// Gives it its values.
    pub(super) fn settle(self: &Arc<Self>, values: Outputs) {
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

    pub(super) fn results(self: &Arc<Self>) -> impl Iterator<Item = Tensor> {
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
    pub(super) fn spec(&self) -> &Array {
        &self.node.specs[self.index]
    }

    pub(super) fn value(&self) -> Option<&Array> {
        self.node.values.get().map(|values| &values[self.index])
    }

    pub(super) fn lineage(&self) -> Lineage {
        self.node.lineage.in_result(self.spec())
    }

    /// What tells it from the others of its recording.
    pub(super) fn key(&self) -> (u64, usize) {
        (self.node.serial, self.index)
    }
}
