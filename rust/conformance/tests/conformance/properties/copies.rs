//! Operations that move elements without computing on them.

use tenure_ir::{DType, Index};
use tenure_ops::{Sizes, set};
use tenure_ops::{indexing, manipulation};

use super::trials;
use crate::plain::Plain;

/// The row-major number of the element at `position` on `axis` of an array of size `dim` there,
/// whose other coordinates are those of element `i` of `shape`.
fn moved(i: usize, shape: &[usize], axis: usize, dim: usize, position: usize) -> usize {
    let inner: usize = shape[axis + 1..].iter().product();
    (i / inner / shape[axis] * dim + position) * inner + i % inner
}

fn coordinate(i: usize, shape: &[usize], axis: usize) -> usize {
    i / shape[axis + 1..].iter().product::<usize>() % shape[axis]
}

#[test]
fn take_picks_along_any_axis() {
    trials(100, |t| {
        let (mut shape, dtype) = (t.shape(), t.pick(&DType::REAL));
        let ((a, x), axis) = (t.operand(dtype, &shape), t.below(shape.len()));
        let dim = shape[axis];
        shape[axis] = 1 + t.below(2 * dim);
        let position = |_| t.below(2 * dim) as f64 - dim as f64;
        let positions = Plain::from_fn(DType::Int32, &[shape[axis]], position);
        let (positions, indices) = t.lay_out(positions);
        let want = Plain::from_fn(dtype, &shape, |i| {
            let position = positions.at(coordinate(i, &shape, axis)).rem_euclid(dim as f64);
            a.at(moved(i, &shape, axis, dim, position as usize))
        });
        t.expect(indexing::take(t.cx, &x, &indices, Some(axis as i32)), &want, 0);
    });
}

#[test]
fn concat_joins_mixed_dtypes_along_any_axis() {
    trials(80, |t| {
        let shape = t.shape();
        let axis = t.below(shape.len());
        let cut = t.below(shape[axis] + 1);
        let [(a, x), (b, y)] = [cut, shape[axis] - cut].map(|dim| {
            let dtype = t.pick(&DType::REAL);
            t.operand(dtype, &[&shape[..axis], &[dim], &shape[axis + 1..]].concat())
        });
        let want = Plain::from_fn(a.dtype.promote(b.dtype), &shape, |i| {
            let at = coordinate(i, &shape, axis);
            let (part, at) = if at < cut { (&a, at) } else { (&b, at - cut) };
            part.at(moved(i, &shape, axis, part.shape[axis], at))
        });
        t.expect(manipulation::concat(t.cx, &[x, y], axis as i32), &want, 0);
    });
}

#[test]
fn reshaping_a_view_keeps_the_row_major_order() {
    trials(3000, |t| {
        // Two groupings of the same factors, which often share some boundaries and not others.
        let factors: Vec<usize> = (0..5).map(|_| t.pick(&[1, 2, 2, 3, 4])).collect();
        let [from, to] = [(); 2].map(|()| {
            let groups = factors.chunk_by(|_, _| t.below(2) == 0);
            groups.map(|group| group.iter().product()).collect::<Vec<usize>>()
        });
        let (a, x) = t.lay_out(Plain::from_fn(DType::Int16, &from, |i| i as f64));
        let sizes: Vec<i64> = to.iter().map(|&dim| dim as i64).collect();
        t.expect(manipulation::reshape(t.cx, &x, Sizes(&sizes)), &Plain { shape: to, ..a }, 0);
    });
}

#[test]
fn set_writes_a_stepped_slice_and_nothing_else() {
    trials(100, |t| {
        let (shape, dtype, value_dtype) = (t.shape(), t.pick(&DType::REAL), t.pick(&DType::REAL));
        let (axis, step) = (t.below(shape.len()), t.pick(&[1, -1, 2, -3i64]));
        let (dim, stride) = (shape[axis], step.unsigned_abs() as usize);
        let part = [&shape[..axis], &[dim.div_ceil(stride)], &shape[axis + 1..]].concat();
        let value_shape = t.part_of(&part);
        let ((a, mut x), (b, y)) = (t.operand(dtype, &shape), t.operand(value_dtype, &value_shape));

        let b = b.broadcast_to(&part);
        let want = Plain::from_fn(dtype, &shape, |i| {
            let at = coordinate(i, &shape, axis);
            let distance = if step > 0 { at } else { dim - 1 - at };
            match distance % stride {
                0 => b.at(moved(i, &shape, axis, part[axis], distance / stride)),
                _ => a.at(i),
            }
        });
        let slice =
            |i| Index::Slice { start: None, stop: None, step: if i == axis { step } else { 1 } };
        let index: Vec<_> = (0..=axis).map(slice).collect();
        t.expect(set(t.cx, &mut x, &index, (&y).into()).map(|()| x), &want, 0);
    });
}
