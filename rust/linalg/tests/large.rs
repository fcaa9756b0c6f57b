//! Matrices large enough for panels and for the steps that threads share, judged by their residuals.

use faer::{Mat, MatRef};
use tenure_ir::Factorization;
use tenure_linalg::{Failure, Problem, Team};

fn random(rows: usize, columns: usize) -> Mat<f64> {
    let mut state = (rows * 31 + columns) as u64;
    Mat::from_fn(rows, columns, |_, _| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state as i64 as f64 / i64::MAX as f64
    })
}

/// Matrices whose values lie apart, close together, in clusters, or many orders apart.
fn kinds(m: usize, n: usize) -> Vec<(&'static str, Mat<f64>)> {
    let (plain, few) = (random(m, n), random(m, 3));
    let band = |diagonal: &dyn Fn(usize) -> f64| {
        Mat::from_fn(m, n, |i, j| if i == j { diagonal(i) } else { f64::from(i.abs_diff(j) == 1) })
    };
    vec![
        ("graded", Mat::from_fn(m, n, |i, j| plain[(i, j)] * 0.9f64.powi((i + j) as i32))),
        ("low rank", &few * few.subrows(0, n).transpose()),
        ("ones", Mat::full(m, n, 1.0)),
        ("zeros", Mat::zeros(m, n)),
        ("diagonal", Mat::from_fn(m, n, |i, j| if i == j { (i % 7) as f64 } else { 0.0 })),
        ("second differences", band(&|_| -2.0)),
        ("path", band(&|_| 0.0)),
        ("Wilkinson", band(&|i| i.abs_diff(n / 2) as f64)),
        ("near the identity", Mat::from_fn(m, n, |i, j| f64::from(i == j) + 1e-5 * plain[(i, j)])),
        ("positive", Mat::from_fn(m, n, |i, j| 1.0 + plain[(i, j)])),
        ("random", plain),
    ]
}

/// The results, which must be the same to the bit if the pieces of work run in reverse.
fn factorize(kind: Factorization, a: &Mat<f64>) -> Result<Vec<Mat<f64>>, Failure> {
    let (rows, columns) = a.shape();
    let (problem, shapes) =
        (Problem { kind, rows, columns, sides: 0 }, kind.shapes(rows, columns, 0));
    let elements: Vec<f64> = a.row_iter().flat_map(|row| row.iter().copied()).collect();
    let run = |team| {
        let size = |n: usize| shapes.get(n).map_or(0, |shape| shape.iter().product());
        let mut results: [Vec<f64>; 4] = std::array::from_fn(|n| vec![f64::NAN; size(n)]);
        let room = results.each_mut().map(|result| &mut result[..]);
        problem
            .solve(team, &elements, &[], room, &mut vec![0xff; problem.scratch()])
            .map(|()| results)
    };
    let results = run(Team::ALONE)?;
    assert!(results == run(Team(&|count, task| (0..count).rev().for_each(task)))?);
    let matrix = |(result, shape): (&Vec<f64>, &Vec<usize>)| {
        let rows = shape.first().copied().unwrap_or(1);
        MatRef::from_row_major_slice(result, rows, result.len() / rows).to_owned()
    };
    Ok(results.iter().zip(&shapes).map(matrix).collect())
}

#[track_caller]
fn assert_near(name: &str, found: &Mat<f64>, wanted: &Mat<f64>, scale: f64) {
    let error = (found - wanted).norm_max();
    assert!(
        error <= 128.0 * f64::EPSILON * scale,
        "{name} {:?}: off by {error:e} of {scale:e}",
        found.shape()
    );
}

#[track_caller]
fn assert_orthonormal(name: &str, q: &Mat<f64>) {
    assert_near(name, &(q.transpose() * q), &Mat::identity(q.ncols(), q.ncols()), 1.0);
}

#[test]
fn eigenvectors_are_orthonormal_and_rebuild_the_matrix() {
    for (name, a) in [32, 45, 131, 270].into_iter().flat_map(|n| kinds(n, n)) {
        let a = &a + a.transpose();
        let [values, q] = &factorize(Factorization::Eigenvectors, &a).unwrap()[..] else {
            panic!()
        };
        assert!(values.col(0).iter().is_sorted(), "{name}");
        assert_orthonormal(name, q);
        assert_near(
            name,
            &(q * values.col(0).as_diagonal() * q.transpose()),
            &a,
            values.norm_max(),
        );
        assert_near(
            name,
            &factorize(Factorization::Eigenvalues, &a).unwrap()[0],
            values,
            values.norm_max(),
        );
    }
}

#[test]
fn singular_vectors_are_orthonormal_and_rebuild_the_matrix() {
    for (name, a) in
        [(32, 32), (61, 33), (150, 41), (281, 262)].into_iter().flat_map(|(m, n)| kinds(m, n))
    {
        let [u, values, vt] = &factorize(Factorization::Svd { full: true }, &a).unwrap()[..] else {
            panic!()
        };
        assert!(values.col(0).iter().rev().is_sorted(), "{name}");
        assert_orthonormal(name, u);
        assert_orthonormal(name, vt);
        let rebuilt = u.subcols(0, a.ncols()) * values.col(0).as_diagonal() * vt;
        assert_near(name, &rebuilt, &a, values.norm_max());
        assert_near(
            name,
            &factorize(Factorization::SingularValues, &a).unwrap()[0],
            values,
            values.norm_max(),
        );
    }
}

#[test]
fn factors_in_panels_rebuild_the_matrix() {
    for n in [2, 3, 4, 9, 129, 193, 250] {
        let a = random(n, n);
        let inverse = &factorize(Factorization::Inverse, &a).unwrap()[0];
        assert_near(
            "inverse",
            &(&a * inverse),
            &Mat::identity(n, n),
            n as f64 * inverse.norm_max(),
        );
        let found = factorize(Factorization::Determinant, &a).unwrap()[0][(0, 0)];
        assert!((found / a.determinant() - 1.0).abs() < 1e-9, "{n}");

        let definite = &a * a.transpose() + Mat::<f64>::identity(n, n);
        let lower = &factorize(Factorization::Cholesky, &definite).unwrap()[0];
        assert_near("Cholesky", &(lower * lower.transpose()), &definite, n as f64);
        assert!((0..n).all(|j| (0..j).all(|i| lower[(i, j)] == 0.0)));

        for a in [random(n + 40, n), random(n, n + 90)] {
            let [q, r] = &factorize(Factorization::Qr(a.nrows()), &a).unwrap()[..] else {
                panic!()
            };
            assert_orthonormal("QR", q);
            assert_near("QR", &(q * r), &a, r.norm_max());
        }
    }
}

#[test]
fn a_failure_in_a_later_panel_is_reported() {
    let mut a = Mat::<f64>::identity(200, 200);
    (a[(130, 130)], a[(190, 190)]) = (0.0, -1.0);
    assert_eq!(factorize(Factorization::Cholesky, &a).unwrap_err(), Failure::Indefinite(131));
    assert_eq!(factorize(Factorization::Inverse, &a).unwrap_err(), Failure::Singular);
}
