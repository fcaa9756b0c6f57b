//! Products of all the elements but some, with no division that a zero would upset.

use tenure_ir::{Dims, ReduceOp};
use tenure_ops::{Axes, manipulation};

use super::algebra::{Algebra, Term};

pub(super) fn flip(x: Term, axis: usize) -> Term {
    x.then(|cx, x| manipulation::flip(cx, x, Some(Axes(&[axis as i64]))))
}

/// The product of the elements before each along `axis`.
pub(super) fn products_before<'a>(
    m: &'a Algebra<'a>,
    x: Term<'a>,
    shape: &[usize],
    axis: usize,
) -> Term<'a> {
    let mut one = Dims::from_slice(shape);
    one[axis] = 1;
    let products = x.then(|cx, x| cx.scan(ReduceOp::Product, m.dtype, x, axis));
    m.full(&one, 1.0).concat(products, axis).narrow(axis, 0, shape[axis])
}

/// The product of all the elements but each, along the last axis.
pub(super) fn products_of_others<'a>(m: &'a Algebra<'a>, x: Term<'a>, shape: &[usize]) -> Term<'a> {
    let axis = shape.len() - 1;
    products_before(m, x, shape, axis) * flip(products_before(m, flip(x, axis), shape, axis), axis)
}
