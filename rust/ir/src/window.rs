//! Where the windows of a convolution or a pooling lie.

use std::ops::Range;

/// How a window slides along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The length of the axis, without padding.
    pub input: usize,
    /// How many elements a window reads.
    pub taps: usize,
    /// The distance from one window to the next.
    pub stride: usize,
    /// How far before the axis the first window starts.
    pub padding: usize,
    /// The distance from one tap to the next.
    pub dilation: usize,
    /// How many windows there are.
    pub output: usize,
}

impl Window {
    /// Along an axis of size 1, which makes a line of an image.
    pub const UNIT: Self =
        Self { input: 1, taps: 1, stride: 1, padding: 0, dilation: 1, output: 1 };

    /// One that takes each of so many elements by itself.
    pub const fn each(len: usize) -> Self {
        Self { input: len, output: len, ..Self::UNIT }
    }

    /// The length that so many windows span, of which there is one at least.
    #[inline]
    pub fn reach(&self, count: usize) -> usize {
        let last = (count - 1).saturating_mul(self.stride);
        last.saturating_add((self.taps - 1).saturating_mul(self.dilation)).saturating_add(1)
    }

    /// Where a tap of the `n`th window lies along the axis. In the padding before it, that wraps.
    #[inline]
    pub fn position(&self, n: usize, tap: usize) -> usize {
        (n * self.stride + tap * self.dilation).wrapping_sub(self.padding)
    }

    /// The taps of the `n`th window that are not in the padding.
    #[inline]
    pub fn taps_inside(&self, n: usize) -> Range<usize> {
        self.steps_inside(n * self.stride, self.dilation, self.taps)
    }

    /// The windows, of the first `count`, whose `tap` is not in the padding.
    #[inline]
    pub fn windows_inside(&self, tap: usize, count: usize) -> Range<usize> {
        self.steps_inside(tap * self.dilation, self.stride, count)
    }

    #[inline]
    fn steps_inside(&self, start: usize, step: usize, count: usize) -> Range<usize> {
        // The usual steps are spared a division.
        let steps = |distance: usize| {
            if step <= 2 { (distance + step - 1) >> (step - 1) } else { distance.div_ceil(step) }
        };
        let reaching = |edge: usize| steps(edge.saturating_sub(start)).min(count);
        reaching(self.padding)..reaching(self.padding + self.input)
    }
}

/// What a pooling makes of each window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pooling {
    /// The largest element.
    Max,
    /// The mean.
    Average {
        /// Whether padding counts as zeros, or not at all.
        count_padding: bool,
    },
}
