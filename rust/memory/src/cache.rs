//! Freed blocks, kept by size class for reuse.

use crate::block::{ALIGN, Block};

/// Classes per doubling of size, so that rounding up wastes an eighth at most.
const STEPS: usize = 8;

/// The number and the capacity of the smallest class that holds `bytes`, which is positive.
#[inline]
pub(crate) fn size_class(bytes: usize) -> (usize, usize) {
    let lines = (bytes - 1) / ALIGN;
    let shift = ((lines | STEPS).ilog2() - STEPS.ilog2()) as usize;
    let step = lines >> shift;
    (shift * STEPS + step, ((step + 1) << shift) * ALIGN)
}

#[derive(Default)]
struct Class {
    blocks: Vec<Block>,
    last_used: u64,
}

/// One shard's idle blocks.
#[derive(Default)]
pub(crate) struct Cache {
    classes: Vec<Class>,
    clock: u64,
    bytes: usize,
}

impl Cache {
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The block of the class that was freed last, and so is likeliest to be in the CPU's cache.
    #[inline]
    pub(crate) fn take(&mut self, class: usize) -> Option<Block> {
        let block = self.classes.get_mut(class)?.blocks.pop()?;
        self.bytes -= block.capacity();
        Some(block)
    }

    #[inline]
    pub(crate) fn put(&mut self, class: usize, block: Block) {
        if class >= self.classes.len() {
            self.classes.resize_with(class + 1, Class::default);
        }
        self.clock += 1;
        self.bytes += block.capacity();
        self.classes[class].last_used = self.clock;
        self.classes[class].blocks.push(block);
    }

    /// Removes blocks, of the stalest classes first, until at most `keep` bytes are left.
    pub(crate) fn evict(&mut self, keep: usize) -> Vec<Block> {
        let mut evicted = Vec::new();
        while self.bytes > keep {
            let filled = self.classes.iter_mut().filter(|class| !class.blocks.is_empty());
            let stalest = filled.min_by_key(|class| class.last_used).expect("bytes are cached");
            while self.bytes > keep
                && let Some(block) = stalest.blocks.pop()
            {
                self.bytes -= block.capacity();
                evicted.push(block);
            }
            stalest.blocks.shrink_to(2 * stalest.blocks.len());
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
