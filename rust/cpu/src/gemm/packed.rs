//! Products with a right operand that was packed once, for weights that meet many inputs.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{Layout, Result};
use tenure_memory::{Allocator, Array};

use super::epilogue::Epilogue;
use super::matrix::{SharedOutput, Stack};
use super::product::{self, Right, multiply_into};
use crate::access::element::with_float;
use crate::access::real::Real;
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Division, Split};

/// The most rows of the result in one task, which stay in cache for the epilogue.
const TASK_ROWS: usize = 48;

/// Packs the `float32` or `float64` matrix `b`, which is not empty, into panels.
pub fn pack(allocator: Allocator, b: &Array) -> Result<Array> {
    let (dtype, b) = (b.dtype(), Stack::new(b));
    let (rows, columns, width) = (b.rows, b.columns, dtype.size());
    with_float!(dtype, T => {
        let lanes = product::lanes::<T>();
        let split = Split { width, unit: rows * lanes, cost: Cost(500), scratch: 0 };
        let layout = Layout::contiguous(&[columns.next_multiple_of(lanes), rows])?;
        allocator.fill(dtype, layout, split, |start, out, _| {
            let part = start / rows..columns.min((start + out.len() / width) / rows);
            product::pack::<T>(cast_slice_mut(out), b.block(0, &(0..rows), &part));
        })
    })
}

/// Multiplies the matrix `a`, which has contiguous rows and at least one of them, by the `panels`
/// that [`pack`] made of `b`. A declaration needs no panels.
pub fn multiply<M: Mode>(
    mode: M,
    [a, b]: [&Array; 2],
    panels: Option<&Array>,
    epilogue: Epilogue,
    layout: Layout,
) -> Outcome<M> {
    let n = b.shape()[1];
    assert!(a.shape()[1] == b.shape()[0] && layout.size() == a.shape()[0] * n);
    with_float!(a.dtype(), T => floats::<M, T>(mode, a, panels, n, epilogue, layout))
}

fn floats<M: Mode, T: Real>(
    mode: M,
    a: &Array,
    panels: Option<&Array>,
    n: usize,
    epilogue: Epilogue,
    layout: Layout,
) -> Outcome<M> {
    let (dtype, a) = (a.dtype(), Stack::new(a));
    let (m, k) = (a.rows, a.columns);
    let threads = Cost(k * size_of::<T>() * (5 + Cost::BYTE / m)).threads(m * n);
    let down = m.div_ceil(TASK_ROWS);
    let (breadth, across) = if threads == 1 {
        (n, 1)
    } else {
        // Several tasks for each thread, so that none waits long for the last.
        let wanted = (6 * threads).div_ceil(down);
        let breadth = n.div_ceil(wanted).next_multiple_of(product::lanes::<T>());
        (breadth, n.div_ceil(breadth))
    };
    let division = Division::new(threads, down * across, epilogue.scratch(m * n)).or_on_stack();
    mode.build(
        dtype,
        layout,
        || division.scratch(),
        |allocator, out| {
            let panels = cast_slice::<_, T>(panels.expect("a run has panels").storage());
            let (out, epilogue) = (SharedOutput::of_rows(cast_slice_mut(out), n), epilogue.bind());
            division.run(allocator, 0..down * across, |task, scratch| {
                let (row, column) = (task % down * TASK_ROWS, task / down * breadth);
                let (rows, columns) =
                    (row..m.min(row + TASK_ROWS), column..n.min(column + breadth));
                let left = a.block(0, &rows, &(0..k));
                let right = Right::Packed(&panels[column * k..], columns.len());
                // SAFETY: the tasks divide the `m` by `n` result between them.
                unsafe {
                    multiply_into(out.at(row * n + column), n, left, right, &mut []);
                    epilogue.apply(&out, n, rows, columns, scratch);
                }
            })
        },
    )
}
