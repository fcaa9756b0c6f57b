//! Determinants, inverses and solutions of the smallest matrices, which come in large batches.
//! With the order a constant, all the loops unroll.

use std::array;

use tenure_ir::Factorization;

use crate::lu::Product;

/// Writes the one result, and says whether it did. What is singular or not finite is left to the
/// general way.
pub(crate) fn solve(kind: Factorization, n: usize, [a, b]: [&[f64]; 2], out: &mut [f64]) -> bool {
    use Factorization::{Determinant, Inverse, Solve};
    matches!(kind, Determinant | Inverse | Solve)
        && match n {
            2 => of_order::<2>(kind, a, b, out),
            3 => of_order::<3>(kind, a, b, out),
            4 => of_order::<4>(kind, a, b, out),
            _ => false,
        }
}

fn of_order<const N: usize>(kind: Factorization, a: &[f64], b: &[f64], out: &mut [f64]) -> bool {
    let mut lu: [[f64; N]; N] = array::from_fn(|i| a.as_chunks().0[i]);
    let (mut order, mut sign): ([usize; N], f64) = (array::from_fn(|i| i), 1.0);
    for k in 0..N {
        let row =
            (k + 1..N).fold(k, |row, i| if lu[i][k].abs() > lu[row][k].abs() { i } else { row });
        lu.swap(k, row);
        order.swap(k, row);
        sign = if row == k { sign } else { -sign };
        for i in k + 1..N {
            lu[i][k] /= lu[k][k];
            (k + 1..N).for_each(|j| lu[i][j] -= lu[i][k] * lu[k][j]);
        }
    }
    if !(0..N).all(|k| lu[k][k].is_normal()) {
        return false;
    }
    if kind == Factorization::Determinant {
        out[0] = Product::of(sign, (0..N).map(|k| lu[k][k])).times(1.0);
        return true;
    }
    let sides = out.len() / N;
    for side in 0..sides {
        let mut x = order
            .map(|row| if b.is_empty() { f64::from(row == side) } else { b[row * sides + side] });
        for i in 1..N {
            x[i] = (0..i).fold(x[i], |rest, k| rest - lu[i][k] * x[k]);
        }
        for i in (0..N).rev() {
            x[i] = (i + 1..N).fold(x[i], |rest, k| rest - lu[i][k] * x[k]) / lu[i][i];
            out[i * sides + side] = x[i];
        }
    }
    true
}
