//! Batched matrix products: by cuBLAS if it can, and otherwise by our own kernels.

use std::cell::Cell;

use tenure_ir::{BinaryOp, DType, Dims, Layout, MapOp, Number, ReduceOp, Result};
use tenure_memory::Array;

use super::elementwise::{copy, dense};
use super::reduce::reduce_program;
use crate::launch::{Launch, type_name};
use crate::program::Formula;
use crate::queue::Queue;
use crate::runtime::{Gemm, GemmOperand, THREADS, has_blas};

/// The side of a tile of `TiledProduct`, and the least side of a result that is worth one.
const TILE: usize = 64;
pub(super) const LEAST_TILED: usize = 8;

/// A thin product with sums this long is done as a reduction, which shares each among threads.
const LEAST_REDUCED: usize = 256;

/// Whether a product in `dtype` takes an operand as it is `stored`, for the sake of the tensor cores.
pub(crate) fn widens(stored: DType, dtype: DType) -> bool {
    stored.is_float() && stored.widened() == dtype && has_blas()
}

pub(crate) fn matmul(queue: Queue, a: &Array, b: &Array, layout: Layout) -> Result<Array> {
    let dtype = a.dtype().widened();
    let ([(m, _), (k, _)], [_, (n, _)]) = (matrix_axes(a), matrix_axes(b));
    if layout.size() == 0 || k == 0 {
        return copy(queue, dtype, Number::Int(0).into(), layout);
    }
    let sizes = [layout.size() / (m * n), m, n, k];
    if dtype.is_float() && sizes.iter().all(|&size| size <= i32::MAX as usize) && has_blas() {
        return queue.build(dtype, layout, |out| {
            let common = if a.dtype() == b.dtype() { a.dtype() } else { dtype };
            let ((_a, left), (_b, right)) =
                (for_blas(queue, a, common)?, for_blas(queue, b, common)?);
            let gemm = Gemm {
                dtype: common,
                sizes: sizes.map(|size| size as i32),
                operands: [left, right],
                out: queue.address(out),
            };
            let is_done = Cell::new(true);
            queue.submit(|gpu| gpu.gemm(&gemm).map(|done| is_done.set(done)))?;
            // Our own kernel takes no scratch, so the declaration holds either way.
            if is_done.get() { Ok(()) } else { of_stacks(queue, [a, b], sizes, out) }
        });
    }
    if m.min(n) < LEAST_TILED && k >= LEAST_REDUCED {
        return by_reduction(queue, a, b, layout);
    }
    queue.build(dtype, layout, |out| of_stacks(queue, [a, b], sizes, out))
}

fn of_stacks(queue: Queue, operands: [&Array; 2], sizes: [usize; 4], out: &Array) -> Result<()> {
    product(queue, "product", &stacks_name(operands), sizes, out, |launch| {
        add_stacks(launch, operands)
    })
}

fn stacks_name(operands: [&Array; 2]) -> String {
    let [a, b] = operands.map(|x| type_name(x.dtype()));
    format!("Stacks<{}, {a}, {b}>", type_name(operands[0].dtype().widened()))
}

/// As [`matmul`] for floats, but zero times anything is zero. The host does not wait to learn whether
/// that makes a difference.
pub(crate) fn chain_matmul(queue: Queue, a: &Array, b: &Array, layout: Layout) -> Result<Array> {
    let out = matmul(queue, a, b, layout)?;
    let ([(m, _), (k, _)], [_, (n, _)]) = (matrix_axes(a), matrix_axes(b));
    if out.size() > 0 && k > 0 {
        let kernel = format!("MendProduct<{}, {}>", type_name(out.dtype()), stacks_name([a, b]));
        let mut launch = Launch::new(queue, "product", kernel);
        add_stacks(&mut launch, [a, b]);
        launch.sizes([out.size() / (m * n), m, n, k]).pointer(&out).run(out.size())?;
    }
    Ok(out)
}

/// Adds the fields of `Stacks`.
fn add_stacks(launch: &mut Launch, operands: [&Array; 2]) {
    operands.into_iter().for_each(|x| add_stack(launch, x));
}

/// Adds the fields of a `Stack`.
pub(super) fn add_stack(launch: &mut Launch, x: &Array) {
    let [(_, down), (_, across)] = matrix_axes(x);
    launch.pointer(x).layout(&batch_layout(x)).word(down as u64).word(across as u64);
}

/// The threads that `TiledProduct` can use on one result of `m` by `n`.
pub(super) fn tiled_threads(m: usize, n: usize) -> usize {
    m.div_ceil(TILE) * n.div_ceil(TILE) * THREADS
}

/// Launches a product of the C++ struct `operands` in `file`, whose fields `describe` adds.
pub(super) fn product(
    queue: Queue,
    file: &'static str,
    operands: &str,
    sizes @ [batches, m, n, _]: [usize; 4],
    out: &Array,
    describe: impl FnOnce(&mut Launch),
) -> Result<()> {
    let (form, threads) = match m.min(n) < LEAST_TILED {
        true => ("Direct", out.size()),
        false => ("Tiled", batches * tiled_threads(m, n)),
    };
    let element = type_name(out.dtype());
    let mut launch = Launch::new(queue, file, format!("{form}Product<{element}, {operands}>"));
    describe(&mut launch);
    launch.sizes(sizes).pointer(out).run(threads)
}

/// Sums the terms as `[.., m, n, k]`, or as `[.., m, k, n]` if that is how the right operand lies.
fn by_reduction(queue: Queue, a: &Array, b: &Array, layout: Layout) -> Result<Array> {
    let ([rows, depth], [down, across]) = (matrix_axes(a), matrix_axes(b));
    let in_columns = across.0 >= LEAST_TILED && across.1.abs() < down.1.abs();
    let (mut formula, dtype) = (Formula::default(), a.dtype().widened());
    let factors = [(a, [rows, depth, (across.0, 0)]), (b, [(rows.0, 0), down, across])].map(
        |(x, mut axes)| {
            if !in_columns {
                axes.swap(1, 2);
            }
            let (shape, strides) = batch_layout(x).axes().chain(axes).unzip();
            formula.input(x.view(Layout::strided(shape, strides, x.layout().offset())))
        },
    );
    formula.step(MapOp::Binary(BinaryOp::Multiply), dtype, factors);
    let block = [depth.0, if in_columns { across.0 } else { 1 }];
    reduce_program(queue, ReduceOp::Sum, formula.parts(), block, layout)
}

/// The size and the stride of the rows, and of the columns.
fn matrix_axes(x: &Array) -> [(usize, isize); 2] {
    [2, 1].map(|back| (x.shape()[x.rank() - back], x.layout().strides()[x.rank() - back]))
}

fn batch_layout(x: &Array) -> Layout {
    x.layout().permute(&(0..x.rank() - 2).collect::<Dims>()).merged()
}

/// `x` as cuBLAS takes it, with the array that holds that: a copy, if its strides or its dtype will not do.
fn for_blas(queue: Queue, x: &Array, dtype: DType) -> Result<(Array, GemmOperand)> {
    let will_do = x.dtype() == dtype && describe(queue, x).is_some();
    let x = if will_do { x.clone() } else { dense(queue, x, dtype)? };
    let operand = describe(queue, &x).expect("it is dense");
    Ok((x, operand))
}

fn describe(queue: Queue, x: &Array) -> Option<GemmOperand> {
    let batch = batch_layout(x);
    let &[step @ (0..)] = batch.strides() else { return None };
    // The stride of an axis of size 1 means nothing, but cuBLAS checks it.
    let pitch = |(lines, pitch): (usize, isize), (len, stride): (usize, isize)| {
        let pitch = if lines == 1 { len as isize } else { pitch };
        i32::try_from(pitch).ok().filter(|_| (len == 1 || stride == 1) && pitch >= len as isize)
    };
    let [rows, columns] = matrix_axes(x);
    let in_rows = pitch(rows, columns);
    let pitch = in_rows.or(pitch(columns, rows))?;
    Some(GemmOperand {
        address: queue.address(x),
        in_columns: in_rows.is_none(),
        pitch,
        step: step as i64,
    })
}
