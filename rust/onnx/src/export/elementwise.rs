//! Elementwise operations, which are lowered to their primitives, so that only those need rules.

use rustc_hash::FxHashMap;
use tenure_graph::Invocation;
use tenure_ir::{BinaryOp, CompareOp, DType, Device, Layout, MapOp, Result, UnaryOp};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_ops::catalogue::FAMILIES;
use tenure_plan::{Builder, Input, Kind, Role};

use super::arguments::{Argument, Arguments, refusal};
use super::formula;
use super::nodes::{Named, Writer};
use super::rule::wide;

pub(super) fn is_elementwise(name: &str) -> bool {
    let families = FAMILIES
        .iter()
        .filter(|of| ["activations", "arithmetic", "bitwise", "logic", "maths"].contains(&of.name));
    let others = [
        "glu",
        "allclose",
        "array_equal",
        "nextafter",
        "spacing",
        "bitwise_left_shift",
        "bitwise_right_shift",
    ];
    !others.contains(&name)
        && families.flat_map(|of| of.operations).any(|operation| operation.name() == name)
}

pub(super) fn write(out: &mut Writer, call: &Invocation, operands: &[Named]) -> Result<String> {
    if !call.integers.is_empty() {
        return Err(refusal("with a computed setting"));
    }
    let (builder, single) =
        (Builder::without_values(out.allocator.pool()), Layout::contiguous(&[])?);
    let leaf = |x: &Named| {
        builder.leaf(&Array::placeholder(0, x.dtype, Device::Cpu, single.clone()), Role::Plain)
    };
    let leaves = Vec::from_iter(operands.iter().map(leaf));
    let result = call.evaluate(Context::planning(&builder), &leaves)?.remove(0);
    // Each buffer's name, with a bit for each operand whose shape it has taken on.
    let mut known = FxHashMap::default();
    known.extend(
        leaves
            .iter()
            .zip(operands)
            .enumerate()
            .map(|(n, (leaf, x))| (leaf.buffer(), (x.name.clone(), 1u32 << n))),
    );
    let mut find = |out: &mut Writer, x: &Array, made: Option<(String, u32)>| {
        let constant =
            || (out.weight("literal", builder.value_of(x).expect("it has no producer")), 0);
        known.entry(x.buffer()).or_insert_with(|| made.unwrap_or_else(constant)).clone()
    };
    let instructions = builder.list().instructions().to_vec();
    // The others check values, or tell gradients where to stop.
    for instruction in &instructions {
        let (mut arguments, mut seen) = (Arguments::default(), 0);
        let (op, dtype) = match (&instruction.kind, instruction.inputs.first()) {
            (&Kind::Map(op, dtype), _) => (op, dtype),
            (_, Some(Input::View(x))) => (MapOp::Copy, x.dtype()),
            _ => return Err(refusal("in this form")),
        };
        let (text, working) = formula_of(op, dtype)?;
        for (n, (letter, input)) in ["a", "b", "c"].into_iter().zip(&instruction.inputs).enumerate()
        {
            let dtype = op.reads(n, dtype).0;
            let name = match input {
                &Input::Number(number) => out.scalar(dtype, number)?,
                Input::View(x) => {
                    let (name, shapes) = find(out, x, None);
                    seen |= shapes;
                    out.cast(name, Some(x.dtype()), dtype)?
                }
            };
            arguments.add(letter, Argument::Arrays(vec![Named { name, dtype, rank: 0 }]));
        }
        let name = formula::write(out, &arguments, working, &text)?.remove(0);
        let name = out.cast(name, Some(op.result(working)), op.result(dtype))?;
        for buffer in instruction.results.clone() {
            find(out, &builder.list().whole(buffer).clone(), Some((name.clone(), seen)));
        }
    }
    let (mut name, seen) = find(out, &result, None);
    for (_, x) in operands.iter().enumerate().filter(|(n, _)| seen >> n & 1 == 0) {
        let shape = out.node("Shape", vec![x.name.clone()], Vec::new(), 1)?.remove(0);
        name = out.node("Expand", vec![name, shape], Vec::new(), 1)?.remove(0);
    }
    Ok(name)
}

/// The formula of a primitive on `a`, `b` and `c`, and the dtype in which that computes.
fn formula_of(op: MapOp, dtype: DType) -> Result<(String, DType)> {
    let text = match op {
        MapOp::Copy => return Ok(("a".into(), dtype)),
        MapOp::Unary(UnaryOp::Invert) if dtype == DType::Bool => {
            return Ok(("Not(a)".into(), dtype));
        }
        MapOp::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
            if dtype == DType::Bool =>
        {
            return Ok((format!("{op:?}(a, b)"), dtype));
        }
        MapOp::Unary(op) => unary(op, dtype.is_float()),
        MapOp::Binary(op) => {
            binary(op, dtype.is_float()).ok_or_else(|| refusal("in this form"))?.into()
        }
        MapOp::Compare(CompareOp::Equal) => "Equal(a, b)".into(),
        MapOp::Compare(CompareOp::NotEqual) => "Not(Equal(a, b))".into(),
        MapOp::Compare(CompareOp::Less) => "Less(a, b)".into(),
        MapOp::Compare(CompareOp::LessEqual) => "LessOrEqual(a, b)".into(),
        MapOp::Select => "Where(?a, b, c)".into(),
    };
    Ok((text, wide(dtype)?))
}

fn unary(op: UnaryOp, is_float: bool) -> String {
    use UnaryOp::*;
    match op {
        Floor | Ceil | Trunc | Round if !is_float => "a",
        Relu if !is_float => "Max(a, 0)",
        Negative => "Neg(a)",
        Silu => "Mul(a, Sigmoid(a))",
        GeluTanh => "Gelu<approximate='tanh>(a)",
        Invert => "BitwiseNot(a)",
        Trunc => "Where(Less(a, 0), Ceil(a), Floor(a))",
        Expm1 => "t = Tanh(Mul(a, 0.5)); Where(Less(Abs(a), 0.5), Div(Add(t, t), Sub(1, t)), Sub(Exp(a), 1))",
        Log1p => "u = Add(a, 1); l = Log(u); Where(Equal(u, 1), a, Where(Less(a, 1), Mul(l, Div(a, Sub(u, 1))), l))",
        Log2 => "Div(Log(a), Log(2))",
        Log10 => "Div(Log(a), Log(10))",
        same => return format!("{same:?}(a)"),
    }
    .into()
}

macro_rules! with_remainder {
    ($result:literal) => {
        concat!("m = Mod<fmod=1>(a, b); is_off = And(?m, Xor(Less(m, 0), Less(b, 0)));", $result)
    };
}

fn binary(op: BinaryOp, is_float: bool) -> Option<&'static str> {
    use BinaryOp::*;
    Some(match op {
        Add => "Add(a, b)",
        Subtract => "Sub(a, b)",
        Multiply => "Mul(a, b)",
        Divide => "Div(a, b)",
        FloorDivide if is_float => with_remainder!("Sub(Round(Div(Sub(a, m), b)), $is_off)"),
        Remainder if is_float => with_remainder!("Where(is_off, Add(m, b), m)"),
        // A divisor of 0 gives 0, where a runtime would fail.
        FloorDivide => "d = Where(?b, b, 1); q = Div(a, d); Where(?b, Sub(q, $And(?Mod(a, d), Xor(Less(a, 0), Less(d, 0)))), 0)",
        Remainder => "Mod(a, Where(?b, b, 1))",
        Power => "Pow(a, b)",
        Maximum => "Max(a, b)",
        Minimum => "Min(a, b)",
        And => "BitwiseAnd(a, b)",
        Or => "BitwiseOr(a, b)",
        Xor => "BitwiseXor(a, b)",
        Atan2 => {
            "t = Where(?a, Atan(Div(a, b)), a); half = Where(Less(Add(a, Div(1, a)), 0), -3.141592653589793, 3.141592653589793);
             Where(Less(Add(b, Div(1, b)), 0), Add(t, half), t)"
        }
        CopySign => "Mul(Abs(a), Where(Less(Add(b, Div(1, b)), 0), -1, 1))",
        Hypot => "m = Max(Abs(a), Abs(b)); q = Div(Min(Abs(a), Abs(b)), m); Where(?m, Mul(m, Sqrt(Add(Mul(q, q), 1))), m)",
        LogAddExp => "Add(Max(a, b), Log(Add(Exp(Neg(Abs(Sub(a, b)))), 1)))",
        LeftShift | RightShift | NextAfter | Chain => return None,
    })
}
