//! Right operands of products that are packed once, and shared by all the plans that use them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use tenure_backend::backend;
use tenure_ir::{Layer, Layout, Result, cancel, locked};
use tenure_memory::{Allocator, Array};

/// The packed form of a matrix.
pub(super) struct Weights {
    /// While this is held, nothing writes to its storage or takes that address.
    source: Array,
    pub(super) panels: Array,
}

/// The address of a matrix's storage, where it lies there, and how any layer reads it.
type Key = (usize, Layout, Option<(usize, tenure_ir::Weights)>);

static ALL: LazyLock<Mutex<HashMap<Key, Weak<Weights>>>> = LazyLock::new(Mutex::default);

/// The weights of one product, as they were when it last ran.
#[derive(Default)]
pub(crate) struct LastWeights(Mutex<Option<Arc<Weights>>>);

impl LastWeights {
    /// The source and its packed form, which this keeps alive.
    pub(super) fn arrays(&self) -> Option<[Array; 2]> {
        // A report must not wait for a thread that is packing.
        let last = self.0.try_lock().ok()?.clone()?;
        Some([last.source.clone(), last.panels.clone()])
    }

    /// The packed form of `matrix`, which may be the weights of a `layer`.
    pub(super) fn get(&self, matrix: &Array, layer: Option<&Layer>) -> Result<Arc<Weights>> {
        let place = |x: &Array| (x.storage().address(), x.layout().offset());
        let mut last = cancel::lock(&self.0);
        if let Some(weights) = last.as_ref().filter(|old| place(&old.source) == place(matrix)) {
            return Ok(weights.clone());
        }
        *last = None;
        let way = layer.map(|layer| (layer.groups, layer.weights));
        let key = (matrix.storage().address(), matrix.layout().clone(), way);
        let shared = locked(&ALL).get(&key).and_then(Weak::upgrade);
        let weights = match shared.filter(|other| other.source.device() == matrix.device()) {
            Some(weights) => weights,
            None => {
                let allocator = Allocator::Pool(matrix.storage().pool());
                let panels = backend(matrix.device()).pack(allocator, matrix, layer)?;
                matrix.storage().page_out();
                let weights = Arc::new(Weights { source: matrix.clone(), panels });
                let all = &mut *locked(&ALL);
                if all.len() == all.capacity() {
                    all.retain(|_, other| other.strong_count() > 0);
                    all.reserve(all.len());
                }
                all.insert(key, Arc::downgrade(&weights));
                weights
            }
        };
        Ok(last.insert(weights).clone())
    }
}
