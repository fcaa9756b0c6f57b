//! Which ranges of an arena are taken.

use std::ops::Range;

/// A bump allocator that also reuses gaps. It deals in offsets and touches no memory.
///
/// A range is reused only after it has been given back, so there is no rewinding to get wrong.
#[derive(Default)]
pub(crate) struct Extents {
    top: usize,
    /// In order, and touching neither each other nor `top`.
    gaps: Vec<Range<usize>>,
}

impl Extents {
    /// The end of the last range that is taken.
    #[inline]
    pub(crate) fn top(&self) -> usize {
        self.top
    }

    /// The start of the lowest free range of `len` that ends within `capacity`.
    #[inline]
    pub(crate) fn take(&mut self, len: usize, capacity: usize) -> Option<usize> {
        let Some(index) = self.gaps.iter().position(|gap| gap.len() >= len) else {
            let end = self.top.checked_add(len).filter(|&end| end <= capacity)?;
            return Some(std::mem::replace(&mut self.top, end));
        };
        let start = self.gaps[index].start;
        self.gaps[index].start += len;
        if self.gaps[index].is_empty() {
            self.gaps.remove(index);
        }
        Some(start)
    }

    #[inline]
    pub(crate) fn give_back(&mut self, start: usize, len: usize) {
        let mut freed = start..start + len;
        let mut index = self.gaps.partition_point(|gap| gap.start < start);
        if self.gaps.get(index).is_some_and(|next| next.start == freed.end) {
            freed.end = self.gaps.remove(index).end;
        }
        if index > 0 && self.gaps[index - 1].end == freed.start {
            index -= 1;
            freed.start = self.gaps.remove(index).start;
        }
        if freed.end == self.top {
            self.top = freed.start;
        } else {
            self.gaps.insert(index, freed);
        }
    }
}
