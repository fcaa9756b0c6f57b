//! Gradients of solvers and factorizations, in `float64`. `a` is the matrix, and a name that starts
//! with `g` is a cotangent.

use tenure_ir::Factorization;
use tenure_ir::{BinaryOp, Extremum, ReduceOp, Result, UnaryOp, ensure};
use tenure_memory::Array;
use tenure_ops::logic;

use super::algebra::{Algebra, Cotangents, Term};
use super::products::products_of_others;

/// The condition number beyond which a formula with an inverse loses too many digits.
const ILL_CONDITIONED: f64 = 1e6;

pub(super) fn rule<'a>(
    m: &'a Algebra<'a>,
    question: Factorization,
    x: &[Array],
    y: &[Array],
    given: &[Option<Array>],
) -> Result<Cotangents<'a>> {
    let (_, &[rows, columns]) = x[0].shape().split_last_chunk().expect("two axes");
    let of = Matrices { m, a: m.array(&x[0]), rows, columns, last: x[0].rank() - 1 };
    let g = |n: usize| given[n].as_ref().map_or_else(|| m.full(y[n].shape(), 0.0), |g| m.array(g));
    let y = |n: usize| m.array(&y[n]);
    let k = rows.min(columns);
    let of_a = match question {
        Factorization::Solve => {
            let of_b = of.solve(of.a.t(), g(0));
            return Ok(vec![Some(-of_b.matmul(y(0).t())), Some(of_b)]);
        }
        Factorization::Inverse => -y(0).t().matmul(g(0)).matmul(y(0).t()),
        Factorization::Determinant => {
            g(0).expand(-1).expand(-1) * of.ask(Factorization::Cofactors, 0)
        }
        Factorization::Cofactors => of.cofactors(y(0), g(0), x[0].shape()),
        Factorization::LogDeterminant => {
            // A singular matrix would be refused, even if it is left out. NaN is not.
            let a = y(0).expand(-1).expand(-1).equal(0.0).pick(f64::NAN, of.a);
            g(1).expand(-1).expand(-1) * Matrices { a, ..of }.ask(Factorization::Inverse, 0).t()
        }
        Factorization::Cholesky => {
            let inner = of.solve(y(0).t(), of.lower_half(y(0).t().matmul(g(0))));
            of.onto_lower(of.solve(y(0).t(), inner.t()))
        }
        Factorization::Eigenvalues => {
            let vectors = of.ask(Factorization::Eigenvectors, 1);
            of.onto_lower((vectors * g(0).expand(-2)).matmul(vectors.t()))
        }
        Factorization::Eigenvectors => {
            let turn = of.inverse_gaps(y(0)) * y(1).t().matmul(g(1));
            of.onto_lower(y(1).matmul(of.diagonal(g(0)) + turn).matmul(y(1).t()))
        }
        Factorization::Triangle => {
            let q = of.ask(Factorization::Qr(k), 0);
            of.qr([q, y(0)], [q * 0.0, g(0)])
        }
        Factorization::Qr(inner) => {
            ensure!(
                inner == k,
                Trace,
                r#"the complete factors of a tall matrix have no gradient. Use mode "reduced"."#
            );
            of.qr([y(0), y(1)], [g(0), g(1)])
        }
        Factorization::SingularValues => of.singular_values(g(0)),
        Factorization::Svd { full } => {
            ensure!(
                !full || (given[0].is_none() || rows == k) && (given[2].is_none() || columns == k),
                Trace,
                "the full factors of a matrix that is not square have no gradient. Turn fullMatrices off."
            );
            let thin = |u: Term<'a>, vt: Term<'a>| {
                (u.narrow(of.last, 0, k), vt.narrow(of.last - 1, 0, k).t())
            };
            let ((u, v), (gu, gv)) = (thin(y(0), y(2)), thin(g(0), g(2)));
            of.svd([u, y(1), v], [gu, g(1), gv])
        }
        Factorization::Pseudoinverse(cutoff) => of.pseudoinverse(cutoff, g(0)),
        Factorization::LeastSquares(cutoff) => {
            let (b, inverse) = (m.array(&x[1]), of.ask(Factorization::Pseudoinverse(cutoff), 0));
            let misfit = (b - of.a.matmul(y(0))) * (g(1).expand(-2) * 2.0);
            // With singular values dropped, the solution is no minimum, and the residual follows it.
            let g_solution = g(0) - of.a.t().matmul(misfit);
            let of_a = of.pseudoinverse(cutoff, g_solution.matmul(b.t())) - misfit.matmul(y(0).t());
            let of_a = if given[3].is_some() { of_a + of.singular_values(g(3)) } else { of_a };
            return Ok(vec![Some(of_a), Some(inverse.t().matmul(g_solution) + misfit)]);
        }
        Factorization::Complex(_) => unreachable!("it has rules of its own"),
    };
    Ok(vec![Some(of_a)])
}

/// A stack of matrices, whose columns are the axis `last`.
struct Matrices<'a> {
    m: &'a Algebra<'a>,
    a: Term<'a>,
    rows: usize,
    columns: usize,
    last: usize,
}

impl<'a> Matrices<'a> {
    fn ask(&self, question: Factorization, answer: usize) -> Term<'a> {
        self.a.then(|cx, a| Ok(cx.factorize(question, a, None)?.remove(answer)))
    }

    /// A column of zeros in `b` gives zeros, whatever is in `a`.
    fn solve(&self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        let x = a.with(b, |cx, a, b| Ok(cx.factorize(Factorization::Solve, a, Some(b))?.remove(0)));
        let unused = b.apply(UnaryOp::Abs).sum(&[self.last - 1]).equal(0.0);
        x.unless_nan(unused.pick(0.0, x))
    }

    /// The row and the column of each element of a square matrix of the shorter side.
    fn places(&self) -> (Term<'a>, Term<'a>) {
        let k = self.rows.min(self.columns);
        (self.m.positions(k, 1), self.m.positions(k, 0))
    }

    fn diagonal(&self, values: Term<'a>) -> Term<'a> {
        let (row, column) = self.places();
        row.equal(column).pick(values.expand(-2), 0.0)
    }

    /// The lower triangle, with half of the diagonal.
    fn lower_half(&self, x: Term<'a>) -> Term<'a> {
        let (row, column) = self.places();
        row.less(column).pick(0.0, row.equal(column).pick(x * 0.5, x))
    }

    /// The gradient of a symmetric matrix, as that of the lower triangle, which is all that is read.
    fn onto_lower(&self, g: Term<'a>) -> Term<'a> {
        self.lower_half(g + g.t())
    }

    /// `1 / (values[column] - values[row])`, and zero on the diagonal.
    fn inverse_gaps(&self, values: Term<'a>) -> Term<'a> {
        let (row, column) = self.places();
        row.equal(column).pick(0.0, 1.0 / (values.expand(-2) - values.expand(-1)))
    }

    /// The slope of the cofactors `c`, of this `shape`, along `g`. It is their gradient too, since
    /// second derivatives are symmetric.
    fn cofactors(&self, c: Term<'a>, g: Term<'a>, shape: &[usize]) -> Term<'a> {
        let (axes, (row, column)) = ([self.last - 1, self.last], self.places());
        let determinant = self.ask(Factorization::Determinant, 0).expand(-1).expand(-1);
        let inverse = c / determinant;
        let regular = (inverse * g).sum(&axes) * c - inverse.matmul(g.t()).matmul(c);

        // That cancels near a singular matrix. Between its singular vectors it is diagonal, and each
        // second derivative is a product of all its values but two.
        let greatest =
            |x: Term<'a>| x.apply(UnaryOp::Abs).reduce(ReduceOp::Extreme(Extremum::Max), &axes);
        let condition = greatest(self.a).combine(BinaryOp::Multiply, greatest(inverse));
        // What is not finite has no singular vectors.
        let is_singular = (greatest(self.a).less(f64::INFINITY)).with(
            condition.less(ILL_CONDITIONED),
            |cx, finite, sound| {
                logic::logical_and(cx, finite.into(), (&logic::logical_not(cx, sound)?).into())
            },
        );
        let singular = Self { a: is_singular.pick(self.a, 0.0), ..*self };
        let [u, s, vt] = [0, 1, 2].map(|n| singular.ask(Factorization::Svd { full: false }, n));
        let sign = Self { a: u.matmul(vt), ..*self }.ask(Factorization::Determinant, 0);
        let (on_diagonal, turned) = (row.equal(column), u.t().matmul(g).matmul(vt.t()));
        let pairs = products_of_others(self.m, on_diagonal.pick(1.0, s.expand(-2)), shape);
        let pairs = on_diagonal.pick(0.0, pairs);
        let along = (pairs * on_diagonal.pick(turned, 0.0).sum(&axes[..1])).sum(&axes[1..]);
        let inside = on_diagonal.pick(along, -(pairs * turned.t()));
        is_singular.pick(u.matmul(inside).matmul(vt) * sign.expand(-1).expand(-1), regular)
    }

    fn qr(&self, [q, r]: [Term<'a>; 2], [gq, gr]: [Term<'a>; 2]) -> Term<'a> {
        let k = self.rows.min(self.columns);
        // Of a wide matrix, the square part alone decides `q`.
        let split =
            |x: Term<'a>| (x.narrow(self.last, 0, k), x.narrow(self.last, k, self.columns - k));
        let ((r, _), (gr, g_rest), (_, rest)) = (split(r), split(gr), split(self.a));
        let gq = gq + rest.matmul(g_rest.t());
        let half = self.lower_half(r.matmul(gr.t()) - gq.t().matmul(q));
        // A zero on the diagonal would be refused, even in a matrix that is left out. NaN is not.
        let (row, column) = self.places();
        let r = row.equal(column).pick(r.equal(0.0).pick(f64::NAN, r), r);
        let of_square = self.solve(r, (gq + q.matmul(half + half.t())).t()).t();
        of_square.concat(q.matmul(g_rest), self.last)
    }

    fn singular_values(&self, g: Term<'a>) -> Term<'a> {
        let [u, vt] = [0, 2].map(|answer| self.ask(Factorization::Svd { full: false }, answer));
        (u * g.expand(-2)).matmul(vt)
    }

    fn svd(&self, [u, s, v]: [Term<'a>; 3], [gu, gs, gv]: [Term<'a>; 3]) -> Term<'a> {
        let (gaps, ugu, vgv) = (self.inverse_gaps(s), u.t().matmul(gu), v.t().matmul(gv));
        let turn = |x: Term<'a>| gaps * (x - x.t());
        // The differences of squares are taken in two factors, which stay in range.
        let share = s.expand(-2) / (s.expand(-2) + s.expand(-1));
        let inside = self.diagonal(gs) + turn(ugu) * share + turn(vgv) * share.t();
        let within = u.matmul(inside).matmul(v.t());
        let per_value = (1.0 / s).expand(-2);
        match self.rows.cmp(&self.columns) {
            std::cmp::Ordering::Equal => within,
            std::cmp::Ordering::Greater => {
                within + ((gu - u.matmul(ugu)) * per_value).matmul(v.t())
            }
            std::cmp::Ordering::Less => within + u.matmul(((gv - v.matmul(vgv)) * per_value).t()),
        }
    }

    /// The pseudoinverse is `V f(S) Uᵀ`, where `f` inverts the singular values above the cutoff and
    /// drops the rest. Its derivative is made of the divided differences of `f`.
    fn pseudoinverse(&self, cutoff: f64, g: Term<'a>) -> Term<'a> {
        let [u, s, vt] =
            [0, 1, 2].map(|answer| self.ask(Factorization::Svd { full: false }, answer));
        let kept =
            (s.narrow(self.last - 1, 0, self.rows.min(self.columns).min(1)) * cutoff).less(s);
        let f = kept.pick(1.0 / s, 0.0);
        let [(f_down, f_across), (s_down, s_across)] = [f, s].map(|x| (x.expand(-1), x.expand(-2)));
        let both = f_down * f_across;
        let difference =
            both.equal(0.0).pick((f_down - f_across) * (1.0 / (s_down - s_across)), -both);
        let sum = (f_down + f_across) * (1.0 / (s_down + s_across));

        let (gv, ug) = (vt.matmul(g).t(), g.matmul(u).t());
        let inner = u.t().matmul(gv);
        let within = (difference * (inner + inner.t()) + sum * (inner - inner.t())) * 0.5;
        let beside_u = (gv - u.matmul(inner)) * f_across.square();
        let beside_v = (ug - inner.matmul(vt)) * f_down.square();
        (u.matmul(within) + beside_u).matmul(vt) + u.matmul(beside_v)
    }
}
