//! Products of matrices, in floats and in integers.

use tenure_ir::{DType, Result};
use tenure_memory::Array;
use tenure_ops::views::{permuted, with_axis};
use tenure_ops::{Context, factorization, indexing, integers, linalg};

use super::quantization::{dequantize, quantize, quantized};
use crate::lower::op::{Op, dims, shaped};
use crate::lower::operator::{Operator, one};
use crate::lower::value::{Quantized, Value};

pub(super) const OPERATORS: &[Operator] = &[
    one("MatMul", "xx", "", |op| product(op, [false; 2])),
    one("Gemm", "xx?", "alpha beta transA transB", gemm),
    one("Einsum", "x*", "equation", |op| {
        linalg::einsum(op.cx, &op.text("equation", ""), &op.all()?)
    }),
    one("Det", "x", "", |op| op.widely(&factorization::det)),
    one("GroupedMatMul", "xxx?", "transB", grouped),
    one("MatMulInteger", "xx??", "", |op| {
        let zero = op.maybe(2)?.map(|zero| {
            if zero.rank() == 1 && zero.size() > 1 { with_axis(&zero, 1) } else { Ok(zero) }
        });
        integers::matmul_integer(
            op.cx,
            &op.x(0)?,
            &op.x(1)?,
            zero.transpose()?.as_ref(),
            op.maybe(3)?.as_ref(),
        )
    }),
    one("QLinearMatMul", "xxxxxxxx", "", |op| {
        quantize(
            op,
            &of_quantized(op, &quantized(op, [0, 1, 2], -2)?, &quantized(op, [3, 4, 5], -1)?)?,
            6,
        )
    }),
];

/// What an input was dequantised from, if those are bytes that a product may read instead.
pub(super) fn source_of<'a>(op: &'a Op, n: usize) -> Option<&'a Quantized> {
    match op.value(n) {
        Value::Tensor(x, Some(source))
            if x.dtype() == DType::Float32 && source.is_bytes() && !op.cx.is_watched() =>
        {
            Some(source)
        }
        _ => None,
    }
}

/// The product of the first two inputs, each of which may be `transposed`.
fn product(op: &Op, transposed: [bool; 2]) -> Result<Array> {
    let turned = |x: &Array, is_transposed: bool| {
        if is_transposed { linalg::matrix_transpose(op.cx, x) } else { Ok(x.clone()) }
    };
    let source = |n: usize| {
        let source = source_of(op, n).filter(|source| !transposed[n] || source.codes.rank() == 2);
        source.map(|source| if transposed[n] { source.transposed() } else { source.clone() })
    };
    let x = turned(&op.x(0)?, transposed[0])?;
    match (source(0), source(1)) {
        (Some(a), Some(b)) if a.is_uniform() && b.is_by_columns() && b.codes.rank() == 2 => {
            of_quantized(op, &a, &b)
        }
        (_, Some(b))
            if b.codes.rank() == 2 && (b.is_by_columns() || b.axis == 0) && b.codes.size() > 0 =>
        {
            let [depth, columns] = dims(&b.codes)?;
            let block = if b.is_by_columns() { depth } else { b.block.unwrap_or(1) };
            if block < 16 || !depth.is_multiple_of(block) {
                return linalg::matmul(op.cx, &x, &turned(&op.x(1)?, transposed[1])?);
            }
            let table = |x: &Array| match x.rank() {
                2 => op.bring(&permuted(x, &[1, 0])),
                _ => with_axis(&op.bring(x)?, -1),
            };
            let zero =
                b.zero.as_ref().map_or_else(|| op.cx.fill(DType::Float32, &[], 0.into()), table)?;
            let codes = shaped(
                op.cx,
                &op.bring(&permuted(&b.codes, &[1, 0]))?,
                &[columns, depth / block, block],
            )?;
            integers::block_linear(op.cx, &x, &codes, &table(&b.scale)?, Some(&zero), 8)
        }
        _ => linalg::matmul(op.cx, &x, &turned(&op.x(1)?, transposed[1])?),
    }
}

impl Quantized {
    /// Whether no column has more than one scale.
    pub(super) fn is_by_columns(&self) -> bool {
        self.is_uniform()
            || (self.block.is_none()
                && self.axis + 1 == self.codes.rank()
                && self.scale.rank() <= 1)
    }
}

/// The product of what two operands stand for. It is summed in integers if their scales allow.
pub(super) fn of_quantized(op: &Op, a: &Quantized, b: &Quantized) -> Result<Array> {
    if !(a.is_uniform() && b.is_by_columns() && a.is_bytes() && b.is_bytes()) {
        return linalg::matmul(op.cx, &dequantize(op, a)?, &dequantize(op, b)?);
    }
    scaled_sums(op.cx, &brought(op, a)?, &brought(op, b)?)
}

/// The same, as the context of a node takes it, with any single scale and zero point at rank 0.
pub(super) fn brought(op: &Op, source: &Quantized) -> Result<Quantized> {
    let setting = |x: &Array| op.bring(&if x.size() == 1 { permuted(x, &[]) } else { x.clone() });
    let zero = source.zero.as_ref().map(setting).transpose()?;
    Ok(Quantized {
        codes: op.bring(&source.codes)?,
        scale: setting(&source.scale)?,
        zero,
        ..*source
    })
}

/// As [`of_quantized`], for operands that suit it.
pub(super) fn scaled_sums(cx: Context, a: &Quantized, b: &Quantized) -> Result<Array> {
    let sums = integers::matmul_integer(cx, &a.codes, &b.codes, a.zero.as_ref(), b.zero.as_ref())?;
    cx.mul(
        &cx.cast(&sums, DType::Float32)?,
        &cx.mul(&cx.cast(&a.scale, DType::Float32)?, &b.scale)?,
    )
}

pub(super) fn gemm(op: &Op) -> Result<Array> {
    let (cx, dtype) = (op.cx, op.peek(0)?.dtype().promote(op.peek(1)?.dtype()));
    let scaled = |x: Array, name: &str| match op.float(name, 1.0) {
        1.0 => Ok(x),
        factor => cx.mul(&x, factor),
    };
    let _: [usize; 2] = dims(op.peek(1)?)?;
    let transposed = [op.flag("transA") && op.peek(0)?.rank() > 1, op.flag("transB")];
    let mut y = scaled(product(op, transposed)?, "alpha")?;
    if op.has(2) && op.float("beta", 1.0) != 0.0 {
        y = cx.add(&y, &scaled(op.x(2)?, "beta")?)?;
    }
    cx.cast(&y, dtype)
}

fn grouped(op: &Op) -> Result<Array> {
    let (cx, groups) = (op.cx, op.x(2)?);
    op.widely(&|_, x| {
        let weights = indexing::take(cx, &op.x(1)?, &groups, Some(0))?;
        let weights =
            if op.flag("transB") { linalg::matrix_transpose(cx, &weights)? } else { weights };
        let [rows, depth] = dims(x)?;
        let y = linalg::matmul(cx, &shaped(cx, x, &[rows, 1, 1, depth])?, &weights)?;
        let y = tenure_ops::views::at(&y, y.rank() - 2, 0);
        op.maybe(3)?
            .iter()
            .try_fold(y, |y, bias| cx.add(&y, &indexing::take(cx, bias, &groups, Some(0))?))
    })
}
