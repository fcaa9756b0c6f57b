//! Strided matrices that are known to lie in their storage, and their product on one thread.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::cast_slice;
use tenure_ir::{Dims, Layout};
use tenure_memory::Array;

use crate::maths::Real;

/// An array as a stack of matrices.
pub(crate) struct Stack<'a> {
    pub(crate) storage: &'a [u8],
    pub(crate) batches: Layout,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) row_stride: isize,
    column_stride: isize,
}

impl<'a> Stack<'a> {
    pub(crate) fn new(array: &'a Array) -> Self {
        let (layout, leading) = (array.layout(), array.rank() - 2);
        Self {
            storage: array.storage(),
            batches: layout.permute(&(0..leading).collect::<Dims>()),
            rows: layout.shape()[leading],
            columns: layout.shape()[leading + 1],
            row_stride: layout.strides()[leading],
            column_stride: layout.strides()[leading + 1],
        }
    }

    pub(crate) fn position(&self, batch: usize, row: usize, column: usize) -> usize {
        let within = row as isize * self.row_stride + column as isize * self.column_stride;
        self.batches.position(batch).wrapping_add_signed(within)
    }

    /// A part of one matrix, which must not be empty.
    pub(crate) fn block<T: Real>(
        &self,
        batch: usize,
        rows: &Range<usize>,
        columns: &Range<usize>,
    ) -> Matrix<'a, T> {
        let first = self.position(batch, rows.start, columns.start);
        let strides = [self.row_stride, self.column_stride];
        Matrix::new(cast_slice(self.storage), first, [rows.len(), columns.len()], strides)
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

impl<'a, T> Matrix<'a, T> {
    fn new(elements: &'a [T], first: usize, shape: [usize; 2], strides: [isize; 2]) -> Self {
        assert!(shape[0] > 0 && shape[1] > 0);
        let [down, across] = [0, 1].map(|axis| (shape[axis] - 1) as i128 * strides[axis] as i128);
        for corner in [0, down, across, down + across] {
            assert!((0..elements.len() as i128).contains(&(first as i128 + corner)));
        }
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
}

/// Writes the product of `a` and `b` to `out`, in row-major order.
pub(crate) fn multiply<T: Real>(out: &mut [T], a: Matrix<T>, b: Matrix<T>) {
    assert_eq!(Some(out.len()), a.shape[0].checked_mul(b.shape[1]));
    // SAFETY: `out` is exactly the rows of the product, and is borrowed exclusively.
    unsafe { multiply_into(out.as_mut_ptr(), b.shape[1], false, a, b) }
}

/// Writes the product of `a` and `b`, or with `add` adds it, to rows that are `stride` apart.
///
/// # Safety
///
/// Those rows, from `out` on, must be valid for writing, and nothing else may use them meanwhile.
pub(crate) unsafe fn multiply_into<T: Real>(
    out: *mut T,
    stride: usize,
    add: bool,
    a: Matrix<T>,
    b: Matrix<T>,
) {
    assert_eq!(a.shape[1], b.shape[0]);
    // SAFETY: `Matrix::new` checked the operands, and the caller vouches for the output.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            a.shape[0], b.shape[1], a.shape[1],
            out, 1, stride as isize, add,
            a.elements.as_ptr().add(a.first), a.strides[1], a.strides[0],
            b.elements.as_ptr().add(b.first), b.strides[1], b.strides[0],
            T::of(1.0), T::of(1.0), false, false, false, gemm::Parallelism::None,
        );
    };
}

/// An output whose blocks, which interleave in memory, are written by different threads.
pub(crate) struct SharedOutput<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: writing takes `unsafe`, and with it the promise that no other thread has that block.
unsafe impl<T: Send> Sync for SharedOutput<'_, T> {}

impl<'a, T: Copy> SharedOutput<'a, T> {
    pub(crate) fn new(out: &'a mut [T]) -> Self {
        Self { start: out.as_mut_ptr(), len: out.len(), borrow: PhantomData }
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
