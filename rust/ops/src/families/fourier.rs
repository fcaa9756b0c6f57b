//! Discrete Fourier transforms, under NumPy's names.

use tenure_ir::Fourier::{self, Forward, FromReal, Inverse, ToReal};
use tenure_ir::{DType, Device, Dims, Number, Result, Tuple, ensure, error, shape};
use tenure_memory::Array;

use super::creation::float_dtype;
use super::patterns::roll;
use super::promotion::inexact;
use super::views::{narrow, swap_last};
use crate::operation::operations;
use crate::{Axes, Context, Sizes};

const PLANE: Axes = Axes(&[-2, -1]);

operations!(
    /// Gives the discrete Fourier transform along `axis`, of any length. With `n`, that axis is first
    /// cut, or padded with zeros, to so many elements.
    ///
    /// `norm` says which direction divides by the length: `"backward"` or `"forward"`. With `"ortho"`,
    /// each divides by its square root. `float32` and narrower floats give `complex64`, and integers
    /// give `complex128`.
    #[java(fft)]
    #[takes(complex)]
    pub fn fft(
        cx: Context,
        x: &Array,
        n: Option<i64>,
        #[default(-1)] axis: i32,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        line(cx, Forward, x, (n, axis), norm)
    }

    /// Undoes `fft`, whose parameters it has.
    #[java(fft)]
    #[takes(complex)]
    pub fn ifft(
        cx: Context,
        x: &Array,
        n: Option<i64>,
        #[default(-1)] axis: i32,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        line(cx, Inverse, x, (n, axis), norm)
    }

    /// Gives the first `n / 2 + 1` elements of the `fft` of a real array, in about half the time. The
    /// others are their conjugates.
    #[java(fft)]
    pub fn rfft(
        cx: Context,
        x: &Array,
        n: Option<i64>,
        #[default(-1)] axis: i32,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        line(cx, FromReal, x, (n, axis), norm)
    }

    /// Undoes `rfft`, and gives `n` real elements along `axis`. By default that is `2 * (m - 1)` for
    /// `m` complex ones, so a signal of odd length needs its `n`.
    #[java(fft)]
    #[takes(complex)]
    pub fn irfft(
        cx: Context,
        x: &Array,
        n: Option<i64>,
        #[default(-1)] axis: i32,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        line(cx, ToReal, x, (n, axis), norm)
    }

    /// Gives the real spectrum, of `n` elements, of a signal with Hermitian symmetry whose first half
    /// is `x`. `n` is as in `irfft`.
    #[java(fft)]
    #[takes(complex)]
    pub fn hfft(
        cx: Context,
        x: &Array,
        n: Option<i64>,
        #[default(-1)] axis: i32,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        line(cx, ToReal, &cx.conjugate(x)?, (n, axis), opposite(norm))
    }

    /// Undoes `hfft`.
    #[java(fft)]
    pub fn ihfft(
        cx: Context,
        x: &Array,
        n: Option<i64>,
        #[default(-1)] axis: i32,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        cx.conjugate(&line(cx, FromReal, x, (n, axis), opposite(norm))?)
    }

    /// Gives the `fft` along each of `axes`, by default all. With `sizes`, those axes are first cut or
    /// padded, and by default they are the last ones. A size of -1 leaves its axis as it is.
    #[java(fft)]
    #[takes(complex)]
    pub fn fftn(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, Forward, x, (sizes, axes), norm)
    }

    /// Undoes `fftn`, whose parameters it has.
    #[java(fft)]
    #[takes(complex)]
    pub fn ifftn(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, Inverse, x, (sizes, axes), norm)
    }

    /// As `fftn` for a real array, but halves the last of the `axes` as `rfft` does.
    #[java(fft)]
    pub fn rfftn(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, FromReal, x, (sizes, axes), norm)
    }

    /// Undoes `rfftn`. `sizes` are those of the real result, and the last is needed if it is odd.
    /// If the last is -1, it is as by default in `irfft`.
    #[java(fft)]
    #[takes(complex)]
    pub fn irfftn(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, ToReal, x, (sizes, axes), norm)
    }

    /// As `fftn`, by default along the last two axes.
    #[java(fft)]
    #[takes(complex)]
    pub fn fft2(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, Forward, x, (sizes, axes.or(Some(PLANE))), norm)
    }

    /// As `ifftn`, by default along the last two axes.
    #[java(fft)]
    #[takes(complex)]
    pub fn ifft2(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, Inverse, x, (sizes, axes.or(Some(PLANE))), norm)
    }

    /// As `rfftn`, by default along the last two axes.
    #[java(fft)]
    pub fn rfft2(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, FromReal, x, (sizes, axes.or(Some(PLANE))), norm)
    }

    /// As `irfftn`, by default along the last two axes.
    #[java(fft)]
    #[takes(complex)]
    pub fn irfft2(
        cx: Context,
        x: &Array,
        sizes: Option<Sizes>,
        axes: Option<Axes>,
        #[default("backward")] norm: &str,
    ) -> Result<Array> {
        transform(cx, ToReal, x, (sizes, axes.or(Some(PLANE))), norm)
    }

    /// Gives the frequency of each element of an `fft` of `n` samples that are `spacing` apart, as
    /// `float64` by default. Zero comes first, then the positive ones, and then the negative ones.
    #[java(fft)]
    pub fn fftfreq(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        #[default(1.0)] spacing: f64,
    ) -> Result<Array> {
        let (cx, len) = (cx.placed(device)?, length(n)?);
        let steps = cx.ramp(DType::Float64, len, Number::Float(0.0), Number::Float(1.0))?;
        cx.fused(&steps, |cx| {
            let cycles = cx.pick(&cx.less(&steps, n - n / 2)?, &steps, &cx.sub(&steps, n)?)?;
            frequencies(cx, &cycles, n, spacing, dtype)
        })
    }

    /// As `fftfreq`, for the `n / 2 + 1` elements of an `rfft`. None is negative.
    #[java(fft)]
    pub fn rfftfreq(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        n: i64,
        #[default(1.0)] spacing: f64,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        frequencies(cx, &cx.count_to(length(n)? / 2 + 1)?, n, spacing, dtype)
    }

    /// Moves the frequency zero from the start to the middle of `axes`, by default all.
    #[java(fft)]
    #[takes(complex)]
    pub fn fftshift(cx: Context, x: &Array, axes: Option<Axes>) -> Result<Array> {
        shifted(cx, x, axes, 1)
    }

    /// Undoes `fftshift`, which differs from it on an axis of odd length.
    #[java(fft)]
    #[takes(complex)]
    pub fn ifftshift(cx: Context, x: &Array, axes: Option<Axes>) -> Result<Array> {
        shifted(cx, x, axes, -1)
    }
);

fn line(
    cx: Context,
    kind: Fourier,
    x: &Array,
    (n, axis): (Option<i64>, i32),
    norm: &str,
) -> Result<Array> {
    n.map(length).transpose()?;
    let sizes = n.as_ref().map(|n| Sizes(std::slice::from_ref(n)));
    transform(cx, kind, x, (sizes, Some(Axes(&[axis.into()]))), norm)
}

fn transform(
    cx: Context,
    kind: Fourier,
    x: &Array,
    (sizes, axes): (Option<Sizes>, Option<Axes>),
    norm: &str,
) -> Result<Array> {
    let axes = match axes {
        Some(axes) => shape::axes(axes.0, x.rank())?,
        None => (x.rank().saturating_sub(sizes.map_or(usize::MAX, |sizes| sizes.0.len()))
            ..x.rank())
            .collect(),
    };
    if let Some(Sizes(sizes)) = sizes {
        ensure!(
            sizes.len() == axes.len(),
            Shape,
            "sizes {} do not match axes {}",
            Tuple(sizes),
            Tuple(&axes)
        );
    }
    let (dtype, is_real) = (inexact(x.dtype()).to_complex(), matches!(kind, FromReal | ToReal));
    let Some(&halved) = axes.last() else {
        ensure!(!is_real, Shape, "a real transform needs an axis");
        return cx.cast(x, dtype);
    };
    let (mut signal, mut x) = (Dims::from_slice(x.shape()), x.clone());
    for (n, &axis) in axes.iter().enumerate() {
        let (own, is_half) = (signal[axis] as i64, kind == ToReal && axis == halved);
        signal[axis] = length(match sizes.map(|sizes| sizes.0[n]) {
            None | Some(-1) if is_half => 2 * (own - 1),
            None | Some(-1) => own,
            Some(size) => size,
        })?;
        let (own, wanted) =
            (own as usize, if is_half { signal[axis] / 2 + 1 } else { signal[axis] });
        if own != wanted {
            x = cx.zero_padded(
                &narrow(&x, axis, 0, own.min(wanted)),
                axis,
                [0, wanted.saturating_sub(own)],
            )?;
        }
    }
    let count: f64 = axes.iter().map(|&axis| signal[axis] as f64).product();
    let scale = match (norm, matches!(kind, Inverse | ToReal)) {
        ("backward", false) | ("forward", true) => 1.0,
        ("backward" | "forward", _) => 1.0 / count,
        ("ortho", _) => 1.0 / count.sqrt(),
        _ => {
            return Err(error!(
                Argument,
                r#"norm must be "backward", "ortho" or "forward", not {norm:?}"#
            ));
        }
    };

    // The kernel halves the last axis alone.
    let last = x.rank() - 1;
    let partner = if is_real { halved } else { last };
    let swap = |x: Array| if partner == last { x } else { swap_last(&x, partner) };
    let mut axes = Dims::from_iter(axes.iter().map(|&n| {
        if n == partner {
            last
        } else if n == last {
            partner
        } else {
            n
        }
    }));
    axes.sort_unstable();
    signal.swap(partner, last);
    if kind == FromReal {
        signal[last] = signal[last] / 2 + 1;
    }
    signal.extend((kind != ToReal).then_some(2));
    let input = cx.dense(&swap(x), if kind == FromReal { dtype.to_real() } else { dtype })?;
    let result = cx.fourier((kind, &axes, scale), &input.into_pairs(), &signal)?;
    Ok(swap(if kind == ToReal { result } else { cx.complex_of(result)? }))
}

fn length(n: i64) -> Result<usize> {
    ensure!(n >= 1, Argument, "a transform needs a length of 1 or more, not {n}");
    Ok(n as usize)
}

/// The norm that scales a transform in the other direction alike.
fn opposite(norm: &str) -> &str {
    match norm {
        "backward" => "forward",
        "forward" => "backward",
        other => other,
    }
}

fn frequencies(
    cx: Context,
    cycles: &Array,
    n: i64,
    spacing: f64,
    dtype: Option<DType>,
) -> Result<Array> {
    ensure!(spacing != 0.0, Argument, "the spacing cannot be zero");
    cx.cast(
        &cx.mul(cycles, 1.0 / (n as f64 * spacing))?,
        float_dtype(dtype.or(Some(DType::Float64)))?,
    )
}

fn shifted(cx: Context, x: &Array, axes: Option<Axes>, direction: i64) -> Result<Array> {
    let axes = axes.map_or(Ok((0..x.rank()).collect()), |axes| shape::axes(axes.0, x.rank()))?;
    axes.into_iter().try_fold(x.clone(), |x, axis| {
        roll(cx, &x, direction * (x.shape()[axis] / 2) as i64, Some(axis as i32))
    })
}
