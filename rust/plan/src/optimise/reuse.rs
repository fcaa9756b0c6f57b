//! What the plans of one routine share, whatever their sizes: kernels and folded constants.

use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;
use tenure_backend::{Kernel, backend};
use tenure_ir::{Device, Program, locked};
use tenure_memory::Array;

/// It keeps nothing for long that no plan does.
#[derive(Default)]
pub(crate) struct Reusable {
    kernels: Mutex<FxHashMap<(Device, Program), Weak<dyn Kernel>>>,
    /// By the fingerprint of how each was computed.
    folded: Mutex<FxHashMap<u128, Folded>>,
}

struct Folded {
    value: Array,
    /// A fingerprint has the addresses of these constants, which must not come to mean others.
    _sources: Arc<[Array]>,
}

impl Reusable {
    pub(crate) fn kernel(&self, device: Device, program: Program) -> Arc<dyn Kernel> {
        let (kernels, key) = (&mut *locked(&self.kernels), (device, program));
        if let Some(kernel) = kernels.get(&key).and_then(Weak::upgrade) {
            return kernel;
        }
        if kernels.len() == kernels.capacity() {
            kernels.retain(|_, kernel| kernel.strong_count() > 0);
            kernels.reserve(kernels.len());
        }
        let kernel = Arc::from(backend(device).compile(&key.1));
        kernels.insert(key, Arc::downgrade(&kernel));
        kernel
    }

    pub(crate) fn folded(&self, fingerprint: u128) -> Option<Array> {
        locked(&self.folded).get(&fingerprint).map(|folded| folded.value.clone())
    }

    /// Keeps a value that has been folded, and gives the array that plans are to hold.
    pub(crate) fn keep(&self, fingerprint: u128, value: &Array, sources: &Arc<[Array]>) -> Array {
        let value = value.view(value.layout().clone());
        let folded = Folded { value: value.clone(), _sources: sources.clone() };
        locked(&self.folded).insert(fingerprint, folded);
        value
    }

    /// Lets go of the constants that no plan holds.
    pub(crate) fn tidy(&self) {
        locked(&self.folded).retain(|_, folded| !folded.value.is_sole());
    }
}
