//! The product of two matrices, on one thread.
//!
//! The right operand is taken a *block* at a time, which stays in the L2 cache, as *panels* a few
//! vectors wide. The left is read where it lies, if its rows are contiguous. Each sum is ordered by
//! the depth and the [`Method`] alone, so a result is the same however it is shared out.

use bytemuck::cast_slice_mut;
use tenure_ir::cancel;
use tenure_memory::prefetch;

use super::kernel::{Kernel, Next, ROWS, WIDEST, Work};
use super::{slender, thin};
use crate::access::element::Element;
use crate::gemm::matrix::Matrix;
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, parts};

/// The most rows in a block. Two thirds of it are best, where the depth has to be cut anyway.
pub(super) const DEPTH: usize = 384;

/// The most bytes in a block.
const BLOCK: usize = 256 << 10;

/// The rows of the left operand that go past one panel, while that is in the L1 cache.
pub(super) const STRIP: usize = 8 * ROWS;

/// The bytes of a right operand that stays in the L1 cache.
const SMALL: usize = 16 << 10;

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
    /// The right operand in panels, and the left where it lies.
    Panels,
    /// Likewise, with the left operand copied to dense rows, a strip at a time.
    CopiedStrips,
    /// The right operand is a few vectors.
    FewColumns,
    /// The left operand is a few vectors.
    FewRows,
}

impl Method {
    /// For `m` by `k` times `k` by `n`, given the strides of each.
    pub(crate) fn choose([m, k, n]: [usize; 3], [a, b]: [[isize; 2]; 2]) -> Self {
        // One way through the matrix must be contiguous, and fill a few vectors.
        let is_thin = |count: usize, len: usize, [across, along]: [isize; 2]| {
            count <= thin::VECTORS && if along == 1 { k >= 16 } else { across == 1 && len >= 16 }
        };
        match () {
            _ if is_thin(n, m, a) && (n <= m || b[0] != 1) => Self::FewColumns,
            _ if is_thin(m, n, [b[1], b[0]]) => Self::FewRows,
            // Rows that lie a large power of two apart crowd each other out of the cache.
            _ if a[1] == 1 && (n < 256 || a[0] % 512 != 0) => Self::Panels,
            _ => Self::CopiedStrips,
        }
    }

    /// The scratch that [`multiply_into`] needs for `m` by `k` times `k` by `n`, or for any less.
    pub(crate) fn scratch<T>(self, [m, k, n]: [usize; 3]) -> usize {
        match self {
            Self::FewColumns | Self::FewRows => {
                thin::VECTORS * thin::RUN.min(m.max(k).max(n)) * size_of::<T>()
            }
            _ => {
                self.strip::<T>(k)
                    + (k.min(DEPTH) * (n * size_of::<T>()).next_multiple_of(WIDEST)).min(BLOCK)
            }
        }
    }

    /// The bytes for a copied strip.
    pub(super) fn strip<T>(self, k: usize) -> usize {
        usize::from(self == Self::CopiedStrips) * STRIP * k.min(DEPTH) * size_of::<T>()
    }
}

/// The columns in a panel of `T`.
pub(crate) fn lanes<T: Element>() -> usize {
    Kernel::of::<T>().lanes
}

/// How many columns of a block of the right operand are read where they lie. Packing pays unless
/// the rows of a panel are already close together.
#[inline]
pub(super) fn columns_in_place<T>(
    [rows, columns]: [usize; 2],
    [down, across]: [isize; 2],
    lanes: usize,
) -> usize {
    if across != 1 || down.unsigned_abs().saturating_mul(rows) > (32 << 10) / size_of::<T>() {
        return 0;
    }
    // The kernel reads half a panel's lanes if no more count.
    let whole = columns & !(lanes - 1);
    if columns == whole + lanes / 2 { columns } else { whole }
}

/// Copies `b` to panels, each with all its rows. The last is filled up with zeros.
pub(crate) fn pack<T: Element>(panels: &mut [T], b: Matrix<T>) {
    let (lanes, [depth, columns]) = (lanes::<T>(), b.shape());
    let whole = columns / lanes * lanes;
    if whole < columns {
        tasks::set_all(&mut panels[whole * depth..][..depth * lanes], T::ZERO);
    }
    let done = if b.strides()[1] == 1 && whole > 0 {
        let b = b.part(0..depth, 0..whole);
        match lanes * size_of::<T>() {
            32 => pack_rows::<T, 32>(panels, b),
            64 => pack_rows::<T, 64>(panels, b),
            _ => pack_rows::<T, WIDEST>(panels, b),
        }
        whole
    } else {
        0
    };
    for start in (done..columns).step_by(lanes) {
        tasks::in_runs(depth, |rows| {
            let out = &mut panels[start * depth + rows.start * lanes..];
            b.part(rows, start..columns.min(start + lanes)).copy_to(out, lanes);
        });
    }
}

/// Packs whole panels of `BYTES` a row from contiguous rows: a few at a time, to follow memory.
fn pack_rows<T: Element, const BYTES: usize>(panels: &mut [T], b: Matrix<T>) {
    const AT_ONCE: usize = 4;
    let (panels, depth) =
        (cast_slice_mut::<_, u8>(panels).as_chunks_mut::<BYTES>().0, b.shape()[0]);
    vectorize(
        #[inline(always)]
        |_| {
            for rows in parts(depth, AT_ONCE) {
                cancel::poll(AT_ONCE * b.shape()[1]);
                let mut lines = [&[][..]; AT_ONCE];
                for (line, row) in lines.iter_mut().zip(rows.clone()) {
                    *line = bytemuck::cast_slice::<_, u8>(b.row(row)).as_chunks::<BYTES>().0;
                }
                let ahead = 2 * AT_ONCE as isize * b.strides()[0] * size_of::<T>() as isize;
                for panel in 0..lines[0].len() {
                    for (out, line) in panels[panel * depth..][rows.clone()].iter_mut().zip(lines) {
                        prefetch(line[panel].as_ptr().wrapping_offset(ahead));
                        *out = line[panel];
                    }
                }
            }
        },
    );
}

/// Writes the product of `a` and `b` to `out`, in row-major order.
pub(crate) fn multiply<T: Element>(out: &mut [T], a: Matrix<T>, b: Right<T>, scratch: &mut [u8]) {
    assert_eq!(Some(out.len()), a.shape()[0].checked_mul(b.columns()));
    // SAFETY: `out` is exactly the rows of the product, and is borrowed exclusively.
    unsafe { multiply_into(out.as_mut_ptr(), b.columns(), a, b, scratch) }
}

impl<T: Element> Right<'_, T> {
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
#[inline]
pub(crate) unsafe fn multiply_into<T: Element>(
    out: *mut T,
    stride: usize,
    a: Matrix<T>,
    b: Right<T>,
    scratch: &mut [u8],
) {
    if let Right::Plain(b, Method::Panels | Method::CopiedStrips) = b
        && let ([m, k], n @ ..=slender::MOST) = (a.shape(), b.shape()[1])
        && (k < 16 || m <= 2 * slender::MOST)
    {
        // SAFETY: the caller vouches for the output.
        return unsafe { slender::multiply(out, stride, [a, b], block_shape::<T>([k, n], n)[0]) };
    }
    // SAFETY: the caller vouches for the output.
    if unsafe { multiply_small(out, stride, a, b) } {
        return;
    }
    let elements = if scratch.is_empty() { &mut [] } else { cast_slice_mut::<_, T>(scratch) };
    // SAFETY: likewise.
    unsafe {
        match b {
            Right::Plain(b, Method::FewColumns) => {
                thin::multiply(out, [stride, 1], a, b.transposed(), elements)
            }
            Right::Plain(b, Method::FewRows) => {
                thin::multiply(out, [1, stride], b.transposed(), a, elements)
            }
            _ => by_panels((out, stride, false), a, b, elements),
        }
    }
}

/// The rows and the most columns in a block of a right operand that is `k` by `n`.
#[inline]
pub(super) fn block_shape<T>([k, n]: [usize; 2], lanes: usize) -> [usize; 2] {
    // Small products come in large batches, and are spared the divisions.
    let depth = if k <= DEPTH { k } else { k.div_ceil(k.div_ceil(DEPTH * 2 / 3)) };
    [depth, if n <= lanes { lanes } else { BLOCK / (depth * lanes * size_of::<T>()) * lanes }]
}

/// As [`by_panels`], if there is nothing to cut, to copy or to fetch ahead. Arranging those would
/// take longer than such a product does. It says whether that was so.
#[inline(always)]
unsafe fn multiply_small<T: Element>(
    out: *mut T,
    stride: usize,
    a: Matrix<T>,
    b: Right<T>,
) -> bool {
    let ([m, k], n) = (a.shape(), b.columns());
    if m > STRIP || k > DEPTH || k * n * size_of::<T>() > SMALL || a.strides()[1] != 1 {
        return false;
    }
    let Kernel { lanes, run } = Kernel::of::<T>();
    // Where the first panel starts, and how far the next row and the next column move that.
    let (first, b_stride, across) = match b {
        Right::Packed(panels, _) => {
            (panels[..k * ((n + lanes - 1) & !(lanes - 1))].as_ptr(), lanes as isize, k)
        }
        Right::Plain(b, Method::Panels)
            if b.shape()[0] == k && columns_in_place::<T>([k, n], b.strides(), lanes) == n =>
        {
            (b.pointer(0, 0), b.strides()[0], 1)
        }
        Right::Plain(..) => return false,
    };
    cancel::poll(m * k);
    for columns in parts(n, lanes) {
        let b = first.wrapping_add(columns.start * across).cast();
        let work = Work {
            a: a.pointer(0, 0).cast(),
            a_stride: a.strides()[0],
            b,
            b_stride,
            out: out.wrapping_add(columns.start).cast(),
            out_stride: stride,
            rows: m,
            depth: k,
            columns: columns.len(),
            add: false,
            next: Next::Rows(b, 0),
        };
        // SAFETY: a matrix lies in its storage, a panel has the lanes that are read, and the caller
        // vouches for the output.
        unsafe { run(&work) };
    }
    true
}

/// As [`multiply_into`], and if it `adds`, to what is there.
#[inline(never)]
pub(super) unsafe fn by_panels<T: Element>(
    (out, stride, adds): (*mut T, usize, bool),
    a: Matrix<T>,
    b: Right<T>,
    scratch: &mut [T],
) {
    let (Kernel { lanes, run }, [m, k], n) = (Kernel::of::<T>(), a.shape(), b.columns());
    let method = match b {
        Right::Plain(b, method) => (b.shape()[0] == k).then_some(method),
        Right::Packed(panels, _) => {
            (panels.len() >= k * n.next_multiple_of(lanes)).then_some(Method::Panels)
        }
    };
    let method = method.expect("the operands have one depth");
    let (strip, block) = scratch.split_at_mut(method.strip::<T>(k) / size_of::<T>());
    let [depth, breadth] = block_shape::<T>([k, n], lanes);

    for (columns, ks) in
        parts(n, breadth).flat_map(|columns| parts(k, depth).map(move |ks| (columns.clone(), ks)))
    {
        let in_place = match b {
            Right::Plain(b, _) => {
                columns_in_place::<T>([ks.len(), columns.len()], b.strides(), lanes)
            }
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
            cancel::poll(rows.len() * ks.len() * columns.len().div_ceil(lanes));
            let mut left = a.part(rows.clone(), ks.clone());
            if method == Method::CopiedStrips {
                left.copy_to(strip, ks.len());
                left = Matrix::dense(&strip[..rows.len() * ks.len()], ks.len());
            }
            assert_eq!(left.strides()[1], 1);
            let is_cold = matches!(b, Right::Packed(..)) && rows.start == 0;
            let row_bytes = a.strides()[0] * size_of::<T>() as isize;
            for (turn, part) in parts(columns.len(), lanes).enumerate() {
                let column = columns.start + part.start;
                let (b_first, b_stride) = panel(column);
                // The first panels each fetch some rows of the next strip.
                let upcoming = rows.end + turn * (STRIP / ROWS);
                let next = match () {
                    _ if is_cold => Next::Panel(b_first.wrapping_add(k * lanes).cast()),
                    _ if turn < ROWS && upcoming < m && a.strides()[1] == 1 => {
                        Next::Rows(a.pointer(upcoming, ks.start).cast(), row_bytes)
                    }
                    _ => Next::Rows(b_first.cast(), 0),
                };
                let work = Work {
                    a: left.pointer(0, 0).cast(),
                    a_stride: left.strides()[0],
                    b: b_first.cast(),
                    b_stride,
                    out: out.wrapping_add(rows.start * stride + column).cast(),
                    out_stride: stride,
                    rows: rows.len(),
                    depth: ks.len(),
                    columns: part.len(),
                    add: adds || ks.start > 0,
                    next,
                };
                // SAFETY: a matrix lies in its storage, a panel has the lanes that are read, and
                // the caller vouches for the output.
                unsafe { run(&work) };
            }
        }
    }
}
