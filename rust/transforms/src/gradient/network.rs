//! Gradients of the primitives of neural networks. `g` is the cotangent of the result.

use tenure_ir::{
    BinaryOp, DType, Dims, Extremum, Number, Pooling, Primitive, UnaryOp, Window, optional,
};
use tenure_memory::Array;

use super::algebra::{Algebra, Cotangents, Term};
use super::convolution::{fold, unfold};
use super::{attention, convolution, quantized};

pub(super) fn rule<'a>(
    m: &'a Algebra<'a>,
    primitive: &Primitive,
    x: &[Array],
    y: &Array,
    g: Term<'a>,
) -> Cotangents<'a> {
    use Primitive::*;
    // Softmax takes rank 0 too.
    let last = Dims::from_iter(y.rank().checked_sub(1));
    match *primitive {
        Softmax => vec![Some(m.array(y).through_softmax(g, &last))],
        LogSoftmax => vec![Some(g - m.array(y).apply(UnaryOp::Exp) * g.sum(&last))],
        LabelLosses { ignored } => {
            let labels = m.array(&x[1]);
            let skipped =
                labels.equal(m.result(m.cx.fill(DType::Int64, &[], Number::Int(ignored).into())));
            let classes = m.positions(x[0].shape()[y.rank()], 0);
            vec![Some(labels.expand(-1).equal(classes).pick(skipped.pick(0.0, -g).expand(-1), 0.0))]
        }
        Normalize { affine, center, eps } => {
            normalization(m, &x[0], optional(affine, &x[1..]), center, eps, g)
        }
        Attention { causal, scale } => attention::rule(m, x, causal, scale, g),
        QuantizedMatmul(format) => quantized::rule(m, format, x, g),
        Convolve { windows, groups } => convolution::rule(m, x, windows, groups, g),
        Pool { pooling, windows } => vec![Some(pool(m, pooling, &x[0], windows, g))],
        Unpool { windows } => {
            vec![None, Some(at_maxima(m, &x[0], windows, g).reshape(x[1].shape()))]
        }
        Unfold { windows, .. } => vec![Some(fold(g, windows))],
        Fold { windows } => vec![Some(unfold(g, windows, 0.0))],
        _ => unreachable!("{primitive:?} gives no float that depends on a float"),
    }
}

fn normalization<'a>(
    m: &'a Algebra<'a>,
    x: &Array,
    [weight, bias]: [Option<&Array>; 2],
    center: bool,
    eps: f64,
    g: Term<'a>,
) -> Cotangents<'a> {
    let (last, values) = (x.rank() - 1, m.array(x));
    let mean = |term: Term<'a>| term.sum(&[last]) / x.shape()[last] as f64;
    let centered = |term: Term<'a>| if center { term - mean(term) } else { term };
    let unit = m.result(m.cx.normalize(m.dtype, x, [None; 2], center, eps));
    // The divisor `d` comes from `mean(unit * x) = (d * d - eps) / d`, since squares could overflow.
    // Centred units add up to zero, so any one element can stand for the mean of `x`.
    let offsets = if center { values - values.narrow(last, 0, 1) } else { values };
    let half = (unit * (offsets * (0.5 / x.shape()[last] as f64))).sum(&[last]);
    let factor = 1.0 / (half + half.combine(BinaryOp::Hypot, eps.sqrt()));
    let weighted = weight.map_or(g, |weight| g * m.array(weight));
    let of_x = (centered(weighted) - unit * mean(weighted * unit)) * factor;
    let over_rows =
        |term: Term<'a>| term.sum(&Dims::from_iter(0..last)).reshape(&x.shape()[last..]);
    let affine = [weight.map(|_| over_rows(g * unit)), bias.map(|_| over_rows(g))];
    [of_x].into_iter().chain(affine.into_iter().flatten()).map(Some).collect()
}

fn pool<'a>(
    m: &'a Algebra<'a>,
    pooling: Pooling,
    x: &Array,
    windows: [Window; 2],
    g: Term<'a>,
) -> Term<'a> {
    if pooling == Pooling::Max {
        // The first of equal elements takes it all, as in PyTorch.
        return g.then(|cx, g| cx.unpool(m.dtype, [x, g], windows));
    }
    let ((planes, image), [down, across]) = (x.shape().split_at(x.rank() - 2), windows);
    let (taps, places) = (down.taps.saturating_mul(across.taps), down.output * across.output);
    // An image of ones gives each window's weight, times the number of its real elements.
    let ones = m.full(image, 1.0);
    let means = ones
        .then(|cx, ones| cx.pool(pooling, m.dtype, ones, windows, &[down.output, across.output]));
    let weights = means.reshape(&[1, places]) / unfold(ones, windows, 0.0).sum(&[0]);
    let shares = g.reshape(&[planes, &[1, places]].concat()) * weights;
    fold(shares.broadcast(&[planes, &[taps, places]].concat()), windows)
}

/// The element of `values` that lies where each window of `x` has its first greatest.
fn at_maxima<'a>(
    m: &'a Algebra<'a>,
    x: &Array,
    windows: [Window; 2],
    values: Term<'a>,
) -> Term<'a> {
    let (planes, [down, across]) = (&x.shape()[..x.rank() - 2], windows);
    let one_tap = [planes, &[1, down.output * across.output]].concat();
    // Padding must lose even to minus infinity.
    let lowest = if m.dtype == DType::Float32 { f32::MIN.into() } else { f64::MIN };
    let first = unfold(m.array(x).combine(BinaryOp::Maximum, lowest), windows, f64::NEG_INFINITY)
        .then(|cx, all| cx.arg_reduce(Extremum::Max, all, &[planes.len()], &one_tap));
    let is_first = first.equal(m.positions(down.taps.saturating_mul(across.taps), 1));
    is_first.pick(unfold(values, windows, 0.0), 0.0).sum(&[planes.len()])
}
