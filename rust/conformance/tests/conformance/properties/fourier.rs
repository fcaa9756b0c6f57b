//! Transforms that are long enough to be shared among threads, against the sums that define them.

use std::f64::consts::TAU;

use tenure_ir::DType::{self, Complex64, Complex128, Float32, Float64};
use tenure_memory::Array;
use tenure_ops::{Axes, Context, Sizes, fourier};

use crate::plain::{self, Plain, hash};
use crate::views::View;
use crate::{SPARING, without_leaks};

fn signal(cx: Context, dtype: DType, shape: &[usize]) -> (Plain, Array) {
    let noise = Plain::noise(dtype, shape, 5);
    let plain = Plain::from_fn(dtype, shape, |i| noise.at(i) - 0.5);
    let array = View::Dense.of(cx, &plain);
    (plain, array)
}

/// The element `[j, k]` of the two-dimensional transform of the matrix `x`.
fn by_definition(x: &Plain, [j, k]: [usize; 2]) -> [f64; 2] {
    let ([rows, columns], parts) = ([x.shape[0], x.shape[1]], plain::parts(x.dtype));
    (0..rows * columns).fold([0.0; 2], |[re, im], i| {
        let turns = (i / columns * j % rows) as f64 / rows as f64
            + (i % columns * k % columns) as f64 / columns as f64;
        let ((sin, cos), a) = ((-TAU * turns).sin_cos(), x.at(parts * i));
        let b = if parts == 2 { x.at(2 * i + 1) } else { 0.0 };
        [re + a * cos - b * sin, im + a * sin + b * cos]
    })
}

#[test]
fn long_lines_and_large_planes_have_the_right_spectrum_and_come_back() {
    // Powers of two, mixed factors, a prime, twice a prime, odd lengths, and ragged blocks of columns.
    let shapes = [
        [1, 1 << 18],
        [2, 3 * 5 * 7 * 11 * 128],
        [1, 65_537],
        [1, 2 * 65_539],
        [1, 255 * 257 * 2],
        [1, 405 * 405],
        [130, 201],
        [1031, 18],
    ];
    for shape @ [rows, columns] in shapes.into_iter().skip(if *SPARING { 6 } else { 0 }) {
        for (dtype, error) in
            [(Float32, 2e-6), (Float64, 1e-12), (Complex64, 2e-6), (Complex128, 1e-12)]
        {
            without_leaks(|cx| {
                let (plain, x) = signal(cx, dtype, &shape);
                let (sizes, axes) =
                    (Some(Sizes(&[rows as i64, columns as i64])), Some(Axes(&[0, 1])));
                let (there, back): (fn(_, &_, _, _, _) -> _, fn(_, &_, _, _, _) -> _) =
                    match dtype.is_complex() {
                        true => (fourier::fftn, fourier::ifftn),
                        false => (fourier::rfftn, fourier::irfftn),
                    };
                let spectrum = there(cx, &x, sizes, axes, "backward").unwrap();
                let (got, kept) = (Plain::of(&spectrum), spectrum.shape()[1]);
                let random = (0..3).map(|n| hash(1, n) as usize % kept);
                for (n, k) in [0, kept / 2, kept - 1].into_iter().chain(random).enumerate() {
                    let (j, slack) = (n * 7 % rows, error * (x.size() as f64).sqrt());
                    for (part, want) in by_definition(&plain, [j, k]).into_iter().enumerate() {
                        let got = got.at(2 * (j * kept + k) + part);
                        assert!(
                            (got - want).abs() < slack,
                            "{dtype} {shape:?} at {j}, {k}: {got}, want {want}"
                        );
                    }
                }
                let again = Plain::of(&back(cx, &spectrum, sizes, axes, "backward").unwrap());
                assert_eq!(again.check_near(&plain, 0, 4.0 * error), Ok(()), "{dtype} {shape:?}");
            });
        }
    }
}
