//! The device beside the CPU, on the paths that the recorded cases are too small to take.

use tenure_graph::{Cell, Mode, Recording};
use tenure_ir::DType::{self, *};
use tenure_ir::Number::{Bool as Flag, Float, Int};
use tenure_ops::{Axes, Generator, Selector, Sizes, Value, catalogue};
use tenure_ops::{arithmetic, indexing, linalg, manipulation, random};

use super::{agree, call};
use crate::cases::record;
use crate::plain::Plain;
use crate::views::View;

#[test]
#[ignore = "it needs a CUDA device"]
fn wide_loads_keep_every_element_whatever_is_left_over() {
    let pairs = DType::REAL.map(|dtype| (dtype, dtype)).into_iter();
    for (left, right) in pairs.chain([(Int8, Float32), (Float16, Float64), (UInt8, BFloat16)]) {
        let len = if left == right { 1031 } else { 65_539 };
        let operands = [
            (vec![len], vec![len], View::Dense),
            (vec![len], vec![len], View::Offset),
            (vec![len / 7, 8], vec![8], View::Dense),
            (vec![len / 7, 8], vec![len / 7, 1], View::Dense),
        ];
        for (shape, other, view) in operands {
            agree(&format!("{left} {shape:?} by {view:?} {right} {other:?}"), 0, |cx| {
                let a = View::Dense.of(cx, &Plain::seeded(left, &shape, 1));
                arithmetic::mul(
                    cx,
                    (&a).into(),
                    (&view.of(cx, &Plain::seeded(right, &other, 2))).into(),
                )
            });
        }
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn many_axes_that_cannot_be_merged_are_reached() {
    for rank in [5, 9, 17] {
        agree(&format!("rank {rank}"), 0, |cx| {
            let x = View::Transposed.of(cx, &Plain::noise(Float32, &vec![2; rank], 0));
            manipulation::copy(cx, &x)
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_program_may_have_more_arguments_than_a_launch_takes() {
    agree("forty terms", 0, |cx| {
        let recording = Recording::new(cx.allocator().pool(), Mode::Deferred);
        let terms = (0..40)
            .map(|seed| Cell::new(View::Dense.of(cx, &Plain::noise(Float32, &[1500], seed))));
        let add = |a: Cell, b: Cell| {
            let arguments = vec![Value::Array(a.describe()), Value::Array(b.describe())];
            record(&recording, catalogue::find("add").unwrap(), arguments, &[a, b])
                .unwrap()
                .remove(0)
        };
        terms.reduce(add).unwrap().read()
    });
}

#[test]
#[ignore = "it needs a CUDA device"]
fn numbers_in_a_program_are_rounded_as_on_the_cpu() {
    // Each of the last three is just beyond a tie, onto which rounding twice would move it.
    let floats = [
        -0.0,
        0.1,
        1e-40,
        6e-8,
        65_520.0,
        -1e300,
        1.0 + 2f64.powi(-11) + 1e-12,
        1.0 + 2f64.powi(-8) + 1e-12,
    ];
    let floats = floats.map(Float).into_iter().chain([Int((1 << 60) + (1 << 36) + 1)]);
    for dtype in DType::REAL {
        let numbers = match dtype.integer_range() {
            _ if dtype == Bool => vec![Flag(false)],
            Some(range) => [*range.start(), i128::min(*range.end(), i64::MAX.into())]
                .map(|end| Int(end as i64))
                .into(),
            None => floats.clone().collect(),
        };
        for n in numbers.into_iter().chain([Flag(true)]) {
            agree(&format!("{dtype} and {n}"), 0, |cx| {
                let recording = Recording::new(cx.allocator().pool(), Mode::Deferred);
                let step = |name, cells: &[Cell]| {
                    let arrays = cells.iter().map(|x| Value::Array(x.describe()));
                    let arguments = arrays.chain([Value::Number(n)]).collect();
                    record(&recording, catalogue::find(name).unwrap(), arguments, cells)
                        .unwrap()
                        .remove(0)
                };
                let [mask, x] =
                    [Plain::from_fn(Bool, &[9], |i| (i % 2) as f64), Plain::seeded(dtype, &[9], 1)]
                        .map(|x| Cell::new(View::Dense.of(cx, &x)));
                step("where", &[mask, step("add", &[x])]).read()
            });
        }
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_seed_gives_the_cpus_stream() {
    let (size, fresh) = (Sizes(&[4099]), || Generator::new(0x1234_5678_9abc_def0));
    for dtype in [Float16, BFloat16, Float32, Float64] {
        agree("uniform", 0, |cx| random::uniform(cx, &fresh(), None, Some(dtype), size, -2.0, 3.0));
        let ulps = if dtype == Float64 { 8 } else { 1 };
        agree("normal", ulps, |cx| random::normal(cx, &fresh(), None, Some(dtype), size, 0.0, 3.0));
    }
    for (dtype, low, high) in [(Int8, -100, 100), (UInt16, 0, 50_000), (Int64, i64::MIN, i64::MAX)]
    {
        agree("integers", 0, |cx| {
            random::integers(cx, &fresh(), None, Some(dtype), size, low, high)
        });
    }
    for len in [0, 1, 2, 513, 4099] {
        agree("permutation", 0, |cx| random::permutation(cx, &fresh(), None, len));
    }
    agree("categorical", 0, |cx| {
        let logits = View::Dense.of(cx, &Plain::noise(Float32, &[3, 200], 0));
        random::categorical(cx, &fresh(), &logits, Some(500))
    });
}

#[test]
#[ignore = "it needs a CUDA device"]
fn running_totals_carry_across_segments() {
    let shapes = [(&[70_001][..], 0), (&[3, 2049], 1), (&[2, 4200, 3], 1), (&[70, 33_000], 0)];
    for ((shape, axis), dtype) in shapes.into_iter().zip([Int8, Float32, Float64, Float32]) {
        agree(&format!("{shape:?}"), 0, |cx| {
            let x = Value::Array(View::Reversed.of(cx, &Plain::seeded(dtype, shape, 3)));
            call(
                cx,
                "cumulativeSum",
                [x, Value::Number(Int(axis)), Value::Number(Flag(false)), Value::Absent],
            )
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn repeated_positions_are_written_and_added_in_order() {
    for name in ["setAt", "addAt"] {
        agree(name, 0, |cx| {
            let noise = |shape: &[usize]| {
                Value::Array(View::Dense.of(cx, &Plain::noise(Float32, shape, 1)))
            };
            let rows = Selector::Array(View::Dense.of(cx, &Plain::seeded(Int32, &[3000], 2)));
            call(cx, name, [noise(&[11, 5]), Value::Indices(vec![rows]), noise(&[3000, 5])])
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_long_mask_selects_in_order() {
    agree("mask", 0, |cx| {
        let mask = Selector::Array(View::Dense.of(cx, &Plain::seeded(Bool, &[70, 90], 1)));
        indexing::get(cx, &View::Padded.of(cx, &Plain::noise(Float64, &[70, 90, 2], 2)), &[mask])
    });
}

#[test]
#[ignore = "it needs a CUDA device"]
fn products_of_every_form_and_layout_agree() {
    let sizes = [[1, 300, 1], [3, 300, 70], [70, 300, 3], [5, 9, 70], [65, 33, 130]];
    for (n, [m, k, columns]) in sizes.into_iter().enumerate() {
        for (i, (left, right)) in
            View::ALL.into_iter().flat_map(|a| View::ALL.map(|b| (a, b))).enumerate()
        {
            let (dtype, batch) = ([Float32, Float64, Int32][(n + i) % 3], [&[][..], &[2]][i % 2]);
            agree(
                &format!("{left:?} {m}x{k} by {right:?} {k}x{columns}, {dtype} {batch:?}"),
                0,
                |cx| {
                    let a = left.of(cx, &Plain::seeded(dtype, &[batch, &[m, k]].concat(), 1));
                    linalg::matmul(cx, &a, &right.of(cx, &Plain::seeded(dtype, &[k, columns], 2)))
                },
            );
        }
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn products_may_outnumber_an_axis_of_a_grid() {
    for (others, columns) in [(70_000, 1), (70_000, 8), (1, 2)] {
        agree(&format!("{others} with {columns} columns"), 0, |cx| {
            let a = View::Offset.of(cx, &Plain::seeded(Float32, &[70_000, 2, 2], 1));
            let b = View::Dense.of(cx, &Plain::seeded(Float32, &[others, 2, columns], 2));
            linalg::matmul(cx, &a, &b)
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_fused_reduction_takes_wide_loads() {
    for axis in [0, 1] {
        agree(&format!("axis {axis}"), 0, |cx| {
            let recording = Recording::new(cx.allocator().pool(), Mode::Deferred);
            let x = Cell::new(View::Dense.of(cx, &Plain::seeded(Float32, &[130, 4100], 1)));
            let step = |name, x: Cell, rest: &[Value]| {
                let arguments = [&[Value::Array(x.describe())], rest].concat();
                record(&recording, catalogue::find(name).unwrap(), arguments, &[x])
                    .unwrap()
                    .remove(0)
            };
            let half = step("mul", x, &[Value::Number(Float(0.5))]);
            step(
                "sum",
                half,
                &[Value::List([axis][..].into()), Value::Number(Flag(false)), Value::Absent],
            )
            .read()
        });
    }
}

#[test]
#[ignore = "it needs a CUDA device"]
fn a_transfer_of_several_pieces_keeps_its_order() {
    agree("10 MB", 0, |cx| {
        let x = View::Dense.of(cx, &Plain::noise(Float64, &[1_250_001], 0));
        manipulation::flip(cx, &x, Some(Axes(&[0])))
    });
}
