//! What the weights of a layer say about its work, whatever images it is given.

use tenure_ir::{DType, Layer, Weights};
use tenure_memory::Array;

use super::tile::{Kernel, Kind, UNIT};

/// A depthwise layer counts as one group, whose filters each read one step for a tap.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) kind: Kind,
    pub(super) kernel: Kernel,
    pub(super) groups: usize,
    /// Those of one group, and so many rounded up to whole units.
    pub(super) filters: usize,
    pub(super) padded: usize,
    /// The rows of a panel, and the bytes that each filter has in a row.
    pub(super) rows: usize,
    pub(super) element: usize,
    /// The bytes from row to row, if the weights are [read where they lie](Layer::row_stride).
    pub(super) stride: Option<usize>,
}

impl Form {
    pub(super) fn new(layer: &Layer, weight: &Array) -> Self {
        let &[filters, channels, height, width] = weight.shape() else {
            unreachable!("weights have four axes")
        };
        let (kind, groups) = match layer.weights {
            Weights::Integers => (Kind::Bytes, layer.groups),
            Weights::Floats if channels == 1 && filters == layer.groups => (Kind::Depthwise, 1),
            _ => (Kind::Floats, layer.groups),
        };
        let (rows, element) = match kind {
            // The last row has the sum of each filter.
            Kind::Bytes => (height * width * channels.div_ceil(4) + 1, 4),
            _ => (height * width * channels, weight.dtype().size()),
        };
        let (kernel, filters) = (Kernel::of(kind), filters / groups);
        let padded = filters.next_multiple_of(UNIT);
        Self { kind, kernel, groups, filters, padded, rows, element, stride: None }
    }

    /// The same, but it reads the weights where they lie if it can.
    pub(super) fn in_place(self, weight: &Array) -> Self {
        let is_plain = self.kind == Kind::Floats
            && weight.dtype() == DType::Float32
            && self.filters == self.padded;
        let stride = Layer::row_stride(weight.layout()).filter(|_| is_plain);
        Self { stride: stride.map(|stride| 4 * stride), ..self }
    }

    /// The bytes of the panels that have to be made.
    pub(super) fn packed_bytes(&self) -> usize {
        if self.stride.is_some() { 0 } else { self.bytes() }
    }

    /// The bytes of all the panels.
    pub(super) fn bytes(&self) -> usize {
        (self.groups * self.padded).saturating_mul(self.rows * self.element)
    }

    /// Where the panel starts that has the filters of a `group` from `first` on, and its width.
    #[inline]
    pub(super) fn panel(&self, group: usize, first: usize) -> (usize, usize) {
        let start = (group * self.padded + first) * self.rows * self.element;
        (start, self.kernel.width.min(self.padded - first))
    }

    /// Whether a panel must be widened to floats before it is used.
    pub(super) fn is_narrow(&self) -> bool {
        self.element < 4
    }
}
