//! Gradients of the primitives on pairs of reals, written in complex arithmetic.
//!
//! The gradient of a complex number is that of its real part plus `i` times that of its imaginary part,
//! which is PyTorch's convention. So a holomorphic function multiplies it by its conjugate derivative.

use tenure_ir::{
    BinaryOp, ComplexFactorization, ComplexOp, DType, Factorization, Fourier, Result, UnaryOp,
    ensure,
};
use tenure_memory::Array;
use tenure_ops::{Context, complex, factorization as solvers};

use super::algebra::{Algebra, Cotangents, Term};
use super::elementwise::derivative;

impl<'a> Algebra<'a> {
    fn of_pairs(&'a self, pairs: &Array) -> Term<'a> {
        self.result(self.cx.complex_of(pairs.clone()))
    }
}

impl Term<'_> {
    fn conj(self) -> Self {
        self.then(|cx, x| cx.conjugate(x))
    }

    fn re(self) -> Self {
        self.then(complex::real)
    }

    /// The conjugate transpose.
    fn h(self) -> Self {
        self.t().conj()
    }

    /// The inverse of its conjugate transpose, times `b`.
    fn solve_adjoint(self, b: Self) -> Self {
        self.h().with(b, solvers::solve)
    }
}

pub(super) fn elementwise<'a>(
    real: &'a Algebra<'a>,
    op: ComplexOp,
    x: &[Array],
    y: &Array,
    g: &Array,
) -> Result<Cotangents<'a>> {
    let m = Algebra::new(real.cx, y.dtype().to_complex());
    let [a, b, y, g] = [&x[0], &x[x.len() - 1], y, g].map(|pairs| m.of_pairs(pairs));
    let slopes = match op {
        ComplexOp::Conjugate => return Ok(vec![Some(real.array(&g.conj().finish()?.pairs()))]),
        ComplexOp::Unary(UnaryOp::Asinh) => vec![1.0 / (a.square() + 1.0).apply(UnaryOp::Sqrt)],
        ComplexOp::Unary(op) => Vec::from_iter(derivative(op, a, y)),
        ComplexOp::Binary(BinaryOp::Multiply) => vec![b, a],
        ComplexOp::Binary(BinaryOp::Divide) => vec![1.0 / b, -(y / b)],
        ComplexOp::Binary(_) => vec![
            b.equal(0.0).pick(0.0, b * a.combine(BinaryOp::Power, b - 1.0)),
            a.equal(0.0).pick(0.0, y * a.apply(UnaryOp::Log)),
        ],
    };
    // A branch that was not taken has no gradient, even if its slope is infinite. With a finite slope
    // it stays linear at zero, for the sake of its own derivative.
    let cotangent = |slope: Term| {
        let product = g * slope.conj();
        Ok(Some(real.array(&product.unless_nan(g.equal(0.0).pick(0.0, product)).finish()?.pairs())))
    };
    slopes.into_iter().map(cotangent).collect()
}

/// The adjoint of a transform is the one in the other direction. In half a spectrum, all but the ends
/// stand for two elements.
pub(super) fn fourier<'a>(
    m: &'a Algebra<'a>,
    (kind, axes, scale): (Fourier, &[usize], f64),
    x: &Array,
    g: Term<'a>,
) -> Term<'a> {
    let back = |kind, g: Term<'a>| g.then(|cx, g| cx.fourier((kind, axes, scale), g, x.shape()));
    let counts = |len: usize| {
        let n = m.positions(len / 2 + 1, 1);
        n.equal(0.0).pick(1.0, n.equal(len as f64 / 2.0).pick(1.0, 2.0))
    };
    let last = axes[axes.len() - 1];
    match kind {
        Fourier::Forward => back(Fourier::Inverse, g),
        Fourier::Inverse => back(Fourier::Forward, g),
        Fourier::FromReal => back(Fourier::ToReal, g / counts(x.shape()[last])),
        Fourier::ToReal => {
            let len = g.finish().map_or(0, |g| g.shape()[last]);
            back(Fourier::FromReal, g) * counts(len)
        }
    }
}

/// The gradient of the reals `x`. The result must not depend on the phases of any vectors.
pub(super) fn factorization(
    cx: Context,
    kind: ComplexFactorization,
    x: &Array,
    y: &[Array],
    given: &[Option<Array>],
) -> Result<Array> {
    use ComplexFactorization::*;
    let (batch, &[rows, reals]) = x.shape().split_last_chunk().expect("two axes");
    let (m, columns, last) =
        (Algebra::new(cx, DType::Complex128), kind.columns(reals), x.rank() - 1);
    let lift = |n: usize, x: &Array| if kind.is_real(n) { m.array(x) } else { m.of_pairs(x) };
    let g = |n: usize| match &given[n] {
        Some(g) => lift(n, g),
        None => {
            m.number(0.0).broadcast(lift(n, &y[n]).finish().as_ref().map_or(&[], |y| y.shape()))
        }
    };
    let (y, k) = (|n: usize| lift(n, &y[n]), rows.min(columns));
    let a = match columns == reals {
        true => m.array(x),
        false => m.of_pairs(&cx.reshape(x, &[batch, &[rows, columns, 2]].concat())?),
    };
    let (row, column) = (m.positions(k, 1), m.positions(k, 0));
    let diagonal = |values| row.equal(column).pick(Term::expand(values, -2), 0.0);
    let over_gaps = |x, values| {
        let gaps = Term::expand(values, -2) - Term::expand(values, -1);
        // Equal values matter only if something depends on their vectors.
        let gaps = gaps.equal(0.0).pick(Term::equal(x, 0.0).pick(1.0, gaps), gaps);
        row.equal(column).pick(0.0, x / row.equal(column).pick(1.0, gaps))
    };
    let lower_half = |x| {
        row.less(column)
            .pick(0.0, row.equal(column).pick(Term::combine(x, BinaryOp::Multiply, 0.5), x))
    };
    let of_a = match kind {
        Solve => {
            let of_b = a.narrow(last, 0, rows).solve_adjoint(g(0));
            (-of_b.matmul(y(0).h())).concat(of_b, last)
        }
        Determinant => (g(0) * y(0).conj()).expand(-1).expand(-1) * a.then(solvers::inv).h(),
        LogDeterminant => {
            let turn = g(0) * y(0).conj();
            (g(1) + turn - turn.re()).expand(-1).expand(-1) * a.then(solvers::inv).h()
        }
        Cholesky => y(0).solve_adjoint(y(0).solve_adjoint(lower_half(y(0).h().matmul(g(0)))).h()),
        Hermitian => {
            y(1).matmul(diagonal(g(0)) + over_gaps(y(1).h().matmul(g(1)), y(0))).matmul(y(1).h())
        }
        Eigen { vectors: false, of_real } => {
            let question = Factorization::Complex(Eigen { vectors: true, of_real });
            let vectors = m.of_pairs(&cx.factorize(question, x, None)?[1]);
            vectors.solve_adjoint(diagonal(g(0)).matmul(vectors.h()))
        }
        Eigen { .. } => {
            let (v, turn) = (y(1), y(1).h().matmul(g(1)));
            // Each vector keeps its length.
            let turn = turn - v.h().matmul(v).matmul(row.equal(column).pick(turn.re(), 0.0));
            v.solve_adjoint((diagonal(g(0)) + over_gaps(turn, y(0).conj())).matmul(v.h()))
        }
        Qr(inner) => {
            ensure!(
                inner == k,
                Trace,
                r#"the complete factors of a tall matrix have no gradient. Use mode "reduced"."#
            );
            // Of a wide matrix, the square part alone decides `q`.
            let split = |x| (Term::narrow(x, last, 0, k), Term::narrow(x, last, k, columns - k));
            let (q, (r, _), (gr, g_rest), (_, rest)) = (y(0), split(y(1)), split(g(1)), split(a));
            let gq = g(0) + rest.matmul(g_rest.h());
            let half = lower_half(r.matmul(gr.h()) - gq.h().matmul(q));
            r.with((gq + q.matmul(half + half.h())).h(), solvers::solve)
                .h()
                .concat(q.matmul(g_rest), last)
        }
        SingularValues => {
            let factors = cx.factorize(Factorization::Complex(Svd(false)), x, None)?;
            m.of_pairs(&factors[0]).matmul(diagonal(g(0))).matmul(m.of_pairs(&factors[2]))
        }
        Svd(full) => {
            ensure!(
                !full || (given[0].is_none() || rows == k) && (given[2].is_none() || columns == k),
                Trace,
                "the full factors of a matrix that is not square have no gradient. Turn fullMatrices off."
            );
            let thin = |u, vh| (Term::narrow(u, last, 0, k), Term::narrow(vh, last - 1, 0, k).h());
            let (s, (u, v), (gu, gv)) = (y(1), thin(y(0), y(2)), thin(g(0), g(2)));
            if given[0].is_none() && given[2].is_none() {
                u.matmul(diagonal(g(1))).matmul(v.h())
            } else {
                let (ugu, vgv, across) = (u.h().matmul(gu), v.h().matmul(gv), s.expand(-2));
                let (left, right) = (ugu - ugu.h(), vgv - vgv.h());
                let turn = over_gaps(left * across + right * s.expand(-1), s.square());
                let inside =
                    turn + diagonal(g(1)) + row.equal(column).pick(left / (across * 2.0), 0.0);
                let (beside_u, beside_v) =
                    ((gu - u.matmul(ugu)) / across, (gv - v.matmul(vgv)) / across);
                (u.matmul(inside) + beside_u).matmul(v.h()) + u.matmul(beside_v.h())
            }
        }
    };
    let of_a = if columns == reals { of_a.re() } else { of_a };
    cx.reshape(&of_a.finish()?.pairs(), x.shape())
}
