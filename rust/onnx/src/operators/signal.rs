//! Fourier transforms, whose complex numbers are pairs on a last axis, and their windows and filters.

use std::f64::consts::TAU;

use tenure_ir::{DType, Result, Tuple, ensure, shape};
use tenure_memory::Array;
use tenure_ops::views::{at, moved, sliding};
use tenure_ops::{Context, complex, fourier, manipulation};

use crate::file::tensors::dtype;
use crate::lower::op::Op;
use crate::lower::operator::{Operator, one};

const WINDOW: &str = "output_datatype periodic";

pub(super) const OPERATORS: &[Operator] = &[
    one("DFT", "x??", "inverse onesided", |op| {
        precisely(op, &|cx, x| {
            let axis = shape::axis(op.integer(2)?.unwrap_or(-2), x.rank())?;
            transform(cx, x, (op.integer(1)?, axis), [op.flag("inverse"), op.flag("onesided")])
        })
    }),
    one("STFT", "xx??", "onesided", short_time),
    one("HannWindow", "x", WINDOW, |op| window(op, &[0.5, -0.5])),
    one("BlackmanWindow", "x", WINDOW, |op| window(op, &[0.42, -0.5, 0.08])),
    one("HammingWindow", "x", "alpha beta output_datatype periodic", |op| {
        let alpha = if op.opset < 29 { 25.0 / 46.0 } else { 0.54 };
        window(op, &[op.float("alpha", alpha), -op.float("beta", 1.0 - alpha)])
    }),
    one("MelWeightMatrix", "xxxxx", "output_datatype", mel_filters),
];

/// Computes a forward transform in `float64`. Models take the phase of a faint bin as `atan(imag / real)`, and in `float32`
/// both parts can cancel to nothing.
fn precisely(op: &Op, steps: &dyn Fn(Context, &Array) -> Result<Array>) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let dtype = if op.flag("inverse") { x.dtype().widened() } else { DType::Float64 };
    cx.cast(&steps(cx, &cx.cast(&x, dtype)?)?, x.dtype())
}

fn transform(
    cx: Context,
    x: &Array,
    (len, axis): (Option<i64>, usize),
    [is_inverse, is_halved]: [bool; 2],
) -> Result<Array> {
    let last = x.rank() - 1;
    ensure!(
        axis < last && matches!(x.shape()[last], 1 | 2),
        Shape,
        "it cannot transform axis {axis} of {}",
        Tuple(x.shape())
    );
    let real = at(x, last, 0);
    let z = if x.shape()[last] == 1 {
        real
    } else {
        complex::complex(cx, (&real).into(), (&at(x, last, 1)).into())?
    };
    let function = [[fourier::fft, fourier::rfft], [fourier::ifft, fourier::irfft]]
        [usize::from(is_inverse)][usize::from(is_halved)];
    let y = function(cx, &z, len, axis as i32, "backward")?;
    if y.dtype().is_complex() { Ok(y.pairs()) } else { manipulation::stack(cx, &[y], -1) }
}

fn short_time(op: &Op) -> Result<Array> {
    let (step, window) = (op.integer(1)?.unwrap_or(0), op.maybe(2)?);
    let len = op.integer(3)?.or(window.as_ref().map(|window| window.size() as i64)).unwrap_or(0);
    precisely(op, &|cx, x| {
        let x = if x.rank() == 2 {
            manipulation::stack(cx, std::slice::from_ref(x), -1)?
        } else {
            x.clone()
        };
        let fits = x.rank() == 3 && step > 0 && (1..=x.shape()[1] as i64).contains(&len);
        ensure!(fits, Shape, "frames of {len} every {step} do not suit {}", Tuple(x.shape()));
        let frames = window
            .iter()
            .try_fold(sliding(&x, 1, [len as usize, step as usize, 1])?, |x, window| {
                cx.mul(&x, window)
            })?;
        transform(cx, &moved(&frames, 3, 2), (None, 2), [false, op.int("onesided", 1) != 0])
    })
}

/// A sum of cosines with these `weights`.
fn window(op: &Op, weights: &[f64]) -> Result<Array> {
    let len = shape::from_sizes(&[op.integer(0)?.unwrap_or(0)])?[0];
    let period = len as f64 - if op.int("periodic", 1) != 0 { 0.0 } else { 1.0 };
    let at = |n: usize| {
        (0..)
            .zip(weights)
            .map(|(k, weight)| weight * (TAU * f64::from(k) * n as f64 / period).cos())
            .sum::<f64>()
    };
    op.cx.cast(
        &op.cx.table(DType::Float64, &[len], (0..len).map(at))?,
        dtype(op.int("output_datatype", 1))?,
    )
}

fn mel_filters(op: &Op) -> Result<Array> {
    let [bands, len, rate] =
        [0, 1, 2].map(|n| Ok(shape::from_sizes(&[op.integer(n)?.unwrap_or(0)])?[0]));
    let [low, high] = [3, 4].map(|n| {
        Ok(op.floats_of(op.peek(n)?)?.iter().map(|hertz| (hertz / 700.0).ln_1p()).sum::<f64>())
    });
    let (bands, len, rate, low, high): (usize, usize, usize, f64, f64) =
        (bands?, len?, rate?, low?, high?);
    let edge = |n: usize| {
        let hertz = 700.0 * (low + n as f64 * (high - low) / (bands as f64 + 2.0)).exp_m1();
        ((len as f64 + 1.0) * hertz / rate as f64).floor()
    };
    let weight = |bin: f64, band: usize| match [edge(band), edge(band + 1), edge(band + 2)] {
        [_, peak, _] if bin == peak => 1.0,
        [start, peak, _] if (start..peak).contains(&bin) => (bin - start) / (peak - start),
        [_, peak, end] if (peak..end).contains(&bin) => (end - bin) / (end - peak),
        _ => 0.0,
    };
    let weights =
        (0..=len / 2).flat_map(|bin| (0..bands).map(move |band| weight(bin as f64, band)));
    op.cx.cast(
        &op.cx.table(
            DType::Float64,
            &[len / 2 + 1, bands],
            weights.take(if bands == 0 { 0 } else { usize::MAX }),
        )?,
        dtype(op.int("output_datatype", 1))?,
    )
}
