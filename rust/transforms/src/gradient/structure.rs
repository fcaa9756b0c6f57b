//! Gradients of reductions, products, and the primitives that move elements about.

use tenure_ir::{DType, Dims, Factorization, Index, Layout, Number, Primitive, ReduceOp, Result};
use tenure_memory::Array;
use tenure_ops::{Selector, indexing, logic};

use super::algebra::{Algebra, Cotangents, Term};
use super::products::{flip, products_before, products_of_others};
use super::{complex, factorization, network};

/// The dtype in which the rule of `primitive` computes, if others compute in `usual`.
pub(super) fn dtype_of(primitive: &Primitive, usual: DType) -> DType {
    match primitive {
        // A product of some of the factors can be out of range where that of all is not.
        Primitive::Reduce { op: ReduceOp::Product, .. }
        | Primitive::Scan { op: ReduceOp::Product, .. } => DType::Float64,
        _ => usual,
    }
}

/// The cotangents of the inputs `x`, from those `given` for the results `y`.
pub(super) fn rule<'a>(
    m: &'a Algebra<'a>,
    primitive: &Primitive,
    x: &[Array],
    y: &[Array],
    given: &[Option<Array>],
) -> Result<Cotangents<'a>> {
    use Primitive::*;
    match *primitive {
        Factorize(Factorization::Complex(kind)) => {
            return Ok(vec![Some(m.result(complex::factorization(m.cx, kind, &x[0], y, given)))]);
        }
        Factorize(question) => return factorization::rule(m, question, x, y, given),
        _ => (),
    }
    let g = m.array(given[0].as_ref().expect("the others have one float result, the first"));
    let (cx, zeros) = (m.cx, || m.full(x[0].shape(), 0.0));
    Ok(match *primitive {
        Copy => vec![Some(g)],
        Complex(op) => complex::elementwise(m, op, x, &y[0], &g.finish()?)?,
        Fourier { kind, ref axes, scale } => {
            vec![Some(complex::fourier(m, (kind, axes, scale), &x[0], g))]
        }
        Reduce { op, ref axes } => vec![Some(reduction(m, op, axes, &x[0], &y[0], g))],
        Scan { op: ReduceOp::Sum, axis } => {
            let sums = flip(g, axis).then(|cx, g| cx.scan(ReduceOp::Sum, m.dtype, g, axis));
            vec![Some(flip(sums, axis))]
        }
        Scan { axis, .. } => vec![Some(running_product(m, &x[0], axis, g))],
        Matmul | ChainMatmul => {
            let (a, b, rank) = (m.array(&x[0]), m.array(&x[1]), x[0].rank());
            let g = g.reshape(&[&x[0].shape()[..rank - 1], &x[1].shape()[rank - 1..]].concat());
            // A gradient that lies as its operand does is read in order by whatever updates that.
            let product = |like: &Array, left: Term<'a>, right: Term<'a>| {
                let strides = &like.layout().strides()[rank - 2..];
                Some(if strides[0].abs() < strides[1].abs() {
                    right.t().matmul(left.t()).t()
                } else {
                    left.matmul(right)
                })
            };
            vec![product(&x[0], g, b.t()), product(&x[1], a.t(), g)]
        }
        Concat { axis } => {
            let part = |start: &mut usize, x: &Array| {
                *start += x.shape()[axis];
                Some(Some(g.narrow(axis, *start - x.shape()[axis], x.shape()[axis])))
            };
            x.iter().scan(0, part).collect()
        }
        Take { axis } => {
            let whole = Selector::Basic(Index::Slice { start: None, stop: None, step: 1 });
            let mut index = vec![whole; axis];
            index.push(Selector::Array(x[1].clone()));
            vec![Some(
                zeros().with(g, |cx, zeros, g| indexing::add_at(cx, zeros, &index, g.into())),
            )]
        }
        Update { ref part } => {
            let g = cx.dense(&g.finish()?, m.dtype)?;
            let written = m.array(&g.view(part.shifted(g.layout().offset() as isize)));
            vec![Some(m.result(cx.update(g, part, Number::Int(0).into()))), Some(written)]
        }
        Scatter { ref slab, add } => scatter(m, slab, add, x, &cx.dense(&g.finish()?, m.dtype)?)?,
        Sort { descending } => {
            let places = cx.argsort(&cx.argsort(&x[0], descending)?, false)?;
            vec![Some(g.then(|cx, g| indexing::take_along_axis(cx, g, &places, -1)))]
        }
        TopK(_) => vec![Some(
            zeros().with(g, |cx, zeros, g| indexing::scatter_add(cx, zeros, &y[1], g.into(), -1)),
        )],
        Bincount => vec![None, Some(g.then(|cx, g| indexing::take(cx, g, &x[0], None)))],
        _ => network::rule(m, primitive, x, &y[0], g),
    })
}

fn reduction<'a>(
    m: &'a Algebra<'a>,
    op: ReduceOp,
    axes: &[usize],
    x: &Array,
    y: &Array,
    g: Term<'a>,
) -> Term<'a> {
    let mut kept = Dims::from_slice(x.shape());
    axes.iter().for_each(|&axis| kept[axis] = 1);
    let (g, y, values) = (g.reshape(&kept), m.array(y).reshape(&kept), m.array(x));
    match op {
        ReduceOp::Sum => g.broadcast(x.shape()),
        ReduceOp::Mean => (g / axes.iter().map(|&axis| x.shape()[axis] as f64).product::<f64>())
            .broadcast(x.shape()),
        // Elements that tie share evenly, as in PyTorch's `amax`.
        ReduceOp::Extreme(_) => {
            let wins = values.equal(y).with(values, |cx, equal, x| {
                logic::logical_or(cx, equal.into(), (&logic::isnan(cx, x)?).into())
            });
            wins.pick(g / wins.sum(axes), 0.0)
        }
        // The product of the others, with no division that a zero would upset.
        ReduceOp::Product => {
            let order: Dims = (0..x.rank())
                .filter(|axis| !axes.contains(axis))
                .chain(axes.iter().copied())
                .collect();
            let (outer, arranged) = (kept.iter().product(), x.layout().permute(&order));
            let rows = [outer, x.size() / usize::max(outer, 1)];
            let line = values.permute(&order).reshape(&rows);
            let others = products_of_others(m, line, &rows);
            let mut back = order.clone();
            order.iter().enumerate().for_each(|(n, &axis)| back[axis] = n);
            g * others.reshape(arranged.shape()).permute(&back)
        }
    }
}

/// Solves `r[i] = g[i] + x[i + 1] * r[i + 1]` by doubling, since dividing by `x` fails at a zero.
fn running_product<'a>(m: &'a Algebra<'a>, x: &Array, axis: usize, g: Term<'a>) -> Term<'a> {
    let len = x.shape()[axis];
    let ahead = |term: Term<'a>, by: usize| {
        let mut end = Dims::from_slice(x.shape());
        end[axis] = by;
        term.narrow(axis, by, len - by).concat(m.full(&end, 0.0), axis)
    };
    let (mut sums, mut factors, mut reach) = (g, ahead(m.array(x), 1), 1);
    while reach < len {
        (sums, factors) = (sums + factors * ahead(sums, reach), factors * ahead(factors, reach));
        reach *= 2;
    }
    sums * products_before(m, m.array(x), x.shape(), axis)
}

/// `g` is contiguous.
fn scatter<'a>(
    m: &'a Algebra<'a>,
    slab: &Layout,
    add: bool,
    x: &[Array],
    g: &Array,
) -> Result<Cotangents<'a>> {
    let (cx, offsets, shape) = (m.cx, &x[1], x[2].shape());
    let gather = |from: &Array| {
        m.result(cx.gather(from, &slab.shifted(from.layout().offset() as isize), offsets))
    };
    if add {
        return Ok(vec![Some(m.array(g)), None, Some(gather(g))]);
    }
    // Of the values that were written to one place, only the last counts.
    let numbers = m.positions(x[2].size(), 0).reshape(shape);
    let blank = cx.fill(DType::Int64, g.shape(), Number::Int(0).into())?;
    let winners = cx.scatter(blank, slab, offsets, &numbers.finish()?, false)?;
    let cleared = cx.scatter(g.clone(), slab, offsets, &m.full(shape, 0.0).finish()?, false);
    Ok(vec![
        Some(m.result(cleared)),
        None,
        Some(gather(&winners).equal(numbers).pick(gather(g), 0.0)),
    ])
}
