//! Factorizations, multiplied back together: at sizes that are blocked or divided, and on
//! matrices whose factors are not unique.

use tenure_ir::DType::Float64;
use tenure_memory::Array;
use tenure_ops::factorization::{cholesky, eigh, inv, lstsq, pinv, qr, solve, svd, svdvals};

use super::{Trial, trials};
use crate::plain::{Plain, hash};

/// Around the blocks of QR, LU and Cholesky, and where the iterations divide and conquer.
const SIDES: [usize; 12] = [1, 2, 3, 5, 15, 16, 17, 33, 65, 127, 129, 170];

#[derive(Clone)]
struct Matrix {
    columns: usize,
    elements: Vec<f64>,
}

impl Matrix {
    fn from_fn(rows: usize, columns: usize, mut f: impl FnMut(usize, usize) -> f64) -> Self {
        let elements = (0..rows * columns).map(|i| f(i / columns, i % columns)).collect();
        Self { columns, elements }
    }

    fn of(x: &Array) -> Self {
        Self { columns: x.shape()[1], elements: Plain::of(x).values() }
    }

    fn diagonal(rows: usize, columns: usize, values: &[f64]) -> Self {
        Self::from_fn(rows, columns, |i, j| if i == j { values[i] } else { 0.0 })
    }

    fn identity(n: usize) -> Self {
        Self::diagonal(n, n, &vec![1.0; n])
    }

    fn rows(&self) -> usize {
        self.elements.len() / self.columns
    }

    fn at(&self, i: usize, j: usize) -> f64 {
        self.elements[i * self.columns + j]
    }

    fn t(&self) -> Self {
        Self::from_fn(self.columns, self.rows(), |i, j| self.at(j, i))
    }

    fn times(&self, other: &Self) -> Self {
        let dot = |i, j| (0..self.columns).map(|k| self.at(i, k) * other.at(k, j)).sum();
        Self::from_fn(self.rows(), other.columns, dot)
    }

    fn array(&self, t: &Trial) -> Array {
        let plain = Plain::from_fn(Float64, &[self.rows(), self.columns], |i| self.elements[i]);
        crate::views::View::Dense.of(t.cx, &plain)
    }

    #[track_caller]
    fn expect(&self, want: &Self, t: &Trial) {
        assert_eq!((self.rows(), self.columns), (want.rows(), want.columns));
        let slack = 1e-11 * want.elements.iter().fold(0.0, |most, x| x.abs().max(most));
        for (got, want) in self.elements.iter().zip(&want.elements) {
            assert!(
                (got - want).abs() <= slack,
                "trial {} on {:?}: {got} for {want}",
                t.seed,
                t.operands
            );
        }
    }

    #[track_caller]
    fn expect_orthonormal(&self, t: &Trial) {
        self.t().times(self).expect(&Self::identity(self.columns), t);
    }
}

fn noise(t: &mut Trial, rows: usize, columns: usize) -> Matrix {
    let seed = t.below(1 << 16) as u32;
    Matrix::from_fn(rows, columns, |i, j| (hash(seed, i * columns + j) >> 60) as f64 - 8.0)
}

/// A matrix that may be of low rank, sparse, graded, or near an end of the range.
fn awkward(t: &mut Trial, m: usize, n: usize) -> Matrix {
    let (plain, kind, scale) = (noise(t, m, n), t.below(8), t.pick(&[1.0, 1.0, 1e-290, 1e290]));
    t.operands.push(format!("{m} by {n}, of kind {kind}, times {scale:e}"));
    Matrix::from_fn(m, n, |i, j| {
        let element = match kind {
            0 => 1.0,
            1 => plain.at(i % 3, j),
            2 => plain.at(i, j) * f64::from(plain.at(i, j) == 7.0 && j % 2 == 1),
            3 => plain.at(i, j) * 0.1f64.powi((i + j) as i32),
            4 => f64::from(i.abs_diff(j) == 1),
            5 => 1.0 / (1 + i + j) as f64,
            _ => plain.at(i, j),
        };
        element * scale
    })
}

#[test]
fn q_is_orthonormal_and_r_triangular_and_their_product_is_the_matrix() {
    trials(150, |t| {
        let (m, n) = (t.pick(&SIDES), t.pick(&SIDES));
        let a = awkward(t, m, n);
        let factors = qr(t.cx, &a.array(t), t.pick(&["reduced", "complete"])).unwrap();
        let (q, r) = (Matrix::of(&factors[0]), Matrix::of(&factors[1]));
        q.expect_orthonormal(t);
        assert!((0..r.rows()).all(|i| (0..i.min(n)).all(|j| r.at(i, j) == 0.0)));
        q.times(&r).expect(&a, t);
    });
}

#[test]
fn singular_vectors_are_orthonormal_and_give_back_the_matrix() {
    trials(300, |t| {
        let (m, n) = (t.pick(&SIDES), t.pick(&SIDES));
        let a = awkward(t, m, n);
        let parts = svd(t.cx, &a.array(t), t.pick(&[false, true])).unwrap();
        let (u, vt) = (Matrix::of(&parts[0]), Matrix::of(&parts[2]));
        let values = Plain::of(&parts[1]).values();
        assert!(values.iter().rev().is_sorted() && values[m.min(n) - 1] >= 0.0);
        u.expect_orthonormal(t);
        vt.t().expect_orthonormal(t);
        let s = Matrix::diagonal(u.columns, vt.rows(), &values);
        u.times(&s).times(&vt).expect(&a, t);
        let alone = Plain::of(&svdvals(t.cx, &a.array(t)).unwrap()).values();
        Matrix::diagonal(u.columns, vt.rows(), &alone).expect(&s, t);
    });
}

#[test]
fn eigenvectors_are_orthonormal_and_give_back_the_matrix() {
    trials(200, |t| {
        let n = t.pick(&SIDES);
        let a = awkward(t, n, n);
        let parts = eigh(t.cx, &a.array(t), "L").unwrap();
        let (values, v) = (Plain::of(&parts[0]).values(), Matrix::of(&parts[1]));
        assert!(values.is_sorted());
        v.expect_orthonormal(t);
        let symmetric = Matrix::from_fn(n, n, |i, j| a.at(i.max(j), i.min(j)));
        v.times(&Matrix::diagonal(n, n, &values)).times(&v.t()).expect(&symmetric, t);
    });
}

#[test]
fn large_matrices_of_a_few_repeated_rows_converge() {
    trials(20, |t| {
        let (n, rank) = (t.pick(&[170, 200]), 1 + t.below(5));
        let rows = noise(t, rank, n);
        let a = Matrix::from_fn(n, n, |i, j| rows.at(i % rank, j));
        let values = Plain::of(&svdvals(t.cx, &a.array(t)).unwrap()).values();
        assert_eq!(values.iter().position(|&value| value < 1e-13 * values[0]), Some(rank));
        let squares = |x: &[f64]| x.iter().map(|x| x * x).sum::<f64>();
        assert!((squares(&values) / squares(&a.elements) - 1.0).abs() < 1e-12);
    });
}

#[test]
fn solvers_undo_a_product() {
    trials(40, |t| {
        let (n, p) = (t.pick(&SIDES), t.pick(&SIDES));
        let (tall, x) = (noise(t, 3 * n + 5, n), noise(t, n, p));
        let fit = lstsq(t.cx, &tall.array(t), &tall.times(&x).array(t), None).unwrap();
        Matrix::of(&fit[0]).expect(&x, t);
        let left = Matrix::of(&pinv(t.cx, &tall.array(t), None).unwrap());
        left.times(&tall).expect(&Matrix::identity(n), t);

        let gram = tall.t().times(&tall);
        let lower = Matrix::of(&cholesky(t.cx, &gram.array(t), false).unwrap());
        lower.times(&lower.t()).expect(&gram, t);

        // Its rows are rotated, so that every step needs a pivot.
        let a = Matrix::from_fn(n, n, |i, j| gram.at((i + 1) % n, j));
        Matrix::of(&solve(t.cx, &a.array(t), &a.times(&x).array(t)).unwrap()).expect(&x, t);
        Matrix::of(&inv(t.cx, &a.array(t)).unwrap()).times(&a).expect(&Matrix::identity(n), t);
    });
}

#[test]
fn a_batch_that_threads_share_keeps_its_order_and_names_its_first_failure() {
    trials(10, |t| {
        let stack = |t: &Trial, element: &dyn Fn(usize) -> f64| {
            crate::views::View::Dense.of(t.cx, &Plain::from_fn(Float64, &[50, 100, 1, 1], element))
        };
        let want = Plain::from_fn(Float64, &[50, 100, 1, 1], |i| 1.0 / (i + 1) as f64);
        t.expect(inv(t.cx, &stack(t, &|i| (i + 1) as f64)), &want, 0);
        let first = t.below(5000);
        let error = inv(t.cx, &stack(t, &|i| f64::from(i < first))).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("matrix ({}, {}) ", first / 100, first % 100)),
            "{error}"
        );
    });
}
