//! Attention and rotary embeddings, as the default domain has them.

use std::sync::Arc;

use tenure_ir::{DType, Result, Tuple, ensure};
use tenure_memory::Array;
use tenure_ops::views::{at, moved, narrow, permuted, spread, with_axis, with_copies};
use tenure_ops::{Axes, Context, indexing, linalg, manipulation, maths, network, reduction};
use tenure_plan::{Builder, scan};

use super::activations::{along, softmax};
use super::windows::padded_last;
use crate::file::tensors::dtype;
use crate::lower::op::{Op, REST, dims, shaped};
use crate::lower::operator::{Operator, many, one};

pub(super) const OPERATORS: &[Operator] = &[
    many(
        "Attention",
        "xxx????>????",
        "is_causal kv_num_heads q_num_heads qk_matmul_output_mode=0|1|2|3 scale softcap softmax_precision \
         left_window_size right_window_size",
        attention,
    ),
    one("RotaryEmbedding", "xxx?", "interleaved num_heads rotary_embedding_dim", |op| {
        let table = |n: usize| op.maybe(3)?.map_or_else(|| op.x(n), |at| indexing::take(op.cx, &op.x(n)?, &at, Some(0)));
        rotated(op, &op.x(0)?, [table(1)?, table(2)?])
    }),
    many(
        "LinearAttention",
        "xxx???>???",
        "chunk_size kv_num_heads q_num_heads scale update_rule=linear|gated|delta|gated_delta v_num_heads",
        linear,
    )
    .planned(),
];

/// `x` as `(batch, heads, steps, features)`. If it has three axes, the last has so many `heads`.
pub(super) fn by_head(
    cx: Context,
    x: &Array,
    heads: impl FnOnce() -> Result<usize>,
) -> Result<Array> {
    if x.rank() == 4 {
        return Ok(x.clone());
    }
    let ([batch, steps, width], heads) = (dims(x)?, heads()?);
    Ok(permuted(&shaped(cx, x, &[batch, steps, heads, width / heads])?, &[0, 2, 1, 3]))
}

/// Undoes [`by_head`].
pub(super) fn joined(cx: Context, x: &Array) -> Result<Array> {
    let [batch, heads, steps, features] = dims(x)?;
    shaped(cx, &permuted(x, &[0, 2, 1, 3]), &[batch, steps, heads * features])
}

/// `x` after whatever is in the `past`.
pub(super) fn after(cx: Context, past: Option<Array>, x: Array) -> Result<Array> {
    past.into_iter().try_fold(x, |x, past| cx.join(&[past, x], 2))
}

/// What is added to the scores. It broadcasts to `(batch, heads, queries, keys)`.
pub(super) struct Bias<'a> {
    pub(super) cx: Context<'a>,
    pub(super) dtype: DType,
    pub(super) sum: Option<Array>,
}

impl Bias<'_> {
    pub(super) fn add(&mut self, term: Array) -> Result<()> {
        self.sum = Some(self.sum.iter().try_fold(term, |term, sum| self.cx.add(sum, &term))?);
        Ok(())
    }

    /// Adds a `penalty` wherever a query does not see a key.
    pub(super) fn hide(&mut self, is_seen: &Array, penalty: f64) -> Result<()> {
        self.add(self.cx.select(self.dtype, is_seen, 0.into(), penalty.into())?)
    }

    /// Lets a query see only the keys that are so many `before` its own position and so many after.
    pub(super) fn limit(
        &mut self,
        positions: &Array,
        keys: usize,
        [before, after]: [Option<i64>; 2],
        penalty: f64,
    ) -> Result<()> {
        let cx = self.cx;
        let ahead = || cx.sub(&cx.count_to(keys)?, positions);
        before
            .into_iter()
            .try_for_each(|before| self.hide(&cx.less_equal(-before, &ahead()?)?, penalty))?;
        after
            .into_iter()
            .try_for_each(|after| self.hide(&cx.less_equal(&ahead()?, after)?, penalty))
    }
}

/// Attention on `(batch, heads, steps, features)`, in which several heads of queries may share their keys.
/// With a `stage`, it also gives the scores: plain, capped, with the bias, or as weights.
pub(super) fn attend(
    op: &Op,
    [query, key, value]: [&Array; 3],
    bias: Option<Array>,
    stage: Option<i64>,
) -> Result<Vec<Array>> {
    let (cx, [batch, heads, queries, features], [_, shared, keys, _]) =
        (op.cx, dims(query)?, dims(key)?);
    ensure!(
        shared > 0 && heads % shared == 0,
        Shape,
        "{heads} heads of queries cannot share {shared} of keys"
    );
    let scale = op
        .maybe_float("scale")
        .filter(|&scale| scale != 0.0)
        .unwrap_or(1.0 / (features as f64).sqrt());
    let (cap, dtype, all) =
        (op.float("softcap", 0.0), query.dtype(), [batch, heads, queries, keys]);
    let grouped =
        |x: &Array| shaped(cx, x, &[&[batch, shared, heads / shared], &x.shape()[2..]].concat());
    let ungrouped = |x: &Array| shaped(cx, x, &[&[batch, heads], &x.shape()[3..]].concat());
    let (query, key, value) = (grouped(query)?, with_axis(key, 2)?, with_axis(value, 2)?);
    let bias = bias.map(|bias| grouped(&spread(&bias, &all)?)).transpose()?;
    if stage.is_none() && cap <= 0.0 && dtype == dtype.widened() {
        let y = network::scaled_dot_product_attention(
            cx,
            &query,
            &key,
            &value,
            bias.as_ref(),
            false,
            Some(scale),
        )?;
        return Ok(vec![ungrouped(&y)?]);
    }
    // In 16 bits, each of these steps rounds as the specification's does.
    let root = cx.fill(dtype, &[], scale.sqrt().into())?;
    let plain = linalg::matmul(
        cx,
        &cx.mul(&query, &root)?,
        &linalg::matrix_transpose(cx, &cx.mul(&key, &root)?)?,
    )?;
    let capped = if cap > 0.0 {
        cx.mul(&maths::tanh(cx, &cx.div(&plain, cap)?)?, cap)?
    } else {
        plain.clone()
    };
    let biased = bias.iter().try_fold(capped.clone(), |scores, bias| cx.add(&scores, bias))?;
    let precise =
        cx.cast(&biased, op.maybe_int("softmax_precision").map_or(Ok(dtype), self::dtype)?)?;
    let mut weights = softmax(cx, &precise, precise.rank() - 1)?;
    if let Some(bias) = bias.filter(|_| keys > 0) {
        let is_blind =
            cx.equal(&reduction::max(cx, &bias, Some(Axes(&[-1])), true)?, f64::NEG_INFINITY)?;
        weights = cx.pick(&is_blind, 0, &weights)?;
    }
    let weights = cx.cast(&weights, dtype)?;
    let y = cx.cast(&linalg::matmul(cx, &weights, &value)?, dtype)?;
    let scores =
        stage.map(|stage| [plain, capped, biased, weights][stage.clamp(0, 3) as usize].clone());
    [y].iter().chain(&scores).map(ungrouped).collect()
}

fn attention(op: &Op) -> Result<Vec<Array>> {
    let (cx, shared) = (op.cx, || op.count("kv_num_heads"));
    let query = by_head(cx, &op.x(0)?, || op.count("q_num_heads"))?;
    let key = after(cx, op.maybe(4)?, by_head(cx, &op.x(1)?, shared)?)?;
    let value = after(cx, op.maybe(5)?, by_head(cx, &op.x(2)?, shared)?)?;
    let (queries, keys, mut bias) =
        (query.shape()[2], key.shape()[2], Bias { cx, dtype: query.dtype(), sum: None });
    if let Some(mask) = op.maybe(3)? {
        let (short, is_test) = (
            mask.shape().last().map_or(0, |&len| keys.saturating_sub(len)),
            mask.dtype() == DType::Bool,
        );
        let hidden = if is_test { 0.into() } else { f64::NEG_INFINITY.into() };
        let mask = if short > 0 { padded_last(cx, &mask, &[[0, short]], hidden)? } else { mask };
        if is_test { bias.hide(&mask, f64::NEG_INFINITY)? } else { bias.add(mask)? }
    }
    let mut positions =
        cx.add(&along(cx, queries, 0, 2)?, op.peek(4).map_or(0, |past| past.shape()[2] as i64))?;
    if let Some(lengths) = op.maybe(6)? {
        let lengths = shaped(cx, &lengths, &[REST, 1, 1, 1])?;
        bias.hide(&cx.less(&cx.count_to(keys)?, &lengths)?, f64::NEG_INFINITY)?;
        positions = cx.add(&positions, &cx.sub(&lengths, queries as i64)?)?;
    }
    let [before, ahead] = ["left_window_size", "right_window_size"]
        .map(|name| op.maybe_int(name).filter(|&size| size >= 0));
    bias.limit(
        &positions,
        keys,
        [before, if op.flag("is_causal") { Some(0) } else { ahead }],
        f64::NEG_INFINITY,
    )?;
    let mut results = attend(
        op,
        [&query, &key, &value],
        bias.sum,
        op.wants(3).then(|| op.int("qk_matmul_output_mode", 0)),
    )?;
    if op.peek(0)?.rank() == 3 {
        results[0] = joined(cx, &results[0])?;
    }
    results.splice(1..1, [key, value]);
    Ok(results)
}

/// `x` with its first features turned. The cosines and the sines are shaped `(batch, steps, pairs)`.
pub(super) fn rotated(op: &Op, x: &Array, tables: [Array; 2]) -> Result<Array> {
    let (cx, pairs) = (op.cx, dims::<3>(&tables[0])?[2]);
    let heads =
        || op.count("num_heads").or_else(|_| Ok((x.shape()[2] / (2 * pairs).max(1)).max(1)));
    let y = turned(cx, &by_head(cx, x, heads)?, tables, op.flag("interleaved"))?;
    if x.rank() == 3 { joined(cx, &y) } else { Ok(y) }
}

/// As [`rotated`], for `x` as [`by_head`] gives it.
pub(super) fn turned(
    cx: Context,
    x: &Array,
    [cos, sin]: [Array; 2],
    is_interleaved: bool,
) -> Result<Array> {
    let ([batch, heads, steps, features], pairs) = (dims(x)?, dims::<3>(&cos)?[2]);
    ensure!(
        2 * pairs <= features,
        Shape,
        "cannot turn {pairs} pairs of the features in {}",
        Tuple(x.shape())
    );
    let (axis, sizes) = if is_interleaved { (4, [pairs, 2]) } else { (3, [2, pairs]) };
    let both = shaped(cx, &narrow(x, 3, 0, 2 * pairs), &[batch, heads, steps, sizes[0], sizes[1]])?;
    let (a, b, cos, sin) =
        (at(&both, axis, 0), at(&both, axis, 1), with_axis(&cos, 1)?, with_axis(&sin, 1)?);
    let parts = [
        cx.sub(&cx.mul(&a, &cos)?, &cx.mul(&b, &sin)?)?,
        cx.add(&cx.mul(&a, &sin)?, &cx.mul(&b, &cos)?)?,
    ];
    let y = shaped(
        cx,
        &manipulation::stack(cx, &parts, axis as i32)?,
        &[batch, heads, steps, 2 * pairs],
    )?;
    if 2 * pairs == features {
        Ok(y)
    } else {
        cx.join(&[y, narrow(x, 3, 2 * pairs, features - 2 * pairs)], 3)
    }
}

fn linear(op: &Op) -> Result<Vec<Array>> {
    let (cx, dtype, shared) = (op.cx, op.peek(0)?.dtype(), op.count("kv_num_heads")?);
    let heads = if op.flag("v_num_heads") { op.count("v_num_heads")? } else { shared };
    // Each becomes `(steps, batch, heads, features)`, with each head repeated so many `times`.
    let sequence = |n: usize, own: usize, times: usize| {
        let x = by_head(cx, &cx.cast(&op.x(n)?, DType::Float32)?, || Ok(own))?;
        let [batch, _, steps, features] = dims(&x)?;
        Ok(moved(
            &shaped(cx, &with_copies(&x, 2, times)?, &[batch, own * times, steps, features])?,
            2,
            0,
        ))
    };
    let (query, key) = (
        sequence(0, op.count("q_num_heads")?, heads / shared)?,
        sequence(1, shared, heads / shared)?,
    );
    let (value, [steps, batch, readers, features]) = (sequence(2, heads, 1)?, dims(&query)?);
    let width = value.shape()[3];
    let query = shaped(cx, &query, &[steps, batch, heads, readers / heads, features])?;
    let rule = op.text("update_rule", "gated_delta");
    let (is_gated, is_delta) = (rule.starts_with("gated"), rule.ends_with("delta"));
    let zeros = || cx.fill(DType::Float32, &[batch, heads, features, width], 0.into());
    let mut inputs = vec![
        op.maybe(3)?.map_or_else(zeros, |past| cx.cast(&past, DType::Float32))?,
        query,
        key,
        value,
    ];
    if is_gated {
        inputs.push(maths::exp(cx, &sequence(4, heads, 1)?)?);
    }
    if is_delta {
        inputs.push(sequence(5, dims::<3>(op.peek(5)?)?[2].max(1), 1)?);
    }
    let step = move |builder: &Builder, x: Vec<Array>| {
        let cx = Context::planning(builder).on(x[0].device())?;
        let state = if is_gated { cx.mul(&x[0], &with_axis(&x[4], -1)?)? } else { x[0].clone() };
        let mut value = with_axis(&x[3], -2)?;
        if is_delta {
            let recalled = linalg::matmul(cx, &with_axis(&x[2], -2)?, &state)?;
            value = cx.mul(&cx.sub(&value, &recalled)?, &with_axis(&x[x.len() - 1], -1)?)?;
        }
        let state = cx.add(&state, &cx.mul(&with_axis(&x[2], -1)?, &value)?)?;
        Ok(vec![state.clone(), linalg::matmul(cx, &x[1], &state)?, state])
    };
    let results = scan(op.machine.builder, Arc::new(step), [1, inputs.len() - 1, steps], &inputs)?;
    let scale = op
        .maybe_float("scale")
        .filter(|&scale| scale != 0.0)
        .unwrap_or(1.0 / (features as f64).sqrt());
    let y =
        shaped(cx, &moved(&cx.mul(&results[1], scale)?, 0, 1), &[batch, steps, readers * width])?;
    let kept = op.peek(3).map_or(dtype, Array::dtype);
    Ok(vec![
        cx.cast(&y, dtype)?,
        cx.cast(&results[0], kept)?,
        cx.cast(&moved(&results[2], 0, 1), kept)?,
    ])
}
