//! Dropout, whose stream is not PyTorch's and so is judged by its properties.

use tenure_ir::DType::{self, *};
use tenure_ir::ErrorKind;
use tenure_memory::Allocator;
use tenure_ops::network::dropout;
use tenure_ops::{Context, Generator};

use crate::plain::Plain;
use crate::views::View;
use crate::without_leaks;

fn dropped(from: &Generator, view: View, x: &Plain, p: f64) -> Plain {
    without_leaks(|cx| Plain::of(&dropout(cx, from, &view.of(cx, x), p).unwrap()))
}

fn threes(dtype: DType, shape: &[usize]) -> Plain {
    Plain::from_fn(dtype, shape, |_| 3.0)
}

#[test]
fn it_drops_the_given_fraction_and_scales_the_rest() {
    for (dtype, p) in [(Float16, 0.25), (BFloat16, 0.5), (Float32, 0.75), (Float64, 0.25)] {
        let y = dropped(&Generator::new(1), View::Dense, &threes(dtype, &[100_000]), p);
        assert_eq!(y.dtype, dtype);
        assert!(y.values().iter().all(|&y| y == 0.0 || y == 3.0 / (1.0 - p)), "{dtype}");
        let fraction = y.values().iter().filter(|&&y| y == 0.0).count() as f64 / 1e5;
        assert!((fraction - p).abs() < 5.0 * (p * (1.0 - p) / 1e5).sqrt(), "{fraction}, not {p}");
    }
}

#[test]
fn probabilities_of_zero_and_one_keep_and_drop_everything() {
    for shape in [&[][..], &[0, 3], &[2, 4]] {
        let x = Plain::from_fn(Float32, shape, |i| [-0.0, f64::INFINITY, f64::NAN, 2.0][i % 4]);
        let result = |p| dropped(&Generator::new(2), View::Dense, &x, p);
        assert_eq!(result(0.0).check(&x, 0), Ok(()));
        assert_eq!(result(1.0).check(&Plain::from_fn(Float32, shape, |_| 0.0), 0), Ok(()));
    }
}

#[test]
fn the_mask_follows_the_draw_and_not_the_layout() {
    let (x, generator) = (threes(Float32, &[20, 30]), Generator::new(3));
    let first = dropped(&generator, View::Dense, &x, 0.5);
    assert!(dropped(&generator, View::Dense, &x, 0.5) != first);
    assert!(View::ALL.into_iter().all(|view| dropped(&Generator::new(3), view, &x, 0.5) == first));
}

#[test]
fn a_failure_does_not_advance_the_generator() {
    let pool = crate::new_pool();
    let (cx, used) = (Context::new(Allocator::Pool(pool)), Generator::new(4));
    let x = View::Dense.of(cx, &threes(Float64, &[1 << 16]));
    // There is room to draw the mask, and none for the result.
    pool.set_limit(1 << 20);
    assert_eq!(dropout(cx, &used, &x, 0.5).unwrap_err().kind(), ErrorKind::OutOfMemory);
    for p in [-0.1, 1.1, f64::NAN] {
        assert_eq!(dropout(cx, &used, &x, p).unwrap_err().kind(), ErrorKind::Argument);
    }
    let next = |generator| dropped(generator, View::Dense, &threes(Float32, &[64]), 0.5);
    assert!(next(&used) == next(&Generator::new(4)));
}
