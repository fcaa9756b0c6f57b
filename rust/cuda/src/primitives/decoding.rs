//! What language models need: quantised weights, and attention over a cache.

use tenure_ir::{DType, Layout, Quantization, Result};
use tenure_memory::Array;

use super::matmul::{LEAST_TILED, add_stack, tiled_threads};
use crate::launch::{Launch, type_name};
use crate::queue::Queue;

const WARP: usize = 32;

fn blocks_name(format: Quantization) -> String {
    format!("Blocks<Format::{format}, {}, {}>", format.weights(), format.bytes())
}

pub(crate) fn dequantize(
    queue: Queue,
    format: Quantization,
    blocks: &Array,
    layout: Layout,
) -> Result<Array> {
    queue.build(DType::Float32, layout, |out| {
        let mut launch =
            Launch::new(queue, "quantized", format!("Dequantize<{}>", blocks_name(format)));
        launch.pointer(blocks).sizes([out.size()]).pointer(out).run(out.size())
    })
}

/// The weights are widened as they are read, and the inputs are not rounded.
pub(crate) fn product(
    queue: Queue,
    format: Quantization,
    [x, blocks]: [&Array; 2],
    layout: Layout,
) -> Result<Array> {
    let (m, n, k) = (x.shape()[0], blocks.shape()[0], x.shape()[1]);
    let (form, threads) = match m.min(n) < LEAST_TILED {
        true => ("Warp", m * n * WARP),
        false => ("Tiled", tiled_threads(m, n)),
    };
    queue.build(DType::Float32, layout, |out| {
        let kernel = format!("{form}Product<f32, QuantizedOperands<{}>>", blocks_name(format));
        let mut launch = Launch::new(queue, "quantized", kernel);
        launch.pointer(x).pointer(blocks).sizes([k, 1, m, n, k]).pointer(out).run(threads)
    })
}

pub(crate) fn attention(
    queue: Queue,
    [query, key, value, offsets]: [&Array; 4],
    (window, scale): (usize, f64),
    layout: Layout,
) -> Result<Array> {
    let last = |x: &Array| *x.shape().last_chunk::<3>().expect("it has heads");
    let ([heads, queries, features], [groups, keys, outputs]) = (last(query), last(value));
    queue.build(DType::Float32, layout, |out| {
        let kernel =
            format!("CausalAttention<{}, {}>", type_name(key.dtype()), type_name(value.dtype()));
        let (mut launch, rows) = (Launch::new(queue, "attention", kernel), out.size() / outputs);
        [query, key, value].into_iter().for_each(|x| add_stack(&mut launch, x));
        launch.pointer(offsets).sizes([
            rows,
            queries,
            heads / groups,
            heads,
            keys,
            features,
            outputs,
            window,
        ]);
        launch.float(scale).pointer(out).run(rows * WARP)
    })
}
