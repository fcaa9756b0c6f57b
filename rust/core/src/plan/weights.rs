//! Right operands of products that are packed once, and shared by all the plans that use them.

use std::sync::{Arc, Mutex, Weak};

use tenure_cpu::Packed;
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::{Allocator, Array};

use crate::locked;

/// The packed form of a view of an array.
pub(super) struct Weights {
    /// While this is held, nothing writes to the storage: the same array has the same elements.
    source: Array,
    view: (DType, Layout),
    pub(super) packed: Packed,
}

static ALL: Mutex<Vec<Weak<Weights>>> = Mutex::new(Vec::new());

/// The weights of one product, as they were when it last ran.
#[derive(Default)]
pub(super) struct LastWeights(Mutex<Option<Arc<Weights>>>);

impl LastWeights {
    /// The source and its packed form, which this keeps alive.
    pub(super) fn arrays(&self) -> Option<[Array; 2]> {
        // A report must not wait for a thread that is packing.
        let last = self.0.try_lock().ok()?.clone()?;
        Some([last.source.clone(), last.packed.panels().clone()])
    }

    /// The packed form of `view`, which is a view of `source`, as `dtype`.
    pub(super) fn get(
        &self,
        allocator: Allocator,
        source: &Array,
        view: &Array,
        dtype: DType,
    ) -> Result<Arc<Weights>> {
        let mut last = cancel::lock(&self.0);
        if let Some(weights) = last.as_ref().filter(|weights| weights.source.is(source)) {
            return Ok(weights.clone());
        }
        *last = None;
        let key = (dtype, view.layout().clone());
        let shared = locked(&ALL)
            .iter()
            .filter_map(Weak::upgrade)
            .find(|other| other.source.is(source) && other.view == key);
        let weights = match shared {
            Some(weights) => weights,
            None => {
                let packed = Packed::new(allocator, view, dtype)?;
                source.storage().page_out();
                let weights = Arc::new(Weights { source: source.clone(), view: key, packed });
                let mut all = locked(&ALL);
                all.retain(|other| other.strong_count() > 0);
                all.push(Arc::downgrade(&weights));
                weights
            }
        };
        Ok(last.insert(weights).clone())
    }
}
