//! The rules of reductions, statistics and products.

use tenure_ir::Result;

use super::arguments::{Arguments, refusal};
use super::rule::Work::{Computes, Searches};
use super::rule::{Rule, along, fixed, made, unsqueezed};

macro_rules! variance {
    ($result:literal) => {
        concat!(
            "d = Sub(x, ReduceMean(x, axes)); sums = ReduceSumSquare<keepdims=keep_dims>(d, axes);
             v = Div(sums, Max(Sub(Div($Size(d), $Size(sums)), correction), 0));",
            $result
        )
    };
}

pub(super) const RULES: &[Rule] = &[
    fixed(Computes, "sum", "ReduceSum<keepdims=keep_dims>(x, axes)"),
    fixed(Computes, "mean", "ReduceMean<keepdims=keep_dims>(x, axes)"),
    fixed(Computes, "prod", "ReduceProd<keepdims=keep_dims>(x, axes)"),
    fixed(Computes, "max", "ReduceMax<keepdims=keep_dims>(x, axes)"),
    fixed(Computes, "min", "ReduceMin<keepdims=keep_dims>(x, axes)"),
    fixed(
        Computes,
        "ptp",
        "Sub(ReduceMax<keepdims=keep_dims>(x, axes), ReduceMin<keepdims=keep_dims>(x, axes))",
    ),
    fixed(Computes, "count_nonzero any", "m = ?x; ReduceSum<keepdims=keep_dims>(#m, axes)"),
    fixed(Computes, "all", "#Equal(ReduceSum<keepdims=keep_dims>(#Not(?x), axes), 0)"),
    fixed(Computes, "logsumexp", "ReduceLogSumExp<keepdims=keep_dims>(x, axes)"),
    fixed(Computes, "variance", variance!("v")),
    fixed(Computes, "std", variance!("Sqrt(v)")),
    fixed(Computes, "nansum", "ReduceSum<keepdims=keep_dims>(Where(Equal(x, x), x, 0), axes)"),
    fixed(
        Computes,
        "nanmean",
        "m = Equal(x, x); Div(ReduceSum<keepdims=keep_dims>(Where(m, x, 0), axes), ReduceSum<keepdims=keep_dims>($m, axes))",
    ),
    made(Computes, "average", |call| {
        let rank = call.rank("x");
        let axis = call.axes("axes")?.first().copied().filter(|_| call.rank("weights") != rank);
        let weights = unsqueezed("weights", axis.into_iter().flat_map(|axis| 1..rank - axis));
        Ok(format!(
            "w = Expand({weights}, Shape(@x));
             Div(ReduceSum<keepdims=keep_dims>(Mul(x, w), axes), ReduceSum<keepdims=keep_dims>(w, axes))"
        ))
    }),
    made(Computes, "norm", |call| Ok(norm(call.float("ord"), "keep_dims", "axes"))),
    made(Computes, "normalize", |call| {
        Ok(format!("Div(x, Max({}, eps))", norm(call.float("p"), "1", "axis")))
    }),
    made(Computes, "cumulative_sum", |call| {
        let (start, axis) = along(call)?;
        let x = if call.flag("include_initial") {
            format!("Pad(v, [1, 0], _, [{axis}])")
        } else {
            "v".into()
        };
        Ok(format!("{start} CumSum({x}, #{axis})"))
    }),
    made(Computes, "diff", differences),
    fixed(Computes, "matmul", "MatMul(x, other)"),
    made(Computes, "einsum", einsum),
    fixed(Computes, "outer", "Mul(Reshape(x, [-1, 1]), Reshape(other, [1, -1]))"),
    made(Computes, "vecdot", |call| {
        let axis = call.integer("axis")?;
        if axis >= 0 && call.rank("x") != call.rank("other") {
            return Err(refusal("of two ranks, with an axis that counts from the first"));
        }
        Ok("ReduceSum<keepdims=0>(Mul(x, other), axis)".into())
    }),
    fixed(Computes, "det", "Det(x)"),
    made(Searches, "matmul_integer", |call| {
        let is_simple = call.rank("zero_point") == 0
            && call.rank("other_zero_point") == 0
            && call.rank("x") > 1
            && call.rank("other") == 2;
        Ok(match is_simple {
            true => "#MatMulInteger(@x, @other, @zero_point, @other_zero_point)",
            false => "MatMul(Add(x, Neg(zero_point)), Add(other, Neg(other_zero_point)))",
        }
        .into())
    }),
];

/// The norm of `x`, where `keeps` and `axes` are terms.
fn norm(order: Option<f64>, keeps: &str, axes: &str) -> String {
    let reduced = |kind: &str, x: &str| format!("Reduce{kind}<keepdims={keeps}>({x}, {axes})");
    match order.unwrap_or(2.0) {
        0.0 => reduced("Sum", "$Not(Equal(x, 0))"),
        1.0 => reduced("Sum", "Abs(x)"),
        2.0 => format!("Sqrt({})", reduced("Sum", "Mul(x, x)")),
        f64::INFINITY => reduced("Max", "Abs(x)"),
        f64::NEG_INFINITY => reduced("Min", "Abs(x)"),
        order => format!(
            "Pow({}, {:?})",
            reduced("Sum", &format!("Pow(Abs(x), {order:?})")),
            1.0 / order
        ),
    }
}

fn einsum(call: &Arguments) -> Result<String> {
    let text = call.text("subscripts");
    let terms = text.split("->").take(1).flat_map(|inputs| inputs.split(','));
    let open = terms.zip(call.arrays("operands")).filter(|(term, _)| term.contains("..."));
    let ranks =
        Vec::from_iter(open.map(|(term, x)| x.rank - term.matches(char::is_alphabetic).count()));
    if ranks.windows(2).any(|pair| pair[0] != pair[1]) {
        return Err(refusal("in which ... stands for different numbers of axes"));
    }
    if !text.chars().all(|c| c.is_ascii_graphic() || c == ' ') {
        return Err(refusal("with other letters than ASCII's"));
    }
    if text.contains(char::is_uppercase) && !text.contains("->") {
        return Err(refusal("with capitals and no ->"));
    }
    Ok("Einsum<equation=subscripts>(operands)".into())
}

fn differences(call: &Arguments) -> Result<String> {
    let order = call.integer("n")?;
    if call.has("prepend") || call.has("append") || call.is_bool("x") || order > 64 {
        return Err(refusal("of booleans, with ends to join, or more than 64 times over"));
    }
    let step = format!("v = Sub(Slice(v, [1], [{}], axis), Slice(v, [0], [-1], axis));", i64::MAX);
    Ok(format!("v = x; {} v", step.repeat(order as usize)))
}
