//! Elementwise operations, with broadcasting and mixed dtypes.

use tenure_ir::{DType, Number, shape};
use tenure_ops::{arithmetic, logic, manipulation, maths};

use super::trials;
use crate::plain::Plain;

// Which dtype a result has is for the recorded cases to check; these take it as given.

#[test]
fn two_arrays_combine_element_by_element() {
    trials(150, |t| {
        let full = t.shape();
        let [(a, x), (b, y)] = [(); 2].map(|()| {
            let (dtype, shape) = (t.pick(&DType::REAL[1..]), t.part_of(&full));
            t.operand(dtype, &shape)
        });
        let shape = shape::broadcast(&a.shape, &b.shape).unwrap();
        let (a, b, dtype) =
            (a.broadcast_to(&shape), b.broadcast_to(&shape), a.dtype.promote(b.dtype));
        let want =
            |dtype, f: fn(f64, f64) -> f64| Plain::from_fn(dtype, &shape, |i| f(a.at(i), b.at(i)));
        let (x, y) = ((&x).into(), (&y).into());
        t.expect(arithmetic::sub(t.cx, x, y), &want(dtype, |a, b| a - b), 0);
        t.expect(logic::less(t.cx, x, y), &want(DType::Bool, |a, b| f64::from(a < b)), 0);
    });
}

#[test]
fn where_picks_from_an_array_or_a_number() {
    trials(60, |t| {
        let (shape, dtype) = (t.shape(), t.pick(&DType::REAL[1..]));
        let (part, mask_dtype) = (t.part_of(&shape), t.pick(&DType::REAL));
        let ((mask, condition), (a, x)) = (t.operand(mask_dtype, &part), t.operand(dtype, &shape));
        let mask = mask.broadcast_to(&shape);
        let want =
            Plain::from_fn(dtype, &shape, |i| if mask.at(i) != 0.0 { a.at(i) } else { 42.0 });
        t.expect(logic::r#where(t.cx, &condition, (&x).into(), Number::Int(42).into()), &want, 0);
    });
}

#[test]
fn casts_and_functions_reach_every_element() {
    trials(80, |t| {
        let (shape, from, to) = (t.shape(), t.pick(&DType::REAL), t.pick(&DType::REAL));
        let (a, x) = t.operand(from, &shape);
        t.expect(manipulation::astype(t.cx, &x, to), &Plain::from_fn(to, &shape, |i| a.at(i)), 0);
        let want = Plain::from_fn(from.to_float(), &shape, |i| a.at(i).exp());
        t.expect(maths::exp(t.cx, &x), &want, 2);
    });
}
