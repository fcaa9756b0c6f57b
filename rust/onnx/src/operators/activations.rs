//! Activations, alone and as other operators name them.

use tenure_ir::{Result, error, shape};
use tenure_memory::Array;
use tenure_ops::views::with_axis;
use tenure_ops::{Axes, Context, Operand, activations, arithmetic, maths, network, reduction};

use super::reduction::{log_of_powers, peak};
use crate::lower::op::{Op, Term, shaped};
use crate::lower::operator::{Operator, one};

pub(super) const OPERATORS: &[Operator] = &[
    one("Relu", "x", "", |op| activations::relu(op.cx, &op.x(0)?)),
    one("Sigmoid", "x", "", named),
    one("LeakyRelu", "x", "alpha", named),
    one("ThresholdedRelu", "x", "alpha", named),
    one("Elu", "x", "alpha", named),
    one("HardSigmoid", "x", "alpha beta", named),
    one("HardSwish", "x", "", named),
    one("Softplus", "x", "", named),
    one("Softsign", "x", "", named),
    one("Swish", "x", "alpha", |op| op.widely(&|cx, x| swish(cx, x, op.float("alpha", 1.0)))),
    one("SwiGLU", "xx", "alpha", |op| {
        op.widely(&|cx, x| cx.mul(&swish(cx, x, op.float("alpha", 1.0))?, &op.x(1)?))
    }),
    one("Gelu", "x", "approximate=none|tanh", |op| {
        activations::gelu(op.cx, &op.x(0)?, &op.text("approximate", "none"))
    }),
    one("GeGLU", "xx", "approximate=none|tanh", |op| {
        op.widely(&|cx, x| {
            cx.mul(&activations::gelu(cx, x, &op.text("approximate", "none"))?, &op.x(1)?)
        })
    }),
    one("Mish", "x", "", |op| {
        op.widely(&|cx, x| cx.mul(x, &maths::tanh(cx, &activate(cx, "Softplus", x, [None; 2])?)?))
    }),
    one("Celu", "x", "alpha", |op| {
        let alpha = op.float("alpha", 1.0);
        op.widely(&|cx, x| cx.mul(&activations::elu(cx, &cx.div(x, alpha)?, 1.0)?, alpha))
    }),
    one("Selu", "x", "alpha gamma", |op| {
        let (alpha, gamma) = (
            op.float("alpha", 1.673_263_192_176_818_8),
            op.float("gamma", 1.050_701_022_148_132_3),
        );
        op.widely(&|cx, x| cx.mul(&activations::elu(cx, x, alpha)?, gamma))
    }),
    one("PRelu", "xx", "", |op| {
        let (cx, x) = (op.cx, op.x(0)?);
        cx.pick(&cx.less(&x, 0)?, &cx.mul(&x, &op.x(1)?)?, &x)
    }),
    one("Shrink", "x", "bias lambd", |op| {
        let (bias, limit) = (op.float("bias", 0.0), op.float("lambd", 0.5));
        op.widely(&|cx, x| {
            cx.pick(
                &cx.less(x, -limit)?,
                &cx.add(x, bias)?,
                &cx.pick(&cx.less(limit, x)?, &cx.sub(x, bias)?, 0)?,
            )
        })
    }),
    one("Clip", "x??", "", clip),
    one("Softmax", "x", "axis", |op| softmax(op.cx, &op.x(0)?, op.axis(-1, op.peek(0)?.rank())?)),
    one("LogSoftmax", "x", "axis", |op| {
        op.widely(&|cx, x| log_softmax(cx, x, op.axis(-1, x.rank())?))
    }),
    one("Hardmax", "x", "axis", hardmax),
];

/// In 16 bits, each step rounds as the specification's does.
pub(super) fn softmax(cx: Context, x: &Array, axis: usize) -> Result<Array> {
    if x.dtype() == x.dtype().widened() || x.size() == 0 {
        return network::softmax(cx, x, axis as i32);
    }
    let axes = Axes(&[axis as i64]);
    let powers = maths::exp(cx, &cx.sub(x, &peak(cx, x, axes)?)?)?;
    cx.div(&powers, &reduction::sum(cx, &powers, Some(axes), true, None)?)
}

pub(super) fn log_softmax(cx: Context, x: &Array, axis: usize) -> Result<Array> {
    if x.size() == 0 {
        return Ok(x.clone());
    }
    let axes = Axes(&[axis as i64]);
    let shifted = cx.sub(x, &peak(cx, x, axes)?)?;
    cx.sub(&shifted, &log_of_powers(cx, &shifted, axes)?)
}

fn named(op: &Op) -> Result<Array> {
    op.widely(&|cx, x| {
        activate(cx, op.node.kind, x, [op.maybe_float("alpha"), op.maybe_float("beta")])
    })
}

/// How many of the settings `alpha` and `beta` an activation takes.
pub(super) fn settings_of(name: &str) -> usize {
    match &name.to_ascii_lowercase()[..] {
        "affine" | "scaledtanh" | "hardsigmoid" | "clip" => 2,
        "leakyrelu" | "thresholdedrelu" | "elu" => 1,
        _ => 0,
    }
}

pub(super) fn activate(
    cx: Context,
    name: &str,
    x: &Array,
    [alpha, beta]: [Option<f64>; 2],
) -> Result<Array> {
    let affine = |[a, b]: [f64; 2]| cx.add(&cx.mul(x, alpha.unwrap_or(a))?, beta.unwrap_or(b));
    let between = |x: &Array, low: f64, high: f64| cx.minimum(&cx.maximum(x, low)?, high);
    match &name.to_ascii_lowercase()[..] {
        "relu" => activations::relu(cx, x),
        "tanh" => maths::tanh(cx, x),
        "sigmoid" => activations::sigmoid(cx, x),
        "affine" => affine([1.0, 0.0]),
        "leakyrelu" => match alpha.unwrap_or(0.01f32.into()) {
            slope if slope > 0.0 && slope < 1.0 => cx.maximum(&cx.mul(x, slope)?, x),
            slope => activations::leaky_relu(cx, x, slope),
        },
        "thresholdedrelu" => cx.pick(&cx.less(alpha.unwrap_or(1.0), x)?, x, 0),
        "scaledtanh" => {
            cx.mul(&maths::tanh(cx, &cx.mul(x, beta.unwrap_or(1.0))?)?, alpha.unwrap_or(1.0))
        }
        "hardsigmoid" => between(&affine([0.2f32.into(), 0.5])?, 0.0, 1.0),
        "hardswish" => cx.mul(&between(&affine([1.0 / 6.0, 0.5])?, 0.0, 1.0)?, x),
        "clip" => between(x, alpha.unwrap_or(f64::NEG_INFINITY), beta.unwrap_or(f64::INFINITY)),
        "elu" => activations::elu(cx, x, alpha.unwrap_or(1.0)),
        "softsign" => cx.div(x, &cx.add(&arithmetic::abs(cx, x)?, 1)?),
        "softplus" => maths::logaddexp(cx, x.into(), 0.into()),
        _ => Err(error!(Argument, "there is no activation '{name}'")),
    }
}

pub(super) fn swish(cx: Context, x: &Array, alpha: f64) -> Result<Array> {
    if alpha == 1.0 {
        activations::silu(cx, x)
    } else {
        cx.mul(&activations::sigmoid(cx, &cx.mul(x, alpha)?)?, x)
    }
}

fn clip(op: &Op) -> Result<Array> {
    let limited = |x: Array, n: usize, limit: fn(Context, Operand, Operand) -> Result<Array>| {
        if !op.has(n) {
            return Ok(x);
        }
        let bound = match op.term_of(op.peek(n)?, shape::MAX_RANK)? {
            Term::Array(bound) => Term::Array(shaped(op.cx, &bound, &[])?),
            number => number,
        };
        limit(op.cx, (&x).into(), (&bound).into())
    };
    limited(limited(op.x(0)?, 1, arithmetic::maximum)?, 2, arithmetic::minimum)
}

fn hardmax(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let axis = op.axis(-1, x.rank())?;
    if x.size() == 0 {
        return Ok(x);
    }
    let first = reduction::argmax(cx, &x, Some(Axes(&[axis as i64])), true)?;
    cx.cast(&cx.equal(&first, &along(cx, x.shape()[axis], axis, x.rank())?)?, x.dtype())
}

/// The numbers from 0 up to `len`, on one `axis` of so many.
pub(super) fn along(cx: Context, len: usize, axis: usize, rank: usize) -> Result<Array> {
    (axis + 1..rank).try_fold(cx.count_to(len)?, |x, _| with_axis(&x, -1))
}
