//! Strided matrices that are known to lie in their storage.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use tenure_ir::{DType, Layout};
use tenure_memory::Array;

use crate::access::source::stored;
use crate::access::strided::gather_run;
use crate::access::transpose;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks;

/// An array, or a placeholder, as a stack of matrices.
pub(crate) struct Stack<'a> {
    pub(crate) storage: &'a [u8],
    pub(crate) dtype: DType,
    layout: &'a Layout,
    pub(crate) batches: usize,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) row_stride: isize,
    pub(crate) column_stride: isize,
}

impl<'a> Stack<'a> {
    #[inline(always)]
    pub(crate) fn new(array: &'a Array) -> Self {
        let layout = array.layout();
        let (leading, &[rows, columns]) = layout.shape().split_last_chunk().expect("two axes");
        let &[row_stride, column_stride] = layout.strides().last_chunk().expect("two axes");
        let (storage, batches) = (stored(array), leading.iter().product());
        Self {
            storage,
            dtype: array.dtype(),
            layout,
            batches,
            rows,
            columns,
            row_stride,
            column_stride,
        }
    }

    pub(crate) fn strides(&self) -> [isize; 2] {
        [self.row_stride, self.column_stride]
    }

    #[inline]
    pub(crate) fn position(&self, mut batch: usize, row: usize, column: usize) -> usize {
        let mut offset = row as isize * self.row_stride + column as isize * self.column_stride;
        if batch > 0 {
            for (dim, stride) in self.layout.axes().rev().skip(2) {
                (offset, batch) = (offset + (batch % dim) as isize * stride, batch / dim);
            }
        }
        self.layout.offset().wrapping_add_signed(offset)
    }

    /// A part of one matrix, which must not be empty.
    pub(crate) fn block<T: Pod>(
        &self,
        batch: usize,
        rows: &Range<usize>,
        columns: &Range<usize>,
    ) -> Matrix<'a, T> {
        let first = self.position(batch, rows.start, columns.start);
        Matrix::new(cast_slice(self.storage), first, [rows.len(), columns.len()], self.strides())
    }
}

/// At least one row and one column, all within `elements`.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a, T> {
    elements: &'a [T],
    first: usize,
    shape: [usize; 2],
    strides: [isize; 2],
}

impl<'a, T: Pod> Matrix<'a, T> {
    pub(crate) fn new(
        elements: &'a [T],
        first: usize,
        shape: [usize; 2],
        strides: [isize; 2],
    ) -> Self {
        assert!(shape[0] > 0 && shape[1] > 0);
        let [down, across] = [0, 1].map(|axis| (shape[axis] - 1) as i128 * strides[axis] as i128);
        let lowest = first as i128 + down.min(0) + across.min(0);
        assert!(lowest >= 0 && lowest + down.abs() + across.abs() < elements.len() as i128);
        Self { elements, first, shape, strides }
    }

    /// `elements` as rows of `columns` each.
    pub(crate) fn dense(elements: &'a [T], columns: usize) -> Self {
        Self::new(elements, 0, [elements.len() / columns, columns], [columns as isize, 1])
    }

    pub(crate) fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    pub(crate) fn shape(&self) -> [usize; 2] {
        self.shape
    }

    pub(crate) fn strides(&self) -> [isize; 2] {
        self.strides
    }

    fn position(&self, row: usize, column: usize) -> usize {
        self.first
            .wrapping_add_signed(row as isize * self.strides[0] + column as isize * self.strides[1])
    }

    /// Where an element lies. Any of the others can be reached from there.
    pub(crate) fn pointer(&self, row: usize, column: usize) -> *const T {
        self.elements.as_ptr().wrapping_add(self.position(row, column))
    }

    /// One of its rows, which are contiguous.
    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &'a [T] {
        &self.elements[self.position(row, 0)..][..self.shape[1]]
    }

    /// All its rows, if each follows the last.
    #[inline(always)]
    pub(crate) fn as_run(&self) -> Option<&'a [T]> {
        let [rows, columns] = self.shape;
        (self.strides == [columns as isize, 1])
            .then(|| &self.elements[self.first..][..rows * columns])
    }

    #[inline(always)]
    pub(crate) fn element(&self, row: usize, column: usize) -> T {
        self.elements[self.position(row, column)]
    }

    /// Some of its `rows` and `columns`, at least one of each.
    pub(crate) fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(
            !rows.is_empty()
                && !columns.is_empty()
                && rows.end <= self.shape[0]
                && columns.end <= self.shape[1]
        );
        Self {
            first: self.position(rows.start, columns.start),
            shape: [rows.len(), columns.len()],
            ..self
        }
    }

    /// Copies its rows to places in `out` that are `stride` apart.
    pub(crate) fn copy_to(&self, out: &mut [T], stride: usize) {
        let [rows, columns] = self.shape;
        if let [1, across @ (2..)] = self.strides {
            return transpose::block(
                &self.elements[self.first..],
                across as usize,
                out,
                stride,
                self.shape,
            );
        }
        vectorize(
            #[inline(always)]
            |_| {
                for row in 0..rows {
                    let out = &mut out[row * stride..][..columns];
                    gather_run(self.elements, self.position(row, 0), self.strides[1], out);
                }
            },
        );
    }
}

/// An output whose blocks, which interleave in memory, are written by different threads.
pub(crate) struct SharedOutput<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: writing takes `unsafe`, and with it the promise that no other thread has that block.
unsafe impl<T: Send> Sync for SharedOutput<'_, T> {}

impl<'a, T: Pod> SharedOutput<'a, T> {
    pub(crate) fn new(out: &'a mut [T]) -> Self {
        Self { start: out.as_mut_ptr(), len: out.len(), borrow: PhantomData }
    }

    /// For a product whose rows have `breadth` elements, and which is written in blocks.
    #[inline]
    pub(crate) fn of_rows(out: &'a mut [T], breadth: usize) -> Self {
        // Each row of a block may lie in a page of its own.
        if breadth * size_of::<T>() > 16 << 10 {
            tasks::before_scattering(out);
        }
        Self::new(out)
    }

    /// The same memory, which must be aligned for them, as other elements.
    pub(crate) fn cast<U: Pod>(&self) -> SharedOutput<'a, U> {
        assert!(self.start.cast::<U>().is_aligned());
        let len = self.len * size_of::<T>() / size_of::<U>();
        SharedOutput { start: self.start.cast(), len, borrow: PhantomData }
    }

    pub(crate) fn at(&self, index: usize) -> *mut T {
        self.start.wrapping_add(index)
    }

    /// The `len` elements from `index` on.
    ///
    /// # Safety
    ///
    /// Nothing else may use those elements while the result is in use.
    #[inline(always)]
    #[expect(clippy::mut_from_ref, reason = "threads share it to reach different parts")]
    pub(crate) unsafe fn part(&self, index: usize, len: usize) -> &mut [T] {
        assert!(index <= self.len && len <= self.len - index);
        // SAFETY: they are in bounds, and the caller has them to itself.
        unsafe { std::slice::from_raw_parts_mut(self.at(index), len) }
    }
}
