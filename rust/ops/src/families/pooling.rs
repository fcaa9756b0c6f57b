//! Pooling the windows of signals, images and volumes, under PyTorch's names.

use tenure_ir::{DType, Extremum, Pooling, ReduceOp, Result, Tuple, Window, ensure};
use tenure_memory::Array;

use super::geometry::{each, in_plane, spatial_shape, windows};
use super::indexing::{take, take_along_axis};
use super::taps::evenly;
use super::views::{narrow, resized};
use crate::operation::operations;
use crate::{Context, Pair};

/// The side of a window is summed in turn, which in `float32` drifts if it is longer than this.
const LONG_WINDOW: usize = 256;

const MEAN: Pooling = Pooling::Average { count_padding: false };

/// Up to so many long windows are each reduced as a whole.
const FEW_WINDOWS: usize = 32;

operations!(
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
        pool::<2>(cx, Pooling::Max, x, [kernel_size, stride, padding, dilation], ceil_mode)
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
        pool::<2>(cx, pooling, x, [kernel_size, stride, padding, Pair(&[1])], ceil_mode)
    }

    /// As `maxPool2d`, for signals shaped `(batch, channels, length)`.
    #[java(method)]
    pub fn max_pool1d(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(0)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(false)] ceil_mode: bool,
    ) -> Result<Array> {
        pool::<1>(cx, Pooling::Max, x, [kernel_size, stride, padding, dilation], ceil_mode)
    }

    /// As `avgPool2d`, for signals shaped `(batch, channels, length)`.
    #[java(method)]
    pub fn avg_pool1d(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(0)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(false)] ceil_mode: bool,
        #[default(true)] count_include_pad: bool,
    ) -> Result<Array> {
        let pooling = Pooling::Average { count_padding: count_include_pad };
        pool::<1>(cx, pooling, x, [kernel_size, stride, padding, Pair(&[1])], ceil_mode)
    }

    /// As `maxPool2d`, for volumes shaped `(batch, channels, depth, height, width)`.
    #[java(method)]
    pub fn max_pool3d(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(0)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(1)] dilation: Pair,
        #[default(false)] ceil_mode: bool,
    ) -> Result<Array> {
        pool::<3>(cx, Pooling::Max, x, [kernel_size, stride, padding, dilation], ceil_mode)
    }

    /// As `avgPool2d`, for volumes shaped `(batch, channels, depth, height, width)`.
    #[java(method)]
    pub fn avg_pool3d(
        cx: Context,
        x: &Array,
        kernel_size: Pair,
        #[default(0)] stride: Pair,
        #[default(0)] padding: Pair,
        #[default(false)] ceil_mode: bool,
        #[default(true)] count_include_pad: bool,
    ) -> Result<Array> {
        let pooling = Pooling::Average { count_padding: count_include_pad };
        pool::<3>(cx, pooling, x, [kernel_size, stride, padding, Pair(&[1])], ceil_mode)
    }

    /// Gives the means of windows that are spread evenly over images shaped `(batch, channels, height,
    /// width)`, so that the result has `output_size`. That is one number, or two for the height and
    /// the width. The batch axis may be absent.
    #[java(method)]
    pub fn adaptive_avg_pool2d(cx: Context, x: &Array, output_size: Pair) -> Result<Array> {
        adaptive::<2>(cx, MEAN, x, output_size)
    }

    /// As `adaptiveAvgPool2d`, for signals shaped `(batch, channels, length)`.
    #[java(method)]
    pub fn adaptive_avg_pool1d(cx: Context, x: &Array, output_size: Pair) -> Result<Array> {
        adaptive::<1>(cx, MEAN, x, output_size)
    }

    /// As `adaptiveAvgPool2d`, for volumes shaped `(batch, channels, depth, height, width)`.
    #[java(method)]
    pub fn adaptive_avg_pool3d(cx: Context, x: &Array, output_size: Pair) -> Result<Array> {
        adaptive::<3>(cx, MEAN, x, output_size)
    }

    /// As `adaptiveAvgPool2d`, for the largest element of each window.
    #[java(method)]
    pub fn adaptive_max_pool2d(cx: Context, x: &Array, output_size: Pair) -> Result<Array> {
        adaptive::<2>(cx, Pooling::Max, x, output_size)
    }

    /// As `adaptiveMaxPool2d`, for signals shaped `(batch, channels, length)`.
    #[java(method)]
    pub fn adaptive_max_pool1d(cx: Context, x: &Array, output_size: Pair) -> Result<Array> {
        adaptive::<1>(cx, Pooling::Max, x, output_size)
    }

    /// As `adaptiveMaxPool2d`, for volumes shaped `(batch, channels, depth, height, width)`.
    #[java(method)]
    pub fn adaptive_max_pool3d(cx: Context, x: &Array, output_size: Pair) -> Result<Array> {
        adaptive::<3>(cx, Pooling::Max, x, output_size)
    }
);

fn pool<const N: usize>(
    cx: Context,
    pooling: Pooling,
    x: &Array,
    [kernel, stride, padding, dilation]: [Pair; 4],
    round_up: bool,
) -> Result<Array> {
    let sizes = pooled_sizes::<N>(x)?;
    let (kernel, padding) = (each::<N>("kernel size", kernel, 1)?, each("padding", padding, 0)?);
    ensure!(
        (0..N).all(|i| padding[i] <= kernel[i] / 2),
        Argument,
        "padding {} must be at most half of the kernel size {}",
        Tuple(&padding),
        Tuple(&kernel)
    );
    let stride = each::<N>("stride", stride, 0)?;
    let stride = std::array::from_fn(|i| if stride[i] == 0 { kernel[i] } else { stride[i] });
    let steps = [stride, padding, each("dilation", dilation, 1)?];
    over(cx, pooling, x, windows(sizes, kernel, steps, round_up)?)
}

fn pooled_sizes<const N: usize>(x: &Array) -> Result<[usize; N]> {
    let (_, _, sizes) = spatial_shape(x)?;
    ensure!(!sizes.contains(&0), Shape, "images {} have nothing to pool", Tuple(x.shape()));
    Ok(sizes)
}

fn result_dtype(pooling: Pooling, x: &Array) -> DType {
    if pooling == Pooling::Max { x.dtype() } else { x.dtype().to_float() }
}

/// Pools the last `N` axes. A volume's planes are pooled first, and then its depth.
fn over<const N: usize>(
    cx: Context,
    pooling: Pooling,
    x: &Array,
    windows: [Window; N],
) -> Result<Array> {
    let (dtype, leading) = (result_dtype(pooling, x), &x.shape()[..x.rank() - N]);
    let is_long = windows.iter().any(|window| window.taps.min(window.input) > LONG_WINDOW);
    let wide = if is_long && pooling != Pooling::Max { DType::Float64 } else { dtype };
    let result = [leading, &windows.map(|window| window.output)].concat();
    if N == 2 {
        return cx.cast(&cx.pool(pooling, wide, x, in_plane(windows), &result)?, dtype);
    }
    let planes = |x: &Array, count: usize, plane @ [down, across]: [Window; 2]| {
        let images = cx.reshape(x, &[count, down.input, across.input])?;
        cx.pool(pooling, wide, &images, plane, &[count, down.output, across.output])
    };
    let (count, [down, across]) = (leading.iter().product::<usize>(), in_plane(windows));
    let mut pooled = planes(x, count * if N == 3 { windows[0].input } else { 1 }, [down, across])?;
    if N == 3 {
        let pixels = down.output * across.output;
        pooled = planes(
            &pooled,
            count,
            [windows[0], Window { input: pixels, output: pixels, ..Window::UNIT }],
        )?;
    }
    cx.cast(&cx.reshape(&pooled, &result)?, dtype)
}

fn adaptive<const N: usize>(
    cx: Context,
    pooling: Pooling,
    x: &Array,
    wanted: Pair,
) -> Result<Array> {
    let (sizes, wanted) = (pooled_sizes::<N>(x)?, each::<N>("output size", wanted, 1)?);
    let (dtype, first) = (result_dtype(pooling, x), x.rank() - N);
    let result = [&x.shape()[..first], &wanted].concat();
    let op =
        if pooling == Pooling::Max { ReduceOp::Extreme(Extremum::Max) } else { ReduceOp::Mean };
    // In a plan, which may be differentiated, the first greatest element is picked as `maxPool2d` picks it.
    let picks = pooling == Pooling::Max && cx.is_planning();
    let reduced = |x: &Array, axis: usize, shape: &[usize]| match picks {
        true => {
            let first = cx.arg_reduce(Extremum::Max, x, &[axis], &resized(x, axis, 1))?;
            cx.reshape(&take_along_axis(cx, x, &first, axis as i32)?, shape)
        }
        false => cx.reduce(op, x.dtype(), x, &[axis], shape),
    };
    if x.size() == 0 {
        return cx.fill(dtype, &result, 0.into());
    }
    if wanted == [1; N] && !picks {
        return cx
            .cast(&cx.reduce(op, dtype, x, &Vec::from_iter(first..x.rank()), &result)?, dtype);
    }
    if wanted != [1; N] && (0..N).all(|i| sizes[i].is_multiple_of(wanted[i])) {
        let kernel = std::array::from_fn(|i| sizes[i] / wanted[i]);
        return over(cx, pooling, x, windows(sizes, kernel, [kernel, [0; N], [1; N]], false)?);
    }
    let along = |x: Array, (axis, count): (usize, usize)| {
        let len = x.shape()[axis];
        if count == 1 || (count <= FEW_WINDOWS && len >= count * FEW_WINDOWS && x.size() >= 1 << 12)
        {
            let window = |n: usize| {
                let (start, end) = (n * len / count, ((n + 1) * len).div_ceil(count));
                reduced(&narrow(&x, axis, start, end - start), axis, &resized(&x, axis, 1))
            };
            return cx.join(&(0..count).map(window).collect::<Result<Vec<_>>>()?, axis);
        }
        let taps = evenly(len, count);
        if pooling != Pooling::Max {
            return taps.mix(cx, &x, axis);
        }
        let picked = take(cx, &x, &taps.positions(cx)?, Some(axis as i32))?;
        reduced(&picked, axis + 1, &resized(&x, axis, count))
    };
    let mut axes = (first..x.rank()).zip(wanted);
    let wide = cx.cast(x, dtype.widened())?;
    let pooled = if picks { axes.try_rfold(wide, along) } else { axes.try_fold(wide, along) };
    cx.cast(&pooled?, dtype)
}
