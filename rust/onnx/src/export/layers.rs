//! The rules of the layers and losses of neural networks.

use tenure_ir::Result;

use super::arguments::{Arguments, refusal};
use super::rule::Work::{Computes, Moves};
use super::rule::{Rule, fixed, made, swapped, unsqueezed};

pub(super) const RULES: &[Rule] = &[
    fixed(Computes, "linear", "Add(MatMul(x, Transpose(weight)), bias)"),
    made(Computes, "softmax", |call| {
        Ok(if call.rank("x") > 0 { "Softmax<axis=axis>(x)" } else { "Exp(Sub(x, x))" }.into())
    }),
    made(Computes, "log_softmax", |call| {
        Ok(if call.rank("x") > 0 { "LogSoftmax<axis=axis>(x)" } else { "Sub(x, x)" }.into())
    }),
    fixed(Computes, "glu", "a, b = Split<axis=axis, num_outputs=2>(x); Mul(a, Sigmoid(b))"),
    made(Computes, "layer_norm", |call| {
        let weight = if call.has("weight") { "weight" } else { "Expand(1, Shape<start=-1>(@x))" };
        Ok(format!("LayerNormalization<epsilon=eps>(x, {weight}, bias)"))
    }),
    made(Computes, "rms_norm", |call| {
        let is_double = call.common_dtype() == Some(tenure_ir::DType::Float64);
        let eps =
            call.float("eps").unwrap_or(if is_double { f64::EPSILON } else { f32::EPSILON.into() });
        Ok(format!(
            "Add(Mul(Div(x, Sqrt(Add(ReduceMean(Mul(x, x), [-1]), {eps:?}))), weight), bias)"
        ))
    }),
    made(Computes, "batch_norm", batch_norm),
    made(Computes, "group_norm", |call| Ok(by_groups(call, "[0, groups, -1]"))),
    made(Computes, "instance_norm", |call| Ok(by_groups(call, "[0, 0, -1]"))),
    made(Computes, "scaled_dot_product_attention", attention),
    made(Computes, "conv1d conv2d conv3d", |call| convolution(call, "Conv", "x, weight, bias")),
    made(Computes, "conv_transpose1d conv_transpose2d", |call| {
        convolution(call, "ConvTranspose", "x, weight, bias")
    }),
    made(Moves, "conv2d_integer", |call| {
        if call.rank("zero_point") + call.rank("weight_zero_point") > 0 {
            return Err(refusal("with a vector of zero points"));
        }
        convolution(call, "ConvInteger", "@x, @weight, @zero_point, @weight_zero_point")
    }),
    made(Computes, "max_pool1d", |call| pooling(call, 1)),
    made(Computes, "max_pool2d", |call| pooling(call, 2)),
    made(Computes, "max_pool3d", |call| pooling(call, 3)),
    made(Computes, "avg_pool1d", |call| pooling(call, 1)),
    made(Computes, "avg_pool2d", |call| pooling(call, 2)),
    made(Computes, "avg_pool3d", |call| pooling(call, 3)),
    made(Computes, "adaptive_avg_pool1d", |call| adaptive_mean(call, 1)),
    made(Computes, "adaptive_avg_pool2d", |call| adaptive_mean(call, 2)),
    made(Computes, "adaptive_avg_pool3d", |call| adaptive_mean(call, 3)),
    made(Computes, "adaptive_max_pool1d", |call| adaptive_max(call, 1)),
    made(Computes, "adaptive_max_pool2d", |call| adaptive_max(call, 2)),
    made(Computes, "adaptive_max_pool3d", |call| adaptive_max(call, 3)),
    made(Computes, "interpolate interpolate_by", resize),
    made(Computes, "grid_sample", |call| {
        let mode = call.text("mode").trim_start_matches("bi");
        Ok(format!(
            "GridSample<mode='{mode}, padding_mode=padding_mode, align_corners=align_corners>(x, grid)"
        ))
    }),
    made(Computes, "pixel_shuffle", |call| match call.rank("x") {
        _ if !call.arrays("x")[0].dtype.is_float() => Err(refusal("of integers")),
        3 | 4 => Ok(batched(call, 2, "DepthToSpace<blocksize=factor, mode='CRD>(x)")),
        _ => Err(refusal("with several batch axes")),
    }),
    made(Computes, "mse_loss", |call| Ok(reduced(call, "d = Sub(x, target); each = Mul(d, d);"))),
    made(Computes, "l1_loss", |call| Ok(reduced(call, "each = Abs(Sub(x, target));"))),
    made(Computes, "smooth_l1_loss", |call| {
        Ok(reduced(
            call,
            "d = Abs(Sub(x, target)); each = Where(Less(d, beta), Div(Mul(d, d), Mul(beta, 2)), Sub(d, Div(beta, 2)));",
        ))
    }),
    made(Computes, "binary_cross_entropy_with_logits", |call| {
        let terms = "tail = Log(Add(Exp(Neg(Abs(logits))), 1)); ones = Mul(Mul(Add(Max(Neg(logits), 0), tail), target), pos_weight);
            each = Mul(Add(ones, Mul(Add(Max(logits, 0), tail), Sub(1, target))), weight);";
        Ok(reduced(call, terms))
    }),
    made(Computes, "cross_entropy", |call| {
        if call.rank("logits") < 2
            || call.float("label_smoothing").is_some_and(|share| share != 0.0)
        {
            return Err(refusal("with one sample or with smoothing"));
        }
        Ok("SoftmaxCrossEntropyLoss<reduction=reduction, ignore_index=ignore_index>(logits, #labels, weight)".into())
    }),
];

/// Reduces `each` loss that the `steps` define.
fn reduced(call: &Arguments, steps: &str) -> String {
    let total = match call.text("reduction") {
        "mean" => "ReduceMean<keepdims=0>(each)",
        "sum" => "ReduceSum<keepdims=0>(each)",
        _ => "each",
    };
    format!("{steps} {total}")
}

/// Scales and shifts each channel of `normal`.
fn affine(call: &Arguments, normal: &str) -> String {
    let [weight, bias] = ["weight", "bias"].map(|x| unsqueezed(x, 1..call.rank("x") - 1));
    format!("Add(Mul({normal}, {weight}), {bias})")
}

fn batch_norm(call: &Arguments) -> Result<String> {
    if call.has("running_mean") {
        let filled = |name: &str, with: u8| {
            if call.has(name) {
                name.into()
            } else {
                format!("Expand({with}, Shape(running_mean))")
            }
        };
        return Ok(format!(
            "BatchNormalization<epsilon=eps>(x, {}, {}, running_mean, running_var)",
            filled("weight", 1),
            filled("bias", 0)
        ));
    }
    let axes = Vec::from_iter((0..call.rank("x")).filter(|&axis| axis != 1));
    let normal = format!("Div(d, Sqrt(Add(ReduceMean(Mul(d, d), {axes:?}), eps)))");
    Ok(format!("d = Sub(x, ReduceMean(x, {axes:?})); {}", affine(call, &normal)))
}

fn by_groups(call: &Arguments, shape: &str) -> String {
    let normal = "Reshape(Div(d, Sqrt(Add(ReduceMean(Mul(d, d), [2]), eps))), Shape(@x))";
    format!("v = Reshape(x, {shape}); d = Sub(v, ReduceMean(v, [2])); {}", affine(call, normal))
}

fn attention(call: &Arguments) -> Result<String> {
    let rank = call.rank("key");
    let scale =
        if call.has("scale") { "scale" } else { "Div(1, Sqrt($Gather(Shape(@query), #-1)))" };
    let mut text =
        format!("s = Mul(MatMul(query, {}), {scale});", swapped("key", rank, [rank - 2, rank - 1]));
    text += if call.is_bool("mask") { "s = Where(@mask, s, -inf);" } else { "s = Add(s, mask);" };
    if call.flag("causal") {
        text += "s = Where(?Trilu<upper=0>(Expand(#1, Shape<start=-2>(s))), s, -inf);";
    }
    let weights = if call.has("mask") {
        "Where(Equal(ReduceMax(s, [-1]), -inf), 0, Softmax(s))"
    } else {
        "Softmax(s)"
    };
    Ok(format!("{text} MatMul({weights}, value)"))
}

/// A `term` whose `x` has a batch axis, for an `x` with so many `spatial` axes that may lack one.
fn batched(call: &Arguments, spatial: usize, term: &str) -> String {
    let own = if term.contains("@x") { "@x" } else { "x" };
    if call.rank("x") == spatial + 2 {
        term.into()
    } else {
        format!("x = Unsqueeze({own}, [0]); Squeeze({term}, [0])")
    }
}

fn convolution(call: &Arguments, kind: &str, inputs: &str) -> Result<String> {
    let count = call.rank("weight") - 2;
    let (strides, pads, dilations) = (
        call.each("stride", count)?,
        call.each("padding", 2 * count)?,
        call.each("dilation", count)?,
    );
    let mut more = String::new();
    if call.has("output_padding") {
        let extra = call.each("output_padding", count)?;
        if extra.iter().zip(&strides).any(|(extra, stride)| extra >= stride) {
            return Err(refusal("with an output padding that is not less than the stride"));
        }
        more = format!(", output_padding={extra:?}");
    }
    Ok(batched(
        call,
        count,
        &format!(
            "{kind}<strides={strides:?}, pads={pads:?}, dilations={dilations:?}, group=groups{more}>({inputs})"
        ),
    ))
}

fn pooling(call: &Arguments, count: usize) -> Result<String> {
    let (kernel, pads) = (call.each("kernel_size", count)?, call.each("padding", 2 * count)?);
    let strides = call
        .each("stride", count)?
        .into_iter()
        .zip(&kernel)
        .map(|(stride, &size)| if stride == 0 { size } else { stride });
    let start = match call.has("dilation") {
        true => format!("MaxPool<dilations={:?}", call.each("dilation", count)?),
        false => "AveragePool<count_include_pad=count_include_pad".into(),
    };
    if !call.arrays("x")[0].dtype.is_float() {
        return Err(refusal("of integers"));
    }
    let strides = Vec::from_iter(strides);
    Ok(batched(
        call,
        count,
        &format!(
            "{start}, kernel_shape={kernel:?}, strides={strides:?}, pads={pads:?}, ceil_mode=ceil_mode>(x)"
        ),
    ))
}

/// Each axis in turn is multiplied by a matrix that says which positions each window has.
fn adaptive_mean(call: &Arguments, count: usize) -> Result<String> {
    let rank = call.rank("x");
    let step = |(axis, size): (usize, i64)| {
        match size {
        1 => format!("v = ReduceMean(v, [{axis}]);"),
        _ => format!(
            "n = Gather(Shape(v), #{axis}); at = Unsqueeze(Mul(Range(#0, n, #1), #{size}), [1]); first = Mul(Range(#0, #{size}, #1), n);
             has = $And(Less(first, Add(at, #{size})), Less(at, Add(first, n))); v = MatMul({}, Div(has, ReduceSum(has, [0]))); v = {0};",
            swapped("v", rank, [axis, rank - 1])
        ),
    }
    };
    Ok(format!(
        "v = x; {} v",
        String::from_iter((rank - count..).zip(call.each("output_size", count)?).map(step))
    ))
}

fn adaptive_max(call: &Arguments, count: usize) -> Result<String> {
    if call.integers("output_size")?.iter().any(|&size| size != 1) {
        return Err(refusal("to a size other than 1"));
    }
    Ok(format!("ReduceMax(x, {:?})", Vec::from_iter(-(count as i64)..0)))
}

fn resize(call: &Arguments) -> Result<String> {
    let (mode, count) = (call.text("mode"), call.rank("x") - 2);
    let corners = if call.flag("align_corners") { "align_corners" } else { "half_pixel" };
    let settings = match mode {
        "area" => return Err(refusal("by area")),
        "nearest" => "nearest_mode='floor, coordinate_transformation_mode='asymmetric".into(),
        "nearest-exact" => "nearest_mode='round_prefer_ceil".into(),
        _ if call.flag("antialias") => return Err(refusal("with antialias")),
        _ if mode.ends_with("linear") => {
            format!("mode='linear, coordinate_transformation_mode='{corners}")
        }
        _ => format!("mode='cubic, coordinate_transformation_mode='{corners}"),
    };
    if !call.arrays("x")[0].dtype.is_float() {
        return Err(refusal("of integers"));
    }
    let target = match call.has("scale") {
        true => format!("Concat<axis=0>(Expand(1, [2]), Expand(scale, [{count}]))"),
        false => format!("_, Concat<axis=0>(Shape<end=2>(@x), Expand(size, [{count}]))"),
    };
    Ok(format!("Resize<{settings}>(x, _, {target})"))
}
