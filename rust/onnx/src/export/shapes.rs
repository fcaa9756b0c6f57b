//! The rules of operations that make, arrange and join arrays.

use tenure_ir::{Result, shape};

use super::arguments::{Argument, Arguments, refusal};
use super::rule::Work::{Computes, Moves, Searches};
use super::rule::{Rule, along, fixed, listed, made, swapped, transposed, unsqueezed};

pub(super) const RULES: &[Rule] = &[
    fixed(Moves, "astype to copy stop_gradient", "x"),
    fixed(Moves, "reshape", "Reshape<allowzero=1>(x, shape)"),
    fixed(Moves, "flatten", "Reshape(x, [-1])"),
    fixed(Computes, "broadcast_to", "Expand(x, shape)"),
    fixed(Moves, "expand_dims", "Unsqueeze(x, axis)"),
    made(Moves, "squeeze", |call| {
        Ok(if matches!(call.integers("axes"), Ok([])) { "x" } else { "Squeeze(x, axes)" }.into())
    }),
    fixed(Moves, "shape_of", "Shape(@x)"),
    fixed(Moves, "dim_of", "Gather(Shape(@x), #axis)"),
    fixed(Computes, "zeros", "Expand(0, shape)"),
    fixed(Computes, "ones", "Expand(1, shape)"),
    fixed(Computes, "full", "Expand($value, shape)"),
    fixed(Computes, "zeros_like", "Expand(0, Shape(@x))"),
    fixed(Computes, "ones_like", "Expand(1, Shape(@x))"),
    fixed(Computes, "full_like", "Expand($value, Shape(@x))"),
    fixed(Computes, "arange", "Range($start, $stop, $step)"),
    made(Moves, "transpose", |call| {
        let mut order = call.axes("axes")?;
        if !call.has("axes") {
            order.reverse();
        }
        Ok(transposed("x", &order))
    }),
    made(Moves, "swapaxes", |call| {
        Ok(swapped("x", call.rank("x"), [call.axes("first")?[0], call.axes("second")?[0]]))
    }),
    made(Moves, "matrix_transpose", |call| {
        Ok(swapped("x", call.rank("x"), [call.rank("x") - 2, call.rank("x") - 1]))
    }),
    made(Moves, "moveaxis", |call| {
        let (sources, places) = (call.axes("source")?, call.axes("destination")?);
        let mut others = (0..call.rank("x")).filter(|axis| !sources.contains(axis));
        let source = |place| {
            places
                .iter()
                .position(|&own| own == place)
                .map(|n| sources[n])
                .or_else(|| others.next())
        };
        Ok(transposed("x", &Vec::from_iter((0..call.rank("x")).filter_map(source))))
    }),
    made(Moves, "flip", |call| {
        let axes = call.axes("axes")?;
        let [last, end] = [-1, i64::MIN].map(|n| vec![n; axes.len()]);
        Ok(if axes.is_empty() {
            "x".into()
        } else {
            format!("Slice(x, {last:?}, {end:?}, {axes:?}, {last:?})")
        })
    }),
    fixed(Moves, "concat", "Concat<axis=axis>(arrays)"),
    made(Moves, "stack", |call| Ok(joined(call, "axis", &|x, _| format!("Unsqueeze({x}, axis)")))),
    made(Moves, "concat_flat", |call| Ok(joined(call, "0", &|x, _| format!("Reshape({x}, [-1])")))),
    made(Moves, "vstack", |call| {
        Ok(joined(call, "0", &|x, rank| unsqueezed(x, 0..2usize.saturating_sub(rank))))
    }),
    made(Moves, "hstack", |call| {
        Ok(joined(call, if call.rank("arrays") > 1 { "1" } else { "0" }, &|x, rank| {
            unsqueezed(x, rank..1)
        }))
    }),
    made(Moves, "column_stack", |call| Ok(joined(call, "1", &|x, rank| unsqueezed(x, rank..2)))),
    made(Moves, "dstack", |call| Ok(joined(call, "2", &volume))),
    made(Moves, "atleast_1d", |call| Ok(unsqueezed("x", call.rank("x")..1))),
    made(Moves, "atleast_2d", |call| Ok(unsqueezed("x", 0..2usize.saturating_sub(call.rank("x"))))),
    made(Moves, "atleast_3d", |call| Ok(volume("x", call.rank("x")))),
    made(Moves, "append", |call| {
        Ok(if call.has("axis") {
            "Concat<axis=axis>(x, values)"
        } else {
            "Concat<axis=0>(Reshape(x, [-1]), Reshape(values, [-1]))"
        }
        .into())
    }),
    made(Moves, "split", |call| {
        let parts = listed(call.results, &|n| format!("part_{n}"));
        Ok(format!("{parts} = Split<axis=axis, num_outputs=sections>(x); {parts}"))
    }),
    made(Moves, "unstack", |call| {
        Ok(listed(call.results, &|n| format!("Gather<axis=axis>(x, #{n})")))
    }),
    made(Computes, "tile", |call| {
        let (rank, counts) = (call.rank("x"), call.integers("counts")?);
        let counts = [&vec![1; rank.saturating_sub(counts.len())], counts].concat();
        Ok(if counts.is_empty() {
            "x".into()
        } else {
            format!("Tile({}, {counts:?})", unsqueezed("x", 0..counts.len() - rank))
        })
    }),
    made(Moves, "repeat", |call| {
        if let Argument::Arrays(_) = call.get("repeats") {
            return Err(refusal("with an array of counts"));
        }
        let (start, axis) = along(call)?;
        Ok(format!(
            "{start} Gather<axis={axis}>(v, Div(Range(#0, Mul(n, #repeats), #1), Max(#repeats, #1)))"
        ))
    }),
    made(Moves, "roll", |call| {
        let (start, axis) = along(call)?;
        Ok(format!(
            "{start} Reshape(Gather<axis={axis}>(v, Mod(Sub(Range(#0, n, #1), Mod(#shift, n)), n)), Shape(@x))"
        ))
    }),
    made(Computes, "pad", pad),
    made(Computes, "tril", |call| triangle(call, 0)),
    made(Computes, "triu", |call| triangle(call, 1)),
    made(Searches, "one_hot", |call| {
        let classes =
            if call.has("classes") { "#classes" } else { "Add(ReduceMax<keepdims=0>(labels), 1)" };
        Ok(format!("$Equal(Unsqueeze(labels, [-1]), Range(0, {classes}, 1))"))
    }),
];

/// The `arrays`, each `shaped` according to its rank, joined along `axis`.
fn joined(call: &Arguments, axis: &str, shaped: &dyn Fn(&str, usize) -> String) -> String {
    let all = call.arrays("arrays");
    format!(
        "Concat<axis={axis}>({})",
        listed(all.len(), &|n| shaped(&format!("arrays.{n}"), all[n].rank))
    )
}

fn volume(x: &str, rank: usize) -> String {
    if rank == 1 { unsqueezed(x, [0, 2]) } else { unsqueezed(x, rank..3) }
}

fn triangle(call: &Arguments, upper: u8) -> Result<String> {
    shape::axis(-2, call.rank("x")).map_err(|_| refusal("of a vector"))?;
    Ok(format!("Trilu<upper={upper}>(x, #k)"))
}

/// Other modes than `constant` gather, since runtimes cannot pad by more than an axis has.
fn pad(call: &Arguments) -> Result<String> {
    let widths = call.each("widths", 2 * call.rank("x"))?;
    let sources = match call.text("mode") {
        _ if widths.is_empty() => return Ok("x".into()),
        "constant" => {
            let ends =
                Vec::from_iter(widths.iter().step_by(2).chain(widths[1..].iter().step_by(2)));
            return Ok(format!("Pad(x, {ends:?}, $value)"));
        }
        "edge" => "Min(Max(at, #0), Sub(n, #1))",
        "wrap" => "Mod(at, n)",
        "reflect" => "Sub(Sub(n, #1), Abs(Sub(Mod(at, Max(Sub(Add(n, n), #2), #1)), Sub(n, #1))))",
        _ => "Min(Mod(at, Add(n, n)), Mod(Sub(#-1, at), Add(n, n)))",
    };
    let step = |(axis, pair): (usize, &[i64])| {
        format!(
            "n = Gather(Shape(v), #{axis}); at = Range(#{}, Add(n, #{}), #1); v = Gather<axis={axis}>(v, {sources});",
            -pair[0], pair[1]
        )
    };
    Ok(format!(
        "v = x; {} v",
        String::from_iter(
            widths.chunks(2).enumerate().filter(|(_, pair)| pair != &[0, 0]).map(step)
        )
    ))
}
