//! Products with a right operand that was packed once, for weights that meet many inputs.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layout, Result};
use tenure_memory::{Allocator, Array};

use crate::copy::copy;
use crate::element::with_float;
use crate::matmul::Epilogue;
use crate::matrix::{SharedOutput, Stack};
use crate::product::{self, Right, multiply_into};
use crate::real::Real;
use crate::tasks::{self, Cost, Split};

/// The most rows of the result in one task, which stay in cache for the epilogue.
const TASK_ROWS: usize = 48;

/// A matrix in the panels that [`Self::pack`] made of it.
pub struct Packed<'a> {
    pub panels: &'a Array,
    pub rows: usize,
    pub columns: usize,
}

impl Packed<'_> {
    /// Packs the matrix `b`, which is not empty, as `float32` or `float64`.
    pub fn pack(allocator: Allocator, b: &Array, dtype: DType) -> Result<Array> {
        let cast = (b.dtype() != dtype)
            .then(|| copy(allocator, dtype, b.into(), b.layout().dense()?))
            .transpose()?;
        let b = Stack::new(cast.as_ref().unwrap_or(b));
        let (rows, columns, width) = (b.rows, b.columns, dtype.size());
        with_float!(dtype, T => {
            let lanes = product::lanes::<T>();
            let split = Split { width, unit: rows * lanes, cost: Cost(500), scratch: 0 };
            Array::build(allocator, dtype, Layout::contiguous(&[columns.next_multiple_of(lanes), rows])?, |out| {
                tasks::fill(allocator, out, split, |start, out, _| {
                    let part = start / rows..columns.min((start + out.len() / width) / rows);
                    product::pack::<T>(cast_slice_mut(out), b.block(0, &(0..rows), &part));
                })
            })
        })
    }

    /// Multiplies the matrix `a`, which has this dtype, contiguous rows and at least one of them.
    pub fn multiply(
        &self,
        allocator: Allocator,
        a: &Array,
        epilogue: Epilogue,
        layout: Layout,
    ) -> Result<Array> {
        assert!(a.shape()[1] == self.rows && layout.size() == a.shape()[0] * self.columns);
        Array::build(
            allocator,
            a.dtype(),
            layout,
            |out| with_float!(a.dtype(), T => self.run::<T>(allocator, &Stack::new(a), epilogue, cast_slice_mut(out))),
        )
    }

    fn run<T: Real>(
        &self,
        allocator: Allocator,
        a: &Stack,
        epilogue: Epilogue,
        out: &mut [T],
    ) -> Result<()> {
        let (m, k, n) = (a.rows, self.rows, self.columns);
        let threads = Cost(k * size_of::<T>() * (5 + Cost::BYTE / m)).threads(m * n);
        let down = m.div_ceil(TASK_ROWS);
        // Several tasks for each thread, so that none waits long for the last.
        let wanted = if threads == 1 { 1 } else { (6 * threads).div_ceil(down) };
        let breadth = n.div_ceil(wanted).next_multiple_of(product::lanes::<T>());
        // Each row of a task may lie in a page of its own.
        if n * size_of::<T>() > 16 << 10 {
            tasks::before_scattering(out);
        }
        let (panels, out) = (cast_slice::<_, T>(self.panels.storage()), SharedOutput::new(out));
        let epilogue = epilogue.bind();
        tasks::for_each(
            allocator,
            threads,
            epilogue.scratch(),
            0..down * n.div_ceil(breadth),
            |task, scratch| {
                let (row, column) = (task % down * TASK_ROWS, task / down * breadth);
                let (rows, columns) =
                    (row..m.min(row + TASK_ROWS), column..n.min(column + breadth));
                let right = Right::Packed(&panels[column * k..], columns.len());
                // SAFETY: the tasks divide the `m` by `n` result between them.
                unsafe {
                    multiply_into(
                        out.at(row * n + column),
                        n,
                        a.block(0, &rows, &(0..k)),
                        right,
                        &mut [],
                    );
                    epilogue.apply(&out, n, rows, columns, scratch);
                }
            },
        )
    }
}
