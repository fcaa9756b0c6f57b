//! Where the windows of a convolution or a pooling lie, and views of them.

use tenure_ir::{Result, Tuple, ensure, error};
use tenure_memory::Array;
use tenure_ops::views::{narrow, sliding};
use tenure_ops::{Context, Operand};

use super::shapes::padded;
use crate::lower::op::Op;

/// How a window slides along one axis.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub(super) taps: usize,
    pub(super) stride: usize,
    pub(super) dilation: usize,
    /// Before the axis and after it.
    pub(super) pads: [usize; 2],
    /// How many windows there are.
    pub(super) output: usize,
}

impl Slide {
    pub(super) fn span(&self) -> usize {
        (self.taps - 1) * self.dilation + 1
    }
}

/// An attribute that has `count` numbers from `least` on, or is not there.
pub(super) fn numbers(op: &Op, name: &str, count: usize, least: usize) -> Result<Vec<usize>> {
    let given = op.list(name);
    let fits = given.iter().all(|&n| (least as i64..=i32::MAX.into()).contains(&n));
    ensure!(
        given.is_empty() || (fits && given.len() == count),
        Argument,
        "its {name} cannot be {}",
        Tuple(given)
    );
    Ok((0..count).map(|n| given.get(n).map_or(least, |&n| n as usize)).collect())
}

/// The attributes for a `kernel`, with no windows counted yet.
pub(super) fn settings(op: &Op, kernel: &[usize]) -> Result<Vec<Slide>> {
    let count = kernel.len();
    let (strides, dilations) =
        (numbers(op, "strides", count, 1)?, numbers(op, "dilations", count, 1)?);
    let is_explicit = matches!(&*op.text("auto_pad", "NOTSET"), "NOTSET" | "");
    let pads = if is_explicit { numbers(op, "pads", 2 * count, 0)? } else { vec![0; 2 * count] };
    ensure!(
        kernel.iter().all(|&taps| (1..=i32::MAX as usize).contains(&taps)),
        Shape,
        "its kernel cannot be {}",
        Tuple(kernel)
    );
    let slide = |n: usize| Slide {
        taps: kernel[n],
        stride: strides[n],
        dilation: dilations[n],
        pads: [pads[n], pads[count + n]],
        output: 0,
    };
    Ok((0..count).map(slide).collect())
}

/// The windows of a `kernel` over these `sizes`.
pub(super) fn slides(op: &Op, sizes: &[usize], kernel: &[usize]) -> Result<Vec<Slide>> {
    let misfit =
        || error!(Shape, "a kernel of {} does not fit sizes {}", Tuple(kernel), Tuple(sizes));
    if sizes.len() != kernel.len() || sizes.is_empty() {
        return Err(misfit());
    }
    let (mut slides, mode) = (settings(op, kernel)?, op.text("auto_pad", "NOTSET"));
    for (slide, &size) in slides.iter_mut().zip(sizes) {
        if mode.starts_with("SAME") {
            let total = (size.div_ceil(slide.stride).saturating_sub(1) * slide.stride
                + slide.span())
            .saturating_sub(size);
            let before = if mode == "SAME_UPPER" { total / 2 } else { total - total / 2 };
            slide.pads = [before, total - before];
        }
        let overhang = if op.flag("ceil_mode") { slide.stride - 1 } else { 0 };
        let room = size.saturating_add(slide.pads[0] + slide.pads[1] + overhang);
        let last = room.checked_sub(slide.span()).ok_or_else(misfit)? / slide.stride;
        // Rounding up never adds a window that starts past the input.
        slide.output = if overhang > 0 && last > 0 && last * slide.stride >= size + slide.pads[0] {
            last
        } else {
            last + 1
        };
    }
    Ok(slides)
}

/// The sizes of `x` after its batch and its channels.
pub(super) fn spatial(x: &Array) -> Result<&[usize]> {
    let sizes = x.shape().get(2..).filter(|sizes| !sizes.is_empty());
    sizes.ok_or_else(|| {
        error!(
            Shape,
            "it needs a batch, channels and one more axis at least, not {}",
            Tuple(x.shape())
        )
    })
}

/// `x` with so many of `value` before and after each of its last axes.
pub(super) fn padded_last(
    cx: Context,
    x: &Array,
    widths: &[[usize; 2]],
    value: Operand,
) -> Result<Array> {
    let none = std::iter::repeat_n([0; 2], x.rank() - widths.len());
    padded(
        cx,
        x,
        &Vec::from_iter(none.chain(widths.iter().map(|pair| pair.map(|width| width as i64)))),
        value,
    )
}

/// Each window over the last axes of `x`, whose taps become further axes. `outside` is what they find
/// in the padding, and what they find beyond that.
pub(super) fn windows(
    cx: Context,
    x: &Array,
    slides: &[Slide],
    outside: [Operand; 2],
) -> Result<Array> {
    let first = x.rank() - slides.len();
    let x = padded_last(cx, x, &Vec::from_iter(slides.iter().map(|slide| slide.pads)), outside[0])?;
    let beyond = |(slide, size): (&Slide, &usize)| {
        [0, ((slide.output - 1) * slide.stride + slide.span()).saturating_sub(*size)]
    };
    let x = padded_last(
        cx,
        &x,
        &Vec::from_iter(slides.iter().zip(&x.shape()[first..]).map(beyond)),
        outside[1],
    )?;
    slides.iter().zip(first..).try_fold(x, |x, (slide, axis)| {
        Ok(narrow(
            &sliding(&x, axis, [slide.taps, slide.stride, slide.dilation])?,
            axis,
            0,
            slide.output,
        ))
    })
}
