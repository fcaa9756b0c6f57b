//! A search tree of gaps, which finds the lowest that is wide enough.
//!
//! That needs each node to know the widest gap below it, for which a `BTreeMap` has no place. It is
//! a treap: ordered by position, and balanced by being a heap of random priorities.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// Ranges that are not empty and do not overlap.
#[derive(Default)]
pub(crate) struct GapTree {
    root: Link,
    len: usize,
    /// How many were ever inserted. Its hash is the next priority.
    inserted: u64,
}

type Link = Option<Box<Node>>;

struct Node {
    gap: Range<usize>,
    /// The length of the widest gap here or below.
    widest: usize,
    priority: u64,
    lower: Link,
    higher: Link,
}

impl GapTree {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The length of the widest gap, or 0 if there is none.
    #[inline]
    pub(crate) fn widest(&self) -> usize {
        widest(&self.root)
    }

    pub(crate) fn insert(&mut self, gap: Range<usize>) {
        let mut hasher = DefaultHasher::new();
        self.inserted.hash(&mut hasher);
        let (lower, higher) = split(self.root.take(), gap.start);
        let node =
            Node { widest: gap.len(), gap, priority: hasher.finish(), lower: None, higher: None };
        self.root = join(join(lower, Some(Box::new(node))), higher);
        self.inserted += 1;
        self.len += 1;
    }

    /// Removes the gap for which `wanted` is equal. For any other, it says which way to look.
    pub(crate) fn remove(
        &mut self,
        wanted: impl Fn(&Range<usize>) -> Ordering,
    ) -> Option<Range<usize>> {
        let steer = |node: &Node| wanted(&node.gap);
        self.cut(steer, Range::len)
    }

    /// Cuts `len` from the start of the lowest gap that has as much, and returns that start.
    pub(crate) fn take(&mut self, len: usize) -> usize {
        let steer = |node: &Node| match (widest(&node.lower) >= len.max(1), node.gap.len() >= len) {
            (true, _) => Ordering::Less,
            (false, true) => Ordering::Equal,
            (false, false) => Ordering::Greater,
        };
        self.cut(steer, |_| len).expect("the caller has asked for the widest").start
    }

    /// Moves all the gaps to the end of `list`, in order.
    pub(crate) fn drain_into(&mut self, list: &mut Vec<Range<usize>>) {
        let lowest = |node: &Node| node.lower.as_ref().map_or(Ordering::Equal, |_| Ordering::Less);
        list.extend(std::iter::from_fn(|| self.cut(lowest, Range::len)));
    }

    /// Cuts `len` from the start of the gap to which `steer` leads, and returns what was cut.
    fn cut(
        &mut self,
        steer: impl Fn(&Node) -> Ordering,
        len: impl Fn(&Range<usize>) -> usize,
    ) -> Option<Range<usize>> {
        let (piece, was_all) = cut(&mut self.root, &steer, &len)?;
        self.len -= usize::from(was_all);
        Some(piece)
    }
}

impl Node {
    fn update_widest(&mut self) {
        self.widest = self.gap.len().max(widest(&self.lower)).max(widest(&self.higher));
    }
}

#[inline]
fn widest(link: &Link) -> usize {
    link.as_ref().map_or(0, |node| node.widest)
}

/// As [`GapTree::cut`], and says whether that was all of the gap.
fn cut(
    link: &mut Link,
    steer: &impl Fn(&Node) -> Ordering,
    len: &impl Fn(&Range<usize>) -> usize,
) -> Option<(Range<usize>, bool)> {
    let node = link.as_mut()?;
    let found = match steer(node) {
        Ordering::Less => cut(&mut node.lower, steer, len)?,
        Ordering::Greater => cut(&mut node.higher, steer, len)?,
        Ordering::Equal => {
            let piece = node.gap.start..node.gap.start + len(&node.gap);
            if piece == node.gap {
                *link = join(node.lower.take(), node.higher.take());
                return Some((piece, true));
            }
            node.gap.start = piece.end;
            (piece, false)
        }
    };
    node.update_widest();
    Some(found)
}

/// The gaps that start before `position`, and the others.
fn split(link: Link, position: usize) -> (Link, Link) {
    let Some(mut node) = link else { return (None, None) };
    let other;
    if node.gap.start < position {
        (node.higher, other) = split(node.higher.take(), position);
        node.update_widest();
        (Some(node), other)
    } else {
        (other, node.lower) = split(node.lower.take(), position);
        node.update_widest();
        (other, Some(node))
    }
}

/// One tree of two, where all of `lower` lies before all of `higher`.
fn join(lower: Link, higher: Link) -> Link {
    let mut root = match (lower, higher) {
        (only, None) | (None, only) => return only,
        (Some(mut lower), Some(higher)) if lower.priority > higher.priority => {
            lower.higher = join(lower.higher.take(), Some(higher));
            lower
        }
        (lower, Some(mut higher)) => {
            higher.lower = join(lower, higher.lower.take());
            higher
        }
    };
    root.update_widest();
    Some(root)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(link: &Link) -> usize {
        link.as_ref().map_or(0, |node| 1 + depth(&node.lower).max(depth(&node.higher)))
    }

    #[test]
    fn gaps_that_come_in_order_make_a_shallow_tree() {
        let mut tree = GapTree::default();
        (0..1 << 15).for_each(|n| tree.insert(2 * n..2 * n + 1));
        assert!(depth(&tree.root) < 4 * 15, "{}", depth(&tree.root));
    }
}
