//! Matrix products, with broadcast batches and any strides.

use tenure_ir::{DType::*, Device, shape};
use tenure_ops::linalg::matmul;

use super::trials;
use crate::plain::Plain;
use crate::views::View;
use crate::{DEVICE, without_leaks};

/// Around the sizes at which the method, the panels and the blocks change.
const SIDES: [usize; 15] = [1, 1, 2, 3, 4, 7, 8, 16, 17, 24, 64, 65, 200, 530, 4200];

#[test]
fn products_match_three_loops() {
    trials(500, |t| {
        let batch = t.pick(&[&[][..], &[], &[3], &[2, 2]]);
        let [m, k, n] = loop {
            let sides = [(); 3].map(|()| t.pick(&SIDES));
            let terms = sides.iter().chain(batch).product::<usize>();
            if terms < 8_000_000 && sides.iter().all(|side| terms / side < 1_000_000) {
                break sides;
            }
        };
        let dtype = t.pick(&[Float32, Float32, Float64, Float64, Float16, Int16]);
        let (left, right) = (t.part_of(batch), t.part_of(batch));
        let (a, x) = t.operand(dtype, &[&left[..], &[m, k]].concat());
        let (b, y) = t.operand(dtype, &[&right[..], &[k, n]].concat());

        let batch = shape::broadcast(&left, &right).unwrap();
        let stack = |rows, columns| [&batch[..], &[rows, columns]].concat();
        let (a, b) = (a.broadcast_to(&stack(m, k)).values(), b.broadcast_to(&stack(k, n)).values());
        let want = Plain::from_fn(dtype, &stack(m, n), |i| {
            let (row, column) = (&a[i / n * k..][..k], &b[i / (m * n) * k * n + i % n..]);
            row.iter().zip(column.iter().step_by(n)).fold(0.0, |sum, (a, b)| sum + a * b)
        });
        t.expect(matmul(t.cx, &x, &y), &want, 0);
    });
}

/// Added in turn, so many tenths are off by a thousandth.
#[test]
fn a_long_thin_product_is_summed_in_parts() {
    const LONG: usize = 1 << 17;
    let (tenths, ones) =
        (Plain::from_fn(Float32, &[LONG], |_| 0.1), Plain::from_fn(Float32, &[LONG, 16], |_| 1.0));
    let want = Plain::from_fn(Float32, &[16], |_| tenths.at(0) * LONG as f64);
    // A GPU's library orders its sums as it likes.
    for view in [View::Dense, View::Transposed].into_iter().filter(|_| *DEVICE == Device::Cpu) {
        let got = without_leaks(|cx| {
            Plain::of(&matmul(cx, &View::Dense.of(cx, &tenths), &view.of(cx, &ones)).unwrap())
        });
        assert_eq!(got.check(&want, 200), Ok(()), "{view:?}");
    }
}
