//! On a large array, an eager operation fuses its steps and takes shortcuts that a plan cannot. The two
//! must still agree.

use tenure_ir::DType::{self, Complex64, Float32, Float64, Int64, UInt8};
use tenure_ops::{Context, Value};

use super::{Call, float, int, list};
use crate::plain::Plain;
use crate::views::View;
use crate::{SPARING, without_leaks};

fn noise(cx: Context, dtype: DType, shape: &[usize], seed: u32) -> Value {
    let (plain, scale) = (
        Plain::noise(Float64, &[2 * shape.iter().product::<usize>()], seed),
        if dtype.is_inexact() { 4.0 } else { 40.0 },
    );
    let shift = if dtype.is_inexact() { 2.0 } else { 0.0 };
    Value::Array(View::Dense.of(cx, &Plain::from_fn(dtype, shape, |i| scale * plain.at(i) - shift)))
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn calls(cx: Context) -> Vec<Call> {
    let shape = [2, 4, 40, 40];
    let [x, y] = [0, 1].map(|seed| noise(cx, Float32, &shape, seed));
    let [z, w] = [0, 1].map(|seed| noise(cx, Complex64, &shape, seed));
    let [line, short, channels] = [12_000, 7, 4].map(|len| noise(cx, Float32, &[len], 2));
    let (groups, grid) = (noise(cx, Int64, &[12_000], 3), noise(cx, Float32, &[2, 80, 70, 2], 4));
    let unary = "elu leakyRelu softplus logsigmoid hardsigmoid hardswish glu nanToNum spacing nanmin nanvar \
                 nanmedian histogram instanceNorm batchNorm normalize";
    let mut calls = Vec::from_iter(unary.split(' ').map(|name| Call::new(name, [x.clone()])));
    for name in ["mseLoss", "l1Loss", "smoothL1Loss", "binaryCrossEntropyWithLogits", "complex"] {
        calls.push(Call::new(name, [x.clone(), y.clone()]));
    }
    for name in
        ["exp", "conj", "abs", "sign", "variance", "nanmean", "isfinite", "norm", "fftshift"]
    {
        calls.push(Call::new(name, [z.clone()]));
    }
    for name in ["mul", "div", "add", "isclose", "average", "matmul"] {
        let pairs = [[&z, &w], [&x, &w], [&z, &y]];
        calls.extend(pairs.map(|pair| Call::new(name, pair.map(Value::clone))));
    }
    calls.extend([
        Call::new("mul", [noise(cx, Complex64, &[], 5), z.clone()]),
        Call::new("pad", [z, list(&[1]), text("reflect")]),
        Call::new("argpartition", [line.clone(), int(4000)]),
        Call::new("nanquantile", [line.clone(), float(0.3)]),
        Call::new("polyval", [short.clone(), line.clone()]),
        Call::new("convolve", [line.clone(), short.clone()]),
        Call::new(
            "interp",
            [line.clone(), noise(cx, Float32, &[1], 0), noise(cx, Float32, &[1], 1)],
        ),
        Call::new("unravelIndex", [groups.clone(), list(&[2, 4, 5])]),
        Call::new("scatterMax", [noise(cx, Float32, &[40], 0), groups, line]),
        Call::new("groupNorm", [x.clone(), int(2), channels.clone(), channels]),
        Call::new("interpolate", [noise(cx, UInt8, &shape, 0), list(&[61]), text("bicubic")]),
    ]);
    for (mode, padding) in [("bilinear", "zeros"), ("nearest", "border"), ("bicubic", "reflection")]
    {
        calls.push(Call::new("gridSample", [x.clone(), grid.clone(), text(mode), text(padding)]));
    }
    calls
}

#[test]
fn eager_shortcuts_on_large_arrays_agree_with_plans() {
    without_leaks(|cx| {
        for call in calls(cx).into_iter().step_by(if *SPARING { 13 } else { 1 }) {
            let [eager, compiled] = call.both_ways(cx);
            assert_eq!(eager.check_near(&compiled, 0, 1e-6), Ok(()), "{}", call.operation.name());
        }
    });
}
