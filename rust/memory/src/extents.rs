//! Which ranges of a block are taken.

use std::ops::Range;

use crate::gap_tree::GapTree;

/// Up to this many gaps, searching a list is faster than a tree.
const FEW: usize = 64;

/// A bump allocator that also reuses gaps. It deals in offsets and touches no memory.
///
/// A range is reused only after it has been given back, so there is no rewinding to get wrong.
/// A call takes time in proportion to the logarithm of the number of gaps.
///
/// ```
/// let mut extents = tenure_memory::Extents::default();
/// assert_eq!([8, 4].map(|len| extents.take(len, 16)), [Some(0), Some(8)]);
/// extents.give_back(0, 8);
/// assert_eq!([9, 6].map(|len| extents.take(len, 16)), [None, Some(0)]);
/// assert_eq!(extents.top(), 12);
/// ```
#[derive(Default)]
pub struct Extents {
    top: usize,
    /// In order, and touching neither each other nor `top`.
    gaps: Vec<Range<usize>>,
    /// Holds the gaps in place of the list while there are many.
    tree: GapTree,
}

impl Extents {
    /// The end of the last range that is taken.
    #[inline]
    pub fn top(&self) -> usize {
        self.top
    }

    /// The start of the lowest free range of `len` that ends within `capacity`.
    #[inline]
    pub fn take(&mut self, len: usize, capacity: usize) -> Option<usize> {
        let Some(index) = self.gaps.iter().position(|gap| gap.len() >= len) else {
            if self.tree.widest() >= len.max(1) {
                return Some(self.take_from_tree(len));
            }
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

    /// Frees a range that was taken.
    #[inline]
    pub fn give_back(&mut self, start: usize, len: usize) {
        let mut freed = start..start + len;
        if freed.is_empty() {
            return;
        }
        if self.tree.len() > 0 || self.gaps.len() == FEW {
            return self.give_back_to_tree(freed);
        }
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

    #[cold]
    fn take_from_tree(&mut self, len: usize) -> usize {
        let start = self.tree.take(len);
        self.leave_tree_if_few();
        start
    }

    #[cold]
    fn give_back_to_tree(&mut self, mut freed: Range<usize>) {
        self.gaps.drain(..).for_each(|gap| self.tree.insert(gap));
        if let Some(next) = self.tree.remove(|gap| freed.end.cmp(&gap.start)) {
            freed.end = next.end;
        }
        if let Some(previous) = self.tree.remove(|gap| freed.start.cmp(&gap.end)) {
            freed.start = previous.start;
        }
        if freed.end == self.top {
            self.top = freed.start;
        } else {
            self.tree.insert(freed);
        }
        self.leave_tree_if_few();
    }

    /// It waits until well under [`FEW`], so that a count near that does not move them to and fro.
    fn leave_tree_if_few(&mut self) {
        if self.tree.len() <= FEW / 4 {
            self.tree.drain_into(&mut self.gaps);
        }
    }
}
