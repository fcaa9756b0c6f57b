//! A pipeline of nothing but series, as one loop of machine code.
//!
//! What passes from one series to the next is then a block and not a tile, so it stays in the L1 cache
//! however many such values there are. Nothing is interpreted between the series either.

use smallvec::SmallVec;
use tenure_ir::cancel;

use super::native::{BLOCK, Formula, Lazy, Native};

/// The bytes of each array that are computed between two looks for cancellation.
const STRETCH: usize = 64 << 10;

/// The formulas of a pipeline. Its table has the outputs, the inputs that it reads, and the constants.
pub(super) struct Whole {
    pub(super) width: usize,
    pub(super) formulas: Vec<Formula>,
    pub(super) outputs: usize,
    /// The number of each of those inputs.
    pub(super) inputs: Vec<usize>,
    pub(super) constants: usize,
    pub(super) locals: usize,
    pub(super) native: Lazy,
}

impl Whole {
    /// Computes the whole blocks of `outputs`, if it has code yet, and says how many elements those were.
    /// `input` gives the bytes of an input, from the first element that is to be computed.
    pub(super) fn run<'a>(
        &self,
        outputs: &mut [&mut [u8]],
        input: impl Fn(usize) -> &'a [u8],
        constants: &[u64],
        scratch: &mut [u8],
    ) -> usize {
        let len = outputs[0].len() / BLOCK * BLOCK;
        let native = self.native.get(len, || Native::new(self.width, &self.formulas));
        let Some(native) = native.filter(|_| len > 0) else { return 0 };
        let written =
            outputs[..self.outputs].iter_mut().map(|out| out[..len].as_mut_ptr().cast_const());
        let read = self.inputs.iter().map(|&n| input(n)[..len].as_ptr());
        let repeated = constants[..self.constants].iter().map(|bits| (&raw const *bits).cast());
        let mut table = SmallVec::<[*const u8; 32]>::from_iter(written.chain(read).chain(repeated));
        for start in (0..len).step_by(STRETCH) {
            let bytes = STRETCH.min(len - start);
            cancel::poll(bytes / self.width * self.formulas.len());
            // SAFETY: slicing has shown each array to have `len` bytes, and the locals to have room.
            unsafe { native.run(&table, bytes, &mut scratch[..self.locals * BLOCK]) };
            let arrays = &mut table[..self.outputs + self.inputs.len()];
            arrays.iter_mut().for_each(|address| *address = address.wrapping_add(bytes));
        }
        len / self.width
    }
}
