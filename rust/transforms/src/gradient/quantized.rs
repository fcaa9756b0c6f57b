//! The gradient of a product with quantised weights, which stay frozen.

use tenure_ir::{DType, Primitive, Quantization};
use tenure_memory::Array;

use super::algebra::{Algebra, Cotangents, Term};

/// About so many weights are dequantised at a time.
const SLICE: usize = 1 << 21;

pub(super) fn rule<'a>(
    m: &'a Algebra<'a>,
    format: Quantization,
    x: &[Array],
    g: Term<'a>,
) -> Cotangents<'a> {
    let (blocks, outputs, depth) = (&x[1], x[1].shape()[0], x[0].shape()[1]);
    let (g, rows) = (g.reshape(&[x[0].shape()[0], outputs]), SLICE.div_ceil(depth));
    let parts = (0..outputs).step_by(rows).map(|first| {
        let len = rows.min(outputs - first);
        let slice = [blocks.view(blocks.layout().narrow(0, first, len))];
        let weights =
            m.cx.apply(Primitive::Dequantize(format), &slice, DType::Float32, &[len, depth]);
        g.narrow(1, first, len).matmul(m.result(weights))
    });
    vec![parts.reduce(|sum, part| sum + part)]
}
