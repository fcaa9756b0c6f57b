//! Filters that slide over signals, images and volumes, under PyTorch's names.
#![expect(clippy::too_many_arguments, reason = "the parameters are PyTorch's")]

use std::array;

use tenure_ir::{DType, Result, Tuple, Window, ensure, error};
use tenure_memory::Array;

use super::geometry::{each, in_plane, spatial_shape, steps, windows};
use super::network::float_dtype_of;
use super::product::matmul;
use super::promotion::inexact;
use super::views::{moved, permuted, sliding};
use crate::operation::operations;
use crate::{Context, Pair};

/// The weights of a filter are summed in turn, which in `float32` drifts if there are more than this.
/// The filters of common networks have fewer, and so stay fast.
const LONG_FILTER: usize = 1 << 15;

operations!(
    /// Slides the filters in `weight`, shaped `(filters, channels / groups, height, width)`, over
    /// images shaped `(batch, channels, height, width)`, and adds each filter's `bias`. The batch
    /// axis may be absent. As in PyTorch, the filters are not flipped.
    ///
    /// `stride`, `padding` and `dilation` are each one number, or two for the height and the width.
    /// The padding is zeros on both sides. Channels and filters are divided evenly into `groups`,
    /// and a filter sees only the channels of its own.
    #[java(method)]
    pub fn conv2d(
        cx: Context,
        x: &Array,
        weight: &Array,
        bias: Option<&Array>,
        #[default(1)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(1)] groups: i32,
    ) -> Result<Array> {
        convolve::<2>(cx, [x, weight], bias, [stride, padding, dilation], groups)
    }

    /// As `conv2d`, for signals shaped `(batch, channels, length)`. The weight is shaped `(filters,
    /// channels / groups, length)`.
    #[java(method)]
    pub fn conv1d(
        cx: Context,
        x: &Array,
        weight: &Array,
        bias: Option<&Array>,
        #[default(1)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(1)] groups: i32,
    ) -> Result<Array> {
        convolve::<1>(cx, [x, weight], bias, [stride, padding, dilation], groups)
    }

    /// As `conv2d`, for volumes shaped `(batch, channels, depth, height, width)`. The weight has a
    /// depth too, and each setting is one number or three.
    #[java(method)]
    pub fn conv3d(
        cx: Context,
        x: &Array,
        weight: &Array,
        bias: Option<&Array>,
        #[default(1)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(1)] groups: i32,
    ) -> Result<Array> {
        convolve::<3>(cx, [x, weight], bias, [stride, padding, dilation], groups)
    }

    /// Spreads each pixel over a window, which is what the gradient of `conv2d` does. It is the usual
    /// way to enlarge an image by learnt filters. The weight is shaped `(channels, filters / groups,
    /// height, width)`.
    ///
    /// The settings are those of that `conv2d`. Several sizes of image give it the same size of result,
    /// and `output_padding` says how much more than the least of those to make.
    #[java(method)]
    pub fn conv_transpose2d(
        cx: Context,
        x: &Array,
        weight: &Array,
        bias: Option<&Array>,
        #[default(1)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(0)] output_padding: Pair,
        #[default(1)] groups: i32,
        #[default(1)] dilation: Pair,
    ) -> Result<Array> {
        spread_out::<2>(
            cx,
            [x, weight],
            bias,
            ([stride, padding, dilation], output_padding),
            groups,
        )
    }

    /// As `convTranspose2d`, for signals shaped `(batch, channels, length)`.
    #[java(method)]
    pub fn conv_transpose1d(
        cx: Context,
        x: &Array,
        weight: &Array,
        bias: Option<&Array>,
        #[default(1)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(0)] output_padding: Pair,
        #[default(1)] groups: i32,
        #[default(1)] dilation: Pair,
    ) -> Result<Array> {
        spread_out::<1>(
            cx,
            [x, weight],
            bias,
            ([stride, padding, dilation], output_padding),
            groups,
        )
    }

    /// Copies each window of images shaped `(batch, channels, height, width)` into a column. The result
    /// is shaped `(batch, channels * taps, windows)`. The batch axis may be absent, and the settings
    /// are as in `conv2d`.
    #[java(method)]
    pub fn unfold(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(1)] dilation: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] stride: Pair,
    ) -> Result<Array> {
        let (batch, channels, sizes) = spatial_shape(x)?;
        let windows = windows(
            sizes,
            each("kernel size", kernel_size, 1)?,
            steps([stride, padding, dilation])?,
            false,
        )?;
        // An integer of 32 bits or fewer is exact in `float64`.
        ensure!(
            x.dtype().is_float() || x.dtype().size() < 8,
            DType,
            "it cannot take {}. Use astype.",
            x.dtype()
        );
        let columns = cx.unfold(&cx.cast(x, inexact(x.dtype()))?, windows, 0.0)?;
        let &[.., taps, count] = columns.shape() else { unreachable!("it has two axes") };
        cx.cast(&cx.reshape(&columns, &[batch, &[channels * taps, count]].concat())?, x.dtype())
    }

    /// Adds the columns of `unfold` back into images of `output_size`. Where windows overlap, their
    /// elements are summed.
    #[java(method)]
    pub fn fold(
        cx: Context,
        x: &Array,
        output_size: Pair,
        kernel_size: Pair,
        #[default(1)] dilation: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] stride: Pair,
    ) -> Result<Array> {
        let (sizes, kernel) =
            (each("output size", output_size, 1)?, each("kernel size", kernel_size, 1)?);
        let [down, across] = windows(sizes, kernel, steps([stride, padding, dilation])?, false)?;
        let (taps, count) = (down.taps * across.taps, down.output.saturating_mul(across.output));
        let (batch, rows) = match x.shape().split_last_chunk() {
            Some((batch @ ([] | [_]), &[rows, columns]))
                if columns == count && rows.is_multiple_of(taps) =>
            {
                (batch, rows)
            }
            _ => {
                return Err(error!(
                    Shape,
                    "these windows need (batch, channels * {taps}, {count}), not {}",
                    Tuple(x.shape())
                ));
            }
        };
        let columns = cx.reshape(
            &cx.cast(x, x.dtype().to_float())?,
            &[batch, &[rows / taps, taps, count]].concat(),
        )?;
        cx.cast(&cx.fold(&columns, [down, across])?, columns.dtype())
    }
);

fn convolve<const N: usize>(
    cx: Context,
    [x, weight]: [&Array; 2],
    bias: Option<&Array>,
    settings: [Pair; 3],
    groups: i32,
) -> Result<Array> {
    let (batch, channels, sizes) = spatial_shape::<N>(x)?;
    let ([filters, seen], kernel, groups) =
        filter_shape::<N>(weight, "filters, channels / groups", groups)?;
    let (of_x, of_weight) = (Tuple(x.shape()), Tuple(weight.shape()));
    ensure!(
        seen.checked_mul(groups) == Some(channels),
        Shape,
        "images {of_x} have {channels} channels, but weight {of_weight} takes {groups} group(s) of \
         {seen}. Channels come before the height and the width."
    );
    check_bias(bias, weight, filters)?;
    let windows = windows(sizes, kernel, steps(settings)?, false)?;
    let result = [batch, &[filters], &windows.map(|window| window.output)].concat();
    let dtype = float_dtype_of(x, [Some(weight), bias]);
    let wide = if weight.size() / filters.max(1) > LONG_FILTER { DType::Float64 } else { dtype };
    let plane @ [down, across] = in_plane(windows);
    if N == 2 {
        return cx.cast(&cx.convolve(wide, [x, weight], bias, plane, groups, &result)?, dtype);
    }
    // The taps along a volume's depth become channels, and the windows along it become images.
    let (depth, count) = (if N == 3 { windows[0] } else { Window::UNIT }, batch.iter().product());
    let volumes = cx.reshape(x, &[count, channels, depth.input, down.input, across.input])?;
    let slices = sliding(
        &cx.zero_padded(&volumes, 2, [depth.padding; 2])?,
        2,
        [depth.taps, depth.stride, depth.dilation],
    )?;
    let images = [count * depth.output, channels * depth.taps, down.input, across.input];
    let images = cx.reshape(&permuted(&slices, &[0, 2, 1, 5, 3, 4]), &images)?;
    let weight = cx.reshape(weight, &[filters, seen * depth.taps, down.taps, across.taps])?;
    let sums = [count * depth.output, filters, down.output, across.output];
    let sums = cx.convolve(wide, [&images, &weight], bias, plane, groups, &sums)?;
    let sums = cx.reshape(&sums, &[count, depth.output, filters, down.output, across.output])?;
    cx.cast(&cx.reshape(&moved(&sums, 1, 2), &result)?, dtype)
}

/// A transposed convolution: what each pixel adds to each tap, folded into an image.
fn spread_out<const N: usize>(
    cx: Context,
    [x, weight]: [&Array; 2],
    bias: Option<&Array>,
    (settings, extra): ([Pair; 3], Pair),
    groups: i32,
) -> Result<Array> {
    let (batch, channels, sizes) = spatial_shape::<N>(x)?;
    let ([inputs, filters], kernel, groups) =
        filter_shape::<N>(weight, "channels, filters / groups", groups)?;
    let (of_x, of_weight) = (Tuple(x.shape()), Tuple(weight.shape()));
    ensure!(
        inputs == channels,
        Shape,
        "images {of_x} have {channels} channels, but weight {of_weight} takes {inputs}"
    );
    let outputs = filters.saturating_mul(groups);
    check_bias(bias, weight, outputs)?;
    let ([stride, padding, dilation], extra) =
        (steps::<N>(settings)?, each::<N>("output padding", extra, 0)?);
    ensure!(
        (0..N).all(|i| extra[i] < stride[i].max(dilation[i])),
        Argument,
        "the output padding {} must be less than the stride or the dilation",
        Tuple(&extra)
    );
    let along = |i: usize| {
        let reach = sizes[i]
            .checked_sub(1)?
            .checked_mul(stride[i])?
            .checked_add((kernel[i] - 1).checked_mul(dilation[i])?)?;
        let input = reach.checked_add(extra[i])?.checked_sub(2 * padding[i])?.checked_add(1)?;
        Some(Window {
            input,
            taps: kernel[i],
            stride: stride[i],
            padding: padding[i],
            dilation: dilation[i],
            output: sizes[i],
        })
    };
    ensure!(
        (0..N).all(|i| along(i).is_some()),
        Shape,
        "images {of_x} give no result with padding {}",
        Tuple(&padding)
    );
    let windows: [_; N] = array::from_fn(|i| along(i).expect("all fit"));
    let (dtype, [taps, pixels]) =
        (float_dtype_of(x, [Some(weight), bias]), [kernel, sizes].map(|x| x.iter().product()));
    let wide = |x: &Array, shape: &[usize]| cx.reshape(&cx.cast(x, dtype.widened())?, shape);
    let weight = moved(&wide(weight, &[groups, channels / groups, filters * taps])?, 1, 2);
    let columns =
        matmul(cx, &weight, &wide(x, &[batch, &[groups, channels / groups, pixels]].concat())?)?;
    let images = cx.fold(
        &cx.reshape(&columns, &[batch, &[outputs, taps, pixels]].concat())?,
        in_plane(windows),
    )?;
    let images = bias
        .iter()
        .try_fold(images, |images, bias| cx.add(&images, &wide(bias, &[outputs, 1, 1])?))?;
    cx.cast(
        &cx.reshape(&images, &[batch, &[outputs], &windows.map(|window| window.input)].concat())?,
        dtype,
    )
}

/// The first two sizes of a weight, which `leading` names, its kernel, and the checked `groups`.
fn filter_shape<const N: usize>(
    weight: &Array,
    leading: &str,
    groups: i32,
) -> Result<([usize; 2], [usize; N], usize)> {
    let (of_weight, axes) =
        (Tuple(weight.shape()), ["length", "height, width", "depth, height, width"][N - 1]);
    let Some((&[first, second], &kernel)) =
        weight.shape().split_last_chunk::<N>().filter(|parts| !parts.1.contains(&0))
    else {
        return Err(error!(
            Shape,
            "the weight has shape {of_weight}: it must be ({leading}, {axes}), with a kernel that is not empty"
        ));
    };
    ensure!(groups >= 1, Argument, "groups must be 1 or more, not {groups}");
    ensure!(
        first.is_multiple_of(groups as usize),
        Shape,
        "the {first} {} of weight {of_weight} do not divide into {groups} groups",
        leading.split(',').next().unwrap_or(leading)
    );
    Ok(([first, second], kernel, groups as usize))
}

fn check_bias(bias: Option<&Array>, weight: &Array, filters: usize) -> Result<()> {
    let (Some(own), of_weight) = (bias.map(|bias| Tuple(bias.shape())), Tuple(weight.shape()))
    else {
        return Ok(());
    };
    ensure!(
        own.0 == [filters],
        Shape,
        "the bias has shape {own}: weight {of_weight} needs ({filters},)"
    );
    Ok(())
}
