//! Windows that slide over images, under PyTorch's names.
#![expect(clippy::too_many_arguments, reason = "the parameters are PyTorch's")]

use tenure_ir::{DType, Pooling, Result, Tuple, Window, ensure, error};
use tenure_memory::Array;

use super::network::float_dtype_of;
use crate::operation::operations;
use crate::{Context, Pair};

/// The side of a window is summed in turn, which in `float32` drifts if it is longer than this.
const LONG_WINDOW: usize = 256;

/// Likewise the weights of a filter. The filters of common networks have fewer, and so stay fast.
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
        let (batch, [channels, height, width]) = image_shape(x)?;
        let (of_x, of_weight) = (Tuple(x.shape()), Tuple(weight.shape()));
        let &[filters, seen, down @ (1..), across @ (1..)] = weight.shape() else {
            return Err(error!(
                Shape,
                "the weight has shape {of_weight}: it must be (filters, channels / groups, \
                 height, width), with a height and width of 1 or more"
            ));
        };
        ensure!(groups >= 1, Argument, "groups must be 1 or more, not {groups}");
        let groups = groups as usize;
        ensure!(
            seen.checked_mul(groups) == Some(channels),
            Shape,
            "images {of_x} have {channels} channels, but weight {of_weight} takes {groups} \
             group(s) of {seen}. Channels come before the height and the width."
        );
        ensure!(
            filters.is_multiple_of(groups),
            Shape,
            "the {filters} filters of weight {of_weight} do not divide into {groups} groups"
        );
        if let Some(bias) = bias {
            ensure!(
                bias.shape() == [filters],
                Shape,
                "the bias has shape {}: weight {of_weight} needs ({filters},)",
                Tuple(bias.shape())
            );
        }
        let steps = [pair("stride", stride, 1)?, pair("padding", padding, 0)?];
        let dilation = pair("dilation", dilation, 1)?;
        let windows = windows([height, width], [down, across], steps, dilation, false)?;
        let sizes = [batch, &[filters], &windows.map(|window| window.output)].concat();
        let dtype = float_dtype_of(x, [Some(weight), bias]);
        let wide =
            if weight.size() / filters.max(1) > LONG_FILTER { DType::Float64 } else { dtype };
        cx.cast(&cx.convolve(wide, [x, weight], bias, windows, groups, &sizes)?, dtype)
    }

    /// Gives the largest element of each window of images shaped `(batch, channels, height,
    /// width)`. The batch axis may be absent. NaN wins, and padding never does.
    ///
    /// `kernel_size`, `stride`, `padding` and `dilation` are each one number, or two for the height
    /// and the width. A stride of 0 stands for the kernel's size. With `ceil_mode`, a last window
    /// that hangs over the edge is kept.
    #[java(method)]
    pub fn max_pool2d(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(0)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(false)] ceil_mode: bool,
    ) -> Result<Array> {
        pool(cx, Pooling::Max, x.dtype(), x, [kernel_size, stride, padding, dilation], ceil_mode)
    }

    /// Gives the mean of each window of images shaped `(batch, channels, height, width)`. The batch
    /// axis may be absent. Padding counts as zeros with `count_include_pad`, and otherwise not at
    /// all.
    ///
    /// `kernel_size`, `stride` and `padding` are each one number, or two for the height and the
    /// width. A stride of 0 stands for the kernel's size. With `ceil_mode`, a last window that
    /// hangs over the edge is kept.
    #[java(method)]
    pub fn avg_pool2d(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(0)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(false)] ceil_mode: bool,
        #[default(true)] count_include_pad: bool,
    ) -> Result<Array> {
        let pooling = Pooling::Average { count_padding: count_include_pad };
        let pairs = [kernel_size, stride, padding, Pair(&[1])];
        pool(cx, pooling, x.dtype().to_float(), x, pairs, ceil_mode)
    }
);

fn pool(
    cx: Context,
    pooling: Pooling,
    dtype: DType,
    x: &Array,
    [kernel, stride, padding, dilation]: [Pair; 4],
    round_up: bool,
) -> Result<Array> {
    let (batch, [channels, height, width]) = image_shape(x)?;
    ensure!(height.min(width) > 0, Shape, "images {} have nothing to pool", Tuple(x.shape()));
    let (kernel, padding) = (pair("kernel size", kernel, 1)?, pair("padding", padding, 0)?);
    ensure!(
        (0..2).all(|i| padding[i] <= kernel[i] / 2),
        Argument,
        "padding {} must be at most half of the kernel size {}",
        Tuple(&padding),
        Tuple(&kernel)
    );
    let stride = pair("stride", stride, 0)?;
    let stride = [0, 1].map(|i| if stride[i] == 0 { kernel[i] } else { stride[i] });
    let dilation = pair("dilation", dilation, 1)?;
    let windows = windows([height, width], kernel, [stride, padding], dilation, round_up)?;
    let sizes = [batch, &[channels], &windows.map(|window| window.output)].concat();
    let is_long = (0..2).any(|i| kernel[i].min(windows[i].input) > LONG_WINDOW);
    let wide = if is_long && pooling != Pooling::Max { DType::Float64 } else { dtype };
    cx.cast(&cx.pool(pooling, wide, x, windows, &sizes)?, dtype)
}

/// The batch axis, if there is one, and then the channels, the height and the width.
fn image_shape(x: &Array) -> Result<(&[usize], [usize; 3])> {
    match x.shape().split_last_chunk() {
        Some((batch @ ([] | [_]), &image)) => Ok((batch, image)),
        _ => Err(error!(
            Shape,
            "images must be (batch, channels, height, width) or (channels, height, width), not {}",
            Tuple(x.shape())
        )),
    }
}

/// The numbers for the height and the width, which are `least` or more.
fn pair(name: &str, Pair(given): Pair, least: i64) -> Result<[usize; 2]> {
    let fits = given.iter().all(|n| (least..=i32::MAX.into()).contains(n));
    match *given {
        [both] if fits => Ok([both as usize; 2]),
        [down, across] if fits => Ok([down as usize, across as usize]),
        _ => Err(error!(
            Argument,
            "the {name} must be one or two numbers of {least} or more, not {}",
            Tuple(given)
        )),
    }
}

fn windows(
    image: [usize; 2],
    kernel: [usize; 2],
    [stride, padding]: [[usize; 2]; 2],
    dilation: [usize; 2],
    round_up: bool,
) -> Result<[Window; 2]> {
    let along = |i: usize| {
        let (input, taps, stride, padding) = (image[i], kernel[i], stride[i], padding[i]);
        let span = (taps - 1).checked_mul(dilation[i])?.checked_add(1)?;
        let overhang = if round_up { stride - 1 } else { 0 };
        let last = (input + 2 * padding + overhang).checked_sub(span)? / stride;
        // Rounding up never adds a window that starts past the image.
        let output = if round_up && last * stride >= input + padding { last } else { last + 1 };
        Some(Window { input, taps, stride, padding, dilation: dilation[i], output })
    };
    along(0).zip(along(1)).map(Into::into).ok_or_else(|| {
        let [image, kernel, padding, dilation] =
            [&image, &kernel, &padding, &dilation].map(|pair| Tuple(pair));
        error!(
            Shape,
            "a kernel of {kernel} with dilation {dilation} does not fit an image of {image} with \
             padding {padding}"
        )
    })
}
