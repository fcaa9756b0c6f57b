//! Pooling over the last two axes: first down the rows of a window, which vectorises, then across.

use std::hint::select_unpredictable;

use bytemuck::cast_slice_mut;
use tenure_backend::Scratch;
use tenure_ir::{Layout, Pooling, Window, cancel};
use tenure_memory::Array;

use crate::access::element::{Element, with_element, with_float};
use crate::access::real::{Real, two_to};
use crate::access::source::elements;
use crate::access::strided::gather_run;
use crate::reduce::fold::{Fold, Max, Sum};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost, Split};

/// Pools `x`, which is contiguous, widened, and a float for an average, into the row-major `layout`.
pub fn pool<M: Mode>(
    mode: M,
    pooling: Pooling,
    x: &Array,
    windows: [Window; 2],
    layout: Layout,
) -> Outcome<M> {
    match pooling {
        Pooling::Max => {
            with_element!(x.dtype(), T => fold::<M, T, Max>(mode, x, windows, layout, |_, _| ()))
        }
        Pooling::Average { count_padding } => with_float!(x.dtype(), T => {
            fold::<M, T, Sum>(mode, x, windows, layout, |row, sums| {
                average(sums, row, elements(x), windows, count_padding);
            })
        }),
    }
}

/// The gradient of a max pooling of `x`: each of `g` goes to the first greatest element of its window,
/// or to its first NaN. Both are contiguous, and `float32` or `float64`.
pub fn unpool<M: Mode>(
    mode: M,
    [x, g]: [&Array; 2],
    windows: [Window; 2],
    layout: Layout,
) -> Outcome<M> {
    let [down, across] = windows;
    let (plane, places) = ((down.input * across.input).max(1), down.output * across.output);
    let taps = down.taps.min(down.input) * across.taps.min(across.input);
    let cost = Cost(200 + taps.saturating_mul(places).saturating_mul(600) / plane / 2);
    let split = Split { width: x.dtype().size(), unit: plane, cost, scratch: 0 };
    mode.fill(x.dtype(), layout, split, |start, out, _| {
        with_float!(x.dtype(), T => {
            for (n, out) in (start / plane..).zip(cast_slice_mut::<_, T>(out).chunks_mut(plane)) {
                route(out, &elements(x)[n * plane..][..plane], &elements(g)[n * places..][..places], windows);
            }
        })
    })
}

/// Does [`unpool`] for one plane.
fn route<T: Real>(out: &mut [T], image: &[T], g: &[T], [down, across]: [Window; 2]) {
    /// The windows of a row that are searched side by side.
    const STRIP: usize = 128;
    tasks::set_all(out, T::ZERO);
    if halves([down, across]) {
        return route_squares(out, image, g, [across.input, across.output]);
    }
    let (mut bests, mut places, mut line) = ([T::ZERO; STRIP], [0; STRIP], [T::ZERO; STRIP]);
    vectorize(
        #[inline(always)]
        |_| {
            for (y, strip) in (0..down.output)
                .flat_map(|y| tasks::parts(across.output, STRIP).map(move |strip| (y, strip)))
            {
                places[..strip.len()].fill(usize::MAX);
                let x_taps =
                    across.taps_inside(strip.end - 1).start..across.taps_inside(strip.start).end;
                for (y_tap, x_tap) in down
                    .taps_inside(y)
                    .flat_map(|y_tap| x_taps.clone().map(move |x_tap| (y_tap, x_tap)))
                {
                    cancel::poll(strip.len());
                    let inside = across.windows_inside(x_tap, strip.end);
                    let inside = inside.start.max(strip.start)..inside.end;
                    if inside.is_empty() {
                        continue;
                    }
                    let first = down.position(y, y_tap) * across.input
                        + across.position(inside.start, x_tap);
                    let (own, line) = (
                        inside.start - strip.start..inside.end - strip.start,
                        &mut line[..inside.len()],
                    );
                    gather_run(image, first, across.stride as isize, line);
                    for ((best, place), &x) in
                        bests[own.clone()].iter_mut().zip(&mut places[own]).zip(&*line)
                    {
                        let wins =
                            (*place == usize::MAX) | (!best.is_nan() & ((x > *best) | x.is_nan()));
                        // It is where the tap would lie in the first window, were there no padding.
                        let tap = first
                            .wrapping_sub(inside.start * across.stride)
                            .wrapping_add(across.padding);
                        (*best, *place) = (
                            select_unpredictable(wins, x, *best),
                            select_unpredictable(wins, tap, *place),
                        );
                    }
                }
                for (n, &tap) in strip.zip(&places).filter(|&(_, &tap)| tap != usize::MAX) {
                    let sum = &mut out[tap.wrapping_add(across.position(n, 0))];
                    *sum = *sum + g[y * across.output + n];
                }
            }
        },
    );
}

/// Whether the windows are squares of 2 that lie side by side, as most do.
fn halves(windows: [Window; 2]) -> bool {
    let is_pair = |w: &Window| (w.taps, w.stride, w.dilation, w.padding) == (2, 2, 1, 0);
    windows.iter().all(|w| is_pair(w) && w.output == w.input / 2 && w.output > 0)
}

/// Does [`route`] where the pooling [`halves`] an image of this `width`.
fn route_squares<T: Real>(out: &mut [T], image: &[T], g: &[T], [width, places]: [usize; 2]) {
    let bands = out.chunks_exact_mut(2 * width).zip(image.chunks_exact(2 * width));
    for ((out, band), g) in bands.zip(g.chunks_exact(places)) {
        tasks::in_runs(places, |run| {
            for (n, &g) in run.clone().zip(&g[run]) {
                // Choosing between floats would take a branch, so it chooses between places.
                let better = |first: usize, second: usize| {
                    let (a, b) = (band[first], band[second]);
                    select_unpredictable(!a.is_nan() & ((b > a) | b.is_nan()), second, first)
                };
                let [upper, lower] = [2 * n, width + 2 * n].map(|left| better(left, left + 1));
                out[better(upper, lower)] = T::ZERO + g;
            }
        });
        cancel::poll(width);
    }
}

/// Folds each window, and then hands each row of results to `finish`, with its number among
/// those of all planes.
fn fold<M: Mode, T: Element, F: Fold<T>>(
    mode: M,
    x: &Array,
    [down, across]: [Window; 2],
    layout: Layout,
    finish: impl Fn(usize, &mut [T]) + Sync,
) -> Outcome<M> {
    if layout.size() == 0 {
        return mode.build(x.dtype(), layout, Scratch::default, |_, _| Ok(()));
    }
    let (width, unit) = (size_of::<T>(), across.output);
    let cost = 1000 + 500 * across.taps + 100 * down.taps.min(down.input) * (across.input / unit);
    let split = Split { width, unit, cost: Cost(cost), scratch: across.input * width };
    // The windows between these have no tap in the padding.
    let start = across.windows_inside(0, unit).start;
    let end = across.windows_inside(across.taps - 1, unit).end.max(start);
    // Long rows do better in vectors.
    let folds_squares = halves([down, across]) && unit <= 32;

    mode.fill(x.dtype(), layout, split, |first, out, scratch| {
        let values = elements::<T>(x);
        let columns = &mut cast_slice_mut::<_, T>(scratch)[..across.input];
        for (row, out) in (first / unit..).zip(cast_slice_mut::<_, T>(out).chunks_mut(unit)) {
            let (plane, y) = (row / down.output, row % down.output);
            if folds_squares {
                let band = &values[(plane * down.input + 2 * y) * across.input..];
                fold_squares::<T, F>(out, band, &band[across.input..]);
                finish(row, out);
                continue;
            }
            tasks::set_all(columns, F::IDENTITY);
            for tap in down.taps_inside(y) {
                let line = plane * down.input + down.position(y, tap);
                cancel::poll(across.input);
                let line = &values[line * across.input..][..across.input];
                tasks::in_runs(line.len(), |run| F::rows(&mut columns[run.clone()], &line[run]));
            }
            for n in (0..start).chain(end..unit) {
                cancel::poll(across.taps.min(across.input));
                let taps = across.taps_inside(n).map(|tap| columns[across.position(n, tap)]);
                out[n] = taps.fold(F::IDENTITY, F::combine);
            }
            if start < end {
                let columns = &columns[across.position(start, 0)..];
                tasks::in_runs(end - start, |run| {
                    let columns = &columns[run.start * across.stride..];
                    fold_whole_windows::<T, F>(&mut out[start..][run], columns, across);
                });
            }
            finish(row, out);
        }
    })
}

/// Folds the squares of two short rows, in the order in which any other window is folded.
fn fold_squares<T: Element, F: Fold<T>>(out: &mut [T], upper: &[T], lower: &[T]) {
    let pair = |a, b| F::combine(F::combine(F::IDENTITY, a), b);
    cancel::poll(4 * out.len());
    for ((out, a), b) in out.iter_mut().zip(upper.chunks_exact(2)).zip(lower.chunks_exact(2)) {
        *out = pair(pair(a[0], b[0]), pair(a[1], b[1]));
    }
}

fn fold_whole_windows<T: Element, F: Fold<T>>(out: &mut [T], columns: &[T], across: Window) {
    #[inline(always)]
    fn combine<T: Element, F: Fold<T>>(out: &mut [T], taps: &[T], stride: usize) {
        let (last, out) = out.split_last_mut().expect("a window");
        *last = F::combine(*last, taps[out.len() * stride]);
        for (out, tap) in out.iter_mut().zip(taps.chunks_exact(stride)) {
            *out = F::combine(*out, tap[0]);
        }
    }
    out.fill(F::IDENTITY);
    vectorize(
        #[inline(always)]
        |_| {
            for taps in (0..across.taps).map(|tap| &columns[tap * across.dilation..]) {
                cancel::poll(out.len());
                // The usual strides vectorise once they are constants.
                match across.stride {
                    1 => combine::<T, F>(out, taps, 1),
                    2 => combine::<T, F>(out, taps, 2),
                    stride => combine::<T, F>(out, taps, stride),
                }
            }
        },
    );
}

/// Divides the sums of a `row` of windows over `values`, which have no dilation, by their sizes.
fn average<T: Real>(
    sums: &mut [T],
    row: usize,
    values: &[T],
    [down, across]: [Window; 2],
    count_padding: bool,
) {
    let (plane, y) = (row / down.output, row % down.output);
    let size = |window: Window, n: usize| {
        let Window { input, taps, stride, padding, .. } = window;
        let (low, high) = if count_padding { (0, 2 * padding) } else { (padding, padding) };
        T::of(((n * stride + taps).min(input + high) - (n * stride).max(low)) as i64 as f64)
    };
    let height = size(down, y);
    let mut any_lost = false;
    tasks::in_runs(sums.len(), |run| {
        for (n, sum) in run.clone().zip(&mut sums[run]) {
            any_lost |= sum.is_out_of_range();
            *sum = *sum / (height * size(across, n));
        }
    });
    if !any_lost {
        return;
    }
    // A sum may overflow where its mean does not.
    for (n, mean) in sums.iter_mut().enumerate().filter(|(_, mean)| mean.is_out_of_range()) {
        let mut shrunk = 0.0;
        for line in down.taps_inside(y).map(|tap| plane * down.input + down.position(y, tap)) {
            cancel::poll(across.taps.min(across.input));
            for tap in across.taps_inside(n) {
                let value = values[line * across.input + across.position(n, tap)];
                shrunk += value.to_f64() * two_to(-64);
            }
        }
        *mean = T::of(shrunk / (height * size(across, n)).to_f64() * two_to(64));
    }
}
