//! Convolutions, plain, quantised and transposed.

use tenure_ir::{DType, Dims, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;
use tenure_ops::views::{at, narrow, permuted, resized, with_axis};
use tenure_ops::{
    Axes, Context, Operand, Pair, Selector, convolution, indexing, integers, manipulation,
};

use super::activations::activate;
use super::products::{brought, source_of};
use super::quantization::{dequantize, quantize, quantized};
use super::shapes::padded;
use super::windows::{Slide, numbers, padded_last, settings, slides, spatial, windows};
use crate::lower::op::{Op, REST, dims, shaped};
use crate::lower::operator::{Operator, many, one};
use crate::lower::value::Quantized;

const SETTINGS: &str =
    "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER| dilations group kernel_shape pads strides";

pub(super) const OPERATORS: &[Operator] = &[
    one("Conv", "xx?", SETTINGS, convolve),
    one("ConvInteger", "xx??", SETTINGS, |op| {
        sums(op, [&op.x(0)?, &op.x(1)?], [op.maybe(2)?, op.maybe(3)?])
    }),
    one("QLinearConv", "xxxxxxxx?", SETTINGS, |op| {
        let (x, weight) = (quantized(op, [0, 1, 2], 1)?, quantized(op, [3, 4, 5], 0)?);
        let scales = op.cx.mul(&op.x(1)?, &op.x(4)?)?;
        let bias = op
            .maybe(8)?
            .map(|bias| op.cx.mul(&op.cx.cast(&bias, DType::Float32)?, &scales))
            .transpose()?;
        quantize(op, &of_quantized(op, &x, &weight, bias)?, 6)
    }),
    one(
        "ConvTranspose",
        "xx?",
        "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER| dilations group kernel_shape output_padding output_shape pads strides",
        transposed,
    ),
    many("CausalConvWithState", "xx??>??", "activation=none|silu|swish dilation", causal),
    one("Col2Im", "xxx", "dilations pads strides", from_columns),
];

pub(super) fn convolve(op: &Op) -> Result<Array> {
    if let (Some(x), Some(weight)) = (source_of(op, 0), source_of(op, 1)) {
        return of_quantized(op, x, weight, op.maybe(2)?);
    }
    let (x, weight) = (op.x(0)?, op.x(1)?);
    floats(
        op.cx,
        [&x, &weight],
        op.maybe(2)?,
        &slides(op, spatial(&x)?, spatial(&weight)?)?,
        groups(op)?,
    )
}

fn groups(op: &Op) -> Result<usize> {
    op.get("group").map_or(Ok(1), |_| op.count("group"))
}

/// The stride, the padding and the dilation, and `x` with whatever padding one side has more of.
fn evened(
    cx: Context,
    x: &Array,
    slides: &[Slide],
    value: Operand,
) -> Result<(Array, [Vec<i64>; 3])> {
    let both = |slide: &Slide| slide.pads[0].min(slide.pads[1]);
    let extra = Vec::from_iter(slides.iter().map(|slide| slide.pads.map(|pad| pad - both(slide))));
    let each = |setting: &dyn Fn(&Slide) -> usize| {
        slides.iter().map(|slide| setting(slide) as i64).collect()
    };
    Ok((
        padded_last(cx, x, &extra, value)?,
        [each(&|x| x.stride), each(&both), each(&|x| x.dilation)],
    ))
}

fn floats(
    cx: Context,
    [x, weight]: [&Array; 2],
    bias: Option<Array>,
    slides: &[Slide],
    groups: usize,
) -> Result<Array> {
    let function = [convolution::conv1d, convolution::conv2d, convolution::conv3d]
        .into_iter()
        .nth(slides.len() - 1);
    let function = function.ok_or_else(|| {
        error!(Shape, "it takes up to three axes after the channels, not {}", Tuple(x.shape()))
    })?;
    let (x, [stride, padding, dilation]) = evened(cx, x, slides, 0.into())?;
    function(
        cx,
        &x,
        weight,
        bias.as_ref(),
        Pair(&stride),
        Pair(&padding),
        Pair(&dilation),
        groups as i32,
    )
}

/// The `int32` sums of bytes, each less its zero point.
fn sums(op: &Op, [x, weight]: [&Array; 2], [zero, zeros]: [Option<Array>; 2]) -> Result<Array> {
    let (cx, mut slides) = (op.cx, slides(op, spatial(x)?, spatial(weight)?)?);
    let zero = zero.map(|zero| shaped(cx, &zero, &[])).transpose()?;
    if slides.len() > 2 {
        let centered = |x: &Array, zero: Option<Array>| {
            zero.iter().try_fold(cx.cast(x, DType::Float64)?, |x, zero| {
                cx.sub(&x, &by_channel(cx, zero, x.rank())?)
            })
        };
        let sums = floats(
            cx,
            [&centered(x, zero)?, &centered(weight, zeros)?],
            None,
            &slides,
            groups(op)?,
        )?;
        return cx.cast(&sums, DType::Int32);
    }
    let is_line = slides.len() == 1;
    let plane = |x: &Array| if is_line { with_axis(x, 2) } else { Ok(x.clone()) };
    if is_line {
        slides.insert(0, Slide { taps: 1, stride: 1, dilation: 1, pads: [0; 2], output: 1 });
    }
    let (x, [stride, padding, dilation]) =
        evened(cx, &plane(x)?, &slides, zero.as_ref().map_or(0.into(), Operand::from))?;
    let ([stride, padding, dilation], groups) =
        ([Pair(&stride), Pair(&padding), Pair(&dilation)], groups(op)? as i32);
    let sums = integers::conv2d_integer(
        cx,
        &x,
        &plane(weight)?,
        zero.as_ref(),
        zeros.as_ref(),
        stride,
        padding,
        dilation,
        groups,
    )?;
    Ok(if is_line { at(&sums, 2, 0) } else { sums })
}

/// A vector, on the first of so many axes.
pub(super) fn by_channel(cx: Context, x: &Array, rank: usize) -> Result<Array> {
    shaped(cx, x, &Dims::from_iter((0..rank).map(|axis| if axis == 0 { x.size() } else { 1 })))
}

/// The convolution of what two operands stand for. Filters that see one channel are faster in floats.
fn of_quantized(op: &Op, x: &Quantized, weight: &Quantized, bias: Option<Array>) -> Result<Array> {
    let (cx, slides) = (op.cx, slides(op, spatial(&x.codes)?, spatial(&weight.codes)?)?);
    let is_by_filter = weight.is_uniform() || (weight.axis == 0 && weight.block.is_none());
    if !(x.is_uniform() && is_by_filter) || weight.codes.shape()[1] == 1 {
        return floats(
            cx,
            [&dequantize(op, x)?, &dequantize(op, weight)?],
            bias,
            &slides,
            groups(op)?,
        );
    }
    let (x, weight) = (brought(op, x)?, brought(op, weight)?);
    let sums =
        cx.cast(&sums(op, [&x.codes, &weight.codes], [x.zero, weight.zero])?, DType::Float32)?;
    let rank = sums.rank() - 1;
    let y = cx.mul(
        &sums,
        &by_channel(cx, &cx.mul(&cx.cast(&x.scale, DType::Float32)?, &weight.scale)?, rank)?,
    )?;
    bias.iter().try_fold(y, |y, bias| cx.add(&y, &by_channel(cx, bias, rank)?))
}

/// A plain convolution whose filters are the *phases*: what each pixel adds at each place within a stride.
fn transposed(op: &Op) -> Result<Array> {
    let (cx, x, weight, groups) = (op.cx, op.x(0)?, op.x(1)?, groups(op)?);
    let (sizes, given) = (spatial(&x)?, settings(op, spatial(&weight)?)?);
    let (count, &[channels, filters]) =
        (sizes.len(), weight.shape().first_chunk().expect("it has more axes"));
    ensure!(
        given.len() == count && count <= 3,
        Shape,
        "weight {} does not suit {}",
        Tuple(weight.shape()),
        Tuple(x.shape())
    );

    // Each axis of the kernel is dilated, and filled up to become one of taps and one of phases.
    let mut kernel =
        shaped(cx, &weight, &[&[groups, channels / groups], &weight.shape()[1..]].concat())?;
    let mut slides = Vec::new();
    for (n, slide) in given.iter().enumerate() {
        let (axis, taps) = (3 + 2 * n, slide.span().div_ceil(slide.stride));
        let grow = |x: &Array, axis: usize, by: i64| {
            padded(
                cx,
                x,
                &Vec::from_iter((0..x.rank()).map(|own| [0, if own == axis { by } else { 0 }])),
                0.into(),
            )
        };
        let spaced =
            grow(&with_axis(&kernel, axis as i32 + 1)?, axis + 1, slide.dilation as i64 - 1)?;
        let line = shaped(cx, &spaced, &resized(&kernel, axis, slide.taps * slide.dilation))?;
        let whole = grow(&line, axis, (taps * slide.stride) as i64 - line.shape()[axis] as i64)?;
        let split =
            [&whole.shape()[..axis], &[taps, slide.stride], &whole.shape()[axis + 1..]].concat();
        kernel = manipulation::flip(cx, &shaped(cx, &whole, &split)?, Some(Axes(&[axis as i64])))?;
        slides.push(Slide { taps, stride: 1, dilation: 1, pads: [taps - 1; 2], output: 0 });
    }
    let (strides, pairs) =
        (Dims::from_iter(given.iter().map(|slide| slide.stride)), |first: usize| {
            (0..count).map(move |n| first + 2 * n)
        });
    let kernel = permuted(
        &kernel,
        &Dims::from_iter([0].into_iter().chain(pairs(4)).chain([2, 1]).chain(pairs(3))),
    );
    let kernel = shaped(cx, &kernel, &[&[REST], &kernel.shape()[2 + count..]].concat())?;
    let phases = floats(cx, [&x, &kernel], None, &slides, groups)?;

    // The phases are put between the pixels with the channels last, which is how a plan has them.
    let (batch, pixels) = (x.shape()[0], &phases.shape()[2..]);
    let parts =
        shaped(cx, &phases, &[&[batch, groups][..], &strides, &[filters], pixels].concat())?;
    let interleaved = (0..count).flat_map(|n| [3 + count + n, 2 + n]);
    let parts = permuted(
        &parts,
        &Dims::from_iter([0].into_iter().chain(interleaved).chain([1, 2 + count])),
    );
    let full = Dims::from_iter(pixels.iter().zip(&strides).map(|(pixels, stride)| pixels * stride));
    let y = shaped(cx, &parts, &[&[batch][..], &full, &[groups * filters]].concat())?;
    let y = permuted(&y, &Dims::from_iter([0, count + 1].into_iter().chain(1..=count)));

    let (extra, mode) = (numbers(op, "output_padding", count, 0)?, op.text("auto_pad", "NOTSET"));
    let wanted = op.list("output_shape");
    let wanted = shape::from_sizes(&wanted[wanted.len().saturating_sub(count)..])?;
    let widths = (0..count).map(|n| {
        let reach =
            (sizes[n] as i64 - 1) * given[n].stride as i64 + (given[n].span() + extra[n]) as i64;
        let size =
            wanted.get(n).copied().or(mode.starts_with("SAME").then(|| sizes[n] * given[n].stride));
        let [before, after] = size.map_or(given[n].pads.map(|pad| pad as i64), |size| {
            let total = reach - size as i64;
            let before = if mode == "SAME_UPPER" {
                total.max(0) / 2
            } else {
                total.max(0) - total.max(0) / 2
            };
            [before, total - before]
        });
        [-before, reach - after - full[n] as i64]
    });
    let y = padded(cx, &y, &Vec::from_iter([[0; 2]; 2].into_iter().chain(widths)), 0.into())?;
    op.maybe(2)?.iter().try_fold(y, |y, bias| cx.add(&y, &by_channel(cx, bias, count + 1)?))
}

fn causal(op: &Op) -> Result<Vec<Array>> {
    let (cx, x, weight) = (op.cx, op.x(0)?, op.x(1)?);
    let ([batch, channels, len], [_, _, taps]) = (dims(&x)?, dims(&weight)?);
    let dilation = op.get("dilation").map_or(Ok(1), |_| op.count("dilation"))?;
    let history = taps.saturating_sub(1).saturating_mul(dilation);
    let past = op
        .maybe(3)?
        .map_or_else(|| cx.fill(x.dtype(), &[batch, channels, history], 0.into()), Ok)?;
    ensure!(
        past.shape() == [batch, channels, history],
        Shape,
        "the state cannot have shape {}",
        Tuple(past.shape())
    );
    let all = cx.join(&[past, x.clone()], 2)?;
    let state = narrow(&all, 2, len, history);
    if x.size() == 0 {
        return Ok(vec![x, state]);
    }
    let slide = Slide { taps, stride: 1, dilation, pads: [0; 2], output: len };
    let y = floats(
        cx,
        [&cx.cast(&all, x.dtype().widened())?, &weight],
        op.maybe(2)?,
        &[slide],
        channels,
    )?;
    let y = if op.text("activation", "none") == "none" {
        y
    } else {
        cx.mul(&activate(cx, "Sigmoid", &y, [None; 2])?, &y)?
    };
    Ok(vec![cx.cast(&y, x.dtype())?, state])
}

fn from_columns(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let (sizes, kernel) = (shape::from_sizes(&op.sizes(1)?)?, shape::from_sizes(&op.sizes(2)?)?);
    let (slides, [batch, _, count]) = (slides(op, &sizes, &kernel)?, dims(&x)?);
    // What falls in the padding goes to one more place, which is then dropped.
    let len = tenure_ir::Layout::contiguous(&sizes)?.size();
    let places =
        windows(cx, &cx.reshape(&cx.count_to(len)?, &sizes)?, &slides, [(len as i64).into(); 2])?;
    let places = permuted(&shaped(cx, &places, &[count, REST])?, &[1, 0]);
    let columns = shaped(cx, &x, &[batch, REST, places.shape()[0], count])?;
    let zeros = cx.fill(x.dtype(), &[batch, columns.shape()[1], len + 1], 0.into())?;
    let index = [Selector::Basic(tenure_ir::Index::Ellipsis), Selector::Array(places)];
    let sums = narrow(&indexing::add_at(cx, &zeros, &index, (&columns).into())?, 2, 0, len);
    shaped(cx, &sums, &[&sums.shape()[..2], &sizes].concat())
}
