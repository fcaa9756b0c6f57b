//! A convolution or a product with weights, together with the steps that usually follow it.

use crate::{Layout, Window, optional};

/// The `float32` in a cache line.
const LINE: usize = 16;

/// Applies filters to images whose channels come last. A matrix is an image of one row.
///
/// Its inputs are the images, shaped `[images, height, width, channels]`, and the weights, shaped
/// `[filters, channels / groups, height, width]`. Both may lie in any way, and neither is empty. Then
/// come any that its [`Weights`] need, and then those of its `steps`.
///
/// Its result has the elements of `[images, height, width, filters]`. Each sum is multiplied by its
/// filter's scale, its bias and its residual are added, and it is kept within `bounds`. Each of those
/// rounds to `float32`. An `int32` result is the plain sum, and one of bytes takes the `rounding`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    /// Down and across. Wherever they reach past the image, it is zero.
    pub windows: [Window; 2],
    /// A filter sees only the channels of its own group.
    pub groups: usize,
    /// What the weights stand for.
    pub weights: Weights,
    /// Whether it has scales, biases and a residual. All are contiguous `float32`.
    pub steps: [bool; 3],
    /// The least and the greatest result.
    pub bounds: [f32; 2],
    /// What a result is multiplied by before it is rounded, and the whole number that is then added.
    pub rounding: [f32; 2],
    /// Whether it may take subnormal numbers for zero. GELU leaves many in real models, and each costs some
    /// processors as much as a hundred products.
    pub flushes: bool,
}

/// What the weights of a [`Layer`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Weights {
    /// Themselves. They are floats of 16 or 32 bits, and the images are `float32`.
    Floats,
    /// They and the images are bytes, each less a zero point. The images' one zero point follows,
    /// and then each filter's, as contiguous `int32`.
    Integers,
    /// They are bytes full of codes, the lowest bits first, and the images are `float32`. A weight is
    /// its code less a zero point, times a scale. The scales follow and then the zero points, as
    /// contiguous `float32` with a row for each block of channels, or one row for all.
    Codes {
        /// Those of one code: 2, 4 or 8. Only 8 bits may be signed.
        bits: usize,
        /// The channels in a block.
        block: usize,
    },
}

impl Layer {
    /// The bounds that change nothing.
    pub const UNBOUNDED: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

    /// One with no further steps.
    pub fn new(windows: [Window; 2], groups: usize, weights: Weights) -> Self {
        let (steps, bounds, rounding) = ([false; 3], Self::UNBOUNDED, [1.0, 0.0]);
        Self { windows, groups, weights, steps, bounds, rounding, flushes: false }
    }

    /// The windows with which it multiplies a matrix of so many `rows`.
    pub fn matrix(rows: usize) -> [Window; 2] {
        [Window::UNIT, Window::each(rows)]
    }

    /// Whether a padded copy of an image would be little larger than the image.
    pub fn suits(windows: [Window; 2]) -> bool {
        windows.iter().all(|window| window.reach(window.output) <= 4 * window.input + 256)
    }

    /// The length of a row that holds one weight of each of so many `filters`. It is an odd number of cache
    /// lines, so that the rows do not all fall into a few sets of a cache.
    pub fn row_length(filters: usize) -> usize {
        (filters.div_ceil(LINE) | 1) * LINE
    }

    /// That length, if the weights lie in such rows: for each tap, one for each channel. Floats that
    /// lie so need no packed copy.
    pub fn row_stride(weights: &Layout) -> Option<usize> {
        let &[filters, channels, _, width] = weights.shape() else { return None };
        let row = Self::row_length(filters);
        let wanted = [1, row, row.saturating_mul(channels * width), row.saturating_mul(channels)];
        let fits = weights
            .axes()
            .zip(wanted)
            .all(|((size, stride), wanted)| size == 1 || stride == wanted as isize);
        (fits && weights.offset().is_multiple_of(LINE)).then_some(row)
    }

    /// How many of its inputs come before those of its steps.
    pub fn operands(&self) -> usize {
        if self.weights == Weights::Floats { 2 } else { 4 }
    }

    /// How many inputs it has.
    pub fn inputs(&self) -> usize {
        self.operands() + self.steps.iter().filter(|&&is_there| is_there).count()
    }

    /// The scales, the biases and the residual among its `inputs`.
    pub fn step_inputs<'a, T>(&self, inputs: &'a [T]) -> [Option<&'a T>; 3] {
        optional(self.steps, &inputs[self.operands()..])
    }
}
