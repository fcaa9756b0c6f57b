//! The fused layers that ONNX Runtime's tools put in transformers.

use tenure_ir::{DType, Result, Tuple, ensure, error};
use tenure_memory::Array;
use tenure_ops::views::{at, narrow, spread, with_axis};
use tenure_ops::{Axes, Context, activations, indexing, linalg, manipulation, reduction};

use super::activations::{along, swish};
use super::attention::{Bias, after, attend, by_head, joined, rotated, turned};
use super::indexing::written_at;
use super::normalization::rows;
use super::products::of_quantized;
use super::quantization::{dequantize, quantized};
use super::shapes::{cut, padded};
use crate::lower::op::{Op, REST, dims, shaped};
use crate::lower::operator::{Operator, many, one};
use crate::lower::value::Quantized;

const PROJECTED: &str = "num_heads mask_filter_value qkv_hidden_sizes scale unidirectional do_rotary=0 past_present_share_buffer=0 rotary_embedding_dim";

pub(super) const OPERATORS: &[Operator] = &[
    one("Gelu", "x", "", |op| activations::gelu(op.cx, &op.x(0)?, "none")),
    one("BiasGelu", "xx", "", |op| activations::gelu(op.cx, &sum(op, &[0, 1])?, "none")),
    one("FastGelu", "x?", "", |op| activations::gelu(op.cx, &sum(op, &[0, 1])?, "tanh")),
    one("QuickGelu", "x", "alpha", |op| op.widely(&|cx, x| swish(cx, x, op.float("alpha", 1.702)))),
    one("BiasAdd", "xxx", "", |op| sum(op, &[0, 1, 2])),
    one("BiasSplitGelu", "xx", "", |op| {
        let halves = manipulation::split(op.cx, &sum(op, &[0, 1])?, 2, -1)?;
        op.cx.mul(&halves[0], &activations::gelu(op.cx, &halves[1], "none")?)
    }),
    many("SkipLayerNormalization", "xxx??>?--?", "epsilon", |op| {
        skip(op, sum(op, &[0, 4, 1])?, op.maybe(3)?, true)
    }),
    many("SkipSimplifiedLayerNormalization", "xxx?>?--?", "epsilon", |op| {
        skip(op, sum(op, &[0, 3, 1])?, None, false)
    }),
    many("EmbedLayerNormalization", "x?xx?xx??>???", "epsilon mask_index_type", |op| {
        embed(op, op.maybe(8)?, &|n, at| {
            at.map_or_else(|| op.x(n), |at| indexing::take(op.cx, &op.x(n)?, at, Some(0)))
        })
    }),
    many("QEmbedLayerNormalization", "x?xx?xx?xx?xxxx?xx>??", "epsilon", |op| {
        embed(op, None, &|n, at| {
            let source = quantized(op, [n, n + 6, n + 11], 0)?;
            let codes =
                at.map_or_else(|| op.x(n), |at| indexing::take(op.cx, &op.x(n)?, at, Some(0)))?;
            dequantize(op, &Quantized { codes, ..source })
        })
    }),
    many("Attention", "xx????>??", PROJECTED, |op| {
        projected(
            op,
            linalg::matmul(op.cx, &op.x(0)?, &op.x(1)?)?,
            [op.maybe(3)?, op.maybe(4)?, op.maybe(5)?],
        )
    }),
    many("QAttention", "xxxxx????>??", PROJECTED, |op| {
        let all = of_quantized(op, &quantized(op, [0, 3, 6], 0)?, &quantized(op, [1, 4, 7], -1)?)?;
        projected(op, all, [op.maybe(5)?, op.maybe(8)?, None])
    }),
    many(
        "MultiHeadAttention",
        "x???????>???",
        "num_heads mask_filter_value scale unidirectional",
        multi_head,
    ),
    many(
        "GroupQueryAttention",
        "x????xx????>???",
        "num_heads kv_num_heads scale softcap local_window_size do_rotary rotary_interleaved smooth_softmax=0|-1 \
         qk_output=0 causal=1",
        group_query,
    ),
    one(
        "RotaryEmbedding",
        "xxxx",
        "interleaved num_heads rotary_embedding_dim scale is_packed_batching=0",
        |op| {
            let (cx, x, mut positions) = (op.cx, op.x(0)?, op.x(1)?);
            if positions.rank() < 2 {
                let steps = x.shape()[tenure_ir::shape::axis(-2, x.rank())?];
                positions = cx.add(&shaped(cx, &positions, &[1, 1])?, &cx.count_to(steps)?)?;
            }
            rotated(op, &x, angles(op, [2, 3], &positions)?)
        },
    ),
];

/// The sum of those of some inputs that are there. The first is.
fn sum(op: &Op, inputs: &[usize]) -> Result<Array> {
    inputs[1..]
        .iter()
        .filter(|&&n| op.has(n))
        .try_fold(op.x(inputs[0])?, |sum, &n| op.cx.add(&sum, &op.x(n)?))
}

fn angles(op: &Op, tables: [usize; 2], positions: &Array) -> Result<[Array; 2]> {
    let [cos, sin] = tables.map(|n| indexing::take(op.cx, &op.x(n)?, positions, Some(0)));
    Ok([cos?, sin?])
}

fn normalized(op: &Op, x: &Array, affine: [Option<Array>; 2], center: bool) -> Result<Array> {
    Ok(rows(op, x, affine, center, op.float("epsilon", 1e-12))?.remove(0))
}

fn skip(op: &Op, sum: Array, bias: Option<Array>, center: bool) -> Result<Vec<Array>> {
    let y = normalized(op, &sum, [Some(op.x(2)?), bias], center)?;
    Ok(vec![y, sum.clone(), sum.clone(), sum])
}

/// `read` gives an input that is a table: all of it, or its rows at some positions.
fn embed(
    op: &Op,
    positions: Option<Array>,
    read: &dyn Fn(usize, Option<&Array>) -> Result<Array>,
) -> Result<Vec<Array>> {
    let (cx, tokens) = (op.cx, op.x(0)?);
    let [batch, steps] = dims(&tokens)?;
    let mut sum = cx.add(
        &read(2, Some(&tokens))?,
        &read(3, Some(&positions.map_or_else(|| cx.count_to(steps), Ok)?))?,
    )?;
    if let Some(segments) = op.maybe(1)? {
        sum = cx.add(&sum, &read(4, Some(&segments))?)?;
    }
    let lengths = match op.maybe(7)? {
        Some(mask) => {
            reduction::sum(cx, &cx.equal(&mask, 1)?, Some(Axes(&[1])), false, Some(DType::Int32))?
        }
        None => cx.fill(DType::Int32, &[batch], 0.into())?,
    };
    Ok(vec![
        normalized(op, &sum, [Some(read(5, None)?), Some(read(6, None)?)], true)?,
        lengths,
        sum,
    ])
}

/// Attention under a mask, which is the keys' lengths, their ends and starts, or a test for each.
fn masked(
    op: &Op,
    operands: [&Array; 3],
    mask: Option<Array>,
    extra: Option<Array>,
) -> Result<Array> {
    let (cx, [batch, _, queries, _], [_, _, keys, _]) =
        (op.cx, dims(operands[0])?, dims(operands[1])?);
    let (mut bias, penalty) =
        (Bias { cx, dtype: operands[0].dtype(), sum: extra }, op.float("mask_filter_value", -1e4));
    if let Some(mask) = mask {
        let bound = |start: usize| shaped(cx, &narrow(&mask, 0, start, batch), &[batch, 1, 1, 1]);
        let is_seen = match *mask.shape() {
            [len] if len == batch => cx.less(&cx.count_to(keys)?, &bound(0)?)?,
            [len] if len == 2 * batch => cx.and(
                &cx.less(&cx.count_to(keys)?, &bound(0)?)?,
                &cx.less_equal(&bound(batch)?, &cx.count_to(keys)?)?,
            )?,
            [rows, len] => cx.less(0, &shaped(cx, &mask, &[rows, 1, 1, len])?)?,
            [_, _, _] => cx.less(0, &with_axis(&mask, 1)?)?,
            _ => return Err(error!(Shape, "a mask cannot have shape {}", Tuple(mask.shape()))),
        };
        bias.hide(&is_seen, penalty)?;
    }
    if op.flag("unidirectional") {
        let positions = cx.add(&along(cx, queries, 0, 2)?, keys as i64 - queries as i64)?;
        bias.limit(&positions, keys, [None, Some(0)], f64::NEG_INFINITY)?;
    }
    joined(cx, &attend(op, operands, bias.sum, None)?[0])
}

/// Attention on `all` of the queries, the keys and the values side by side, once they have their bias.
fn projected(op: &Op, all: Array, [mask, past, extra]: [Option<Array>; 3]) -> Result<Vec<Array>> {
    let (cx, width) = (op.cx, dims::<3>(&all)?[2] as i64);
    let all = op.maybe(2)?.iter().try_fold(all, |all, bias| cx.add(&all, bias))?;
    let sizes = op.list("qkv_hidden_sizes").first_chunk().copied().unwrap_or([width / 3; 3]);
    let (parts, past) =
        (cut(&all, 2, &sizes)?, past.map(|past| manipulation::unstack(cx, &past, 0)).transpose()?);
    let part = |n: usize| {
        let earlier = past.as_ref().and_then(|past| past.get(n.checked_sub(1)?).cloned());
        after(cx, earlier, by_head(cx, &parts[n], || op.count("num_heads"))?)
    };
    let [query, key, value] = [part(0)?, part(1)?, part(2)?];
    let y = masked(op, [&query, &key, &value], mask, extra)?;
    Ok(if op.wants(1) { vec![y, manipulation::stack(cx, &[key, value], 0)?] } else { vec![y] })
}

fn multi_head(op: &Op) -> Result<Vec<Array>> {
    let (cx, mut start) = (op.cx, 0);
    let mut part = |n: usize| {
        // Packed operands are shaped `(batch, steps, heads, parts, features)`.
        let mut x = match (0..=n)
            .find(|&own| op.peek(own).is_ok_and(|x| x.rank() == 5 && own + x.shape()[3] > n))
        {
            Some(own) => {
                let x = at(&op.x(own)?, 3, n - own);
                shaped(cx, &x, &[x.shape()[0], x.shape()[1], REST])?
            }
            None => op.x(n)?,
        };
        if let (Some(bias), &[_, _, width]) = (op.maybe(3)?, x.shape()) {
            ensure!(
                bias.rank() == 1 && start + width <= bias.size(),
                Shape,
                "the bias {} is too short",
                Tuple(bias.shape())
            );
            x = cx.add(&x, &narrow(&bias, 0, start, width))?;
            start += width;
        }
        after(
            cx,
            if n == 0 { None } else { op.maybe(5 + n)? },
            by_head(cx, &x, || op.count("num_heads"))?,
        )
    };
    let [query, key, value] = [part(0)?, part(1)?, part(2)?];
    Ok(vec![masked(op, [&query, &key, &value], op.maybe(4)?, op.maybe(5)?)?, key, value])
}

fn group_query(op: &Op) -> Result<Vec<Array>> {
    let (cx, counts) =
        (op.cx, [op.count("num_heads")?, op.count("kv_num_heads")?, op.count("kv_num_heads")?]);
    let parts = if op.has(1) {
        vec![op.x(0)?, op.x(1)?, op.x(2)?]
    } else {
        let features = dims::<3>(op.peek(0)?)?[2] / counts.iter().sum::<usize>();
        cut(&op.x(0)?, 2, &counts.map(|count| (count * features) as i64))?
    };
    let [query, key, value] = [0, 1, 2].map(|n| by_head(cx, &parts[n], || Ok(counts[n])));
    let (mut query, mut key, value, total) =
        (query?, key?, value?, op.integer(6)?.unwrap_or(0).max(0) as usize);
    let ([batch, _, steps, _], lasts) =
        (dims(&query)?, shaped(cx, &cx.cast(&op.x(5)?, DType::Int64)?, &[REST, 1])?);
    // A first prompt is padded on the right. Any other input ends at the last position of its sequence.
    let starts = if steps == total {
        cx.fill(DType::Int64, &[1, 1], 0.into())?
    } else {
        cx.sub(&lasts, steps as i64 - 1)?
    };
    let positions = spread(&cx.add(&starts, &cx.count_to(steps)?)?, &[batch, steps])?;
    if op.flag("do_rotary") {
        let tables = angles(op, [7, 8], &op.maybe(9)?.unwrap_or_else(|| positions.clone()))?;
        let turn = |x: &Array| turned(cx, x, tables.clone(), op.flag("rotary_interleaved"));
        (query, key) = (turn(&query)?, turn(&key)?);
    }
    let [key, value] =
        [(3, key), (4, value)].map(|(n, new)| cached(cx, op.maybe(n)?, new, &positions, total));
    let (key, value, mut bias) =
        (key?, value?, Bias { cx, dtype: query.dtype(), sum: op.maybe(10)? });
    let before = op.maybe_int("local_window_size").filter(|&size| size > 0).map(|size| size - 1);
    bias.limit(
        &shaped(cx, &positions, &[batch, 1, steps, 1])?,
        total,
        [before, Some(0)],
        f64::NEG_INFINITY,
    )?;
    let y = attend(
        op,
        [&query, &narrow(&key, 2, 0, total), &narrow(&value, 2, 0, total)],
        bias.sum,
        None,
    )?;
    Ok(vec![joined(cx, &y[0])?, key, value])
}

/// The `past`, with room for a `total` of steps at least, and with the `new` ones at their `positions`.
fn cached(
    cx: Context,
    past: Option<Array>,
    new: Array,
    positions: &Array,
    total: usize,
) -> Result<Array> {
    let past =
        past.map_or_else(|| Ok(narrow(&new, 2, 0, 0)), |past| cx.cast(&past, new.dtype()))?;
    let ([batch, _, steps, _], [_, _, kept, _]) = (dims(&new)?, dims(&past)?);
    if batch == 1 && kept + steps == total {
        return cx.join(&[past, new], 2);
    }
    let room = padded(
        cx,
        &past,
        &[[0; 2], [0; 2], [0, total.saturating_sub(kept) as i64], [0; 2]],
        0.into(),
    )?;
    written_at(cx, &room, 2, positions, &new)
}
