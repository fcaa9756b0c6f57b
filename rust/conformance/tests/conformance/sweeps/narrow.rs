//! Narrow dtypes give the answer of `float64`, rounded, however large, small or long the input.

use tenure_ir::DType::{self, *};
use tenure_ir::Device;
use tenure_ir::Number::Bool as Flag;
use tenure_ops::{Context, Selector, Value};

use super::{Call, array, float, int, list};
use crate::plain::Plain;
use crate::{DEVICE, SPARING, without_leaks};

const INF: f64 = f64::INFINITY;

/// Calls on `len` elements that repeat `values`, whose answers `float64` has the range and the digits for.
fn calls(cx: Context, dtype: DType, values: &[f64], len: usize) -> Vec<Call> {
    let x = |shape: &[usize]| array(cx, dtype, shape, values);
    let (line, no) = (|| x(&[len]), || Value::Number(Flag(false)));
    let zeros = |len: usize| array(cx, Int64, &[len], &[0.0]);
    let mut calls = Vec::new();
    for name in ["sum", "mean", "nansum", "nanmean", "variance", "std", "norm", "logsumexp", "prod"]
    {
        calls.push(Call::new(name, [line()]));
        calls.push(Call::new(name, [x(&[len, 3]), list(&[0])]));
    }
    let whole = ["median", "cumulativeSum", "cumulativeProd", "softmax", "logSoftmax", "layerNorm"];
    calls.extend(whole.map(|name| Call::new(name, [line()])));
    calls.extend(
        [0.1, 1.0, 3.0, -2.0]
            .map(|ord| Call::new("norm", [line(), Value::Absent, no(), float(ord)])),
    );
    for (name, eps) in [("layerNorm", 0.0), ("rmsNorm", 0.0), ("rmsNorm", 1e-6)] {
        calls.push(Call::new(name, [line(), Value::Absent, Value::Absent, float(eps)]));
    }
    calls.extend([
        Call::new("cumulativeSum", [x(&[len, 3]), int(0)]),
        Call::new("quantile", [line(), float(0.4)]),
        Call::new("avgPool2d", [x(&[1, 1, len]), list(&[1, len as i64])]),
        Call::new("avgPool2d", [x(&[2, 4, 4]), list(&[2])]),
        Call::new("crossEntropy", [x(&[len, 3]), zeros(len), Value::Text("none".into())]),
        Call::new("trace", [x(&[5, 5])]),
        Call::new("hypot", [x(&[4]), x(&[4, 1])]),
        Call::new("logaddexp", [x(&[4]), x(&[4, 1])]),
    ]);
    // A GPU's scores are a plain product of matrices.
    for causal in [false, true].into_iter().filter(|_| *DEVICE == Device::Cpu) {
        let values = array(cx, dtype, &[3, 2], &[1.0, 2.0, 4.0, 8.0, 16.0, 32.0]);
        let mask = array(cx, Bool, &[3, 3], &[1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
        let mask = if causal { Value::Absent } else { mask };
        let arguments = [x(&[3, 1]), x(&[3, 1]), values, mask, Value::Number(Flag(causal))];
        calls.push(Call::new("scaledDotProductAttention", arguments));
    }
    calls
}

/// The inputs for a float whose largest element is about `huge`, and whose least normal is `tiny`.
fn inputs(huge: f64, tiny: f64) -> Vec<(&'static str, usize, Vec<f64>)> {
    let (big, small, long) = (huge.powf(0.6), tiny.powf(0.6), if *SPARING { 5000 } else { 70_001 });
    vec![
        ("huge", 4, vec![huge, huge * 0.75, huge * 0.5, huge * 0.875]),
        ("huge of both signs", 5, vec![huge, huge, -huge, -huge, huge / 2.0]),
        ("a huge gap", 2, vec![-huge, huge]),
        ("big", 4, vec![big, -big * 2.0, big * 0.5, big * 3.0]),
        ("small", 4, vec![small, -small * 2.0, small * 0.5, small * 3.0]),
        ("tiny", 4, vec![tiny, tiny * 2.0, tiny * 7.0, tiny * 3.0]),
        ("big and small", 4, vec![big, big, small, small]),
        ("small and big", 4, vec![small, small, big, big]),
        (
            "close together",
            4,
            vec![8_388_608.0, 8_388_609.0].into_iter().map(|x: f64| x.min(huge)).collect(),
        ),
        ("long", long, vec![0.1, 0.7]),
    ]
}

/// Whether `got` is near enough to `want` wherever its dtype can hold that.
fn compare(got: &Plain, want: &Plain) -> Result<(), String> {
    let rounded = Plain::from_fn(got.dtype, &want.shape, |i| want.at(i));
    let fitting = Plain::from_fn(got.dtype, &want.shape, |i| {
        if rounded.at(i).is_finite() { got.at(i) } else { rounded.at(i) }
    });
    match got.dtype {
        Float32 => fitting.check_near(&rounded, 16, 1e-7),
        _ => fitting.check_near(&rounded, 1, 1e-7),
    }
}

fn sweep(dtype: DType, inputs: &[(&str, usize, Vec<f64>)]) {
    let mut failures = Vec::new();
    for (title, len, values) in inputs {
        let values = Plain::from_fn(dtype, &[values.len()], |i| values[i]).values();
        without_leaks(|cx| {
            let host = cx.on(Device::Cpu).unwrap();
            let narrow = calls(cx, dtype, &values, *len);
            let wide = calls(host, Float64, &values, *len);
            for (n, (narrow, wide)) in narrow.iter().zip(wide).enumerate() {
                let (name, want) =
                    (wide.operation.name(), Plain::of(&wide.eager(host).unwrap()[0]));
                // Products of integers wrap.
                if name.ends_with("prod") && !dtype.is_float() {
                    continue;
                }
                for (way, got) in ["eager", "compiled"].into_iter().zip(narrow.both_ways(cx)) {
                    let why = compare(&got, &want).err();
                    failures.extend(why.map(|why| format!("{way} {name} ({n}) of {title}: {why}")));
                }
            }
        });
    }
    assert!(failures.is_empty(), "{} differ:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn float32_is_float64_rounded() {
    sweep(Float32, &inputs(3e38, 2e-38));
}

#[test]
fn bfloat16_is_float64_rounded() {
    sweep(BFloat16, &inputs(3e38, 2e-38)[..9]);
}

#[test]
fn float16_is_float64_rounded() {
    sweep(Float16, &inputs(6e4, 7e-5));
}

#[test]
fn narrow_integers_do_not_wrap_in_a_statistic() {
    let all = [(Int8, -128.0, 127.0), (UInt8, 0.0, 255.0), (Int16, -32_768.0, 32_767.0)];
    for (dtype, least, most) in all.into_iter().take(if *SPARING { 1 } else { 3 }) {
        sweep(dtype, &[("both ends", 2, vec![least, most]), ("many", 601, vec![most, most - 3.0])]);
    }
}

#[track_caller]
fn expect(dtype: DType, want: &[f64], ulps: u64, call: impl Fn(Context) -> Call) {
    for got in without_leaks(|cx| call(cx).both_ways(cx)) {
        assert_eq!(got.check(&Plain::from_fn(dtype, &got.shape, |i| want[i]), ulps), Ok(()));
        assert_eq!(got.bits.len(), want.len());
    }
}

/// The sweep above trusts `float64`, so these have answers from a formula.
#[test]
fn float64_stays_in_range_too() {
    let of = |name: &'static str, shape: &'static [usize], values: &'static [f64]| {
        move |cx: Context| Call::new(name, [array(cx, Float64, shape, values), list(&[0])])
    };
    expect(Float64, &[1.5e308], 0, of("mean", &[4], &[1.5e308]));
    expect(Float64, &[1.5e308, 3.0], 0, of("median", &[2, 2], &[1.5e308, 3.0]));
    expect(Float64, &[1e308], 0, of("sum", &[3], &[1e308, 1e308, -1e308]));
    expect(Float64, &[1.0], 0, of("prod", &[3000], &[1024.0, 1.0 / 1024.0]));
    expect(
        Float64,
        &[-1e300, 0.0],
        2,
        of("prod", &[3, 2], &[1e300, 1e300, -1e300, 1e300, 1e-300, 0.0]),
    );
    for size in [1e300, 1e-300] {
        expect(Float64, &[1.0, -1.0], 2, |cx| {
            let x = array(cx, Float64, &[2], &[3.0 * size, size]);
            Call::new("layerNorm", [x, Value::Absent, Value::Absent, float(0.0)])
        });
    }
    expect(Float64, &[0.0; 3], 0, |cx| {
        Call::new("layerNorm", [array(cx, Float64, &[3], &[1e300])])
    });
    expect(Float64, &[-1e308, 0.0, 1e308], 0, |_| {
        Call::new("linspace", [Value::DType(Float64), float(-1e308), float(1e308), int(3)])
    });
}

#[test]
fn columns_that_overflow_are_told_from_those_beside_them() {
    // More columns than are done again at once, in two blocks.
    let value = |i: usize| [3e38, f64::NAN, 1.0, INF, -2e38][i % 300 % 5];
    let (values, want): (Vec<_>, Vec<_>) =
        ((0..300).map(value).collect(), (0..600).map(value).collect());
    expect(Float32, &want, 0, |cx| {
        Call::new("mean", [array(cx, Float32, &[2, 4, 300], &values), list(&[1])])
    });
}

#[test]
fn terms_that_meet_in_one_element_do_not_drift() {
    expect(Float32, &[500.0, 500.0], 1, |cx| {
        let Value::Array(bins) = array(cx, Int64, &[10_000], &[0.0, 1.0]) else { unreachable!() };
        let index = Value::Indices(vec![Selector::Array(bins)]);
        Call::new("addAt", [array(cx, Float32, &[2], &[0.0]), index, float(0.1)])
    });
}

#[test]
fn a_line_too_wide_for_one_run_is_pooled_whole() {
    let want = Vec::from_iter((0..20_000).map(|i| [1.5, 2.0, 2.5][i % 3]));
    expect(Float32, &want, 0, |cx| {
        let line = array(cx, Float32, &[1, 1, 40_000], &[1.0, 2.0, 3.0]);
        Call::new("avgPool2d", [line, list(&[1, 2])])
    });
}

#[test]
fn a_very_long_filter_does_not_drift() {
    expect(Float32, &[4000.0], 0, |cx| {
        let line = |value| array(cx, Float32, &[1, 1, 1, 40_000], &[value]);
        Call::new("conv2d", [line(0.1), line(1.0)])
    });
}

#[test]
fn a_mean_loss_fits_where_the_sum_does_not() {
    expect(Float32, &[3e38], 0, |cx| {
        Call::new(
            "crossEntropy",
            [array(cx, Float32, &[4, 2], &[0.0, 3e38]), array(cx, Int64, &[4], &[0.0])],
        )
    });
}

#[test]
fn a_second_difference_fits_where_the_first_does_not() {
    expect(Float16, &[-49_152.0], 0, |cx| {
        Call::new("diff", [array(cx, Float16, &[3], &[-49_152.0, 24_576.0, 49_152.0]), int(2)])
    });
}

#[test]
fn rounding_leaves_what_has_no_such_decimals() {
    for (decimals, want) in [
        (2, [3e38, 1.25, INF]),
        (40, [3e38, 1.254, INF]),
        (400, [3e38, 1.254, INF]),
        (-400, [0.0, 0.0, INF]),
    ] {
        expect(Float32, &want, 0, |cx| {
            Call::new("round", [array(cx, Float32, &[3], &[3e38, 1.254, INF]), int(decimals)])
        });
    }
}

#[test]
fn a_quantile_beside_an_infinity_is_the_element_or_the_limit() {
    for dtype in [Float16, Float64] {
        let of = |values: &'static [f64]| {
            move |cx: Context| {
                let fractions = array(cx, dtype, &[5], &[0.0, 0.25, 0.5, 0.875, 1.0]);
                Call::new("quantile", [array(cx, dtype, &[3], values), fractions])
            }
        };
        expect(dtype, &[1.0, 1.5, 2.0, INF, INF], 0, of(&[1.0, 2.0, INF]));
        expect(dtype, &[-INF, -INF, 2.0, 5.0, 6.0], 0, of(&[-INF, 2.0, 6.0]));
        expect(dtype, &[-INF, f64::NAN, INF, INF, INF], 0, of(&[-INF, INF, INF]));
    }
}

#[test]
fn a_column_that_only_rounding_keeps_apart_adds_no_rank() {
    if *DEVICE != Device::Cpu {
        return;
    }
    let (a, b) = ([0.1, 0.2, 0.7, 1.3, 0.9], [0.3, 0.5, 0.11, 0.7, 0.2]);
    let rows = Vec::from_iter((0..5).flat_map(|i| [a[i], b[i], a[i] + b[i]]));
    for (dtype, near) in [(Float32, 1e-4), (Float16, 1e-2), (BFloat16, 5e-2)] {
        // However many rows there are, the two singular values that are real stay.
        for count in [5, 1000] {
            without_leaks(|cx| {
                let x = array(cx, dtype, &[count, 3], &rows);
                let y = array(cx, dtype, &[count], &[1.0, 2.0, 3.0, 4.0, 5.0]);
                let fit = Call::new("lstsq", [x.clone(), y.clone()]).eager(cx).unwrap();
                let inverse = Value::Array(Call::new("pinv", [x]).eager(cx).unwrap().remove(0));
                let product = Call::new("matmul", [inverse, y]).eager(cx).unwrap();
                // From SciPy.
                let want = Plain::from_fn(dtype, &[3], |i| [2.3549, -0.9002, 1.4546][i]);
                assert_eq!(Plain::of(&fit[2]).at(0), 2.0, "the rank in {dtype}");
                for got in [&fit[0], &product[0]] {
                    assert_eq!(Plain::of(got).check_near(&want, 0, near), Ok(()), "{dtype}");
                }
            });
        }
    }
}
