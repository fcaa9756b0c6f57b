//! Reading a source from one end to the other, with its long rows left where they lie.

use tenure_ir::{Layout, cancel};

use super::cast;
use super::source::{self, Source};

/// The bytes of a row from which a kernel is better called for each, than for a tile of copies.
const LONG_ROW: usize = 512;

/// Gives run after run of a source. No run may cross the end of one of its [rows](Self::row).
pub(crate) struct Reader<'a> {
    source: &'a Source<'a>,
    scratch: &'a mut [u8],
    rows: Option<Rows<'a>>,
    /// The elements of a constant that the scratch holds already.
    filled: usize,
}

/// A place among rows that are contiguous, or that each repeat one element.
struct Rows<'a> {
    storage: &'a [u8],
    layout: &'a Layout,
    len: usize,
    stride: usize,
    /// From one row to the next.
    step: isize,
    /// Where the present row starts, and how much of it has been read.
    first: usize,
    column: usize,
    /// The rows that follow it a step apart.
    following: usize,
}

impl<'a> Reader<'a> {
    /// `scratch` has the size that [`Source::scratch`] gives.
    #[inline]
    pub(crate) fn new(source: &'a Source<'a>, scratch: &'a mut [u8]) -> Self {
        let rows = source.strided().and_then(|(storage, layout)| {
            let (&[.., len], &[.., step, stride @ (0 | 1)]) = (layout.shape(), layout.strides())
            else {
                return None;
            };
            let stride = stride as usize;
            let rows =
                Rows { storage, layout, len, stride, step, first: 0, column: len, following: 0 };
            (len * source.width() >= LONG_ROW).then_some(rows)
        });
        Self { source, scratch, rows, filled: 0 }
    }

    /// The length of its rows, if it has any that matter.
    #[inline]
    pub(crate) fn row(&self) -> Option<usize> {
        self.rows.as_ref().map(|rows| rows.len)
    }

    /// Up to a tile of elements. If it has rows, they are those that follow the last run.
    #[inline(always)]
    pub(crate) fn read(&mut self, start: usize, len: usize) -> &[u8] {
        let width = self.source.width();
        if let Some(rows) = &mut self.rows {
            cancel::poll(len);
            let stored = &rows.storage[rows.advance(start, len) * width..];
            if rows.stride == 1 {
                return &stored[..len * width];
            }
            source::fill(&mut self.scratch[..len * width], cast::repeated_bytes(stored, width));
        } else if !self.source.is_constant() || self.filled < len {
            self.filled = len;
            return self.source.read(start, len, self.scratch);
        }
        &self.scratch[..len * width]
    }
}

impl Rows<'_> {
    /// Moves past `len` elements, and gives the position of the first, whose number is `start`.
    #[inline(always)]
    fn advance(&mut self, start: usize, len: usize) -> usize {
        if self.column == self.len {
            match self.following {
                0 => self.seek(start),
                _ => {
                    self.first = self.first.wrapping_add_signed(self.step);
                    (self.column, self.following) = (0, self.following - 1);
                }
            }
        }
        self.column += len;
        self.first + (self.column - len) * self.stride
    }

    #[inline(never)]
    fn seek(&mut self, start: usize) {
        let height = self.layout.shape()[self.layout.rank() - 2];
        (self.column, self.following) = (start % self.len, height - 1 - start / self.len % height);
        self.first = self.layout.position(start - self.column);
    }
}
