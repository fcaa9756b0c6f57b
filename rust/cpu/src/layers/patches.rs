//! Cutting the work of a layer into tasks, each a patch of one image by a chunk of filters.

use std::ops::Range;

use tenure_ir::Window;

use super::form::Form;
use super::tile::{HEIGHT, Kind};

/// The most pixels in a patch. The weights are read once for so many.
pub(super) const PIXELS: usize = 264;

/// The most filters in a task.
const FILTERS: usize = 256;

/// A rectangle of results that follow each other: some whole rows, or a part of one.
pub(super) struct Patch {
    pub(super) image: usize,
    pub(super) rows: Range<usize>,
    pub(super) columns: Range<usize>,
    /// Its place among the pixels of all images.
    pub(super) pixels: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Tasks {
    /// The height and the width of a result, and the most that a patch has of each.
    plane: [usize; 2],
    pub(super) patch: [usize; 2],
    patches: usize,
    /// The most filters in a chunk, and how many chunks a group has.
    pub(super) breadth: usize,
    chunks: usize,
    pub(super) count: usize,
    /// Whether neighbouring tasks share their filters, and not their pixels. A thread takes
    /// neighbours, and so reads only its own part of the larger operand.
    shares_filters: bool,
}

impl Tasks {
    /// For `images` that take so many `bytes` in all.
    pub(super) fn new(
        form: &Form,
        windows: [Window; 2],
        [images, bytes]: [usize; 2],
        threads: usize,
    ) -> Self {
        let plane @ [height, width] = windows.map(|window| window.output);
        // The step of a recurrent layer is fastest if each thread keeps its own weights in its cache.
        let is_row = images * height * width <= HEIGHT;
        let each = if threads == 1 || is_row { 1 } else { 6 };
        let (wanted, panels) = (each * threads, form.padded.div_ceil(form.kernel.width));
        // A thread that keeps to its pixels finds them in its own cache, from the layer before.
        let shares_filters = form.bytes() > 2 * bytes;
        let evenly = |len: usize, most: usize| len.div_ceil(len.div_ceil(most.max(1)));
        let cut = |most: usize| {
            let patch = match width <= most {
                true => [evenly(height, most / width), width],
                false => [1, evenly(width, most).next_multiple_of(HEIGHT).min(PIXELS)],
            };
            (patch, images * height.div_ceil(patch[0]) * width.div_ceil(patch[1]))
        };
        // Light weights stay in the cache, and then a task may as well have all of them.
        let is_light = form.kind == Kind::Depthwise || form.bytes() <= 256 << 10;
        let pieces = if is_light { 1 } else { panels };
        let share = (images * height * width * form.groups * pieces).div_ceil(wanted);
        let (patch, patches) = cut(share.clamp(8 * HEIGHT, PIXELS));
        let across = wanted.div_ceil(patches * form.groups).min(panels);
        let most = if form.kind == Kind::Depthwise { panels } else { FILTERS / form.kernel.width };
        let breadth = evenly(panels, (panels / across).min(most)) * form.kernel.width;
        let chunks = form.padded.div_ceil(breadth);
        let count = patches * form.groups * chunks;
        Self { plane, patch, patches, breadth, chunks, count, shares_filters }
    }

    /// The number of a task's patch, its group, and the first of its filters there.
    #[inline]
    pub(super) fn place(&self, task: usize) -> [usize; 3] {
        if task == 0 {
            return [0; 3];
        }
        let all = self.count / self.patches;
        let (patch, chunk) = match self.shares_filters {
            true => (task % self.patches, task / self.patches),
            false => (task / all, task % all),
        };
        [patch, chunk / self.chunks, chunk % self.chunks * self.breadth]
    }

    #[inline]
    pub(super) fn patch(&self, n: usize) -> Patch {
        let ([height, width], [rows, columns]) = (self.plane, self.patch);
        let (down, across) = (height.div_ceil(rows), width.div_ceil(columns));
        let (image, y, x) = (n / across / down, n / across % down * rows, n % across * columns);
        let (rows, columns) = (y..height.min(y + rows), x..width.min(x + columns));
        let first = (image * height + y) * width + x;
        Patch { image, pixels: first..first + rows.len() * columns.len(), rows, columns }
    }
}
