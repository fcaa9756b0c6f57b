//! Random integers, booleans, orders and classes, judged by how often each outcome comes.

use std::collections::HashMap;

use tenure_ir::DType::*;
use tenure_ir::Number::Float;
use tenure_ir::{ErrorKind, Result};
use tenure_memory::Array;
use tenure_ops::random::{bernoulli, categorical, choice, integers, permutation, shuffled};
use tenure_ops::{Context, Generator, Sizes};

use crate::plain::{self, Plain};
use crate::random::assert_mean;
use crate::views::View;
use crate::without_leaks;

/// The operations that need no recorded case, because they are tested here.
pub const COVERED: [&str; 6] =
    ["integers", "bernoulli", "permutation", "shuffled", "categorical", "choice"];

const COUNT: Sizes = Sizes(&[60_000]);

fn draw(op: impl FnOnce(Context, &Generator) -> Result<Array>) -> Result<Vec<f64>> {
    without_leaks(|cx| Ok(Plain::of(&op(cx, &Generator::new(3))?).values()))
}

fn floats(cx: Context, shape: &[usize], values: &[f64]) -> Array {
    let bits = values.iter().map(|&value| plain::encode(Float32, value)).collect();
    View::Dense.of(cx, &Plain { dtype: Float32, shape: shape.to_vec(), bits })
}

#[track_caller]
fn assert_frequencies(drawn: &[f64], want: &[(f64, f64)]) {
    assert!(drawn.iter().all(|x| want.iter().any(|(outcome, _)| outcome == x)));
    for &(outcome, share) in want {
        assert_mean(drawn.iter().map(|&x| f64::from(x == outcome)), share);
    }
}

#[test]
fn integers_are_even_over_any_range() {
    let small = draw(|cx, g| integers(cx, g, None, Some(Int8), COUNT, -1, 2)).unwrap();
    assert_frequencies(&small, &[-1.0, 0.0, 1.0].map(|x| (x, 1.0 / 3.0)));
    let widest = draw(|cx, g| integers(cx, g, None, None, COUNT, i64::MIN, i64::MAX)).unwrap();
    assert_mean(widest.iter().map(|&x| f64::from(x > 2f64.powi(62))), 0.25);
    for (dtype, low, high, kind) in [
        (Int8, 0, 129, ErrorKind::Argument),
        (Int8, 1, 1, ErrorKind::Argument),
        (Float32, 0, 2, ErrorKind::DType),
    ] {
        assert_eq!(
            draw(|cx, g| integers(cx, g, None, Some(dtype), COUNT, low, high)).unwrap_err().kind(),
            kind
        );
    }
}

#[test]
fn booleans_are_true_as_often_as_asked() {
    let flip = |p| draw(|cx, g| bernoulli(cx, g, None, COUNT, Float(p).into()));
    assert_frequencies(&flip(0.2).unwrap(), &[(0.0, 0.8), (1.0, 0.2)]);
    assert!(flip(1.0).unwrap().iter().all(|&x| x == 1.0) && !flip(0.0).unwrap().contains(&1.0));
    assert!([-0.1, 1.1, f64::NAN].into_iter().all(|p| flip(p).is_err()));
}

#[test]
fn every_order_is_equally_likely() {
    let (generator, mut counts) = (Generator::new(5), HashMap::new());
    for _ in 0..6000 {
        let order = draw(|cx, _| permutation(cx, &generator, None, 3)).unwrap();
        *counts.entry(format!("{order:?}")).or_insert(0) += 1;
    }
    assert!(counts.len() == 6 && counts.values().all(|n| (860..1140).contains(n)), "{counts:?}");

    let order = draw(|cx, g| permutation(cx, g, None, 4)).unwrap();
    let rows = draw(|cx, g| shuffled(cx, g, &floats(cx, &[1, 4], &[0.0, 1.0, 2.0, 3.0]), -1));
    assert_eq!(rows.unwrap(), order);
}

#[test]
fn choices_follow_their_weights_with_and_without_replacement() {
    let weights = [1.0, 0.0, 3.0, 4.0];
    let weighted = |generator: &Generator, count: i64, replace, weights: &[f64]| {
        draw(|cx, _| {
            let (from, weights) =
                (floats(cx, &[4], &[5.0, 6.0, 7.0, 8.0]), floats(cx, &[4], weights));
            choice(cx, generator, (&from).into(), Sizes(&[count]), replace, Some(&weights))
        })
    };
    let generator = Generator::new(9);
    let drawn = weighted(&generator, 40_000, true, &weights).unwrap();
    assert_frequencies(&drawn, &[(5.0, 0.125), (7.0, 0.375), (8.0, 0.5)]);
    let count = if *crate::SPARING { 20 } else { 2000 };
    let pairs =
        Vec::from_iter((0..count).map(|_| weighted(&generator, 2, false, &weights).unwrap()));
    assert!(pairs.iter().all(|pair| pair[0] != pair[1]));
    let after_eight = pairs.iter().filter(|pair| pair[0] == 8.0).map(|pair| pair[1]);
    assert_frequencies(&Vec::from_iter(after_eight), &[(5.0, 0.25), (7.0, 0.75)]);

    let even = draw(|cx, g| choice(cx, g, 3.into(), COUNT, true, None)).unwrap();
    assert_frequencies(&even, &[0.0, 1.0, 2.0].map(|x| (x, 1.0 / 3.0)));
    let mut all = draw(|cx, g| choice(cx, g, 3.into(), Sizes(&[3]), false, None)).unwrap();
    all.sort_by(f64::total_cmp);
    assert_eq!(all, [0.0, 1.0, 2.0]);
    for (count, replace, weights) in [
        (4, false, weights),
        (5, false, [1.0; 4]),
        (1, true, [0.0; 4]),
        (1, true, [1.0, -1.0, 1.0, 1.0]),
    ] {
        assert_eq!(
            weighted(&generator, count, replace, &weights).unwrap_err().kind(),
            ErrorKind::Argument
        );
    }
}

#[test]
fn classes_follow_the_softmax_of_their_own_row() {
    let (never, thrice) = (f64::NEG_INFINITY, 3f64.ln());
    let logits = [500.0, never, 500.0 + thrice, never, 0.0, never];
    let drawn =
        draw(|cx, g| categorical(cx, g, &floats(cx, &[2, 3], &logits), Some(30_000))).unwrap();
    assert_frequencies(&drawn[..30_000], &[(0.0, 0.25), (2.0, 0.75)]);
    assert!(drawn[30_000..].iter().all(|&class| class == 1.0));
    for row in [[never; 2], [0.0, f64::NAN]] {
        let error = draw(|cx, g| categorical(cx, g, &floats(cx, &[2], &row), None)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
    }
}
