//! Windows, and the spectra of a signal's overlapping frames.
#![expect(clippy::too_many_arguments, reason = "the parameters are PyTorch's")]

use std::f64::consts::PI;

use tenure_ir::{DType, Device, Number, Result, Rule, Tuple, Window, ensure, error, shape};
use tenure_memory::Array;

use super::arithmetic::abs;
use super::creation::float_dtype;
use super::fourier::{fft, irfft, rfft};
use super::maths::cos;
use super::patterns::pad;
use super::promotion::inexact;
use super::views::{narrow, sliding, spread, swap_last, with_axis};
use crate::operation::operations;
use crate::{Axes, Context};

static COVERED: Rule = Rule {
    allowed: 1e-11..=f64::INFINITY,
    error: |_| {
        error!(
            Argument,
            "no window has any weight on some samples. Use a shorter hop. Without center, the first and last weights must not be zero either."
        )
    },
};

operations!(
    /// Makes Hann's window of `n` points, as `float64` by default. It is symmetric, as NumPy's is. A
    /// `periodic` one is the first `n` points of `n + 1`, as PyTorch's is, and suits spectra best.
    #[java(fft)]
    pub fn hanning(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        #[default(false)] periodic: bool,
    ) -> Result<Array> {
        window(cx.placed(device)?, dtype, (n, periodic), |cx, t| cosines(cx, t, [0.5, 0.5, 0.0]))
    }

    /// As `hanning`, for Hamming's window.
    #[java(fft)]
    pub fn hamming(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        #[default(false)] periodic: bool,
    ) -> Result<Array> {
        window(cx.placed(device)?, dtype, (n, periodic), |cx, t| cosines(cx, t, [0.54, 0.46, 0.0]))
    }

    /// As `hanning`, for Blackman's window.
    #[java(fft)]
    pub fn blackman(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        #[default(false)] periodic: bool,
    ) -> Result<Array> {
        window(cx.placed(device)?, dtype, (n, periodic), |cx, t| cosines(cx, t, [0.42, 0.5, 0.08]))
    }

    /// As `hanning`, for the triangular window.
    #[java(fft)]
    pub fn bartlett(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        #[default(false)] periodic: bool,
    ) -> Result<Array> {
        window(cx.placed(device)?, dtype, (n, periodic), |cx, t| cx.sub(1, &abs(cx, t)?))
    }

    /// As `hanning`, for Kaiser's window. A greater `beta`, up to 700, makes it narrower.
    #[java(fft)]
    pub fn kaiser(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        beta: f64,
        #[default(false)] periodic: bool,
    ) -> Result<Array> {
        ensure!(beta.abs() <= 700.0, Argument, "beta must be from -700 to 700, not {beta}");
        let (cx, len, peak) = (cx.placed(device)?, shape::from_sizes(&[n])?[0], bessel(beta));
        let span = (n - i64::from(!periodic)) as f64;
        let t = |i: usize| if len == 1 { 0.0 } else { (2.0 * i as f64 - span) / span };
        let values = (0..len).map(|i| bessel(beta * (1.0 - t(i) * t(i)).sqrt()) / peak);
        cx.cast(
            &cx.table(DType::Float64, &[len], values)?,
            float_dtype(dtype.or(Some(DType::Float64)))?,
        )
    }

    /// Gives the spectrum of each frame of `n` samples along the last axis, as PyTorch's `stft` does.
    /// The result is shaped `(..., frequencies, frames)`. A real signal has the frequencies of `rfft`.
    ///
    /// Frames start `hop` samples apart, by default `n / 4`. Each is multiplied by any `window`, which
    /// is centred in it if it is shorter. With `center`, the signal is first extended by `n / 2` at
    /// both ends, in a `pad_mode` of `pad`. `normalized` divides by the square root of `n`. The window
    /// is converted to the signal's dtype.
    #[java(fft)]
    #[takes(complex)]
    pub fn stft(
        cx: Context,
        x: &Array,
        n: i64,
        hop: Option<i64>,
        window: Option<&Array>,
        #[default(true)] center: bool,
        #[default("reflect")] pad_mode: &str,
        #[default(false)] normalized: bool,
    ) -> Result<Array> {
        let (last, [len, hop]) = (shape::axis(-1, x.rank())?, framing(n, hop)?);
        let mut signal = cx.cast(x, inexact(x.dtype()).widened())?;
        if center {
            let widths = [vec![0; 2 * last], vec![n / 2; 2]].concat();
            signal = pad(cx, &signal, Axes(&widths), pad_mode, Number::Int(0))?;
        }
        ensure!(
            len <= signal.shape()[last],
            Shape,
            "a frame of {n} does not fit a signal of shape {}",
            Tuple(x.shape())
        );
        let mut frames = sliding(&signal, last, [len, hop, 1])?;
        if let Some(window) = window {
            frames = cx.mul(&frames, &centred(cx, window, len, signal.dtype())?)?;
        }
        let transform = if x.dtype().is_complex() { fft } else { rfft };
        Ok(swap_last(&transform(cx, &frames, None, -1, norm(normalized))?, last))
    }

    /// Undoes the `stft` of a real signal, given the same `n`, `hop`, `window`, `center` and
    /// `normalized`. With a `length`, the signal is cut or padded to that.
    #[java(fft)]
    #[takes(complex)]
    pub fn istft(
        cx: Context,
        x: &Array,
        n: i64,
        hop: Option<i64>,
        window: Option<&Array>,
        #[default(true)] center: bool,
        #[default(false)] normalized: bool,
        length: Option<i64>,
    ) -> Result<Array> {
        let [len, hop] = framing(n, hop)?;
        let count = match *x.shape() {
            [.., bins, count @ (1..)] if bins == len / 2 + 1 => count,
            _ => {
                return Err(error!(
                    Shape,
                    "frames of {n} need a shape of (..., {}, frames), not {}",
                    n / 2 + 1,
                    Tuple(x.shape())
                ));
            }
        };
        let frames = irfft(cx, x, Some(n), -2, norm(normalized))?;
        let window = match window {
            Some(window) => centred(cx, window, len, frames.dtype())?,
            None => cx.fill(frames.dtype(), &[len], 1.into())?,
        };
        let (window, total) =
            (with_axis(&window, 1)?, (count - 1).saturating_mul(hop).saturating_add(len));
        let start = if center { len / 2 } else { 0 };
        let wanted =
            shape::from_sizes(length.as_slice())?.first().map_or(total - 2 * start, |&n| n);
        let overlapped = |frames: &Array| {
            let down = Window::UNIT;
            let sums = cx.fold(
                frames,
                [down, Window { input: total, taps: len, stride: hop, output: count, ..down }],
            )?;
            let sums =
                cx.reshape(&sums, &[&frames.shape()[..frames.rank() - 2], &[total]].concat())?;
            Ok(narrow(&sums, sums.rank() - 1, start, wanted.min(total - start)))
        };
        let weights: Result<Array> =
            overlapped(&spread(&cx.mul(&window, &window)?, &[len, count])?);
        let (weights, sums) = (weights?, overlapped(&cx.mul(&frames, &window)?)?);
        cx.check(&weights, &COVERED)?;
        cx.zero_padded(&cx.div(&sums, &weights)?, sums.rank() - 1, [0, wanted - weights.size()])
    }
);

/// The values of a function whose argument goes from -1 to 1.
fn window(
    cx: Context,
    dtype: Option<DType>,
    (n, periodic): (i64, bool),
    shape: impl FnOnce(Context, &Array) -> Result<Array>,
) -> Result<Array> {
    let (dtype, len) = (float_dtype(dtype.or(Some(DType::Float64)))?, shape::from_sizes(&[n])?[0]);
    if len == 1 {
        return cx.fill(dtype, &[1], 1.into());
    }
    let span = (n - i64::from(!periodic)) as f64;
    let steps = cx.ramp(DType::Float64, len, Number::Float(-span), Number::Float(2.0))?;
    cx.fused(&steps, |cx| cx.cast(&shape(cx, &cx.div(&steps, span)?)?, dtype))
}

/// `a + b cos(πt) + c cos(2πt)`.
fn cosines(cx: Context, t: &Array, [a, b, c]: [f64; 3]) -> Result<Array> {
    let wave = cos(cx, &cx.mul(t, PI)?)?;
    match c {
        0.0 => cx.add(&cx.mul(&wave, b)?, a),
        _ => cx.add(&cx.mul(&wave, &cx.add(&cx.mul(&wave, 2.0 * c)?, b)?)?, a - c),
    }
}

/// The modified Bessel function of the first kind and order 0, from its series.
fn bessel(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > sum * f64::EPSILON / 4.0 {
        term *= x * x / (4.0 * k * k);
        (sum, k) = (sum + term, k + 1.0);
    }
    sum
}

/// The length of a frame, and the distance from one to the next.
fn framing(n: i64, hop: Option<i64>) -> Result<[usize; 2]> {
    let hop = hop.unwrap_or((n / 4).max(1));
    let fits = [n, hop].iter().all(|size| (1..=i32::MAX.into()).contains(size));
    ensure!(fits, Argument, "a frame and a hop must each be 1 sample or more, not {n} and {hop}");
    Ok([n as usize, hop as usize])
}

/// A real `window` in the middle of a frame of `len` samples, with the precision of `dtype`.
fn centred(cx: Context, window: &Array, len: usize, dtype: DType) -> Result<Array> {
    let fits = window.rank() == 1 && window.size() <= len;
    ensure!(
        fits,
        Shape,
        "the window must be a vector of {len} or fewer, not shape {}",
        Tuple(window.shape())
    );
    let spare = len - window.size();
    cx.zero_padded(&cx.cast(window, dtype.to_real())?, 0, [spare / 2, spare - spare / 2])
}

fn norm(normalized: bool) -> &'static str {
    if normalized { "ortho" } else { "backward" }
}
