//! What a kernel declares of its working memory.

use smallvec::SmallVec;

/// The bytes that a kernel needs of each slot of scratch.
///
/// A buffer takes the first slot that is not in use, and an empty one takes none. So a kernel that
/// holds `a` while it takes `b`, gives that back and then takes `c`, declares this:
///
/// ```
/// use tenure_backend::Scratch;
///
/// let (a, b, c) = (100, 20, 30);
/// let declared = Scratch::of([a]).with(Scratch::of([b]).then(Scratch::of([c])));
/// assert_eq!(declared.slots(), [100, 30]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scratch(SmallVec<[usize; 4]>);

impl Scratch {
    /// Buffers that are taken in this order, and held at once.
    pub fn of(sizes: impl IntoIterator<Item = usize>) -> Self {
        Self(sizes.into_iter().filter(|&bytes| bytes > 0).collect())
    }

    /// These, and `inner` while they are all held.
    pub fn with(mut self, inner: Self) -> Self {
        self.0.extend(inner.0);
        self
    }

    /// These, and `later` once they have all been given back.
    pub fn then(mut self, later: Self) -> Self {
        self.0.resize(self.0.len().max(later.0.len()), 0);
        self.0.iter_mut().zip(later.0).for_each(|(slot, bytes)| *slot = bytes.max(*slot));
        self
    }

    /// The size of each slot.
    pub fn slots(&self) -> &[usize] {
        &self.0
    }
}
