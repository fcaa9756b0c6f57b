//! Pooling. The usual kinds have a kernel, and the rest reduce a view of their windows.

use tenure_ir::{DType, Dims, Pooling, Result, Window, shape};
use tenure_memory::Array;
use tenure_ops::views::{at, permuted, with_axis};
use tenure_ops::{Axes, Context, Selector, arithmetic, indexing, maths, reduction};

use super::reduction::lowest;
use super::windows::{Slide, numbers, padded_last, settings, slides, spatial, windows};
use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, many, one};

macro_rules! with_windows {
    ($more:literal) => {
        concat!("auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER| ceil_mode dilations kernel_shape pads strides ", $more)
    };
}
pub(super) use with_windows;

pub(super) const OPERATORS: &[Operator] = &[
    many("MaxPool", "x>??", with_windows!("storage_order"), greatest),
    one("AveragePool", "x", with_windows!("count_include_pad"), |op| {
        op.widely(&|_, x| average(op, x))
    }),
    one("LpPool", "x", with_windows!("p"), |op| {
        op.widely(&|cx, x| {
            norm(op, x, &|powers| {
                over_taps(cx, &windows(cx, powers, &of(op, x)?, [0.into(); 2])?, x.rank(), sum)
            })
        })
    }),
    one("GlobalAveragePool", "x", "", |op| over_plane(op.cx, &op.x(0)?, reduction::mean)),
    one("GlobalMaxPool", "x", "", |op| over_plane(op.cx, &op.x(0)?, reduction::max)),
    one("GlobalLpPool", "x", "p", |op| {
        op.widely(&|cx, x| norm(op, x, &|powers| over_plane(cx, powers, sum)))
    }),
    one("MaxUnpool", "xx?", "kernel_shape pads strides", unpool),
];

type Reduction = fn(Context, &Array, Option<Axes>, bool) -> Result<Array>;

fn sum(cx: Context, x: &Array, axes: Option<Axes>, keep: bool) -> Result<Array> {
    reduction::sum(cx, x, axes, keep, None)
}

pub(super) fn over_plane(cx: Context, x: &Array, reduce: Reduction) -> Result<Array> {
    reduce(cx, x, Some(Axes(&Vec::from_iter(2..x.rank() as i64))), true)
}

/// Reduces the axes that [`windows`] has added to so many.
fn over_taps(cx: Context, windows: &Array, rank: usize, reduce: Reduction) -> Result<Array> {
    reduce(cx, windows, Some(Axes(&Vec::from_iter(rank as i64..windows.rank() as i64))), false)
}

fn of(op: &Op, x: &Array) -> Result<Vec<Slide>> {
    let sizes = spatial(x)?;
    slides(op, sizes, &numbers(op, "kernel_shape", sizes.len(), 1)?)
}

/// What the kernel makes of `x`, if it takes these windows: each must have some of the image in it.
fn by_kernel(cx: Context, pooling: Pooling, x: &Array, slides: &[Slide]) -> Option<Result<Array>> {
    let suits =
        |slide: &Slide| slide.dilation == 1 && slide.pads.iter().all(|&pad| pad < slide.taps);
    (slides.len() <= 2 && x.size() > 0 && slides.iter().all(suits)).then(|| {
        let images = if slides.len() == 1 { with_axis(x, 2)? } else { x.clone() };
        let window = |axis: usize| {
            let Some(slide) = (axis + slides.len()).checked_sub(4).map(|n| slides[n]) else {
                return Window::UNIT;
            };
            let Slide { taps, stride, dilation, pads: [padding, _], output } = slide;
            Window { input: images.shape()[axis], taps, stride, padding, dilation, output }
        };
        let windows = [window(2), window(3)];
        let y = cx.pool(
            pooling,
            x.dtype(),
            &images,
            windows,
            &[&x.shape()[..2], &windows.map(|x| x.output)].concat(),
        )?;
        cx.cast(&if slides.len() == 1 { at(&y, 2, 0) } else { y }, x.dtype())
    })
}

fn greatest(op: &Op) -> Result<Vec<Array>> {
    let (cx, x) = (op.cx, op.x(0)?);
    let slides = of(op, &x)?;
    let all = || windows(cx, &x, &slides, [lowest(x.dtype()); 2]);
    let y = by_kernel(cx, Pooling::Max, &x, &slides)
        .unwrap_or_else(|| over_taps(cx, &all()?, x.rank(), reduction::max))?;
    if !op.wants(1) {
        return Ok(vec![y]);
    }
    let mut order = Dims::from_iter(0..x.rank());
    if op.flag("storage_order") {
        order[2..].reverse();
    }
    let places =
        permuted(&cx.reshape(&cx.count_to(x.size())?, permuted(&x, &order).shape())?, &order);
    let rows = |all: Array| {
        shaped(cx, &all, &[y.shape(), &[slides.iter().map(|slide| slide.taps).product()]].concat())
    };
    let (places, all) = (rows(windows(cx, &places, &slides, [(-1).into(); 2])?)?, rows(all()?)?);
    // The padding must lose even to the least of elements.
    let is_best = cx.and(&cx.less_equal(0, &places)?, &cx.equal(&all, &with_axis(&y, -1)?)?)?;
    let first = reduction::argmax(cx, &is_best, Some(Axes(&[-1])), true)?;
    Ok(vec![y, at(&indexing::take_along_axis(cx, &places, &first, -1)?, x.rank(), 0)])
}

pub(super) fn average(op: &Op, x: &Array) -> Result<Array> {
    let (cx, mut slides, mut x) = (op.cx, of(op, x)?, x.clone());
    if op.flag("count_include_pad") {
        x = padded_last(
            cx,
            &x,
            &Vec::from_iter(slides.iter_mut().map(|slide| std::mem::take(&mut slide.pads))),
            0.into(),
        )?;
    }
    by_kernel(cx, Pooling::Average { count_padding: false }, &x, &slides).unwrap_or_else(|| {
        let total =
            |x: &Array| over_taps(cx, &windows(cx, x, &slides, [0.into(); 2])?, x.rank(), sum);
        cx.div(&total(&x)?, &total(&cx.fill(x.dtype(), &x.shape()[2..], 1.into())?)?)
    })
}

fn norm(op: &Op, x: &Array, total: &dyn Fn(&Array) -> Result<Array>) -> Result<Array> {
    let (cx, p) = (op.cx, op.int("p", 2) as f64);
    let sums = total(&arithmetic::pow(cx, (&arithmetic::abs(cx, x)?).into(), p.into())?)?;
    if p == 2.0 {
        maths::sqrt(cx, &sums)
    } else {
        arithmetic::pow(cx, (&sums).into(), (1.0 / p).into())
    }
}

fn unpool(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let (sizes, mut natural) = (spatial(&x)?, Dims::from_slice(x.shape()));
    let slides = settings(op, &numbers(op, "kernel_shape", sizes.len(), 1)?)?;
    for (size, slide) in natural[2..].iter_mut().zip(slides) {
        *size = size
            .saturating_sub(1)
            .saturating_mul(slide.stride)
            .saturating_add(slide.taps)
            .saturating_sub(slide.pads[0] + slide.pads[1]);
    }
    let wanted = op.ints(2)?.map_or(Ok(natural), |sizes| shape::from_sizes(&sizes))?;
    let zeros = shaped(cx, &cx.fill(x.dtype(), &wanted, 0.into())?, &[REST])?;
    let places = [Selector::Array(cx.cast(&op.x(1)?, DType::Int64)?)];
    cx.reshape(&indexing::set_at(cx, &zeros, &places, (&x).into())?, &wanted)
}
