//! Products with an operand that is stored in fewer bits than the product is computed in.
//!
//! It is widened as a block of it is packed, or in registers, and never as a whole. The sums are
//! those that a wide copy would give.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use half::{bf16, f16};
use tenure_ir::{DType, cancel};

use super::matrix::{Matrix, Stack};
use super::product::{self, DEPTH, Method, Right, STRIP, block_shape, by_panels};
use super::stored::Stored;
use super::thin;
use crate::access::element::Element;
use crate::access::transpose;
use crate::runtime::simd::{Fused, vectorize};
use crate::runtime::tasks::{self, parts};

/// The columns of a matrix that are widened together, before they are turned into rows.
const TURNED: usize = 16;

/// Whether a product in `dtype` reads so many `vectors` as they are `stored`.
pub(crate) fn pays(stored: DType, dtype: DType, vectors: usize) -> bool {
    let is_narrow = match dtype {
        DType::Float32 => f32::narrow(stored).is_some(),
        DType::Int16 => i16::narrow(stored).is_some(),
        _ => false,
    };
    is_narrow && vectors > thin::VECTORS
}

/// A type that products are computed in.
pub(super) trait Wide: Element {
    /// The code for a narrower operand, if it has any for that dtype.
    fn narrow(_: DType) -> Option<Narrow<Self>> {
        None
    }
}

impl Wide for f64 {}
impl Wide for i32 {}

impl Wide for f32 {
    fn narrow(stored: DType) -> Option<Narrow<Self>> {
        match stored {
            DType::BFloat16 => Some(Narrow::of::<bf16>()),
            DType::Float16 => Some(Narrow::of::<f16>()),
            DType::Int8 => Some(Narrow::of::<i8>()),
            _ => None,
        }
    }
}

impl Wide for i16 {
    fn narrow(stored: DType) -> Option<Narrow<Self>> {
        match stored {
            DType::Int8 => Some(Narrow::of::<i8>()),
            DType::UInt8 => Some(Narrow::of::<u8>()),
            _ => None,
        }
    }
}

/// What reads one stored type.
#[derive(Clone, Copy)]
pub(super) struct Narrow<T> {
    /// See [`spread`].
    spread: fn(&Part, &mut [T], usize, &mut [T]),
    thin: Thin<T>,
}

/// See [`thin::multiply`]. The flag says whether the part is to be transposed.
type Thin<T> = unsafe fn(*mut T, [usize; 2], (&Part, bool), Matrix<T>, &mut [T]);

impl<T: Element> Narrow<T> {
    fn of<S: Stored<T>>() -> Self {
        Self {
            spread: |part, out, lanes, turned| spread::<S, T>(part.matrix(), out, lanes, turned),
            thin: |out, steps, (part, is_transposed), vectors, scratch| {
                let matrix =
                    if is_transposed { part.matrix::<S>().transposed() } else { part.matrix() };
                // SAFETY: the caller vouches for the results.
                unsafe { thin::multiply(out, steps, matrix, vectors, scratch) }
            },
        }
    }
}

/// Some rows and columns of one matrix in a stack.
pub(super) struct Part<'a> {
    pub(super) stack: &'a Stack<'a>,
    pub(super) batch: usize,
    pub(super) rows: Range<usize>,
    pub(super) columns: Range<usize>,
}

impl<'a> Part<'a> {
    pub(super) fn matrix<S: bytemuck::Pod>(&self) -> Matrix<'a, S> {
        self.stack.block(self.batch, &self.rows, &self.columns)
    }

    fn part(&self, rows: &Range<usize>, columns: &Range<usize>) -> Self {
        let within =
            |all: &Range<usize>, some: &Range<usize>| all.start + some.start..all.start + some.end;
        Self { rows: within(&self.rows, rows), columns: within(&self.columns, columns), ..*self }
    }
}

/// The scratch that [`multiply_into`] needs for `m` by `k` times `k` by `n`, or for any less.
pub(super) fn scratch<T>(method: Method, sizes @ [m, k, _]: [usize; 3]) -> usize {
    match method {
        Method::FewColumns | Method::FewRows => method.scratch::<T>(sizes),
        _ => turned(m, k) * size_of::<T>() + Method::CopiedStrips.scratch::<T>(sizes),
    }
}

/// The elements in which columns are widened: those of a strip, or of a block.
fn turned(m: usize, k: usize) -> usize {
    (TURNED * m.min(STRIP).max(k.min(DEPTH))).next_multiple_of(64)
}

/// As [`product::multiply_into`], where one operand or both are `narrow`. The vectors of a thin
/// product are not.
pub(super) unsafe fn multiply_into<T: Element>(
    (out, stride): (*mut T, usize),
    [a, b]: [Part; 2],
    narrow: [Option<Narrow<T>>; 2],
    method: Method,
    scratch: &mut [u8],
) {
    let scratch = cast_slice_mut::<_, T>(scratch);
    // SAFETY: the caller vouches for the output.
    unsafe {
        match (method, narrow) {
            (Method::FewColumns, [Some(code), None]) => {
                (code.thin)(out, [stride, 1], (&a, false), b.matrix().transposed(), scratch);
            }
            (Method::FewRows, [None, Some(code)]) => {
                (code.thin)(out, [1, stride], (&b, true), a.matrix(), scratch)
            }
            (Method::FewColumns | Method::FewRows, _) => {
                unreachable!("a few vectors are widened first")
            }
            _ => by_blocks((out, stride), [a, b], narrow, scratch),
        }
    }
}

unsafe fn by_blocks<T: Element>(
    (out, stride): (*mut T, usize),
    [a, b]: [Part; 2],
    [left, right]: [Option<Narrow<T>>; 2],
    scratch: &mut [T],
) {
    let (lanes, [m, k, n]) =
        (product::lanes::<T>(), [a.rows.len(), a.columns.len(), b.columns.len()]);
    let [depth, breadth] = block_shape::<T>([k, n], lanes);
    let (turned, scratch) = scratch.split_at_mut(turned(m, k));
    let (strip, block) = scratch.split_at_mut(Method::CopiedStrips.strip::<T>(k) / size_of::<T>());
    for (columns, ks) in
        parts(n, breadth).flat_map(|columns| parts(k, depth).map(move |ks| (columns.clone(), ks)))
    {
        let (part, whole) = (b.part(&ks, &columns), columns.len() / lanes * lanes);
        match right {
            Some(code) => {
                tasks::set_all(
                    &mut block[whole * ks.len()..columns.len().next_multiple_of(lanes) * ks.len()],
                    T::ZERO,
                );
                (code.spread)(&part, block, lanes, turned);
            }
            None => product::pack(block, part.matrix()),
        }
        for rows in parts(m, STRIP) {
            let (part, strip) = (a.part(&rows, &ks), &mut strip[..rows.len() * ks.len()]);
            match left {
                Some(code) => (code.spread)(&part, strip, ks.len(), turned),
                None => part.matrix().copy_to(strip, ks.len()),
            }
            let place =
                (out.wrapping_add(rows.start * stride + columns.start), stride, ks.start > 0);
            // SAFETY: the caller vouches for the output.
            unsafe {
                by_panels(
                    place,
                    Matrix::dense(strip, ks.len()),
                    Right::Packed(block, columns.len()),
                    &mut [],
                )
            };
        }
    }
}

/// Widens `matrix` into panels of so many `lanes`, each with all its rows.
fn spread<S: Stored<T>, T: Element>(
    matrix: Matrix<S>,
    panels: &mut [T],
    lanes: usize,
    turned: &mut [T],
) {
    let [rows, columns] = matrix.shape();
    cancel::poll(rows * columns);
    vectorize(
        #[inline(always)]
        |fused| match (matrix.as_run().filter(|_| columns == lanes), matrix.strides()) {
            (Some(run), _) => widen_run(fused, &mut panels[..run.len()], run),
            (_, [_, 1]) => {
                for row in 0..rows {
                    for (n, run) in matrix.row(row).chunks(lanes).enumerate() {
                        widen_run(fused, &mut panels[(n * rows + row) * lanes..][..run.len()], run);
                    }
                }
            }
            (_, [down, _]) => {
                for panel in parts(columns, lanes) {
                    for some in parts(panel.len(), TURNED) {
                        for (out, column) in turned.chunks_exact_mut(rows).zip(some.clone()) {
                            match down {
                                1 => widen_run(
                                    fused,
                                    out,
                                    matrix.transposed().row(panel.start + column),
                                ),
                                _ => (0..).zip(out).for_each(|(row, out)| {
                                    *out = matrix.element(row, panel.start + column).widen()
                                }),
                            }
                        }
                        let out = &mut panels[panel.start * rows + some.start..];
                        transpose::block(turned, rows, out, lanes, [rows, some.len()]);
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn widen_run<S: Stored<T>, T: Element>(fused: Fused, out: &mut [T], run: &[S]) {
    let (whole, from) = (out.as_chunks_mut::<16>().0, run.as_chunks().0);
    for (out, from) in whole.iter_mut().zip(from) {
        *out = S::widen_all(from, fused);
    }
    let done = 16 * from.len();
    let Some(last) = run.last_chunk::<8>().filter(|_| done < run.len()) else {
        return out[done..].iter_mut().zip(&run[done..]).for_each(|(out, x)| *out = x.widen());
    };
    // These two may overlap.
    if let (Some(out), Some(from)) = (out[done..].first_chunk_mut::<8>(), run[done..].first_chunk())
    {
        *out = S::widen_all(from, fused);
    }
    *out.last_chunk_mut().expect("it is as long") = S::widen_all(last, fused);
}
