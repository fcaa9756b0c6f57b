//! Derivatives of the elementwise primitives. `y` is the result, and `g` its cotangent.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LN_10};

use tenure_ir::{BinaryOp, MapOp, UnaryOp};
use tenure_memory::Array;
use tenure_plan::Input;

use super::algebra::{Algebra, Cotangents, Term};

/// The `inputs` and the `result` of an instruction, as [`rule`] takes them.
pub(super) fn terms<'a>(
    m: &'a Algebra<'a>,
    op: MapOp,
    inputs: &[Input],
    result: &Array,
) -> (Vec<Term<'a>>, Term<'a>) {
    let x = Vec::from_iter(inputs.iter().map(|input| m.operand(input.operand())));
    // A result in 16 bits has too few digits for a slope such as `1 - y * y`.
    let y = match (op, result.dtype() == m.dtype) {
        (MapOp::Unary(op), false) => x[0].apply(op),
        (MapOp::Binary(op), false) => x[0].combine(op, x[1]),
        _ => m.array(result),
    };
    (x, y)
}

pub(super) fn rule<'a>(op: MapOp, x: &[Term<'a>], y: Term<'a>, g: Term<'a>) -> Cotangents<'a> {
    match op {
        MapOp::Copy => vec![Some(g)],
        MapOp::Unary(UnaryOp::Negative) => vec![Some(-g)],
        MapOp::Unary(op) => vec![derivative(op, x[0], y).map(|slope| g * slope)],
        MapOp::Binary(op) => binary(op, x[0], x[1], y, g).into(),
        MapOp::Select => vec![None, Some(x[0].pick(g, 0.0)), Some(x[0].pick(0.0, g))],
        MapOp::Compare(_) => unreachable!("booleans have no cotangent"),
    }
}

/// `None` for a function that is constant wherever it has a derivative.
pub(super) fn derivative<'a>(op: UnaryOp, x: Term<'a>, y: Term<'a>) -> Option<Term<'a>> {
    use UnaryOp::*;
    // Unlike `s * (1 - s)`, this keeps its digits where `s` is nearly 1.
    let bell = |x: Term<'a>| x.apply(Sigmoid) * (-x).apply(Sigmoid);
    // Likewise `1 - x * x`.
    let one_less_square = || (1.0 - x) * (x + 1.0);
    Some(match op {
        Sign | Floor | Ceil | Trunc | Round => return None,
        Negative | Invert => {
            unreachable!("the one has a rule of its own, and the other takes no float")
        }
        Abs => x.apply(Sign),
        Relu => y.apply(Sign),
        Exp => y,
        Expm1 => x.apply(Exp),
        Log => 1.0 / x,
        Log1p => 1.0 / (x + 1.0),
        Log2 => LN_2.recip() / x,
        Log10 => LN_10.recip() / x,
        Sqrt => 0.5 / y,
        Tanh => 1.0 - y.square(),
        Sigmoid => y * (1.0 - y),
        Silu => x.apply(Sigmoid) + x * bell(x),
        Erf => (-x.square()).apply(Exp) * FRAC_2_SQRT_PI,
        Gelu => {
            let density = (x.square() * -0.5).apply(Exp) * (FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / 2.0);
            ((x * FRAC_1_SQRT_2).apply(Erf) + 1.0) * 0.5 + x * density
        }
        GeluTanh => {
            // Half of one plus a tanh is the sigmoid of twice its argument.
            let (scale, cubic) = (2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2, 0.044715);
            let inner = x * (x.square() * (scale * cubic) + scale);
            inner.apply(Sigmoid) + x * bell(inner) * (x.square() * (3.0 * scale * cubic) + scale)
        }
        Sin => x.apply(Cos),
        Cos => -x.apply(Sin),
        Tan => y.square() + 1.0,
        Asin => 1.0 / one_less_square().apply(Sqrt),
        Acos => -1.0 / one_less_square().apply(Sqrt),
        Atan => 1.0 / (x.square() + 1.0),
        Sinh => x.apply(Cosh),
        Cosh => x.apply(Sinh),
        Asinh => 1.0 / x.combine(BinaryOp::Hypot, 1.0),
        Acosh => 1.0 / ((x - 1.0).apply(Sqrt) * (x + 1.0).apply(Sqrt)),
        Atanh => 1.0 / one_less_square(),
    })
}

fn binary<'a>(
    op: BinaryOp,
    a: Term<'a>,
    b: Term<'a>,
    y: Term<'a>,
    g: Term<'a>,
) -> [Option<Term<'a>>; 2] {
    use BinaryOp::*;
    // Equal operands share, as in PyTorch.
    let unless_less = |a: Term<'a>, b: Term<'a>| a.less(b).pick(0.0, a.equal(b).pick(g * 0.5, g));
    match op {
        FloorDivide => return [None, None],
        CopySign => return [Some(g * (a.apply(UnaryOp::Sign) * y.apply(UnaryOp::Sign))), None],
        NextAfter => return [Some(g), None],
        And | Or | Xor | LeftShift | RightShift => unreachable!("integers have no cotangent"),
        Add => [g, g],
        Subtract => [g, -g],
        Multiply | Chain => [g * b, g * a],
        Divide => [g * (1.0 / b), -(g * (y / b))],
        Remainder => [g, -(g * a.combine(FloorDivide, b))],
        Power => {
            // As in PyTorch, the jump at zero to the power of zero has no slope.
            let base = a.equal(0.0).pick(b.equal(0.0).pick(1.0, a), a);
            [g * (b * a.combine(Power, b - 1.0)), g * (y * base.apply(UnaryOp::Log))]
        }
        Maximum => [unless_less(a, b), unless_less(b, a)],
        Minimum => [unless_less(b, a), unless_less(a, b)],
        Atan2 => {
            // A sum of squares would leave the range long before the slopes do.
            let radius = a.combine(Hypot, b);
            let slope = |side: Term<'a>| cosine(side, radius) * (1.0 / radius);
            [g * slope(b), -(g * slope(a))]
        }
        Hypot => {
            // If only the result has overflowed, half of it has not.
            let scale = y.equal(f64::INFINITY).pick(0.5, 1.0);
            let radius = (a * scale).combine(Hypot, b * scale);
            [a, b].map(|side| g * cosine(side * scale, radius))
        }
        LogAddExp => {
            // Equal infinities would give NaN as their difference.
            let lead = (a - b).unless_nan(a.equal(b).pick(0.0, f64::NAN));
            [g * lead.apply(UnaryOp::Sigmoid), g * (-lead).apply(UnaryOp::Sigmoid)]
        }
    }
    .map(Some)
}

/// `side / radius`, which is zero at the origin, and the sign of an infinite side.
fn cosine<'a>(side: Term<'a>, radius: Term<'a>) -> Term<'a> {
    let limit = radius.equal(radius).pick(side.apply(UnaryOp::Sign), f64::NAN);
    (side / radius).unless_nan(limit)
}
