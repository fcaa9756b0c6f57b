//! The random operations, whose streams are not NumPy's and so are judged by their statistics.

use tenure_ir::DType::{self, *};
use tenure_ir::{Device, ErrorKind, Result};
use tenure_memory::Array;
use tenure_ops::random;
use tenure_ops::{Context, Generator, Sizes};

use crate::plain::Plain;
use crate::{new_context, without_leaks};

/// The operations that need no recorded case, because they are tested here.
pub const COVERED: [&str; 3] = ["uniform", "normal", "dropout"];

const FLOATS: [DType; 4] = [Float16, BFloat16, Float32, Float64];
const COUNT: i64 = 200_000;

type Draw =
    fn(Context, &Generator, Option<Device>, Option<DType>, Sizes, f64, f64) -> Result<Array>;
const DRAWS: [Draw; 2] = [random::uniform, random::normal];

fn sample(draw: Draw, from: &Generator, dtype: DType, len: i64, (a, b): (f64, f64)) -> Vec<f64> {
    without_leaks(|cx| {
        Plain::of(&draw(cx, from, None, Some(dtype), Sizes(&[len]), a, b).unwrap()).values()
    })
}

/// Checks that the mean of `terms` is within five standard errors of `want`.
#[track_caller]
pub fn assert_mean(terms: impl Iterator<Item = f64>, want: f64) {
    let (n, sum, squares) = terms.fold((0.0, 0.0, 0.0), |(n, s, q), x| (n + 1.0, s + x, q + x * x));
    let mean: f64 = sum / n;
    let error = ((squares / n - mean * mean) / n).sqrt();
    assert!((mean - want).abs() < 5.0 * error, "the mean is {mean} ± {error}, want {want}");
}

#[test]
fn uniform_fills_each_sixteenth_of_the_unit_interval_and_never_gives_one() {
    for dtype in FLOATS {
        let x = sample(random::uniform, &Generator::new(1), dtype, COUNT, (0.0, 1.0));
        assert!(x.iter().all(|x| (0.0..1.0).contains(x)), "{dtype}");
        for bin in (0..16).map(f64::from) {
            assert_mean(x.iter().map(|x| f64::from((x * 16.0).floor() == bin)), 1.0 / 16.0);
        }
    }
}

#[test]
fn uniform_keeps_to_its_bounds() {
    let x = sample(random::uniform, &Generator::new(2), Float32, COUNT, (-3.0, 5.0));
    assert!(x.iter().all(|x| (-3.0..=5.0).contains(x)));
    assert_mean(x.iter().copied(), 1.0);
    assert_mean(x.iter().map(|x| (x - 1.0).powi(2)), 64.0 / 12.0);
}

#[test]
fn normal_has_the_moments_and_the_tails_of_a_gaussian() {
    for dtype in FLOATS {
        let x = sample(random::normal, &Generator::new(3), dtype, COUNT, (1.0, 2.0));
        let z = || x.iter().map(|x| (x - 1.0) / 2.0);
        for (power, moment) in [(1, 0.0), (2, 1.0), (3, 0.0), (4, 3.0)] {
            assert_mean(z().map(|z| z.powi(power)), moment);
        }
        assert_mean(z().map(|z| f64::from(z.abs() > 3.0)), 0.0027);
    }
}

#[test]
fn neighbours_later_draws_and_other_seeds_are_uncorrelated() {
    let draw = |generator| sample(random::normal, generator, Float32, COUNT, (0.0, 1.0));
    let generators = [4, 5, 4 + (1 << 32)].map(Generator::new);
    let x = draw(&generators[0]);
    let shifted = [1, 2, 4, 1024].map(|lag| x[lag..].to_vec());
    for y in generators.iter().map(draw).chain(shifted) {
        assert_mean(x.iter().zip(y).map(|(x, y)| x * y), 0.0);
    }
}

#[test]
fn a_shorter_draw_is_the_start_of_a_longer_one() {
    for (draw, dtype) in DRAWS.into_iter().flat_map(|draw| FLOATS.map(|dtype| (draw, dtype))) {
        let first = |len| sample(draw, &Generator::new(6), dtype, len, (0.0, 1.0));
        let long = first(50_000);
        for len in [0, 1, 3, 1025] {
            assert_eq!(first(len), long[..len as usize], "{dtype}");
        }
    }
}

#[test]
fn a_failed_draw_does_not_advance_the_generator() {
    let cx = new_context();
    cx.allocator().pool().set_limit(1 << 20);
    for draw in DRAWS {
        let used = Generator::new(7);
        let kind =
            |dtype, len, b| draw(cx, &used, None, dtype, Sizes(&[len]), 0.0, b).unwrap_err().kind();
        assert_eq!(kind(Some(Int32), 1, 1.0), ErrorKind::DType);
        assert_eq!(kind(None, -1, 1.0), ErrorKind::Shape);
        assert_eq!(kind(None, 1, -1.0), ErrorKind::Argument);
        assert_eq!(kind(None, 1, f64::NAN), ErrorKind::Argument);
        assert_eq!(kind(None, 1 << 20, 1.0), ErrorKind::TooLarge);
        let next = |generator| sample(draw, generator, Float32, 4, (0.0, 1.0));
        assert_eq!(next(&used), next(&Generator::new(7)));
    }
}
