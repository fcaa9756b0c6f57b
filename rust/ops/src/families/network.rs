//! Operations of neural networks, under PyTorch's names.

use tenure_ir::{
    BinaryOp, CompareOp, DType, Dims, Distribution, Layout, Number, Result, Rule, Tuple, ensure,
    error, shape,
};
use tenure_memory::Array;

use super::linalg::{matrix_transpose, norm};
use super::positions::offsets;
use super::product::matmul;
use super::reduction::{max, min};
use crate::operation::operations;
use crate::{Axes, Context, Generator};

static LABEL: Rule = Rule {
    allowed: 0.0..=f64::INFINITY,
    error: |label| error!(Index, "label {label} is negative"),
};

operations!(
    /// Gives `x` times the transposed `weight`, plus any `bias`. As in PyTorch, the weight is shaped
    /// `(outputs, inputs)`, and the inputs are the last axis of `x`.
    #[java(method)]
    #[takes(complex)]
    pub fn linear(cx: Context, x: &Array, weight: &Array, bias: Option<&Array>) -> Result<Array> {
        let (of_x, of_weight) = (Tuple(x.shape()), Tuple(weight.shape()));
        ensure!(
            weight.rank() == 2 && x.shape().ends_with(&weight.shape()[1..]),
            Shape,
            "weight {of_weight} must be (outputs, inputs), with as many inputs as the last axis of {of_x}"
        );
        with_bias(cx, matmul(cx, x, &matrix_transpose(cx, weight)?)?, bias, weight.shape())
    }

    /// Gives each of the integer `labels` a new last axis, which is 1 at the label and 0 elsewhere. By
    /// default that has one more of the `classes` than the greatest label, and is `int64`.
    #[java(method)]
    pub fn one_hot(
        cx: Context,
        labels: &Array,
        classes: Option<i64>,
        dtype: Option<DType>,
    ) -> Result<Array> {
        ensure!(
            labels.dtype().is_integer(),
            DType,
            "labels must be integers, not {}",
            labels.dtype()
        );
        let classes = match classes {
            Some(classes) => classes,
            None => cx.read(&max(cx, labels, None, false)?)?[0].max(0).saturating_add(1),
        };
        let classes = shape::from_sizes(&[classes])?[0];
        let zeros = cx.fill(
            dtype.unwrap_or(DType::Int64),
            &[labels.shape(), &[classes]].concat(),
            0.into(),
        )?;
        if labels.size() == 0 {
            return Ok(zeros);
        }
        cx.check(&min(cx, labels, None, false)?, &LABEL)?;
        let rows =
            cx.ramp(DType::Int64, labels.size(), Number::Int(0), Number::Int(classes as i64))?;
        let columns = offsets(cx, labels, labels.rank(), (classes, 1))?;
        let places = cx.add(&rows, &cx.reshape(&columns, rows.shape())?)?;
        let ones = cx.fill(zeros.dtype(), places.shape(), 1.into())?;
        cx.scatter(zeros, &Layout::contiguous(&[])?, &places, &ones, false)
    }

    /// Divides each vector along `axis` by its norm of order `p`, or by `eps` if that is greater.
    #[java(method)]
    pub fn normalize(
        cx: Context,
        x: &Array,
        #[default(2.0)] p: f64,
        #[default(1)] axis: i32,
        #[default(1e-12)] eps: f64,
    ) -> Result<Array> {
        ensure!(
            p > 0.0,
            Argument,
            "the order p must be positive, not {p}. The axis comes after it."
        );
        let (dtype, axis) = (x.dtype().to_float(), shape::axis(axis.into(), x.rank())?);
        if x.size() == 0 {
            return cx.cast(x, dtype);
        }
        let x = cx.cast(x, dtype.widened())?;
        let lengths = norm(cx, &x, Some(Axes(&[axis as i64])), true, p)?;
        cx.cast(&cx.div(&x, &cx.maximum(&lengths, eps)?)?, dtype)
    }

    /// Gives `exp(x) / sum(exp(x))` along `axis`. Large elements do not overflow.
    #[java(method)]
    pub fn softmax(cx: Context, x: &Array, #[default(-1)] axis: i32) -> Result<Array> {
        let dtype = x.dtype().to_float();
        cx.cast(&as_last_axis(x, axis, |x| cx.softmax(dtype, x))?, dtype)
    }

    /// Gives the logarithm of the softmax along `axis`. It stays finite where the softmax is too
    /// small to tell from zero.
    #[java(method)]
    pub fn log_softmax(cx: Context, x: &Array, #[default(-1)] axis: i32) -> Result<Array> {
        let dtype = x.dtype().to_float();
        cx.cast(&as_last_axis(x, axis, |x| cx.log_softmax(dtype, x))?, dtype)
    }

    /// Gives `(x - mean) / sqrt(variance + eps) * weight + bias`, with the mean and the biased
    /// variance of the last axis. `weight` and `bias` are vectors as long as that axis.
    #[java(method)]
    pub fn layer_norm(
        cx: Context,
        x: &Array,
        weight: Option<&Array>,
        bias: Option<&Array>,
        #[default(1e-5)] eps: f64,
    ) -> Result<Array> {
        normalize_rows(cx, x, [weight, bias], true, eps)
    }

    /// Gives `x / sqrt(mean(x * x) + eps) * weight + bias`, with the mean of the last axis.
    /// `weight` and `bias` are vectors as long as that axis.
    ///
    /// By default `eps` is the gap after 1 in `float64` for a result of that dtype, and otherwise
    /// in `float32`.
    #[java(method)]
    pub fn rms_norm(
        cx: Context,
        x: &Array,
        weight: Option<&Array>,
        bias: Option<&Array>,
        eps: Option<f64>,
    ) -> Result<Array> {
        let eps = eps.unwrap_or(match float_dtype_of(x, [weight, bias]) {
            DType::Float64 => f64::EPSILON,
            _ => f32::EPSILON.into(),
        });
        normalize_rows(cx, x, [weight, bias], false, eps)
    }

    /// Gives `softmax(scale * matmul(query, transposed key) + mask)` times `value`, for shapes
    /// `(..., queries, features)`, `(..., keys, features)` and `(..., keys, outputs)` whose leading
    /// axes broadcast. By default `scale` is `1 / sqrt(features)`.
    ///
    /// `mask` broadcasts to `(..., queries, keys)`. A float mask is added to the scores, and a
    /// boolean one is true where a query may see a key. With `causal`, query `i` also sees no key
    /// after key `i`. A query that sees no key gives zeros. For queries that follow cached keys, use
    /// `causalAttention`.
    ///
    /// The scores are computed a few queries at a time, so memory grows only in proportion to the
    /// number of keys.
    #[java(function)]
    pub fn scaled_dot_product_attention(
        cx: Context,
        query: &Array,
        key: &Array,
        value: &Array,
        mask: Option<&Array>,
        #[default(false)] causal: bool,
        scale: Option<f64>,
    ) -> Result<Array> {
        let (batch, [queries, keys, features, outputs]) = attention_shape(query, key, value)?;
        let stacked = |rows, columns| [&batch[..], &[rows, columns]].concat();
        let scores = Layout::contiguous(&stacked(queries, keys))?;
        let mask = mask.map(|mask| attention_mask(mask, scores.shape())).transpose()?;
        let (dtype, sizes) =
            (float_dtype_of(query, [Some(key), Some(value)]), stacked(queries, outputs));
        let zero = Number::Int(0).into();
        if scores.size() == 0 || outputs == 0 {
            return cx.fill(dtype, &sizes, zero);
        }
        let prepare = |x: &Array, rows, columns: usize| {
            // A sum of no products is zero, and so is that of one product of zeros.
            let x = match columns {
                0 => cx.fill(dtype.widened(), &[], zero)?,
                _ => cx.cast(x, dtype.widened())?,
            };
            x.layout().broadcast_to(&stacked(rows, columns.max(1))).map(|layout| x.view(layout))
        };
        let operands = [
            &prepare(query, queries, features)?,
            &prepare(key, keys, features)?,
            &prepare(value, keys, outputs)?,
        ];
        let scale = scale.unwrap_or(1.0 / (features.max(1) as f64).sqrt());
        cx.cast(&cx.attention(operands, mask.as_ref(), causal, scale, &sizes)?, dtype)
    }

    /// Gives the same values, which any gradient takes as constants.
    #[java(method)]
    #[takes(complex)]
    pub fn stop_gradient(cx: Context, x: &Array) -> Result<Array> {
        cx.stop_gradient(x)
    }

    /// Sets each element of `x` to zero with probability `p`, and divides the others by `1 - p`,
    /// which keeps the expected value.
    #[java(method)]
    pub fn dropout(
        cx: Context,
        generator: &Generator,
        x: &Array,
        #[default(0.5)] p: f64,
    ) -> Result<Array> {
        ensure!((0.0..=1.0).contains(&p), Argument, "the probability {p} is not from 0 to 1");
        let (dtype, unit) = (x.dtype().to_float(), Distribution::Uniform { low: 0.0, high: 1.0 });
        let [p, factor, zero] = [p, 1.0 / (1.0 - p), 0.0].map(|x| Number::Float(x).into());
        generator.draw(|stream| {
            let draws = cx.random(stream, unit, DType::Float32, x.shape())?;
            let dropped = cx.compare(CompareOp::Less, DType::Float32, (&draws).into(), p)?;
            drop(draws);
            let scaled = cx.binary(BinaryOp::Multiply, dtype.widened(), x.into(), factor)?;
            cx.select(dtype, &dropped, zero, (&scaled).into())
        })
    }
);

/// Adds any `bias` to the `product` with a weight of this shape.
pub(super) fn with_bias(
    cx: Context,
    product: Array,
    bias: Option<&Array>,
    weight: &[usize],
) -> Result<Array> {
    let Some(bias) = bias else { return Ok(product) };
    let (of_bias, of_weight, outputs) = (Tuple(bias.shape()), Tuple(weight), weight[0]);
    ensure!(
        bias.shape() == [outputs],
        Shape,
        "the bias has shape {of_bias}: weight {of_weight} needs ({outputs},)"
    );
    cx.add(&product, bias)
}

/// The float dtype in which `x` meets those of `others` that are there.
pub(super) fn float_dtype_of<const N: usize>(x: &Array, others: [Option<&Array>; N]) -> DType {
    others.into_iter().flatten().map(Array::dtype).fold(x.dtype(), DType::promote).to_float()
}

/// Applies `rows`, which works along the last axis and keeps the shape, along `axis`.
fn as_last_axis(x: &Array, axis: i32, rows: impl Fn(&Array) -> Result<Array>) -> Result<Array> {
    // PyTorch treats rank 0 as one element along one axis.
    let axis = shape::axis(axis.into(), x.rank().max(1))?;
    if axis + 1 >= x.rank() {
        return rows(x);
    }
    let mut swapped: Dims = (0..x.rank()).collect();
    swapped.swap(axis, x.rank() - 1);
    let swap = |x: &Array| x.view(x.layout().permute(&swapped));
    Ok(swap(&rows(&swap(x))?))
}

fn normalize_rows(
    cx: Context,
    x: &Array,
    affine: [Option<&Array>; 2],
    center: bool,
    eps: f64,
) -> Result<Array> {
    let &len = x.shape().last().ok_or_else(|| error!(Shape, "rank 0 has no axis to normalise"))?;
    ensure!(eps >= 0.0, Argument, "eps must be zero or more, not {eps}");
    for (name, vector) in ["weight", "bias"].into_iter().zip(affine) {
        let Some(vector) = vector else { continue };
        ensure!(
            vector.shape() == [len],
            Shape,
            "the {name} has shape {}: the last axis of {} needs ({len},)",
            Tuple(vector.shape()),
            Tuple(x.shape())
        );
    }
    let dtype = float_dtype_of(x, affine);
    cx.cast(&cx.normalize(dtype, x, affine, center, eps)?, dtype)
}

/// The broadcast leading axes, and the numbers of queries, keys, features and outputs.
fn attention_shape(query: &Array, key: &Array, value: &Array) -> Result<(Dims, [usize; 4])> {
    let refuse = |why: &str| {
        let [query, key, value] = [query, key, value].map(|x| Tuple(x.shape()));
        error!(Shape, "query {query}, key {key} and value {value} do not fit: {why}")
    };
    let [Some((q, &[queries, features])), Some((k, &of_key)), Some((v, &[keys, outputs]))] =
        [query, key, value].map(|x| x.shape().split_last_chunk())
    else {
        return Err(refuse("each needs two axes or more"));
    };
    if of_key != [keys, features] {
        return Err(refuse(&format!("the key's last two axes must be ({keys}, {features})")));
    }
    let batch = shape::broadcast(q, k).and_then(|batch| shape::broadcast(&batch, v));
    let batch = batch.map_err(|_| refuse("the leading axes do not broadcast"))?;
    Ok((batch, [queries, keys, features, outputs]))
}

fn attention_mask(mask: &Array, scores: &[usize]) -> Result<Array> {
    ensure!(
        !mask.dtype().is_integer(),
        DType,
        "a mask of {} is ambiguous. Cast it to bool to pick keys, or to a float to add it.",
        mask.dtype()
    );
    Ok(mask.view(mask.layout().broadcast_to(scores).map_err(|error| error.about("the mask"))?))
}
