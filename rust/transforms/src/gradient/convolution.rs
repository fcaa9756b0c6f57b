//! The gradient of a convolution. `g` is the cotangent of the result.
//!
//! In general it is two products with all the windows written out. Windows that are one step apart
//! overlap so much that there are cheaper ways.

use tenure_ir::Window;
use tenure_memory::Array;
use tenure_ops::{Axes, Pair, convolution, manipulation};

use super::algebra::{Algebra, Cotangents, Term};

pub(super) fn unfold(x: Term, windows: [Window; 2], outside: f64) -> Term {
    x.then(|cx, x| cx.unfold(x, windows, outside))
}

pub(super) fn fold(x: Term, windows: [Window; 2]) -> Term {
    x.then(|cx, x| cx.fold(x, windows))
}

/// The numbers of filters and of channels are those of one group.
#[derive(Clone, Copy)]
struct Sizes {
    windows: [Window; 2],
    images: usize,
    groups: usize,
    filters: usize,
    channels: usize,
    taps: usize,
    places: usize,
}

pub(super) fn rule<'a>(
    m: &'a Algebra<'a>,
    x: &[Array],
    windows: [Window; 2],
    groups: usize,
    g: Term<'a>,
) -> Cotangents<'a> {
    let (planes, [down, across]) = (&x[0].shape()[..x[0].rank() - 2], windows);
    let images = planes[..planes.len() - 1].iter().product();
    let (taps, places) = (down.taps * across.taps, down.output * across.output);
    let (filters, channels) = (x[1].shape()[0] / groups, x[1].shape()[1]);
    let sizes = Sizes { windows, images, groups, filters, channels, taps, places };
    let (input, depth) = (m.array(&x[0]), channels * taps);

    let rows = g.reshape(&[images, groups, filters, places]);
    let weights = m.array(&x[1]).reshape(&[groups, filters, depth]);
    let columns = || unfold(input, windows, 0.0).reshape(&[images, groups, depth, places]);
    let folded = |all: Term<'a>| fold(all.reshape(&[planes, &[taps, places]].concat()), windows);
    // Small images are laid side by side, or each would read all the weights and write a gradient.
    let (of_input, of_weights) = if images > 1 && places < filters {
        let joined =
            |x: Term<'a>, rows| x.permute(&[1, 2, 0, 3]).reshape(&[groups, rows, images * places]);
        let g = joined(rows, filters);
        let of_columns = weights.t().matmul(g).reshape(&[groups, depth, images, places]);
        (folded(of_columns.permute(&[2, 0, 1, 3])), g.matmul(joined(columns(), depth).t()))
    } else {
        let is_dense = |w: Window| w.stride == 1 && w.padding <= reach(w);
        let overlaps = taps > 1 && x[0].size() > 0 && x[1].size() > 0;
        let of_input = match overlaps && is_dense(down) && is_dense(across) {
            true => convolve_back(sizes, g, weights),
            false => folded(weights.t().matmul(rows)),
        };
        let of_weights = match overlaps && down.stride == 1 && reach(down) <= down.output {
            true => weights_by_row(sizes, input, rows),
            false => correlate(columns(), rows, filters < depth),
        };
        (of_input, of_weights)
    };
    vec![
        Some(of_input),
        Some(of_weights.reshape(x[1].shape())),
        Some(rows.sum(&[0, 3]).reshape(&[groups * filters])),
    ]
}

/// The distance from a window's first tap to its last.
fn reach(window: Window) -> usize {
    (window.taps - 1) * window.dilation
}

/// The sums of products of each row of `g` with each of `columns`, over all images. The right
/// operand of a product is copied, so it is the smaller of the two that is transposed.
fn correlate<'a>(columns: Term<'a>, g: Term<'a>, is_g_smaller: bool) -> Term<'a> {
    if is_g_smaller { columns.matmul(g.t()).sum(&[0]).t() } else { g.matmul(columns.t()).sum(&[0]) }
}

/// With strides of 1, the input's gradient is a convolution of `g` with the mirrored filters.
fn convolve_back<'a>(sizes: Sizes, g: Term<'a>, weights: Term<'a>) -> Term<'a> {
    let Sizes { windows, groups, filters, channels, taps, .. } = sizes;
    let mirrored = weights
        .reshape(&[groups, filters, channels, taps])
        .then(|cx, weights| manipulation::flip(cx, weights, Some(Axes(&[3]))))
        .permute(&[0, 2, 1, 3])
        .reshape(&[groups * channels, filters, windows[0].taps, windows[1].taps]);
    let padding = windows.map(|window| (reach(window) - window.padding) as i64);
    let dilation = windows.map(|window| window.dilation as i64);
    g.with(mirrored, |cx, g, mirrored| {
        let [stride, padding, dilation] = [&[1][..], &padding, &dilation].map(Pair);
        convolution::conv2d(cx, g, mirrored, None, stride, padding, dilation, groups as i32)
    })
}

/// With a stride of 1 downwards, the windows are written out across only. Each row of the filters
/// then reads the same copy, from further down.
fn weights_by_row<'a>(sizes: Sizes, input: Term<'a>, g: Term<'a>) -> Term<'a> {
    let Sizes { windows: [down, across], images, groups, filters, channels, places, .. } = sizes;
    let whole = Window { taps: 1, dilation: 1, output: down.output + reach(down), ..down };
    let depth = channels * across.taps;
    let lines = unfold(input, [whole, across], 0.0).reshape(&[
        images,
        groups,
        depth,
        whole.output * across.output,
    ]);
    let of_row = |tap: usize| {
        let columns = lines.narrow(3, tap * down.dilation * across.output, places);
        correlate(columns, g, filters < depth).reshape(&[groups, filters, channels, 1, across.taps])
    };
    let rows: Result<Vec<_>, _> = (0..down.taps).map(|tap| of_row(tap).finish()).collect();
    g.then(|cx, _| manipulation::concat(cx, &rows?, 3))
}
