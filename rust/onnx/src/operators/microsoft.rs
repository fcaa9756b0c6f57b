//! The fused products and the quantised operators that ONNX Runtime's tools put in models.

use tenure_ir::{DType, Result, Tuple, ensure, shape};
use tenure_memory::Array;
use tenure_ops::views::{moved, narrow};
use tenure_ops::{Context, indexing, integers, linalg, network, reduction};

use super::activations::activate;
use super::convolution::convolve;
use super::pooling::{average, over_plane, with_windows};
use super::products::{gemm, of_quantized};
use super::quantization::{
    DEQUANTIZE, QUANTIZE, dequantize, dynamic, quantize, quantize_as, quantized,
};
use super::recurrent::QUANTIZED_LSTM;
use super::shapes::concat;
use crate::lower::op::{Op, REST, shaped};
use crate::lower::operator::{Operator, one};
use crate::lower::value::Quantized;

pub(super) const OPERATORS: &[Operator] = &[
    QUANTIZE,
    DEQUANTIZE,
    QUANTIZED_LSTM,
    one("FusedMatMul", "xx", "alpha transA transB transBatchA transBatchB", fused_product),
    one(
        "FusedGemm",
        "xx?",
        "alpha beta transA transB activation=Relu|Tanh|Sigmoid|LeakyRelu|Elu|HardSigmoid|Softplus|Softsign|\
         ThresholdedRelu|ScaledTanh activation_alpha activation_beta",
        |op| {
            let settings = ["activation_alpha", "activation_beta"].map(|name| op.maybe_float(name));
            activate(op.cx, &op.text("activation", "Affine"), &gemm(op)?, settings)
        },
    ),
    one(
        "FusedConv",
        "xx??",
        "auto_pad dilations group kernel_shape pads strides activation=Relu|Tanh|Sigmoid|LeakyRelu|Clip|HardSigmoid \
         activation_params",
        |op| {
            let y = op
                .maybe(3)?
                .iter()
                .try_fold(convolve(op)?, |y, residual| op.cx.add(&y, residual))?;
            let settings = [0, 1].map(|n| op.floats("activation_params").get(n).map(|&x| x.into()));
            activate(op.cx, &op.text("activation", "Affine"), &y, settings)
        },
    ),
    one(
        "MatMulNBits",
        "xxx?-?",
        "K N bits=2|4|8 block_size accuracy_level weight_prepacked=0",
        in_blocks,
    ),
    one(
        "GatherBlockQuantized",
        "xxx?",
        "bits=2|4|8 block_size gather_axis quantize_axis",
        gather_blocks,
    ),
    one("DynamicQuantizeMatMul", "xxx??", "", |op| {
        with_bias(
            op,
            of_quantized(op, &dynamic(op.cx, &op.x(0)?)?, &quantized(op, [1, 2, 3], -1)?)?,
            4,
        )
    }),
    one("MatMulIntegerToFloat", "xxxx???", "", |op| {
        with_bias(
            op,
            of_quantized(op, &quantized(op, [0, 2, 4], -2)?, &quantized(op, [1, 3, 5], -1)?)?,
            6,
        )
    }),
    one("QGemm", "xxxxxx???", "alpha transA transB", quantized_gemm),
    one("QLinearAdd", "xx?xx?x?", "", |op| {
        codes(op, &op.cx.add(&floats(op, 0)?, &floats(op, 3)?)?, 6)
    }),
    one("QLinearMul", "xx?xx?x?", "", |op| {
        codes(op, &op.cx.mul(&floats(op, 0)?, &floats(op, 3)?)?, 6)
    }),
    one("QLinearSigmoid", "xx?x?", "", |op| {
        codes(op, &activate(op.cx, "Sigmoid", &floats(op, 0)?, [None; 2])?, 3)
    }),
    one("QLinearLeakyRelu", "xx?x?", "alpha", |op| {
        codes(
            op,
            &activate(op.cx, "LeakyRelu", &floats(op, 0)?, [op.maybe_float("alpha"), None])?,
            3,
        )
    }),
    one("QLinearSoftmax", "xx?xx", "axis opset", |op| {
        let (cx, x) = (op.cx, floats(op, 0)?);
        let axis = op.axis(-1, x.rank())?;
        let rows = if op.int("opset", 13) < 13 {
            shaped(cx, &x, &[&x.shape()[..axis], &[REST]].concat())?
        } else {
            x.clone()
        };
        codes(op, &cx.reshape(&network::softmax(cx, &rows, axis as i32)?, x.shape())?, 3)
    }),
    one("QLinearWhere", "xxxxxxxxx", "", |op| {
        quantize(op, &op.cx.pick(&op.x(0)?, &floats(op, 1)?, &floats(op, 4)?)?, 7)
    }),
    one("QLinearConcat", "xxxxx*", "axis", |op| {
        let parts =
            (2..op.inputs.len()).step_by(3).map(|n| floats(op, n)).collect::<Result<_>>()?;
        quantize(op, &concat(op.cx, parts, op.int("axis", 0))?, 0)
    }),
    one("QLinearGlobalAveragePool", "xxxxx", "channels_last=0", |op| {
        codes(op, &over_plane(op.cx, &floats(op, 0)?, reduction::mean)?, 3)
    }),
    one("QLinearAveragePool", "xx?x?", with_windows!("count_include_pad channels_last=0"), |op| {
        codes(op, &average(op, &floats(op, 0)?)?, 3)
    }),
];

/// What the codes that are this input stand for, with the scale and the zero point that follow.
fn floats(op: &Op, n: usize) -> Result<Array> {
    dequantize(op, &quantized(op, [n, n + 1, n + 2], 0)?)
}

/// The codes of `x` in the dtype of the first input.
fn codes(op: &Op, x: &Array, scale: usize) -> Result<Array> {
    quantize_as(op, x, [scale, scale + 1], op.peek(0)?.dtype())
}

fn with_bias(op: &Op, y: Array, bias: usize) -> Result<Array> {
    op.maybe(bias)?.iter().try_fold(y, |y, bias| op.cx.add(&y, bias))
}

fn times_alpha(op: &Op, y: Array) -> Result<Array> {
    op.maybe_float("alpha")
        .filter(|&alpha| alpha != 1.0)
        .into_iter()
        .try_fold(y, |y, alpha| op.cx.mul(&y, alpha))
}

fn fused_product(op: &Op) -> Result<Array> {
    let operand = |n: usize, [batch, matrix]: [&str; 2]| {
        let x = op.x(n)?;
        let x = if op.flag(batch) && x.rank() > 2 { moved(&x, 0, x.rank() - 2) } else { x };
        if op.flag(matrix) && x.rank() > 1 { linalg::matrix_transpose(op.cx, &x) } else { Ok(x) }
    };
    times_alpha(
        op,
        linalg::matmul(
            op.cx,
            &operand(0, ["transBatchA", "transA"])?,
            &operand(1, ["transBatchB", "transB"])?,
        )?,
    )
}

fn quantized_gemm(op: &Op) -> Result<Array> {
    let operand = |first: usize, flag: &str| {
        let source =
            quantized(op, [first, first + 1, first + 2], if op.flag(flag) { 0 } else { 1 })?;
        Ok(if op.flag(flag) { source.transposed() } else { source })
    };
    let (cx, mut y) = (op.cx, of_quantized(op, &operand(0, "transA")?, &operand(3, "transB")?)?);
    if let Some(bias) = op.maybe(6)? {
        y =
            cx.add(&y, &cx.mul(&cx.cast(&bias, DType::Float32)?, &cx.mul(&op.x(1)?, &op.x(4)?)?)?)?;
    }
    let y = times_alpha(op, y)?;
    if op.has(7) { codes(op, &y, 7) } else { Ok(y) }
}

/// The first `len` of the codes that are packed along the last axis.
fn unpacked(cx: Context, packed: &Array, bits: i32, len: usize) -> Result<Array> {
    let all = integers::unpacked(cx, packed, bits)?;
    ensure!(
        all.shape().last().is_some_and(|&own| own >= len),
        Shape,
        "{} has too few codes",
        Tuple(packed.shape())
    );
    Ok(narrow(&all, all.rank() - 1, 0, len))
}

fn in_blocks(op: &Op) -> Result<Array> {
    let (cx, bits, outputs) = (op.cx, op.int("bits", 4) as i32, op.count("N")?);
    let blocks = op.count("K")?.div_ceil(op.count("block_size")?);
    let zeros = op.maybe(3)?.map(|zeros| {
        let rows = shaped(cx, &zeros, &[outputs, REST])?;
        if rows.dtype() == DType::UInt8 { unpacked(cx, &rows, bits, blocks) } else { Ok(rows) }
    });
    let (codes, scales) = (
        shaped(cx, &op.x(1)?, &[outputs, blocks, REST])?,
        shaped(cx, &op.x(2)?, &[outputs, blocks])?,
    );
    with_bias(
        op,
        integers::block_linear(cx, &op.x(0)?, &codes, &scales, zeros.transpose()?.as_ref(), bits)?,
        5,
    )
}

/// It unpacks only what it gathers. Data of 4-bit elements has become `int8`.
fn gather_blocks(op: &Op) -> Result<Array> {
    let (cx, data, positions) = (op.cx, op.x(0)?, op.x(1)?);
    let [gathered, blocked] = [("gather_axis", 0), ("quantize_axis", 1)]
        .map(|(name, axis)| shape::axis(op.int(name, axis), data.rank()));
    let (gathered, blocked, bits) = (gathered?, blocked?, op.int("bits", 4) as i32);
    let is_packed = data.dtype() == DType::UInt8;
    let early = |x: Array| {
        if gathered == blocked {
            Ok(x)
        } else {
            indexing::take(cx, &x, &positions, Some(gathered as i32))
        }
    };
    let (mut codes, scale, mut zero) =
        (early(data)?, early(op.x(2)?)?, op.maybe(3)?.map(early).transpose()?);
    if is_packed {
        let len = scale.shape().last().copied().unwrap_or(0);
        let middle = || cx.fill(DType::UInt8, &[], (1 << (bits - 1)).into());
        codes = integers::unpacked(cx, &codes, bits)?;
        zero = Some(zero.map_or_else(middle, |zero| unpacked(cx, &zero, bits, len))?);
    }
    let axis = if blocked > gathered { blocked + positions.rank() - 1 } else { blocked };
    let (block, dtype) =
        (op.get("block_size").map_or(Ok(128), |_| op.count("block_size"))?, scale.dtype());
    let y = dequantize(op, &Quantized { codes, scale, zero, axis, block: Some(block) })?;
    let y = if gathered == blocked {
        indexing::take(cx, &y, &positions, Some(gathered as i32))?
    } else {
        y
    };
    cx.cast(&y, if op.machine.widens() { dtype.widened() } else { dtype })
}
