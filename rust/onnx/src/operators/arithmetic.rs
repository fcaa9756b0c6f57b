//! Elementwise arithmetic, comparisons and casts.

use tenure_ir::{DType, Kind, Result};
use tenure_memory::Array;
use tenure_ops::{Context, Operand, activations, arithmetic, bitwise, logic, maths};

use crate::file::tensors::dtype;
use crate::lower::op::{Op, Term};
use crate::lower::operator::{Operator, one, values};

/// The entries for operators that are one operation each.
macro_rules! operators {
    ([$($unary:literal: $of_one:path),+] [$($binary:literal: $of_two:path),+] $($other:expr),+ $(,)?) => {
        &[
            $(one($unary, "x", "", |op| unary(op, $of_one)),)+
            $(one($binary, "xx", "", |op| binary(op, $of_two)),)+
            $($other),+
        ]
    };
}

pub(super) const OPERATORS: &[Operator] = operators!(
    [
        "Abs": arithmetic::abs, "Neg": arithmetic::negative, "Sign": arithmetic::sign,
        "Reciprocal": arithmetic::reciprocal, "Ceil": arithmetic::ceil, "Floor": arithmetic::floor,
        "Round": round, "Sqrt": maths::sqrt, "Exp": maths::exp, "Expm1": maths::expm1, "Log": maths::log,
        "Log1p": maths::log1p, "Sin": maths::sin, "Cos": maths::cos, "Tan": maths::tan, "Asin": maths::asin,
        "Acos": maths::acos, "Atan": maths::atan, "Sinh": maths::sinh, "Cosh": maths::cosh,
        "Tanh": maths::tanh, "Asinh": maths::asinh, "Acosh": maths::acosh, "Atanh": maths::atanh,
        "Erf": activations::erf, "Not": logic::logical_not, "BitwiseNot": bitwise::bitwise_invert
    ]
    [
        "Add": arithmetic::add, "Sub": arithmetic::sub, "Mul": arithmetic::mul, "Div": divide,
        "Equal": logic::equal, "Less": logic::less, "LessOrEqual": logic::less_equal,
        "Greater": logic::greater, "GreaterOrEqual": logic::greater_equal, "And": logic::logical_and,
        "Or": logic::logical_or, "Xor": logic::logical_xor, "BitwiseAnd": bitwise::bitwise_and,
        "BitwiseOr": bitwise::bitwise_or, "BitwiseXor": bitwise::bitwise_xor
    ]
    one("Pow", "xx", "", power),
    one("Mod", "xx", "fmod", modulo),
    one("BitShift", "xx", "direction=LEFT|RIGHT", |op| match &*op.text("direction", "") {
        "LEFT" => binary(op, bitwise::bitwise_left_shift),
        _ => binary(op, bitwise::bitwise_right_shift),
    }),
    one("Max", "x*", "", |op| folded(op, arithmetic::maximum)),
    one("Min", "x*", "", |op| folded(op, arithmetic::minimum)),
    one("Sum", "x*", "", |op| folded(op, arithmetic::add)),
    one("Mean", "x*", "", |op| op.cx.div(&folded(op, arithmetic::add)?, op.inputs.len() as i64)),
    one("IsNaN", "x", "", |op| logic::isnan(op.cx, &op.x(0)?)),
    one("IsInf", "x", "detect_negative detect_positive", is_infinite),
    one("Where", "xxx", "", choose),
    values("Cast", "x", "to saturate round_mode", |op| cast(op, dtype(op.int("to", 0))?)),
    values("CastLike", "xx", "saturate round_mode", |op| cast(op, op.peek(1)?.dtype())),
);

type Binary = fn(Context, Operand, Operand) -> Result<Array>;

fn unary(op: &Op, function: fn(Context, &Array) -> Result<Array>) -> Result<Array> {
    let x = op.x(0)?;
    op.cx.cast(&function(op.cx, &x)?, x.dtype())
}

fn round(cx: Context, x: &Array) -> Result<Array> {
    arithmetic::round(cx, x, 0)
}

fn binary(op: &Op, function: Binary) -> Result<Array> {
    let [a, b] = op.terms()?;
    function(op.cx, (&a).into(), (&b).into())
}

fn folded(op: &Op, function: Binary) -> Result<Array> {
    let first = if op.inputs.len() > 1 { binary(op, function)? } else { op.x(0)? };
    (2..op.inputs.len())
        .try_fold(first, |so_far, n| function(op.cx, (&so_far).into(), (&op.x(n)?).into()))
}

/// A quotient of integers is rounded towards zero.
fn divide(cx: Context, a: Operand, b: Operand) -> Result<Array> {
    if a.dtype().is_float() || b.dtype().is_float() {
        return cx.div(a, b);
    }
    let floor = arithmetic::floor_divide(cx, a, b)?;
    if floor.dtype().kind() != Kind::Signed {
        return Ok(floor);
    }
    let is_inexact = cx.not_equal(&cx.mul(&floor, b)?, a)?;
    cx.add(&floor, &cx.and(&is_inexact, &cx.less(&floor, 0)?)?)
}

fn power(op: &Op) -> Result<Array> {
    let (cx, x) = (op.cx, op.x(0)?);
    let exponent = op.term_of(op.peek(1)?, x.rank())?;
    let raised = match exponent {
        Term::Number(number) if number.to_f64() == 3.0 && x.dtype() == x.dtype().widened() => {
            cx.mul(&cx.mul(&x, &x)?, &x)?
        }
        // A negative power of an integer is a fraction, which is then lost.
        _ if !x.dtype().is_float() && !Operand::from(&exponent).dtype().is_float() => {
            let exponent = op.x(1)?;
            let whole = arithmetic::pow(
                cx,
                (&x).into(),
                (&cx.cast(&arithmetic::abs(cx, &exponent)?, x.dtype())?).into(),
            )?;
            let is_lost =
                cx.and(&cx.less(&exponent, 0)?, &cx.not_equal(&arithmetic::abs(cx, &x)?, 1)?)?;
            cx.pick(&is_lost, 0, &whole)?
        }
        _ => arithmetic::pow(cx, (&x).into(), (&exponent).into())?,
    };
    cx.cast(&raised, x.dtype())
}

fn modulo(op: &Op) -> Result<Array> {
    let (cx, a, b) = (op.cx, op.x(0)?, op.x(1)?);
    let remainder = |a: &Array, b: &Array| arithmetic::remainder(cx, a.into(), b.into());
    if !op.flag("fmod") {
        return remainder(&a, &b);
    }
    if a.dtype().is_float() {
        let size = remainder(&arithmetic::abs(cx, &a)?, &arithmetic::abs(cx, &b)?)?;
        return maths::copysign(cx, (&size).into(), (&a).into());
    }
    cx.sub(&a, &cx.mul(&divide(cx, (&a).into(), (&b).into())?, &b)?)
}

fn is_infinite(op: &Op) -> Result<Array> {
    let x = op.x(0)?;
    match ["detect_negative", "detect_positive"].map(|name| op.int(name, 1) != 0) {
        [true, true] => logic::isinf(op.cx, &x),
        [true, false] => logic::isneginf(op.cx, &x),
        [false, true] => logic::isposinf(op.cx, &x),
        [false, false] => op.cx.fill(DType::Bool, x.shape(), 0.into()),
    }
}

fn choose(op: &Op) -> Result<Array> {
    let (test, [a, b]) = (op.x(0)?, [op.peek(1)?, op.peek(2)?]);
    let dtype = a.dtype().promote(b.dtype());
    let (a, b) = (op.term_of(a, test.rank().max(b.rank()))?, op.term_of(b, test.rank())?);
    op.cx.select(dtype, &test, (&a).into(), (&b).into())
}

fn cast(op: &Op, dtype: DType) -> Result<Vec<crate::lower::value::Value>> {
    let x = op.peek(0)?;
    let is_computed = x.is_placeholder() && !op.machine.builder.is_fixed(x);
    let dtype = if op.machine.widens() && is_computed { dtype.widened() } else { dtype };
    Ok(vec![if x.dtype() == dtype {
        op.value(0).clone()
    } else {
        op.cx.cast(&op.x(0)?, dtype)?.into()
    }])
}
