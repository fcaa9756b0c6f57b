//! The kernels of language models, at sizes that take several tiles, batches and tasks.

use tenure_ir::DType::*;
use tenure_ir::Quantization;
use tenure_ops::decoding::causal_attention;
use tenure_ops::network::linear;
use tenure_ops::quantized::{dequantize, quantize, quantized_linear};

use super::trials;
use crate::plain::Plain;

/// Each row of `x` times each row of `weights`, in `float64`.
fn products(x: &Plain, weights: &Plain) -> Plain {
    let (&[rows, depth], outputs) = (&x.shape[..], weights.shape[0]) else { unreachable!() };
    let (x, weights) = (x.values(), weights.values());
    Plain::from_fn(Float32, &[rows, outputs], |i| {
        (0..depth).map(|k| x[i / outputs * depth + k] * weights[i % outputs * depth + k]).sum()
    })
}

#[test]
fn quantised_products_are_those_of_the_dequantised_weights() {
    trials(120, |t| {
        let format = t.pick(&Quantization::ALL);
        let (rows, outputs) = (t.pick(&[1, 2, 5, 50]), t.pick(&[1, 7, 16, 45, 130]));
        let depth = format.weights() * t.pick(&[1, 2, 3]);
        let (original, weights) = t.lay_out(Plain::noise(Float32, &[outputs, depth], t.seed));
        let blocks = quantize(t.cx, &weights, format.name()).unwrap();
        let widened = Plain::of(&dequantize(t.cx, &blocks, format.name()).unwrap());
        let step = 3.0 / f64::from(1 << format.bits());
        assert_eq!(widened.check_near(&original, 0, step), Ok(()), "{format}");

        // Rounding to 8 bits leaves these as they are.
        let small = Plain::seeded(Float32, &[rows, depth], t.seed);
        let x = Plain::from_fn(Float32, &[rows, depth], |i| {
            (if i % 32 == i / 32 % 32 { -127.0 } else { 15.0 * small.at(i) })
                * f64::from(1 << (i / 32 % 3))
        });
        let got = quantized_linear(
            t.cx,
            &crate::views::View::Dense.of(t.cx, &x),
            &blocks,
            format.name(),
            None,
        );
        let outcome = Plain::of(&got.unwrap()).check_near(&products(&x, &widened), 0, 1e-4);
        assert_eq!(outcome, Ok(()), "{format}: {rows} by {depth} by {outputs}");
    });
}

#[test]
fn a_few_rows_times_a_large_layer_match_plain_loops() {
    trials(60, |t| {
        let (rows, outputs) = (t.pick(&[1, 2, 3, 7, 24]), t.pick(&[64, 68, 260]));
        let (depth, stored) = (t.pick(&[256, 288]), t.pick(&[Float32, Float16, BFloat16]));
        let (x, inputs) = t.operand(Float32, &[rows, depth]);
        let (w, weights) = t.operand(stored, &[outputs, depth]);
        t.expect(linear(t.cx, &inputs, &weights, None), &products(&x, &w), 0);
    });
}

#[test]
fn attention_over_a_cache_matches_plain_loops() {
    trials(100, |t| {
        let [groups, each, queries] =
            [t.pick(&[1, 2]), t.pick(&[1, 3]), t.pick(&[1, 1, 4, 19, 50])];
        let [keys, features, outputs] =
            [t.pick(&[1, 47, 49, 300]), t.pick(&[5, 64, 80]), t.pick(&[3, 64, 72])];
        let (window, stored) = (t.pick(&[0, 0, 1, 60]), t.pick(&[Float32, Float16, BFloat16]));
        let (q, query) = t.operand(Float32, &[groups * each, queries, features]);
        let (k, key) = t.operand(stored, &[groups, keys, features]);
        let (v, value) = t.operand(stored, &[groups, keys, outputs]);
        let (q, k, v, mut want) = (q.values(), k.values(), v.values(), Vec::new());
        for row in 0..groups * each * queries {
            let (first, end) =
                (row / queries / each * keys, (keys + row % queries + 1).saturating_sub(queries));
            let seen =
                first + if window == 0 { 0 } else { end.saturating_sub(window) }..first + end;
            let score = |n: usize| {
                (0..features).map(|i| q[row * features + i] * k[n * features + i]).sum::<f64>()
            };
            let weights: Vec<_> = seen.clone().map(|n| (score(n) / 128.0).exp()).collect();
            let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            let answer = |i| {
                seen.clone().zip(&weights).map(|(n, w)| w * v[n * outputs + i]).sum::<f64>() / total
            };
            want.extend((0..outputs).map(answer));
        }
        let want = Plain::from_fn(Float32, &[groups * each, queries, outputs], |i| want[i]);
        let got =
            causal_attention(t.cx, &query, &key, &value, None, window as i64, Some(1.0 / 128.0));
        assert_eq!(
            Plain::of(&got.unwrap()).check_near(&want, 0, 2e-5),
            Ok(()),
            "{window} {:?}",
            t.operands
        );
    });
}
