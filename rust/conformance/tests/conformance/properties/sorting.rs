//! Sorting and top-k, against the standard library's stable sort.

use std::cmp::Ordering;

use tenure_ir::DType::{self, *};
use tenure_ops::sorting;

use super::{Trial, trials};
use crate::plain::{Plain, encode, hash, wrap};

/// Around the least table of a network, a few of its sizes, and the greatest.
const LENGTHS: [usize; 14] =
    [2, 16, 17, 64, 65, 129, 500, 1024, 1025, 4000, 5000, 16_384, 16_385, 70_001];

/// Rows whose bits are arbitrary, or few, or crowd into one bin of a split, or ascend.
fn rows(trial: &mut Trial) -> Plain {
    let (dtype, len) = (trial.pick(&DType::REAL), trial.pick(&LENGTHS));
    let (count, pattern, seed) = (1 + trial.below(2 + 20_000 / len), trial.below(4), trial.seed);
    let element = |i: usize| {
        let noise = hash(seed, i);
        let arbitrary = wrap(dtype, noise.rotate_left(32).into());
        match pattern {
            _ if dtype == Bool => noise >> 63,
            0 => arbitrary,
            1 if dtype.is_float() => {
                encode(dtype, [0.0, -0.0, f64::NAN, -f64::NAN, 1.0][arbitrary as usize % 5])
            }
            1 => arbitrary % 5,
            2 if noise >> 56 == 0 => arbitrary,
            2 => arbitrary % 3000,
            _ => encode(dtype, i as f64),
        }
    };
    Plain { dtype, shape: vec![count, len], bits: (0..count * len).map(element).collect() }
}

/// The first `k` elements of each row of `x` and their positions, with NaN where `nan` puts it.
fn in_order(x: &Plain, k: usize, descending: bool, nan: Ordering) -> [Plain; 2] {
    let (values, len) = (x.values(), x.shape[1]);
    let compare = |a: usize, b: usize| {
        let by_value = match x.dtype {
            Int64 => (x.bits[a] as i64).cmp(&(x.bits[b] as i64)),
            UInt64 => x.bits[a].cmp(&x.bits[b]),
            _ => values[a].partial_cmp(&values[b]).unwrap_or(Ordering::Equal),
        };
        match (values[a].is_nan(), values[b].is_nan()) {
            (true, false) => nan,
            (false, true) => nan.reverse(),
            _ if descending => by_value.reverse(),
            _ => by_value,
        }
    };
    let mut order: Vec<_> = (0..values.len()).collect();
    order.chunks_mut(len).for_each(|row| row.sort_by(|&a, &b| compare(a, b)));
    let (kept, shape) = (order.chunks(len).flat_map(|row| &row[..k]), vec![x.shape[0], k]);
    let (bits, positions) = kept.map(|&i| (x.bits[i], (i % len) as u64)).unzip();
    [
        Plain { dtype: x.dtype, shape: shape.clone(), bits },
        Plain { dtype: Int64, shape, bits: positions },
    ]
}

#[test]
fn sorts_are_stable_to_the_bit() {
    trials(300, |trial| {
        let (rows, descending) = (rows(trial), trial.pick(&[false, true]));
        let (plain, x) = trial.lay_out(rows);
        let [values, positions] = in_order(&plain, plain.shape[1], descending, Ordering::Greater);
        let sorted = sorting::sort(trial.cx, &x, -1, descending).unwrap();
        // `expect` would let one NaN pass for another.
        assert!(Plain::of(&sorted) == values, "trial {} on {:?}", trial.seed, trial.operands);
        trial.expect(sorting::argsort(trial.cx, &x, -1, descending), &positions, 0);
    });
}

#[test]
fn top_k_is_the_start_of_a_stable_sort() {
    trials(150, |trial| {
        let (rows, largest) = (rows(trial), trial.pick(&[false, true]));
        let (plain, x) = trial.lay_out(rows);
        let k = trial.pick(&[1, 2, 10, 33, 1000]).min(plain.shape[1]);
        let nan = if largest { Ordering::Less } else { Ordering::Greater };
        let got = sorting::topk(trial.cx, &x, k as i64, -1, largest).unwrap();
        for (got, want) in got.into_iter().zip(in_order(&plain, k, largest, nan)) {
            trial.expect(Ok(got), &want, 0);
        }
    });
}
