//! A plain number beside a 16-bit float is used in `float32`, and compared in 16 bits.

use tenure_ir::DType::{self, *};
use tenure_ops::Value;

use super::{Call, array, float, int};
use crate::plain::Plain;
use crate::{SPARING, without_leaks};

const ARITHMETIC: [&str; 11] = [
    "add",
    "sub",
    "mul",
    "div",
    "floorDivide",
    "remainder",
    "pow",
    "atan2",
    "hypot",
    "logaddexp",
    "copysign",
];

#[test]
fn arithmetic_is_that_of_float32_rounded_once() {
    for (turn, name) in ARITHMETIC.into_iter().enumerate() {
        for dtype in [Float16, BFloat16]
            .into_iter()
            .skip(if *SPARING { turn % 2 } else { 0 })
            .take(2 - usize::from(*SPARING))
        {
            // One length is done on the stack, and the other in tiles with some left over.
            for (len, number) in [(7, 1.003), (7, 100_000.0), (40_001, 1e-9), (40_001, 0.1)] {
                let len = if *SPARING || turn > 3 { 7 } else { len };
                let values =
                    Plain::from_fn(dtype, &[7], |i| [0.25, 100.0, -3.3, 1e-4, 6e4, 1.0, 0.0][i]);
                for swapped in [false, true] {
                    without_leaks(|cx| {
                        let call = |dtype: DType| {
                            let mut pair =
                                [array(cx, dtype, &[len], &values.values()), float(number)];
                            pair.rotate_left(swapped.into());
                            Call::new(name, pair)
                        };
                        let wide = Plain::of(&call(Float32).eager(cx).unwrap()[0]);
                        let want = Plain::from_fn(dtype, &[len], |i| wide.at(i));
                        for got in call(dtype).both_ways(cx) {
                            assert_eq!(
                                got.check(&want, 0),
                                Ok(()),
                                "{name} of {dtype} and {number}"
                            );
                        }
                    });
                }
            }
        }
    }
}

#[test]
fn a_count_need_not_fit_the_dtype() {
    let cases: [(_, _, _, Value, f64); 3] = [
        ("div", Float16, 25_000.0, int(100_000), 0.25),
        ("mul", Float16, 0.25, int(65_536), 16_384.0),
        ("mul", BFloat16, 100.0, float(1.003), 100.5),
    ];
    for (name, dtype, x, number, want) in cases {
        for got in
            without_leaks(|cx| Call::new(name, [array(cx, dtype, &[], &[x]), number]).both_ways(cx))
        {
            assert_eq!(got.check(&Plain::from_fn(dtype, &[], |_| want), 1), Ok(()), "{name}");
        }
    }
}

#[test]
fn an_element_equals_the_number_that_it_was_made_from() {
    for dtype in [Float16, BFloat16] {
        without_leaks(|cx| {
            let with_tenth = |name| Call::new(name, [array(cx, dtype, &[], &[0.1]), float(0.1)]);
            for got in with_tenth("equal").both_ways(cx) {
                assert_eq!(got.at(0), 1.0);
            }
            for got in with_tenth("nextafter").both_ways(cx) {
                assert_eq!(got.bits, Plain::from_fn(dtype, &[], |_| 0.1).bits);
            }
        });
    }
}
