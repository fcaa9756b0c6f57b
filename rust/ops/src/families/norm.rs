//! Vector norms whose powers neither overflow nor underflow.

use tenure_ir::{DType, Extremum, Number, ReduceOp, Result, ensure};
use tenure_memory::Array;

use super::arithmetic::{abs, div, mul, pow};
use super::logic::{greater, less, r#where};
use super::maths::sqrt;
use super::reduction::{Reduction, count_nonzero, max, min, sum};
use crate::{Axes, Context, Operand};

pub(super) fn vector_norm(
    cx: Context,
    x: &Array,
    axes: Option<Axes>,
    keep_dims: bool,
    ord: f64,
) -> Result<Array> {
    ensure!(!ord.is_nan(), Argument, "the order must not be NaN");
    if x.dtype().is_complex() {
        return vector_norm(cx, &abs(cx, x)?, axes, keep_dims, ord);
    }
    let over = Reduction::new(x, axes, keep_dims)?;
    let dtype = if x.dtype().is_float() { x.dtype() } else { DType::Float64 };
    if over.count == 0 && ord != f64::NEG_INFINITY {
        return cx.fill(dtype, &over.shape, float(if ord < 0.0 { f64::INFINITY } else { 0.0 }));
    }
    // Below order 1, a ratio too small for `float32` still has a power that matters.
    let x =
        &cx.cast(x, if ord != 0.0 && ord.abs() < 1.0 { DType::Float64 } else { dtype.widened() })?;
    let magnitudes = |op| over.of_steps(cx, (op, x.dtype()), x, |cx| abs(cx, x));
    let norm = match ord {
        0.0 => count_nonzero(cx, x, axes, true)?,
        1.0 => magnitudes(ReduceOp::Sum)?,
        2.0 => euclidean(cx, x, axes, &over)?,
        f64::INFINITY => magnitudes(ReduceOp::Extreme(Extremum::Max))?,
        f64::NEG_INFINITY if over.count > 0 => magnitudes(ReduceOp::Extreme(Extremum::Min))?,
        f64::NEG_INFINITY => min(cx, x, axes, true)?,
        _ => scaled(cx, x, axes, ord)?,
    };
    cx.reshape(&cx.cast(&norm, dtype)?, &over.shape)
}

/// Scaling takes three more passes, so it is done only if the plain sum of squares is in doubt.
/// A plan cannot look first; but it can widen `float32` as it sums, which leaves no doubt.
fn euclidean(cx: Context, x: &Array, axes: Option<Axes>, over: &Reduction) -> Result<Array> {
    let root = |x: &Array| {
        sqrt(
            cx,
            &over.of_steps(cx, (ReduceOp::Sum, x.dtype()), x, |cx| mul(cx, x.into(), x.into()))?,
        )
    };
    if !cx.can_peek() && x.dtype() == DType::Float32 {
        return root(&cx.cast(x, DType::Float64)?);
    }
    let plain = root(x)?;
    // Above this, the squares that underflowed are too small to matter.
    let least = if x.dtype() == DType::Float32 { 1e-12 } else { 1e-140 };
    let and_sound = |all: bool, norm: f64| all & (norm > least) & (norm < f64::INFINITY);
    let is_sound = match x.dtype() {
        DType::Float32 => cx
            .peek::<f32>(&plain)
            .map(|norms| norms.iter().map(|&norm| norm.into()).fold(true, and_sound)),
        _ => cx.peek::<f64>(&plain).map(|norms| norms.iter().copied().fold(true, and_sound)),
    };
    if is_sound == Some(true) {
        return Ok(plain);
    }
    let careful = cx.reshape(&scaled(cx, x, axes, 2.0)?, &over.shape)?;
    r#where(cx, &finite_above(cx, &plain, least)?, (&plain).into(), (&careful).into())
}

/// Divides by the magnitude whose power is greatest, so that every power is at most 1.
fn scaled(cx: Context, x: &Array, axes: Option<Axes>, ord: f64) -> Result<Array> {
    let magnitudes = abs(cx, x)?;
    let dominant = if ord > 0.0 { max } else { min }(cx, &magnitudes, axes, true)?;
    // Zero, infinity and NaN give the right answer unscaled.
    let scale = r#where(cx, &finite_above(cx, &dominant, 0.0)?, (&dominant).into(), float(1.0))?;
    let scale = cx.stop_gradient(&scale)?;
    let powers = pow(cx, (&div(cx, (&magnitudes).into(), (&scale).into())?).into(), float(ord))?;
    let root = pow(cx, (&sum(cx, &powers, axes, true, None)?).into(), float(ord.recip()))?;
    mul(cx, (&root).into(), (&scale).into())
}

fn finite_above(cx: Context, x: &Array, least: f64) -> Result<Array> {
    let finite = less(cx, x.into(), float(f64::INFINITY))?;
    cx.and(&finite, &greater(cx, x.into(), float(least))?)
}

fn float(value: f64) -> Operand<'static> {
    Number::Float(value).into()
}
