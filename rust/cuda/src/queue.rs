//! Where a primitive gets its memory and sends its work: a device, or a dry run that only takes notes.
//!
//! A kernel declares its scratch by a dry run of the very code that launches it, so no size is written
//! twice. That holds as long as what the code allocates depends on neither addresses nor elements.

use std::cell::RefCell;

use smallvec::SmallVec;
use tenure_backend::Scratch;
use tenure_ir::{DType, Device, ErrorKind, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::runtime::Gpu;

#[derive(Clone, Copy)]
pub(crate) enum Queue<'a> {
    /// The stream of this allocator's device.
    Device(Allocator<'a>),
    /// Its arrays have no storage, and nothing is compiled, queued or read.
    Dry { slots: &'a Slots, is_temporary: bool },
}

/// For each slot of scratch, the most bytes that it has held, and the last array to be given it.
#[derive(Default)]
pub(crate) struct Slots(RefCell<SmallVec<[(usize, Array); 4]>>);

impl Slots {
    /// Gives `x` the first slot that is free, as a running plan would, until its last view is gone.
    fn lend(&self, x: Array) -> Array {
        let (mut slots, bytes, lent) =
            (self.0.borrow_mut(), x.size() * x.dtype().size(), x.tracked());
        match slots.iter_mut().find(|(_, holder)| holder.is_sole()) {
            Some(slot) => *slot = (slot.0.max(bytes), x),
            None => slots.push((bytes, x)),
        }
        lent
    }
}

/// The scratch that `work` will take.
pub(crate) fn declare<T>(work: impl FnOnce(Queue) -> Result<T>) -> Scratch {
    let slots = Slots::default();
    // The real run will fail at the same point, and say why.
    let _outcome = work(Queue::Dry { slots: &slots, is_temporary: false });
    Scratch::of(slots.0.borrow().iter().map(|slot| slot.0))
}

impl Queue<'_> {
    pub(crate) fn is_dry(self) -> bool {
        matches!(self, Self::Dry { .. })
    }

    /// A dry run is the same for every card, and so takes the first.
    pub(crate) fn device(self) -> Device {
        match self {
            Self::Device(allocator) => allocator.device(),
            Self::Dry { .. } => Device::Cuda(0),
        }
    }

    /// The same, for a primitive whose result is the caller's scratch.
    pub(crate) fn temporary(self) -> Self {
        match self {
            Self::Device(allocator) => Self::Device(allocator.temporary()),
            Self::Dry { slots, .. } => Self::Dry { slots, is_temporary: true },
        }
    }

    /// A new array in the row-major `layout`.
    pub(crate) fn unwritten(self, dtype: DType, layout: Layout) -> Result<Array> {
        match self {
            Self::Device(allocator) => Array::unwritten(allocator, dtype, layout),
            Self::Dry { slots, is_temporary } => {
                let x = Array::placeholder(0, dtype, self.device(), layout);
                Ok(if is_temporary && x.size() > 0 { slots.lend(x) } else { x })
            }
        }
    }

    /// As [`Self::unwritten`], and `fill` queues work to write all of it.
    pub(crate) fn build(
        self,
        dtype: DType,
        layout: Layout,
        fill: impl FnOnce(&Array) -> Result<()>,
    ) -> Result<Array> {
        let out = self.unwritten(dtype, layout)?;
        if out.size() > 0 {
            fill(&out)?;
        }
        Ok(out)
    }

    /// A vector that lasts no longer than the operation.
    pub(crate) fn scratch(self, dtype: DType, len: usize) -> Result<Array> {
        self.temporary().unwritten(dtype, Layout::contiguous(&[len])?)
    }

    /// The address of the first element of `x`, or 0 in a dry run.
    pub(crate) fn address(self, x: &Array) -> usize {
        let Self::Device(allocator) = self else { return 0 };
        assert_eq!(x.device(), allocator.device(), "an operand is on another device");
        x.storage().address() + x.layout().offset() * x.dtype().size()
    }

    /// Makes a call on the device, unless this is a dry run. The driver or cuBLAS may need memory that
    /// the pool is only caching, so a call that finds too little is made once more.
    pub(crate) fn submit(self, mut call: impl FnMut(&Gpu) -> Result<()>) -> Result<()> {
        let Self::Device(allocator) = self else { return Ok(()) };
        match call(Gpu::of(allocator)) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                allocator.pool().trim();
                call(Gpu::of(allocator))
            }
            outcome => outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_in_use_until_the_last_view_of_its_array_is_gone() {
        let declared = declare(|queue| {
            let _result = queue.unwritten(DType::Int8, Layout::contiguous(&[1000])?)?;
            let _empty = queue.scratch(DType::Int8, 0)?;
            let view = queue.scratch(DType::Int32, 25)?.view(Layout::contiguous(&[5])?);
            drop(queue.scratch(DType::Int8, 30)?);
            let _second = queue.scratch(DType::Int8, 20)?;
            drop(view);
            queue.scratch(DType::Int8, 200)
        });
        assert_eq!(declared.slots(), [200, 30]);
    }
}
