//! Operations of neural networks, under PyTorch's names.

use tenure_ir::{
    BinaryOp, CompareOp, DType, Dims, Distribution, Layout, Number, ReduceOp, Result, Tuple,
    UnaryOp, ensure, error, shape,
};
use tenure_memory::Array;

use crate::operation::operations;
use crate::{Context, Generator};

operations!(
    /// Gives `1 / (1 + exp(-x))` for each element, within 3 ULP.
    #[java(method)]
    pub fn sigmoid(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Sigmoid, x.dtype().to_float(), x)
    }

    /// Replaces negative elements with zero. NaN stays.
    #[java(method)]
    pub fn relu(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Relu, x.dtype(), x)
    }

    /// Gives `x * sigmoid(x)` for each element, within 4 ULP.
    #[java(method)]
    pub fn silu(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Silu, x.dtype().to_float(), x)
    }

    /// Gives `x * (1 + erf(x / sqrt(2))) / 2` for each element, within 8 ULP, if `approximate` is
    /// `"none"`.
    ///
    /// If it is `"tanh"`, `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))` stands in for `erf`. That is
    /// faster and off by less than 0.0005.
    #[java(method)]
    pub fn gelu(cx: Context, x: &Array, #[default("none")] approximate: &str) -> Result<Array> {
        let op = match approximate {
            "none" => UnaryOp::Gelu,
            "tanh" => UnaryOp::GeluTanh,
            other => {
                return Err(error!(
                    Argument,
                    r#"approximate must be "none" or "tanh", not {other:?}"#
                ));
            }
        };
        cx.unary(op, x.dtype().to_float(), x)
    }

    /// Gives the error function of each element, within 2 ULP.
    #[java(method)]
    pub fn erf(cx: Context, x: &Array) -> Result<Array> {
        cx.unary(UnaryOp::Erf, x.dtype().to_float(), x)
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
        normalize(cx, x, [weight, bias], true, eps)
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
        normalize(cx, x, [weight, bias], false, eps)
    }

    /// Gives `softmax(scale * matmul(query, transposed key) + mask)` times `value`, for shapes
    /// `(..., queries, features)`, `(..., keys, features)` and `(..., keys, outputs)` whose leading
    /// axes broadcast. By default `scale` is `1 / sqrt(features)`.
    ///
    /// `mask` broadcasts to `(..., queries, keys)`. A float mask is added to the scores, and a
    /// boolean one is true where a query may see a key. With `causal`, query `i` also sees no key
    /// after key `i`. A query that sees no key gives zeros.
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

    /// Gives `-log(softmax(logits))` at each of the integer `labels`. The logits are shaped
    /// `(classes)` or `(samples, classes, ...)`, and the labels likewise without the classes. A
    /// label equal to `ignore_index` has no loss, and does not count towards the mean.
    ///
    /// `reduction` is `"mean"`, `"sum"`, or `"none"` for each label's own loss.
    #[java(method)]
    pub fn cross_entropy(
        cx: Context,
        logits: &Array,
        labels: &Array,
        #[default("mean")] reduction: &str,
        #[default(-100)] ignore_index: i64,
    ) -> Result<Array> {
        ensure!(
            ["mean", "sum", "none"].contains(&reduction),
            Argument,
            r#"reduction must be "mean", "sum" or "none", not {reduction:?}"#
        );
        let dtype = logits.dtype().to_float();
        let losses =
            cx.label_losses(dtype, &classes_last(logits, labels)?, labels, ignore_index)?;
        let axes: Dims = (0..labels.rank()).collect();
        let total = |x: &Array, dtype| cx.reduce(ReduceOp::Sum, dtype, x, &axes, &[]);
        let loss = match reduction {
            "none" => losses,
            "sum" => total(&losses, losses.dtype())?,
            _ => {
                let ignored = Number::Int(ignore_index).into();
                let kept = cx.compare(CompareOp::NotEqual, DType::Int64, labels.into(), ignored)?;
                // The sum may be out of range for a dtype that holds the mean.
                let (sum, count) = (total(&losses, DType::Float64)?, total(&kept, DType::Int64)?);
                cx.binary(BinaryOp::Divide, sum.dtype(), (&sum).into(), (&count).into())?
            }
        };
        cx.cast(&loss, dtype)
    }

    /// Gives the same values, which any gradient takes as constants.
    #[java(method)]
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

/// The float dtype in which `x` meets those of `others` that are there.
pub(super) fn float_dtype_of(x: &Array, others: [Option<&Array>; 2]) -> DType {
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

fn normalize(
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

/// `logits` with its axis of classes moved to the end, once the others are known to fit `labels`.
fn classes_last(logits: &Array, labels: &Array) -> Result<Array> {
    ensure!(
        labels.dtype().is_integer(),
        DType,
        "labels must be integers, not {}. Use argmax on one-hot labels.",
        labels.dtype()
    );
    ensure!(logits.rank() > 0, Shape, "logits of rank 0 have no axis of classes");
    let classes = usize::from(logits.rank() > 1);
    let order: Dims = (0..logits.rank()).filter(|&axis| axis != classes).chain([classes]).collect();
    let moved = logits.layout().permute(&order);
    let samples = &moved.shape()[..logits.rank() - 1];
    ensure!(
        labels.shape() == samples || labels.shape() != &logits.shape()[..logits.rank() - 1],
        Shape,
        "logits {} seem to have their classes last, since the labels are {}. The classes must be \
         on axis 1: call moveaxis(-1, 1) on the logits first.",
        Tuple(logits.shape()),
        Tuple(labels.shape())
    );
    ensure!(
        labels.shape() == samples,
        Shape,
        "logits {} need labels of shape {}, not {}",
        Tuple(logits.shape()),
        Tuple(samples),
        Tuple(labels.shape())
    );
    Ok(logits.view(moved))
}
