//! What a transformer needs to go on from the tokens that it has cached.

use tenure_ir::{
    CompareOp, DType, Device, Dims, Layout, Number, Primitive, Result, Tuple, UnaryOp, ensure,
    error, shape,
};
use tenure_memory::Array;

use super::logic::logical_and;
use super::network::{float_dtype_of, scaled_dot_product_attention};
use super::views::{narrow, resized, spread, with_axis};
use crate::Context;
use crate::operation::operations;

/// The most features of a value that CUDA's kernel holds in registers.
const DEVICE_FEATURES: usize = 256;

/// No position is further from another than this, so it stands for no window.
const ENDLESS: i64 = 1 << 62;

operations!(
    /// Gives the rotary embedding of `x`: each pair of features on its last axis is turned by its
    /// position times that pair's frequency. `positions` broadcasts to the other axes of `x`.
    ///
    /// Of `n` pairs, the frequency of pair `i` is `base` to the power `-i / n`, where `base` is 10000 by
    /// default. Or give `n` `frequencies` of your own. Any features after the first `2 * n` stay as
    /// they are. Pair `i` is features `i` and `i + n`, as in `transformers`. If `interleaved`, it is
    /// features `2 * i` and `2 * i + 1`, as in Meta's and GGUF's Llama.
    #[java(method)]
    pub fn rotary(
        cx: Context,
        x: &Array,
        positions: &Array,
        frequencies: Option<&Array>,
        #[default(false)] interleaved: bool,
        base: Option<f64>,
    ) -> Result<Array> {
        let (&features, leading) =
            x.shape().split_last().ok_or_else(|| error!(Shape, "rank 0 has no features"))?;
        positions.layout().broadcast_to(leading).map_err(|error| error.about("the positions"))?;
        let (dtype, last) = (x.dtype().to_float(), leading.len());
        let pairs = count_pairs(features, frequencies, base)?;
        if x.size() == 0 || pairs == 0 {
            return cx.cast(x, dtype);
        }
        let (wide, base) = (dtype.widened(), base.unwrap_or(10_000.0));
        let frequencies = match frequencies {
            Some(given) => given.clone(),
            None => cx.table(
                DType::Float64,
                &[pairs],
                (0..pairs).map(|i| base.powf(-(i as f64) / pairs as f64)),
            )?,
        };
        let angles =
            cx.mul(&with_axis(&cx.cast(positions, wide)?, -1)?, &cx.cast(&frequencies, wide)?)?;

        // Each feature becomes itself times a cosine, plus its partner times a signed sine.
        let side = usize::from(interleaved);
        let mut two = [pairs; 2];
        two[side] = 2;
        let angles = with_axis(&angles, side as i32 - 2)?;
        let in_rows =
            |x: &Array| cx.reshape(x, &[&x.shape()[..x.rank() - 2], &[2 * pairs]].concat());
        let for_both = |sides: [&Array; 2]| {
            in_rows(&cx.join(&sides.map(Array::clone), angles.rank() - 2 + side)?)
        };
        let (cosines, sines) =
            (cx.unary(UnaryOp::Cos, wide, &angles)?, cx.unary(UnaryOp::Sin, wide, &angles)?);
        let cosines = for_both([&cosines, &cosines])?;
        let sines = for_both([&cx.unary(UnaryOp::Negative, wide, &sines)?, &sines])?;
        let own = cx.cast(&narrow(x, last, 0, 2 * pairs), wide)?;
        let paired = cx.reshape(&own, &[leading, &two].concat())?;
        let mut strides = tenure_ir::Strides::from_slice(paired.layout().strides());
        let second = paired.layout().offset().wrapping_add_signed(strides[last + side]);
        strides[last + side] *= -1;
        let partners =
            in_rows(&paired.view(Layout::strided(paired.shape().into(), strides, second)))?;
        let turned = cx.fused(&partners, |cx| {
            cx.cast(&cx.add(&cx.mul(&own, &cosines)?, &cx.mul(&partners, &sines)?)?, dtype)
        })?;
        match features - 2 * pairs {
            0 => Ok(turned),
            rest => cx.join(&[turned, cx.cast(&narrow(x, last, 2 * pairs, rest), dtype)?], last),
        }
    }

    /// Gives causal attention over a cache, for shapes `(..., heads, queries, features)`,
    /// `(..., groups, keys, features)` and `(..., groups, keys, outputs)`. The heads are divided
    /// evenly and in order among the groups. By default `scale` is `1 / sqrt(features)`.
    ///
    /// Query `i` stands at position `offset + i`, and sees the keys up to and including that one. The
    /// integer array `offset` broadcasts to the axes before the heads. By default the last query stands
    /// at the last key. With a `window` above 0, a query sees only that many keys, which end with its
    /// own. A query that sees no key gives zeros.
    ///
    /// A key that no query sees costs nothing and may hold anything, so a cache can have spare room.
    /// A cache of 16-bit floats is read as it is stored. Memory grows only in proportion to the length.
    #[java(function)]
    pub fn causal_attention(
        cx: Context,
        query: &Array,
        key: &Array,
        value: &Array,
        offset: Option<&Array>,
        #[default(0)] window: i64,
        scale: Option<f64>,
    ) -> Result<Array> {
        let (batch, [heads, queries, features], [groups, keys, outputs]) =
            attention_shape(query, key, value)?;
        ensure!(
            window >= 0,
            Argument,
            "the window must be 0 for none, or else positive, not {window}"
        );
        let window = if window == 0 { ENDLESS } else { window.min(ENDLESS) };
        let offset = match offset {
            Some(offset) => {
                ensure!(
                    offset.dtype().is_integer(),
                    DType,
                    "the offset must be an integer, not {}",
                    offset.dtype()
                );
                spread(offset, &batch).map_err(|error| error.about("the offset"))?
            }
            None => {
                spread(&cx.fill(DType::Int64, &[], (keys as i64 - queries as i64).into())?, &batch)?
            }
        };
        let stacked = |sizes: &[usize]| [&batch[..], sizes].concat();
        let (dtype, shape) =
            (float_dtype_of(query, [Some(key), Some(value)]), stacked(&[heads, queries, outputs]));
        if Layout::contiguous(&shape)?.size() == 0 || keys == 0 {
            return cx.fill(dtype, &shape, 0.into());
        }
        let (offset, scale) = (
            cx.dense(&offset, DType::Int64)?,
            scale.unwrap_or(1.0 / (features.max(1) as f64).sqrt()),
        );
        let fits = features > 0 && (cx.device() == Device::Cpu || outputs <= DEVICE_FEATURES);
        if !fits || dtype == DType::Float64 || cx.is_watched() {
            let grouped =
                [&query.shape()[..query.rank() - 3], &[groups, heads / groups, queries, features]]
                    .concat();
            let (query, key, value) =
                (cx.reshape(query, &grouped)?, with_axis(key, -3)?, with_axis(value, -3)?);
            let query = spread(&query, &stacked(&grouped[grouped.len() - 4..]))?;
            let mask = causal_mask(cx, &offset, [queries, keys], window)?;
            let answers = scaled_dot_product_attention(
                cx,
                &query,
                &key,
                &value,
                Some(&mask),
                false,
                Some(scale),
            )?;
            return cx.reshape(&answers, &shape);
        }
        let stored = |x: &Array, wanted: DType| {
            spread(&cx.cast(x, wanted)?, &stacked(&x.shape()[x.rank() - 3..]))
        };
        let cached =
            |x: &Array| stored(x, if x.dtype().is_float() { x.dtype() } else { DType::Float32 });
        let inputs = [stored(query, DType::Float32)?, cached(key)?, cached(value)?, offset];
        let primitive = Primitive::CausalAttention { window: window as usize, scale };
        cx.cast(&cx.apply(primitive, &inputs, DType::Float32, &shape)?, dtype)
    }
);

fn count_pairs(features: usize, frequencies: Option<&Array>, base: Option<f64>) -> Result<usize> {
    let Some(frequencies) = frequencies else {
        ensure!(base.is_none_or(|base| base > 0.0), Argument, "the base must be positive");
        ensure!(features.is_multiple_of(2), Shape, "{features} features do not make whole pairs");
        return Ok(features / 2);
    };
    ensure!(base.is_none(), Argument, "give either frequencies or a base, and not both");
    ensure!(
        frequencies.rank() == 1 && frequencies.size() <= features / 2,
        Shape,
        "the frequencies have shape {}: {features} features take a vector of up to {}",
        Tuple(frequencies.shape()),
        features / 2
    );
    Ok(frequencies.size())
}

/// The broadcast leading axes, and the last three of the query and of the value.
fn attention_shape(
    query: &Array,
    key: &Array,
    value: &Array,
) -> Result<(Dims, [usize; 3], [usize; 3])> {
    let refuse = |why: &str| {
        let [query, key, value] = [query, key, value].map(|x| Tuple(x.shape()));
        error!(Shape, "query {query}, key {key} and value {value} do not fit: {why}")
    };
    let [Some((q, &of_query)), Some((k, &of_key)), Some((v, &of_value))] =
        [query, key, value].map(|x| x.shape().split_last_chunk::<3>())
    else {
        return Err(refuse("each needs three axes or more, for heads, positions and features"));
    };
    let ([heads, _, features], [groups, keys, _]) = (of_query, of_value);
    if of_key != [groups, keys, features] {
        return Err(refuse(&format!(
            "the key's last three axes must be ({groups}, {keys}, {features})"
        )));
    }
    if !heads.is_multiple_of(groups) {
        return Err(refuse(&format!("{heads} heads cannot be divided among {groups} groups")));
    }
    let batch = shape::broadcast(q, k).and_then(|batch| shape::broadcast(&batch, v));
    Ok((batch.map_err(|_| refuse("the leading axes do not broadcast"))?, of_query, of_value))
}

/// Which keys each query sees, shaped `[.., 1, 1, queries, keys]`. That depends only on how far a key
/// is from a query, so the mask is a view of one line of flags for each of the contiguous `offsets`.
fn causal_mask(
    cx: Context,
    offsets: &Array,
    [queries, keys]: [usize; 2],
    window: i64,
) -> Result<Array> {
    let offsets = with_axis(offsets, -1)?;
    let distances = |extra: i64| {
        cx.ramp(
            DType::Int64,
            queries + keys - 1,
            Number::Int(1 - queries as i64 + extra),
            Number::Int(1),
        )
    };
    let flags = [
        cx.compare(CompareOp::LessEqual, DType::Int64, (&distances(0)?).into(), (&offsets).into())?,
        cx.compare(CompareOp::Less, DType::Int64, (&offsets).into(), (&distances(window)?).into())?,
    ];
    let line = cx.dense(&logical_and(cx, (&flags[0]).into(), (&flags[1]).into())?, DType::Bool)?;
    let (last, mut strides) =
        (line.rank() - 1, tenure_ir::Strides::from_slice(line.layout().strides()));
    let mut shape = resized(&line, last, 1);
    shape.extend([1, queries, keys]);
    strides[last] = 0;
    strides.extend([0, -1, 1]);
    Layout::contiguous(&shape)?;
    Ok(line.view(Layout::strided(shape, strides, line.layout().offset() + queries - 1)))
}
