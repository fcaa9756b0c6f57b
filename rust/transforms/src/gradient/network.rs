//! Gradients of the primitives of neural networks. `g` is the cotangent of the result.

use tenure_ir::{
    BinaryOp, DType, Dims, Extremum, Number, Pooling, Primitive, ReduceOp, UnaryOp, Window,
    optional,
};
use tenure_memory::Array;
use tenure_ops::linalg;

use super::algebra::{Algebra, Cotangents, Term};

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
        Softmax => vec![Some(through_softmax(m.array(y), g, &last))],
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
        Attention { causal, scale } => attention(m, x, causal, scale, g),
        Convolve { windows, groups } => convolution(m, x, windows, groups, g),
        Pool { pooling, windows } => vec![Some(pool(m, pooling, &x[0], windows, g))],
        Unfold { windows, .. } => vec![Some(fold(g, windows))],
        Fold { windows } => vec![Some(unfold(g, windows, 0.0))],
        _ => unreachable!("{primitive:?} gives no float that depends on a float"),
    }
}

fn through_softmax<'a>(y: Term<'a>, g: Term<'a>, axes: &[usize]) -> Term<'a> {
    y * (g - (g * y).sum(axes))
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

/// The weights are computed again, all at once.
fn attention<'a>(
    m: &'a Algebra<'a>,
    x: &[Array],
    causal: bool,
    scale: f64,
    g: Term<'a>,
) -> Cotangents<'a> {
    let ([query, key, value], last) = ([0, 1, 2].map(|n| m.array(&x[n])), x[0].rank() - 1);
    let mut scores = query.with(key.t(), linalg::matmul) * scale;
    scores = match x.get(3) {
        Some(mask) if mask.dtype() == DType::Bool => m.array(mask).pick(scores, f64::NEG_INFINITY),
        Some(mask) => {
            let mask = m.array(mask);
            mask.equal(f64::NEG_INFINITY).pick(f64::NEG_INFINITY, scores + mask)
        }
        None => scores,
    };
    if causal {
        let [queries, keys] = [0, 1].map(|n| x[n].shape()[last - 1]);
        scores = m.positions(queries, 1).less(m.positions(keys, 0)).pick(f64::NEG_INFINITY, scores);
    }
    let softmax = |scores: Term<'a>| scores.then(|cx, scores| cx.softmax(m.dtype, scores));
    let weights = if x.len() > 3 {
        let blind =
            scores.reduce(ReduceOp::Extreme(Extremum::Max), &[last]).equal(f64::NEG_INFINITY);
        blind.pick(0.0, softmax(blind.pick(0.0, scores)))
    } else {
        softmax(scores)
    };
    let of_scores = through_softmax(weights, g.matmul(value.t()), &[last]);
    [
        of_scores.matmul(key) * scale,
        of_scores.t().matmul(query) * scale,
        weights.t().matmul(g),
        of_scores,
    ]
    .map(Some)
    .into()
}

fn unfold(x: Term, windows: [Window; 2], outside: f64) -> Term {
    x.then(|cx, x| cx.unfold(x, windows, outside))
}

fn fold(x: Term, windows: [Window; 2]) -> Term {
    x.then(|cx, x| cx.fold(x, windows))
}

fn convolution<'a>(
    m: &'a Algebra<'a>,
    x: &[Array],
    windows: [Window; 2],
    groups: usize,
    g: Term<'a>,
) -> Cotangents<'a> {
    let (planes, [down, across]) = (&x[0].shape()[..x[0].rank() - 2], windows);
    let images = planes[..planes.len() - 1].iter().product();
    let (taps, places) = (down.taps * across.taps, down.output * across.output);
    let (filters, depth) = (x[1].shape()[0] / groups, x[1].shape()[1] * taps);

    let g = g.reshape(&[images, groups, filters, places]);
    let columns = unfold(m.array(&x[0]), windows, 0.0).reshape(&[images, groups, depth, places]);
    let of_columns = m.array(&x[1]).reshape(&[groups, filters, depth]).t().matmul(g);
    vec![
        Some(fold(of_columns.reshape(&[planes, &[taps, places]].concat()), windows)),
        Some(g.matmul(columns.t()).sum(&[0]).reshape(x[1].shape())),
        Some(g.sum(&[0, 3]).reshape(&[groups * filters])),
    ]
}

fn pool<'a>(
    m: &'a Algebra<'a>,
    pooling: Pooling,
    x: &Array,
    windows: [Window; 2],
    g: Term<'a>,
) -> Term<'a> {
    let ((planes, image), [down, across]) = (x.shape().split_at(x.rank() - 2), windows);
    let (taps, places) = (down.taps.saturating_mul(across.taps), down.output * across.output);
    let one_tap = [planes, &[1, places]].concat();
    let g = g.reshape(&one_tap);
    let spread = match pooling {
        // The first of equal elements takes it all, as in PyTorch.
        Pooling::Max => {
            let first = |cx: tenure_ops::Context, all: &Array| {
                cx.arg_reduce(Extremum::Max, all, &[planes.len()], &one_tap)
            };
            // Padding must lose even to minus infinity.
            let lowest = if m.dtype == DType::Float32 { f32::MIN.into() } else { f64::MIN };
            let values = match down.padding + across.padding {
                0 => m.array(x),
                _ => m.array(x).combine(BinaryOp::Maximum, lowest),
            };
            unfold(values, windows, f64::NEG_INFINITY)
                .then(first)
                .equal(m.positions(taps, 1))
                .pick(g, 0.0)
        }
        // An image of ones gives each window's weight, times the number of its real elements.
        Pooling::Average { .. } => {
            let ones = m.full(image, 1.0);
            let means = ones.then(|cx, ones| {
                cx.pool(pooling, m.dtype, ones, windows, &[down.output, across.output])
            });
            let weights = means.reshape(&[1, places]) / unfold(ones, windows, 0.0).sum(&[0]);
            (g * weights).broadcast(&[planes, &[taps, places]].concat())
        }
    };
    fold(spread, windows)
}
