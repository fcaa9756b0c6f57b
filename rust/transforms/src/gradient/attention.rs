//! The gradient of attention, for a block of queries at a time, so that its memory is linear in
//! the length. The weights are computed again.

use tenure_ir::{DType, Extremum, ReduceOp};
use tenure_memory::Array;
use tenure_ops::{linalg, manipulation};

use super::algebra::{Algebra, Cotangents, Term};

/// The queries in a block.
const BLOCK: usize = 128;

pub(super) fn rule<'a>(
    m: &'a Algebra<'a>,
    x: &[Array],
    causal: bool,
    scale: f64,
    g: Term<'a>,
) -> Cotangents<'a> {
    let (down, last) = (x[0].rank() - 2, x[0].rank() - 1);
    let [queries, keys] = [0, 1].map(|n| x[n].shape()[down]);
    let (mut of_queries, mut of_mask) = (Vec::new(), Vec::new());
    // The sums so far for the keys and for the values, and how many of those they cover.
    let (mut sums, mut summed) = ([None; 2], 0);
    let rows = queries.div_ceil(queries.div_ceil(BLOCK));
    for first in (0..queries).step_by(rows) {
        let len = rows.min(queries - first);
        let seen = if causal { keys.min(first + len) } else { keys };
        let [query, g] = [m.array(&x[0]), g].map(|all| all.narrow(down, first, len));
        let [key, value] = [1, 2].map(|n| m.array(&x[n]).narrow(down, 0, seen));

        let mut scores = query.with(key.t(), linalg::matmul) * scale;
        if let Some(whole) = x.get(3) {
            let mask = m.array(whole).narrow(down, first, len).narrow(last, 0, seen);
            scores = match whole.dtype() {
                DType::Bool => mask.pick(scores, f64::NEG_INFINITY),
                _ => mask.equal(f64::NEG_INFINITY).pick(f64::NEG_INFINITY, scores + mask),
            };
        }
        if causal {
            let is_future =
                m.positions(first + len, 1).narrow(0, first, len).less(m.positions(seen, 0));
            scores = is_future.pick(f64::NEG_INFINITY, scores);
        }
        let softmax = |scores: Term<'a>| scores.then(|cx, scores| cx.softmax(m.dtype, scores));
        let weights = if x.len() > 3 {
            let blind =
                scores.reduce(ReduceOp::Extreme(Extremum::Max), &[last]).equal(f64::NEG_INFINITY);
            blind.pick(0.0, softmax(blind.pick(0.0, scores)))
        } else {
            softmax(scores)
        };
        let of_scores = weights.through_softmax(g.matmul(value.t()), &[last]);

        of_queries.push(of_scores.matmul(key) * scale);
        of_mask.extend(x.get(3).map(|_| widened(m, of_scores, &x[0], [len, seen, keys])));
        let parts = [of_scores.t().matmul(query), weights.t().matmul(g)];
        for ((sum, part), like) in sums.iter_mut().zip(parts).zip(&x[1..]) {
            *sum = Some(sum.map_or(part, |sum| part + padded(m, sum, like, [summed, seen])));
        }
        summed = seen;
    }
    let [of_keys, of_values] =
        [0, 1].map(|n| sums[n].map(|sum| padded(m, sum, &x[n + 1], [summed, keys])));
    let of_mask = x.get(3).map(|_| joined(m, of_mask, down));
    vec![Some(joined(m, of_queries, down)), of_keys.map(|sum| sum * scale), of_values, of_mask]
}

/// The first so many `rows` of an array `like` that one, with zeros up to the `wanted` number.
fn padded<'a>(
    m: &'a Algebra<'a>,
    sum: Term<'a>,
    like: &Array,
    [rows, wanted]: [usize; 2],
) -> Term<'a> {
    let (down, mut rest) = (like.rank() - 2, like.shape().to_vec());
    rest[down] = wanted - rows;
    if rows == wanted { sum } else { sum.concat(m.full(&rest, 0.0), down) }
}

/// A block of `len` by `seen`, with zeros for the other `keys`.
fn widened<'a>(
    m: &'a Algebra<'a>,
    block: Term<'a>,
    query: &Array,
    [len, seen, keys]: [usize; 3],
) -> Term<'a> {
    let unseen = [&query.shape()[..query.rank() - 2], &[len, keys - seen]].concat();
    if seen == keys { block } else { block.concat(m.full(&unseen, 0.0), query.rank() - 1) }
}

fn joined<'a>(m: &'a Algebra<'a>, parts: Vec<Term<'a>>, axis: usize) -> Term<'a> {
    if let [only] = parts[..] {
        return only;
    }
    let parts: Result<Vec<_>, _> = parts.into_iter().map(Term::finish).collect();
    m.result(parts.and_then(|parts| manipulation::concat(m.cx, &parts, axis as i32)))
}
