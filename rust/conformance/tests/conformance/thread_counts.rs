//! No result depends on the number of threads, to the last bit.

use serial_test::serial;
use tenure_cpu::threads;
use tenure_ir::DType::{Float16, Float32, Float64};
use tenure_ir::Result;
use tenure_memory::Array;
use tenure_ops::{Axes, Context, Generator, Pair, Sizes};
use tenure_ops::{
    convolution, decoding, fourier, linalg, network, pooling, quantized, random, reduction, sorting,
};

use crate::plain::Plain;
use crate::views::View;
use crate::without_leaks;

/// Tests that run meanwhile are unharmed by the changing count, if what this checks is true.
#[track_caller]
fn assert_same_for_any_count(what: String, compute: impl Fn() -> Result<Array>) {
    let usual = threads::count();
    let [alone, shared @ ..] = [1, 2, 3, 7].map(|count| {
        threads::set_count(count);
        (count, Plain::of(&compute().unwrap()))
    });
    threads::set_count(usual);
    for (count, result) in shared {
        assert_eq!(result.check(&alone.1, 0), Ok(()), "{what} on {count} threads");
    }
}

fn noise(cx: Context, view: View, dtype: tenure_ir::DType, shape: &[usize]) -> Array {
    view.of(cx, &Plain::noise(dtype, shape, 0))
}

#[test]
#[serial]
fn sums_and_softmax() {
    for shape in [[1, 600_001], [200_003, 3], [700, 1100], [13, 40_000], [9000, 70]] {
        for view in [View::Dense, View::Transposed] {
            without_leaks(|cx| {
                let x = noise(cx, view, Float32, &shape);
                for axes in [&[0][..], &[1], &[0, 1]] {
                    let what = format!("sum of {view:?} {shape:?} over {axes:?}");
                    assert_same_for_any_count(what, || {
                        reduction::sum(cx, &x, Some(Axes(axes)), false, None)
                    });
                }
                let what = format!("softmax of {view:?} {shape:?}");
                assert_same_for_any_count(what, || network::softmax(cx, &x, -1));
            });
        }
    }
}

#[test]
#[serial]
fn matrix_products() {
    let square = [[200, 200, 200], [300, 1100, 290], [193, 600, 97]];
    let thin = [[1, 900, 700], [700, 900, 1], [2, 1100, 600], [4, 700, 800], [600, 1100, 3]];
    let flat = [[16, 1100, 400], [400, 1100, 16], [64, 600, 200], [500, 1, 500], [500, 2, 500]];
    let narrow = [[1, 2100, 560], [2, 2100, 300], [300, 2100, 2], [3, 2100, 200], [1, 300, 3000]];
    for [m, k, n] in [&square[..], &thin, &flat, &narrow].concat() {
        for dtype in [Float32, Float64] {
            for views in [[0, 0], [0, 1], [1, 0], [1, 1], [2, 2]].map(|v| v.map(|i| View::ALL[i])) {
                without_leaks(|cx| {
                    let a = noise(cx, views[0], dtype, &[m, k]);
                    let b = noise(cx, views[1], dtype, &[k, n]);
                    let what = format!("{views:?} {dtype} {m} by {k} by {n}");
                    assert_same_for_any_count(what, || linalg::matmul(cx, &a, &b));
                });
            }
        }
    }
}

#[test]
#[serial]
fn products_with_more_pieces_than_threads() {
    for [m, k, n] in [[600, 700, 600], [2100, 530, 1030], [40, 1100, 4200], [1, 2100, 1030]] {
        without_leaks(|cx| {
            let [a, b] = [[m, k], [k, n]].map(|shape| noise(cx, View::Dense, Float32, &shape));
            assert_same_for_any_count(format!("{m} by {k} by {n}"), || linalg::matmul(cx, &a, &b));
        });
    }
}

#[test]
#[serial]
fn network_layers() {
    without_leaks(|cx| {
        let [x, weight] =
            [[2, 16, 150, 40], [10, 16, 3, 3]].map(|shape| noise(cx, View::Dense, Float32, &shape));
        let one = Pair(&[1]);
        assert_same_for_any_count("conv2d".into(), || {
            convolution::conv2d(cx, &x, &weight, None, one, one, one, 1)
        });
        assert_same_for_any_count("avg_pool2d".into(), || {
            pooling::avg_pool2d(cx, &x, Pair(&[3]), one, one, false, true)
        });
        assert_same_for_any_count("attention".into(), || {
            network::scaled_dot_product_attention(cx, &x, &x, &x, None, true, None)
        });
        assert_same_for_any_count("layer_norm".into(), || {
            network::layer_norm(cx, &x, None, None, 1e-5)
        });
    });
}

#[test]
#[serial]
fn random_draws() {
    for dtype in [Float16, Float32, Float64] {
        for draw in [random::uniform, random::normal] {
            without_leaks(|cx| {
                assert_same_for_any_count(format!("a draw of {dtype}"), || {
                    draw(cx, &Generator::new(1), None, Some(dtype), Sizes(&[100_003]), 0.0, 1.0)
                });
            });
        }
    }
}

#[test]
#[serial]
fn fourier_transforms() {
    for shape in [[1, 1 << 18], [300, 210], [40, 1021]] {
        without_leaks(|cx| {
            let x = noise(cx, View::Dense, Float32, &shape);
            assert_same_for_any_count(format!("rfft2 of {shape:?}"), || {
                fourier::rfft2(cx, &x, None, None, "ortho")
            });
        });
    }
}

#[test]
#[serial]
fn sorts() {
    without_leaks(|cx| {
        let x = noise(cx, View::Dense, Float32, &[300_001]);
        assert_same_for_any_count("a sort".into(), || sorting::sort(cx, &x, 0, false));
        assert_same_for_any_count("an argsort".into(), || sorting::argsort(cx, &x, 0, true));
    });
}

#[test]
#[serial]
fn the_kernels_of_language_models() {
    without_leaks(|cx| {
        let dense = |dtype, shape: &[usize]| noise(cx, View::Dense, dtype, shape);
        let (weights, cache) = (dense(Float16, &[1000, 512]), dense(Float16, &[2, 900, 64]));
        let blocks = quantized::quantize(cx, &weights, "Q4_K").unwrap();
        for rows in [1, 20] {
            let (x, queries) = (dense(Float32, &[rows, 512]), dense(Float32, &[6, rows, 64]));
            assert_same_for_any_count(format!("a layer on {rows} rows"), || {
                network::linear(cx, &x, &weights, None)
            });
            assert_same_for_any_count(format!("blocks on {rows} rows"), || {
                quantized::quantized_linear(cx, &x, &blocks, "Q4_K", None)
            });
            assert_same_for_any_count(format!("attention on {rows} rows"), || {
                decoding::causal_attention(cx, &queries, &cache, &cache, None, 0, None)
            });
        }
    });
}
