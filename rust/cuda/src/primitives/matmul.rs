//! Batched matrix products: by cuBLAS if it can, and otherwise by our own kernels.

use tenure_ir::{BinaryOp, Dims, Layout, MapOp, Number, ReduceOp, Result};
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

pub(crate) fn matmul(queue: Queue, a: &Array, b: &Array, layout: Layout) -> Result<Array> {
    let dtype = a.dtype();
    let ([(m, _), (k, _)], [_, (n, _)]) = (matrix_axes(a), matrix_axes(b));
    if layout.size() == 0 || k == 0 {
        return copy(queue, dtype, Number::Int(0).into(), layout);
    }
    let sizes = [layout.size() / (m * n), m, n, k];
    if dtype.is_float() && sizes.iter().all(|&size| size <= i32::MAX as usize) && has_blas() {
        return queue.build(dtype, layout, |out| {
            let ((_a, a), (_b, b)) = (for_blas(queue, a)?, for_blas(queue, b)?);
            let gemm = Gemm {
                dtype,
                sizes: sizes.map(|size| size as i32),
                operands: [a, b],
                out: queue.address(out),
            };
            queue.submit(|gpu| gpu.gemm(&gemm))
        });
    }
    if m.min(n) < LEAST_TILED && k >= LEAST_REDUCED {
        return by_reduction(queue, a, b, layout);
    }
    queue.build(dtype, layout, |out| {
        product(queue, "product", "Stacks", sizes, out, |launch| add_stacks(launch, [a, b]))
    })
}

/// As [`matmul`] for floats, but zero times anything is zero. The host does not wait to learn whether
/// that makes a difference.
pub(crate) fn chain_matmul(queue: Queue, a: &Array, b: &Array, layout: Layout) -> Result<Array> {
    let out = matmul(queue, a, b, layout)?;
    let ([(m, _), (k, _)], [_, (n, _)]) = (matrix_axes(a), matrix_axes(b));
    if out.size() > 0 && k > 0 {
        let kernel = format!("MendProduct<{}>", type_name(out.dtype()));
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
    let mut launch =
        Launch::new(queue, file, format!("{form}Product<{element}, {operands}<{element}>>"));
    describe(&mut launch);
    launch.sizes(sizes).pointer(out).run(threads)
}

/// Sums the terms as `[.., m, n, k]`, or as `[.., m, k, n]` if that is how the right operand lies.
fn by_reduction(queue: Queue, a: &Array, b: &Array, layout: Layout) -> Result<Array> {
    let ([rows, depth], [down, across]) = (matrix_axes(a), matrix_axes(b));
    let in_columns = across.0 >= LEAST_TILED && across.1.abs() < down.1.abs();
    let (mut formula, dtype) = (Formula::default(), a.dtype());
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

/// `x` as cuBLAS takes it, with the array that holds that: a copy, if its strides will not do.
fn for_blas(queue: Queue, x: &Array) -> Result<(Array, GemmOperand)> {
    let x = if describe(queue, x).is_some() { x.clone() } else { dense(queue, x, x.dtype())? };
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
