//! Recognising GELU and SiLU where they are written out, with their factors in any order.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use smallvec::SmallVec;
use tenure_ir::{BinaryOp, MapOp, UnaryOp};
use tenure_memory::Array;

use super::editor::{Editor, is_near, is_same, views};
use crate::emit::list::{Input, Instruction, Kind};

/// How many instructions back a product or a polynomial is followed.
const DEPTH: usize = 6;

/// The coefficients of the powers from 0 to 3.
type Cubic = [f64; 4];

pub(super) fn recognise(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let Kind::Map(MapOp::Binary(BinaryOp::Multiply | BinaryOp::Divide), dtype) = instruction.kind
    else {
        return None;
    };
    let shape = editor.result(instruction).layout().clone();
    // `x` may itself be a product, so each depth is tried in turn.
    (0..3).find_map(|depth| {
        let mut factors = SmallVec::new();
        let scale = gather(editor, instruction, depth, &mut factors)?;
        let [a, b] = &factors[..] else { return None };
        let (op, x) = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(x, gate)| Some((gated(editor, x, gate, scale)?, x)))?;
        let x = x.view(x.layout().reshape(&shape)?);
        (dtype.is_float() && x.dtype() == dtype)
            .then(|| editor.replace(instruction, Kind::Map(MapOp::Unary(op), dtype), views([x])))
    })
}

/// Adds the arrays that an instruction multiplies to `factors`, and gives the product of its numbers.
fn gather(
    editor: &Editor,
    instruction: &Instruction,
    depth: usize,
    factors: &mut SmallVec<[Array; 4]>,
) -> Option<f64> {
    let mut factor = |x: &Array| {
        let known = factors.len();
        let inner = editor.sole_producer(x).filter(|_| depth > 0);
        inner.and_then(|inner| gather(editor, inner, depth - 1, factors)).unwrap_or_else(|| {
            factors.truncate(known);
            factors.push(x.clone());
            1.0
        })
    };
    if let Some((x, scale)) = editor.scaling(instruction) {
        return Some(scale * factor(x));
    }
    let [a, b] = instruction.operands(BinaryOp::Multiply)?;
    Some(factor(a.view()?) * factor(b.view()?))
}

/// The function of `x` that `scale * x * gate` is.
fn gated(editor: &Editor, x: &Array, gate: &Array, scale: f64) -> Option<UnaryOp> {
    let matches = |argument: &Array, expected: Cubic| {
        let found = polynomial(editor, x, &Input::View(argument.clone()), DEPTH);
        found.is_some_and(|found| found.into_iter().zip(expected).all(|(a, b)| is_near(a, b)))
    };
    if let Some(argument) = editor.unary(gate, UnaryOp::Sigmoid) {
        return (scale == 1.0 && is_same(argument, x)).then_some(UnaryOp::Silu);
    }
    let (curve, one) = editor.with_number(editor.binary(gate, BinaryOp::Add)?)?;
    (scale == 0.5 && one == 1.0).then_some(())?;
    if let Some(argument) = editor.unary(curve, UnaryOp::Erf) {
        return matches(argument, [0.0, FRAC_1_SQRT_2, 0.0, 0.0]).then_some(UnaryOp::Gelu);
    }
    let slope = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
    matches(editor.unary(curve, UnaryOp::Tanh)?, [0.0, slope, 0.0, 0.044715 * slope])
        .then_some(UnaryOp::GeluTanh)
}

/// `input` as a polynomial in `x`.
fn polynomial(editor: &Editor, x: &Array, input: &Input, depth: usize) -> Option<Cubic> {
    if let Some(number) = editor.number(input) {
        return Some([number, 0.0, 0.0, 0.0]);
    }
    if is_same(input.view()?, x) {
        return Some([0.0, 1.0, 0.0, 0.0]);
    }
    let instruction = editor.producer(input.view()?)?;
    let Kind::Map(MapOp::Binary(op), _) = instruction.kind else { return None };
    let operand = |n: usize| polynomial(editor, x, &instruction.inputs[n], depth.checked_sub(1)?);
    let (a, b) = (operand(0)?, operand(1)?);
    match (op, b) {
        (BinaryOp::Add, _) => Some(std::array::from_fn(|n| a[n] + b[n])),
        (BinaryOp::Multiply, _) => product(a, b),
        (BinaryOp::Divide, [divisor, 0.0, 0.0, 0.0]) => Some(a.map(|term| term / divisor)),
        (BinaryOp::Power, [3.0, 0.0, 0.0, 0.0]) => product(product(a, a)?, a),
        _ => None,
    }
}

fn product(a: Cubic, b: Cubic) -> Option<Cubic> {
    let mut terms = [0.0; 7];
    (0..16).for_each(|n| terms[n / 4 + n % 4] += a[n / 4] * b[n % 4]);
    (terms[4..] == [0.0; 3]).then(|| [terms[0], terms[1], terms[2], terms[3]])
}
