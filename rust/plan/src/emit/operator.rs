//! Operations whose kernels are the user's own code.

use std::sync::Arc;

use smallvec::SmallVec;
use tenure_backend::{Outputs, Scratch};
use tenure_ir::{Result, Spec, cancel};
use tenure_memory::{Allocator, Array};

/// An operation that the user has written. It runs on the calling thread, in main memory.
pub trait Operator: Send + Sync {
    /// What a file calls it.
    fn name(&self) -> &str;

    /// A number that only the same operator has.
    fn identity(&self) -> u64;

    /// What it gives and needs for some real `inputs`, which may be placeholders.
    fn declare(&self, inputs: &[Array]) -> Result<Arc<Declaration>>;

    /// Runs the kernel. `written` has the outputs and then the scratch, all full of zeros.
    fn run(&self, of: &Declaration, read: &[&[u8]], written: &mut [&mut [u8]]) -> Result<()>;
}

/// The arrays of one call of an [`Operator`]. Each is stored in its widened dtype.
pub struct Declaration {
    /// What it reads.
    pub inputs: Vec<Spec>,
    /// What it gives. There is one at least.
    pub outputs: Vec<Spec>,
    /// Its working memory.
    pub scratch: Vec<Spec>,
}

/// An operator, ready for inputs of certain shapes.
#[derive(Clone)]
pub struct Declared {
    /// Whose kernel runs.
    pub operator: Arc<dyn Operator>,
    /// What that has declared.
    pub declaration: Arc<Declaration>,
}

impl Declared {
    /// Its outputs, as they are stored.
    pub fn results(&self) -> Vec<Spec> {
        self.declaration.outputs.iter().map(|(dtype, of)| (dtype.widened(), of.clone())).collect()
    }

    fn scratch_sizes(&self) -> impl Iterator<Item = usize> {
        self.declaration.scratch.iter().map(|(dtype, of)| of.size() * dtype.widened().size())
    }

    pub(crate) fn scratch(&self) -> Scratch {
        Scratch::of(self.scratch_sizes())
    }

    /// Gives its outputs for contiguous `inputs`. The kernel never sees what the memory held before.
    pub fn run(&self, allocator: Allocator, inputs: &[Array]) -> Result<Outputs> {
        let (mut outputs, mut scratch) = (Outputs::new(), Vec::new());
        for (dtype, layout) in self.results() {
            outputs.push(Array::unwritten(allocator, dtype, layout)?);
        }
        for bytes in self.scratch_sizes() {
            scratch.push(allocator.scratch(bytes)?);
        }
        let storages = outputs.iter_mut().map(|x| x.storage_mut().expect("it is new"));
        let mut written: SmallVec<[&mut [u8]; 8]> =
            storages.chain(&mut scratch).map(|buffer| &mut buffer[..]).collect();
        written.iter_mut().flat_map(|bytes| cancel::chunks_mut(bytes)).for_each(|run| run.fill(0));
        let read =
            Vec::from_iter(inputs.iter().map(|x| x.contiguous_bytes().expect("it is dense")));
        self.operator.run(&self.declaration, &read, &mut written)?;
        drop(written);
        Ok(outputs)
    }
}
