//! Products with weights that are small whole numbers, as ONNX's quantised models have them.
#![expect(clippy::too_many_arguments, reason = "the parameters are those of `conv2d`")]

use tenure_backend::backend;
use tenure_ir::{DType, Layer, Primitive, Result, Tuple, Weights, Window, ensure, error};
use tenure_memory::Array;

use super::bitwise::{bitwise_and, bitwise_right_shift};
use super::convolution::conv2d;
use super::geometry::{spatial_shape, steps, windows};
use super::network::linear;
use super::product::matmul;
use super::views::{narrow, permuted, spread, with_axis};
use crate::operation::operations;
use crate::{Context, Pair};

/// A layer with fewer filters in a group would be mostly padding.
const LEAST_FILTERS: usize = 4;

/// So many products of bytes add up exactly in `float32`.
const EXACT_IN_FLOAT32: usize = 256;

operations!(
    /// Gives `matmul(x - zero_point, other - other_zero_point)` for arrays of `int8` or `uint8`, summed
    /// in `int32`. A zero point has the dtype of its array, broadcasts to it, and is zero by default.
    ///
    /// It is fastest where `other` is a matrix, `x` has one zero point, and `other` has one or has one
    /// for each column.
    #[java(function)]
    pub fn matmul_integer(
        cx: Context,
        x: &Array,
        other: &Array,
        zero_point: Option<&Array>,
        other_zero_point: Option<&Array>,
    ) -> Result<Array> {
        let (zero, other_zero) =
            (zeros_of(cx, x, zero_point)?, zeros_of(cx, other, other_zero_point)?);
        let (zero, other_zero) = (spread(&zero, x.shape())?, spread(&other_zero, other.shape())?);
        if let &[depth, filters] = other.shape()
            && x.shape().last() == Some(&depth)
            && (x.size() > 0 && filters >= LEAST_FILTERS && backend(cx.device()).packs())
            && zero.layout().distinct().size() == 1
            && other_zero.layout().distinct().shape()[0] == 1
        {
            let rows = x.size() / depth;
            let images = cx.reshape(x, &[1, 1, rows, depth])?;
            let weight = cx.reshape(&permuted(other, &[1, 0]), &[filters, depth, 1, 1])?;
            let zeros = [permuted(&zero, &[]), permuted(&other_zero, &[1])];
            let shape = [&x.shape()[..x.rank() - 1], &[filters]].concat();
            return integer_layer(cx, [images, weight], zeros, (Layer::matrix(rows), 1), &shape);
        }
        let centered = |x: &Array, zero: &Array| cx.sub(&cx.cast(x, DType::Int32)?, zero);
        matmul(cx, &centered(x, &zero)?, &centered(other, &other_zero)?)
    }

    /// Gives `conv2d` of `x - zero_point` with `weight - weight_zero_point`, for arrays of `int8` or
    /// `uint8`, summed in `int32`. A zero point has the dtype of its array, and is zero by default. The
    /// images have one, and the weight has one or has one for each filter.
    #[java(function)]
    pub fn conv2d_integer(
        cx: Context,
        x: &Array,
        weight: &Array,
        zero_point: Option<&Array>,
        weight_zero_point: Option<&Array>,
        #[default(1)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(1)] groups: i32,
    ) -> Result<Array> {
        let (zero, zeros) =
            (zeros_of(cx, x, zero_point)?, zeros_of(cx, weight, weight_zero_point)?);
        let ((batch, channels, sizes), &[filters, seen, height, width]) =
            (spatial_shape::<2>(x)?, weight.shape())
        else {
            return Err(error!(
                Shape,
                "the weight has shape {}: it must be (filters, channels / groups, height, width)",
                Tuple(weight.shape())
            ));
        };
        ensure!(
            zero.size() == 1,
            Shape,
            "the images need one zero point, not shape {}",
            Tuple(zero.shape())
        );
        let (zero, zeros, count) =
            (permuted(&zero, &[]), spread(&zeros, &[filters])?, groups.max(1) as usize);
        if (x.size() > 0 && weight.size() > 0 && backend(cx.device()).packs())
            && (groups > 0 && seen.checked_mul(count) == Some(channels))
            && (filters.is_multiple_of(count) && filters / count >= LEAST_FILTERS)
            && let windows =
                windows(sizes, [height, width], steps([stride, padding, dilation])?, false)?
            && Layer::suits(windows)
        {
            let (images, plane) = (batch.iter().product(), windows.map(|window| window.output));
            let x =
                permuted(&cx.reshape(x, &[images, channels, sizes[0], sizes[1]])?, &[0, 2, 3, 1]);
            let shape = [images, plane[0], plane[1], filters];
            let sums =
                integer_layer(cx, [x, weight.clone()], [zero, zeros], (windows, count), &shape)?;
            return cx
                .reshape(&permuted(&sums, &[0, 3, 1, 2]), &[batch, &[filters], &plane].concat());
        }
        let dtype =
            if seen * height * width <= EXACT_IN_FLOAT32 { DType::Float32 } else { DType::Float64 };
        let centered =
            |x: &Array, zero: &Array| cx.sub(&cx.cast(x, dtype)?, &cx.cast(zero, dtype)?);
        let weight = centered(weight, &cx.reshape(&zeros, &[filters, 1, 1, 1])?)?;
        let sums =
            conv2d(cx, &centered(x, &zero)?, &weight, None, stride, padding, dilation, groups)?;
        // A sum that is out of range wraps, as it does in integers.
        cx.cast(&cx.cast(&sums, DType::Int64)?, DType::Int32)
    }

    /// As `linear`, with weights that are stored as in ONNX Runtime's `MatMulNBits`. A weight is a code of
    /// 2, 4 or 8 `bits`, less the zero point of its block, times the scale of its block.
    ///
    /// `codes` is `uint8`, shaped `(outputs, blocks, bytes)`, with a byte's first code in its lowest
    /// bits. Codes of 8 bits may also be `int8`. The last block may have more codes than `x` has inputs.
    /// `scales` and `zero_points` broadcast to `(outputs, blocks)`. By default, a zero point is the middle
    /// of the codes' range. The inputs are not rounded.
    #[java(function)]
    pub fn block_linear(
        cx: Context,
        x: &Array,
        codes: &Array,
        scales: &Array,
        zero_points: Option<&Array>,
        #[default(4)] bits: i32,
    ) -> Result<Array> {
        let per_byte = codes_per_byte(codes, bits)?;
        let (&[outputs, blocks, bytes], Some(&depth)) = (codes.shape(), x.shape().last()) else {
            return Err(error!(
                Shape,
                "it needs inputs with an axis and codes shaped (outputs, blocks, bytes), not {} and {}",
                Tuple(x.shape()),
                Tuple(codes.shape())
            ));
        };
        let (block, dtype) = (bytes.saturating_mul(per_byte), x.dtype().to_float());
        ensure!(
            block > 0 && depth.div_ceil(block) == blocks,
            Shape,
            "{blocks} blocks of {block} codes do not suit the {depth} inputs of {}",
            Tuple(x.shape())
        );
        let middle = if codes.dtype() == DType::Int8 { 0 } else { 1 << (bits - 1) };
        let zeros = zero_points
            .map_or_else(|| cx.fill(DType::Float32, &[], middle.into()), |x| Ok(x.clone()))?;
        let [scales, zeros] = [scales, &zeros].map(|x| spread(x, &[outputs, blocks]));
        let (wide, scales, zeros) = (dtype.widened(), scales?, zeros?);
        if wide == DType::Float32
            && x.size() > 0
            && outputs > 0
            && backend(cx.device()).packs()
            && !cx.is_watched()
        {
            let table = |x: &Array| {
                let rows = if x.layout().strides()[1] == 0 { 1 } else { blocks };
                cx.dense(&permuted(&narrow(x, 1, 0, rows), &[1, 0]), wide)
            };
            let (rows, weights) = (x.size() / depth, Weights::Codes { bits: bits as usize, block });
            let images = cx.reshape(&cx.cast(x, wide)?, &[1, 1, rows, depth])?;
            let inputs = [
                images,
                cx.reshape(codes, &[outputs, blocks * bytes, 1, 1])?,
                table(&scales)?,
                table(&zeros)?,
            ];
            let layer = Primitive::Layer(Layer::new(Layer::matrix(rows), 1, weights));
            return cx.cast(
                &cx.apply(
                    layer,
                    &inputs,
                    wide,
                    &[&x.shape()[..x.rank() - 1], &[outputs]].concat(),
                )?,
                dtype,
            );
        }
        let each = |x: &Array| with_axis(&cx.cast(x, wide)?, -1);
        let centered = cx.sub(&cx.cast(&unpacked(cx, codes, bits)?, wide)?, &each(&zeros)?)?;
        let weight = cx.reshape(
            &cx.mul(&centered, &each(&scales)?)?,
            &[outputs, blocks.saturating_mul(block)],
        )?;
        cx.cast(&linear(cx, &cx.cast(x, wide)?, &narrow(&weight, 1, 0, depth), None)?, dtype)
    }
);

/// The codes of so many `bits` that the bytes along the last axis hold, with one in each byte.
pub fn unpacked(cx: Context, codes: &Array, bits: i32) -> Result<Array> {
    let per_byte = codes_per_byte(codes, bits)?;
    let Some((&bytes, leading)) = codes.shape().split_last().filter(|_| per_byte > 1) else {
        return Ok(codes.clone());
    };
    let shifts = cx.cast(&cx.mul(&cx.count_to(per_byte)?, i64::from(bits))?, DType::UInt8)?;
    let shifted = bitwise_right_shift(cx, (&with_axis(codes, -1)?).into(), (&shifts).into())?;
    let each = bitwise_and(cx, (&shifted).into(), ((1 << bits) - 1).into())?;
    cx.reshape(&each, &[leading, &[bytes * per_byte]].concat())
}

fn codes_per_byte(codes: &Array, bits: i32) -> Result<usize> {
    ensure!(matches!(bits, 2 | 4 | 8), Argument, "a code has 2, 4 or 8 bits, not {bits}");
    ensure!(
        codes.dtype() == DType::UInt8 || (codes.dtype() == DType::Int8 && bits == 8),
        DType,
        "codes of {bits} bits cannot be {}. Use uint8.",
        codes.dtype()
    );
    Ok(8 / bits as usize)
}

/// The zero point of the bytes `x`, as `int32`.
fn zeros_of(cx: Context, x: &Array, given: Option<&Array>) -> Result<Array> {
    let dtype = x.dtype();
    ensure!(
        matches!(dtype, DType::Int8 | DType::UInt8),
        DType,
        "it takes int8 or uint8, not {dtype}"
    );
    let Some(given) = given else { return cx.fill(DType::Int32, &[], 0.into()) };
    ensure!(
        given.dtype() == dtype,
        DType,
        "the zero point of {dtype} cannot be {}. Use astype.",
        given.dtype()
    );
    cx.cast(given, DType::Int32)
}

fn integer_layer(
    cx: Context,
    [images, weight]: [Array; 2],
    [zero, zeros]: [Array; 2],
    (windows, groups): ([Window; 2], usize),
    shape: &[usize],
) -> Result<Array> {
    let inputs = [images, weight, zero, cx.dense(&zeros, DType::Int32)?];
    cx.apply(
        Primitive::Layer(Layer::new(windows, groups, Weights::Integers)),
        &inputs,
        DType::Int32,
        shape,
    )
}
