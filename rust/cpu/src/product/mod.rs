//! The product of two matrices, on one thread.
//!
//! The right operand is taken a *block* at a time, which stays in the L2 cache, as *panels* a few
//! vectors wide. The left is read where it lies. Each sum runs over the depth in order, in parts that
//! the depth alone decides, so a result is the same however its rows and columns are shared out.
//!
//! That beats the `gemm` crate on small products, on a transposed right operand and on one that was
//! packed beforehand. `gemm` has the rest: see [`Method::choose`].

mod kernel;

use std::ops::Range;

use bytemuck::cast_slice_mut;

use self::kernel::{Kernel, ROWS, WIDEST, Work};
use crate::maths::Real;
use crate::matrix::Matrix;

/// The most rows in a block.
const DEPTH: usize = 384;

/// The most bytes in a block.
const BLOCK: usize = 192 << 10;

/// The rows of the left operand that go past one panel, while that is in the L1 cache.
const STRIP: usize = 8 * ROWS;

/// The right operand.
#[derive(Clone, Copy)]
pub(crate) enum Right<'a, T> {
    Plain(Matrix<'a, T>, Method),
    /// What [`pack`] made of so many columns. The left operand has contiguous rows.
    Packed(&'a [T], usize),
}

/// Which code multiplies. It is chosen for a whole product, since each orders its sums its own way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    Panels,
    Library,
}

impl Method {
    /// For `m` by `k` times `k` by `n`, given the steps along the rows of each.
    pub(crate) fn choose([m, k, n]: [usize; 3], [a_step, b_step]: [isize; 2]) -> Self {
        // Too few rows use a large operand to pay for packing it, unless `gemm` has to as well.
        let unpaid = b_step == 1 && m < 128 && k * n > 1 << 16;
        if a_step != 1 || m.min(n) < 4 || unpaid { Self::Library } else { Self::Panels }
    }
}

/// The columns in a panel of `T`.
pub(crate) fn lanes<T>() -> usize {
    Kernel::new(size_of::<T>()).lanes
}

/// The scratch that [`multiply_into`] needs for operands of this depth and so many columns.
pub(crate) fn scratch<T>(depth: usize, columns: usize) -> usize {
    let row = (columns * size_of::<T>()).next_multiple_of(WIDEST);
    (depth.min(DEPTH) * row).min(BLOCK)
}

/// Copies `b` to panels, each with all its rows. The last is filled up with zeros.
pub(crate) fn pack<T: Real>(panels: &mut [T], b: Matrix<T>) {
    let (lanes, [depth, columns]) = (lanes::<T>(), b.shape());
    let (whole, panel) = (columns / lanes * lanes, depth * lanes);
    if whole < columns {
        panels[whole * depth..][..panel].fill(T::ZERO);
    }
    // Contiguous rows are read a few at a time, across all the panels, to follow memory.
    for rows in parts(depth, if b.strides()[1] == 1 { 8 } else { depth }) {
        for columns in parts(columns, lanes) {
            let out = &mut panels[columns.start * depth + rows.start * lanes..];
            b.part(rows.clone(), columns).copy_to(out, lanes);
        }
    }
}

/// Writes the product of `a` and `b` to `out`, in row-major order.
pub(crate) fn multiply<T: Real>(out: &mut [T], a: Matrix<T>, b: Right<T>, scratch: &mut [u8]) {
    assert_eq!(Some(out.len()), a.shape()[0].checked_mul(b.columns()));
    // SAFETY: `out` is exactly the rows of the product, and is borrowed exclusively.
    unsafe { multiply_into(out.as_mut_ptr(), b.columns(), a, b, scratch) }
}

impl<T: Real> Right<'_, T> {
    fn columns(&self) -> usize {
        match self {
            Self::Plain(b, _) => b.shape()[1],
            Self::Packed(_, columns) => *columns,
        }
    }
}

/// Writes the product of `a` and `b` to rows that are `stride` apart.
///
/// # Safety
///
/// Those rows, from `out` on, must be valid for writing, and nothing else may use them meanwhile.
pub(crate) unsafe fn multiply_into<T: Real>(
    out: *mut T,
    stride: usize,
    a: Matrix<T>,
    b: Right<T>,
    scratch: &mut [u8],
) {
    let (Kernel { lanes, run }, [m, k], n) = (Kernel::new(size_of::<T>()), a.shape(), b.columns());
    match b {
        // SAFETY: the caller vouches for the output.
        Right::Plain(b, Method::Library) => return unsafe { by_library(out, stride, a, b) },
        Right::Plain(b, Method::Panels) => assert_eq!(b.shape()[0], k),
        Right::Packed(panels, _) => assert!(panels.len() >= k * n.next_multiple_of(lanes)),
    }
    assert_eq!(a.strides()[1], 1);
    let depth = k.div_ceil(k.div_ceil(DEPTH));
    let breadth = BLOCK / (depth * lanes * size_of::<T>()) * lanes;
    let block = if scratch.is_empty() { &mut [] } else { cast_slice_mut::<_, T>(scratch) };

    for (columns, ks) in
        parts(n, breadth).flat_map(|columns| parts(k, depth).map(move |ks| (columns.clone(), ks)))
    {
        // Packing pays unless the rows of a panel are already close together.
        let in_place = match b {
            Right::Plain(b, _)
                if b.strides()[1] == 1
                    && b.strides()[0].unsigned_abs() * ks.len() * size_of::<T>() <= 32 << 10 =>
            {
                columns.len() / lanes * lanes
            }
            Right::Plain(..) => 0,
            Right::Packed(..) => columns.len(),
        };
        if let (Right::Plain(b, _), true) = (b, in_place < columns.len()) {
            pack(block, b.part(ks.clone(), columns.start + in_place..columns.end));
        }
        let panel = |column: usize| match b {
            Right::Packed(panels, _) => {
                (panels[column * k + ks.start * lanes..].as_ptr(), lanes as isize)
            }
            Right::Plain(b, _) if column - columns.start < in_place => {
                (b.pointer(ks.start, column), b.strides()[0])
            }
            Right::Plain(..) => {
                (block[(column - columns.start - in_place) * ks.len()..].as_ptr(), lanes as isize)
            }
        };
        for rows in parts(m, STRIP) {
            for column in columns.clone().step_by(lanes) {
                let (b_first, b_stride) = panel(column);
                let is_cold = matches!(b, Right::Packed(..)) && rows.start == 0;
                let work = Work {
                    a: a.pointer(rows.start, ks.start).cast(),
                    a_stride: a.strides()[0],
                    b: b_first.cast(),
                    b_stride,
                    out: out.wrapping_add(rows.start * stride + column).cast(),
                    out_stride: stride,
                    rows: rows.len(),
                    depth: ks.len(),
                    columns: lanes.min(columns.end - column),
                    add: ks.start > 0,
                    next: if is_cold {
                        b_first.wrapping_add(k * lanes).cast()
                    } else {
                        std::ptr::null()
                    },
                };
                // SAFETY: a matrix lies in its storage, a panel has all its lanes, and the caller
                // vouches for the output.
                unsafe { run(&work) };
            }
        }
    }
}

/// As [`multiply_into`].
unsafe fn by_library<T: Real>(out: *mut T, stride: usize, a: Matrix<T>, b: Matrix<T>) {
    let ([m, k], [rows, n]) = (a.shape(), b.shape());
    assert_eq!(k, rows);
    // For these shapes `gemm` starts a sum from its first term, and so can give -0.0 where NumPy,
    // which starts from zero, does not.
    let from_zero = k <= 2 || m.min(n) == 1;
    // SAFETY: a matrix lies in its storage, and the caller vouches for the output.
    #[rustfmt::skip]
    unsafe {
        (0..if from_zero { m } else { 0 }).for_each(|row| out.add(row * stride).write_bytes(0, n));
        gemm::gemm(
            m, n, k,
            out, 1, stride as isize, from_zero,
            a.pointer(0, 0), a.strides()[1], a.strides()[0],
            b.pointer(0, 0), b.strides()[1], b.strides()[0],
            T::of(1.0), T::of(1.0), false, false, false, gemm::Parallelism::None,
        );
    };
}

/// Cuts `0..len` into runs of `size`.
fn parts(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}
