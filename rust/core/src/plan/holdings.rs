//! What a plan keeps alive between its runs.

use tenure_memory::Array;

use super::Plan;
use super::kernel::Kernel;

/// Roughly the bytes of one kernel with its operands' layouts, and of each elementwise step in it.
const KERNEL_BYTES: usize = 1024;
const OPERATION_BYTES: usize = 128;

impl Plan {
    /// Roughly the bytes that describe it.
    pub(crate) fn bookkeeping(&self) -> usize {
        self.steps.iter().map(|step| KERNEL_BYTES + step.operations.len() * OPERATION_BYTES).sum()
    }

    /// Its constants, and the weights that it has packed with their sources.
    pub(crate) fn arrays(&self) -> Vec<Array> {
        let packed = self.steps.iter().filter_map(|step| match &step.kernel {
            Kernel::Product(product) => product.weights.as_ref()?.arrays(),
            _ => None,
        });
        self.initial.iter().flatten().cloned().chain(packed.flatten()).collect()
    }
}
