//! Reductions and softmax, over any axes.

use tenure_ir::DType::{self, *};
use tenure_ops::Axes;
use tenure_ops::{network, reduction};

use super::{Trial, trials};
use crate::plain::Plain;
use crate::views::View;
use crate::without_leaks;

/// An array regrouped into one row for each element of a reduction's result.
struct Rows {
    axes: Vec<i64>,
    shape: Vec<usize>,
    values: Vec<f64>,
    len: usize,
}

impl Rows {
    fn new(x: &Plain, mut is_reduced: impl FnMut(usize) -> bool) -> Self {
        let (reduced, kept): (Vec<_>, Vec<_>) = (0..x.shape.len()).partition(|&i| is_reduced(i));
        Self {
            axes: reduced.iter().map(|&axis| axis as i64).collect(),
            shape: kept.iter().map(|&axis| x.shape[axis]).collect(),
            len: reduced.iter().map(|&axis| x.shape[axis]).product(),
            values: x.permuted(&[kept, reduced].concat()).values(),
        }
    }

    fn axes(&self) -> Option<Axes<'_>> {
        Some(Axes(&self.axes))
    }

    fn reduce(&self, dtype: DType, f: impl Fn(&[f64]) -> f64) -> Plain {
        Plain::from_fn(dtype, &self.shape, |i| f(&self.values[i * self.len..][..self.len]))
    }
}

fn total(row: &[f64]) -> f64 {
    row.iter().fold(0.0, |sum, x| sum + x)
}

/// The position of the first NaN, or else of the first element that none `beats`.
fn best(row: &[f64], beats: fn(&f64, &f64) -> bool) -> usize {
    let nan = row.iter().position(|x| x.is_nan());
    nan.unwrap_or(
        (0..row.len()).fold(0, |best, i| if beats(&row[i], &row[best]) { i } else { best }),
    )
}

#[test]
fn sums_over_any_axes_miss_no_element() {
    trials(200, |t| {
        let shape = t.shape();
        let (dtype, result) = t.pick(&[
            (Bool, Int64),
            (Int8, Int64),
            (UInt32, UInt64),
            (BFloat16, BFloat16),
            (Float32, Float32),
            (Float64, Float64),
        ]);
        let (a, x) = t.operand(dtype, &shape);
        let rows = Rows::new(&a, |_| t.below(2) == 0);
        t.expect(
            reduction::sum(t.cx, &x, rows.axes(), false, None),
            &rows.reduce(result, total),
            0,
        );
    });
}

/// Many ties, and a few outliers that may lie in any tile or segment.
fn spiked(t: &mut Trial) -> Plain {
    let (shape, dtype) = (t.shape(), t.pick(&DType::REAL));
    let mut values = Plain::seeded(dtype, &shape, t.seed).values();
    let rare = if dtype.is_float() { t.pick(&[f64::NAN, 50.0]) } else { 50.0 };
    for spike in [rare, -100.0, 100.0, rare, -100.0, 100.0] {
        let at = t.below(values.len());
        values[at] = spike;
    }
    Plain::from_fn(dtype, &shape, |i| values[i])
}

#[test]
fn the_first_extreme_or_nan_wins_over_any_axes() {
    trials(150, |t| {
        let a = spiked(t);
        let (a, x) = t.lay_out(a);
        let rows = Rows::new(&a, |_| t.below(3) != 0);
        let position = |beats| rows.reduce(Int64, |row| best(row, beats) as f64);
        t.expect(reduction::argmax(t.cx, &x, rows.axes(), false), &position(f64::gt), 0);
        t.expect(reduction::argmin(t.cx, &x, rows.axes(), false), &position(f64::lt), 0);
        // Unsigned spikes wrap, and near 2⁶⁴ do not survive the trip through `f64`.
        if a.dtype != UInt64 {
            let value = |beats| rows.reduce(a.dtype, |row| row[best(row, beats)]);
            t.expect(reduction::max(t.cx, &x, rows.axes(), false), &value(f64::gt), 0);
            t.expect(reduction::min(t.cx, &x, rows.axes(), false), &value(f64::lt), 0);
        }
    });
}

#[test]
fn softmax_normalises_along_any_axis() {
    trials(80, |t| {
        let (shape, dtype) = (t.shape(), t.pick(&[Float16, Float32]));
        let ((a, x), axis) = (t.operand(dtype, &shape), t.below(shape.len()));
        let exp = Plain::from_fn(Float64, &shape, |i| a.at(i).exp());
        let mut sums = Rows::new(&exp, |i| i == axis).reduce(Float64, total);
        sums.shape.insert(axis, 1);
        let sums = sums.broadcast_to(&shape);
        let want = Plain::from_fn(dtype, &shape, |i| exp.at(i) / sums.at(i));
        t.expect(network::softmax(t.cx, &x, axis as i32), &want, 12);
    });
}

/// Added in turn, a million tenths are off by 100,000 ULP.
#[test]
fn float32_sums_are_pairwise_along_every_axis() {
    const LONG: usize = 1 << 20;
    for (shape, axis) in [(&[LONG, 2][..], 0), (&[2, LONG], 1), (&[2, LONG / 4, 3], 1)] {
        let tenths = Plain::from_fn(Float32, shape, |_| 0.1);
        for a in [tenths, Plain::noise(Float32, shape, 0)] {
            let rows = Rows::new(&a, |i| i == axis);
            for view in [View::Dense, View::Transposed, View::Reversed] {
                let got = without_leaks(|cx| {
                    Plain::of(
                        &reduction::sum(cx, &view.of(cx, &a), rows.axes(), false, None).unwrap(),
                    )
                });
                assert_eq!(
                    got.check(&rows.reduce(Float32, total), 8),
                    Ok(()),
                    "{view:?} {shape:?}"
                );
            }
        }
    }
}
