//! Remembering which handles hold views of one storage, so that a write can move them off it.

/// Smaller storage is copied in less time than its views can be found and copied.
pub const NOTED_BYTES: usize = 16 << 10;

/// The bytes that could be copied in the time that it takes to move one view, however small.
pub const VIEW_OVERHEAD: usize = 1 << 10;

/// The fewest handles that there is room for, so that short lists are not pruned again and again.
const FEWEST: usize = 16;

/// Handles that were given views of one storage. Some may have been closed or changed since.
///
/// It is only a hint. A view that is missing costs one copy of the whole storage, and no more.
#[derive(Default)]
pub(crate) struct Views {
    handles: Vec<u64>,
    /// Whether a write has copied any out.
    pub(crate) were_copied: bool,
}

impl Views {
    /// Adds a handle in amortised constant time, for storage of this many `bytes`.
    #[inline]
    pub(crate) fn add(&mut self, handle: u64, bytes: usize, is_open: impl Fn(u64) -> bool) {
        if self.handles.len() == self.handles.capacity() {
            self.handles.retain(|&handle| is_open(handle));
            // Making so many took longer than the copy that forgetting them can cause.
            if self.handles.len() > bytes / VIEW_OVERHEAD {
                self.handles.clear();
            }
            let room = self.handles.len().max(FEWEST);
            self.handles.shrink_to(4 * room);
            self.handles.reserve(room);
        }
        self.handles.push(handle);
    }

    /// Takes out the handles, and keeps room for those of the next turn of a loop.
    pub(crate) fn take(&mut self) -> impl Iterator<Item = u64> {
        self.handles.drain(..)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn pruning_keeps_what_is_open_and_takes_constant_time_for_each_view() {
        for every in [1, 2, 7, 1000] {
            let (mut views, asked) = (Views::default(), Cell::new(0));
            for handle in 0..100_000 {
                views.add(handle, 1 << 30, |handle| {
                    asked.set(asked.get() + 1);
                    handle % every == 0
                });
            }
            assert!(asked.get() <= 200_000, "{} questions", asked.get());
            assert!(views.handles.capacity() <= 4 * (100_000 / every as usize + FEWEST));
            let open = views.take().filter(|handle| handle % every == 0);
            assert!(open.eq((0..100_000).step_by(every as usize)));
        }
    }

    #[test]
    fn more_views_than_are_worth_copying_are_forgotten() {
        let mut views = Views::default();
        (0..100_000).for_each(|handle| views.add(handle, NOTED_BYTES, |_| true));
        assert!(views.handles.capacity() <= 4 * FEWEST);
    }
}
