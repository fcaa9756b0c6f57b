//! Factorizations of complex matrices, in `complex128`.
//!
//! Least squares work on the real matrix of twice the size. The others have kernels of their own, whose
//! vectors are then turned to a fixed phase, so that they are functions of the matrix alone.

use tenure_ir::{ComplexFactorization as Kind, DType, Extremum, Factorization, Index, Result};
use tenure_memory::Array;

use super::arithmetic::{abs, sign};
use super::creation::eye;
use super::indexing::take_along_axis;
use super::linalg::{matrix_size, matrix_transpose};
use super::product::{acting_on_rows, with_batch};
use super::reduction::max;
use super::views::{moved, narrow, resized, with_axis};
use crate::operation::Arrays;
use crate::{Axes, Context};

const WIDE: DType = DType::Complex128;

/// As [`Context::factorize`].
pub(super) fn factorize(
    cx: Context,
    question: Factorization,
    x: &Array,
    b: Option<&Array>,
) -> Result<Arrays> {
    use Factorization::*;
    let (x, (m, n)) = (&cx.cast(x, WIDE)?, matrix_size(x)?);
    let (last, k) = (x.rank() - 1, m.min(n));
    Ok(match (question, b) {
        (Solve, Some(b)) => ask(cx, Kind::Solve, &cx.join(&[x.clone(), cx.cast(b, WIDE)?], last)?)?,
        (LeastSquares(_), Some(b)) => {
            let b = moved(&cx.cast(b, WIDE)?.pairs(), last + 1, last);
            let b =
                cx.reshape(&b, &[&x.shape()[..last - 1], &[2 * m, b.shape()[last + 1]]].concat())?;
            let mut answers = cx.factorize(question, &acting_on_columns(cx, x)?, Some(&b))?;
            answers[0] = from_alternate_rows(cx, &answers[0])?;
            // Each singular value is there twice.
            if let [_, _, rank, values] = &mut answers[..] {
                (*rank, *values) = (cx.div(&cx.add(&*rank, 1)?, 2)?, every_other(values)?);
            }
            answers
        }
        (Inverse, _) => {
            let identity = eye(cx, None, Some(WIDE), n as i64, None, None)?;
            factorize(cx, Solve, x, Some(&with_batch(&identity, &x.shape()[..last - 1])?))?
        }
        (Pseudoinverse(_), _) => {
            let real = cx.factorize(question, &acting_on_columns(cx, x)?, None)?;
            vec![from_alternate_rows(cx, &every_other(&real[0])?)?]
        }
        (Determinant, _) => ask(cx, Kind::Determinant, x)?,
        (LogDeterminant, _) => ask(cx, Kind::LogDeterminant, x)?,
        (Cholesky, _) => ask(cx, Kind::Cholesky, &hermitian(cx, x)?)?,
        (Eigenvalues, _) => vec![ask(cx, Kind::Hermitian, &hermitian(cx, x)?)?.remove(0)],
        (Eigenvectors, _) => oriented(cx, ask(cx, Kind::Hermitian, &hermitian(cx, x)?)?)?,
        (Triangle, _) => vec![ask(cx, Kind::Qr(k), x)?.remove(1)],
        (Qr(inner), _) => ask(cx, Kind::Qr(inner), x)?,
        (SingularValues, _) => ask(cx, Kind::SingularValues, x)?,
        (Svd { full }, _) => {
            let mut answers = ask(cx, Kind::Svd(full), x)?;
            if k > 0 && x.size() > 0 {
                let (phases, rows) = (phases(cx, &answers[0])?, answers[2].shape()[last - 1]);
                answers[0] = cx.mul(&answers[0], &cx.conjugate(&phases)?)?;
                let rest = cx.fill(WIDE, &resized(&phases, last, rows - k), 1.into())?;
                let phases = cx.join(&[narrow(&phases, last, 0, k), rest], last)?;
                answers[2] = cx.mul(&answers[2], &matrix_transpose(cx, &phases)?)?;
            }
            answers
        }
        _ => unreachable!("no operation asks that"),
    })
}

/// The eigenvalues of any square matrices, and perhaps their `vectors`.
pub(super) fn eigen(cx: Context, x: &Array, vectors: bool) -> Result<Arrays> {
    let answers = ask(cx, Kind::Eigen { vectors, of_real: !x.dtype().is_complex() }, x)?;
    if vectors { oriented(cx, answers) } else { Ok(answers) }
}

fn ask(cx: Context, kind: Kind, x: &Array) -> Result<Arrays> {
    let reals = match x.dtype().is_complex() {
        true => cx.reshape(&x.pairs(), &resized(x, x.rank() - 1, 2 * x.shape()[x.rank() - 1]))?,
        false => x.clone(),
    };
    let answers = cx.factorize(Factorization::Complex(kind), &reals, None)?.into_iter().enumerate();
    answers.map(|(n, y)| if kind.is_real(n) { Ok(y) } else { cx.complex_of(y) }).collect()
}

/// The real matrices that do to a column of pairs what `x` does to that column from the left.
fn acting_on_columns(cx: Context, x: &Array) -> Result<Array> {
    acting_on_rows(cx, &cx.conjugate(x)?)
}

/// The complex matrices whose real and imaginary parts are alternate rows of `x`.
fn from_alternate_rows(cx: Context, x: &Array) -> Result<Array> {
    let (batch, &[rows, columns]) = x.shape().split_last_chunk().expect("two axes");
    let parts = cx.reshape(x, &[batch, &[rows / 2, 2, columns]].concat())?;
    cx.complex_of(moved(&parts, x.rank() - 1, x.rank()))
}

/// Along the last axis.
fn every_other(x: &Array) -> Result<Array> {
    Ok(x.view(
        x.layout().index(&[Index::Ellipsis, Index::Slice { start: None, stop: None, step: 2 }])?,
    ))
}

/// The Hermitian matrices that have the lower triangle of `x`.
fn hermitian(cx: Context, x: &Array) -> Result<Array> {
    if x.size() == 0 {
        return Ok(x.clone());
    }
    let columns = cx.count_to(x.shape()[x.rank() - 1])?;
    let (rows, mirror) = (with_axis(&columns, 1)?, cx.conjugate(&matrix_transpose(cx, x)?)?);
    let upper = cx.pick(&cx.less(&rows, &columns)?, &mirror, &cx.parts(x)[0])?;
    cx.pick(&cx.less(&columns, &rows)?, x, &upper)
}

/// Values and vectors, with the greatest element of each vector made positive.
fn oriented(cx: Context, mut answers: Arrays) -> Result<Arrays> {
    if answers[1].size() > 0 {
        answers[1] = cx.mul(&answers[1], &cx.conjugate(&phases(cx, &answers[1])?)?)?;
    }
    Ok(answers)
}

/// A row with the phase of the first element of the greatest magnitude in each column.
fn phases(cx: Context, vectors: &Array) -> Result<Array> {
    let (sizes, down) = (abs(cx, vectors)?, vectors.rank() - 2);
    // Symmetry often makes magnitudes equal, and rounding must not be what picks among them.
    let least = cx.mul(&max(cx, &sizes, Some(Axes(&[-2])), true)?, 1.0 - 1e-8)?;
    let first =
        cx.arg_reduce(Extremum::Max, &cx.less_equal(&least, &sizes)?, &[down], least.shape())?;
    sign(cx, &take_along_axis(cx, vectors, &first, -2)?)
}
