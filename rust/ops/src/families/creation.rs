//! Making arrays from nothing. Without a `device`, the catalogue makes them on the CPU.
#![expect(clippy::too_many_arguments, reason = "the parameters are NumPy's")]

use tenure_ir::{DType, Device, Number, Result, ensure, shape};
use tenure_memory::Array;

use super::arithmetic::{add, pow};
use super::linalg::diagonal;
use crate::operation::operations;
use crate::{Context, Sizes};

operations!(
    /// Makes an array of zeros, `float32` by default.
    #[java(function)]
    #[takes(complex)]
    pub fn zeros(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        shape: Sizes,
    ) -> Result<Array> {
        full(cx, device, dtype, shape, Number::Float(0.0))
    }

    /// Makes an array of ones, `float32` by default.
    #[java(function)]
    #[takes(complex)]
    pub fn ones(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        shape: Sizes,
    ) -> Result<Array> {
        full(cx, device, dtype, shape, Number::Float(1.0))
    }

    /// Makes an array whose elements are all `value`: by default `float32` from a floating-point
    /// number, and `int64` from an integer.
    #[java(function)]
    #[takes(complex)]
    pub fn full(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        shape: Sizes,
        value: Number,
    ) -> Result<Array> {
        cx.placed(device)?.fill(
            dtype.unwrap_or(default_dtype(value)),
            &shape::from_sizes(shape.0)?,
            value.into(),
        )
    }

    /// Makes an array of zeros with the shape, dtype and device of `x`.
    #[java(function)]
    #[takes(complex)]
    pub fn zeros_like(cx: Context, x: &Array) -> Result<Array> {
        full_like(cx, x, Number::Int(0))
    }

    /// Makes an array of ones with the shape, dtype and device of `x`.
    #[java(function)]
    #[takes(complex)]
    pub fn ones_like(cx: Context, x: &Array) -> Result<Array> {
        full_like(cx, x, Number::Int(1))
    }

    /// Makes an array with the shape, dtype and device of `x`, whose elements are all `value`.
    #[java(function)]
    #[takes(complex)]
    pub fn full_like(cx: Context, x: &Array, value: Number) -> Result<Array> {
        cx.fill(x.dtype(), x.shape(), value.into())
    }

    /// Counts from `start` up to, but not including, `stop`, in steps of `step`: by default as
    /// `float32` from floating-point numbers, and as `int64` from integers.
    #[java(function)]
    pub fn arange(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        #[default(0)] start: Number,
        stop: Number,
        #[default(1)] step: Number,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        ensure!(step.to_f64() != 0.0, Argument, "the step cannot be zero");
        if let (Number::Int(first), Number::Int(end), Number::Int(by)) = (start, stop, step) {
            let distance = (i128::from(end) - i128::from(first)) * i128::from(by.signum());
            let len = distance.max(0).unsigned_abs().div_ceil(by.unsigned_abs().into());
            return ramp(cx, dtype.unwrap_or(DType::Int64), len as usize, start, step);
        }
        let [first, end, by] = [start, stop, step].map(Number::to_f64);
        let steps = (end - first) / by;
        ensure!(
            steps.is_finite(),
            Argument,
            "cannot count from {start} to {stop} in steps of {step}"
        );
        // A step so large that `steps` vanishes still leaves room for the first element.
        let len = (steps.ceil() as usize).max((first != end && steps.is_sign_positive()).into());
        // NumPy repeats the distance between the first two elements, rounding error included.
        let [start, step] = [first, (first + by) - first].map(Number::Float);
        ramp(cx, dtype.unwrap_or(DType::Float32), len, start, step)
    }

    /// Makes `count` evenly spaced numbers from `start` to `stop`, as a float dtype that is
    /// `float32` by default. The last is `stop` itself, unless `endpoint` is false.
    #[java(function)]
    #[takes(complex)]
    pub fn linspace(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        start: f64,
        stop: f64,
        count: i64,
        endpoint: Option<bool>,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        if let Some(dtype) = dtype.filter(|dtype| dtype.is_complex()) {
            let real = linspace(cx, None, Some(dtype.to_real()), start, stop, count, endpoint)?;
            return cx.cast(&real, dtype);
        }
        let is_closed = endpoint.unwrap_or(true);
        let (dtype, len) = (float_dtype(dtype)?, shape::from_sizes(&[count])?[0]);
        let points = |dtype, start: f64, stop: f64| {
            let step = (stop - start) / len.saturating_sub(is_closed.into()).max(1) as f64;
            cx.ramp(dtype, len, Number::Float(start), Number::Float(step))
        };
        let points = if (stop - start).is_infinite() && start.is_finite() && stop.is_finite() {
            let halves = points(DType::Float64, start / 2.0, stop / 2.0)?;
            cx.cast(&add(cx, (&halves).into(), (&halves).into())?, dtype)?
        } else {
            points(dtype, start, stop)?
        };
        if len < 2 || !is_closed {
            return Ok(points);
        }
        let last = points.layout().narrow(0, len - 1, 1);
        cx.update(points, &last, Number::Float(stop).into())
    }

    /// Makes the powers of `base` whose exponents `linspace` would give, as a float dtype that is
    /// `float32` by default.
    #[java(function)]
    pub fn logspace(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        start: f64,
        stop: f64,
        count: i64,
        #[default(true)] endpoint: bool,
        #[default(10.0)] base: f64,
    ) -> Result<Array> {
        let (cx, dtype, wide) = (cx.placed(device)?, float_dtype(dtype)?, Some(DType::Float64));
        let exponents = linspace(cx, None, wide, start, stop, count, Some(endpoint))?;
        cx.cast(&pow(cx, base.into(), (&exponents).into())?, dtype)
    }

    /// Makes a matrix with ones on a diagonal and zeros elsewhere, `float32` by default. It is
    /// square unless `columns` is given. The diagonal is the main one, or lies `k` above it.
    #[java(function)]
    #[takes(complex)]
    pub fn eye(
        cx: Context,
        device: Option<Device>,
        dtype: Option<DType>,
        rows: i64,
        columns: Option<i64>,
        k: Option<i64>,
    ) -> Result<Array> {
        let cx = cx.placed(device)?;
        let matrix = zeros(cx, None, dtype, Sizes(&[rows, columns.unwrap_or(rows)]))?;
        let diagonal = diagonal(cx, &matrix, k.unwrap_or(0), 0, 1)?.layout().clone();
        cx.update(matrix, &diagonal, Number::Int(1).into())
    }
);

fn default_dtype(value: Number) -> DType {
    if value.dtype().is_float() { DType::Float32 } else { value.dtype() }
}

/// The dtype of a factory that makes floats alone.
pub(super) fn float_dtype(dtype: Option<DType>) -> Result<DType> {
    let dtype = dtype.unwrap_or(DType::Float32);
    ensure!(dtype.is_float(), DType, "the dtype must be a float, not {dtype}");
    Ok(dtype)
}

/// A ramp whose ends must fit `dtype`.
fn ramp(cx: Context, dtype: DType, len: usize, start: Number, step: Number) -> Result<Array> {
    if let Some(steps) = len.checked_sub(1) {
        start.check_fits(dtype)?;
        match (start, step) {
            (Number::Int(start), Number::Int(step)) => {
                Number::Int(start.wrapping_add(step.wrapping_mul(steps as i64)))
            }
            _ => Number::Float(start.to_f64() + step.to_f64() * steps as f64),
        }
        .check_fits(dtype)?;
    }
    cx.ramp(dtype, len, start, step)
}
