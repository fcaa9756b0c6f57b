//! Freed blocks, kept by size class for reuse.

use crate::block::{ALIGN, Block};

/// Classes per doubling of size, so that rounding up wastes an eighth at most.
const STEPS: usize = 8;

/// Which counter a block's bytes go to.
#[derive(Clone, Copy, Debug)]
#[repr(usize)] // A whole word, as reading back a part of one just stored stalls the processor.
pub(crate) enum Purpose {
    Array,
    Scratch,
}

/// The number and the capacity of the smallest class that holds `bytes`, which is positive.
#[inline]
pub(crate) fn size_class(bytes: usize) -> (usize, usize) {
    let lines = (bytes - 1) / ALIGN;
    let shift = ((lines | STEPS).ilog2() - STEPS.ilog2()) as usize;
    let step = lines >> shift;
    (shift * STEPS + step, ((step + 1) << shift) * ALIGN)
}

/// A stack of blocks, on a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Class {
    top: Option<Block>,
    last_used: u64,
}

/// One shard's idle blocks. Each size class has a stack for arrays and one for scratch.
#[derive(Default)]
pub(crate) struct Cache {
    classes: Vec<Class>,
    clock: u64,
    /// By purpose.
    bytes: [usize; 2],
}

impl Cache {
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes[0] + self.bytes[1]
    }

    pub(crate) fn bytes_for(&self, purpose: Purpose) -> usize {
        self.bytes[purpose as usize]
    }

    /// The block of the class that was freed last, and so is likeliest to be in the CPU's cache.
    #[inline]
    pub(crate) fn take(&mut self, class: usize, purpose: Purpose) -> Option<Block> {
        let block = Block::pop(&mut self.classes.get_mut(2 * class + purpose as usize)?.top)?;
        self.bytes[purpose as usize] -= block.capacity();
        Some(block)
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, class: usize, purpose: Purpose, block: Block) {
        let class = 2 * class + purpose as usize;
        if class >= self.classes.len() {
            self.add_classes_up_to(class);
        }
        self.clock += 1;
        self.bytes[purpose as usize] += block.capacity();
        let class = &mut self.classes[class];
        block.push(&mut class.top);
        class.last_used = self.clock;
    }

    #[cold]
    fn add_classes_up_to(&mut self, class: usize) {
        self.classes.resize_with(class + 1, Class::default);
    }

    /// Removes blocks, of the stalest classes first, until at most `keep` bytes are left.
    pub(crate) fn evict(&mut self, keep: usize) -> Vec<Block> {
        let mut evicted = Vec::new();
        while self.bytes() > keep {
            let filled = (0..self.classes.len()).filter(|&i| self.classes[i].top.is_some());
            let stalest =
                filled.min_by_key(|&i| self.classes[i].last_used).expect("bytes are cached");
            while self.bytes() > keep
                && let Some(block) = Block::pop(&mut self.classes[stalest].top)
            {
                self.bytes[stalest % 2] -= block.capacity();
                evicted.push(block);
            }
        }
        evicted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_consecutive_and_waste_an_eighth_at_most() {
        let mut bytes = 1;
        for expected in 0..300 {
            let (class, capacity) = size_class(bytes);
            assert_eq!((class, size_class(capacity)), (expected, (expected, capacity)));
            assert!(capacity - bytes < ALIGN.max(bytes / 8 + 1), "{bytes} became {capacity}");
            bytes = capacity + 1;
        }
    }
}
