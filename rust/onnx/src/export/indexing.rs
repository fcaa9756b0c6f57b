//! The rules of operations that pick, place and sort elements.

use std::fmt::Write;

use tenure_ir::{Index, Result};

use super::arguments::{Arguments, refusal};
use super::rule::Work::{Computes, Moves, Searches};
use super::rule::{Rule, along, fixed, listed, made, transposed, unsqueezed};

/// Defines `v` as the position of each element of `x`.
const POSITIONS: &str = "v = Reshape<allowzero=1>(Range(#0, Size(@x), #1), Shape(@x));";

pub(super) const RULES: &[Rule] = &[
    made(Moves, "get", |call| Ok(format!("v = x; {} v", selected(call)?))),
    made(Computes, "set_at", |call| Ok(scattered(call, &selected(call)?, "none"))),
    made(Computes, "add_at", |call| Ok(scattered(call, &selected(call)?, "add"))),
    made(Moves, "take", |call| {
        along(call).map(|(start, axis)| format!("{start} Gather<axis={axis}>(v, #indices)"))
    }),
    made(Moves, "take_along_axis", |call| Ok(format!("v = x; {} v", taken(call)?))),
    made(Computes, "put_along_axis", |call| Ok(scattered(call, &taken(call)?, "none"))),
    made(Computes, "scatter_add", |call| Ok(scattered(call, &taken(call)?, "add"))),
    made(Computes, "scatter_max", |call| Ok(scattered(call, &taken(call)?, "max"))),
    made(Computes, "scatter_min", |call| Ok(scattered(call, &taken(call)?, "min"))),
    made(Moves, "nonzero", |call| {
        Ok(format!(
            "all = NonZero(?x); {}",
            listed(call.results, &|n| format!("Gather(all, #{n})"))
        ))
    }),
    fixed(Moves, "flatnonzero", "Gather(NonZero(Reshape(?x, [-1])), #0)"),
    made(Computes, "sort", |call| sorted(call, "values")),
    made(Searches, "argsort", |call| sorted(call, "positions")),
    fixed(
        Computes,
        "topk",
        "values, positions = TopK<axis=axis, largest=largest>(x, k); values, positions",
    ),
    made(Searches, "argmax", |call| position(call, "ArgMax")),
    made(Searches, "argmin", |call| position(call, "ArgMin")),
];

/// `x` with `values` joined in at the positions that a `selection` picks of `v`.
fn scattered(call: &Arguments, selection: &str, reduction: &str) -> String {
    let values = if call.is_bool("x") { "?values" } else { "values" };
    format!(
        "{POSITIONS} {selection} given = {values}; updates = Reshape(Expand($given, Shape(v)), [-1]);
         Reshape<allowzero=1>(ScatterElements<reduction='{reduction}>(Reshape(x, [-1]), Reshape(v, [-1]), updates), Shape(@x))"
    )
}

/// Replaces `v` by what `indices` pick along an axis. The other axes broadcast.
fn taken(call: &Arguments) -> Result<String> {
    let axis = call.axes("axis")?[0];
    let own = Vec::from_iter((0..call.rank("x")).map(|n| u8::from(n == axis)));
    Ok(format!(
        "own = Equal({own:?}, #1); at = Expand(#indices, Where(own, #1, Shape(v)));
         v = GatherElements<axis={axis}>(Expand(v, Where(own, #1, Shape(at))), at);"
    ))
}

/// Replaces `v` by what the index picks.
fn selected(call: &Arguments) -> Result<String> {
    let item = |n: usize| format!("item_{n}");
    let span = |(n, index): (usize, &Option<Index>)| match index {
        None if call.is_bool(&item(n)) => call.rank(&item(n)),
        None | Some(Index::At(_) | Index::Slice { .. }) => 1,
        Some(_) => 0,
    };
    let left = call.rank("x") - call.index.iter().enumerate().map(span).sum::<usize>();
    // First come the slices and the new axes. What picks positions is kept with its axis and its rank.
    let (mut text, mut axis, mut added, mut picks, mut items) =
        (String::new(), 0, 0, Vec::new(), Vec::new());
    for (n, index) in call.index.iter().enumerate() {
        let part = |name: &str, known: i64| match format!("{name}_{n}") {
            computed if call.has(&computed) => computed,
            _ => format!("[{known}]"),
        };
        match *index {
            Some(Index::Ellipsis) => axis += left,
            Some(Index::NewAxis) => {
                _ = write!(text, "v = Unsqueeze(v, [{axis}]);");
                (axis, added) = (axis + 1, added + 1);
            }
            Some(Index::Slice { .. }) if call.has(&format!("step_{n}")) => {
                return Err(refusal("with a computed step"));
            }
            Some(Index::Slice { start: None, stop: None, step: 1 })
                if ["start", "stop"].map(|name| part(name, 0)) == ["[0]"; 2] => {}
            Some(Index::Slice { start, stop, step }) => {
                let [first, end] = if step > 0 { [0, i64::MAX] } else { [-1, i64::MIN] };
                let (start, stop) =
                    (part("start", start.unwrap_or(first)), part("stop", stop.unwrap_or(end)));
                _ = write!(text, "v = Slice(v, {start}, {stop}, [{axis}], [{step}]);");
            }
            Some(Index::At(at)) => picks.push((axis, 0, format!("Squeeze({})", part("start", at)))),
            None if !call.is_bool(&item(n)) => {
                picks.push((axis, call.rank(&item(n)), format!("#item_{n}")))
            }
            None if call.rank(&item(n)) == 0 => return Err(refusal("with a mask of rank 0")),
            None => picks.extend(
                (0..call.rank(&item(n)))
                    .map(|own| (axis + own, 1, format!("Gather(NonZero(@item_{n}), #{own})"))),
            ),
        }
        items.extend(matches!(index, None | Some(Index::At(_))).then_some(n));
        axis += span((n, index));
    }
    if picks.len() < 2 || call.index.iter().all(Option::is_some) {
        picks
            .iter()
            .rev()
            .for_each(|(axis, _, at)| _ = write!(text, "v = Gather<axis={axis}>(v, {at});"));
        return Ok(text);
    }
    // The axes that are picked from go first, and the positions broadcast together.
    let (rank, count) = (call.rank("x") + added, picks.len());
    let others = (0..rank).filter(|&axis| picks.iter().all(|pick| pick.0 != axis));
    let gathered = transposed("v", &Vec::from_iter(picks.iter().map(|pick| pick.0).chain(others)));
    picks.iter().enumerate().for_each(|(n, pick)| _ = write!(text, "at_{n} = {};", pick.2));
    let all = listed(count, &|n| format!("at_{n}"));
    let rows = listed(count, &|n| format!("Unsqueeze(Expand(at_{n}, common), [-1])"));
    let (new, is_together) = (
        picks.iter().map(|pick| pick.1).max().unwrap_or(0),
        items.windows(2).all(|pair| pair[0] + 1 == pair[1]),
    );
    let mut order = Vec::from_iter(0..new + rank - count);
    order[..new + if is_together { picks[0].0 } else { 0 }].rotate_left(new);
    Ok(format!(
        "{text} common = Shape(Max({all})); v = GatherND({gathered}, Concat<axis=-1>({rows})); v = {};",
        transposed("v", &order)
    ))
}

fn sorted(call: &Arguments, result: &str) -> Result<String> {
    let (start, axis) = along(call)?;
    Ok(format!(
        "{start} values, positions = TopK<axis={axis}, largest=descending>(v, Unsqueeze(n, [0])); Reshape({result}, Shape(@x))"
    ))
}

/// The axes go last, and are joined into one.
fn position(call: &Arguments, kind: &str) -> Result<String> {
    let (mut axes, rank) = (call.axes("axes")?, call.rank("x"));
    if let (&[axis], 1..) = (&axes[..], rank) {
        return Ok(format!("{kind}<axis={axis}, keepdims=keep_dims>(x)"));
    }
    axes.retain(|&axis| axis < rank);
    axes.sort_unstable();
    let order =
        Vec::from_iter((0..rank).filter(|axis| !axes.contains(axis)).chain(axes.iter().copied()));
    let sizes = [vec![0; rank - axes.len()], vec![-1]].concat();
    let found =
        format!("{kind}<axis=-1, keepdims=0>(Reshape({}, {sizes:?}))", transposed("x", &order));
    Ok(if call.flag("keep_dims") { unsqueezed(&found, axes) } else { found })
}
