//! Matrices of weights in GGUF's quantised blocks.

use tenure_ir::{DType, Device, Primitive, Quantization, Result, Tuple, ensure, error};
use tenure_memory::Array;

use super::network::{linear, with_bias};
use crate::Context;
use crate::operation::operations;

operations!(
    /// Gives the `uint8` blocks that hold the last axis of `weight` in one of GGUF's formats: `Q8_0`,
    /// `Q4_0`, `Q4_1`, `Q5_0`, `Q5_1`, `Q4_K`, `Q5_K` or `Q6_K`. That axis must be a multiple of 32 long,
    /// or of 256 for the last three. `QuantizedMatrix` keeps blocks and their format together.
    #[java(function)]
    pub fn quantize(cx: Context, weight: &Array, format: &str) -> Result<Array> {
        let format = Quantization::named(format)?;
        let shape = reblocked(weight, format, [format.weights(), format.bytes()], "weights")?;
        if weight.size() == 0 {
            return cx.fill(DType::UInt8, &shape, 0.into());
        }
        let weight = if cx.device() == Device::Cpu {
            weight.clone()
        } else {
            cx.dense(weight, weight.dtype())?
        };
        cx.apply_on_host(Primitive::Quantize(format), &[weight], DType::UInt8, &shape)
    }

    /// Gives the `float32` weights that the `uint8` `blocks` hold along their last axis.
    #[java(function)]
    pub fn dequantize(cx: Context, blocks: &Array, format: &str) -> Result<Array> {
        let format = Quantization::named(format)?;
        let shape = weights_shape(blocks, format)?;
        if blocks.size() == 0 {
            return cx.fill(DType::Float32, &shape, 0.into());
        }
        let blocks = cx.dense(blocks, DType::UInt8)?;
        cx.apply(Primitive::Dequantize(format), &[blocks], DType::Float32, &shape)
    }

    /// As `linear`, with the matrix of weights that `blocks` holds. The blocks are read as they are.
    ///
    /// On the CPU, each 32 inputs are first rounded to 8 bits and a scale, as llama.cpp rounds them.
    /// That moves a result by about half a percent of its typical size. `float64` inputs are not
    /// rounded. A gradient reaches `x` and `bias`, and takes no account of the rounding.
    #[java(function)]
    pub fn quantized_linear(
        cx: Context,
        x: &Array,
        blocks: &Array,
        format: &str,
        bias: Option<&Array>,
    ) -> Result<Array> {
        let (parsed, dtype) = (Quantization::named(format)?, x.dtype().to_float());
        let weight = weights_shape(blocks, parsed)?;
        ensure!(
            weight.len() == 2 && x.shape().ends_with(&weight[1..]),
            Shape,
            "weight {} must be (outputs, inputs), with as many inputs as the last axis of {}",
            Tuple(&weight),
            Tuple(x.shape())
        );
        let shape = [&x.shape()[..x.rank() - 1], &weight[..1]].concat();
        let product = if x.size() == 0 || blocks.size() == 0 {
            cx.fill(dtype, &shape, 0.into())?
        } else if dtype == DType::Float64 {
            linear(cx, x, &dequantize(cx, blocks, format)?, None)?
        } else {
            let rows =
                cx.reshape(&cx.dense(x, DType::Float32)?, &[x.size() / weight[1], weight[1]])?;
            let inputs = [rows, cx.dense(blocks, DType::UInt8)?];
            let product =
                cx.apply(Primitive::QuantizedMatmul(parsed), &inputs, DType::Float32, &shape)?;
            cx.cast(&product, dtype)?
        };
        with_bias(cx, product, bias, &weight)
    }
);

fn weights_shape(blocks: &Array, format: Quantization) -> Result<Vec<usize>> {
    ensure!(blocks.dtype() == DType::UInt8, DType, "blocks must be uint8, not {}", blocks.dtype());
    reblocked(blocks, format, [format.bytes(), format.weights()], "bytes")
}

/// The shape of `x` once each block of so many `units` has become one of another length.
fn reblocked(
    x: &Array,
    format: Quantization,
    [from, to]: [usize; 2],
    units: &str,
) -> Result<Vec<usize>> {
    match x.shape().split_last() {
        Some((len, leading)) if len % from == 0 => {
            Ok([leading, &[(len / from).saturating_mul(to)]].concat())
        }
        _ => Err(error!(
            Shape,
            "a block of {format} has {from} {units}, so the last axis of {} must be a multiple of {from} long",
            Tuple(x.shape())
        )),
    }
}
