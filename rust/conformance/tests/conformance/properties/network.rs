//! Layers of networks, at sizes that take several bands, tasks or parts of a row.

use tenure_ir::DType::*;
use tenure_ops::Pair;
use tenure_ops::convolution::conv2d;
use tenure_ops::network::{layer_norm, log_softmax};

use super::trials;
use crate::plain::Plain;

#[test]
fn convolutions_match_plain_loops() {
    trials(150, |t| {
        let sizes @ [images, groups, filters, channels, height, width, down, across] = loop {
            let sizes = [
                &[1, 2][..],
                &[1, 1, 3],
                &[1, 2, 5, 13, 200],
                &[1, 3, 300],
                &[7, 30, 101],
                &[7, 33, 70],
                &[1, 2, 3],
                &[1, 2, 3],
            ]
            .map(|options| t.pick(options));
            if sizes.iter().product::<usize>() < 10_000_000 {
                break sizes;
            }
        };
        let pairs = [[1, 1, 1, 2, 3], [0, 0, 1, 1, 4], [1, 1, 1, 2, 3]]
            .map(|options| [t.pick(&options), t.pick(&options)]);
        t.operands.push(format!("{sizes:?} {pairs:?}"));
        let [stride, padding, dilation] = pairs;
        let dtype = t.pick(&[Float32, Float64]);
        let (x, image) = t.operand(dtype, &[images, groups * channels, height, width]);
        let (w, weight) = t.operand(dtype, &[groups * filters, channels, down, across]);
        let (b, bias) = t.operand(dtype, &[groups * filters]);

        let [rows, columns] = [(0, height, down), (1, width, across)].map(|(i, len, taps)| {
            (len + 2 * padding[i] - dilation[i] * (taps - 1) - 1) / stride[i] + 1
        });
        let place =
            |i: usize, n, tap| usize::wrapping_sub(n * stride[i] + tap * dilation[i], padding[i]);
        let (x, w) = (x.values(), w.values());
        let want = Plain::from_fn(dtype, &[images, groups * filters, rows, columns], |i| {
            let plane = i / (rows * columns);
            let (filter, first) = (plane % (groups * filters), plane / filters * channels);
            let mut sum = 0.0;
            for tap in 0..down * across {
                let row = place(0, i / columns % rows, tap / across);
                let column = place(1, i % columns, tap % across);
                for c in (0..channels).filter(|_| row < height && column < width) {
                    sum += x[((first + c) * height + row) * width + column]
                        * w[(filter * channels + c) * down * across + tap];
                }
            }
            sum + b.at(filter)
        });
        let pairs = pairs.map(|pair| pair.map(|n| n as i64));
        let [stride, padding, dilation] = pairs.each_ref().map(|pair| Pair(pair));
        let got =
            conv2d(t.cx, &image, &weight, Some(&bias), stride, padding, dilation, groups as i32);
        t.expect(got, &want, 0);
    });
}

#[test]
fn deep_filters_add_their_bias_once() {
    trials(8, |t| {
        let dtype = t.pick(&[Float32, Float64]);
        let (filters, channels, width) = (t.pick(&[1, 11]), t.pick(&[8192, 8193, 17_000]), 70);
        let (x, image) = t.operand(dtype, &[1, channels, 1, width]);
        let (w, weight) = t.operand(dtype, &[filters, channels, 1, 1]);
        let (b, bias) = t.operand(dtype, &[filters]);
        let (x, w) = (x.values(), w.values());
        let want = Plain::from_fn(dtype, &[1, filters, 1, width], |i| {
            let product = |c| x[c * width + i % width] * w[i / width * channels + c];
            (0..channels).map(product).sum::<f64>() + b.at(i / width)
        });
        let got = conv2d(t.cx, &image, &weight, Some(&bias), Pair(&[1]), Pair(&[0]), Pair(&[1]), 1);
        t.expect(got, &want, 0);
    });
}

#[test]
fn log_softmax_and_layer_norm_match_their_formulas() {
    trials(60, |t| {
        let shape = t.shape();
        let (plain, x) = t.operand(Float32, &shape);
        let (values, len) = (plain.values(), shape[shape.len() - 1]);
        let (mut logs, mut normalized) = (Vec::new(), Vec::new());
        for row in values.chunks(len) {
            let log_sum = row.iter().map(|x| x.exp()).sum::<f64>().ln();
            let mean = row.iter().sum::<f64>() / len as f64;
            let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / len as f64;
            logs.extend(row.iter().map(|x| x - log_sum));
            normalized.extend(row.iter().map(|x| (x - mean) / (variance + 0.5).sqrt()));
        }
        let results = [log_softmax(t.cx, &x, -1), layer_norm(t.cx, &x, None, None, 0.5)];
        for (got, want) in results.into_iter().zip([logs, normalized]) {
            let got = Plain::of(&got.unwrap()).values();
            let worst = got
                .iter()
                .zip(want)
                .find(|&(got, want)| !(0.0..1e-5).contains(&(got - want).abs()));
            assert_eq!((got.len(), worst), (values.len(), None), "on {:?}", t.operands);
        }
    });
}
